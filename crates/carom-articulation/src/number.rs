//! The numbers that the kernels work on.

use std::f64::consts::{PI, TAU};

use carom_math::nalgebra::SimdRealField;

/// `f64`, or several of them in lanes.
pub trait Number: SimdRealField<Element = f64> + Copy {}

impl<T: SimdRealField<Element = f64> + Copy> Number for T {}

/// Adding this and taking it away rounds to a whole number.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// One over each factorial.
const SERIES: [f64; 20] = {
    let (mut terms, mut index) = ([1.0; 20], 1);
    while index < terms.len() {
        terms[index] = terms[index - 1] / index as f64;
        index += 1;
    }
    terms
};

/// The sine and the cosine of half an angle, or both their negatives, which make the same rotation. The system's functions
/// would differ between machines.
#[inline(always)]
pub(crate) fn half_sin_cos<T: Number>(angle: T) -> (T, T) {
    let turns = (angle * T::splat(1.0 / TAU) + T::splat(ROUNDER)) - T::splat(ROUNDER);
    let half = angle * T::splat(0.5) - turns * T::splat(PI);
    let square = half * half;
    // Within a right angle of zero, ten terms of each Taylor series are right to 10⁻¹⁴.
    let (mut sine, mut cosine) = (T::splat(SERIES[19]), T::splat(SERIES[18]));
    for term in (0..9).rev() {
        sine = T::splat(SERIES[2 * term + 1]) - sine * square;
        cosine = T::splat(SERIES[2 * term]) - cosine * square;
    }
    (sine * half, cosine)
}
