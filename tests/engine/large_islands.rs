//! Islands too large or too dense for the direct solver, whose substeps are cut shorter instead.

use crate::support::*;

/// 1,226 cubes of 1 kg in a stepped pyramid, under a box.
fn loaded_pile(mut world: World, load: Real) -> Result<World, carom::Error> {
    world.add_body(floor())?;
    for (level, side) in (0..12).map(|level| (level as Real, 15 - level)) {
        for at in 0..side * side {
            let [x, z] = [at / side, at % side].map(|count| 0.205 * (count as Real + 0.5 * level - 7.0));
            let cube = Body::dynamic().position([x, 0.1 + 0.2 * level, z]).mass(1.0);
            world.add_body(cube.shape(Shape::cuboid([0.1; 3])))?;
        }
    }
    world.add_body(Body::dynamic().position([0.0, 2.7, 0.0]).mass(load).shape(Shape::cuboid([0.3; 3])))?;
    Ok(world)
}

/// Bodies in a grid of 4 by 4, each turned at random, that fall down a shaft.
fn shaft(shape: &Shape, pitch: Real, count: u32) -> Result<World, carom::Error> {
    seeded_shaft(shape, pitch, count, 1)
}

fn seeded_shaft(shape: &Shape, pitch: Real, count: u32, seed: u64) -> Result<World, carom::Error> {
    let (mut world, mut random) = (World::new(), fastrand::Rng::with_seed(seed));
    world.add_body(floor())?;
    for inward in [Vec3::x(), -Vec3::x(), Vec3::z(), -Vec3::z()] {
        world.add_body(Body::fixed().position(inward * -2.1 * pitch).shape(Shape::plane(inward)))?;
    }
    for at in 0..count {
        let place = Vec3::new((at % 4) as Real - 1.5, 0.6 + (at / 16) as Real, (at / 4 % 4) as Real - 1.5);
        let body = Body::dynamic().position((place + random_vector(&mut random) * 0.02) * pitch);
        world.add_body(body.rotation(rotation_about(random_vector(&mut random) * 3.0)).shape(shape.clone()))?;
    }
    Ok(world)
}

#[test]
fn a_pile_of_over_a_thousand_cubes_bears_any_load_and_sleeps() -> Outcome {
    for load in [1000.0, 10_000.0] {
        let mut world = loaded_pile(World::new(), load)?;
        let start: Vec<Vec3> = world.bodies().map(|body| body.position()).collect();
        let first = run(&mut world, 1).solver;
        assert_eq!((first.refined_bodies, first.capped_islands), (1227, 0));
        assert!((0..120).any(|_| run(&mut world, 1).solver.bodies == 0));
        assert_near(
            greatest(world.bodies().zip(&start).map(|(body, start)| (body.position() - start).norm())),
            0.0,
            2e-3,
        );
    }
    Ok(())
}

/// With the settings' own substeps, the lowest would sink in by a third of their size.
#[test]
fn a_deep_heap_of_small_bodies_keeps_to_its_tolerance() -> Outcome {
    let kinds = [(Shape::sphere(0.008), 0.018, 0.016, 400), (Shape::cylinder(0.012, 0.001), 0.026, 0.002, 160)];
    for (shape, pitch, thickness, count) in kinds {
        let mut world = shaft(&shape, pitch, count)?;
        let summary =
            (0..150).map(|_| run(&mut world, 1)).filter(|own| own.solver.bodies > 0).last().unwrap_or_default();
        assert!(summary.solver.refined_bodies > 64 && summary.solver.capped_islands == 0, "{summary:?}");
        assert!(summary.worst_overlap < 0.3 * thickness, "{summary:?}");
    }
    Ok(())
}

#[test]
fn an_island_goes_back_to_its_own_substeps_when_its_load_is_gone() -> Outcome {
    let mut world = loaded_pile(awake().build()?, 1000.0)?;
    assert!(run(&mut world, 5).solver.refined_bodies > 0);
    let load = world.bodies().last().unwrap().id();
    world.remove_body(load)?;
    assert_eq!(run(&mut world, 150).solver.refined_bodies, 0);
    assert!(top_speed(&world) < 0.02);
    Ok(())
}

#[test]
fn a_refined_island_gives_the_same_bits_on_any_threads_and_lanes_and_through_a_save() -> Outcome {
    let mut world = loaded_pile(World::new(), 300.0)?;
    assert!(run(&mut world, 3).solver.refined_bodies > 0);
    assert_goes_on_alike(&mut world, 5)
}

/// Dead impacts in a crowd would go on without end, and each has all of a body's neighbours swept again.
#[test]
fn dice_that_are_poured_cost_sweeps_in_proportion_to_their_number() -> Outcome {
    let mut world = shaft(&Shape::cuboid([0.008; 3]), 0.029, 320)?;
    let most = (0..30).map(|_| run(&mut world, 1).ccd.sweeps).max().unwrap();
    assert!(most < 50 * 320, "{most} sweeps in a step");
    assert!(world.bodies().skip(5).all(|die| die.position().y > 0.005 && die.position().xz().amax() < 0.056));
    Ok(())
}

/// The reference is the same pour in steps so short that no body covers its own width in one. Dice jam in the shaft by chance,
/// which moves one pour's height by 5%, so it is the mean of four.
#[test]
fn a_dense_stream_lands_on_time_and_is_not_pressed_together() -> Outcome {
    for (shape, pitch) in [(Shape::cuboid([0.008; 3]), 0.029), (Shape::sphere(0.008), 0.024)] {
        let heights = |parts: u32, seed: u64| -> Result<Vec<Real>, carom::Error> {
            let (mut world, mut heights) = (seeded_shaft(&shape, pitch, 640, seed)?, Vec::new());
            for _ in 0..36 {
                (0..parts).try_for_each(|_| world.step(DT / parts as Real).map(drop))?;
                heights.push(world.bodies().skip(5).map(|body| body.position().y).sum::<Real>() / 640.0);
            }
            Ok(heights)
        };
        let references = (1..=4).map(|seed| heights(8, seed)).collect::<Result<Vec<_>, _>>()?;
        for (step, own) in heights(1, 1)?.into_iter().enumerate() {
            let reference = references.iter().map(|pour| pour[step]).sum::<Real>() / 4.0;
            assert!((own / reference - 1.0).abs() < 0.1, "step {step}: {own} m for {reference} m");
        }
    }
    Ok(())
}

#[test]
fn a_landing_stream_gives_the_same_bits_on_any_threads_and_through_a_save() -> Outcome {
    let mut world = shaft(&Shape::cuboid([0.008; 3]), 0.029, 320)?;
    run(&mut world, 14);
    let mut other = World::builder().threads(3).load(&world.save()?).build()?;
    assert!(run(&mut world, 12).solver.refined_bodies > 0);
    run(&mut other, 12);
    assert!(state_bits(&other) == state_bits(&world));
    Ok(())
}
