//! A *bond* is a face on which one dynamic body lies on a part of another, as a brick does on the two beneath it.
//!
//! The colours of a wall's contacts form a lattice, on which the iterative solver's passes can pump energy into its sway. Only a
//! shear that gives more damps that, so friction's spring is softer in a bond. How far it stretches then counts as an error.

use carom_math::{Real, Vec3};
use carom_simd::{Isa, Mask, Wide, WideVector};

use crate::tuning::{BED_COSINE, BOND_OFFSET};

/// A patch of at least three points between two dynamic bodies, in numbers or in lanes of them.
pub(crate) struct Face<Vector, Number> {
    pub(crate) normal: Vector,
    /// From one body's centre to the other's.
    pub(crate) offset: Vector,
    /// From one friction anchor to the other.
    pub(crate) span: Vector,
    /// Of the thinner body.
    pub(crate) thickness: Number,
}

impl Face<Vec3, Real> {
    #[inline]
    pub(crate) fn is_bond(&self, gravity: Vec3) -> bool {
        let (course, fall, least) =
            (self.normal.dot(&self.offset), self.normal.dot(&gravity), self.thickness * BOND_OFFSET);
        let aside = self.offset.norm_squared() - course * course;
        fall * fall > BED_COSINE * BED_COSINE * gravity.norm_squared()
            && aside > least * least
            && aside < self.span.norm_squared() * 4.0
    }
}

impl<S: Isa> Face<WideVector<S>, Wide<S>> {
    #[inline(always)]
    pub(crate) fn is_bond(&self, gravity: Vec3) -> Mask<S> {
        let (course, least) = (self.normal.dot(self.offset), self.thickness * BOND_OFFSET);
        let fall = self.normal.dot(WideVector::splat(course.simd(), gravity));
        let aside = self.offset.squared() - course * course;
        (fall * fall).gt(fall.constant(BED_COSINE * BED_COSINE * gravity.norm_squared()))
            & aside.gt(least * least)
            & aside.lt(self.span.squared() * 4.0)
    }
}

#[cfg(test)]
mod tests {
    use carom_simd::baseline;

    use super::*;

    #[test]
    fn each_lane_follows_the_rule_for_one_face() {
        let (gravity, span, thickness) = (Vec3::new(0.0, -9.81, 0.0), Vec3::new(0.5, 0.0, 1.0), 1.0);
        let wide = |vector| WideVector::splat(baseline(), vector);
        for (slope, aside, expected) in
            [(0.0, 0.5, true), (0.5, 0.5, true), (2.0, 0.5, false), (0.0, 0.1, false), (0.0, 3.0, false)]
        {
            let normal = Vec3::new(slope, 1.0, 0.0).normalize();
            let offset = normal + Vec3::z() * aside;
            let lanes = Face {
                normal: wide(normal),
                offset: wide(offset),
                span: wide(span),
                thickness: Wide::splat(baseline(), thickness),
            };
            assert_eq!(Face { normal, offset, span, thickness }.is_bond(gravity), expected);
            assert_eq!(lanes.is_bond(gravity).any(), expected);
        }
    }
}
