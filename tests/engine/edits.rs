//! Adding, removing and editing between steps.

use carom::Error;
use carom::filter::{FilterObject, Verdict};

use crate::support::*;

#[test]
fn a_stale_handle_never_names_the_body_that_took_its_place() -> Outcome {
    let mut world = World::new();
    let old = world.add_body(ball_at([0.0; 3]).user_data(1))?;
    let old_shape = first_shape(&world, old);
    world.remove_body(old)?;
    let new = world.add_body(Body::dynamic().user_data(u64::MAX).shape(Shape::sphere(1.0).user_data(7)))?;
    assert_eq!(world.remove_body(old), Err(Error::NoSuchBody(old)));
    assert_eq!(world.remove_shape(old_shape), Err(Error::NoSuchShape(old_shape)));
    assert_eq!((world.body(new)?.user_data(), world.shape(first_shape(&world, new))?.user_data()), (u64::MAX, 7));
    Ok(())
}

#[test]
fn a_new_shape_moves_the_centre_of_mass_and_not_the_body() -> Outcome {
    let mut world = weightless();
    let id = world.add_body(
        Body::dynamic().position([1.0, 2.0, 3.0]).angular_velocity([0.0, 0.0, 1.0]).shape(Shape::sphere(0.5)),
    )?;
    let one = world.body(id)?.mass().unwrap();
    let added = world.body_mut(id)?.add_shape(Shape::sphere(0.5).position([2.0, 2.0, 0.0]))?;
    assert_near(world.body(id)?.position(), [1.0, 2.0, 3.0], 1e-6);
    assert_near(world.body(id)?.centre_of_mass(), [2.0, 3.0, 3.0], 1e-6);
    assert_near(world.body(id)?.velocity_at([1.0, 2.0, 3.0]), [0.0; 3], 1e-6);
    world.shape_mut(added)?.set_density(3000.0)?;
    assert_near(world.body(id)?.mass().unwrap(), 4.0 * one, 1e-3);
    world.remove_shape(added)?;
    assert_near(world.body(id)?.centre_of_mass(), [1.0, 2.0, 3.0], 1e-5);
    Ok(())
}

#[test]
fn a_body_can_take_each_kind_in_turn() -> Outcome {
    let mut world = World::new();
    world.add_body(floor())?;
    // While both are static, its box overlaps the floor's without making a pair.
    let id = world.add_body(Body::fixed().position([0.0, 0.01, 0.0]).shape(Shape::new(trough())))?;
    run(&mut world, 5);
    world.body_mut(id)?.set_kind(BodyKind::Dynamic)?;
    run(&mut world, 60);
    assert_near(world.body(id)?.position(), [0.0; 3], 2e-3);

    world.body_mut(id)?.set_kind(BodyKind::Kinematic)?;
    world.body_mut(id)?.set_linear_velocity([0.0, 1.0, 0.0])?;
    run(&mut world, 60);
    world.body_mut(id)?.set_kind(BodyKind::Static)?;
    run(&mut world, 60);
    assert_near(world.body(id)?.position(), [0.0, 1.0, 0.0], 3e-3);
    assert_eq!(world.body(id)?.linear_velocity(), Vec3::zeros());
    Ok(())
}

/// Rules F6, F7, F14 and F38.
#[test]
fn a_pair_pushes_only_if_it_is_kept_detected_and_solved() -> Outcome {
    let verdicts = [
        Verdict::kill(),
        Verdict::suppress(),
        PairFlags::SOLVE_CONTACT.into(),
        PairFlags::DETECT_DISCRETE_CONTACT.into(),
    ];
    for verdict in verdicts {
        let marked = move |a: &FilterObject, b: &FilterObject| {
            if a.data().words()[3] | b.data().words()[3] == 0 { PairFlags::CONTACT_DEFAULT.into() } else { verdict }
        };
        let mut world = awake().shader(marked).build()?;
        world.add_body(floor())?;
        let id =
            world.add_body(Body::dynamic().position([0.0, 0.1, 0.0]).shape(crate_shape().filter_data([0, 0, 0, 1])))?;
        run(&mut world, 4);
        assert_near(world.body(id)?.linear_velocity().y, -4.0 * G * DT, 1e-5);

        world.shape_mut(first_shape(&world, id))?.set_filter_data([0; 4])?;
        run(&mut world, 4);
        assert_eq!(world.body(id)?.linear_velocity().y < -1.0, verdict == Verdict::kill());
        world.body_mut(id)?.refilter();
        run(&mut world, 60);
        assert_near(world.body(id)?.position().y, 0.1, 1e-3);
    }
    Ok(())
}

#[test]
fn a_position_and_a_rotation_can_each_be_set_alone() -> Result<(), carom::Error> {
    let (mut world, turn) = (World::new(), rotation_about(Vec3::new(0.0, 0.0, 1.0)));
    let body = world.add_body(Body::dynamic().shape(Shape::sphere(0.5).position([1.0, 0.0, 0.0])))?;
    world.body_mut(body)?.set_position([1.0, 2.0, 3.0])?;
    world.body_mut(body)?.set_rotation(turn)?;
    assert!((world.body(body)?.position() - Vec3::new(1.0, 2.0, 3.0)).norm() < 1e-5);
    world.body_mut(body)?.set_position([4.0, 0.0, 0.0])?;
    assert!((world.body(body)?.rotation().coords - turn.coords).norm() < 1e-6);
    Ok(())
}

#[test]
fn mass_and_substeps_can_be_changed_in_use() -> Outcome {
    let mut world = World::new();
    let body = world.add_body(Body::dynamic().shape(Shape::cuboid([0.5; 3])))?;
    world.body_mut(body)?.set_mass_properties(carom::MassProperties::new(
        2.0,
        [0.0; 3],
        carom::math::Mat3::identity(),
    ))?;
    world.body_mut(body)?.apply_angular_impulse([3.0, 0.0, 0.0])?;
    assert_near(world.body(body)?.angular_velocity(), [3.0, 0.0, 0.0], 1e-6);
    world.body_mut(body)?.use_densities()?;
    assert_near(world.body(body)?.mass().unwrap(), 1000.0, 1e-3);
    // In one substep a body falls g Δt², and in many, half of that.
    world.set_substeps(1)?;
    world.step(1.0)?;
    assert_near(world.body(body)?.position().y, -G, 1e-5);
    Ok(())
}
