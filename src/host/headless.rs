//! Frames and tilings with no window, read back to the CPU.

use super::Queue;
use crate::gpu::{Error, Image, ImageInfo, Result, State, made_once};
use crate::render::{Output, Renderer, Shot};
use crate::tiles::{Grid, TileSet};
use crate::wang::{IndexMap, Region};
use ash::vk;
use half::f16;
use image::{Rgb32FImage, RgbImage};

/// The most cells each way that can be laid at once.
pub const MOST_CELLS: u32 = 4096;

/// A renderer with an image of its own to draw into.
#[derive(Default)]
pub struct Headless {
    renderer: Option<Renderer>,
    target: Option<Image>,
}

impl Headless {
    /// Submits a frame without waiting for it or reading it.
    pub fn draw(&mut self, queue: &mut Queue, shot: &Shot) -> Result<()> {
        self.target.take_if(|target| target.size() != shot.size);
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC;
        let info = ImageInfo::flat(vk::Format::R8G8B8A8_UNORM, shot.size, usage);
        let target = made_once(&mut self.target, || Image::new(queue.gpu(), "headless target", info))?;
        queue.submit(|commands| {
            let renderer = made_once(&mut self.renderer, || Renderer::new(commands))?;
            commands.discard(&[target], State::ColorTarget, State::ColorTarget);
            renderer.frame(commands, shot, Output { view: target.view(), format: info.format, size: shot.size })
        })
    }

    /// The finished picture, as the window would show it.
    pub fn picture(&mut self, queue: &mut Queue, shot: &Shot) -> Result<RgbImage> {
        self.draw(queue, shot)?;
        let texels: Vec<[u8; 4]> = read(queue, self.target.as_ref(), State::ColorTarget)?;
        let bytes = texels.into_iter().flat_map(|[red, green, blue, _]| [red, green, blue]);
        Ok(RgbImage::from_raw(shot.size.x, shot.size.y, bytes.collect()).unwrap_or_default())
    }

    /// Linear radiance, before exposure, tone mapping and dither.
    pub fn radiance(&mut self, queue: &mut Queue, shot: &Shot) -> Result<Rgb32FImage> {
        self.draw(queue, shot)?;
        let texels: Vec<[f16; 4]> =
            read(queue, self.renderer.as_ref().and_then(Renderer::radiance), State::ShaderRead)?;
        let scale = shot.radiance_scale();
        let values =
            texels.into_iter().flat_map(|[red, green, blue, _]| [red, green, blue]).map(|value| value.to_f32() / scale);
        Ok(Rgb32FImage::from_raw(shot.size.x, shot.size.y, values.collect()).unwrap_or_default())
    }
}

fn read<T: bytemuck::Pod>(queue: &mut Queue, image: Option<&Image>, state: State) -> Result<Vec<T>> {
    let image = image.ok_or_else(|| Error::Unsupported("no frame has been drawn".into()))?;
    Ok(queue.run(|commands| image.read_back(commands, state, 0))?.read())
}

/// The tiles of `region`, as the GPU's index map lays them.
pub fn lay(queue: &mut Queue, tiles: &TileSet, region: Region, seed: u32) -> Result<Grid> {
    let (size, end) = (region.size, region.corner + region.size.as_i64vec2());
    if size.min_element() == 0 || size.max_element() > MOST_CELLS {
        return Err(Error::Unsupported(format!(
            "cannot lay {}x{} tiles: the limit is 1 to {MOST_CELLS} each way",
            size.x, size.y
        )));
    }
    if let Some(side) =
        tiles.finite_side().filter(|side| region.corner.min_element() < 0 || end.max_element() > (*side).into())
    {
        return Err(Error::Unsupported(format!("this set is not endless: its map is {side}x{side} tiles, from 0,0")));
    }
    let (map, copy) = queue.run(|commands| {
        let mut map = IndexMap::new(commands, tiles, size.max_element().next_power_of_two())?;
        map.cover(commands, region.corner, seed);
        let copy = map.read_back(commands)?;
        Ok((map, copy))
    })?;
    Ok(map.read(&copy, region))
}
