//! Snapshots, clones and the state hash.

use std::panic::{AssertUnwindSafe, catch_unwind};

use carom::{Error, Snapshot};

use crate::random_edits::Storm;
use crate::random_events::{fickle, meddle};
use crate::support::*;

/// Pitfall 14. `tests/allocation.rs` holds what a large mesh costs.
#[test]
fn a_restored_pile_repeats_its_states_handles_and_reports() -> Outcome {
    let mut world = World::new();
    world.add_body(Body::fixed().shape(Shape::new(flat_mesh(40, 0.5))))?;
    let boxes = add_pile(&mut world, 50, [0.0; 3]);
    run(&mut world, 100);
    let (snapshot, at_100) = (world.snapshot()?, Moment::of(&world));

    let play = |world: &mut World| {
        let step = |number| {
            match number {
                120 => world.remove_body(boxes[3]).unwrap(),
                130 => _ = world.add_body(ball_at([0.0, 2.0, 0.0])).unwrap(),
                _ => {}
            }
            Moment::after_a_step(world)
        };
        Vec::from_iter((101..=160).map(step))
    };
    let first = play(&mut world);
    world.restore(&snapshot);
    assert!(Moment::of(&world) == at_100 && world.body(boxes[3]).is_ok());
    assert!(play(&mut world) == first);

    world.restore(&snapshot);
    world.step(DT)?;
    let entries = || world.events().contacts().flat_map(|report| report.entries());
    assert!(entries().filter(|entry| entry.events().contains(ContactEvents::TOUCH_PERSISTS)).count() > 20);
    Ok(())
}

/// A storm with every kind of edit. Every second one has a shader and a modifier of its own.
pub(crate) fn wild_storm(seed: u64) -> Storm {
    let world = code_for(seed, World::builder()).sleep_threshold(0.3, 0.2).pool_static_forces(seed.is_multiple_of(3));
    Storm::new(seed / 2, world.build().unwrap(), seed % 5 == 4).with_joints_and_sweeps()
}

pub(crate) fn code_for(seed: u64, builder: carom::WorldBuilder) -> carom::WorldBuilder {
    if seed.is_multiple_of(2) { builder.shader(fickle).contact_modifier(meddle) } else { builder }
}

#[test]
fn rolling_back_amid_random_edits_leaves_no_trace() {
    let mut snapshot = Snapshot::default();
    for seed in 0..Storm::count() {
        let (mut straight, mut rolled) = (wild_storm(seed), wild_storm(seed));
        let mut random = fastrand::Rng::with_seed(seed);
        for number in 0..240 {
            straight.step(number);
            rolled.edit_for(number);
            if random.u8(..8) == 0 {
                rolled.world.snapshot_into(&mut snapshot).unwrap();
                // The detour is made in the world itself, with other edits.
                let mut detour = rolled.clone();
                std::mem::swap(&mut detour.world, &mut rolled.world);
                (0..random.usize(1..12)).for_each(|number| detour.step(number));
                rolled.world = detour.world;
                rolled.world.restore(&snapshot);
            }
            assert!(
                Moment::after_a_step(&mut rolled.world) == Moment::of(&straight.world),
                "seed {seed}, step {number}"
            );
        }
    }
}

#[test]
fn a_clone_and_a_world_with_other_threads_go_on_alike() -> Outcome {
    let mut world = World::new();
    world.add_body(floor())?;
    add_pile(&mut world, 30, [0.0; 3]);
    run(&mut world, 50);
    let (mut clone, mut other) = (world.clone(), World::builder().threads(3).gravity([0.0; 3]).build()?);
    other.restore(&world.snapshot()?);
    assert_eq!((other.threads(), other.gravity()), (3, world.gravity()));
    for _ in 0..50 {
        let expected = Moment::after_a_step(&mut world);
        assert!(Moment::after_a_step(&mut clone) == expected && Moment::after_a_step(&mut other) == expected);
    }
    Ok(())
}

#[test]
fn the_hash_shows_one_bit_of_a_velocity() -> Outcome {
    let mut world = weightless();
    let ball = world.add_body(ball_at([0.0; 3]).linear_velocity([1.0, 0.0, 0.0]))?;
    let hash = world.state_hash();
    world.body_mut(ball)?.set_linear_velocity([1.0 + Real::EPSILON, 0.0, 0.0])?;
    assert_ne!(world.state_hash(), hash);
    world.body_mut(ball)?.set_linear_velocity([1.0, -0.0, 0.0])?;
    assert_eq!(world.state_hash(), hash);
    Ok(())
}

#[test]
fn restoring_mends_a_world_whose_callback_panicked() -> Outcome {
    let mut world = World::new();
    world.add_body(floor())?;
    world
        .add_body(Body::dynamic().position([0.0, 0.1, 0.0]).shape(crate_shape().notify(PairFlags::MODIFY_CONTACTS)))?;
    world.set_contact_modifier(|_: &mut ModifiablePair<'_>| {});
    let (snapshot, expected) = (world.snapshot()?, Moment::after_a_step(&mut world.clone()));

    world.set_contact_modifier(|_: &mut ModifiablePair<'_>| std::panic::resume_unwind(Box::new(())));
    assert!(catch_unwind(AssertUnwindSafe(|| world.step(DT))).is_err());
    assert_eq!(world.snapshot().err(), Some(Error::Interrupted));
    world.restore(&snapshot);
    assert!(Moment::after_a_step(&mut world) == expected);
    Ok(())
}
