//! Dry walls of too many bricks to solve directly. Rigid bricks that are laid level have no cause to move.

use crate::support::*;

/// About 1,100 bricks in a bond, laid course by course. Each course is one brick shorter, and no brick is laid quite true.
fn lay_wall(world: &mut World, brick: [Real; 3], courses: usize) -> Outcome {
    lay_wall_of(world, brick, courses, Rotation::identity())
}

/// The same, with each brick's shape turned in its body's frame, and the body turned back.
fn lay_wall_of(world: &mut World, [length, height, depth]: [Real; 3], courses: usize, turn: Rotation) -> Outcome {
    let (mut random, base) = (fastrand::Rng::with_seed(21), 1100 / courses + courses / 2 + 1);
    world.add_body(floor())?;
    for (course, place) in (0..courses).flat_map(|course| (0..base - course).map(move |place| (course, place))) {
        let along = 1.02 * length * (place as Real + 0.5 * course as Real);
        let position = [along, height * (course as Real + 0.5), 0.004 * depth * (random.f32() - 0.5)];
        let shape = Shape::cuboid([length, height, depth].map(|own| 0.5 * own)).rotation(turn);
        world.add_body(Body::dynamic().position(position).rotation(turn.inverse()).shape(shape))?;
    }
    Ok(())
}

/// Checks that after some seconds no brick has strayed by 3% of the wall's depth, and that all have come to rest.
fn assert_stands(brick: [Real; 3], courses: usize, seconds: usize) -> Outcome {
    let mut world = awake().build()?;
    lay_wall(&mut world, brick, courses)?;
    assert_stays(&mut world, brick, courses, seconds)
}

fn assert_stays(world: &mut World, brick: [Real; 3], courses: usize, seconds: usize) -> Outcome {
    run(world, 60 * seconds);
    let (aside, speed) = (greatest(world.bodies().map(|body| body.position().z.abs())), top_speed(world));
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
fn a_wall_stands_along_a_slope() -> Outcome {
    for (brick, courses, slope) in [([0.25; 3], 8, 0.35), ([0.5; 3], 25, 0.2)] {
        let mut world = awake().gravity(rotation_about(Vec3::z() * slope) * Vec3::new(0.0, -9.81, 0.0)).build()?;
        lay_wall(&mut world, brick, courses)?;
        assert_stays(&mut world, brick, courses, 6)?;
    }
    Ok(())
}

#[test]
fn a_tall_wall_stands_whichever_way_its_bodies_axes_lie() -> Outcome {
    let mut world = awake().build()?;
    lay_wall_of(&mut world, [0.5; 3], 30, rotation_about(Vec3::x() * 0.7))?;
    assert_stays(&mut world, [0.5; 3], 30, 8)
}

#[test]
fn a_tall_wall_stands_beside_a_larger_heap() -> Outcome {
    let (mut world, mut random) = (awake().build()?, fastrand::Rng::with_seed(21));
    lay_wall(&mut world, [0.5; 3], 30)?;
    let bricks = Vec::from_iter(world.bodies().map(|body| body.id()));
    // The heap fills a bin, of which the wall's first brick is a part.
    for (position, half) in [
        ([-6.5, 1.0, 0.0], [0.2, 2.0, 4.0]),
        ([0.0, 1.0, 2.3], [0.2, 2.0, 2.0]),
        ([0.0, 1.0, -2.3], [0.2, 2.0, 2.0]),
        ([-3.0, 1.0, 3.3], [4.0, 2.0, 0.2]),
        ([-3.0, 1.0, -3.3], [4.0, 2.0, 0.2]),
    ] {
        world.add_body(Body::fixed().position(position).shape(Shape::cuboid(half)))?;
    }
    for index in 0..19 * 19 * 5 {
        let cell = Vec3::new((index % 19) as Real, (index / 361) as Real, (index / 19 % 19) as Real);
        let position = Vec3::new(-6.0, 0.2, -2.8) + cell * 0.31 + Vec3::from_fn(|_, _| 0.01 * random.f32());
        let turn = rotation_about(Vec3::from_fn(|_, _| 3.0 * random.f32()));
        world.add_body(Body::dynamic().position(position).rotation(turn).shape(Shape::sphere(0.15)).mass(20.0))?;
    }
    let solver = run(&mut world, 420).solver;
    let aside = greatest(
        bricks
            .iter()
            .filter_map(|&id| world.body(id).ok())
            .map(|brick| brick.position())
            .filter(|position| position.y > 1.0)
            .map(|position| position.z.abs()),
    );
    assert!(aside < 0.015 && solver.refined_bodies > 2000, "{aside} m aside, with {solver:?}");
    Ok(())
}

/// Friction holds each brick where it lies while the floor speeds up at 0.3 g.
#[test]
fn a_bonded_stack_keeps_its_shape_when_it_is_carried() -> Outcome {
    let mut world = awake().gravity([3.0, -9.81, 0.0]).build()?;
    world.add_body(floor())?;
    let places = (0..4).flat_map(|course| (0..4 - course).map(move |place| (course as Real, place as Real)));
    let starts =
        Vec::from_iter(places.map(|(course, place)| Vec3::new(1.02 * (place + 0.5 * course), course + 0.5, 0.0)));
    let mut bricks = Vec::new();
    for &start in &starts {
        bricks.push(world.add_body(Body::dynamic().position(start).shape(Shape::cuboid([0.5; 3])))?);
    }
    run(&mut world, 180);
    for (&brick, start) in bricks.iter().zip(starts) {
        let shift = (world.body(brick)?.position() - start).norm();
        assert!(shift < 0.01 * (start.y + 0.5), "the brick at {start:?} has moved {shift} m");
    }
    Ok(())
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

/// The rods press on one course only, which braces nothing. The wall leans from them as a column of stiff springs does.
#[test]
fn a_tall_wall_stands_with_rods_leant_against_it() -> Outcome {
    let (mut world, brick) = (awake().build()?, [0.2, 0.065, 0.1]);
    lay_wall(&mut world, brick, 30)?;
    let bricks: Vec<_> = world.bodies().map(|body| body.id()).collect();
    let (height, lean) = (15.5 * brick[1], rotation_about(Vec3::x() * -0.35));
    let axis = lean * Vec3::y();
    let half = 0.5 * (height - 0.01) / axis.y;
    for place in 0..37 {
        let tip = Vec3::new(1.02 * brick[0] * (place as Real + 7.5), height, 0.5 * brick[2] + 0.0103);
        world.add_body(
            Body::dynamic().position(tip - axis * half).rotation(lean).mass(1.3).shape(Shape::capsule(0.01, half)),
        )?;
    }
    run(&mut world, 300);
    let aside = greatest(bricks.iter().map(|&id| world.body(id).unwrap().position().z.abs()));
    assert!(aside < 0.05 * brick[2], "it has leant by {aside} m");
    Ok(())
}
