//! Axis-aligned boxes.

use crate::{Frame, Real, Vec3, max, min, splat};

/// An axis-aligned box. Its faces belong to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The corner with the least coordinates.
    pub low: Vec3,
    /// The corner with the greatest coordinates.
    pub high: Vec3,
}

#[inline(always)]
fn lesser(a: Vec3, b: Vec3) -> Vec3 {
    Vec3::new(min(a.x, b.x), min(a.y, b.y), min(a.z, b.z))
}

#[inline(always)]
fn greater(a: Vec3, b: Vec3) -> Vec3 {
    Vec3::new(max(a.x, b.x), max(a.y, b.y), max(a.z, b.z))
}

#[inline(always)]
fn at_most(a: Vec3, b: Vec3) -> bool {
    (a.x <= b.x) & (a.y <= b.y) & (a.z <= b.z)
}

impl Aabb {
    /// The box that overlaps nothing, and adds nothing to a union.
    pub const EMPTY: Self =
        Self { low: Vec3::new(Real::MAX, Real::MAX, Real::MAX), high: Vec3::new(Real::MIN, Real::MIN, Real::MIN) };

    /// The box with this centre and these half extents.
    #[inline(always)]
    pub fn around(centre: Vec3, half: Vec3) -> Self {
        Self { low: centre - half, high: centre + half }
    }

    /// The least box that holds all the points.
    #[inline]
    pub fn of_points(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(&Self { low: point, high: point }))
    }

    /// Whether it holds no point.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        !at_most(self.low, self.high)
    }

    /// The middle.
    #[inline(always)]
    pub fn centre(&self) -> Vec3 {
        (self.low + self.high) * 0.5
    }

    /// The length of each side.
    #[inline(always)]
    pub fn size(&self) -> Vec3 {
        self.high - self.low
    }

    /// Half the surface area.
    #[inline(always)]
    pub fn half_area(&self) -> Real {
        let size = self.size();
        size.x * size.y + size.y * size.z + size.z * size.x
    }

    /// Whether the boxes share a point.
    #[inline(always)]
    pub fn overlaps(&self, other: &Self) -> bool {
        at_most(self.low, other.high) & at_most(other.low, self.high)
    }

    /// Whether all of `other` is inside.
    #[inline(always)]
    pub fn contains(&self, other: &Self) -> bool {
        at_most(self.low, other.low) & at_most(other.high, self.high)
    }

    /// The least box that holds both.
    #[inline(always)]
    pub fn union(&self, other: &Self) -> Self {
        Self { low: lesser(self.low, other.low), high: greater(self.high, other.high) }
    }

    /// The part that the boxes share.
    #[inline(always)]
    pub fn intersection(&self, other: &Self) -> Self {
        Self { low: greater(self.low, other.low), high: lesser(self.high, other.high) }
    }

    /// The box with every face moved out by `margin`.
    #[inline(always)]
    pub fn grown(&self, margin: Real) -> Self {
        Self { low: self.low - splat(margin), high: self.high + splat(margin) }
    }

    /// The least box that holds this one all along a move.
    #[inline(always)]
    pub fn swept(&self, travel: Vec3) -> Self {
        self.union(&Self { low: self.low + travel, high: self.high + travel })
    }

    /// The box moved by an offset. Rounding keeps the order of numbers, so boxes that truly overlap still do after one such move
    /// each, however far it takes them.
    #[inline(always)]
    pub fn translated(&self, offset: Vec3) -> Self {
        Self { low: self.low + offset, high: self.high + offset }
    }

    /// The outer bounds of this box, taken to be in `frame`.
    #[inline(always)]
    pub fn transformed(&self, frame: &Frame) -> Self {
        Self::around(frame.point(self.centre()), frame.extents(self.size() * 0.5))
    }
}
