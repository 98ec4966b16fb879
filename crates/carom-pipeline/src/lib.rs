//! Collision without dynamics: colliders, the table of their pairs, and stages that can be replaced.
//!
//! A step is SOFA's three calls: reset, detect and respond. [`Space`] makes them over a user's own models.
//!
//! A space and a world both step one [`Pipeline`], which owns colliders, their fattened boxes, pairs, touch state and
//! manifolds. Bodies are its caller's: it is told their kinds and whether they are awake, and is lent their placements.
//! **Its methods take dense indices and trust them**; generations are for the caller to check.
//!
#![doc = concat!("```\n", include_str!("../examples/collision_only.rs"), "```")]
#![forbid(unsafe_code)]

mod bounds;
mod collider;
mod colliders;
mod contacts;
mod detect;
mod drawing;
mod edits;
mod explanation;
mod filtering;
mod modify;
mod pairs;
mod pipeline;
mod query;
mod reports;
mod respond;
mod saved;
mod space;
mod stages;
mod stuck;
mod swept;
mod verdicts;
mod warnings;
mod watch;

pub use collider::{Collider, Offsets};
pub use drawing::{Drawing, Stroke};
pub use explanation::{Decider, Explanation};
pub use modify::{ContactModifier, ModifiablePair, ModifiablePoint};
#[doc(hidden)]
pub use pairs::SweptImpact;
pub use pipeline::Counts;
#[doc(hidden)]
pub use pipeline::{Motion, Pipeline};
pub use query::{Hit, Probe, SceneQuery, Target};
#[doc(hidden)]
pub use reports::BodyDetails;
pub use reports::Contact;
#[doc(hidden)]
pub use saved::{PairDetails, SavedPairs, SavedStages};
pub use space::{Approach, Model, ModelError, Space};
pub use stages::{
    CollisionResponse, ContactManager, DiscreteIntersection, GroupManager, IntersectionMethod, IslandGroups,
    NarrowPhase, NewContact, PairTest, ProximityIntersection, ShapeOffsets, Stages, SweepAndPruneNarrowPhase,
    TreeNarrowPhase,
};
#[doc(hidden)]
pub use stuck::StuckPoint;
#[doc(hidden)]
pub use swept::Sweepable;
