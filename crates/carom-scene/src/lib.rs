//! Runs scene files, which describe a simulation, and writes traces, which say what happened in it. Both are JSON, and
//! SOFA's scenes of rigid bodies and robots' URDF and MJCF files are read too.
//!
#![doc = concat!("```\n", include_str!("../examples/run_a_scene.rs"), "```")]
#![forbid(unsafe_code)]

mod build;
mod command;
mod motor;
mod names;
mod naming;
mod pair_responses;
mod pipeline;
mod precision;
mod robot;
mod rules;
mod run;
mod saved;
mod scene;
mod script;
mod timeline;
mod trace;
mod visuals;

pub use carom_import::message::Printable;
#[doc(hidden)]
pub use carom_import::message::unknown;
pub use carom_import::model::{BroadPhaseKind, IntersectionKind, NarrowPhaseKind, Visual, VisualShape};
pub use carom_import::robot::{Base, RobotOptions};
pub use carom_import::{SceneError, SceneErrorKind};
pub use naming::Naming;
pub use pipeline::PipelineSettings;
pub use robot::Robot;
pub use run::{Run, RunSnapshot};
pub use scene::Scene;
pub use trace::TraceWriter;
