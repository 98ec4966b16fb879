//! Four doubles in one register: a vector with a spare part, or a block of a longer list.

use std::ops::{Add, Mul, Sub};

use fearless_simd::{Simd, SimdFrom, f64x4};

/// Four doubles as they are stored. A vector's fourth is zero.
pub type Four = [f64; 4];

/// Four doubles to work on. Each operation has a written order, so the bits do not depend on the instruction set.
#[derive(Clone, Copy, Debug)]
pub struct Quad<S: Simd>(f64x4<S>);

impl<S: Simd> Quad<S> {
    /// From memory.
    #[cfg_attr(optimised, inline(always))]
    pub fn load(simd: S, parts: &Four) -> Self {
        Self(f64x4::simd_from(simd, *parts))
    }

    /// For memory.
    #[cfg_attr(optimised, inline(always))]
    pub fn store(self) -> Four {
        self.0.into()
    }

    /// Four of one number.
    #[cfg_attr(optimised, inline(always))]
    pub fn splat(simd: S, value: f64) -> Self {
        Self(simd.splat_f64x4(value))
    }

    /// The sum of its parts.
    #[cfg_attr(optimised, inline(always))]
    pub fn sum(self) -> f64 {
        let (low, high) = self.0.simd.split_f64x4(self.0);
        let [even, odd]: [f64; 2] = (low + high).into();
        even + odd
    }

    /// The scalar product.
    #[cfg_attr(optimised, inline(always))]
    pub fn dot(self, other: Self) -> f64 {
        (self * other).sum()
    }

    #[cfg_attr(optimised, inline(always))]
    fn rotated(self) -> Self {
        let [x, y, z, w] = self.store();
        Self::load(self.0.simd, &[y, z, x, w])
    }

    /// The vector product of the first three parts.
    #[cfg_attr(optimised, inline(always))]
    pub fn cross(self, other: Self) -> Self {
        (self * other.rotated() - self.rotated() * other).rotated()
    }

    /// The matrix with these columns, times the first three of some numbers.
    #[cfg_attr(optimised, inline(always))]
    pub fn combine(columns: &[Self; 3], factors: &[f64]) -> Self {
        columns[0] * factors[0] + columns[1] * factors[1] + columns[2] * factors[2]
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl<S: Simd> $trait for Quad<S> {
            type Output = Self;

            #[cfg_attr(optimised, inline(always))]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul);

impl<S: Simd> Mul<f64> for Quad<S> {
    type Output = Self;

    #[cfg_attr(optimised, inline(always))]
    fn mul(self, factor: f64) -> Self {
        self * Self::splat(self.0.simd, factor)
    }
}

/// Adds a multiple of one list to another, as far as the shorter goes.
#[cfg_attr(optimised, inline(always))]
pub fn add_multiple<S: Simd>(simd: S, sum: &mut [Four], parts: &[Four], factor: f64) {
    for (sum, part) in sum.iter_mut().zip(parts) {
        *sum = (Quad::load(simd, sum) + Quad::load(simd, part) * factor).store();
    }
}

/// The scalar product of two lists, which must not be empty.
#[cfg_attr(optimised, inline(always))]
pub fn dot_of_lists<S: Simd, const BLOCKS: usize>(simd: S, left: &[Four; BLOCKS], right: &[Four; BLOCKS]) -> f64 {
    let mut sum = Quad::load(simd, &left[0]) * Quad::load(simd, &right[0]);
    for block in 1..BLOCKS {
        sum = sum + Quad::load(simd, &left[block]) * Quad::load(simd, &right[block]);
    }
    sum.sum()
}
