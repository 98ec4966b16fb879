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

    /// The time since it started, or since the last lap.
    #[inline]
    pub fn lap(&mut self) -> Duration {
        let before = std::mem::replace(self, Self::start());
        self.0.zip(before.0).map_or(Duration::ZERO, |(now, before)| now - before)
    }

    /// Does some work, and stores the lap that ends with it.
    #[inline]
    pub fn time<T>(&mut self, elapsed: &mut Duration, work: impl FnOnce() -> T) -> T {
        let result = work();
        *elapsed = self.lap();
        result
    }
}
