//! The numbers that the kernels work on.

use std::f64::consts::{PI, TAU};
use std::ops::{Add, Mul, Sub};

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
    half_sin_cos_in(angle, T::splat)
}

/// The same for any kind of number, given how to make one.
#[inline(always)]
pub(crate) fn half_sin_cos_in<T>(angle: T, splat: impl Fn(f64) -> T) -> (T, T)
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T>,
{
    let turns = (angle * splat(1.0 / TAU) + splat(ROUNDER)) - splat(ROUNDER);
    let half = angle * splat(0.5) - turns * splat(PI);
    let square = half * half;
    // Within a right angle of zero, ten terms of each Taylor series are right to 10⁻¹⁴. Taken in pairs, they wait less for each other.
    let (fourth, mut sums) = (square * square, [square; 2]);
    for (odd, sum) in sums.iter_mut().enumerate() {
        *sum = splat(SERIES[16 + odd]) - splat(SERIES[18 + odd]) * square;
        for pair in (0..4).rev() {
            *sum = *sum * fourth + (splat(SERIES[4 * pair + odd]) - splat(SERIES[4 * pair + 2 + odd]) * square);
        }
    }
    let [cosine, sine] = sums;
    (sine * half, cosine)
}
