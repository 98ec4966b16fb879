//! Bodies that start inside each other, and joints that are torn open, come right without gaining speed. Rule M25.

use crate::support::*;

#[test]
fn crates_that_start_in_one_place_part_without_a_throw() -> Outcome {
    for (count, most) in [(2, 0.01), (30, 0.05), (150, 0.05)] {
        let (mut world, mut random) = (weightless(), fastrand::Rng::with_seed(count));
        for _ in 0..count {
            let place = random_vector(&mut random) * 0.05;
            world.add_body(Body::dynamic().position(place).shape(Shape::cuboid([0.25; 3])))?;
        }
        let fastest = greatest((0..300).map(|_| (run(&mut world, 1), top_speed(&world)).1));
        let overlap = run(&mut world, 1).worst_overlap;
        assert!(fastest < most && overlap < 0.005, "{count} crates: {fastest} m/s, and {overlap} m is left");
    }
    Ok(())
}

#[test]
fn a_chain_follows_its_teleported_anchor_without_a_throw() -> Outcome {
    for links in [1, 10, 100] {
        let mut world = weightless();
        let hook = world.add_body(Body::kinematic())?;
        let mut last = hook;
        for link in 0..links {
            let body = world.add_body(ball_at([0.0, -0.5 - link as Real, 0.0]))?;
            world.add_joint(Joint::spherical(last, body).anchor([0.0, -link as Real, 0.0]))?;
            last = body;
        }
        run(&mut world, 5);
        world.body_mut(hook)?.set_position([5.0, 0.0, 0.0])?;
        let fastest = greatest((0..120).map(|_| (run(&mut world, 1), top_speed(&world)).1));
        let gap = greatest(world.joints().map(|joint| joint_gap(&world, joint.id())));
        assert!(fastest < 0.05 && gap < 0.005, "{links} links: {fastest} m/s, and {gap} m is left");
    }
    Ok(())
}

#[test]
fn the_summary_gives_the_errors_that_are_left() -> Outcome {
    let mut world = weightless();
    world.add_body(floor())?;
    let sunk = world.add_body(Body::dynamic().position([0.0, 0.5, 0.0]).shape(Shape::cuboid([1.0; 3])))?;
    let (hook, bob) = (world.add_body(Body::fixed())?, world.add_body(ball_at([9.0, 9.0, 0.0]))?);
    let joint = world.add_joint(Joint::spherical(hook, bob).anchor([9.0, 9.0, 0.0]))?;
    world.body_mut(bob)?.set_position([19.0, 9.0, 0.0])?;
    let summary = run(&mut world, 1);
    assert!(summary.worst_overlap > 0.4 && summary.worst_joint_gap > 1.0);
    assert_near(summary.worst_overlap, 1.0 - world.body(sunk)?.position().y, 1e-3);
    assert_near(summary.worst_joint_gap, joint_gap(&world, joint), 1e-3);
    let summary = run(&mut world, 60);
    assert!(summary.worst_overlap < 1e-3 && summary.worst_joint_gap < 1e-3);
    Ok(())
}

#[test]
fn an_island_with_more_trouble_than_its_size_allows_is_counted() -> Outcome {
    let mut world = awake().build()?;
    world.add_body(floor())?;
    for at in 0..12 * 12 * 12 {
        let (level, side) = (at / 144, 0.002);
        let place = Vec3::new((at % 12) as Real, 0.5 + level as Real, (at / 12 % 12) as Real) * side;
        let mass = if level == 11 { 10.0 } else { 1e-3 };
        world.add_body(Body::dynamic().position(place).mass(mass).shape(Shape::cuboid([0.5 * side; 3])))?;
    }
    assert!((0..5).any(|_| run(&mut world, 1).solver.capped_islands == 1));
    Ok(())
}
