//! Baking made-up photos.

use crate::support::{gravel, mean, program, refuses, succeeds};
use glam::{IVec2, UVec2, Vec2};
use tilemist::tiles::bake::{Design, Options, Source, bake};
use tilemist::tiles::{Grid, Map, Picture, Rule, Texel, TileSet};

pub fn baked(photo: Picture, options: Options) -> TileSet {
    bake(photo, options, &|_, _, _| {}).unwrap()
}

/// The brightness of 10×10 tiles as they are laid.
pub fn mosaic(set: &TileSet) -> image::GrayImage {
    let tile = |cell: UVec2| match set.rule() {
        Rule::Complete(shape) => shape.tile_at(IVec2::new(cell.x as i32, cell.y as i32), 0),
        Rule::Incomplete(neighbours) => neighbours.start[cell % neighbours.start.size],
    };
    set.atlas(&Grid::from_fn(UVec2::splat(10), tile), Map::Color).into_luma8()
}

/// The mean step from column `x` of each tile to the next column.
fn step_at(image: &image::GrayImage, x: u32, tile: u32) -> f32 {
    let columns = (x..image.width() - 1).step_by(tile as usize);
    mean(
        columns
            .flat_map(|x| (0..image.height()).map(move |y| f32::from(image[(x, y)][0].abs_diff(image[(x + 1, y)][0])))),
    )
}

fn correlation(image: &image::GrayImage, shift: u32) -> f32 {
    let usual = mean(image.iter().map(|tone| f32::from(*tone)));
    let product = |shift| {
        mean(Grid::cells(UVec2::from(image.dimensions()) - shift).map(|at| {
            (f32::from(image[(at.x, at.y)][0]) - usual) * (f32::from(image[(at.x + shift, at.y)][0]) - usual)
        }))
    };
    product(shift) / product(0)
}

fn shaded(photo: &Picture, tone: impl Fn(UVec2, u8) -> u8) -> Picture {
    Picture::from_fn(photo.size(), photo.maps(), |at| {
        let tone = tone(at, photo[at].color[0]);
        Texel { color: [tone, tone, tone, 255], ..photo[at] }
    })
}

#[test]
fn every_design_is_seamless_and_as_sharp_as_the_photo() {
    let photo = gravel(UVec2::new(300, 260));
    let sharpness = step_at(&photo.map(Map::Color).into_luma8(), 0, 1);
    let designs = [
        (None, 81),
        (Some(Design::Corners(2)), 16),
        (Some(Design::Corners(4)), 256),
        (Some(Design::Edges(3, 2)), 36),
        (Some(Design::MinimalEdges(2, 3)), 12),
    ];
    for (design, count) in designs {
        let set = baked(photo.clone(), Options { design, ..Options::default() });
        let (image, tile) = (mosaic(&set), set.tile_size().x);
        assert_eq!((set.tiles().len(), set.finite_side()), (count, None));
        let turned = image::imageops::rotate90(&image);
        assert!([&image, &turned].iter().all(|image| step_at(image, tile - 1, tile) < 1.4 * sharpness), "{design:?}");
        // A set with few edges takes a third of its area from a handful of small patches, so it strays further.
        let detail = step_at(&image, 0, 1) / sharpness;
        assert!((detail - 1.0).abs() < if design.is_none() { 0.1 } else { 0.15 }, "{design:?}: {detail}");
        assert!(design.is_some() || correlation(&image, tile) < 0.15);
    }
}

#[test]
fn uneven_light_is_taken_out() {
    let photo = shaded(&gravel(UVec2::splat(256)), |at, tone| (f32::from(tone) * (0.5 + at.x as f32 / 350.0)) as u8);
    let set = baked(photo, Options::default());
    let tones: Vec<_> = set
        .tiles()
        .iter()
        .map(|tile| mean(tile.picture.texels().iter().map(|texel| f32::from(texel.color[0]))))
        .collect();
    let usual = mean(tones.iter().copied());
    assert!(tones.iter().all(|tone| (tone - usual).abs() < 6.0), "{tones:?}");
}

#[test]
fn brick_courses_stay_straight_even_from_a_tilted_photo() {
    const PITCH: Vec2 = Vec2::new(53.3, 21.7);
    for (slope, tile) in [(0.0, None), (0.04, None), (0.0, Some(128))] {
        let wall = shaded(&gravel(UVec2::splat(420)), |at, grain| {
            let place = (Vec2::from_angle(slope).rotate(at.as_vec2()) + 50.0) / PITCH;
            let in_joint = place.y.fract() < 0.2 || (place.x + 0.5 * place.y.floor()).fract() < 0.08;
            grain / 8 + if in_joint { 200 } else { 70 }
        });
        let set = baked(wall, Options { tile, design: Some(Design::Corners(2)), ..Options::default() });
        assert!(tile.is_none_or(|tile| set.tile_size() == UVec2::splat(tile)));
        // Each row must be all joint or nearly all brick, right across the mosaic, and no brick may be cut short.
        let image = mosaic(&set);
        let shares: Vec<_> = image.rows().map(|row| mean(row.map(|tone| f32::from(tone[0] > 150)))).collect();
        // Two rows in each course of 22 lie on the edge of a joint, and may go either way.
        let clean = mean(shares.iter().map(|share| f32::from(!(0.15..0.9).contains(share))));
        assert!(clean > 0.85, "slope {slope}: {clean}");
        let in_courses = image
            .as_raw()
            .chunks(image.width() as usize)
            .zip(shares.windows(5))
            .filter(|(_, near)| near.iter().all(|share| *share < 0.15));
        let lengths: Vec<_> = in_courses
            .flat_map(|(row, _)| {
                row.chunk_by(|a, b| (*a > 150) == (*b > 150)).filter(|run| run[0] <= 150).map(<[u8]>::len)
            })
            .collect();
        let usual = mean(lengths.iter().map(|length| *length as f32));
        assert!(
            mean(lengths.iter().map(|length| f32::from((*length as f32 / usual - 1.0).abs() < 0.2))) > 0.9,
            "slope {slope}, tile {tile:?}"
        );
    }
}

#[test]
fn all_maps_take_the_same_cuts_and_threads_change_nothing() {
    let mut photo = gravel(UVec2::splat(200));
    photo.set_map(Map::Roughness, photo.map(Map::Color)).unwrap();
    let on_threads = |count, seed| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(count)
            .build()
            .unwrap()
            .install(|| baked(photo.clone(), Options { seed, ..Options::default() }))
    };
    let set = on_threads(1, 5);
    assert!(set == on_threads(7, 5) && set != on_threads(1, 6));
    // Colour alone has its tone evened out; a texel from any other place would differ by 45 on average.
    assert!(
        mean(
            set.tiles()
                .iter()
                .flat_map(|tile| tile.picture.texels())
                .map(|texel| f32::from(texel.color[0].abs_diff(texel.roughness)))
        ) < 8.0
    );
}

#[test]
fn maps_are_found_by_the_names_that_libraries_give_them() {
    let libraries = [
        [
            "Rock030_1K-JPG_Color.jpg",
            "Rock030_1K-JPG_NormalDX.jpg",
            "Rock030_1K-JPG_Roughness.jpg",
            "Rock030_1K-JPG_Displacement.jpg",
            "Rock030.png",
        ],
        [
            "rough_wood_diff_1k.jpg",
            "rough_wood_nor_dx_1k.png",
            "rough_wood_rough_1k.jpg",
            "rough_wood_disp_1k.png",
            "rough_wood_ao_1k.jpg",
        ],
    ];
    for names in libraries {
        let folder = tempfile::tempdir().unwrap();
        let paths = names.map(|name| folder.path().join(name));
        paths.iter().for_each(|path| image::RgbImage::from_pixel(8, 8, [128, 40, 200].into()).save(path).unwrap());
        let source = Source::find(folder.path()).unwrap();
        assert_eq!(Vec::from_iter(source.files().cloned()), paths[..4 + usize::from(names[4].contains("_ao_"))]);
        assert!(
            source.read().unwrap().texels()[0].normal[1].abs_diff(215) < 4,
            "DirectX normals must be turned green up"
        );
    }
}

#[test]
fn a_bake_replaces_only_a_tile_set_and_keeps_other_files() {
    let folder = tempfile::tempdir().unwrap();
    let (here, set) = (folder.path(), folder.path().join("set"));
    gravel(UVec2::splat(128)).map(Map::Color).save(here.join("photo.png")).unwrap();
    refuses(program(here).args(["bake", "photo.png", "-o", "."]), &["not a tile set"]);
    succeeds(here, "bake photo.png -o set --corners 2");
    std::fs::write(set.join("notes.txt"), "mine").unwrap();
    std::fs::write(set.join("color-0123abcd.png"), "mine too").unwrap();
    succeeds(here, "bake photo.png -o set --edges 2x2 --minimal --seed 3");
    assert_eq!(TileSet::open(&set).unwrap().tiles().len(), 8);
    // Those two, and the new manifest, atlas and preview.
    assert_eq!(std::fs::read_dir(&set).unwrap().count(), 5);
    assert!(["notes.txt", "color-0123abcd.png", "preview.png"].iter().all(|name| set.join(name).exists()));
}

#[test]
fn photos_that_cannot_be_baked_are_told_why() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path();
    for (name, picture) in [
        ("good.jpg", gravel(UVec2::splat(128))),
        ("good.png", gravel(UVec2::splat(128))),
        ("small.png", gravel(UVec2::new(127, 300))),
    ] {
        picture.map(Map::Color).save(here.join(name)).unwrap();
    }
    image::GrayImage::from_pixel(200, 200, [77].into()).save(here.join("flat.png")).unwrap();
    for kind in ["png", "jpg"] {
        let whole = std::fs::read(here.join(format!("good.{kind}"))).unwrap();
        std::fs::write(here.join(format!("cut.{kind}")), &whole[..whole.len() / 2]).unwrap();
    }
    std::fs::write(here.join("huge.tif"), huge_tiff()).unwrap();
    let cases = [
        ("small.png", "too small"),
        ("flat.png", "too flat"),
        ("cut.png", "cut short"),
        ("cut.jpg", "cut short"),
        ("huge.tif", "100000x100000"),
        ("good.png --normal flat.png", "same size"),
        ("good.png --tile 100", "32 to 85"),
        ("good.png --corners 5", "2 to 4"),
        ("absent.png", "cannot be read"),
    ];
    for (arguments, cause) in cases {
        refuses(program(here).args(["bake", "-o", "set"]).args(arguments.split(' ')), &[cause]);
        assert!(!here.join("set").exists());
    }
}

/// Just a header, which claims 100,000² pixels.
fn huge_tiff() -> Vec<u8> {
    let tags: [(u16, u32); 7] =
        [(256, 100_000), (257, 100_000), (258, 8), (262, 1), (273, 8), (278, 100_000), (279, 1)];
    let entries = tags.map(|(tag, value)| [&tag.to_le_bytes()[..], &[4, 0, 1, 0, 0, 0], &value.to_le_bytes()].concat());
    [&b"II*\0\x08\0\0\0\x07\0"[..], &entries.concat(), &[0; 4]].concat()
}
