//! A command buffer that is being recorded, and the scope that labels and times each pass.

use super::{Gpu, Timer};
use ash::vk;
use std::cell::{Cell, RefCell};
use std::ffi::CStr;
use std::sync::Arc;

/// A command buffer that someone else began, and will end and submit.
///
/// Recording through it changes the bound pipeline, descriptor sets, push constants, vertex and index buffers,
/// viewport and scissor. Bind your own again afterwards.
#[derive(Clone, Copy)]
pub struct Commands<'a> {
    gpu: &'a Arc<Gpu>,
    raw: vk::CommandBuffer,
    timer: Option<&'a Timer>,
    sequel: Option<&'a Sequel>,
}

/// A second command buffer, which is submitted straight after the first. Only it waits for the window's image.
pub(crate) struct Sequel {
    raw: vk::CommandBuffer,
    has_begun: Cell<bool>,
    open_labels: RefCell<Vec<&'static CStr>>,
}

impl Sequel {
    pub fn new(raw: vk::CommandBuffer) -> Self {
        Self { raw, has_begun: false.into(), open_labels: RefCell::default() }
    }
}

impl<'a> Commands<'a> {
    /// Borrows a command buffer.
    ///
    /// # Safety
    /// `raw` must be a primary command buffer of the `Gpu`'s device, recording and outside any rendering
    /// whenever the library is given it. Command buffers must go to one graphics and compute queue, all
    /// of them, in the order that they were recorded: a pass relies on what earlier ones left behind.
    pub unsafe fn new(gpu: &'a Arc<Gpu>, raw: vk::CommandBuffer) -> Self {
        Self { gpu, raw, timer: None, sequel: None }
    }

    /// # Safety
    /// The sequel must be as `new` asks of a command buffer.
    pub(crate) unsafe fn with_sequel(self, sequel: &'a Sequel) -> Self {
        Self { sequel: Some(sequel), ..self }
    }

    /// All that is recorded from here on may draw into the frame's output, and so goes into the sequel if there is one.
    pub(crate) fn wait_for_output(&self) {
        let Some(sequel) = self.sequel.filter(|sequel| !sequel.has_begun.get()) else { return };
        // A label may span two command buffers, but that corrupts the memory of Mesa 22.3's drivers.
        let labels = sequel.open_labels.borrow().clone();
        labels.iter().for_each(|_| self.end_label());
        sequel.has_begun.set(true);
        labels.into_iter().for_each(|name| self.begin_label(name));
    }

    fn begin_label(&self, name: &'static CStr) {
        self.sequel.iter().for_each(|sequel| sequel.open_labels.borrow_mut().push(name));
        if let Some(debug) = &self.gpu.debug {
            // SAFETY: the command buffer is recording.
            unsafe {
                debug.cmd_begin_debug_utils_label(self.raw(), &vk::DebugUtilsLabelEXT::default().label_name(name))
            };
        }
    }

    fn end_label(&self) {
        self.sequel.and_then(|sequel| sequel.open_labels.borrow_mut().pop());
        if let Some(debug) = &self.gpu.debug {
            // SAFETY: it was begun in this command buffer.
            unsafe { debug.cmd_end_debug_utils_label(self.raw()) };
        }
    }

    /// Times every scope from here on with `timer`.
    ///
    /// # Safety
    /// The timer must be of the same device, and its last use must have finished.
    pub unsafe fn timed(self, timer: &'a Timer) -> Self {
        timer.reset(self.raw());
        Self { timer: Some(timer), ..self }
    }

    /// Opens a pass: a debug label and a pair of timestamps, closed when the result is dropped. Scopes nest.
    pub fn scope(&self, name: &'static CStr) -> Scope<'a> {
        self.begin_label(name);
        Scope { commands: *self, slot: self.timer.and_then(|timer| timer.open(self.raw(), name)) }
    }

    /// The device's wrapper, for making resources that these commands will use.
    pub fn gpu(&self) -> &'a Arc<Gpu> {
        self.gpu
    }

    /// Mixing the objects of two devices would be undefined behaviour, so it is a panic.
    pub(super) fn assert_owns(&self, gpu: &Arc<Gpu>) {
        assert!(Arc::ptr_eq(self.gpu, gpu), "these commands are for another device");
    }

    /// The device that the command buffer belongs to.
    pub fn device(&self) -> &'a ash::Device {
        &self.gpu.device
    }

    /// The handle, for recording commands of your own. Do not end, reset or submit it through this. Ask for it again after
    /// anything has been drawn into an [`Output`](super::Output), from where on a window's frame has another.
    pub fn raw(&self) -> vk::CommandBuffer {
        self.sequel.filter(|sequel| sequel.has_begun.get()).map_or(self.raw, |sequel| sequel.raw)
    }
}

/// An open pass; see [`Commands::scope`].
#[must_use = "the pass ends when this is dropped"]
pub struct Scope<'a> {
    commands: Commands<'a>,
    slot: Option<u32>,
}

impl Drop for Scope<'_> {
    fn drop(&mut self) {
        if let (Some(timer), Some(slot)) = (self.commands.timer, self.slot) {
            timer.close(self.commands.raw(), slot);
        }
        self.commands.end_label();
    }
}
