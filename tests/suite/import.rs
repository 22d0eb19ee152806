//! Tile sets that people already have.

use crate::support::{combinations, gravel, noise};
use glam::UVec2;
use std::path::Path;
use tilemist::tiles::bake::{Design, Options, bake};
use tilemist::tiles::{Grid, Map, Rule, Side, TileSet};

fn baked(design: Design) -> TileSet {
    bake(gravel(UVec2::splat(200)), Options { design: Some(design), ..Options::default() }, &|_, _, _| {}).unwrap()
}

/// Whether the same pictures may lie next to each other in both sets.
pub fn same_neighbours(a: &TileSet, b: &TileSet) -> bool {
    let twin = |index: usize| {
        b.tiles()
            .iter()
            .find(|tile| tile.picture.map(Map::Color) == a.tiles()[index].picture.map(Map::Color))
            .map(|tile| tile.labels)
    };
    let Some(twins) = (0..a.tiles().len()).map(twin).collect::<Option<Vec<_>>>() else { return false };
    let mut pairs = Grid::cells(UVec2::splat(twins.len() as u32)).map(|pair| (pair.x as usize, pair.y as usize));
    a.tiles().len() == b.tiles().len()
        && pairs.all(|(x, y)| {
            Side::ALL
                .into_iter()
                .all(|side| a.tiles()[x].labels.fits(side, &a.tiles()[y].labels) == twins[x].fits(side, &twins[y]))
        })
}

#[test]
fn an_atlas_is_known_for_edge_or_corner_tiles_by_its_pixels() {
    let folder = tempfile::tempdir().unwrap();
    for set in [baked(Design::Edges(2, 2)), baked(Design::Corners(2))] {
        set.atlas(&set.packing(), Map::Color).save(folder.path().join("atlas.png")).unwrap();
        assert!(TileSet::open(&folder.path().join("atlas.png")).unwrap().tiles() == set.tiles());
    }
    assert!(
        matches!(TileSet::open(&folder.path().join("atlas.png#edges")).unwrap().rule(), Rule::Complete(shape) if !shape.corners)
    );
}

#[test]
fn loose_tiles_get_their_labels_from_their_pixels() {
    for set in
        [Design::MinimalEdges(2, 2), Design::MinimalEdges(3, 2), Design::Edges(2, 3), Design::Corners(2)].map(baked)
    {
        let folder = tempfile::tempdir().unwrap();
        for (tile, number) in set.tiles().iter().zip(0..) {
            tile.picture.map(Map::Color).save(folder.path().join(format!("плитка {}.PNG", number * 7 % 41))).unwrap();
        }
        std::fs::write(folder.path().join("README.txt"), "not a tile").unwrap();
        assert!(same_neighbours(&set, &TileSet::open(folder.path()).unwrap()), "{:?}", set.rule());
    }
}

/// Sixteen tiles of 8 pixels with a margin of 3 and a spacing of 2, in three wangsets.
pub fn write_tiled(folder: &Path) -> String {
    noise(UVec2::splat(44), 0).map(Map::Color).save(folder.join("my sheet é.png")).unwrap();
    let set = |name: &str, kind: &str, wang_id: fn([u8; 4]) -> [u8; 8]| {
        let tiles = combinations([2; 4]).enumerate().map(|(id, bits)| {
            format!(
                "<wangtile tileid=\"{id}\" wangid=\"{}\"/>\n",
                wang_id(bits.map(|bit| bit + 1)).map(|color| color.to_string()).join(",")
            )
        });
        format!(
            "<wangset name=\"{name}\" type=\"{kind}\" tile=\"-1\">\n<wangcolor name=\"a\" probability=\"1\"/>\n<wangcolor name=\"b\" probability=\"1\"/>\n{}</wangset>\n",
            String::from_iter(tiles)
        )
    };
    let sets = [
        set("Roads", "edge", |[a, b, c, d]| [a, 0, b, 0, c, 0, d, 0]),
        set("Grass &amp; sand", "corner", |[a, b, c, d]| [0, a, 0, b, 0, c, 0, d]),
        set("Blob", "mixed", |[a, b, c, d]| [a.max(d), a, a.max(b), b, b.max(c), c, c.max(d), d]),
    ];
    let head = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<tileset tilewidth=\"8\" tileheight=\"8\" margin=\"3\" spacing=\"2\">\n<image source=\"my sheet é.png\"/>\n";
    let text =
        format!("{head}<tile id=\"5\" probability=\"0.25\"/>\n<wangsets>\n{}</wangsets>\n</tileset>\n", sets.concat());
    std::fs::write(folder.join("set.tsx"), &text).unwrap();
    text
}

#[test]
fn tiled_wangsets_of_all_three_types_open_with_margin_spacing_and_probability() {
    let folder = tempfile::tempdir().unwrap();
    write_tiled(folder.path());
    for name in ["set.tsx", "set.tsx#Grass & sand", "set.tsx#Blob"] {
        let set = TileSet::open(&folder.path().join(name)).unwrap();
        let rare: Vec<_> = set.tiles().iter().filter(|tile| tile.weight == 0.25).collect();
        assert!(set.tiles().len() == 16 && set.finite_side().is_none() && rare.len() == 1, "{name}");
        assert!(rare[0].picture == noise(UVec2::splat(44), 0).crop(UVec2::splat(13), UVec2::splat(8)));
        assert_eq!(
            (rare[0].labels.edges != [0; 4], rare[0].labels.corners != [0; 4]),
            (!name.contains('&'), name.contains('#'))
        );
    }
    assert!(TileSet::open(&folder.path().join("set.tsx#Lava")).unwrap_err().message.contains("Roads"));
}

#[test]
fn a_tiled_file_as_windows_saves_it_is_the_same_set() {
    let folder = tempfile::tempdir().unwrap();
    let (text, path) = (write_tiled(folder.path()), folder.path().join("set.tsx"));
    let clean = TileSet::open(&path).unwrap();
    std::fs::write(&path, format!("\u{feff}{}", text.replace('\n', "\r\n").replace("source=\"", "source=\".\\")))
        .unwrap();
    assert!(TileSet::open(&path).unwrap() == clean);
}

#[test]
fn a_tiled_set_may_count_on_turning_its_tiles_and_is_told_what_it_lacks_without() {
    let folder = tempfile::tempdir().unwrap();
    write_tiled(folder.path());
    let open = |transformations: &str| {
        let sets =
            "<wangsets><wangset type=\"edge\"><wangtile tileid=\"0\" wangid=\"2,0,2,0,1,0,1,0\"/></wangset></wangsets>";
        let text = format!(
            "<tileset tilewidth=\"8\" tileheight=\"8\"><image source=\"my sheet é.png\"/>{transformations}{sets}</tileset>"
        );
        std::fs::write(folder.path().join("bend.tsx"), text).unwrap();
        TileSet::open(&folder.path().join("bend.tsx"))
    };
    assert!(open("").unwrap_err().message.contains("add a tile whose south side is colour 2"));
    let turned = open("<transformations hflip=\"0\" vflip=\"0\" rotate=\"1\"/>").unwrap();
    let with = |edges| &turned.tiles().iter().find(|tile| tile.labels.edges == edges).unwrap().picture;
    assert_eq!(turned.tiles().len(), 4);
    assert_eq!(with([2, 2, 1, 1])[UVec2::new(2, 0)], with([1, 2, 2, 1])[UVec2::new(7, 2)]);
}
