//! Resets, snapshots, saves and bad input.

use carom::{Actuator, Batch, Drive, Error, SavedWorld, SimdLevel, Tendon, Transmission};

use super::*;

/// Snakes that thrash among crates.
fn pit(mut world: World) -> Result<(World, ArticulationId), Error> {
    world.add_body(floor())?;
    let mut ids = Vec::new();
    for z in [0.0, 0.1, 3.0] {
        let snake = chain(5, true, |name| hinge(name).limits(-1.0, 1.0).friction(0.05).damping(0.02)).position([
            0.0,
            0.1 + z / 10.0,
            z,
        ]);
        let snake = snake.tendon(Tendon::mimic("4", "3", 0.5, 0.0)).actuator(Actuator::servo(
            "neck",
            Transmission::Joint("1".into()),
            30.0,
            1.0,
        ));
        ids.push(world.add_articulation(snake.exclude("0", "2"))?);
        world.add_body(Body::dynamic().position([0.7, 0.6, z + 0.02]).shape(Shape::cuboid([0.045; 3])))?;
    }
    Ok((world, ids[0]))
}

fn thrash(world: &mut World, steps: std::ops::Range<u32>) -> Result<u64, Error> {
    for step in steps {
        for id in Vec::from_iter(world.articulations().map(|own| own.id())) {
            let mut own = world.articulation_mut(id)?;
            own.set_controls(&[f64::from(step / 10 % 3) - 1.0])?;
            own.set_drive("2", Drive::force(f64::from(step / 7 % 3) * 3.0 - 3.0))?;
        }
        world.step(DT)?;
    }
    Ok(world.state_hash())
}

#[test]
fn robots_give_the_same_bits_on_any_threads_and_lanes_and_in_any_place_of_a_batch() -> Outcome {
    let expected = thrash(&mut pit(World::new())?.0, 0..90)?;
    for (level, threads) in SimdLevel::available().flat_map(|level| [(level, 1), (level, 3)]) {
        assert_eq!(thrash(&mut pit(World::builder().threads(threads).simd(level).build()?)?.0, 0..90)?, expected);
    }
    let mut worlds = vec![pit(World::new())?.0; 5];
    let hashes = Batch::new(2)?.map(&mut worlds, |_, world| thrash(world, 0..90).unwrap());
    assert_eq!(hashes, [expected; 5]);
    Ok(())
}

#[test]
fn robots_go_on_bit_for_bit_from_a_snapshot_or_a_save() -> Outcome {
    for before in [0, 25, 60] {
        let (mut world, id) = pit(World::new())?;
        thrash(&mut world, 0..before)?;
        let (snapshot, bytes) = (world.snapshot()?, world.save()?.to_bytes()?);
        let mut loaded = World::builder().load(&SavedWorld::from_bytes(&bytes)?).build()?;
        assert_eq!(
            loaded.articulation(id)?.dynamics().joint_wrench(1)?,
            world.articulation(id)?.dynamics().joint_wrench(1)?
        );
        let expected = thrash(&mut world, 60..120)?;
        world.restore(&snapshot);
        assert_eq!([thrash(&mut world, 60..120)?, thrash(&mut loaded, 60..120)?], [expected; 2]);
    }
    Ok(())
}

#[test]
fn a_reset_leaves_nothing_of_the_last_episode() -> Outcome {
    let episode = |history: u32| {
        let mut world = World::new();
        world.add_body(floor())?;
        let snake = chain(5, true, |name| hinge(name).limits(-1.0, 1.0).friction(0.05)).position([0.0, 0.021, 0.0]);
        let id = world.add_articulation(snake.actuator(Actuator::servo(
            "neck",
            Transmission::Joint("1".into()),
            30.0,
            1.0,
        )))?;
        let start = positions(&world, id);
        thrash(&mut world, 0..history)?;
        world.body_mut(link(&world, id, "2"))?.add_force([history as Real, 0.0, 0.0])?;
        world.articulation_mut(id)?.reset(&start, &[0.0; 10])?;
        run(&mut world, 5);
        thrash(&mut world, 0..90).map(|_| positions(&world, id))
    };
    for history in [1, 17, 100] {
        assert_eq!(episode(history)?, episode(0)?);
    }
    Ok(())
}

#[test]
fn a_robot_sleeps_whole_and_only_a_new_command_wakes_it() -> Outcome {
    let mut world = World::new();
    let id = world.add_articulation(chain(3, false, hinge))?;
    world.articulation_mut(id)?.set_gains(&[500.0; 3], &[30.0; 3])?;
    assert_eq!(run(&mut world, 180).solver.bodies, 0);
    assert_eq!(world.articulation(id)?.velocities(), [0.0; 3]);
    let mut world = World::builder().load(&world.save()?).build()?;
    world.articulation_mut(id)?.set_position_targets(&[0.0; 3])?;
    assert_eq!(run(&mut world, 1).solver.bodies, 0);
    world.articulation_mut(id)?.set_position_targets(&[0.0, 0.0, 0.1])?;
    assert_eq!(run(&mut world, 1).solver.bodies, 3);
    Ok(())
}

#[test]
fn a_bad_command_is_refused_and_changes_nothing() -> Outcome {
    let (mut world, id) = pit(World::new())?;
    let (hash, start, body) = (thrash(&mut world, 0..5)?, positions(&world, id), link(&world, id, "1"));
    let (mut own, mut nan, mut flat) = (world.articulation_mut(id)?, [0.0; 10], start.clone());
    nan[9] = f64::NAN;
    flat[3..7].fill(0.0);
    let refusals = [
        own.set_forces(&nan),
        own.set_velocities(&nan),
        own.set_velocity_targets(&nan),
        own.set_gains(&[1.0; 10], &nan),
        own.set_max_forces(&[-1.0; 10]),
        own.set_controls(&[f64::INFINITY]),
        own.set_positions(&flat),
        own.set_position_targets(&[0.0; 3]),
        own.reset(&[1.0; 11], &nan),
        own.set_drive("1", Drive::position(1.0, 1.0, f64::NAN)),
        own.set_drive("0", Drive::force(1.0)),
        own.set_drive("tail", Drive::force(1.0)),
        world.body_mut(body)?.set_position([0.0; 3]),
        world.body_mut(body)?.set_linear_velocity([0.0; 3]),
        world.body_mut(body)?.set_kind(BodyKind::Static),
        world.remove_body(body),
    ];
    assert!(refusals.iter().all(Result::is_err), "{refusals:?}");
    assert_eq!(world.state_hash(), hash);
    Ok(())
}

#[test]
fn a_bad_description_names_its_fault_and_adds_nothing() {
    let bare = |name: &str| Link::new(name, Body::dynamic());
    let cases = [
        (chain(2, false, hinge).link(bare("1")), "link \"1\": another link has this name"),
        (Articulation::new().link(bare("a").parent("b")).link(bare("b")), "link \"a\": its parent must come before it"),
        (Articulation::new().link(bare("a").parent("c")), "there is no link \"c\""),
        (Articulation::new().link(bare("a").joint(hinge("j"))), "joint \"j\": it moves nothing that has mass"),
        (pendulum(LinkJoint::hinge("j", [0.0; 3])), "its axis must not be zero"),
        (pendulum(hinge("j").limits(1.0, 0.0)), "its limits must rise"),
        (pendulum(hinge("j").damping(f64::NAN)), "its damping must be"),
        (chain(2, false, |name| LinkJoint::free(name)), "a free joint must be"),
        (chain(2, true, hinge).tendon(Tendon::mimic("1", "0", 1.0, 0.0)), "neither a hinge nor a slide"),
        (chain(2, true, hinge).exclude("0", "9"), "no link \"9\""),
        (Articulation::new().link(Link::new("a", Body::dynamic().linear_velocity([1.0; 3]))), "no velocity"),
    ];
    let mut world = World::new();
    for (articulation, cause) in cases {
        let error = world.add_articulation(articulation).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!((world.body_count(), world.articulations().count()), (0, 0));
}

#[test]
fn one_that_overflows_is_set_aside_until_it_is_reset_and_can_be_removed() -> Outcome {
    let (mut world, id) = pit(World::new())?;
    let (start, body) = (positions(&world, id), link(&world, id, "1"));
    world.articulation_mut(id)?.reset(&[&[0.0, 50.0], &start[2..]].concat(), &[0.0; 10])?;
    world.articulation_mut(id)?.set_forces(&[1e15; 10])?;
    assert_eq!(run(&mut world, 1).set_aside.len(), 5);
    let mut world = World::builder().load(&world.save()?).build()?;
    run(&mut world, 2);
    world.articulation_mut(id)?.reset(&start, &[0.0; 10])?;
    thrash(&mut world, 0..30)?;
    assert!(!world.body(body)?.is_set_aside());
    world.remove_articulation(id)?;
    assert!(world.body(body).is_err() && world.articulation(id).is_err());
    let reused = world.add_body(ball_at([9.0, 5.0, 9.0]))?;
    thrash(&mut world, 0..30)?;
    assert!(world.body(reused)?.articulation().is_none() && world.body(reused)?.position().y < 4.0);
    Ok(())
}
