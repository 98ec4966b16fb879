//! Mass, centre and inertia are those of the solid that a mesh stands for, whatever is wrong with its triangles.

use carom_geometry::{Geometry, MassProperties};
use carom_math::{Real, Rotation, Vec3, pose};
use fastrand::Rng;

use crate::shapes::*;

/// The mass of boxes, each given by two corners and a density. A negative density takes a box away.
fn of_boxes(boxes: &[([Real; 3], [Real; 3], Real)]) -> MassProperties {
    let one = |&(low, high, density): &([Real; 3], [Real; 3], Real)| {
        let (low, high) = (Vec3::from(low), Vec3::from(high));
        let mass = Geometry::Cuboid { half_extents: (high - low) / 2.0 }.mass_properties(density);
        mass.moved(&pose((low + high) / 2.0, Rotation::identity()))
    };
    boxes.iter().map(one).fold(MassProperties::ZERO, MassProperties::joined)
}

fn of_bin(wall: Real) -> MassProperties {
    let inner = 0.5 - wall;
    of_boxes(&[([-0.5, 0.0, -0.5], [0.5, 1.0, 0.5], 1.0), ([-inner, wall, -inner], [inner, 1.0, inner], -1.0)])
}

#[track_caller]
fn assert_weighs(shape: &Triangles, expected: MassProperties, share: Real) {
    let found = Geometry::SolidMesh(cook(shape)).mass_properties(1.0);
    let errors = [
        (found.mass() / expected.mass() - 1.0).abs(),
        (found.centre() - expected.centre()).norm() / bounds(shape).size().amax(),
        (found.inertia() - expected.inertia()).norm() / expected.inertia().norm(),
    ];
    assert!(errors.iter().all(|&error| error <= share), "mass, centre and inertia are off by {errors:?}");
}

fn with_mixed_winding(shape: &Triangles, random: &mut Rng) -> Triangles {
    shape.iter().map(|&[a, b, c]| if random.bool() { [a, b, c] } else { [a, c, b] }).collect()
}

#[test]
fn winding_and_t_junctions_do_not_matter() {
    let shape = bin(0.01);
    for spoiled in [reversed(&shape), with_mixed_winding(&shape, &mut Rng::with_seed(1)), with_t_junctions(&shape)] {
        assert_weighs(&spoiled, of_bin(0.01), 1e-4);
    }
}

#[test]
fn repeated_faces_count_once() {
    let shape = bin(0.01);
    for copy in [shape.clone(), reversed(&shape)] {
        assert_weighs(&[&shape[..], &copy].concat(), of_bin(0.01), 1e-4);
        assert_weighs(&[&shape[..], &copy[5..14]].concat(), of_bin(0.01), 1e-4);
    }
}

#[test]
fn backs_of_faces_may_have_the_other_diagonal() {
    let cube = cuboid([0.0; 3], [1.0; 3]);
    let backs = cube.chunks(2).flat_map(|quad| {
        let ([a, b, c], d) = (quad[0], quad[1][2]);
        [[d, c, b], [d, b, a]]
    });
    assert_weighs(&[cube.clone(), backs.collect()].concat(), of_boxes(&[([0.0; 3], [1.0; 3], 1.0)]), 1e-5);
}

#[test]
fn faults_together_do_not_matter() {
    let mut random = Rng::with_seed(2);
    for _ in 0..20 {
        let wall = 0.005 + 0.2 * random.f32();
        let mut shape = bin(wall);
        random.shuffle(&mut shape);
        shape = with_t_junctions(&shape);
        shape.extend_from_within(..random.usize(..shape.len()));
        shape = with_mixed_winding(&shape, &mut random);
        shape.as_flattened_mut().iter_mut().for_each(|corner| *corner += Vec3::from_fn(|_, _| 2e-6 * random.f32()));
        assert_weighs(&shape, of_bin(wall), 1e-3);
    }
}

#[test]
fn seams_that_do_not_quite_meet_are_closed() {
    let (mut shape, mut random) = (bin(0.1), Rng::with_seed(3));
    shape.as_flattened_mut().iter_mut().for_each(|corner| *corner += Vec3::from_fn(|_, _| 4e-4 * random.f32()));
    assert_weighs(&shape, of_bin(0.1), 3e-3);
}

#[test]
fn a_lost_triangle_is_put_back() {
    for lost in 0..32 {
        let mut shape = bin(0.01);
        shape.remove(lost);
        assert_weighs(&shape, of_bin(0.01), 1e-4);
    }
}

#[test]
fn a_ball_with_small_holes_is_solid() {
    let mut ball = lathe(&arc(0.5, 0.0, 1.0, 40), 80);
    let mut random = Rng::with_seed(4);
    ball.retain(|_| random.f32() > 0.05);
    assert_weighs(&ball, Geometry::Sphere { radius: 0.5 }.mass_properties(1.0), 0.01);
}

#[test]
fn parts_that_overlap_count_once() {
    let (first, second) = (cuboid([0.0; 3], [1.0; 3]), cuboid([0.5, 0.0, 0.25], [2.0, 1.0, 0.75]));
    let union = of_boxes(&[([0.0; 3], [1.0; 3], 1.0), ([1.0, 0.0, 0.25], [2.0, 1.0, 0.75], 1.0)]);
    assert_weighs(&[first.clone(), second.clone()].concat(), union, 3e-3);
    assert_weighs(&[first, reversed(&second)].concat(), union, 3e-3);
}

#[test]
fn parts_may_share_faces_and_edges() {
    let corners =
        [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0], [2.0, 2.0, 0.0], [0.0, 0.0, 1.0]];
    let boxes = corners.map(|low: [Real; 3]| (low, low.map(|part| part + 1.0), 1.0));
    let shape = Vec::from_iter(boxes.iter().flat_map(|&(low, high, _)| cuboid(low, high)));
    assert_weighs(&shape, of_boxes(&boxes), 1e-4);
    assert_weighs(&reversed(&shape), of_boxes(&boxes), 1e-4);
}

#[test]
fn a_face_that_another_part_hides_may_be_left_out() {
    let lid = ([-0.5, 1.0, -0.5], [1.5, 1.2, 1.5], 1.0);
    assert_weighs(&[open_box(), cuboid(lid.0, lid.1)].concat(), of_boxes(&[([0.0; 3], [1.0; 3], 1.0), lid]), 1e-4);
}

#[test]
fn a_shell_inside_another_is_a_cavity_unless_it_is_wound_the_same_way() {
    let boxes = [([0.0; 3], [1.0; 3], 1.0), ([0.1; 3], [0.7; 3], -1.0), ([0.2; 3], [0.5; 3], 1.0)];
    let [outer, cavity, core] = boxes.map(|(low, high, _)| cuboid(low, high));
    let hollow = [outer.clone(), reversed(&cavity)].concat();
    for shape in [&hollow, &reversed(&hollow), &[hollow.clone(), reversed(&hollow)].concat()] {
        assert_weighs(shape, of_boxes(&boxes[..2]), 1e-5);
    }
    assert_weighs(&[hollow, core].concat(), of_boxes(&boxes), 1e-5);
    assert_weighs(&[outer, cavity].concat(), of_boxes(&boxes[..1]), 3e-3);
}

#[test]
fn an_open_sheet_weighs_as_a_thin_wall() {
    let half = 0.0025;
    let wall = [([-half; 3], [1.0 + half, 1.0, 1.0 + half], 1.0), ([half; 3], [1.0 - half, 1.0, 1.0 - half], -1.0)];
    assert_weighs(&open_box(), of_boxes(&wall), 3e-3);
}
