//! Sixteen lanes, with AVX-512.
//!
//! The solver's kernels wait on long chains of arithmetic, so twice the lanes take little more time.

use std::arch::x86_64::{
    __m512, _mm512_permutex2var_ps, _mm512_setr_epi32, _mm512_shuffle_f32x4, _mm512_unpackhi_ps, _mm512_unpacklo_ps,
};

use bytemuck::{Pod, Zeroable};
use carom_math::Real;
use fearless_simd::prelude::*;
use fearless_simd::{Avx512, f32x8, f32x16, u32x16};

use crate::isa::{Truths, lane_array};
use crate::{FIELDS, Isa, Lanes, Row, Wide, each_lane};

/// Proof that the processor has AVX-512.
#[derive(Clone, Copy, Debug)]
pub struct Sixteen(pub(crate) Avx512);

/// Sixteen numbers in memory.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct SixteenLanes([Real; 16]);

lane_array!(SixteenLanes);

type Floats = f32x16<Avx512>;

impl Isa for Sixteen {
    const LANES: usize = 16;
    type Lanes = SixteenLanes;
    type Each<T: Copy> = [T; 16];
    type Proof = Avx512;
    type Floats = Floats;

    #[cfg_attr(optimised, inline(always))]
    fn proof(self) -> Avx512 {
        self.0
    }

    #[cfg_attr(optimised, inline(always))]
    fn of(floats: Floats) -> Self {
        Self(floats.simd)
    }

    #[cfg_attr(optimised, inline(always))]
    fn each<T: Copy>(mut item: impl FnMut(usize) -> T) -> [T; 16] {
        each_lane!(@ lane, item(lane), 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    }

    #[cfg_attr(optimised, inline(always))]
    fn lacks_bits(floats: Floats, bits: u32) -> Truths<Self> {
        (floats.bitcast::<u32x16<Avx512>>() & bits).simd_eq(0)
    }

    #[cfg_attr(optimised, inline(always))]
    fn columns(self, rows: [&Row; 16]) -> [Wide<Self>; FIELDS] {
        let (front, back) = (self.blocks_of(&rows, 0), self.blocks_of(&rows, 8));
        let pairs = each_lane!(@ field, join_blocks(self.0, front[field], back[field]), 0 1 2 3);
        each_lane!(field => Wide(pairs[field % 4][field / 4]))
    }

    #[cfg_attr(optimised, inline(always))]
    fn rows(self, columns: [Wide<Self>; FIELDS]) -> [Lanes; 16] {
        let pairs = each_lane!(@ field, part_blocks(self.0, columns[field].0, columns[field + 4].0), 0 1 2 3);
        let eights = each_lane!(@ half, self.within_quarters(each_lane!(@ field, pairs[field][half], 0 1 2 3)), 0 1);
        each_lane!(Self, lane => {
            let (early, late) = eights[lane / 8][lane % 4].split();
            Lanes(if lane % 8 < 4 { early } else { late }.into())
        })
    }
}

impl Sixteen {
    /// Eight rows as four registers. Register `i` has fields `i` and `i + 4` of the first four rows, and then those of the others.
    #[cfg_attr(optimised, inline(always))]
    fn blocks_of(self, rows: &[&Row; 16], first: usize) -> [Floats; 4] {
        let rows = each_lane!(row => f32x8::from_slice(self.0, rows[first + row]));
        self.within_quarters(each_lane!(@ row, rows[row].combine(rows[row + 4]), 0 1 2 3))
    }

    /// Transposes the 4×4 block in each 128-bit quarter.
    #[cfg_attr(optimised, inline(always))]
    fn within_quarters(self, [a, b, c, d]: [Floats; 4]) -> [Floats; 4] {
        let ([ac_low, ac_high], [bd_low, bd_high]) = (zip_quarters(self.0, a, c), zip_quarters(self.0, b, d));
        let ([x, y], [z, w]) = (zip_quarters(self.0, ac_low, bd_low), zip_quarters(self.0, ac_high, bd_high));
        [x, y, z, w]
    }
}

fearless_simd::kernel!(
    #[cfg_attr(optimised, inline(always))]
    fn zip_quarters(avx512: Avx512, a: Floats, b: Floats) -> [Floats; 2] {
        let (a, b): (__m512, __m512) = (a.into(), b.into());
        [_mm512_unpacklo_ps(a, b).simd_into(avx512), _mm512_unpackhi_ps(a, b).simd_into(avx512)]
    }
);

fearless_simd::kernel!(
    /// The even quarters of two registers, and the odd ones.
    #[cfg_attr(optimised, inline(always))]
    fn join_blocks(avx512: Avx512, a: Floats, b: Floats) -> [Floats; 2] {
        let (a, b): (__m512, __m512) = (a.into(), b.into());
        [
            _mm512_shuffle_f32x4::<0b10_00_10_00>(a, b).simd_into(avx512),
            _mm512_shuffle_f32x4::<0b11_01_11_01>(a, b).simd_into(avx512),
        ]
    }
);

fearless_simd::kernel!(
    /// The inverse of [`join_blocks`].
    #[cfg_attr(optimised, inline(always))]
    fn part_blocks(avx512: Avx512, even: Floats, odd: Floats) -> [Floats; 2] {
        let (even, odd): (__m512, __m512) = (even.into(), odd.into());
        let front = _mm512_setr_epi32(0, 1, 2, 3, 16, 17, 18, 19, 4, 5, 6, 7, 20, 21, 22, 23);
        let back = _mm512_setr_epi32(8, 9, 10, 11, 24, 25, 26, 27, 12, 13, 14, 15, 28, 29, 30, 31);
        [
            _mm512_permutex2var_ps(even, front, odd).simd_into(avx512),
            _mm512_permutex2var_ps(even, back, odd).simd_into(avx512),
        ]
    }
);
