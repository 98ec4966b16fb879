//! A body's mass properties, and the forces on it. The structs are 32-byte rows, in the order that the kernels
//! read them.

use bytemuck::{Pod, Zeroable};
use carom_core::check::MIN_LENGTH;
use carom_math::{Real, Vec3, max};
use serde::{Deserialize, Serialize};

use crate::tuning::MIN_THICKNESS;

bitflags::bitflags! {
    /// World axes along or about which a body cannot move.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct LockedAxes: u8 {
        /// No motion along x.
        const LINEAR_X = 1;
        /// No motion along y.
        const LINEAR_Y = 2;
        /// No motion along z.
        const LINEAR_Z = 4;
        /// No turning about x.
        const ANGULAR_X = 8;
        /// No turning about y.
        const ANGULAR_Y = 16;
        /// No turning about z.
        const ANGULAR_Z = 32;
        /// No motion of the centre of mass.
        const LINEAR = 7;
        /// No turning.
        const ANGULAR = 56;
    }
}

impl LockedAxes {
    /// A linear and an angular vector with their locked components made zero.
    pub fn apply(self, linear: Vec3, angular: Vec3) -> (Vec3, Vec3) {
        let free = |vector: Vec3, shift: usize| {
            Vec3::from_fn(|axis, _| if self.bits() >> (shift + axis) & 1 == 0 { vector[axis] } else { 0.0 })
        };
        (free(linear, 0), free(angular, 3))
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Inertia {
    /// Along each world axis. Zero where it is locked.
    pub(crate) inverse_mass: Vec3,
    /// Of each principal moment.
    pub(crate) inverse_sqrt_moments: Vec3,
    pub(crate) gravity_scale: Real,
    pub(crate) locks: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct MotionSettings {
    /// See [`crate::body::gyroscopic`].
    pub(crate) precession: Vec3,
    pub(crate) linear_damping: Real,
    pub(crate) angular_damping: Real,
    pub(crate) reach: Real,
    /// Its thickness, in metres, beside which errors are judged.
    pub(crate) size: Real,
    /// Whatever is locked.
    pub(crate) inverse_mass: Real,
}

/// The mass and damping of a dynamic body whose frame lies at its centre of mass, along its principal axes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
#[must_use]
pub struct Mass {
    pub(crate) inertia: Inertia,
    pub(crate) motion: MotionSettings,
}

impl Mass {
    /// From a positive mass in kg and principal moments in kg·m². `reach`, in metres, is how far the body extends from
    /// its centre of mass, which says how fast its farthest point moves when it turns.
    pub fn new(mass: Real, moments: Vec3, reach: Real) -> Self {
        let precise = moments.cast::<f64>();
        let mut sorted = [precise.x, precise.y, precise.z];
        sorted.sort_unstable_by(f64::total_cmp);
        let precession = precise.map(|moment| (moment - sorted[1]) / precise.product().sqrt()).cast();
        // The thinnest side of a box with these moments. A shell or a given inertia may be far from that of its shapes.
        let thickness = (6.0 * (sorted[0] + sorted[1] - sorted[2]).abs() / f64::from(mass)).sqrt() as Real;
        let size =
            if reach > 0.0 { thickness.clamp(MIN_THICKNESS * reach, 2.0 * reach) } else { max(thickness, MIN_LENGTH) };
        Self {
            inertia: Inertia {
                inverse_mass: Vec3::repeat(1.0 / mass),
                inverse_sqrt_moments: moments.map(|moment| 1.0 / moment.sqrt()),
                gravity_scale: 1.0,
                locks: 0,
            },
            motion: MotionSettings { precession, reach, size, inverse_mass: 1.0 / mass, ..MotionSettings::zeroed() },
        }
    }

    /// Sets the rates, in 1/s, at which the velocities decay.
    pub fn damping(mut self, linear: Real, angular: Real) -> Self {
        (self.motion.linear_damping, self.motion.angular_damping) = (linear, angular);
        self
    }

    /// Sets the factor on gravity.
    pub fn gravity_scale(mut self, scale: Real) -> Self {
        self.inertia.gravity_scale = scale;
        self
    }

    /// Locks some axes. A body with a locked turn has no gyroscopic motion: the lock bears that torque.
    pub fn locked(mut self, axes: LockedAxes) -> Self {
        self.inertia.inverse_mass = axes.apply(self.inertia.inverse_mass, Vec3::zeros()).0;
        self.inertia.locks |= u32::from(axes.bits());
        if axes.intersects(LockedAxes::ANGULAR) {
            self.motion.precession = Vec3::zeros();
        }
        self
    }
}

/// What acts on a body throughout a step, in the world frame.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Force {
    /// At the centre of mass, in newtons.
    pub linear: Vec3,
    /// In N·m.
    pub angular: Vec3,
    padding: [Real; 2],
}
