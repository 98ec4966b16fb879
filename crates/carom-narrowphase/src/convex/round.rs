//! Closed forms for spheres, capsules and cylinders.

use carom_geometry::Convex;
use carom_math::{Real, Vec3, any_perpendicular, direction, max, radial, sign};

use super::{ConvexPair, Nearest};
use crate::tolerances::SEGMENTS_PARALLEL_SIN_SQUARED;

#[inline(always)]
fn half_height(solid: &Convex<'_>) -> Real {
    if let Convex::Capsule(capsule) = solid { capsule.half_height } else { 0.0 }
}

/// Two spheres or capsules. The second's core lies along y.
#[inline]
pub(super) fn between_segments(pair: &ConvexPair<'_>) -> Nearest {
    let (middle, axis) = (pair.frame.origin, pair.frame.axes[1]);
    let (first_half, second_half) = (half_height(&pair.first), half_height(&pair.second));
    let clamp = |value: Real, half: Real| carom_math::min(max(value, -half), half);

    // Minimising |middle + s·axis − t·y|² gives s = t·axis.y − axis·middle and t = middle.y + s·axis.y.
    let (along, sine_squared) = (axis.dot(&middle), 1.0 - axis.y * axis.y);
    let unbounded =
        if sine_squared > SEGMENTS_PARALLEL_SIN_SQUARED { (middle.y * axis.y - along) / sine_squared } else { 0.0 };
    let t = clamp(middle.y + clamp(unbounded, first_half) * axis.y, second_half);
    let core = middle + axis * clamp(t * axis.y - along, first_half);

    let offset = Vec3::new(core.x, core.y - t, core.z);
    let (normal, distance) = direction(offset).unwrap_or_else(|| {
        let across = direction(axis.cross(&Vec3::y())).map(|(across, _)| across);
        let any = || if first_half + second_half > 0.0 { any_perpendicular(Vec3::y()) } else { Vec3::y() };
        (across.unwrap_or_else(any), 0.0)
    });
    Nearest { normal, separation: distance - pair.rounding(), core }
}

pub(super) fn sphere_on_cylinder(centre: Vec3, radius: Real, cylinder_radius: Real, half_height: Real) -> Nearest {
    let (outward, from_axis) = radial(centre);
    let up = Vec3::y() * sign(centre.y);
    let (beyond_side, beyond_cap) = (from_axis - cylinder_radius, centre.y.abs() - half_height);
    let inside = if beyond_side > beyond_cap { (outward, beyond_side) } else { (up, beyond_cap) };
    let (normal, distance) = direction(outward * max(beyond_side, 0.0) + up * max(beyond_cap, 0.0)).unwrap_or(inside);
    Nearest { normal, separation: distance - radius, core: centre }
}

/// The closed form for a solid whose lowest point lies over a cylinder's cap. On a wide cylinder GJK is too inexact,
/// since its support points are far away on the rim.
pub(super) fn over_a_cap(pair: &ConvexPair<'_>, radius: Real, half_height: Real) -> Option<Nearest> {
    let height = pair.frame.point(pair.first.centre()).y;
    let normal = Vec3::y() * sign(height);
    let core = pair.first_support(-normal).0;
    let separation = normal.y * core.y - half_height - pair.first.rounding();
    let room = radius + carom_math::min(separation, 0.0);
    let is_over = room > 0.0 && core.x * core.x + core.z * core.z <= room * room;
    (is_over && height.abs() > half_height && separation > -pair.size()).then_some(Nearest { normal, separation, core })
}
