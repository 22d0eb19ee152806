//! Each pass's time on the GPU and its work, from timestamps and pipeline statistics.

use super::{During, Gpu, Owned, Result, Statistics, Work};
use ash::vk::{self, QueryPipelineStatisticFlags as Statistic};
use std::cell::{Cell, RefCell};
use std::ffi::CStr;
use std::sync::Arc;

/// Scopes beyond this many in one frame keep their labels, and count toward the scope round them.
const MAX_SCOPES: u32 = 1024;
/// Statistics queries cannot nest or leave their command buffer, so a new one starts at each such border.
const MAX_STRETCHES: u32 = 4 * MAX_SCOPES;

/// How long one scope took, and what it did.
#[derive(Clone, Debug)]
pub struct PassTime {
    /// The scope's label.
    pub name: &'static str,
    /// How many scopes enclose it.
    pub depth: u32,
    /// From its start to its end.
    pub milliseconds: f64,
    /// The pass's dispatches, draws and barriers.
    pub work: Work,
}

/// Times the scopes of one command buffer. Keep one for each frame in flight.
pub struct Timer {
    queries: Owned<vk::QueryPool>,
    valid_bits: u32,
    scopes: RefCell<Vec<PassTime>>,
    /// The scopes that are open, outermost first.
    open: RefCell<Vec<usize>>,
    /// A statistics query cannot end inside a rendering that it began outside of, so scopes in there have none.
    pub(super) is_rendering: Cell<bool>,
    statistics: Option<Owned<vk::QueryPool>>,
    /// For each statistics query, the scopes that were open during it.
    stretches: RefCell<Vec<Vec<usize>>>,
    is_counting: Cell<bool>,
}

impl Timer {
    /// `valid_bits` is the queue family's `timestampValidBits`. If it is 0, nothing is timed.
    pub fn new(gpu: &Arc<Gpu>, valid_bits: u32) -> Result<Self> {
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2 * MAX_SCOPES);
        Ok(Self {
            // SAFETY: the create-info is complete.
            queries: Owned::new(gpu, "pass timestamps", |device| unsafe { device.create_query_pool(&info, None) })?,
            valid_bits: valid_bits.min(64),
            scopes: RefCell::default(),
            open: RefCell::default(),
            is_rendering: Cell::new(false),
            statistics: None,
            stretches: RefCell::default(),
            is_counting: Cell::new(false),
        })
    }

    /// Has it count triangles and shader invocations too.
    ///
    /// # Safety
    /// The device must have `pipelineStatisticsQuery` enabled. While a scope is open, you must not make such queries
    /// yourself, nor open or close a scope inside a rendering of your own.
    pub unsafe fn with_statistics(self) -> Result<Self> {
        let counted = Statistic::INPUT_ASSEMBLY_PRIMITIVES
            | Statistic::VERTEX_SHADER_INVOCATIONS
            | Statistic::FRAGMENT_SHADER_INVOCATIONS
            | Statistic::COMPUTE_SHADER_INVOCATIONS;
        let info = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::PIPELINE_STATISTICS)
            .pipeline_statistics(counted)
            .query_count(MAX_STRETCHES);
        // SAFETY: the create-info is complete, and the caller vouches for the feature.
        let create = |device: &ash::Device| unsafe { device.create_query_pool(&info, None) };
        Ok(Self { statistics: Some(Owned::new(self.queries.gpu(), "pass statistics", create)?), ..self })
    }

    /// The scopes of the command buffer that it last timed, in the order that they began. There are none if one of
    /// them was never closed.
    ///
    /// # Safety
    /// The command buffer that it last timed must have been submitted, and have finished.
    pub unsafe fn read(&self) -> Result<Vec<PassTime>> {
        let (mut scopes, stretches) = (self.scopes.take(), self.stretches.take());
        // A scope that was leaked never wrote its second timestamp, and waiting for that would never end.
        if scopes.is_empty() || !self.open.take().is_empty() {
            return Ok(Vec::new());
        }
        // SAFETY: every query in this range was reset and then written.
        let ticks = unsafe { results::<u64>(&self.queries, 2 * scopes.len()) }?;
        for (scope, pair) in scopes.iter_mut().zip(ticks.chunks(2)) {
            let elapsed = elapsed_ticks(pair[0], pair[1], self.valid_bits);
            scope.milliseconds = elapsed as f64 * f64::from(self.queries.gpu().limits.timestamp_period) * 1e-6;
        }
        // If the queries ran out, the counts would be too low, so none is given.
        if let Some(pool) = self.statistics.as_ref().filter(|_| stretches.len() < MAX_STRETCHES as usize) {
            // SAFETY: as above.
            for (counted, open) in unsafe { results::<Statistics>(pool, stretches.len()) }?.into_iter().zip(stretches) {
                let work = Work { statistics: Some(counted), ..Work::default() };
                open.into_iter().for_each(|scope| scopes[scope].work += work);
            }
        }
        Ok(scopes)
    }

    /// Forgets the scopes of a command buffer that was never submitted.
    pub fn forget(&self) {
        self.scopes.borrow_mut().clear();
        self.stretches.borrow_mut().clear();
        self.open.borrow_mut().clear();
    }

    pub(super) fn reset(&self, commands: vk::CommandBuffer) {
        self.forget();
        let pools = self.statistics.iter().map(|pool| (pool, MAX_STRETCHES)).chain([(&self.queries, 2 * MAX_SCOPES)]);
        for (pool, count) in pools {
            // SAFETY: the command buffer is recording, outside any rendering.
            unsafe { pool.gpu().device.cmd_reset_query_pool(commands, pool.raw(), 0, count) };
        }
    }

    /// Returns whether the scope is timed, and so must be closed.
    pub(super) fn open(&self, commands: vk::CommandBuffer, name: &'static CStr) -> bool {
        let (number, depth) = (self.scopes.borrow().len(), self.open.borrow().len() as u32);
        if self.valid_bits == 0 || number == MAX_SCOPES as usize {
            return false;
        }
        self.end_statistics(commands);
        let name = name.to_str().unwrap_or_default();
        self.scopes.borrow_mut().push(PassTime { name, depth, milliseconds: 0.0, work: Work::default() });
        self.open.borrow_mut().push(number);
        self.stamp(commands, 2 * number as u32);
        self.begin_statistics(commands);
        true
    }

    /// Closes the innermost scope.
    pub(super) fn close(&self, commands: vk::CommandBuffer) {
        let Some(number) = self.open.borrow_mut().pop() else { return };
        self.end_statistics(commands);
        self.stamp(commands, 2 * number as u32 + 1);
        self.begin_statistics(commands);
    }

    pub(super) fn count(&self, add: impl FnOnce(&mut Work)) {
        let (mut work, mut scopes) = (Work::default(), self.scopes.borrow_mut());
        add(&mut work);
        self.open.borrow().iter().for_each(|scope| scopes[*scope].work += work);
    }

    pub(super) fn begin_statistics(&self, commands: vk::CommandBuffer) {
        let (open, mut stretches) = (self.open.borrow(), self.stretches.borrow_mut());
        let query = stretches.len() as u32;
        if let Some(pool) =
            self.statistics.as_ref().filter(|_| !self.is_rendering.get() && !open.is_empty() && query < MAX_STRETCHES)
        {
            // SAFETY: the query was reset earlier in this frame, and no other of its type is active.
            unsafe { pool.gpu().device.cmd_begin_query(commands, pool.raw(), query, Default::default()) };
            stretches.push(open.clone());
            self.is_counting.set(true);
        }
    }

    pub(super) fn end_statistics(&self, commands: vk::CommandBuffer) {
        if let Some(pool) = self.statistics.as_ref().filter(|_| !self.is_rendering.get() && self.is_counting.take()) {
            // SAFETY: the query was begun in this command buffer, outside any rendering.
            unsafe { pool.gpu().device.cmd_end_query(commands, pool.raw(), self.stretches.borrow().len() as u32 - 1) };
        }
    }

    /// Both ends wait for all earlier commands, so that no pass is charged for the tail of another.
    fn stamp(&self, commands: vk::CommandBuffer, query: u32) {
        let stage = vk::PipelineStageFlags2::ALL_COMMANDS;
        // SAFETY: the query was reset earlier in this command buffer, and is written once.
        unsafe { self.queries.gpu().synchronization.cmd_write_timestamp2(commands, stage, self.queries.raw(), query) };
    }
}

/// # Safety
/// The first `count` queries must have been submitted, and `T` must be the 64-bit numbers that each gives.
unsafe fn results<T: Clone + Default>(pool: &Owned<vk::QueryPool>, count: usize) -> Result<Vec<T>> {
    let mut results = vec![T::default(); count];
    // Some drivers make results available a moment after the semaphore says that the commands have finished.
    let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
    // SAFETY: the caller vouches for the queries.
    unsafe { pool.gpu().device.get_query_pool_results(pool.raw(), 0, &mut results, flags) }.during("read queries")?;
    Ok(results)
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
