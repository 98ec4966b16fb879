//! Walking an eight-way tree of boxes from the nearest outward, for rays, shape casts and distances.
//!
//! **A [`BoxDistance`] to a box is never more than the distance to anything inside it**, rounding included. So what a
//! walk finds does not depend on the shape of the tree.

use arrayvec::ArrayVec;
use carom_math::{Aabb, Real, Vec3, max, sign};

use carom_simd::{Baseline, LANES, Wide, WideVector, baseline, set_lanes};

use crate::boxes::BoxLanes;

/// A generous bound on the rounding of a few operations, as a fraction of their operands.
const ROUNDING: Real = 2e-6;
/// A direction's smaller components are raised to this, so that no product is NaN.
const MIN_COMPONENT: Real = 1e-30;

/// A query that has a distance to a box, such as a ray.
pub trait BoxDistance {
    /// For each box, that distance, which is at least zero. It is infinite for a box that is empty or never reached.
    fn distances(&self, boxes: &BoxLanes) -> Wide<Baseline>;
}

#[inline(always)]
fn padded(bounds: &Aabb) -> Aabb {
    let reach = (0..3).fold(ROUNDING, |reach, axis| max(reach, max(-bounds.low[axis], bounds.high[axis])));
    bounds.grown(ROUNDING * reach)
}

/// A box that stays where it is. Its distance to another is the gap between them.
#[derive(Clone, Copy, Debug)]
pub struct FixedBox(Aabb);

impl FixedBox {
    /// About this box.
    #[inline]
    pub fn new(bounds: &Aabb) -> Self {
        Self(padded(bounds))
    }
}

impl BoxDistance for FixedBox {
    #[inline(always)]
    fn distances(&self, boxes: &BoxLanes) -> Wide<Baseline> {
        let simd = baseline();
        let above = boxes.low.load(simd) - WideVector::splat(simd, self.0.high);
        let below = WideVector::splat(simd, self.0.low) - boxes.high.load(simd);
        above.max(below).max(WideVector::zero(simd)).squared().sqrt() * (1.0 - ROUNDING)
    }
}

/// A box, or a point, that moves along a line. Its distance to another is how far it goes before they meet.
#[derive(Clone, Copy, Debug)]
pub struct SweptBox([Slab; 3]);

#[derive(Clone, Copy, Debug)]
struct Slab {
    /// The moving box's leading and trailing sides.
    sides: [Real; 2],
    /// One over the direction's component: a little less for entering, and a little more for leaving.
    rates: [Real; 2],
    backward: bool,
}

impl SweptBox {
    /// From where it starts, and a unit direction.
    #[inline]
    pub fn new(bounds: &Aabb, direction: Vec3) -> Self {
        let Aabb { low, high } = padded(bounds);
        Self([0, 1, 2].map(|axis| {
            let (rate, backward) =
                (sign(direction[axis]) / max(direction[axis].abs(), MIN_COMPONENT), direction[axis] < 0.0);
            let sides = if backward { [low[axis], high[axis]] } else { [high[axis], low[axis]] };
            Slab { sides, rates: [rate * (1.0 - ROUNDING), rate * (1.0 + ROUNDING)], backward }
        }))
    }
}

impl BoxDistance for SweptBox {
    #[inline(always)]
    fn distances(&self, boxes: &BoxLanes) -> Wide<Baseline> {
        let simd = baseline();
        let (mut enter, mut leave) = (Wide::splat(simd, 0.0), Wide::splat(simd, Real::MAX));
        for (axis, Slab { sides, rates, backward }) in self.0.iter().enumerate() {
            let (near, far) = if *backward { (&boxes.high, &boxes.low) } else { (&boxes.low, &boxes.high) };
            enter = enter.max((near.0[axis].load(simd) - sides[0]) * rates[0]);
            leave = leave.min((far.0[axis].load(simd) - sides[1]) * rates[1]);
        }
        enter.le(leave).select(enter, enter.constant(Real::INFINITY))
    }
}

/// Visits the items of a tree whose boxes are within a finite `limit`, near ones first, and returns the last limit.
///
/// The root is at a height, and the children of a node at height 0 are items. `visit` returns the limit from then
/// on; a negative one ends the walk.
#[inline(always)]
pub fn visit_nearest_first<'a>(
    (root, height): (u32, u32),
    node: impl Fn(u32) -> (&'a BoxLanes, &'a [u32; LANES]),
    metric: &impl BoxDistance,
    mut limit: Real,
    mut visit: impl FnMut(u32) -> Real,
) -> Real {
    // Each waiting node is a distance, an index, and the levels below it. A tree has at most 32 levels, and each leaves
    // at most seven nodes waiting.
    let (mut waiting, mut next) = (ArrayVec::<(Real, u32, u32), 256>::new(), Some((0.0, root, height + 1)));
    while let Some((distance, index, levels)) = next.take().or_else(|| waiting.pop()) {
        if distance > limit {
            continue;
        }
        if levels == 0 {
            limit = visit(index);
            continue;
        }
        let ((boxes, children), start) = (node(index), waiting.len());
        let distances = metric.distances(boxes);
        let (within, distances) = (distances.le(distances.constant(limit)).bits(), distances.store().0);
        for lane in set_lanes(within) {
            let child = (distances[lane], children[lane], levels - 1);
            let Some(nearest) = &mut next else {
                next = Some(child);
                continue;
            };
            waiting.push(if child.0 < nearest.0 { std::mem::replace(nearest, child) } else { child });
            let mut place = waiting.len() - 1;
            while place > start && waiting[place - 1].0 < waiting[place].0 {
                waiting.swap(place - 1, place);
                place -= 1;
            }
        }
    }
    limit
}
