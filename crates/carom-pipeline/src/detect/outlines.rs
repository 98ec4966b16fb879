//! Finds the parts of a contact's area that its four points leave out, for the solver.
//!
//! The first shape is tilted toward the side that is asked about. The deepest point that the narrow phase then finds is the
//! farthest one on that side, whatever the shapes are.

use carom_core::manifold::{Manifold, Outlines, Point};
use carom_core::{NONE, Placement};
use carom_geometry::Convex;
use carom_math::{Real, Vec3, pose, rotation_about};
use carom_narrowphase::{Patch, PatchPoint};
use carom_tasks::PerWorker;

use super::collider_pair::ColliderPair;
use super::worker::NarrowPhaseWorker;
use crate::colliders::{Collider, ColliderSet};
use crate::pairs::{Pair, PairCache};
use crate::stages::NarrowPhase;
use crate::tolerances::{OUTLINE_CLEARANCE, OUTLINE_TILT, SAME_MANIFOLD_COSINE};

/// The outlines of the active manifolds.
pub struct PatchOutlines<'a> {
    pub(super) stage: &'a dyn NarrowPhase,
    pub(super) workers: &'a PerWorker<NarrowPhaseWorker>,
    pub(super) colliders: &'a ColliderSet,
    pub(super) records: &'a [Pair],
    pub(super) caches: &'a [PairCache],
}

impl Outlines for PatchOutlines<'_> {
    fn farthest(
        &self,
        index: u32,
        manifold: &Manifold,
        [first, second]: [&Placement; 2],
        [from, outward]: [Vec3; 2],
    ) -> Option<(Point, u32)> {
        let (mut cache, normal) = (self.caches[index as usize].cleared(), manifold.surface.normal);
        // What a contact modifier has seen is all that may be solved.
        (self.records[cache.bound.pair as usize].modified == NONE).then_some(())?;
        let (pair, level) = (ColliderPair::of(&cache, self.colliders), second.to_local(first).pose());
        let (pivot, radius) = (level.translation.vector + level.rotation * from, pair.outer_radius());
        let rotation = rotation_about(normal.cross(&(level.rotation * outward)) * OUTLINE_TILT) * level.rotation;
        let up = pair.in_second_shape(normal);

        // Most shapes that tip do so over a true edge, which their own lowest point shows at little cost.
        let is_past = |position: Vec3| outward.dot(&(position - from)) > 0.0;
        let Collider { geometry, local, .. } = &pair.first.collider;
        let down = -(rotation * local.rotation).inverse_transform_vector(&normal);
        let lowest = |solid: Convex<'_>| local.rotation * solid.support(down).0 + local.translation.vector;
        geometry.form().solids().map(lowest).any(is_past).then_some(())?;

        let material = |triangle: u32| pair.second.collider.material_at(triangle);
        let is_same = |patch: &&Patch| {
            patch.normal.dot(&up) > SAME_MANIFOLD_COSINE
                && patch.points.iter().all(|point| material(point.triangle) == material(manifold.triangles[0]))
        };
        // Any worker's memory will do, and the index spreads the threads over them.
        let tester = &mut self.workers.get(index as usize).tester;
        let mut deepest = |lift: Real, margin: Real| {
            cache.pose.set(pose(pivot - rotation * from + normal * lift, rotation));
            let mut test = pair.test(&cache, margin);
            let facing = tester.test_one(self.stage, &mut test).iter();
            let points = facing.filter(is_same).flat_map(|patch| {
                let along = |point: &PatchPoint| point.separation * patch.normal.dot(&up);
                patch.points.iter().map(move |point| (PatchPoint { separation: along(point), ..*point }, patch.radius))
            });
            let (point, radius) = points.min_by(|a, b| a.0.separation.total_cmp(&b.0.separation))?;
            Some((point, radius, test.query.frame))
        };
        // The first test is clear of any overlap. The second is so near that only the farthest points are in its margin.
        let (lift, clearance) = (2.0 * OUTLINE_TILT * radius, OUTLINE_CLEARANCE * radius);
        let (rough, ..) = deepest(lift, 2.0 * lift + pair.rest_distance().abs())?;
        let (point, radius, frame) = deepest(lift - rough.separation + clearance, 1.2 * clearance)?;
        let patch = Patch { normal: up, radius, points: [point].into_iter().collect() };
        let found = pair.manifold_geometry(&patch, &frame).points.first();
        is_past(found.position).then_some((found, point.triangle))
    }
}
