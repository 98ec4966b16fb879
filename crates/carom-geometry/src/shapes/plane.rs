//! The plane: all the space behind a plane through the origin, given by its outward unit normal.

use carom_core::check::MAX_LENGTH;
use carom_math::{Aabb, Frame, Vec3, largest_axis, splat};

use crate::properties::{PairRank, ShapeProperties};
use crate::ray::{Interval, Ray};

pub(crate) const PROPERTIES: ShapeProperties = ShapeProperties {
    outer_radius: MAX_LENGTH,
    pair_rank: PairRank(60),
    is_half_space: true,
    can_be_trigger: true,
    can_be_kinematic: false,
    ..ShapeProperties::TRIANGLES
};

/// All of the space that bodies can be in, less the open side if the plane is square to an axis.
pub(crate) fn bounds(normal: Vec3, frame: &Frame) -> Aabb {
    let (normal, origin) = (frame.vector(normal), frame.origin);
    // A body's position, its shape's and that shape's size may each be at the limit.
    let mut bounds = Aabb::around(Vec3::zeros(), splat(4.0 * MAX_LENGTH));
    if normal.iter().filter(|&&part| part != 0.0).count() == 1 {
        let axis = largest_axis(normal.abs());
        let open_side = if normal[axis] > 0.0 { &mut bounds.high } else { &mut bounds.low };
        open_side[axis] = origin[axis];
    }
    bounds
}

/// The part of the ray's line that is behind the plane. Where the ray leaves is not worked out.
pub(crate) fn clip_ray(normal: Vec3, ray: Ray) -> Option<Interval> {
    let (height, rate) = (normal.dot(&ray.origin), normal.dot(&ray.along));
    if rate < 0.0 {
        Some(Interval { enter: -height / rate, outward: normal, ..Interval::WHOLE })
    } else {
        (height <= 0.0).then_some(Interval::WHOLE)
    }
}
