//! Turning things off and on, sleep on request, speed caps, and settings that change.

use carom::filter::PairFiltering;
use carom::pipeline::LineKind;

use crate::support::*;

fn finds(world: &World, x: Real) -> bool {
    world.query().any(&Probe::point([x, 0.1, 0.0]).within(0.0)).unwrap()
}

fn sleep_news(world: &mut World, steps: usize) -> Vec<(BodyId, bool)> {
    let step = |_| {
        run(world, 1);
        Vec::from_iter(world.sleep_events().iter().map(|event| (event.body().id(), event.is_asleep())))
    };
    (0..steps).flat_map(step).collect()
}

#[test]
fn a_disabled_body_is_out_of_the_world_until_it_is_enabled() -> Outcome {
    let mut world = World::new();
    world.add_body(floor())?;
    let [lower, upper] = [0.1, 0.3].map(|y| world.add_body(crate_at([0.0, y, 0.0])).unwrap());
    let pooled = world.add_body(ball_at([5.0, 0.1, 0.0]).linear_velocity([0.0, 3.0, 0.0]).enabled(false))?;
    run(&mut world, 90);
    assert!(world.body(upper)?.is_sleeping() && !finds(&world, 5.0));
    assert_eq!(world.body(pooled)?.position(), Vec3::new(5.0, 0.1, 0.0));

    world.body_mut(lower)?.set_enabled(false)?;
    assert!(!finds(&world, 0.0));
    run(&mut world, 90);
    assert_near(world.body(upper)?.position().y, 0.1, 1e-3);
    assert_near(world.body(lower)?.position(), [0.0, 0.1, 0.0], 1e-3);

    world.body_mut(pooled)?.set_position([5.0, 0.3, 0.0])?;
    world.body_mut(pooled)?.set_enabled(true)?;
    assert!(finds(&world, 5.0));
    run(&mut world, 12);
    assert_near(world.body(pooled)?.linear_velocity().y, 3.0 - 0.2 * G, 1e-3);
    Ok(())
}

#[test]
fn disabling_a_shape_ends_its_touches_and_enabling_it_finds_them() -> Outcome {
    let mut world = weightless();
    let (_, shapes) = world.add_body_with_shapes(Body::fixed().shape(Shape::sphere(1.0).trigger(true)))?;
    let (_, own) = world.add_body_with_shapes(crate_at([0.0, 0.1, 0.0]))?;
    run(&mut world, 2);
    for (shape, enabled) in [(shapes[0], false), (shapes[0], true), (own[0], false), (own[0], true)] {
        world.shape_mut(shape)?.set_enabled(enabled);
        run(&mut world, 1);
        assert_eq!(Vec::from_iter(world.events().triggers().iter().map(|event| event.is_found())), [enabled]);
    }
    Ok(())
}

#[test]
fn a_joint_holds_only_while_it_and_its_bodies_are_enabled() -> Outcome {
    let mut world = World::new();
    let (hook, load) = (world.add_body(Body::fixed())?, world.add_body(ball_at([0.0, -1.0, 0.0]))?);
    let joint = world.add_joint(Joint::spherical(hook, load).anchor([0.0; 3]))?;
    for disables_joint in [true, false] {
        for enabled in [false, true] {
            match disables_joint {
                true => world.joint_mut(joint)?.set_enabled(enabled),
                false => world.body_mut(hook)?.set_enabled(enabled)?,
            }
            run(&mut world, if enabled { 120 } else { 6 });
            assert_near(world.body(load)?.linear_velocity().y, if enabled { 0.0 } else { -0.1 * G }, 0.01);
        }
        assert_near(world.body(load)?.position(), [0.0, -1.0, 0.0], 1e-3);
    }
    world.joint_mut(joint)?.set_local_frames(Pose::identity(), Pose::translation(0.0, 1.5, 0.0))?;
    run(&mut world, 120);
    assert_near(world.body(load)?.position(), [0.0, -1.5, 0.0], 1e-3);
    Ok(())
}

#[test]
fn bodies_that_are_added_asleep_stay_so_until_one_is_hit() -> Outcome {
    let mut world = World::new();
    world.add_body(floor())?;
    let stack = [0.1, 0.3].map(|y| world.add_body(crate_at([0.0, y, 0.0]).asleep(true)).unwrap());
    let hanging = world.add_body(crate_at([3.0, 2.0, 0.0]).asleep(true))?;
    assert_eq!(sleep_news(&mut world, 30), []);
    assert_eq!(world.body(hanging)?.position().y, 2.0);

    world.body_mut(stack[0])?.apply_impulse([0.3, 0.0, 0.0])?;
    let expected = [(stack[0], false), (stack[1], false), (stack[0], true), (stack[1], true)];
    assert_eq!(sleep_news(&mut world, 120), expected);
    assert!(world.body(hanging)?.is_sleeping());
    Ok(())
}

#[test]
fn a_body_sleeps_and_wakes_on_request_unless_it_may_not_sleep() -> Outcome {
    let mut world = World::new();
    world.add_body(floor())?;
    let falling = world.add_body(ball_at([3.0, 50.0, 0.0]))?;
    let [lower, upper] = [0.1, 0.3].map(|y| world.add_body(crate_at([0.0, y, 0.0]).may_sleep(y > 0.2)).unwrap());
    assert_eq!(sleep_news(&mut world, 90), []);
    [falling, upper].into_iter().try_for_each(|id| world.body_mut(id)?.sleep())?;
    let height = world.body(falling)?.position().y;
    assert_eq!(sleep_news(&mut world, 10), [(falling, true)]);
    assert_eq!(world.body(falling)?.position().y, height);
    world.body_mut(falling)?.wake();
    world.body_mut(lower)?.set_may_sleep(true)?;
    assert_eq!(sleep_news(&mut world, 90), [(falling, false), (lower, true), (upper, true)]);
    Ok(())
}

#[test]
fn a_body_keeps_to_its_greatest_speeds() -> Outcome {
    let mut world = World::new();
    let id = world.add_body(ball_at([0.0; 3]).max_linear_speed(2.0).max_angular_speed(3.0))?;
    world.body_mut(id)?.set_angular_velocity([50.0, 0.0, 0.0])?;
    run(&mut world, 30);
    let start = world.body(id)?.position().y;
    run(&mut world, 60);
    assert_near(world.body(id)?.position().y - start, -2.0, 1e-3);
    assert_near(world.body(id)?.angular_velocity(), [3.0, 0.0, 0.0], 1e-4);
    world.body_mut(id)?.set_max_speeds(None, None)?;
    run(&mut world, 60);
    assert_near(world.body(id)?.linear_velocity().y, -2.0 - G, 1e-3);
    assert!(world.body_mut(id)?.set_max_speeds(Some(-1.0), None).is_err());
    Ok(())
}

#[test]
fn a_setting_that_is_changed_acts_as_one_that_was_built_in() -> Outcome {
    type Pair = (carom::WorldBuilder, fn(&mut World) -> Outcome);
    let builder = World::builder;
    let pairs: [Pair; 9] = [
        (builder(), |_| Ok(())),
        (builder().substeps(7), |world| world.set_substeps(7)),
        (builder().ccd_passes(0), |world| world.set_ccd_passes(0)),
        (builder().sweeps(false), |world| world.set_sweeps(false)),
        (builder().bounce_threshold(9.0), |world| world.set_bounce_threshold(Some(9.0))),
        (builder().push_out_speed(0.1), |world| world.set_push_out_speed(0.1)),
        (builder().sleep(false), |world| world.set_may_sleep(false)),
        (builder().sleep_threshold(2.0, 0.05), |world| world.set_sleep_threshold(Some(2.0), 0.05)),
        (builder().kinematic_pairs(PairFiltering::Suppress, PairFiltering::Keep), |world| {
            world.set_kinematic_pairs(PairFiltering::Suppress, PairFiltering::Keep)
        }),
    ];
    let mut outcomes = Vec::new();
    for (builder, change) in pairs {
        let [built, changed] = [(builder.build()?, None), (World::new(), Some(change))].map(|(mut world, change)| {
            world.set_material(world.default_material(), Material::new().restitution(0.4)).unwrap();
            world.add_body(floor()).unwrap();
            add_pile(&mut world, 6, [0.0; 3]);
            let watched = crate_shape().notify(PairFlags::NOTIFY_TOUCH_PERSISTS);
            let others = [
                crate_at([5.0, 0.0, 0.0]),
                ball_at([9.0, 3.0, 0.0]).linear_velocity([0.0, -100.0, 0.0]).ccd(true),
                ball_at([-9.0, 3.0, 0.0]).linear_velocity([0.0, -100.0, 0.0]),
                Body::kinematic().position([0.0, 0.0, 5.0]).linear_velocity([0.1, 0.0, 0.0]).shape(watched),
            ];
            others.into_iter().for_each(|body| _ = world.add_body(body).unwrap());
            change.into_iter().for_each(|change| change(&mut world).unwrap());
            (0..150).map(|_| Moment::after_a_step(&mut world)).collect::<Vec<_>>()
        });
        assert!(built == changed && !outcomes.contains(&built), "setting {}", outcomes.len());
        outcomes.push(built);
    }
    let mut world = World::new();
    assert!(world.set_substeps(0).is_err() && world.substeps() == World::new().substeps());
    world.set_threads(2)?;
    assert_eq!(world.threads(), 2);
    Ok(())
}

#[test]
fn only_the_shapes_and_joints_of_a_region_are_drawn() -> Outcome {
    let mut world = World::new();
    let centre = PreciseVec3::new(1e6, 0.0, 0.0);
    let (near, far) =
        (world.add_body(crate_at([0.0; 3]).precise_position(centre))?, world.add_body(ball_at([0.0; 3]))?);
    world.add_joint(Joint::spherical(far, near).precise_anchor(centre))?;
    world.add_body(Body::fixed().precise_position(centre).shape(Shape::new(flat_mesh(200, 1.0))))?;
    let drawing = world.draw_shapes(centre, [2.0; 3])?;
    let of = |kind| drawing.lines().iter().filter(move |line| line.0 == kind).map(|line| line.1);
    assert_eq!(of(LineKind::AwakeShape).count(), 12);
    assert!(of(LineKind::AwakeShape).flatten().all(|end| end.abs() == Vec3::new(0.25, 0.1, 0.25)));
    assert!((48..400).contains(&of(LineKind::FixedShape).count()) && of(LineKind::Joint).count() >= 6);
    assert!(drawing.lines().iter().flat_map(|line| line.1).all(|end| end.amax() < 6.0));
    Ok(())
}
