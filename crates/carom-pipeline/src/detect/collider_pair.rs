//! The narrow phase's input and output for one pair: from its cache to a test, and from the result to manifold
//! geometry and to the distance that the pair may move before its next test.

use carom_core::manifold::Point;
use carom_geometry::Geometry;
use carom_math::{Frame, Real, Vec3, max, min};
use carom_narrowphase::{Patch, Query, graze_depth};

use crate::colliders::{ColliderRecord, ColliderSet};
use crate::pairs::{ManifoldGeometry, ManifoldPoints, PairCache};
use crate::stages::PairTest;
use crate::tolerances::{
    CURVED_REUSE_DISTANCE, FLAT_REUSE_DISTANCE, LEVEL_SINE, SPECULATIVE_REUSE_DISTANCE, UNLOADED_REUSE_DISTANCE,
};

/// The two colliders of a pair, in the pair's order.
#[derive(Clone, Copy)]
pub(super) struct ColliderPair<'a> {
    pub(super) first: &'a ColliderRecord,
    pub(super) second: &'a ColliderRecord,
}

impl<'a> ColliderPair<'a> {
    #[inline(always)]
    pub(super) fn of(cache: &PairCache, colliders: &'a ColliderSet) -> Self {
        Self { first: colliders.record(cache.colliders[0]), second: colliders.record(cache.colliders[1]) }
    }

    #[inline(always)]
    pub(super) fn has_ccd_body(self) -> bool {
        self.first.ccd || self.second.ccd
    }

    #[inline(always)]
    pub(super) fn inner_radius(self) -> Real {
        min(self.first.shape.inner_radius, self.second.shape.inner_radius)
    }

    /// Of the smaller solid.
    #[inline(always)]
    pub(super) fn outer_radius(self) -> Real {
        let [first, second] = [&self.first.shape, &self.second.shape];
        if second.is_solid { min(first.outer_radius, second.outer_radius) } else { first.outer_radius }
    }

    #[inline(always)]
    pub(super) fn rest_distance(self) -> Real {
        self.first.offsets.rest() + self.second.offsets.rest()
    }

    #[inline(always)]
    pub(super) fn has_given_offset(self) -> bool {
        self.first.offsets.is_given() || self.second.offsets.is_given()
    }

    /// Whether it can have only one manifold.
    #[inline(always)]
    pub(super) fn is_single(self) -> bool {
        self.first.shape.is_convex && (self.second.shape.is_convex || self.second.shape.is_half_space)
    }

    /// The test of the pair at its cached pose, which must be up to date. A trigger's has no margin.
    #[inline(always)]
    pub(super) fn test(self, cache: &PairCache, margin: Real) -> PairTest<'a> {
        let Self { first, second } = self;
        let mut relative = cache.pose.get();
        if !first.at_body_origin {
            relative *= first.collider.local;
        }
        if !second.at_body_origin {
            relative = second.collider.local.inv_mul(&relative);
        }
        if let Geometry::Plane { normal } = second.collider.geometry {
            // A plane is the same all over, and points that are far from its origin would be rounded.
            relative.translation.vector = normal * normal.dot(&relative.translation.vector);
        }
        let overlap_only = first.collider.trigger || second.collider.trigger;
        let (frame, margin) = (Frame::from(relative), if overlap_only { 0.0 } else { margin });
        let materials = second.collider.triangle_materials.as_deref().unwrap_or_default();
        let query =
            Query { first: &first.collider.geometry, second: &second.collider.geometry, frame, margin, materials };
        PairTest { query, overlap_only, outlook: None, cache: cache.search_cache, patches: 0, gap: 0.0 }
    }

    #[inline(always)]
    pub(super) fn in_second_shape(self, direction: Vec3) -> Vec3 {
        if self.second.at_body_origin { direction } else { self.second.collider.local.rotation.inverse() * direction }
    }

    #[inline(always)]
    fn in_second_body(self, direction: Vec3) -> Vec3 {
        if self.second.at_body_origin { direction } else { self.second.collider.local.rotation * direction }
    }

    /// Stores the result of a test in the pair's cache, with how far the pair may move before the next one.
    #[inline(always)]
    pub(super) fn update_cache(self, cache: &mut PairCache, test: &PairTest<'_>, patches: &[Patch]) {
        cache.search_cache = test.cache;
        let margin = test.query.margin;
        if test.overlap_only && test.touches() {
            return cache.allow_motion(0.0, Vec3::zeros());
        }
        if patches.is_empty() {
            return cache.allow_motion(max(test.gap - margin, 0.0), self.in_second_body(test.cache.axis()));
        }
        let deepest = patches.iter().flat_map(|patch| &patch.points).map(|point| point.separation).fold(margin, min);
        let (first, second) = (&self.first.shape, &self.second.shape);
        // A manifold follows the first shape's rounding exactly, but holds its core and the second shape as flat.
        let is_curved = first.has_curved_core || second.is_curved;
        let fraction = if is_curved { CURVED_REUSE_DISTANCE } else { FLAT_REUSE_DISTANCE };
        let mut by_size = fraction * self.inner_radius();
        if test.outlook.as_ref().is_some_and(|outlook| !outlook.is_bearing(patches[0].normal)) {
            // A plane across a gap is right only where it was made, and would stop shapes that go on to miss each other.
            by_size = min(
                by_size,
                max(deepest - self.rest_distance(), UNLOADED_REUSE_DISTANCE * graze_depth(self.inner_radius())),
            );
        }
        let tolerance = min(by_size, SPECULATIVE_REUSE_DISTANCE * (margin - self.rest_distance()));
        cache.allow_motion(min(tolerance, margin - deepest), Vec3::zeros());
    }

    /// Converts a patch to the frames of the bodies, in which a manifold holds it.
    #[inline(always)]
    pub(super) fn manifold_geometry(self, patch: &Patch, frame: &Frame) -> ManifoldGeometry {
        let Self { first, second } = self;
        let normal = self.in_second_body(patch.normal);
        let height_offset = self.rest_distance() + normal.dot(&second.collider.local.translation.vector);
        let mut points = ManifoldPoints::default();
        for point in &patch.points {
            let mut position = frame.local_point(point.core);
            if !first.at_body_origin {
                position = first.collider.local.rotation * position + first.collider.local.translation.vector;
            }
            let rest_height = patch.normal.dot(&point.core) - point.separation + height_offset;
            points.push(Point { position, rest_height }, point.feature, point.triangle);
        }
        let is_level = matches!(&patch.points[..], [a, b, c, d] if {
            let spread = [b, c, d].iter().fold(0.0, |most, own| max((own.separation - a.separation).abs(), most));
            spread * spread < LEVEL_SINE * LEVEL_SINE * (a.core - b.core).norm_squared()
        });
        ManifoldGeometry { points, normal, radius: patch.radius, is_level }
    }
}
