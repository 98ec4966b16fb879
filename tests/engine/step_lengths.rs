//! Steps of any length, changing at will.

use crate::support::*;

/// Ten crates of 0.5 m, set a little askew. The id is the top one's.
fn column(mut world: World) -> (World, BodyId) {
    let mut top = world.add_body(floor()).unwrap();
    for level in 0..10 {
        let place = [0.002 * (level % 2) as Real, 0.25 + 0.5 * level as Real, 0.0];
        top = world.add_body(Body::dynamic().position(place).shape(Shape::cuboid([0.25; 3]))).unwrap();
    }
    (world, top)
}

/// A wall of 210 crates, which is too large an island to be solved directly.
fn pyramid() -> World {
    let mut world = awake().build().unwrap();
    world.add_body(floor()).unwrap();
    for (level, at) in (0..20).flat_map(|level| (0..20 - level).map(move |at| (level as Real, at as Real))) {
        let place = [at + 0.5 * level, 0.5 + level, 0.0];
        world.add_body(Body::dynamic().position(place).shape(Shape::cuboid([0.5; 3]))).unwrap();
    }
    world
}

#[test]
fn short_steps_launch_nothing() -> Outcome {
    for mut start in [column(awake().build()?).0, pyramid()] {
        run(&mut start, 120);
        for (short, count) in [(1e-3, 1), (1e-4, 1), (1e-7, 1), (1e-4, 50)] {
            let mut world = start.clone();
            for duration in std::iter::repeat_n(short, count).chain([DT; 30]) {
                world.step(duration)?;
                assert!(top_speed(&world) < G * DT, "{} m/s after {count} of {short} s", top_speed(&world));
            }
        }
    }
    Ok(())
}

#[test]
fn a_column_stands_while_the_steps_vary() -> Outcome {
    let mut random = fastrand::Rng::with_seed(3);
    let alternating = [1.0 / 30.0, 1.0 / 144.0].repeat(500);
    let erratic = (0..1000).map(|_| libm::exp10f(-1.3 - 3.0 * random.f32() * random.f32())).collect();
    for durations in [alternating, erratic] {
        let (mut world, top) = column(awake().build()?);
        durations.into_iter().try_for_each(|duration| world.step(duration).map(drop))?;
        assert_near(world.body(top)?.position(), [0.002, 4.75, 0.0], 0.02);
    }
    Ok(())
}

#[test]
fn a_step_of_no_time_is_a_pause() -> Outcome {
    let mut world = World::new();
    world.add_body(floor())?;
    add_pile(&mut world, 12, [0.0; 3]);
    let mut paused = world.clone();
    for _ in 0..90 {
        let before = state_bits(&paused);
        paused.step(0.0)?;
        assert!(paused.events().is_empty() && state_bits(&paused) == before);
        run(&mut world, 1);
        run(&mut paused, 1);
        assert_eq!(state_bits(&paused), state_bits(&world));
    }
    Ok(())
}
