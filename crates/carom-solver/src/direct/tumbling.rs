//! The rotation of a body that nothing holds.
//!
//! With L the angular momentum along the principal axes and I₂ the middle moment, the energy is
//! |L|² / 2I₂ + Σ Lᵢ² (1/Iᵢ − 1/I₂) / 2. The first term alone turns the body about L, and each other about its own
//! axis, at a steady rate. Taking them in turn keeps L exactly and the energy without drift, and is exact if two
//! moments are equal (McLachlan 1993, Reich 1994).

use carom_math::{Real, Vec3};

use super::spatial::{Rotation, Vector3, precise, rotation_about, single_vector};
use crate::mass::Mass;
use crate::tuning::{MAX_FLIGHT_GAIN, MAX_FLIGHT_PIECES, MAX_FLIGHT_TURN, MIN_FLIGHT_TURN, MIN_PRECESSION};

impl Mass {
    /// The rotation and the angular velocity of a free body after some seconds, unless a steady turn would give nearly the same.
    #[doc(hidden)]
    #[inline]
    pub fn tumbled(
        &self,
        start: carom_math::Rotation,
        spin: Vec3,
        seconds: Real,
    ) -> Option<(carom_math::Rotation, Vec3)> {
        (self.motion.precession != Vec3::zeros()).then_some(())?;
        let (moments, start) = (moments_of(self.inertia.inverse_sqrt_moments), precise(start));
        let own = start.inverse_transform_vector(&spin.cast());
        let momentum = own.component_mul(&moments);
        (own.cross(&momentum).norm() * f64::from(seconds.abs()) > MIN_PRECESSION * momentum.norm()).then_some(())?;
        let (rotation, spin) = tumble(moments, &start, spin.cast(), seconds.into());
        Some((carom_math::renormalized(rotation.cast()), single_vector(spin)))
    }
}

#[inline]
pub(super) fn moments_of(inverse_sqrt_moments: Vec3) -> Vector3 {
    inverse_sqrt_moments.map(|part| 1.0 / (f64::from(part) * f64::from(part)))
}

/// The rotation and the angular velocity, after a time, of a body with these principal moments.
pub(super) fn tumble(moments: Vector3, start: &Rotation, spin: Vector3, time: f64) -> (Rotation, Vector3) {
    let (low, high) = (moments.imin(), moments.imax());
    let middle = if low == high { moments[low] } else { moments[3 - low - high] };
    let spin = start.inverse_transform_vector(&spin);
    let mut momentum = spin.component_mul(&moments);
    let energy = |momentum: &Vector3| momentum.dot(&momentum.component_div(&moments));
    let (before, mut rotation) = (energy(&momentum), start * rotation_about(momentum * (time / middle)));
    let rates = moments.map(|moment| 1.0 / moment - 1.0 / middle);
    let pieces = (momentum.component_mul(&rates).amax() * time.abs() / MAX_FLIGHT_TURN) as usize;
    let pieces = pieces.min(MAX_FLIGHT_PIECES - 1) + 1;
    for _ in 0..pieces {
        for (axis, share) in [(high, 0.5), (low, 1.0), (high, 0.5)] {
            let along = Vector3::from_fn(|own, _| f64::from(own == axis));
            let angle = momentum[axis] * rates[axis] * time * share / pieces as f64;
            turn(&mut rotation, &mut momentum, along * angle);
        }
    }
    // A last small turn takes out the error in energy, to first order, and leaves the angular momentum as it is.
    let slope = 2.0 * momentum.cross(&momentum.component_div(&moments));
    let angle =
        ((energy(&momentum) - before) / (slope.norm() + f64::MIN_POSITIVE)).clamp(-MAX_FLIGHT_TURN, MAX_FLIGHT_TURN);
    turn(&mut rotation, &mut momentum, slope * (angle / (slope.norm() + f64::MIN_POSITIVE)));
    if energy(&momentum) > before * (1.0 + MAX_FLIGHT_GAIN) {
        momentum *= (before / energy(&momentum)).sqrt();
    }
    (rotation, rotation * momentum.component_div(&moments))
}

/// Turns a body about a scaled axis of its own frame, in which its angular momentum is too. A body with two moments that are equal
/// but for rounding has only one turn that is worth taking.
#[inline(always)]
fn turn(rotation: &mut Rotation, momentum: &mut Vector3, angles: Vector3) {
    if angles.norm_squared() > MIN_FLIGHT_TURN * MIN_FLIGHT_TURN {
        let turn = rotation_about(angles);
        (*rotation, *momentum) = (*rotation * turn, turn.inverse_transform_vector(momentum));
    }
}
