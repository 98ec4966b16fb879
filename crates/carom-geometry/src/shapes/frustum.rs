//! The hull of two discs about y: a cone, a tapered cylinder, or the core of a rounded cylinder.

use std::f64::consts::PI;

use carom_core::{InvalidValue, check};
use carom_math::{Aabb, Frame, Real, Vec3, direction, max, min, radial, sign};

use super::cylinder::Cylinder;
use super::revolved::{QuarterDisc, Revolved};
use crate::convex::{ConvexShape, Face};
use crate::mass::MassProperties;
use crate::properties::{PairRank, ShapeProperties};
use crate::ray::{Interval, Ray};

/// The hull of two discs about y, grown by a rounding radius. Lengths are in metres.
#[derive(Clone, Copy, Debug)]
pub struct Frustum {
    /// Of the bottom disc and of the top one. They are equal if it has rounding.
    pub(crate) radii: [Real; 2],
    pub(crate) half_height: Real,
    pub(crate) rounding: Real,
}

impl Frustum {
    /// The outward normal of its side: away from the axis, and along it.
    fn side_normal(&self) -> [Real; 2] {
        let (height, taper) = (2.0 * self.half_height, self.radii[0] - self.radii[1]);
        let slant = (height * height + taper * taper).sqrt();
        [height / slant, taper / slant]
    }

    /// The radius of the largest ball in the core. It touches the side and the wider disc, or else both discs.
    fn ball_radius(&self) -> Real {
        let [out, up] = self.side_normal();
        min(max(self.radii[0], self.radii[1]) * out / (1.0 + up.abs()), self.half_height)
    }

    fn rim(&self, end: usize, outward: Vec3) -> Vec3 {
        outward * self.radii[end] + Vec3::y() * [-self.half_height, self.half_height][end]
    }

    /// A convex function that is the distance from the surface near it, and its gradient.
    fn height(&self, point: Vec3) -> (Real, Vec3) {
        let ((outward, from_axis), [out, up]) = (radial(point), self.side_normal());
        let side =
            ((from_axis - self.radii[0]) * out + (point.y + self.half_height) * up, outward * out + Vec3::y() * up);
        let cap = (point.y.abs() - self.half_height, Vec3::y() * sign(point.y));
        let (height, normal) = match direction(side.1 * side.0 + cap.1 * cap.0) {
            Some((normal, distance)) if self.rounding > 0.0 && side.0 > 0.0 && cap.0 > 0.0 => (distance, normal),
            _ if side.0 > cap.0 => side,
            _ => cap,
        };
        (height - self.rounding, normal)
    }
}

impl ConvexShape for Frustum {
    fn noun(&self) -> &'static str {
        if self.rounding > 0.0 { "a rounded cylinder" } else { "a cone" }
    }

    fn properties(&self) -> ShapeProperties {
        ShapeProperties {
            pair_rank: PairRank(30),
            is_curved: true,
            has_curved_core: true,
            ..ShapeProperties::POLYHEDRON
        }
    }

    fn validate(&self) -> Result<(), InvalidValue> {
        if self.rounding != 0.0 {
            check::length("a rounded cylinder's edge radius", self.rounding)?;
            check::length("a rounded cylinder's radius, less its edge radius,", self.radii[0])?;
            return check::length("a rounded cylinder's half height, less its edge radius,", self.half_height)
                .map(drop);
        }
        self.radii
            .iter()
            .try_for_each(|&radius| check::within("a radius", radius, 0.0, check::MAX_LENGTH).map(drop))?;
        check::length("a radius", max(self.radii[0], self.radii[1]))?;
        check::length("a half height", self.half_height).map(drop)
    }

    fn unit_mass(&self) -> MassProperties {
        let ([bottom, top], h, r) = (self.radii.map(f64::from), f64::from(self.half_height), f64::from(self.rounding));
        let mut solid = Revolved::default();
        solid.add_cone([-h, h], [bottom + r, top + r]);
        solid.add_cone([-h - r, -h], [bottom; 2]);
        solid.add_cone([h, h + r], [top; 2]);
        // Each rounded edge is a quarter of a torus.
        let quarter = QuarterDisc::new(r);
        let along_ring = |inner: f64, outer: f64| 4.0 * PI * (top * inner + outer);
        solid.volume += along_ring(quarter.area, quarter.u);
        solid.across += along_ring(top * top * quarter.area + 3.0 * top * quarter.u + 3.0 * quarter.uu, quarter.uuu);
        solid.along += along_ring(quarter.squared_from(h), h * h * quarter.u + 2.0 * h * quarter.uv + quarter.uvv);
        solid.unit_mass()
    }

    fn rounding(&self) -> Real {
        self.rounding
    }

    fn centre(&self) -> Vec3 {
        let is_tapered = self.radii[0] != self.radii[1];
        let from_wider = sign(self.radii[1] - self.radii[0]) * (self.half_height - self.ball_radius());
        Vec3::y() * if is_tapered { from_wider } else { 0.0 }
    }

    fn inner_radius(&self) -> Real {
        self.ball_radius() + self.rounding
    }

    fn core_radius(&self) -> Real {
        let [bottom, top] = [0, 1].map(|end| (self.rim(end, Vec3::x()) - self.centre()).norm());
        max(bottom, top)
    }

    fn is_symmetric_about_y(&self) -> bool {
        true
    }

    fn bounds(&self, frame: &Frame) -> Aabb {
        let [u, _, v] = frame.axes;
        let rim = u.zip_map(&v, |u, v| (u * u + v * v).sqrt());
        let [bottom, top] =
            [0, 1].map(|end| Aabb::around(frame.point(self.rim(end, Vec3::zeros())), rim * self.radii[end]));
        bottom.union(&top).grown(self.rounding)
    }

    fn support(&self, toward: Vec3) -> (Vec3, u16) {
        let (outward, level) = radial(toward);
        let is_top = 2.0 * self.half_height * toward.y >= (self.radii[0] - self.radii[1]) * level;
        (self.rim(is_top.into(), outward), 0)
    }

    fn vertex(&self, _number: u16) -> Option<Vec3> {
        None
    }

    /// A line of the side, or a disc as a cylinder gives it.
    fn face(&self, toward: Vec3, face: &mut Face) {
        let ((outward, level), [out, up]) = (radial(toward), self.side_normal());
        let radius = self.radii[usize::from(toward.y >= 0.0)];
        if radius > 0.0 && toward.y.abs() >= level * out + toward.y * up {
            return Cylinder { radius, half_height: self.half_height }.cap(toward, face);
        }
        face.corners.extend([self.rim(1, outward), self.rim(0, outward)]);
    }

    fn clip_ray(&self, ray: Ray) -> Option<Interval> {
        ray.below(self.centre().norm() + self.core_radius() + self.rounding, |point| self.height(point))
    }
}
