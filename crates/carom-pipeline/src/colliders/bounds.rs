//! The colliders' fat boxes in the broad phase.
//!
//! A fat box is larger than its shape, and holds all of its next step. It is replaced only when the shape
//! leaves it or it has become much too large, so most steps move few boxes.

use carom_broadphase::{BroadPhase, PairFinder, Proxy};
use carom_core::{BodyKind, DenseSet, Velocity};
use carom_math::{Aabb, Real, Vec3, l1_norm, max, min};
use carom_narrowphase::Glide;
use carom_tasks::{Collector, Executor, reserve_total};

use super::{ColliderRecord, Scene};
use crate::bodies::BodyTable;
use crate::detect::foresight::link_range;
use crate::tolerances::{
    BOX_MARGIN, DEFAULT_CONTACT_OFFSET, MAX_ARC_ANGLE, MAX_BOX_LOOSENESS, MAX_STRETCH, PREDICTED_STEPS,
    SURFACE_THICKNESS,
};

/// Colliders in one task of the refit.
const GRAIN: usize = 64;

/// A body's index, its motion as measured from its rounded position, and how long that lasts in seconds.
pub(crate) type BodyPath = (u32, Glide, Real);

/// Keeps the broad phase's boxes around the colliders.
pub(crate) struct ColliderBounds {
    pub(crate) finder: PairFinder,
    /// Shapes outside this box get empty boxes, and so no pairs.
    pub(crate) region: Option<Aabb>,
    /// Colliders whose overlaps the finder will all report as new, though some may be in the pair table already.
    pub(crate) requeried: DenseSet,
    /// The length of step that the boxes cover, in seconds, or 0 if they must be refitted before the next detection.
    pub(crate) fitted_for: Real,
    /// Whether an edit has placed or withdrawn a shape of a body that is not dynamic, since that was last asked.
    pub(crate) has_edits: bool,
    collector: Collector<Proxy>,
    moved: Vec<Proxy>,
}

carom_core::clone_reusing_memory!(ColliderBounds { finder, region, requeried, fitted_for, has_edits } scratch { collector, moved });

impl ColliderBounds {
    pub(crate) fn new(broad_phase: Box<dyn BroadPhase>, region: Option<Aabb>) -> Self {
        let (requeried, collector, moved) = Default::default();
        Self {
            finder: PairFinder::new(broad_phase),
            region,
            requeried,
            fitted_for: 0.0,
            has_edits: false,
            collector,
            moved,
        }
    }

    /// Gives a collider a new box where its body is now, after an edit.
    pub(crate) fn place(&mut self, id: u32, scene: Scene<'_>) {
        let (record, body) = (scene.record(id), scene.parent(id));
        self.has_edits |= body.kind != BodyKind::Dynamic;
        if body.enabled && record.collider.enabled {
            let is_static = body.kind == BodyKind::Static;
            let (tight, origin) =
                (record.bounds_about(scene.parent_placement(id)), scene.parent_placement(id).position);
            let is_outside = self.region.is_some_and(|region| !region.overlaps(&tight.translated(origin)));
            // A static box is never refitted, so it is ready for a contact modifier from the start.
            let spare = if is_static { max(DEFAULT_CONTACT_OFFSET - record.box_offset, 0.0) } else { margin(record) };
            let bounds = if is_outside { Aabb::EMPTY } else { tight.grown(spare).translated(origin) };
            self.finder.place(&[Proxy { id, bounds, is_static }]);
            self.fitted_for = if is_static { self.fitted_for } else { 0.0 };
        }
    }

    /// Replaces the boxes of awake colliders that no longer fit, predicting steps of `duration` seconds. A contact
    /// modifier is shown all points within the default contact offsets, so with one the boxes must reach that far.
    pub(crate) fn refit(&mut self, executor: &dyn Executor, scene: Scene<'_>, duration: Real, has_modifier: bool) {
        let least_offset = if has_modifier { DEFAULT_CONTACT_OFFSET } else { 0.0 };
        let Self { finder, region, collector, moved, .. } = self;
        let awake = scene.colliders.awake.members();
        collector.reserve(executor, awake.len());
        reserve_total(moved, awake.len());
        collector.collect(executor, awake, GRAIN, moved, |block, moved| {
            moved.extend(block.iter().filter_map(|&id| {
                let bounds = refitted(
                    scene.record(id),
                    finder.bounds(id),
                    region.as_ref(),
                    scene.bodies,
                    [duration, least_offset],
                )?;
                Some(Proxy { id, bounds, is_static: false })
            }));
        });
        finder.place_many(executor, moved);
        self.fitted_for = duration;
    }

    /// Grows the boxes of some bodies to hold their paths. No box shrinks, so no pair is lost.
    pub(crate) fn widen(
        &mut self,
        executor: &dyn Executor,
        Scene { colliders, bodies }: Scene<'_>,
        paths: &[BodyPath],
    ) {
        let Self { finder, collector, moved, .. } = self;
        collector.collect(executor, paths, GRAIN / 2, moved, |paths, moved| {
            for &(body, ref motion, duration) in paths {
                moved.extend(colliders.of_body(body).filter_map(|id| {
                    let bounds = widened(
                        colliders.record(id),
                        finder.bounds(id),
                        bodies.placements[body as usize].position,
                        motion,
                        duration,
                    )?;
                    Some(Proxy { id, bounds, is_static: false })
                }));
            }
        });
        finder.place_many(executor, moved);
    }
}

/// How far a moving collider's fat box extends beyond its tight one, in metres.
#[inline(always)]
fn margin(ColliderRecord { shape, .. }: &ColliderRecord) -> Real {
    let inner = if shape.is_solid { shape.inner_radius } else { SURFACE_THICKNESS * shape.outer_radius };
    BOX_MARGIN * (inner * shape.outer_radius).sqrt()
}

/// A collider's new fat box, unless the old one still serves.
#[inline(always)]
fn refitted(
    record: &ColliderRecord,
    old: &Aabb,
    region: Option<&Aabb>,
    bodies: &BodyTable,
    [duration, least_offset]: [Real; 2],
) -> Option<Aabb> {
    let body = record.collider.body as usize;
    let (tight, margin) = (record.bounds_about(&bodies.placements[body]), margin(record));
    let origin = bodies.placements[body].position;
    if region.is_some_and(|region| !region.overlaps(&tight.translated(origin))) {
        return (!old.is_empty()).then_some(Aabb::EMPTY);
    }
    let Velocity { linear, angular, .. } = bodies.velocities[body];
    // The offset is part of the tight box, and already has room for a little turning.
    let swing = min(angular.norm() * duration, 1.0) * record.reach;
    let swing = if record.is_link { swing + link_range(duration) } else { swing };
    let tight = tight.grown(max(max(swing, least_offset) - record.box_offset, 0.0));
    let predicted = linear * (PREDICTED_STEPS * duration);
    let length = l1_norm(predicted);
    let spare: Vec3 = old.size() - tight.size();
    let max_spare = 6.0 * MAX_BOX_LOOSENESS * margin + (1.0 + MAX_BOX_LOOSENESS) * length;
    if old.contains(&tight.swept(linear * duration).translated(origin)) && spare.x + spare.y + spare.z <= max_spare {
        return None;
    }
    let fraction = min((MAX_STRETCH * record.shape.outer_radius / length) + 1.0 / PREDICTED_STEPS, 1.0);
    Some(tight.grown(margin).swept(predicted * fraction).translated(origin)).filter(|new| new != old)
}

/// The old box grown to hold a collider all along a motion of its body, unless it does so already.
fn widened(record: &ColliderRecord, old: &Aabb, origin: Vec3, motion: &Glide, duration: Real) -> Option<Aabb> {
    let (angle, travel) = (motion.angular.norm() * duration, motion.linear * duration);
    let path = if angle < MAX_ARC_ANGLE && record.reach > 0.0 {
        // An arc of radius r stands off its chord by r (1 − cos(θ/2)), which is at most r θ² / 8.
        let bulge = 0.125 * angle * angle * record.reach;
        record.tight_bounds(motion.start).union(&record.tight_bounds(motion.at(duration))).grown(bulge)
    } else {
        let rounding = min(record.shape.inner_radius, record.shape.outer_radius);
        let radius = record.reach + rounding + record.box_offset;
        Aabb::around(motion.start.translation.vector, Vec3::repeat(radius)).swept(travel)
    };
    (!old.contains(&path.translated(origin)) && !old.is_empty())
        .then(|| old.union(&path.grown(margin(record)).translated(origin)))
}
