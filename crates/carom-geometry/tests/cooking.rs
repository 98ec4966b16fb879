//! Hulls, meshes and height fields, against closed forms and awkward input.

use std::f32::consts::{PI, TAU};

use carom_geometry::{
    Convex, ConvexHull, Face, Geometry, GeometryError, HeightField, SolidMesh, Surface, TriangleMesh,
};
use carom_math::{Aabb, Real, Vec3, rotation_about, splat};
use fastrand::Rng;

fn corners(half: Vec3) -> Vec<Vec3> {
    (0..8).map(|bits| Vec3::from_fn(|axis, _| if bits >> axis & 1 == 0 { half[axis] } else { -half[axis] })).collect()
}

fn assert_same_mass(a: &Geometry, b: &Geometry, share: Real) {
    let (a, b) = (a.mass_properties(1.0), b.mass_properties(1.0));
    assert!((a.mass() - b.mass()).abs() <= share * b.mass(), "{a:?} {b:?}");
    assert!((a.inertia() - b.inertia()).norm() <= share * b.inertia().norm(), "{a:?} {b:?}");
}

#[test]
fn a_box_with_extra_points_on_and_in_it_has_six_square_faces() {
    let (half, turn) = (Vec3::new(0.5, 1.0, 2.0), rotation_about(Vec3::new(0.3, 0.9, -0.4)));
    let extra = [Vec3::zeros(), Vec3::new(0.5, 0.0, 0.0), Vec3::new(0.5, 1.0, 0.0), half];
    let hull = ConvexHull::new(corners(half).into_iter().chain(extra).map(|point| turn * point)).unwrap();
    let mut face = Face::default();
    Convex::Hull(&hull).face(turn * Vec3::x(), &mut face);
    assert_eq!((hull.face_count(), face.corners.len()), (6, 4));
    assert!((Geometry::Hull(hull).mass_properties(1.0).mass() - 8.0).abs() < 1e-4);
}

#[test]
fn hulls_of_boxes_cylinders_and_capsules_weigh_what_the_closed_forms_say() {
    let half = Vec3::new(0.5, 1.0, 2.0);
    assert_same_mass(&ConvexHull::new(corners(half)).unwrap().into(), &Geometry::Cuboid { half_extents: half }, 1e-6);

    let ring = |radius: Real, y: Real| {
        (0..64).map(move |k| rotation_about(Vec3::y() * (TAU * k as Real / 64.0)) * Vec3::new(radius, y, 0.0))
    };
    let cylinder = ConvexHull::new(ring(0.5, -1.0).chain(ring(0.5, 1.0))).unwrap();
    assert_same_mass(&cylinder.into(), &Geometry::Cylinder { radius: 0.5, half_height: 1.0 }, 0.005);

    let arcs = (0..16).map(|k| rotation_about(Vec3::z() * (PI * k as Real / 32.0)) * Vec3::x() * 0.5);
    let capsule =
        ConvexHull::new(arcs.flat_map(|arc| ring(arc.x, 1.0 + arc.y).chain(ring(arc.x, -1.0 - arc.y)))).unwrap();
    assert_same_mass(&capsule.into(), &Geometry::Capsule { radius: 0.5, half_height: 1.0 }, 0.005);
}

#[test]
fn awkward_clouds_give_a_hull_that_holds_them_or_an_error() {
    let (mut random, mut cooked) = (Rng::with_seed(2), 0);
    for _ in 0..3000 {
        let stretch = Vec3::from_fn(|_, _| [1.0, 1.0, 1.0, 0.1, 1e-2, 1e-4, 0.0][random.usize(..7)])
            * [1e-3, 1.0, 1e4][random.usize(..3)];
        let turn = rotation_about(Vec3::from_fn(|_, _| random.f32() * 3.0) * Real::from(random.u8(..2)));
        let (grid, offset) =
            ([2.0, 4.0, 1e6][random.usize(..3)], splat(stretch.amax() * [0.0, 10.0][random.usize(..2)]));
        let points: Vec<Vec3> = (0..random.usize(..40))
            .map(|_| turn * Vec3::from_fn(|_, _| (random.f32() * grid).round() / grid).component_mul(&stretch) + offset)
            .collect();
        let Ok(hull) = ConvexHull::new(points.iter().copied()) else { continue };
        cooked += 1;
        assert_eq!(hull.vertices(), ConvexHull::new(points.iter().rev().copied()).unwrap().vertices());
        for _ in 0..8 {
            let toward = Vec3::from_fn(|_, _| random.f32() - 0.5).normalize();
            let reach = Convex::Hull(&hull).support(toward).0;
            assert!(points.iter().all(|point| (point - reach).dot(&toward) <= 1e-3 * stretch.amax()), "{points:?}");
        }
    }
    assert!(cooked > 1200, "{cooked}");
}

#[test]
fn bad_input_is_named() {
    let square = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 1.0]];
    assert_eq!(ConvexHull::new(square).unwrap_err(), GeometryError::FlatHull);
    assert_eq!(ConvexHull::new([[0.0; 3]; 0]).unwrap_err(), GeometryError::FlatHull);
    assert!(matches!(ConvexHull::new([[Real::NAN; 3]; 4]), Err(GeometryError::Value(_))));
    assert!(matches!(ConvexHull::new(std::iter::repeat([0.0; 3])), Err(GeometryError::TooMany { .. })));
    let out_of_range = GeometryError::VertexOutOfRange { triangle: 1, vertex: 4, vertices: 4 };
    assert_eq!(TriangleMesh::new(square, [[0, 2, 1], [1, 2, 4]]).unwrap_err(), out_of_range);
    assert_eq!(TriangleMesh::new(square, [[0, 1, 1]]).unwrap_err(), GeometryError::EmptyMesh);
    assert_eq!(SolidMesh::new(&TriangleMesh::new(square, [[0, 2, 1]]).unwrap()).unwrap_err(), GeometryError::FlatMesh);
    assert_eq!(HeightField::new([0.0; 5], 2, [1.0; 2]).unwrap_err(), GeometryError::BadGrid { heights: 5, columns: 2 });
    assert!(matches!(HeightField::new([0.0; 4], 2, [0.0, 1.0]), Err(GeometryError::Value(_))));
}

#[test]
fn a_height_field_and_an_unwelded_mesh_of_its_triangles_agree_with_brute_force() {
    let mut random = Rng::with_seed(3);
    let field = HeightField::new((0..13 * 9).map(|_| random.f32()).collect::<Vec<_>>(), 9, [0.5, 0.75]).unwrap();
    let (field, count) = (Surface::HeightField(&field), 2 * 12 * 8);
    let vertices = (0..count).flat_map(|triangle| field.corners(triangle));
    let mesh = TriangleMesh::new(vertices, (0..count).map(|triangle| [0, 1, 2].map(|at| 3 * triangle + at))).unwrap();
    let mesh = Surface::Mesh(&mesh);
    for triangle in 0..count {
        let [a, b, c] = field.corners(triangle);
        assert!((b - a).cross(&(c - a)).y > 0.0);
        (0..3).for_each(|edge| assert_eq!(field.across(triangle, edge), mesh.across(triangle, edge)));
    }
    for _ in 0..200 {
        let region = Aabb::around(
            Vec3::from_fn(|_, _| 8.0 * random.f32() - 4.0).component_mul(&Vec3::new(1.0, 0.3, 1.0)),
            splat(random.f32()),
        );
        let expected: Vec<u32> =
            (0..count).filter(|&at| Aabb::of_points(field.corners(at)).overlaps(&region)).collect();
        for surface in [field, mesh] {
            let mut found = Vec::new();
            surface.triangles_in(carom_geometry::Search::DEEP, &region, &mut found);
            assert_eq!(found, expected);
        }
    }
}

#[test]
fn a_prism_with_rounded_coordinates_has_its_true_volume_however_thin() {
    let mut random = Rng::with_seed(7);
    for (half_height, rounding) in [(0.5, 1e4), (0.5, 1e3), (1e-3, 1e7)].repeat(40) {
        let (sides, turn) = (random.u8(5..40), rotation_about(Vec3::from_fn(|_, _| 3.0 * random.f32())));
        let wedge = TAU / Real::from(sides);
        let rim = (0..sides).flat_map(|side| {
            [-1.0, 1.0].map(|end| {
                rotation_about(Vec3::y() * wedge * Real::from(side)) * Vec3::new(1.0, end * half_height, 0.0)
            })
        });
        let hull = ConvexHull::new(rim.map(|corner| (turn * corner).map(|part| (part * rounding).round() / rounding)))
            .unwrap();
        let volume = Real::from(sides) * half_height * (rotation_about(Vec3::z() * wedge) * Vec3::x()).y;
        assert!((Geometry::Hull(hull).mass_properties(1.0).mass() / volume - 1.0).abs() < 3e-3);
    }
}

#[test]
fn a_cloud_with_too_many_corners_gets_a_close_hull_of_the_most_vertices() {
    let mut random = Rng::with_seed(8);
    let hull = ConvexHull::new((0..12_000).map(|_| Vec3::from_fn(|_, _| random.f32() - 0.5).normalize())).unwrap();
    assert_eq!(hull.vertices().len(), ConvexHull::MAX_VERTICES);
    assert_same_mass(&hull.into(), &Geometry::Sphere { radius: 1.0 }, 0.01);
}
