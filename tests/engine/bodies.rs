//! Mass and free motion.

use std::f32::consts::PI;

use carom::MassProperties;
use carom::math::Mat3;

use crate::support::*;

#[test]
fn mass_comes_from_densities_or_is_given() -> Outcome {
    let mut world = weightless();
    let dumbbell =
        Body::dynamic().shape(Shape::sphere(0.1)).shape(Shape::sphere(0.1).density(3000.0).position([1.0, 0.0, 0.0]));
    let ball = 1000.0 * 4.0 / 3.0 * PI * 1e-3;
    for (body, mass) in [(dumbbell.clone(), 4.0 * ball), (dumbbell.mass(2.0), 2.0)] {
        let id = world.add_body(body)?;
        let properties = world.body(id)?.mass_properties().unwrap();
        assert_near(properties.mass(), mass, 1e-4);
        assert_near(properties.centre(), [0.75, 0.0, 0.0], 1e-6);
        assert_near(properties.inertia().diagonal() / mass, [0.004, 0.1915, 0.1915], 1e-5);
    }
    Ok(())
}

#[test]
fn forces_last_one_step_and_impulses_act_at_once() -> Outcome {
    let mut world = weightless();
    let given = MassProperties::new(2.0, [1.0, 0.0, 0.0], Mat3::from_diagonal_element(4.0));
    let [pushed, struck] = [(); 2].map(|()| world.add_body(Body::dynamic().mass_properties(given)).unwrap());
    world.body_mut(pushed)?.add_force_at([0.0, 60.0, 0.0], [3.0, 0.0, 0.0])?;
    world.body_mut(struck)?.apply_impulse_at([0.0, 1.0, 0.0], [3.0, 0.0, 0.0])?;
    assert_near(world.body(struck)?.linear_velocity(), [0.0, 0.5, 0.0], 1e-6);
    run(&mut world, 3);
    for id in [pushed, struck] {
        assert_near(world.body(id)?.linear_velocity(), [0.0, 0.5, 0.0], 1e-5);
        assert_near(world.body(id)?.angular_velocity(), [0.0, 0.0, 0.5], 1e-5);
    }
    Ok(())
}

#[test]
fn damping_is_a_rate_and_gravity_has_a_scale() -> Outcome {
    let mut world = awake().build()?;
    let moving = Body::dynamic().linear_velocity([1.0, 0.0, 0.0]).angular_velocity([0.0, 1.0, 0.0]);
    let damped = world.add_body(moving.gravity_scale(0.0).linear_damping(1.0).angular_damping(2.0))?;
    let balloon = world.add_body(Body::dynamic().gravity_scale(-0.5))?;
    run(&mut world, 60);
    assert_near(world.body(damped)?.linear_velocity(), [0.3679, 0.0, 0.0], 0.002);
    assert_near(world.body(damped)?.angular_velocity(), [0.0, 0.1353, 0.0], 0.002);
    assert_near(world.body(balloon)?.linear_velocity(), [0.0, 0.5 * G, 0.0], 1e-3);
    Ok(())
}

#[test]
fn a_body_locked_to_a_plane_tumbles_and_lands_without_leaving_it() -> Outcome {
    let mut world = awake().build()?;
    world.add_body(Body::fixed().shape(Shape::plane([0.1, 1.0, 0.2])))?;
    let (locks, askew) = (
        LockedAxes::LINEAR_Z | LockedAxes::ANGULAR_X | LockedAxes::ANGULAR_Y,
        rotation_about(Vec3::new(0.4, 0.7, 0.2)),
    );
    let thrown = crate_at([0.0, 1.0, 0.0]).rotation(askew).linear_velocity([1.0, 0.0, 1.0]).angular_velocity([3.0; 3]);
    let id = world.add_body(thrown.locked_axes(locks))?;
    run(&mut world, 10);
    assert_near(world.body(id)?.angular_velocity(), [0.0, 0.0, 3.0], 1e-4);
    run(&mut world, 300);
    let body = world.body(id)?;
    assert_eq!(body.position().z, 0.0);
    assert_near(body.rotation() * askew.inverse() * Vec3::z(), [0.0, 0.0, 1.0], 1e-4);
    assert_near(body.linear_velocity(), [0.0; 3], 1e-3);
    Ok(())
}

#[test]
fn a_hinged_body_answers_a_torque_with_its_moment_about_that_axis() -> Outcome {
    let mut world = weightless();
    let tensor = Mat3::new(2.0, 0.5, 0.3, 0.5, 3.0, 0.7, 0.3, 0.7, 4.0);
    let hinged = Body::dynamic().mass_properties(MassProperties::new(1.0, [0.0; 3], tensor));
    let id = world.add_body(hinged.locked_axes(LockedAxes::ANGULAR_X | LockedAxes::ANGULAR_Z))?;
    world.body_mut(id)?.apply_angular_impulse([5.0, 3.0, 5.0])?;
    world.body_mut(id)?.add_torque([100.0, 180.0, 100.0])?;
    run(&mut world, 1);
    assert_near(world.body(id)?.angular_velocity(), [0.0, 2.0, 0.0], 1e-4);
    Ok(())
}

#[test]
fn a_free_top_precesses_at_eulers_rate() -> Outcome {
    // With moments (1, 2, 1) and a spin of π about y, the rest of ω circles the body's y axis at π rad/s.
    let mut world = weightless();
    let top = MassProperties::new(1.0, [0.0; 3], Mat3::from_diagonal(&Vec3::new(1.0, 2.0, 1.0)));
    let id = world.add_body(Body::dynamic().mass_properties(top).angular_velocity([1.0, PI, 0.0]))?;
    run(&mut world, 30);
    let body = world.body(id)?;
    assert_near(body.rotation().inverse() * body.angular_velocity(), [0.0, PI, -1.0], 2e-3);
    Ok(())
}

#[test]
fn a_tumbling_brick_keeps_its_energy_at_any_speed_and_its_momentum_at_a_fair_one() -> Outcome {
    for speed in [10.0, 100.0, 2000.0] {
        let mut world = weightless();
        let id = world.add_body(
            Body::dynamic().angular_velocity(Vec3::new(0.36, 0.48, 0.8) * speed).shape(Shape::cuboid([0.6, 0.1, 0.3])),
        )?;
        let momentum_and_energy = |world: &World| {
            let body = world.body(id).unwrap();
            let momentum = body.rotation()
                * (body.mass_properties().unwrap().inertia() * (body.rotation().inverse() * body.angular_velocity()));
            (momentum, 0.5 * momentum.dot(&body.angular_velocity()))
        };
        let before = momentum_and_energy(&world);
        run(&mut world, 600);
        let after = momentum_and_energy(&world);
        assert_near(after.1 / before.1, 1.0, 2e-3);
        assert!(speed > 10.0 || (after.0 - before.0).norm() < 0.01 * before.0.norm());
    }
    Ok(())
}

#[test]
fn a_kinematic_body_reaches_its_target_and_carries_its_load() -> Outcome {
    let mut world = World::new();
    let tray = world.add_body(Body::kinematic().position([0.0, -0.1, 0.0]).shape(Shape::cuboid([2.0, 0.1, 2.0])))?;
    let load = world.add_body(crate_at([1.0, 0.1, 0.0]))?;
    for step in 1..=120 {
        let share = (step as Real / 120.0) * (step as Real / 120.0);
        world.body_mut(tray)?.move_towards(
            [0.0, share - 0.1, 0.0],
            rotation_about(Vec3::y() * (0.5 * PI * share)),
            DT,
        )?;
        run(&mut world, 1);
    }
    assert_near(world.body(tray)?.position(), [0.0, 0.9, 0.0], 1e-5);
    assert_near(world.body(load)?.position(), [0.0, 1.1, -1.0], 0.005);
    Ok(())
}

#[test]
fn a_distant_group_does_not_change_a_bit_of_the_first() -> Outcome {
    let states = [0, 150].map(|distant| {
        let mut world = World::new();
        world.add_body(floor()).unwrap();
        for (at, (_, shape, _)) in solids().into_iter().cycle().take(40 + distant).enumerate() {
            let (x, level) = if at < 40 { (0.0, at) } else { (100.0 + (at % 3) as Real, at / 3 - 13) };
            world
                .add_body(
                    Body::dynamic().position([x + 0.01 * at as Real, 0.5 + 0.5 * level as Real, 0.0]).shape(shape),
                )
                .unwrap();
        }
        run(&mut world, 200);
        state_bits(&world)[..41 * 12].to_vec()
    });
    assert!(states[0] == states[1]);
    Ok(())
}

#[test]
fn a_plank_with_more_contacts_than_colours_bears_them_all() -> Outcome {
    let mut world = awake().threads(2).build()?;
    world.add_body(floor())?;
    world.add_body(Body::dynamic().position([0.0, 0.1, 0.0]).shape(Shape::cuboid([4.0, 0.1, 4.0])))?;
    let places = (0..100).map(|at| [0.7 * (at / 10) as Real - 3.0, 0.3, 0.7 * (at % 10) as Real - 3.0]);
    let crates =
        places.map(|place| Ok((world.add_body(crate_at(place))?, place))).collect::<Result<Vec<_>, carom::Error>>()?;
    assert!(run(&mut world, 60).solver.uncoloured > 50);
    for (id, place) in crates {
        assert_near(world.body(id)?.position(), place, 1e-3);
    }
    Ok(())
}

#[test]
fn a_crowd_that_starts_at_one_point_is_not_flung_apart() -> Outcome {
    let (mut world, shapes) = (weightless(), [Shape::sphere(0.25), Shape::cuboid([0.2; 3])]);
    (0..200).try_for_each(|at| world.add_body(Body::dynamic().shape(shapes[at % 2].clone())).map(drop))?;
    for _ in 0..90 {
        run(&mut world, 1);
        assert_near(greatest(world.bodies().map(|body| body.linear_velocity().norm())), 0.0, 30.0);
    }
    assert_eq!(run(&mut world, 120).solver.uncoloured, 0);
    Ok(())
}
