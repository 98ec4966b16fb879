//! Scene files, which describe a simulation, and traces, which say what happened in it. Both are JSON, and
//! SOFA's scenes of rigid bodies are read too.
//!
#![doc = concat!("```\n", include_str!("../examples/run_a_scene.rs"), "```")]
#![forbid(unsafe_code)]

mod actions;
mod build;
mod error;
mod event_lines;
mod files;
mod format;
mod joints;
mod json;
mod materials;
mod mesh_files;
mod modify;
mod names;
mod naming;
mod pipeline;
mod remarks;
mod rules;
mod run;
mod scene;
#[cfg(test)]
mod schema;
mod script;
mod sofa;
mod text;
mod timeline;
mod trace;

pub use error::{SceneError, SceneErrorKind};
pub use naming::Naming;
pub use pipeline::{BroadPhaseKind, IntersectionKind, NarrowPhaseKind, PipelineSettings};
pub use run::Run;
pub use scene::Scene;
pub use text::Printable;
#[doc(hidden)]
pub use text::unknown;
pub use trace::TraceWriter;
