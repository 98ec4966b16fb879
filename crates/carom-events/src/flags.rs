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
        /// A sweep raised this entry.
        const TOUCH_CCD = 0x0020;
        /// The force between their bodies rose above the threshold.
        const THRESHOLD_FORCE_FOUND = 0x0040;
        /// It is still above.
        const THRESHOLD_FORCE_PERSISTS = 0x0080;
        /// It no longer is, or the touch has ended.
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
    /// About the bodies of a report (rule R1).
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct ReportFlags: u8 {
        /// The first body has been removed.
        const REMOVED_ACTOR_0 = 1;
        /// The second body has been removed.
        const REMOVED_ACTOR_1 = 2;
    }
}

bitflags::bitflags! {
    /// About one entry of a report (rule R3).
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
    /// About a trigger event (rule R6).
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct TriggerFlags: u8 {
        /// The trigger has been removed.
        const REMOVED_SHAPE_TRIGGER = 1;
        /// The other shape has been removed.
        const REMOVED_SHAPE_OTHER = 2;
    }
}

/// Exchanges the two lowest bits, which are about the first and the second of two.
#[inline]
pub(crate) fn swap_sides(bits: u8) -> u8 {
    bits & !3 | (bits & 1) << 1 | (bits & 2) >> 1
}
