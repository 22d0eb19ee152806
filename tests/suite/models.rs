//! glTF files.

use crate::support::{aim, with_gpu};
use glam::Vec3;
use std::path::Path;
use tilemist::render::Assets;
use tilemist::scene::{Mapping, Scene};

/// A square of side 2 in the plane z = 0, moved and scaled by two nodes, whose texture is red and then blue
/// and is clamped. Its coordinates run from 0 to 2.
pub fn write_model(folder: &Path) -> String {
    let floats: Vec<f32> = [[-1.0, 1.0], [-1.0, -1.0], [1.0, 1.0], [1.0, -1.0]]
        .iter()
        .flat_map(|[x, y]| [*x, *y, 0.0, x + 1.0, 1.0 - y])
        .collect();
    std::fs::write(folder.join("the square.bin"), bytemuck::cast_slice(&floats)).unwrap();
    image::RgbImage::from_fn(2, 1, |x, _| [255 - 255 * x as u8, 0, 255 * x as u8].into())
        .save(folder.join("two.png"))
        .unwrap();
    let text = r#"{"asset":{"version":"2.0"},"scenes":[{"nodes":[0]}],"nodes":[{"translation":[10,0,0],"children":[1]},{"mesh":0,"scale":[2,2,2]}],
"meshes":[{"primitives":[{"attributes":{"POSITION":0,"TEXCOORD_0":1},"material":0,"mode":5}]}],
"materials":[{"name":"Paint","pbrMetallicRoughness":{"baseColorTexture":{"index":0},"baseColorFactor":[0.5,1,1,1]}}],
"textures":[{"source":0,"sampler":0}],"samplers":[{"magFilter":9728,"wrapS":33071}],"images":[{"uri":"two.png"}],
"buffers":[{"byteLength":80,"uri":"the%20square.bin"}],"bufferViews":[{"buffer":0,"byteLength":80,"byteStride":20}],
"accessors":[{"bufferView":0,"componentType":5126,"count":4,"type":"VEC3","min":[-1,-1,0],"max":[1,1,0]},
{"bufferView":0,"byteOffset":12,"componentType":5126,"count":4,"type":"VEC2"}]}"#;
    std::fs::write(folder.join("square.gltf"), text).unwrap();
    text.into()
}

pub fn scene_with_model(folder: &Path) -> Scene {
    let text = "sky.ambient = 1\nmaterials.tiled.tiles = 'builtin:crypt.png'\nobjects = [{ shape = 'model', file = 'square.gltf', center = [0, 5, 0] }]";
    Scene::parse(text, &folder.join("scene.toml")).unwrap()
}

#[test]
fn a_model_has_its_transforms_texture_and_sampler() {
    let folder = tempfile::tempdir().unwrap();
    write_model(folder.path());
    let mut scene = scene_with_model(folder.path());
    with_gpu(|rig| {
        for (x, color) in [(8.9, Vec3::X / 2.0), (9.1, Vec3::Z), (10.5, Vec3::Z), (12.1, Vec3::ZERO)] {
            aim(&mut scene, [x, 5.0, 3.0], [x, 5.0, 0.0]);
            assert!(rig.middle(&scene).distance(color) < 0.01, "at {x}");
        }
    });
}

#[test]
fn a_models_material_can_be_a_tile_set_by_uv_or_triplanar() {
    let folder = tempfile::tempdir().unwrap();
    write_model(folder.path());
    let mut scene = scene_with_model(folder.path());
    scene.objects[0].materials.insert("Paint".into(), "tiled".into());
    let set = tilemist::tiles::TileSet::open("builtin:crypt.png".as_ref()).unwrap();
    let tilemist::tiles::Rule::Complete(shape) = *set.rule() else { unreachable!() };
    with_gpu(|rig| {
        // Each point is the middle of texel (8, 8) of the cell.
        for (mapping, point, cell) in
            [(Mapping::Uv, [11.0625, 5.9375], [1, 0]), (Mapping::Triplanar, [9.53125, 5.46875], [9, -6])]
        {
            scene.materials.get_mut("tiled").unwrap().mapping = Some(mapping);
            aim(&mut scene, [point[0], point[1], 0.3], [point[0], point[1], 0.0]);
            let expected = set.tiles()[shape.tile_at(cell.into(), 0) as usize].picture[glam::UVec2::splat(8)].light();
            assert!(rig.middle(&scene).distance(expected) < 0.01, "{mapping:?}");
        }
    });
    scene.objects[0].materials.insert("Pain".into(), "tiled".into());
    assert!(Assets::load(&scene).is_err_and(|error| error.message.contains("Paint")));
}

#[test]
fn only_files_that_have_changed_are_read_again() {
    let folder = tempfile::tempdir().unwrap();
    write_model(folder.path());
    let (scene, path) = (scene_with_model(folder.path()), folder.path().join("square.gltf"));
    let first = Assets::load(&scene).unwrap();
    let is_kept = || {
        let again = first.unchanged().updated(&scene).unwrap();
        std::sync::Arc::ptr_eq(first.model(&path).unwrap(), again.model(&path).unwrap())
    };
    assert!(is_kept());
    image::RgbImage::new(30, 30).save(folder.path().join("two.png")).unwrap();
    assert!(!is_kept());
}
