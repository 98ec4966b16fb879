//! What the world keeps of its joints, beside what the solver does.

use carom_core::{BodyId, InvalidValue, JointId, Placement, ShapeId, Slots, Stick, check};
use carom_events::JointEvent;
use carom_math::Real;
use carom_pipeline::StuckPoint;

use super::axes::JointAxes;

/// A joint as the user gave it.
#[derive(Clone, Debug)]
pub(crate) struct JointRecord {
    pub(crate) bodies: [BodyId; 2],
    /// In the bodies' own frames.
    pub(crate) frames: [Placement; 2],
    pub(crate) axes: JointAxes,
    /// Whether its bodies collide with each other.
    pub(crate) collide: bool,
    pub(crate) enabled: bool,
    pub(crate) user_data: u64,
}

impl JointRecord {
    pub(crate) fn stops_collision(&self) -> bool {
        self.enabled && !self.collide
    }
}

/// The joint that holds two shapes with a sticking response together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pin {
    pub(crate) shapes: [ShapeId; 2],
    pub(crate) joint: JointId,
    pub(crate) stick: Stick,
}

#[derive(Debug, Default)]
pub(crate) struct JointStore {
    pub(crate) slots: Slots<JointId>,
    pub(crate) records: Vec<JointRecord>,
    /// The events of the joints that were removed with a body, for the next step to report.
    pub(crate) removal_events: Vec<JointEvent>,
    /// Sorted by shapes.
    pub(crate) pins: Vec<Pin>,
    /// The points that this step must pin.
    pub(crate) stuck_points: Vec<StuckPoint>,
}

carom_core::clone_reusing_memory!(JointStore { slots, records, removal_events, pins } scratch { stuck_points });

/// Checks a break force and a break torque. One that is absent becomes infinite.
pub(crate) fn checked_break_thresholds([force, torque]: [Option<Real>; 2]) -> Result<[Real; 2], InvalidValue> {
    let checked =
        |what, value: Option<Real>| value.map_or(Ok(Real::INFINITY), |value| check::non_negative(what, value));
    Ok([checked("a break force", force)?, checked("a break torque", torque)?])
}
