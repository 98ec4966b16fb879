//! Entering and leaving triggers.

use carom_core::{BodyTag, ShapeTag};
use serde::{Deserialize, Serialize};

use crate::{ContactEvents, TriggerFlags};

/// A shape began or ceased to overlap a trigger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TriggerEvent {
    pub(crate) bodies: [BodyTag; 2],
    pub(crate) shapes: [ShapeTag; 2],
    pub(crate) found: bool,
    pub(crate) flags: TriggerFlags,
}

impl TriggerEvent {
    /// From its parts, with the trigger first in each list.
    pub fn new(bodies: [BodyTag; 2], shapes: [ShapeTag; 2], found: bool, flags: TriggerFlags) -> Self {
        Self { bodies, shapes, found, flags }
    }

    /// The trigger shape.
    pub fn trigger(&self) -> ShapeTag {
        self.shapes[0]
    }

    /// The body that the trigger is on.
    pub fn trigger_body(&self) -> BodyTag {
        self.bodies[0]
    }

    /// The shape that entered or left.
    pub fn other(&self) -> ShapeTag {
        self.shapes[1]
    }

    /// The body that that shape is on.
    pub fn other_body(&self) -> BodyTag {
        self.bodies[1]
    }

    /// Whether the shape entered. If not, it left.
    pub fn is_found(&self) -> bool {
        self.found
    }

    /// `TOUCH_FOUND` or `TOUCH_LOST`.
    pub fn event(&self) -> ContactEvents {
        if self.found { ContactEvents::TOUCH_FOUND } else { ContactEvents::TOUCH_LOST }
    }

    /// Which shapes have been removed.
    pub fn flags(&self) -> TriggerFlags {
        self.flags
    }
}
