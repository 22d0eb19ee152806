//! Pictures as other tools save them.

use crate::bake::{baked, mosaic};
use crate::support::{gravel, mean, program, refuses};
use glam::{UVec2, Vec2};
use image::{DynamicImage, ImageEncoder};
use std::io::Cursor;
use tilemist::files::{read_color_picture, read_picture};
use tilemist::tiles::bake::{Design, Options, Source, bake};
use tilemist::tiles::{Picture, Texel};

const FEW_TILES: Options = Options {
    design: Some(Design::Corners(2)),
    tile: None,
    seed: 0,
    repeats: None,
    quad: None,
    flatten: None,
    relief: false,
};

fn changed_gravel(change: impl Fn(UVec2, [u8; 4]) -> [u8; 4]) -> Picture {
    let photo = gravel(UVec2::splat(256));
    Picture::from_fn(photo.size(), photo.maps(), |at| Texel { color: change(at, photo[at].color), ..photo[at] })
}

#[test]
fn nothing_transparent_reaches_the_tiles() {
    let holes: [fn(Vec2) -> bool; 4] = [
        |at| at.distance(Vec2::splat(128.0)) > 120.0,
        |at| at.distance(Vec2::new(120.0, 140.0)) < 30.0,
        |at| (at % 23.0).max_element() < 5.0,
        |at| at.min_element() < 70.0,
    ];
    for (is_hole, hidden) in holes.into_iter().zip([[0; 4], [255, 0, 255, 0], [0, 255, 0, 0], [255, 255, 255, 0]]) {
        let set = baked(changed_gravel(|at, color| if is_hole(at.as_vec2()) { hidden } else { color }), FEW_TILES);
        let is_gravel = |[red, green, _, alpha]: [u8; 4]| red == green && (25..245).contains(&red) && alpha == 255;
        assert!(
            set.tiles().iter().flat_map(|tile| tile.picture.texels()).all(|texel| is_gravel(texel.color)),
            "{hidden:?}"
        );
    }
    let nothing = changed_gravel(|_, [red, ..]| [red, red, red, 0]);
    assert!(bake(nothing, FEW_TILES, &|_, _, _| {}).unwrap_err().contains("transparent"));
}

#[test]
fn alpha_that_holds_height_hides_nothing() {
    let with_height = changed_gravel(|_, [red, ..]| [red, red, red, red.saturating_sub(90)]);
    assert!(baked(with_height, FEW_TILES) == baked(changed_gravel(|_, color| color), FEW_TILES));
}

#[test]
fn a_dark_photo_bakes_and_a_black_one_is_called_dark() {
    let dark = changed_gravel(|_, [red, ..]| [1 + red / 180, 1 + red / 180, 1 + red / 180, 255]);
    assert!((1.02..1.3).contains(&mean(mosaic(&baked(dark, FEW_TILES)).iter().map(|tone| f32::from(*tone)))));
    assert!(bake(changed_gravel(|_, _| [0, 0, 0, 255]), FEW_TILES, &|_, _, _| {}).unwrap_err().contains("too dark"));
}

#[test]
fn an_exr_with_one_channel_of_any_name_is_a_map() {
    use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};
    let folder = tempfile::tempdir().unwrap();
    let (color, map) = (folder.path().join("color.hdr"), folder.path().join("map.exr"));
    image::Rgb32FImage::from_pixel(2, 1, [0.2159; 3].into()).save(&color).unwrap();
    for name in ["Y", "R", "Z", "rough.V"] {
        let channel = AnyChannel::new(name, FlatSamples::F32(vec![0.2, 0.6]));
        Image::from_channels((2, 1), AnyChannels::sort([channel].into_iter().collect())).write().to_file(&map).unwrap();
        let picture =
            Source { color: color.clone(), roughness: Some(map.clone()), ..Source::default() }.read().unwrap();
        assert_eq!(Vec::from_iter(picture.texels().iter().map(|texel| texel.roughness)), [51, 153], "{name}");
        assert!(picture.texels()[0].color[0].abs_diff(128) <= 1);
    }
}

#[test]
fn a_tiff_with_a_palette_has_its_colours() {
    let folder = tempfile::tempdir().unwrap();
    // Three pixels of one bit each, and then the palette: reds, greens and blues.
    let data = [[0b0100_0000, 0].as_slice(), bytemuck::cast_slice(&[0xffff_u16, 0, 0, 0x8080, 0, 0xffff])].concat();
    let tags =
        [(256, 1, 3), (257, 1, 1), (258, 1, 1), (262, 1, 3), (273, 1, 8), (278, 1, 1), (279, 1, 1), (320, 6, 10)];
    let entry = |(tag, count, value): (u16, u32, u32)| {
        [&tag.to_le_bytes()[..], &[3, 0], &count.to_le_bytes(), &value.to_le_bytes()].concat()
    };
    let file = [&b"II*\0\x16\0\0\0"[..], &data, &[8, 0], &tags.map(entry).concat(), &[0; 4]].concat();
    std::fs::write(folder.path().join("a.tif"), file).unwrap();
    assert_eq!(*read_picture(&folder.path().join("a.tif")).unwrap().into_rgb8(), [255, 0, 0, 0, 128, 255, 255, 0, 0]);
}

#[test]
fn a_profile_is_applied_to_colour_alone_and_an_srgb_one_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.png");
    let read = |profile: moxcms::ColorProfile| {
        let mut file = Vec::new();
        let mut encoder = image::codecs::png::PngEncoder::new(Cursor::new(&mut file));
        encoder.set_icc_profile(profile.encode().unwrap()).unwrap();
        encoder.write_image(&[180, 90, 60], 1, 1, image::ExtendedColorType::Rgb8).unwrap();
        std::fs::write(&path, file).unwrap();
        [read_color_picture(&path), read_picture(&path)]
            .map(|picture| picture.map(DynamicImage::into_rgb8).unwrap()[(0, 0)].0)
    };
    assert_eq!(read(moxcms::ColorProfile::new_srgb()), [[180, 90, 60]; 2]);
    // By the published matrix from Display P3 to sRGB.
    let [color, data] = read(moxcms::ColorProfile::new_display_p3());
    assert!(
        color.iter().zip([193, 84, 51]).all(|(got, wanted)| got.abs_diff(wanted) <= 1) && data == [180, 90, 60],
        "{color:?}"
    );
}

#[test]
fn an_unsupported_format_is_called_that() {
    let folder = tempfile::tempdir().unwrap();
    let boxed = |brand: &[u8]| [b"\0\0\0\x18ftyp", brand, b"\0\0\0\0mif1", brand, &[0xff; 40]].concat();
    for (name, brand, format) in [("a.HEIC", b"heic", "HEIC"), ("b.avif", b"avif", "AVIF"), ("c.jpg", b"heic", "HEIC")]
    {
        std::fs::write(folder.path().join(name), boxed(brand)).unwrap();
        for (command, output) in [("bake", "set"), ("render", "a.png"), ("export", "a.png")] {
            refuses(program(folder.path()).args([command, name, "-o", output]), &["unsupported", format]);
        }
    }
}
