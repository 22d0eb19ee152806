//! The scene's objects as instances and draws, which the surface pass and the shadow passes share.

use super::Shot;
use super::dungeon::{self, DungeonPlan, Walls};
use super::instances::{Batches, Draw, Instance};
use super::materials::Materials;
use super::mesh::Mesh;
use super::model::Model;
use super::terrain::Terrain;
use crate::gpu::descriptors::{Storage, Uniform, bindings};
use crate::gpu::program::shader_struct;
use crate::gpu::{Buffer, Commands, DescriptorSet, Error, Pipelines, Result, State, made_once};
use crate::scene::{Mapping, Object, ObjectShape, View};
use crate::tiles::MOST_WALLS;
use ash::vk;
use glam::{DAffine3, DQuat, DVec2, DVec3, Mat4, Vec3};
use std::sync::Arc;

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
    instances: Vec<Instance>,
    cube: Arc<Mesh>,
    models: Vec<(Arc<Model>, Vec<Arc<Mesh>>)>,
    terrain: Option<Terrain>,
    walls: Option<Walls>,
}

impl Geometry {
    pub fn new(commands: &Commands) -> Result<Self> {
        let (gpu, room) = (commands.gpu(), MOST_INSTANCES as usize + dungeon::CELLS.pow(2) as usize * MOST_WALLS);
        let view = Buffer::new(gpu, "surface view", size_of::<SurfaceView>(), vk::BufferUsageFlags::UNIFORM_BUFFER)?;
        let instance_buffer =
            Buffer::new(gpu, "instances", room * size_of::<Instance>(), vk::BufferUsageFlags::STORAGE_BUFFER)?;
        let set = DescriptorSet::new(
            gpu,
            "geometry",
            GeometryBindings { view: (&view).into(), instances: (&instance_buffer).into() },
        )?;
        let (draws, anchor, revision, instances, models, terrain, walls) = Default::default();
        Ok(Self {
            set,
            draws,
            anchor,
            revision,
            view,
            instance_buffer,
            instances,
            cube: Arc::new(Mesh::cube(commands)?),
            models,
            terrain,
            walls,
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
        self.anchor = (shot.scene.camera.position / ANCHOR_STEP).round() * ANCHOR_STEP;
        self.upload_meshes(commands, shot)?;
        let mut batches = Batches::default();
        for object in &shot.scene.objects {
            self.add(&mut batches, object, shot, materials)?;
        }
        let walls = self.raise_dungeon(commands, pipelines, &mut batches, shot, materials)?;
        let (mut draws, instances) = batches.finish();
        if instances.len() > MOST_INSTANCES as usize {
            return Err(Error::Unsupported(format!(
                "the scene places {} meshes, but the limit is {MOST_INSTANCES}",
                instances.len()
            )));
        }
        draws.extend(walls);

        // The last frame may still be reading both buffers.
        commands.barrier(State::ShaderRead, State::TransferWrite);
        commands.update_buffer(&self.view, &[surface_view(&shot.view(), self.anchor)]);
        let outline = |draws: &[Draw]| {
            Vec::from_iter(draws.iter().map(|draw| (Arc::as_ptr(&draw.mesh), draw.instances.end, draw.casts_shadow)))
        };
        if instances != self.instances || outline(&draws) != outline(&self.draws) {
            commands.update_buffer(&self.instance_buffer, &instances);
            self.revision += 1;
        }
        commands.barrier(State::TransferWrite, State::ShaderRead);
        (self.instances, self.draws) = (instances, draws);
        Ok(())
    }

    pub fn has_casters(&self) -> bool {
        self.draws.iter().any(|draw| draw.casts_shadow)
    }

    fn upload_meshes(&mut self, commands: &Commands, shot: &Shot) -> Result<()> {
        self.models.retain(|(held, _)| shot.assets.models.iter().any(|(_, model)| Arc::ptr_eq(model, held)));
        for (path, model) in &shot.assets.models {
            if !self.models.iter().any(|(held, _)| Arc::ptr_eq(model, held)) {
                let meshes = model.meshes.iter().map(|mesh| {
                    Mesh::new(commands, &path.to_string_lossy(), &mesh.vertices, &mesh.indices).map(Arc::new)
                });
                self.models.push((model.clone(), meshes.collect::<Result<_>>()?));
            }
        }
        match shot.scene.hills() {
            Some(hills) => {
                self.revision += u64::from(made_once(&mut self.terrain, || Terrain::new(commands))?.follow(
                    commands,
                    hills,
                    shot.scene.camera.position,
                ))
            }
            None => self.terrain = None,
        }
        Ok(())
    }

    fn add(&self, batches: &mut Batches, object: &Object, shot: &Shot, materials: &Materials) -> Result<()> {
        let mut place = |mesh, material: &str, usual, placement| {
            let (draw, instance) = self.placed(mesh, material, usual, placement, shot, materials)?;
            batches.add(draw, instance);
            Ok(())
        };
        let model = object.file.as_ref().and_then(|path| shot.assets.model(path));
        let uploaded = self.models.iter().find(|(held, _)| model.is_some_and(|model| Arc::ptr_eq(model, held)));
        match (object.shape, &object.material, &self.terrain, uploaded) {
            (ObjectShape::Box, Some(material), ..) => {
                place(&self.cube, material, Some(Mapping::Faces), object.placement())
            }
            (ObjectShape::Terrain, Some(material), Some(terrain), _) => place(
                &terrain.mesh,
                material,
                None,
                DAffine3::from_translation(Terrain::center(shot.scene.camera.position)),
            ),
            (ObjectShape::Model, chosen, _, Some((model, meshes))) => {
                model.parts.iter().try_for_each(|(mesh, transform)| {
                    let own = &model.materials[model.meshes[*mesh].material];
                    let (material, usual) = object
                        .materials
                        .get(&own.name)
                        .or(chosen.as_ref())
                        .map_or((&own.key, Mapping::Uv), |name| (name, Mapping::Triplanar));
                    place(&meshes[*mesh], material, Some(usual), object.placement() * *transform)
                })
            }
            _ => Ok(()),
        }
    }

    /// `usual` is the mapping to use unless the material asks for another.
    fn placed(
        &self,
        mesh: &Arc<Mesh>,
        name: &str,
        usual: Option<Mapping>,
        placement: DAffine3,
        shot: &Shot,
        materials: &Materials,
    ) -> Result<(Draw, Instance)> {
        let material = shot.scene.materials.get(name);
        let mapping = usual.map(|usual| material.and_then(|material| material.mapping).unwrap_or(usual));
        let casts_shadow = material.is_none_or(|material| material.glow == 0.0);
        let instance =
            Instance::new(placement, self.anchor, materials.get(name)?.span, mapping.unwrap_or(Mapping::Faces));
        Ok((Draw { mesh: mesh.clone(), material: name.to_owned(), mapping, casts_shadow, instances: 0..0 }, instance))
    }

    /// Adds the dungeon's ceiling to the batches, and returns the draw of its walls.
    fn raise_dungeon(
        &mut self,
        commands: &Commands,
        pipelines: &mut Pipelines,
        batches: &mut Batches,
        shot: &Shot,
        materials: &Materials,
    ) -> Result<Option<Draw>> {
        let object = shot.scene.objects.iter().find(|object| object.shape == ObjectShape::Dungeon);
        let Some((found, Some(material))) =
            DungeonPlan::of(shot.scene, shot.assets).zip(object.map(|object| &object.material))
        else {
            self.walls = None;
            return Ok(None);
        };
        let (corner, size, height) =
            (found.corner(shot.scene.camera.position, dungeon::CELLS), found.material.size, found.dungeon.height);
        let slab = |cells: u32, bottom: f64, thickness: f64| {
            let middle = (corner.as_dvec2() + DVec2::splat(f64::from(cells) / 2.0)) * size;
            let extent = DVec3::new(f64::from(cells) * size, thickness, f64::from(cells) * size);
            let placement = DAffine3::from_scale_rotation_translation(
                extent,
                DQuat::IDENTITY,
                DVec3::new(middle.x, bottom + thickness / 2.0, middle.y),
            );
            self.placed(&self.cube, material, Some(Mapping::Faces), placement, shot, materials)
        };
        let ((draw, ceiling), (_, first_cell_box)) = (slab(dungeon::CELLS, height, 1.0)?, slab(1, -0.5, height + 1.0)?);
        batches.add(draw.clone(), ceiling);

        let plan = materials.get(&found.dungeon.plan)?;
        let tiling =
            plan.tiling().ok_or_else(|| Error::Unsupported("a dungeon's plan must be laid as Wang tiles".into()))?;
        self.walls.take_if(|walls| !Arc::ptr_eq(&walls.source.0, found.plan) || walls.source.1 != plan.generation);
        let walls = made_once(&mut self.walls, || {
            Walls::new(commands, found.plan, tiling, plan.generation, &self.instance_buffer)
        })?;
        self.revision +=
            u64::from(walls.raise(commands, pipelines, first_cell_box, corner, found.material.seed, MOST_INSTANCES)?);
        Ok(Some(Draw { instances: MOST_INSTANCES..MOST_INSTANCES + walls.count(), ..draw }))
    }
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
