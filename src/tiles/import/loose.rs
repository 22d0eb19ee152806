//! A folder with one picture for each tile and no labels, which are inferred from the pixels.
//!
//! How much a matching border differs depends on the texture, so no threshold can tell. But two east sides
//! of one colour are far more alike than two of different colours. So the sides of each direction are
//! grouped where that gap is widest, and the groups of facing directions are then paired.

use crate::files::{self, AtPath, Error, Result};
use crate::tiles::borders::{Line, mean};
use crate::tiles::{Labels, Picture, Side, Tile, TileSet, check_count};
use std::path::{Path, PathBuf};

const MAX_COLORS: usize = 16;

/// Pictures that cannot be read are passed over, as an artist's sources may lie among the tiles. If there are no
/// others, they are the tiles, and reading the first will say why that fails.
pub(super) fn list_pictures(folder: &Path) -> Result<Vec<PathBuf>> {
    let (readable, others): (Vec<_>, _) =
        files::list_files(folder)?.into_iter().partition(|path| files::is_readable_picture(path));
    Ok(if readable.is_empty() { others.into_iter().filter(|path| files::is_picture(path)).collect() } else { readable })
}

pub(super) fn open(folder: &Path) -> Result<TileSet> {
    let paths = list_pictures(folder)?;
    check_count(paths.len()).at(folder)?;
    let mut pictures = Vec::<Picture>::new();
    for path in &paths {
        let picture = Picture::from_color(files::read_color_picture(path)?);
        if let Some(first) = pictures.first().map(Picture::size).filter(|first| *first != picture.size()) {
            let sizes = format!(
                "{}x{}, but {} is {}x{}",
                picture.size().x,
                picture.size().y,
                paths[0].display(),
                first.x,
                first.y
            );
            return Err(Error::new(
                path,
                format!("is {sizes}: a folder of tiles must hold tiles of one size, and nothing else"),
            ));
        }
        if paths.len() as u64 * u64::from(picture.size().element_product()) > files::MAX_PIXELS {
            return Err(Error::new(
                folder,
                format!("holds more than the limit of {} pixels in all", files::MAX_PIXELS),
            ));
        }
        pictures.push(picture);
    }
    let (south, north) = colors(&pictures, Side::South).at(folder)?;
    let (east, west) = colors(&pictures, Side::East).at(folder)?;
    let tile = |(index, picture): (usize, Picture)| {
        Tile::new(Labels::of_edges([north[index], east[index], south[index], west[index]]), picture)
    };
    TileSet::new(pictures.into_iter().enumerate().map(tile).collect()).at(folder)
}

/// Each tile's colour on `side`, and on the opposite side.
fn colors(pictures: &[Picture], side: Side) -> std::result::Result<(Vec<u8>, Vec<u8>), String> {
    let lines = |side, inset| Vec::from_iter(pictures.iter().map(|picture| Line::of(picture, side, inset)));
    let (own, facing) = (lines(side, 0), lines(side.opposite(), 0));
    let apart = |others: Vec<Line>| mean(own.iter().zip(&others).map(|(a, b)| a.distance(b)));
    // What lines differ by when they are next to each other, and when they have nothing to do with each other.
    let (adjacent, unrelated) = (apart(lines(side, 1)), apart(lines(side, pictures[0].size().min_element() / 2)));

    let (own_tree, facing_tree) = (Tree::of(&own), Tree::of(&facing));
    let clarity = |count: usize| {
        [&own_tree, &facing_tree].map(|tree| tree.gap(count, unrelated, 0.5 * adjacent + 0.5)).iter().product::<f32>()
    };
    let count =
        (1..=(pictures.len() / 2).clamp(1, MAX_COLORS)).max_by(|a, b| clarity(*a).total_cmp(&clarity(*b))).unwrap_or(1);
    let (own_groups, facing_groups) = (own_tree.groups(count), facing_tree.groups(count));

    let members =
        |groups: &[u8], group| Vec::from_iter((0..groups.len()).filter(|tile| groups[*tile] == group).take(8));
    let across = |a: u8, b: u8| {
        let (owners, facers) = (members(&own_groups, a), members(&facing_groups, b));
        mean(owners.iter().flat_map(|a| facers.iter().map(|b| own[*a].distance(&facing[*b]))))
    };
    let mut pairs: Vec<_> = (0..count as u8)
        .flat_map(|a| (0..count as u8).map(move |b| (a, b)))
        .map(|(a, b)| (across(a, b), a, b))
        .collect();
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut partner = vec![None; count];
    for (distance, a, b) in pairs {
        if partner[usize::from(b)].is_none() && !partner.contains(&Some(a)) {
            if distance > (2.0 * adjacent + 2.0).max(0.9 * unrelated) {
                let [side, facing] = [side, side.opposite()].map(|side| format!("{side:?}").to_lowercase());
                let tile = members(&own_groups, a)[0] + 1;
                return Err(format!(
                    "no tile's {facing} side continues the {side} side of picture {tile}: add one, or label the tiles in Tiled"
                ));
            }
            partner[usize::from(b)] = Some(a);
        }
    }
    Ok((own_groups, facing_groups.iter().map(|group| partner[usize::from(*group)].unwrap_or(0)).collect()))
}

/// The minimum spanning tree of some lines. Cutting its longest links leaves the most distinct groups.
struct Tree {
    /// Each line after the first, with the earlier one that it hangs from and their distance.
    links: Vec<(usize, usize, f32)>,
    /// Those distances, longest first.
    lengths: Vec<f32>,
}

impl Tree {
    fn of(lines: &[Line]) -> Self {
        let mut outside: Vec<_> = (1..lines.len()).map(|line| (line, 0, lines[line].distance(&lines[0]))).collect();
        let mut links = Vec::new();
        while let Some(nearest) = (0..outside.len()).min_by(|a, b| outside[*a].2.total_cmp(&outside[*b].2)) {
            let link = outside.swap_remove(nearest);
            for other in &mut outside {
                let distance = lines[other.0].distance(&lines[link.0]);
                if distance < other.2 {
                    *other = (other.0, link.0, distance);
                }
            }
            links.push(link);
        }
        let mut lengths: Vec<_> = links.iter().map(|link| link.2).collect();
        lengths.sort_by(|a, b| b.total_cmp(a));
        Self { links, lengths }
    }

    /// How much longer the shortest link that is cut is than the longest that is kept.
    fn gap(&self, groups: usize, unrelated: f32, noise: f32) -> f32 {
        let shortest_cut = if groups == 1 { 0.5 * unrelated } else { self.lengths[groups - 2] };
        (shortest_cut + noise) / (self.lengths.get(groups - 1).unwrap_or(&0.0) + noise)
    }

    fn groups(&self, count: usize) -> Vec<u8> {
        let (mut groups, mut made) = (vec![0; self.links.len() + 1], 1);
        for &(line, parent, length) in &self.links {
            let is_cut = made < count && length >= self.lengths[count - 2];
            groups[line] = if is_cut { made as u8 } else { groups[parent] };
            made += usize::from(is_cut);
        }
        groups
    }
}
