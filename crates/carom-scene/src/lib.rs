//! Scene files, which describe a simulation, and traces, which say what happened in it. Both are JSON.
//!
//! ```
//! use carom_scene::Scene;
//! use carom_world::World;
//!
//! let scene = Scene::from_json(r#"{ "bodies": [{ "name": "ball", "shapes": [{ "sphere": 0.5 }] }] }"#)?;
//! let mut run = scene.start(World::builder())?;
//! while run.steps_done() < run.steps_planned() {
//!     run.step()?;
//! }
//! let ball = run.world().body(run.body("ball").unwrap()).unwrap();
//! assert!((ball.linear_velocity().y + 9.81).abs() < 1e-3);
//! # Ok::<(), carom_scene::SceneError>(())
//! ```
#![forbid(unsafe_code)]

mod actions;
mod build;
mod error;
mod event_lines;
mod format;
mod joints;
mod materials;
mod modify;
mod names;
mod rules;
mod run;
mod scene;
mod trace;

pub use error::SceneError;
pub use event_lines::Naming;
pub use run::Run;
pub use scene::Scene;
pub use trace::TraceWriter;
