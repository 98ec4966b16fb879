//! One view of a triangle mesh and a height field, for the narrow phase and for rays.

use carom_bvh::{BoxDistance, SweptBox};
use carom_core::NONE;
use carom_math::nalgebra::Vector3;
use carom_math::{Aabb, Real, Vec3, any_perpendicular, sign};

use super::TriangleMesh;
use super::height_field::HeightField;
use super::search::Search;
use crate::properties::ShapeProperties;
use crate::ray::{Ray, RayHit};

/// Triangles, in their shape's frame.
#[derive(Clone, Copy, Debug)]
pub enum Surface<'a> {
    /// A mesh.
    Mesh(&'a TriangleMesh),
    /// A height field.
    HeightField(&'a HeightField),
}

impl Surface<'_> {
    /// The box that holds every triangle.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        match self {
            Self::Mesh(mesh) => mesh.bounds(),
            Self::HeightField(field) => field.bounds(),
        }
    }

    /// Whether bodies pass through it from behind. A height field has only an upper side.
    #[inline]
    pub fn is_one_sided(&self) -> bool {
        match self {
            Self::Mesh(mesh) => mesh.is_one_sided(),
            Self::HeightField(_) => true,
        }
    }

    /// How many triangles there are, counting those with no area.
    pub fn triangle_count(&self) -> usize {
        match self {
            Self::Mesh(mesh) => mesh.triangles().len(),
            Self::HeightField(field) => 2 * (field.heights().len() / field.columns() - 1) * (field.columns() - 1),
        }
    }

    /// Appends, in rising order, the triangles whose boxes overlap `region`.
    #[inline]
    pub fn triangles_in(&self, search: Search, region: &Aabb, found: &mut Vec<u32>) {
        let start = found.len();
        self.unordered_triangles_in(search, region, found);
        found[start..].sort_unstable();
    }

    /// The same, in an order that depends on the search, and so must not show in any result.
    #[doc(hidden)]
    #[inline]
    pub fn unordered_triangles_in(&self, search: Search, region: &Aabb, found: &mut Vec<u32>) {
        match self {
            Self::Mesh(mesh) => mesh.triangles_in(search, region, found),
            Self::HeightField(field) => field.triangles_in(region, found),
        }
    }

    /// Visits at least the triangles that are within a finite `limit` by `metric`, near ones first. `visit` returns the
    /// limit from then on.
    #[inline]
    pub fn visit_nearest_first(&self, metric: &impl BoxDistance, limit: Real, visit: impl FnMut(u32) -> Real) {
        match self {
            Self::Mesh(mesh) => mesh.visit_nearest_first(metric, limit, visit),
            Self::HeightField(field) => field.visit_nearest_first(metric, limit, visit),
        }
    }

    /// Visits the boxes in the first `depth` levels of its tree. A height field has none.
    pub fn for_each_box(&self, depth: u32, visit: &mut dyn FnMut(Aabb)) {
        if let Self::Mesh(mesh) = self {
            mesh.for_each_box(depth, visit);
        }
    }

    /// The corners of a triangle that [`triangles_in`](Self::triangles_in) found, counter-clockwise from the front.
    #[inline]
    pub fn corners(&self, triangle: u32) -> [Vec3; 3] {
        match self {
            Self::Mesh(mesh) => mesh.corners(triangle),
            Self::HeightField(field) => field.corners(triangle),
        }
    }

    /// The far corner of the neighbour across the edge from corner `edge` to the next. There is none at a border.
    #[inline]
    pub fn across(&self, triangle: u32, edge: usize) -> Option<Vec3> {
        match self {
            Self::Mesh(mesh) => mesh.across(triangle, edge),
            Self::HeightField(field) => field.across(triangle, edge),
        }
    }

    #[inline]
    pub(crate) fn properties(&self) -> ShapeProperties {
        ShapeProperties {
            outer_radius: 0.5 * self.bounds().size().norm(),
            can_be_dynamic: matches!(self, Self::Mesh(_)),
            ..ShapeProperties::TRIANGLES
        }
    }

    /// Where a ray first meets a triangle, from either side.
    ///
    /// The corners are seen along the ray, so neighbours agree exactly on which side of their edge it passes, and none
    /// slips between them (Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection").
    pub(crate) fn cast_ray(self, ray: Ray, limit: Real) -> Option<RayHit> {
        let u = any_perpendicular(ray.along);
        let (v, mut best) = (ray.along.cross(&u), (limit, NONE));
        self.visit_nearest_first(
            &SweptBox::new(&Aabb { low: ray.origin, high: ray.origin }, ray.along),
            limit,
            |triangle| {
                let corners = self.corners(triangle).map(|corner| corner - ray.origin);
                // In double precision the signs are exact, even for a triangle that is seen edge on.
                let [a, b, c] = corners.map(|corner| (f64::from(u.dot(&corner)), f64::from(v.dot(&corner))));
                let weights = Vector3::from([(b, c), (c, a), (a, b)].map(|(from, to)| from.0 * to.1 - from.1 * to.0));
                if weights.iter().all(|&weight| weight >= 0.0) || weights.iter().all(|&weight| weight <= 0.0) {
                    let distance =
                        (weights / weights.sum()).cast().dot(&Vec3::from(corners.map(|corner| ray.along.dot(&corner))));
                    if distance >= 0.0 && (distance, triangle) < best {
                        best = (distance, triangle);
                    }
                }
                best.0
            },
        );
        let [a, b, c] = self.corners(Some(best.1).filter(|&triangle| triangle != NONE)?);
        let across = (b - a).cross(&(c - a));
        Some(ray.hit(best.0, across * -sign(across.dot(&ray.along)), best.1))
    }
}
