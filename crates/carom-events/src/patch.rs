//! How points and anchors are stored: a patch at a time, in records of one size.

use bytemuck::{Pod, Zeroable};
use carom_core::NONE;
use carom_math::{Real, Vec3};

use crate::{ContactPoint, FrictionAnchor};

/// The most points in a record.
pub(crate) const POINTS: usize = 4;

/// Up to four points that share a normal, and up to two anchors. It is for a writer that works in SIMD lanes, which
/// is why it is five rows of eight reals, counts included. The numbers mean what [`ContactPoint`]'s do.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct PatchRecord {
    /// Of all the points.
    pub normal: [Real; 3],
    /// How many points there are.
    pub point_count: Real,
    /// The size of each point's impulse, and then zeros.
    pub impulses: [Real; POINTS],
    /// Each point's position and separation.
    pub points: [[Real; 4]; POINTS],
    /// Each anchor's position and impulse, then 1 if it is there and 0 if not, and a spare. The first fills first.
    pub anchors: [[Real; 8]; 2],
}

/// For each point of a patch, each shape's triangle or `NONE`.
pub(crate) type Triangles = [[u32; 2]; POINTS];

/// The whole numbers of a patch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PatchLabel {
    pub(crate) materials: [u32; 2],
    /// Where its [`Triangles`] are, or `NONE`.
    pub(crate) triangles: u32,
}

impl PatchRecord {
    #[inline(always)]
    pub(crate) fn point_count(&self) -> usize {
        (self.point_count as usize).min(POINTS)
    }

    #[inline(always)]
    pub(crate) fn anchor_count(&self) -> usize {
        self.anchors.iter().take_while(|anchor| anchor[6] > 0.0).count()
    }

    #[inline(always)]
    pub(crate) fn point(&self, number: usize, materials: [u32; 2], triangles: Option<&Triangles>) -> ContactPoint {
        let [x, y, z, separation] = self.points[number];
        let triangles = triangles.map_or([NONE; 2], |all| all[number]);
        let (normal, impulse) = (self.normal, self.impulses[number]);
        ContactPoint { position: [x, y, z], normal, separation, impulse, triangles, materials }
    }

    #[inline(always)]
    pub(crate) fn anchor(&self, number: usize) -> FrictionAnchor {
        let [x, y, z, u, v, w, ..] = self.anchors[number];
        FrictionAnchor { position: [x, y, z], impulse: [u, v, w] }
    }

    #[inline(always)]
    pub(crate) fn normal_impulse(&self) -> Vec3 {
        let [a, b, c, d] = self.impulses;
        Vec3::from(self.normal) * ((a + b) + (c + d))
    }

    /// The point must share the normal, and there must be room.
    pub(crate) fn push_point(&mut self, point: &ContactPoint) {
        let (number, [x, y, z]) = (self.point_count(), point.position);
        (self.normal, self.impulses[number]) = (point.normal, point.impulse);
        self.points[number] = [x, y, z, point.separation];
        self.point_count += 1.0;
    }

    /// There must be room.
    pub(crate) fn push_anchor(&mut self, FrictionAnchor { position: [x, y, z], impulse: [u, v, w] }: FrictionAnchor) {
        self.anchors[self.anchor_count()] = [x, y, z, u, v, w, 1.0, 0.0];
    }
}
