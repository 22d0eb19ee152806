//! Times the reading, baking and saving of a material with three maps, at 1024² and at 4096².
//!
//!     cargo run --release --example bake_times

use image::imageops::FilterType;
use std::time::Instant;
use tilemist::tiles::TileSet;
use tilemist::tiles::bake::{Options, Source, bake};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let pebbles = TileSet::open("builtin:pebbles".as_ref())?;
    for side in [1024, 4096] {
        let folder = tempfile::tempdir()?;
        for map in pebbles.maps() {
            let photo = pebbles.atlas(&pebbles.packing(), *map).resize_exact(side, side, FilterType::CatmullRom);
            photo.save(folder.path().join(format!("pebbles_{}.png", map.name())))?;
        }
        let start = Instant::now();
        let set = bake(Source::find(folder.path())?.read()?, Options::default(), &|_, _, _| {})?;
        set.save(&folder.path().join("set"))?;
        // Only Linux tells the peak in this way.
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown").trim();
        println!(
            "{side}²: {} tiles of {}, {:.1} s, peak memory {peak}",
            set.tiles().len(),
            set.tile_size(),
            start.elapsed().as_secs_f32()
        );
    }
    Ok(())
}
