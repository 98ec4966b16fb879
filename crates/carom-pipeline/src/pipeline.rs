//! The pipeline: its parts, and the order in which a step runs them.

use std::fmt;

use carom_broadphase::TreeBroadPhase;
use carom_core::{BoxedStage, Material};
use carom_filter::{Warning, WarningKind};
use carom_math::Real;

use carom_tasks::Executor;
use tracing::{debug_span, info};

use crate::bodies::BodyTable;
use crate::colliders::{ColliderBounds, ColliderSet, Scene};
use crate::continuous::{CcdContext, CcdScratch};
use crate::debug::Inspector;
use crate::detect::{Counts, Detector, Foresight};
use crate::edit::{BodyEditor, ColliderEditor, EditedParts};
use crate::error::ModelError;
use crate::filter::{FilterPass, PairFilter};
use crate::pairs::PairTable;
use crate::query::SceneQuery;
use crate::report::{BodyDetails, Reporter};
use crate::respond::Responder;
use crate::stages::{CollisionResponse, DiscreteIntersection, IntersectionMethod, Stages, TreeNarrowPhase};
use crate::warnings::Warnings;

/// Colliders, their pairs and their manifolds, kept up to date with a [`BodyTable`] that its caller owns.
///
/// A step is [`reset`](Self::reset), [`detect`](Self::detect), [`respond`](Self::respond) and, once the caller has
/// solved the contacts, [`report`](Self::report). Every call must be given the same table.
pub struct Pipeline {
    /// The shapes on the bodies.
    pub colliders: ColliderSet,
    /// The pairs whose boxes overlap, with their touch state and manifolds.
    pub pairs: PairTable,
    /// Decides what each pair does.
    pub filter: PairFilter,
    /// Runs the broad phase and the narrow phase.
    pub detector: Detector,
    /// Gives contacts their coefficients, and calls the contact modifier.
    pub responder: Responder,
    /// Writes the events.
    pub reporter: Reporter,
    /// What filtering and response have warned of.
    pub warnings: Warnings,
    pub(crate) bounds: ColliderBounds,
    pub(crate) intersection: BoxedStage<dyn IntersectionMethod>,
    /// The intersection method's answer, which is asked for once.
    pub(crate) is_continuous: bool,
    ccd_scratch: Box<CcdScratch>,
    verbose: bool,
}

carom_core::clone_reusing_memory!(Pipeline {
    colliders, pairs, filter, detector, responder, reporter, warnings, bounds, intersection, is_continuous, verbose
} scratch {
    ccd_scratch
});

impl Pipeline {
    /// An empty pipeline. A stage that is missing gets its default, with a warning.
    pub fn new(mut stages: Stages) -> Self {
        let (filter, mut warnings) = (PairFilter::new(&mut stages), Warnings::default());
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
            warnings.raise(Warning::for_pipeline(kind));
        }
        let depth = if broad_phase.needs_deep_trees() || narrow_phase.needs_deep_trees() { stages.depth } else { 0 };
        Self {
            colliders: ColliderSet::default(),
            pairs: PairTable::default(),
            filter,
            detector: Detector::new(narrow_phase, depth),
            responder: Responder::new(contact_manager, stages.group_manager, stages.modifier),
            reporter: Reporter::default(),
            warnings,
            bounds: ColliderBounds::new(broad_phase, stages.region),
            is_continuous: intersection.is_continuous(),
            intersection: BoxedStage(intersection),
            ccd_scratch: Box::default(),
            verbose: stages.verbose,
        }
    }

    /// Begins a step: clears the last one's events, counts and groups. Touch state, anchors and warm starts stay.
    pub fn reset(&mut self) {
        let _span = debug_span!("reset").entered();
        self.detector.counts = Counts::default();
        self.reporter.events.clear();
        self.warnings.begin_step();
        self.pairs.journal.begin_step();
        self.pairs.to_sweep.clear();
        self.responder.reset();
        if self.verbose {
            info!(shapes = self.colliders.slots.count(), "reset");
        }
    }

    /// Brings the pairs and their manifolds up to date with the bodies, for the coming step.
    ///
    /// # Errors
    /// If too many shapes overlap. The step must then be given up.
    pub fn detect(
        &mut self,
        executor: &dyn Executor,
        bodies: &BodyTable,
        foresight: Foresight,
    ) -> Result<(), ModelError> {
        let _span = debug_span!("detect").entered();
        if self.bounds.fitted_for != foresight.duration {
            self.refit(executor, bodies, foresight.duration);
        }
        let Self { colliders, pairs, filter, detector, warnings, bounds, .. } = self;
        (bounds.fitted_for, detector.foresight) = (0.0, foresight);
        let scene = Scene::new(colliders, bodies);
        detector.broad_phase(executor, bounds, &mut FilterPass { filter, pairs, warnings, scene })?;
        detector.narrow_phase(executor, pairs, scene);
        filter.collect_status_changes(pairs);
        if self.verbose {
            let Counts { moved_boxes, new_pairs, parted_pairs, pairs, tested_pairs, manifolds, .. } = detector.counts;
            info!(moved_boxes, new_pairs, parted_pairs, pairs, "broad phase");
            info!(tested_pairs, manifolds, "narrow phase");
        }
        Ok(())
    }

    /// Gives each new contact its response, and then [modifies](Self::modify) contacts. `materials` is indexed by
    /// [`Collider::material`](crate::Collider::material).
    pub fn respond(&mut self, bodies: &BodyTable, materials: &[Material]) {
        let _span = debug_span!("respond").entered();
        let Self { colliders, pairs, detector, responder, warnings, .. } = self;
        let expected = detector.counts.rebuilt_manifolds;
        let new_contacts = responder.respond(materials, pairs, Scene::new(colliders, bodies), warnings, expected);
        if self.verbose {
            info!(new_contacts, groups = responder.groups().count(), "response");
        }
        self.modify(bodies);
    }

    /// Calls the contact modifier for the awake pairs that it has not seen in this step. Its edits can ask for bodies
    /// to wake, so call this again after waking them.
    pub fn modify(&mut self, bodies: &BodyTable) {
        self.responder.modifier.run(&mut self.pairs, Scene::new(&self.colliders, bodies), &mut self.warnings);
        self.detector.counts.manifolds = self.pairs.contacts.peak_count;
    }

    /// Just before the solve, marks the contacts that others hide, which the solver then leaves out, and levels those that span a seam.
    pub fn hide_seams(&mut self, executor: &dyn Executor, bodies: &BodyTable) {
        self.detector.seams.run(executor, &mut self.pairs.contacts, Scene::new(&self.colliders, bodies));
    }

    /// After the solve, begins and ends the touches that it decides. `deferred` are the positions of the manifolds whose
    /// bounces the solver has left to a sweep.
    pub fn finish_contacts(&mut self, executor: &dyn Executor, bodies: &BodyTable, deferred: &[u32]) {
        for &position in deferred {
            self.pairs.list_for_sweep(self.pairs.contacts.caches[position as usize].bound.pair, true);
        }
        self.pairs.update_watched(executor, Scene::new(&self.colliders, bodies));
    }

    /// Writes the step's events, once the manifolds hold its impulses. The bodies must be as the step found them.
    pub fn report(&mut self, executor: &dyn Executor, bodies: &BodyTable, details: &dyn BodyDetails, duration: Real) {
        let _span = debug_span!("report").entered();
        let (scene, simd) = (Scene::new(&self.colliders, bodies), self.detector.narrow.simd);
        self.reporter.report(executor, simd, &mut self.pairs, scene, details, duration);
        self.pairs.commit_swept_touches(scene, duration);
    }

    /// Moves the awake bodies' boxes. Detection does this itself unless it has been done since the last one. Doing it
    /// as soon as the bodies have moved keeps the boxes right for queries, and for bodies that then fall asleep.
    pub fn refit(&mut self, executor: &dyn Executor, bodies: &BodyTable, duration: Real) {
        let _span = debug_span!("refit").entered();
        self.bounds.refit(executor, Scene::new(&self.colliders, bodies), duration, self.responder.modifier.is_used());
    }

    /// Whether a shape of a body that is not dynamic has been added, edited, teleported or removed since that news was last forgotten.
    pub fn has_news_of_edits(&self) -> bool {
        self.bounds.has_edits
    }

    /// Forgets that news.
    pub fn forget_news_of_edits(&mut self) {
        self.bounds.has_edits = false;
    }

    /// Adds, changes and removes bodies.
    #[inline]
    pub fn edit_bodies<'a>(&'a mut self, bodies: &'a mut BodyTable) -> BodyEditor<'a> {
        BodyEditor { bodies, forces_ccd: self.is_continuous, parts: self.edited_parts() }
    }

    /// Adds, changes and removes colliders.
    #[inline]
    pub fn edit_colliders<'a>(&'a mut self, bodies: &'a BodyTable) -> ColliderEditor<'a> {
        ColliderEditor { bodies, parts: self.edited_parts() }
    }

    /// What continuous collision detection works with, between the response and the report.
    pub fn ccd<'a>(&'a mut self, bodies: &'a BodyTable) -> CcdContext<'a> {
        let Self { colliders, pairs, filter, detector, responder, warnings, bounds, ccd_scratch: scratch, .. } = self;
        CcdContext {
            scene: Scene::new(colliders, bodies),
            bounds,
            pairs,
            filter,
            detector,
            responder,
            warnings,
            scratch,
        }
    }

    /// Casts rays and shapes, and finds overlaps and closest points.
    pub fn query<'a>(&'a self, bodies: &'a BodyTable, executor: &'a dyn Executor) -> SceneQuery<'a> {
        SceneQuery::new(Scene::new(&self.colliders, bodies), &self.bounds.finder, self.filter.shader(), executor)
    }

    /// Lists, explains, draws and hashes the pairs and their contacts.
    #[inline]
    pub fn inspect<'a>(&'a self, bodies: &'a BodyTable) -> Inspector<'a> {
        let Self { colliders, pairs, filter, detector, bounds, .. } = self;
        let (scene, tree_depth) = (Scene::new(colliders, bodies), detector.narrow.tree_depth);
        Inspector { scene, pairs, filter, finder: &bounds.finder, tree_depth }
    }

    #[inline]
    fn edited_parts(&mut self) -> EditedParts<'_> {
        let Self { colliders, pairs, filter, bounds, intersection, .. } = self;
        EditedParts { colliders, bounds, pairs, filter, intersection: &**intersection }
    }
}

impl fmt::Debug for Pipeline {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Pipeline").field("counts", &self.detector.counts).finish_non_exhaustive()
    }
}
