//! Bouncing.

use crate::support::*;

/// Rules M2, M3 and M24.
#[test]
fn a_ball_and_a_flat_box_bounce_as_the_later_combine_mode_says() -> Outcome {
    for (mode, restitution) in
        [(CombineMode::Average, 0.6), (CombineMode::Min, 0.4), (CombineMode::Multiply, 0.32), (CombineMode::Max, 0.8)]
    {
        for shape in [Shape::sphere(0.1), crate_shape()] {
            let mut world = weightless();
            world.set_material(world.default_material(), Material::new().friction(0.0).restitution(0.8))?;
            world.add_body(floor())?;
            let material =
                world.add_material(Material::new().friction(0.0).restitution(0.4).restitution_combine(mode))?;
            let id = world.add_body(
                Body::dynamic()
                    .position([0.0, 0.6, 0.0])
                    .linear_velocity([0.0, -4.0, 0.0])
                    .shape(shape.material(material)),
            )?;
            run(&mut world, 20);
            assert_near(world.body(id)?.linear_velocity(), [0.0, 4.0 * restitution, 0.0], 0.01);
            assert_near(world.body(id)?.angular_velocity(), [0.0; 3], 0.05);
        }
    }
    Ok(())
}

/// Rule M25.
#[test]
fn a_ball_below_a_given_threshold_closes_its_gap_without_passing_it_or_bouncing() -> Outcome {
    let mut world = awake().gravity([0.0; 3]).bounce_threshold(1.0).build()?;
    world.set_material(world.default_material(), Material::new().restitution(1.0))?;
    world.add_body(floor())?;
    let id = world.add_body(ball_at([0.0, 0.3, 0.0]).linear_velocity([0.0, -0.9, 0.0]))?;
    for _ in 0..20 {
        run(&mut world, 1);
        assert!(world.body(id)?.position().y > 0.25 - 1e-5);
    }
    assert_near(world.body(id)?.position().y, 0.25, 1e-4);
    Ok(())
}

/// Rule M24. Without gravity, lifting a body out of an overlap is no work, and with no threshold every impact is
/// a bounce.
#[test]
fn no_bounce_gains_energy() -> Outcome {
    let mut random = fastrand::Rng::with_seed(24);
    let (solids, mut worst, mut kept) = (solids(), 0.0, 0.0);
    for trial in 0..420 {
        let mut world = awake().gravity([0.0; 3]).bounce_threshold(0.0).build()?;
        let friction = [0.0, 0.3, 1.0][trial % 3];
        world.set_material(world.default_material(), Material::new().friction(friction).restitution(1.0))?;
        for normal in [Vec3::x(), Vec3::y(), Vec3::z()].into_iter().flat_map(|axis| [axis, -axis]) {
            world.add_body(Body::fixed().shape(Shape::plane(normal).position(-normal * 1.2)))?;
        }
        // Some land flat on several shapes or walls at once, which Newton's law alone gets wrong.
        let tumble = if trial % 5 == 0 { 0.0 } else { 1.0 };
        for x in [-0.6, 0.6].into_iter().take(1 + trial % 2) {
            let (shape, spin) = (&solids[trial % solids.len()].1, random_vector(&mut random) * 8.0 * tumble);
            let body = Body::dynamic().position([x, 0.0, 0.0]).rotation(rotation_about(spin)).angular_velocity(spin);
            let body = body.shape(shape.clone()).linear_velocity(random_vector(&mut random) * 6.0);
            world.add_body(if trial % 4 == 0 { body.shape(shape.clone().position([0.0, 0.0, 0.1])) } else { body })?;
        }
        let (start, mut least) = (energy(&world), energy(&world));
        for _ in 0..120 {
            run(&mut world, 1);
            worst = greatest([worst, (energy(&world) - least) / start]);
            least = -greatest([-least, -energy(&world)]);
        }
        kept += energy(&world) / start / 420.0;
    }
    println!("the worst gain is {worst}, and on average {kept} is kept");
    assert!(worst < 1e-3 && kept > 0.4, "{worst} {kept}");
    Ok(())
}

/// Newton's cradle: each blow swaps two speeds, whether or not the balls touch.
#[test]
fn a_blow_passes_along_a_row_of_pendulums() -> Outcome {
    for gap in [0.0, 1e-4] {
        let mut world = World::new();
        world.set_material(world.default_material(), Material::new().friction(0.0).restitution(1.0))?;
        let (frame, mut balls) = (world.add_body(Body::fixed())?, Vec::new());
        for x in (0..5).map(|at| at as Real * (0.025 + gap)) {
            let ball = world.add_body(Body::dynamic().position([x, 0.0, 0.0]).shape(Shape::sphere(0.0125)))?;
            world.add_joint(Joint::revolute(frame, ball).anchor([x, 0.15, 0.0]).axis([0.0, 0.0, 1.0]))?;
            balls.push(ball);
        }
        world.body_mut(balls[0])?.set_velocity([-0.5, 0.0, 0.0], [0.0, 0.0, -0.5 / 0.15])?;
        let mut heights = [0.0; 5];
        for _ in 0..45 {
            run(&mut world, 1);
            (0..5).for_each(|at| heights[at] = greatest([heights[at], world.body(balls[at]).unwrap().position().y]));
        }
        assert_near(heights[4], heights[0], 0.03 * heights[0]);
        assert!(heights[1..4].iter().all(|&height| height < 0.01 * heights[0]), "{heights:?}");
    }
    Ok(())
}

/// Rule M24. A bounce at speed v lasts 2 v / g.
#[test]
fn by_default_only_a_bounce_of_under_two_steps_is_held_back() -> Outcome {
    for (gravity, speed, bounces) in [(G, 0.5 * G * DT, false), (G, 2.0 * G * DT, true), (0.0, 0.002, true)] {
        let mut world = awake().gravity([0.0, -gravity, 0.0]).build()?;
        world.set_material(world.default_material(), Material::new().restitution(1.0))?;
        world.add_body(floor())?;
        let id = world.add_body(ball_at([0.0, 0.25, 0.0]).linear_velocity([0.0, -speed, 0.0]))?;
        run(&mut world, 1);
        assert_eq!(world.body(id)?.position().y > 0.25 + 0.1 * speed * DT, bounces, "{gravity} {speed}");
    }
    Ok(())
}
