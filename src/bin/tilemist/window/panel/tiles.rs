//! The tile inspector: the cell under the pointer in the index map, its tile in the atlas, and the mip levels in use.

use egui::{Align2, Color32, Context, FontId, Mesh, Painter, Rect, Rgba, Sense, StrokeKind, Ui, vec2};
use glam::UVec2;
use std::f32::consts::TAU;
use std::sync::Arc;
use tilemist::render::Probe;
use tilemist::scene::SamplerSettings;
use tilemist::tiles::{Grid, Picture, TileSet};

/// Cells each way in the part of the index map that is shown.
pub const CELLS_SHOWN: u32 = 5;
/// The side of each of the three pictures, in points.
const SIDE: f32 = 104.0;

/// What is under the pointer.
pub struct Pointed<'a> {
    pub probe: &'a Probe,
    pub set: &'a Arc<TileSet>,
    /// The index map round the probe's cell, as read back from the GPU.
    pub cells: &'a Grid,
}

/// The atlas of the set that was last pointed at, since its thumbnail is slow to make.
#[derive(Default)]
pub struct Inspector(Option<(Arc<TileSet>, Grid, Thumbnail)>);

impl Inspector {
    pub fn show(&mut self, context: &Context, left: f32, pointed: Option<Pointed>) {
        let window = egui::Window::new("Tile").anchor(Align2::LEFT_BOTTOM, [left, -10.0]).resizable(false);
        window.show(context, |ui| {
            ui.set_width(3.0 * SIDE + 2.0 * ui.spacing().item_spacing.x);
            let number = pointed.as_ref().map(|own| own.cells.tiles[own.cells.tiles.len() / 2]);
            match pointed.zip(number).filter(|(own, number)| (*number as usize) < own.set.tiles().len()) {
                Some((pointed, number)) => self.explain(ui, pointed, number),
                None => drop(ui.label("Point at a tiled surface nearby.")),
            }
        });
    }

    fn explain(&mut self, ui: &mut Ui, Pointed { probe, set, cells }: Pointed, number: u32) {
        self.0.take_if(|(held, ..)| !Arc::ptr_eq(held, set));
        let (_, packing, atlas) = self.0.get_or_insert_with(|| {
            let packing = set.packing();
            (set.clone(), packing.clone(), Thumbnail::of(&set.assemble(&packing), 80, 4))
        });
        ui.label(format!("Cell ({}, {}) of \"{}\" holds tile {number}.", probe.cell.x, probe.cell.y, probe.material));
        ui.horizontal(|ui| {
            square(ui, "index map", |painter, area| {
                for (cell, &tile) in Grid::cells(cells.size).zip(&cells.tiles) {
                    let own = part_of(area, cell, cells.size);
                    if (tile as usize) < set.tiles().len() {
                        painter.rect_filled(own.shrink(0.5), 0.0, hue_of(tile));
                        painter.text(own.center(), Align2::CENTER_CENTER, tile, FontId::monospace(9.0), Color32::BLACK);
                    }
                }
                outline(painter, part_of(area, cells.size / 2, cells.size));
            });
            square(ui, "atlas", |painter, area| {
                atlas.paint(painter, area);
                let places = Grid::cells(packing.size).zip(&packing.tiles).filter(|(_, tile)| **tile == number);
                places.for_each(|(cell, _)| outline(painter, part_of(area, cell, packing.size)));
            });
            square(ui, "tile and its colours", |painter, area| tile(painter, area, set, number, probe));
        });
        let levels = SamplerSettings::default().levels(probe.lod, probe.texels.max_element().ilog2() + 1);
        let in_words = levels.iter().map(|(level, share)| {
            let size = (probe.texels >> *level).max(UVec2::ONE);
            format!("{:.0}% of level {level} ({}×{})", 100.0 * share, size.x, size.y)
        });
        ui.label(format!("Mips: {}", Vec::from_iter(in_words).join(", ")));
    }
}

/// Paints a tile with a bar for each edge colour or a disc for each corner colour, and a dot for the pointer.
fn tile(painter: &Painter, area: Rect, set: &TileSet, number: u32, probe: &Probe) {
    let (tile, area) = (&set.tiles()[number as usize], area.shrink(6.0));
    Thumbnail::of(&tile.picture, 48, 2).paint(painter, area);
    let corners = [area.left_top(), area.right_top(), area.right_bottom(), area.left_bottom()];
    if set.tiles().iter().any(|other| other.labels.edges != tile.labels.edges) {
        for (side, color) in tile.labels.edges.into_iter().enumerate() {
            // East and west have colours of their own, as on the ground.
            let color = hue_of(u32::from(color) + 2 * (side as u32 % 2));
            painter.line_segment([corners[side], corners[(side + 1) % 4]], (5.0, color));
        }
    }
    if set.tiles().iter().any(|other| other.labels.corners != tile.labels.corners) {
        for (color, corner) in tile.labels.corners.into_iter().zip(CORNER_ORDER) {
            painter.circle_filled(corners[corner], 6.0, hue_of(color.into()));
        }
    }
    painter.circle(area.lerp_inside(probe.in_cell.to_array()), 2.5, Color32::WHITE, (1.0, Color32::BLACK));
}

/// Where each of a tile's corner colours is, counted clockwise from the top left.
const CORNER_ORDER: [usize; 4] = [0, 1, 3, 2];

fn square(ui: &mut Ui, caption: &str, paint: impl FnOnce(&Painter, Rect)) {
    ui.vertical(|ui| {
        let (response, painter) = ui.allocate_painter(vec2(SIDE, SIDE), Sense::hover());
        paint(&painter, response.rect);
        ui.small(caption);
    });
}

fn part_of(area: Rect, cell: UVec2, cells: UVec2) -> Rect {
    let corner = |cell: UVec2| area.lerp_inside((cell.as_vec2() / cells.as_vec2()).to_array());
    Rect::from_min_max(corner(cell), corner(cell + 1))
}

fn outline(painter: &Painter, area: Rect) {
    painter.rect_stroke(area, 0.0, (2.0, Color32::WHITE), StrokeKind::Inside);
}

/// Matches `hue_of` in inspect.glsl, which colours the ground.
fn hue_of(number: u32) -> Color32 {
    let wave = |third: f32| 0.5 + 0.5 * (TAU * (0.618034 * number as f32 - third / 3.0)).cos();
    let [red, green, blue] = [0.0, 1.0, 2.0].map(|third| 0.03 + 0.85 * wave(third).powi(2));
    Rgba::from_rgb(red, green, blue).into()
}

/// A picture as a grid of coloured vertices, because the panel's only texture is that of its glyphs.
struct Thumbnail {
    side: u32,
    colors: Vec<Color32>,
}

impl Thumbnail {
    /// Each colour is the mean of `taps` × `taps` texels.
    fn of(picture: &Picture, side: u32, taps: u32) -> Self {
        let color = |cell: UVec2| {
            let texel = |tap: UVec2| picture[(cell * taps + tap) * picture.size() / (side * taps)].light();
            let mean = Grid::cells(UVec2::splat(taps)).map(texel).sum::<glam::Vec3>() / (taps * taps) as f32;
            Color32::from(Rgba::from_rgb(mean.x, mean.y, mean.z))
        };
        Self { side, colors: Grid::cells(UVec2::splat(side)).map(color).collect() }
    }

    fn paint(&self, painter: &Painter, area: Rect) {
        let (mut mesh, side) = (Mesh::default(), self.side);
        for (cell, color) in Grid::cells(UVec2::splat(side)).zip(&self.colors) {
            mesh.colored_vertex(area.lerp_inside((cell.as_vec2() / (side - 1) as f32).to_array()), *color);
        }
        for first in Grid::cells(UVec2::splat(side - 1)).map(|cell| cell.y * side + cell.x) {
            mesh.add_triangle(first, first + 1, first + side);
            mesh.add_triangle(first + 1, first + side + 1, first + side);
        }
        painter.add(mesh);
    }
}
