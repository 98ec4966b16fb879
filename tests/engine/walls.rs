//! Dry walls of too many bricks to solve directly. Rigid bricks that are laid level have no cause to move.

use crate::support::*;

/// About 1,100 bricks in a bond, laid course by course. Each course is one brick shorter, and no brick is laid quite true.
fn lay_wall(world: &mut World, [length, height, depth]: [Real; 3], courses: usize) -> Outcome {
    let (mut random, base) = (fastrand::Rng::with_seed(21), 1100 / courses + courses / 2 + 1);
    world.add_body(floor())?;
    for (course, place) in (0..courses).flat_map(|course| (0..base - course).map(move |place| (course, place))) {
        let along = 1.02 * length * (place as Real + 0.5 * course as Real);
        let position = [along, height * (course as Real + 0.5), 0.004 * depth * (random.f32() - 0.5)];
        world.add_body(
            Body::dynamic().position(position).shape(Shape::cuboid([length, height, depth].map(|own| 0.5 * own))),
        )?;
    }
    Ok(())
}

/// Checks that after some seconds no brick has strayed by 3% of the wall's depth, and that all have come to rest.
fn assert_stands(brick: [Real; 3], courses: usize, seconds: usize) -> Outcome {
    let mut world = awake().build()?;
    lay_wall(&mut world, brick, courses)?;
    run(&mut world, 60 * seconds);
    let (aside, speed) = (greatest(world.bodies().map(|body| body.position().z.abs())), top_speed(&world));
    assert!(aside < 0.03 * brick[2] && speed < 0.02, "{courses} courses of {brick:?}: {aside} m aside, at {speed} m/s");
    Ok(())
}

#[test]
fn a_low_wall_does_not_flutter() -> Outcome {
    [([0.25; 3], 8), ([4.0, 2.0, 2.0], 10), ([2.0; 3], 20)]
        .into_iter()
        .try_for_each(|(brick, courses)| assert_stands(brick, courses, 8))
}

#[test]
fn a_tall_wall_does_not_buckle() -> Outcome {
    [([0.2, 0.065, 0.1], 30), ([0.5; 3], 30)]
        .into_iter()
        .try_for_each(|(brick, courses)| assert_stands(brick, courses, 8))
}

#[test]
fn a_tall_wall_falls_asleep() -> Outcome {
    let mut world = World::new();
    lay_wall(&mut world, [0.4, 0.2, 0.2], 25)?;
    assert_eq!(run(&mut world, 480).solver.bodies, 0);
    assert!(greatest(world.bodies().map(|body| body.position().z.abs())) < 0.006);
    Ok(())
}

#[test]
fn a_tall_wall_goes_on_alike_after_it_is_saved() -> Outcome {
    let mut world = awake().build()?;
    lay_wall(&mut world, [0.5; 3], 30)?;
    assert!(run(&mut world, 20).solver.refined_bodies > 0);
    assert_goes_on_alike(&mut world, 10)
}
