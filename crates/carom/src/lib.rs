//! A fast, deterministic 3D rigid-body physics engine that reports exactly what touched what, when and how hard.
//!
//! This crate only re-exports the layers beneath it. Units are SI, angles are radians, and rotations are
//! right-handed.
//!
//! ```
//! use carom::prelude::*;
//!
//! let mut world = World::builder().threads(2).build()?;
//! let rubber = world.add_material(Material::new().restitution(0.9))?;
//! world.add_body(Body::fixed().shape(Shape::cuboid([5.0, 0.1, 5.0])))?;
//! let ball = world.add_body(Body::dynamic().position([0.0, 2.0, 0.0]).shape(Shape::sphere(0.25).material(rubber)))?;
//!
//! for _ in 0..60 {
//!     world.step(1.0 / 60.0)?;
//! }
//! println!("the ball is at {:?}", world.body(ball)?.position());
//! # Ok::<(), carom::Error>(())
//! ```
#![forbid(unsafe_code)]

pub use carom_ccd::Counts as CcdCounts;
pub use carom_character::{CharacterController, Movement};
pub use carom_core::{
    ArticulationId, BodyId, BodyKind, BodyTag, CombineMode, InvalidValue, JointId, JointTag, Material, MaterialFlags,
    MaterialId, ShapeId, ShapeTag, Tag,
};
pub use carom_events as events;
pub use carom_events::{ContactEvents, Events};
pub use carom_filter as filter;
pub use carom_filter::PairFlags;
pub use carom_geometry::{ConvexHull, Geometry, GeometryError, HeightField, MassProperties, SolidMesh, TriangleMesh};
pub use carom_pipeline::{
    Contact, ContactModifier, Decider, Explanation, Hit, ModifiablePair, ModifiablePoint, Probe, SceneQuery, Target,
};
#[cfg(feature = "scene")]
pub use carom_scene as scene;
pub use carom_simd::{SimdLevel, UnavailableSimdLevel};
pub use carom_solver::{Counts as SolverCounts, LockedAxes};
pub use carom_tasks::{Executor, Pool, Serial};
#[cfg(feature = "view")]
pub use carom_view as view;
pub use carom_world::*;

/// Vectors, rotations and poses.
pub mod math {
    pub use carom_math::{
        Aabb, Frame, Mat3, Pose, PreciseVec3, RawRotation, Real, Rotation, Vec3, nalgebra, rotation_about, scaled_axis,
    };
}

/// Collision detection on its own, and what it takes to replace a stage of it. See [`WorldBuilder::stages`].
pub mod pipeline {
    pub use carom_broadphase::{
        BroadPhase, BruteForceBroadPhase, Candidates, Proxy, SweepAndPruneBroadPhase, TreeBroadPhase,
    };
    pub use carom_core::{Response, ResponseKind, Stage, Stick};
    pub use carom_geometry::Search;
    pub use carom_narrowphase::{Cache, Patch, PatchPoint, Query, Workspace};
    pub use carom_pipeline::{
        Approach, Collider, CollisionResponse, ContactManager, Counts, DiscreteIntersection, Drawing, GroupManager,
        IntersectionMethod, IslandGroups, LineKind, Model, ModelError, NarrowPhase, NewContact, Offsets, PairTest,
        ProximityIntersection, ShapeOffsets, Space, Stages, SweepAndPruneNarrowPhase, TreeNarrowPhase,
    };
}

/// What most programs need.
pub mod prelude {
    pub use crate::math::{Pose, PreciseVec3, Real, Rotation, Vec3, rotation_about};
    pub use crate::{
        Body, BodyId, BodyKind, CharacterController, CombineMode, ContactEvents, Controls, ConvexHull, Freedom,
        Geometry, HeightField, Joint, JointAxis, JointId, LockedAxes, Material, MaterialFlags, MaterialId,
        ModifiablePair, Motor, PairFlags, Probe, Shape, ShapeId, Spring, TriangleMesh, Vehicle, Wheel, World,
    };
}
