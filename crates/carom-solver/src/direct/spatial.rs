//! Vectors and rotations in double precision. A spatial vector is a linear part and then an angular part, along the
//! world's axes.

use carom_math::nalgebra::{Matrix3, Quaternion, UnitQuaternion, Vector3 as Vector};
use carom_math::{Real, Vec3};

pub(super) type Vector3 = Vector<f64>;
pub(super) type Matrix = Matrix3<f64>;
pub(super) type Rotation = UnitQuaternion<f64>;
pub(super) type Vector6 = [f64; 6];
/// A 6×6 matrix, by rows.
pub(super) type Block = [Vector6; 6];

#[inline(always)]
pub(super) fn join(linear: Vector3, angular: Vector3) -> Vector6 {
    [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z]
}

#[inline(always)]
pub(super) fn linear(vector: &Vector6) -> Vector3 {
    Vector3::new(vector[0], vector[1], vector[2])
}

#[inline(always)]
pub(super) fn angular(vector: &Vector6) -> Vector3 {
    Vector3::new(vector[3], vector[4], vector[5])
}

#[inline(always)]
pub(super) fn dot(a: &Vector6, b: &Vector6) -> f64 {
    (a[0] * b[0] + a[2] * b[2] + a[4] * b[4]) + (a[1] * b[1] + a[3] * b[3] + a[5] * b[5])
}

#[inline(always)]
pub(super) fn add_scaled(sum: &mut Vector6, vector: &Vector6, factor: f64) {
    for axis in 0..6 {
        sum[axis] += vector[axis] * factor;
    }
}

#[inline(always)]
pub(super) fn difference(a: &Vector6, b: &Vector6) -> Vector6 {
    std::array::from_fn(|axis| a[axis] - b[axis])
}

/// Adds `factor` × left × rightᵀ.
#[inline(always)]
pub(super) fn add_outer(block: &mut Block, left: &Vector6, right: &Vector6, factor: f64) {
    for row in 0..6 {
        add_scaled(&mut block[row], right, left[row] * factor);
    }
}

#[inline(always)]
pub(super) fn transposed(block: &Block) -> Block {
    std::array::from_fn(|column| block.each_ref().map(|row| row[column]))
}

/// `a` if it is less than `b`, otherwise `b`. Unlike the standard one, it treats zeros alike on every processor.
#[inline(always)]
pub(super) fn min(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// `a` if it is greater than `b`, otherwise `b`.
#[inline(always)]
pub(super) fn max(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The value, held within ±`limit`.
#[inline(always)]
pub(super) fn clamp_magnitude(value: f64, limit: f64) -> f64 {
    max(min(value, limit), -limit)
}

/// The right-handed turn about `scaled_axis` by its length, in radians.
#[inline]
pub(super) fn rotation_about(scaled_axis: Vector3) -> Rotation {
    let half = scaled_axis * 0.5;
    let squared = half.norm_squared();
    // Up to here the Taylor series are right to the last bits.
    let (sine_ratio, cosine) = if squared < 0.01 {
        let series = |terms: [f64; 4]| terms.into_iter().fold(1.0, |sum, term| 1.0 - sum * squared * (1.0 / term));
        (series([72.0, 42.0, 20.0, 6.0]), series([56.0, 30.0, 12.0, 2.0]))
    } else {
        let (sine, cosine) = libm::sincos(squared.sqrt());
        (sine / squared.sqrt(), cosine)
    };
    Rotation::new_unchecked(Quaternion::from_parts(cosine, half * sine_ratio))
}

/// The same rotation, of unit length in double precision.
pub(super) fn precise(rotation: carom_math::Rotation) -> Rotation {
    Rotation::new_normalize(rotation.into_inner().cast())
}

/// Two unit vectors at right angles to a unit vector and to each other.
pub(super) fn tangents(normal: Vector3) -> [Vector3; 2] {
    let first = normal.cross(&if normal.x.abs() < 0.7 { Vector3::x() } else { Vector3::y() }).normalize();
    [first, normal.cross(&first)]
}

/// In single precision, finite, and with no negative zero.
#[inline]
pub(super) fn single(value: f64) -> Real {
    let value = value as Real;
    if value.is_finite() { value + 0.0 } else { 0.0 }
}

#[inline]
pub(super) fn single_vector(vector: Vector3) -> Vec3 {
    Vec3::new(single(vector.x), single(vector.y), single(vector.z))
}
