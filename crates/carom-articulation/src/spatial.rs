//! Spatial vectors and inertias, after Featherstone's "Rigid Body Dynamics Algorithms".
//!
//! A *motion* is the velocity of the body's point that is at the origin, and then its angular velocity. A *wrench* is a force,
//! and then its moment about the origin. All the links of a tree share one origin and the world's axes, so nothing has to be
//! transformed from link to link.

use carom_math::nalgebra::{Matrix3, Matrix6, Quaternion, Vector3, Vector6};

use crate::Isometry;
use crate::number::Number;

/// A spatial vector from its two parts.
#[inline(always)]
pub fn join<T: Number>(linear: Vector3<T>, angular: Vector3<T>) -> Vector6<T> {
    Vector6::new(linear.x, linear.y, linear.z, angular.x, angular.y, angular.z)
}

/// The linear and the angular part.
#[inline(always)]
pub fn split<T: Number>(vector: &Vector6<T>) -> [Vector3<T>; 2] {
    [Vector3::new(vector[0], vector[1], vector[2]), Vector3::new(vector[3], vector[4], vector[5])]
}

/// A motion as it is at a point.
#[inline(always)]
pub fn motion_at<T: Number>(motion: &Vector6<T>, point: &Vector3<T>) -> Vector6<T> {
    let [linear, angular] = split(motion);
    join(linear + angular.cross(point), angular)
}

/// The wrench about the origin of a force and a torque that act at a point.
#[inline(always)]
pub fn wrench_from<T: Number>(wrench: &Vector6<T>, point: &Vector3<T>) -> Vector6<T> {
    let [force, torque] = split(wrench);
    join(force, torque + point.cross(&force))
}

/// The rate at which a motion changes when it is carried by another.
#[inline(always)]
pub(crate) fn cross_motion<T: Number>(carrier: &Vector6<T>, motion: &Vector6<T>) -> Vector6<T> {
    let ([velocity, spin], [linear, angular]) = (split(carrier), split(motion));
    join(spin.cross(&linear) + velocity.cross(&angular), spin.cross(&angular))
}

/// The same for a wrench or a momentum.
#[inline(always)]
pub(crate) fn cross_wrench<T: Number>(carrier: &Vector6<T>, wrench: &Vector6<T>) -> Vector6<T> {
    let ([velocity, spin], [force, torque]) = (split(carrier), split(wrench));
    join(spin.cross(&force), spin.cross(&torque) + velocity.cross(&force))
}

/// How a rigid body's mass is spread.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inertia<T: Number = f64> {
    pub(crate) mass: T,
    pub(crate) centre: Vector3<T>,
    pub(crate) tensor: Matrix3<T>,
}

impl<T: Number> Default for Inertia<T> {
    fn default() -> Self {
        Self::new(T::zero(), Vector3::zeros(), Matrix3::zeros())
    }
}

impl<T: Number> Inertia<T> {
    /// From a mass in kg, its centre in metres, and the tensor about that centre in kg·m².
    #[inline(always)]
    pub fn new(mass: T, centre: Vector3<T>, tensor: Matrix3<T>) -> Self {
        Self { mass, centre, tensor }
    }

    /// In kg.
    pub fn mass(&self) -> T {
        self.mass
    }

    /// The centre of mass, in metres.
    pub fn centre(&self) -> Vector3<T> {
        self.centre
    }

    /// About the centre of mass, in kg·m².
    pub fn tensor(&self) -> Matrix3<T> {
        self.tensor
    }

    /// The momentum that goes with a motion.
    #[inline(always)]
    pub fn times(&self, motion: &Vector6<T>) -> Vector6<T> {
        let [linear, angular] = split(motion);
        let momentum = (linear + angular.cross(&self.centre)) * self.mass;
        join(momentum, times(&self.tensor, &angular) + self.centre.cross(&momentum))
    }

    /// The matrix that does the same.
    #[inline(always)]
    pub fn matrix(&self) -> Matrix6<T> {
        let (mass, zero, tensor) = (self.mass, T::zero(), &self.tensor);
        let ([x, y, z], [mx, my, mz]): ([T; 3], [T; 3]) = (self.centre.into(), (self.centre * mass).into());
        let [xy, xz, yz] = [tensor[(0, 1)] - mx * y, tensor[(0, 2)] - mx * z, tensor[(1, 2)] - my * z];
        Matrix6::from([
            [mass, zero, zero, zero, mz, -my],
            [zero, mass, zero, -mz, zero, mx],
            [zero, zero, mass, my, -mx, zero],
            [zero, -mz, my, tensor[(0, 0)] + my * y + mz * z, xy, xz],
            [mz, zero, -mx, xy, tensor[(1, 1)] + mx * x + mz * z, yz],
            [-my, mx, zero, xz, yz, tensor[(2, 2)] + mx * x + my * y],
        ])
    }

    /// After a rotation and then a translation.
    #[inline(always)]
    pub(crate) fn placed(&self, axes: &Matrix3<T>, position: &Vector3<T>) -> Self {
        let [x, y, z] = columns(&self.tensor);
        let half = [times(axes, &x), times(axes, &y), times(axes, &z)];
        let column = |row: usize| half[0] * axes[(row, 0)] + half[1] * axes[(row, 1)] + half[2] * axes[(row, 2)];
        let tensor = Matrix3::from([column(0).into(), column(1).into(), column(2).into()]);
        Self::new(self.mass, times(axes, &self.centre) + position, tensor)
    }
}

impl Inertia {
    /// The same mass, in the frame that `pose` is given in.
    pub fn moved(&self, pose: &Isometry) -> Self {
        self.placed(pose.rotation.to_rotation_matrix().matrix(), &pose.translation.vector)
    }

    /// The two as one body.
    pub fn joined(&self, other: &Self) -> Self {
        let (mass, apart) = (self.mass + other.mass, other.centre - self.centre);
        let share = if mass > 0.0 { other.mass / mass } else { 0.0 };
        let spread = Matrix3::identity() * apart.norm_squared() - apart * apart.transpose();
        Self::new(mass, self.centre + apart * share, self.tensor + other.tensor + spread * (self.mass * share))
    }

    #[inline(always)]
    pub(crate) fn splat<T: Number>(&self) -> Inertia<T> {
        Inertia::new(T::splat(self.mass), self.centre.map(T::splat), self.tensor.map(T::splat))
    }
}

/// nalgebra's own product is a general loop, which is not always inlined.
#[inline(always)]
pub(crate) fn times<T: Number>(matrix: &Matrix3<T>, vector: &Vector3<T>) -> Vector3<T> {
    let [x, y, z] = columns(matrix);
    x * vector.x + y * vector.y + z * vector.z
}

/// Nor is an array's `map`.
#[inline(always)]
pub(crate) fn columns<T: Number>(matrix: &Matrix3<T>) -> [Vector3<T>; 3] {
    let [x, y, z] = matrix.data.0;
    [x.into(), y.into(), z.into()]
}

/// Of a unit quaternion.
#[inline(always)]
pub(crate) fn rotation_matrix<T: Number>(rotation: &Quaternion<T>) -> Matrix3<T> {
    let [x, y, z, w]: [T; 4] = rotation.coords.into();
    let ([x2, y2, z2], one) = ([x + x, y + y, z + z], T::one());
    let [xx, yy, zz, xy, xz, yz, wx, wy, wz] = [x * x2, y * y2, z * z2, x * y2, x * z2, y * z2, w * x2, w * y2, w * z2];
    Matrix3::from([
        [one - (yy + zz), xy + wz, xz - wy],
        [xy - wz, one - (xx + zz), yz + wx],
        [xz + wy, yz - wx, one - (xx + yy)],
    ])
}
