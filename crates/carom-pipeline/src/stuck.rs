//! The points that a sticking response wants pinned (rule P17).

use carom_core::{Handle, Placement, ShapeId, Stick};
use carom_math::Vec3;

use crate::Pipeline;

/// A point at which two shapes have met and are to stick.
#[derive(Clone, Copy, Debug)]
pub struct StuckPoint {
    /// The lower handle first.
    pub shapes: [ShapeId; 2],
    /// In the world.
    pub position: Vec3,
    /// How long the pin lasts.
    pub stick: Stick,
}

impl Pipeline {
    /// Appends the points of the awake, sticking contacts that have met, in an order that depends on nothing else.
    pub fn stuck_points(&self, placements: &[Placement], points: &mut Vec<StuckPoint>) {
        let (contacts, start) = (&self.pairs.contacts, points.len());
        let active = if self.responding.has_stuck { contacts.active() } else { 0 };
        for ((manifold, link), watch) in contacts.manifolds[..active].iter().zip(&contacts.links).zip(&contacts.watches)
        {
            let Some(stick) = manifold.stick().filter(|_| link.is_solved()) else { continue };
            let [a, b] = watch.colliders.map(|collider| self.colliders.entry(collider).id);
            let [first, second] = link.bodies.map(|body| &placements[body as usize]);
            for index in 0..manifold.point_count() {
                let (position, separation) = manifold.world_point(index, first, second);
                let has_met = separation <= 0.0 || manifold.normal_load.forces[index] > 0.0;
                points.extend(has_met.then_some(StuckPoint { shapes: [a.min(b), a.max(b)], position, stick }));
            }
        }
        points[start..].sort_unstable_by_key(|point| (point.shapes, <[_; 3]>::from(point.position).map(f32::to_bits)));
    }

    /// Whether two shapes are there, and touch.
    pub fn touches(&self, shapes: [ShapeId; 2]) -> bool {
        let pair = || self.pairs.find(shapes.map(Handle::index)).map(|index| &self.pairs.records[index as usize]);
        !shapes.iter().any(|&shape| self.colliders.is_gone(shape)) && pair().is_some_and(|pair| pair.touch.touching)
    }
}
