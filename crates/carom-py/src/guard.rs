//! What keeps a call safe while it has given up the GIL: a lock that never waits, and a watch for Ctrl-C.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use crate::errors::{BusyError, Failure, Result};

/// How long a call may go without looking for a signal.
pub(crate) const POLL_PERIOD: Duration = Duration::from_millis(50);

/// To wait would hide a race, and would hang a callback that uses its own world.
pub(crate) fn lock<'a, T>(mutex: &'a Mutex<T>, noun: &str) -> Result<MutexGuard<'a, T>> {
    match mutex.try_lock() {
        Ok(guard) => Ok(guard),
        Err(TryLockError::Poisoned(poisoned)) => Ok(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => Err(BusyError::new_err(format!(
            "this {noun} is in use by another thread, or by the call that made this one"
        ))
        .into()),
    }
}

/// Carries an exception of a Python callback out through the engine, to [`catching`].
pub(crate) fn throw(error: PyErr) -> ! {
    resume_unwind(Box::new(error))
}

pub(crate) fn catching<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| match payload.downcast::<PyErr>() {
        Ok(error) => Err(Failure(*error)),
        Err(other) => resume_unwind(other),
    })
}

/// Runs Python's signal handlers now and then, on the thread that made it, and keeps what they raise.
pub(crate) struct Watch {
    caller: ThreadId,
    state: Mutex<(Instant, Option<PyErr>)>,
    is_stopped: AtomicBool,
}

impl Watch {
    pub(crate) fn new() -> Self {
        Self { caller: thread::current().id(), state: Mutex::new((Instant::now(), None)), is_stopped: false.into() }
    }

    /// Whether the call should end.
    pub(crate) fn poll(&self) -> bool {
        if !self.is_stopped() && thread::current().id() == self.caller {
            let (last, error) = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
            if last.elapsed() > POLL_PERIOD {
                *error = Python::try_attach(|py| py.check_signals().err()).flatten();
                self.is_stopped.store(error.is_some(), Ordering::Relaxed);
                *last = Instant::now();
            }
        }
        self.is_stopped()
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }

    pub(crate) fn finish(self) -> Result<()> {
        self.state.into_inner().unwrap_or_else(PoisonError::into_inner).1.map_or(Ok(()), |error| Err(error.into()))
    }
}
