//! Merges the contacts of many triangles or pieces into a few patches. Points join the patch of the deepest point whose
//! normal is close to theirs and whose material is the same.

use carom_core::manifold::SAME_PATCH;
use carom_math::{Real, Vec3};

use crate::outlook::Outlook;
use crate::patch::{Candidate, Patch, PatchPoint};
use crate::path::graze_depth;
use crate::spares::{MAX_SPARE_PATCHES, Spares};

/// The most patches between two shapes. The deepest are kept.
pub const MAX_PATCHES: usize = 16;

/// Spreads numbers over all of a word's bits: 2³² divided by the golden ratio.
pub(crate) const SCATTER: u32 = 0x9E37_79B9;

/// The points found so far for one pair of shapes.
#[derive(Debug, Default)]
pub(crate) struct Clusters {
    candidates: Vec<Candidate>,
    members: Vec<PatchPoint>,
    spares: Spares,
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
        let (graze, end) = (graze_depth(size), patches.len() + MAX_PATCHES);
        let ahead = outlook.filter(|own| !own.is_short_sighted);
        let (travel, rise) = ahead.map_or((Vec3::zeros(), 0.0), |own| (own.travel, own.least_rise(graze)));
        for round in 0..MAX_PATCHES {
            let deeper = |a: &Candidate, b: &Candidate| b.point.separation < a.point.separation;
            let Some(deepest) = self.candidates.iter().reduce(|a, b| if deeper(a, b) { b } else { a }) else { break };
            let (normal, shared) = (deepest.normal, deepest.material(materials));
            self.members.clear();
            self.candidates.retain(|candidate| {
                // One that closes faster along its own normal would not be held by the patch's. But room must be left for walls.
                let joins = candidate.normal.dot(&normal) >= SAME_PATCH
                    && candidate.material(materials) == shared
                    && ((normal - candidate.normal).dot(&travel) <= rise || round >= MAX_PATCHES / 2);
                if joins {
                    self.members.push(candidate.point);
                }
                !joins
            });
            if !self.members.is_empty() {
                let mut patch = Patch::reduced(normal, radius, &self.members, size);
                if self.members.len() > patch.points.len() {
                    outlook.into_iter().for_each(|outlook| patch.keep_landing_point(&self.members, outlook, graze));
                    self.spares.gather(&patch, &self.members, size);
                }
                patches.push(patch);
            }
        }
        let room = MAX_SPARE_PATCHES.min(end - patches.len());
        patches.extend((0..room).map_while(|_| self.spares.take_patch([radius, size], materials)));
        self.spares.0.clear();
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
        self.spares.0.reserve_exact(points);
    }
}
