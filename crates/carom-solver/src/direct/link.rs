//! The motion of a link's body, from its tree's kinematics. `centre` is the body's placement in the frame that it is mounted in.

use carom_articulation::{Dynamics, Isometry, Tree};
use carom_core::{Placement, Velocity};

use super::body::{Pose, solved_body};
use super::spatial::Vector6;

/// A link's pose and velocity at its centre of mass.
#[inline(always)]
pub(super) fn link_motion(dynamics: &Dynamics, tree: &Tree, link: usize, centre: &Isometry) -> (Pose, Vector6) {
    let pose = dynamics.pose_in(tree.mounts()[link].frame, centre);
    let position = pose.translation.vector;
    (Pose { position, rotation: pose.rotation }, dynamics.link_velocity(tree, link, position).into())
}

/// The same in single precision.
pub(crate) fn link_state(dynamics: &Dynamics, tree: &Tree, link: usize, centre: &Isometry) -> (Placement, Velocity) {
    let (pose, velocity) = link_motion(dynamics, tree, link, centre);
    let solved = solved_body(&pose, &velocity, 0.0, true);
    (solved.placement, Velocity::new(solved.linear, solved.angular))
}
