//! A copy of what a pair's report says of it, kept in the report list so that it can be read in order.
//!
//! Reports go in the order of handles, which is no order in memory. Looking up a pair, its colliders and its bodies in
//! each step would cost more than all the rest of its report.
//!
//! **A copy is valid while the pair's first manifold carries the same report stamp.** Whatever changes a pair's report
//! calls [`PairTable::invalidate_report`], which clears that stamp.

use carom_core::{BodyId, BodyTag, Handle, ShapeTag};
use carom_filter::PairFlags;
use carom_math::Real;

use crate::colliders::Scene;
use crate::pairs::{PairTable, ReportRequest};

/// The part of a cached report that is read in every step: what sorts it, validates it and finds its points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ReportKey {
    /// In the report's order, which has the lower handle first.
    pub(super) bodies: [BodyId; 2],
    pub(super) pair: u32,
    pub(super) report_stamp: u32,
    /// The id of the first of the manifolds that are reported.
    pub(super) manifold: u32,
    pub(super) rest_distance: Real,
    /// Whether the pair's own order is the reverse of the report's.
    pub(super) swapped: bool,
}

impl ReportKey {
    /// The bodies' indices, in the pair's own order.
    #[inline(always)]
    pub(super) fn pair_bodies(&self) -> [u32; 2] {
        let first = usize::from(self.swapped);
        [self.bodies[first].index(), self.bodies[1 - first].index()]
    }

    #[inline(always)]
    pub(super) fn request(&self) -> ReportRequest {
        ReportRequest { bodies: self.bodies, pair: self.pair, report_stamp: self.report_stamp }
    }

    /// Whether the cached report is still valid. If so, the pair is awake, no other pair of its bodies reports, and its
    /// only event is that the touch persists.
    #[inline(always)]
    pub(super) fn is_valid(&self, pairs: &PairTable) -> bool {
        pairs.contacts.has_report_stamp(self.manifold, self.report_stamp)
    }
}

/// What a report says of one touching pair, apart from its points. Each list of two is in the report's order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct CachedReport {
    pub(super) key: ReportKey,
    pub(super) bodies: [BodyTag; 2],
    pub(super) shapes: [ShapeTag; 2],
    pub(super) materials: [u32; 2],
    pub(super) wants_points: bool,
    /// Whether it always has exactly one patch and no triangles: the pair asks for points, and can have one manifold.
    pub(super) can_be_persistent: bool,
}

impl CachedReport {
    #[inline]
    pub(super) fn of(pair: u32, pairs: &PairTable, scene: Scene<'_>) -> Self {
        let record = &pairs.records[pair as usize];
        let colliders = scene.in_report_order(record.colliders);
        let (bodies, shapes) = scene.tags(colliders);
        let wants_points = record.flags.contains(PairFlags::NOTIFY_CONTACT_POINTS);
        let key = ReportKey {
            bodies: bodies.map(|body| body.id()),
            pair,
            report_stamp: record.touch.report_stamp,
            manifold: record.effective_manifold(),
            rest_distance: scene.rest_distance(record.colliders),
            swapped: colliders != record.colliders,
        };
        let materials = colliders.map(|collider| scene.colliders.get(collider).material);
        Self { key, bodies, shapes, materials, wants_points, can_be_persistent: wants_points && record.single_manifold }
    }

    /// Whether the pair's next report, if nothing changes, will say only that its touch persists.
    pub(super) fn is_reusable(&self, pairs: &PairTable) -> bool {
        let pair = &pairs.records[self.key.pair as usize];
        let changing = PairFlags::THRESHOLDS | PairFlags::EXTRA_DATA | PairFlags::MODIFY_CONTACTS;
        pair.touch.persists && !pair.flags.intersects(changing)
    }

    /// Whether it says what a new copy would. Debug builds check this each time that it is reused.
    pub(super) fn is_up_to_date(&self, pairs: &PairTable, scene: Scene<'_>) -> bool {
        let awake = pairs.records[self.key.pair as usize].has_awake_body(scene);
        awake && self.is_reusable(pairs) && *self == Self::of(self.key.pair, pairs, scene)
    }
}
