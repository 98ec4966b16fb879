//! Runs the golden scenes, and exits with the number of the first whose hashes differ, counting from 1.
//!
//! Bare WebAssembly has no files, no clock and no output. So the scenes are compiled in, and the exit code is all that it says.

#[path = "../determinism/golden.rs"]
mod golden;

use std::process::ExitCode;

use carom::World;
use carom::scene::Scene;

const STORED: &str = include_str!("../determinism/snapshots/determinism__golden_hashes.snap");

macro_rules! texts {
    ($($name:ident)*) => { [$((stringify!($name), include_str!(concat!("../determinism/scenes/", stringify!($name), ".json")))),*] };
}

/// This scene names other files, so `cargo xtask wasm` saves its start as a world.
#[cfg(target_family = "wasm")]
fn robots() -> Scene {
    Scene::from_saved(carom::SavedWorld::from_bytes(include_bytes!(env!("CAROM_ROBOTS_WORLD"))).unwrap()).unwrap()
}

#[cfg(not(target_family = "wasm"))]
fn robots() -> Scene {
    Scene::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../determinism/scenes/robots.json")).unwrap()
}

fn main() -> ExitCode {
    let differs = |&(name, text): &(&str, &str)| {
        let scene = if name == "robots" { robots() } else { Scene::from_json(text).unwrap() };
        let line = golden::line(name, scene.start(World::builder()).unwrap());
        !STORED.lines().any(|stored| stored == line.trim_end())
    };
    golden::with_scenes!(texts)
        .iter()
        .position(differs)
        .map_or(ExitCode::SUCCESS, |index| ExitCode::from(index as u8 + 1))
}
