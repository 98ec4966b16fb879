//! The contact that two convex solids will have in the coming step.

use carom_geometry::{Convex, Face};
use carom_math::{Frame, Real, Vec3, direction, max, min, sign};

use super::{Cache, ConvexPair, Epa, collide, separation};
use crate::outlook::Outlook;
use crate::patch::Patch;
use crate::path::{Approach, Sample, Verdict, graze_depth};
use crate::tolerances::{EXACT_FACE_COS, SLIVER_AXIS_COS, UNBOUNDED_MARGIN};

/// Appends the patch that the path calls for, if any. Otherwise returns the margin plus how far the first solid may move
/// against the cache's axis before there could be one.
#[inline]
pub(crate) fn collide_ahead(
    pair: &ConvexPair<'_>,
    (margin, outlook): (Real, &Outlook),
    cache: &mut Cache,
    epa: &mut Epa,
    patches: &mut Vec<Patch>,
) -> Real {
    let start = patches.len();
    let (mut gap, mut axis) = (0.0, cache.axis);
    for _ in 0..2 {
        let closing = if outlook.is_short_sighted { 0.0 } else { outlook.closing(axis) };
        gap = collide(
            pair,
            [max(margin, outlook.rest_distance + closing), margin + outlook.range(axis)],
            cache,
            epa,
            patches,
        );
        // The last test's axis is a guess. If the solids close faster along the new one, any direction must be allowed for.
        if patches.len() > start
            || outlook.is_short_sighted
            || gap - outlook.rest_distance >= outlook.closing(cache.axis)
        {
            break;
        }
        axis = Vec3::zeros();
    }
    let Some(patch) = patches.get(start).filter(|patch| !outlook.is_bearing(patch.normal)) else { return gap };

    let approach =
        Approach { outlook, frame: pair.frame, size: pair.size(), normal: patch.normal, points: &patch.points };
    let path = approach.path();
    if path.is_none() && gap >= margin {
        patches.truncate(start);
        return gap;
    } else if let Some(room) = pair.way_past(patch, outlook) {
        patches.truncate(start);
        // Once they have slid past, they lie on each other. So motion in any direction calls for another test.
        cache.axis = Vec3::zeros();
        return margin + min(room, graze_depth(pair.size()));
    }
    let Some(path) = path else { return gap };
    let mut own = *cache;
    let sample = |frame: &Frame| {
        let separation = separation(&ConvexPair { frame, ..*pair }, UNBOUNDED_MARGIN, &mut own, epa);
        Sample { separation, normal: own.axis }
    };
    match approach.follow(path, sample, |normal| face_toward(pair.second, normal, EXACT_FACE_COS).is_some()) {
        Verdict::Keep => {}
        Verdict::Drop => patches.truncate(start),
        Verdict::HitAfter(shift) => {
            patches.truncate(start);
            let frame = &Frame { origin: pair.frame.origin + shift, ..*pair.frame };
            collide_out_of_line(
                &ConvexPair { frame, ..*pair },
                margin + outlook.range(own.axis),
                &mut own,
                epa,
                patches,
            );
            for Patch { normal, points, .. } in &mut patches[start..] {
                points.iter_mut().for_each(|point| *point = point.before(shift, *normal));
            }
        }
    }
    min(gap, margin)
}

#[inline(never)]
fn collide_out_of_line(
    pair: &ConvexPair<'_>,
    margin: Real,
    cache: &mut Cache,
    epa: &mut Epa,
    patches: &mut Vec<Patch>,
) {
    collide(pair, [margin; 2], cache, epa, patches);
}

/// The normal of a solid's flat face that is within a cosine of a direction.
pub(crate) fn face_toward(solid: Convex<'_>, toward: Vec3, cosine: Real) -> Option<Vec3> {
    let mut face = Face::default();
    solid.face(toward, &mut face);
    (face.normal.dot(&toward) > cosine).then_some(face.normal)
}

impl ConvexPair<'_> {
    /// Where two faces share only a sliver along an edge, as a crate and the side of the next floor tile do, the solids can
    /// slide past each other. They then only graze, and this gives the depth that is to spare.
    ///
    /// It holds whichever way they are pushed, so a crate that starts at a seam is not caught on it.
    fn way_past(&self, patch: &Patch, outlook: &Outlook) -> Option<Real> {
        let (graze, [first, rest @ ..]) = (graze_depth(self.size()), &patch.points[..]) else { return None };
        let spans = rest.iter().map(|point| point.core - first.core);
        let longest = spans.clone().max_by_key(|span| span.norm_squared().to_bits())?;
        let (across, _) = direction(patch.normal.cross(&longest))?;
        if spans.fold(0.0, |width, span| max(span.dot(&across).abs(), width)) > 2.0 * graze {
            return None;
        }
        let across = across * sign(across.dot(&(self.frame.point(self.first.centre()) - self.second.centre())));
        let axis = face_toward(self.second, across, SLIVER_AXIS_COS)?;
        let room = self.core_gap_along(axis) - self.rounding() - outlook.rest_distance + graze;
        (room > max(-outlook.travel.dot(&axis), 0.0) + outlook.swing).then_some(room)
    }
}
