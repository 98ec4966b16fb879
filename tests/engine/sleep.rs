//! Islands, sleep and waking.

use crate::support::*;

/// Two crates asleep on a table of this kind, and one asleep far off. The ids are the table's and then the crates'.
fn sleepers(kind: BodyKind) -> (World, [BodyId; 4]) {
    let mut world = World::new();
    world.add_body(floor()).unwrap();
    let table = Body::new(kind).position([0.0, 0.5, 0.0]).shape(Shape::cuboid([1.0, 0.5, 1.0]));
    let bodies = [table, crate_at([0.0, 1.1, 0.0]), crate_at([0.0, 1.3, 0.0]), crate_at([5.0, 0.1, 0.0])];
    let ids = bodies.map(|body| world.add_body(body).unwrap());
    run(&mut world, 60);
    assert!(ids[1..].iter().all(|&id| world.body(id).unwrap().is_sleeping()));
    (world, ids)
}

#[test]
fn sleeping_bodies_give_a_step_no_work() {
    let (mut world, _) = sleepers(BodyKind::Dynamic);
    let summary = run(&mut world, 1);
    assert_eq!(summary.solver, Default::default());
    assert_eq!((summary.collision.moved_boxes, summary.collision.tested_pairs, summary.collision.manifolds), (0, 0, 4));
}

#[test]
fn a_stack_wakes_when_its_support_moves_changes_or_goes() -> Outcome {
    type Edit = fn(&mut World, BodyId, ShapeId) -> Outcome;
    let edits: [(Edit, Real); 6] = [
        (|world, table, _| world.remove_body(table), 0.3),
        (|world, _, top| world.remove_shape(top), 0.3),
        (|world, table, _| world.body_mut(table)?.set_pose([0.0, 0.5, 9.0], UPRIGHT), 0.3),
        (|world, _, top| world.shape_mut(top)?.set_local_pose([0.0, 0.0, 9.0], UPRIGHT), 0.3),
        (
            |world, _, top| {
                world.shape_mut(top)?.set_geometry(carom::Geometry::Cuboid { half_extents: [0.5; 3].into() })
            },
            1.3,
        ),
        (
            |world, _, top| {
                world.shape_mut(top)?.set_layers(1, 2)?;
                world
                    .bodies()
                    .filter(|body| body.mass() == Some(1.0))
                    .flat_map(|body| body.shapes())
                    .collect::<Vec<_>>()
                    .into_iter()
                    .try_for_each(|shape| world.shape_mut(shape)?.set_layers(1, 3))
            },
            0.3,
        ),
    ];
    for kind in [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic] {
        for (number, (edit, height)) in edits.into_iter().enumerate() {
            let (mut world, [table, _, upper, bystander]) = sleepers(kind);
            let top = first_shape(&world, table);
            edit(&mut world, table, top)?;
            run(&mut world, 1);
            assert!(
                !world.body(upper)?.is_sleeping() && world.body(bystander)?.is_sleeping(),
                "edit {number} of a {kind:?} table"
            );
            run(&mut world, 90);
            assert_near(world.body(upper)?.position().y, height, 2e-3);
        }
    }
    Ok(())
}

#[test]
fn a_load_follows_a_kinematic_support_however_slowly_it_moves() -> Outcome {
    let (mut world, [table, _, upper, _]) = sleepers(BodyKind::Kinematic);
    world.body_mut(table)?.set_linear_velocity([0.01, -0.01, 0.0])?;
    run(&mut world, 300);
    assert_near(world.body(upper)?.position(), [0.05, 1.25, 0.0], 1e-3);
    world.body_mut(table)?.set_linear_velocity([0.0; 3])?;
    run(&mut world, 40);
    assert!(world.body(upper)?.is_sleeping() && world.body(table)?.is_sleeping());
    Ok(())
}

#[test]
fn a_touch_wakes_the_whole_island_in_that_step_and_no_other() -> Outcome {
    let (mut world, [table, lower, upper, bystander]) = sleepers(BodyKind::Dynamic);
    world.add_body(ball_at([0.0, 1.66, 0.0]))?;
    assert_eq!(run(&mut world, 1).solver.bodies, 4);
    assert_eq!(
        [table, lower, upper, bystander].map(|id| world.body(id).unwrap().is_sleeping()),
        [false, false, false, true]
    );
    Ok(())
}

#[test]
fn a_static_shape_put_into_a_sleeper_pushes_it_out() -> Outcome {
    let (mut world, [.., bystander]) = sleepers(BodyKind::Static);
    world.add_body(Body::fixed().position([5.0, 0.0, 0.0]).shape(Shape::cuboid([1.0, 0.05, 1.0])))?;
    run(&mut world, 60);
    assert_near(world.body(bystander)?.position().y, 0.15, 1e-3);
    Ok(())
}

#[test]
fn an_island_splits_so_that_its_still_part_can_sleep() -> Outcome {
    let mut world = World::new();
    world.add_body(floor())?;
    let still = world.add_body(crate_at([0.0, 0.1, 0.0]))?;
    let roller = world.add_body(ball_at([0.0, 0.25, 0.47]).linear_velocity([0.0, 0.0, 1.0]))?;
    assert_eq!(run(&mut world, 1).solver.islands, 1);
    run(&mut world, 120);
    assert!(world.body(still)?.is_sleeping() && !world.body(roller)?.is_sleeping());
    Ok(())
}

#[test]
fn sleep_goes_by_a_bodys_own_size() -> Outcome {
    for size in [0.001, 0.05, 1.0, 100.0] {
        let mut world = World::builder().gravity([0.0; 3]).build()?;
        let cube = |x: Real| {
            Body::dynamic().position([(3.0 * size + 0.1) * x, 0.0, 0.0]).shape(Shape::cuboid([0.5 * size; 3]))
        };
        let creep = 0.001 * if size < 1.0 { size } else { 1.0 };
        let bodies =
            [cube(0.0).linear_velocity([0.0, creep, 0.0]), cube(1.0).angular_velocity([0.0, 0.01, 0.0]), cube(2.0)];
        let ids = bodies.map(|body| world.add_body(body).unwrap());
        run(&mut world, 300);
        assert_eq!(ids.map(|id| world.body(id).unwrap().is_sleeping()), [false, false, true], "at {size} m");
    }
    Ok(())
}

#[test]
fn settled_piles_sleep() -> Outcome {
    let kinds = [
        ("crates", Shape::cuboid([0.2; 3]), 0.8),
        ("dice", Shape::cuboid([0.01; 3]), 0.04),
        ("square rods", Shape::cuboid([0.5, 0.01, 0.01]), 0.3),
        ("round rods", Shape::capsule(0.01, 0.5), 0.3),
    ];
    let mut failures = String::new();
    for (name, shape, pitch) in kinds {
        for count in [20, 150] {
            let (mut world, mut random) = (World::new(), fastrand::Rng::with_seed(count));
            // Nothing else stops a round rod that rolls.
            let felt = world.add_material(Material::new().rolling_resistance(5e-4))?;
            world.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0]).material(felt)))?;
            for at in 0..count {
                let place = Vec3::new((at % 3) as Real, 2.0 + (at / 9) as Real, (at / 3 % 3) as Real) * pitch;
                let body = Body::dynamic().position(place).rotation(rotation_about(random_vector(&mut random) * 3.0));
                world.add_body(body.shape(shape.clone().material(felt)))?;
            }
            let steps = (0..1800).position(|_| run(&mut world, 1).solver.bodies == 0);
            if steps.is_none() {
                failures += &format!("{count} {name} are awake after 30 s\n");
            }
        }
    }
    assert!(failures.is_empty(), "{failures}");
    Ok(())
}

/// Rule M7.
#[test]
fn an_edit_to_a_material_wakes_what_it_affects() -> Outcome {
    let mut world = World::builder().gravity([2.0, -G, 0.0]).build()?;
    let paint = world.add_material(Material::new().friction_combine(CombineMode::Min))?;
    world.add_body(floor())?;
    let painted = world.add_body(Body::dynamic().position([0.0, 0.1, 0.0]).shape(crate_shape().material(paint)))?;
    let bystander = world.add_body(crate_at([0.0, 0.1, 3.0]))?;
    run(&mut world, 60);
    world.set_material(paint, world.material(paint)?)?;
    assert_eq!(run(&mut world, 1).solver.bodies, 0);
    world.set_material(paint, world.material(paint)?.friction(0.0))?;
    run(&mut world, 60);
    assert_near(world.body(painted)?.linear_velocity().x, 2.0, 0.02);
    assert!(world.body(bystander)?.is_sleeping());
    Ok(())
}
