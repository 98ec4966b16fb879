//! Shapes that are hard on contact generation: thin ones on triangles, and discs.

use std::f32::consts::PI;

use crate::support::*;

#[test]
fn a_thin_sheet_is_not_pressed_through_a_mesh_even_across_a_sleep() -> Outcome {
    let mut world = World::new();
    world.add_body(Body::fixed().shape(Shape::new(flat_mesh(4, 5.0))))?;
    let sheet = world
        .add_body(Body::dynamic().mass(1.0).position([1.0, 0.001, 2.0]).shape(Shape::cuboid([0.3, 0.001, 0.3])))?;
    world.add_body(Body::dynamic().mass(30.0).position([1.0, 0.202, 2.0]).shape(Shape::cuboid([0.2; 3])))?;
    for _ in 0..2 {
        world.body_mut(sheet)?.wake();
        run(&mut world, 120);
        assert!(world.body(sheet)?.is_sleeping());
        assert_near(world.body(sheet)?.position().y, 0.0, 0.002);
    }
    Ok(())
}

#[test]
fn a_ball_whose_centre_dips_through_a_mesh_comes_back_and_one_from_below_passes_only_a_one_sided_mesh() -> Outcome {
    let (both, front) = (flat_mesh(4, 1.0), flat_mesh(4, 1.0).one_sided());
    let trials =
        [(&front, 0.07, -6.0, 0.05), (&front, -0.5, 1.0, 0.5), (&both, 0.07, -6.0, 0.05), (&both, -0.27, 6.0, -0.05)];
    for (mesh, start, speed, end) in trials {
        let mut world = awake().gravity([0.0; 3]).sweeps(false).build()?;
        // A given offset keeps the ball from being stopped before it has dipped.
        world.add_body(Body::fixed().shape(Shape::new(mesh.clone()).contact_offset(0.02)))?;
        let id = world.add_body(
            Body::dynamic()
                .position([0.3, start + 0.1, 0.2])
                .linear_velocity([0.0, speed, 0.0])
                .shape(Shape::sphere(0.05)),
        )?;
        run(&mut world, 54);
        assert_near(world.body(id)?.position().y, end, if end < 0.5 { 1e-3 } else { 0.05 });
    }
    Ok(())
}

#[test]
fn a_die_rests_near_the_rim_of_a_round_table_and_half_over_it() -> Outcome {
    for from_centre in [0.96, 0.99] {
        let mut world = World::new();
        world.add_body(Body::fixed().position([0.0, -0.05, 0.0]).shape(Shape::cylinder(1.0, 0.05)))?;
        let place = rotation_about(Vec3::y() * PI / 8.0) * Vec3::new(from_centre, 0.02, 0.0);
        let id = world.add_body(Body::dynamic().position(place).shape(Shape::cuboid([0.02; 3])))?;
        run(&mut world, 60);
        assert!(world.body(id)?.is_sleeping());
        assert_near(world.body(id)?.position(), place.into(), 5e-4);
    }
    Ok(())
}

#[test]
fn a_stack_of_plates_comes_to_rest() -> Outcome {
    let (mut world, mut random) = (awake().build()?, fastrand::Rng::with_seed(1));
    world.add_body(floor())?;
    for level in 0..8 {
        let plate = Body::dynamic().position([1e-4 * random.f32(), 0.005 + 0.01 * level as Real, 0.0]);
        world.add_body(plate.rotation(rotation_about(Vec3::y() * random.f32())).shape(Shape::cylinder(0.15, 0.005)))?;
    }
    run(&mut world, 600);
    assert!(world.bodies().all(|plate| plate.linear_velocity().norm() + 0.15 * plate.angular_velocity().norm() < 1e-3));
    Ok(())
}

#[test]
fn an_open_dynamic_mesh_keeps_its_flat_walls() -> Outcome {
    let corners = [[0.0, 1.0], [0.0, 0.0], [1.0, 0.0]].into_iter().flat_map(|[x, y]| [[x, y, -0.5], [x, y, 0.5]]);
    let bracket = TriangleMesh::new(corners, [[0, 1, 2], [2, 1, 3], [2, 3, 4], [4, 3, 5]])?;
    let mut world = World::new();
    world.add_body(floor())?;
    world.add_body(Body::dynamic().position([0.0, 0.02, 0.0]).shape(Shape::new(bracket)))?;
    let ball = world.add_body(ball_at([0.6, 0.5, 0.0]).linear_velocity([-1.0, 0.0, 0.0]))?;
    run(&mut world, 90);
    assert!(world.body(ball)?.position().x > 0.2);
    // The ball's radius, on a wall that is 0.5% of the mesh's size thick.
    assert!((world.body(ball)?.position().y - (0.25 + 0.005)).abs() < 1e-3);
    Ok(())
}

#[test]
fn a_mesh_is_hollow_again_once_its_body_is_not_dynamic() -> Outcome {
    let mut world = World::new();
    let id = world.add_body(Body::fixed().shape(Shape::new(trough())))?;
    for (kind, solid) in [(BodyKind::Dynamic, true), (BodyKind::Static, false)] {
        world.body_mut(id)?.set_kind(kind)?;
        assert_eq!(matches!(world.shape(first_shape(&world, id))?.geometry(), carom::Geometry::SolidMesh(_)), solid);
    }
    Ok(())
}
