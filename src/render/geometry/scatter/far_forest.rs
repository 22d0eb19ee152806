//! A scatter of trees as the ground's shaders see it, where they stand in for those that have thinned out.

use super::parameters::Wanted;
use crate::gpu::program::shader_struct;
use glam::{DVec3, UVec4, Vec2, Vec3, Vec3Swizzles, Vec4};

shader_struct! {
    pub(crate) struct Forest {
        patches: Vec4,
        lattice: UVec4,
        color: Vec3, shade: f32,
        depths: Vec2, slopes: Vec2, heights: Vec2, origin: Vec2,
        full: f32, reach: f32, clearing: f32, cover: f32,
    }
}

impl Forest {
    /// Returns nothing for plants that are too small to make a canopy.
    pub(super) fn of(wanted: &Wanted, anchor: DVec3) -> Option<Self> {
        /// A crown shades itself, and so is this bright beside level ground of its colour. A low sun lights its side.
        const BRIGHTNESS: [f32; 2] = [0.55, 0.11];
        /// Evenly spread crowns overlap less than random ones would.
        const EVENNESS: f32 = 1.3;
        let (scatter, block) = (wanted.is_tall().then_some(wanted.scatter)?, wanted.block(anchor));
        let specks = wanted.prototypes.iter().map(|prototype| prototype.speck);
        let color = specks.clone().map(|speck| speck.color.extend(1.0) * speck.areas.element_sum()).sum::<Vec4>();
        let [least, most] = scatter.scale;
        let per_area = EVENNESS * scatter.chosen_density() as f32 * (least * least + least * most + most * most) / 3.0;
        let depths = per_area * specks.map(|speck| speck.areas).sum::<Vec2>() / wanted.prototypes.len() as f32;
        let run =
            wanted.scene.sun.map_or(1.0, |sun| (sun.direction.xz().length() / sun.direction.y.abs()).min(8.0) as f32);
        let (patches, lattice) = (block.octaves[block.octaves.len() - 1], block.lattices[block.lattices.len() - 1]);
        Some(Self {
            patches: patches.with_w(if scatter.patches.is_some() { block.patch_threshold } else { -9.0 }),
            lattice,
            color: (BRIGHTNESS[0] + BRIGHTNESS[1] * run) * block.color * color.truncate() / color.w.max(1e-9),
            shade: f32::from(scatter.shadows) * (depths.x + run * depths.y),
            depths,
            slopes: block.slopes,
            heights: block.heights,
            origin: -anchor.xz().as_vec2(),
            full: block.full,
            reach: block.reach,
            clearing: scatter.clearing as f32,
            cover: scatter.patches.map_or(1.0, |patches| patches.cover),
        })
    }
}
