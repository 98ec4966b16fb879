//! Turning a verdict into the flags that a pair really gets.

use carom_filter::{FilterFlags, PairFlags, Verdict, WarningKind};

use crate::pairs::PairStatus;

/// The optional features that some pair flags need.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Capabilities {
    pub(crate) has_modifier: bool,
    /// Whether the pipeline's caller sweeps fast bodies.
    pub(crate) has_ccd: bool,
}

impl Capabilities {
    /// The status and the flags that a verdict gives a pair. It calls `warn` for each part of the verdict that cannot
    /// work.
    #[inline]
    pub(crate) fn resolve_flags(
        self,
        verdict: Verdict,
        has_trigger: bool,
        mut warn: impl FnMut(WarningKind, PairFlags),
    ) -> (PairStatus, PairFlags) {
        // Nearly every pair has one of these two verdicts, which need no checks.
        let swept = PairFlags::CONTACT_DEFAULT | PairFlags::DETECT_CCD_CONTACT;
        if !has_trigger && (verdict == PairFlags::CONTACT_DEFAULT.into() || self.has_ccd && verdict == swept.into()) {
            return (PairStatus::Kept, verdict.pair_flags());
        }
        let kills = verdict.filter_flags().contains(FilterFlags::KILL);
        if verdict.filter_flags().contains(FilterFlags::SUPPRESS) {
            if kills {
                warn(WarningKind::KillAndSuppress, PairFlags::empty());
            }
            return (PairStatus::Suppressed, PairFlags::empty());
        }
        if kills {
            return (PairStatus::Killed, PairFlags::empty());
        }

        let mut flags = verdict.pair_flags() & PairFlags::all();
        if flags != verdict.pair_flags() {
            warn(WarningKind::NotAFlag, PairFlags::empty());
        }
        WarningKind::of_flags(flags, has_trigger).for_each(|(kind, idle)| warn(kind, idle));
        if flags.contains(PairFlags::DETECT_CCD_CONTACT) && !self.has_ccd {
            warn(WarningKind::WorldDoesNotSweep, flags & CCD_FLAGS);
            flags -= PairFlags::DETECT_CCD_CONTACT;
        }
        if flags.contains(PairFlags::MODIFY_CONTACTS) && !self.has_modifier {
            if !has_trigger && flags.intersects(PairFlags::DETECTION) {
                warn(WarningKind::NoModifier, PairFlags::MODIFY_CONTACTS);
            }
            flags -= PairFlags::MODIFY_CONTACTS;
        }
        (PairStatus::Kept, flags)
    }
}

/// The flags that have an effect only where bodies are swept.
pub(crate) const CCD_FLAGS: PairFlags = PairFlags::DETECT_CCD_CONTACT.union(PairFlags::NOTIFY_TOUCH_CCD);
