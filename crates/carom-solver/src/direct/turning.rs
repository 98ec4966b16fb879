//! Contacts whose rows turn with both their bodies from substep to substep.
//!
//! Each substep has the rows of its middle, so that what rides on a [carousel](crate::graph::carousels) goes along the chord.

use super::body::Pose;
use super::row::Row;
use super::spatial::{Vector3, angular, join, linear, rotation_about};

#[derive(Clone, Debug)]
pub(super) struct Turning {
    spin: Vector3,
    /// The time by which the rows will be behind the poses when they are next turned, in seconds.
    lag: f64,
    /// The normal that the step began with, which is the one that is reported.
    pub(super) first_normal: Vector3,
}

impl Turning {
    pub(super) fn new(spin: Vector3, first_normal: Vector3) -> Self {
        Self { spin, lag: 0.0, first_normal }
    }

    /// Sets the rows for the middle of a move from these poses, which will take `time`.
    pub(super) fn follow(&mut self, [first, second]: [&Pose; 2], time: f64, rows: &mut [Row]) {
        let turn = rotation_about(self.spin * (self.lag + 0.5 * time)).to_rotation_matrix();
        let offset = rotation_about(self.spin * (0.5 * time)) * (first.position - second.position);
        self.lag = 0.5 * time;
        for row in rows {
            let (along, moment) = (turn * linear(&row.jacobian[0]), turn * angular(&row.jacobian[0]));
            row.jacobian = [join(along, moment), join(-along, -moment - offset.cross(&along))];
        }
    }
}
