//! Cuts the large islands into slabs of about as many bodies each, one for each thread.
//!
//! Every loop gives a thread the same share. With a slab's bodies and edges in that share, a body's rows stay in one
//! core's cache from colour to colour.

use arrayvec::ArrayVec;
use carom_math::{Aabb, Real, Vec3, largest_axis};
use carom_tasks::MAX_SHARES;

/// With this many positions, the middle is found to within about 3% of the bodies.
pub(crate) const SAMPLES: usize = 256;

#[derive(Debug, Default)]
pub(crate) struct Slabs {
    axis: usize,
    /// Rising.
    cuts: ArrayVec<Real, MAX_SHARES>,
}

impl Slabs {
    /// Across the longest side of a sample of the bodies' positions.
    pub(crate) fn new(threads: usize, sample: impl Iterator<Item = Vec3>) -> Self {
        let count = threads.clamp(1, MAX_SHARES);
        let mut sample = sample.take(if count > 1 { SAMPLES } else { 0 }).peekable();
        if sample.peek().is_none() {
            return Self::default();
        }
        let sample = ArrayVec::<_, SAMPLES>::from_iter(sample);
        let axis = largest_axis(Aabb::of_points(sample.iter().copied()).size());
        let mut along = ArrayVec::<_, SAMPLES>::from_iter(sample.iter().map(|position| position[axis]));
        along.sort_unstable_by(Real::total_cmp);
        Self { axis, cuts: (1..count).map(|slab| along[along.len() * slab / count]).collect() }
    }

    pub(crate) fn count(&self) -> usize {
        self.cuts.len() + 1
    }

    #[inline]
    pub(crate) fn holding(&self, position: &Vec3) -> usize {
        self.cuts.iter().filter(|&&cut| position[self.axis] >= cut).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slabs_lie_across_the_longest_side_and_hold_equal_shares() {
        let positions = (0..120).map(|at| Vec3::new((at % 3) as Real, 0.0, (at * 7 % 120) as Real));
        let slabs = Slabs::new(4, positions.clone());
        assert!(positions.clone().all(|position| slabs.holding(&position) == position.z as usize / 30));
        assert_eq!([0, 1, 4, 99].map(|threads| Slabs::new(threads, positions.clone()).count()), [1, 1, 4, MAX_SHARES]);
    }
}
