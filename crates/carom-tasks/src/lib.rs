//! A persistent thread pool, and parallel loops that allocate nothing.
//!
//! A loop ends when its work is done, not when every worker has arrived, so an [`Executor`] that is late or serial
//! still gives the right result. Which worker takes which block is not fixed: a loop's output must either stay in
//! its own items, go through a [`Collector`], or be sorted afterwards.
//!
#![doc = concat!("```\n", include_str!("../examples/parallel_loop.rs"), "```")]

mod alongside;
mod backoff;
mod collector;
mod executor;
mod loops;
mod per_worker;
#[expect(unsafe_code, reason = "the pool lends a job on the caller's stack to threads that outlive it")]
mod pool;
mod scatter;
mod stopwatch;

pub use alongside::alongside;
pub use collector::Collector;
pub use executor::{Executor, Serial};
pub use loops::{MAX_SHARES, Split, for_each};
pub use per_worker::{PerWorker, reserve_total};
pub use pool::Pool;
pub use scatter::scatter;
#[doc(hidden)]
pub use stopwatch::Stopwatch;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks without regard to poison: a job's panic is rethrown to the caller, and the data stays valid.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
