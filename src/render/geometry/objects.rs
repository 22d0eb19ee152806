//! Boxes, models and the dungeon as instances, placed again only when something that decides them has changed.

use super::meshes::Meshes;
use super::placed::Placed;
use super::placing::Placer;
use crate::gpu::{Buffer, Commands, Error, Result, State, made_once};
use crate::render::DungeonPlan;
use crate::render::Shot;
use crate::render::content::dungeon::geometry::Rooms;
use crate::render::content::dungeon::walls::{self, Walls};
use crate::render::materials::Materials;
use crate::scene::{Material, Object, ObjectShape};
use glam::{DVec2, DVec3, I64Vec2};
use std::collections::BTreeMap;

/// Boxes and the meshes of models, together.
const MAX_PLACED: u32 = 32768;
/// The dungeon's walls follow them in the buffer.
pub(super) const MAX_INSTANCES: u32 = MAX_PLACED + walls::MAX_INSTANCES;

pub(super) struct Objects {
    pub placed: Placed,
    pub meshes: Meshes,
    walls: Option<Walls>,
    placed_from: Option<Inputs>,
}

struct Inputs {
    objects: Vec<Object>,
    materials: BTreeMap<String, Material>,
    spans: Vec<DVec2>,
    anchor: DVec3,
    /// The serial of the dungeon's walls, and the eye's cell.
    dungeon: Option<(u64, I64Vec2)>,
}

impl Objects {
    pub fn new(commands: &Commands) -> Result<Self> {
        Ok(Self { placed: Placed::default(), meshes: Meshes::new(commands)?, walls: None, placed_from: None })
    }

    /// Says whether anything was placed again.
    pub fn update(
        &mut self,
        commands: &Commands,
        shot: &Shot,
        materials: &Materials,
        instances: &Buffer,
        anchor: DVec3,
    ) -> Result<bool> {
        let (scene, eye, plan) = (shot.scene, shot.scene.camera.position, DungeonPlan::of(shot.scene, shot.assets));
        let has_new_meshes = self.meshes.update(commands, shot)?;
        self.fit_walls(commands, plan.as_ref(), materials, instances)?;
        let dungeon = self.walls.as_ref().zip(plan.as_ref()).map(|(walls, plan)| (walls.serial(), plan.corner(eye, 1)));
        self.placed_from.take_if(|old| {
            has_new_meshes
                || (old.anchor, old.dungeon) != (anchor, dungeon)
                || old.objects != scene.objects
                || old.materials != scene.materials
                || !materials.spans().eq(old.spans.iter().copied())
        });
        if self.placed_from.is_some() {
            return Ok(false);
        }

        let (_scope, mut placed) = (commands.scope(c"instances"), Placed::default());
        let mut placer = Placer::new(shot, &self.meshes, materials, anchor);
        scene.objects.iter().try_for_each(|object| placer.add_object(object))?;
        let stone = scene.object_of(ObjectShape::Dungeon).and_then(|object| object.material.as_ref());
        if let (Some(plan), Some(stone), Some(walls)) = (&plan, stone, &self.walls) {
            Rooms { plan, stone, walls, eye }.place(commands, &mut placer, &mut placed)?;
        }
        let all = placer.finish(&mut placed)?;
        placed.casters.sort_by_key(|(caster, _)| !caster.hides_sky);
        if all.len() > MAX_PLACED as usize {
            return Err(Error::Unsupported(format!(
                "the scene places {} meshes, but the limit is {MAX_PLACED}",
                all.len()
            )));
        }
        commands.rewriting(State::ShaderRead, || commands.update_buffer(instances, &all));
        let (objects, spans) = (scene.objects.clone(), materials.spans().collect());
        (self.placed, self.placed_from) =
            (placed, Some(Inputs { objects, materials: scene.materials.clone(), spans, anchor, dungeon }));
        Ok(true)
    }

    fn fit_walls(
        &mut self,
        commands: &Commands,
        dungeon: Option<&DungeonPlan>,
        materials: &Materials,
        instances: &Buffer,
    ) -> Result<()> {
        let Some(DungeonPlan { dungeon, plan, .. }) = dungeon else {
            self.walls = None;
            return Ok(());
        };
        let tiling = materials.get(&dungeon.plan)?.tiling();
        let tiling = tiling.ok_or_else(|| Error::Misuse("a dungeon's plan must be laid as Wang tiles".into()))?;
        self.walls.take_if(|walls| !walls.serves(plan, tiling));
        made_once(&mut self.walls, || Walls::new(commands, plan, tiling, instances, MAX_PLACED))?;
        Ok(())
    }
}
