//! Carrying a manifold's history over to its new points.

use carom_core::NONE;
use carom_core::manifold::{MAX_POINTS, Manifold, Point};
use carom_math::{Real, Vec3};

use crate::contacts::Contacts;

/// A patch continues an old manifold of its pair if their normals are within 11°.
const SAME_MANIFOLD: Real = 0.98;
/// The feature of an absent point. No real one is likely to have it, and a clash costs only a warm start.
const NO_FEATURE: u32 = NONE - 1;

/// The id of the candidate whose normal is nearest, if any is near enough. Otherwise `NONE`.
#[inline]
pub(crate) fn continued_manifold(contacts: &Contacts, candidates: impl Iterator<Item = u32>, normal: Vec3) -> u32 {
    let mut best = (SAME_MANIFOLD, NONE);
    for id in candidates {
        let alignment = contacts.manifolds[contacts.position(id)].surface.normal.dot(&normal);
        if alignment > best.0 {
            best = (alignment, id);
        }
    }
    best.1
}

/// All that detection gives a manifold.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outline {
    pub(super) corners: Corners,
    pub(super) normal: Vec3,
    pub(super) radius: Real,
}

impl Outline {
    /// Each point keeps the force of the old point that it continues.
    #[inline(always)]
    pub(super) fn write_to(&self, manifold: &mut Manifold) {
        self.corners.write_to(manifold, self.normal, self.radius);
    }
}

/// The new points of a manifold.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Corners {
    points: [Point; MAX_POINTS],
    features: [u32; MAX_POINTS],
    triangles: [u32; MAX_POINTS],
    count: usize,
}

impl Default for Corners {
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

impl Corners {
    #[inline(always)]
    pub(crate) fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, point: Point, feature: u32, triangle: u32) {
        (self.points[self.count], self.features[self.count], self.triangles[self.count]) = (point, feature, triangle);
        self.count += 1;
    }

    #[inline(always)]
    pub(crate) fn write_to(&self, manifold: &mut Manifold, normal: Vec3, radius: Real) {
        if self.features != manifold.features {
            self.inherit_loads(manifold);
        }
        (manifold.surface.normal, manifold.surface.radius) = (normal, radius);
        (manifold.points, manifold.features, manifold.triangles) = (self.points, self.features, self.triangles);
    }

    /// Each old load goes to the new point with its feature, or else to the nearest, so that the patch keeps it all.
    fn inherit_loads(&self, manifold: &mut Manifold) {
        let old = manifold.normal_load;
        (manifold.normal_load.forces, manifold.normal_load.impulses) = ([0.0; MAX_POINTS], [0.0; MAX_POINTS]);
        for index in (0..MAX_POINTS).filter(|&index| old.impulses[index] > 0.0) {
            let heir = self.features[..self.count].iter().position(|&feature| feature == manifold.features[index]);
            let heir = heir.unwrap_or_else(|| {
                let distance = |new: &usize| {
                    (self.points[*new].position - manifold.points[index].position).norm_squared().to_bits()
                };
                (0..self.count).min_by_key(distance).unwrap_or(0)
            });
            manifold.normal_load.forces[heir] += old.forces[index];
            manifold.normal_load.impulses[heir] += old.impulses[index];
        }
    }
}
