//! Whether a contact lies on the path of its shapes.
//!
//! A solver holds a contact's plane still for a step, and forbids all the space behind it. Near an edge or a ball, that
//! covers free air. So before a plane is allowed to stop anything, the shapes are followed along their path:
//!
//! - If they clear each other, or only *graze*, there is no contact. That is what removes the seams between flush shapes.
//! - If they hit, the contact is the one that they have at that moment.

use carom_math::{Frame, Real, Vec3, max, min};

use crate::outlook::Outlook;
use crate::patch::PatchPoint;
use crate::tolerances::{
    GRAZE_DEPTHS, MIN_GRAZE_DEPTH, PATH_ARRIVAL, PATH_MAX_DRIFT, PATH_MAX_SAMPLES, PATH_MIN_LENGTH, PATH_OVERRUN,
    PATH_SAME_NORMAL_COS, PATH_SLIDING_COS,
};

/// The depth, in metres, to which shapes of this inner radius may overlap in passing without having hit.
#[inline]
pub fn graze_depth(size: Real) -> Real {
    min(GRAZE_DEPTHS[1] * size, max(GRAZE_DEPTHS[0] * size, MIN_GRAZE_DEPTH))
}

/// What becomes of a contact.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Verdict {
    Keep,
    /// The path clears the obstacle.
    Drop,
    /// The shapes meet once the first has moved by this, with another contact than they have now.
    HitAfter(Vec3),
}

/// Two shapes at one place on their path.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    /// The gap between the surfaces, in metres.
    pub(crate) separation: Real,
    pub(crate) normal: Vec3,
}

/// A contact, and what it takes to look along its path.
pub(crate) struct Approach<'a> {
    pub(crate) outlook: &'a Outlook,
    pub(crate) frame: &'a Frame,
    pub(crate) size: Real,
    pub(crate) normal: Vec3,
    pub(crate) points: &'a [PatchPoint],
}

impl Approach<'_> {
    /// The motion of the point that would go furthest through the plane, if any would reach it.
    #[inline]
    pub(crate) fn path(&self) -> Option<Vec3> {
        let Self { outlook, normal, .. } = *self;
        let (mut least, mut path) = (Real::MAX, Vec3::zeros());
        for point in self.points {
            let own = outlook.at(point.core);
            let gap = point.separation - outlook.rest_distance + own.dot(&normal);
            (least, path) = if gap < least { (gap, own) } else { (least, path) };
        }
        if least < 0.0 && path.dot(&normal) < 0.0 {
            return Some(path);
        }
        // Whether something holds the body up is not known, so gravity counts only where the velocity does not decide.
        let falls_in = least > 0.0 && least + outlook.fall.dot(&normal) < 0.0;
        falls_in.then(|| path + outlook.fall)
    }

    /// A path, made long enough to tell a slow hit from a graze.
    #[inline]
    pub(crate) fn extended(path: Vec3, size: Real) -> Vec3 {
        path * max(PATH_OVERRUN, PATH_MIN_LENGTH * size / (path.norm() + Real::MIN_POSITIVE))
    }

    /// Follows a [`path`](Self::path). `is_face` says whether a normal is that of a flat face of the obstacle.
    pub(crate) fn follow(
        &self,
        path: Vec3,
        mut sample: impl FnMut(&Frame) -> Sample,
        is_face: impl Fn(Vec3) -> bool,
    ) -> Verdict {
        let (graze, rest) = (graze_depth(self.size), self.outlook.rest_distance);
        let start = self.points.iter().fold(Real::MAX, |least, point| min(point.separation, least));
        let path = Self::extended(path, self.size);
        let least_closing = PATH_SLIDING_COS * path.norm();
        if start - rest < -graze || !least_closing.is_finite() || -path.dot(&self.normal) <= least_closing {
            return Verdict::Keep;
        }
        // The gap is a convex function of the distance moved, so Newton's method closes it from below.
        let mut advance = |(mut fraction, mut now): (Real, Sample), target: Real, enough: Real| {
            for _ in 0..PATH_MAX_SAMPLES {
                let closing = -path.dot(&now.normal);
                if now.separation <= enough {
                    break;
                } else if closing <= least_closing || fraction == 1.0 {
                    return Err(now);
                }
                fraction = min(fraction + (now.separation - target) / closing, 1.0);
                now = sample(&Frame { origin: self.frame.origin + path * fraction, ..*self.frame });
            }
            Ok((fraction, now))
        };
        let is_same = |sample: &Sample| sample.normal.dot(&self.normal) > PATH_SAME_NORMAL_COS;
        let now = Sample { separation: start, normal: self.normal };
        let Ok(meeting @ (fraction, met)) = advance((0.0, now), rest, rest + PATH_ARRIVAL * graze) else {
            return Verdict::Drop;
        };
        let is_hit = is_face(met.normal)
            || advance(meeting, rest - 1.25 * graze, rest - graze).map_or_else(|end| is_same(&end), |_| true);
        let sideways = path.cross(&self.normal).norm() * fraction;
        match is_hit {
            false => Verdict::Drop,
            // On the way to a face, the part of the shape that lies over it may change.
            true if is_same(&met) && sideways < PATH_MAX_DRIFT * self.size => Verdict::Keep,
            true => Verdict::HitAfter(path * fraction),
        }
    }
}

impl PatchPoint {
    /// A point that was found with the first shape moved by `shift`, for that shape where it is.
    #[inline]
    pub(crate) fn before(self, shift: Vec3, normal: Vec3) -> Self {
        Self { core: self.core - shift, separation: self.separation - shift.dot(&normal), ..self }
    }
}
