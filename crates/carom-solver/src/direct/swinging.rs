//! Keeps the rows of a capsule on a fixed surface at its ends, as it swings through a step.
//!
//! A capsule that rolls and slews at once turns its ends far off the lines along which constant rows would hold them, and would
//! sink. The middle of a rounded end is always over its contact, however it rolls, so those rows can follow it exactly.

use carom_core::manifold::{MAX_POINTS, Manifold};

use carom_math::Vec3;

use super::body::Pose;
use super::row::Row;
use super::spatial::{Vector3, angular, join, linear};
use crate::tuning::{MAX_STEADY_BEND, ON_AXIS};

#[derive(Clone, Debug)]
pub(super) struct Swinging {
    /// For each point, its place on the first shape's core: in that body's frame, and from its centre in the world's.
    cores: [[Vector3; 2]; MAX_POINTS],
    /// For each anchor, the nearest point.
    anchored: [usize; 2],
    /// The first body's centre, when the rows were last set.
    centre: Vector3,
}

/// Whether a rounded shape's points swing too far for constant rows, in a `turn` about its body's own axes. They must lie on the
/// axis that its `precession` is about. Those of a rounded wheel do not, and pass round its core as it rolls.
#[inline]
pub(crate) fn swings(manifold: &Manifold, precession: Vec3, turn: impl Fn() -> Vec3) -> bool {
    let radius = manifold.surface.radius;
    radius > 0.0 && {
        let (turn, axis) = (turn(), Vec3::ith(precession.iamax(), 1.0));
        let mut arms = manifold.points[..manifold.point_count()].iter().map(|point| point.position);
        arms.clone().all(|arm| arm.cross(&axis).norm() < ON_AXIS * radius)
            && arms.any(|arm| turn.cross(&turn.cross(&arm)).norm() > MAX_STEADY_BEND * radius)
    }
}

impl Swinging {
    pub(super) fn new(manifold: &Manifold, pose: &Pose) -> Self {
        let points = &manifold.points[..manifold.point_count()];
        let anchored = manifold.anchors.map(|anchor| {
            let distance = |&number: &usize| (points[number].position - anchor.on_first).norm_squared().to_bits();
            (0..points.len()).min_by_key(distance).unwrap_or(0)
        });
        let cores = manifold.points.map(|point| point.position.cast()).map(|own| [own, pose.rotation * own]);
        Self { cores, anchored, centre: pose.position }
    }

    /// Moves the rows of some points, and then of their anchors, to a new pose. Returns how far each point has gone since the last.
    pub(super) fn follow(&mut self, pose: &Pose, [points, anchors]: [&mut [Row]; 2]) -> [Vector3; MAX_POINTS] {
        let travel = pose.position - std::mem::replace(&mut self.centre, pose.position);
        let swings = self.cores.each_mut().map(|[local, arm]| {
            let now = pose.rotation * *local;
            now - std::mem::replace(arm, now)
        });
        let of_anchors = anchors.iter_mut().enumerate().map(|(number, row)| (self.anchored[number / 2], row));
        for (point, row) in points.iter_mut().enumerate().chain(of_anchors) {
            let along = linear(&row.jacobian[0]);
            row.jacobian[0] = join(along, angular(&row.jacobian[0]) + swings[point].cross(&along));
        }
        swings.map(|swing| swing + travel)
    }
}
