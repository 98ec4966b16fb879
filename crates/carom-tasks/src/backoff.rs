//! How a thread waits for another: it spins, then yields its core, and at last may sleep.

use std::time::{Duration, Instant};
use std::{hint, thread};

/// Spins between two looks at the clock. One takes from 5 to 70 ns, so they cannot stand for a time.
const SPINS: u32 = 64;
/// With a core for each thread, this spans the gaps between the passes of the solver. A yield would take a microsecond.
const SPIN_TIME: Duration = Duration::from_micros(50);
/// With fewer cores, the thread that is awaited may need this one.
const OVERSUBSCRIBED_SPIN_TIME: Duration = Duration::from_micros(1);
/// This spans the serial parts of a step.
const SLEEP_AFTER: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Backoff {
    spinning: Duration,
    since: Option<Instant>,
    spins: u32,
}

impl Backoff {
    pub(crate) fn for_threads(threads: usize) -> Self {
        let is_oversubscribed =
            threads > 1 && thread::available_parallelism().map_or(true, |cores| threads > cores.get());
        Self { spinning: if is_oversubscribed { OVERSUBSCRIBED_SPIN_TIME } else { SPIN_TIME }, since: None, spins: 0 }
    }

    /// Waits a moment, and says whether it is still too early to sleep.
    #[inline]
    pub(crate) fn wait(&mut self) -> bool {
        if self.spins < SPINS {
            self.spins += 1;
            hint::spin_loop();
            return true;
        }
        let waited = self.since.get_or_insert_with(Instant::now).elapsed();
        if waited < self.spinning {
            self.spins = 0
        } else {
            thread::yield_now()
        }
        waited < SLEEP_AFTER
    }
}
