//! Merges the contacts of many triangles or pieces into a few patches. Points join the patch of the deepest point whose
//! normal is close to theirs and whose material is the same.

use carom_core::manifold::SAME_PATCH;
use carom_math::{Real, Vec3};

use crate::outlook::Outlook;
use crate::patch::{Patch, PatchPoint};
use crate::path::graze_depth;

/// The most patches between two shapes. The deepest are kept.
pub const MAX_PATCHES: usize = 16;

/// Spreads part numbers over a feature id's bits: 2³² divided by the golden ratio.
const SCATTER: u32 = 0x9E37_79B9;

#[derive(Clone, Copy, Debug)]
struct Candidate {
    normal: Vec3,
    point: PatchPoint,
}

/// The points found so far for one pair of shapes.
#[derive(Debug, Default)]
pub(crate) struct Clusters {
    candidates: Vec<Candidate>,
    members: Vec<PatchPoint>,
}

impl Clusters {
    /// Adds a point of one `part` of the pair, keeping its feature id apart from those of other parts.
    #[inline]
    pub(crate) fn add(&mut self, normal: Vec3, point: PatchPoint, part: u32) {
        let feature = point.feature.wrapping_add(part.wrapping_add(1).wrapping_mul(SCATTER));
        self.candidates.push(Candidate { normal, point: PatchPoint { feature, ..point } });
    }

    /// Turns all the points into patches, each about the normal of its deepest point.
    pub(crate) fn drain_into(
        &mut self,
        [radius, size]: [Real; 2],
        materials: &[u32],
        outlook: Option<&Outlook>,
        patches: &mut Vec<Patch>,
    ) {
        let material = |candidate: &Candidate| materials.get(candidate.point.triangle as usize);
        for _ in 0..MAX_PATCHES {
            let deeper = |a: &Candidate, b: &Candidate| b.point.separation < a.point.separation;
            let Some(deepest) = self.candidates.iter().reduce(|a, b| if deeper(a, b) { b } else { a }) else { break };
            let (normal, shared) = (deepest.normal, material(deepest));
            self.members.clear();
            self.candidates.retain(|candidate| {
                let joins = candidate.normal.dot(&normal) >= SAME_PATCH && material(candidate) == shared;
                if joins {
                    self.members.push(candidate.point);
                }
                !joins
            });
            if !self.members.is_empty() {
                let mut patch = Patch::reduced(normal, radius, &self.members, size);
                if let Some(outlook) = outlook.filter(|_| self.members.len() > patch.points.len()) {
                    patch.keep_landing_point(&self.members, outlook, graze_depth(size));
                }
                patches.push(patch);
            }
        }
        self.candidates.clear();
    }

    pub(crate) fn len(&self) -> usize {
        self.candidates.len()
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.candidates.truncate(len);
    }

    pub(crate) fn capacity(&self) -> usize {
        self.candidates.capacity()
    }

    pub(crate) fn reserve(&mut self, points: usize) {
        self.members.clear();
        self.candidates.reserve_exact(points);
        self.members.reserve_exact(points);
    }
}
