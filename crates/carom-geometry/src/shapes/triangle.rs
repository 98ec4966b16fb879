//! One triangle of a mesh or a height field. Rays are cast at a whole surface at once, and never at one of these.

use carom_math::{Aabb, Frame, Real, Vec3, largest_axis, max};

use crate::convex::{ConvexShape, Face};
use crate::mass::MassProperties;
use crate::properties::ShapeProperties;
use crate::ray::{Interval, Ray};

/// Three corners, then the unit normal about which they run counter-clockwise.
pub type Triangle = [Vec3; 4];

impl ConvexShape for Triangle {
    fn noun(&self) -> &'static str {
        "a triangle"
    }

    #[inline]
    fn properties(&self) -> ShapeProperties {
        ShapeProperties::TRIANGLES
    }

    fn unit_mass(&self) -> MassProperties {
        MassProperties::ZERO
    }

    #[inline(always)]
    fn centre(&self) -> Vec3 {
        (self[0] + self[1] + self[2]) * (1.0 / 3.0)
    }

    /// Infinite, so that the other shape sets the scale of a pair's tolerances.
    #[inline(always)]
    fn inner_radius(&self) -> Real {
        Real::INFINITY
    }

    #[inline(always)]
    fn core_radius(&self) -> Real {
        max((self[1] - self[0]).norm(), (self[2] - self[0]).norm())
    }

    #[inline(always)]
    fn bounds(&self, frame: &Frame) -> Aabb {
        Aabb::of_points(self[..3].iter().map(|&corner| frame.point(corner)))
    }

    #[inline(always)]
    fn support(&self, toward: Vec3) -> (Vec3, u16) {
        let index = largest_axis(Vec3::new(self[0].dot(&toward), self[1].dot(&toward), self[2].dot(&toward)));
        (self[index], index as u16)
    }

    #[inline(always)]
    fn vertex(&self, number: u16) -> Option<Vec3> {
        self[..3].get(usize::from(number)).copied()
    }

    #[inline(always)]
    fn face(&self, _toward: Vec3, face: &mut Face) {
        self[..3].iter().for_each(|&corner| face.corners.push(corner));
        face.normal = self[3];
    }

    #[inline(always)]
    fn clip_ray(&self, _ray: Ray) -> Option<Interval> {
        None
    }
}
