//! A hull with each coordinate multiplied by a factor. It shares the vertices and the faces of the hull that it is made from.

use carom_core::check::{self, MIN_LENGTH};
use carom_math::{Aabb, Frame, Real, Vec3, max, min, splat};
use carom_simd::{LANES, VectorLanes};

use super::ConvexHull;
use crate::convex::{ConvexShape, Face};
use crate::error::GeometryError;
use crate::mass::MassProperties;
use crate::properties::ShapeProperties;
use crate::ray::{Interval, Ray};
use crate::scale::Scale;

/// A hull at another size.
#[derive(Debug)]
pub struct ScaledHull {
    base: ConvexHull,
    pub(crate) scale: Scale,
    /// Normals do not scale as points do, and the search for a face needs them at unit length.
    normal_lanes: Vec<VectorLanes>,
    inner_radius: Real,
    outer_radius: Real,
}

impl ScaledHull {
    /// `base` has no scale of its own.
    pub(crate) fn new(base: ConvexHull, scale: Scale) -> Result<Self, GeometryError> {
        scale.check_bounds(&base.0.bounds)?;
        let (centre, mut normal_lanes, mut inner_radius) = (base.centre(), base.0.normal_lanes.clone(), Real::MAX);
        for (normals, heights) in normal_lanes.iter_mut().zip(&base.0.height_lanes) {
            for lane in 0..LANES {
                let scaled = scale.undo(normals.get(lane));
                inner_radius = min((heights.0[lane] - normals.get(lane).dot(&centre)) / scaled.norm(), inner_radius);
                normals.set(lane, scaled.normalize());
            }
        }
        check::within("a scaled hull's inner radius", inner_radius, 0.1 * MIN_LENGTH, Real::MAX)?;
        let outer_radius = base.vertices().iter().map(|vertex| scale.apply(vertex - centre).norm()).fold(0.0, max);
        Ok(Self { base, scale, normal_lanes, inner_radius, outer_radius })
    }
}

impl ConvexShape for ScaledHull {
    fn noun(&self) -> &'static str {
        self.base.noun()
    }

    fn properties(&self) -> ShapeProperties {
        self.base.properties()
    }

    fn unit_mass(&self) -> MassProperties {
        self.base.unit_mass().stretched(self.scale.factors())
    }

    fn centre(&self) -> Vec3 {
        self.scale.apply(self.base.centre())
    }

    fn inner_radius(&self) -> Real {
        self.inner_radius
    }

    fn core_radius(&self) -> Real {
        self.outer_radius
    }

    fn bounds(&self, frame: &Frame) -> Aabb {
        let ball = Aabb::around(frame.point(self.centre()), splat(self.outer_radius));
        self.scale.bounds(&self.base.0.bounds).transformed(frame).intersection(&ball)
    }

    fn support(&self, toward: Vec3) -> (Vec3, u16) {
        let (point, number) = self.base.support(self.scale.apply(toward));
        (self.scale.apply(point), number)
    }

    fn vertex(&self, number: u16) -> Option<Vec3> {
        self.base.vertex(number).map(|point| self.scale.apply(point))
    }

    fn face(&self, toward: Vec3, face: &mut Face) {
        self.base.face_among(&self.normal_lanes, toward, face);
        face.corners.iter_mut().for_each(|corner| *corner = self.scale.apply(*corner));
        if self.scale.is_mirror() {
            face.corners.reverse();
        }
    }

    fn clip_ray(&self, ray: Ray) -> Option<Interval> {
        // The direction is then of no unit length, and so distances along it stay those of the scaled ray.
        let inside =
            self.base.clip_ray(Ray { origin: self.scale.undo(ray.origin), along: self.scale.undo(ray.along) })?;
        Some(Interval { outward: self.scale.undo(inside.outward), ..inside })
    }
}
