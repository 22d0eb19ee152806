//! One tile set in each form that Tiled has saved it in.

use crate::support::noise;
use base64::Engine;
use glam::UVec2;
use serde_json::json;
use tilemist::tiles::{Map, Picture, Texel, TileSet};

const IMAGE: &str = r#"<image source="sheet.png" width="32" height="32"/>"#;

struct Folder(tempfile::TempDir);

impl Folder {
    /// With 16 tiles of 8 pixels in sheet.png, and the same with more room to the right and below in grown.png.
    fn new() -> Self {
        let (folder, sheet) = (tempfile::tempdir().unwrap(), noise(UVec2::splat(32), 0));
        sheet.map(Map::Color).save(folder.path().join("sheet.png")).unwrap();
        let grown = |at: UVec2| if at.max_element() < 32 { sheet[at] } else { Texel::default() };
        Picture::from_fn(UVec2::new(56, 40), &[Map::Color], grown)
            .map(Map::Color)
            .save(folder.path().join("grown.png"))
            .unwrap();
        Self(folder)
    }

    fn open(&self, name: &str, text: &str) -> Result<TileSet, String> {
        std::fs::write(self.0.path().join(name), text).unwrap();
        TileSet::open(&self.0.path().join(name)).map_err(|error| error.to_string())
    }

    fn assert_all_alike(&self, forms: &[(&str, String)]) {
        let plain = self.open("plain.tsx", &tsx(&format!("{IMAGE}{}", wangsets()))).unwrap();
        assert_eq!(plain.tiles().len(), 16);
        for (name, text) in forms {
            assert!(self.open(name, text).unwrap() == plain, "{name}");
        }
    }
}

/// NE, SE, SW and NW.
fn corners(tile: u32) -> [u32; 4] {
    [0, 1, 2, 3].map(|bit| tile >> bit & 1)
}

fn wang_id(tile: u32) -> Vec<u32> {
    corners(tile).into_iter().flat_map(|color| [0, color + 1]).collect()
}

fn each_tile(element: impl Fn(u32) -> String) -> String {
    (0..16).map(element).collect()
}

fn wangsets() -> String {
    let tiles = each_tile(|id| format!(r#"<wangtile tileid="{id}" wangid="{}"/>"#, json!(wang_id(id))));
    format!(r#"<wangsets><wangset name="a" type="corner">{}</wangset></wangsets>"#, tiles.replace(['[', ']'], ""))
}

fn tsx(body: &str) -> String {
    format!(r#"<tileset name="set" tilewidth="8" tileheight="8">{body}</tileset>"#)
}

fn tsj() -> serde_json::Value {
    let tiles = Vec::from_iter((0..16).map(|id| json!({ "tileid": id, "wangid": wang_id(id) })));
    json!({ "tilewidth": 8, "tileheight": 8, "columns": 4, "image": "sheet.png", "wangsets": [{ "wangtiles": tiles }] })
}

#[test]
fn json_and_maps_hold_the_same_set() {
    let (folder, body) = (Folder::new(), format!("{IMAGE}{}", wangsets()));
    let layer = r#"<layer><data><tile gid="1"/></data></layer>"#;
    folder.assert_all_alike(&[
        ("set.tsj", tsj().to_string()),
        ("windows.JSON", format!("\u{feff}{:#}", tsj()).replace('\n', "\r\n")),
        ("set.xml", format!("<?xml version=\"1.0\"?>\n<!DOCTYPE tileset SYSTEM \"map.dtd\">\n{}", tsx(&body))),
        ("inside.tmx", format!(r#"<map orientation="orthogonal">{}{}{layer}</map>"#, tsx(IMAGE), tsx(&body))),
        ("beside.tmx", r#"<map><tileset firstgid="1" source="set.tsj"/></map>"#.into()),
        ("inside.tmj", json!({ "tilesets": [tsj()] }).to_string()),
        ("beside.tmj", json!({ "tilesets": [{ "firstgid": 1, "source": "plain.tsx" }] }).to_string()),
    ]);
}

#[test]
fn tiles_are_found_in_a_grown_sheet_in_parts_of_one_and_in_an_embedded_one() {
    let folder = Folder::new();
    let part =
        |id| format!(r#"<tile id="{id}" x="{}" y="{}" width="8" height="8">{IMAGE}</tile>"#, id % 4 * 8, id / 4 * 8);
    let digits = base64::prelude::BASE64_STANDARD.encode(std::fs::read(folder.0.path().join("sheet.png")).unwrap());
    let embedded = format!("<image format=\"png\"><data encoding=\"base64\">\n {digits}\n</data></image>");
    folder.assert_all_alike(&[
        ("by_width.tsx", tsx(&(IMAGE.replace("sheet", "grown") + &wangsets()))),
        ("by_columns.tsj", tsj().to_string().replace("sheet", "grown")),
        ("parts.tsx", tsx(&(each_tile(part) + &wangsets()))),
        ("embedded.tsx", tsx(&(embedded + &wangsets()))),
    ]);
}

#[test]
fn the_terrains_and_wangsets_of_old_versions_open() {
    let terrain = |id| [3, 0, 2, 1].map(|place| corners(id)[place]);
    let tile = |id| format!(r#"<tile id="{id}" terrain="{}"/>"#, json!(terrain(id))).replace(['[', ']'], "");
    let hex = |id| wang_id(id).iter().rev().fold(0, |bits, color| bits << 4 | color);
    let old_tiles = each_tile(|id| format!(r#"<wangtile tileid="{id}" wangid="{:#x}"/>"#, hex(id)));
    let mut keyed = tsj();
    keyed["wangsets"] = json!([]);
    keyed["tiles"] = (0..16).map(|id| (id.to_string(), json!({ "terrain": terrain(id) }))).collect();
    Folder::new().assert_all_alike(&[
        ("terrain.tsx", tsx(&format!("{IMAGE}<terraintypes><terrain name=\"a\"/></terraintypes>{}", each_tile(tile)))),
        ("terrain.json", keyed.to_string()),
        ("hex.tsx", tsx(&format!("{IMAGE}<wangsets><wangset><wangcornercolor/>{old_tiles}</wangset></wangsets>"))),
    ]);
}

#[test]
fn an_old_flipped_tile_is_flipped_and_a_key_colour_is_transparent() {
    let (folder, sheet) = (Folder::new(), noise(UVec2::splat(32), 0));
    let [red, green, blue, _] = sheet[UVec2::ZERO].color;
    let image = IMAGE.replace("/>", &format!(r#" trans="{red:02x}{green:02x}{blue:02x}"/>"#));
    let tile = r#"<wangtile tileid="0" wangid="0x10101010" hflip="1" dflip="1"/>"#;
    let set = folder.open("old.tsx", &tsx(&format!("{image}<wangsets><wangset>{tile}</wangset></wangsets>"))).unwrap();
    // The two flips make a quarter turn clockwise.
    let picture = &set.tiles()[0].picture;
    assert!(picture[UVec2::new(7, 2)] == sheet[UVec2::new(2, 0)] && picture[UVec2::new(7, 0)].color[3] == 0);
}

#[test]
fn what_cannot_be_laid_is_refused_by_name() {
    let (folder, body) = (Folder::new(), format!("{IMAGE}{}", wangsets()));
    let cases = [
        ("grid.tsx", tsx(&format!(r#"<grid orientation="isometric" width="8" height="4"/>{body}"#)), "isometric"),
        ("map.tmx", format!(r#"<map orientation="hexagonal">{}</map>"#, tsx(&body)), "hexagonal"),
        ("map.tmj", json!({ "orientation": "staggered", "tilesets": [tsj()] }).to_string(), "staggered"),
        ("set.lua", "return {}".into(), ".tsx"),
        ("shrunk.tsj", tsj().to_string().replace(r#""columns":4"#, r#""columns":5"#), "shrunk"),
    ];
    for (name, text, cause) in cases {
        assert!(folder.open(name, &text).unwrap_err().contains(cause), "{name}");
    }
}
