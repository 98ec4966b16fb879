//! Stepping many small worlds at once, each on one thread, with scratch memory that they share.

use std::fmt;
use std::sync::Arc;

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
}

/// Gives a world a thread's scratch memory and serial executor, and takes them back when it is dropped.
struct ScratchGuard<'a> {
    world: &'a mut World,
    spare: &'a mut World,
    own_executor: Arc<dyn Executor>,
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
        Self { executor, spares }
    }

    /// Advances every world by `duration` seconds. For their summaries, call [`World::step`] from [`map`](Self::map).
    ///
    /// # Errors
    /// As for [`World::step`], before any world has moved.
    pub fn step(&mut self, worlds: &mut [World], duration: Real) -> Result<(), Error> {
        World::check_duration(duration)?;
        worlds.iter().try_for_each(World::ensure_not_poisoned)?;
        self.map(worlds, |_, world| _ = world.step(duration));
        Ok(())
    }

    /// Calls `job` with each world and its index, on any thread, and returns the results in the worlds' order.
    ///
    /// Several steps in one job are faster than one in each, since the world stays in the cache.
    pub fn map<T: Send>(&mut self, worlds: &mut [World], job: impl Fn(usize, &mut World) -> T + Sync) -> Vec<T> {
        let mut results: Vec<_> = worlds.iter().map(|_| None).collect();
        for_each(
            &*self.executor,
            (0..worlds.len(), worlds, &mut results[..]),
            1,
            |worker, (indices, worlds, results)| {
                let spare = &mut *self.spares.get(worker);
                for ((index, world), result) in indices.zip(worlds).zip(results) {
                    *result = Some(job(index, ScratchGuard::new(world, spare).world));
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
            world.pipeline.detector.swap_scratch(&mut spare.pipeline.detector);
            world.solver.swap_scratch(&mut spare.solver);
            std::mem::swap(&mut world.ccd.sweeper, &mut spare.ccd.sweeper);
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
