//! The fuzz targets. `tests/engine/fuzz.rs` includes this module too, so it must not use libFuzzer.

mod events;
mod saved;
mod scenes;
mod support;
mod world;

use std::path::Path;

use self::support::Outcome;

/// Something that takes untrusted bytes.
pub struct Target {
    /// The name of its program, and of its folders of inputs.
    pub name: &'static str,
    /// Gives valid inputs, from the root of the repository.
    pub seeds: fn(&Path) -> Vec<Vec<u8>>,
    /// Returns why an input was refused, if it was. It panics if an input shows a fault.
    pub run: fn(&[u8]) -> Outcome,
}

/// JSON scenes.
pub const JSON: Target = Target { name: "json", seeds: scenes::json_seeds, run: scenes::run_scene };
/// SOFA scenes.
pub const SOFA: Target = Target { name: "sofa", seeds: scenes::sofa_seeds, run: scenes::run_scene };
/// URDF robots.
pub const URDF: Target =
    Target { name: "urdf", seeds: |root| scenes::robot_seeds(root, "urdf"), run: scenes::run_scene };
/// MJCF robots.
pub const MJCF: Target =
    Target { name: "mjcf", seeds: |root| scenes::robot_seeds(root, "xml"), run: scenes::run_scene };
/// COLLADA meshes.
pub const COLLADA: Target =
    Target { name: "collada", seeds: scenes::collada_seeds, run: |bytes| scenes::run_mesh("dae", bytes) };
/// OBJ meshes.
pub const OBJ: Target = Target { name: "obj", seeds: scenes::obj_seeds, run: |bytes| scenes::run_mesh("obj", bytes) };
/// STL meshes, in text and binary.
pub const STL: Target = Target { name: "stl", seeds: scenes::stl_seeds, run: |bytes| scenes::run_mesh("stl", bytes) };
/// The events of one step.
pub const EVENT: Target = Target { name: "event", seeds: events::event_seeds, run: events::run_events };
/// Recordings, with the viewer's shapes.
pub const RECORDING: Target = Target { name: "recording", seeds: events::recording_seeds, run: events::run_recording };
/// Saved worlds, with their scripts.
pub const SAVED: Target = Target { name: "saved", seeds: saved::seeds, run: saved::run };
/// Sequences of calls to a world.
pub const WORLD: Target = Target { name: "world", seeds: world::seeds, run: world::run };
