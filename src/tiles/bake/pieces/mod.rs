//! Bricks, slabs and boards. They are found one by one and laid anew, whole, so every cut runs along a joint.

mod ashlar;
mod bed_look;
mod bond;
mod courses;
mod drawing;
mod joints;
mod motif;
mod pool;
mod regions;
mod sizing;
mod slot;

use super::evidence::Evidence;
use super::lattice::Lattice;
use super::{Options, Progress, resample};
use crate::tiles::{Labels, Picture, Tile};
use ashlar::Ashlar;
use courses::Courses;
use glam::{UVec2, Vec2, Vec2Swizzles};
use motif::Motif;

/// How a photo's pieces lie.
pub(super) enum Masonry {
    /// In level rows.
    Courses(Courses),
    /// In upright ones, which are the courses of the transposed photo.
    Columns(Courses),
    /// On a lattice, in any shapes.
    Motif(Motif),
    /// As rectangles of any sizes, in no order.
    Ashlar(Ashlar),
}

impl Masonry {
    /// The pieces on a lattice that the user has given, whatever else the photo seems to have.
    pub fn on_lattice(photo: &Picture, evidence: &Evidence, lattice: Lattice) -> Option<Self> {
        Motif::find(photo, evidence, lattice).map(Self::Motif)
    }

    pub fn find(photo: &Picture, evidence: &Evidence, lattice: Option<Lattice>) -> Option<Self> {
        let (motif, sideways) =
            rayon::join(|| lattice.and_then(|lattice| Motif::find(photo, evidence, lattice)), || evidence.transposed());
        let ([level, upright], last) = ([evidence, &sideways].map(joints::Section::of), photo.size() - 1);
        let rows = Courses::find(&level, &upright, &|at| photo[at.min(last)]);
        let columns = Courses::find(&upright, &level, &|at| photo[at.yx().min(last)]);
        // Slabs are both. Level rows are the more usual, so upright ones must be clearly the better.
        let is_upright =
            columns.as_ref().is_some_and(|columns| rows.as_ref().is_none_or(|rows| columns.merit > 1.3 * rows.merit));
        let (courses, turned) =
            (if is_upright { columns } else { rows }, |size: Vec2| if is_upright { size.yx() } else { size });
        let is_bonded = courses.as_ref().is_some_and(|courses| courses.bond.is_some());
        let ashlar = (!is_bonded).then(|| Ashlar::find(photo, evidence)).flatten();
        // Random stones of about one size can pass for a lattice.
        let motif = motif.filter(|motif| ashlar.as_ref().is_none_or(|ashlar| ashlar.is_mostly_of(motif.sizes())));

        if let Some(courses) = &courses {
            log::debug!(
                "courses: {}; upright {is_upright}, unbroken {}",
                courses.describe(photo.size()),
                courses.has_unbroken_beds
            );
        }
        motif
            .iter()
            .for_each(|motif| log::debug!("motif: {}; rectangular {}", motif.describe(), motif.is_rectangular()));

        // Courses follow each joint where it really is, but only a lattice keeps a bond of several kinds of piece.
        let is_best = |courses: &Courses| match (&motif, &ashlar) {
            (Some(motif), _) => {
                let kinds = Vec::from_iter(motif.sizes().map(turned));
                let is_coursed = motif.is_rectangular() && courses.has_rows_of(&kinds);
                let is_mixed = !courses.has_only(&kinds);
                (is_coursed || courses.has_unbroken_beds) && (is_bonded || is_mixed)
            }
            (None, Some(ashlar)) => {
                courses.has_rows_for(ashlar.pieces.iter().map(|piece| [piece.low, piece.size].map(turned)))
            }
            (None, None) => true,
        };
        let courses = courses.filter(is_best).map(if is_upright { Self::Columns } else { Self::Courses });
        courses.or(motif.map(Self::Motif)).or(ashlar.map(Self::Ashlar))
    }

    /// Such as "4 × 4 slabs of 512 px".
    pub fn describe(&self, photo: UVec2) -> String {
        match self {
            Self::Courses(courses) => courses.describe(photo),
            Self::Columns(courses) => courses.describe(UVec2::new(photo.y, photo.x)) + ", upright",
            Self::Motif(motif) => motif.describe(),
            Self::Ashlar(ashlar) => format!("{} stones of mixed sizes", ashlar.pieces.len()),
        }
    }

    /// The size of a usual piece, in texels.
    pub fn usual(&self) -> Vec2 {
        match self {
            Self::Courses(courses) | Self::Columns(courses) => courses.usual,
            Self::Motif(motif) => motif.largest(),
            Self::Ashlar(ashlar) => ashlar.usual,
        }
    }

    /// The tiles, and the share of their cuts at which the two halves of a joint do not meet.
    pub fn lay(&self, photo: &Picture, options: &Options, progress: Progress) -> Result<(Vec<Tile>, f32), String> {
        let module = match self {
            Self::Courses(courses) | Self::Columns(courses) => bond::module(courses),
            Self::Motif(motif) => motif.module(),
            Self::Ashlar(ashlar) => ashlar.module(),
        };
        let (design, fit) = module.fit(photo.size(), options)?;
        let (labels, seed) = (design.labels(options.seed)?, options.seed);
        let (pictures, misfits) = match self {
            Self::Courses(courses) => bond::plan(courses, fit, &labels, seed).draw(photo, progress),
            Self::Motif(motif) => motif.plan(fit, &labels, seed).draw(photo, progress),
            Self::Ashlar(ashlar) => ashlar.plan(fit, &labels, seed).draw(photo, progress),
            Self::Columns(courses) => {
                let mirrored = |&Labels { edges: [n, e, s, w], corners: [a, b, c, d] }| Labels {
                    edges: [w, s, e, n],
                    corners: [a, c, b, d],
                };
                let plan = bond::plan(courses, fit, &Vec::from_iter(labels.iter().map(mirrored)), seed);
                let (pictures, misfits) = plan.draw(&resample::transposed(photo), progress);
                (pictures.into_iter().map(|picture| resample::transposed(&picture)).collect(), misfits)
            }
        };
        Ok((labels.into_iter().zip(pictures).map(|(labels, picture)| Tile::new(labels, picture)).collect(), misfits))
    }
}
