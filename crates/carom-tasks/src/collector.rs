//! Parallel loops whose findings come out in order, with no sort.

use std::ops::Range;
use std::sync::Mutex;

use crate::loops::MAX_SHARES;
use crate::{Executor, PerWorker, for_each, lock, reserve_total};

/// Each block is half of what is left of a share.
const MAX_BLOCKS_IN_A_SHARE: usize = usize::BITS as usize;

#[derive(Debug)]
struct Block {
    first_item: usize,
    worker: usize,
    found: Range<usize>,
}

/// Collects what a parallel loop finds, in the order that one thread would have found it.
#[derive(Debug)]
pub struct Collector<T> {
    found: PerWorker<Vec<T>>,
    blocks: Mutex<Vec<Block>>,
}

impl<T> Default for Collector<T> {
    fn default() -> Self {
        Self { found: PerWorker::default(), blocks: Mutex::default() }
    }
}

impl<T: Copy + Send> Collector<T> {
    /// Makes room for this many findings, so that a loop with no more allocates nothing.
    #[inline]
    pub fn reserve(&mut self, executor: &dyn Executor, total: usize) {
        if executor.threads() > 1 {
            self.found.grow_for(executor);
            self.found.iter_mut().for_each(|list| reserve_total(list, total));
            reserve_total(&mut lock(&self.blocks), executor.threads().min(MAX_SHARES) * MAX_BLOCKS_IN_A_SHARE);
        }
    }

    /// Replaces `all` with what `find` appends for blocks of `items`. `grain` is as for [`for_each`].
    #[inline]
    pub fn collect<I: Sync>(
        &mut self,
        executor: &dyn Executor,
        items: &[I],
        grain: usize,
        all: &mut Vec<T>,
        find: impl Fn(&[I], &mut Vec<T>) + Sync,
    ) {
        self.collect_range(executor, items.len(), grain, all, |block, found| find(&items[block], found));
    }

    /// As [`collect`](Self::collect), for blocks of the numbers below `count`.
    #[inline]
    #[doc(hidden)]
    pub fn collect_range(
        &mut self,
        executor: &dyn Executor,
        count: usize,
        grain: usize,
        all: &mut Vec<T>,
        find: impl Fn(Range<usize>, &mut Vec<T>) + Sync,
    ) {
        all.clear();
        if count / 2 < grain || executor.threads() <= 1 {
            find(0..count, all);
        } else {
            self.share_out(executor, count, grain, all, &find);
        }
    }

    fn share_out(
        &mut self,
        executor: &dyn Executor,
        count: usize,
        grain: usize,
        all: &mut Vec<T>,
        find: &(dyn Fn(Range<usize>, &mut Vec<T>) + Sync),
    ) {
        self.reserve(executor, 0);
        self.found.iter_mut().for_each(Vec::clear);
        lock(&self.blocks).clear();
        for_each(executor, 0..count, grain, |worker, block| {
            let mut found = self.found.get(worker);
            let (first_item, start) = (block.start, found.len());
            find(block, &mut found);
            lock(&self.blocks).push(Block { first_item, worker, found: start..found.len() });
        });
        self.join(all);
        self.reserve(executor, all.len());
    }

    fn join(&self, all: &mut Vec<T>) {
        let mut blocks = lock(&self.blocks);
        blocks.sort_unstable_by_key(|block| block.first_item);
        reserve_total(all, blocks.iter().map(|block| block.found.len()).sum());
        for block in blocks.drain(..) {
            all.extend_from_slice(&self.found.get(block.worker)[block.found]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Pool, Serial};

    #[test]
    fn findings_come_in_the_order_of_their_items_on_any_executor() {
        let (mut collector, mut all) = (Collector::default(), vec![7]);
        let executors: [&dyn Executor; 3] = [&Serial, &Pool::new(3).unwrap(), &Pool::new(20).unwrap()];
        for (executor, count) in executors.into_iter().flat_map(|executor| [0, 5, 9000].map(|count| (executor, count)))
        {
            let items = Vec::from_iter(0..count);
            let find = |items: &[usize], found: &mut Vec<usize>| {
                found.extend(items.iter().flat_map(|&item| std::iter::repeat_n(item, item % 3)));
            };
            collector.collect(executor, &items, 4, &mut all, find);
            let mut expected = Vec::new();
            find(&items, &mut expected);
            assert_eq!(all, expected);
        }
    }
}
