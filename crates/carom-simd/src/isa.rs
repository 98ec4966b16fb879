//! An instruction set together with its number of lanes, so that one kernel serves for four lanes, eight and sixteen.

use std::fmt::Debug;
use std::ops::{Index, IndexMut};

use bytemuck::{Pod, Zeroable};
use carom_math::Real;
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};

use crate::transpose::{self, FIELDS, Row};
use crate::{LANES, Wide, each_lane};

/// Proof that the processor has an instruction set, and how many lanes its kernels have. Every [`Simd`] is one with eight.
pub trait Isa: Copy + Debug + Send + Sync + 'static {
    /// How many lanes there are.
    const LANES: usize;
    /// A number for each lane, in memory.
    type Lanes: LaneArray;
    /// An array with an item for each lane.
    type Each<T: Copy>: Copy + AsRef<[T]> + Index<usize, Output = T>;
    #[doc(hidden)]
    type Proof: Simd;
    #[doc(hidden)]
    type Floats: SimdFloat<Self::Proof, Element = Real>;

    /// Calls a kernel, which is compiled for this instruction set. See [`vectorized!`](crate::vectorized).
    #[cfg_attr(optimised, inline(always))]
    fn run<R>(self, kernel: impl FnOnce() -> R) -> R {
        self.proof().vectorize(kernel)
    }

    #[doc(hidden)]
    fn proof(self) -> Self::Proof;
    #[doc(hidden)]
    fn of(floats: Self::Floats) -> Self;
    #[doc(hidden)]
    fn each<T: Copy>(item: impl FnMut(usize) -> T) -> Self::Each<T>;
    #[doc(hidden)]
    fn lacks_bits(floats: Self::Floats, bits: u32) -> Truths<Self>;
    #[doc(hidden)]
    fn columns(self, rows: Self::Each<&Row>) -> [Wide<Self>; FIELDS];
    #[doc(hidden)]
    fn rows(self, columns: [Wide<Self>; FIELDS]) -> Self::Each<Lanes>;
}

pub(crate) type Truths<S> = <<S as Isa>::Floats as SimdBase<<S as Isa>::Proof>>::Mask;

/// A number for each lane of some [`Isa`], in memory.
pub trait LaneArray: Pod + Debug + Default + Send + Sync + IndexMut<usize, Output = Real> {
    /// All zero.
    const ZERO: Self = bytemuck::zeroed();

    /// Brings them into registers.
    #[cfg_attr(optimised, inline(always))]
    fn load<S: Isa<Lanes = Self>>(&self, simd: S) -> Wide<S> {
        Wide(S::Floats::from_slice(simd.proof(), bytemuck::cast_slice(std::slice::from_ref(self))))
    }
}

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

/// Makes a tuple struct about an array of numbers a [`LaneArray`].
macro_rules! lane_array {
    ($type:ty) => {
        impl $crate::LaneArray for $type {}

        impl std::ops::Index<usize> for $type {
            type Output = Real;

            #[cfg_attr(optimised, inline(always))]
            fn index(&self, lane: usize) -> &Real {
                &self.0[lane]
            }
        }

        impl std::ops::IndexMut<usize> for $type {
            #[cfg_attr(optimised, inline(always))]
            fn index_mut(&mut self, lane: usize) -> &mut Real {
                &mut self.0[lane]
            }
        }
    };
}
pub(crate) use lane_array;

lane_array!(Lanes);

impl<S: Simd> Isa for S {
    const LANES: usize = LANES;
    type Lanes = Lanes;
    type Each<T: Copy> = [T; LANES];
    type Proof = S;
    type Floats = f32x8<S>;

    #[cfg_attr(optimised, inline(always))]
    fn proof(self) -> S {
        self
    }

    #[cfg_attr(optimised, inline(always))]
    fn of(floats: f32x8<S>) -> S {
        floats.simd
    }

    #[cfg_attr(optimised, inline(always))]
    fn each<T: Copy>(mut item: impl FnMut(usize) -> T) -> [T; LANES] {
        each_lane!(lane => item(lane))
    }

    #[cfg_attr(optimised, inline(always))]
    fn lacks_bits(floats: f32x8<S>, bits: u32) -> Truths<S> {
        (floats.bitcast::<u32x8<S>>() & bits).simd_eq(0)
    }

    #[cfg_attr(optimised, inline(always))]
    fn columns(self, rows: [&Row; LANES]) -> [Wide<S>; FIELDS] {
        transpose::eight_columns(self, rows)
    }

    #[cfg_attr(optimised, inline(always))]
    fn rows(self, columns: [Wide<S>; FIELDS]) -> [Lanes; LANES] {
        transpose::eight_rows(self, columns)
    }
}
