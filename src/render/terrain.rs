//! The terrain's mesh: one grid round the eye whose cells grow with distance.
//!
//! Being one grid it has no cracks. Each line sits on a lattice of the world about as fine as its cells, so
//! the hills keep still while the grid moves under them.

use super::mesh::{Mesh, Vertex};
use crate::gpu::{Commands, Result};
use crate::scene::Hills;
use crate::tiles::Grid;
use glam::{DVec2, DVec3, UVec2, Vec2, Vec3Swizzles};
use rayon::prelude::*;
use std::sync::Arc;

const CELLS: u32 = 208;
/// The size of the middle cells, in metres, and how much larger each is than the last: some 4 km each way.
const FINEST: f64 = 0.8;
const GROWTH: f64 = 0.062;
/// The grid follows the eye in steps of this many metres.
const STEP: f64 = 8.0;

pub(super) struct Terrain {
    pub mesh: Arc<Mesh>,
    built: Option<(Hills, DVec3)>,
}

impl Terrain {
    pub fn new(commands: &Commands) -> Result<Self> {
        let quad = |cell: UVec2| {
            [0, CELLS + 1, 1, 1, CELLS + 1, CELLS + 2].map(|corner| cell.y * (CELLS + 1) + cell.x + corner)
        };
        // From the middle outward, so that hidden slopes fail the depth test before they are textured.
        let mut cells = Vec::from_iter(Grid::cells(UVec2::splat(CELLS)));
        cells.sort_by_key(|cell| cell.chebyshev_distance(UVec2::splat(CELLS / 2)));
        let indices: Vec<_> = cells.into_iter().flat_map(quad).collect();
        let vertices = vec![bytemuck::Zeroable::zeroed(); (CELLS as usize + 1).pow(2)];
        Ok(Self { mesh: Arc::new(Mesh::new(commands, "terrain", &vertices, &indices)?), built: None })
    }

    /// The point of the world that the mesh is built round, for an eye at `eye`.
    pub fn center(eye: DVec3) -> DVec3 {
        (eye.with_y(0.0) / STEP).round() * STEP
    }

    /// Rebuilds the mesh if the eye or the hills call for it, and says whether it did.
    pub fn follow(&mut self, commands: &Commands, hills: Hills, eye: DVec3) -> bool {
        let center = Self::center(eye);
        if self.built.replace((hills, center)) == Some((hills, center)) {
            return false;
        }
        let lines = [center.x, center.z].map(|middle| Vec::from_iter((0..=CELLS).map(|line| line_at(middle, line))));
        let vertex = |index: u32| {
            let at = DVec2::new(lines[0][(index % (CELLS + 1)) as usize], lines[1][(index / (CELLS + 1)) as usize]);
            let (height, offset) = (hills.height_at(at), at - center.xz());
            let rise = |step: DVec2| hills.height_at(at + step) - height;
            Vertex {
                position: DVec3::new(offset.x, height, offset.y).as_vec3(),
                normal: DVec3::new(-rise(DVec2::X / 2.0), 0.5, -rise(DVec2::Y / 2.0)).normalize().as_vec3(),
                // Patches are finer than distant cells, where they would only flicker.
                uv: Vec2::new((hills.patchiness_at(at) / (1.0 + offset.length_squared() / 1e4)) as f32, height as f32),
            }
        };
        self.mesh.replace_vertices(commands, &(0..(CELLS + 1).pow(2)).into_par_iter().map(vertex).collect::<Vec<_>>());
        true
    }
}

fn line_at(middle: f64, line: u32) -> f64 {
    let from_middle = GROWTH * (f64::from(line) - f64::from(CELLS / 2));
    let lattice = (FINEST * from_middle.cosh()).log2().floor().exp2();
    ((middle + FINEST / GROWTH * from_middle.sinh()) / lattice).round() * lattice
}
