//! What a sweep needs to know of one pair.

use carom_core::manifold::Manifold;
use carom_core::{BodyKind, NONE, ShapeTag};
use carom_filter::PairFlags;
use carom_math::{Real, Vec3, max, min};

use crate::colliders::{Collider, ColliderRecord, Scene};
use crate::detect::foresight::max_swing_squared;
use crate::pairs::Pair;
use crate::tolerances::{MIN_SWEPT_TRAVEL, RANGE_MARGIN};

/// A pair that is to be swept. Each list of two is in the pair's own order, in which a dynamic body comes first.
#[derive(Clone, Copy, Debug)]
pub struct CcdPair<'a> {
    pub(super) scene: Scene<'a>,
    pub(super) record: &'a Pair,
    pub(super) index: u32,
    pub(super) step: u32,
}

impl<'a> CcdPair<'a> {
    /// Its index, which holds until the next detection.
    #[inline]
    pub fn index(&self) -> u32 {
        self.index
    }

    /// A sort key that depends on its colliders alone.
    #[inline]
    pub fn key(&self) -> u64 {
        Pair::key(self.record.colliders)
    }

    /// Its colliders.
    #[inline]
    pub fn colliders(&self) -> [&'a Collider; 2] {
        self.record.colliders.map(|collider| self.scene.colliders.get(collider))
    }

    pub(crate) fn shapes(&self) -> [ShapeTag; 2] {
        self.scene.tags(self.record.colliders).1
    }

    /// The indices of its bodies.
    #[inline]
    pub fn bodies(&self) -> [u32; 2] {
        self.record.colliders.map(|collider| self.scene.body_of(collider))
    }

    /// Prefetches its colliders.
    #[inline]
    pub fn prefetch(&self) {
        self.record.colliders.into_iter().for_each(|collider| self.scene.record(collider).prefetch());
    }

    /// Whether its impacts apply impulses.
    #[inline]
    pub fn is_solved(&self) -> bool {
        let is_dynamic = self.scene.parent(self.record.colliders[0]).kind == BodyKind::Dynamic;
        is_dynamic && self.record.trigger == NONE && self.record.flags.contains(PairFlags::SOLVE_CONTACT)
    }

    /// Whether it asks for any event.
    #[inline]
    pub fn is_reported(&self) -> bool {
        self.record.flags.intersects(PairFlags::EVENTS)
    }

    /// How far each shape's core reaches from its body's origin, in metres.
    #[inline]
    pub fn reaches(&self) -> [Real; 2] {
        self.record.colliders.map(|collider| self.scene.record(collider).reach)
    }

    /// The distance between its bodies' origins beyond which its shapes are well apart, in metres.
    #[inline]
    pub fn range(&self) -> Real {
        let [first, second] = self.record.colliders.map(|collider| self.scene.record(collider));
        let radius =
            |record: &ColliderRecord| record.reach + record.shape.rounding_radius + max(record.offsets.rest(), 0.0);
        (radius(first) + radius(second)) * (1.0 + RANGE_MARGIN)
    }

    /// The gap at which the shapes meet, in metres.
    #[inline]
    pub fn rest_distance(&self) -> Real {
        if self.record.trigger == NONE { self.scene.rest_distance(self.record.colliders) } else { 0.0 }
    }

    /// The smaller of its shapes' inner radii, in metres.
    #[inline]
    pub fn inner_radius(&self) -> Real {
        let [first, second] = self.record.colliders.map(|collider| self.scene.record(collider).shape.inner_radius);
        min(first, second)
    }

    /// The relative travel in a step that cannot take one shape's centre through the other's surface, in metres.
    #[inline]
    pub fn safe_travel(&self) -> Real {
        MIN_SWEPT_TRAVEL * self.inner_radius()
    }

    /// Whether a manifold holds its shapes through a step in which one turns by this angle, in radians.
    #[inline]
    pub fn holds_turn(&self, angle: Real) -> bool {
        let [first, second] = self.record.colliders.map(|collider| self.scene.record(collider).shape.outer_radius);
        let size = min(first, second);
        (angle * size) * (angle * size) <= max_swing_squared(size, self.inner_radius())
    }

    /// Whether it asks for continuous collision detection.
    #[inline]
    pub fn has_ccd(&self) -> bool {
        self.record.has_ccd(self.scene)
    }

    /// Whether detection or the solver has left its impacts in this step to a sweep.
    #[inline]
    pub fn is_listed(&self) -> bool {
        self.record.listed_step == self.step
    }

    /// Whether the solver has, because it is about to bounce.
    #[inline]
    pub fn is_bouncing(&self) -> bool {
        self.record.bounces_in(self.step)
    }

    /// The world normal that one of its manifolds had as the step began.
    #[inline]
    pub fn normal_of(&self, manifold: &Manifold) -> Vec3 {
        manifold.world_normal(self.scene.parent_placement(self.record.colliders[1]))
    }

    /// Whether it has a manifold.
    #[inline]
    pub fn has_manifold(&self) -> bool {
        self.record.manifold != NONE
    }
}
