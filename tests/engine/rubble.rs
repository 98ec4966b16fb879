//! Small islands that are falling apart, which take shorter substeps in place of the direct solver.

use crate::support::*;

const HEIGHT: Real = 0.015;

/// Twelve layers of three wooden blocks, from the bottom up. The middle ones are thinner by `play`.
fn tower(world: &mut World, play: Real) -> Result<Vec<BodyId>, carom::Error> {
    world.add_body(floor())?;
    let blocks = (0..36).map(|at| {
        let (layer, place) = ((at / 3) as Real, (at % 3) as Real - 1.0);
        let turn = rotation_about(Vec3::y() * ((at / 3 % 2) as Real * std::f32::consts::FRAC_PI_2));
        let half_height = 0.5 * if place == 0.0 { HEIGHT - play } else { HEIGHT };
        let block = Body::dynamic().position(turn * Vec3::new(0.0, layer * HEIGHT + half_height, place * 0.0255));
        world.add_body(block.rotation(turn).shape(Shape::cuboid([0.0375, half_height, 0.0125]).density(600.0)))
    });
    blocks.collect()
}

fn struck_tower() -> Result<World, carom::Error> {
    let mut world = World::new();
    tower(&mut world, 0.0)?;
    let ball = Body::dynamic().position([-0.2, 0.04, 0.005]).linear_velocity([1.5, 0.0, 0.0]);
    // A ball that rolled on for good could keep the blocks that it touches awake.
    let steel = world.add_material(Material::default().rolling_resistance(1e-4))?;
    world.add_body(
        ball.angular_velocity([0.0, 0.0, -37.5]).shape(Shape::sphere(0.04).density(7800.0).material(steel)),
    )?;
    Ok(world)
}

#[test]
fn a_tower_that_is_knocked_over_gains_no_energy_and_comes_to_rest_on_the_floor() -> Outcome {
    let mut world = struck_tower()?;
    let (start, mut refined_steps) = (energy(&world), 0);
    for _ in 0..300 {
        refined_steps += usize::from(world.step(DT)?.solver.refined_bodies > 0);
        assert!(energy(&world) < 1.001 * start);
    }
    assert!(refined_steps > 20, "{refined_steps}");
    let blocks = || world.bodies().skip(1).take(36);
    assert!(blocks().all(|block| block.is_sleeping() && block.position().y > 0.495 * HEIGHT));
    assert!(greatest(blocks().map(|block| block.position().y)) < 8.0 * HEIGHT);
    Ok(())
}

#[test]
fn it_gives_the_same_bits_on_any_threads_and_through_a_save() -> Outcome {
    let mut world = struck_tower()?;
    assert!(run(&mut world, 15).solver.refined_bodies > 0);
    let mut other = World::builder().threads(3).load(&world.save()?).build()?;
    run(&mut world, 60);
    run(&mut other, 60);
    assert!(state_bits(&other) == state_bits(&world));
    Ok(())
}

#[test]
fn a_tower_stands_while_a_loose_block_is_pushed_out_of_it() -> Outcome {
    for speed in [0.05, 0.3] {
        let mut world = World::new();
        let blocks = tower(&mut world, 3e-4)?;
        let finger = Body::kinematic().position([-0.08, 2.5 * HEIGHT, 0.0]).linear_velocity([speed, 0.0, 0.0]);
        world.add_body(finger.shape(Shape::cuboid([0.04, 0.004, 0.004])))?;
        let top = world.body(blocks[35])?.position();
        run(&mut world, (0.03 / (speed * DT)) as usize);
        assert!(world.body(blocks[7])?.position().x > 0.02);
        assert_near(world.body(blocks[35])?.position(), top.into(), 3e-4);
    }
    Ok(())
}

#[test]
fn a_chain_stays_closed_while_its_load_goes_through_a_wall() -> Outcome {
    let mut world = World::new();
    world.add_body(floor())?;
    let place = |along: Real| Vec3::new(-0.8 * along, 4.7 - 0.6 * along, 0.0);
    let (mut last, mut joints) = (world.add_body(Body::fixed().position(place(0.0)))?, Vec::new());
    for link in 0..=10 {
        let (mass, radius) = if link < 10 { (2.0, 0.15) } else { (500.0, 0.2) };
        let along = 0.4 * link as Real;
        let own =
            world.add_body(Body::dynamic().position(place(along + 0.2)).mass(mass).shape(Shape::sphere(radius)))?;
        joints.push(world.add_joint(Joint::spherical(last, own).anchor(place(along)))?);
        last = own;
    }
    for (row, column) in (0..5).flat_map(|row| (row..6).map(move |column| (row as Real, column as Real))) {
        let brick = Body::dynamic().position([0.6, 0.1 + 0.2 * row, 0.405 * (column - 2.5 - 0.5 * row)]);
        world.add_body(brick.shape(Shape::cuboid([0.1, 0.1, 0.2]).density(1800.0)))?;
    }
    let (start, mut most_refined) = (energy(&world), 0);
    for _ in 0..120 {
        most_refined = world.step(DT)?.solver.refined_bodies.max(most_refined);
        assert!(greatest(joints.iter().map(|&joint| joint_gap(&world, joint))) < 1e-3);
        assert!(energy(&world) < 1.005 * start);
    }
    assert!(most_refined > 20, "{most_refined}");
    Ok(())
}

#[test]
fn a_loaded_stack_that_is_carried_along_is_no_rubble_once_it_has_settled() -> Outcome {
    let (mut world, velocity) = (World::new(), [2.0, 0.0, 0.0]);
    let platform = Body::kinematic().position([0.0, -0.1, 0.0]).linear_velocity(velocity);
    world.add_body(platform.shape(Shape::cuboid([1.0, 0.1, 1.0])))?;
    let cube =
        |height: Real, mass| Body::dynamic().position([0.0, height, 0.0]).mass(mass).shape(Shape::cuboid([0.05; 3]));
    for level in 0..8 {
        world.add_body(cube(0.05 + 0.1 * level as Real, 1.0).linear_velocity(velocity))?;
    }
    let load = world.add_body(cube(0.87, 1500.0).linear_velocity(velocity))?;
    assert_eq!(run(&mut world, 120).solver.direct_bodies, 9);
    assert_near(world.body(load)?.position().y, 0.85, 2e-4);
    Ok(())
}
