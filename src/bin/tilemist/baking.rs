//! The `bake` command, and the cache of photos that were opened directly.

use crate::cli::BakeArgs;
use crate::progress::{self, Report};
use anyhow::Result;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use tilemist::files;
use tilemist::tiles::TileSet;
use tilemist::tiles::bake::{self, Design, Options, Source, Stage};

pub fn bake(args: &BakeArgs) -> Result<()> {
    TileSet::check_destination(&args.output)?;
    let mut source = Source::find(&args.photo)?;
    if let Some(normal) = &args.normal {
        source.set_normal(normal.clone(), args.directx);
    }
    source.normal_is_directx |= args.directx;
    source.roughness = args.roughness.clone().or(source.roughness);
    source.height = args.height.clone().or(source.height);
    source.occlusion = args.occlusion.clone().or(source.occlusion);
    source.metalness = args.metalness.clone().or(source.metalness);
    name_those_left_out(&source, &args.photo);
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
    };
    options.check().map_err(anyhow::Error::msg)?;

    let set = progress::shown(|progress| bake_source(&source, options, progress))?;
    let maps = Vec::from_iter(set.maps().iter().map(|map| map.name())).join(", ");
    log::info!("saving {} tiles of {}x{} ({maps})", set.tiles().len(), set.tile_size().x, set.tile_size().y);
    set.save(&args.output)?;
    crate::print(args.output.display())
}

fn name_those_left_out(source: &Source, photo: &Path) {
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

/// A photo's tile set, and the folder that holds it: from the cache, or baked now and put there.
pub fn cached(photo: &Path, progress: Report) -> Result<(PathBuf, TileSet)> {
    let (source, mut hasher) = (Source::find(photo)?, DefaultHasher::new());
    name_those_left_out(&source, photo);
    let roles = Vec::from_iter(source.maps().map(|(map, _)| map.name()));
    (bake::METHOD, source.fingerprints()?, roles, source.normal_is_directx).hash(&mut hasher);
    let folder = cache().join(format!("{:016x}", hasher.finish()));
    if TileSet::is_intact(&folder)
        && let Ok(set) = TileSet::open(&folder)
    {
        return Ok((folder, set));
    }
    let set = bake_source(&source, Options::default(), progress)?;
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
        Stage::Tiles => "filling tiles",
    }
}
