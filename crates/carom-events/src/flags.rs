//! The flags in reports, with PhysX's values.

use carom_filter::PairFlags;
use serde::{Deserialize, Serialize};

bitflags::bitflags! {
    /// What happened to a pair of shapes. Each has the bit of the pair flag that asks for it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct ContactEvents: u16 {
        /// They began to touch.
        const TOUCH_FOUND = 0x0004;
        /// They still touch.
        const TOUCH_PERSISTS = 0x0008;
        /// They no longer touch.
        const TOUCH_LOST = 0x0010;
        /// Continuous collision detection found an impact.
        const TOUCH_CCD = 0x0020;
        /// The force between their bodies rose above the threshold.
        const THRESHOLD_FORCE_FOUND = 0x0040;
        /// The force is still above the threshold.
        const THRESHOLD_FORCE_PERSISTS = 0x0080;
        /// The force is no longer above the threshold, or the touch has ended.
        const THRESHOLD_FORCE_LOST = 0x0100;
    }
}

impl From<PairFlags> for ContactEvents {
    /// The events that the flags ask for.
    #[inline]
    fn from(flags: PairFlags) -> Self {
        Self::from_bits_truncate(flags.bits())
    }
}

bitflags::bitflags! {
    /// Which bodies of a report have been removed.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct ReportFlags: u8 {
        /// The first body has been removed.
        const REMOVED_ACTOR_0 = 1;
        /// The second body has been removed.
        const REMOVED_ACTOR_1 = 2;
    }
}

bitflags::bitflags! {
    /// Which shapes of an entry have been removed, and whether it is its bodies' first or last touch.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct EntryFlags: u8 {
        /// The first shape has been removed.
        const REMOVED_SHAPE_0 = 1;
        /// The second shape has been removed.
        const REMOVED_SHAPE_1 = 2;
        /// Before this touch was found, no shapes of the two bodies touched.
        const ACTOR_PAIR_HAS_FIRST_TOUCH = 4;
        /// Now that this touch is lost, no shapes of the two bodies touch.
        const ACTOR_PAIR_LOST_TOUCH = 8;
    }
}

bitflags::bitflags! {
    /// Which shapes of a trigger event have been removed.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct TriggerFlags: u8 {
        /// The trigger has been removed.
        const REMOVED_SHAPE_TRIGGER = 1;
        /// The other shape has been removed.
        const REMOVED_SHAPE_OTHER = 2;
    }
}

/// Exchanges the two lowest bits of a report's or an entry's flags, which say that its first or second side was
/// removed.
#[inline]
pub(crate) fn swap_sides(bits: u8) -> u8 {
    bits & !3 | (bits & 1) << 1 | (bits & 2) >> 1
}
