//! Eight numbers, in memory and in registers.

use std::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, Neg, Not, Sub, SubAssign};

use bytemuck::{Pod, Zeroable};
use carom_math::Real;
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};

use crate::LANES;

/// Eight numbers in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Lanes(pub [Real; LANES]);

impl Lanes {
    /// All zero.
    pub const ZERO: Self = Self([0.0; LANES]);

    /// Brings them into registers.
    #[cfg_attr(optimised, inline(always))]
    pub fn load<S: Simd>(&self, simd: S) -> Wide<S> {
        Wide::from_array(simd, &self.0)
    }
}

/// Eight numbers in registers.
#[derive(Clone, Copy)]
pub struct Wide<S: Simd>(pub(crate) f32x8<S>);

/// Eight truth values.
#[derive(Clone, Copy)]
pub struct Mask<S: Simd>(mask32x8<S>);

macro_rules! comparisons {
    ($($(#[$doc:meta])* $name:ident $method:ident;)*) => {$(
        $(#[$doc])*
        #[cfg_attr(optimised, inline(always))]
        pub fn $name(self, other: Self) -> Mask<S> {
            Mask(self.0.$method(other.0))
        }
    )*};
}

impl<S: Simd> Wide<S> {
    /// The same number in every lane.
    #[cfg_attr(optimised, inline(always))]
    pub fn splat(simd: S, value: Real) -> Self {
        Self(f32x8::splat(simd, value))
    }

    /// Loads from memory of any alignment.
    #[cfg_attr(optimised, inline(always))]
    pub fn from_array(simd: S, values: &[Real; LANES]) -> Self {
        Self(f32x8::from_slice(simd, values))
    }

    /// The numbers, for memory.
    #[cfg_attr(optimised, inline(always))]
    pub fn store(self) -> Lanes {
        Lanes(self.0.into())
    }

    /// The instruction set.
    #[cfg_attr(optimised, inline(always))]
    pub fn simd(self) -> S {
        self.0.simd
    }

    /// A constant on the same instruction set.
    #[cfg_attr(optimised, inline(always))]
    pub fn constant(self, value: Real) -> Self {
        Self::splat(self.simd(), value)
    }

    /// The square root.
    #[cfg_attr(optimised, inline(always))]
    pub fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    /// The absolute value.
    #[cfg_attr(optimised, inline(always))]
    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    /// One over the number where that is positive, and zero elsewhere.
    #[cfg_attr(optimised, inline(always))]
    pub fn inverse_or_zero(self) -> Self {
        self.gt(self.constant(0.0)).keep(self.constant(1.0) / self)
    }

    /// `self` where it is less than `other`, otherwise `other`.
    #[cfg_attr(optimised, inline(always))]
    pub fn min(self, other: Self) -> Self {
        // The x86 instruction is defined as exactly this selection. The others treat NaN and zeros differently.
        if cfg!(target_arch = "x86_64") { Self(self.0.min(other.0)) } else { self.lt(other).select(self, other) }
    }

    /// `self` where it is greater than `other`, otherwise `other`.
    #[cfg_attr(optimised, inline(always))]
    pub fn max(self, other: Self) -> Self {
        if cfg!(target_arch = "x86_64") { Self(self.0.max(other.0)) } else { self.gt(other).select(self, other) }
    }

    /// The greatest lane, to compare against. The sign of a zero result may differ by processor.
    #[cfg_attr(optimised, inline(always))]
    pub fn greatest(self) -> Real {
        self.0.reduce_max()
    }

    /// Where the lane, read as an integer, has any of these bits. For flags that were transposed with their row.
    #[cfg_attr(optimised, inline(always))]
    pub fn has_bits(self, bits: u32) -> Mask<S> {
        let words: u32x8<S> = self.0.bitcast();
        !Mask((words & bits).simd_eq(0))
    }

    comparisons! {
        /// Where `self` < `other`.
        lt simd_lt;
        /// Where `self` ≤ `other`.
        le simd_le;
        /// Where `self` > `other`.
        gt simd_gt;
        /// Where `self` ≥ `other`.
        ge simd_ge;
    }
}

macro_rules! arithmetic {
    ($($trait:ident $method:ident),*) => {$(
        impl<S: Simd> $trait for Wide<S> {
            type Output = Self;

            #[cfg_attr(optimised, inline(always))]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }

        impl<S: Simd> $trait<Real> for Wide<S> {
            type Output = Self;

            #[cfg_attr(optimised, inline(always))]
            fn $method(self, other: Real) -> Self {
                self.$method(self.constant(other))
            }
        }
    )*};
}

arithmetic!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd> AddAssign for Wide<S> {
    #[cfg_attr(optimised, inline(always))]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<S: Simd> SubAssign for Wide<S> {
    #[cfg_attr(optimised, inline(always))]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl<S: Simd> Neg for Wide<S> {
    type Output = Self;

    #[cfg_attr(optimised, inline(always))]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<S: Simd> Mask<S> {
    /// The same truth value in every lane.
    #[cfg_attr(optimised, inline(always))]
    pub fn splat(simd: S, value: bool) -> Self {
        Self(mask32x8::splat(simd, value))
    }

    /// `yes` where true, `no` elsewhere.
    #[cfg_attr(optimised, inline(always))]
    pub fn select(self, yes: Wide<S>, no: Wide<S>) -> Wide<S> {
        Wide(self.0.select(yes.0, no.0))
    }

    /// `value` where true, zero elsewhere.
    #[cfg_attr(optimised, inline(always))]
    pub fn keep(self, value: Wide<S>) -> Wide<S> {
        self.select(value, value.constant(0.0))
    }

    /// One bit for each lane, lane 0 lowest.
    #[cfg_attr(optimised, inline(always))]
    pub fn bits(self) -> u32 {
        self.0.to_bitmask() as u32
    }

    /// Whether some lane is true.
    #[cfg_attr(optimised, inline(always))]
    pub fn any(self) -> bool {
        self.bits() != 0
    }
}

impl<S: Simd> BitAnd for Mask<S> {
    type Output = Self;

    #[cfg_attr(optimised, inline(always))]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl<S: Simd> BitOr for Mask<S> {
    type Output = Self;

    #[cfg_attr(optimised, inline(always))]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl<S: Simd> Not for Mask<S> {
    type Output = Self;

    #[cfg_attr(optimised, inline(always))]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// The lanes that are set in the result of [`Mask::bits`], lowest first.
#[cfg_attr(optimised, inline(always))]
pub fn set_lanes(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        (bits != 0).then(|| {
            let lane = bits.trailing_zeros() as usize % LANES;
            bits &= bits - 1;
            lane
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{SimdLevel, dispatch};

    #[test]
    fn min_and_max_select_like_the_scalar_ones_on_zeros_and_nan() {
        let a = Lanes([0.0, -0.0, Real::NAN, 1.0, 1.0, 2.0, Real::INFINITY, -1.0]);
        let b = Lanes([-0.0, 0.0, 1.0, Real::NAN, 2.0, 1.0, 0.0, Real::NEG_INFINITY]);
        for level in SimdLevel::available() {
            let least = dispatch!(level, simd => a.load(simd).min(b.load(simd)).store());
            let most = dispatch!(level, simd => a.load(simd).max(b.load(simd)).store());
            for lane in 0..LANES {
                assert_eq!(least.0[lane].to_bits(), carom_math::min(a.0[lane], b.0[lane]).to_bits());
                assert_eq!(most.0[lane].to_bits(), carom_math::max(a.0[lane], b.0[lane]).to_bits());
            }
        }
    }
}
