//! Touch and trigger events.

use carom::Error;
use carom::events::{EntryFlags, ReportFlags, TriggerFlags};
use carom::filter::FilterObject;

use crate::story::*;
use crate::support::*;

/// Rules F22, F23, F24, F36, R9, R10 and R14.
#[test]
fn a_touch_is_found_persists_and_is_lost() -> Outcome {
    let (mut world, id, _) = resting(awake(), TOUCHES);
    assert_eq!(story(&mut world, 2), ["floor+crate found", "floor+crate persists"]);
    world.body_mut(id)?.set_pose([50.0, 0.1, 0.0], UPRIGHT)?;
    assert_eq!(story(&mut world, 1), ["floor+crate persists"]);
    world.body_mut(id)?.set_pose([0.0, 1.0, 0.0], UPRIGHT)?;
    assert_eq!(story(&mut world, 3), ["floor+crate lost"]);
    Ok(())
}

/// Rules F30 and R8.
#[test]
fn every_solid_touches_in_just_the_steps_that_start_within_the_offsets() -> Outcome {
    for (name, solid, height) in solids() {
        let mut world = weightless();
        add(&mut world, "floor", Body::fixed(), Shape::new(flat_mesh(6, 0.3)), PairFlags::empty());
        let (id, _) = add(
            &mut world,
            "probe",
            Body::dynamic().position([0.0, height + 0.0555, 0.0]),
            solid.contact_offset(0.02),
            TOUCHES,
        );
        for step in 0..80 {
            world.body_mut(id)?.set_linear_velocity([0.01, if step < 30 { -0.06 } else { 0.06 }, 0.0])?;
            let near = world.body(id)?.position().y - height < 0.04;
            let touching = story(&mut world, 1).iter().any(|line| !line.ends_with("lost"));
            assert_eq!(touching, near, "a {name} in step {step}");
        }
    }
    Ok(())
}

/// Rules F20 and F38.
#[test]
fn an_unsolved_pair_reports_its_points_with_no_impulse() {
    let ghostly = |_: &FilterObject, _: &FilterObject| (PairFlags::DETECT_DISCRETE_CONTACT | FORCES).into();
    let (mut world, id, _) = resting(awake().shader(ghostly), PairFlags::empty());
    run(&mut world, 5);
    assert!(entry_of(&world, id).points().all(|point| point.impulse() == Vec3::zeros() && point.separation() < -0.02));
    assert_eq!(entry_of(&world, id).points().len(), 4);
}

/// Rules F42 and R9.
#[test]
fn a_flag_that_is_turned_on_replays_nothing() -> Outcome {
    let (mut world, id, shape) = resting(awake(), PairFlags::empty());
    run(&mut world, 2);
    world.shape_mut(shape)?.set_notify(TOUCHES)?;
    assert_eq!(story(&mut world, 5), SILENCE);
    world.body_mut(id)?.reset_filtering();
    assert_eq!(story(&mut world, 2), ["floor+crate lost", "floor+crate found", "floor+crate persists"]);
    Ok(())
}

/// Rules F41 and R11, and pitfall 7.
#[test]
fn sleep_is_not_separation() -> Outcome {
    let (mut world, id, _) = resting(World::builder(), TOUCHES);
    add_zone(&mut world);
    let mut settling = story(&mut world, 60);
    settling.dedup();
    assert_eq!(settling, ["crate enters zone", "floor+crate found", "floor+crate persists"]);
    assert_eq!(story(&mut world, 300), SILENCE);
    world.body_mut(id)?.wake();
    assert_eq!(story(&mut world, 2), ["floor+crate persists"; 2]);
    Ok(())
}

/// Rules F43, R6 and R13, and pitfall 5.
#[test]
fn removal_ends_a_touch_and_says_whose_it_was() -> Outcome {
    for steps_before in [1, 10, 100] {
        let (mut world, old, _) = resting(World::builder(), FORCES);
        add_zone(&mut world);
        run(&mut world, steps_before);
        world.remove_body(old)?;
        let (new, _) = add_crate(&mut world, "heir", [9.0, 0.1, 0.0], FOUND);
        assert_eq!(story(&mut world, 1), ["crate leaves zone", "floor+crate lost", "floor+heir found"]);
        let (report, crossing) = (report_of(&world, old), world.events().triggers_of(old).next().unwrap());
        assert_eq!((report.flags(), report.bodies()[0].user_data()), (ReportFlags::REMOVED_ACTOR_0, tag("crate")));
        assert_eq!(entry_of(&world, old).flags(), EntryFlags::REMOVED_SHAPE_0 | EntryFlags::ACTOR_PAIR_LOST_TOUCH);
        assert_eq!((crossing.flags(), crossing.other_body().id()), (TriggerFlags::REMOVED_SHAPE_OTHER, old));
        assert!(report_of(&world, new).flags().is_empty());
    }
    Ok(())
}

/// Rule F49.
#[test]
fn a_trigger_of_any_convex_shape_senses_overlap_without_offsets_and_pushes_nothing() -> Outcome {
    let half_space = ("plane", Shape::plane([0.0, -1.0, 0.0]), 0.0);
    for (name, trigger, depth) in solids().into_iter().filter(|(name, ..)| *name != "convex mesh").chain([half_space]) {
        let mut world = weightless();
        add(&mut world, "zone", Body::fixed().position([0.0, depth, 0.0]), trigger.trigger(true), PairFlags::empty());
        let rising = Body::dynamic().position([0.0, -0.125, 0.0]).linear_velocity([0.0, 0.6, 0.0]);
        let (id, _) = add(&mut world, "ball", rising, Shape::sphere(0.1), FORCES);
        assert_eq!(story(&mut world, 3), SILENCE, "{name}");
        assert_eq!(story(&mut world, 1), ["ball enters zone"], "{name}");
        assert_eq!(story(&mut world, 90).len(), usize::from(name != "plane"));
        assert_eq!(world.body(id)?.linear_velocity(), Vec3::new(0.0, 0.6, 0.0));
    }
    let mesh = Body::fixed().shape(Shape::new(flat_mesh(1, 1.0)).trigger(true));
    assert_eq!(World::new().add_body(mesh), Err(Error::MeshTrigger));
    Ok(())
}

/// Rule F49.
#[test]
fn a_moving_trigger_senses_triangles_from_behind_and_the_pieces_of_a_solid_mesh() {
    for (body, shape) in [(Body::fixed(), flat_mesh(4, 1.0)), (Body::dynamic(), trough())] {
        let mut world = weightless();
        add(&mut world, "mesh", body, Shape::new(shape), PairFlags::empty());
        let rising = Body::kinematic().position([0.1, -0.125, 0.2]).linear_velocity([0.0, 0.6, 0.0]);
        add(&mut world, "aura", rising, Shape::sphere(0.1).trigger(true), PairFlags::empty());
        assert_eq!(story(&mut world, 3), SILENCE);
        assert_eq!(story(&mut world, 1), ["mesh enters aura"]);
        assert_eq!(story(&mut world, 60), ["mesh leaves aura"]);
    }
}

/// Rule F14.
#[test]
fn a_shape_that_becomes_a_trigger_ends_its_contact_and_begins_an_overlap() -> Outcome {
    let (mut world, _, shape) = resting(awake(), ENDS);
    run(&mut world, 30);
    world.shape_mut(shape)?.set_trigger(true)?;
    assert_eq!(story(&mut world, 3), ["floor enters crate", "floor+crate lost"]);
    world.shape_mut(shape)?.set_trigger(false)?;
    assert_eq!(story(&mut world, 3), ["floor leaves crate", "floor+crate found"]);
    Ok(())
}
