//! Points spread evenly over the solid's surface. They stand for it where the triangles are too many or too uneven.

use super::plane::Plane;
use crate::mesh::interior::Interior;
use crate::mesh::sampling;
use crate::mesh::triangle::{Point, area, area_vector};

/// Samples for each unit of area. A piece of a curved wall gets a few dozen.
const DENSITY: f64 = 4000.0;
const MIN_SAMPLES: f64 = 4096.0;
const MAX_SAMPLES: f64 = 32_768.0;
/// How far a witness stands from its sample, in tolerances. More than 1, so that a concave surface has some.
const STANDOFF: f64 = 1.25;
/// After this many tests of a triangle, samples get no witness.
const MAX_WORK: u64 = 20_000_000;

#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) point: Point,
    /// Of unit length, and out of the solid.
    pub(super) normal: Point,
    /// A point in front of it that no piece may hold. There is none where the surface is buried, or faces a gap that
    /// is narrow enough to fill.
    pub(super) witness: Option<Point>,
}

impl Sample {
    /// Which side of a cut it belongs to. On the cut, it goes with the solid behind it.
    pub(super) fn is_above(&self, plane: &Plane, snap: f64) -> bool {
        plane.height(&(self.point - self.normal * snap)) > 0.0
    }
}

/// `surface` is the area of all the triangles.
pub(super) fn of(interior: &Interior, surface: f64, tolerance: f64) -> Vec<Sample> {
    let area_per_sample = surface / (DENSITY * surface).clamp(MIN_SAMPLES, MAX_SAMPLES);
    let (mut samples, mut covered, work_limit) = (Vec::new(), 0.0, interior.work() + MAX_WORK);
    let is_open = |&point: &Point| interior.work() < work_limit && !interior.reaches(point, tolerance);
    for corners @ [a, b, c] in interior.triangles() {
        covered += area(corners);
        while (samples.len() as f64 + 0.5) * area_per_sample < covered {
            let [u, v] = sampling::in_square(samples.len());
            let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
            let (point, normal) = (a + (b - a) * u + (c - a) * v, area_vector(corners).normalize());
            let witness = Some(point + normal * (STANDOFF * tolerance)).filter(is_open);
            samples.push(Sample { point, normal, witness });
        }
    }
    samples
}
