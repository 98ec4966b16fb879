//! Every meaningful pairing of shapes.

use std::f32::consts::FRAC_PI_2;

use crate::support::*;

fn grounds() -> Vec<(&'static str, Shape)> {
    let corners = (0..8)
        .map(|bits| Vec3::from_fn(|axis, _| [9.0, 0.5, 9.0][axis] * if bits >> axis & 1 == 0 { 1.0 } else { -1.0 }));
    let sunk = |shape: Shape| shape.position([0.0, -0.5, 0.0]);
    vec![
        ("plane", Shape::plane([0.0, 1.0, 0.0])),
        ("box", sunk(Shape::cuboid([9.0, 0.5, 9.0]))),
        ("cylinder", sunk(Shape::cylinder(12.0, 0.5))),
        ("hull", sunk(Shape::new(ConvexHull::new(corners).unwrap()))),
        ("mesh", Shape::new(flat_mesh(40, 0.45))),
        ("height field", Shape::new(HeightField::new([0.0; 41 * 41], 41, [0.45; 2]).unwrap())),
    ]
}

#[test]
fn every_solid_comes_to_rest_and_sleeps_on_every_ground() -> Outcome {
    for (ground_name, ground) in grounds() {
        for (name, solid, height) in solids().into_iter().chain([("concave mesh", Shape::new(trough()), 0.0)]) {
            let mut world = World::new();
            // A round body that rolls, however slowly, stays awake.
            world.set_material(world.default_material(), Material::new().rolling_resistance(1e-4))?;
            world.add_body(Body::fixed().shape(ground.clone()))?;
            let id = world.add_body(Body::dynamic().position([0.13, height + 0.2, 0.07]).shape(solid))?;
            run(&mut world, 120);
            let body = world.body(id)?;
            let at_rest =
                (body.position().y - height).abs() < 1e-3 && body.position().xz().norm() < 0.2 && body.is_sleeping();
            assert!(
                at_rest,
                "a {name} on a {ground_name} is at {:?}, moving at {:?}",
                body.position(),
                body.linear_velocity()
            );
        }
    }
    Ok(())
}

#[test]
fn every_two_solids_stop_each_other_and_keep_their_momentum() -> Outcome {
    for (first_name, first, _) in solids() {
        for (second_name, second, _) in solids() {
            let mut world = weightless();
            let body = |shape: &Shape| {
                Body::dynamic().mass(1.0).locked_axes(LockedAxes::all() - LockedAxes::LINEAR_Y).shape(shape.clone())
            };
            let upper = world.add_body(body(&first).position([0.0, 1.0, 0.0]).linear_velocity([0.0, -1.0, 0.0]))?;
            let lower = world.add_body(body(&second).rotation(rotation_about(Vec3::y() * 0.7)))?;
            run(&mut world, 90);
            for id in [upper, lower] {
                let speed = world.body(id)?.linear_velocity().y;
                assert!((speed + 0.5).abs() < 0.005, "a {first_name} on a {second_name}: {speed}");
            }
        }
    }
    Ok(())
}

#[test]
fn frictionless_solids_glide_over_the_seams_of_flat_triangles() -> Outcome {
    for (ground_name, ground) in grounds().into_iter().skip(4) {
        for (name, solid, height) in solids() {
            let mut world = awake().build()?;
            world.set_material(world.default_material(), Material::new().friction(0.0))?;
            world.add_body(Body::fixed().shape(ground.clone()))?;
            let id = world.add_body(
                Body::dynamic().position([-7.0, height, -3.0]).linear_velocity([7.0, 0.0, 3.0]).shape(solid),
            )?;
            for _ in 0..120 {
                run(&mut world, 1);
                assert!((world.body(id)?.position().y - height).abs() < 1e-3, "a {name} hops on a {ground_name}");
            }
            assert_near(world.body(id)?.linear_velocity(), [7.0, 0.0, 3.0], 0.01);
        }
    }
    Ok(())
}

#[test]
fn a_concave_dynamic_mesh_keeps_its_hollow_and_its_true_mass() -> Outcome {
    let mut world = World::new();
    world.add_body(floor())?;
    let trough = trough();
    let lower = world.add_body(Body::dynamic().shape(Shape::new(trough.clone())))?;
    let ball = world.add_body(ball_at([0.3, 0.7, 0.0]))?;
    let across = rotation_about(Vec3::y() * FRAC_PI_2);
    let upper = world
        .add_body(Body::dynamic().position([10.0, 0.5, 0.0]).rotation(across).shape(Shape::new(trough.clone())))?;
    world.add_body(Body::dynamic().position([10.0, 0.0, 0.0]).shape(Shape::new(trough)))?;
    run(&mut world, 90);
    assert_near(world.body(lower)?.mass().unwrap(), 720.0, 0.01);
    // The pieces follow the mesh to within 1% of its length.
    assert_near(world.body(ball)?.position().y, 0.45, 0.02);
    assert_near(world.body(upper)?.position().y, 0.2, 0.02);
    Ok(())
}

#[test]
fn a_box_balances_on_the_ridge_of_a_mesh_and_a_ball_rests_in_its_valley() -> Outcome {
    let mut world = awake().build()?;
    let zigzag = [0.0, 1.0, 0.0, 1.0, 0.0].into_iter().flat_map(|height| [height; 3]);
    world.add_body(Body::fixed().shape(Shape::new(HeightField::new(zigzag, 3, [1.0; 2])?)))?;
    let ball = world.add_body(ball_at([0.1, 1.0, 0.3]))?;
    let plank = world.add_body(crate_at([1.0, 1.2, 0.1]).locked_axes(LockedAxes::ANGULAR_Z))?;
    run(&mut world, 120);
    assert_near(world.body(ball)?.position(), [0.0, 0.25 * Real::sqrt(2.0), 0.3], 2e-3);
    assert_near(world.body(plank)?.position(), [1.0, 1.1, 0.1], 2e-3);
    Ok(())
}

#[test]
fn a_cylinder_rolls_down_a_slope_at_two_thirds_of_the_sliding_rate() -> Outcome {
    for (name, ground) in grounds() {
        let mut world = awake().gravity([0.6, -G, 0.0]).build()?;
        world.add_body(Body::fixed().shape(ground))?;
        let roller = Shape::cylinder(0.2, 0.3).rotation(rotation_about(Vec3::x() * FRAC_PI_2));
        let id = world.add_body(Body::dynamic().position([0.0, 0.2, 0.1]).shape(roller))?;
        run(&mut world, 180);
        let velocity = world.body(id)?.linear_velocity();
        assert!((velocity - Vec3::new(1.2, 0.0, 0.0)).norm() < 0.012, "on a {name}: {velocity:?}");
    }
    Ok(())
}

#[test]
fn shapes_share_their_geometry() -> Outcome {
    let (mut world, mesh) = (World::new(), flat_mesh(4, 1.0));
    for _ in 0..2 {
        let body = world.add_body(Body::fixed().shape(Shape::new(mesh.clone())))?;
        let Geometry::Mesh(held) = world.shape(first_shape(&world, body))?.geometry() else { panic!("not a mesh") };
        assert!(std::ptr::eq(held.vertices(), mesh.vertices()));
    }
    Ok(())
}

/// Rules M33 and M34.
#[test]
fn shapes_settle_at_the_sum_of_their_rest_offsets() -> Outcome {
    let mut world = awake().build()?;
    world.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0]).rest_offset(0.01)))?;
    let id = world.add_body(
        Body::dynamic().position([0.0, 0.5, 0.0]).shape(crate_shape().contact_offset(0.08).rest_offset(0.05)),
    )?;
    run(&mut world, 60);
    assert_near(world.body(id)?.position().y, 0.16, 5e-4);
    world.shape_mut(first_shape(&world, id))?.set_offsets(0.02, -0.03)?;
    run(&mut world, 60);
    assert_near(world.body(id)?.position().y, 0.08, 5e-4);
    Ok(())
}

#[test]
fn a_concave_mesh_with_a_stray_triangle_is_split() {
    let outline = [[0.0, 0.0], [0.6, 0.6], [0.0, 0.25], [-0.6, 0.6]];
    let chevron = prism(&outline, &[], 0.3);
    let triangles = [
        [0, 1, 2],
        [0, 2, 3],
        [4, 6, 5],
        [4, 7, 6],
        [0, 4, 1],
        [1, 4, 5],
        [1, 5, 2],
        [2, 5, 6],
        [2, 6, 3],
        [3, 6, 7],
        [3, 1, 0],
        [0, 7, 4],
    ];
    let mesh = TriangleMesh::new(chevron.vertices().iter().copied(), triangles).unwrap();
    assert!(carom::SolidMesh::new(&mesh).unwrap().pieces().len() > 1);
}
