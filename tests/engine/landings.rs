//! Bodies that land tumbling. A blow may leave an overlap of a tenth of the thickness.

use crate::support::*;

fn floors() -> [Body; 3] {
    let plane = Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0]));
    [floor(), plane, Body::fixed().shape(Shape::new(flat_mesh(60, 0.4)))]
}

/// Throws a shape in many ways at each floor. `extent` is how far it reaches from its centre along a direction of its own.
fn assert_stays_out(shape: &Shape, most: Real, spin: Real, extent: impl Fn(Vec3) -> Real) -> Outcome {
    let mut random = fastrand::Rng::with_seed(3);
    for (number, floor) in floors().iter().enumerate().cycle().take(60) {
        let mut world = awake().build()?;
        world.add_body(floor.clone())?;
        let thrown =
            Body::dynamic().position([0.0, 0.4, 0.0]).rotation(rotation_about(random_vector(&mut random) * 3.0));
        let thrown =
            thrown.linear_velocity(random_vector(&mut random)).angular_velocity(random_vector(&mut random) * spin);
        let thrown = world.add_body(thrown.shape(shape.clone()))?;
        for step in 0..90 {
            run(&mut world, 1);
            let own = world.body(thrown)?;
            let depth = extent(own.rotation().inverse() * Vec3::y()) - own.position().y;
            assert!(depth < most, "it is {depth} m into floor {number} in step {step}");
        }
    }
    Ok(())
}

#[test]
fn a_plank_keeps_its_far_end_out_of_the_floor() -> Outcome {
    let half = Vec3::new(0.1, 0.013, 0.03);
    assert_stays_out(&Shape::cuboid(half), 0.1 * 2.0 * half.y, 10.0, |up| up.abs().dot(&half))
}

#[test]
fn a_capsule_that_rolls_and_slews_does_not_sink() -> Outcome {
    assert_stays_out(&Shape::capsule(0.03, 0.07), 0.1 * 0.06, 80.0, |up| 0.03 + 0.07 * up.y.abs())
}

#[test]
fn a_coin_that_wobbles_keeps_its_rim_out_of_the_floor() -> Outcome {
    assert_stays_out(&Shape::cylinder(0.08, 0.01), 0.1 * 0.02, 10.0, |up| 0.08 * up.xz().norm() + 0.01 * up.y.abs())
}

/// Its contact passes round its core as it rolls, which a capsule's does not.
#[test]
fn a_rounded_wheel_rolls_level_and_is_borne_all_the_way() -> Outcome {
    let mut world = awake().build()?;
    world.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0])))?;
    let wheel = Body::dynamic().position([0.0, 0.3, 0.0]).shape(Shape::rounded_cylinder(0.3, 0.1, 0.03).z_up());
    let wheel = world.add_body(wheel.linear_velocity([5.0, 0.0, 0.0]).angular_velocity([0.0, 0.0, -5.0 / 0.3]))?;
    for _ in 0..120 {
        run(&mut world, 1);
        assert_near(world.body(wheel)?.position().y, 0.3, 4e-4);
        assert_near(world.body(wheel)?.linear_velocity(), [5.0, 0.0, 0.0], 0.01);
    }
    Ok(())
}

/// A dead blow ends with less energy than it began with, and no later step can give any back.
#[test]
fn a_blow_that_a_light_body_passes_on_is_not_struck_again() -> Outcome {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..100 {
        let mut world = awake().build()?;
        world.add_body(floor())?;
        let turn = rotation_about(random_vector(&mut random) * 3.0);
        world.add_body(
            Body::dynamic().position([0.0, 0.27, 0.0]).rotation(turn).mass(10.0).shape(Shape::cuboid([0.15; 3])),
        )?;
        let above = Vec3::new(0.0, 3.0, 0.0) + random_vector(&mut random) * 0.4;
        world.add_body(
            Body::dynamic().position(above).linear_velocity([0.0, -15.0, 0.0]).mass(1500.0).shape(Shape::sphere(0.5)),
        )?;
        let (start, mut least) = (energy(&world), energy(&world));
        for step in 0..30 {
            run(&mut world, 1);
            assert!(energy(&world) < least + 0.02 * start, "{least} J became {} in step {step}", energy(&world));
            least = if energy(&world) < least { energy(&world) } else { least };
        }
    }
    Ok(())
}

/// The floor bore it in the step before, as it does a body that a blow has just lifted.
#[test]
fn a_ball_that_is_put_just_above_its_floor_and_thrown_down_stays_out() -> Outcome {
    for (floor, (height, speed)) in
        floors().into_iter().flat_map(|floor| [(0.006, 1.0), (0.006, 3.0), (0.02, 3.0)].map(|own| (floor.clone(), own)))
    {
        let mut world = awake().build()?;
        world.add_body(floor)?;
        let ball = world.add_body(Body::dynamic().position([0.0, 0.05, 0.0]).shape(Shape::sphere(0.05)))?;
        run(&mut world, 10);
        world.body_mut(ball)?.set_position([0.0, 0.05 + height, 0.0])?;
        world.body_mut(ball)?.set_linear_velocity([0.0, -speed, 0.0])?;
        run(&mut world, 1);
        let depth = 0.05 - world.body(ball)?.position().y;
        assert!(depth < 0.001, "from {height} m at {speed} m/s it is {depth} m in");
    }
    Ok(())
}

#[test]
fn a_cylinder_that_whirls_on_its_rim_does_not_sink() -> Outcome {
    assert_stays_out(&Shape::cylinder(0.03, 0.09), 0.1 * 0.06, 100.0, |up| 0.03 * up.xz().norm() + 0.09 * up.y.abs())
}

/// The seam lies along x = 0. Each ball starts, or lands, within a few thousandths of its radius of it.
#[test]
fn a_ball_that_lands_at_a_seam_is_stopped_there() -> Outcome {
    let (radius, gap, floor) = (0.075, 0.006, Shape::new(flat_mesh(4, 1.0)));
    for (number, [across, down]) in [[0.5, 1.8], [1.0, 0.5], [3.0, 0.6]].into_iter().cycle().take(1200).enumerate() {
        let (aside, is_landing) = (((number / 6) as Real - 100.0) * 5e-5 * radius, number % 2 == 1);
        let mut world = awake().build()?;
        world.add_body(Body::fixed().shape(floor.clone()))?;
        let x = if is_landing { aside - gap * across / down } else { aside };
        let ball = Body::dynamic().position([x, radius + gap, 0.3]).linear_velocity([across, -down, 0.0]);
        let ball = world.add_body(ball.shape(Shape::sphere(radius)))?;
        run(&mut world, 1);
        let depth = radius - world.body(ball)?.position().y;
        assert!(depth < 0.001, "from x = {x} at {across} and {down} m/s it is {depth} m in");
    }
    Ok(())
}

#[test]
fn a_plank_that_lands_across_two_tiles_keeps_both_ends_out() -> Outcome {
    let (mut random, half) = (fastrand::Rng::with_seed(5), Vec3::new(0.06, 0.004, 0.02));
    for number in 0..400 {
        let mut world = awake().build()?;
        for side in [-1.0, 1.0] {
            world.add_body(Body::fixed().position([side, -0.5, 0.0]).shape(Shape::cuboid([1.0, 0.5, 1.0])))?;
        }
        let plank = Body::dynamic()
            .position([0.05 * (2.0 * random.f32() - 1.0), 0.008, 0.0])
            .linear_velocity(random_vector(&mut random) * 0.3);
        let plank =
            world.add_body(plank.angular_velocity(random_vector(&mut random) * 5.0).shape(Shape::cuboid(half)))?;
        for _ in 0..6 {
            run(&mut world, 1);
            let own = world.body(plank)?;
            let depth = (own.rotation().inverse() * Vec3::y()).abs().dot(&half) - own.position().y;
            assert!(depth < 0.1 * 2.0 * half.y, "plank {number} is {depth} m in");
        }
    }
    Ok(())
}
