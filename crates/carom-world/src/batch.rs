//! Stepping many small worlds at once, each on one thread, with scratch memory that they share.

use std::fmt;
use std::sync::Arc;

use carom_core::prefetch::{Hint, Prefetch};
use carom_core::scratch::SwapScratch;
use carom_math::Real;
use carom_tasks::{Executor, PerWorker, for_each};

use crate::builder::start_threads;
use crate::error::Error;
use crate::world::World;

/// Threads that share out independent worlds, each of which runs on one thread alone.
///
/// A world gives the same bits in any place of any batch as it does by itself. The worlds take turns with each
/// thread's scratch memory, so they stay small and that memory stays in the cache.
pub struct Batch {
    executor: Arc<dyn Executor>,
    /// For each thread an empty world, which is kept only for its scratch memory and its serial executor.
    spares: PerWorker<World>,
    overflowed: Vec<usize>,
}

/// Gives a world a thread's scratch memory and serial executor, and takes them back when it is dropped.
struct ScratchGuard<'a> {
    world: &'a mut World,
    spare: &'a mut World,
    own_executor: Arc<dyn Executor>,
}

#[derive(Clone, Copy)]
struct CacheHint;

impl Hint for CacheHint {
    #[inline(always)]
    fn ask_for<T>(self, item: &T) {
        carom_simd::prefetch(item);
    }
}

impl Batch {
    /// One with a pool of this many threads, the caller's included.
    ///
    /// # Errors
    /// If the count is out of range, or the threads cannot be started.
    pub fn new(threads: usize) -> Result<Self, Error> {
        start_threads(threads).map(Self::with_executor)
    }

    /// One that uses these threads.
    pub fn with_executor(executor: Arc<dyn Executor>) -> Self {
        let mut spares = PerWorker::default();
        spares.grow_for(&*executor);
        Self { executor, spares, overflowed: Vec::new() }
    }

    /// Advances every world by `duration` seconds. One that [overflows](Self::overflowed) stops no other. For their summaries,
    /// call [`World::step`] from [`map`](Self::map).
    ///
    /// # Errors
    /// As for [`World::step`], before any world has moved.
    pub fn step(&mut self, worlds: &mut [World], duration: Real) -> Result<(), Error> {
        World::check_duration(duration)?;
        worlds.iter().try_for_each(World::ensure_not_poisoned)?;
        let is_whole =
            self.map(worlds, |_, world| world.step_untimed(duration).is_ok_and(|own| own.set_aside.is_empty()));
        self.overflowed.clear();
        self.overflowed.extend((0..is_whole.len()).filter(|&index| !is_whole[index]));
        Ok(())
    }

    /// The indices of the worlds in which the last [`step`](Self::step) [set a body aside](crate::BodyRef::is_set_aside), in order.
    pub fn overflowed(&self) -> &[usize] {
        &self.overflowed
    }

    /// Calls `job` with each world and its index, on any thread, and returns the results in the worlds' order.
    ///
    /// Several steps in one job are faster than one in each, since the world stays in the cache.
    pub fn map<T: Send>(&mut self, worlds: &mut [World], job: impl Fn(usize, &mut World) -> T + Sync) -> Vec<T> {
        self.map_selected(worlds, |_| true, job)
    }

    /// As [`map`](Self::map), for the worlds whose index `is_selected`. The others are not touched, and have no result.
    pub fn map_selected<T: Send>(
        &mut self,
        worlds: &mut [World],
        is_selected: impl Fn(usize) -> bool + Sync,
        job: impl Fn(usize, &mut World) -> T + Sync,
    ) -> Vec<T> {
        let mut results: Vec<_> = worlds.iter().map(|_| None).collect();
        for_each(
            &*self.executor,
            (0..worlds.len(), worlds, &mut results[..]),
            1,
            |worker, (indices, worlds, results)| {
                let spare = &mut *self.spares.get(worker);
                let mut each = indices.zip(worlds).zip(results).peekable();
                while let Some(((index, world), result)) = each.next() {
                    each.peek()
                        .into_iter()
                        .filter(|next| is_selected(next.0.0))
                        .for_each(|next| next.0.1.prefetch(CacheHint));
                    *result = is_selected(index).then(|| job(index, ScratchGuard::new(world, spare).world));
                }
            },
        );
        results.into_iter().flatten().collect()
    }
}

impl<'a> ScratchGuard<'a> {
    fn new(world: &'a mut World, spare: &'a mut World) -> Self {
        let own_executor = std::mem::replace(&mut world.executor, Arc::clone(&spare.executor));
        let mut guard = Self { world, spare, own_executor };
        guard.swap_scratch();
        guard
    }

    /// Scratch memory that a panic has left half used stays with the world that it interrupted.
    fn swap_scratch(&mut self) {
        let Self { world, spare, .. } = self;
        if !world.is_stepping {
            SwapScratch::swap_scratch(*world, spare);
        }
    }
}

impl Drop for ScratchGuard<'_> {
    fn drop(&mut self) {
        self.swap_scratch();
        std::mem::swap(&mut self.world.executor, &mut self.own_executor);
    }
}

impl fmt::Debug for Batch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Batch").field("threads", &self.executor.threads()).finish()
    }
}
