//! What a verdict comes to.

use carom_filter::{FilterFlags, PairFlags, Verdict, WarningKind};

use crate::pairs::Fate;

/// What a pipeline has with which to act on flags.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Means {
    pub(crate) has_modifier: bool,
    pub(crate) sweeps: bool,
}

impl Means {
    /// It warns of each part of the verdict that cannot work.
    #[inline]
    pub(crate) fn judge(
        self,
        verdict: Verdict,
        has_trigger: bool,
        mut warn: impl FnMut(WarningKind, PairFlags),
    ) -> (Fate, PairFlags) {
        let swept = PairFlags::CONTACT_DEFAULT | PairFlags::DETECT_CCD_CONTACT;
        if !has_trigger && (verdict == PairFlags::CONTACT_DEFAULT.into() || self.sweeps && verdict == swept.into()) {
            return (Fate::Kept, verdict.pair_flags());
        }
        let kills = verdict.filter_flags().contains(FilterFlags::KILL);
        if verdict.filter_flags().contains(FilterFlags::SUPPRESS) {
            if kills {
                warn(WarningKind::KillAndSuppress, PairFlags::empty());
            }
            return (Fate::Suppressed, PairFlags::empty());
        }
        if kills {
            return (Fate::Killed, PairFlags::empty());
        }

        let mut flags = verdict.pair_flags() & PairFlags::all();
        if flags != verdict.pair_flags() {
            warn(WarningKind::NotAFlag, PairFlags::empty());
        }
        WarningKind::of_flags(flags, has_trigger).for_each(|(kind, idle)| warn(kind, idle));
        if flags.contains(PairFlags::DETECT_CCD_CONTACT) && !self.sweeps {
            warn(WarningKind::WorldDoesNotSweep, flags & SWEPT);
            flags -= PairFlags::DETECT_CCD_CONTACT;
        }
        if flags.contains(PairFlags::MODIFY_CONTACTS) && !self.has_modifier {
            if !has_trigger && flags.intersects(PairFlags::DETECTION) {
                warn(WarningKind::NoModifier, PairFlags::MODIFY_CONTACTS);
            }
            flags -= PairFlags::MODIFY_CONTACTS;
        }
        (Fate::Kept, flags)
    }
}

pub(crate) const SWEPT: PairFlags = PairFlags::DETECT_CCD_CONTACT.union(PairFlags::NOTIFY_TOUCH_CCD);
