//! Bodies, joints, edits, and the order of a step.
//!
//! Every call checks all of its input before it changes anything, so **an error leaves the world as it was**. Edits
//! wake what they must.
//!
#![doc = concat!("```\n", include_str!("../examples/drop_a_ball.rs"), "```")]
#![forbid(unsafe_code)]

mod articulation;
mod batch;
mod body;
mod builder;
mod drawing;
mod error;
mod fields;
mod joint;
mod materials;
mod ray_sensor;
mod saved;
mod settings;
mod shape;
mod sleep;
mod sleep_on_request;
mod snapshot;
mod step;
mod tuning;

mod vehicle;
mod world;

pub use articulation::{
    Articulation, ArticulationDynamics, ArticulationMut, ArticulationRef, Drive, ImuReading, Link, LinkJointRef,
};
pub use batch::Batch;
pub use body::{Body, BodyMut, BodyRef, SleepEvent};
pub use builder::WorldBuilder;
pub use carom_articulation::{
    Actuator, LinkJoint, LinkJointKind, Medium, Passive, Tendon, Transmission, Tree, TreeError,
};
pub use carom_pipeline::SelfCollision;
pub use carom_save::{Draft, write_file as replace_file};
pub use carom_vehicle::{Controls, Vehicle, Wheel, WheelState};
pub use error::Error;
pub use fields::Field;
pub use joint::{Freedom, Joint, JointAxis, JointKind, JointMut, JointRef, Motor, Spring};
pub use ray_sensor::RaySensor;
pub use saved::{SaveError, SavedWorld};
pub use shape::{Shape, ShapeMut, ShapeRef};
pub use snapshot::Snapshot;
pub use step::{PhaseTimes, StepSummary};
pub use vehicle::{VehicleMut, VehicleRef};
pub use world::World;
