//! How joints move their bodies, and what they read back.

use std::f32::consts::{FRAC_PI_2, TAU};

use carom::JointKind;

use crate::support::*;

const AXES: [JointAxis; 6] =
    [JointAxis::X, JointAxis::Y, JointAxis::Z, JointAxis::Twist, JointAxis::SwingY, JointAxis::SwingZ];

/// A world with a static post and one body, and a joint between them.
pub(crate) fn hung(
    mut world: World,
    body: Body,
    joint: impl FnOnce(BodyId, BodyId) -> Joint,
) -> (World, BodyId, JointId) {
    let [post, body] = [Body::fixed(), body].map(|body| world.add_body(body).unwrap());
    let joint = world.add_joint(joint(post, body)).unwrap();
    (world, body, joint)
}

fn restless() -> World {
    awake().build().unwrap()
}

/// The linear momentum, and the angular momentum about the origin.
fn momenta(world: &World) -> [Vec3; 2] {
    world.bodies().fold([Vec3::zeros(); 2], |[linear, angular], body| {
        let (properties, rotation) = (body.mass_properties().unwrap(), body.rotation());
        let own = body.linear_velocity() * properties.mass();
        let spin = rotation * (properties.inertia() * (rotation.inverse() * body.angular_velocity()));
        [linear + own, angular + body.centre_of_mass().cross(&own) + spin]
    })
}

#[test]
fn every_set_of_locked_axes_holds_between_tumbling_bodies_and_keeps_their_momentum() -> Outcome {
    let mut random = fastrand::Rng::with_seed(6);
    for free in 0..64 {
        let mut world = awake().gravity([0.0; 3]).substeps(8).build()?;
        let mut vector = || random_vector(&mut random);
        let [a, b] = [1.0, 5.0].map(|mass| {
            let body = crate_at((vector() * 0.4).into()).mass(mass).rotation(rotation_about(vector() * 3.0));
            world.add_body(body.linear_velocity(vector() * 0.3).angular_velocity(vector())).unwrap()
        });
        let mut joint = Joint::six_axis(a, b).anchor(vector() * 0.3).rotation(rotation_about(vector() * 3.0));
        for (_, &axis) in AXES.iter().enumerate().filter(|(bit, _)| free >> bit & 1 != 0) {
            joint = joint.free(axis, Freedom::new().limits(-0.6, 0.4));
        }
        let (id, before, start) = (world.add_joint(joint)?, momenta(&world), energy(&world));
        for _ in 0..120 {
            run(&mut world, 1);
            for (bit, &axis) in AXES.iter().enumerate() {
                let allowed = if free >> bit & 1 != 0 { -0.602..0.402 } else { -0.001..0.001 };
                let position = world.joint(id)?.position_along(axis);
                assert!(allowed.contains(&position), "{free:06b}: {axis:?} is at {position}");
            }
        }
        assert_near(momenta(&world)[0], before[0].into(), 1e-4);
        assert_near(momenta(&world)[1], before[1].into(), 0.01);
        assert!(energy(&world) < 1.001 * start, "{free:06b}");
    }
    Ok(())
}

#[test]
fn each_velocity_is_the_rate_of_its_position() -> Outcome {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..50 {
        let (mut world, mut vector) = (weightless(), || random_vector(&mut random));
        let [a, b] = [(); 2].map(|()| {
            let body = ball_at(vector().into()).rotation(rotation_about(vector() * 0.7));
            world.add_body(body.linear_velocity(vector()).angular_velocity(vector())).unwrap()
        });
        let joint =
            Joint::six_axis(a, b).local_frames(Pose::translation(0.1, 0.2, 0.0), Pose::translation(0.0, 0.3, 0.1));
        let id = world.add_joint(AXES.iter().fold(joint, |joint, &axis| joint.free(axis, Freedom::new())))?;
        let read = |world: &World| {
            AXES.map(|axis| {
                world.joint(id).map(|joint| [joint.position_along(axis), joint.velocity_along(axis)]).unwrap()
            })
        };
        let before = read(&world);
        world.step(0.005)?;
        for ([from, slope], [to, next_slope]) in before.into_iter().zip(read(&world)) {
            assert_near((to - from) / 0.005, 0.5 * (slope + next_slope), 2e-3);
        }
    }
    Ok(())
}

#[test]
fn a_weld_reads_back_the_weight_and_its_moment_whichever_body_is_first() -> Outcome {
    for (substeps, sign) in [(2, 1.0), (4, -1.0), (16, 1.0)] {
        let weld = |post, shelf| {
            if sign > 0.0 { Joint::fixed(post, shelf) } else { Joint::fixed(shelf, post) }.anchor([0.0; 3])
        };
        let (mut world, _, id) = hung(awake().substeps(substeps).build()?, crate_at([0.5, 0.0, 0.0]).mass(2.0), weld);
        run(&mut world, 60);
        assert_near(world.joint(id)?.force(), [0.0, 2.0 * G * sign, 0.0], 0.01);
        assert_near(world.joint(id)?.torque(), [0.0, 0.0, G * sign], 0.01);
    }
    Ok(())
}

#[test]
fn limits_stop_a_hinge_and_a_slider_and_bear_the_load() -> Outcome {
    let hinge = |a, b| Joint::revolute(a, b).anchor([0.0; 3]).axis([0.0, 0.0, 1.0]).limits(-0.5, 0.2);
    let (mut world, _, id) = hung(restless(), ball_at([1.0, 0.0, 0.0]), hinge);
    run(&mut world, 90);
    assert_near(world.joint(id)?.position(), -0.5, 1e-3);
    assert_near(world.joint(id)?.torque(), [0.0, 0.0, G * libm::cosf(0.5)], 0.02);

    let slider = |a, b| Joint::prismatic(a, b).axis([0.0, -1.0, 0.0]).limits(-0.1, 3.0);
    let (mut world, _, id) = hung(restless(), ball_at([0.0; 3]).linear_velocity([0.0, -50.0, 0.0]), slider);
    for _ in 0..30 {
        run(&mut world, 1);
        assert!(world.joint(id)?.position() < 3.001);
    }
    assert_near(world.joint(id)?.position(), 3.0, 1e-3);
    assert_near(world.joint(id)?.force(), [0.0, G, 0.0], 0.01);
    Ok(())
}

#[test]
fn a_cone_and_a_twist_limit_hold_a_ball_joint() -> Outcome {
    for (pull, swing) in [([0.0, 9.0, 0.0], [0.0, 0.8]), ([0.0, 0.0, 9.0], [-0.3, 0.0])] {
        let socket = |a, b| Joint::spherical(a, b).anchor([0.0; 3]).cone(0.3, 0.8).limits(-0.1, 0.25);
        let (mut world, body, id) =
            hung(awake().gravity(pull).build()?, ball_at([1.0, 0.0, 0.0]).angular_velocity([0.3, 0.0, 0.0]), socket);
        run(&mut world, 40);
        let joint = world.joint(id)?;
        assert_near(joint.position_along(JointAxis::SwingY), swing[0], 0.02);
        assert_near(joint.position_along(JointAxis::SwingZ), swing[1], 0.02);
        for _ in 0..300 {
            world.body_mut(body)?.add_torque([3.0, 2.0, -1.0])?;
            run(&mut world, 1);
            let [twist, y, z] = [3, 4, 5].map(|axis| world.joint(id).unwrap().position_along(AXES[axis]));
            assert!(twist < 0.26 && Vec3::new(0.0, y / 0.3, z / 0.8).norm() < 1.02, "{twist} {y} {z}");
        }
    }
    Ok(())
}

#[test]
fn a_distance_joint_is_a_rod_a_rope_a_spring_or_a_winch() -> Outcome {
    let weight = |y| ball_at([0.0, y, 0.0]).mass(2.0);
    type Fit = fn(Joint) -> Joint;
    let kinds: [(Real, Fit, Real, Real); 5] = [
        (-1.0, |rod| rod, 1.0, 2.0 * G),
        (1.0, |rod| rod, 1.0, 2.0 * G),
        (-1.0, |rope| rope.limits(0.0, 1.5), 1.5, 2.0 * G),
        (-1.0, |spring| spring.spring(Spring::new(200.0, 30.0)), 1.0 + 0.01 * G, 2.0 * G),
        (-1.0, |winch| winch.motor(Motor::velocity(-0.2, 50.0)), 0.6, 2.0 * G),
    ];
    for (y, make, length, lift) in kinds {
        let (mut world, _, id) = hung(restless(), weight(y), |a, b| make(Joint::distance(a, b)));
        run(&mut world, 120);
        assert_near(world.joint(id)?.position(), length, 2e-3);
        assert_near(world.joint(id)?.force(), [0.0, lift, 0.0], 0.02);
    }
    Ok(())
}

#[test]
fn a_velocity_motor_speeds_up_at_its_limit_and_counts_its_turns() -> Outcome {
    let inertia = 1.0 + 0.4 * 0.25 * 0.25;
    let axle =
        |a, b| Joint::revolute(a, b).anchor([0.0; 3]).axis([0.0, 1.0, 0.0]).motor(Motor::velocity(4.0, 2.0 * inertia));
    let (mut world, _, id) = hung(World::new(), ball_at([1.0, 0.0, 0.0]), axle);
    run(&mut world, 60);
    assert_near(world.joint(id)?.velocity(), 2.0, 0.01);
    assert_near(world.joint(id)?.motor_force(), 2.0 * inertia, 1e-3);
    run(&mut world, 300);
    assert_near(world.joint(id)?.position(), 4.0 + 4.0 * 4.0, 0.05);
    assert!(world.joint(id)?.position() > 3.0 * TAU);
    Ok(())
}

#[test]
fn a_servo_arrives_without_overshoot_holds_its_load_and_lets_it_sleep() -> Outcome {
    for motor in [Motor::position(FRAC_PI_2, 40.0), Motor::position(FRAC_PI_2, Real::MAX).max_speed(1.0)] {
        let shoulder = |a, b| Joint::revolute(a, b).anchor([0.0; 3]).axis([0.0, 0.0, 1.0]).motor(motor);
        let (mut world, arm, id) = hung(World::new(), ball_at([0.0, -1.0, 0.0]), shoulder);
        for _ in 0..180 {
            world.joint_mut(id)?.set_motor(motor)?;
            run(&mut world, 1);
            assert!(world.joint(id)?.position() < FRAC_PI_2 + 2e-3);
        }
        assert_near(world.joint(id)?.position(), FRAC_PI_2, 1e-4);
        assert_near(world.joint(id)?.motor_force(), G, 0.01);
        assert!(world.body(arm)?.is_sleeping());
    }
    Ok(())
}

#[test]
fn a_motor_with_gains_droops_under_load_and_one_at_rest_is_dry_friction() -> Outcome {
    let lift = |motor| move |a, b| Joint::prismatic(a, b).axis([0.0, 1.0, 0.0]).motor(motor);
    let (mut world, _, id) = hung(restless(), ball_at([0.0; 3]), lift(Motor::position(0.5, 100.0).gains(400.0, 40.0)));
    run(&mut world, 90);
    assert_near(world.joint(id)?.position(), 0.5 - G / 400.0, 1e-4);
    for (friction, speed) in [(10.0, 0.0), (8.0, 8.0 - G)] {
        let (mut world, _, id) = hung(restless(), ball_at([0.0; 3]), lift(Motor::velocity(0.0, friction)));
        run(&mut world, 60);
        assert_near(world.joint(id)?.velocity(), speed, 1e-3);
    }
    Ok(())
}

#[test]
fn a_slow_motor_or_a_slow_kinematic_body_keeps_its_load_awake() -> Outcome {
    for motor in [Motor::velocity(0.01, 50.0), Motor::position(1.0, 50.0).max_speed(0.01)] {
        let (mut world, _, id) = hung(World::new(), ball_at([0.0; 3]), |a, b| Joint::prismatic(a, b).motor(motor));
        run(&mut world, 300);
        assert_near(world.joint(id)?.position(), 0.05, 1e-4);
    }
    for first in [0, 1] {
        let mut world = World::new();
        let bodies = [Body::kinematic(), crate_at([1.0, 0.0, 0.0])].map(|body| world.add_body(body).unwrap());
        world.add_joint(Joint::fixed(bodies[first], bodies[1 - first]))?;
        run(&mut world, 60);
        assert!(world.body(bodies[1])?.is_sleeping());
        world.body_mut(bodies[0])?.set_velocity([0.0, 0.01, 0.0], [0.0, 0.02, 0.0])?;
        run(&mut world, 300);
        assert_near(world.body(bodies[1])?.position(), [libm::cosf(0.1), 0.05, -libm::sinf(0.1)], 1e-3);
        assert_near(world.body(bodies[1])?.angular_velocity(), [0.0, 0.02, 0.0], 1e-3);
    }
    Ok(())
}

#[test]
fn a_swinging_pendulum_keeps_its_energy_and_a_tiny_bob_stays_on_its_arm() -> Outcome {
    for (kind, radius) in [
        (JointKind::Spherical, 0.1),
        (JointKind::Revolute, 0.1),
        (JointKind::Revolute, 0.001),
        (JointKind::Spherical, 0.001),
    ] {
        let bob = Body::dynamic().position([1.2, 0.0, 1.6]).mass(1.0).shape(Shape::sphere(radius));
        let (mut world, bob, _) =
            hung(restless(), bob, |a, b| Joint::new(kind, a, b).anchor([0.0; 3]).axis([0.8, 0.0, -0.6]));
        for _ in 0..600 {
            run(&mut world, 1);
            assert_near(world.body(bob)?.position().norm(), 2.0, 3e-3);
            assert_near(energy(&world) / (2.0 * G), 0.0, 0.03);
        }
    }
    Ok(())
}

#[test]
fn a_hub_of_more_joints_than_colours_holds_them_all() -> Outcome {
    // Fewer spokes would make an island that is solved directly, which needs no colours.
    let (mut world, hub, top) = hung(restless(), ball_at([0.0; 3]).mass(50.0), Joint::fixed);
    for spoke in 0..100 {
        let at = rotation_about(Vec3::y() * TAU * spoke as Real / 100.0) * Vec3::x() * 10.0;
        let weight = world.add_body(ball_at((at - Vec3::y()).into()).mass(0.001))?;
        world.add_joint(if spoke % 3 == 0 { Joint::revolute } else { Joint::spherical }(hub, weight).anchor(at))?;
    }
    assert!(run(&mut world, 120).solver.uncoloured > 10);
    assert_near(world.joint(top)?.force(), [0.0, 50.1 * G, 0.0], 0.05);
    Ok(())
}
