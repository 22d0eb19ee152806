//! A plain ash program that textures its own geometry with Wang tiles. Its shader is shaders/examples/wang.frag.
//!
//!     cargo run --no-default-features --example embed_wang [PICTURE.png]

mod plain_ash;

use ash::vk;
use plain_ash::{COLOR, Engine, Result, SIZE};
use tilemist::gpu::{BorrowedDevice, Commands, Gpu, Requirements};
use tilemist::tiles::TileSet;
use tilemist::wang::{Sampling, Tiling};

fn main() -> Result<()> {
    // SAFETY: the device has tilemist's requirements, and is idle before anything of tilemist's is dropped.
    unsafe {
        let mut features = Requirements::features();
        let mut engine = Engine::new(&Requirements::EXTENSIONS, &mut features.chain())?;
        let gpu = Gpu::new(BorrowedDevice::new(&engine.instance, engine.physical_device, &engine.device))?;
        engine.next_frame()?;
        let commands = Commands::new(&gpu, engine.commands);

        // Once:
        let tiles = TileSet::from_atlas(image::load_from_memory(include_bytes!("../assets/files/garden.png"))?, None)?;
        let mut tiling = Tiling::new(&commands, &tiles, Sampling::default())?;
        // Every frame, with the cell that the camera is over and a seed:
        tiling.follow(&commands, glam::I64Vec2::new(6, 26), 7)?;

        let (color, set) = (engine.target(COLOR, vk::ImageViewType::TYPE_2D, SIZE)?, tiling.descriptor_set());
        let floor =
            engine.pipeline(&[spirv!("wang.vert"), spirv!("wang.frag")], &[set.layout()], vk::Format::UNDEFINED)?;
        engine.render(Some(color), None, vk::AttachmentLoadOp::CLEAR, || engine.draw(floor, &[set.raw()], &[], 6));
        engine.finish(color)
    }
}
