//! Many small worlds at once.

use std::fmt;
use std::sync::Arc;

use carom_math::Real;
use carom_tasks::{Executor, PerWorker, for_each};

use crate::builder::start_threads;
use crate::{Error, World};

/// Threads that share out independent worlds, each of which runs on one thread alone.
///
/// A world gives the same bits in any place of any batch as it does by itself. The worlds take turns with each
/// thread's scratch memory, so they stay small and that memory stays in the cache.
pub struct Batch {
    executor: Arc<dyn Executor>,
    /// Empty worlds, kept for their scratch memory and their lack of threads.
    lenders: PerWorker<World>,
}

/// A world that has a lender's scratch memory and executor until this is dropped.
struct Loan<'a> {
    world: &'a mut World,
    lender: &'a mut World,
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
        let mut lenders = PerWorker::default();
        lenders.grow_for(&*executor);
        Self { executor, lenders }
    }

    /// Advances every world by `duration` seconds. For their summaries, call [`World::step`] from [`map`](Self::map).
    ///
    /// # Errors
    /// As for [`World::step`], before any world has moved.
    pub fn step(&mut self, worlds: &mut [World], duration: Real) -> Result<(), Error> {
        World::check_duration(duration)?;
        worlds.iter().try_for_each(World::check_whole)?;
        self.map(worlds, |_, world| _ = world.step(duration));
        Ok(())
    }

    /// Calls `job` with each world and its place, on any thread, and returns the results in the worlds' order.
    ///
    /// Several steps in one job are faster than one in each, since the world stays in the cache.
    pub fn map<T: Send>(&mut self, worlds: &mut [World], job: impl Fn(usize, &mut World) -> T + Sync) -> Vec<T> {
        let mut results: Vec<_> = worlds.iter().map(|_| None).collect();
        for_each(
            &*self.executor,
            (0..worlds.len(), worlds, &mut results[..]),
            1,
            |worker, (places, worlds, results)| {
                let lender = &mut *self.lenders.get(worker);
                for ((place, world), result) in places.zip(worlds).zip(results) {
                    *result = Some(job(place, Loan::new(world, lender).world));
                }
            },
        );
        results.into_iter().flatten().collect()
    }
}

impl<'a> Loan<'a> {
    fn new(world: &'a mut World, lender: &'a mut World) -> Self {
        let own_executor = std::mem::replace(&mut world.executor, Arc::clone(&lender.executor));
        let mut loan = Self { world, lender, own_executor };
        loan.swap_scratch();
        loan
    }

    /// What a panic has left half used stays with the world that it interrupted.
    fn swap_scratch(&mut self) {
        let Self { world, lender, .. } = self;
        if !world.stepping {
            world.pipeline.swap_scratch(&mut lender.pipeline);
            world.solver.swap_scratch(&mut lender.solver);
            std::mem::swap(&mut world.sweeps.sweeper, &mut lender.sweeps.sweeper);
        }
    }
}

impl Drop for Loan<'_> {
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
