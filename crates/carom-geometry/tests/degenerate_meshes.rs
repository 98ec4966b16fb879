//! Any mesh is split into convex pieces or refused with an error. None makes the decomposition panic.

use carom_geometry::{SolidMesh, TriangleMesh};
use carom_math::{Real, Vec3, rotation_about, splat};
use fastrand::Rng;

/// Triangle soup that may be squashed to a sheet or a needle, snapped to a grid, repeated, tiny, huge or far away.
fn degenerate_mesh(random: &mut Rng) -> Option<TriangleMesh> {
    let scale = [1e-5, 1.0, 1.0, 1e6][random.usize(..4)];
    let stretch = Vec3::from_fn(|_, _| [1.0, 1.0, 0.1, 0.02, 1e-3, 3e-5, 0.0][random.usize(..7)]) * scale;
    let turn = rotation_about(Vec3::from_fn(|_, _| 3.0 * random.f32()) * Real::from(random.u8(..2)));
    let (grid, offset) = ([1.0, 2.0, 63.0, 1e6][random.usize(..4)], splat(scale * [0.0, 100.0][random.usize(..2)]));
    let count = random.u32(4..12);
    let mut vertex = || Vec3::from_fn(|_, _| (random.f32() * grid).round() / grid).component_mul(&stretch);
    let vertices = Vec::from_iter((0..count).map(|_| turn * vertex() + offset));
    let mut triangles = Vec::from_iter((0..random.usize(2..8)).map(|_| [(); 3].map(|()| random.u32(..count))));
    match random.u8(..3) {
        0 => triangles.extend(triangles.clone()),
        1 => triangles.extend(triangles.clone().into_iter().map(|[a, b, c]| [a, c, b])),
        _ => {}
    }
    TriangleMesh::new(vertices, triangles).ok()
}

fn count_split(seeds: std::ops::Range<u64>) -> usize {
    let meshes = seeds.filter_map(|seed| degenerate_mesh(&mut Rng::with_seed(seed)));
    let solids = meshes.filter_map(|mesh| SolidMesh::new(&mesh).ok());
    solids.inspect(|solid| assert!((1..=SolidMesh::MAX_PIECES as usize).contains(&solid.pieces().len()))).count()
}

#[test]
fn degenerate_meshes_are_split_or_refused() {
    assert!(count_split(0..60) > 10);
}

#[test]
#[ignore = "it takes half a minute; `cargo test -p carom-geometry -- --ignored` runs it"]
fn many_degenerate_meshes_are_split_or_refused() {
    assert!(count_split(60..3000) > 500);
}
