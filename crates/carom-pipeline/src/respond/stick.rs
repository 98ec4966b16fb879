//! Finds the points at which shapes with a sticking response have met, for the world to pin together with joints.

use carom_core::{ShapeId, Stick};
use carom_math::PreciseVec3;

use super::Responder;
use crate::bodies::BodyTable;
use crate::colliders::ColliderSet;
use crate::pairs::PairTable;

/// A point at which two shapes have met and are to stick.
#[derive(Clone, Copy, Debug)]
pub struct StuckPoint {
    /// The lower handle first.
    pub shapes: [ShapeId; 2],
    /// In the world frame, in metres.
    pub position: PreciseVec3,
    /// How long the pin lasts.
    pub stick: Stick,
}

impl Responder {
    /// Appends the points of awake, sticking contacts that overlap or push, sorted by shapes and then by position.
    pub fn stuck_points(
        &self,
        pairs: &PairTable,
        colliders: &ColliderSet,
        bodies: &BodyTable,
        points: &mut Vec<StuckPoint>,
    ) {
        let (contacts, start) = (&pairs.contacts, points.len());
        let active = if self.has_sticking { contacts.active() } else { 0 };
        for ((manifold, edge), cache) in contacts.manifolds[..active].iter().zip(&contacts.edges).zip(&contacts.caches)
        {
            let Some(stick) = manifold.stick().filter(|_| edge.is_solved()) else { continue };
            let [a, b] = cache.colliders.map(|collider| colliders.record(collider).id);
            let [first, second] = edge.bodies.map(|body| &bodies.placements[body as usize]);
            for index in 0..manifold.point_count() {
                let (arm, separation) = manifold.arm_along(manifold.world_normal(second), index, first, second);
                let position = first.precise_position() + arm.cast::<f64>();
                let has_met = separation <= 0.0 || manifold.normal_load.forces[index] > 0.0;
                points.extend(has_met.then_some(StuckPoint { shapes: [a.min(b), a.max(b)], position, stick }));
            }
        }
        points[start..].sort_unstable_by_key(|point| (point.shapes, <[_; 3]>::from(point.position).map(f64::to_bits)));
    }
}
