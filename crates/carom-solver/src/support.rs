//! Moves a manifold's points out to its load.
//!
//! Four points span only two thirds of a disc or a hexagon, and a weight that stood outside them would tip the face into its
//! support. So when a face begins to tip over the line between two points, an idle point is exchanged for the farthest one beyond that line.

use carom_core::manifold::{MAX_POINTS, Manifold, OUTLINE_FEATURE};
use carom_math::{Real, Vec3, direction, sign};

use crate::inputs::Inputs;
use crate::tuning::{LEVEL_SUPPORT, MIN_WIDENING};

/// The places of the two points that bore all of a step's load and then of the others, if the manifold has four.
#[inline]
pub(crate) fn loaded_pair(manifold: &Manifold) -> Option<[usize; MAX_POINTS]> {
    let order = match manifold.normal_load.impulses.map(|load| load > 0.0) {
        [true, true, false, false] => [0, 1, 2, 3],
        [true, false, true, false] => [0, 2, 1, 3],
        [true, false, false, true] => [0, 3, 1, 2],
        [false, true, true, false] => [1, 2, 0, 3],
        [false, true, false, true] => [1, 3, 0, 2],
        [false, false, true, true] => [2, 3, 0, 1],
        _ => return None,
    };
    (manifold.point_count() == MAX_POINTS).then_some(order)
}

/// Gives a manifold that has tipped a point beyond its loaded pair, if there is one.
pub(crate) fn widen(inputs: &Inputs<'_>, index: u32, manifold: &mut Manifold) -> Option<()> {
    let (outlines, placements @ [first, second]) = (inputs.outlines?, inputs.placements_of(index));
    let order @ [_, _, one, other] = loaded_pair(manifold)?;
    let [a, b, c, d] = order.map(|place| manifold.points[place].position);
    let normal = manifold.world_normal(second);
    let up = first.rotation.inverse_transform_vector(&normal);
    let (across, _) = direction(up.cross(&(b - a)))?;
    let outward = across * -sign(across.dot(&(c - a)));
    let beyond = |position: Vec3| outward.dot(&(position - a));
    let gap = |manifold: &Manifold, place: usize| manifold.arm_along(normal, place, first, second).1;

    // The idle point that is farther back is kept, to catch the face if it comes down again.
    let (kept, spare, width) = if beyond(c) < beyond(d) { (one, other, -beyond(c)) } else { (other, one, -beyond(d)) };
    let is_level = |manifold: &Manifold, place: usize, distance: Real| {
        (gap(manifold, place) - gap(manifold, order[0])).abs() < LEVEL_SUPPORT * distance
    };
    (beyond(d) < 0.0 && is_level(manifold, kept, width)).then_some(())?;

    let mut wider = *manifold;
    wider.features[spare] = OUTLINE_FEATURE;
    (wider.points[spare], wider.triangles[spare]) =
        outlines.farthest(index, placements, manifold.surface.normal, [a, outward])?;
    let gain = beyond(wider.points[spare].position);
    (gain > MIN_WIDENING * width && is_level(&wider, spare, width)).then(|| *manifold = wider)
}
