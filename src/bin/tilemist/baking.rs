//! The `bake` command, and the cache of photos that were opened directly.

use crate::cli::BakeArgs;
use crate::progress::{self, Report};
use anyhow::{Result, ensure};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use tilemist::files;
use tilemist::tiles::TileSet;
use tilemist::tiles::bake::{self, Design, Options, Source, Stage};

pub fn bake(args: &BakeArgs) -> Result<()> {
    TileSet::check_destination(&args.output)?;
    let mut given = Source {
        normal_is_directx: args.directx,
        roughness: args.roughness.clone(),
        height: args.height.clone(),
        occlusion: args.occlusion.clone(),
        metalness: args.metalness.clone(),
        ..Source::default()
    };
    args.normal.iter().for_each(|normal| given.set_normal(normal.clone(), args.directx));
    let source = given.completed_from(&args.photo)?;
    ensure!(source.normal.is_some() || !args.directx, "--directx needs a normal map: give one with --normal");
    name_the_maps(&source, &args.photo);
    let design = match args.edges {
        Some([n, m]) if args.minimal => Some(Design::MinimalEdges(n, m)),
        Some([n, m]) => Some(Design::Edges(n, m)),
        None => args.corners.map(Design::Corners),
    };
    let options = Options {
        design,
        tile: args.tile,
        seed: args.seed,
        repeats: args.repeats,
        quad: args.quad,
        flatten: args.flatten,
        relief: args.relief,
    };
    options.check().map_err(anyhow::Error::msg)?;

    let set = progress::shown(|progress| match &args.into {
        Some(second) => bake_transition([&args.photo, second], source, options, progress),
        None => bake_source(&source, options, progress),
    })?;
    let maps = Vec::from_iter(set.maps().iter().map(|map| map.name())).join(", ");
    log::info!("saving {} tiles of {}x{} ({maps})", set.tiles().len(), set.tile_size().x, set.tile_size().y);
    set.save(&args.output)?;
    crate::print(args.output.display())
}

fn name_the_maps(source: &Source, photo: &Path) {
    source.describe().iter().for_each(|line| log::info!("{line}"));
    let files = source.left_out_of(photo);
    let names = Vec::from_iter(files.iter().filter_map(|file| Some(file.file_name()?.to_string_lossy())));
    if !names.is_empty() {
        log::warn!("left out of the bake: {}", names.join(", "));
    }
}

fn bake_source(source: &Source, options: Options, progress: Report) -> Result<TileSet> {
    let in_words = |stage, done, total| progress(describe(stage), done, total);
    let set =
        bake::bake(source.read()?, options, &in_words).map_err(|cause| files::Error::new(&source.color, cause))?;
    Ok(set.baked_from(source.fingerprints()?))
}

/// `first` is what the first of `paths` holds.
fn bake_transition(paths: [&PathBuf; 2], first: Source, options: Options, progress: Report) -> Result<TileSet> {
    let sources = [first, Source::find(paths[1])?];
    name_the_maps(&sources[1], paths[1]);
    let names = paths.map(|path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned());
    let in_words = |stage, done, total| progress(describe(stage), done, total);
    let set = bake::bake_transition([sources[0].read()?, sources[1].read()?], names, options, &in_words)
        .map_err(|(photo, cause)| files::Error::new(&sources[photo].color, cause))?;
    Ok(set.baked_from([sources[0].fingerprints()?, sources[1].fingerprints()?].concat()))
}

/// A photo's tile set, and the folder that holds it: from the cache, or baked now and put there.
pub fn cached(photo: &Path, progress: Report) -> Result<(PathBuf, TileSet)> {
    let (source, mut hasher) = (Source::find(photo)?, DefaultHasher::new());
    name_the_maps(&source, photo);
    // A lone photo is the same under any name, but a map's name says how it is read.
    let readings = source.describe().split_off(1);
    (bake::METHOD, source.fingerprints()?, readings, source.normal_is_unlabelled).hash(&mut hasher);
    let folder = cache().join(format!("{:016x}", hasher.finish()));
    if TileSet::is_intact(&folder)
        && let Ok(set) = TileSet::open(&folder)
    {
        return Ok((folder, set));
    }
    let set = bake_source(&source, Options { relief: source.normal.is_none(), ..Options::default() }, progress)?;
    match set.save_in_cache(&folder) {
        Ok(()) => log::info!("baked {} into {}", photo.display(), folder.display()),
        Err(error) => log::warn!("the bake could not be cached: {error}"),
    }
    Ok((folder, set))
}

pub fn is_cached(set: &Path) -> bool {
    set.starts_with(cache())
}

fn cache() -> PathBuf {
    crate::cache_folder().unwrap_or_else(|| std::env::temp_dir().join("tilemist")).join("baked")
}

fn describe(stage: Stage) -> &'static str {
    match stage {
        Stage::Studying => "studying the photo",
        Stage::Edges => "cutting edges",
        Stage::Borders => "cutting borders",
        Stage::Tiles => "filling tiles",
    }
}
