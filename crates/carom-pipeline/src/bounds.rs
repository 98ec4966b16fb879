//! The fattened boxes. A box is replaced only when its shape leaves it, or it has become much too large.

use carom_broadphase::{PairFinder, Proxy};
use carom_core::{BodyKind, Placement};
use carom_math::{Aabb, Frame, Pose, Real, Vec3, l1_norm, max, min};
use carom_narrowphase::Glide;
use carom_tasks::{Collector, Executor, reserve_total};

use crate::Motion;
use crate::colliders::{Colliders, Entry};
use crate::swept::Path;

/// A moving shape's box is fattened by this share of the geometric mean of its inner and outer radii.
const FATTENING: Real = 0.2;
/// The share of its outer radius that stands for the inner radius of a shape with no inside.
const SURFACE_THICKNESS: Real = 0.01;
/// A box is stretched over this many steps of its body's motion...
const STEPS_AHEAD: Real = 4.0;
/// ...but by no more than this many outer radii, beyond which the idle pairs cost more than the tree saves.
const MAX_STRETCH: Real = 3.0;
/// A box is too large when it has this many times the margins that a new one would, and as much more stretch.
const LOOSEST: Real = 2.0;
/// Up to this turn, in radians, a path is bounded by its ends and its bulge. Beyond it, a ball is the tighter.
const GENTLE_TURN: Real = 1.0;
/// Colliders in a block of the refit.
const GRAIN: usize = 64;

impl Entry {
    /// Where the shape is, for a placement of its body.
    #[inline(always)]
    pub(crate) fn pose_on(&self, body: Pose) -> Pose {
        if self.centred { body } else { body * self.collider.local }
    }

    /// The box that holds the shape and its contact offset.
    #[inline(always)]
    pub(crate) fn tight_bounds(&self, body: Pose) -> Aabb {
        self.collider.geometry.bounds(&Frame::from(self.pose_on(body))).grown(self.offsets.contact())
    }

    #[inline(always)]
    fn fattening(&self) -> Real {
        let inner = if self.size.is_finite() { self.size } else { SURFACE_THICKNESS * self.extent };
        FATTENING * (inner * self.extent).sqrt()
    }
}

/// Gives a collider the box for its body's placement, after an edit.
pub(crate) fn place(finder: &mut PairFinder, colliders: &Colliders, id: u32, body: &Placement) {
    let (entry, owner) = (colliders.entry(id), colliders.owner_of(id));
    if owner.enabled {
        let is_static = owner.kind == BodyKind::Static;
        let tight = entry.tight_bounds(body.pose());
        let is_skipped = colliders.region.is_some_and(|region| !region.overlaps(&tight));
        let bounds =
            if is_skipped { Aabb::EMPTY } else { tight.grown(if is_static { 0.0 } else { entry.fattening() }) };
        finder.place(&[Proxy { id, bounds, is_static }]);
    }
}

#[derive(Debug, Default)]
pub(crate) struct Refitter {
    found: Collector<Proxy>,
    escaped: Vec<Proxy>,
}

impl Refitter {
    /// Follows the awake bodies.
    pub(crate) fn refit(
        &mut self,
        executor: &dyn Executor,
        finder: &mut PairFinder,
        colliders: &Colliders,
        motion: &Motion<'_>,
    ) {
        let awake = colliders.awake.members();
        self.found.reserve(executor, awake.len());
        reserve_total(&mut self.escaped, awake.len());
        self.found.collect(executor, awake, GRAIN, &mut self.escaped, |block, escaped| {
            let refit = |&id: &u32| {
                let bounds = new_bounds(colliders.entry(id), finder.bounds(id), colliders.region.as_ref(), motion)?;
                Some(Proxy { id, bounds, is_static: false })
            };
            escaped.extend(block.iter().filter_map(refit));
        });
        finder.place_many(executor, &self.escaped);
    }

    /// Has the boxes of some bodies hold their paths. A box only grows here, so no pair parts.
    pub(crate) fn widen(
        &mut self,
        executor: &dyn Executor,
        finder: &mut PairFinder,
        colliders: &Colliders,
        paths: &[Path],
    ) {
        self.found.collect(executor, paths, GRAIN / 2, &mut self.escaped, |paths, escaped| {
            for &(body, ref glide, duration) in paths {
                escaped.extend(colliders.of_body.members(body).filter_map(|id| {
                    let bounds = widened(colliders.entry(id), finder.bounds(id), glide, duration)?;
                    Some(Proxy { id, bounds, is_static: false })
                }));
            }
        });
        finder.place_many(executor, &self.escaped);
    }
}

#[inline(always)]
fn new_bounds(entry: &Entry, old: &Aabb, region: Option<&Aabb>, motion: &Motion<'_>) -> Option<Aabb> {
    let body = entry.collider.body as usize;
    let (tight, fattening) = (entry.tight_bounds(motion.placements[body].pose()), entry.fattening());
    if region.is_some_and(|region| !region.overlaps(&tight)) {
        return (!old.is_empty()).then_some(Aabb::EMPTY);
    }
    let ahead = motion.velocities[body].linear * (STEPS_AHEAD * motion.duration);
    let length = l1_norm(ahead);
    let spare: Vec3 = old.size() - tight.size();
    // A swept body's box holds all of its next step, so that the sweep seldom has to widen it.
    let min_share = if entry.ccd { 1.0 / STEPS_AHEAD } else { 0.0 };
    let needed = if entry.ccd { tight.swept(ahead * min_share) } else { tight };
    if old.contains(&needed) && spare.x + spare.y + spare.z <= 6.0 * LOOSEST * fattening + (1.0 + LOOSEST) * length {
        return None;
    }
    Some(tight.grown(fattening).swept(ahead * max(min(MAX_STRETCH * entry.extent / length, 1.0), min_share)))
}

/// The box that also holds a collider all along a glide of its body, unless the old one does.
pub(crate) fn widened(entry: &Entry, old: &Aabb, glide: &Glide, duration: Real) -> Option<Aabb> {
    let (turn, travel) = (glide.angular.norm() * duration, glide.linear * duration);
    let path = if turn < GENTLE_TURN && entry.reach > 0.0 {
        // An arc stands off its chord by no more than this.
        let bulge = 0.125 * turn * turn * entry.reach;
        entry.tight_bounds(glide.start).union(&entry.tight_bounds(glide.at(duration))).grown(bulge)
    } else {
        let radius = entry.reach + min(entry.size, entry.extent) + entry.offsets.contact();
        Aabb::around(glide.start.translation.vector, Vec3::repeat(radius)).swept(travel)
    };
    (!old.contains(&path) && !old.is_empty()).then(|| old.union(&path.grown(entry.fattening())))
}
