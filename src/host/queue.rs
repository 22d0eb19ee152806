//! Submitting frames, paced by one timeline semaphore.

use super::{Adapter, Instance, Result, Surface};
use crate::gpu::{self, CommandChain, Commands, Division, During, Gpu, Owned, PassTime, SUBMISSION_BUDGET, Timer};
use ash::vk::{self, PipelineStageFlags2 as Stage};
use std::path::Path;
use std::sync::Arc;

/// The CPU records one frame while the GPU draws the one before.
pub(super) const FRAMES_IN_FLIGHT: usize = 2;

/// What one frame in flight has to itself.
struct Slot {
    chain: CommandChain,
    timer: Timer,
}

/// The binary semaphores that tie a frame to a swapchain image.
#[derive(Clone, Copy)]
pub(super) struct Presentation {
    pub acquired: vk::Semaphore,
    pub drawn: vk::Semaphore,
}

/// A device and its one queue. Dropping it waits for the device, which lives on until its last resource is dropped.
pub struct Queue {
    gpu: Arc<Gpu>,
    adapter: Adapter,
    raw: vk::Queue,
    /// Reaches a frame's number when that frame has finished.
    timeline: Owned<vk::Semaphore>,
    slots: Vec<Slot>,
    submitted: u64,
    /// The surface that it was opened for.
    pub(super) surface: Option<u64>,
    times: Vec<PassTime>,
    /// How headless frames are divided.
    pub(super) division: Division,
}

impl Queue {
    /// Opens the best device that `wanted` matches: see [`Adapter::choose`]. With a surface, it can present.
    pub fn open(
        instance: &Arc<Instance>,
        surface: Option<&Surface>,
        wanted: Option<&str>,
        cache_folder: Option<&Path>,
    ) -> Result<Self> {
        let adapter = Adapter::choose(&Adapter::list(instance, surface)?, wanted)?.clone();
        let gpu = super::device::open(instance, &adapter, surface.is_some(), cache_folder)?;
        let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let timeline_info = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
        // SAFETY: the device was made with this queue and with timeline semaphores.
        let (raw, timeline) = unsafe {
            let timeline = Owned::new(&gpu, "frame timeline", |device| device.create_semaphore(&timeline_info, None))?;
            (gpu.device.get_device_queue(adapter.queue_family, 0), timeline)
        };
        let slots = (0..FRAMES_IN_FLIGHT).map(|_| Slot::new(&gpu, &adapter)).collect::<gpu::Result<_>>()?;
        Ok(Self {
            gpu,
            adapter,
            raw,
            timeline,
            slots,
            submitted: 0,
            surface: surface.map(|surface| surface.serial),
            times: Vec::new(),
            division: Division::ByWork(SUBMISSION_BUDGET),
        })
    }

    /// Has `record` fill a command buffer, and submits it. It waits only for the frame before last.
    /// What `record` managed is submitted even if it fails, and what it drops lives until the frame has finished.
    pub fn submit<T>(&mut self, record: impl FnOnce(&Commands) -> gpu::Result<T>) -> gpu::Result<T> {
        self.submit_frame(Division::Whole, None, |commands, _| record(commands))?
    }

    /// As [`submit`](Self::submit), and then waits for it to finish.
    pub fn run<T>(&mut self, record: impl FnOnce(&Commands) -> gpu::Result<T>) -> gpu::Result<T> {
        let result = self.submit(record)?;
        self.finish()?;
        Ok(result)
    }

    /// Waits for every frame, and frees all that has been dropped.
    pub fn finish(&mut self) -> gpu::Result<()> {
        // In turn, so that the times of neither frame are passed over.
        self.wait_for(self.submitted.saturating_sub(1))?;
        self.wait_for(self.submitted)?;
        // SAFETY: no frame is running, and none is waiting to be submitted.
        unsafe { self.gpu.destroy_retired() };
        Ok(())
    }

    /// The passes of the last frame that was waited for.
    pub fn times(&self) -> &[PassTime] {
        &self.times
    }

    /// From the next frame on, [`times`](Self::times) also counts triangles and shader invocations, if the device can.
    /// It waits for every frame.
    ///
    /// # Safety
    /// What is recorded must keep to [`Timer::with_statistics`]. All of this library's own passes do.
    pub unsafe fn collect_statistics(&mut self) -> gpu::Result<()> {
        self.finish()?;
        for slot in self.slots.iter_mut().filter(|_| self.adapter.has_statistics) {
            // SAFETY: the device was made with the feature, and the caller vouches for the rest.
            slot.timer = unsafe { Timer::new(&self.gpu, self.adapter.timestamp_bits)?.with_statistics() }?;
        }
        Ok(())
    }

    /// Whether a long [`Headless`](super::Headless) frame is cut into several submissions, as it is by default. That
    /// keeps each well within the two seconds after which Windows resets a GPU, but the gaps add to the frame's time.
    pub fn split_long_frames(&mut self, splits: bool) {
        self.division = if splits { Division::ByWork(SUBMISSION_BUDGET) } else { Division::Whole };
    }

    /// The device's wrapper. The queue calls its `begin_frame`, so you must not.
    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }

    /// Which device it is.
    pub fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    pub(super) fn raw(&self) -> vk::Queue {
        self.raw
    }

    /// Waits until the next frame's resources are free, and returns which of the slots it will use.
    pub(super) fn wait_for_slot(&mut self) -> gpu::Result<usize> {
        let frame = self.submitted + 1;
        self.wait_for(frame.saturating_sub(FRAMES_IN_FLIGHT as u64))?;
        Ok(frame as usize % FRAMES_IN_FLIGHT)
    }

    /// The outer result is that of submitting, and the inner that of `record`. Whatever `record` managed is submitted
    /// even if it failed, since the resources that it made count on those commands. For `Division::Presented`, it must
    /// move on to the chain's second buffer, which alone waits for the window's image.
    pub(super) fn submit_frame<T>(
        &mut self,
        division: Division,
        presentation: Option<Presentation>,
        record: impl FnOnce(&Commands, &CommandChain) -> T,
    ) -> gpu::Result<T> {
        let index = self.wait_for_slot()?;
        let (slot, frame) = (&self.slots[index], self.submitted + 1);
        // SAFETY: the frame that last used this slot has finished, and so have all before it. The buffers are submitted
        // in order.
        let commands = unsafe {
            self.gpu.begin_frame(frame, (frame + 1).saturating_sub(FRAMES_IN_FLIGHT as u64));
            slot.chain.begin(division)?;
            Commands::of_chain(&self.gpu, &slot.chain).timed(&slot.timer)
        };
        let recorded = record(&commands, &slot.chain);
        // Timestamps that were never submitted must never be asked for.
        self.end_and_submit(&slot.chain.buffers(), frame, presentation).inspect_err(|_| slot.timer.forget())?;
        self.submitted = frame;
        Ok(recorded)
    }

    fn end_and_submit(
        &self,
        buffers: &[vk::CommandBuffer],
        frame: u64,
        window: Option<Presentation>,
    ) -> gpu::Result<()> {
        let at = |stage, semaphore| vk::SemaphoreSubmitInfo::default().stage_mask(stage).semaphore(semaphore);
        let waits = Vec::from_iter(window.map(|window| at(Stage::COLOR_ATTACHMENT_OUTPUT, window.acquired)));
        let mut signals = vec![at(Stage::ALL_COMMANDS, self.timeline.raw()).value(frame)];
        signals.extend(window.map(|window| at(Stage::COLOR_ATTACHMENT_OUTPUT, window.drawn)));
        for raw in buffers {
            // SAFETY: the buffer is recording.
            unsafe { self.gpu.device.end_command_buffer(*raw) }.during("end a command buffer")?;
        }
        // Each is a submission of its own, since a driver may join the batches of one.
        for (index, raw) in buffers.iter().enumerate() {
            let own = [vk::CommandBufferSubmitInfo::default().command_buffer(*raw)];
            let mut batch = vk::SubmitInfo2::default().command_buffer_infos(&own);
            // A wait holds up that stage in all of its batch, which would include the surface pass.
            if index + 1 == buffers.len() {
                batch = batch.wait_semaphore_infos(&waits).signal_semaphore_infos(&signals);
            }
            // SAFETY: the caller's `&mut self` keeps the queue to this thread.
            unsafe {
                let submitted = self.gpu.synchronization.queue_submit2(self.raw, &[batch], vk::Fence::null());
                // The timeline will never tell when the buffers before this one have finished.
                submitted.inspect_err(|_| _ = self.gpu.device.device_wait_idle()).during("submit a frame")?;
            }
        }
        Ok(())
    }

    fn wait_for(&mut self, frame: u64) -> gpu::Result<()> {
        let (semaphores, values) = ([self.timeline.raw()], [frame]);
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: a frame with this number has been submitted, or it is 0.
        unsafe { self.gpu.device.wait_semaphores(&info, u64::MAX) }.during("wait for a frame")?;
        // SAFETY: the frame that this timer timed has just been waited for.
        let times = unsafe { self.slots[frame as usize % FRAMES_IN_FLIGHT].timer.read() }?;
        if !times.is_empty() {
            self.times = times;
        }
        Ok(())
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // SAFETY: `&mut self` keeps the queue to this thread. If the device is lost, its work has ended anyway.
        let _ = unsafe { self.gpu.device.device_wait_idle() };
    }
}

impl Slot {
    fn new(gpu: &Arc<Gpu>, adapter: &Adapter) -> gpu::Result<Self> {
        Ok(Self {
            chain: CommandChain::new(gpu, adapter.queue_family)?,
            timer: Timer::new(gpu, adapter.timestamp_bits)?,
        })
    }
}
