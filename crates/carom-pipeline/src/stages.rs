//! The replaceable stages, and the default of each. Every one is called with a batch of work, never for one pair.

use std::sync::Arc;

use carom_broadphase::{BroadPhase, TreeBroadPhase};
use carom_core::{Material, Response, ShapeId, Stage};
use carom_filter::{FilterCallback, LayerShader, PairFiltering, Shader};
use carom_math::Real;
use carom_narrowphase::{Cache, Patch, Query, Workspace};

use crate::{Collider, ContactModifier, Offsets};

/// The stages of a pipeline (rule P2).
#[non_exhaustive]
pub struct Stages {
    /// Finds the shapes whose boxes overlap.
    pub broad_phase: Box<dyn BroadPhase>,
    /// Decides what is done with each of those pairs.
    pub shader: Arc<dyn Shader>,
    /// Decides on the pairs that the shader hands on.
    pub filter_callback: Option<Box<dyn FilterCallback>>,
    /// What becomes of a pair of a kinematic and a static body, before the shader.
    pub kinematic_static: PairFiltering,
    /// What becomes of a pair of kinematic bodies, before the shader.
    pub kinematic_kinematic: PairFiltering,
    /// Decides how near shapes must be to touch.
    pub intersection: Box<dyn IntersectionMethod>,
    /// Finds the points of contact.
    pub narrow_phase: Box<dyn NarrowPhase>,
    /// Decides how each contact pushes back.
    pub contact_manager: Box<dyn ContactManager>,
    /// Changes the contacts of the pairs that ask for it.
    pub modifier: Option<Box<dyn ContactModifier>>,
}

impl Default for Stages {
    fn default() -> Self {
        Self {
            broad_phase: Box::new(TreeBroadPhase::default()),
            shader: Arc::new(LayerShader::default()),
            filter_callback: None,
            kinematic_static: PairFiltering::Keep,
            kinematic_kinematic: PairFiltering::Keep,
            modifier: None,
            intersection: Box::new(ShapeOffsets),
            narrow_phase: Box::new(ShapeNarrowPhase),
            contact_manager: Box::new(MaterialResponse),
        }
    }
}

/// Decides how near shapes must be to touch (rules P11 and P12).
pub trait IntersectionMethod: Stage {
    /// The offsets that a collider gets. It is asked when the collider is added or edited.
    fn offsets(&self, collider: &Collider) -> Offsets;
}

/// Gives each collider the offsets that it asks for.
#[derive(Clone, Copy, Debug, Default)]
pub struct ShapeOffsets;

impl Stage for ShapeOffsets {}

impl IntersectionMethod for ShapeOffsets {
    fn offsets(&self, collider: &Collider) -> Offsets {
        collider.offsets
    }
}

/// One pair for a [`NarrowPhase`], with room for its answer.
#[derive(Debug)]
#[non_exhaustive]
pub struct PairTest<'a> {
    /// The shapes.
    pub query: Query<'a>,
    /// Whether one is a trigger. Then no patch is wanted, and a negative gap says that their volumes overlap.
    pub overlap_only: bool,
    /// From the pair's last test, and for its next.
    pub cache: Cache,
    /// How many patches the narrow phase appended for this pair.
    pub patches: usize,
    /// If there are none, a lower bound on the shapes' distance, along the cache's axis if that is not zero. The pair
    /// is not tested again until the bodies' motion could have used it up.
    pub gap: Real,
}

impl PairTest<'_> {
    #[inline(always)]
    pub(crate) fn touches(&self) -> bool {
        self.patches > 0 || self.overlap_only && self.gap < 0.0
    }
}

/// Finds the points of contact (rule P10).
pub trait NarrowPhase: Stage {
    /// Answers each test, appending its patches in turn. It is called from several threads at once.
    ///
    /// A pair of convex shapes, or of one and a plane, keeps only its first patch.
    fn collide(&self, workspace: &mut Workspace, tests: &mut [PairTest<'_>], patches: &mut Vec<Patch>);
}

/// Carom's own contact generation.
#[derive(Clone, Copy, Debug, Default)]
pub struct ShapeNarrowPhase;

impl Stage for ShapeNarrowPhase {}

impl NarrowPhase for ShapeNarrowPhase {
    fn collide(&self, workspace: &mut Workspace, tests: &mut [PairTest<'_>], patches: &mut Vec<Patch>) {
        for test in tests {
            let before = patches.len();
            test.gap = if test.overlap_only {
                workspace.gap(&test.query, &mut test.cache).unwrap_or(Real::MIN)
            } else {
                workspace.collide(&test.query, &mut test.cache, patches)
            };
            test.patches = patches.len() - before;
        }
    }
}

/// A contact patch that needs a response.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NewContact {
    /// Its shapes.
    pub shapes: [ShapeId; 2],
    /// The indices of their materials.
    pub materials: [u32; 2],
    /// For the manager to set.
    pub response: Response,
}

/// Decides how each contact pushes back (rule P14).
pub trait ContactManager: Stage {
    /// Sets the response of the patches that are new in this step, or whose materials have changed. A patch keeps its
    /// response for as long as it lasts.
    fn respond(&mut self, materials: &[Material], contacts: &mut [NewContact]);
}

/// Combines the two shapes' materials.
#[derive(Clone, Copy, Debug, Default)]
pub struct MaterialResponse;

impl Stage for MaterialResponse {}

impl ContactManager for MaterialResponse {
    fn respond(&mut self, materials: &[Material], contacts: &mut [NewContact]) {
        for contact in contacts {
            let [first, second] = contact.materials.map(|material| &materials[material as usize]);
            contact.response = Response::between(first, second);
        }
    }
}
