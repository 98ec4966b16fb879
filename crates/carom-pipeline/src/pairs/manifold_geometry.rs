//! Writing new points into a manifold, so that they take over the warm start of the old ones.
//!
//! **Every manifold's points are written by [`ManifoldPoints::write_to`]**, whether the narrow phase, the contact
//! modifier or a saved world supplies them. Only the solver changes one otherwise, when it exchanges a point that bears no load.

use carom_core::NONE;
use carom_core::manifold::{ConstraintEdge, MAX_POINTS, Manifold, OUTLINE_FEATURE, Point};
use carom_math::{Real, Vec3};

use super::ContactStore;
use crate::tolerances::{SAME_MANIFOLD_COSINE, UNTURNED_COSINE};

/// The feature of an absent point. No real one is likely to have it, and a clash costs only a warm start.
const NO_FEATURE: u32 = NONE - 1;

/// The id of the old manifold that a new patch continues: the candidate whose normal is nearest. It is `NONE` if none
/// is near enough.
#[inline]
pub(crate) fn continued_manifold(contacts: &ContactStore, candidates: impl Iterator<Item = u32>, normal: Vec3) -> u32 {
    let mut best = (SAME_MANIFOLD_COSINE, NONE);
    for id in candidates {
        let alignment = contacts.manifolds[contacts.position(id)].surface.normal.dot(&normal);
        if alignment > best.0 {
            best = (alignment, id);
        }
    }
    best.1
}

/// What the narrow phase gives a manifold: its points, its normal in the second body's frame, and the first shape's
/// rounding radius.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ManifoldGeometry {
    pub(crate) points: ManifoldPoints,
    pub(crate) normal: Vec3,
    pub(crate) radius: Real,
    /// Whether it has four points, all at about the same depth.
    pub(crate) is_level: bool,
}

impl ManifoldGeometry {
    /// Replaces a manifold's geometry. Each point keeps the force of the old point that it continues.
    #[inline(always)]
    pub(crate) fn write_to(&self, manifold: &mut Manifold) {
        self.points.write_to(manifold, self.normal, self.radius);
    }

    /// Replaces the geometry of a manifold that is in the store, unless that is still true, and keeps its edge in line with it.
    #[inline(always)]
    pub(crate) fn rewrite(&self, manifold: &mut Manifold, edge: &mut ConstraintEdge) {
        // Points that the solver has moved out to a load are still true while the same faces lie flat and do not slip.
        let is_kept = self.is_level
            && manifold.features.contains(&OUTLINE_FEATURE)
            && manifold.friction_force.held > 0.0
            && manifold.surface.normal.dot(&self.normal) > UNTURNED_COSINE;
        if !is_kept {
            self.write_to(manifold);
            edge.points = self.points.count() as u8;
        }
    }
}

/// The new points of a manifold.
#[derive(Clone, Copy, Debug)]
pub struct ManifoldPoints {
    points: [Point; MAX_POINTS],
    features: [u32; MAX_POINTS],
    triangles: [u32; MAX_POINTS],
    count: usize,
}

impl Default for ManifoldPoints {
    #[inline(always)]
    fn default() -> Self {
        Self {
            points: [Point::ABSENT; MAX_POINTS],
            features: [NO_FEATURE; MAX_POINTS],
            triangles: [NONE; MAX_POINTS],
            count: 0,
        }
    }
}

impl ManifoldPoints {
    #[inline(always)]
    pub(crate) fn count(&self) -> usize {
        self.count
    }

    pub(crate) fn first(&self) -> Point {
        self.points[0]
    }

    /// Adds a point, with the id of the features that made it and the second shape's triangle or `NONE`. There is room
    /// for [`MAX_POINTS`].
    #[inline(always)]
    pub fn push(&mut self, point: Point, feature: u32, triangle: u32) {
        (self.points[self.count], self.features[self.count], self.triangles[self.count]) = (point, feature, triangle);
        self.count += 1;
    }

    /// Replaces a manifold's points, normal and radius.
    #[inline(always)]
    pub fn write_to(&self, manifold: &mut Manifold, normal: Vec3, radius: Real) {
        if self.features != manifold.features {
            self.transfer_loads(manifold);
        }
        (manifold.surface.normal, manifold.surface.radius) = (normal, radius);
        (manifold.points, manifold.features, manifold.triangles) = (self.points, self.features, self.triangles);
    }

    /// Each old point's force and impulse go to the new point with the same feature, or else to the nearest, so that
    /// the patch keeps its whole load.
    fn transfer_loads(&self, manifold: &mut Manifold) {
        let old = manifold.normal_load;
        (manifold.normal_load.forces, manifold.normal_load.impulses) = ([0.0; MAX_POINTS], [0.0; MAX_POINTS]);
        for index in (0..MAX_POINTS).filter(|&index| old.impulses[index] > 0.0) {
            let successor = self.features[..self.count].iter().position(|&feature| feature == manifold.features[index]);
            let successor = successor.unwrap_or_else(|| {
                let distance = |new: &usize| {
                    (self.points[*new].position - manifold.points[index].position).norm_squared().to_bits()
                };
                (0..self.count).min_by_key(distance).unwrap_or(0)
            });
            manifold.normal_load.forces[successor] += old.forces[index];
            manifold.normal_load.impulses[successor] += old.impulses[index];
        }
    }
}
