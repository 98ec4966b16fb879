//! Where a frame is in the world, to about 14 digits.
//!
//! A position is the sum of two single-precision vectors (Dekker 1971). Physics needs only the offsets between neighbours, and
//! those come out with full single precision at any distance from the origin. So all the other arithmetic stays as it is.

use bytemuck::{Pod, Zeroable};
use carom_math::nalgebra::UnitQuaternion;
use carom_math::{Pose, PreciseVec3, Real, Rotation, Vec3, pose};

/// Where a body's frame is in the world. The solver takes it to lie at the centre of mass, along the principal axes.
// It is two 32-byte rows in one cache line, so that eight can be transposed into lanes.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Placement {
    /// The origin, in metres, rounded to single precision.
    pub position: Vec3,
    /// From the body's axes to the world's.
    pub rotation: Rotation,
    padding: Real,
    /// What that rounding left out.
    pub residual: Vec3,
    more_padding: [Real; 5],
}

impl Placement {
    /// From an origin in double precision.
    #[inline(always)]
    pub fn new(position: PreciseVec3, rotation: Rotation) -> Self {
        // Adding zero gives every zero the same sign.
        let rounded = position.map(|part| part as Real + 0.0);
        Self { residual: (position - rounded.cast()).map(|part| part as Real + 0.0), ..pose(rounded, rotation).into() }
    }

    /// The origin, in double precision.
    #[inline(always)]
    pub fn precise_position(&self) -> PreciseVec3 {
        self.position.cast::<f64>() + self.residual.cast::<f64>()
    }

    /// The same as a pose, in single precision.
    #[inline(always)]
    pub fn pose(&self) -> Pose {
        pose(self.position, self.rotation)
    }

    /// The pose as measured from a point of the world, which loses nothing if that is near.
    #[inline(always)]
    pub fn pose_from(&self, origin: Vec3) -> Pose {
        pose((self.position - origin) + self.residual, self.rotation)
    }

    /// The vector from another's origin to its own.
    #[inline(always)]
    pub fn offset_from(&self, other: &Self) -> Vec3 {
        (self.position - other.position) + (self.residual - other.residual)
    }

    /// A point of the body's frame, in the world.
    #[inline(always)]
    pub fn point(&self, local: Vec3) -> Vec3 {
        self.position + (self.rotation * local + self.residual)
    }

    /// The same, moved along the world's axes.
    #[inline]
    pub fn moved(&self, shift: Vec3) -> Self {
        Self::new(self.precise_position() + shift.cast::<f64>(), self.rotation)
    }

    /// Where a nearby frame is, that has this pose in its own.
    #[inline]
    pub fn then(&self, local: &Pose) -> Self {
        Self { rotation: self.rotation * local.rotation, ..self.moved(self.rotation * local.translation.vector) }
    }

    /// As [`then`](Self::then), for a frame at any distance.
    pub fn then_precise(&self, local: &Self) -> Self {
        let position = self.precise_position() + self.precise_rotation() * local.precise_position();
        Self::new(position, self.rotation * local.rotation)
    }

    /// Where a frame of the world is in its own. It is the inverse of [`then_precise`](Self::then_precise).
    pub fn to_local(&self, other: &Self) -> Self {
        let offset = other.precise_position() - self.precise_position();
        Self::new(self.precise_rotation().inverse() * offset, self.rotation.inverse() * other.rotation)
    }

    fn precise_rotation(&self) -> UnitQuaternion<f64> {
        UnitQuaternion::new_normalize(self.rotation.into_inner().cast())
    }
}

impl From<Pose> for Placement {
    #[inline(always)]
    fn from(pose: Pose) -> Self {
        Self { position: pose.translation.vector, rotation: pose.rotation, ..Self::zeroed() }
    }
}
