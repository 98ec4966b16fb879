//! What Carom asks of a source of threads.

/// Runs jobs on some threads. Implement it to share a game's or a framework's own pool.
pub trait Executor: Send + Sync {
    /// How many threads may run a job at once, the caller's included.
    fn threads(&self) -> usize;

    /// Calls `job` on up to [`threads`](Self::threads) threads, and returns when every call that began has returned.
    ///
    /// Each call should get a different number below `threads()`. One call is enough to finish the job, so a thread
    /// that is busy elsewhere need not take part.
    fn run(&self, job: &(dyn Fn(usize) + Sync));
}

/// The caller's thread alone.
#[derive(Clone, Copy, Debug, Default)]
pub struct Serial;

impl Executor for Serial {
    #[inline]
    fn threads(&self) -> usize {
        1
    }

    fn run(&self, job: &(dyn Fn(usize) + Sync)) {
        job(0);
    }
}
