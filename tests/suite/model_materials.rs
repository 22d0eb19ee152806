//! What a model's own materials and lights look like.

use crate::gltf_writer::Square;
use crate::support::{Rig, aim, at, mean, with_gpu};
use glam::{UVec2, Vec3};
use serde_json::json;
use std::f32::consts::PI;
use tilemist::scene::Scene;

const WHITE: [u8; 4] = [255; 4];

fn seen_at(rig: &mut Rig, scene: &mut Scene, [x, y]: [f64; 2]) -> Vec3 {
    aim(scene, [x, y, 3.0], [x, y, 0.0]);
    rig.middle(scene)
}

#[track_caller]
fn assert_near(seen: Vec3, expected: Vec3) {
    assert!(seen.distance(expected) < 0.02, "{seen} is not {expected}");
}

fn unlit(mut material: serde_json::Value) -> Square {
    material["extensions"] = json!({ "KHR_materials_unlit": {} });
    Square::of(material)
}

#[test]
fn colour_comes_from_vertices_and_from_a_transformed_second_set_of_coordinates() {
    let transform = json!({ "KHR_texture_transform": { "offset": [0.5, 0], "scale": [0.5, 1] } });
    let mut square =
        Square::matt(json!({ "baseColorTexture": { "index": 0, "texCoord": 1, "extensions": transform } }));
    square.texture(16, |x, _| [[0, 0, 0, 255], [0, 0, 0, 255], [255, 255, 0, 255], [0, 255, 255, 255]][x as usize / 4]);
    // Turned, so that u runs down.
    square.attribute("TEXCOORD_1", &[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]]);
    square.attribute("COLOR_0", &[[1.0, 0.25, 1.0]; 4]);
    let mut scene = square.scene("sky.ambient = 1");
    with_gpu(|rig| {
        assert_near(seen_at(rig, &mut scene, [0.0, 0.5]), Vec3::new(1.0, 0.25, 0.0));
        assert_near(seen_at(rig, &mut scene, [0.0, -0.5]), Vec3::new(0.0, 0.25, 1.0));
    });
}

#[test]
fn emission_occlusion_metalness_and_unlit_colour_are_shown() {
    let strength = json!({ "KHR_materials_emissive_strength": { "emissiveStrength": 4 } });
    let surface = json!({ "baseColorFactor": [0.5, 0.5, 0.5, 1], "metallicFactor": 0 });
    let mut glowing =
        Square::of(json!({ "pbrMetallicRoughness": surface, "emissiveFactor": [1, 0.5, 0], "extensions": strength }));
    let mut occluded = Square::of(json!({ "pbrMetallicRoughness": surface, "occlusionTexture": { "index": 0 } }));
    occluded.texture(1, |_, _| [51, 0, 0, 255]);
    let mut flat = unlit(json!({ "pbrMetallicRoughness": surface }));
    let mut metal = Square::of(json!({ "pbrMetallicRoughness": { "metallicFactor": 1, "roughnessFactor": 0.1 } }));
    with_gpu(|rig| {
        assert_near(rig.middle(&glowing.scene("sky.ambient = 1")), Vec3::new(4.5, 2.5, 0.5));
        assert_near(rig.middle(&occluded.scene("sky.ambient = 1")), Vec3::splat(0.1));
        assert_near(rig.middle(&flat.scene("sky.ambient = 7")), Vec3::splat(0.5));
        // A mirror sends the sun elsewhere.
        assert_near(rig.middle(&metal.scene("sun = { direction = [1, 0, -1], irradiance = 3 }")), Vec3::ZERO);
    });
}

#[test]
fn a_face_shows_from_behind_only_if_it_is_double_sided_and_a_mirrored_one_keeps_its_front() {
    with_gpu(|rig| {
        for (double_sided, scale, seen) in
            [(false, [-1, 1, -1], 0.0), (true, [-1, 1, -1], 1.0), (false, [-1, 1, 1], 1.0)]
        {
            let mut square = unlit(json!({ "doubleSided": double_sided }));
            square.json["nodes"][0]["scale"] = json!(scale);
            assert_near(rig.middle(&square.scene("")), Vec3::splat(seen));
        }
    });
}

#[test]
fn a_models_lamp_lights_the_scene_in_blenders_units() {
    let mut square = Square::matt(json!({}));
    let lamp = json!({ "type": "point", "intensity": 683.0 * 4.0 * PI, "color": [1, 0.5, 0] });
    square.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [lamp] } });
    let node = square
        .push("nodes", json!({ "translation": [0, 0, 2], "extensions": { "KHR_lights_punctual": { "light": 0 } } }));
    square.json["nodes"][0]["children"] = json!([node]);
    let ours = "lights = [{ position = [0, 0, 2], intensity = [12.566, 6.283, 0] }]";
    with_gpu(|rig| {
        let lit = rig.middle(&square.scene(""));
        assert!(lit.x > 0.9);
        let mut plain = Square::matt(json!({}));
        assert_near(lit, rig.middle(&plain.scene(ours)));
    });
}

#[test]
fn the_sun_a_lamp_and_the_eye_all_pass_through_the_holes_of_a_mask() {
    let mut square = Square::matt(json!({ "baseColorTexture": { "index": 0 } }));
    square.json["materials"][0]["alphaMode"] = json!("MASK");
    square.texture(16, |x, _| if x < 8 { WHITE } else { [0; 4] });
    let wall =
        "materials.m.color = 1\nobjects = [{ shape = 'box', center = [0, 0, -2.5], size = [9, 9, 1], material = 'm' }]";
    with_gpu(|rig| {
        for light in [
            "sun = { direction = [0, 0, -1], irradiance = 3.1416 }",
            "lights = [{ position = [0, 0, 18], intensity = 1257 }]",
        ] {
            let mut scene = square.scene(&format!("{wall}\n{light}"));
            assert_near(seen_at(rig, &mut scene, [0.5, 0.0]), Vec3::ONE);
            aim(&mut scene, [-0.5, 0.0, -1.0], [-0.5, 0.0, -2.0]);
            assert_near(rig.middle(&scene), Vec3::ZERO);
        }
    });
}

#[test]
fn leaves_keep_their_coverage_and_their_colour_from_afar() {
    let mut square =
        unlit(json!({ "alphaMode": "MASK", "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }));
    let mut random = tilemist::random::Random::new(0, 0);
    let leaves = Vec::from_iter((0..128 * 128).map(|_| random.unit() < 0.25));
    square.texture(1024, |x, y| if leaves[(y / 8 * 128 + x / 8) as usize] { WHITE } else { [0; 4] });
    let mut scene = square.scene("");
    with_gpu(|rig| {
        rig.size = UVec2::splat(128);
        for distance in [0.3, 1.7, 4.0, 8.0] {
            aim(&mut scene, [0.0, 0.0, distance], [0.0; 3]);
            let (picture, half) = (rig.radiance(&scene), (105.0 / distance).min(64.0) as u32);
            let pixels =
                tilemist::tiles::Grid::cells(UVec2::splat(2 * half)).map(|step| at(&picture, step + 64 - half).x);
            let cover = mean(pixels.inspect(|light| assert!(*light == 0.0 || *light > 0.95, "{light}")));
            assert!((cover - 0.25).abs() < 0.05, "{cover} from {distance} m");
        }
        // Not even the pixels along its triangles' edges may take a coarser level.
        let mut clear =
            unlit(json!({ "alphaMode": "MASK", "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }));
        clear.texture(64, |x, y| if x.min(y) >= 4 && x.max(y) < 60 { WHITE } else { [0; 4] });
        let picture = rig.radiance(&clear.scene(""));
        assert!((0..128).all(|along| (0..30).all(|out| picture[(along, out)][0] + picture[(out, along)][0] == 0.0)));
    });
}

#[test]
fn a_blended_surface_is_fogged_at_its_own_depth() {
    let mut square =
        unlit(json!({ "alphaMode": "BLEND", "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 0.4] } }));
    let room = "materials.m = { color = [0, 1, 0], glow = 1 }
objects = [{ shape = 'box', center = [0, 0, -5.5], size = [9, 9, 1], material = 'm' }]
fog.volumes = [{ shape = 'box', center = [0, 0, 0], size = [40, 40, 40], extinction = 0.2, albedo = 0, emission = [0, 0, 0.2] }]";
    let [near, far] = [3.0_f32, 8.0].map(|distance| (-0.2 * distance).exp());
    with_gpu(|rig| {
        let mut scene = square.scene(room);
        assert_near(rig.middle(&scene), Vec3::new(0.4 * near, 0.6 * far, 1.0 - 0.4 * near - 0.6 * far));
        scene.fog.volumes.clear();
        assert_near(rig.middle(&scene), Vec3::new(0.4, 0.6, 0.0));
    });
}

#[test]
fn materials_that_sample_alike_share_a_sampler() {
    const WRAPS: [u32; 3] = [10497, 33071, 33648];
    let creations = [1, 9].map(|kinds| {
        let (mut square, mut count) = (Square::of(json!({})), 0);
        square.texture(1, |_, _| WHITE);
        square.json["samplers"] =
            (0..9).map(|kind| json!({ "wrapS": WRAPS[kind % 3], "wrapT": WRAPS[kind / 3] })).collect();
        for number in 0..9 {
            let index = square.push("textures", json!({ "source": 0, "sampler": number % kinds }));
            let mut primitive = square.primitive().clone();
            primitive["material"] = square.push("materials", json!({ "emissiveTexture": { "index": index } })).into();
            square.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(primitive);
        }
        with_gpu(|rig| {
            rig.picture(&square.scene(""));
            count = rig.queue.gpu().creations();
        });
        count
    });
    assert_eq!(creations[1] - creations[0], 8);
}

#[test]
fn specular_glossiness_gold_is_as_metallic_gold() {
    let gold = json!({ "diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.77, 0.34], "glossinessFactor": 0.6 });
    let mut old = Square::of(json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": gold } }));
    let mut new = Square::of(
        json!({ "pbrMetallicRoughness": { "baseColorFactor": [1, 0.77, 0.34, 1], "roughnessFactor": 0.4 } }),
    );
    let light = "sky.ambient = 0.5\nsun = { direction = [0.3, 0, -1], irradiance = 0.3 }";
    with_gpu(|rig| {
        let expected = rig.middle(&new.scene(light));
        assert!(expected.x > 0.4);
        assert_near(rig.middle(&old.scene(light)), expected);
    });
}

#[test]
fn transmission_follows_its_texture_and_metal_has_none() {
    with_gpu(|rig| {
        for (metal, x, is_clear) in [(0, -0.5, true), (0, 0.5, false), (1, -0.5, false)] {
            let glass = json!({ "transmissionFactor": 1, "transmissionTexture": { "index": 0 } });
            let surface = json!({ "metallicFactor": metal });
            let mut square = Square::of(
                json!({ "pbrMetallicRoughness": surface, "extensions": { "KHR_materials_transmission": glass } }),
            );
            square.texture(16, |x, _| if x < 8 { WHITE } else { [0, 0, 0, 255] });
            let seen = seen_at(rig, &mut square.scene("sky.color = 1"), [x, 0.0]).x;
            assert!(if is_clear { seen > 0.6 } else { seen < 0.02 }, "{metal} at {x}: {seen}");
        }
    });
}

#[test]
fn a_blended_surface_among_clouds_and_beams_is_its_share_of_a_solid_one() {
    let cloud = |z, radius, extinction| {
        format!(
            "{{ shape = 'sphere', center = [0, 0, {z}], radius = {radius}, extinction = {extinction}, noise.size = {radius} }}"
        )
    };
    let (near, behind, far) = (cloud(1.8, 0.6, 1.0), cloud(-2.0, 1.0, 0.5), cloud(-30.0, 12.0, 2.0));
    let text = format!(
        "sky = {{ color = 0.1, ambient = 1 }}\nfog = {{ height = {{ extinction = 0.002, scale_height = 9 }}, volumes = [{near}, {behind}, {far}] }}
        lights = [{{ position = [-9, 0.5, 0.6], direction = [1, 0, 0], intensity = 2e6, outer_angle = 1 }}]"
    );
    let pane = |mode, alpha| {
        unlit(json!({ "alphaMode": mode, "pbrMetallicRoughness": { "baseColorFactor": [0.05, 0.15, 0.6, alpha] } }))
    };
    with_gpu(|rig| {
        let [mut expected, glass, none] = [("OPAQUE", 1.0), ("BLEND", 0.9), ("MASK", 0.0)]
            .map(|(mode, alpha)| rig.radiance(&pane(mode, alpha).scene(&text)));
        expected.iter_mut().zip(none.iter()).for_each(|(solid, none)| *solid = 0.9 * *solid + 0.1 * none);
        let (mean, worst) = crate::support::difference(&glass, &expected);
        assert!(mean < 0.4 && worst < 8.0, "{mean} {worst}");
    });
}
