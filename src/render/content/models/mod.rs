//! The built-in models, which are made when a scene names them. Each is the same every time.

mod buildings;
mod leaves;
mod masonry;
mod rocks;
mod ruin;
mod shapes;
mod surfaces;
mod trees;
mod undergrowth;

use crate::files::{Error, Result};
use crate::model::{Model, ModelMaterial, Triangles, import};
use crate::random::Random;
use glam::{DAffine3, Vec3};
use std::path::Path;

const FOLDER: &str = "builtin:models";

type Maker = fn(&mut Random) -> Model;

const MAKERS: [(&str, Maker); 11] = [
    ("birch", trees::birch),
    ("boulder", rocks::boulder),
    ("bush", trees::bush),
    ("cottage", buildings::cottage),
    ("fern", undergrowth::fern),
    ("flowers", undergrowth::flowers),
    ("grass", undergrowth::grass),
    ("lantern", buildings::lantern),
    ("oak", trees::oak),
    ("ruin", ruin::ruin),
    ("spruce", trees::spruce),
];

impl Model {
    /// Reads a glTF or GLB file, or makes a model that is named `builtin:models/NAME`.
    pub fn open(path: &Path) -> Result<Self> {
        if Self::is_generated(path) { make(path) } else { import::read(path) }
    }

    /// Whether a path names one of the models that are made at load.
    pub fn is_generated(path: &Path) -> bool {
        path.starts_with(FOLDER)
    }
}

fn make(path: &Path) -> Result<Model> {
    let (_, make) = MAKERS.iter().find(|(name, _)| path == Path::new(FOLDER).join(name)).ok_or_else(|| {
        Error::new(
            path,
            format!("is not built in; after `{FOLDER}/` may come {}", MAKERS.map(|maker| maker.0).join(", ")),
        )
    })?;
    Ok(make(&mut Random::new(0, 0)))
}

fn assembled<const N: usize>(pieces: [(Triangles, ModelMaterial); N]) -> Model {
    let numbered = |(material, (mesh, own))| (Triangles { material, ..mesh }, own);
    let (meshes, materials) = pieces.into_iter().enumerate().map(numbered).unzip();
    Model::new(meshes, (0..N).map(|mesh| (mesh, DAffine3::IDENTITY)).collect(), materials)
}

/// Evenly within the unit ball.
fn in_ball(random: &mut Random) -> Vec3 {
    loop {
        let point = Vec3::from([0; 3].map(|_| random.between(-1.0, 1.0)));
        if point.length() <= 1.0 {
            return point;
        }
    }
}

/// Level, at this many radians from +X.
fn bearing(angle: f32) -> Vec3 {
    Vec3::new(angle.cos(), 0.0, angle.sin())
}

/// From 0 at `low` smoothly to 1 at `high`.
fn ramp(low: f32, high: f32, value: f32) -> f32 {
    let share = ((value - low) / (high - low)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
