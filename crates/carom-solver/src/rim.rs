//! Turns the four points of a round face toward its load.
//!
//! They span a square that leaves out a third of the face, and a weight that stood outside it would tip the face into its support.
//! Any other square on the rim is as true, so when the load comes to an edge, the step is solved again with a corner turned to it.

use carom_core::Placement;
use carom_core::manifold::{MAX_POINTS, Manifold, Point, RIM_FEATURES};
use carom_math::{Real, Vec3, circumcentre, direction};

use crate::tuning::{MAX_RIM_TILT, RIM_CORNER_SHARE};

/// The points that a manifold should have had, if they lie level on a rim and the step's load was all on one edge between them.
#[inline]
pub(crate) fn aimed(manifold: &Manifold, [first, second]: [&Placement; 2]) -> Option<[Point; MAX_POINTS]> {
    (manifold.features == RIM_FEATURES).then_some(())?;
    let (loads, [a, b, c, _]) = (manifold.normal_load.impulses, manifold.points);
    let total: Real = loads.iter().sum();
    let is_on_a_line = loads.iter().filter(|&&load| load > 0.0).count() == 2;
    (is_on_a_line && loads.iter().all(|&load| load < RIM_CORNER_SHARE * total)).then_some(())?;

    let (centre, sides) =
        (circumcentre([a.position, b.position, c.position]), [b.position - a.position, c.position - a.position]);
    let (axis, twice_area) = direction(sides[0].cross(&sides[1]))?;
    let up = first.rotation.inverse_transform_vector(&manifold.world_normal(second));
    let pressed: Vec3 = manifold.points.iter().zip(loads).map(|(point, load)| (point.position - centre) * load).sum();
    let ((toward, distance), radius) = (direction(pressed / total)?, (a.position - centre).norm());
    // Two opposite points have their load well inside the face.
    let loaded = manifold.points.iter().zip(loads).filter(|(_, load)| *load > 0.0);
    let is_on_an_edge =
        loaded.map(|(point, _)| point.position - centre).sum::<Vec3>().norm() > radius && distance > 0.5 * radius;
    (is_on_an_edge && axis.cross(&up).norm() < MAX_RIM_TILT).then_some(())?;

    // The rim may be the second shape's, whose height then changes along it.
    let slope = (sides[1].cross(&axis) * (b.rest_height - a.rest_height)
        + axis.cross(&sides[0]) * (c.rest_height - a.rest_height))
        / twice_area;
    let across = axis.cross(&toward);
    Some([toward, -toward, across, -across].map(|spoke| {
        let position = centre + spoke * radius;
        Point { position, rest_height: a.rest_height + slope.dot(&(position - a.position)) }
    }))
}
