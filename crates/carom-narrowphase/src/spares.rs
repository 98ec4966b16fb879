//! The low points on uneven ground that a patch had no room for.
//!
//! Points in one plane are held by the four that span the most. On uneven ground those may bridge the three that the shape rests on, and it
//! would rock for ever between one choice and the next. So the lowest of the others get patches of their own.

use arrayvec::ArrayVec;
use carom_math::{Real, Vec3, direction, max, min};

use crate::patch::{Candidate, Patch, PatchPoint};
use crate::path::graze_depth;
use crate::tolerances::{SPARE_SPACING, UNEVEN_GRAZES};

/// The most patches of spare points between two shapes.
pub(crate) const MAX_SPARE_PATCHES: usize = 2;

#[derive(Debug, Default)]
pub(crate) struct Spares(pub(crate) Vec<Candidate>);

impl Spares {
    /// Keeps those of a patch's `members` that it lacks and that may bear load, if they are uneven.
    pub(crate) fn gather(&mut self, patch: &Patch, members: &[PatchPoint], size: Real) {
        let graze = graze_depth(size);
        if is_uneven(&patch.points, members, UNEVEN_GRAZES * graze) {
            let reach = max(members.iter().fold(Real::MAX, |least, own| min(own.separation, least)), 0.0) + graze;
            let is_spare =
                |own: &&PatchPoint| own.separation < reach && patch.points.iter().all(|kept| is_apart(own, kept, size));
            self.0.extend(members.iter().filter(is_spare).map(|&point| Candidate { normal: patch.normal, point }));
        }
    }

    /// Takes out a patch of the lowest that share a normal and a material.
    pub(crate) fn take_patch(&mut self, [radius, size]: [Real; 2], materials: &[u32]) -> Option<Patch> {
        let by_height = |a: &Candidate, b: &Candidate| a.point.separation.total_cmp(&b.point.separation);
        let first = self.0.iter().copied().min_by(by_height)?;
        let is_alike =
            |own: &Candidate| own.normal == first.normal && own.material(materials) == first.material(materials);
        let mut points = ArrayVec::new();
        while !points.is_full()
            && let Some(Candidate { point, .. }) = self.0.iter().copied().filter(is_alike).min_by(by_height)
        {
            self.0.retain(|own| !is_alike(own) || is_apart(&own.point, &point, size));
            points.push(point);
        }
        (!points.is_empty()).then_some(Patch { normal: first.normal, radius, points })
    }
}

fn is_apart(a: &PatchPoint, b: &PatchPoint, size: Real) -> bool {
    (a.core - b.core).norm_squared() > (SPARE_SPACING * size) * (SPARE_SPACING * size)
}

/// Whether the gap of one of the `members` is more than `slop` off the plane, or the line, through the gaps of those that were `kept`.
fn is_uneven(kept: &[PatchPoint], members: &[PatchPoint], slop: Real) -> bool {
    let Some((first, rest)) = kept.split_first() else { return false };
    let height =
        |slope: Vec3, point: &PatchPoint| point.separation - first.separation - slope.dot(&(point.core - first.core));
    let (mut slope, mut last) = (Vec3::zeros(), Vec3::zeros());
    for point in rest.iter().take(2) {
        let offset = point.core - first.core;
        let Some((along, length)) = direction(offset - last * last.dot(&offset)) else { break };
        (slope, last) = (slope + along * (height(slope, point) / length), along);
    }
    members.iter().any(|point| height(slope, point).abs() > slop)
}
