//! How near shapes must be to touch.

use carom_core::check::{self, MAX_LENGTH};
use carom_core::{InvalidValue, Stage};
use carom_filter::WarningKind;
use carom_math::Real;

use crate::colliders::{Collider, Offsets};

/// Decides how near shapes must be to touch.
pub trait IntersectionMethod: Stage {
    /// The offsets that a collider gets. It is asked when the collider is added or edited.
    fn offsets(&self, collider: &Collider) -> Offsets;

    /// Whether every body that moves is swept, and has a box that covers its whole step. It is asked once.
    fn is_continuous(&self) -> bool {
        false
    }

    /// A warning about this method's settings, which the pipeline raises when it is built.
    fn warning(&self) -> Option<WarningKind> {
        None
    }
}

/// Gives each shape the offsets that it asks for. This is the default.
#[derive(Clone, Copy, Debug, Default)]
pub struct ShapeOffsets;

impl IntersectionMethod for ShapeOffsets {
    fn offsets(&self, collider: &Collider) -> Offsets {
        collider.offsets
    }
}

/// Shapes rest at their rest offsets, and have the default range beyond those, whatever their contact offsets.
#[derive(Clone, Copy, Debug, Default)]
pub struct DiscreteIntersection;

impl IntersectionMethod for DiscreteIntersection {
    fn offsets(&self, collider: &Collider) -> Offsets {
        Offsets::with_range(collider.offsets.rest(), 0.0)
    }
}

/// Shapes touch within the alarm distance and rest at the contact distance, each widened by their rest offsets.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ProximityIntersection {
    pub(crate) alarm_distance: Real,
    pub(crate) contact_distance: Real,
    pub(crate) continuous: bool,
}

impl ProximityIntersection {
    /// From both distances, in metres.
    ///
    /// # Errors
    /// If one is negative or not finite.
    pub fn new(alarm_distance: Real, contact_distance: Real) -> Result<Self, InvalidValue> {
        Ok(Self {
            alarm_distance: check::within("the alarm distance", alarm_distance, 0.0, MAX_LENGTH)?,
            contact_distance: check::within("the contact distance", contact_distance, 0.0, MAX_LENGTH)?,
            continuous: false,
        })
    }

    /// Sets whether it [is continuous](IntersectionMethod::is_continuous).
    pub fn continuous(self, continuous: bool) -> Self {
        Self { continuous, ..self }
    }
}

impl IntersectionMethod for ProximityIntersection {
    fn offsets(&self, collider: &Collider) -> Offsets {
        let range = 0.5 * (self.alarm_distance - self.contact_distance);
        Offsets::with_range(0.5 * self.contact_distance + collider.offsets.rest(), range)
    }

    fn is_continuous(&self) -> bool {
        self.continuous
    }

    fn warning(&self) -> Option<WarningKind> {
        (self.alarm_distance <= self.contact_distance).then_some(WarningKind::AlarmTooShort)
    }
}
