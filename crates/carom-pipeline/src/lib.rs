//! Collision without dynamics: colliders, the table of their pairs, and stages that can be replaced.
//!
//! A step is SOFA's three calls: reset, detect and respond. [`Space`] makes them over a user's own models.
//!
//! A space and a world both step one [`Pipeline`], which owns colliders, their fat boxes, pairs, touch state and
//! manifolds. Bodies belong to its caller, which lends them for each call. **The pipeline's methods take dense indices
//! and trust them**; generations are for the caller to check.
//!
#![doc = concat!("```\n", include_str!("../examples/collision_only.rs"), "```")]
#![forbid(unsafe_code)]

// Each group of modules imports only from the groups above it.

// The data.
mod bodies;
mod colliders;
mod error;
mod links;
mod pairs;
mod stages;
mod tolerances;
mod warnings;

// The phases of a step, which run as detect (which calls filter), respond, continuous, report.
mod continuous;
mod detect;
mod filter;
mod report;
mod respond;

// What is done between steps.
mod debug;
mod edit;
mod query;

// The whole.
mod pipeline;
mod saved;
mod space;

pub use colliders::{Collider, Offsets};
pub use debug::{Drawing, Explanation, LineKind};
pub use detect::{Counts, Foresight};
pub use error::ModelError;
pub use filter::Decider;
#[doc(hidden)]
pub use links::LinkPlace;
pub use links::SelfCollision;
pub use query::{Hit, Probe, SceneQuery, Target};
pub use report::Contact;
pub use space::{Approach, Model, Space};
pub use stages::{
    CollisionResponse, ContactManager, ContactModifier, DiscreteIntersection, GroupManager, IntersectionMethod,
    IslandGroups, ModifiablePair, ModifiablePoint, NarrowPhase, NewContact, PairTest, ProximityIntersection,
    ShapeOffsets, Stages, SweepAndPruneNarrowPhase, TreeNarrowPhase,
};
// What `carom-world` drives the pipeline with. It is no part of the public API.
#[doc(hidden)]
pub use {
    bodies::{BodyInfo, BodyTable},
    colliders::ColliderSet,
    continuous::{CcdContext, CcdPair},
    debug::Inspector,
    detect::{Detector, PatchOutlines},
    edit::{BodyEditor, ColliderEditor},
    filter::PairFilter,
    pairs::{ManifoldPoints, PairStatus, PairTable, SweptImpact},
    pipeline::Pipeline,
    report::{BodyDetails, Reporter},
    respond::{Responder, StuckPoint},
    saved::{BuiltInIntersection, SavedCache, SavedManifold, SavedPair, SavedPairs, SavedStages},
    stages::CustomStages,
    warnings::Warnings,
};
