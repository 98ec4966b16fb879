//! Colliders and the table of their pairs: collision without dynamics.
//!
//! A step is SOFA's three calls: [`reset`](Pipeline::reset), [`detect`](Pipeline::detect) and
//! [`respond`](Pipeline::respond). The pipeline owns colliders, their fattened boxes, pairs, touch state and
//! manifolds. Bodies are its caller's: it is told their kinds and whether they are awake, and is lent their placements.
//! **Its methods take dense indices and trust them**; generations are for the caller to check.
//!
//! ```
//! use carom_core::{BodyId, BodyKind, Handle, Material, Placement, Velocity};
//! use carom_geometry::Geometry;
//! use carom_math::Pose;
//! use carom_pipeline::{Collider, Motion, Pipeline, Stages};
//! use carom_tasks::Serial;
//!
//! let placements = [0.0, 1.9].map(|x| Placement::from(Pose::translation(x, 0.0, 0.0)));
//! let mut pipeline = Pipeline::new(Stages::default());
//! for body in 0..2 {
//!     pipeline.add_body(BodyId::from_parts(body, 0), BodyKind::Dynamic);
//!     pipeline.add_collider(Collider::new(body, Geometry::Sphere { radius: 1.0 }), &placements[body as usize]);
//!     pipeline.set_awake(body, true);
//! }
//!
//! pipeline.reset();
//! pipeline.detect(&Serial, &Motion { placements: &placements, velocities: &[Velocity::default(); 2], duration: 0.01 });
//! pipeline.respond(&[Material::new()], &placements);
//! let (links, manifolds) = pipeline.active_contacts();
//! let [first, second] = links[0].bodies.map(|body| &placements[body as usize]);
//! assert!((manifolds[0].world_point(0, first, second).1 + 0.1).abs() < 1e-6);
//! ```
#![forbid(unsafe_code)]

mod bounds;
mod collider;
mod contacts;
mod detect;
mod edits;
mod filtering;
mod modify;
mod pairs;
mod pipeline;
mod reports;
mod stages;
mod swept;
mod warnings;
mod watch;

pub use collider::{Collider, Offsets};
pub use modify::{ContactModifier, ModifiablePair, ModifiablePoint};
pub use pairs::SweptImpact;
pub use pipeline::{Counts, Motion, Pipeline};
pub use reports::{BodyDetails, Contact};
pub use stages::{
    ContactManager, IntersectionMethod, MaterialResponse, NarrowPhase, NewContact, PairTest, ShapeNarrowPhase,
    ShapeOffsets, Stages,
};
pub use swept::Sweepable;
