//! Pieces cover a mesh, keep its hollows, and are few and thick.

use carom_geometry::SolidMesh;
use carom_math::{Real, Vec3, rotation_about};
use fastrand::Rng;

use crate::fit::{thinnest, uncovered, worst_excess};
use crate::shapes::*;

#[track_caller]
fn assert_fits(solid: &SolidMesh, shape: &Triangles, is_closed: bool) {
    let excess = worst_excess(solid, shape, is_closed, 2000);
    assert!(excess <= 0.01, "a piece stands out by {excess}");
    assert_eq!(uncovered(solid, shape, is_closed, 300), 0);
}

/// Checks a shape as it is and turned off the axes.
#[track_caller]
fn assert_splits(shape: &Triangles, is_closed: bool, most_pieces: usize, least_radius: Real) {
    for shape in [shape, &turned(shape)] {
        let solid = cook(shape);
        assert_fits(&solid, shape, is_closed);
        assert!(solid.pieces().len() <= most_pieces, "{} pieces", solid.pieces().len());
        assert!(thinnest(&solid, shape) >= least_radius, "an inner radius of {}", thinnest(&solid, shape));
    }
}

#[test]
fn a_convex_mesh_is_one_piece() {
    for shape in [cuboid([0.0; 3], [1.0, 0.001, 2.0]), lathe(&arc(0.5, 0.0, 1.0, 20), 30)] {
        assert_splits(&shape, true, 1, 0.0);
        assert_splits(&with_t_junctions(&reversed(&shape)), true, 1, 0.0);
    }
}

#[test]
fn a_bin_is_its_five_walls_at_their_full_thickness() {
    for wall in [0.002, 0.01, 0.06, 0.2] {
        // Turning a cube makes its box up to √3 times as long.
        assert_splits(&bin(wall), true, 5, 0.5 * wall / Real::sqrt(3.0));
    }
}

#[test]
fn shapes_with_flat_faces_need_few_pieces() {
    assert_splits(&l_shape(), true, 2, 0.05);
    assert_splits(&chair(), true, 8, 0.012);
    assert_splits(&gear(20), true, 40, 0.005);
}

#[test]
fn cups_mugs_and_tubes_keep_their_hollows() {
    // A chord of a circle of radius r that strays by 0.01 spans √(0.08 / r) radians, so this cup needs 14 staves.
    assert_splits(&cup(0.4, 1.0, 0.03, 64), true, 28, 0.005);
    assert_splits(&mug(), true, 45, 0.005);
    assert_splits(&tube(0.1, 0.02, 1.0), true, 12, 0.005);
    assert_splits(&tube(0.5, 0.25, 0.004), true, 24, 0.001);
    assert_splits(&torus(0.35, 0.15, 48, 16), true, 20, 0.01);
}

#[test]
fn bowls_and_pots_keep_their_hollows() {
    assert_splits(&bowl(0.03, 0.5, 40, 10), true, 180, 0.003);
    assert_splits(&pot(), true, 160, 0.003);
}

#[test]
fn open_sheets_become_walls() {
    assert_splits(&open_box(), false, 5, 0.002);
    assert_splits(&lathe(&[[0.0, 0.0], [0.5, 0.001]], 12), false, 1, 0.002);
    assert_splits(&[open_box(), reversed(&open_box())].concat(), false, 5, 0.002);
    assert_splits(&lathe(&arc(0.5, 0.0, 0.5, 10), 40), false, 250, 0.001);
}

#[test]
fn a_sealed_cavity_stays_empty() {
    assert_splits(&[cuboid([0.0; 3], [1.0; 3]), reversed(&cuboid([0.4; 3], [0.6; 3]))].concat(), true, 6, 0.05);
}

#[test]
fn heaps_of_boxes_fit_at_any_size_and_place() {
    let mut random = Rng::with_seed(5);
    for _ in 0..12 {
        let (scale, count) = ([0.005, 1.0, 300.0][random.usize(..3)], random.usize(2..6));
        let mut vector = || Vec3::from_fn(|_, _| random.f32());
        let place = 20.0 * vector();
        let boxes = (0..count).flat_map(|_| {
            let (size, turn, at) = (vector().add_scalar(0.02), rotation_about(3.0 * vector()), vector());
            mapped(&cuboid([0.0; 3], size.into()), |point| (turn * point + at + place) * scale)
        });
        let heap = Vec::from_iter(boxes);
        assert_fits(&cook(&heap), &heap, true);
    }
}

#[test]
fn a_mesh_that_needs_too_many_pieces_is_still_covered() {
    let place = |at: u16| Vec3::from([at % 9, at / 9 % 9, at / 81].map(Real::from));
    let cubes = (0..729).flat_map(|at| cuboid(place(at).into(), place(at).add_scalar(0.4).into()));
    let lattice = Vec::from_iter(cubes);
    let solid = cook(&lattice);
    assert!(solid.pieces().len() <= SolidMesh::MAX_PIECES as usize);
    assert_eq!(uncovered(&solid, &lattice, true, 300), 0);
    // No piece need span more than a block of eight cubes, whose middle is 0.3 from them along each axis.
    assert!(worst_excess(&solid, &lattice, true, 2000) <= 0.3 * Real::sqrt(3.0) / 8.4 + 1e-4);
}

#[test]
fn scaling_by_a_power_of_two_scales_the_pieces_exactly() {
    let vertices = |scale: Real| {
        let solid = cook(&mapped(&turned(&mug()), |point| point * scale));
        Vec::from_iter(solid.pieces().iter().flat_map(|piece| piece.vertices()).map(|vertex| vertex / scale))
    };
    assert_eq!(vertices(1.0), vertices(64.0));
}
