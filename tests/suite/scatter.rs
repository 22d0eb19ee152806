//! Models that are scattered over the ground, found again in pictures from above.

use crate::gltf_writer::Square;
use crate::support::{Rig, aim, at, difference, mean, scene, with_gpu};
use glam::{DVec2, UVec2, Vec3Swizzles};
use serde_json::json;
use tilemist::scene::Scene;
use tilemist::tiles::Grid;

const SIDE: u32 = 400;
const HEIGHT: f64 = 300.0;
/// Of the ground that is in view.
const WIDTH: f64 = 60.0;

/// A scene whose one scatter is of glowing red marks, a third of a metre wide, that lie just above the ground.
fn marked(ground: &str, keys: &str) -> (Scene, Square) {
    let mut mark = Square::of(json!({ "emissiveFactor": [1, 0, 0], "doubleSided": true }));
    mark.attribute("POSITION", &[[-0.17, 0.3, -0.17], [-0.17, 0.3, 0.17], [0.17, 0.3, -0.17], [0.17, 0.3, 0.17]]);
    // A speck beneath it is what stands on the ground.
    mark.push("nodes", json!({ "mesh": 0, "scale": [1e-3, 1e-3, 1e-3] }));
    mark.json["scenes"][0]["nodes"] = json!([0, 1]);
    let scatter = format!(
        "{{ models = [{:?}], scale = [1, 1], reach = 1100, spacing = 1.2, density = 0.3, {keys} }}",
        mark.save()
    );
    let mut scene = scene(&format!("materials.m.color = 0\nobjects = [{ground}]\nscatter = [{scatter}]"));
    scene.camera.fov = (2.0 * (WIDTH / 2.0 / HEIGHT).atan().to_degrees()) as _;
    (scene, mark)
}

const FLAT: &str = "{ shape = 'ground', material = 'm' }";

/// Where the marks are, but for those at the picture's edge.
fn marks(rig: &mut Rig, scene: &mut Scene, over: DVec2) -> Vec<DVec2> {
    rig.size = UVec2::splat(SIDE);
    aim(scene, [over.x, HEIGHT, over.y], [over.x, 0.0, over.y]);
    let (picture, mut blobs) = (rig.radiance(scene), Vec::<Vec<DVec2>>::new());
    for pixel in Grid::cells(rig.size).filter(|pixel| at(&picture, *pixel).x > 0.3) {
        let way = rig.ray(scene, pixel);
        let onto = |place: DVec2, _| over + way.xz() * (scene.ground_height(place) + 0.3 - HEIGHT) / way.y;
        let place = (0..4).fold(over, onto);
        match blobs.iter_mut().rev().find(|blob| blob[0].distance(place) < 0.6) {
            Some(blob) => blob.push(place),
            None => blobs.push(vec![place]),
        }
    }
    let middles = blobs.iter().map(|blob| blob.iter().sum::<DVec2>() / blob.len() as f64);
    middles.filter(|place| (place - over).abs().max_element() < WIDTH / 2.0 - 2.0).collect()
}

fn nearest(place: DVec2, others: &[DVec2]) -> f64 {
    others.iter().map(|other| other.distance(place)).fold(f64::MAX, f64::min)
}

/// The share of `these` that are also among `those`.
fn shared(these: &[DVec2], those: &[DVec2]) -> f32 {
    mean(these.iter().map(|place| f32::from(nearest(*place, those) < 0.15)))
}

#[test]
fn points_have_their_density_and_spacing_and_stay_put_wherever_the_camera_is() {
    let (mut scene, _mark) = marked(FLAT, "");
    with_gpu(|rig| {
        for over in [DVec2::ZERO, DVec2::new(3e6, -7e6)] {
            let here = marks(rig, &mut scene, over);
            assert!((here.len() as f64 / (WIDTH - 4.0).powi(2) / 0.3 - 1.0).abs() < 0.04, "{}", here.len());
            assert!((1..here.len()).all(|number| nearest(here[number], &here[..number]) > 1.05));

            let mut overlap = marks(rig, &mut scene, over + 23.3);
            overlap.retain(|place| (place - over).max_element() < WIDTH / 2.0 - 3.0);
            assert_eq!(shared(&overlap, &here), 1.0);
        }
    });
}

#[test]
fn neither_another_place_nor_another_seed_has_the_same_points() {
    let (mut scene, _mark) = marked(FLAT, "");
    // Whole tiles apart, where a set that repeated would show it. The three corner colours make a few points recur.
    let tile = 16.0 / 0.3_f64.sqrt();
    with_gpu(|rig| {
        let here = marks(rig, &mut scene, DVec2::ZERO);
        for shift in [DVec2::X, DVec2::Y, DVec2::splat(128.0)].map(|tiles| tiles * tile) {
            let there = Vec::from_iter(marks(rig, &mut scene, shift).iter().map(|place| place - shift));
            assert!(shared(&there, &here) < 0.3, "{shift}");
        }
        scene.scatter[0].seed = 1;
        assert!(shared(&marks(rig, &mut scene, DVec2::ZERO), &here) < 0.3);
    });
}

#[test]
fn points_keep_to_their_slopes_and_heights_and_stand_on_the_terrain() {
    let hills = "{ shape = 'terrain', material = 'm', hills = { height = 12, width = 120, seed = 2 } }";
    let (mut scene, _mark) = marked(hills, "");
    let ground = scene.clone();
    let slope = |place: DVec2| {
        let rise = DVec2::AXES.map(|way| ground.ground_height(place + 0.25 * way) - ground.ground_height(place));
        (DVec2::from(rise).length() / 0.25).atan().to_degrees()
    };
    with_gpu(|rig| {
        let all = marks(rig, &mut scene, DVec2::ZERO);
        // None is buried.
        assert!(all.len() as f64 > 0.95 * 0.3 * (WIDTH - 4.0).powi(2), "{}", all.len());
        (scene.scatter[0].slope, scene.scatter[0].height) = (Some([3.0, 14.0]), Some([0.0, 3.0]));
        let chosen = marks(rig, &mut scene, DVec2::ZERO);
        assert!((50..all.len() / 2).contains(&chosen.len()), "{}", chosen.len());
        for place in all {
            let margin =
                ((5.5 - (slope(place) - 8.5).abs()) / 0.7, (1.5 - (ground.ground_height(place) - 1.5).abs()) / 0.05);
            let least = margin.0.min(margin.1);
            assert!(least.abs() < 1.0 || (least > 0.0) == (nearest(place, &chosen) < 0.15), "{place}");
        }
    });
}

#[test]
fn nothing_grows_on_a_way_in_a_clearing_or_under_an_object() {
    let objects = "{ shape = 'terrain', material = 'm', hills.height = 0, layers = [{ material = 'm', way = { through = [[-40, 20], [40, 20]], width = 4 } }] },
{ shape = 'box', material = 'm', center = [18, 0, -15], size = [10, 0.1, 6] }";
    let (mut scene, _mark) = marked(objects, "clearing = 8");
    with_gpu(|rig| {
        let from_box = |place: DVec2| ((place - DVec2::new(18.0, -15.0)).abs() - DVec2::new(5.0, 3.0)).max_element();
        let gaps: [&dyn Fn(DVec2) -> f64; 3] =
            [&|place| (place.y - 20.0).abs() - 2.0, &|place| place.length() - 8.0, &from_box];
        let places = marks(rig, &mut scene, DVec2::ZERO);
        for gap in gaps {
            let least = places.iter().copied().map(gap).fold(f64::MAX, f64::min);
            assert!((0.0..0.6).contains(&least), "{least}");
        }
    });
}

#[test]
fn patches_cover_their_share_of_the_ground() {
    with_gpu(|rig| {
        for cover in [0.15, 0.5, 0.8] {
            let (mut scene, _mark) = marked(FLAT, &format!("patches = {{ size = 2, cover = {cover} }}"));
            let share = marks(rig, &mut scene, DVec2::ZERO).len() as f64 / (0.3 * (WIDTH - 4.0).powi(2));
            assert!((share - cover).abs() < 0.05, "{share} for {cover}");
        }
    });
}

#[test]
fn a_forest_thins_out_and_turns_to_impostors_and_canopy_without_popping() {
    let mut scene = scene(
        "sky = { ambient = 1, color = 1 }\nmaterials.m.color = 1\nobjects = [{ shape = 'ground', material = 'm' }]
scatter = [{ models = ['builtin:models/spruce'], spacing = 25, reach = 150, shadows = false }]",
    );
    with_gpu(|rig| {
        // Straight up, so that the same trees stay in view until only the canopy is left.
        scene.camera.fov = 30.0;
        let shade = Vec::from_iter((0..120).map(|step| {
            aim(&mut scene, [0.0, 40.0 + f64::from(step), 0.0], [0.0; 3]);
            mean(rig.radiance(&scene).pixels().map(|light| 1.0 - light[0]))
        }));
        let (most, last) = (shade.iter().copied().fold(0.0, f32::max), shade[shade.len() - 1]);
        let jump = shade.array_windows().map(|[a, b]| (a - b).abs()).fold(0.0, f32::max);
        assert!(most > 0.01 && last > 0.8 * most && jump < 0.2 * most, "{shade:?}");
    });
}

#[test]
fn an_impostor_looks_as_its_model_does() {
    let scene = scene(
        "camera = { position = [0, 30, 0], look_at = [0, 5, -90], fov = 30 }\nsky.ambient = 0.4\nsun = { direction = [1, -1, -0.3], irradiance = 5 }
materials.m.color = 0.3\nobjects = [{ shape = 'ground', material = 'm' }]
scatter = [{ models = ['builtin:models/spruce', 'builtin:models/oak'], spacing = 14, reach = 200 }]",
    );
    with_gpu(|rig| {
        // Trees are models only where they are over 128 pixels tall.
        let [impostors, models] = [1, 8].map(|fineness| {
            rig.size = UVec2::new(160, 96) * fineness;
            let (picture, block) = (rig.radiance(&scene), UVec2::splat(8 * fineness));
            let of_block =
                |x, y| Grid::cells(block).map(|step| at(&picture, UVec2::new(x, y) * block + step)).sum::<glam::Vec3>();
            image::Rgb32FImage::from_fn(20, 12, |x, y| {
                (of_block(x, y) / block.element_product() as f32).to_array().into()
            })
        });
        let (mean, _) = difference(&impostors, &models);
        assert!(mean < 6.0, "{mean}");
    });
}

#[test]
fn an_object_stands_on_the_terrain_without_its_height_being_given() {
    let scene = scene(
        "materials.m.color = 1
objects = [{ shape = 'terrain', material = 'm', hills = { height = 30, width = 90 } },
           { shape = 'box', material = 'm', center = [70, 0, 45], size = [0.01, 2, 0.01], on_ground = true },
           { shape = 'model', file = 'builtin:models/oak', center = [70, 0, 45], on_ground = true }]",
    );
    let (assets, ground) =
        (tilemist::render::Assets::load(&scene).unwrap(), scene.ground_height(DVec2::new(70.0, 45.0)));
    let shot = tilemist::render::Shot { scene: &scene, assets: &assets, time: 0.0, size: UVec2::ONE };
    let [post, oak] = [1, 2].map(|number| shot.placement(&scene.objects[number]).translation.y - ground);
    assert!(ground.abs() > 2.0 && (post - 1.0).abs() < 0.02 && (-0.8..=0.0).contains(&oak), "{ground} {post} {oak}");
}

#[test]
fn plants_cast_their_shadows_when_seen_from_afar_through_a_long_lens() {
    let mut scene = scene(
        "sun = { direction = [0.9, -0.5, 0.2], irradiance = 6 }\nsky.ambient = 0.1\nmaterials.m.color = 0.9
objects = [{ shape = 'ground', material = 'm' }]
scatter = [{ models = ['builtin:models/bush'], spacing = 6, reach = 500, color = [1, 0, 1] }]",
    );
    with_gpu(|rig| {
        let [near, far] = [20.0, 300.0_f64].map(|height| {
            aim(&mut scene, [0.0, height, 0.0], [0.0; 3]);
            scene.camera.fov = 2.0 * (8.0 / height).atan().to_degrees();
            // The plants have no green, so these pixels are of ground in shadow.
            mean(rig.radiance(&scene).pixels().map(|light| f32::from((0.05..0.3).contains(&light[1]))))
        });
        assert!(near > 0.05 && (far / near - 1.0).abs() < 0.25, "{near}, {far}");
    });
}
