//! Paints every picture in assets/files, and bakes the painted photos with the ordinary baker.
//!
//!     cargo run --release --example paint [FOLDER]
//!
//! With a folder, the photos themselves are saved there too, with all four maps.

mod atlases;
mod canvas;
mod lab;
mod noise;
mod photos;

use image::codecs::{jpeg::JpegEncoder, png};
use std::error::Error;
use std::fs::{self, File};
use std::path::Path;
use tilemist::tiles::bake::{self, Design, Options};
use tilemist::tiles::{MANIFEST, Map, Picture};

type Result = std::result::Result<(), Box<dyn Error>>;

fn main() -> Result {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/files");
    fs::create_dir_all(&folder)?;
    let pictures = [
        ("garden", atlases::garden()),
        ("ribbons", atlases::ribbons()),
        ("crypt", atlases::crypt()),
        ("edge-discs", atlases::discs(false)),
        ("corner-discs", atlases::discs(true)),
        ("card", lab::card()),
        ("checks", lab::checks()),
        ("die", lab::die_atlas()),
    ];
    for (name, picture) in pictures {
        let file = File::create(folder.join(format!("{name}.png")))?;
        picture.write_with_encoder(png::PngEncoder::new_with_quality(
            file,
            png::CompressionType::Best,
            png::FilterType::Adaptive,
        ))?;
    }
    fs::write(folder.join("die.glb"), lab::die_model())?;

    let painters: [(_, fn() -> Picture); 6] = [
        ("pebbles", photos::pebbles),
        ("grass", photos::grass),
        ("leaves", photos::leaves),
        ("rock", photos::rock),
        ("brick", photos::brick),
        ("paving", photos::paving),
    ];
    for (name, paint) in painters {
        eprintln!("{name}");
        let photo = paint();
        for (kept, map) in
            std::env::args().nth(1).iter().flat_map(|kept| photo.maps().iter().map(move |map| (kept, map)))
        {
            photo.map(*map).save(Path::new(kept).join(format!("{name}_{}.png", map.name())))?;
        }
        if name == "pebbles" {
            bake_small(photo.clone(), Design::Edges(2, 2), &folder.join("pebbles-edges"))?;
        }
        bake_small(photo, Design::Corners(2), &folder.join(name))?;
    }
    Ok(())
}

/// Bakes a set and then makes it small enough to embed: its atlases become JPEG, whose blocks never straddle
/// two tiles, and the height map, which has served to guide the cuts, is left out.
fn bake_small(photo: Picture, design: Design, folder: &Path) -> Result {
    let set =
        bake::bake(photo, Options { design: Some(design), tile: Some(256), ..Options::default() }, &|_, _, _| {})?;
    let whole = tempfile::tempdir()?;
    set.save(whole.path())?;
    let mut manifest: toml::Table = fs::read_to_string(whole.path().join(MANIFEST))?.parse()?;
    manifest.remove(Map::Height.name());
    fs::create_dir_all(folder)?;
    for (map, quality) in [(Map::Color, 82), (Map::Normal, 62), (Map::Roughness, 40)] {
        let name = format!("{}.jpg", map.name());
        set.atlas(&set.packing(), map)
            .write_with_encoder(JpegEncoder::new_with_quality(File::create(folder.join(&name))?, quality))?;
        manifest.insert(map.name().into(), name.into());
    }
    Ok(fs::write(folder.join(MANIFEST), manifest.to_string())?)
}
