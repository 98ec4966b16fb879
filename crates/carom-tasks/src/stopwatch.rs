//! Measuring how long work takes, where there is a clock.

use std::time::{Duration, Instant};

/// Times pieces of work that follow one another, and reads the clock once for each.
///
/// Bare WebAssembly has no clock, and asking it for one panics. Every time is zero there.
#[derive(Clone, Copy, Debug)]
pub struct Stopwatch(Option<Instant>);

impl Stopwatch {
    /// One that starts now.
    #[inline]
    pub fn start() -> Self {
        Self((!cfg!(all(target_family = "wasm", target_os = "unknown"))).then(Instant::now))
    }

    /// One that never reads the clock, and so gives zero for every time.
    pub const STOPPED: Self = Self(None);

    /// The time since it started, or since the last lap.
    #[inline]
    pub fn lap(&mut self) -> Duration {
        let Some(before) = &mut self.0 else { return Duration::ZERO };
        let now = Instant::now();
        now - std::mem::replace(before, now)
    }

    /// Does some work, and stores the lap that ends with it.
    #[inline]
    pub fn time<T>(&mut self, elapsed: &mut Duration, work: impl FnOnce() -> T) -> T {
        let result = work();
        *elapsed = self.lap();
        result
    }
}
