//! The persistent pool.
//!
//! A job passes through a gate. The caller opens it, works on the job itself, closes it, and waits for the workers
//! that came in. **A worker touches the job only while it is counted inside the gate, and `run` does not return or
//! unwind until the gate is closed and empty.** That is what makes it sound to lend a job that lives on the stack.

use std::any::Any;
use std::cell::UnsafeCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::{fmt, io};

use crossbeam::sync::{Parker, Unparker};
use crossbeam::utils::CachePadded;

use crate::backoff::Backoff;
use crate::{Executor, lock};

// The gate's word holds, from the lowest bit: how many workers are inside, whether it is open, and the job's number.
const INSIDE: u64 = (1 << 24) - 1;
const OPEN: u64 = 1 << 24;
const NEXT_JOB: u64 = 1 << 25;

type Payload = Box<dyn Any + Send>;
type Job<'a> = &'a (dyn Fn(usize) + Sync);

#[derive(Default)]
struct Gate {
    word: AtomicU64,
    /// It is valid while the gate is open or has workers inside. It shares the word's cache line, so that one transfer brings both.
    job: UnsafeCell<Option<Job<'static>>>,
}

// SAFETY: The job is written only while the gate is closed and empty, by the one thread that has made the pool busy, and read only
// by workers that are inside. The word's releases and acquires order the two.
unsafe impl Sync for Gate {}

#[derive(Default)]
struct Shared {
    gate: CachePadded<Gate>,
    closing_down: AtomicBool,
    /// Apart, since the caller locks it after every job while the workers poll the rest.
    panic: CachePadded<Mutex<Option<Payload>>>,
}

struct Worker {
    asleep: Arc<CachePadded<AtomicBool>>,
    unparker: Unparker,
    thread: JoinHandle<()>,
}

/// Threads that stay ready between the parallel loops of a step, and sleep when there is nothing to do.
///
/// A panic in a job is rethrown on the caller's thread. A pool that is already running a job runs another on that
/// job's own calling thread, so it may be shared and its loops may nest.
pub struct Pool {
    shared: Arc<Shared>,
    workers: Vec<Worker>,
    busy: AtomicBool,
    backoff: Backoff,
}

impl Pool {
    /// The most threads that a pool can have.
    pub const MAX_THREADS: usize = 256;

    /// A pool in which `threads` threads work on each job. One of them is the caller's.
    ///
    /// # Errors
    /// If `threads` is 0 or above [`MAX_THREADS`](Self::MAX_THREADS), or the system refuses a thread.
    pub fn new(threads: usize) -> io::Result<Self> {
        if !(1..=Self::MAX_THREADS).contains(&threads) {
            let message = format!("the thread count must be from 1 to {}, not {threads}", Self::MAX_THREADS);
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        let backoff = Backoff::for_threads(threads);
        let mut pool = Self { shared: Arc::default(), workers: Vec::new(), busy: AtomicBool::new(false), backoff };
        for number in 1..threads {
            let (parker, asleep) = (Parker::new(), Arc::<CachePadded<AtomicBool>>::default());
            let unparker = parker.unparker().clone();
            let (shared, flag) = (Arc::clone(&pool.shared), Arc::clone(&asleep));
            let started = Parker::new();
            let announce = started.unparker().clone();
            let thread = thread::Builder::new().name(format!("carom-{number}")).spawn(move || {
                announce.unpark();
                shared.work(number, backoff, &parker, &flag);
            })?;
            // A thread allocates as it starts. On a busy machine that could otherwise fall within a later step.
            started.park();
            pool.workers.push(Worker { asleep, unparker, thread });
        }
        Ok(pool)
    }
}

impl Shared {
    fn work(&self, number: usize, fresh: Backoff, parker: &Parker, asleep: &AtomicBool) {
        let (mut last_job, mut backoff) = (0, fresh);
        while !self.closing_down.load(Acquire) {
            let word = self.gate.word.load(Relaxed);
            if word / NEXT_JOB != last_job {
                backoff = fresh;
                if word & OPEN == 0 || self.enter(word, number) {
                    last_job = word / NEXT_JOB;
                }
            } else if !backoff.wait() {
                // Either the caller sees this flag or this thread sees the caller's new job.
                asleep.store(true, SeqCst);
                if self.gate.word.load(SeqCst) / NEXT_JOB == last_job {
                    parker.park();
                }
                asleep.store(false, Relaxed);
            }
        }
    }

    /// Runs the job, unless the gate has changed since it read as the open `word`.
    fn enter(&self, word: u64, number: usize) -> bool {
        if self.gate.word.compare_exchange(word, word + 1, Acquire, Relaxed).is_err() {
            return false;
        }
        // SAFETY: The gate was open as this worker was counted in. So `run` had stored its job, and it keeps that
        // job alive, and the cell unchanged, until this worker is counted out below.
        let job = unsafe { *self.gate.job.get() };
        if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(move || job.map(|job| job(number)))) {
            lock(&self.panic).get_or_insert(payload);
        }
        self.gate.word.fetch_sub(1, Release);
        true
    }
}

/// Closes the gate and waits for it to empty, whether the caller's part of the job returns or unwinds.
/// It leaves a worker's panic in its second field.
struct Closing<'a>(&'a Pool, &'a mut Option<Payload>);

impl Drop for Closing<'_> {
    fn drop(&mut self) {
        let &Pool { ref shared, ref busy, mut backoff, .. } = self.0;
        shared.gate.word.fetch_and(!OPEN, Relaxed);
        while shared.gate.word.load(Acquire) & INSIDE != 0 {
            backoff.wait();
        }
        *self.1 = lock(&shared.panic).take();
        busy.store(false, Release);
    }
}

impl Executor for Pool {
    fn threads(&self) -> usize {
        self.workers.len() + 1
    }

    fn run(&self, job: Job<'_>) {
        if self.busy.swap(true, Acquire) {
            return job(0);
        }
        let mut payload = None;
        let closing = Closing(self, &mut payload);
        // SAFETY: This thread has made the pool busy, and the last job left the gate closed and empty, so nothing else uses the cell.
        // The job is given a longer life than it has, but `closing` waits for every worker that could have read it.
        unsafe { *self.shared.gate.job.get() = Some(std::mem::transmute::<Job<'_>, Job<'static>>(job)) };
        self.shared.gate.word.fetch_add(NEXT_JOB | OPEN, SeqCst);
        for worker in &self.workers {
            if worker.asleep.load(SeqCst) {
                worker.unparker.unpark();
            }
        }
        job(0);
        drop(closing);
        if let Some(payload) = payload {
            panic::resume_unwind(payload);
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.shared.closing_down.store(true, Release);
        for worker in self.workers.drain(..) {
            worker.unparker.unpark();
            // A worker catches the panics of its jobs, so it has no failure to report.
            let _ = worker.thread.join();
        }
    }
}

impl fmt::Debug for Pool {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Pool").field("threads", &self.threads()).finish()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::sync::atomic::AtomicUsize;

    use super::*;

    #[test]
    fn a_panic_on_any_thread_reaches_the_caller_and_leaves_the_pool_working() {
        let (pool, all_inside) = (Pool::new(3).unwrap(), Barrier::new(3));
        for culprit in 0..3 {
            let job = |worker| {
                all_inside.wait();
                if worker == culprit {
                    panic::resume_unwind(Box::new(culprit));
                }
            };
            let payload = panic::catch_unwind(AssertUnwindSafe(|| pool.run(&job))).unwrap_err();
            assert_eq!(payload.downcast_ref(), Some(&culprit));
        }
    }

    #[test]
    fn workers_go_to_sleep_when_idle_and_wake_for_a_job() {
        let (pool, all_inside, calls) = (Pool::new(4).unwrap(), Barrier::new(4), AtomicUsize::new(0));
        while !pool.workers.iter().all(|worker| worker.asleep.load(SeqCst)) {
            thread::yield_now();
        }
        pool.run(&|worker| {
            all_inside.wait();
            calls.fetch_or(1 << worker, Relaxed);
        });
        assert_eq!(calls.into_inner(), 0b1111);
    }

    #[test]
    fn a_nested_job_runs_on_its_callers_thread() {
        let pool = Pool::new(2).unwrap();
        pool.run(&|_| {
            let caller = thread::current().id();
            pool.run(&|_| assert_eq!(thread::current().id(), caller));
        });
    }

    #[test]
    fn impossible_thread_counts_are_refused() {
        assert!(Pool::new(0).is_err() && Pool::new(Pool::MAX_THREADS + 1).is_err());
    }
}
