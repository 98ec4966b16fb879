//! The flags that filtering gives a pair, and their names as text.

use std::fmt;
use std::str::FromStr;

use bitflags::Flags;
use serde::{Deserialize, Serialize};

bitflags::bitflags! {
    /// What is done with a pair of shapes that filtering has kept, with the values of PhysX's `PxPairFlag`.
    ///
    /// It parses from names joined by `|`, with or without PhysX's leading `e`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
    pub struct PairFlags: u16 {
        /// The contacts push the bodies.
        const SOLVE_CONTACT = 0x0001;
        /// The contact modifier sees the contacts.
        const MODIFY_CONTACTS = 0x0002;
        /// Report the start of a touch, or entry into a trigger.
        const NOTIFY_TOUCH_FOUND = 0x0004;
        /// Report each later step of a touch.
        const NOTIFY_TOUCH_PERSISTS = 0x0008;
        /// Report the end of a touch, or exit from a trigger.
        const NOTIFY_TOUCH_LOST = 0x0010;
        /// Report every swept impact.
        const NOTIFY_TOUCH_CCD = 0x0020;
        /// Report that the force rose above the threshold.
        const NOTIFY_THRESHOLD_FORCE_FOUND = 0x0040;
        /// Report that the force is still above the threshold.
        const NOTIFY_THRESHOLD_FORCE_PERSISTS = 0x0080;
        /// Report that the force is no longer above the threshold.
        const NOTIFY_THRESHOLD_FORCE_LOST = 0x0100;
        /// Put the contact points in reports.
        const NOTIFY_CONTACT_POINTS = 0x0200;
        /// Make contacts at the step's starting poses.
        const DETECT_DISCRETE_CONTACT = 0x0400;
        /// Make contacts by sweeping.
        const DETECT_CCD_CONTACT = 0x0800;
        /// Put the velocities from before solving in reports.
        const PRE_SOLVER_VELOCITY = 0x1000;
        /// Put the velocities from after solving in reports.
        const POST_SOLVER_VELOCITY = 0x2000;
        /// Put the poses in reports.
        const CONTACT_EVENT_POSE = 0x4000;
        /// Detect and solve, and report nothing.
        const CONTACT_DEFAULT = 0x0401;
        /// Detect, and report entry and exit.
        const TRIGGER_DEFAULT = 0x0414;
    }
}

bitflags::bitflags! {
    /// Whether a pair is kept at all, with the values of PhysX's `PxFilterFlag`. With no flag, it is kept.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct FilterFlags: u16 {
        /// Drop the pair until its bounds stop overlapping and overlap again, or its filtering is reset.
        const KILL = 1;
        /// Drop the pair, but filter it again when a shape's data or attributes change.
        const SUPPRESS = 2;
        /// From a shader: let the filter callback decide.
        const CALLBACK = 4;
        /// From the callback: track the pair, so that the callback hears when it is lost and may change its verdict.
        const NOTIFY = 12;
    }
}

impl PairFlags {
    /// The three flags that ask for force events.
    pub const THRESHOLDS: Self = Self::from_bits_retain(0x01C0);
    /// The seven flags that ask for events.
    pub const EVENTS: Self = Self::from_bits_retain(0x01FC);
    /// The two flags that make contacts.
    pub const DETECTION: Self = Self::from_bits_retain(0x0C00);
    /// The three flags that ask for extra data.
    pub const EXTRA_DATA: Self = Self::from_bits_retain(0x7000);
}

impl fmt::Display for PairFlags {
    /// The names of the flags, joined by `|`.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        bitflags::parser::to_writer(self, formatter)
    }
}

/// A name that is not one of a set of flags.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{name:?} is not a flag; the flags are {known}")]
pub struct UnknownFlag {
    name: String,
    known: String,
}

/// The flag of any set that has this name, in any letter case, with or without PhysX's leading `e`.
///
/// # Errors
/// If there is none.
pub fn parse_flag<F: Flags + Copy>(name: &str) -> Result<F, UnknownFlag> {
    let named = |name: &str| F::FLAGS.iter().find(|flag| flag.name().eq_ignore_ascii_case(name));
    let found = named(name).or_else(|| named(name.strip_prefix(['e', 'E'])?));
    found.map(|flag| *flag.value()).ok_or_else(|| UnknownFlag {
        name: name.to_owned(),
        known: F::FLAGS.iter().map(|flag| flag.name()).collect::<Vec<_>>().join(", "),
    })
}

impl FromStr for PairFlags {
    type Err = UnknownFlag;

    fn from_str(text: &str) -> Result<Self, UnknownFlag> {
        if text.trim().is_empty() {
            return Ok(Self::empty());
        }
        text.split('|').map(|name| parse_flag::<Self>(name.trim())).collect()
    }
}
