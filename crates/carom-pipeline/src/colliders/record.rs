//! A stored collider, with what is derived from it once so that no step has to.

use carom_core::Placement;
use carom_core::{BodyKind, ShapeId, ShapeTag, Tag};
use carom_geometry::ShapeProperties;
use carom_math::{Aabb, Frame, Pose, Real, max, pose};
use carom_simd::prefetch;

use super::{Collider, Offsets};
use crate::bodies::BodyInfo;
use crate::tolerances::{DEFAULT_CONTACT_OFFSET, MAX_NEAR_RANGE, MIN_BOX_OFFSET, NEAR_RANGE};

/// The fields stay in this order, so that [`prefetch`](Self::prefetch) reaches every cache line.
#[derive(Clone, Debug)]
#[repr(C)]
pub(crate) struct ColliderRecord {
    pub(crate) collider: Collider,
    pub(crate) id: ShapeId,
    /// The offsets that the intersection method gave it.
    pub(crate) offsets: Offsets,
    /// How far the shape's core reaches from the body's origin, in metres.
    pub(crate) reach: Real,
    /// How far it reaches from its own.
    pub(crate) own_reach: Real,
    /// How far its box extends beyond it, so that two boxes meet before their shapes need a manifold.
    pub(crate) box_offset: Real,
    pub(crate) shape: ShapeProperties,
    /// Whether its local pose is the identity, which saves a transform.
    pub(crate) at_body_origin: bool,
    /// A copy of its body's CCD flag, so that the narrow phase need not fetch the body.
    pub(crate) ccd: bool,
    /// Whether its body is dynamic, likewise.
    pub(crate) is_dynamic: bool,
    /// Whether its body is a link that can move, likewise.
    pub(crate) is_link: bool,
}

impl ColliderRecord {
    pub(super) fn new(id: ShapeId, collider: Collider, offsets: Offsets, body: Option<&BodyInfo>) -> Self {
        let (shape, reach) = (collider.geometry.properties(), collider.geometry.core_reach(&collider.local.into()));
        let (ccd, is_dynamic) = body.map_or((false, false), |body| (body.ccd, body.kind == BodyKind::Dynamic));
        let own_reach = collider.geometry.core_reach(&Frame::IDENTITY);
        let box_offset = match offsets.is_given() {
            // A partner that was given none counts as having the default, which its own box lacks.
            true => offsets.contact() + (DEFAULT_CONTACT_OFFSET - MIN_BOX_OFFSET),
            false => {
                max(offsets.rest(), 0.0)
                    + (0.5 * NEAR_RANGE * shape.outer_radius).clamp(MIN_BOX_OFFSET, 0.5 * MAX_NEAR_RANGE)
            }
        };
        Self {
            box_offset,
            at_body_origin: collider.local == Pose::identity(),
            collider,
            id,
            offsets,
            reach,
            own_reach,
            shape,
            ccd,
            is_dynamic,
            is_link: is_dynamic && body.is_some_and(|body| body.is_link),
        }
    }

    #[inline(always)]
    pub(crate) fn tag(&self) -> ShapeTag {
        Tag::new(self.id, self.collider.user_data)
    }

    /// The shape's pose in the world, for a placement of its body.
    #[inline(always)]
    pub(crate) fn world_pose(&self, body: Pose) -> Pose {
        if self.at_body_origin { body } else { body * self.collider.local }
    }

    /// The box that holds the shape and its offset, for a placement of its body.
    #[inline(always)]
    pub(crate) fn tight_bounds(&self, body: Pose) -> Aabb {
        self.collider.geometry.bounds(&Frame::from(self.world_pose(body))).grown(self.box_offset)
    }

    /// That box for where its body is, measured from the body's rounded position. It must be [moved](Aabb::translated) to the
    /// world last of all, so that it is rounded only once.
    #[inline(always)]
    pub(crate) fn bounds_about(&self, body: &Placement) -> Aabb {
        self.tight_bounds(pose(body.residual, body.rotation))
    }

    /// Prefetches the whole record.
    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        prefetch(self);
        prefetch(&self.collider.local);
        prefetch(&self.id);
        prefetch(&self.ccd);
    }
}
