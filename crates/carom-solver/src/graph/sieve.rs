//! Picks out, on all threads, the few contacts that one thread must then attend to.
//!
//! Other cores have just written the contacts, so a scan by one thread would wait for their caches while they stood idle.

use carom_tasks::{Collector, Executor, reserve_total};

/// Contacts in a block.
const GRAIN: usize = 512;

#[derive(Debug, Default)]
pub(crate) struct Sieve {
    collector: Collector<u32>,
    found: Vec<u32>,
}

impl Sieve {
    /// Makes room for every one of so many contacts to be picked.
    #[inline]
    pub(crate) fn reserve(&mut self, executor: &dyn Executor, contacts: usize) {
        self.collector.reserve(executor, contacts);
        reserve_total(&mut self.found, contacts);
    }

    /// The positions below `count` that are wanted, in rising order.
    #[inline]
    pub(crate) fn pick(
        &mut self,
        executor: &dyn Executor,
        count: usize,
        is_wanted: impl Fn(usize) -> bool + Sync,
    ) -> &[u32] {
        self.collector.collect_range(executor, count, GRAIN, &mut self.found, |block, found| {
            found.extend(block.filter(|&position| is_wanted(position)).map(|position| position as u32));
        });
        &self.found
    }
}
