//! Rotations as files give them.

use carom_math::nalgebra::{Quaternion, UnitQuaternion, Vector3};

/// A turn about an axis of any length, with the same bits on every machine. About no axis there is none.
pub(crate) fn turn_about(axis: Vector3<f64>, angle: f64) -> UnitQuaternion<f64> {
    let (sine, cosine) = libm::sincos(0.5 * angle);
    axis.try_normalize(0.0).map_or_else(UnitQuaternion::identity, |axis| {
        UnitQuaternion::new_normalize(Quaternion::from_parts(cosine, axis * sine))
    })
}
