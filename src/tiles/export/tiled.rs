//! Tiled's tile sets and maps, and maps as CSV. All of them number tiles by their place in the packed atlas.

use crate::files::{self, Destination, Result, mark};
use crate::tiles::{Grid, Labels, Map, Tile, TileSet};
use glam::UVec2;
use image::{DynamicImage, GenericImageView, imageops};
use std::path::{Path, PathBuf};

/// A `.tsx` with a wangset, or for a transition two, and its atlas beside it as `NAME_atlas.png`.
pub fn write_tsx(set: &TileSet, path: &Path) -> Result<Vec<PathBuf>> {
    write_set(set, set_files(Destination::named(path)))
}

fn write_set(set: &TileSet, destinations: [Destination; 2]) -> Result<Vec<PathBuf>> {
    destinations.iter().try_for_each(Destination::check)?;
    let (packing, size, [document, sheet]) = (set.packing(), set.tile_size(), &destinations);
    let (path, atlas) = (document.path(), sheet.path());
    let (mut picture, mut terrain) = (set.atlas(&packing, Map::Color), Vec::new());
    if let Some(names) = set.transition() {
        terrain = terrain_set(set, names, &packing, &mut picture);
    }
    sheet.write_picture(&picture)?;

    let tiles: Vec<(usize, &Tile)> = packing
        .tiles
        .iter()
        .enumerate()
        .filter_map(|(id, tile)| Some((id, set.tiles().get(*tile as usize)?)))
        .collect();
    let varies = |of: fn(&Tile) -> [u8; 4]| tiles.iter().any(|(_, tile)| of(tile) != [of(tiles[0].1)[0]; 4]);
    let (kind, used) = match (varies(|tile| tile.labels.edges), varies(|tile| tile.labels.corners)) {
        (_, false) => ("edge", [true, false]),
        (false, true) => ("corner", [false, true]),
        (true, true) => ("mixed", [true, true]),
    };
    // Tiled counts colours from 1, and keeps 0 for none.
    let wang_id = |tile: &Tile| {
        Vec::from_iter((0..8).map(|place| u32::from(used[place % 2]) * (u32::from(tile.labels.wang_id()[place]) + 1)))
    };
    let colors = tiles.iter().flat_map(|(_, tile)| wang_id(tile)).max().unwrap_or(1);

    let (name, source, whole) =
        (attribute(path.file_stem()), attribute(atlas.file_name()), UVec2::from(picture.dimensions()));
    let mut lines = vec![
        format!(
            r#"<tileset version="1.10" name="{name}" tilewidth="{}" tileheight="{}" tilecount="{}" columns="{}">"#,
            size.x,
            size.y,
            (whole / size).element_product(),
            packing.size.x
        ),
        format!(r#" <image source="{source}" width="{}" height="{}"/>"#, whole.x, whole.y),
    ];
    let weighted = tiles.iter().filter(|(_, tile)| tile.weight != 1.0);
    lines.extend(weighted.map(|(id, tile)| format!(r#" <tile id="{id}" probability="{}"/>"#, tile.weight)));
    lines.push(" <wangsets>".into());
    lines.extend(terrain);
    lines.push(format!("  <wangset name=\"{name}\" type=\"{kind}\" tile=\"-1\">"));
    let swatch = |color: u32| color.wrapping_mul(0x9e37_79b9) >> 8;
    lines.extend((1..=colors).map(|color| {
        format!(r##"   <wangcolor name="{color}" color="#{:06x}" tile="-1" probability="1"/>"##, swatch(color))
    }));
    lines.extend(
        tiles.iter().map(|(id, tile)| format!(r#"   <wangtile tileid="{id}" wangid="{}"/>"#, joined(wang_id(tile)))),
    );
    document.write(&xml(&format!("{}\n  </wangset>\n </wangsets>\n</tileset>", lines.join("\n"))))?;
    Ok(super::paths_of(&destinations))
}

/// The wangset that Tiled's terrain brush paints a transition with. The brush knows only the two materials, so this has
/// just the tiles with the first colour of each. Plain areas would then repeat, so more plain tiles with the same border
/// are added to `atlas`, as a row.
fn terrain_set(set: &TileSet, names: &[String; 2], packing: &Grid, atlas: &mut DynamicImage) -> Vec<String> {
    let (size, columns) = (set.tile_size(), packing.size.x);
    let first_colors = [0, 1].map(|material| set.plain_tiles(material).next().map(|tile| tile.labels.corners[0]));
    let placed = packing.tiles.iter().map(|tile| &set.tiles()[*tile as usize]).enumerate();
    let usable =
        placed.filter(|(_, tile)| tile.labels.corners.iter().all(|color| first_colors.contains(&Some(*color))));
    let mut listed = Vec::from_iter(usable.map(|(id, tile)| (id, set.materials_of(tile))));

    let mut taller = DynamicImage::new(atlas.width(), atlas.height() + size.y, atlas.color());
    imageops::replace(&mut taller, atlas, 0, 0);
    let of_material = |material| {
        plain_variants(set, material).into_iter().take(columns as usize / 2).map(move |picture| (material, picture))
    };
    for ((material, picture), column) in [0, 1].into_iter().flat_map(of_material).zip(0..) {
        imageops::replace(&mut taller, &picture, i64::from(column * size.x), atlas.height().into());
        listed.push((packing.tiles.len() + column as usize, [material; 4]));
    }
    *atlas = taller;

    let color = |(name, material): (&String, u8)| {
        let icon = listed.iter().find(|(_, corners)| *corners == [material; 4]).map_or(0, |(id, _)| *id);
        let (name, swatch) = (attribute(Some(name.as_ref())), ["#40c040", "#c08040"][usize::from(material)]);
        format!(r#"   <wangcolor name="{name}" color="{swatch}" tile="{icon}" probability="1"/>"#)
    };
    let tile = |(id, corners): &(usize, [u8; 4])| {
        let wang_id = Labels::of_corners(corners.map(|material| material + 1)).wang_id().map(u32::from);
        format!(r#"   <wangtile tileid="{id}" wangid="{}"/>"#, joined(wang_id))
    };
    let start = r#"  <wangset name="Terrain" type="corner" tile="-1">"#.to_owned();
    [start]
        .into_iter()
        .chain(names.iter().zip(0..).map(color))
        .chain(listed.iter().map(tile))
        .chain(["  </wangset>".into()])
        .collect()
}

/// Other insides for the first plain tile of a material. Cutting them takes the feature `bake`.
fn plain_variants(set: &TileSet, material: u8) -> Vec<DynamicImage> {
    let plain = TileSet::new(set.plain_tiles(material).cloned().collect());
    #[cfg(feature = "bake")]
    let plain = plain.and_then(|plain| crate::tiles::bake::variants(&plain));
    let others = plain.iter().flat_map(|plain| &plain.tiles()[1..]).filter(|_| cfg!(feature = "bake"));
    others.map(|tile| tile.picture.map(Map::Color)).collect()
}

/// A `.tmx` map of `grid`, and its tile set beside it as `NAME_tiles.tsx`.
pub fn write_tmx(set: &TileSet, grid: &Grid, path: &Path) -> Result<Vec<PathBuf>> {
    let (map, set_file) = (Destination::named(path), set_beside(path));
    map.check()?;
    let mut written = write_set(set, set_files(set_file.clone()))?;
    let ([width, height], tile) = (grid.size.to_array(), set.tile_size());
    let lines = [
        format!(
            r#"<map version="1.10" orientation="orthogonal" renderorder="right-down" width="{width}" height="{height}" tilewidth="{}" tileheight="{}" infinite="0" nextlayerid="2" nextobjectid="1">"#,
            tile.x, tile.y
        ),
        format!(r#" <tileset firstgid="1" source="{}"/>"#, attribute(set_file.path().file_name())),
        format!(r#" <layer id="1" name="Ground" width="{width}" height="{height}">"#),
        format!("  <data encoding=\"csv\">\n{}\n  </data>", rows(set, grid, 1).join(",\n")),
    ];
    map.write(&xml(&format!("{}\n </layer>\n</map>", lines.join("\n"))))?;
    written.insert(0, path.to_owned());
    Ok(written)
}

/// One line for each row of `grid`, with tiles numbered from 0.
pub fn write_csv(set: &TileSet, grid: &Grid, path: &Path) -> Result<Vec<PathBuf>> {
    files::write_text(path, &(rows(set, grid, 0).join("\n") + "\n")).map(|()| vec![path.to_owned()])
}

/// A `.tsx`, and its atlas.
pub(super) fn set_files(document: Destination) -> [Destination; 2] {
    let atlas = Destination::derived(files::with_ending(document.path(), "_atlas.png"));
    [document, atlas]
}

pub(super) fn set_beside(map: &Path) -> Destination {
    Destination::derived(files::with_ending(map, "_tiles.tsx"))
}

fn xml(root: &str) -> Vec<u8> {
    mark::seal(format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- {} -->\n{root}\n", mark::BLANK).into_bytes())
}

fn rows(set: &TileSet, grid: &Grid, first_id: u32) -> Vec<String> {
    let mut ids = vec![0; set.packing().tiles.len()];
    set.packing().tiles.iter().zip(first_id..).for_each(|(tile, id)| ids[*tile as usize] = id);
    let id_of = |tile: &u32| ids.get(*tile as usize).copied().unwrap_or(0);
    grid.tiles.chunks(grid.size.x as usize).map(|row| joined(row.iter().map(id_of))).collect()
}

fn joined(numbers: impl IntoIterator<Item = u32>) -> String {
    Vec::from_iter(numbers.into_iter().map(|number| number.to_string())).join(",")
}

/// A user's file name, as text that cannot end the attribute that it stands in.
fn attribute(name: Option<&std::ffi::OsStr>) -> String {
    let escaped = quick_xml::escape::escape(name.unwrap_or_default().to_string_lossy());
    // A reader would turn these into spaces.
    escaped.replace('\n', "&#10;").replace('\r', "&#13;").replace('\t', "&#9;")
}
