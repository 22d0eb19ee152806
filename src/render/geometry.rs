//! The scene's objects as instances and draws, which the surface pass and the shadow passes share.

use super::Shot;
use super::dungeon::DungeonPlan;
use super::instances::{Draw, Instance};
use super::materials::Materials;
use super::meshes::Meshes;
use super::placing::Placer;
use super::walls::{self, Walls};
use crate::gpu::descriptors::{Storage, Uniform, bindings};
use crate::gpu::program::shader_struct;
use crate::gpu::{Buffer, Commands, DescriptorSet, Error, Pipelines, Result, State, made_once};
use crate::scene::{ObjectShape, View};
use ash::vk;
use glam::{DAffine3, DQuat, DVec3, I64Vec2, Mat4, Vec3};

/// The anchor moves in steps of this many metres, so instances and shadow maps outlast small moves of the eye.
const ANCHOR_STEP: f64 = 256.0;
/// Boxes and the meshes of models, together. The dungeon's walls follow them in the buffer.
const MOST_INSTANCES: u32 = 32768;

shader_struct! {
    pub(super) struct SurfaceView {
        projection: Mat4,
        anchor: Vec3, eye_height: f32,
        ray_corner: Vec3, near: f32,
        ray_right: Vec3, width: f32,
        ray_down: Vec3, height: f32,
    }
}

bindings! {
    pub(super) struct GeometryBindings { view: Uniform<SurfaceView>, instances: Storage<Instance> }
}

pub(super) struct Geometry {
    pub set: DescriptorSet,
    pub draws: Vec<Draw>,
    pub anchor: DVec3,
    /// Goes up whenever anything that casts a shadow changes.
    pub revision: u64,
    view: Buffer,
    instance_buffer: Buffer,
    /// What the start of that buffer holds.
    instances: Vec<Instance>,
    meshes: Meshes,
    walls: Option<Walls>,
}

impl Geometry {
    pub fn new(commands: &Commands) -> Result<Self> {
        let gpu = commands.gpu();
        let view = Buffer::new(gpu, "surface view", size_of::<SurfaceView>(), vk::BufferUsageFlags::UNIFORM_BUFFER)?;
        let room = (MOST_INSTANCES + walls::MOST_INSTANCES) as usize * size_of::<Instance>();
        let instance_buffer = Buffer::new(gpu, "instances", room, vk::BufferUsageFlags::STORAGE_BUFFER)?;
        let bindings = GeometryBindings { view: (&view).into(), instances: (&instance_buffer).into() };
        Ok(Self {
            set: DescriptorSet::new(gpu, "geometry", bindings)?,
            draws: Vec::new(),
            anchor: DVec3::ZERO,
            revision: 0,
            view,
            instance_buffer,
            instances: Vec::new(),
            meshes: Meshes::new(commands)?,
            walls: None,
        })
    }

    pub fn update(
        &mut self,
        commands: &Commands,
        pipelines: &mut Pipelines,
        shot: &Shot,
        materials: &Materials,
    ) -> Result<()> {
        let _scope = commands.scope(c"geometry");
        let eye = shot.scene.camera.position;
        self.anchor = (eye / ANCHOR_STEP).round() * ANCHOR_STEP;
        self.revision += u64::from(self.meshes.update(commands, shot)?);
        let dungeon = DungeonPlan::of(shot.scene, shot.assets);
        self.fit_walls(commands, dungeon.as_ref(), materials)?;

        let mut placer = Placer::new(shot, &self.meshes, materials, self.anchor);
        for object in &shot.scene.objects {
            placer.add_object(object)?;
        }
        let stone = shot.scene.object_of(ObjectShape::Dungeon).and_then(|object| object.material.as_ref());
        let mut wall_draw = None;
        if let (Some(dungeon), Some(stone), Some(walls)) = (dungeon, stone, &mut self.walls) {
            let (cube, corner, height) =
                (placer.cube(stone), dungeon.corner(eye, walls::CELLS), dungeon.dungeon.height);
            let ceiling = slab(&dungeon, corner, walls::CELLS, height..height + 1.0);
            placer.add(cube, ceiling)?;
            // Walls run on into the floor and the ceiling, so that no light gets in between.
            let first_cell = placer.instance(cube, slab(&dungeon, corner, 1, -0.5..height + 0.5))?;
            self.revision += u64::from(walls.raise(commands, pipelines, first_cell, corner, dungeon.material.seed)?);
            wall_draw = Some(placer.draw(cube, walls.instances()));
        }
        let (mut draws, instances) = placer.finish();
        draws.extend(wall_draw);
        self.upload(commands, &shot.view(), draws, instances)
    }

    pub fn has_casters(&self) -> bool {
        self.draws.iter().any(|draw| draw.casts_shadow)
    }

    fn fit_walls(&mut self, commands: &Commands, dungeon: Option<&DungeonPlan>, materials: &Materials) -> Result<()> {
        let Some(DungeonPlan { dungeon, plan, .. }) = dungeon else {
            self.walls = None;
            return Ok(());
        };
        let tiling = materials.get(&dungeon.plan)?.tiling();
        let tiling = tiling.ok_or_else(|| Error::Misuse("a dungeon's plan must be laid as Wang tiles".into()))?;
        self.walls.take_if(|walls| !walls.serves(plan, tiling));
        made_once(&mut self.walls, || Walls::new(commands, plan, tiling, &self.instance_buffer, MOST_INSTANCES))?;
        Ok(())
    }

    fn upload(&mut self, commands: &Commands, view: &View, draws: Vec<Draw>, instances: Vec<Instance>) -> Result<()> {
        if instances.len() > MOST_INSTANCES as usize {
            let message = format!("the scene places {} meshes, but the limit is {MOST_INSTANCES}", instances.len());
            return Err(Error::Unsupported(message));
        }
        let is_unchanged = instances == self.instances
            && draws.len() == self.draws.len()
            && draws.iter().zip(&self.draws).all(|(new, old)| new.casts_like(old));
        commands.rewriting(State::ShaderRead, || {
            commands.update_buffer(&self.view, &[surface_view(view, self.anchor)]);
            if !is_unchanged {
                commands.update_buffer(&self.instance_buffer, &instances);
                self.revision += 1;
            }
        });
        (self.instances, self.draws) = (instances, draws);
        Ok(())
    }
}

/// From the unit cube to a box over `cells`² of the plan, from the cell `corner` on, between two heights.
fn slab(dungeon: &DungeonPlan, corner: I64Vec2, cells: u32, heights: std::ops::Range<f64>) -> DAffine3 {
    let side = f64::from(cells) * dungeon.material.size;
    let middle = corner.as_dvec2() * dungeon.material.size + side / 2.0;
    DAffine3::from_scale_rotation_translation(
        DVec3::new(side, heights.end - heights.start, side),
        DQuat::IDENTITY,
        DVec3::new(middle.x, heights.start.midpoint(heights.end), middle.y),
    )
}

fn surface_view(view: &View, anchor: DVec3) -> SurfaceView {
    let [ray_corner, ray_right, ray_down] = view.rays();
    SurfaceView {
        projection: view.projection(),
        anchor: (anchor - view.eye).as_vec3(),
        // An eye in the plane of the ground would divide by zero.
        eye_height: if view.eye.y.abs() < 1e-4 { 1e-4 } else { view.eye.y as f32 },
        near: View::NEAR,
        ray_corner,
        ray_right,
        ray_down,
        width: view.size.x as f32,
        height: view.size.y as f32,
    }
}
