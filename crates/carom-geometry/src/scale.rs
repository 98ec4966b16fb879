//! A factor along each axis, by which a hull or a mesh is seen at another size without being copied.

use carom_bvh::{BoxDistance, BoxLanes};
use carom_core::{InvalidValue, check};
use carom_math::{Aabb, Real, Vec3};
use carom_simd::{Baseline, Wide, baseline};

/// The least and the greatest size of a factor.
const RANGE: [Real; 2] = [1e-6, 1e6];

/// Factors along x, y and z. An odd number of negative ones make a mirror image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scale(Vec3);

impl Scale {
    pub(crate) const NONE: Self = Self(Vec3::new(1.0, 1.0, 1.0));

    pub(crate) fn new(factors: Vec3) -> Result<Self, InvalidValue> {
        factors
            .iter()
            .try_for_each(|factor| check::within("the size of a scale", factor.abs(), RANGE[0], RANGE[1]).map(drop))?;
        Ok(Self(factors))
    }

    pub(crate) fn factors(self) -> Vec3 {
        self.0
    }

    pub(crate) fn is_mirror(self) -> bool {
        self.0.product() < 0.0
    }

    #[inline(always)]
    pub(crate) fn apply(self, point: Vec3) -> Vec3 {
        point.component_mul(&self.0)
    }

    /// The inverse. It also gives the direction that a normal has after scaling.
    pub(crate) fn undo(self, point: Vec3) -> Vec3 {
        point.component_div(&self.0)
    }

    #[inline]
    pub(crate) fn bounds(self, bounds: &Aabb) -> Aabb {
        Aabb::of_points([self.apply(bounds.low), self.apply(bounds.high)])
    }

    /// A box that holds all that the scale takes into a region.
    pub(crate) fn source_of(self, region: &Aabb) -> Aabb {
        let own = Aabb::of_points([self.undo(region.low), self.undo(region.high)]);
        Aabb { low: own.low - own.low.abs() * Real::EPSILON, high: own.high + own.high.abs() * Real::EPSILON }
    }

    pub(crate) fn check_bounds(self, bounds: &Aabb) -> Result<(), InvalidValue> {
        [bounds.low, bounds.high]
            .into_iter()
            .try_for_each(|corner| check::bounded("a scaled vertex", self.apply(corner)).map(drop))
    }
}

/// A distance to scaled boxes, for a walk of the tree that holds them unscaled.
pub(crate) struct ScaledDistance<'a, M>(pub(crate) &'a M, pub(crate) Scale);

impl<M: BoxDistance> BoxDistance for ScaledDistance<'_, M> {
    fn distances(&self, boxes: &BoxLanes) -> Wide<Baseline> {
        let mut scaled = *boxes;
        for (axis, &factor) in self.1.0.iter().enumerate() {
            let [low, high] = [&boxes.low, &boxes.high].map(|side| (side.0[axis].load(baseline()) * factor).store());
            (scaled.low.0[axis], scaled.high.0[axis]) = if factor < 0.0 { (high, low) } else { (low, high) };
        }
        self.0.distances(&scaled)
    }
}
