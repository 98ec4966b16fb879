//! A body in double precision, and its motion between impulses.

use carom_core::check::MAX_LENGTH;
use carom_core::{Placement, Velocity};
use carom_math::Real;
use carom_math::nalgebra::Quaternion;

use super::inertia::Inertia;
use super::spatial::{Matrix, Rotation, Vector3, Vector6, angular, dot, join, linear, max, precise, rotation_about};
use super::tumbling::{moments_of, tumble};
use crate::body::SolvedBody;
use crate::mass::{Force, LockedAxes, Mass};
use crate::step::Step;
use crate::tuning::MAX_SPEED;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pose {
    pub(super) position: Vector3,
    pub(super) rotation: Rotation,
}

impl From<&Placement> for Pose {
    fn from(placement: &Placement) -> Self {
        Self { position: placement.precise_position(), rotation: precise(placement.rotation) }
    }
}

impl Pose {
    /// After moving and turning at a steady velocity.
    #[inline]
    pub(super) fn moved(&self, velocity: &Vector6, time: f64) -> Self {
        let rotation = rotation_about(angular(velocity) * time) * self.rotation;
        Self { position: self.position + linear(velocity) * time, rotation }
    }
}

pub(super) fn spatial(velocity: &Velocity) -> Vector6 {
    join(velocity.linear.cast(), velocity.angular.cast())
}

/// What stays the same about a dynamic body through a step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Body {
    pub(super) mass: f64,
    /// The principal moments of inertia.
    pub(super) moments: Vector3,
    /// What gravity and forces give it in a substep.
    pub(super) external_impulse: Vector6,
    /// Implicit damping acts as more mass: 1 + h × the linear damping, and the same for the angular.
    pub(super) damping: [f64; 2],
    pub(super) reach: f64,
    /// Its thickness, beside which errors are judged.
    pub(super) size: f64,
    pub(super) locks: u8,
    /// Whether its angular velocity stays the same between impulses.
    pub(super) turns_steadily: bool,
    /// Whether the iterative solver has some of its constraints, and moves it.
    pub(super) is_shared: bool,
    pub(super) is_jointed: bool,
    /// Whether it is not bound to overflow. One that is, is held still, so that it takes nothing that it touches with it.
    is_valid: bool,
    /// Along its principal axes, how hard the loads on it resist its turning, times h². See [`super::tension`].
    pub(super) geometric_stiffness: Vector3,
    /// What the latest loads would make that.
    pub(super) needed_stiffness: Vector3,
    /// The distance from its centre to its farthest joint.
    pub(super) longest_arm: f64,
    /// The part of its velocity that no impulse of this step accounts for, since each solve stops short.
    pub(super) imbalance: Vector6,
    /// Its velocity as the substep began.
    pub(super) start: Vector6,
}

impl Body {
    pub(super) fn new(step: &Step, Mass { inertia, motion }: &Mass, force: &Force, velocity: &Vector6) -> Self {
        let (h, size) = (f64::from(step.h), f64::from(motion.size));
        let mass = 1.0 / f64::from(motion.inverse_mass);
        let moments = moments_of(inertia.inverse_sqrt_moments);
        let reach = max(motion.reach.into(), 0.5 * size);
        let gain = (force.linear.cast::<f64>().norm() / mass + force.angular.cast::<f64>().norm() / moments.max())
            * f64::from(step.duration);
        let is_valid = dot(velocity, velocity).sqrt() + gain < MAX_SPEED.into();
        let weight = step.settings.gravity.cast::<f64>() * (mass * f64::from(inertia.gravity_scale));
        Self {
            mass,
            moments,
            external_impulse: join((weight + force.linear.cast()) * h, force.angular.cast() * h),
            damping: [motion.linear_damping, motion.angular_damping].map(|damping| 1.0 + h * f64::from(damping)),
            reach,
            size,
            locks: if is_valid { inertia.locks as u8 } else { u8::MAX },
            is_shared: false,
            is_jointed: false,
            is_valid,
            turns_steadily: motion.precession == carom_math::Vec3::zeros(),
            geometric_stiffness: Vector3::zeros(),
            needed_stiffness: Vector3::zeros(),
            longest_arm: 0.0,
            imbalance: [0.0; 6],
            start: *velocity,
        }
    }

    /// Has forces and damping act for a multiple of the time that they did.
    pub(super) fn scale_kick(&mut self, factor: f64) {
        self.external_impulse = self.external_impulse.map(|part| part * factor);
        self.damping = self.damping.map(|own| 1.0 + (own - 1.0) * factor);
    }

    /// Its principal moments, or its geometric stiffness where that is more.
    pub(super) fn raised_moments(&self) -> Vector3 {
        self.moments.zip_map(&self.geometric_stiffness, max)
    }

    /// Its inertia in a substep, and the velocity that it would end that with if nothing held it.
    pub(super) fn inertia(&self, rotation: &Rotation, velocity: &Vector6) -> (Inertia, Vector6) {
        let moments = self.raised_moments();
        let inertia = self.inertia_with(rotation, self.mass * self.damping[0], moments * self.damping[1]);
        let damped = join(linear(velocity) / self.damping[0], angular(velocity) / self.damping[1]);
        let gain = inertia.response(&self.external_impulse);
        (inertia, inertia.unlocked(&std::array::from_fn(|axis| damped[axis] + gain[axis])))
    }

    pub(super) fn inertia_with(&self, rotation: &Rotation, mass: f64, moments: Vector3) -> Inertia {
        let axes = rotation.to_rotation_matrix().into_inner();
        let (mut tensor, mut inverse_tensor) = (in_world(&axes, moments), in_world(&axes, moments.map(f64::recip)));
        if self.locks & LockedAxes::ANGULAR.bits() != 0 {
            // A locked axis gets a row and a column of its own, so that it takes no part.
            let free = Matrix::from_diagonal(&Vector3::from_fn(|axis, _| f64::from(!self.locks >> (3 + axis) & 1)));
            tensor = free * tensor * free + (Matrix::identity() - free) * moments.x;
            inverse_tensor = tensor.try_inverse().unwrap_or_default() * free;
        }
        Inertia { mass, tensor, inverse_tensor, reach: self.reach, locks: self.locks }
    }

    /// Its pose and its velocity after flying freely for a time.
    pub(super) fn fly(&self, pose: &Pose, velocity: &Vector6, time: f64) -> (Pose, Vector6) {
        if self.turns_steadily {
            return (pose.moved(velocity, time), *velocity);
        }
        let (rotation, spin) = tumble(self.raised_moments(), &pose.rotation, angular(velocity), time);
        (Pose { position: pose.position + linear(velocity) * time, rotation }, join(linear(velocity), spin))
    }

    /// The result of a step that began at `start`.
    pub(super) fn solved(&self, start: &Placement, end: &Pose, velocity: &Vector6, duration: f64) -> SolvedBody {
        let before = Pose::from(start);
        let turned = 2.0 * (end.rotation * before.rotation.inverse()).imag().norm();
        let mean_speed = ((end.position - before.position).norm() + self.reach * turned) / duration;
        let solved = solved_body(end, velocity, self.reach, self.is_valid && turned.is_finite());
        SolvedBody { max_point_speed: carom_math::max(solved.max_point_speed, mean_speed as Real), ..solved }
    }
}

/// The tensor that has these principal axes and values.
#[inline(always)]
fn in_world(axes: &Matrix, values: Vector3) -> Matrix {
    let [a, b, c] = &axes.data.0;
    let entry = |row: usize, column: usize| {
        a[row] * a[column] * values.x + b[row] * b[column] * values.y + c[row] * c[column] * values.z
    };
    let [xy, xz, yz] = [entry(0, 1), entry(0, 2), entry(1, 2)];
    Matrix::new(entry(0, 0), xy, xz, xy, entry(1, 1), yz, xz, yz, entry(2, 2))
}

/// A body's state in single precision. It is not valid if it is out of range.
#[inline(always)]
pub(super) fn solved_body(end: &Pose, velocity: &Vector6, reach: f64, is_valid: bool) -> SolvedBody {
    let (speed, turning) = (linear(velocity).norm(), angular(velocity).norm());
    let is_valid = is_valid && end.position.iter().all(|part| part.abs() <= f64::from(MAX_LENGTH));
    // Adding zero gives every zero the same sign.
    let single = |vector: Vector3| vector.map(|part| part as Real + 0.0);
    let rotation = end.rotation.into_inner().normalize().coords.map(|part| part as Real + 0.0);
    let rotation = carom_math::Rotation::new_unchecked(Quaternion::from(rotation));
    SolvedBody {
        placement: Placement::new(end.position, rotation),
        linear: single(linear(velocity)),
        angular: single(angular(velocity)),
        max_point_speed: (speed + reach * turning) as Real,
        speed_bound: if is_valid { (speed + turning) as Real } else { Real::INFINITY },
        padding: [0.0; 8],
    }
}
