//! Comparisons whose results on zeros and NaN are the same on every processor.

use crate::Real;

/// `a` if it is less than `b`, otherwise `b`.
#[inline(always)]
pub fn min(a: Real, b: Real) -> Real {
    if a < b { a } else { b }
}

/// `a` if it is greater than `b`, otherwise `b`.
#[inline(always)]
pub fn max(a: Real, b: Real) -> Real {
    if a > b { a } else { b }
}

/// −1 below zero, otherwise 1. Both zeros give 1.
#[inline(always)]
pub fn sign(value: Real) -> Real {
    if value < 0.0 { -1.0 } else { 1.0 }
}
