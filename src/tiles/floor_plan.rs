//! A tile set read as a floor plan: where its walls, torches and mists are.

use super::{Complete, Grid, Picture, Rule, Texel, TileSet};
use glam::{DVec2, I64Vec2, UVec2, Vec2};

/// The most rectangles that one tile's walls may need.
pub const MAX_WALLS: usize = 48;

/// A rectangle within a tile, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    /// Its top left.
    pub low: Vec2,
    /// Its bottom right.
    pub high: Vec2,
}

/// What one tile holds.
#[derive(Clone, Debug)]
pub struct Room {
    /// Texels that look like the tile's top left corner.
    pub walls: Vec<Area>,
    /// The middles of orange patches.
    pub torches: Vec<Vec2>,
    /// The bounds of its blue texels.
    pub mist: Option<Area>,
}

/// An endless plan. Places in it are in tiles.
#[derive(Clone, Debug)]
pub struct FloorPlan {
    /// For each tile of the set.
    pub rooms: Vec<Room>,
    shape: Complete,
}

impl FloorPlan {
    /// Reads a set as a plan, or says why it cannot be one.
    pub fn of(set: &TileSet) -> Result<Self, String> {
        let Rule::Complete(shape) = *set.rule() else {
            return Err("cannot be a dungeon's plan, which takes a complete set".into());
        };
        let wall_color = set.tiles()[0].picture[UVec2::ZERO].light();
        let room = |picture: &Picture| {
            let warmth = |texel: &Texel| texel.light().x - texel.light().z;
            let is_wall = |texel: &Texel| texel.light().distance(wall_color) < 0.15;
            let walls = areas(picture, is_wall);
            let torches = areas(picture, |texel| !is_wall(texel) && warmth(texel) > 0.7);
            let mists = areas(picture, |texel| !is_wall(texel) && warmth(texel) < -0.3);
            let mist = mists.into_iter().reduce(|a, b| Area { low: a.low.min(b.low), high: a.high.max(b.high) });
            let simple = walls.len() <= MAX_WALLS && torches.len() <= 4;
            simple.then(|| Room {
                walls,
                torches: torches.iter().map(|area| area.low.midpoint(area.high)).collect(),
                mist,
            })
        };
        let rooms = set.tiles().iter().map(|tile| room(&tile.picture)).collect::<Option<_>>();
        let too_intricate = || {
            format!(
                "is too intricate for a dungeon's plan: a tile may have {MAX_WALLS} rectangles of wall and 4 torches"
            )
        };
        Ok(Self { rooms: rooms.ok_or_else(too_intricate)?, shape })
    }

    /// The room in a cell.
    pub fn room(&self, cell: I64Vec2, seed: u32) -> &Room {
        &self.rooms[self.shape.tile_at(cell.as_ivec2(), seed) as usize]
    }

    /// Whether a square reaching `margin` each way from `place` touches a wall.
    pub fn is_blocked(&self, place: DVec2, margin: f64, seed: u32) -> bool {
        let (low, high) = (place - margin, place + margin);
        [low, high, low.with_x(high.x), low.with_y(high.y)].into_iter().any(|corner| {
            let (low, high) = ((low - corner.floor()).as_vec2(), (high - corner.floor()).as_vec2());
            self.room(corner.floor().as_i64vec2(), seed)
                .walls
                .iter()
                .any(|wall| low.cmplt(wall.high).all() && high.cmpgt(wall.low).all())
        })
    }

    /// The nearest place within two cells that is not blocked, if there is one.
    pub fn nearest_floor(&self, place: DVec2, margin: f64, seed: u32) -> Option<DVec2> {
        let around = Grid::cells(UVec2::splat(129)).map(|step| place + (step.as_dvec2() - 64.0) / 32.0);
        around
            .filter(|other| !self.is_blocked(*other, margin, seed))
            .min_by(|a, b| a.distance(place).total_cmp(&b.distance(place)))
    }
}

/// Covers the texels that `belongs` picks: each row's runs, merged downward while they stay the same.
fn areas(picture: &Picture, belongs: impl Fn(&Texel) -> bool) -> Vec<Area> {
    let (size, mut found) = (picture.size(), Vec::<(UVec2, UVec2)>::new());
    for (row, y) in picture.texels().chunks(size.x as usize).zip(0..) {
        let mut x = 0;
        for run in row.chunk_by(|a, b| belongs(a) == belongs(b)) {
            let end = x + run.len() as u32;
            // One more than the limit is enough to refuse a picture that is no plan.
            if belongs(&run[0]) && found.len() <= MAX_WALLS {
                match found.iter_mut().find(|(low, high)| low.x == x && *high == UVec2::new(end, y)) {
                    Some((_, high)) => high.y += 1,
                    None => found.push((UVec2::new(x, y), UVec2::new(end, y + 1))),
                }
            }
            x = end;
        }
    }
    found
        .into_iter()
        .map(|(low, high)| Area { low: low.as_vec2() / size.as_vec2(), high: high.as_vec2() / size.as_vec2() })
        .collect()
}
