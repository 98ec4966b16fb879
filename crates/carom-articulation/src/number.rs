//! The numbers that the kernels work on.

use std::f64::consts::{PI, TAU};

use carom_math::nalgebra::SimdRealField;

/// `f64`, or several of them in lanes.
pub trait Number: SimdRealField<Element = f64> + Copy {}

impl<T: SimdRealField<Element = f64> + Copy> Number for T {}

/// Adding this and taking it away rounds to a whole number.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// The sine and the cosine of half an angle, or both their negatives, which make the same rotation. The system's functions
/// would differ between machines.
#[inline(always)]
pub(crate) fn half_sin_cos<T: Number>(angle: T) -> (T, T) {
    let turns = (angle * T::splat(1.0 / TAU) + T::splat(ROUNDER)) - T::splat(ROUNDER);
    let half = angle * T::splat(0.5) - turns * T::splat(PI);
    let square = half * half;
    // Within a right angle of zero, ten terms of each Taylor series are right to 10⁻¹⁴.
    let (mut sine, mut cosine) = (T::one(), T::one());
    for term in (1..10).rev().map(|term| 2.0 * f64::from(term)) {
        sine = T::one() - sine * (square * T::splat(1.0 / (term * (term + 1.0))));
        cosine = T::one() - cosine * (square * T::splat(1.0 / (term * (term - 1.0))));
    }
    (sine * half, cosine)
}
