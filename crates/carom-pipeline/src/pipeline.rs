//! The pipeline, and its three steps.

use std::fmt;

use carom_broadphase::{PairFinder, TreeBroadPhase};
use carom_core::manifold::{ConstraintEdge, Manifold};
use carom_core::{BodyId, BoxedStage, Material, NONE, Placement, ShapeId, Slots, Velocity};
use carom_events::Events;
use carom_filter::{Shader, Warning, WarningKind};
use carom_math::Real;
use carom_simd::SimdLevel;
use carom_tasks::Executor;
use tracing::{debug_span, info};

use crate::bounds::Refitter;
use crate::colliders::Colliders;
use crate::detect::{Narrow, Overlaps};
use crate::filtering::Filtering;
use crate::modify::Modification;
use crate::pairs::{Pairs, Partings};
use crate::reports::Reporting;
use crate::respond::Responding;
use crate::swept::Choosing;
use crate::{
    BodyDetails, Collider, CollisionResponse, Contact, DiscreteIntersection, IntersectionMethod, Stages,
    TreeNarrowPhase,
};

/// Where every body is and how it moves, by index.
#[derive(Clone, Copy, Debug)]
pub struct Motion<'a> {
    /// The frames that colliders are attached to.
    pub placements: &'a [Placement],
    /// They stretch boxes ahead of their shapes, and go into reports.
    pub velocities: &'a [Velocity],
    /// The length of a step, in seconds.
    pub duration: Real,
}

/// How much work the last detection was.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Shapes whose boxes were replaced.
    pub moved_boxes: usize,
    /// Pairs whose boxes met.
    pub new_pairs: usize,
    /// Pairs whose boxes parted.
    pub parted_pairs: usize,
    /// Pairs whose boxes overlap, asleep or not.
    pub pairs: usize,
    /// Pairs that had moved enough for the narrow phase to test them.
    pub tested_pairs: usize,
    /// Pairs whose touch or set of manifolds changed, or whose manifolds were rewritten and must be reported.
    pub changed_pairs: usize,
    /// Manifolds that were made, or that were rewritten for a pair that can have several.
    pub rebuilt_manifolds: usize,
    /// The most manifolds that there were at once, asleep or not.
    pub manifolds: usize,
    /// How many triangles or points one pair with a mesh has room for.
    pub mesh_scratch: usize,
}

/// Colliders, their pairs and their manifolds, kept up to date by three calls a step.
pub struct Pipeline {
    pub(crate) colliders: Colliders,
    pub(crate) finder: PairFinder,
    pub(crate) pairs: Pairs,
    pub(crate) filtering: Filtering,
    pub(crate) intersection: BoxedStage<dyn IntersectionMethod>,
    pub(crate) overlaps: Overlaps,
    pub(crate) narrow: Narrow,
    pub(crate) partings: Partings,
    pub(crate) responding: Responding,
    pub(crate) modification: Modification,
    pub(crate) reporting: Reporting,
    pub(crate) refitter: Refitter,
    pub(crate) choosing: Choosing,
    /// Whether the boxes have followed the bodies since the last detection.
    pub(crate) fitted: bool,
    verbose: bool,
    pub(crate) counts: Counts,
}

carom_core::clone_reusing_memory!(Pipeline {
    colliders, finder, pairs, filtering, intersection, overlaps, narrow, responding, modification, reporting, fitted,
    verbose, counts
} scratch {
    partings, refitter, choosing
});

impl Pipeline {
    /// An empty pipeline.
    pub fn new(mut stages: Stages) -> Self {
        let mut filtering = Filtering::new(&mut stages);
        let missing = [
            stages.intersection.is_none().then_some(WarningKind::NoIntersectionMethod),
            stages.broad_phase.is_none().then_some(WarningKind::NoBroadPhase),
            stages.narrow_phase.is_none().then_some(WarningKind::NoNarrowPhase),
            stages.contact_manager.is_none().then_some(WarningKind::NoContactManager),
        ];
        let intersection = stages.intersection.unwrap_or_else(|| Box::new(DiscreteIntersection));
        let broad_phase = stages.broad_phase.unwrap_or_else(|| Box::new(TreeBroadPhase::default()));
        let narrow_phase = stages.narrow_phase.unwrap_or_else(|| Box::new(TreeNarrowPhase));
        let contact_manager = stages.contact_manager.unwrap_or_else(|| Box::new(CollisionResponse::default()));
        for kind in missing.into_iter().chain([intersection.warning()]).flatten() {
            filtering.warnings.raise(Warning::general(kind));
        }
        let depth = if broad_phase.needs_deep_trees() || narrow_phase.needs_deep_trees() { stages.depth } else { 0 };
        Self {
            filtering,
            colliders: Colliders {
                region: stages.region,
                continuous: intersection.is_continuous(),
                ..Colliders::default()
            },
            finder: PairFinder::new(broad_phase),
            pairs: Pairs::default(),
            intersection: BoxedStage(intersection),
            overlaps: Overlaps::default(),
            narrow: Narrow::new(narrow_phase, depth),
            partings: Partings::default(),
            responding: Responding::new(contact_manager, stages.group_manager),
            modification: Modification::new(stages.modifier),
            reporting: Reporting::default(),
            refitter: Refitter::default(),
            choosing: Choosing::default(),
            fitted: false,
            verbose: stages.verbose,
            counts: Counts::default(),
        }
    }

    /// Chooses the instruction set.
    pub fn set_simd(&mut self, level: SimdLevel) {
        self.narrow.simd = level;
    }

    /// Between steps, exchanges scratch memory with another pipeline, so that many can take turns with one lot.
    pub fn swap_scratch(&mut self, other: &mut Self) {
        self.narrow.swap_scratch(&mut other.narrow);
    }

    /// Says whether its caller sweeps. If not, `DETECT_CCD_CONTACT` is idle. Set it before any pair is filtered.
    pub fn set_sweeps(&mut self, sweeps: bool) {
        self.filtering.means.sweeps = sweeps;
    }

    /// Sets whether all static bodies count as one towards a force threshold, as in PhysX (rule R18).
    pub fn set_pool_static_forces(&mut self, pooled: bool) {
        self.reporting.pools_static = pooled;
    }

    /// Whether they do.
    pub fn pools_static_forces(&self) -> bool {
        self.reporting.pools_static
    }

    /// Clears what the last step gave. Touch state, anchors and warm starts stay (rule P3).
    pub fn reset(&mut self) {
        let _span = debug_span!("reset").entered();
        self.counts = Counts::default();
        self.reporting.events.clear();
        self.filtering.warnings.in_this_step = 0;
        self.pairs.journal.begin_step();
        self.responding.reset();
        if self.verbose {
            info!(shapes = self.colliders.slots.count(), "reset");
        }
    }

    /// Brings the pairs and their manifolds up to date with the bodies (rule P4).
    pub fn detect(&mut self, executor: &dyn Executor, motion: &Motion<'_>) {
        let _span = debug_span!("detect").entered();
        if !self.fitted {
            self.refit(executor, motion);
        }
        self.fitted = false;
        let Self { colliders, finder, pairs, filtering, overlaps, narrow, counts, .. } = self;
        debug_span!("broad_phase").in_scope(|| {
            counts.moved_boxes = finder.moved().len();
            counts.parted_pairs = overlaps.remove_parted(executor, finder, pairs, colliders);
            filtering.filter_edited(pairs, colliders);
            counts.new_pairs = overlaps.add_met(executor, finder, pairs, colliders, filtering);
            counts.pairs = pairs.pool.in_use();
        });
        pairs.contacts.most = pairs.contacts.links.len();
        debug_span!("narrow_phase").in_scope(|| narrow.run(executor, motion.placements, pairs, colliders, counts));
        counts.manifolds = pairs.contacts.most;
        while let Some(index) = pairs.poked.pop() {
            pairs.update_activity(index, colliders);
        }
        filtering.collect_status_changes(pairs);
        if self.verbose {
            let Counts { moved_boxes, new_pairs, parted_pairs, pairs, tested_pairs, manifolds, .. } = self.counts;
            info!(moved_boxes, new_pairs, parted_pairs, pairs, "broad phase");
            info!(tested_pairs, manifolds, "narrow phase");
        }
    }

    /// Gives each new contact its response (rule P7), and then [modifies](Self::modify) contacts. `materials` is
    /// indexed by [`Collider::material`].
    pub fn respond(&mut self, materials: &[Material], placements: &[Placement]) {
        let _span = debug_span!("respond").entered();
        let Self { responding, pairs, colliders, filtering, counts, .. } = self;
        let new_contacts =
            responding.respond(materials, pairs, colliders, &mut filtering.warnings, counts.rebuilt_manifolds);
        if self.verbose {
            info!(new_contacts, groups = self.groups().count(), "response");
        }
        self.modify(placements);
    }

    /// Calls the contact modifier for the awake pairs that it has not seen in this step. Call it again after waking
    /// the bodies that its answers disturbed.
    pub fn modify(&mut self, placements: &[Placement]) {
        self.modification.run(&mut self.pairs, &self.colliders, placements, &mut self.filtering.warnings);
        self.counts.manifolds = self.pairs.contacts.most;
    }

    /// Makes the step's events, once the manifolds hold its impulses. `motion` is as the step began.
    pub fn report(&mut self, executor: &dyn Executor, motion: &Motion<'_>, details: &dyn BodyDetails) {
        let _span = debug_span!("report").entered();
        self.reporting.report((executor, self.narrow.simd), &mut self.pairs, &self.colliders, motion, details);
        self.pairs.settle_swept(&self.colliders);
    }

    /// The events of the last report.
    pub fn events(&self) -> &Events {
        &self.reporting.events
    }

    /// The same, to add to after the report.
    pub fn events_mut(&mut self) -> &mut Events {
        &mut self.reporting.events
    }

    /// The contacts of a body as of the last detection, each with that body first.
    pub fn contacts_of<'a>(
        &'a self,
        body: u32,
        placements: &'a [Placement],
    ) -> impl Iterator<Item = Contact<'a>> + Clone {
        let Self { pairs, colliders, .. } = self;
        let own =
            self.colliders_of(body).flat_map(|collider| pairs.of(collider)).map(|index| &pairs.records[index as usize]);
        let touching = own.filter(|pair| pair.touch.touching && pair.trigger == NONE);
        touching.map(move |pair| Contact::new(pair, body, &pairs.contacts, colliders, placements))
    }

    /// Every contact as of the last detection, sorted by shapes, each with its lower body first.
    pub fn contacts<'a>(&'a self, placements: &'a [Placement]) -> impl Iterator<Item = Contact<'a>> {
        let bodies = (0..self.colliders.owners.len() as u32).flat_map(|body| self.contacts_of(body, placements));
        let mut all: Vec<_> = bodies.filter(|contact| contact.bodies()[0].id() < contact.bodies()[1].id()).collect();
        all.sort_unstable_by_key(|contact| contact.shapes().map(|shape| shape.id()));
        all.into_iter()
    }

    /// The bodies of each group that the group manager made in the last response.
    pub fn groups(&self) -> impl Iterator<Item = impl ExactSizeIterator<Item = BodyId>> {
        self.responding.members.chunk_by(|a, b| a.0 == b.0).map(|group| group.iter().map(|&(_, body)| body))
    }

    /// The first of each distinct warning so far.
    pub fn warnings(&self) -> &[Warning] {
        &self.filtering.warnings.distinct
    }

    /// How many warnings there have been since the last reset, repeats included.
    pub fn warning_count(&self) -> usize {
        self.filtering.warnings.in_this_step
    }

    /// Moves the awake bodies' boxes. Detection does this itself unless it has been done since the last one; doing it
    /// as soon as the bodies have moved keeps the boxes right between steps, and for bodies that then fall asleep.
    pub fn refit(&mut self, executor: &dyn Executor, motion: &Motion<'_>) {
        let _span = debug_span!("refit").entered();
        self.refitter.refit(executor, &mut self.finder, &self.colliders, motion);
        self.fitted = true;
    }

    /// A sleeping dynamic body that an edit or a touch has disturbed, until there are no more.
    pub fn next_disturbed(&mut self) -> Option<u32> {
        self.pairs.disturbed.pop()
    }

    /// The links of the solved manifolds that have gone since the last call.
    pub fn drain_released(&mut self) -> impl Iterator<Item = ConstraintEdge> {
        self.pairs.released.drain(..)
    }

    /// Hands over the links of the last detection's new manifolds that are to be solved, in the order of their pairs.
    pub fn hand_over_new_edges(&mut self, mut take: impl FnMut(&mut ConstraintEdge)) {
        let Pairs { contacts, unlinked, .. } = &mut self.pairs;
        for id in unlinked.drain(..) {
            let position = contacts.position(id);
            take(&mut contacts.links[position]);
        }
    }

    /// The manifolds of the pairs that have an awake body, and the link of each.
    pub fn active_contacts(&mut self) -> (&mut [ConstraintEdge], &mut [Manifold]) {
        let contacts = &mut self.pairs.contacts;
        let active = contacts.active();
        (&mut contacts.links[..active], &mut contacts.manifolds[..active])
    }

    /// How much work the last detection was.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// The live colliders.
    pub fn shapes(&self) -> &Slots<ShapeId> {
        &self.colliders.slots
    }

    /// One collider.
    #[inline]
    pub fn collider(&self, index: u32) -> &Collider {
        &self.colliders.entry(index).collider
    }

    /// The colliders of a body, oldest first.
    #[inline]
    pub fn colliders_of(&self, body: u32) -> impl Iterator<Item = u32> + Clone {
        self.colliders.of_body.members(body)
    }

    /// The user's number for a body.
    pub fn body_user_data(&self, body: u32) -> u64 {
        self.colliders.owners[body as usize].tag.user_data()
    }

    /// A body's force threshold, in newtons.
    pub fn force_threshold(&self, body: u32) -> Option<Real> {
        Some(self.colliders.owners[body as usize].force_threshold).filter(|threshold| threshold.is_finite())
    }

    /// Whether a body has continuous collision detection on.
    #[inline]
    pub fn has_ccd(&self, body: u32) -> bool {
        self.colliders.owners[body as usize].ccd
    }

    /// The shader.
    pub fn shader(&self) -> &dyn Shader {
        &*self.filtering.shader
    }

    /// Whether a body is awake.
    pub fn is_awake(&self, body: u32) -> bool {
        self.colliders.owners[body as usize].awake
    }
}

impl fmt::Debug for Pipeline {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Pipeline").field("counts", &self.counts).finish_non_exhaustive()
    }
}
