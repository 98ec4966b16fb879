//! Contacts whose rows turn with both their bodies from substep to substep.
//!
//! Each substep has the rows of its start, so that its impulses keep the angular momentum. Their biases send what rides on a
//! [carousel](crate::graph::carousels) along the chord, and not the tangent.

use super::body::Pose;
use super::row::Row;
use super::spatial::{Vector3, Vector6, angular, join, linear, rotation_about};

#[derive(Clone, Debug)]
pub(super) struct Turning {
    /// The side of the body that carries the other, and its spin.
    carrier: usize,
    spin: Vector3,
    /// The time by which the rows will be behind the poses when they are next turned, in seconds.
    lag: f64,
    /// What turning adds to the speeds of the normal's row and of any other in half a substep, as vectors along those rows.
    pub(super) curvature: [Vector3; 2],
}

impl Turning {
    /// `offset` is from the second body's origin to the first's, and `h` is the substep.
    pub(super) fn new(carrier: usize, velocities: [&Vector6; 2], offset: Vector3, h: f64) -> Self {
        let (spin, relative) = (angular(velocities[carrier]), linear(velocities[0]) - linear(velocities[1]));
        let (centrifugal, slip) = (relative.cross(&spin), relative - spin.cross(&offset));
        let curvature = [centrifugal + slip.cross(&spin), centrifugal].map(|rate| rate * (0.5 * h));
        Self { carrier, spin, lag: 0.0, curvature }
    }

    /// Sets the rows for a move from these poses, which will take `time`.
    pub(super) fn follow(&mut self, poses: [&Pose; 2], time: f64, rows: &mut [Row]) {
        let turn = rotation_about(self.spin * std::mem::replace(&mut self.lag, time)).to_rotation_matrix();
        let (carrier, rider) = (self.carrier, 1 - self.carrier);
        let offset = poses[rider].position - poses[carrier].position;
        // The points stay on the rider, which may slide.
        for row in rows {
            let (along, moment) = (turn * linear(&row.jacobian[rider]), turn * angular(&row.jacobian[rider]));
            row.jacobian[rider] = join(along, moment);
            row.jacobian[carrier] = join(-along, -moment - offset.cross(&along));
        }
    }
}
