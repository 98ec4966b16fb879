//! A long run's progress bar, and stopping it with Ctrl-C.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// A shorter run shows no bar.
const BAR_DELAY: Duration = Duration::from_millis(500);

/// The user stopped the run after this step.
#[derive(Debug)]
pub(crate) struct Interrupted(u64);

impl std::fmt::Display for Interrupted {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "interrupted after step {}", self.0)
    }
}

impl std::error::Error for Interrupted {}

pub(crate) struct Progress {
    bar: ProgressBar,
    /// When the bar is to appear, unless it has or must not.
    due: Option<Instant>,
    is_stopped: Arc<AtomicBool>,
}

impl Progress {
    /// The first Ctrl-C ends the run after its step, and a second ends it at once. A bar is shown only on a terminal.
    pub(crate) fn new(steps: u64, may_show: bool) -> anyhow::Result<Self> {
        let is_stopped = Arc::<AtomicBool>::default();
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, Arc::clone(&is_stopped))?;
            flag::register(signal, Arc::clone(&is_stopped))?;
        }
        let style = ProgressStyle::with_template("{wide_bar} step {pos} of {len}, {eta} left")?;
        let bar = ProgressBar::with_draw_target(Some(steps), ProgressDrawTarget::hidden()).with_style(style);
        Ok(Self {
            bar: bar.with_finish(ProgressFinish::AndClear),
            due: may_show.then(|| Instant::now() + BAR_DELAY),
            is_stopped,
        })
    }

    pub(crate) fn advance_to(&mut self, step: u64) -> Result<(), Interrupted> {
        if self.due.take_if(|due| *due < Instant::now()).is_some() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.set_position(step);
        if self.is_stopped.load(Ordering::Relaxed) { Err(Interrupted(step)) } else { Ok(()) }
    }

    /// Keeps the bar out of the way of other lines.
    pub(crate) fn suspend(&self, work: impl FnOnce()) {
        self.bar.suspend(work);
    }
}
