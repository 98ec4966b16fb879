//! The news that a body has fallen asleep, or has woken.

use carom_core::BodyTag;

/// A dynamic body has fallen asleep, or has woken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SleepEvent {
    pub(crate) body: BodyTag,
    pub(crate) is_asleep: bool,
}

impl SleepEvent {
    /// The body.
    pub fn body(&self) -> BodyTag {
        self.body
    }

    /// Whether it sleeps now.
    pub fn is_asleep(&self) -> bool {
        self.is_asleep
    }
}
