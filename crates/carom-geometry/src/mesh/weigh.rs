//! The mass of the solid inside a repaired mesh.
//!
//! A sum of tetrahedra is exact, but counts each point as often as the mesh winds round it. So where shells overlap,
//! the surplus is measured along many parallel lines and taken off. A mesh without overlaps keeps the exact sum.

use super::interior::{Crossing, Interior, SKEW, UnitBox};
use super::sampling;
use super::triangle::Point;
use crate::mass::{MassProperties, Moments};

/// If this many lines find no overlap, there is too little to matter.
const SCOUTING_LINES: usize = 2048;
/// Enough to measure an overlap to a few parts in a thousand.
const LINES: usize = 32_768;
/// No more lines are drawn after this many tests of a triangle.
const MAX_WORK: u64 = 20_000_000;
/// A shorter overlap is only rounding between faces that touch.
const MIN_OVERLAP: f64 = 1e-6;

/// The mass at unit density, in the mesh's own coordinates.
pub(super) fn unit_mass(interior: &Interior, unit_box: UnitBox) -> MassProperties {
    let size = unit_box.size();
    let mut moments = Moments::default();
    interior.triangles().iter().for_each(|corners| moments.add_tetrahedron(corners.map(|corner| corner * size)));
    if let Some((solid, surplus)) = measure_overlap(interior, size) {
        // The error of an estimate goes with its size, so use the smaller of the two.
        moments = if surplus.mass().abs() < solid.mass() { moments.plus(&surplus, -1.0) } else { solid };
    }
    moments.about(unit_box.to_mesh(Point::zeros()))
}

/// Estimates of the solid, and of what the sum of tetrahedra has beyond it. `None` if it has nothing more.
fn measure_overlap(interior: &Interior, size: f64) -> Option<(Moments, Moments)> {
    // The lines cover the shadow of a cube, and are stretched with it to the box, so a long thin mesh gets its share.
    let (centre, sides): (Point, Point) = (interior.bounds().centre().cast(), interior.bounds().size().cast());
    let axis = SKEW[0].normalize();
    let u = axis.cross(&Point::x()).normalize();
    let [u, v] = [u, axis.cross(&u)].map(|across| (across * across.abs().sum()).component_mul(&sides));
    let along = axis.component_mul(&sides).try_normalize(0.0)?;

    let (mut solid, mut surplus) = (Moments::default(), Moments::default());
    let (mut lines, mut overlaps, work_limit) = (0, false, interior.work() + MAX_WORK);
    while lines < (if overlaps { LINES } else { SCOUTING_LINES }) && interior.work() < work_limit {
        let [x, y] = sampling::in_square(lines);
        let point = centre + u * (x - 0.5) + v * (y - 0.5);
        lines += 1;
        let crossings = interior.crossings(point, along);
        if crossings.iter().map(|crossing| crossing.step).sum::<i32>() != 0 {
            continue;
        }
        let mut winding = 0;
        for (&Crossing { at: from, step, .. }, &Crossing { at: to, .. }) in
            crossings.iter().zip(crossings.iter().skip(1))
        {
            winding += step;
            let (ends, once) = ([from, to].map(|at| (point + along * at) * size), winding.clamp(0, 1));
            solid.add_rod(ends, once.into());
            if winding != once && to - from > MIN_OVERLAP {
                surplus.add_rod(ends, (winding - once).into());
                overlaps = true;
            }
        }
    }
    let area_per_line = u.cross(&v).dot(&along).abs() * size * size / lines as f64;
    let scaled = |moments| Moments::default().plus(moments, area_per_line);
    overlaps.then(|| (scaled(&solid), scaled(&surplus)))
}
