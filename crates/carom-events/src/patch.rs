//! How contact points and friction anchors are stored: one record of a fixed size for each contact patch (manifold).

use bytemuck::{Pod, Zeroable};
use carom_core::NONE;
use carom_math::{Real, Vec3};

use crate::{ContactPoint, FrictionAnchor};

/// The most points in a record.
pub(crate) const MAX_POINTS: usize = 4;

/// Up to four points that share a normal, and up to two anchors. The numbers mean what [`ContactPoint`]'s do.
///
/// The pipeline writes it with SIMD stores, so it is five rows of eight reals, and even its counts are reals.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct PatchRecord {
    /// The normal that the points share.
    pub normal: [Real; 3],
    /// How many points there are.
    pub point_count: Real,
    /// The size of each point's impulse, and then zeros.
    pub impulses: [Real; MAX_POINTS],
    /// Each point's position and separation.
    pub points: [[Real; 4]; MAX_POINTS],
    /// Each anchor's position and impulse, then 1 if it is there and 0 if not, and padding. A lone anchor is first.
    pub anchors: [[Real; 8]; 2],
}

/// For each point of a patch, each shape's triangle or `NONE`.
pub(crate) type Triangles = [[u32; 2]; MAX_POINTS];

/// The indices that go with a [`PatchRecord`], which holds only reals.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PatchIds {
    pub(crate) materials: [u32; 2],
    /// The index of its [`Triangles`] in the buffer's list, or `NONE` if neither shape has triangles.
    pub(crate) triangles: u32,
}

impl PatchRecord {
    #[inline(always)]
    pub(crate) fn point_count(&self) -> usize {
        (self.point_count as usize).min(MAX_POINTS)
    }

    #[inline(always)]
    pub(crate) fn anchor_count(&self) -> usize {
        self.anchors.iter().take_while(|anchor| anchor[6] > 0.0).count()
    }

    #[inline(always)]
    pub(crate) fn point(&self, index: usize, materials: [u32; 2], triangles: Option<&Triangles>) -> ContactPoint {
        let [x, y, z, separation] = self.points[index];
        let triangles = triangles.map_or([NONE; 2], |all| all[index]);
        let (normal, impulse) = (self.normal, self.impulses[index]);
        ContactPoint { position: [x, y, z], normal, separation, impulse, triangles, materials }
    }

    #[inline(always)]
    pub(crate) fn anchor(&self, index: usize) -> FrictionAnchor {
        let [x, y, z, u, v, w, ..] = self.anchors[index];
        FrictionAnchor { position: [x, y, z], impulse: [u, v, w] }
    }

    #[inline(always)]
    pub(crate) fn normal_impulse(&self) -> Vec3 {
        let [a, b, c, d] = self.impulses;
        Vec3::from(self.normal) * ((a + b) + (c + d))
    }

    /// Appends a point, which must have the patch's normal. The patch must not be full.
    pub(crate) fn push_point(&mut self, point: &ContactPoint) {
        let (index, [x, y, z]) = (self.point_count(), point.position);
        (self.normal, self.impulses[index]) = (point.normal, point.impulse);
        self.points[index] = [x, y, z, point.separation];
        self.point_count += 1.0;
    }

    /// Appends an anchor. The patch must have fewer than two.
    pub(crate) fn push_anchor(&mut self, FrictionAnchor { position: [x, y, z], impulse: [u, v, w] }: FrictionAnchor) {
        self.anchors[self.anchor_count()] = [x, y, z, u, v, w, 1.0, 0.0];
    }
}
