//! Drives and actuators, and what a controller reads.

use carom::{Actuator, Drive, Transmission};

use super::*;

fn lift() -> Articulation {
    pendulum(LinkJoint::slide("lift", [0.0, 1.0, 0.0]))
}

#[test]
fn a_drive_sags_by_its_load_over_its_stiffness_at_any_gains() -> Outcome {
    for (stiffness, damping) in [(200.0, 40.0), (1e5, 1e4), (1e9, 0.0), (1e12, 1e10)] {
        let mut world = awake().build()?;
        let id = world.add_articulation(lift())?;
        world.articulation_mut(id)?.set_drive("lift", Drive::position(0.01, stiffness, damping))?;
        run(&mut world, 180);
        assert_close(positions(&world, id)[0], 0.01 - 2.0 * GRAVITY / stiffness, 1e-7);
        assert_close(world.articulation(id)?.efforts()[0], 2.0 * GRAVITY, 1e-2);
    }
    Ok(())
}

/// The targets jump in every step, and the damping is strong, as on a real arm.
#[test]
fn a_stiff_drive_follows_stepped_targets_as_the_equation_says() -> Outcome {
    let (stiffness, damping, mut exact) = (6000.0, 600.0, [0.0; 2]);
    let mut world = weightless();
    let id = world.add_articulation(lift())?;
    for target in (0..60).map(|step| 0.02 * f64::from(step)) {
        world.articulation_mut(id)?.set_drive("lift", Drive::position(target, stiffness, damping))?;
        run(&mut world, 1);
        for _ in 0..20_000 {
            exact[1] += (stiffness * (target - exact[0]) - damping * exact[1]) / 2.0 / 1.2e6;
            exact[0] += exact[1] / 1.2e6;
        }
        assert_close(positions(&world, id)[0], exact[0], 3e-4);
    }
    Ok(())
}

#[test]
fn a_force_limit_holds_beside_friction() -> Outcome {
    let mut world = weightless();
    let id =
        world.add_articulation(pendulum(LinkJoint::slide("lift", [0.0, 1.0, 0.0]).max_force(10.0).friction(4.0)))?;
    for drive in [Drive::force(1e3), Drive::velocity(1e3, 1e3), Drive::position(1e3, 1e4, 10.0)] {
        world.articulation_mut(id)?.reset(&[0.0], &[0.0])?;
        world.articulation_mut(id)?.set_drive("lift", drive)?;
        run(&mut world, 60);
        assert_close(world.articulation(id)?.velocities()[0], 3.0, 1e-3);
        assert_close(world.articulation(id)?.efforts()[0], 10.0, 1e-4);
    }
    Ok(())
}

#[test]
fn a_slow_velocity_drive_is_not_put_to_sleep() -> Outcome {
    let mut world = World::builder().gravity([0.0; 3]).build()?;
    let id = world.add_articulation(lift())?;
    world.articulation_mut(id)?.set_drive("lift", Drive::velocity(1e-5, 1e3))?;
    run(&mut world, 600);
    assert_close(positions(&world, id)[0], 1e-4, 1e-6);
    Ok(())
}

#[test]
fn actuators_act_through_their_gears_within_their_ranges() -> Outcome {
    let joint = || Transmission::Joint("lift".into());
    let mut world = weightless();
    let motor = world
        .add_articulation(lift().actuator(Actuator::motor("motor", joint()).gear(30.0).control_range(-0.5, 0.5)))?;
    let servo = world.add_articulation(lift().actuator(Actuator::servo("servo", joint(), 100.0, 10.0).gear(4.0)))?;
    [motor, servo].into_iter().try_for_each(|id| world.articulation_mut(id)?.set_controls(&[2.0]))?;
    run(&mut world, 120);
    assert_close(world.articulation(motor)?.velocities()[0], 2.0 * 30.0 * 0.5 / 2.0, 1e-5);
    assert_close(positions(&world, servo)[0], 0.5, 1e-5);
    Ok(())
}

#[test]
fn inverse_dynamics_gives_the_forces_for_an_acceleration() -> Outcome {
    let mut world = awake().build()?;
    let id = world.add_articulation(chain(3, false, |name| hinge(name).armature(0.1)))?;
    let (wanted, mut forces) = ([1.0, -2.0, 3.0], [0.0; 3]);
    world.articulation_mut(id)?.reset(&[0.3, 0.5, -0.4], &[1.0, 2.0, -1.0])?;
    world.articulation(id)?.dynamics().inverse_dynamics(&wanted, &mut forces)?;
    world.articulation_mut(id)?.set_forces(&forces)?;
    world.step(1e-5)?;
    world
        .articulation(id)?
        .accelerations()
        .iter()
        .zip(wanted)
        .for_each(|(&own, wanted)| assert_close(own, wanted, 1e-3));

    world.articulation_mut(id)?.reset(&[0.3, 0.5, -0.4], &[0.0; 3])?;
    world.articulation(id)?.dynamics().gravity_forces(&mut forces)?;
    world.articulation_mut(id)?.set_forces(&forces)?;
    run(&mut world, 30);
    assert_close(positions(&world, id)[2], -0.4, 1e-9);
    Ok(())
}

#[test]
fn a_joint_wrench_bears_the_weight_and_the_contacts_beyond_it() -> Outcome {
    let mut world = World::new();
    let id = world.add_articulation(chain(2, false, |name| hinge(name).limits(0.0, 0.0)))?;
    world.add_body(Body::dynamic().position([0.5, 0.07, 0.0]).mass(4.0).shape(Shape::cuboid([0.05, 0.05, 0.02])))?;
    run(&mut world, 120);
    let dynamics = world.articulation(id)?.dynamics();
    let [force, torque] = dynamics.joint_wrench(0)?;
    assert_near(force, [0.0, 6.0 * G, 0.0], 0.01);
    assert_near(torque, [0.0, 0.0, G * (0.15 + 0.45 + 4.0 * 0.5)], 0.01);
    assert_near(dynamics.joint_wrench(1)?[1], [0.0, 0.0, G * (0.15 + 4.0 * 0.2)], 0.01);
    Ok(())
}

#[test]
fn an_imu_reads_gravity_and_the_turn_of_its_own_frame() -> Outcome {
    let mut world = awake().build()?;
    let id = world.add_articulation(pendulum(LinkJoint::hinge("turn", [0.0, 1.0, 0.0]).armature(1.0)))?;
    world.articulation_mut(id)?.set_velocities(&[3.0])?;
    run(&mut world, 20);
    let frame = Pose::from_parts([0.2, 0.0, 0.0].into(), rotation_about(Vec3::x() * std::f32::consts::FRAC_PI_2));
    let reading = world.articulation(id)?.dynamics().imu(link(&world, id, "bob"), frame)?;
    assert_near(reading.acceleration, [-9.0 * 0.2, 0.0, -G], 1e-4);
    assert_near(reading.angular_velocity, [0.0, 0.0, -3.0], 1e-5);
    Ok(())
}

#[test]
fn a_link_feels_forces_and_a_new_mass() -> Outcome {
    let mut world = awake().build()?;
    let id = world.add_articulation(lift())?;
    let bob = link(&world, id, "bob");
    world.body_mut(bob)?.set_mass(5.0)?;
    world.body_mut(bob)?.set_gravity_scale(0.5)?;
    world.body_mut(bob)?.add_force([7.0, 10.0, 0.0])?;
    run(&mut world, 1);
    assert_close(world.articulation(id)?.accelerations()[0], 2.0 - 0.5 * GRAVITY, 1e-5);
    Ok(())
}

#[test]
fn a_plain_joint_takes_a_force() -> Outcome {
    let mut world = weightless();
    let [first, second] = [1.0, 3.0].map(|mass| world.add_body(Body::dynamic().mass(mass)).unwrap());
    let joints =
        [Joint::prismatic(first, second).axis([0.0, 1.0, 0.0]), Joint::revolute(first, second).axis([0.0, 1.0, 0.0])];
    for joint in joints {
        let id = world.add_joint(joint)?;
        world.joint_mut(id)?.add_force(6.0)?;
        run(&mut world, 2);
        assert_near(world.joint(id)?.velocity(), 6.0 * DT * (1.0 + 1.0 / 3.0), 1e-4);
        assert_near(momentum(&world), [0.0; 3], 1e-6);
        world.remove_joint(id)?;
        [first, second].into_iter().try_for_each(|body| world.body_mut(body)?.set_velocity([0.0; 3], [0.0; 3]))?;
    }
    Ok(())
}
