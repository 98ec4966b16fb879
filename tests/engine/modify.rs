//! Contact modification.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use carom::ModifiablePoint;

use crate::story::*;
use crate::support::*;

const MODIFIED: PairFlags = FORCES.union(PairFlags::MODIFY_CONTACTS);

/// A world whose modifier sees each point from the side of the body that is not the floor.
fn each_point(
    builder: carom::WorldBuilder,
    edit: impl Fn(&mut ModifiablePoint) + Send + Sync + 'static,
) -> carom::WorldBuilder {
    builder.contact_modifier(move |pair: &mut ModifiablePair<'_>| {
        if pair.shapes()[0].user_data() == tag("floor") {
            pair.swap();
        }
        pair.points_mut().for_each(&edit);
    })
}

/// Rules F21 and F54.
#[test]
fn the_modifier_runs_once_a_step_for_awake_touching_pairs_that_ask() -> Outcome {
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&calls);
    let builder =
        World::builder().contact_modifier(move |_: &mut ModifiablePair<'_>| _ = counter.fetch_add(1, Relaxed));
    let (mut world, id, shape) = resting(builder, PairFlags::empty());
    run(&mut world, 60);
    world.shape_mut(shape)?.set_notify(MODIFIED)?;
    // Asking wakes it, since the modifier may change how it rests.
    run(&mut world, 5);
    assert_eq!(calls.load(Relaxed), 5);
    run(&mut world, 60);
    calls.store(0, Relaxed);
    run(&mut world, 5);
    assert!(world.body(id)?.is_sleeping() && calls.load(Relaxed) == 0);
    // This wakes the crate in the middle of a step. Both its pairs are modified from that step on.
    world.add_body(ball_at([0.0, 0.45, 0.0]))?;
    run(&mut world, 10);
    assert_eq!(calls.load(Relaxed), 2 * 10);
    assert_near(world.body(id)?.position().y, 0.1, 1e-3);
    Ok(())
}

/// Rule F55.
#[test]
fn the_modifier_reads_the_shapes_their_poses_and_the_triangle() -> Outcome {
    let inspect = |pair: &mut ModifiablePair<'_>| {
        let mesh = pair.shapes().into_iter().find(|shape| shape.user_data() == tag("mesh")).unwrap();
        assert!(pair.put_first(mesh.id()));
        assert_eq!(pair.bodies().map(|body| body.user_data()), [tag("mesh"), tag("ball")]);
        assert_near(pair.poses()[1].translation.vector, [0.7, 0.24, 0.1], 1e-6);
        let point = pair.points()[0];
        assert_eq!((point.triangles(), point.normal(), point.static_friction()), ([Some(6), None], -Vec3::y(), 0.5));
        assert_near(point.separation(), -0.01, 1e-6);
        pair.points_mut().for_each(|point| point.set_ignored(true));
    };
    let mut world = awake().contact_modifier(inspect).build()?;
    add(&mut world, "mesh", Body::fixed(), Shape::new(flat_mesh(2, 1.0)), PairFlags::empty());
    let (id, _) = add(
        &mut world,
        "ball",
        Body::dynamic().position([0.7, 1.24, 0.1]),
        Shape::sphere(0.25).position([0.0, -1.0, 0.0]),
        MODIFIED,
    );
    run(&mut world, 1);
    assert_near(world.body(id)?.linear_velocity().y, -G * DT, 1e-6);
    Ok(())
}

/// Rules F56, F58, F59 and R24.
#[test]
fn each_value_of_a_point_acts() {
    let after = |steps, edit: fn(&mut ModifiablePoint)| {
        let mut world = each_point(awake(), edit).build().unwrap();
        add_floor(&mut world);
        let (id, _) = add(
            &mut world,
            "ball",
            Body::dynamic().mass(1.0).position([0.0, 0.25, 0.0]),
            Shape::sphere(0.25),
            MODIFIED,
        );
        run(&mut world, steps);
        (world.body(id).unwrap().state(), entry_of(&world, id).points().next().unwrap())
    };
    let (lifted, point) = after(90, |point| point.set_separation(point.separation() - 0.02));
    assert_near(lifted.pose().translation.y, 0.27, 2e-4);
    assert_near(point.separation(), 0.0, 2e-4);

    let (sunk, _) = after(120, |point| {
        [ModifiablePoint::set_stiffness, ModifiablePoint::set_damping]
            .iter()
            .zip([1000.0, 40.0])
            .for_each(|(set, value)| set(point, value))
    });
    assert_near(sunk.pose().translation.y, 0.25 - 0.00981, 1e-4);

    let (capped, point) = after(6, |point| point.set_max_impulse(0.25 * G * DT));
    assert_near(capped.linear_velocity().y, -0.75 * G * 0.1, 1e-4);
    assert_near(point.impulse().y, 0.25 * G * DT, 1e-6);

    let (thrown, _) = after(1, |point| point.set_target_velocity([0.0, 2.0, 0.0]));
    assert_near(thrown.linear_velocity().y, 2.0, 1e-3);

    // On a frictionless slope of 3 in 4, the impulse is along the slope's normal.
    let (slid, point) = after(1, |point| {
        point.set_normal([3.0, 4.0, 0.0]);
        point.set_position(Vec3::new(0.0, 0.25, 0.0) - point.normal() * 0.25);
        point.set_static_friction(0.0);
        point.set_dynamic_friction(0.0);
    });
    assert_near(slid.linear_velocity(), [0.48 * G * DT, -0.36 * G * DT, 0.0], 1e-4);
    assert_near(point.position() + point.normal(), [0.45, 0.85, 0.0], 1e-5);
    assert_near(slid.angular_velocity(), [0.0; 3], 1e-4);
}

/// Rules F56 and F57.
#[test]
fn mass_scales_decide_who_yields_and_turns() -> Outcome {
    let mut world = awake()
        .gravity([0.0; 3])
        .contact_modifier(|pair: &mut ModifiablePair<'_>| {
            let cue = usize::from(pair.bodies()[1].user_data() == tag("cue"));
            pair.set_inverse_mass_scales([0, 1].map(|side| Real::from(side != cue)));
            pair.set_inverse_inertia_scales([0.0; 2]);
            pair.points_mut().for_each(|point| point.set_restitution(1.0));
        })
        .build()?;
    let (cue, _) =
        add(&mut world, "cue", Body::dynamic().linear_velocity([2.0, 0.0, 0.0]), Shape::sphere(0.25), MODIFIED);
    let (block, _) =
        add(&mut world, "block", Body::dynamic().position([0.8, 0.3, 0.0]), Shape::cuboid([0.5; 3]), MODIFIED);
    run(&mut world, 10);
    assert_eq!(world.body(cue)?.linear_velocity(), Vec3::new(2.0, 0.0, 0.0));
    assert_near(world.body(block)?.linear_velocity(), [4.0, 0.0, 0.0], 1e-3);
    assert_eq!(world.body(block)?.angular_velocity(), Vec3::zeros());
    Ok(())
}

/// Rules F54 and F60.
#[test]
fn ignored_points_still_touch_and_an_edit_lasts_one_step() -> Outcome {
    let (mut world, id, _) =
        resting(each_point(awake(), |point| point.set_ignored(point.position().x > 0.0)), MODIFIED);
    run(&mut world, 2);
    assert_eq!(entry_of(&world, id).points().len(), 4);
    assert!(entry_of(&world, id).points().all(|point| (point.impulse().y == 0.0) == (point.position().x > 0.0)));

    let open = Arc::new(AtomicBool::new(true));
    let switch = Arc::clone(&open);
    let (mut world, id, _) =
        resting(each_point(awake(), move |point| _ = switch.load(Relaxed).then(|| point.set_ignored(true))), MODIFIED);
    assert_eq!(story(&mut world, 2), ["floor+crate found", "floor+crate persists"]);
    assert_eq!(entry_of(&world, id).points().len(), 0);
    open.store(false, Relaxed);
    run(&mut world, 60);
    assert_near(world.body(id)?.position().y, 0.1, 1e-3);
    Ok(())
}

/// Rule F61.
#[test]
fn a_bad_value_is_not_applied_and_is_counted() -> Outcome {
    let spoil = |point: &mut ModifiablePoint| {
        point.set_normal([0.0; 3]);
        point.set_position([Real::NAN; 3]);
        point.set_restitution(1.5);
        point.set_max_impulse(-1.0);
        point.set_separation(Real::NEG_INFINITY);
    };
    let (mut world, id, _) = resting(each_point(awake(), spoil), MODIFIED);
    assert_eq!((run(&mut world, 30).warnings, world.warnings().len()), (20, 1));
    assert_near(world.body(id)?.position(), [0.0, 0.1, 0.0], 1e-3);
    Ok(())
}

/// Rules F54 and F58, and pitfall 16.
#[test]
fn a_conveyor_carries_its_own_load_and_no_other() -> Outcome {
    let belts = |pair: &mut ModifiablePair<'_>| {
        if let Some(belt) = pair.shapes().into_iter().find(|shape| shape.user_data() == tag("belt")) {
            pair.put_first(belt.id());
            pair.points_mut().for_each(|point| point.set_target_velocity([-2.0, 0.0, 0.0]));
        }
    };
    let mut world = awake().contact_modifier(belts).build()?;
    let crates = [0, 1, 2, 3, 4, 5, 6, 7].map(|lane| {
        let (z, name) = (2.0 * lane as Real, ["belt", "slab"][lane % 2]);
        let slab = |world: &mut World| {
            add(world, name, Body::fixed().position([0.0, -0.5, z]), Shape::cuboid([5.0, 0.5, 0.5]), MODIFIED)
        };
        (lane < 4).then(|| slab(&mut world));
        let (id, _) = add_crate(&mut world, "crate", [0.0, 0.1, z], PairFlags::empty());
        (lane >= 4).then(|| slab(&mut world));
        id
    });
    let lanes: &[[BodyId; 2]] = crates.as_chunks().0;
    for (steps, speed) in [(12, 0.981), (14, 2.0)] {
        run(&mut world, steps);
        for [carried, _] in lanes {
            assert_near(world.body(*carried)?.linear_velocity(), [speed, 0.0, 0.0], 0.02);
        }
    }
    for [_, left] in lanes {
        assert_near(world.body(*left)?.position().x, 0.0, 1e-5);
    }
    Ok(())
}
