//! Four lanes, with the instruction set that every processor of the target has.
//!
//! SSE2 has only sixteen registers of four numbers. With eight lanes the solver's kernels would spend their time spilling them.

use bytemuck::{Pod, Zeroable};
use carom_math::Real;
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, u32x4};

use crate::isa::{Truths, lane_array};
use crate::{Baseline, FIELDS, Isa, Lanes, Row, Wide, each_lane};

/// The baseline, for kernels that are to have four lanes.
#[derive(Clone, Copy, Debug)]
pub struct Quartet(pub(crate) Baseline);

/// Four numbers in memory.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct FourLanes([Real; 4]);

lane_array!(FourLanes);

type Floats = f32x4<Baseline>;

impl Isa for Quartet {
    const LANES: usize = 4;
    type Lanes = FourLanes;
    type Each<T: Copy> = [T; 4];
    type Proof = Baseline;
    type Floats = Floats;

    #[cfg_attr(optimised, inline(always))]
    fn proof(self) -> Baseline {
        self.0
    }

    #[cfg_attr(optimised, inline(always))]
    fn of(floats: Floats) -> Self {
        Self(floats.simd)
    }

    #[cfg_attr(optimised, inline(always))]
    fn each<T: Copy>(mut item: impl FnMut(usize) -> T) -> [T; 4] {
        each_lane!(@ lane, item(lane), 0 1 2 3)
    }

    #[cfg_attr(optimised, inline(always))]
    fn lacks_bits(floats: Floats, bits: u32) -> Truths<Self> {
        (floats.bitcast::<u32x4<Baseline>>() & bits).simd_eq(0)
    }

    #[cfg_attr(optimised, inline(always))]
    fn columns(self, rows: [&Row; 4]) -> [Wide<Self>; FIELDS] {
        let halves = each_lane!(@ half, transposed(each_lane!(Self, row => Floats::from_slice(self.0, &rows[row][4 * half..][..4]))), 0 1);
        each_lane!(field => Wide(halves[field / 4][field % 4]))
    }

    #[cfg_attr(optimised, inline(always))]
    fn rows(self, columns: [Wide<Self>; FIELDS]) -> [Lanes; 4] {
        let [front, back] = each_lane!(@ half, transposed(each_lane!(Self, field => columns[4 * half + field].0)), 0 1);
        each_lane!(Self, row => Lanes(front[row].combine(back[row]).into()))
    }
}

impl Wide<Quartet> {
    /// Lanes 1, 2, 0 and 1: for a value at each corner of a triangle, the value at the next corner.
    #[cfg_attr(optimised, inline(always))]
    pub fn next_of_three(self) -> Self {
        let [a, b, c, _] = self.store().0;
        Self::from_array(self.simd(), &[b, c, a, b])
    }
}

#[cfg_attr(optimised, inline(always))]
fn transposed([a, b, c, d]: [Floats; 4]) -> [Floats; 4] {
    let ([ac_low, ac_high], [bd_low, bd_high]) = ([a.zip_low(c), a.zip_high(c)], [b.zip_low(d), b.zip_high(d)]);
    [ac_low.zip_low(bd_low), ac_low.zip_high(bd_low), ac_high.zip_low(bd_high), ac_high.zip_high(bd_high)]
}
