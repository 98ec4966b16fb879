//! The replaceable stages: their traits, Carom's own implementations, and the user's choice among them.
//!
//! A stage is called with a batch of work at a time, except for swept impacts, which come one by one.

mod groups;
mod intersection;
mod modifiable_point;
mod modifier;
mod narrow;
mod response;

use std::fmt;
use std::sync::Arc;

use carom_broadphase::BroadPhase;
use carom_core::{InvalidValue, check};
use carom_filter::{FilterCallback, LayerShader, PairFiltering, Shader};
use carom_math::Aabb;

pub use self::groups::{GroupManager, IslandGroups};
pub use self::intersection::{DiscreteIntersection, IntersectionMethod, ProximityIntersection, ShapeOffsets};
pub use self::modifiable_point::ModifiablePoint;
pub(crate) use self::modifier::ModifiableSide;
pub use self::modifier::{ContactModifier, ModifiablePair};
pub use self::narrow::{NarrowPhase, PairTest, SweepAndPruneNarrowPhase, TreeNarrowPhase};
pub use self::response::{CollisionResponse, ContactManager, NewContact};

bitflags::bitflags! {
    /// The stages and callbacks through which a user's own code can change a result.
    #[derive(Clone, Copy, Debug)]
    pub struct CustomStages: u8 {
        /// The filter shader.
        const SHADER = 1;
        /// The filter callback.
        const FILTER_CALLBACK = 2;
        /// The contact modifier.
        const CONTACT_MODIFIER = 4;
        /// The intersection method.
        const INTERSECTION = 8;
        /// The narrow phase.
        const NARROW_PHASE = 16;
        /// The contact manager.
        const CONTACT_MANAGER = 32;
        /// The group manager.
        const GROUP_MANAGER = 64;
    }
}

/// The stages of a pipeline, and its settings.
#[must_use]
pub struct Stages {
    pub(crate) broad_phase: Option<Box<dyn BroadPhase>>,
    pub(crate) intersection: Option<Box<dyn IntersectionMethod>>,
    pub(crate) narrow_phase: Option<Box<dyn NarrowPhase>>,
    pub(crate) contact_manager: Option<Box<dyn ContactManager>>,
    pub(crate) group_manager: Option<Box<dyn GroupManager>>,
    pub(crate) shader: Arc<dyn Shader>,
    pub(crate) filter_callback: Option<Box<dyn FilterCallback>>,
    pub(crate) modifier: Option<Arc<dyn ContactModifier>>,
    pub(crate) kinematic: [PairFiltering; 2],
    pub(crate) region: Option<Aabb>,
    pub(crate) depth: u32,
    pub(crate) verbose: bool,
    /// The stages that have been set since [`new`](Self::new).
    pub(crate) given: CustomStages,
}

impl Stages {
    /// Carom's own stages.
    pub fn new() -> Self {
        Self {
            broad_phase: Some(Box::new(carom_broadphase::TreeBroadPhase::default())),
            intersection: Some(Box::new(ShapeOffsets)),
            narrow_phase: Some(Box::new(TreeNarrowPhase)),
            contact_manager: Some(Box::new(CollisionResponse::default())),
            group_manager: None,
            shader: Arc::new(LayerShader::default()),
            filter_callback: None,
            modifier: None,
            kinematic: [PairFiltering::Keep; 2],
            region: None,
            depth: u32::MAX,
            verbose: false,
            given: CustomStages::empty(),
        }
    }

    /// Takes away SOFA's five stages, so that they can be assembled one by one. Any that is needed and is not given
    /// again gets its default, with a warning.
    pub fn cleared(self) -> Self {
        Self {
            broad_phase: None,
            intersection: None,
            narrow_phase: None,
            contact_manager: None,
            group_manager: None,
            ..self
        }
    }

    /// Sets what finds the shapes whose boxes overlap.
    pub fn broad_phase(self, stage: impl BroadPhase) -> Self {
        Self { broad_phase: Some(Box::new(stage)), ..self }
    }

    /// Sets what decides how near shapes must be to touch.
    pub fn intersection(self, stage: impl IntersectionMethod) -> Self {
        Self { intersection: Some(Box::new(stage)), given: self.given | CustomStages::INTERSECTION, ..self }
    }

    /// Sets what finds the points of contact.
    pub fn narrow_phase(self, stage: impl NarrowPhase) -> Self {
        Self { narrow_phase: Some(Box::new(stage)), given: self.given | CustomStages::NARROW_PHASE, ..self }
    }

    /// Sets what decides how each contact pushes back.
    pub fn contact_manager(self, stage: impl ContactManager) -> Self {
        Self { contact_manager: Some(Box::new(stage)), given: self.given | CustomStages::CONTACT_MANAGER, ..self }
    }

    /// Sets what sorts the contacts between dynamic bodies into groups. By default there is none.
    pub fn group_manager(self, stage: impl GroupManager) -> Self {
        Self { group_manager: Some(Box::new(stage)), given: self.given | CustomStages::GROUP_MANAGER, ..self }
    }

    /// Replaces the default [`LayerShader`].
    pub fn shader(self, shader: impl Shader + 'static) -> Self {
        Self { shader: Arc::new(shader), given: self.given | CustomStages::SHADER, ..self }
    }

    /// Sets the callback for the pairs that the shader hands on.
    pub fn filter_callback(self, callback: impl FilterCallback) -> Self {
        Self { filter_callback: Some(Box::new(callback)), given: self.given | CustomStages::FILTER_CALLBACK, ..self }
    }

    /// Sets the function that changes the contacts of pairs with `MODIFY_CONTACTS`.
    pub fn contact_modifier(self, modifier: impl ContactModifier + 'static) -> Self {
        Self { modifier: Some(Arc::new(modifier)), given: self.given | CustomStages::CONTACT_MODIFIER, ..self }
    }

    /// Sets what becomes of the pairs of a kinematic body with static bodies, and with other kinematic ones, before the
    /// shader sees them. By default both are kept, and can report. PhysX suppresses both.
    pub fn kinematic_pairs(self, with_static: PairFiltering, with_kinematic: PairFiltering) -> Self {
        Self { kinematic: [with_static, with_kinematic], ..self }
    }

    /// Has the broad phase skip every shape whose box is outside this one, in the world frame.
    pub fn region(self, region: Aabb) -> Self {
        Self { region: Some(region), ..self }
    }

    /// Checks the settings.
    #[doc(hidden)]
    pub fn check(&self) -> Result<(), InvalidValue> {
        self.region.map_or(Ok(()), |region| check_region(&region))
    }

    /// Sets how many levels of a mesh's tree are used, each eight times as wide as the last. By default all are.
    pub fn depth(self, depth: u32) -> Self {
        Self { depth, ..self }
    }

    /// Sets whether each stage logs its counts in each step, as a `tracing` event at the `INFO` level.
    pub fn verbose(self, verbose: bool) -> Self {
        Self { verbose, ..self }
    }
}

impl Default for Stages {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Stages {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Stages")
            .field("depth", &self.depth)
            .field("region", &self.region)
            .finish_non_exhaustive()
    }
}

fn check_region(region: &Aabb) -> Result<(), InvalidValue> {
    [region.low, region.high]
        .into_iter()
        .try_for_each(|corner| check::vector("a corner of the region", corner).map(drop))?;
    check::that(!region.is_empty(), "the region's first corner must not be above its second")
}
