//! Between rows, which hold eight fields of one item, and columns, which hold one field of the item in each lane.

use bytemuck::Pod;
use carom_math::Real;
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};

use crate::{Isa, LANES, Lanes, Wide, each_lane};

/// How many fields a row has.
pub const FIELDS: usize = 8;

/// Eight four-byte fields of one item. Integer fields pass through a transpose unchanged.
pub type Row = [Real; FIELDS];

/// The fields of a row in each lane.
pub type Columns<S> = [Wide<S>; FIELDS];

/// A 32-byte struct as a row.
#[cfg_attr(optimised, inline(always))]
pub fn row_of<T: Pod>(item: &T) -> &Row {
    const { assert!(size_of::<T>() == size_of::<Row>() && align_of::<T>() >= align_of::<Row>()) };
    bytemuck::cast_ref(item)
}

/// A 32-byte struct as a row to write.
#[cfg_attr(optimised, inline(always))]
pub fn row_of_mut<T: Pod>(item: &mut T) -> &mut Row {
    const { assert!(size_of::<T>() == size_of::<Row>() && align_of::<T>() >= align_of::<Row>()) };
    bytemuck::cast_mut(item)
}

/// The columns of a row for each lane. Columns that go unused cost nothing.
#[cfg_attr(optimised, inline(always))]
pub fn columns<S: Isa>(simd: S, rows: S::Each<&Row>) -> Columns<S> {
    simd.columns(rows)
}

/// The row in each lane of some columns.
#[cfg_attr(optimised, inline(always))]
pub fn rows<S: Isa>(simd: S, columns: Columns<S>) -> S::Each<Lanes> {
    simd.rows(columns)
}

/// As [`rows`], with each −0 made 0. A zero's sign can depend on what the other lanes needed, so none may be kept.
#[cfg_attr(optimised, inline(always))]
pub fn rows_to_keep<S: Isa>(simd: S, columns: Columns<S>) -> S::Each<Lanes> {
    rows(simd, each_lane!(field => columns[field] + 0.0))
}

#[cfg_attr(optimised, inline(always))]
pub(crate) fn eight_columns<S: Simd>(simd: S, rows: [&Row; LANES]) -> Columns<S> {
    let [a, b, c, d] = within_halves(simd, stacked_halves(simd, &rows, 0));
    let [e, f, g, h] = within_halves(simd, stacked_halves(simd, &rows, 4));
    [Wide(a), Wide(b), Wide(c), Wide(d), Wide(e), Wide(f), Wide(g), Wide(h)]
}

#[cfg_attr(optimised, inline(always))]
pub(crate) fn eight_rows<S: Simd>(simd: S, columns: Columns<S>) -> [Lanes; LANES] {
    let front = within_halves(simd, [columns[0].0, columns[1].0, columns[2].0, columns[3].0]);
    let back = within_halves(simd, [columns[4].0, columns[5].0, columns[6].0, columns[7].0]);
    each_lane!(row => {
        let (front, back) = (front[row % 4].split(), back[row % 4].split());
        Lanes(if row < 4 { front.0.combine(back.0) } else { front.1.combine(back.1) }.into())
    })
}

/// Four fields of row `i` beside the same four of row `i + 4`. Joining halves as they load needs no shuffle.
#[cfg_attr(optimised, inline(always))]
fn stacked_halves<S: Simd>(simd: S, rows: &[&Row; LANES], first: usize) -> [f32x8<S>; 4] {
    let halves = each_lane!(row => f32x4::from_slice(simd, &rows[row][first..first + 4]));
    [
        halves[0].combine(halves[4]),
        halves[1].combine(halves[5]),
        halves[2].combine(halves[6]),
        halves[3].combine(halves[7]),
    ]
}

/// Transposes the 4×4 block in each 128-bit half.
#[cfg_attr(optimised, inline(always))]
fn within_halves<S: Simd>(simd: S, [a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let ([ac_low, ac_high], [bd_low, bd_high]) = (zip_halves(simd, a, c), zip_halves(simd, b, d));
    let ([x, y], [z, w]) = (zip_halves(simd, ac_low, bd_low), zip_halves(simd, ac_high, bd_high));
    [x, y, z, w]
}

#[cfg_attr(optimised, inline(always))]
fn zip_halves<S: Simd>(simd: S, a: f32x8<S>, b: f32x8<S>) -> [f32x8<S>; 2] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        let [low, high] = zip_halves_avx2(avx2, a.into(), b.into());
        return [low.simd_into(simd), high.simd_into(simd)];
    }
    let ((a_front, a_back), (b_front, b_back)) = (simd.split_f32x8(a), simd.split_f32x8(b));
    [
        a_front.zip_low(b_front).combine(a_back.zip_low(b_back)),
        a_front.zip_high(b_front).combine(a_back.zip_high(b_back)),
    ]
}

// The portable eight-lane zip crosses the halves, which takes twice the instructions.
#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[cfg_attr(optimised, inline(always))]
    fn zip_halves_avx2(avx2: Avx2, a: Row, b: Row) -> [Row; 2] {
        use std::arch::x86_64::{__m256, _mm256_unpackhi_ps, _mm256_unpacklo_ps};

        let (a, b): (__m256, __m256) = (f32x8::simd_from(avx2, a).into(), f32x8::simd_from(avx2, b).into());
        [
            f32x8::simd_from(avx2, _mm256_unpacklo_ps(a, b)).into(),
            f32x8::simd_from(avx2, _mm256_unpackhi_ps(a, b)).into(),
        ]
    }
);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{SimdLevel, dispatch};

    fn assert_transposes<S: Isa>(simd: S) {
        let given = each_lane!(S, row => each_lane!(field => (10 * row + field) as Real));
        let across = columns(simd, each_lane!(S, row => &given[row]));
        for row in 0..S::LANES {
            assert_eq!(across.map(|column| column.store()[row]), given[row]);
            assert_eq!(rows(simd, across)[row].0, given[row]);
        }
    }

    #[test]
    fn every_level_transposes_there_and_back() {
        assert_transposes(crate::narrow());
        for level in SimdLevel::available() {
            dispatch!(level, simd => assert_transposes(simd));
            level.sixteen().into_iter().for_each(assert_transposes);
        }
    }
}
