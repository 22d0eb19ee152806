//! A 4×4 atlas in the standard edge or corner layout.

use super::borders::{Line, mean};
use crate::tiles::{Grid, Picture, Side, Tile, TileSet, standard_layout};
use glam::UVec2;
use image::DynamicImage;

impl TileSet {
    /// Cuts up a 4×4 atlas in a [standard layout](standard_layout): `"edges"`, `"corners"`, or whichever its pixels
    /// suit.
    pub fn from_atlas(atlas: DynamicImage, layout: Option<&str>) -> Result<Self, String> {
        let (width, height) = (atlas.width(), atlas.height());
        if !width.is_multiple_of(4) || !height.is_multiple_of(4) {
            return Err(format!(
                "is {width}x{height}, which does not divide into 4x4 tiles; to make tiles from a photo, bake it"
            ));
        }
        let (whole, size) = (Picture::from_color(atlas), UVec2::new(width, height) / 4);
        let pictures: Vec<_> = Grid::cells(UVec2::splat(4)).map(|cell| whole.crop(cell * size, size)).collect();
        let corners = match layout {
            Some("edges") => false,
            Some("corners") => true,
            Some(other) => return Err(format!("has no layout \"{other}\": write #edges or #corners")),
            // Pixel art need not match across a legal border, so edges get the benefit of any doubt.
            None => disagreement(&pictures, true) < 0.5 * disagreement(&pictures, false),
        };
        TileSet::new(
            standard_layout(corners)
                .into_iter()
                .zip(pictures)
                .map(|(labels, picture)| Tile::new(labels, picture))
                .collect(),
        )
    }
}

/// How much sides differ that a layout says are alike.
fn disagreement(pictures: &[Picture], corners: bool) -> f32 {
    let labels = standard_layout(corners);
    mean(Side::ALL.into_iter().map(|side| {
        let lines: Vec<_> = pictures.iter().map(|picture| Line::of(picture, side, 0)).collect();
        let pairs = (0..16).flat_map(|a| (0..a).map(move |b| (a, b)));
        mean(
            pairs
                .filter(|(a, b)| labels[*a].along(side) == labels[*b].along(side))
                .map(|(a, b)| lines[a].distance(&lines[b])),
        )
    }))
}
