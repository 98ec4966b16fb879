//! Making rotations without the platform's trigonometry.

use nalgebra::Quaternion;

use crate::{Pose, Real, Rotation, Vec3, direction, sign};

/// The pose that rotates and then moves to `position`.
#[inline(always)]
pub fn pose(position: Vec3, rotation: Rotation) -> Pose {
    Pose::from_parts(position.into(), rotation)
}

/// The right-handed turn about `scaled_axis` by its length, in radians.
#[inline]
pub fn rotation_about(scaled_axis: Vec3) -> Rotation {
    let Some((axis, angle)) = direction(scaled_axis) else { return Rotation::identity() };
    let (sine, cosine) = libm::sincosf(0.5 * angle);
    Rotation::new_unchecked(Quaternion::from_parts(cosine, axis * sine))
}

/// The axis of a rotation, scaled by its angle in radians, the short way round.
#[inline]
pub fn scaled_axis(rotation: Rotation) -> Vec3 {
    let Some((axis, sine)) = direction(rotation.imag()) else { return Vec3::zeros() };
    axis * (2.0 * sign(rotation.w) * libm::atan2f(sine, rotation.w.abs()))
}

/// Removes the drift from unit length that products of rotations gather.
#[inline]
pub fn renormalized(rotation: Rotation) -> Rotation {
    Rotation::new_normalize(rotation.into_inner())
}

/// A quaternion as a caller gave it, not yet checked or normalised.
///
/// It is made from `[x, y, z, w]`, a [`Rotation`] or a `mint` quaternion.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RawRotation([Real; 4]);

impl RawRotation {
    /// No rotation.
    pub const IDENTITY: Self = Self([0.0, 0.0, 0.0, 1.0]);

    /// The components, as `[x, y, z, w]`.
    pub fn components(self) -> [Real; 4] {
        self.0
    }

    /// The rotation, unless the quaternion is zero or not finite.
    pub fn normalized(self) -> Option<Rotation> {
        // In double precision no square of a finite component overflows or vanishes.
        let wide = self.0.map(f64::from);
        let length = wide.iter().map(|part| part * part).sum::<f64>().sqrt();
        (length > 0.0 && length.is_finite())
            .then(|| Rotation::new_unchecked(Quaternion::from(wide.map(|part| (part / length) as Real))))
    }
}

impl From<[Real; 4]> for RawRotation {
    fn from(components: [Real; 4]) -> Self {
        Self(components)
    }
}

impl From<Rotation> for RawRotation {
    fn from(rotation: Rotation) -> Self {
        Self(rotation.coords.into())
    }
}

impl From<mint::Quaternion<Real>> for RawRotation {
    fn from(quaternion: mint::Quaternion<Real>) -> Self {
        Self(quaternion.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_non_zero_finite_quaternion_is_normalised() {
        for scale in [1e-40, 1.0, 3e38] {
            let rotation = RawRotation::from([scale, 0.0, 0.0, scale]).normalized().unwrap();
            assert!((rotation * Vec3::y() - Vec3::z()).norm() < 1e-6);
        }
    }

    #[test]
    fn zero_and_non_finite_quaternions_are_no_rotation() {
        for bad in [0.0, Real::NAN, Real::INFINITY] {
            assert_eq!(RawRotation::from([0.0, bad, 0.0, 0.0]).normalized(), None);
        }
    }
}
