//! Worker threads that outlast a fork, which `multiprocessing` makes by default.

use std::sync::Arc;

use carom::{Executor, Pool, Serial};

use crate::errors::Result;

/// Threads that a process has started. A fork has none of them, so it must neither wait for them nor join them.
#[derive(Clone)]
pub(crate) struct Threads {
    pool: Option<Arc<dyn Executor>>,
    count: usize,
    process: u32,
}

impl Threads {
    pub(crate) fn new(count: usize) -> Result<Self> {
        let most = Pool::MAX_THREADS;
        let pool: Arc<dyn Executor> = match count {
            1 => Arc::new(Serial),
            _ if count == 0 || count > most => Err(carom::Error::Count { what: "the number of threads", count, most })?,
            _ => Arc::new(Pool::new(count).map_err(|error| carom::Error::Threads(error.to_string()))?),
        };
        Ok(Self { pool: Some(pool), count, process: std::process::id() })
    }

    pub(crate) fn executor(&self) -> Arc<dyn Executor> {
        self.pool.clone().unwrap_or_else(|| Arc::new(Serial))
    }

    fn is_lost(&self) -> bool {
        self.count > 1 && self.process != std::process::id()
    }

    /// Starts new ones if this is a fork, and says whether it did.
    pub(crate) fn renew(&mut self) -> Result<bool> {
        let is_lost = self.is_lost();
        if is_lost {
            *self = Self::new(self.count)?;
        }
        Ok(is_lost)
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        if self.is_lost() {
            std::mem::forget(self.pool.take());
        }
    }
}
