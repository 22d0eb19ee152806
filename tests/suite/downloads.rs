//! Materials and skies as people download them.

use crate::support::{aim, difference, gravel, program, refuses, scene, with_gpu};
use glam::{UVec2, Vec3};
use image::{Rgb, Rgb32FImage, RgbImage};
use std::f32::consts::{PI, TAU};
use std::io::Write;
use std::path::Path;
use tilemist::scene::{Scene, Sun};
use tilemist::tiles::bake::Source;
use tilemist::tiles::{Map, Texel};

fn save_even(folder: &Path, name: &str, color: [u8; 3]) {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    RgbImage::from_pixel(8, 8, Rgb(color)).save(path).unwrap();
}

fn texel_of(files: &[(&str, [u8; 3])]) -> Texel {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, color)| save_even(folder.path(), name, *color));
    Source::find(folder.path()).unwrap().read().unwrap()[UVec2::ZERO]
}

#[test]
fn each_vendors_names_give_the_same_material() {
    let (color, gl, dx) = ([90, 80, 70], [128, 160, 250], [128, 95, 250]);
    let [rough, gloss, ao, metal, other] = [200, 55, 230, 10, 99].map(|grey| [grey; 3]);
    let packed = [230, 200, 10];
    let downloads: [&[(&str, [u8; 3])]; 6] = [
        &[
            ("textures/metal_plate_diff_1k.png", color),
            ("textures/metal_plate_nor_gl_1k.png", gl),
            ("textures/metal_plate_nor_dx_1k.png", dx),
            ("textures/metal_plate_arm_1k.png", packed),
        ],
        &[
            ("Rock030_1K-PNG_Color.png", color),
            ("Rock030_1K-PNG_NormalDX.png", dx),
            ("Rock030_1K-PNG_Roughness.png", rough),
            ("Rock030_1K-PNG_AmbientOcclusion.png", ao),
            ("Rock030_1K-PNG_Metalness.png", metal),
            ("Rock030.png", other),
        ],
        &[
            ("Brick_COL_3K_METALNESS.png", color),
            ("Brick_NRM_3K_METALNESS.png", gl),
            ("Brick_GLOSS_3K_METALNESS.png", gloss),
            ("Brick_AO_3K_METALNESS.png", ao),
            ("Brick_METALNESS_3K_METALNESS.png", metal),
        ],
        &[
            ("ab12_2K_Albedo.png", color),
            ("ab12_2K_Normal.png", gl),
            ("ab12_2K_Roughness.png", rough),
            ("ab12_2K_Gloss.png", other),
            ("ab12_2K_AO.png", ao),
            ("ab12_2K_Metalness.png", metal),
            ("Thumbs/ab12_1K_Albedo.png", other),
        ],
        &[
            ("Rock_BaseColor.png", color),
            ("Rock_Normal_DirectX.png", dx),
            ("Rock_OcclusionRoughnessMetallic.png", packed),
        ],
        &[
            ("Rough_Concrete_Diffuse.png", color),
            ("Rough_Concrete_Normal_OpenGL.png", gl),
            ("Rough_Concrete_Glossiness.png", gloss),
            ("Rough_Concrete_AO.png", ao),
            ("Rough_Concrete_Metallic.png", metal),
        ],
    ];
    for files in downloads {
        let Texel { color: [red, ..], normal, roughness, occlusion, metalness, .. } = texel_of(files);
        assert_eq!([red, normal[1], roughness, occlusion, metalness], [90, 160, 200, 230, 10], "{}", files[0].0);
    }
}

#[test]
fn a_zip_is_baked_as_it_is_and_an_option_overrides_its_maps() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path();
    gravel(UVec2::splat(128)).map(Map::Color).save(here.join("photo.png")).unwrap();
    let photo = std::fs::read(here.join("photo.png")).unwrap();
    let mut zip = zip::ZipWriter::new(std::fs::File::create(here.join("rock.zip")).unwrap());
    for name in ["maps/rock_diff.png", "maps/rock_gloss.png", "maps/rock_disp.png", "__MACOSX/maps/._rock_diff.png"] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&photo).unwrap();
    }
    zip.finish().unwrap();
    let output = program(here).args("bake rock.zip --height photo.png --corners 2 -o set".split(' ')).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    let lines = ["color: rock_diff.png", "roughness: rock_gloss.png, inverted from gloss", "height: photo.png"];
    assert!(output.status.success() && lines.iter().all(|line| said.contains(line)), "{said}");

    let whole = std::fs::read(here.join("rock.zip")).unwrap();
    std::fs::write(here.join("cut.zip"), &whole[..whole.len() / 2]).unwrap();
    refuses(program(here).args(["bake", "cut.zip", "-o", "other"]), &["cut.zip", "cut short"]);
    refuses(program(here).args(["bake", "photo.png", "--directx", "-o", "other"]), &["--directx"]);
    refuses(program(here).args(["--size", "8x8", "render", "-o", "a.png"]), &["--size", "render"]);
}

const SKY_SIZE: UVec2 = UVec2::new(512, 256);

/// An even sky, with a sun of that irradiance in one texel. Returns the direction toward it.
fn save_sky(path: &Path, sun: UVec2, irradiance: f32) -> Vec3 {
    let place = (sun.as_vec2() + 0.5) / SKY_SIZE.as_vec2();
    let ((across, height), (right, ahead)) = ((PI * place.y).sin_cos(), (TAU * (place.x - 0.5)).sin_cos());
    let mut sky = Rgb32FImage::from_pixel(SKY_SIZE.x, SKY_SIZE.y, Rgb([0.2; 3]));
    sky[(sun.x, sun.y)] = Rgb([0.2 + irradiance * SKY_SIZE.element_product() as f32 / (across * PI * TAU); 3]);
    sky.save(path).unwrap();
    Vec3::new(across * right, height, -across * ahead)
}

#[test]
fn a_sun_in_the_picture_lights_surfaces_and_fog_as_the_sun_table_does() {
    let folder = tempfile::tempdir().unwrap();
    let stage = "sky = { picture = 'sky.exr', lights = true, rotation = 50, brightness = 0.01 }\nmaterials.m.color = 0.6
        objects = [{ shape = 'ground', material = 'm' }, { shape = 'box', center = [0, 2, 0], size = [1, 4, 1], material = 'm' }]
        fog.height = { extinction = 0.03, scale_height = 6, anisotropy = 0.7 }";
    let with_sky = |name: &str, irradiance| {
        let toward = save_sky(&folder.path().join(name), UVec2::new(300, 80), irradiance);
        let mut scene = Scene::parse(&stage.replace("sky.exr", name), &folder.path().join("a.toml")).unwrap();
        aim(&mut scene, [2.0, 9.0, 7.0], [0.0; 3]);
        (scene, toward)
    };
    // The sun's texel is far brighter than a half float.
    let ((sunny, toward), (mut plain, _)) = (with_sky("sunny.exr", 300.0), with_sky("plain.exr", 0.0));
    let direction = -(glam::Quat::from_rotation_y(50_f32.to_radians()) * toward);
    let table: Sun = scene("sun = { direction = [0, -1, 0], irradiance = 3 }").sun.unwrap();
    plain.sun = Some(Sun { direction: direction.as_dvec3(), ..table });
    with_gpu(|rig| {
        let (mean, _) = difference(&rig.radiance(&sunny), &rig.radiance(&plain));
        assert!(mean < 0.5, "{mean}");
    });
}

#[test]
fn both_headers_of_a_radiance_file_open_and_bright_texels_keep_their_light() {
    let folder = tempfile::tempdir().unwrap();
    Rgb32FImage::from_pixel(8, 4, Rgb([1_048_576.0; 3])).save(folder.path().join("a.hdr")).unwrap();
    let bytes = std::fs::read(folder.path().join("a.hdr")).unwrap();
    std::fs::write(folder.path().join("b.hdr"), [b"#?RGBE", bytes.strip_prefix(b"#?RADIANCE").unwrap()].concat())
        .unwrap();
    with_gpu(|rig| {
        for name in ["a.hdr", "b.hdr"] {
            let text = format!("sky = {{ picture = '{name}', brightness = 1e-6 }}");
            let seen = rig.middle(&Scene::parse(&text, &folder.path().join("a.toml")).unwrap());
            assert!((seen.x - 1.0486).abs() < 0.01, "{name}: {seen}");
        }
    });
}
