//! Replays the fuzz targets' seeds and past findings, with no fuzzer. `cargo xtask fuzz` looks for new ones.

#[path = "../fuzz/src/targets/mod.rs"]
#[allow(unreachable_pub, reason = "the fuzz crate exports these")]
mod targets;

use std::fs;
use std::path::Path;

use fastrand::Rng;

use self::targets::Target;
use crate::random_edits::Storm;
use crate::rollback::code_for;
use crate::support::*;

/// Each seed is also tried cut short at this many places.
const CUTS: usize = 16;

fn replay(target: &Target) {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR"));
    let seeds = (target.seeds)(&tests.join(".."));
    assert!(!seeds.is_empty());
    for (index, seed) in seeds.iter().enumerate() {
        (target.run)(seed).unwrap_or_else(|error| panic!("seed {index} is refused: {error}"));
        (0..CUTS).for_each(|cut| _ = (target.run)(&seed[..seed.len() * cut / CUTS]));
    }
    for finding in fs::read_dir(tests.join("fuzz/regressions").join(target.name)).into_iter().flatten() {
        let path = finding.unwrap().path();
        println!("replaying {}", path.display());
        _ = (target.run)(&fs::read(path).unwrap());
    }
}

#[test]
fn json_scenes() {
    replay(&targets::JSON);
}

#[test]
fn sofa_scenes() {
    replay(&targets::SOFA);
}

#[test]
fn robot_files() {
    replay(&targets::URDF);
    replay(&targets::MJCF);
}

#[test]
fn collada_meshes() {
    replay(&targets::COLLADA);
}

#[test]
fn obj_meshes() {
    replay(&targets::OBJ);
}

#[test]
fn stl_meshes() {
    replay(&targets::STL);
}

#[test]
fn event_streams() {
    replay(&targets::EVENT);
}

#[test]
fn recordings() {
    replay(&targets::RECORDING);
}

#[test]
fn saved_worlds() {
    replay(&targets::SAVED);
}

#[test]
fn world_calls() {
    replay(&targets::WORLD);
}

#[test]
fn random_edits_with_queries_rollbacks_and_saves_leave_finite_states() {
    (0..6).for_each(call_at_random);
}

#[test]
fn struck_bodies_stay_in_range_so_that_their_world_can_be_loaded() {
    [1_683_111_427, 1_683_113_216].into_iter().for_each(call_at_random);
}

fn call_at_random(seed: u64) {
    let (mut random, builder) =
        (Rng::with_seed(seed), || code_for(seed, World::builder().threads(1 + seed as usize % 3 / 2)));
    let mut storm = Storm::new(seed, builder().build().unwrap(), true).with_joints_and_sweeps();
    let mut snapshot = storm.world.snapshot().unwrap();
    for number in 0..70 {
        storm.edit_for(number);
        let (world, probe) = (&mut storm.world, crate::queries::random_probe(&mut random));
        let body = random.choice(Vec::from_iter(world.bodies().map(|body| body.id()))).unwrap();
        match random.u8(..40) {
            0 => world.snapshot_into(&mut snapshot).unwrap(),
            1 => world.restore(&snapshot),
            2 => *world = builder().load(&world.save().unwrap()).build().unwrap(),
            3 => _ = world.step([1e-9, 1e-4, 1.0, 1e3][random.usize(..4)]).unwrap(),
            4..12 => _ = CharacterController::new().drive(world, body, random_vector(&mut random) * 9.0, DT),
            _ => assert!(world.query().all(&probe).unwrap().iter().all(|hit| hit.distance().is_finite()), "{probe:?}"),
        }
        world.step(DT).unwrap();
        assert!(state_bits(world).into_iter().all(|bits| Real::from_bits(bits).is_finite()));
    }
}
