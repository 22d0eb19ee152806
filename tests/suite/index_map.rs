//! The GPU's index map.

use crate::support::{combinations, minimal_labels, noisy_set, with_gpu};
use glam::{I64Vec2, IVec2, UVec2};
use tilemist::host::lay;
use tilemist::random::Random;
use tilemist::tiles::{Grid, Labels, Rule, Tile, TileSet};
use tilemist::wang::{IndexMap, Region};

const SIZE: UVec2 = UVec2::new(40, 27);

fn region(x: i64, y: i64) -> Region {
    Region { corner: I64Vec2::new(x, y), size: SIZE }
}

fn complete_sets() -> Vec<TileSet> {
    let edges = [[2, 2, 2, 2], [3, 2, 3, 2], [1, 5, 1, 5], [4, 4, 4, 4]]
        .map(|counts| noisy_set(combinations(counts).map(Labels::of_edges), 1));
    let corners = [2, 3, 4].map(|colors| noisy_set(combinations([colors; 4]).map(Labels::of_corners), 1));
    let variants = noisy_set(combinations([2; 4]).chain(combinations([2; 4])).map(Labels::of_edges), 1);
    edges.into_iter().chain(corners).chain([variants]).map(Result::unwrap).collect()
}

#[test]
fn complete_sets_are_laid_as_the_cpu_lays_them_anywhere_in_i32() {
    with_gpu(|rig| {
        for set in complete_sets() {
            let Rule::Complete(shape) = *set.rule() else { panic!("a complete set was not recognised") };
            for corner in [IVec2::new(-13, -9), IVec2::MIN, IVec2::MAX - 20] {
                let laid = lay(&mut rig.queue, &set, Region { corner: corner.as_i64vec2(), size: SIZE }, 77).unwrap();
                assert_eq!(laid, Grid::from_fn(SIZE, |cell| shape.tile_at(corner.wrapping_add_unsigned(cell), 77)));
                assert!(set.is_legal(&laid));
            }
        }
    });
}

#[test]
fn a_complete_sets_atlas_holds_each_tile_once_and_wraps_legally() {
    for set in complete_sets() {
        let packing = set.packing();
        let mut tiles = packing.tiles.clone();
        tiles.sort();
        assert_eq!(tiles, Vec::from_iter(0..set.tiles().len() as u32));
        assert!(
            set.is_legal(&Grid::from_fn(packing.size + 1, |cell| packing[cell % packing.size])),
            "{:?}",
            set.rule()
        );
    }
}

#[test]
fn only_what_comes_into_the_map_is_laid_again() {
    with_gpu(|rig| {
        for set in [complete_sets().remove(0), noisy_set(minimal_labels(), 1).unwrap()] {
            let mut map = rig.queue.run(|commands| IndexMap::new(commands, &set, 64)).unwrap();
            let moves = [
                ([0, 0], 5, 64 * 64),
                ([1, -1], 5, 0),
                ([4, 0], 5, 4 * 64),
                ([-4, 4], 5, 8 * 64 + 4 * 56),
                ([-4, 4], 6, 64 * 64),
            ];
            for (cell, seed, expected) in moves {
                let (regions, copy) = rig
                    .queue
                    .run(|commands| Ok((map.follow(commands, cell.into(), seed)?, map.read_back(commands)?)))
                    .unwrap();
                assert_eq!(regions.iter().map(|region| region.size.element_product()).sum::<u32>(), expected);
                let whole = Region { corner: map.corner(), size: UVec2::splat(64) };
                assert_eq!(map.read(&copy, whole).unwrap(), lay(&mut rig.queue, &set, whole, seed).unwrap());
            }
        }
    });
}

#[test]
fn a_minimal_set_is_endless_even_and_the_same_from_anywhere() {
    with_gpu(|rig| {
        let set = noisy_set(minimal_labels(), 1).unwrap();
        let mut laid = |x, y| lay(&mut rig.queue, &set, region(x, y), 1).unwrap();
        let (home, beside) = (laid(2_000_000_000, -7), laid(2_000_000_005, -4));
        assert!(set.is_legal(&home));
        assert!(Grid::cells(SIZE - 5).all(|cell| beside[cell] == home[cell + UVec2::new(5, 3)]));
        assert!((0..8).all(|tile| (90..190).contains(&home.tiles.iter().filter(|laid| **laid == tile).count())));
        // Every period that the starting tiling could have divides this shift.
        let far = laid(2_000_000_000 + 720_720, -7);
        assert!(home.tiles.iter().zip(&far.tiles).filter(|(a, b)| a == b).count() < home.tiles.len() / 5);
    });
}

#[test]
fn probabilities_are_followed() {
    with_gpu(|rig| {
        let mut tiles: Vec<Tile> = noisy_set([Labels::default(); 2], 1).unwrap().tiles().to_vec();
        tiles[1].weight = 9.0;
        let set = TileSet::new(tiles).unwrap();
        let laid = lay(&mut rig.queue, &set, region(0, 0), 0).unwrap();
        let rare = laid.tiles.iter().filter(|tile| set.tiles()[**tile as usize].weight == 1.0).count();
        assert!((75..145).contains(&rare), "{rare} of 1080");
    });
}

#[test]
fn random_sets_are_laid_legally_or_refused_with_a_missing_tile() {
    with_gpu(|rig| {
        let (mut laid, mut refused) = (0, 0);
        for seed in 0..36 {
            let mut random = Random::new(seed, 0);
            let count = 3 + random.below(30);
            let mut colors = |count: usize| [0; 4].map(|_| random.below(count) as u8);
            let [edges, corners] = [[3, 1], [1, 2], [2, 2]][seed as usize % 3];
            match noisy_set((0..count).map(|_| Labels { edges: colors(edges), corners: colors(corners) }), 1) {
                Ok(set) => {
                    let region = set.finite_side().map_or(region(-20, 1 << 30), |side| Region {
                        corner: I64Vec2::ZERO,
                        size: UVec2::splat(side),
                    });
                    assert!(set.is_legal(&lay(&mut rig.queue, &set, region, seed as u32).unwrap()), "seed {seed}");
                    laid += 1;
                }
                Err(message) => {
                    assert!(message.contains("add a tile"), "{message}");
                    refused += 1;
                }
            }
        }
        assert!(laid > 10 && refused > 2, "{laid} laid, {refused} refused");
    });
}

#[test]
fn a_set_that_is_not_endless_states_its_size() {
    // A counter: each row's colour is one more than the last, so no more than 20 rows can follow each other.
    let set = noisy_set((0..20).map(|row| Labels::of_edges([row, 0, row + 1, 0])), 1).unwrap();
    assert_eq!(set.finite_side(), Some(16));
    with_gpu(|rig| assert!(lay(&mut rig.queue, &set, region(0, 0), 0).unwrap_err().to_string().contains("16x16")));
}

#[test]
fn misuse_of_an_index_map_is_an_error() {
    let set = noisy_set(minimal_labels(), 4).unwrap();
    with_gpu(|rig| {
        let mut map = rig.queue.run(|commands| IndexMap::new(commands, &set, 16)).unwrap();
        for cell in [I64Vec2::MIN, I64Vec2::MAX] {
            assert!(rig.queue.run(|commands| map.follow(commands, cell, 0)).is_err());
        }
        let copy = rig.queue.run(|commands| map.read_back(commands)).unwrap();
        assert!(copy.read::<()>().is_err() && copy.read::<u32>().is_ok());
        with_gpu(|other| {
            let refusal = other.queue.run(|commands| map.follow(commands, I64Vec2::ZERO, 0)).unwrap_err();
            assert!(refusal.to_string().contains("another device"), "{refusal}");
        });
    });
}
