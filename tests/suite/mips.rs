//! Mip chains against a CPU filter.

use crate::support::{noise, with_gpu};
use glam::UVec2;
use tilemist::color::{to_byte, to_linear};
use tilemist::gpu::{Encoding, State, TextureLoader};
use tilemist::tiles::Grid;

/// Each old texel is cut into as many parts as there are new ones, so that the parts share out evenly.
fn shrink(level: &[[u8; 4]], from: UVec2, to: UVec2, encoding: Encoding) -> Vec<[u8; 4]> {
    let channel = |texel: UVec2, channel: usize| {
        let is_color = encoding == Encoding::Srgb && channel < 3;
        let parts = Grid::cells(from)
            .map(|part| (texel * from + part) / to)
            .map(|old| level[(old.y * from.x + old.x) as usize][channel]);
        let mean = crate::support::mean(parts.map(|byte| if is_color { to_linear(byte) } else { f32::from(byte) }));
        if is_color { to_byte(mean) } else { mean.round() as u8 }
    };
    Grid::cells(to).map(|texel| [0, 1, 2, 3].map(|index| channel(texel, index))).collect()
}

#[test]
fn every_level_of_every_layer_is_the_area_mean_of_the_one_above() {
    with_gpu(|rig| {
        let loader = TextureLoader::new(rig.queue.gpu()).unwrap();
        let sizes = [[32, 32], [16, 2], [5, 5], [37, 21], [1, 9], [12, 20]].map(UVec2::from);
        for (size, encoding) in sizes.into_iter().flat_map(|size| [(size, Encoding::Srgb), (size, Encoding::Linear)]) {
            let layers = [0, 1, 2].map(|seed| noise(size, seed).rgba(|texel| texel.color));
            let image = rig.queue.run(|commands| loader.load(commands, "test", &layers.each_ref(), encoding)).unwrap();
            assert_eq!(image.info().size(image.info().levels - 1), UVec2::ONE);
            let mut read = |level| {
                // SAFETY: a texture with mips can be a transfer's source, and is left in this state.
                let copy = rig.queue.run(|commands| unsafe { image.read_back(commands, State::ShaderRead, level) });
                copy.unwrap().read::<[u8; 4]>().unwrap()
            };
            assert_eq!(read(0).as_flattened(), layers.map(|layer| layer.into_raw()).concat());
            for level in 1..image.info().levels {
                let (from, to) = (image.info().size(level - 1), image.info().size(level));
                let expected: Vec<_> = read(level - 1)
                    .chunks(from.element_product() as usize)
                    .flat_map(|layer| shrink(layer, from, to, encoding))
                    .collect();
                let worst =
                    read(level).as_flattened().iter().zip(expected.as_flattened()).map(|(a, b)| a.abs_diff(*b)).max();
                assert!(worst <= Some(1), "{size} {encoding:?} level {level} is off by {worst:?}");
            }
        }
    });
}
