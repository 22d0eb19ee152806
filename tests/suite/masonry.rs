//! Baking made-up paving, whose joints are green so that the tests can find them.

use crate::bake::baked;
use crate::support::{mean, program, refuses, succeeds};
use glam::{IVec2, Mat3, UVec2, Vec2, Vec3Swizzles};
use tilemist::random::Random;
use tilemist::tiles::bake::{Design, Options, Repeats, with_relief};
use tilemist::tiles::{Grid, Map, Picture, Rule, Texel, TileSet};

const PHOTO: UVec2 = UVec2::new(470, 430);

/// The piece that a point is in, and how far it is from a joint.
type Layout = fn(Vec2) -> (IVec2, f32);

fn in_rectangle(at: Vec2, low: Vec2, size: Vec2) -> (IVec2, f32) {
    (low.as_ivec2(), (at - low).min(low + size - at).min_element())
}

fn in_rows(at: Vec2, size: Vec2, shift: impl Fn(f32) -> f32) -> (IVec2, f32) {
    let shift = Vec2::X * shift((at.y / size.y).floor());
    in_rectangle(at, ((at / size + shift).floor() - shift) * size, size)
}

fn chance(of: IVec2) -> f32 {
    Random::new(of.x as u64, of.y as u64).unit()
}

const SLABS: Layout = |at| in_rows(at, Vec2::splat(118.3), |_| 0.0);
const BOND: Layout = |at| in_rows(at, Vec2::new(101.7, 48.2), |row| row / 2.0);
/// One brick in five has a crack right across.
const CRACKED: Layout = |at| {
    let (brick, from_joint) = in_rows(at, Vec2::new(71.7, 33.2), |row| row / 2.0);
    let crack = brick.x as f32 + 20.0 + 30.0 * chance(brick + 1);
    (brick, if chance(brick - 1) < 0.2 { from_joint.min((at.x - crack).abs() + 0.7) } else { from_joint })
};
const BOARDS: Layout =
    |at| in_rows(Vec2::new(at.y, at.x), Vec2::new(171.0, 33.4), |row| chance(IVec2::splat(row as i32)));
const DIAMONDS: Layout =
    |at| in_rows(Vec2::from_angle(std::f32::consts::FRAC_PI_4).rotate(at), Vec2::splat(61.0), |_| 0.0);
const HERRINGBONE: Layout = |at| {
    const SIDE: f32 = 31.3;
    let cell = (at / SIDE).floor();
    let phase = (cell.x - cell.y).rem_euclid(4.0);
    let low = cell - Vec2::new((phase == 1.0).into(), (phase == 2.0).into());
    in_rectangle(at, low * SIDE, SIDE * if phase < 2.0 { Vec2::new(2.0, 1.0) } else { Vec2::new(1.0, 2.0) })
};
const HEXAGONS: Layout = |at| {
    let cell = 67.0 * Vec2::new(1.0, 3_f32.sqrt());
    let [a, b] = [0.0, 0.5].map(|half| ((at / cell - half).round() + half) * cell);
    let center = if at.distance(a) < at.distance(b) { a } else { b };
    let off = (at - center).abs();
    (center.as_ivec2(), cell.x / 2.0 - off.x.max(off.dot(Vec2::from_angle(60_f32.to_radians()))))
};
/// Rows of 40 px, with lengths from 60 to 120.
const MIXED: Layout = |at| {
    let row = (at.y / 40.0).floor();
    let head = |number: f32| {
        90.0 * (number + chance(IVec2::splat(row as i32))) + 30.0 * chance(Vec2::new(number, row).as_ivec2())
    };
    let number = (-3..1).map(|back| (at.x / 90.0).floor() + back as f32).rfind(|number| head(*number) <= at.x).unwrap();
    in_rectangle(at, Vec2::new(head(number), 40.0 * row), Vec2::new(head(number + 1.0) - head(number), 40.0))
};
/// A rectangle split again and again, anywhere near the middle of its longer side.
const ASHLAR: Layout = |at| {
    let (mut low, mut size) = (Vec2::ZERO, Vec2::splat(1500.0));
    while size.max_element() > 95.0 {
        let axis = size.max_position();
        let cut = size[axis] * (0.38 + 0.24 * chance((low + 3.0 * size).as_ivec2()));
        (low[axis], size[axis]) =
            if at[axis] < low[axis] + cut { (low[axis], cut) } else { (low[axis] + cut, size[axis] - cut) };
    }
    in_rectangle(at, low, size)
};

fn painted(layout: Layout, to_surface: Mat3) -> Picture {
    Picture::from_fn(PHOTO, &[Map::Color], |at| {
        let place = to_surface * (at.as_vec2() - PHOTO.as_vec2() / 2.0).extend(1.0);
        let (piece, from_joint) = layout(place.xy() / place.z + 711.0);
        let (tone, joint) =
            (105.0 + 25.0 * chance(piece) + 24.0 * chance(at.as_ivec2() / 2), (3.0 - from_joint).clamp(0.0, 1.0));
        let [grey, green] = [0.35, 0.15].map(|darker| (tone * (1.0 - darker * joint)) as u8);
        Texel { color: [grey, green, grey, 255], ..Texel::default() }
    })
}

fn laid(set: &TileSet) -> Picture {
    let Rule::Complete(shape) = set.rule() else { panic!("the set is incomplete") };
    set.assemble(&Grid::from_fn((1100 / set.tile_size()).max(UVec2::splat(3)), |cell| {
        shape.tile_at(cell.as_ivec2(), 3)
    }))
}

/// The area, the box and the mean tone of each face that the picture's border does not cut.
fn faces(picture: &Picture) -> Vec<(f32, Vec2, f32)> {
    let (size, mut faces) = (picture.size(), Vec::new());
    let mut open = Grid::from_fn(size, |at| (picture[at].color[1] < picture[at].color[0] + 10).into());
    for seed in Grid::cells(size) {
        let (mut members, mut done) = (vec![seed], 0);
        if std::mem::take(&mut open.tiles[(seed.y * size.x + seed.x) as usize]) == 0 {
            continue;
        }
        while let Some(at) = members.get(done).copied() {
            let near = IVec2::AXES.into_iter().flat_map(|step| [step, -step]).map(|step| at.wrapping_add_signed(step));
            members.extend(near.filter(|next| {
                next.cmplt(size).all() && std::mem::take(&mut open.tiles[(next.y * size.x + next.x) as usize]) == 1
            }));
            done += 1;
        }
        let (low, high) =
            members.iter().fold((UVec2::MAX, UVec2::ZERO), |(low, high), at| (low.min(*at), high.max(*at + 1)));
        if low.min_element() > 0 && high.cmplt(size).all() && members.len() > 20 {
            faces.push((
                members.len() as f32,
                (high - low).as_vec2(),
                mean(members.iter().map(|at| picture[*at].color[0].into())),
            ));
        }
    }
    faces
}

/// The share of a set's faces whose area is within a share of the median.
fn alike(set: &TileSet, within: f32) -> (f32, f32) {
    let mut areas = Vec::from_iter(faces(&laid(set)).into_iter().map(|face| face.0));
    areas.sort_by(f32::total_cmp);
    let usual = areas[areas.len() / 2];
    (mean(areas.iter().map(|area| f32::from((area / usual - 1.0).abs() < within))), usual)
}

#[test]
fn pieces_of_one_size_stay_whole_and_keep_their_own_tones() {
    let layouts = [
        ("slabs", SLABS),
        ("bond", BOND),
        ("boards", BOARDS),
        ("diamonds", DIAMONDS),
        ("herringbone", HERRINGBONE),
        ("hexagons", HEXAGONS),
    ];
    for (name, layout) in layouts {
        let photo = painted(layout, Mat3::IDENTITY);
        let (set, true_area) =
            (baked(photo.clone(), Options::default()), mean(faces(&photo).into_iter().map(|face| face.0)));
        let (whole, area) = alike(&set, 0.08);
        assert!(whole > 0.99 && (area / true_area - 1.0).abs() < 0.06, "{name}: {whole}, {area} for {true_area}");
        let tones = Vec::from_iter(faces(&laid(&set)).into_iter().map(|face| face.2));
        assert!(mean(tones.array_windows().map(|[a, b]| (a - b).abs())) > 3.0, "{name}");
        let texels = set.tiles().len() as u32 * set.tile_size().element_product();
        assert!(set.tile_size() % 4 == UVec2::ZERO && texels < 17 * PHOTO.element_product() / 2, "{name}: {texels}");
    }
}

#[test]
fn pieces_of_mixed_sizes_stay_whole() {
    for (name, layout) in [("mixed", MIXED), ("ashlar", ASHLAR)] {
        let photo = painted(layout, Mat3::IDENTITY);
        let (known, found) = (faces(&photo), faces(&laid(&baked(photo.clone(), Options::default()))));
        let is_whole = |&(area, size, _): &(f32, Vec2, f32)| {
            area > 0.93 * size.element_product()
                && known.iter().any(|own| (own.1 / size - 1.0).abs().max_element() < 0.2)
        };
        let whole = mean(found.iter().map(|face| is_whole(face).into()));
        assert!(found.len() > 150 && whole > 0.97, "{name}: {whole} of {}", found.len());
    }
}

#[test]
fn a_bed_between_mixed_lengths_is_dark_or_pale_all_along() {
    let plain = painted(MIXED, Mat3::IDENTITY);
    let photo = Picture::from_fn(PHOTO, &[Map::Color], |at| {
        let bed = (at.y as f32 - PHOTO.y as f32 / 2.0 + 711.0) / 40.0;
        let is_dark = (bed - bed.round()).abs() < 3.0 / 40.0 && bed.round() % 2.0 == 0.0;
        let [red, green, blue, alpha] = plain[at].color;
        let [red, green, blue] = [red, green, blue].map(|byte| if is_dark { byte / 3 * 2 } else { byte });
        Texel { color: [red, green, blue, alpha], ..Texel::default() }
    });
    let picture = laid(&baked(photo, Options::default()));
    let row = |y: u32| Vec::from_iter((0..picture.size().x).map(|x| picture[UVec2::new(x, y)].color.map(f32::from)));
    let beds = (0..picture.size().y).map(row).filter(|row| mean(row.iter().map(|own| own[1] / own[0])) > 1.25);
    let greens = beds.map(|row| Vec::from_iter(row.chunks(40).map(|part| mean(part.iter().map(|own| own[1])))));
    let deviation = |values: &[f32]| {
        let middle = mean(values.iter().copied());
        mean(values.iter().map(|value| (value - middle).powi(2))).sqrt()
    };
    let (levels, spreads): (Vec<_>, Vec<_>) = greens.map(|bed| (mean(bed.iter().copied()), deviation(&bed))).unzip();
    let (between, along) = (deviation(&levels), mean(spreads.into_iter()));
    assert!(between > 12.0 && along < 0.6 * between, "{between} between beds, and {along} along one");
}

#[test]
fn pieces_stay_whole_in_every_design_and_when_the_repeats_are_given() {
    let slabs: Layout = |at| in_rows(at, PHOTO.as_vec2() / 5.0, |_| 0.0);
    let cases = [
        (BOND, Options { design: Some(Design::Edges(2, 3)), ..Options::default() }),
        (HEXAGONS, Options { design: Some(Design::Edges(2, 2)), tile: Some(200), ..Options::default() }),
        (slabs, Options { repeats: Some(Repeats::Times(UVec2::splat(5))), ..Options::default() }),
    ];
    for (layout, options) in cases {
        assert!(alike(&baked(painted(layout, Mat3::IDENTITY), options), 0.1).0 > 0.99, "{options:?}");
    }
}

#[test]
fn repeats_that_are_given_are_used_though_a_bond_is_found() {
    let with = |repeats| baked(painted(BOND, Mat3::IDENTITY), Options { repeats, ..Options::default() });
    let [found, first, second] = [None, Some([2, 2]), Some([3, 5])]
        .map(|times| with(times.map(|times| Repeats::Times(times.into()))).tile_size());
    assert!(first != second && (found != first || found != second), "{found} {first} {second}");
}

#[test]
fn perspective_is_corrected_by_the_photos_lines_or_by_four_corners() {
    let tiles: Layout = |at| in_rows(at, Vec2::splat(52.0), |_| 0.0);
    let to_surface = Mat3::from_cols_array(&[1.0, 0.08, 0.0003, -0.05, 1.05, 0.0007, 0.0, 0.0, 1.0]);
    let quad = [[1.0, 1.0], [-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0]].map(|corner| {
        let place = to_surface.inverse() * (Vec2::from(corner) * 155.0).extend(1.0);
        place.xy() / place.z + PHOTO.as_vec2() / 2.0
    });
    for (layout, quad) in [(tiles, None), (BOND, None), (tiles, Some(quad)), (HEXAGONS, Some(quad))] {
        let set = baked(painted(layout, to_surface), Options { quad, ..Options::default() });
        let (whole, area) = alike(&set, 0.1);
        let filled = mean(faces(&laid(&set)).iter().map(|face| face.1.element_product())) / area;
        assert!(whole > 0.99 && filled < if quad.is_some() { 1.4 } else { 1.06 }, "{quad:?}: {whole}, {filled}");
    }
}

#[test]
fn the_bake_says_what_it_found_and_when_joints_do_not_meet() {
    let folder = tempfile::tempdir().unwrap();
    let said = |photo: Picture, options: &[&str]| {
        photo.map(Map::Color).save(folder.path().join("photo.png")).unwrap();
        let output = program(folder.path()).args(["bake", "photo.png", "-o", "set"]).args(options).output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };
    let found = said(painted(SLABS, Mat3::IDENTITY), &[]);
    assert!(found.contains("4 × 4 slabs of 118 px") && !found.contains("not meet"), "{found}");
    let found = said(painted(CRACKED, Mat3::IDENTITY), &[]);
    assert!(found.contains("bricks of 72 × 33 px") && !found.contains("not meet"), "{found}");
    assert!(said(painted(SLABS, Mat3::IDENTITY), &["--repeats", "none"]).contains("no regular pattern"));
    assert!(said(painted(HEXAGONS, Mat3::IDENTITY), &["--repeats", "3x5"]).contains("not meet"));
    let cases = [
        ("--repeats", "1x900", "2x2"),
        ("--quad", "0,0,9,9", "four corners"),
        ("--quad", "0,0,900,0,900,9,0,9", "outside"),
        ("--flatten", "2", "0 to 1"),
    ];
    for (option, value, cause) in cases {
        refuses(program(folder.path()).args(["bake", "photo.png", "-o", "other", option, value]), &[cause]);
    }
}

#[test]
fn a_parquet_whose_blocks_differ_in_their_grain_keeps_its_weave() {
    const BLOCK: u32 = 40;
    let is_level = |at: UVec2| (at / BLOCK).element_sum().is_multiple_of(2);
    let photo = Picture::from_fn(UVec2::splat(480), &[Map::Color], |at| {
        let along_grain = if is_level(at) { UVec2::new(BLOCK, 2) } else { UVec2::new(2, BLOCK) };
        let tone = 110 + (50.0 * chance((at / along_grain * along_grain).as_ivec2())) as u8;
        let tone = tone - 25 * u8::from((at % BLOCK).min_element() == 0);
        Texel { color: [tone, tone, tone, 255], ..Texel::default() }
    });
    let floor = laid(&baked(photo, Options::default()));
    // The least of a few changes along each axis, so that a joint does not count.
    let grain = |at: UVec2| {
        UVec2::AXES.map(|step| {
            let changes =
                [0, 2, 4].map(|far| floor[at + far * step].color[0].abs_diff(floor[at + (far + 2) * step].color[0]));
            f32::from(changes[0].min(changes[1]).min(changes[2]))
        })
    };
    // Wherever the blocks begin, the grain must be across that of the next one.
    let turns = Grid::cells(floor.size() - 2 * BLOCK).step_by(7).map(|at| {
        let [own, next] = [at, at + UVec2::X * BLOCK].map(grain).map(|[x, y]| x - y);
        Vec2::new(own * next, (own * next).abs())
    });
    let sums = turns.sum::<Vec2>();
    assert!(sums.x / sums.y < -0.8, "{sums}");
}

#[test]
fn relief_sinks_joints_whether_they_are_dark_or_pale() {
    for (layout, is_pale) in [(BOND, false), (BOND, true), (HEXAGONS, true), (ASHLAR, true)] {
        let dark = painted(layout, Mat3::IDENTITY);
        let inverted =
            |at: UVec2| Texel { color: dark[at].color.map(|level| !level | (level / 255 * 255)), ..dark[at] };
        let relief =
            with_relief(&if is_pale { Picture::from_fn(PHOTO, &[Map::Color], inverted) } else { dark.clone() })
                .unwrap();
        let depth = |at: UVec2| layout(at.as_vec2() - PHOTO.as_vec2() / 2.0 + 711.0).1;
        let mean_where = |is_there: &dyn Fn(UVec2) -> bool, value: fn(&Texel) -> f32| {
            mean(Grid::cells(PHOTO - 2).filter(|at| is_there(*at)).map(|at| value(&relief[at])))
        };
        for value in [|texel: &Texel| f32::from(texel.height) / 257.0, |texel: &Texel| f32::from(texel.occlusion)] {
            assert!(
                mean_where(&|at| depth(at) < 1.5, value) + 40.0 < mean_where(&|at| depth(at) > 8.0, value),
                "{is_pale}"
            );
        }
        // Just below a joint, a piece's edge faces up the picture.
        let is_top_edge = |at: UVec2| (2.0..3.5).contains(&depth(at)) && depth(at + UVec2::Y) > depth(at) + 0.8;
        assert!(mean_where(&is_top_edge, |texel| texel.direction().y) > 0.2, "{is_pale}");
    }
}

#[test]
fn a_bare_photo_is_shown_with_relief_and_baked_with_it_when_asked() {
    let folder = tempfile::tempdir().unwrap();
    painted(BOND, Mat3::IDENTITY).map(Map::Color).save(folder.path().join("photo.png")).unwrap();
    succeeds(folder.path(), "bake photo.png -o set --relief");
    succeeds(folder.path(), "render photo.png -o a.png --size 16x9");
    let cached = std::fs::read_dir(folder.path().join("cache/baked")).unwrap().next().unwrap().unwrap().path();
    for set in [folder.path().join("set"), cached] {
        assert_eq!(TileSet::open(&set).unwrap().maps(), [Map::Color, Map::Normal, Map::Height, Map::Occlusion]);
    }
}
