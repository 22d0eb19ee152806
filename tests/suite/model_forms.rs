//! The ways in which glTF files store their geometry, and what is said of those that cannot be read.

use crate::gltf_writer::Square;
use crate::support::{aim, difference, program, refuses, scene, succeeds, with_gpu};
use glam::{DVec3, Mat4, Vec3};
use serde_json::json;
use tilemist::render::Model;

fn bounds(square: &mut Square) -> [[f64; 3]; 2] {
    let (low, high) = Model::open(&square.save()).unwrap().bounds();
    [low, high].map(|corner: DVec3| ((corner * 1e4).round() / 1e4).into())
}

#[test]
fn compressed_models_look_as_the_plain_one_does() {
    let mut scene = scene(
        "sky.ambient = 0.3\nsun = { direction = [-1, -2, -3], irradiance = 2 }\nobjects = [{ shape = 'model', file = 'builtin:die.glb' }]",
    );
    aim(&mut scene, [1.0, 1.2, 1.5], [0.0; 3]);
    with_gpu(|rig| {
        let plain = rig.radiance(&scene);
        for name in ["draco", "meshopt", "webp"] {
            scene.objects[0].file = Some(crate::support::in_project(&format!("tests/gltf/{name}.glb")));
            let (mean, _) = difference(&plain, &rig.radiance(&scene));
            assert!(mean < 1.0, "{name}: {mean}");
        }
    });
}

#[test]
fn sparse_data_morph_weights_skins_and_instances_move_the_vertices() {
    let mut sparse = Square::of(json!({}));
    let (indices, values) = (sparse.view(&[2, 0, 0, 0]), sparse.view(bytemuck::cast_slice(&[5.0_f32, 1.0, 0.0])));
    sparse.json["accessors"][0]["sparse"] = json!({ "count": 1, "indices": { "bufferView": indices, "componentType": 5125 }, "values": { "bufferView": values } });
    assert_eq!(bounds(&mut sparse), [[-1.0, -1.0, 0.0], [5.0, 1.0, 0.0]]);

    let mut morphed = Square::of(json!({}));
    morphed.primitive()["targets"] = json!([{ "POSITION": morphed.floats(&[[0.0, 0.0, 4.0]; 4]) }]);
    morphed.json["meshes"][0]["weights"] = json!([0.25]);
    assert_eq!(bounds(&mut morphed), [[-1.0, -1.0, 1.0], [1.0, 1.0, 1.0]]);

    // Its own node's transform must be ignored.
    let mut skinned = Square::of(json!({}));
    skinned.attribute("JOINTS_0", &[[0.0; 4]; 4]);
    skinned.attribute("WEIGHTS_0", &[[1.0, 0.0, 0.0, 0.0]; 4]);
    let unbinding = skinned.floats(&[Mat4::from_translation(Vec3::NEG_Y).to_cols_array()]);
    skinned.json["skins"] = json!([{ "joints": [1], "inverseBindMatrices": unbinding }]);
    skinned.json["nodes"] = json!([{ "mesh": 0, "skin": 0, "translation": [9, 9, 9] }, { "translation": [0, 3, 0] }]);
    skinned.json["scenes"][0]["nodes"] = json!([0, 1]);
    assert_eq!(bounds(&mut skinned), [[-1.0, 1.0, 0.0], [1.0, 3.0, 0.0]]);

    let mut instanced = Square::of(json!({}));
    let places = instanced.floats(&[[0.0, 0.0, -2.0], [7.0, 0.0, 0.0]]);
    instanced.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": places } } });
    assert_eq!(bounds(&mut instanced), [[-1.0, -1.0, -2.0], [8.0, 1.0, 0.0]]);
}

#[test]
fn what_is_left_out_is_named_in_one_line_and_a_refusal_is_one_cause() {
    let mut square = Square::of(json!({ "name": "Say \"paint\"" }));
    square.json["extensionsUsed"] = json!(["KHR_materials_sheen"]);
    square.json["cameras"] = json!([{ "type": "perspective", "perspective": { "yfov": 1, "znear": 1 } }]);
    square.save();
    let said = program(square.folder.path()).args(["render", "square.gltf", "-o", "a.png", "--size", "8x8"]).output();
    let said = String::from_utf8(said.unwrap().stderr).unwrap();
    assert!(said.lines().count() == 1 && said.contains("KHR_materials_sheen, cameras"), "{said}");
    let info = succeeds(square.folder.path(), "info square.gltf");
    assert!(info.contains("[-1.0, -1.0, 0.0] to [1.0, 1.0, 0.0]") && info.contains(r#""Say \"paint\"""#), "{info}");

    square.json["extensionsRequired"] = json!(["ACME_voxels"]);
    square.save();
    refuses(
        program(square.folder.path()).args(["info", "square.gltf"]),
        &["square.gltf: needs the extension ACME_voxels"],
    );
}

#[test]
fn info_describes_tile_sets_clouds_and_scenes_too() {
    let root = &crate::support::in_project("");
    for (file, fact) in
        [("builtin:crypt.png", "complete"), ("tests/vdb/plain.vdb", "voxels"), ("landscape", "\"paving\"")]
    {
        assert!(succeeds(root, &format!("info {file}")).contains(fact), "{file}");
    }
}

#[test]
fn a_model_that_declares_too_much_is_refused_before_anything_is_allocated() {
    let mut vast = Square::of(json!({}));
    vast.primitive()["indices"] =
        vast.push("accessors", json!({ "componentType": 5125, "count": 1_450_000_000, "type": "SCALAR" })).into();
    let mut textured = Square::of(json!({}));
    textured.texture(4096, |_, _| [0; 4]);
    for _ in 0..100 {
        let source = textured.push("images", json!({ "uri": "0.png" }));
        let index = textured.push("textures", json!({ "source": source }));
        let mut primitive = textured.primitive().clone();
        primitive["material"] = textured.push("materials", json!({ "emissiveTexture": { "index": index } })).into();
        textured.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(primitive);
    }
    for (mut square, things) in [(vast, "indices"), (textured, "texels")] {
        refuses(program(square.folder.path()).arg("info").arg(square.save()), &["limit", things]);
    }
}

#[test]
fn a_primitive_takes_only_its_own_vertices_from_a_shared_array() {
    let mut square = Square::of(json!({}));
    square.attribute("POSITION", &[[-1.0, 1.0, 0.0], [90.0, 90.0, 90.0], [-1.0, -1.0, 0.0], [1.0, 1.0, 0.0]]);
    square.attribute("NORMAL", &[[0.0, 0.0, 1.0]; 4]);
    let view = square.view(&[0, 2, 3, 0]);
    square.primitive()["indices"] = square
        .push("accessors", json!({ "bufferView": view, "componentType": 5121, "count": 3, "type": "SCALAR" }))
        .into();
    assert_eq!(bounds(&mut square), [[-1.0, -1.0, 0.0], [1.0, 1.0, 0.0]]);
}
