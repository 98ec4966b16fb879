//! Pair filtering: deciding whether two colliders whose boxes overlap collide, and what they report.
//!
//! As in PhysX, the *shader* is a user's pure function of two shapes' filter data. A *verdict* says whether a pair is
//! kept, suppressed or killed, and with which flags.
//!
//! A pair gets its verdict from the built-in rules, else from the shader, which may hand it on to the filter callback.
//! **It is filtered once**, when its boxes meet, and again only after an edit. The built-in rules and the shader are
//! pure, so any thread may ask them. The callback runs on the calling thread, in the order of the pairs' keys.

mod apply;
mod decider;
mod flags;

use std::collections::HashMap;
use std::sync::Arc;

use carom_core::TrackedVec;
use carom_core::{BodyKind, BoxedStage, DenseSet, NONE};
use carom_filter::{
    FilterCallback, FilterFlags, FilterObject, PairFiltering, PairFlags, PairId, Shader, StatusChanges, Verdict,
};

pub(crate) use self::apply::FilterPass;
pub use self::decider::Decider;
pub(crate) use self::flags::{CCD_FLAGS, Capabilities};
use crate::colliders::Scene;
use crate::pairs::{NewPair, PairTable};
use crate::stages::{CustomStages, Stages};

/// The rules that pairs are filtered by, and the queue of colliders whose pairs must be filtered again.
pub struct PairFilter {
    shader: Arc<dyn Shader>,
    /// Whether a user gave the shader.
    pub(crate) has_custom_shader: bool,
    pub(crate) callback: Option<BoxedStage<dyn FilterCallback>>,
    /// What becomes of a kinematic body's pairs with static bodies, and with other kinematic ones.
    pub(crate) kinematic_pairs: [PairFiltering; 2],
    /// How many joints keep two bodies from colliding, by their indices with the lower first. It is never iterated, so
    /// its order cannot change a result.
    joints_between: HashMap<[u32; 2], u32>,
    /// By body, how many such joints it has. Most pairs are spared the lookup by a zero here.
    joint_counts: TrackedVec<u32>,
    pub(crate) capabilities: Capabilities,
    /// Colliders whose kept and suppressed pairs must be filtered again.
    pub(crate) changed: DenseSet,
    /// Those of them whose killed pairs must be filtered again too.
    pub(crate) refilter_killed: DenseSet,
    /// New verdicts that the callback gave in the last step, to be applied in the next.
    status_changes: Vec<(PairId, Verdict)>,
    /// The serial number of the last pair that the callback was shown.
    last_serial: u64,
    /// The keys and indices of the pairs that are being filtered again.
    queue: Vec<(u64, u32)>,
}

carom_core::clone_reusing_memory!(PairFilter {
    shader, has_custom_shader, callback, kinematic_pairs, joints_between, joint_counts, capabilities, changed,
    refilter_killed, status_changes, last_serial
} scratch {
    queue
});

/// What the built-in rules and the shader say of a pair, before the callback is asked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ShaderResult {
    verdict: Verdict,
    /// The collider that is a trigger, or `NONE`.
    trigger: u32,
    /// Whether a body has CCD on where nothing is swept, which calls for a warning.
    has_unused_ccd: bool,
}

impl ShaderResult {
    /// Whether the pair is kept, and has no trigger.
    pub(crate) fn is_solid(&self) -> bool {
        self.trigger == NONE && !self.verdict.filter_flags().intersects(FilterFlags::KILL | FilterFlags::SUPPRESS)
    }
}

fn is_tracked(pairs: &PairTable, id: PairId) -> bool {
    matches!(pairs.tracked.get(id.index() as usize), Some(Some(pair)) if pair.id() == id)
}

impl PairFilter {
    /// Takes the shader, the callback and the settings from `stages`.
    pub(crate) fn new(stages: &mut Stages) -> Self {
        Self {
            shader: Arc::clone(&stages.shader),
            has_custom_shader: stages.given.contains(CustomStages::SHADER),
            callback: stages.filter_callback.take().map(BoxedStage),
            kinematic_pairs: stages.kinematic,
            joints_between: HashMap::new(),
            joint_counts: TrackedVec::default(),
            capabilities: Capabilities { has_modifier: stages.modifier.is_some(), has_ccd: false },
            changed: DenseSet::default(),
            refilter_killed: DenseSet::default(),
            status_changes: Vec::new(),
            last_serial: 0,
            queue: Vec::new(),
        }
    }

    /// The shader.
    pub fn shader(&self) -> &dyn Shader {
        &*self.shader
    }

    /// Replaces the shader. Pairs keep their verdicts until they are filtered again.
    pub fn set_shader(&mut self, shader: Arc<dyn Shader>) {
        (self.shader, self.has_custom_shader) = (shader, true);
    }

    /// Says whether the pipeline's caller sweeps fast bodies. If not, `DETECT_CCD_CONTACT` has no effect and draws a
    /// warning. It holds for pairs that are filtered later.
    pub fn set_has_ccd(&mut self, has_ccd: bool) {
        self.capabilities.has_ccd = has_ccd;
    }

    /// Sets what becomes of a kinematic body's pairs with static bodies, and with other kinematic ones, when they are next filtered.
    pub fn set_kinematic_pairs(&mut self, settings: [PairFiltering; 2]) {
        self.kinematic_pairs = settings;
    }

    /// Makes room for a new body.
    pub(crate) fn grow_for(&mut self, body: u32) {
        self.joint_counts.grow_for(body, 0);
    }

    /// Counts a joint that keeps two bodies from colliding, as it is added or removed.
    pub(crate) fn count_joint(&mut self, [a, b]: [u32; 2], added: bool) {
        let count = |count: &mut u32| *count = count.wrapping_add_signed(if added { 1 } else { -1 });
        let bodies = [a.min(b), a.max(b)];
        bodies.into_iter().for_each(|body| count(&mut self.joint_counts[body as usize]));
        let between = self.joints_between.entry(bodies).or_default();
        count(between);
        if *between == 0 {
            self.joints_between.remove(&bodies);
        }
    }

    /// Once a step, lets the callback give new verdicts to the pairs that it tracks.
    pub(crate) fn collect_status_changes(&mut self, pairs: &PairTable) {
        if let Some(callback) = &mut self.callback {
            callback.status_change(&mut StatusChanges::new(&|id| is_tracked(pairs, id), &mut self.status_changes));
        }
    }

    /// The verdict of a built-in rule that comes before the shader, if one applies.
    #[inline]
    pub(crate) fn built_in_verdict(
        &self,
        colliders: [u32; 2],
        [a, b]: &[FilterObject; 2],
        scene: Scene<'_>,
    ) -> Option<(Decider, Verdict)> {
        if a.is_trigger() || b.is_trigger() {
            return (a.is_trigger() && b.is_trigger()).then_some((Decider::BothTriggers, Verdict::suppress()));
        }
        let [first, second] = colliders.map(|collider| scene.body_of(collider));
        let both_have_joints = [first, second].iter().all(|&body| self.joint_counts[body as usize] > 0);
        if both_have_joints && self.joints_between.contains_key(&[first.min(second), first.max(second)]) {
            return Some((Decider::Joint, Verdict::suppress()));
        }
        if scene.are_kept_apart(colliders) {
            return Some((Decider::Articulation, Verdict::suppress()));
        }
        let setting = match (a.attributes().kind(), b.attributes().kind()) {
            (BodyKind::Kinematic, BodyKind::Static) | (BodyKind::Static, BodyKind::Kinematic) => {
                self.kinematic_pairs[0]
            }
            (BodyKind::Kinematic, BodyKind::Kinematic) => self.kinematic_pairs[1],
            _ => return None,
        };
        match setting {
            PairFiltering::Suppress => Some((Decider::KinematicPairs, Verdict::suppress())),
            PairFiltering::Kill => Some((Decider::KinematicPairs, Verdict::kill())),
            _ => None,
        }
    }

    /// The shader's verdict, with the flags that the shapes' filter data has no room for. A trigger has no contacts, so those would only raise warnings.
    #[inline]
    pub(crate) fn shade(&self, colliders: [u32; 2], [a, b]: &[FilterObject; 2], scene: Scene<'_>) -> Verdict {
        let verdict = self.shader.filter(a, b);
        let [first, second] = colliders
            .map(|collider| scene.colliders.get(collider))
            .map(|own| if own.has_own_words { own.notify } else { PairFlags::empty() });
        let has_contacts = !a.is_trigger() && !b.is_trigger() && !verdict.pair_flags().is_empty();
        if has_contacts { Verdict::new(verdict.filter_flags(), verdict.pair_flags() | first | second) } else { verdict }
    }

    /// Asks the built-in rules and the shader about two colliders, the lower index first.
    #[inline]
    pub(crate) fn run_shader(&self, colliders: [u32; 2], scene: Scene<'_>) -> ShaderResult {
        let objects = colliders.map(|collider| scene.filter_object(collider));
        if let Some((_, verdict)) = self.built_in_verdict(colliders, &objects, scene) {
            return ShaderResult { verdict, trigger: NONE, has_unused_ccd: false };
        }
        ShaderResult {
            verdict: self.shade(colliders, &objects, scene),
            trigger: objects.iter().position(FilterObject::is_trigger).map_or(NONE, |side| colliders[side]),
            has_unused_ccd: !self.capabilities.has_ccd && objects.iter().any(|object| object.has_ccd()),
        }
    }

    /// The pair ready to be added, unless it needs serial work: the callback, a warning, or, if neither body is awake,
    /// being marked dirty.
    #[inline]
    pub(crate) fn prepare(&self, colliders: [u32; 2], result: ShaderResult, scene: Scene<'_>) -> Option<NewPair> {
        let ShaderResult { verdict, trigger, has_unused_ccd } = result;
        let mut is_final = !has_unused_ccd && !verdict.filter_flags().contains(FilterFlags::CALLBACK);
        let resolved = self.capabilities.resolve_flags(verdict, trigger != NONE, |_, _| is_final = false);
        NewPair::new(colliders, resolved, trigger, scene).filter(|_| is_final)
    }
}
