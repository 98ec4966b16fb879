//! Many bodies in one place.

use crate::support::*;

pub(crate) const CROWD: usize = 1600;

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

/// After the bounce each one's box would cross every other's.
#[test]
fn shots_whose_paths_make_too_many_pairs_stop_where_they_struck() -> Outcome {
    let (mut world, normal) = (weightless(), Vec3::new(1.0, Real::sqrt(2.0), 1.0) / 2.0);
    let elastic = world.add_material(Material::new().friction(0.0).restitution(1.0))?;
    world.add_body(Body::fixed().shape(Shape::plane(normal).material(elastic)))?;
    for at in 0..CROWD {
        let place = [0.1 * (at / 40) as Real - 2.0, 5.0, 0.1 * (at % 40) as Real - 2.0];
        let shot = Body::dynamic().position(place).linear_velocity([0.0, -1200.0, 0.0]).ccd(true);
        world.add_body(shot.shape(Shape::sphere(0.005).material(elastic)))?;
    }
    assert_eq!(world.step(DT)?.ccd.stopped_bodies, CROWD);
    for shot in world.bodies().skip(1) {
        assert_near(shot.position().dot(&normal), 0.005, 1e-3);
        assert_near(shot.linear_velocity().dot(&normal), 1200.0 * normal.y, 1.0);
    }
    Ok(())
}
