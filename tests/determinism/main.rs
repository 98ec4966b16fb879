//! The benchmark's scenes give the same trace, events included, byte for byte, on any threads and at any SIMD level.
//!
//! `scenes/` holds them as `xtask/bench/make_scenes.py --scale 0.3` writes them (`large_world` at 0.02), which is
//! still enough for islands that all threads share. `cargo xtask bench --same-bits` checks them at full size.
//! `every_feature`, `robots` and `shaped_far_out` have what they lack.

mod golden;

use std::path::Path;

use carom::scene::{Scene, TraceWriter};
use carom::{SimdLevel, World};

const MAX_STEPS: u64 = 150;

fn trace(scene: &Scene, threads: usize, level: SimdLevel) -> String {
    let mut run = scene.clone().start(World::builder().threads(threads).simd(level)).unwrap();
    let mut trace = TraceWriter::new(Vec::new());
    while run.steps_done() < run.steps_planned().min(MAX_STEPS) {
        run.step().unwrap();
        trace.events(run.steps_done(), run.world().events(), &run).unwrap();
        if run.steps_done().is_multiple_of(10) {
            trace.state(&run).unwrap();
        }
    }
    let mut text = String::from_utf8(trace.finish(&run).unwrap()).unwrap();
    text.truncate(text.rfind(r#"{"type":"summary""#).unwrap());
    text
}

fn read(name: &str) -> Scene {
    Scene::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("determinism/scenes/{name}.json"))).unwrap()
}

/// A change that moves these on purpose accepts the new ones, and runs `cargo xtask aarch64` and `cargo xtask wasm`.
#[test]
fn golden_hashes() {
    let line = |name: &str| golden::line(name, read(name).start(World::builder().threads(2)).unwrap());
    insta::assert_snapshot!(SCENES.iter().map(|name| line(name)).collect::<String>());
}

fn assert_same_bits(name: &str) {
    let scene = read(name);
    let expected = trace(&scene, 1, SimdLevel::best());
    assert!(expected.lines().count() >= 3);
    for (level, threads) in SimdLevel::available().flat_map(|level| [1, 2, 8].map(|threads| (level, threads))) {
        assert!(trace(&scene, threads, level) == expected, "{name} differs on {threads} threads with {level}");
    }
}

macro_rules! scenes {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            assert_same_bits(stringify!($name));
        }
    )*
        const SCENES: &[&str] = &[$(stringify!($name)),*];
    };
}

golden::with_scenes!(scenes);
