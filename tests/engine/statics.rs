//! A structure whose loads balance stays exactly where it is, and moves as soon as they do not.

use crate::rigid_loads::{cube, forces};
use crate::support::*;

/// A heavy cube on a light one on a floor, which has had time to settle. The floor is first.
fn loaded(friction: Real) -> Result<(World, [BodyId; 3]), carom::Error> {
    let mut world = awake().build()?;
    world.set_material(world.default_material(), Material::new().friction(friction))?;
    let ids = [
        world.add_body(floor())?,
        world.add_body(cube([0.0, 0.25, 0.0], 0.5, 1.0))?,
        world.add_body(cube([0.02, 0.75, 0.0], 0.5, 99.0))?,
    ];
    run(&mut world, 30);
    Ok((world, ids))
}

#[test]
fn a_stack_keeps_its_bits_and_reports_its_weight_in_a_step_of_any_length() -> Outcome {
    let (mut world, [ground, light, _]) = loaded(0.5)?;
    let before = state_bits(&world);
    run(&mut world, 600);
    assert!(state_bits(&world) == before && top_speed(&world) == 0.0);
    for share in [1.0, 0.1, 3.0] {
        world.step(share * DT)?;
        assert_near(forces(&world, light, ground)[0] / share, [0.0, 100.0 * G, 0.0], 1e-5 * 100.0 * G);
    }
    assert_goes_on_alike(&mut world, 5)
}

#[test]
fn its_reports_follow_a_load_that_grows_very_slowly() -> Outcome {
    let (mut world, [ground, light, heavy]) = loaded(0.5)?;
    for step in 0..600 {
        let push = Vec3::new(1e-3, -1e-3, 0.0) * step as Real;
        world.body_mut(heavy)?.add_force(push)?;
        run(&mut world, 1);
        assert_near(forces(&world, light, ground)[0], [-push.x, 100.0 * G - push.y, 0.0], 1e-5 * 100.0 * G);
    }
    Ok(())
}

#[test]
fn it_slides_once_friction_is_too_low_for_its_load() -> Outcome {
    let (mut world, [.., heavy]) = loaded(0.5)?;
    let push = |world: &mut World| {
        (0..30)
            .try_for_each(|_| world.body_mut(heavy)?.add_force([0.1 * 99.0 * G, 0.0, 0.0]).map(|()| _ = run(world, 1)))
    };
    push(&mut world)?;
    assert_eq!(top_speed(&world), 0.0);
    world.set_material(world.default_material(), Material::new().friction(0.09))?;
    push(&mut world)?;
    assert_near(world.body(heavy)?.linear_velocity().x, 0.01 * G * 30.0 * DT, 2e-3);
    Ok(())
}

#[test]
fn without_friction_the_slowest_glide_goes_on() -> Outcome {
    let (mut world, [.., heavy]) = loaded(0.0)?;
    let (start, speed) = (world.body(heavy)?.position().z, 2e-5);
    world.body_mut(heavy)?.set_linear_velocity([0.0, 0.0, speed])?;
    run(&mut world, 120);
    // A normal that is off by its rounding is a slope, down which the cube goes this far.
    let drift = 0.5 * (2.0 * Real::EPSILON * G) * (120.0 * DT) * (120.0 * DT);
    assert_near(world.body(heavy)?.position().z - start, speed * 120.0 * DT, drift);
    Ok(())
}

#[test]
fn it_goes_with_a_floor_that_starts_to_move_however_slowly() -> Outcome {
    let mut world = awake().build()?;
    let belt = world.add_body(Body::kinematic().position([0.0, -0.5, 0.0]).shape(Shape::cuboid([5.0, 0.5, 5.0])))?;
    world.add_body(cube([0.0, 0.25, 0.0], 0.5, 1.0))?;
    let heavy = world.add_body(cube([0.0, 0.75, 0.0], 0.5, 99.0))?;
    run(&mut world, 30);
    assert_eq!(top_speed(&world), 0.0);
    world.body_mut(belt)?.set_linear_velocity([1e-4, 0.0, 0.0])?;
    run(&mut world, 120);
    assert_near(world.body(heavy)?.position().x, 1e-4 * 120.0 * DT, 2e-5);
    Ok(())
}

#[test]
fn a_welded_beam_bears_its_weight_and_falls_when_it_is_let_go() -> Outcome {
    let mut world = awake().build()?;
    let (wall, beam) = (world.add_body(Body::fixed())?, world.add_body(cube([1.0, 0.0, 0.0], 0.5, 3.0))?);
    let weld = world.add_joint(Joint::fixed(wall, beam).anchor([0.0; 3]))?;
    run(&mut world, 30);
    assert_eq!(top_speed(&world), 0.0);
    assert_near(world.joint(weld)?.force().norm(), 3.0 * G, 1e-3);
    assert_near(world.joint(weld)?.torque().norm(), 3.0 * G, 1e-3);
    world.joint_mut(weld)?.set_enabled(false);
    run(&mut world, 1);
    assert_near(world.body(beam)?.linear_velocity(), [0.0, -G * DT, 0.0], 1e-5);
    Ok(())
}
