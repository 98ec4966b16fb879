//! Adding, editing, breaking and removing joints, and editing their bodies.

use carom::events::JointEnding;
use carom::{Error, Events, JointKind};

use crate::joints::hung;
use crate::story::*;
use crate::support::*;

#[test]
fn bad_joints_are_refused_and_change_nothing() -> Outcome {
    let (mut world, b, id) = hung(World::new(), ball_at([0.0; 3]), Joint::revolute);
    let (a, gone) = (world.joint(id)?.bodies()[0], world.add_body(Body::dynamic())?);
    world.remove_body(gone)?;
    run(&mut world, 60);
    let hinge = || Joint::revolute(a, b);
    let mut bad = vec![
        hinge().limits(1.0, -1.0),
        hinge().axis([0.0; 3]),
        hinge().rotation([0.0; 4]),
        hinge().cone(0.5, 0.5),
        hinge().anchor([0.0; 3]).local_frames(Pose::identity(), Pose::identity()),
        hinge().motor(Motor::velocity(1.0, 1.0).max_speed(1.0)),
        hinge().motor(Motor::velocity(1.0, 1.0).gains(1.0, 1.0)),
        Joint::distance(a, b).limits(-1.0, 1.0),
        Joint::spherical(a, b).free(JointAxis::SwingY, Freedom::new().limits(-4.0, 4.0)),
    ];
    for number in [Real::NAN, Real::INFINITY, -1.0] {
        let springs = [Spring::new(number, 1.0), Spring::new(1.0, number)].map(|spring| hinge().spring(spring));
        let servo = Motor::position(0.0, 1.0);
        let motors =
            [Motor::velocity(1.0, number), servo.max_speed(number), servo.gains(number, 1.0), servo.gains(1.0, number)];
        bad.extend(springs.into_iter().chain(motors.map(|motor| hinge().motor(motor))));
        bad.extend([
            hinge().break_force(number),
            hinge().break_torque(number),
            Joint::spherical(a, b).cone(number, 1.0),
        ]);
    }
    for number in [Real::NAN, Real::INFINITY] {
        bad.extend([hinge().limits(0.0, number), hinge().anchor([number; 3]), hinge().axis([number; 3])]);
        bad.extend([Motor::position(number, 1.0), Motor::velocity(number, 1.0)].map(|motor| hinge().motor(motor)));
        bad.push(hinge().spring(Spring::new(1.0, 1.0).rest(number)));
        bad.push(hinge().local_frames(Pose::translation(number, 0.0, 0.0), Pose::identity()));
    }
    for joint in bad {
        assert!(matches!(world.add_joint(joint.clone()), Err(Error::Value(_))), "{joint:?}");
    }
    assert_eq!(world.add_joint(Joint::fixed(b, b)), Err(Error::JoinedToItself(b)));
    assert_eq!(world.add_joint(Joint::fixed(b, gone)), Err(Error::NoSuchBody(gone)));
    let locked = Err(Error::NoSuchFreedom { kind: JointKind::Revolute, axis: JointAxis::Y });
    assert_eq!(world.joint_mut(id)?.set_motor_along(JointAxis::Y, Motor::velocity(1.0, 1.0)), locked);
    assert!(world.joint_mut(id)?.set_limits(Some([1.0, 0.0])).is_err());
    assert_eq!((world.joints().count(), world.joint(id)?.freedom(JointAxis::Twist)), (1, None));
    assert!(world.body(b)?.is_sleeping());
    Ok(())
}

#[test]
fn a_joint_breaks_once_past_its_threshold_and_says_how_hard() -> Outcome {
    for threshold in [|joint: Joint| joint.break_force(15.0), |joint: Joint| joint.break_torque(7.5)] {
        let weld = |a, b| threshold(Joint::fixed(a, b).anchor([0.0; 3]).user_data(9));
        let (mut world, shelf, id) = hung(World::new(), crate_at([0.5, 0.0, 0.0]).user_data(4), weld);
        let mut broken = Vec::new();
        for step in 0..200 {
            world.body_mut(shelf)?.add_force([0.0, -0.05 * step as Real, 0.0])?;
            run(&mut world, 1);
            assert_eq!(Events::from_bytes(&world.events().to_bytes()).unwrap(), *world.events());
            assert_eq!(
                serde_json::from_value::<Events>(serde_json::to_value(world.events()).unwrap()).unwrap(),
                *world.events()
            );
            broken.extend(world.events().joints().iter().map(|&event| (step, event)));
        }
        let [(step, event)] = broken[..] else { panic!("{broken:?}") };
        assert_eq!(
            (step, event.ending(), event.joint().id(), event.joint().user_data()),
            (104, JointEnding::Broke, id, 9)
        );
        assert_eq!((event.bodies()[1].id(), event.bodies()[1].user_data()), (shelf, 4));
        assert_near(event.force(), [0.0, 15.01, 0.0], 0.02);
        assert!(world.body(shelf)?.position().y < -10.0 && world.remove_joint(id) == Err(Error::NoSuchJoint(id)));
    }
    Ok(())
}

#[test]
fn removing_a_body_removes_its_joints_says_so_and_wakes_what_hung_on_it() -> Outcome {
    let (mut world, upper, top) = hung(World::new(), ball_at([0.0, -1.0, 0.0]).user_data(3), Joint::spherical);
    let lower = world.add_body(ball_at([0.0, -2.0, 0.0]))?;
    let bottom = world.add_joint(Joint::distance(upper, lower))?;
    run(&mut world, 60);
    assert_eq!(run(&mut world, 1).solver.batches, 0);
    assert_near(world.joint(top)?.force(), [0.0, 2.0 * G, 0.0], 0.05);

    world.remove_body(upper)?;
    world.add_body(Body::dynamic().user_data(5))?;
    assert_eq!((world.joints().count(), world.body(lower)?.joints().count()), (0, 0));
    run(&mut world, 1);
    let said = world
        .events()
        .joints()
        .iter()
        .map(|event| (event.joint().id(), event.ending(), event.bodies().map(|body| body.user_data())));
    assert_eq!(
        said.collect::<Vec<_>>(),
        [(top, JointEnding::BodyRemoved, [0, 3]), (bottom, JointEnding::BodyRemoved, [3, 0])]
    );
    run(&mut world, 1);
    assert!(world.events().is_empty());
    assert_near(world.body(lower)?.linear_velocity().y, -2.0 * G * DT, 1e-4);
    Ok(())
}

/// Rules F14 and F18.
#[test]
fn jointed_bodies_collide_only_if_asked_and_triggers_always_sense() -> Outcome {
    let mut world = awake().build()?;
    let ((ground, _), (id, _)) = (add_floor(&mut world), add_crate(&mut world, "crate", [0.0, 0.1, 0.0], ENDS));
    world.body_mut(ground)?.add_shape(Shape::sphere(3.0).trigger(true).user_data(tag("zone")))?;
    assert_eq!(story(&mut world, 2), ["crate enters zone", "floor+crate found"]);
    let welds = [(); 2].map(|()| world.add_joint(Joint::fixed(ground, id)).unwrap());
    assert_eq!(story(&mut world, 2), ["floor+crate lost"]);
    world.remove_joint(welds[0])?;
    assert_eq!(story(&mut world, 2), SILENCE);
    world.joint_mut(welds[1])?.set_collide(true);
    assert_eq!(story(&mut world, 2), ["floor+crate found"]);
    world.remove_joint(welds[1])?;
    assert_eq!(story(&mut world, 2), SILENCE);
    Ok(())
}

#[test]
fn a_joint_follows_its_bodies_through_teleports_new_masses_and_new_kinds() -> Outcome {
    let (mut world, body, id) =
        hung(World::new(), crate_at([1.0, 0.0, 0.0]), |a, b| Joint::fixed(a, b).anchor([0.0; 3]));
    let post = world.joint(id)?.bodies()[0];
    run(&mut world, 60);
    world.body_mut(body)?.add_shape(crate_shape().position([1.0, 0.0, 0.0]))?;
    run(&mut world, 60);
    assert_near(world.body(body)?.position(), [1.0, 0.0, 0.0], 1e-3);
    assert_near(world.joint(id)?.torque(), [0.0, 0.0, 1.5 * G], 0.02);

    world.body_mut(post)?.set_pose([0.0, 30.0, 5.0], rotation_about(Vec3::y() * std::f32::consts::PI))?;
    run(&mut world, 90);
    assert_near(world.body(body)?.position(), [-1.0, 30.0, 5.0], 1e-3);

    world.body_mut(body)?.set_kind(BodyKind::Kinematic)?;
    assert_eq!(run(&mut world, 2).solver.batches, 0);
    world.body_mut(post)?.set_kind(BodyKind::Dynamic)?;
    run(&mut world, 60);
    assert_near(world.joint(id)?.force(), [0.0, -G, 0.0], 0.02);
    Ok(())
}

#[test]
fn random_joints_and_edits_leave_everything_finite_and_give_one_result_on_any_threads() {
    let storm = |seed: u64, threads: usize| {
        let (mut world, mut random) =
            (World::builder().threads(threads).build().unwrap(), fastrand::Rng::with_seed(seed));
        world.add_body(floor()).unwrap();
        for _ in 0..250 {
            let (bodies, joints): (Vec<_>, Vec<_>) =
                (world.bodies().map(|body| body.id()).collect(), world.joints().map(|joint| joint.id()).collect());
            let ([a, b], vector) = ([(); 2].map(|()| bodies[random.usize(..bodies.len())]), random_vector(&mut random));
            let size = [0.0, 0.01, 1.0, 1e4, 1e18][random.usize(..5)];
            let fitted = [
                Freedom::new().limits(-0.2, 0.5),
                Freedom::new().spring(Spring::new(size, 0.0)),
                Freedom::new().motor(Motor::position(0.3, size)),
            ];
            let (freedom, axis) =
                (fitted[random.usize(..3)], [JointAxis::X, JointAxis::Twist, JointAxis::SwingZ][random.usize(..3)]);
            let kind =
                [Joint::fixed, Joint::spherical, Joint::revolute, Joint::prismatic, Joint::distance, Joint::six_axis]
                    [random.usize(..6)];
            // Many of these are refused, which is part of the test.
            let _ = match (random.u8(..12), random.choice(joints)) {
                (0..=2, _) => world.add_body(crate_at((vector * 2.0 + Vec3::y() * 3.0).into())).map(drop),
                (3..=5, _) => world.add_joint(kind(a, b).axis(vector).break_force(1e5)).map(drop),
                (6..=7, Some(joint)) => world.joint_mut(joint).unwrap().set_freedom(axis, freedom),
                (8, Some(joint)) => world.remove_joint(joint),
                (9, _) if a != bodies[0] => world.remove_body(a),
                (10, _) => world
                    .body_mut(a)
                    .unwrap()
                    .set_kind([BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic][random.usize(..3)]),
                _ => world.body_mut(a).unwrap().set_velocity(vector, vector),
            };
            assert_eq!(run(&mut world, 2).set_aside, [], "seed {seed}");
            assert_eq!(world.bodies().map(|body| body.joints().count()).sum::<usize>(), 2 * world.joints().count());
            assert!(
                world
                    .joints()
                    .all(|joint| (joint.force().norm() + joint.torque().norm() + joint.position()).is_finite())
            );
        }
        state_bits(&world)
    };
    for seed in 0..12 {
        assert_eq!(storm(seed, 1), storm(seed, 3));
    }
}

#[test]
fn a_chain_that_is_pulled_beyond_its_length_does_not_blow_up_and_recovers() -> Outcome {
    for kind in [Joint::spherical, Joint::revolute, Joint::fixed] {
        let mut world = World::new();
        let mut chain = vec![world.add_body(Body::fixed())?];
        for link in 1..=6 {
            let body = if link < 6 { crate_at([0.0; 3]).angular_damping(1.0) } else { Body::kinematic() };
            chain.push(world.add_body(body.position([0.5 * link as Real, 0.0, 0.0]))?);
            let joint = kind(chain[link - 1], chain[link]).axis([0.0, 0.0, 1.0]);
            world.add_joint(joint.anchor([0.5 * link as Real - 0.25, 0.0, 0.0]))?;
        }
        for speed in [3.0, -3.0, 0.0] {
            world.body_mut(chain[6])?.set_linear_velocity([speed, 0.0, 0.2 * speed])?;
            for _ in 0..120 {
                run(&mut world, 1);
                assert!(greatest(world.bodies().map(|body| body.position().norm())) < 10.0);
            }
        }
        assert!(greatest(world.joints().map(|joint| joint.position_along(JointAxis::X).abs())) < 2e-3);
    }
    Ok(())
}

#[test]
fn a_cone_and_thresholds_read_back_and_old_turns_are_forgotten_with_the_twist_limit() -> Outcome {
    let mut world = weightless();
    let (base, top) =
        (world.add_body(Body::fixed())?, world.add_body(ball_at([0.0; 3]).angular_velocity([6.0, 0.0, 0.0]))?);
    let loose = Freedom::new().limits(-90.0, 90.0);
    let id = world.add_joint(Joint::spherical(base, top).free(JointAxis::Twist, loose).break_force(9e3))?;
    run(&mut world, 70);
    assert_near(world.joint(id)?.position_along(JointAxis::Twist), 7.0, 0.01);
    world.joint_mut(id)?.set_freedom(JointAxis::Twist, None)?;
    world.joint_mut(id)?.set_freedom(JointAxis::Twist, loose)?;
    assert_near(world.joint(id)?.position_along(JointAxis::Twist), 7.0 - std::f32::consts::TAU, 0.01);

    world.joint_mut(id)?.set_cone(Some([0.2, 0.2]))?;
    world.body_mut(top)?.set_angular_velocity([0.0, 3.0, 0.0])?;
    run(&mut world, 30);
    assert_near(world.joint(id)?.position_along(JointAxis::SwingY), 0.2, 0.01);
    assert_eq!((world.joint(id)?.cone(), world.joint(id)?.break_thresholds()), (Some([0.2; 2]), [Some(9e3), None]));
    Ok(())
}
