//! Counts warnings, and logs each distinct one once.

use carom_filter::Warning;

/// The warnings that filtering and contact response have raised.
#[derive(Debug, Default)]
pub struct Warnings {
    /// The first of each kind and set of flags. There are few, whatever the number of pairs.
    distinct: Vec<Warning>,
    step_count: usize,
}

carom_core::clone_reusing_memory!(Warnings { distinct, step_count });

impl Warnings {
    /// The first of each distinct warning so far.
    pub fn distinct(&self) -> &[Warning] {
        &self.distinct
    }

    /// How many have been raised since the step began, repeats included.
    pub fn step_count(&self) -> usize {
        self.step_count
    }

    pub(crate) fn begin_step(&mut self) {
        self.step_count = 0;
    }

    #[cold]
    pub(crate) fn raise(&mut self, warning: Warning) {
        self.step_count += 1;
        if !self.distinct.iter().any(|known| (known.kind(), known.flags()) == (warning.kind(), warning.flags())) {
            tracing::warn!("{warning}");
            self.distinct.push(warning);
        }
    }
}
