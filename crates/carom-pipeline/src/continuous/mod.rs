//! The pipeline's side of continuous collision detection: which bodies and pairs to sweep, the response of an impact,
//! and the touches that it begins and ends. The sweeps themselves are in `carom-ccd`.
//!
//! Boxes only grow here, so **a pair's index holds from the step's detection to its report**.

mod clearance;
mod impact;
mod lift;
mod pair;

use carom_core::NONE;
use carom_core::manifold::{Manifold, RowFlags};
use carom_filter::PairFlags;
use carom_geometry::{Convex, Form};
use carom_math::Vec3;
use carom_narrowphase::{Patch, Workspace};
use carom_tasks::Executor;

pub use self::pair::CcdPair;
use crate::colliders::{BodyPath, ColliderBounds, ColliderRecord, Scene};
use crate::detect::Detector;
use crate::filter::{FilterPass, PairFilter};
use crate::pairs::{Pair, PairTable};
use crate::respond::Responder;
use crate::tolerances::{ARC_AS_TILT, DISC_RATIO, DISC_TILT_WEIGHT, MAX_RIM_TRAVEL};
use crate::warnings::Warnings;

/// Memory that continuous collision detection reuses from step to step.
#[derive(Debug, Default)]
pub(crate) struct CcdScratch {
    /// The keys and indices of the other touching pairs of two bodies that have collided.
    other_pairs: Vec<(u64, u32)>,
    /// For testing whether those still touch.
    workspace: Workspace,
    patches: Vec<Patch>,
}

/// A pipeline and its bodies, while the fast bodies are swept.
pub struct CcdContext<'a> {
    pub(crate) scene: Scene<'a>,
    pub(crate) bounds: &'a mut ColliderBounds,
    pub(crate) pairs: &'a mut PairTable,
    pub(crate) filter: &'a mut PairFilter,
    pub(crate) detector: &'a mut Detector,
    pub(crate) responder: &'a mut Responder,
    pub(crate) warnings: &'a mut Warnings,
    pub(crate) scratch: &'a mut CcdScratch,
}

impl CcdContext<'_> {
    /// Grows the boxes of some bodies to hold their paths, and adds and filters the pairs that this makes. A path is a
    /// body, its motion, and how long that lasts in seconds. If there are too many pairs, it adds none and returns false.
    #[must_use]
    pub fn cover_paths(&mut self, executor: &dyn Executor, paths: &[BodyPath]) -> bool {
        let Self { scene, bounds, pairs, filter, detector, warnings, .. } = self;
        bounds.widen(executor, *scene, paths);
        detector.add_new_pairs(executor, bounds, &mut FilterPass { filter, pairs, warnings, scene: *scene }).is_ok()
    }

    /// Whether a body that is near another may bring down a part of itself that its manifolds do not hold, as a coin does with its
    /// rim when it wobbles. `turn` is its rotation in the step, as a scaled axis.
    pub fn wobbles(&self, body: u32, turn: Vec3) -> bool {
        let is_tilting = |collider: u32| {
            let mut pairs = self.pairs.of(collider).map(|index| &self.pairs.records[index as usize]);
            let ColliderRecord { collider, shape, .. } = self.scene.record(collider);
            let axis = || self.scene.bodies.placements[body as usize].rotation * (collider.local.rotation * Vec3::y());
            let form = collider.geometry.form();
            let tilt = match form {
                Form::Convex(Convex::Sphere(_)) => return false,
                Form::Convex(solid) if solid.is_symmetric_about_y() => turn.cross(&axis()).norm(),
                _ => turn.norm(),
            };
            // Only among triangles or pieces can a box's corner be left out. But any point's arc leaves the line that holds it.
            let left_out = match form {
                Form::Convex(Convex::Capsule(_)) => 0.0,
                Form::Convex(Convex::Cuboid(_)) if pairs.all(|pair| pair.single_manifold) => 0.0,
                Form::Convex(solid)
                    if solid.is_symmetric_about_y() && shape.outer_radius > DISC_RATIO * shape.inner_radius =>
                {
                    DISC_TILT_WEIGHT
                }
                _ => 1.0,
            };
            let factor = ARC_AS_TILT * turn.norm() + left_out;
            factor * tilt * shape.outer_radius > MAX_RIM_TRAVEL * shape.inner_radius
        };
        self.scene.colliders.of_body(body).any(is_tilting) && self.pair_count(body) > 0
    }

    /// The bodies of the pairs that must be swept, whatever the solver has done. Some may come twice.
    pub fn fast_bodies(&self) -> impl Iterator<Item = u32> {
        let colliders = self.pairs.to_sweep.iter().flat_map(|&index| self.pairs.records[index as usize].colliders);
        colliders.filter(|&collider| self.scene.is_awake(collider)).map(|collider| self.scene.body_of(collider))
    }

    /// The pairs of a body that may be swept.
    #[inline]
    pub fn pairs_of(&self, body: u32) -> impl Iterator<Item = CcdPair<'_>> {
        self.all_pairs_of(body).filter(|pair| {
            let record @ Pair { flags, colliders, trigger, solved, .. } = pair.record;
            let is_wanted = || *solved || *trigger != NONE || !self.scene.has_given_offset(*colliders);
            let by_default = self.detector.foresight.sweeps_all && flags.contains(PairFlags::DETECT_DISCRETE_CONTACT);
            by_default && is_wanted() || record.has_ccd(self.scene)
        })
    }

    /// How many pairs a body has.
    #[inline]
    pub fn pair_count(&self, body: u32) -> usize {
        self.scene.colliders.of_body(body).map(|collider| self.pairs.count_of(collider)).sum()
    }

    #[inline]
    fn all_pairs_of(&self, body: u32) -> impl Iterator<Item = CcdPair<'_>> {
        self.pairs.of_body(body, self.scene.colliders).map(|index| self.pair(index))
    }

    /// The manifolds of a body that the solver has, awake or not, each with its pair and its position.
    pub fn manifolds_of(&self, body: u32) -> impl Iterator<Item = (CcdPair<'_>, u32, &Manifold)> {
        let contacts = &self.pairs.contacts;
        self.all_pairs_of(body).flat_map(move |pair| {
            let positions = contacts.chain(pair.record.effective_manifold()).map(|id| contacts.position(id));
            let is_hidden = |position: usize| {
                position < contacts.active() && contacts.edges[position].extras.contains(RowFlags::HIDDEN)
            };
            let solved =
                positions.filter(move |&position| contacts.edges[position].is_solved() && !is_hidden(position));
            solved.map(move |position| (pair, position as u32, &contacts.manifolds[position]))
        })
    }

    /// The two bodies of each of a body's pairs that has a manifold for the solver, whether or not that has been given it yet.
    pub fn solved_partners(&self, body: u32) -> impl Iterator<Item = u32> {
        self.all_pairs_of(body).filter(|pair| pair.record.solved && pair.has_manifold()).flat_map(|pair| pair.bodies())
    }

    /// The manifold at a position, to add the part of a blow that it passed on.
    pub fn manifold_mut(&mut self, position: u32) -> &mut Manifold {
        &mut self.pairs.contacts.manifolds[position as usize]
    }

    /// A pair that is to be swept, by its index.
    #[inline]
    pub fn pair(&self, index: u32) -> CcdPair<'_> {
        CcdPair { scene: self.scene, record: &self.pairs.records[index as usize], index, step: self.pairs.journal.step }
    }
}
