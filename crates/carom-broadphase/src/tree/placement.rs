//! Where in the tree a box should go. A box's surface area stands for how often a query will meet it.

use carom_bvh::BoxLanes;
use carom_math::{Aabb, Real};
use carom_simd::{LANES, Lanes, Simd, Wide, WideVector, baseline};

use super::Child;

/// How much a child's present area counts against it, beside the area that it would gain. Without this a floor's
/// huge box, which never has to grow, would draw every other box to its node.
const AREA_WEIGHT: Real = 0.05;
/// The least entries in each half of a split node.
const MIN_HALF: usize = 3;
const LANE_NUMBERS: Lanes = Lanes([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);

#[inline(always)]
fn half_area<S: Simd>(size: WideVector<S>) -> Wide<S> {
    size.x * size.y + size.y * size.z + size.z * size.x
}

/// Of the first `count` lanes, the one that should take `bounds`.
#[inline]
pub(super) fn best_lane(boxes: &BoxLanes, count: usize, bounds: &Aabb) -> usize {
    let simd = baseline();
    let (low, high) = (boxes.low.load(simd), boxes.high.load(simd));
    let grown = high.max(WideVector::splat(simd, bounds.high)) - low.min(WideVector::splat(simd, bounds.low));
    let score = half_area(high - low) * (1.0 - AREA_WEIGHT) - half_area(grown);
    let score = LANE_NUMBERS.load(simd).lt(score.constant(count as Real)).select(score, score.constant(Real::MIN));
    (score.ge(score.constant(score.greatest())).bits().trailing_zeros() as usize).min(count - 1)
}

/// Cuts the entries of an overfull node in two, across the axis and at the place that gives the least area.
pub(super) fn split(entries: &mut [Child; LANES + 1]) -> (&[Child], &[Child]) {
    let mut best = (Real::INFINITY, *entries, MIN_HALF);
    for axis in 0..3 {
        let middle = |(_, bounds): &Child| bounds.low[axis] + bounds.high[axis];
        entries.sort_unstable_by(|a, b| middle(a).total_cmp(&middle(b)));
        let area = |part: &[Child]| part.iter().fold(Aabb::EMPTY, |all, (_, bounds)| all.union(bounds)).half_area();
        for cut in MIN_HALF..=entries.len() - MIN_HALF {
            let cost = area(&entries[..cut]) * cut as Real + area(&entries[cut..]) * (entries.len() - cut) as Real;
            if cost < best.0 {
                best = (cost, *entries, cut);
            }
        }
    }
    *entries = best.1;
    entries.split_at(best.2)
}
