//! Builds tiles from the outside in: a patch for each corner colour, a strip for each kind of edge, and a
//! fresh inside for each tile. Strips straddle the borders, so no seam ever lies along one.

use super::seam::{self, BAND, Opening};
use super::search::PatchSearch;
use super::{Progress, Stage};
use crate::tiles::{Labels, Picture, Side, Tile};
use glam::UVec2;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// An edge's axis, and the colours along it.
type EdgeKind = (usize, [u8; 3]);

fn edge_kind(labels: &Labels, side: Side) -> EdgeKind {
    (side as usize % 2, labels.along(side))
}

pub(super) fn quilt(search: &mut PatchSearch, labels: &[Labels], size: UVec2, progress: Progress) -> Vec<Tile> {
    let colors: BTreeSet<u8> = labels.iter().flat_map(|labels| labels.corners).collect();
    let kinds: BTreeSet<EdgeKind> =
        labels.iter().flat_map(|labels| Side::ALL.map(|side| edge_kind(labels, side))).collect();
    let scale = search.scale;

    let mut corners = Vec::new();
    for _ in &colors {
        let patch = search.corner(size, corners.first(), labels.len() as f32 / colors.len() as f32);
        corners.push(patch);
    }

    // Each choice depends on those before it, so that the photo is used evenly. Joining can then share cores.
    let mut chosen = Vec::new();
    for &kind @ (axis, [first, _, last]) in &kinds {
        progress(Stage::Edges, chosen.len(), kinds.len());
        let canvas = between_corners(&corners[usize::from(first)], &corners[usize::from(last)], axis);
        let patch = search.fill(&canvas, Opening::Edge(axis), 2.0 * labels.len() as f32 / kinds.len() as f32);
        chosen.push((kind, canvas, patch));
    }
    let joined = |(kind, canvas, patch): (EdgeKind, Picture, Picture)| {
        (kind, seam::join(Opening::Edge(kind.0), &canvas, &patch, seam::working_size(canvas.size(), scale)))
    };
    let strips: BTreeMap<_, _> = chosen.into_par_iter().map(joined).collect();

    let mut tiles = Vec::new();
    for batch in labels.chunks(16) {
        progress(Stage::Tiles, tiles.len(), labels.len());
        let canvases: Vec<_> = batch
            .par_iter()
            .map(|labels| frame(Side::ALL.map(|side| &strips[&edge_kind(labels, side)]), size))
            .collect();
        let patches: Vec<_> = canvases.iter().map(|canvas| search.fill(canvas, Opening::Inside, 1.0)).collect();
        let pieces = (batch, &canvases, &patches).into_par_iter();
        tiles.par_extend(pieces.map(|(labels, canvas, patch)| {
            Tile::new(*labels, seam::join(Opening::Inside, canvas, patch, seam::working_size(size, scale)))
        }));
    }
    tiles
}

/// A strip from one lattice point to the next, each half taken from the patch of its own end.
fn between_corners(first: &Picture, last: &Picture, axis: usize) -> Picture {
    let (tile, across) = (first.size(), 1 - axis);
    let mut size = tile;
    size[across] = 2 * (BAND * tile[across] as f32).ceil() as u32;
    Picture::from_fn(size, first.maps(), |mut at| {
        at[across] += tile[across] / 2 - size[across] / 2;
        at[axis] += tile[axis] / 2;
        if at[axis] < tile[axis] { first[at] } else { last[at - UVec2::AXES[axis] * tile[axis]] }
    })
}

/// A tile's border, each texel from the strip of the nearest edge. Its middle is never seen.
fn frame([north, east, south, west]: [&Picture; 4], size: UVec2) -> Picture {
    let half = UVec2::new(west.size().x, north.size().y) / 2;
    Picture::from_fn(size, north.maps(), |at| {
        let (place, from_far) = ((at.as_vec2() + 0.5) / size.as_vec2() - 0.5, size - 1 - at);
        match (place.y.abs() >= place.x.abs(), place.x < 0.0, place.y < 0.0) {
            (true, _, true) => north[at.with_y(half.y + at.y % half.y)],
            (true, _, false) => south[at.with_y(half.y - 1 - from_far.y % half.y)],
            (false, true, _) => west[at.with_x(half.x + at.x % half.x)],
            (false, false, _) => east[at.with_x(half.x - 1 - from_far.x % half.x)],
        }
    })
}
