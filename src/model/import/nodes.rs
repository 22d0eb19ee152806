//! The nodes of a glTF file's default scene, each in its place.

use super::document::{Document, Result, extension, follow};
use glam::{DAffine3, DMat4, Mat4, Quat, Vec3};
use gltf::json::{Accessor, Index, Mesh, Node, Skin};
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};

const MAX_NODES: usize = 1 << 18;

pub(super) struct Placed<'a> {
    pub node: &'a Node,
    number: usize,
    /// To the model's space.
    pub transform: DAffine3,
}

/// What shapes a mesh before its node places it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pose {
    weight_bits: Vec<u32>,
    skin: Option<Index<Skin>>,
}

impl Pose {
    pub fn weights(&self) -> Vec<f32> {
        self.weight_bits.iter().copied().map(f32::from_bits).collect()
    }
}

pub(super) fn walk(document: &Document) -> Result<Vec<Placed<'_>>> {
    let root = &document.root;
    let scene = root.scene.map(|index| follow(&root.scenes, index, "scene")).transpose()?.or(root.scenes.first());
    let children = BTreeSet::from_iter(root.nodes.iter().flat_map(|node| &node.children).flatten().copied());
    let orphans = || (0..root.nodes.len() as u32).map(Index::new).filter(|index| !children.contains(index)).collect();
    let tops: Vec<_> = scene.map_or_else(orphans, |scene| scene.nodes.clone());

    let (mut waiting, mut placed) =
        (Vec::from_iter(tops.into_iter().rev().map(|top| (top, DAffine3::IDENTITY))), Vec::new());
    while let Some((index, above)) = waiting.pop() {
        let node = follow(&root.nodes, index, "node")?;
        let transform = sound(above * own_transform(node))?;
        waiting.extend(node.children.iter().flatten().rev().map(|child| (*child, transform)));
        placed.push(Placed { node, number: index.value(), transform });
        if placed.len() + waiting.len() > MAX_NODES {
            return Err(format!("has a loop in its nodes, or more than the limit of {MAX_NODES}"));
        }
    }
    Ok(placed)
}

fn own_transform(node: &Node) -> DAffine3 {
    let (scale, turn) = (node.scale.unwrap_or([1.0; 3]), node.rotation.unwrap_or_default().0);
    let parts = || composed(scale, turn, node.translation.unwrap_or_default());
    node.matrix.map_or_else(parts, |matrix| DAffine3::from_mat4(Mat4::from_cols_array(&matrix).as_dmat4()))
}

fn composed(scale: [f32; 3], turn: [f32; 4], translation: [f32; 3]) -> DAffine3 {
    let turn = Quat::from_vec4(glam::Vec4::from(turn).normalize_or(glam::Vec4::W));
    DAffine3::from_scale_rotation_translation(Vec3::from(scale).into(), turn.as_dquat(), Vec3::from(translation).into())
}

fn sound(transform: DAffine3) -> Result<DAffine3> {
    let is_sound = transform.to_cols_array().iter().all(|number| number.abs() <= crate::values::MAX_DISTANCE);
    is_sound.then_some(transform).ok_or_else(|| "has a node whose transform is too large or not a number".into())
}

impl Placed<'_> {
    pub fn pose(&self, mesh: &Mesh) -> Pose {
        let weights = self.node.weights.iter().chain(&mesh.weights).take(1).flatten();
        Pose { weight_bits: weights.map(|weight| weight.to_bits()).collect(), skin: self.node.skin }
    }

    /// Where its mesh goes. A skinned one is placed by its joints alone.
    pub fn instances(&self, document: &Document) -> Result<Vec<DAffine3>> {
        #[derive(Deserialize)]
        struct Instancing {
            attributes: BTreeMap<String, Index<Accessor>>,
        }
        let instancing = extension(self.node.extensions.as_ref().map(|own| &own.others), "EXT_mesh_gpu_instancing")?;
        let Some(Instancing { attributes }) = instancing else {
            return Ok(vec![if self.node.skin.is_some() { DAffine3::IDENTITY } else { self.transform }]);
        };
        let read = |name: &str| document.floats(attributes.get(name).copied());
        let (scales, turns, places) = (read("SCALE")?, read("ROTATION")?, read("TRANSLATION")?);
        let own =
            |at| composed(scales.get(at, [1.0; 3]), turns.get(at, [0.0, 0.0, 0.0, 1.0]), places.get(at, [0.0; 3]));
        let count = scales.len().max(turns.len()).max(places.len()).min(MAX_NODES);
        (0..count).map(|at| sound(self.transform * own(at))).collect()
    }
}

/// For each joint of a pose's skin, from the mesh to the model's space. With no animation, that is the rest pose.
pub(super) fn joint_matrices(document: &Document, nodes: &[Placed], pose: &Pose) -> Result<Vec<Mat4>> {
    let Some(skin) = pose.skin else { return Ok(Vec::new()) };
    let skin = follow(&document.root.skins, skin, "skin")?;
    let unbinding = document.floats(skin.inverse_bind_matrices)?;
    let transforms = BTreeMap::from_iter(nodes.iter().map(|placed| (placed.number, placed.transform)));
    let matrix = |(number, joint): (usize, &Index<Node>)| {
        let own = own_transform(follow(&document.root.nodes, *joint, "node")?);
        let to_model = DMat4::from(transforms.get(&joint.value()).copied().unwrap_or(own)).as_mat4();
        Ok(to_model * Mat4::from_cols_array(&unbinding.get(number, Mat4::IDENTITY.to_cols_array())))
    };
    skin.joints.iter().enumerate().map(matrix).collect()
}
