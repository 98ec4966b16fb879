//! Rays, casts, overlaps and closest points.

use carom::{Hit, InvalidValue};

use crate::random_edits::Storm;
use crate::support::*;

const DOWN: [Real; 3] = [0.0, -1.0, 0.0];
const BALL: Geometry = Geometry::Sphere { radius: 0.1 };

fn nearest(world: &World, probe: &Probe) -> Option<Hit> {
    world.query().nearest(probe).unwrap()
}

#[test]
fn every_probe_finds_the_top_of_every_shape() -> Outcome {
    let tops = [0.2, 0.1, 0.1, 0.15, 0.2, 0.2, 0.1, 0.1, 0.15];
    let has_flat_top = |name: &str| !["convex mesh", "cone"].contains(&name);
    let solids = solids()
        .into_iter()
        .filter(|own| has_flat_top(own.0))
        .zip(tops)
        .map(|((name, shape, _), top)| (name, shape, top));
    let flat = [
        ("plane", Shape::plane([0.0, 1.0, 0.0]), 0.0),
        ("mesh", Shape::new(flat_mesh(4, 1.0)), 0.0),
        ("height field", Shape::new(HeightField::new([0.5; 25], 5, [1.0; 2])?), 0.5),
    ];
    for (name, shape, top) in solids.chain(flat) {
        let mut world = World::new();
        let body = world.add_body(Body::fixed().position([3.0, 1.0, 5.0]).shape(shape))?;
        let (above, cube) = ([3.0, 3.0 + top, 5.0], Geometry::Cuboid { half_extents: Vec3::repeat(0.1) });
        let probes = [
            (Probe::ray(above, [0.0, -7.0, 0.0]), 2.0),
            (Probe::point(above), 2.0),
            (Probe::cast(BALL, above, DOWN), 1.9),
            (Probe::cast(cube.clone(), above, DOWN), 1.9),
            (Probe::near(cube, above), 1.9),
            (Probe::overlap(BALL, [3.0, 1.08 + top, 5.0]), -0.02),
        ];
        for (probe, distance) in probes {
            let hit = nearest(&world, &probe).unwrap_or_else(|| panic!("{probe:?} misses the {name}"));
            let errors =
                [hit.distance() - distance, hit.position().y - 1.0 - top, 0.1 * (hit.normal() - Vec3::y()).norm()];
            assert!(
                hit.body().id() == body && greatest(errors.map(Real::abs)) < 1e-3,
                "{name}: {probe:?} gave {hit:?}"
            );
            assert!(distance < 0.0 || nearest(&world, &probe.within(distance - 0.01)).is_none());
        }
    }
    Ok(())
}

pub(crate) fn random_probe(random: &mut fastrand::Rng) -> Probe {
    let (at, along, size) = (random_vector(random) * 3.0 + Vec3::y(), random_vector(random), 0.05 + 0.3 * random.f32());
    let solid = [
        Geometry::Sphere { radius: size },
        Geometry::Cuboid { half_extents: Vec3::new(size, 0.2, 0.1) },
        Geometry::Capsule { radius: 0.1, half_height: size },
        Geometry::Cylinder { radius: size, half_height: 0.1 },
    ][random.usize(..4)]
    .clone();
    let (turn, limit) = (rotation_about(random_vector(random) * 3.0), 4.0 * random.f32());
    match random.u8(..6) {
        0 => Probe::ray(at, along),
        1 => Probe::ray(at, along).within(limit).free_to_leave(),
        2 => Probe::cast(solid, at, along).rotation(turn).within(limit),
        3 => Probe::overlap(solid, at).rotation(turn),
        4 => Probe::near(solid, at).rotation(turn).within(0.3 * limit),
        _ => Probe::point(at),
    }
}

/// Brute force: each shape is alone in a world of its own.
fn one_by_one(world: &World) -> Vec<(ShapeId, World)> {
    let alone = |id| {
        let (shape, mut alone) = (world.shape(id).unwrap(), World::new());
        let body = Body::fixed().position(shape.pose().translation.vector).rotation(shape.pose().rotation);
        alone.add_body(body.shape(Shape::new(shape.geometry().clone()))).unwrap();
        (id, alone)
    };
    let shapes = world.bodies().filter(|body| body.is_enabled()).flat_map(|body| body.shapes());
    shapes.filter(|&id| world.shape(id).unwrap().is_enabled()).map(alone).collect()
}

#[test]
fn queries_agree_with_brute_force_straight_after_random_edits() {
    let mut hits = 0;
    for seed in 0..Storm::count() {
        let mut storm = Storm::new(seed, World::builder().threads(2).build().unwrap(), false).with_joints_and_sweeps();
        let mut random = fastrand::Rng::with_seed(seed);
        for number in 0..60 {
            storm.step(number);
            storm.edit_for(number);
            if number % 6 != 0 {
                continue;
            }
            let (query, worlds) = (storm.world.query().with_triggers(), one_by_one(&storm.world));
            let probes = Vec::from_iter((0..70).map(|_| random_probe(&mut random)));
            for (probe, first) in probes.iter().zip(query.nearest_of_each(&probes).unwrap()) {
                let all = query.all(probe).unwrap();
                assert_eq!((first, query.any(probe).unwrap()), (all.first().copied(), !all.is_empty()), "{probe:?}");
                assert!(all.is_sorted_by_key(Hit::distance));
                for (id, alone) in &worlds {
                    let found = all.iter().find(|hit| hit.shape().id() == *id).map(Hit::distance);
                    let expected = nearest(alone, probe).map(|hit| hit.distance());
                    let agree =
                        found.zip(expected).map_or(found == expected, |(a, b)| (a - b).abs() < 2e-3 * (1.0 + b.abs()));
                    assert!(agree, "seed {seed}, step {number}: {probe:?} gave {found:?} for {expected:?}");
                }
                hits += all.len();
            }
        }
    }
    assert!(hits > 10_000);
}

/// Möller and Trumbore's test.
fn ray_to_triangle(origin: Vec3, along: Vec3, [a, b, c]: [Vec3; 3]) -> Option<Real> {
    let weights = carom::math::Mat3::from_columns(&[b - a, c - a, -along]).try_inverse()? * (origin - a);
    (weights.x >= 0.0 && weights.y >= 0.0 && weights.x + weights.y <= 1.0 && weights.z >= 0.0).then_some(weights.z)
}

#[test]
fn rays_agree_with_a_test_of_every_triangle() -> Outcome {
    let mut random = fastrand::Rng::with_seed(3);
    let mut triangle = |_| {
        let centre = random_vector(&mut random) * 3.0;
        [(); 3].map(|()| centre + random_vector(&mut random) * 0.5)
    };
    let triangles = Vec::from_iter((0..700).map(&mut triangle));
    let mesh = TriangleMesh::new(triangles.concat(), (0..700).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]))?;
    let mut world = World::new();
    world.add_body(Body::fixed().shape(Shape::new(mesh)))?;
    for _ in 0..500 {
        let (origin, along) = (random_vector(&mut random) * 4.0, random_vector(&mut random).normalize());
        let each = (0..)
            .zip(&triangles)
            .filter_map(|(index, &corners)| Some((index, ray_to_triangle(origin, along, corners)?)));
        let (expected, hit) = (each.min_by(|a, b| a.1.total_cmp(&b.1)), nearest(&world, &Probe::ray(origin, along)));
        assert_eq!(hit.and_then(|hit| hit.triangle()), expected.map(|(index, _)| index));
        assert_near(hit.map_or(0.0, |hit| hit.distance()), expected.map_or(0.0, |(_, distance)| distance), 1e-3);
    }
    Ok(())
}

#[test]
fn a_ray_in_a_triangle_s_plane_hits_only_the_triangle() -> Outcome {
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..3000 {
        let ([b, c], mut world) = ([(); 2].map(|()| random_vector(&mut random) * 4.0), World::new());
        world.add_body(Body::fixed().shape(Shape::new(TriangleMesh::new([Vec3::zeros(), b, c], [[0, 1, 2]])?)))?;
        let [origin, along] = [(); 2].map(|()| b * (4.0 * random.f32() - 2.0) + c * (4.0 * random.f32() - 2.0));
        if let Some(hit) = nearest(&world, &Probe::ray(origin, along)) {
            assert_near(nearest(&world, &Probe::point(hit.position())).unwrap().distance(), 0.0, 2e-3);
        }
    }
    Ok(())
}

/// Rays are closed forms, casts are iterated and gaps come from GJK, so each checks the others.
#[test]
fn a_ray_or_a_cast_stops_where_the_gap_first_closes() -> Outcome {
    let (mut random, mut hits) = (fastrand::Rng::with_seed(5), 0);
    for (name, shape, _) in solids() {
        let mut world = World::new();
        world.add_body(Body::dynamic().rotation(rotation_about(random_vector(&mut random))).shape(shape))?;
        for _ in 0..150 {
            let origin = random_vector(&mut random).normalize() * 1.5;
            let along = (random_vector(&mut random) * 0.4 - origin).normalize();
            let brick = Geometry::Cuboid { half_extents: Vec3::new(0.2, 0.05, 0.1) };
            let (probe, near): (_, &dyn Fn(Vec3) -> Probe) = match random.bool() {
                true => (Probe::ray(origin, along), &Probe::point),
                false => (Probe::cast(brick.clone(), origin, along), &|at| Probe::near(brick.clone(), at)),
            };
            let gap = |distance: Real| nearest(&world, &near(origin + along * distance)).unwrap().distance();
            let reach = nearest(&world, &probe).map(|hit| hit.distance());
            assert!((0..40).all(|part| gap(reach.unwrap_or(3.0) * part as Real / 40.0) > -1e-3), "{name}: {probe:?}");
            assert_near(reach.map_or(0.0, gap), 0.0, 1e-3);
            hits += usize::from(reach.is_some());
        }
    }
    assert!(hits > 300);
    Ok(())
}

#[test]
fn filters_narrow_what_is_seen_from_any_thread() -> Outcome {
    let mut world = World::new();
    let shapes =
        [Shape::new(BALL).trigger(true), Shape::new(BALL).layers(1, 1), Shape::new(BALL).layers(2, 2).user_data(7)];
    let mut add = |(depth, shape): (u8, Shape)| {
        world.add_body(Body::fixed().position([0.0, -Real::from(depth), 0.0]).shape(shape))
    };
    let [zone, upper, lower] =
        <[_; 3]>::try_from((1..).zip(shapes).map(&mut add).collect::<Result<Vec<_>, _>>()?).unwrap();
    let queries = [
        (world.query(), upper),
        (world.query().with_triggers(), zone),
        (world.query().excluding(upper), lower),
        (world.query().layers(2), lower),
        (world.query().filter(|target| target.shape().user_data() == 7), lower),
        (world.query().solid_to(world.shape(first_shape(&world, lower))?.filter_data()), lower),
    ];
    std::thread::scope(|scope| {
        for (query, expected) in &queries {
            scope.spawn(|| {
                assert_eq!(query.nearest(&Probe::ray([0.0; 3], DOWN)).unwrap().unwrap().body().id(), *expected)
            });
        }
    });
    Ok(())
}

#[test]
fn a_probe_that_starts_inside_hits_at_once_unless_it_is_free_to_leave() -> Outcome {
    let mut world = World::new();
    world.add_body(Body::fixed().shape(Shape::cuboid([1.0; 3])))?;
    for probe in [Probe::ray([0.0, 0.9, 0.0], Vec3::y()), Probe::cast(BALL, [0.0, 1.05, 0.0], Vec3::y())] {
        assert_eq!(nearest(&world, &probe).map(|hit| hit.distance()), Some(0.0));
        assert_eq!(nearest(&world, &probe.free_to_leave()), None);
    }
    Ok(())
}

#[test]
fn a_bad_probe_gets_an_error_and_not_a_miss() {
    let (world, nan) = (World::new(), [Real::NAN, 0.0, 0.0]);
    let bad = [
        Probe::ray(nan, DOWN),
        Probe::ray(DOWN, nan),
        Probe::ray(DOWN, [0.0; 3]),
        Probe::ray(DOWN, DOWN).within(Real::NAN),
        Probe::ray(DOWN, DOWN).within(-1.0),
        Probe::cast(BALL, DOWN, [0.0; 3]),
        Probe::cast(BALL, DOWN, DOWN).rotation([0.0; 4]),
        Probe::overlap(Geometry::Sphere { radius: -1.0 }, DOWN),
        Probe::overlap(flat_mesh(1, 1.0), DOWN),
        Probe::point(nan),
    ];
    for probe in bad {
        let (query, batch) = (world.query(), [Probe::point(DOWN), probe.clone()]);
        let errors: [Option<InvalidValue>; 4] = [
            query.nearest(&probe).err(),
            query.any(&probe).err(),
            query.all(&probe).err(),
            query.nearest_of_each(&batch).err(),
        ];
        assert!(errors.iter().all(Option::is_some), "{probe:?}");
    }
}

#[test]
fn a_ray_that_leaves_one_wall_of_a_concave_solid_meets_the_other() -> Outcome {
    let mut world = World::new();
    world.add_body(Body::dynamic().shape(Shape::new(trough())))?;
    let hit = world.query().nearest(&Probe::ray([-0.9, 0.7, 0.0], [1.0, 0.0, 0.0]).free_to_leave())?;
    assert_near(hit.unwrap().distance(), 1.7, 0.05);
    Ok(())
}

#[test]
fn a_cast_that_starts_in_a_level_mesh_has_its_normal() -> Outcome {
    let mut world = World::new();
    world.add_body(Body::fixed().shape(Shape::new(flat_mesh(20, 0.1))))?;
    for solid in [Geometry::Sphere { radius: 0.5 }, Geometry::Cuboid { half_extents: Vec3::repeat(0.5) }] {
        for depth in [0.05, 0.2] {
            let hit =
                world.query().nearest(&Probe::cast(solid.clone(), [0.03, 0.5 - depth, 0.02], -Vec3::y()))?.unwrap();
            assert_eq!(hit.distance(), 0.0);
            assert_near(hit.normal(), [0.0, 1.0, 0.0], 1e-3);
        }
    }
    Ok(())
}

#[test]
fn the_way_out_of_a_mesh_at_its_rim_is_sideways() -> Outcome {
    for cells in [1, 8] {
        let mut world = World::new();
        world.add_body(Body::fixed().shape(Shape::new(flat_mesh(cells, 4.0 / cells as Real))))?;
        let post = Probe::overlap(Geometry::Cuboid { half_extents: Vec3::new(0.2, 1.0, 0.2) }, [2.15, 0.1, 0.1]);
        let hit = world.query().nearest(&post)?.unwrap();
        assert_near(hit.distance(), -0.05, 1e-3);
        assert_near(hit.normal(), [1.0, 0.0, 0.0], 1e-3);
    }
    Ok(())
}

#[test]
fn a_gap_of_kilometres_is_right_to_a_millimetre() -> Outcome {
    let sail = TriangleMesh::new([[0.0, -10.0, 10.0], [0.0, -10.0, -10.0], [0.0, 10.0, 0.0]], [[0, 1, 2]])?;
    let mut world = World::new();
    world.add_body(Body::fixed().shape(Shape::new(sail)))?;
    for x in [2000.0, 5000.0, 7000.0] {
        let probe = Probe::near(Geometry::Cuboid { half_extents: Vec3::repeat(10.0) }, [x, 0.0, 0.0]);
        assert_near(world.query().nearest(&probe)?.unwrap().distance(), x - 10.0, 1e-3);
    }
    Ok(())
}

#[test]
fn the_world_can_be_edited_in_a_loop_over_hits() -> Outcome {
    let mut world = weightless();
    let id = world.add_body(ball_at([0.0; 3]))?;
    for hit in world.query().layers(1).all(&Probe::point([0.0; 3]))? {
        world.body_mut(hit.body().id())?.apply_impulse([2.0, 0.0, 0.0])?;
    }
    assert_eq!(world.body(id)?.linear_velocity().x, 2.0);
    Ok(())
}

#[test]
fn layers_are_refused_under_a_shader_that_reads_the_words_otherwise() -> Outcome {
    use carom::filter::{FilterObject, Verdict};
    let world = World::builder().shader(|_: &FilterObject, _: &FilterObject| Verdict::suppress()).build()?;
    let error = world.query().layers(1).any(&Probe::point([0.0; 3])).unwrap_err();
    assert!(error.to_string().contains("layers"), "{error}");
    Ok(())
}
