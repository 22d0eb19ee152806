//! The three lessons of examples/learn.

use crate::embedding::picture_of;
use crate::fog_reference::Reference;
use crate::support::{mean, scene};
use glam::{DVec3, UVec2, Vec2, Vec3, Vec3Swizzles};
use image::RgbImage;
use rayon::prelude::*;
use tilemist::color;
use tilemist::random::Random;
use tilemist::tiles::{Grid, Rule, TileSet};

const SIZE: UVec2 = UVec2::new(960, 540);
const EYE_HEIGHT: f32 = 1.7;

/// As camera.glsl has it.
fn ray_of(pixel: UVec2) -> Vec3 {
    let from_middle = (pixel.as_vec2() + 0.5 - SIZE.as_vec2() / 2.0) / SIZE.y as f32;
    Vec3::new(from_middle.x, -from_middle.y, -1.0)
}

fn on_floor(pixel: UVec2) -> Vec2 {
    ray_of(pixel).xz() * EYE_HEIGHT / -ray_of(pixel).y
}

fn bytes_at(picture: &RgbImage, pixel: UVec2) -> Vec3 {
    picture[(pixel.x, pixel.y)].0.map(f32::from).into()
}

#[test]
fn far_off_the_mip_chain_gives_the_pictures_mean_where_level_0_gives_noise() {
    let (picture, garden) = (picture_of("mips"), tilemist::files::read_picture("builtin:garden.png".as_ref()).unwrap());
    let mean_green = color::to_byte(mean(garden.into_rgb8().pixels().map(|texel| color::to_linear(texel[1]))));
    // Just under the horizon, a pixel spans the picture several times.
    let [nearest, _, trilinear, _] = [0, 1, 2, 3].map(|band| {
        let pixels = Grid::cells(UVec2::new(240, 4)).map(|step| UVec2::new(240 * band, 275) + step);
        mean(pixels.map(|pixel| (bytes_at(&picture, pixel).y - f32::from(mean_green)).abs()))
    });
    assert!(trilinear < 3.0 && nearest > 10.0, "{nearest}, {trilinear}");
}

#[test]
fn the_second_lesson_lays_the_tiles_that_the_library_does() {
    let (picture, set) = (picture_of("wang"), TileSet::open("builtin:garden.png".as_ref()).unwrap());
    let Rule::Complete(shape) = *set.rule() else { unreachable!() };
    // Lawn is greener than it is red, and stone is not.
    let pairs = Grid::cells(UVec2::new(SIZE.x, 220)).map(|step| step + 320 * UVec2::Y).map(|pixel| {
        let place = on_floor(pixel) / 2.0;
        let tile = &set.tiles()[shape.tile_at(place.floor().as_ivec2(), 7) as usize];
        let texel = tile.picture[(place.fract_gl() * 159.99).as_uvec2()].color;
        (texel[1] > texel[0], bytes_at(&picture, pixel).y > bytes_at(&picture, pixel).x)
    });
    let pairs = Vec::from_iter(pairs);
    assert!(mean(pairs.iter().map(|(wanted, shown)| f32::from(wanted == shown))) > 0.96);
    assert!((0.2..0.9).contains(&mean(pairs.iter().map(|(is_lawn, _)| f32::from(*is_lawn)))));
}

#[test]
fn the_third_lesson_matches_the_reference() {
    // What media.glsl has.
    let [black, white] = [0, 1].map(|floor| {
        scene(&format!(
            "camera = {{ position = [0, 1.7, 0], look_at = [0, 1.7, -1] }}
            sky = {{ color = [0.25, 0.4, 0.7], ambient = [0.1, 0.13, 0.2] }}
            sun = {{ direction = [0.7, -0.5, 0.4], irradiance = [3.4, 2.9, 2.3] }}
            lights = [{{ position = [2.6, 0.9, -5.5], intensity = [6, 3, 0.9], radius = 0.3 }}]
            materials.floor.color = {floor}
            objects = [{{ shape = 'ground', material = 'floor' }}]
            fog.height = {{ extinction = 0.05, scale_height = 1.2, anisotropy = 0.4 }}
            [[fog.volumes]]
            shape = 'sphere'
            center = [-0.6, 2.3, -8]
            radius = 2.6
            core = 1.1
            extinction = [2.2, 2.8, 2.4]
            albedo = [1, 0.45, 0.7]
            anisotropy = 0.4"
        ))
    });
    let (fogged, bare, mut random) = (picture_of("froxels"), picture_of("wang"), Random::new(1, 0));
    // The lesson's world ends at 250 m, which shows in the rows at the horizon.
    let pixels = (0..300).map(|_| SIZE.map(|side| random.below(side as usize) as u32));
    let pixels = Vec::from_iter(pixels.filter(|pixel| pixel.y.abs_diff(SIZE.y / 2) > 6));
    let error = |pixel: &UVec2| {
        let direction: DVec3 = ray_of(*pixel).normalize().into();
        let [dark, bright] = [&black, &white].map(|scene| Reference(scene).radiance(direction));
        // Light is linear in the floor's colour, which lesson 2 shows unlit.
        let albedo = Vec3::from(bare[(pixel.x, pixel.y)].0.map(color::to_linear));
        let wanted = (dark + albedo * (bright - dark)).map(|light| color::to_byte(light).into());
        (wanted - bytes_at(&fogged, *pixel)).abs().max_element()
    };
    let errors: Vec<_> = pixels.par_iter().map(error).collect();
    let (usual, worst) = (mean(errors.iter().copied()), errors.iter().copied().fold(0.0, f32::max));
    assert!(usual < 1.6 && worst < 12.0, "{usual}, {worst}");
}
