//! What nalgebra's vector lacks.

use crate::{Real, Vec3};

/// Below this squared length a vector is so near the subnormal range that its direction is unreliable.
const MIN_SQUARED_LENGTH: Real = 1e-30;

/// A vector with three equal components.
#[inline(always)]
pub fn splat(value: Real) -> Vec3 {
    Vec3::new(value, value, value)
}

/// The unit vector along `vector` and the length of `vector`, unless it is too short to have a direction.
#[inline(always)]
pub fn direction(vector: Vec3) -> Option<(Vec3, Real)> {
    let squared = vector.dot(&vector);
    (squared > MIN_SQUARED_LENGTH).then(|| {
        let length = squared.sqrt();
        (vector * (1.0 / length), length)
    })
}

/// A unit vector at right angles to the unit vector `unit`.
#[inline]
pub fn any_perpendicular(unit: Vec3) -> Vec3 {
    let across = if unit.x.abs() > 0.5 { Vec3::new(unit.y, -unit.x, 0.0) } else { Vec3::new(0.0, unit.z, -unit.y) };
    across.normalize()
}

/// The index of the greatest component. Ties go to the lowest index.
#[inline(always)]
pub fn largest_axis(vector: Vec3) -> usize {
    usize::from(!((vector.x >= vector.y) & (vector.x >= vector.z))) * (2 - usize::from(vector.y >= vector.z))
}

/// The unit vector along x, y or z. It is made in registers, where one from a table would wait for memory.
#[doc(hidden)]
#[inline(always)]
pub fn unit_axis(axis: usize) -> Vec3 {
    Vec3::new(Real::from(axis == 0), Real::from(axis == 1), Real::from(axis == 2))
}

/// The direction and the length of the part of `vector` that is perpendicular to y.
#[inline(always)]
pub fn radial(vector: Vec3) -> (Vec3, Real) {
    direction(Vec3::new(vector.x, 0.0, vector.z)).unwrap_or((Vec3::x(), 0.0))
}

/// The absolute value of each component.
#[inline(always)]
pub fn abs_components(vector: Vec3) -> Vec3 {
    Vec3::new(vector.x.abs(), vector.y.abs(), vector.z.abs())
}

/// The sum of the absolute values of the components: no less than the length, and cheaper.
#[inline(always)]
pub fn l1_norm(vector: Vec3) -> Real {
    vector.x.abs() + vector.y.abs() + vector.z.abs()
}
