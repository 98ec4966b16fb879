//! From a watch to a query, and from its answer to a manifold and a new slack.

use carom_core::manifold::Point;
use carom_math::{Frame, Real, Vec3, max, min};
use carom_narrowphase::{Patch, Query};

use super::corners::{Corners, Outline};
use crate::PairTest;
use crate::colliders::{Colliders, Entry, Kind};
use crate::watch::Watch;

/// A manifold is kept while its shapes have moved by less than this share of their size...
const FLAT_TOLERANCE: Real = 0.03;
/// ...or this, if it holds a curved surface as though it were flat, which would resist rolling like a flat spot...
const CURVED_TOLERANCE: Real = 0.002;
/// ...and by less than this share of the speculative range, so that no point that it lacks can come into contact.
const RANGE_TOLERANCE: Real = 0.25;

/// The two colliders of a watch.
#[derive(Clone, Copy)]
pub(super) struct Ends<'a> {
    first: &'a Entry,
    second: &'a Entry,
}

impl<'a> Ends<'a> {
    #[inline(always)]
    pub(super) fn of(watch: &Watch, colliders: &'a Colliders) -> Self {
        Self { first: colliders.entry(watch.colliders[0]), second: colliders.entry(watch.colliders[1]) }
    }

    #[inline(always)]
    fn margin(self) -> Real {
        self.first.offsets.contact() + self.second.offsets.contact()
    }

    #[inline(always)]
    fn rest_distance(self) -> Real {
        self.first.offsets.rest() + self.second.offsets.rest()
    }

    #[inline(always)]
    pub(super) fn test(self, watch: &Watch) -> PairTest<'a> {
        let Self { first, second } = self;
        let mut relative = watch.sighting.pose();
        if !first.centred {
            relative *= first.collider.local;
        }
        if !second.centred {
            relative = second.collider.local.inv_mul(&relative);
        }
        let overlap_only = first.collider.trigger || second.collider.trigger;
        let (frame, margin) = (Frame::from(relative), if overlap_only { 0.0 } else { self.margin() });
        let materials = second.collider.triangle_materials.as_deref().unwrap_or_default();
        let query =
            Query { first: &first.collider.geometry, second: &second.collider.geometry, frame, margin, materials };
        PairTest { query, overlap_only, cache: watch.cache, patches: 0, gap: 0.0 }
    }

    #[inline(always)]
    fn in_second_body(self, direction: Vec3) -> Vec3 {
        if self.second.centred { direction } else { self.second.collider.local.rotation * direction }
    }

    /// Sets a watch by the answer to its test.
    #[inline(always)]
    pub(super) fn rewind(self, watch: &mut Watch, test: &PairTest<'_>, patches: &[Patch]) {
        watch.cache = test.cache;
        let margin = test.query.margin;
        if test.overlap_only && test.touches() {
            return watch.allow(0.0, Vec3::zeros());
        }
        if patches.is_empty() {
            return watch.allow(max(test.gap - margin, 0.0), self.in_second_body(test.cache.axis()));
        }
        let deepest = patches.iter().flat_map(|patch| &patch.points).map(|point| point.separation).fold(margin, min);
        let curved = self.first.kind == Kind::Cylinder || self.second.kind <= Kind::Cylinder;
        let of_size = if curved { CURVED_TOLERANCE } else { FLAT_TOLERANCE } * min(self.first.size, self.second.size);
        let tolerance = min(of_size, RANGE_TOLERANCE * (margin - self.rest_distance()));
        watch.allow(min(tolerance, margin - deepest), Vec3::zeros());
    }

    /// A patch in the frames that a manifold holds it in.
    #[inline(always)]
    pub(super) fn outline(self, patch: &Patch, frame: &Frame) -> Outline {
        let Self { first, second } = self;
        let normal = self.in_second_body(patch.normal);
        let lift = self.rest_distance() + normal.dot(&second.collider.local.translation.vector);
        let mut corners = Corners::default();
        for point in &patch.points {
            let mut position = frame.local_point(point.core);
            if !first.centred {
                position = first.collider.local.rotation * position + first.collider.local.translation.vector;
            }
            let rest_height = patch.normal.dot(&point.core) - point.separation + lift;
            corners.push(Point { position, rest_height }, point.feature, point.triangle);
        }
        Outline { corners, normal, radius: patch.radius }
    }
}
