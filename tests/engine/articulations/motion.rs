//! How an articulation moves when nothing touches it.

use carom::{Medium, Tendon};

use super::*;

#[test]
fn a_swing_converges_at_second_order() -> Outcome {
    let end = |substeps: u32| -> Result<Vec<f64>, carom::Error> {
        let mut world = awake().substeps(substeps).build()?;
        let id = world.add_articulation(chain(3, false, |name| hinge(name).damping(0.01).spring(0.5, 0.2)))?;
        run(&mut world, 15);
        Ok(positions(&world, id))
    };
    let reference = end(256)?;
    let error =
        |substeps| end(substeps).unwrap().iter().zip(&reference).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    assert!(error(4) < 1e-3, "{}", error(4));
    assert_close(error(4) / error(8), 4.0, 0.5);
    Ok(())
}

#[test]
fn a_pendulum_with_armature_has_its_period() -> Outcome {
    let mut world = awake().build()?;
    let id = world.add_articulation(pendulum(hinge("pivot").armature(0.3)))?;
    world.articulation_mut(id)?.set_positions(&[0.001])?;
    run(&mut world, 600);
    let rate = (2.0 * GRAVITY * 0.5 / (2.0 * 0.25 + 0.3)).sqrt();
    assert_close(positions(&world, id)[0], 0.001 * libm::cos(rate * 10.0), 1e-6);
    Ok(())
}

#[test]
fn swinging_chains_keep_their_energy_for_a_minute() -> Outcome {
    for joint in [hinge, |name: &str| LinkJoint::ball(name)] {
        let mut world = awake().build()?;
        let id = world.add_articulation(chain(3, false, joint).exclude("0", "2"))?;
        let speeds =
            Vec::from_iter((0..world.articulation(id)?.velocities().len()).map(|index| libm::sin(index as f64)));
        world.articulation_mut(id)?.set_velocities(&speeds)?;
        let start = energy(&world);
        let worst = greatest((0..3600).map(|_| (run(&mut world, 1), (energy(&world) - start).abs()).1));
        // Falling from level to hanging frees 13 J. With 0.1 rad in a substep, a step's error is about 0.1² / 12 of that, and
        // those of 3,600 chaotic steps add up as a random walk does, to 5%. The bound is twice that.
        assert!(worst < 0.1 * 13.0, "{worst} J");
    }
    Ok(())
}

#[test]
fn a_floating_tree_keeps_its_momentum_whatever_its_joints_do() -> Outcome {
    let mut world = weightless();
    let id = world.add_articulation(chain(4, true, |name| LinkJoint::ball(name).limits(0.0, 0.8).damping(0.1)))?;
    world.body_mut(link(&world, id, "3"))?.apply_impulse([1.0, 2.0, 0.5])?;
    assert_near(momentum(&world), [1.0, 2.0, 0.5], 1e-5);
    let mut forces = [0.0; 15];
    forces[6..].iter_mut().enumerate().for_each(|(index, force)| *force = 0.1 * libm::cos(index as f64));
    world.articulation_mut(id)?.set_forces(&forces)?;
    run(&mut world, 120);
    assert_near(momentum(&world), [1.0, 2.0, 0.5], 0.02);
    for turn in positions(&world, id)[7..].chunks(4) {
        assert!(2.0 * libm::acos(turn[3].abs()) < 0.801, "a ball joint is past its limit: {turn:?}");
    }
    Ok(())
}

#[test]
fn a_free_joint_falls_along_the_true_parabola() -> Outcome {
    let mut world = World::new();
    let id = world.add_articulation(chain(2, true, hinge).position([0.0, 10.0, 0.0]))?;
    run(&mut world, 60);
    assert_close(positions(&world, id)[1], 10.0 - 0.5 * GRAVITY, 1e-5);
    Ok(())
}

#[test]
fn massless_links_move_as_several_joints_on_one_link_do() -> Outcome {
    let [first, second] =
        [LinkJoint::hinge("a", [1.0, 0.0, 0.0]), LinkJoint::slide("b", [1.0, 1.0, 0.0]).spring(50.0, 0.0)];
    let bob = || Link::new("bob", point_mass(2.0, [0.1, -0.5, 0.2]));
    let gimbal = Link::new("gimbal", Body::dynamic()).joint(first.clone());
    let mut world = awake().build()?;
    let one = world.add_articulation(Articulation::new().link(bob().joint(first).joint(second.clone())))?;
    let two = world.add_articulation(Articulation::new().link(gimbal).link(bob().parent("gimbal").joint(second)))?;
    run(&mut world, 120);
    assert!(positions(&world, one)[0].abs() > 0.01);
    positions(&world, one).into_iter().zip(positions(&world, two)).for_each(|(one, two)| assert_close(one, two, 1e-9));
    Ok(())
}

#[test]
fn dry_friction_holds_what_it_can_and_brakes_the_rest() -> Outcome {
    for (friction, fall) in [(20.0, 0.0), (12.0, 0.5 * (GRAVITY - 6.0))] {
        let mut world = awake().build()?;
        let id = world.add_articulation(pendulum(LinkJoint::slide("lift", [0.0, -1.0, 0.0]).friction(friction)))?;
        run(&mut world, 60);
        assert_close(positions(&world, id)[0], fall, 1e-4);
    }
    Ok(())
}

#[test]
fn a_damper_gives_the_true_terminal_speed_however_stiff() -> Outcome {
    for damping in [20.0, 2e3, 2e6] {
        let mut world = awake().build()?;
        let id = world.add_articulation(pendulum(LinkJoint::slide("lift", [0.0, -1.0, 0.0]).damping(damping)))?;
        run(&mut world, 120);
        assert_close(world.articulation(id)?.velocities()[0] * damping / (2.0 * GRAVITY), 1.0, 1e-4);
    }
    Ok(())
}

#[test]
fn a_limit_stops_a_light_finger_under_a_great_force() -> Outcome {
    let finger = Link::new("finger", point_mass(0.01, [0.0; 3]))
        .joint(LinkJoint::slide("slide", [1.0, 0.0, 0.0]).limits(0.0, 0.04));
    let mut world = World::new();
    let id = world.add_articulation(Articulation::new().link(finger))?;
    for (force, end) in [(1000.0, 0.04), (-1000.0, 0.0)] {
        world.articulation_mut(id)?.set_forces(&[force])?;
        run(&mut world, 1);
        assert_close(positions(&world, id)[0], end, 1e-5);
        assert_close(world.articulation(id)?.velocities()[0], 0.0, 1e-3);
    }
    Ok(())
}

/// Two weights on one rope: Atwood's machine, with a pulley block of ratio 2.
#[test]
fn a_mimic_joint_carries_force_both_ways() -> Outcome {
    let weight =
        |name: &str, mass| Link::new(name, point_mass(mass, [0.0; 3])).joint(LinkJoint::slide(name, [0.0, 1.0, 0.0]));
    let machine = Articulation::new().link(weight("heavy", 5.0)).link(weight("light", 1.0));
    let mut world = World::new();
    let id = world.add_articulation(machine.tendon(Tendon::mimic("light", "heavy", -2.0, 0.1)))?;
    run(&mut world, 60);
    let fall = 0.5 * GRAVITY * (5.0 - 2.0) / (5.0 + 4.0);
    assert_close(positions(&world, id)[0], -fall, 1e-4);
    assert_close(positions(&world, id)[1], 0.1 + 2.0 * fall, 2e-4);
    Ok(())
}

#[test]
fn a_medium_gives_a_plate_its_terminal_speed() -> Outcome {
    let plate = Link::new("plate", Body::dynamic().mass(1.0).shape(Shape::cuboid([0.2, 0.01, 0.1])))
        .joint(LinkJoint::slide("fall", [0.0, -1.0, 0.0]));
    let mut world = awake().build()?;
    let id = world.add_articulation(Articulation::new().link(plate).medium(Medium::new(1000.0, 0.0)))?;
    run(&mut world, 60);
    assert_close(world.articulation(id)?.velocities()[0], (GRAVITY / (0.5 * 1000.0 * 0.4 * 0.2)).sqrt(), 1e-4);
    Ok(())
}

/// A parallelogram swings as one pendulum, and its coupler stays level.
#[test]
fn a_plain_joint_closes_a_loop() -> Outcome {
    let crank =
        |name: &str, x| Link::new(name, point_mass(1.0, [0.0, -0.5, 0.0]).position([x, 0.0, 0.0])).joint(hinge(name));
    let coupler = Link::new("coupler", point_mass(3.0, [0.5, 0.0, 0.0]).position([0.0, -0.5, 0.0]))
        .parent("left")
        .joint(hinge("knee"));
    let mut world = awake().build()?;
    let id =
        world.add_articulation(Articulation::new().link(crank("left", 0.0)).link(coupler).link(crank("right", 1.0)))?;
    let joint = world
        .add_joint(Joint::spherical(link(&world, id, "coupler"), link(&world, id, "right")).anchor([1.0, -0.5, 0.0]))?;
    world.articulation_mut(id)?.set_positions(&[1.0, -1.0, 1.0])?;
    let single = world.add_articulation(pendulum(hinge("pivot")))?;
    world.articulation_mut(single)?.set_positions(&[1.0])?;
    for _ in 0..300 {
        run(&mut world, 1);
        assert!(joint_gap(&world, joint) < 1e-4);
    }
    assert_close(positions(&world, id)[0], positions(&world, single)[0], 5e-3);
    Ok(())
}
