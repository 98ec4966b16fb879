//! A long run's progress bar, and stopping it with a signal.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// A shorter run shows no bar.
const BAR_DELAY: Duration = Duration::from_millis(500);

/// A signal stopped the run after a step.
#[derive(Debug)]
pub(crate) struct Interrupted {
    step: u64,
    signal: u8,
}

impl Interrupted {
    /// The exit status that a shell gives a process which that signal killed.
    pub(crate) fn status(&self) -> u8 {
        128 + self.signal
    }
}

impl std::fmt::Display for Interrupted {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "interrupted after step {}", self.step)
    }
}

impl std::error::Error for Interrupted {}

pub(crate) struct Progress {
    /// The number of the run's last step.
    pub(crate) last: u64,
    bar: ProgressBar,
    /// When the bar is to appear, unless it has or must not.
    due: Option<Instant>,
    /// The signal that has come, or 0.
    signal: Arc<AtomicUsize>,
}

impl Progress {
    /// The first Ctrl-C or SIGTERM ends the run after its step, and a second ends it at once. A bar is shown only on a terminal.
    pub(crate) fn new(last: u64, may_show: bool) -> anyhow::Result<Self> {
        let (is_stopped, signal) = (Arc::<AtomicBool>::default(), Arc::<AtomicUsize>::default());
        let note = |number: c_int| flag::register_usize(number, Arc::clone(&signal), number as usize);
        for number in [SIGINT, SIGTERM] {
            flag::register_conditional_default(number, Arc::clone(&is_stopped))?;
            flag::register(number, Arc::clone(&is_stopped))?;
            note(number)?;
        }
        #[cfg(unix)]
        {
            // A terminal that closes may send it twice, so a second is no more urgent than the first.
            if !ignores_hang_up() {
                note(signal_hook::consts::SIGHUP)?;
            }
            // Past a limit on the size of files, a write then fails, where the process would be killed.
            flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
        }
        let style = ProgressStyle::with_template("{wide_bar} step {pos} of {len}, {eta} left")?;
        let bar = ProgressBar::with_draw_target(Some(last), ProgressDrawTarget::hidden()).with_style(style);
        let due = may_show.then(|| Instant::now() + BAR_DELAY);
        Ok(Self { last, bar: bar.with_finish(ProgressFinish::AndClear), due, signal })
    }

    pub(crate) fn advance_to(&mut self, step: u64) -> Result<(), Interrupted> {
        if self.due.take_if(|due| *due < Instant::now()).is_some() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.set_position(step);
        match self.signal.load(Ordering::Relaxed) as u8 {
            0 => Ok(()),
            signal => Err(Interrupted { step, signal }),
        }
    }

    /// Keeps the bar out of the way of other lines.
    pub(crate) fn suspend(&self, work: impl FnOnce()) {
        self.bar.suspend(work);
    }
}

/// Whether the run is to outlast its terminal, as under `nohup`. Linux lists the signals that are ignored, with SIGHUP as the lowest
/// bit. Elsewhere only `unsafe` code can ask, so it goes by `nohup`'s taking the terminal away from standard error.
#[cfg(unix)]
fn ignores_hang_up() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ignored.map_or_else(|| !std::io::IsTerminal::is_terminal(&std::io::stderr()), |signals| signals & 1 == 1)
}
