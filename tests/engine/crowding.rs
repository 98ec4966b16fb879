//! Many bodies in one place.

use crate::support::*;

const CROWD: usize = 1600;

#[test]
fn a_step_is_refused_until_they_are_moved_apart() -> Outcome {
    let mut world = World::new();
    let sleeper = world.add_body(crate_at([0.0, 50.0, 0.0]).asleep(true))?;
    let bodies = (0..CROWD).map(|_| world.add_body(crate_at([0.0; 3]))).collect::<Result<Vec<_>, _>>()?;
    let before = state_bits(&world);
    for _ in 0..2 {
        assert_eq!(world.step(DT).unwrap_err(), carom::Error::TooManyPairs { limit: (1 << 20) + 32 * (CROWD + 1) });
        assert!(state_bits(&world) == before && world.body(sleeper)?.is_sleeping());
    }
    for (at, &body) in bodies.iter().enumerate().skip(2) {
        world.body_mut(body)?.set_position([3.0 * at as Real, 0.0, 0.0])?;
    }
    assert_eq!(world.step(DT)?.collision.manifolds, 1);
    Ok(())
}

#[test]
fn those_that_do_not_collide_may_share_a_place() -> Outcome {
    let mut world = World::new();
    for _ in 0..CROWD {
        world.add_body(Body::dynamic().shape(crate_shape().layers(1, 0)))?;
    }
    assert_eq!(world.step(DT)?.collision.pairs, CROWD * (CROWD - 1) / 2);
    Ok(())
}

#[test]
fn each_body_finds_its_own_trigger_events() -> Outcome {
    let mut world = weightless();
    let zones = [0.0, 4.0].map(|x| {
        world.add_body(Body::fixed().position([x, 0.0, 0.0]).shape(Shape::sphere(3.0).trigger(true))).unwrap()
    });
    let balls = [-2.0, 2.0, 6.0, 20.0].map(|x| world.add_body(ball_at([x, 0.0, 0.0])).unwrap());
    for counts in [[2, 2, 1, 2, 1, 0], [0; 6]] {
        world.step(DT)?;
        assert!(zones.iter().chain(&balls).map(|&body| world.events().triggers_of(body).count()).eq(counts));
    }
    Ok(())
}
