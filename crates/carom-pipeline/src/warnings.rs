//! Counts warnings, and logs each distinct one once (rule F48).

use carom_filter::Warning;

#[derive(Debug, Default)]
pub(crate) struct Warnings {
    /// The first of each kind and set of flags. There are few, whatever the number of pairs.
    pub(crate) distinct: Vec<Warning>,
    pub(crate) in_this_step: usize,
}

carom_core::clone_reusing_memory!(Warnings { distinct, in_this_step });

impl Warnings {
    #[cold]
    pub(crate) fn raise(&mut self, warning: Warning) {
        self.in_this_step += 1;
        if !self.distinct.iter().any(|known| (known.kind(), known.flags()) == (warning.kind(), warning.flags())) {
            tracing::warn!("{warning}");
            self.distinct.push(warning);
        }
    }
}
