//! The colliders together with their bodies, to read. Most of the pipeline takes one of these.

use carom_core::{BodyId, BodyKind, BodyTag, Placement, ShapeTag};
use carom_filter::{Attributes, FilterObject};
use carom_math::{Real, min};
use carom_narrowphase::graze_depth;

use super::{ColliderRecord, ColliderSet};
use crate::bodies::{BodyInfo, BodyTable};

/// The pipeline's colliders and its caller's bodies. An argument of two indices is the two colliders of a pair.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scene<'a> {
    pub(crate) colliders: &'a ColliderSet,
    pub(crate) bodies: &'a BodyTable,
}

impl<'a> Scene<'a> {
    #[inline(always)]
    pub(crate) fn new(colliders: &'a ColliderSet, bodies: &'a BodyTable) -> Self {
        Self { colliders, bodies }
    }

    #[inline(always)]
    pub(crate) fn record(self, collider: u32) -> &'a ColliderRecord {
        self.colliders.record(collider)
    }

    #[inline(always)]
    pub(crate) fn body_of(self, collider: u32) -> u32 {
        self.colliders.body_of(collider)
    }

    /// The body that a collider is on.
    #[inline(always)]
    pub(crate) fn parent(self, collider: u32) -> &'a BodyInfo {
        self.bodies.info(self.body_of(collider))
    }

    /// The placement of the body that a collider is on.
    #[inline(always)]
    pub(crate) fn parent_placement(self, collider: u32) -> &'a Placement {
        &self.bodies.placements[self.body_of(collider) as usize]
    }

    #[inline(always)]
    pub(crate) fn is_awake(self, collider: u32) -> bool {
        self.colliders.awake.contains(collider)
    }

    /// What the shader is shown of a collider.
    #[inline]
    pub(crate) fn filter_object(self, collider: u32) -> FilterObject {
        let (body, collider) = (self.parent(collider), self.colliders.get(collider));
        FilterObject::new(Attributes::new(body.kind, collider.trigger), collider.filter_data).with_ccd(body.is_swept())
    }

    #[inline(always)]
    pub(crate) fn tags(self, [a, b]: [u32; 2]) -> ([BodyTag; 2], [ShapeTag; 2]) {
        ([self.parent(a).tag, self.parent(b).tag], [self.record(a).tag(), self.record(b).tag()])
    }

    /// The gap at which two shapes settle, in metres: the sum of their rest offsets.
    #[inline(always)]
    pub(crate) fn rest_distance(self, [a, b]: [u32; 2]) -> Real {
        self.record(a).offsets.rest() + self.record(b).offsets.rest()
    }

    /// Whether either shape was given a contact offset.
    #[inline(always)]
    pub(crate) fn has_given_offset(self, [a, b]: [u32; 2]) -> bool {
        self.record(a).offsets.is_given() || self.record(b).offsets.is_given()
    }

    /// The depth to which two shapes may overlap in passing, in metres.
    #[inline]
    pub(crate) fn graze(self, [a, b]: [u32; 2]) -> Real {
        graze_depth(min(self.record(a).shape.inner_radius, self.record(b).shape.inner_radius))
    }

    /// The gap at which a touch ends, in metres.
    #[inline]
    pub(crate) fn contact_distance(self, colliders @ [a, b]: [u32; 2]) -> Real {
        match self.has_given_offset(colliders) {
            true => self.record(a).offsets.contact() + self.record(b).offsets.contact(),
            false => self.rest_distance(colliders) + self.graze(colliders),
        }
    }

    /// The materials of two colliders, at a triangle of the second.
    #[inline(always)]
    pub(crate) fn materials(self, [a, b]: [u32; 2], triangle: u32) -> [u32; 2] {
        [self.record(a).collider.material, self.record(b).collider.material_at(triangle)]
    }

    /// Whether each is its body's only collider, so that the two bodies have no other pair.
    #[inline]
    pub(crate) fn are_only_colliders(self, colliders: [u32; 2]) -> bool {
        colliders.iter().all(|&collider| self.colliders.by_body.count(self.body_of(collider)) == 1)
    }

    /// Two colliders in the order that a report gives them: the one on the lower body first.
    #[inline]
    pub(crate) fn in_report_order(self, [a, b]: [u32; 2]) -> [u32; 2] {
        if self.body_of(a) < self.body_of(b) { [a, b] } else { [b, a] }
    }

    /// The bodies of two colliders, the lower first.
    #[inline]
    pub(crate) fn body_ids(self, colliders: [u32; 2]) -> [BodyId; 2] {
        self.in_report_order(colliders).map(|collider| self.parent(collider).tag.id())
    }

    /// Two colliders in the order that their pair and its manifolds hold them.
    ///
    /// The solver needs a dynamic body first. Otherwise the rounder and smaller shape is first, because a manifold
    /// stays valid longest when its points are fixed to that shape and its normal to the flatter and larger one.
    #[inline]
    pub(crate) fn in_pair_order(self, [a, b]: [u32; 2]) -> [u32; 2] {
        let rank = |collider: u32| {
            let shape = &self.record(collider).shape;
            (self.parent(collider).kind != BodyKind::Dynamic, shape.pair_rank, shape.outer_radius.to_bits(), collider)
        };
        if rank(a) < rank(b) { [a, b] } else { [b, a] }
    }
}
