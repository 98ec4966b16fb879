//! Moves a manifold's points out to its load.
//!
//! Four points span only two thirds of a disc or a hexagon, and a weight that stood outside them would tip the face into its
//! support. So when a level face begins to tip over one or two of its points, an idle point is exchanged for the farthest one on that side.

use carom_core::manifold::{MAX_POINTS, Manifold, OUTLINE_FEATURE};
use carom_math::{Real, Vec3, direction, max};

use crate::inputs::Inputs;
use crate::tuning::{LEVEL_SUPPORT, MIN_WIDENING, TIPPING_RISE};

/// Whether it has four points, of which one or two bore all the load of the last step.
#[inline]
pub(crate) fn is_loaded_at_its_edge(manifold: &Manifold) -> bool {
    let loaded = manifold.normal_load.impulses.iter().filter(|&&load| load > 0.0).count();
    (loaded == 1 || loaded == 2) && manifold.point_count() == MAX_POINTS
}

/// Gives such a manifold a new point, if it has tipped toward a part of the contact that its points leave out. Each point's gap
/// grew by its entry of `rises` in the step. Returns how much deeper than the others the new point has gone, in metres.
pub(crate) fn widen(
    inputs: &Inputs<'_>,
    index: u32,
    manifold: &mut Manifold,
    rises: [Real; MAX_POINTS],
) -> Option<Real> {
    let (outlines, placements @ [first, second]) = (inputs.outlines?, inputs.placements_of(index));
    let (loads, positions) = (manifold.normal_load.impulses, manifold.points.map(|point| point.position));
    let pivot = (0..MAX_POINTS).max_by(|&a, &b| loads[a].total_cmp(&loads[b]))?;
    let (inward, slope) = direction(gradient(positions, rises))?;
    let behind = positions.map(|position| inward.dot(&(position - positions[pivot])));
    let width = behind.into_iter().fold(0.0, max);
    let size = inputs.allowance_of(inputs.edges[index as usize].bodies[0]).size;
    (slope * width > TIPPING_RISE * size).then_some(())?;

    let normal = manifold.world_normal(second);
    let gap = |manifold: &Manifold, place: usize| manifold.arm_along(normal, place, first, second).1;
    let highest = gap(manifold, pivot) + LEVEL_SUPPORT * width;
    (0..MAX_POINTS).all(|place| gap(manifold, place) < highest).then_some(())?;

    let front = behind.into_iter().fold(0.0, |most, own| max(-own, most)) + MIN_WIDENING * width;
    let ray = [positions[pivot] - inward * front, -inward];
    let (point, triangle) = outlines.farthest(index, manifold, placements, ray)?;
    let area_without = |&place: &usize| {
        let mut corners = positions;
        corners[place] = point.position;
        spanned_area(corners).to_bits()
    };
    let (spare, mut wider) =
        ((0..MAX_POINTS).filter(|&place| loads[place] == 0.0).max_by_key(area_without)?, *manifold);
    (wider.points[spare], wider.features[spare], wider.triangles[spare]) = (point, OUTLINE_FEATURE, triangle);
    (gap(&wider, spare) < highest).then_some(())?;
    let sunk = slope * inward.dot(&(positions[pivot] - point.position)) + gap(manifold, pivot) - gap(&wider, spare);
    *manifold = wider;
    Some(sunk)
}

/// The diagonals that four corners would have in each of their three orders.
const DIAGONALS: [[usize; 4]; 3] = [[0, 1, 2, 3], [0, 2, 1, 3], [0, 3, 1, 2]];

fn twice_area(corners: [Vec3; 4], [a, b, c, d]: [usize; 4]) -> Vec3 {
    (corners[b] - corners[a]).cross(&(corners[d] - corners[c]))
}

/// The square of twice the area of a convex quadrilateral.
fn spanned_area(corners: [Vec3; 4]) -> Real {
    DIAGONALS.into_iter().fold(0.0, |most, order| max(twice_area(corners, order).norm_squared(), most))
}

/// The slope of a value that is linear over the plane of four corners.
fn gradient(corners: [Vec3; 4], values: [Real; 4]) -> Vec3 {
    let widest = DIAGONALS.into_iter().max_by_key(|&order| twice_area(corners, order).norm_squared().to_bits());
    let order @ [a, b, c, d] = widest.unwrap_or(DIAGONALS[0]);
    let up = twice_area(corners, order);
    let along_each = (corners[d] - corners[c]).cross(&up) * (values[b] - values[a])
        + up.cross(&(corners[b] - corners[a])) * (values[d] - values[c]);
    along_each / (up.norm_squared() + Real::MIN_POSITIVE)
}
