//! A convex solid against one triangle of a surface.
//!
//! A triangle may push only in directions in which the whole surface could: along its own normal, or over an edge as
//! far as the neighbour there bends away. That is what lets a body slide across the seams of a flat mesh.

use carom_geometry::{Convex, Surface};
use carom_math::{Frame, Real, Vec3, direction, l1_norm, max, min};

use crate::convex::{Cache, ConvexPair, Hints, NEAREST_FEATURE, Nearest, Points};
use crate::outlook::Outlook;
use crate::patch::PatchPoint;
use crate::path::{Approach, Sample, Verdict, graze_depth};
use crate::tolerances::{
    FLAT_EDGE_SIN, MAX_RISE_GRAZES, PATH_ARRIVAL, SEAM_LANDING_SLOP, SIDEWAYS_COS, SIDEWAYS_DEPTH, TRIANGLE_DEPTH_SLOP,
    TRIANGLE_NORMAL_COS, UNBOUNDED_MARGIN,
};

/// A solid near a surface, in the surface's frame.
#[derive(Clone, Copy)]
pub(crate) struct SurfacePair<'a> {
    pub(crate) solid: Convex<'a>,
    pub(crate) frame: &'a Frame,
    pub(crate) surface: Surface<'a>,
    pub(crate) has_one_material: bool,
    pub(crate) margin: Real,
    pub(crate) outlook: Option<&'a Outlook>,
    /// Each triangle pushes toward the side that this point is on.
    pub(crate) viewpoint: Vec3,
    /// Where the solid's centre last was, before it sank through any triangle.
    pub(crate) earlier: Vec3,
}

impl SurfacePair<'_> {
    /// How far the solid goes toward the triangles that are wanted, and how much further turning and falling may take a point of it.
    #[inline]
    pub(crate) fn ahead(&self) -> (Vec3, Real) {
        let outlook = self.outlook.filter(|outlook| !outlook.is_short_sighted);
        outlook.map_or((Vec3::zeros(), 0.0), |outlook| (outlook.travel, outlook.swing + outlook.fall_length))
    }
}

/// Whether a point is within about `slop` of lying over a triangle, given as its corners and its normal.
#[inline]
pub(crate) fn is_over(&[a, b, c, normal]: &[Vec3; 4], point: Vec3, slop: Real) -> bool {
    [(a, b), (b, c), (c, a)].iter().all(|(from, to)| {
        let outward = (to - from).cross(&normal);
        outward.dot(&(point - from)) <= slop * l1_norm(outward)
    })
}

/// Calls `found` with the normal and each point of contact. Says whether the solid has gone through the plane. `hints`
/// come with the number by which they know the triangle.
#[inline]
pub(crate) fn collide(
    pair: &SurfacePair<'_>,
    index: u32,
    hints: (u32, &mut Hints),
    mut found: impl FnMut(Vec3, PatchPoint),
) -> bool {
    let [a, b, c] = pair.surface.corners(index);
    let across = (b - a).cross(&(c - a));
    let [is_behind, was_behind] = [pair.viewpoint, pair.earlier].map(|point| across.dot(&(point - a)) < 0.0);
    if is_behind && pair.surface.is_one_sided() {
        return !was_behind;
    }
    if let Some((normal, _)) = direction(across).filter(|_| !is_behind || !is_shielded(pair, index, [a, b, c], across))
    {
        let corners = &if is_behind { [a, c, b, -normal] } else { [a, b, c, normal] };
        let mut points = Points::new();
        let normal = Side { pair, index, corners, is_back: is_behind }.collide(hints, &mut points);
        points.iter().for_each(|&point| found(normal, PatchPoint { triangle: index, ..point }));
    }
    is_behind != was_behind && !pair.surface.is_one_sided()
}

/// Whether the solid is behind a triangle only because it is round a ridge from it, in front of a neighbour.
#[inline]
fn is_shielded(pair: &SurfacePair<'_>, index: u32, corners: [Vec3; 3], across: Vec3) -> bool {
    (0..3).any(|edge| {
        let (from, along) = (corners[edge], corners[(edge + 1) % 3] - corners[edge]);
        let offset = pair.viewpoint - from;
        let is_in_front = |far: Vec3| (far - from).cross(&along).dot(&offset) > 0.0 && across.dot(&(far - from)) < 0.0;
        pair.surface.across(index, edge).is_some_and(is_in_front)
    })
}

/// The side of a triangle that faces the solid.
struct Side<'a> {
    pair: &'a SurfacePair<'a>,
    index: u32,
    /// Counter-clockwise as the solid sees them, and then the normal.
    corners: &'a [Vec3; 4],
    is_back: bool,
}

impl Side<'_> {
    #[inline(always)]
    fn convex<'a>(&'a self, frame: &'a Frame) -> ConvexPair<'a> {
        ConvexPair { first: self.pair.solid, second: Convex::Triangle(self.corners), frame }
    }

    /// The solid's lowest point over the plane, and a cache from which to search for a nearer one.
    #[inline(always)]
    fn lowest(&self, frame: &Frame) -> (Nearest, Cache) {
        let (solid, &[a, .., normal]) = (self.pair.solid, self.corners);
        let (core, number) = solid.support_in(frame, -normal);
        let separation = normal.dot(&(core - a)) - solid.rounding();
        (Nearest { normal, separation, core }, Cache::for_triangle(normal, number))
    }

    /// Whether the solid's lowest point lies over the triangle, and so is its nearest.
    #[inline]
    fn is_under(&self, frame: &Frame, lowest: &Nearest) -> bool {
        let gap = lowest.separation + self.pair.solid.rounding();
        is_over(
            self.corners,
            lowest.core,
            if self.convex(frame).may_be_sideways(gap) { SIDEWAYS_DEPTH * gap } else { 0.0 },
        )
    }

    #[inline(always)]
    fn search(&self, frame: &Frame, lowest: &Nearest, margin: Real, cache: &mut Cache) -> Nearest {
        self.convex(frame).nearest_to_triangle(margin, lowest.separation + self.pair.solid.rounding(), cache)
    }

    /// The lowest and the nearest point with the solid further along its path. `cache` has the last search's simplex, and is given this one's.
    fn further_on(&self, frame: &Frame, cache: &mut Cache) -> [Nearest; 2] {
        let (lowest, fresh) = self.lowest(frame);
        if self.is_under(frame, &lowest) {
            *cache = fresh;
            return [lowest; 2];
        }
        cache.axis = fresh.axis;
        [lowest, self.search(frame, &lowest, UNBOUNDED_MARGIN, cache)]
    }

    /// Fills `points`, and returns their normal.
    #[inline]
    fn collide(&self, (part, hints): (u32, &mut Hints), points: &mut Points) -> Vec3 {
        let (&SurfacePair { frame, margin, outlook, .. }, normal) = (self.pair, self.corners[3]);
        let ((travel, swing), (lowest, mut cache)) = (self.pair.ahead(), self.lowest(frame));
        let rest_distance = outlook.map_or(0.0, |outlook| outlook.rest_distance);
        if lowest.separation >= max(margin, rest_distance + swing - travel.dot(&normal)) {
            return normal;
        }
        let ahead = outlook.filter(|outlook| !outlook.is_short_sighted);
        let (mut nearest, is_searched) = (lowest, !self.is_under(frame, &lowest));
        if is_searched {
            hints.recall(part, &mut cache);
            nearest = self.search(
                frame,
                &lowest,
                max(margin, ahead.map_or(0.0, |own| rest_distance + own.reach())),
                &mut cache,
            );
        }
        if nearest.separation >= margin
            && ahead.is_none_or(|own| nearest.separation - rest_distance >= own.closing(nearest.normal))
        {
            return normal;
        }
        if is_searched {
            hints.note(part, &cache);
        }
        let Some(outlook) = outlook else { return self.points(frame, &nearest, &cache, margin, points) };
        let range = margin + outlook.range(normal);
        let normal = match self.judge(outlook, &lowest, &nearest, cache) {
            Verdict::Keep => {
                let normal = self.points(frame, &nearest, &cache, max(range, nearest.separation), points);
                if points.is_empty() && !outlook.is_bearing(normal) {
                    points.extend(self.landing_on_a_seam(&lowest, &nearest));
                }
                normal
            }
            Verdict::Drop => {
                points.extend(self.corner_swinging_in(outlook));
                normal
            }
            Verdict::HitAfter(shift) => {
                let frame = &Frame { origin: frame.origin + shift, ..*frame };
                let [lowest, nearest] = self.further_on(frame, &mut cache);
                let normal = self.points(frame, &nearest, &cache, range, points);
                if points.is_empty() {
                    points.extend(self.landing_on_a_seam(&lowest, &nearest));
                }
                points.iter_mut().for_each(|point| *point = point.before(shift, normal));
                normal
            }
        };
        if points.is_empty() {
            points.extend(self.rising_ahead(outlook, &lowest));
        }
        normal
    }

    /// A path is followed only so exactly, so each of two triangles may find that a solid lands just over the other. Its lowest point
    /// then serves, if that is as near to the plane as the solid is to the triangle.
    fn landing_on_a_seam(&self, lowest: &Nearest, nearest: &Nearest) -> Option<PatchPoint> {
        let size = self.pair.solid.inner_radius();
        let is_as_near = nearest.separation - lowest.separation < 2.0 * PATH_ARRIVAL * graze_depth(size);
        (is_as_near && is_over(self.corners, lowest.core, SEAM_LANDING_SLOP * size))
            .then(|| PatchPoint::new(lowest.core, lowest.separation, NEAREST_FEATURE))
    }

    /// A path leaves out turning, which may bring the far end of a solid down on a triangle that the rest of it misses.
    #[inline]
    fn corner_swinging_in(&self, outlook: &Outlook) -> Option<PatchPoint> {
        let (&SurfacePair { solid, frame, .. }, &[a, .., normal]) = (self.pair, self.corners);
        let graze = graze_depth(solid.inner_radius());
        if outlook.swing < graze || outlook.is_short_sighted {
            return None;
        }
        let (core, _) = solid.support_in(frame, outlook.turned_back(-normal));
        let (separation, path) = (normal.dot(&(core - a)) - solid.rounding(), outlook.at(core) + outlook.fall);
        let (gap, closing) = (max(separation - outlook.rest_distance, 0.0), -normal.dot(&path));
        let lands = separation > -graze && closing > gap && is_over(self.corners, core + path * (gap / closing), graze);
        lands.then(|| PatchPoint::new(core, separation, NEAREST_FEATURE))
    }

    /// On a smooth, hollow surface the next triangle rises by less than a graze in a step. A ball that ran into it unopposed would be
    /// lifted out afterwards at no cost to its speed, and so would climb ever higher.
    #[inline]
    fn rising_ahead(&self, outlook: &Outlook, lowest: &Nearest) -> Option<PatchPoint> {
        let (graze, gap) = (graze_depth(self.pair.solid.inner_radius()), lowest.separation - outlook.rest_distance);
        let closing = -lowest.normal.dot(&outlook.travel);
        let is_over = |share: Real| is_over(self.corners, lowest.core + outlook.travel * share, graze);
        let lands = !outlook.is_short_sighted
            && gap > -graze
            && closing > max(gap, 0.0) + outlook.least_rise(graze)
            && (closing - gap < MAX_RISE_GRAZES * graze && is_over(1.0) || gap > 0.0 && is_over(gap / closing));
        // The solid does not reach the triangle yet, so it cannot overlap it.
        lands.then(|| PatchPoint::new(lowest.core, max(lowest.separation, outlook.rest_distance), NEAREST_FEATURE))
    }

    fn judge(&self, outlook: &Outlook, lowest: &Nearest, nearest: &Nearest, mut cache: Cache) -> Verdict {
        let (&SurfacePair { solid, frame, margin, .. }, face) = (self.pair, self.corners[3]);
        let (size, normal) = (solid.inner_radius(), nearest.normal);
        let (is_face, graze) = (|normal: Vec3| normal.dot(&face) > TRIANGLE_NORMAL_COS, graze_depth(size));
        let is_near = nearest.separation < margin;
        if is_near && outlook.is_bearing(normal)
            || is_face(normal) && nearest.separation < outlook.rest_distance + graze
        {
            return Verdict::Keep;
        }
        let point = [PatchPoint::new(nearest.core, nearest.separation, 0)];
        let approach = Approach { outlook, frame, size, normal, points: &point };
        let path = approach.path();
        // A solid that stays above the plane cannot hit an edge. That is nearly every edge near a body on a floor.
        let ahead = Approach::extended(path.unwrap_or(outlook.travel), size);
        let stays_above = lowest.separation - outlook.rest_distance + min(ahead.dot(&face), 0.0) > -graze;
        let Some(path) = path else {
            let is_seam = stays_above && normal.dot(&face) < SIDEWAYS_COS;
            let may_swing_in = nearest.separation - outlook.rest_distance < outlook.swing - outlook.travel.dot(&normal);
            return if (is_near || may_swing_in) && !is_seam { Verdict::Keep } else { Verdict::Drop };
        };
        if stays_above && !is_face(normal) {
            return Verdict::Drop;
        }
        let sample = |frame: &Frame| {
            let [_, Nearest { separation, normal, .. }] = self.further_on(frame, &mut cache);
            Sample { separation, normal }
        };
        approach.follow(path, sample, is_face)
    }

    /// Fills `points` with those around the nearest, and returns their normal.
    fn points(&self, frame: &Frame, nearest: &Nearest, cache: &Cache, margin: Real, points: &mut Points) -> Vec3 {
        let (convex, normal) = (self.convex(frame), self.corners[3]);
        let cosine = nearest.normal.dot(&normal);
        let is_from_behind = cosine < -SIDEWAYS_COS;
        let may_push = cosine > -FLAT_EDGE_SIN || is_from_behind && !self.pair.surface.is_one_sided();
        if cosine > TRIANGLE_NORMAL_COS || may_push && self.is_allowed(nearest.normal, cache.second_vertices()) {
            return convex.points_around(nearest, margin, points);
        } else if is_from_behind {
            return normal;
        }
        convex.clip_to_second(normal, margin, points);
        // A part that reaches round the edge and under the surface is not inside it.
        let deepest_possible = nearest.separation - self.pair.margin - TRIANGLE_DEPTH_SLOP * convex.size();
        points.retain(|point| point.separation >= deepest_possible);
        normal
    }

    /// The internal-edge test: whether no neighbouring triangle rises into the normal `push`, at the edge or corner made by
    /// the vertices whose bits are in `touched`.
    fn is_allowed(&self, push: Vec3, touched: u8) -> bool {
        let corners = self.corners;
        let clear_of = |edge: usize| {
            let ends = (1 << edge) | (1 << ((edge + 1) % 3));
            let (from, along) = (corners[edge], corners[(edge + 1) % 3] - corners[edge]);
            // With all three vertices in play it is not known which edge is touched, so each must be clear.
            let elsewhere = touched != 0b111 && touched & !ends != 0;
            elsewhere
                || self.pair.surface.across(self.index, if self.is_back { 2 - edge } else { edge }).is_none_or(|far| {
                    let away = along.cross(&(far - from)).cross(&along);
                    direction(away).is_none_or(|(away, _)| push.dot(&away) <= FLAT_EDGE_SIN)
                })
        };
        (0..3).all(clear_of)
    }
}
