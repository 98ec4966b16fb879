//! The record of one pair of colliders.

use carom_core::{BodyKind, NONE};
use carom_filter::PairFlags;

use crate::colliders::Scene;

/// What filtering made of a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PairStatus {
    /// It acts as its flags say.
    Kept,
    /// It is ignored until an edit has it filtered again.
    Suppressed,
    /// It is ignored until its boxes part, or the user asks for it to be filtered again.
    Killed,
}

/// What this step's swept impacts have done to a touch so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum SweptState {
    #[default]
    Unchanged,
    Hit,
    Lost,
    /// Lost, and then hit again.
    Regained,
}

/// Whether a pair touches, and what its next report depends on.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TouchState {
    /// The step in which the touch began.
    pub(crate) found_step: u32,
    /// The last step in which the pair was filtered again while it asked for neither force-found nor force-persists
    /// events. `THRESHOLD_FORCE_PERSISTS` is not reported in that step.
    pub(crate) thresholds_on_step: u32,
    /// The stamp of the pair's [`ReportRequest`](super::ReportRequest), or 0 if it has none.
    pub(crate) report_stamp: u32,
    pub(crate) touching: bool,
    /// Whether the pair has asked for touch-persists events ever since this touch began. A flag that is turned on in
    /// the middle of a touch waits for the next one.
    pub(crate) persists: bool,
    /// Whether its force was above the threshold in its last awake step.
    pub(crate) above_threshold: bool,
    pub(crate) swept: SweptState,
}

impl TouchState {
    /// Whether the pair touches after the swept impacts so far.
    pub(crate) fn touches_after_sweeps(&self) -> bool {
        if self.swept == SweptState::Unchanged { self.touching } else { self.swept != SweptState::Lost }
    }
}

/// Two colliders whose fat boxes overlap. An index that is absent is `NONE`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair {
    /// In the order of [`Scene::in_pair_order`].
    pub(crate) colliders: [u32; 2],
    /// The id of the first of the manifolds that the narrow phase found.
    pub(crate) manifold: u32,
    /// The id of the first of the manifolds that the contact modifier made of those, to be solved and reported instead.
    pub(crate) modified: u32,
    /// The step in which the contact modifier last saw the pair.
    pub(crate) modified_step: u32,
    /// The last step in which it was listed for a sweep.
    pub(crate) listed_step: u32,
    /// The position of its cache in [`PairTable::detached_caches`](super::PairTable::detached_caches).
    pub(crate) detached_cache: u32,
    /// The collider that was a trigger when the pair was last filtered.
    pub(crate) trigger: u32,
    pub(crate) touch: TouchState,
    /// Empty unless the pair is kept.
    pub(crate) flags: PairFlags,
    pub(crate) status: PairStatus,
    /// Whether it can have only one manifold, as a convex shape has against another or against a plane.
    pub(crate) single_manifold: bool,
    /// Whether its contacts go to the solver.
    pub(crate) solved: bool,
    /// Whether it is solved and neither shape was given a contact offset. See [`watch`](super::watch).
    pub(crate) is_foreseen: bool,
    /// Whether it was last listed for a sweep because it is about to bounce.
    pub(crate) is_bouncing: bool,
}

impl Pair {
    /// A pair that is ignored until it has been filtered.
    #[inline(always)]
    pub(crate) fn new(colliders: [u32; 2]) -> Self {
        Self {
            colliders,
            manifold: NONE,
            modified: NONE,
            modified_step: 0,
            detached_cache: NONE,
            trigger: NONE,
            touch: TouchState::default(),
            flags: PairFlags::empty(),
            status: PairStatus::Suppressed,
            single_manifold: true,
            solved: false,
            is_foreseen: false,
            is_bouncing: false,
            listed_step: 0,
        }
    }

    /// Orders its colliders, and derives `single_manifold`, `solved` and `is_foreseen` from them and from its flags.
    #[inline(always)]
    pub(super) fn classify(&mut self, scene: Scene<'_>) {
        self.colliders = scene.in_pair_order(self.colliders);
        let [first, second] = self.colliders.map(|collider| &scene.record(collider).shape);
        self.single_manifold = first.is_convex && (second.is_convex || second.is_half_space);
        self.solved = self.flags.contains(PairFlags::CONTACT_DEFAULT)
            && self.trigger == NONE
            && scene.parent(self.colliders[0]).kind == BodyKind::Dynamic;
        self.is_foreseen = self.solved && !scene.has_given_offset(self.colliders);
    }

    /// Whether it touches, or has a manifold for a touch that may come.
    #[inline(always)]
    pub(crate) fn is_near(&self) -> bool {
        self.touch.touching || self.manifold != NONE
    }

    /// Whether it asks for continuous collision detection, and has a body that does.
    #[inline]
    pub(crate) fn has_ccd(&self, scene: Scene<'_>) -> bool {
        self.flags.contains(PairFlags::DETECT_CCD_CONTACT)
            && self.colliders.iter().any(|&collider| scene.parent(collider).is_swept())
    }

    /// Whether the solver has left its bounce to the sweep of this step.
    #[inline]
    pub(crate) fn bounces_in(&self, step: u32) -> bool {
        self.listed_step == step && self.is_bouncing
    }

    /// A sort key that depends on a pair's colliders alone, and so not on which other pairs there have been.
    #[inline(always)]
    pub(crate) fn key([a, b]: [u32; 2]) -> u64 {
        (u64::from(a.min(b)) << 32) | u64::from(a.max(b))
    }

    #[inline(always)]
    pub(crate) fn is_modifiable(&self) -> bool {
        self.flags.contains(PairFlags::MODIFY_CONTACTS) && self.trigger == NONE
    }

    /// The id of the first of the manifolds that are solved and reported.
    #[inline(always)]
    pub(crate) fn effective_manifold(&self) -> u32 {
        if self.is_modifiable() { self.modified } else { self.manifold }
    }

    #[inline(always)]
    pub(crate) fn has_awake_body(&self, scene: Scene<'_>) -> bool {
        scene.is_awake(self.colliders[0]) || scene.is_awake(self.colliders[1])
    }

    /// Whether it may have an event in a step in which its touch neither begins nor ends.
    #[inline(always)]
    pub(crate) fn reports_each_step(&self) -> bool {
        self.touch.persists || self.flags.intersects(PairFlags::THRESHOLDS)
    }
}
