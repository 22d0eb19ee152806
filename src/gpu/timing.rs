//! GPU time per pass, from timestamp queries.

use super::{During, Gpu, Owned, Result};
use ash::vk;
use std::cell::{Cell, RefCell};
use std::ffi::CStr;
use std::sync::Arc;

/// Scopes beyond this many in one command buffer keep their labels but are not timed.
const MOST_SCOPES: u32 = 256;

/// How long one scope took.
#[derive(Clone, Debug)]
pub struct PassTime {
    /// The scope's label.
    pub name: &'static str,
    /// How many scopes enclose it.
    pub depth: u32,
    /// From its start to its end.
    pub milliseconds: f64,
}

/// Times the scopes of one command buffer. Keep one for each frame in flight.
pub struct Timer {
    queries: Owned<vk::QueryPool>,
    valid_bits: u32,
    scopes: RefCell<Vec<PassTime>>,
    depth: Cell<u32>,
}

impl Timer {
    /// `valid_bits` is the queue family's `timestampValidBits`. If it is 0, nothing is timed.
    pub fn new(gpu: &Arc<Gpu>, valid_bits: u32) -> Result<Self> {
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2 * MOST_SCOPES);
        // SAFETY: the create-info is complete.
        let queries = Owned::new(gpu, "pass timestamps", |device| unsafe { device.create_query_pool(&info, None) })?;
        Ok(Self { queries, valid_bits: valid_bits.min(64), scopes: RefCell::default(), depth: Cell::new(0) })
    }

    /// The scopes of the command buffer that it last timed, in the order that they began.
    ///
    /// # Safety
    /// That command buffer must have been submitted, and have finished.
    pub unsafe fn read(&self) -> Result<Vec<PassTime>> {
        let mut scopes = self.scopes.take();
        if scopes.is_empty() {
            return Ok(scopes);
        }
        let gpu = self.queries.gpu();
        let mut ticks = vec![0_u64; 2 * scopes.len()];
        // Some drivers make results available a moment after the semaphore says that the commands have finished.
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: every query in this range was reset and then written.
        unsafe { gpu.device.get_query_pool_results(self.queries.raw(), 0, &mut ticks, flags) }
            .during("read timestamps")?;
        for (scope, pair) in scopes.iter_mut().zip(ticks.chunks(2)) {
            let elapsed = elapsed_ticks(pair[0], pair[1], self.valid_bits);
            scope.milliseconds = elapsed as f64 * f64::from(gpu.limits.timestamp_period) * 1e-6;
        }
        Ok(scopes)
    }

    /// Forgets the scopes of a command buffer that was never submitted.
    pub fn forget(&self) {
        self.scopes.borrow_mut().clear();
    }

    pub(super) fn reset(&self, commands: vk::CommandBuffer) {
        self.forget();
        // SAFETY: the command buffer is recording, outside any rendering.
        unsafe { self.queries.gpu().device.cmd_reset_query_pool(commands, self.queries.raw(), 0, 2 * MOST_SCOPES) };
    }

    pub(super) fn open(&self, commands: vk::CommandBuffer, name: &'static CStr) -> Option<u32> {
        let mut scopes = self.scopes.borrow_mut();
        let slot = scopes.len() as u32;
        if self.valid_bits == 0 || slot == MOST_SCOPES {
            return None;
        }
        let depth = self.depth.replace(self.depth.get() + 1);
        scopes.push(PassTime { name: name.to_str().unwrap_or_default(), depth, milliseconds: 0.0 });
        self.stamp(commands, 2 * slot);
        Some(slot)
    }

    pub(super) fn close(&self, commands: vk::CommandBuffer, slot: u32) {
        self.depth.set(self.depth.get() - 1);
        self.stamp(commands, 2 * slot + 1);
    }

    /// Both ends wait for all earlier commands, so that no pass is charged for the tail of another.
    fn stamp(&self, commands: vk::CommandBuffer, query: u32) {
        let stage = vk::PipelineStageFlags2::ALL_COMMANDS;
        // SAFETY: the query was reset earlier in this command buffer, and is written once.
        unsafe { self.queries.gpu().synchronization.cmd_write_timestamp2(commands, stage, self.queries.raw(), query) };
    }
}

/// The counter may wrap. A timestamp of zero was never taken, and an end before its start is no time at all.
fn elapsed_ticks(start: u64, end: u64, valid_bits: u32) -> u64 {
    let most = u64::MAX >> (64 - valid_bits);
    let elapsed = end.wrapping_sub(start) & most;
    if start == 0 || end == 0 || elapsed > most / 2 { 0 } else { elapsed }
}

#[cfg(test)]
mod tests {
    use super::elapsed_ticks;

    #[test]
    fn a_counter_may_wrap_but_a_missing_or_earlier_timestamp_is_no_time() {
        assert_eq!([elapsed_ticks(5, 12, 64), elapsed_ticks((1 << 36) - 3, 4, 36)], [7, 7]);
        assert_eq!([elapsed_ticks(900, 0, 64), elapsed_ticks(0, 900, 64), elapsed_ticks(900, 899, 36)], [0; 3]);
    }
}
