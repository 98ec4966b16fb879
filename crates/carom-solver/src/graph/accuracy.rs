//! How wrong the iterative solver is at each body, and how wrong it may be.
//!
//! That solver measures its own error as it stores its results. The direct solver predicts the error that the iterative
//! one would make under the same loads, so a body goes back when its loads are light enough.
//!
//! An error is a fraction of the size of the thinner body there. An island's *tolerance* is the error that cannot be seen
//! in it: more in a large pile than in a small stack, and more for a moment after a blow than at rest.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use carom_core::DenseSet;
use carom_math::{Real, max, min};
use carom_tasks::{Executor, for_each, scatter};

use super::islands::Islands;
use crate::mass::Mass;
use crate::step::Step;
use crate::tuning::{
    BLOW_FADING_TIME, BLOW_TRAVEL, COARSE_TOLERANCE, FINE_TOLERANCE, HALVING_HOLD_TIME, HYSTERESIS, MAX_HALVINGS,
    MAX_SYSTEM, MIN_RUBBLE, MIN_SHEAR_TOLERANCE, RECOVERED_OVERLAP, SMALL_ISLAND, STRUCK_TOLERANCES,
};

/// Bodies in a block.
pub(super) const GRAIN: usize = 256;

/// What a step leaves known about one body, for the next step to choose its solver by.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Trouble {
    /// The iterative solver's error there at the settings' own substeps, or zero if that was too small to note.
    pub(crate) error: Real,
    /// The tolerance that recent blows on it allow its island, or zero.
    pub(crate) blow: Real,
    /// Zero unless the direct solver had all of it. Otherwise the factor by which that solver's hard work there has
    /// loosened its [precision](crate::direct::precision).
    pub(crate) looseness: Real,
    /// Whether a teleport has opened one of its joints, and that has yet to close.
    pub(crate) is_torn: bool,
    /// How many times its island's substeps have lately had to be [halved](super::triage). It fades.
    pub(crate) halvings: Real,
}

impl Trouble {
    #[inline(always)]
    fn has_history(&self) -> bool {
        self.is_torn | (self.halvings > 0.0)
    }
}

/// The error that cannot be seen in an island of this many bodies, while nothing strikes it.
pub(crate) fn tolerance_at_rest(bodies: u32) -> Real {
    min(FINE_TOLERANCE * max(bodies as Real / SMALL_ISLAND as Real, 1.0), COARSE_TOLERANCE)
}

/// What a solver has left wrong.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Errors {
    /// In metres.
    pub(crate) overlap: Real,
    pub(crate) joint_gap: Real,
    /// Whether a joint is visibly open.
    pub(crate) is_torn: bool,
    /// Whether it ran out of iterations.
    pub(crate) is_capped: bool,
}

/// The greatest of some numbers that are not negative, from any threads.
#[derive(Debug, Default)]
pub(super) struct Greatest(AtomicU32);

impl Greatest {
    #[inline]
    fn new(value: Real) -> Self {
        Self(AtomicU32::new(value.to_bits()))
    }

    #[inline]
    pub(super) fn raise(&self, value: Real) {
        // The bits of positive floats are in the same order as the floats.
        if value > self.get() {
            self.0.fetch_max(value.to_bits(), Relaxed);
        }
    }

    #[inline]
    pub(super) fn get(&self) -> Real {
        Real::from_bits(self.0.load(Relaxed))
    }

    #[inline]
    fn set(&self, value: Real) {
        self.0.store(value.to_bits(), Relaxed);
    }
}

/// What is allowed at one body, or between two.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Allowance {
    /// In metres.
    pub(crate) size: Real,
    pub(crate) tolerance: Real,
    /// How many bodies its island has.
    pub(crate) bodies: u32,
    /// Whether it may have [bonds](crate::bond). In a heap they would only add to the creep.
    pub(crate) may_bond: bool,
}

impl Allowance {
    /// Whether its island is small enough to be solved again.
    pub(crate) fn is_small(&self) -> bool {
        self.bodies <= SMALL_ISLAND
    }

    /// The error below which a refined island may go back to longer substeps. Going back makes it sag, and if that counted as
    /// a blow it would go back further.
    pub(crate) fn easy(&self) -> Real {
        tolerance_at_rest(self.bodies) / HYSTERESIS
    }

    /// The share of a [bond](crate::bond)'s stretch that counts as an error.
    pub(crate) fn stretch_weight(&self) -> Real {
        min(tolerance_at_rest(self.bodies) / MIN_SHEAR_TOLERANCE, 1.0)
    }

    /// The depth, in metres, below which an overlap that a manifold was made with counts as any other.
    #[inline]
    pub(crate) fn recovered_overlap(&self) -> Real {
        RECOVERED_OVERLAP * self.size * tolerance_at_rest(self.bodies)
    }
}

/// What this step has found at one body.
#[derive(Debug, Default)]
struct Findings {
    error: Greatest,
    blow: Greatest,
    looseness: Greatest,
    is_torn: AtomicBool,
    /// These two are at an island's first body.
    halvings: Greatest,
    hardest_blow: Greatest,
    /// What the iterative solver left at its edges, in metres, where that was above the tolerance.
    overlap: Greatest,
    joint_gap: Greatest,
}

/// Bodies are named here by their index in the list of awake bodies.
#[derive(Debug, Default)]
pub(crate) struct Accuracy {
    pub(super) allowances: Vec<Allowance>,
    findings: Vec<Findings>,
    /// For each body, the error by which the [triage](super::triage) goes, as a multiple of the tolerance.
    /// It is that of the settings' own substeps, and is zero where none was noted.
    pub(crate) excess: Vec<Real>,
    /// For each body, its [`Trouble::looseness`] from the last step.
    pub(crate) looseness: Vec<Real>,
    /// The first bodies of the islands that have a torn joint.
    pub(crate) torn: Vec<u32>,
    /// For each body that has any, its island's first body and its [`Trouble::halvings`].
    pub(crate) refined: Vec<(u32, Real)>,
    /// How much of that fades in this step.
    pub(crate) halvings_fade: Real,
    /// For each landing body of a large island, the island's first body and the halvings that its blow needs.
    pub(crate) landing: Vec<(u32, u8)>,
    is_taken: Vec<bool>,
    any_error: Greatest,
    any_initial_overlap: Greatest,
    overlap: Greatest,
    joint_gap: Greatest,
    /// The least and the greatest inverse mass among the large islands.
    pub(super) inverse_masses: [Real; 2],
}

impl Accuracy {
    /// `troubles` are by the bodies' own indices, from the last step.
    pub(crate) fn begin(
        &mut self,
        executor: &dyn Executor,
        step: &Step,
        (awake, islands): (&DenseSet, &Islands),
        (masses, troubles): (&[Mass], &[Trouble]),
    ) {
        let (members, Islands { roots, sizes, .. }) = (awake.members(), islands);
        let (fading, has_history) = (1.0 / (1.0 + step.duration / BLOW_FADING_TIME), AtomicBool::new(false));
        let (least, greatest) = (AtomicU32::new(Real::MAX.to_bits()), Greatest::default());
        self.allowances.resize(members.len(), Allowance::default());
        self.findings.resize_with(members.len(), Findings::default);
        self.excess.resize(members.len(), 0.0);
        self.looseness.resize(members.len(), 0.0);
        let lists = (&mut self.allowances[..], &mut self.findings[..], &mut self.excess[..], &mut self.looseness[..]);
        for_each(
            executor,
            (members, &roots[..], lists),
            GRAIN,
            |_, (members, roots, (allowances, findings, excess, looseness))| {
                let (mut range, mut is_remembered) = ([Real::MAX, 0.0], false);
                for (place, (&body, &root)) in members.iter().zip(roots).enumerate() {
                    let (motion, trouble, bodies) =
                        (&masses[body as usize].motion, &troubles[body as usize], sizes[root as usize]);
                    if bodies > SMALL_ISLAND {
                        range = [min(motion.inverse_mass, range[0]), max(motion.inverse_mass, range[1])];
                    }
                    allowances[place] = Allowance {
                        size: motion.size,
                        tolerance: tolerance_at_rest(bodies),
                        bodies,
                        may_bond: bodies <= SMALL_ISLAND,
                    };
                    let blow = Greatest::new(if trouble.blow > FINE_TOLERANCE { trouble.blow * fading } else { 0.0 });
                    findings[place] = Findings { blow, ..Findings::default() };
                    (excess[place], looseness[place]) = (trouble.error, trouble.looseness);
                    is_remembered |= trouble.has_history();
                }
                if range[0] < Real::MAX {
                    least.fetch_min(range[0].to_bits(), Relaxed);
                    greatest.raise(range[1]);
                }
                if is_remembered {
                    has_history.store(true, Relaxed);
                }
            },
        );
        self.torn.clear();
        self.refined.clear();
        self.refined.reserve(members.len());
        self.is_taken.resize(members.len(), false);
        if has_history.into_inner() {
            let each = members.iter().map(|&body| &troubles[body as usize]).zip(roots);
            for (trouble, &root) in each.filter(|(trouble, _)| trouble.has_history()) {
                self.torn.extend(trouble.is_torn.then_some(root));
                self.refined.extend((sizes[root as usize] >= MIN_RUBBLE).then_some((root, trouble.halvings)));
            }
        }
        (self.any_error, self.any_initial_overlap, self.overlap, self.joint_gap) = Default::default();
        self.inverse_masses = [Real::from_bits(least.into_inner()), greatest.get()];
        self.halvings_fade = step.duration / HALVING_HOLD_TIME;
        self.allow_for_blows(executor, islands);
    }

    /// Raises each island's tolerance for the hardest blow in it, and turns the errors in `excess` into multiples of that.
    fn allow_for_blows(&mut self, executor: &dyn Executor, islands: &Islands) {
        let (all, roots) = (&self.findings[..], &islands.roots[..]);
        for_each(executor, (all, roots), GRAIN, |_, (findings, roots)| {
            for (own, &root) in findings.iter().zip(roots).filter(|(own, _)| own.blow.get() > 0.0) {
                all[root as usize].hardest_blow.raise(own.blow.get());
            }
        });
        let lists = (roots, &mut self.allowances[..], &mut self.excess[..]);
        for_each(executor, lists, GRAIN, |_, (roots, allowances, excess)| {
            for ((&root, Allowance { tolerance, .. }), excess) in roots.iter().zip(allowances).zip(excess) {
                *tolerance = max(all[root as usize].hardest_blow.get(), *tolerance);
                *excess /= *tolerance;
            }
        });
    }

    /// What is allowed between the ends of an edge.
    #[inline(always)]
    pub(crate) fn allowance(&self, [first, second]: [u32; 2]) -> Allowance {
        let first = self.allowances[first as usize];
        let size = self.allowances.get(second as usize).map_or(first.size, |second| min(second.size, first.size));
        Allowance { size, ..first }
    }

    /// Notes the iterative solver's error at an edge, which is above the tolerance, and what it has `left` there. That
    /// counts only if the edge is not solved again.
    pub(crate) fn note_error(&self, ends: [u32; 2], error: Real, left: &Errors) {
        ends.iter().filter_map(|&end| self.findings.get(end as usize)).for_each(|own| own.error.raise(error));
        self.findings[ends[0] as usize].overlap.raise(left.overlap);
        self.findings[ends[0] as usize].joint_gap.raise(left.joint_gap);
        self.any_error.raise(1.0);
    }

    /// Notes that a contact of a body was struck at a speed that covers `travel` times the thinner body in a step.
    #[inline]
    pub(crate) fn note_blow(&self, body: u32, travel: Real) {
        let most = STRUCK_TOLERANCES[usize::from(!self.allowances[body as usize].is_small())];
        self.findings[body as usize].blow.raise(min(BLOW_TRAVEL * travel, most));
    }

    /// Notes the direct solver's prediction for a body. Unless the body `is_shared`, that replaces what was measured.
    pub(crate) fn note_prediction(&self, body: u32, error: Real, looseness: Real, is_shared: bool) {
        let own = &self.findings[body as usize];
        if !is_shared {
            [&own.error, &own.overlap, &own.joint_gap].into_iter().for_each(|found| found.set(0.0));
            own.looseness.set(looseness);
        }
        if error * HYSTERESIS > self.allowances[body as usize].tolerance {
            own.error.raise(min(error * HYSTERESIS, Real::MAX));
        }
    }

    /// Notes that the island with this first body has needed its substeps halved so many times.
    pub(crate) fn note_refinement(&self, root: u32, halvings: Real) {
        self.findings[root as usize].halvings.raise(halvings);
    }

    /// Notes that the direct solver could not cope with an island, which is then refined further.
    pub(crate) fn note_failure(&self, root: u32) {
        if !self.allowances[root as usize].is_small() {
            let halvings = &self.findings[root as usize].halvings;
            halvings.set(min(halvings.get().ceil() + 1.0, MAX_HALVINGS as Real));
        }
    }

    pub(crate) fn note_torn(&self, body: u32) {
        self.findings[body as usize].is_torn.store(true, Relaxed);
    }

    pub(crate) fn note_initial_overlap(&self) {
        self.any_initial_overlap.raise(1.0);
    }

    /// Whether the iterative solver has left any overlap for [`crate::recovery`].
    pub(crate) fn has_initial_overlap(&self) -> bool {
        self.any_initial_overlap.get() > 0.0
    }

    #[inline]
    pub(crate) fn note_left(&self, errors: &Errors) {
        self.overlap.raise(errors.overlap);
        self.joint_gap.raise(errors.joint_gap);
    }

    /// Sets `excess` from what the iterative solver has just measured, in the islands that could be solved again. Says
    /// whether there is any. `taken` are the first bodies of those of which the direct solver has had a part.
    pub(crate) fn review(
        &mut self,
        executor: &dyn Executor,
        islands: &Islands,
        taken: impl Iterator<Item = u32>,
    ) -> bool {
        if self.any_error.get() == 0.0 {
            return false;
        }
        self.is_taken.clear();
        self.is_taken.resize(self.excess.len(), false);
        taken.for_each(|root| self.is_taken[root as usize] = true);
        let lists = (&mut self.excess[..], &self.findings[..], &islands.roots[..]);
        for_each(executor, lists, GRAIN, |_, (excess, findings, roots)| {
            for ((excess, own), &root) in excess.iter_mut().zip(findings).zip(roots) {
                let may_retry = !self.is_taken[root as usize] && islands.sizes[root as usize] as usize <= MAX_SYSTEM;
                *excess = if may_retry { own.error.get() } else { 0.0 };
            }
        });
        self.allow_for_blows(executor, islands);
        self.excess.iter().any(|&excess| excess > 1.0)
    }

    /// Ends the step.
    pub(crate) fn finish(
        &self,
        executor: &dyn Executor,
        awake: &DenseSet,
        islands: &Islands,
        troubles: &mut [Trouble],
    ) {
        scatter(executor, awake.members(), troubles, 2 * GRAIN, |place, troubles, body| {
            let (own, root) = (&self.findings[place], islands.roots[place]);
            troubles[body] = Trouble {
                error: own.error.get(),
                blow: own.blow.get(),
                looseness: own.looseness.get(),
                is_torn: own.is_torn.load(Relaxed),
                halvings: self.findings[root as usize].halvings.get(),
            };
            self.note_left(&Errors { overlap: own.overlap.get(), joint_gap: own.joint_gap.get(), ..Errors::default() });
        });
    }

    /// The worst overlap and the worst joint gap of the step, in metres.
    pub(crate) fn left(&self) -> [Real; 2] {
        [self.overlap.get(), self.joint_gap.get()]
    }
}
