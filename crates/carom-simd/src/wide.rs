//! A number or a truth value for each lane, in registers.

use std::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, Neg, Not, Sub, SubAssign};

use carom_math::Real;
use fearless_simd::prelude::*;

use crate::isa::Truths;
use crate::{Isa, LANES, LaneArray};

/// A number for each lane.
#[derive(Clone, Copy)]
pub struct Wide<S: Isa>(pub(crate) S::Floats);

/// A truth value for each lane.
#[derive(Clone, Copy)]
pub struct Mask<S: Isa>(Truths<S>);

macro_rules! comparisons {
    ($($(#[$doc:meta])* $name:ident $method:ident;)*) => {$(
        $(#[$doc])*
        #[cfg_attr(optimised, inline(always))]
        pub fn $name(self, other: Self) -> Mask<S> {
            Mask(self.0.$method(other.0))
        }
    )*};
}

impl<S: Isa> Wide<S> {
    /// The same number in every lane.
    #[cfg_attr(optimised, inline(always))]
    pub fn splat(simd: S, value: Real) -> Self {
        Self(S::Floats::splat(simd.proof(), value))
    }

    /// Loads from memory of any alignment.
    #[cfg_attr(optimised, inline(always))]
    pub fn from_array(simd: S, values: &S::Each<Real>) -> Self {
        Self(S::Floats::from_slice(simd.proof(), values.as_ref()))
    }

    /// The numbers, for memory.
    #[cfg_attr(optimised, inline(always))]
    pub fn store(self) -> S::Lanes {
        let mut lanes = S::Lanes::ZERO;
        self.0.store_slice(bytemuck::cast_slice_mut(std::slice::from_mut(&mut lanes)));
        lanes
    }

    /// The instruction set.
    #[cfg_attr(optimised, inline(always))]
    pub fn simd(self) -> S {
        S::of(self.0)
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
        !Mask(S::lacks_bits(self.0, bits))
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
        impl<S: Isa> $trait for Wide<S> {
            type Output = Self;

            #[cfg_attr(optimised, inline(always))]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }

        impl<S: Isa> $trait<Real> for Wide<S> {
            type Output = Self;

            #[cfg_attr(optimised, inline(always))]
            fn $method(self, other: Real) -> Self {
                self.$method(self.constant(other))
            }
        }
    )*};
}

arithmetic!(Add add, Sub sub, Mul mul, Div div);

impl<S: Isa> AddAssign for Wide<S> {
    #[cfg_attr(optimised, inline(always))]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<S: Isa> SubAssign for Wide<S> {
    #[cfg_attr(optimised, inline(always))]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl<S: Isa> Neg for Wide<S> {
    type Output = Self;

    #[cfg_attr(optimised, inline(always))]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<S: Isa> Mask<S> {
    /// The same truth value in every lane.
    #[cfg_attr(optimised, inline(always))]
    pub fn splat(simd: S, value: bool) -> Self {
        Self(Truths::<S>::splat(simd.proof(), value))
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

    /// The lanes that are true, lowest first.
    #[cfg_attr(optimised, inline(always))]
    pub fn lanes(self) -> impl Iterator<Item = usize> {
        set_bits(self.bits(), S::LANES)
    }

    /// Whether some lane is true.
    #[cfg_attr(optimised, inline(always))]
    pub fn any(self) -> bool {
        self.bits() != 0
    }
}

impl<S: Isa> BitAnd for Mask<S> {
    type Output = Self;

    #[cfg_attr(optimised, inline(always))]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl<S: Isa> BitOr for Mask<S> {
    type Output = Self;

    #[cfg_attr(optimised, inline(always))]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl<S: Isa> Not for Mask<S> {
    type Output = Self;

    #[cfg_attr(optimised, inline(always))]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// Of eight lanes, those that are set in the result of [`Mask::bits`], lowest first.
#[cfg_attr(optimised, inline(always))]
pub fn set_lanes(bits: u32) -> impl Iterator<Item = usize> {
    set_bits(bits, LANES)
}

#[cfg_attr(optimised, inline(always))]
fn set_bits(mut bits: u32, lanes: usize) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        (bits != 0).then(|| {
            let lane = bits.trailing_zeros() as usize % lanes;
            bits &= bits - 1;
            lane
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Lanes, SimdLevel, dispatch};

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
