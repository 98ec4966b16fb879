//! Eight axis-aligned boxes: the node of a wide tree.

use carom_math::{Aabb, Real, Vec3};

use carom_simd::{LANES, Simd, VectorLanes, Wide, WideVector, baseline};

/// Eight boxes in memory. Unused lanes hold [`Aabb::EMPTY`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoxLanes {
    /// The corners with the least coordinates.
    pub low: VectorLanes,
    /// The corners with the greatest coordinates.
    pub high: VectorLanes,
}

impl BoxLanes {
    /// Eight empty boxes.
    pub const EMPTY: Self = Self {
        low: VectorLanes::splat(Real::MAX, Real::MAX, Real::MAX),
        high: VectorLanes::splat(Real::MIN, Real::MIN, Real::MIN),
    };

    /// The box in one lane.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Aabb {
        Aabb { low: self.low.get(lane), high: self.high.get(lane) }
    }

    /// Replaces the box in one lane.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, bounds: &Aabb) {
        self.low.set(lane, bounds.low);
        self.high.set(lane, bounds.high);
    }

    /// One bit for each lane whose box overlaps `bounds`.
    #[inline(always)]
    pub fn overlapping(&self, bounds: &Aabb) -> u32 {
        self.overlapping_with(baseline(), bounds)
    }

    /// The same, in a kernel for any instruction set.
    #[inline(always)]
    #[doc(hidden)]
    pub fn overlapping_with<S: Simd>(&self, simd: S, bounds: &Aabb) -> u32 {
        let (low, high) = (self.low.load(simd), self.high.load(simd));
        let (from, to) = (WideVector::splat(simd, bounds.low), WideVector::splat(simd, bounds.high));
        let reaches = low.x.le(to.x) & low.y.le(to.y) & low.z.le(to.z);
        (reaches & from.x.le(high.x) & from.y.le(high.y) & from.z.le(high.z)).bits()
    }

    /// The smallest box that holds all eight.
    #[inline]
    pub fn union(&self) -> Aabb {
        let (low, high) = (self.low.load(baseline()), self.high.load(baseline()));
        let least = |values: Wide<_>| -(-values).greatest();
        Aabb {
            low: Vec3::new(least(low.x), least(low.y), least(low.z)),
            high: Vec3::new(high.x.greatest(), high.y.greatest(), high.z.greatest()),
        }
    }
}

/// Puts those of a node's children whose bits are set in `lanes` at the start of `room`, in order, and returns how many there are.
/// It has no branch, and may overwrite the first eight places.
#[doc(hidden)]
#[inline(always)]
pub fn keep_children(children: &[u32; LANES], lanes: u32, room: &mut [u32]) -> usize {
    let (room, mut count) = (&mut room[..LANES], 0);
    for (lane, &child) in children.iter().enumerate() {
        room[count % LANES] = child;
        count += (lanes >> lane & 1) as usize;
    }
    count
}
