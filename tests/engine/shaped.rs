//! Cones, tapered and rounded shapes, scale, and height fields that are edited.

use std::f32::consts::PI;

use carom::{Error, GeometryError, SavedWorld};

use crate::support::*;

fn fixed(shape: Shape) -> (World, ShapeId) {
    let mut world = World::new();
    let (_, shapes) = world.add_body_with_shapes(Body::fixed().shape(shape)).unwrap();
    (world, shapes[0])
}

fn height_at(world: &World, x: Real, z: Real) -> Option<Real> {
    world
        .query()
        .filter(|own| own.kind() == BodyKind::Static)
        .nearest(&Probe::ray([x, 10.0, z], -Vec3::y()))
        .unwrap()
        .map(|hit| hit.position().y)
}

type Distance = Box<dyn Fn(Vec3) -> Real>;

/// Each with its volume, and its signed distance in closed form, which is exact outside it.
fn with_distances() -> Vec<(Shape, Real, Distance)> {
    let rounded =
        |beyond: Vec3, radius: Real| beyond.sup(&Vec3::zeros()).norm() + beyond.max().clamp(Real::MIN, 0.0) - radius;
    // A solid of revolution is as far off as its outline is, in the plane of the point and the axis.
    let frustum = |bottom: Real, top: Real| {
        move |at: Vec3| {
            let (flat, outline) =
                (Vec3::new(at.xz().norm(), at.y, 0.0), [[0.0, -0.4], [bottom, -0.4], [top, 0.4], [0.0, 0.4]]);
            let to_edge = |ends: &[[Real; 2]]| {
                let [from, to] = [0, 1].map(|end| Vec3::new(ends[end][0], ends[end][1], 0.0));
                let along = (flat - from).dot(&(to - from)) / ((to - from).norm_squared() + 1e-20);
                -(flat - from.lerp(&to, along.clamp(0.0, 1.0))).norm()
            };
            let is_inside = at.y.abs() < 0.4 && flat.x < bottom + (top - bottom) * (at.y + 0.4) / 0.8;
            greatest(outline.windows(2).map(to_edge)) * if is_inside { 1.0 } else { -1.0 }
        }
    };
    // The nearest of the balls between the two ends. Its side leans in by an angle whose sine is 1/4.
    let tapered = |at: Vec3| {
        let along = ((at.y - at.xz().norm() * 0.25 / Real::sqrt(1.0 - 0.0625) + 0.4) / 0.8).clamp(0.0, 1.0);
        (at - Vec3::y() * (0.8 * along - 0.4)).norm() - (0.3 - 0.2 * along)
    };
    let (cap, squared) = (|radius: Real, height: Real| PI * height * height * (radius - height / 3.0), 1.0 - 0.0625);
    let tapered_volume = cap(0.3, 0.375) + cap(0.1, 0.075) + PI * 0.75 * squared * (0.09 + 0.03 + 0.01) / 3.0;
    let box_volume = 0.4 * 0.2 * 0.6 + 0.2 * (0.08 + 0.12 + 0.24) + PI * 0.01 * 1.2 + 4.0 / 3.0 * PI * 0.001;
    let rim = 2.0 * PI * (0.2 + 0.4 / (3.0 * PI)) * 0.5 * PI * 0.01;
    vec![
        (Shape::cone(0.3, 0.4), PI * 0.09 * 0.8 / 3.0, Box::new(frustum(0.3, 0.0))),
        (Shape::tapered_cylinder(0.1, 0.3, 0.4), PI * 0.8 * (0.09 + 0.03 + 0.01) / 3.0, Box::new(frustum(0.1, 0.3))),
        (Shape::tapered_capsule(0.3, 0.1, 0.4), tapered_volume, Box::new(tapered)),
        (
            Shape::rounded_cuboid([0.3, 0.2, 0.4], 0.1),
            box_volume,
            Box::new(move |at| rounded(at.abs() - Vec3::new(0.2, 0.1, 0.3), 0.1)),
        ),
        (
            Shape::rounded_cylinder(0.3, 0.4, 0.1),
            PI * (0.09 * 0.6 + 0.04 * 0.2) + rim,
            Box::new(move |at| rounded(Vec3::new(at.xz().norm() - 0.2, at.y.abs() - 0.3, -1.0), 0.1)),
        ),
    ]
}

#[test]
fn each_has_the_mass_of_the_space_that_it_fills() -> Outcome {
    for (shape, volume, distance) in with_distances() {
        let mut world = World::new();
        let id = world.add_body(Body::dynamic().shape(shape.clone().density(1.0)))?;
        let own = world.body(id)?.mass_properties().unwrap();
        assert_near(own.mass(), volume, 1e-4 * volume);
        let grid = (0..80 * 80 * 80).map(|at| Vec3::from([at % 80, at / 80 % 80, at / 6400].map(|own| own as Real)));
        let points = grid.map(|at| (at - Vec3::repeat(39.5)) * 0.02);
        // A cell on the surface counts by the share of it that is inside.
        let cells = Vec::from_iter(points.map(|at| (at, (0.5 - distance(at) / 0.02).clamp(0.0, 1.0))));
        let mean = |of: &dyn Fn(Vec3) -> Vec3| {
            let sum = cells.iter().map(|&(at, share)| (of(at) * share).cast::<f64>()).sum::<PreciseVec3>();
            sum.cast::<Real>() / cells.iter().map(|cell| cell.1).sum::<Real>()
        };
        let centre = mean(&|at| at);
        assert_near(own.centre(), centre.into(), 2e-3);
        let spread = mean(&|at| (at - centre).component_mul(&(at - centre)));
        let moments = (Vec3::repeat(spread.sum()) - spread) * volume;
        assert_near(own.inertia().diagonal(), moments.into(), 0.01 * moments.norm());
    }
    Ok(())
}

#[test]
fn rays_and_casts_first_meet_each_where_its_distance_is_zero() -> Outcome {
    let mut random = fastrand::Rng::with_seed(19);
    for (shape, _, distance) in with_distances() {
        let (world, id) = fixed(shape);
        let (geometry, ball, mut hits) = (world.shape(id)?.geometry(), fixed(Shape::sphere(0.05)).0, 0);
        for _ in 0..300 {
            let from = random_vector(&mut random).normalize() * 2.0;
            let along = (random_vector(&mut random) * 0.4 - from).normalize();
            let found = [
                (0.0, world.query().nearest(&Probe::ray(from, along))?),
                (0.05, world.query().nearest(&Probe::cast(Geometry::Sphere { radius: 0.05 }, from, along))?),
                (0.05, ball.query().nearest(&Probe::cast(geometry.clone(), -from, -along))?),
            ];
            for (radius, hit) in found {
                let end = hit.map_or(4.0, |hit| hit.distance());
                let deepest = greatest((0..=200).map(|at| radius - distance(from + along * end * at as Real / 200.0)));
                assert!(deepest < 1e-3 && (hit.is_none() || deepest > -1e-3), "{geometry:?}: {deepest} by {hit:?}");
                hits += usize::from(hit.is_some());
            }
            if let Some(hit) = found[0].1 {
                assert_near(distance(hit.position() + hit.normal() * 0.1), 0.1, 1e-3);
            }
        }
        assert!(hits > 300, "{hits}");
    }
    Ok(())
}

#[test]
fn none_passes_through_a_thin_wall_or_gains_energy_as_it_tumbles() -> Outcome {
    let mut random = fastrand::Rng::with_seed(20);
    for (shape, _, distance) in with_distances() {
        for round in 0..8 {
            let mut world = World::new();
            world.add_body(Body::fixed().shape(if round < 4 {
                Shape::new(flat_mesh(30, 9.0))
            } else {
                Shape::cuboid([150.0, 1e-3, 150.0])
            }))?;
            let body =
                Body::dynamic().position([0.0, 3.0, 0.0]).rotation(rotation_about(random_vector(&mut random) * 3.0));
            let speed = [0.0, 0.0, 40.0, 300.0][round % 4];
            let id =
                world.add_body(body.linear_velocity([0.0, -speed, 0.0]).ccd(speed > 100.0).shape(shape.clone()))?;
            let start = energy(&world);
            for _ in 0..240 {
                run(&mut world, 1);
                if world.body(id)?.position().xz().amax() > 100.0 {
                    break;
                }
                assert!(
                    world.body(id)?.centre_of_mass().y > 0.0 && energy(&world) <= start,
                    "{shape:?} at {speed} m/s"
                );
            }
            if speed == 0.0 {
                let body = world.body(id)?;
                let touch = world.query().excluding(id).nearest(
                    &Probe::near(world.shape(first_shape(&world, id))?.geometry().clone(), body.position())
                        .rotation(body.rotation()),
                )?;
                let point = body.pose().inverse_transform_point(&touch.unwrap().position().into());
                assert_near(distance(point.coords), 0.0, 3e-3);
            }
        }
    }
    Ok(())
}

#[test]
fn a_scaled_hull_or_mesh_is_the_one_that_its_scaled_points_make() -> Outcome {
    let mut random = fastrand::Rng::with_seed(21);
    let points = Vec::from_iter((0..20).map(|_| random_vector(&mut random)));
    for factors in [[2.0; 3], [0.5, 1.5, 3.0], [-1.0, 1.0, 1.0], [-2.0, 0.7, -1.0], [1.0, -0.5, 2.0]].map(Vec3::from) {
        let scaled = |point: &Vec3| point.component_mul(&factors);
        let mesh = trough();
        let wound =
            mesh.triangles().iter().map(|&[a, b, c]| if factors.product() < 0.0 { [a, c, b] } else { [a, b, c] });
        let pairs = [
            (Shape::new(ConvexHull::new(points.clone())?), Shape::new(ConvexHull::new(points.iter().map(scaled))?)),
            (Shape::new(trough()), Shape::new(TriangleMesh::new(mesh.vertices().iter().map(scaled), wound)?)),
        ];
        for (base, made) in pairs {
            let [shared, made] = [base.scale(factors), made].map(|shape| {
                let (mut world, _) = fixed(shape.clone());
                let rays =
                    (0..25).map(|at| height_at(&world, 0.21 * (at % 5 - 2) as Real, 0.19 * (at / 5 - 2) as Real));
                let heights = Vec::from_iter(rays.map(|height| height.unwrap_or(-9.0)));
                world.add_body(Body::fixed().position([0.0, -9.0, 0.0]).shape(Shape::plane(Vec3::y()))).unwrap();
                let falling =
                    Body::dynamic().position([20.0, -4.0, 0.0]).locked_axes(LockedAxes::all() - LockedAxes::LINEAR_Y);
                let lid =
                    Body::dynamic().position([0.0, 3.0, 0.0]).locked_axes(LockedAxes::all() - LockedAxes::LINEAR_Y);
                let ids = [falling.shape(shape), lid.shape(crate_shape())].map(|body| world.add_body(body).unwrap());
                run(&mut world, 120);
                let bytes = world.save().unwrap().to_bytes().unwrap();
                let mut reopened = World::builder().load(&SavedWorld::from_bytes(&bytes).unwrap()).build().unwrap();
                assert!(Moment::after_a_step(&mut reopened) == Moment::after_a_step(&mut world));
                let resting = ids.map(|id| world.body(id).unwrap().position().y);
                (heights.into_iter().chain(resting), world.body(ids[0]).unwrap().mass_properties().unwrap())
            });
            shared.0.zip(made.0).for_each(|(shared, made)| assert_near(shared, made, 2e-3));
            assert_near(shared.1.mass(), made.1.mass(), 1e-4 * made.1.mass());
            assert!((shared.1.inertia() - made.1.inertia()).norm() < 1e-3 * made.1.inertia().norm());
        }
    }
    Ok(())
}

#[test]
fn a_scale_that_makes_no_known_shape_is_refused_and_its_hull_takes_it() -> Outcome {
    let ball = Geometry::Sphere { radius: 1.0 };
    assert!(matches!(ball.scaled([1.0, 2.0, 1.0]), Err(GeometryError::UnevenScale { .. })));
    let refused = World::new().add_body(Body::fixed().shape(Shape::cuboid([1.0; 3]).scale([1.0, 0.0, 1.0])));
    assert!(matches!(refused, Err(Error::Value(_))), "{refused:?}");
    let (world, _) = fixed(Shape::new(ball.to_hull()?).scale([1.0, 2.0, 1.0]));
    assert_near(height_at(&world, 0.0, 0.0).unwrap(), 2.0, 0.05);
    assert_near(height_at(&fixed(Shape::cone(1.0, 1.0).scale([2.0, -3.0, 2.0])).0, 1.9, 0.0).unwrap(), 3.0, 1e-4);
    Ok(())
}

#[test]
fn a_sleeping_ball_falls_through_a_new_hole_and_follows_new_heights() -> Outcome {
    let field = HeightField::new([0.0; 81], 9, [1.0; 2])?;
    let (mut world, ground) = fixed(Shape::new(field.clone()));
    let [dropped, sunk, far] =
        [[-3.5, -3.5], [0.5, 0.5], [3.5, -3.5]].map(|[x, z]| world.add_body(ball_at([x, 0.25, z])).unwrap());
    run(&mut world, 60);
    let snapshot = world.snapshot()?;
    world.shape_mut(ground)?.set_hole([0, 0], true)?;
    world.shape_mut(ground)?.set_heights([4, 4], 2, &[-1.0; 4])?;
    assert!(world.shape_mut(ground)?.set_heights([8, 8], 2, &[5.0; 4]).is_err());
    assert!(world.shape_mut(ground)?.set_hole([8, 0], true).is_err());
    assert_eq!([height_at(&world, -3.5, -3.5), height_at(&world, 0.5, 0.5)], [None, Some(-1.0)]);
    run(&mut world, 1);
    assert!(world.body(far)?.is_sleeping());
    let mut reopened = World::builder().load(&SavedWorld::from_bytes(&world.save()?.to_bytes()?)?).build()?;
    for world in [&mut world, &mut reopened] {
        run(world, 60);
        assert!(world.body(dropped)?.position().y < -4.0);
        assert_near(world.body(sunk)?.position().y, -0.75, 1e-3);
    }
    world.restore(&snapshot);
    assert_eq!([height_at(&world, -3.5, -3.5), height_at(&world, 0.5, 0.5)], [Some(0.0); 2]);
    assert!(field.holes().next().is_none() && field.heights() == [0.0; 81]);
    Ok(())
}

#[test]
fn a_total_mass_is_spread_over_shapes_that_have_no_density() -> Outcome {
    let mut world = World::new();
    let rod = Shape::cuboid([1.0, 0.1, 0.1]).position([0.0, 2.0, 0.0]).density(0.0);
    let id = world.add_body(Body::dynamic().mass(3.0).shape(rod))?;
    let own = world.body(id)?.mass_properties().unwrap();
    assert_near(own.centre(), [0.0, 2.0, 0.0], 1e-6);
    assert_near(own.inertia().diagonal(), [0.02, 1.01, 1.01], 1e-5);
    Ok(())
}
