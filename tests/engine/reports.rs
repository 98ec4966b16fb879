//! What a report carries: its structure, its points and its extra data. Polling too.

use carom::events::{ContactReport, Listener, TriggerEvent};
use carom::{Events, MaterialFlags};

use crate::story::*;
use crate::support::*;

/// Rules F29, F32, F33, F34, F47, R1, R2, R23, R26, R27, R28 and R33.
#[test]
fn a_bounce_in_full() -> Outcome {
    let mut world = weightless();
    world.set_material(world.default_material(), Material::new().restitution(0.5).friction(1.0))?;
    add_floor(&mut world);
    // The body's own frame is half a metre above its shape.
    let thrown = Body::dynamic().mass(2.0).position([1.0, 0.75, 0.0]).linear_velocity([0.0, -4.0, 0.0]);
    let (id, _) =
        add(&mut world, "ball", thrown, Shape::sphere(0.25).position([0.0, -0.5, 0.0]), FORCES | PairFlags::EXTRA_DATA);
    let mut steps = Vec::new();
    for step in 1..=3 {
        run(&mut world, 1);
        world.body_mut(id)?.set_linear_velocity([0.0, 9.0, 0.0])?;
        steps.push(format!("step {step}\n{}", in_full(world.events())));
    }
    insta::assert_snapshot!(steps.join("\n"));
    Ok(())
}

/// Rules R3, R4, R5, R29, R30, R31 and R32.
#[test]
fn a_body_of_several_shapes_in_full() -> Outcome {
    let mut world = weightless();
    add_floor(&mut world);
    let foot =
        |name, x: Real, y: Real, flags| Shape::sphere(0.1).position([x, y, 0.0]).user_data(tag(name)).notify(flags);
    let feet = [
        foot("plain", -1.0, 0.0, TOUCHES),
        foot("posed", 0.0, 0.0, TOUCHES | PairFlags::CONTACT_EVENT_POSE),
        foot("timed", 1.0, 0.0, TOUCHES | PairFlags::PRE_SOLVER_VELOCITY),
        foot("spare", 2.0, 1.0, TOUCHES),
    ];
    let id = world.add_body(
        feet.into_iter().fold(Body::kinematic().position([0.0, 0.1, 0.0]).user_data(tag("stool")), Body::shape),
    )?;
    let feet: Vec<_> = world.body(id)?.shapes().collect();
    let mut steps = Vec::new();
    let mut step = |world: &mut World, title: &str| {
        run(world, 1);
        steps.push(format!("# {title}\n{}", in_full(world.events())));
    };
    step(&mut world, "three feet land");
    assert_eq!(
        report_of(&world, id).item_sets().map(|set| (set.index(), set.entries().len())).collect::<Vec<_>>(),
        [(1, 2)]
    );
    world.remove_shape(feet[2])?;
    step(&mut world, "one is removed");
    for (foot, y) in [(0, 1.0), (1, 1.0), (3, 0.0)] {
        world.shape_mut(feet[foot])?.set_local_pose([0.0, y, 0.0], UPRIGHT)?;
    }
    step(&mut world, "it shifts onto the spare");
    world.body_mut(id)?.reset_filtering();
    step(&mut world, "its filtering is reset");
    world.remove_body(id)?;
    step(&mut world, "it is removed");
    insta::assert_snapshot!(steps.join("\n"));
    Ok(())
}

/// Rule R3.
#[test]
fn a_silent_touch_counts_towards_the_first_and_the_last() -> Outcome {
    let mut world = weightless();
    add_floor(&mut world);
    let (id, loud) = add(
        &mut world,
        "loud",
        Body::kinematic().position([0.0, 0.1, 0.0]),
        Shape::sphere(0.1).position([0.0, 1.0, 0.0]),
        ENDS,
    );
    let quiet = world.body_mut(id)?.add_shape(Shape::sphere(0.1))?;
    run(&mut world, 1);
    for (loud_height, quiet_height) in [(0.0, 1.0), (1.0, 0.0)] {
        world.shape_mut(loud)?.set_local_pose([0.0, loud_height, 0.0], UPRIGHT)?;
        world.shape_mut(quiet)?.set_local_pose([0.0, quiet_height, 0.0], UPRIGHT)?;
        run(&mut world, 1);
        assert!(entry_of(&world, id).flags().is_empty());
    }
    Ok(())
}

/// Rule R23.
#[test]
fn a_point_names_its_triangle_and_materials_and_leaves_the_offsets_in() -> Outcome {
    let mut world = awake().build()?;
    let rubber = world.add_material(Material::new())?;
    let ball = Shape::sphere(0.25).material(rubber).rest_offset(0.01);
    let (id, _) = add(&mut world, "ball", Body::dynamic().position([0.7, 0.26, 0.1]), ball, FORCES);
    let (ground, _) = add(&mut world, "mesh", Body::fixed(), Shape::new(flat_mesh(2, 1.0)), PairFlags::empty());
    run(&mut world, 30);
    let [point, reversed] = [id, ground].map(|side| entry_of(&world, side).points().next().unwrap());
    assert_eq!((point.triangles(), point.materials()), ([None, Some(6)], [rubber, world.default_material()]));
    assert_eq!((reversed, point.normal()), (point.swapped(), Vec3::y()));
    assert_near(point.separation(), 0.01, 2e-4);
    assert_near(point.position(), [0.7, 0.01, 0.1], 2e-4);
    Ok(())
}

/// Rule R24, and pitfall 8.
#[test]
fn the_reported_force_is_the_force_over_the_whole_step() -> Outcome {
    for (substeps, step) in [2, 4, 8].into_iter().flat_map(|substeps| [(substeps, DT), (substeps, DT / 4.0)]) {
        let (mut world, lower, _) = resting(awake().substeps(substeps), FORCES);
        let (upper, _) = add_crate(&mut world, "top", [0.0, 0.3, 0.0], FORCES);
        world.body_mut(lower)?.set_mass(3.0)?;
        world.body_mut(upper)?.set_mass(2.0)?;
        (0..120).try_for_each(|_| world.step(step).map(drop))?;
        let forces: Vec<_> = world.events().contacts_of(lower).map(|report| report.total_impulse() / step).collect();
        assert_near(forces[0], [0.0, 49.05, 0.0], 0.05);
        assert_near(forces[1], [0.0, -19.62, 0.0], 0.02);
    }
    Ok(())
}

/// Rules R24 and R25.
#[test]
fn the_reported_impulses_account_for_every_change_of_momentum() -> Outcome {
    let mut world = awake().build()?;
    world.set_material(world.default_material(), Material::new().restitution(0.4))?;
    world.add_body(Body::fixed().shape(Shape::new(flat_mesh(20, 0.5))))?;
    let drops = solids().into_iter().cycle().take(21).enumerate();
    let falling = |(at, (_, shape, _)): (usize, (_, Shape, _))| {
        Body::dynamic().mass(1.0).position([0.02 * at as Real, 0.5 + 0.5 * at as Real, 0.0]).shape(shape.notify(FORCES))
    };
    let ids = drops.map(falling).map(|body| world.add_body(body)).collect::<Result<Vec<_>, _>>()?;
    for _ in 0..150 {
        let before: Vec<_> = ids.iter().map(|&id| world.body(id).unwrap().linear_velocity()).collect();
        let (ccd, mut lost_time) = (world.step(DT)?.ccd, 0.0);
        for (&id, before) in ids.iter().zip(before) {
            let reported = reported_impulse(&world, id);
            let fall = world.body(id)?.linear_velocity() - before - reported;
            // Gravity does not act for the time that a body loses when it is stopped short.
            let time = if ccd.stopped_bodies == 0 { DT } else { (-fall.y / G).clamp(0.0, DT) };
            assert_near(fall, (world.gravity() * time).into(), 1e-4);
            lost_time += DT - time;
        }
        assert!(lost_time < ccd.dropped_seconds + 1e-4, "{lost_time} s lost, {ccd:?}");
    }
    Ok(())
}

/// Rule R25, and pitfall 9.
#[test]
fn friction_is_reported_in_world_space_apart_from_the_normal_part() -> Outcome {
    let tilt = rotation_about(Vec3::z() * Real::to_radians(20.0));
    let settings = [
        MaterialFlags::default(),
        MaterialFlags::empty(),
        MaterialFlags::default() | MaterialFlags::DISABLE_STRONG_FRICTION,
    ];
    for (substeps, flags) in [2, 4, 8].into_iter().flat_map(|substeps| settings.map(|flags| (substeps, flags))) {
        let mut world = awake().substeps(substeps).build()?;
        world.set_material(world.default_material(), Material::new().flags(flags))?;
        world.add_body(floor().rotation(tilt))?;
        let (id, _) = add(
            &mut world,
            "crate",
            Body::dynamic().mass(1.0).position(tilt * Vec3::y() * 0.1).rotation(tilt),
            crate_shape(),
            FORCES,
        );
        run(&mut world, 120);
        let entry = entry_of(&world, id);
        assert_near(tilt.inverse() * entry.normal_impulse() / DT, [0.0, 9.218, 0.0], 0.03);
        assert_near(tilt.inverse() * entry.friction_impulse() / DT, [3.355, 0.0, 0.0], 0.03);
        assert_eq!(entry.anchors().len(), 2);
    }
    Ok(())
}

#[test]
fn contacts_and_their_force_can_be_polled_awake_or_asleep_with_no_flags() -> Outcome {
    let (mut world, lower, _) = resting(World::builder().gravity([2.0, -G, 0.0]), PairFlags::empty());
    let (upper, _) = add_crate(&mut world, "top", [0.0, 0.3, 0.0], PairFlags::empty());
    add_zone(&mut world);
    for (steps, asleep) in [(28, false), (100, true)] {
        run(&mut world, steps);
        let body = world.body(lower)?;
        assert_eq!(body.is_sleeping(), asleep);
        assert_near(body.contact_force(), [-2.0, G, 0.0], 0.1);
        let [below, above] = body.contacts().collect::<Vec<_>>()[..] else { panic!("expected two contacts") };
        assert_eq!((above.bodies().map(|body| body.id()), below.points().count()), ([lower, upper], 4));
        assert_near(above.force(), [2.0, -G, 0.0], 0.1);
    }
    world.remove_body(upper)?;
    assert_eq!(world.body(lower)?.contacts().count(), 1);
    Ok(())
}

#[derive(Default)]
struct Counter(usize, usize);

impl Listener for Counter {
    fn on_contact(&mut self, report: ContactReport<'_>) {
        self.0 += report.entries().len();
    }

    fn on_trigger(&mut self, events: &[TriggerEvent]) {
        self.1 += events.len();
    }
}

/// Rule R7.
#[test]
fn events_are_a_plain_value_that_outlives_its_step_and_can_go_to_a_listener() {
    let (mut world, _, _) = resting(awake(), FORCES);
    add_zone(&mut world);
    run(&mut world, 1);
    let kept: Events = world.events().clone();
    drop(world);
    let counter = std::thread::spawn(move || {
        let mut counter = Counter::default();
        kept.dispatch(&mut counter);
        counter
    });
    assert!(matches!(counter.join(), Ok(Counter(1, 1))));
}
