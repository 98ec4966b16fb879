//! Four, eight or sixteen lanes of arithmetic, with the instruction set chosen at run time.
//!
//! This crate is internal to Carom and makes no promise of stability.
//!
//! Every operation is exactly rounded or is a comparison and a selection, so each [`SimdLevel`] gives the same bits.
//! A kernel is generic over [`Simd`] and is entered through [`dispatch!`]. One that can have any number of lanes is
//! generic over [`Isa`], and is entered through [`vectorized!`]. **Every function beneath it must be `#[inline(always)]`**:
//! one that is not is compiled for the baseline and silently runs slowly.
//!
#![doc = concat!("```\n", include_str!("../examples/squares.rs"), "```")]
#![forbid(unsafe_code)]

mod four;
mod isa;
mod level;
mod placement;
mod prefetch;
mod quad;
mod rotation;
#[cfg(target_arch = "x86_64")]
mod sixteen;
mod transpose;
mod vector;
mod wide;

pub use fearless_simd::Simd;
pub use four::Quartet;
pub use isa::{Isa, LaneArray, Lanes};
pub use level::{Baseline, Narrow, SimdLevel, Sixteen, Token, UnavailableSimdLevel, Widest, baseline, narrow, quartet};
pub use placement::WidePlacement;
pub use prefetch::{LOOK_AHEAD, for_each_chosen, for_each_fetched, prefetch, prefetch_bytes, prefetch_ends};
pub use quad::{Four, Quad, add_multiple, dot_of_lists};
pub use rotation::{WideMatrix, WideRotation};
pub use transpose::{Columns, FIELDS, Row, columns, row_of, row_of_mut, rows, rows_to_keep};
pub use vector::{VectorLanes, WideVector};
pub use wide::{Mask, Wide, set_lanes};

/// How many lanes a [`Simd`] has, on every target.
pub const LANES: usize = 8;

/// Builds an array of eight from an expression in the lane's index, without a closure that might not be inlined.
/// Given an [`Isa`] first, the array has an item for each of its lanes.
#[macro_export]
macro_rules! each_lane {
    ($lane:ident => $value:expr) => {
        $crate::each_lane!(@ $lane, $value, 0 1 2 3 4 5 6 7)
    };
    ($isa:ident, $lane:ident => $value:expr) => {
        <$isa as $crate::Isa>::each(
            #[inline(always)]
            |$lane: usize| $value,
        )
    };
    (@ $lane:ident, $value:expr, $($index:literal)*) => {
        [$({
            let $lane: usize = $index;
            $value
        }),*]
    };
}
