//! The hull of two balls on y. The smaller radius is its rounding, so its core is the hull of a point and a ball.

use carom_core::{InvalidValue, check};
use carom_math::{Aabb, Frame, Real, Vec3, direction, max, min, radial, splat};

use super::revolved::Revolved;
use crate::convex::{ConvexShape, Face};
use crate::mass::MassProperties;
use crate::properties::{PairRank, ShapeProperties};
use crate::ray::{Interval, Ray};

/// The hull of two balls on y. Lengths are in metres.
#[derive(Clone, Copy, Debug)]
pub struct TaperedCapsule {
    /// Of the bottom ball and of the top one.
    pub(crate) radii: [Real; 2],
    pub(crate) half_height: Real,
}

impl TaperedCapsule {
    fn middle(&self, end: usize) -> Vec3 {
        Vec3::y() * [-self.half_height, self.half_height][end]
    }

    /// The points of the core's two ends that lie farthest along a unit vector.
    fn ends(&self, toward: Vec3) -> [Vec3; 2] {
        [0, 1].map(|end| self.middle(end) + toward * (self.radii[end] - self.rounding()))
    }

    /// The outward normal of its side: away from the axis, and along it.
    fn side_normal(&self) -> [Real; 2] {
        let up = (self.radii[0] - self.radii[1]) / (2.0 * self.half_height);
        [(1.0 - up * up).sqrt(), up]
    }

    /// The distance from the surface, and its gradient.
    fn height(&self, point: Vec3) -> (Real, Vec3) {
        let ((outward, from_axis), [out, up]) = (radial(point), self.side_normal());
        let along_side = (point.y + self.half_height) * out - from_axis * up;
        if (0.0..=2.0 * self.half_height * out).contains(&along_side) {
            return (
                from_axis * out + (point.y + self.half_height) * up - self.radii[0],
                outward * out + Vec3::y() * up,
            );
        }
        let end = usize::from(along_side > 0.0);
        let (normal, distance) = direction(point - self.middle(end)).unwrap_or((outward, 0.0));
        (distance - self.radii[end], normal)
    }
}

impl ConvexShape for TaperedCapsule {
    fn noun(&self) -> &'static str {
        "a tapered capsule"
    }

    fn properties(&self) -> ShapeProperties {
        ShapeProperties {
            pair_rank: PairRank(25),
            is_curved: true,
            has_curved_core: true,
            ..ShapeProperties::POLYHEDRON
        }
    }

    fn validate(&self) -> Result<(), InvalidValue> {
        self.radii.iter().try_for_each(|&radius| check::length("a tapered capsule's radius", radius).map(drop))?;
        check::length("a tapered capsule's half height", self.half_height)?;
        check::that(self.side_normal()[1].abs() < 1.0, "one ball of a tapered capsule must not lie inside the other")
    }

    fn unit_mass(&self) -> MassProperties {
        let ([bottom, top], h) = (self.radii.map(f64::from), f64::from(self.half_height));
        let up = ((bottom - top) / (2.0 * h)).clamp(-1.0, 1.0);
        let (out, joins, mut solid) = ((1.0 - up * up).sqrt(), [bottom * up - h, top * up + h], Revolved::default());
        solid.add_ball([-h - bottom, joins[0]], -h, bottom);
        solid.add_cone(joins, [bottom * out, top * out]);
        solid.add_ball([joins[1], h + top], h, top);
        solid.unit_mass()
    }

    fn rounding(&self) -> Real {
        min(self.radii[0], self.radii[1])
    }

    fn inner_radius(&self) -> Real {
        self.rounding()
    }

    fn core_radius(&self) -> Real {
        self.half_height + (self.radii[0] - self.radii[1]).abs()
    }

    fn is_symmetric_about_y(&self) -> bool {
        true
    }

    fn bounds(&self, frame: &Frame) -> Aabb {
        let [bottom, top] = [0, 1].map(|end| Aabb::around(frame.point(self.middle(end)), splat(self.radii[end])));
        bottom.union(&top)
    }

    fn support(&self, toward: Vec3) -> (Vec3, u16) {
        let unit = direction(toward).map_or(Vec3::y(), |(unit, _)| unit);
        (self.ends(unit)[usize::from(unit.y >= self.side_normal()[1])], 0)
    }

    fn vertex(&self, _number: u16) -> Option<Vec3> {
        None
    }

    fn face(&self, toward: Vec3, face: &mut Face) {
        // The lower end is at its nearest point. The other stays on the line of the side, which is on the surface.
        let ([out, up], nearest) = (self.side_normal(), self.ends(toward));
        let mut ends = self.ends(radial(toward).0 * out + Vec3::y() * up);
        let lower = usize::from(toward.y >= up);
        ends[lower] = nearest[lower];
        face.corners.extend([ends[1], ends[0]]);
    }

    fn clip_ray(&self, ray: Ray) -> Option<Interval> {
        ray.below(self.half_height + max(self.radii[0], self.radii[1]), |point| self.height(point))
    }
}
