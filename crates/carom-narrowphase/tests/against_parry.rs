//! Random pairs of solids, checked against parry's queries and against the solids' own support functions.

use std::f32::consts::TAU;

use carom_geometry::{ConvexHull, Form, Geometry, TriangleMesh};
use carom_math::{Frame, Pose, Real, Vec3, pose, rotation_about};
use carom_narrowphase::{Cache, Patch, Query, Workspace};
use fastrand::Rng;
use parry3d::math::Vector;
use parry3d::query::PointQuery;
use parry3d::shape::{SharedShape, TypedShape};

const MARGIN: Real = 0.04;
const KINDS: usize = 11;

fn vector(random: &mut Rng, reach: Real) -> Vec3 {
    Vec3::from_fn(|_, _| reach * (2.0 * random.f32() - 1.0))
}

fn solid(random: &mut Rng, kind: usize) -> (Geometry, SharedShape) {
    let [a, b, c] = [(); 3].map(|()| 0.15 + 0.5 * random.f32());
    match kind {
        0 => (Geometry::Sphere { radius: a }, SharedShape::ball(a)),
        1 => (Geometry::Capsule { radius: a, half_height: b }, SharedShape::capsule_y(b, a)),
        2 => (Geometry::Cylinder { radius: a, half_height: b }, SharedShape::cylinder(b, a)),
        3 => (Geometry::Cuboid { half_extents: Vec3::new(a, b, c) }, SharedShape::cuboid(a, b, c)),
        4 => (Geometry::Cone { radius: a, half_height: b }, SharedShape::cone(b, a)),
        5 => {
            let rims = (0..512).map(|at| {
                let (radius, y) = [(a, -c), (b, c)][at % 2];
                rotation_about(Vec3::y() * (at / 2) as Real * TAU / 256.0) * Vec3::new(radius, y, 0.0)
            });
            (Geometry::TaperedCylinder { bottom_radius: a, top_radius: b, half_height: c }, their_hull(rims))
        }
        6 => {
            // Parry has no such shape. It is the hull of a ball and a point, grown by the smaller radius.
            let (wide, narrow, half_height) = (0.1 + 0.25 * a, 0.1 * b, c + 0.1);
            let lean = (wide - narrow) / (2.0 * half_height);
            let ball = (0..48 * 16).map(|at| {
                let latitude = rotation_about(Vec3::z() * -(at / 48) as Real * 0.13);
                let from_side = latitude * Vec3::new((1.0 - lean * lean).sqrt(), lean, 0.0);
                rotation_about(Vec3::y() * (at % 48) as Real * TAU / 48.0) * from_side * (wide - narrow)
            });
            let core = ball.map(|point| point - Vec3::y() * half_height).chain([Vec3::y() * half_height]);
            let core = Vec::from_iter(core.map(|point| Vector::new(point.x, point.y, point.z)));
            let ours = Geometry::TaperedCapsule { bottom_radius: wide, top_radius: narrow, half_height };
            (ours, SharedShape::round_convex_hull(&core, narrow).unwrap())
        }
        7 => (
            Geometry::RoundedCuboid { half_extents: Vec3::new(a, b, c), edge_radius: 0.1 },
            SharedShape::round_cuboid(a - 0.1, b - 0.1, c - 0.1, 0.1),
        ),
        8 => (
            Geometry::RoundedCylinder { radius: a, half_height: b, edge_radius: 0.2 * c },
            SharedShape::round_cylinder(b - 0.2 * c, a - 0.2 * c, 0.2 * c),
        ),
        _ => {
            let points: Vec<Vec3> = (0..random.usize(10..40)).map(|_| vector(random, 0.6)).collect();
            let factors = if kind == 9 { Vec3::repeat(1.0) } else { Vec3::new(a, -b, c) * 1.5 };
            let theirs = their_hull(points.iter().map(|point| point.component_mul(&factors)));
            (Geometry::from(ConvexHull::new(points).unwrap()).scaled(factors).unwrap(), theirs)
        }
    }
}

fn their_hull(points: impl Iterator<Item = Vec3>) -> SharedShape {
    SharedShape::convex_hull(&Vec::from_iter(points.map(|point| Vector::new(point.x, point.y, point.z)))).unwrap()
}

/// A turn that is often square to the axes, where ties and parallel edges are.
fn turn(random: &mut Rng) -> carom_math::Rotation {
    let square = Vec3::ith(random.usize(..3), std::f32::consts::FRAC_PI_2 * Real::from(random.u8(..3)));
    rotation_about([square, square + vector(random, 0.01), vector(random, 2.0), vector(random, 2.0)][random.usize(..4)])
}

fn their_distance(first: &SharedShape, at: &Pose, second: &SharedShape) -> Real {
    let (position, rotation) = (at.translation.vector, at.rotation.coords);
    let rotation = parry3d::math::Rotation::from_xyzw(rotation.x, rotation.y, rotation.z, rotation.w);
    let at = parry3d::math::Pose::from_parts(Vector::new(position.x, position.y, position.z), rotation);
    parry3d::query::contact(&at, &**first, &parry3d::math::Pose::IDENTITY, &**second, 10.0)
        .unwrap()
        .map_or(0.0, |contact| contact.dist)
}

/// Parry projects a point on a rounded shape only to within a centimetre, so the shape's core is asked. A tapered capsule is the union of
/// the balls between its ends.
fn their_distance_to_point((ours, shape): (&Geometry, &SharedShape), at: Vec3) -> Real {
    if let Geometry::TaperedCapsule { bottom_radius, top_radius, half_height } = *ours {
        let to_ball = |along: Real| {
            (at - Vec3::y() * half_height * (2.0 * along - 1.0)).norm()
                - bottom_radius
                - (top_radius - bottom_radius) * along
        };
        return (0..=200).map(|step| to_ball(step as Real / 200.0)).fold(Real::MAX, carom_math::min);
    }
    let at = Vector::new(at.x, at.y, at.z);
    match shape.as_typed_shape() {
        TypedShape::RoundCuboid(own) => own.inner_shape.distance_to_local_point(at, true) - own.border_radius,
        TypedShape::RoundCylinder(own) => own.inner_shape.distance_to_local_point(at, true) - own.border_radius,
        _ => shape.distance_to_local_point(at, true),
    }
}

fn gap_along(axis: Vec3, first: &Geometry, frame: &Frame, second: &Geometry) -> Real {
    let (Form::Convex(first), Form::Convex(second)) = (first.form(), second.form()) else { unreachable!() };
    let between = frame.point(first.support(-frame.local_vector(axis)).0) - second.support(axis).0;
    axis.dot(&between) - first.rounding() - second.rounding()
}

fn deepest(patches: &[Patch]) -> Option<Real> {
    patches.iter().flat_map(|patch| &patch.points).map(|point| point.separation).reduce(carom_math::min)
}

#[test]
fn solids_touch_when_they_are_within_the_margin_and_at_their_true_distance() {
    let (mut random, mut workspace, mut touches) = (Rng::with_seed(4), Workspace::default(), 0);
    for round in 0..40 * KINDS * KINDS {
        let ((first, their_first), (second, their_second)) =
            (solid(&mut random, round % KINDS), solid(&mut random, round / KINDS % KINDS));
        let (approach, rotation, mut cache) =
            (vector(&mut random, 1.0).normalize(), turn(&mut random), Cache::default());
        // The first solid closes in until it is 3 cm deep, with a warm cache and with none.
        let mut range = 2.5;
        for _ in 0..40 {
            let at = pose(approach * range, rotation);
            let (distance, frame) = (their_distance(&their_first, &at, &their_second), Frame::from(at));
            if distance < -0.03 {
                break;
            }
            for cache in [&mut cache, &mut Cache::default()] {
                let mut patches = Vec::new();
                let gap = workspace.collide(
                    &Query { first: &first, second: &second, frame, margin: MARGIN, materials: &[] },
                    cache,
                    &mut patches,
                );
                let case =
                    || format!("round {round}: {first:?} at {at:?} and {second:?}, {distance} apart, gave {patches:?}");
                let Some(separation) = deepest(&patches) else {
                    assert!(
                        gap >= MARGIN && gap <= gap_along(cache.axis(), &first, &frame, &second) + 1e-5,
                        "{}",
                        case()
                    );
                    continue;
                };
                touches += 1;
                // A gap along any axis is a lower bound on the distance, and parry's distance is an upper one.
                let along_normal = gap_along(patches[0].normal, &first, &frame, &second);
                assert!(separation < MARGIN && separation >= along_normal - 1e-3, "{}", case());
                assert!(separation < along_normal + 0.03, "{}", case());
                for point in &patches[0].points {
                    let on_first = patches[0].position(point);
                    let ends = [
                        ((&first, &their_first), frame.local_point(on_first)),
                        ((&second, &their_second), on_first - patches[0].normal * point.separation),
                    ];
                    let outside = ends.map(|(shape, at)| their_distance_to_point(shape, at));
                    assert!(outside.iter().all(|&distance| distance < 3e-3), "{outside:?} in {}", case());
                }
                assert!(separation < distance + 4e-3 || along_normal > distance, "{}", case());
                assert!((patches[0].normal.norm() - 1.0).abs() < 1e-4, "{}", case());
            }
            range -= carom_math::max(0.8 * (distance - MARGIN), 0.012);
        }
    }
    assert!(touches > 10_000, "{touches}");
}

#[test]
fn solids_at_one_point_are_given_a_way_out() {
    let (mut random, mut workspace) = (Rng::with_seed(5), Workspace::default());
    for round in 0..40 * KINDS * KINDS {
        let (first, second) = (solid(&mut random, round % KINDS).0, solid(&mut random, round / KINDS % KINDS).0);
        let second = if round % 7 == 0 { first.clone() } else { second };
        let frame = Frame::from(pose(vector(&mut random, [0.0, 1e-6, 0.05][round % 3]), turn(&mut random)));
        let mut patches = Vec::new();
        workspace.collide(
            &Query { first: &first, second: &second, frame, margin: MARGIN, materials: &[] },
            &mut Cache::default(),
            &mut patches,
        );
        let (depth, way_out) = (deepest(&patches).unwrap(), gap_along(patches[0].normal, &first, &frame, &second));
        assert!(depth < 0.0 && depth >= way_out - 0.02 && way_out > -2.2, "round {round}: {depth} {way_out}");
    }
}

#[test]
fn a_flat_mesh_meets_a_solid_as_a_plane_does_in_either_order() {
    let vertices = (0..121).map(|index| [0.4 * (index / 11 - 5) as Real, 0.0, 0.4 * (index % 11 - 5) as Real]);
    let cells = (0..110).filter(|index| index % 11 != 10);
    let mesh =
        TriangleMesh::new(vertices, cells.flat_map(|at| [[at, at + 1, at + 11], [at + 11, at + 1, at + 12]])).unwrap();
    let (mesh, plane) = (Geometry::Mesh(mesh), Geometry::Plane { normal: Vec3::y() });
    let (mut random, mut workspace) = (Rng::with_seed(6), Workspace::default());
    for round in 0..400 * KINDS {
        let first = solid(&mut random, round % KINDS).0;
        let mut frame = Frame::from(pose(Vec3::new(random.f32() - 0.5, 5.0, random.f32() - 0.5), turn(&mut random)));
        let mut collide = |first, second, frame| {
            let mut patches = Vec::new();
            (
                workspace.collide(
                    &Query { first, second, frame, margin: MARGIN, materials: &[] },
                    &mut Cache::default(),
                    &mut patches,
                ),
                patches,
            )
        };
        let gap = 0.06 * random.f32() - 0.03;
        frame.origin.y -= collide(&first, &plane, frame).0 - gap;
        for (patches, up) in [
            (collide(&first, &mesh, frame).1, Vec3::y()),
            (collide(&mesh, &first, frame.inverse()).1, -frame.local_vector(Vec3::y())),
        ] {
            assert!(patches.len() == 1 && patches[0].normal.dot(&up) > 0.99999, "round {round}: {patches:?}");
            assert!((deepest(&patches).unwrap() - gap).abs() < 3e-3, "round {round}: {gap} {patches:?}");
        }
    }
}

#[test]
fn a_sliding_box_keeps_its_four_feature_ids() {
    let crate_ = Geometry::Cuboid { half_extents: Vec3::new(0.3, 0.2, 0.4) };
    let (floor, mut workspace) = (Geometry::Cuboid { half_extents: Vec3::new(5.0, 1.0, 5.0) }, Workspace::default());
    let features: Vec<Vec<u32>> = (0..20)
        .map(|step| {
            let frame = Frame::from(pose(
                Vec3::new(0.1 * step as Real, 1.2, 0.0),
                rotation_about(Vec3::y() * 0.2 * step as Real),
            ));
            let mut patches = Vec::new();
            workspace.collide(
                &Query { first: &crate_, second: &floor, frame, margin: MARGIN, materials: &[] },
                &mut Cache::default(),
                &mut patches,
            );
            patches[0].points.iter().map(|point| point.feature).collect()
        })
        .collect();
    assert!(features[0].len() == 4 && features.iter().all(|ids| *ids == features[0]), "{features:?}");
}
