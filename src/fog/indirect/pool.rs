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

    /// From the first free run that is long enough.
    pub fn take(&mut self, length: u32) -> Option<Range<u32>> {
        let run = self.free.iter_mut().find(|run| run.len() >= length as usize)?;
        run.start += length;
        let taken = run.start - length..run.start;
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
        let [first, second, third] = [3, 3, 4].map(|length| pool.take(length));
        assert_eq!([&first, &second, &third, &pool.take(1)], [&Some(0..3), &Some(3..6), &Some(6..10), &None]);
        [first, third].into_iter().for_each(|run| pool.give_back(run));
        assert!(!pool.has_room(5));
        pool.give_back(second);
        assert_eq!(pool.take(10), Some(0..10));
    }
}
