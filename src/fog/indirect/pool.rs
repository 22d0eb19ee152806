//! Hands out runs of an image's texels.

use std::ops::Range;

pub(super) struct Pool {
    /// In order, and never touching.
    free: Vec<Range<u32>>,
}

impl Pool {
    pub fn new(size: u32) -> Self {
        Self { free: Vec::from_iter(std::iter::once(0..size)) }
    }

    pub fn has_room(&self, length: u32) -> bool {
        self.free.iter().any(|run| run.len() >= length as usize)
    }

    /// From as near to one end as it can. Taking what is held long from the far end keeps the gaps together.
    pub fn take(&mut self, length: u32, from_far_end: bool) -> Option<Range<u32>> {
        let mut runs = self.free.iter_mut().filter(|run| run.len() >= length as usize);
        let run = if from_far_end { runs.next_back() } else { runs.next() }?;
        let taken = if from_far_end { run.end - length..run.end } else { run.start..run.start + length };
        *run = if from_far_end { run.start..taken.start } else { taken.end..run.end };
        self.free.retain(|run| !run.is_empty());
        Some(taken)
    }

    pub fn give_back(&mut self, run: Option<Range<u32>>) {
        let Some(run) = run else { return };
        self.free.insert(self.free.partition_point(|free| free.start < run.start), run);
        self.free.dedup_by(|later, earlier| {
            let touch = earlier.end == later.start;
            earlier.end = if touch { later.end } else { earlier.end };
            touch
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_that_are_given_back_in_any_order_join_up() {
        let mut pool = Pool::new(10);
        let [first, third, second] = [(3, false), (4, true), (3, false)].map(|(length, end)| pool.take(length, end));
        assert_eq!([&first, &second, &third, &pool.take(1, true)], [&Some(0..3), &Some(3..6), &Some(6..10), &None]);
        [first, third].into_iter().for_each(|run| pool.give_back(run));
        assert!(!pool.has_room(5));
        pool.give_back(second);
        assert_eq!(pool.take(10, false), Some(0..10));
    }
}
