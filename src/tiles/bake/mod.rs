//! From one photo to a tile set. docs/baking.md explains the steps.

mod cut;
mod design;
mod evidence;
mod lattice;
mod lighting;
mod map_names;
mod mask;
mod options;
mod pattern;
mod perspective;
mod pieces;
mod quilt;
mod resample;
mod seam;
mod search;
mod sizing;
mod source;
mod survey;
mod variants;

pub use design::Design;
pub use options::{MAX_TEXELS, Options, Progress, Repeats, SMALLEST_TILE, Stage};
pub use source::Source;
pub use variants::variants;

use super::{Picture, Tile, TileSet, Variation};
use evidence::Evidence;
use glam::{Mat2, Mat3, UVec2, Vec2};
use lattice::Lattice;
use lighting::Broad;
use pattern::Pattern;
use pieces::Masonry;

/// Goes up whenever the same photo would bake to other tiles, so that a cache can tell.
pub const METHOD: u32 = 4;
/// The shortest side of a photo that can be baked.
pub const SMALLEST_PHOTO: u32 = 128;

/// Bakes the visible part of `photo`, or says why it cannot be baked. The tiles are opaque. What it finds in the
/// photo goes to the log, and so does a warning if joints do not meet.
pub fn bake(photo: Picture, options: Options, progress: Progress) -> Result<TileSet, String> {
    options.check()?;
    let in_quad = options.quad.map(|quad| perspective::within_quad(&photo, quad)).transpose()?;
    let mut photo = mask::visible_part(in_quad.unwrap_or(photo))?;
    check_room(photo.size(), options.tile)?;

    progress(Stage::Studying, 0, 1);
    // Repeats and corners are given in the photo as it is.
    if options.quad.is_none()
        && options.repeats.is_none()
        && let Some(rectified) =
            perspective::rectified(&photo).filter(|new| check_room(new.size(), options.tile).is_ok())
    {
        log::info!("straightened the photo by its own lines");
        photo = rectified;
    }
    let (evidence, mut pattern) = rayon::join(|| Evidence::of(&photo), || Pattern::of(&photo));
    pattern.check_detail()?;
    let lattice = match options.repeats {
        None => Lattice::find(&evidence),
        Some(Repeats::None) => None,
        Some(Repeats::Times(counts)) => Some(Lattice::of_counts(counts, photo.size())?),
    };
    let mut masonry = None;
    match options.repeats {
        Some(Repeats::None) => pattern.repeats = Default::default(),
        Some(Repeats::Times(_)) => {
            masonry = lattice.and_then(|lattice| Masonry::on_lattice(&photo, &evidence, lattice))
        }
        None => masonry = Masonry::find(&photo, &evidence, lattice),
    }
    drop(evidence);
    let (mut tiles, variation) = match masonry {
        Some(masonry) => of_pieces(photo, &masonry, &options, progress)?,
        None => of_patches(photo, pattern, lattice, &options, progress)?,
    };
    tiles.iter_mut().flat_map(|tile| tile.picture.texels_mut()).for_each(|texel| texel.color[3] = 255);
    Ok(TileSet::new(tiles)?.with_variation(variation))
}

fn check_room(UVec2 { x: width, y: height }: UVec2, tile: Option<u32>) -> Result<(), String> {
    if width.min(height) < SMALLEST_PHOTO {
        return Err(format!(
            "shows {width}x{height} pixels, which is too small to bake: it needs {SMALLEST_PHOTO} pixels each way"
        ));
    }
    let largest_tile = width.min(height) * 2 / 3;
    match tile.filter(|tile| !(SMALLEST_TILE..=largest_tile).contains(tile)) {
        Some(tile) => Err(format!("has room for tiles of {SMALLEST_TILE} to {largest_tile} pixels, not {tile}")),
        None => Ok(()),
    }
}

const USUAL_FLATTEN: f32 = 0.5;

fn of_pieces(
    mut photo: Picture,
    masonry: &Masonry,
    options: &Options,
    progress: Progress,
) -> Result<(Vec<Tile>, Variation), String> {
    /// Even in the photo, a few joints have a stone or a leaf on one side.
    const USUAL_MISFITS: f32 = 0.05;
    log::info!("found {}", masonry.describe(photo.size()));
    let broad = Broad::of(&photo, masonry.usual().element_sum() / 2.0, options.flatten.unwrap_or(USUAL_FLATTEN));
    broad.take_light_from(&mut photo);
    let (tiles, misfits) = masonry.lay(&photo, options, progress)?;
    if misfits > USUAL_MISFITS {
        log::warn!(
            "{:.0}% of the joints do not meet: look at the preview, and try --repeats or --quad",
            100.0 * misfits
        );
    }
    let variation = broad.variation(photo.size().as_vec2() / tiles[0].picture.size().as_vec2());
    Ok((tiles, variation))
}

fn of_patches(
    mut photo: Picture,
    mut pattern: Pattern,
    lattice: Option<Lattice>,
    options: &Options,
    progress: Progress,
) -> Result<(Vec<Tile>, Variation), String> {
    /// What changes more slowly than this share of a tile is evened out.
    const BROAD: f32 = 0.35;
    let mut phase = None;
    if let Some(lattice) = lattice.filter(|lattice| lattice.is_plain) {
        let sides = lattice.rectangle_sides();
        let period = Vec2::new(sides.x_axis.length(), sides.y_axis.length());
        let to_photo = sides * Mat2::from_diagonal(period.recip());
        photo = resample::warped_to_fit(&photo, Mat3::from_mat2(to_photo));
        pattern.set_period(period, photo.size());
        phase = Some(to_photo.inverse() * lattice.basis);
    }
    if pattern.is_regular() {
        log::warn!(
            "found a repeating pattern but no whole pieces in it, so any joints may not meet: look at the preview"
        );
    } else {
        log::info!("found no regular pattern");
    }

    let (design, tile, scale) = sizing::fit(&pattern, photo.size(), options);
    if scale != Vec2::ONE {
        photo = resample::scaled(&photo, scale);
    }
    if tile.cmpgt(photo.size()).any() {
        return Err(format!(
            "has no room for tiles of {}x{} once it is straightened: ask for smaller ones",
            tile.x, tile.y
        ));
    }
    let broad = Broad::of(&photo, BROAD * tile.max_element() as f32, options.flatten.unwrap_or(USUAL_FLATTEN));
    broad.take_all_from(&mut photo);
    let mut patches = search::PatchSearch::new(&photo, tile, pattern.is_regular(), options.seed);
    patches.phase = phase.map(|phase| Mat2::from_diagonal(scale) * phase);
    let mut tiles = quilt::quilt(&mut patches, &design.labels(options.seed)?, tile, progress);
    if !pattern.is_regular() {
        lighting::cancel_lattice(&mut tiles);
    }
    Ok((tiles, broad.variation(photo.size().as_vec2() / tile.as_vec2())))
}
