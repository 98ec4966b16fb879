//! From a normal to points: the *incident* face of one solid is clipped to the outline of the *reference* face of the
//! other, as both are seen along the normal (Sutherland and Hodgman).

use arrayvec::ArrayVec;
use carom_geometry::{Convex, Face, MAX_FACE_CORNERS};
use carom_math::{Real, Vec3, l1_norm, max, min};

use super::{ConvexPair, NEAREST_FEATURE, Nearest, Points};
use crate::patch::{Patch, PatchPoint};
use crate::tolerances::{
    CLIP_DEPTH_SLOP, CLIP_SLOP, FACE_NORMAL_COS, MIN_REFERENCE_COS, REFERENCE_FACE_BIAS, SIDE_BY_SIDE_COS_SQUARED,
    SIDE_BY_SIDE_OFFSET, SLANTED_CLIP_SLOP, SMALLER_THAN_DISC,
};

/// Marks the edges of the reference face in a feature id.
const REFERENCE_EDGE: u8 = 0x80;

/// A corner of the clipped face, named by the edges that meet at it.
#[derive(Clone, Copy)]
struct Corner {
    position: Vec3,
    edge_in: u8,
    edge_out: u8,
}

type Polygon = ArrayVec<Corner, { 2 * MAX_FACE_CORNERS }>;

impl ConvexPair<'_> {
    /// Fills `points`, with at least one, and returns their normal.
    pub(crate) fn points_around(&self, nearest: &Nearest, margin: Real, points: &mut Points) -> Vec3 {
        let normal = self.clip(nearest.normal, margin, true, points);
        if points.is_empty() {
            points.push(PatchPoint::new(nearest.core, nearest.separation, NEAREST_FEATURE));
            return nearest.normal;
        }
        if !self.reaches(points, nearest.separation) {
            points.push(PatchPoint::new(nearest.core, nearest.separation, NEAREST_FEATURE));
        }
        normal
    }

    /// The patch along an axis with this gap, if the faces that meet along it really are the nearest parts.
    pub(super) fn patch_along(&self, axis: Vec3, gap: Real, margin: Real) -> Option<Patch> {
        let mut points = Points::new();
        let normal = self.clip(axis, margin, true, &mut points);
        self.reaches(&points, gap).then(|| Patch::reduced(normal, self.first.rounding(), &points, self.size()))
    }

    /// Fills `points` with the part of the first solid that lies over the second's face with this normal.
    pub(crate) fn clip_to_second(&self, normal: Vec3, margin: Real, points: &mut Points) {
        self.clip(normal, margin, false, points);
    }

    /// Whether one of the points is about as deep as the true `gap`.
    #[inline]
    fn reaches(&self, points: &[PatchPoint], gap: Real) -> bool {
        let enough = gap + CLIP_DEPTH_SLOP * self.size();
        points.iter().any(|point| point.separation <= enough)
    }

    /// Fills `points` with the clipped corners that are within the margin, and returns their normal.
    fn clip(&self, axis: Vec3, margin: Real, first_may_be_reference: bool, points: &mut Points) -> Vec3 {
        let (mut first, mut second) = (Face::default(), Face::default());
        self.first.face(-self.frame.local_vector(axis), &mut first);
        self.second.face(axis, &mut second);
        first.corners.iter_mut().for_each(|corner| *corner = self.frame.point(*corner));
        first.normal = self.frame.vector(first.normal);

        let (first_facing, second_facing) = (-axis.dot(&first.normal), axis.dot(&second.normal));
        // A disc has its whole rim only as the reference, so it takes that part from a smaller face that lies flat on it.
        // A triangle is only a part of a surface, whose normal must stand.
        let is_disc_under = |disc: &Face, other: &Face| {
            let span = || (other.corners[0] - other.corners[other.corners.len() / 2]).norm();
            disc.disc_radius > 0.0
                && min(first_facing, second_facing) > FACE_NORMAL_COS
                && span() < 2.0 * SMALLER_THAN_DISC * disc.disc_radius
        };
        let first_is_reference = first_may_be_reference
            && (is_disc_under(&first, &second) && !matches!(self.second, Convex::Triangle(_))
                || first_facing > second_facing + REFERENCE_FACE_BIAS && !is_disc_under(&second, &first));
        let (reference, incident, facing, side) = if first_is_reference {
            (&first, &second, first_facing, -1.0)
        } else {
            (&second, &first, second_facing, 1.0)
        };
        if facing < MIN_REFERENCE_COS {
            if let ([a, b], [c, d]) = (&first.corners[..], &second.corners[..]) {
                self.side_by_side([*a, *b], [*c, *d], axis, margin, points);
            }
            return axis;
        }

        let (up, height_scale) =
            if facing > FACE_NORMAL_COS { (reference.normal, 1.0) } else { (axis * side, 1.0 / facing) };
        let faces = (u32::from(first_is_reference) << 31) | ((first.id & 0xFF) << 23) | ((second.id & 0x7F) << 16);
        let (rounding, origin) = (self.rounding(), reference.corners[0]);
        let height = |position: Vec3| reference.normal.dot(&(position - origin)) * height_scale;
        let mut keep = |corner: &Corner| {
            let height = height(corner.position);
            // The last place is left for the nearest point.
            if height - rounding < margin && points.remaining_capacity() > 1 {
                let core = if first_is_reference { corner.position - up * height } else { corner.position };
                let feature = faces | (u32::from(corner.edge_in) << 8) | u32::from(corner.edge_out);
                points.push(PatchPoint::new(core, height - rounding, feature));
            }
        };
        let slop = if facing > FACE_NORMAL_COS { CLIP_SLOP } else { SLANTED_CLIP_SLOP } * self.size();
        if reference.disc_radius == 0.0 {
            if incident.disc_radius > 0.0 && up.dot(&incident.normal).abs() > MIN_REFERENCE_COS {
                clip_disc_to_polygon(incident, reference, up, slop, keep);
            } else {
                clip_to_polygon(incident, reference, up, slop, keep);
            }
        } else {
            let centre = disc_centre(reference);
            if !clip_to_disc(
                incident,
                |position| position - up * height(position) - centre,
                reference.disc_radius + slop,
                &mut keep,
            ) {
                // Between the places where the incident face crosses the rim, the rim's own points are the contacts.
                clip_to_polygon(incident, reference, up, slop, |corner| {
                    if corner.edge_in.min(corner.edge_out) >= REFERENCE_EDGE {
                        keep(corner);
                    }
                });
            }
        }
        up * side
    }

    /// The two ends of the interval along which nearly parallel segments face each other.
    fn side_by_side(&self, [a, b]: [Vec3; 2], [c, d]: [Vec3; 2], normal: Vec3, margin: Real, points: &mut Points) {
        let (first, second) = (b - a, d - c);
        let (shared, second_squared) = (first.dot(&second), second.dot(&second));
        if shared * shared <= SIDE_BY_SIDE_COS_SQUARED * first.dot(&first) * second_squared {
            return;
        }
        // Points face each other along the normal, which may be square to only one of the two. End to end, none do.
        let across = second - normal * normal.dot(&second);
        let (shared, own) = (first.dot(&across), second.dot(&across));
        if own <= 0.5 * second_squared {
            return;
        }
        let (at_c, at_d) = ((c - a).dot(&across) / shared, (d - a).dot(&across) / shared);
        let (from, to) = (max(min(at_c, at_d), 0.0), min(max(at_c, at_d), 1.0));
        if from >= to {
            return;
        }
        let is_curved = [self.first, self.second].iter().all(|own| own.properties().has_curved_core);
        let max_aside = if is_curved { SIDE_BY_SIDE_OFFSET * self.size() } else { Real::MAX };
        for (feature, fraction) in [(0, from), (1, to)] {
            let core = a + first * fraction;
            let opposite = c + second * ((core - c).dot(&across) / own);
            let (separation, aside) =
                (normal.dot(&(core - opposite)) - self.rounding(), normal.cross(&(core - opposite)).norm());
            if separation < margin && aside <= max_aside {
                points.push(PatchPoint::new(core, separation, feature));
            }
        }
    }
}

#[inline]
fn disc_centre(disc: &Face) -> Vec3 {
    (disc.corners[0] + disc.corners[4]) * 0.5
}

/// As [`clip_to_polygon`], but the polygon's edges end at the rim itself. The octagon turns as the disc tilts, so a disc that rested on
/// its sides would find its support moved in each step, and would rock for ever.
#[inline(never)]
fn clip_disc_to_polygon(disc: &Face, polygon: &Face, up: Vec3, slop: Real, mut visit: impl FnMut(&Corner)) {
    clip_to_polygon(disc, polygon, up, slop, |corner| {
        if corner.edge_in.max(corner.edge_out) < REFERENCE_EDGE {
            visit(corner);
        }
    });
    let (centre, rise) = (disc_centre(disc), up / up.dot(&disc.normal));
    let project = |position: Vec3| position - centre - rise * disc.normal.dot(&(position - centre));
    clip_to_disc(polygon, project, disc.disc_radius, |corner| {
        visit(&Corner { position: centre + project(corner.position), ..*corner })
    });
}

/// Visits the corners of `incident` that lie over a disc, and the points where its edges cross the rim. `project` gives a
/// point as it is seen from the disc's centre, in its plane. Says whether every corner was over the disc.
fn clip_to_disc(incident: &Face, project: impl Fn(Vec3) -> Vec3, radius: Real, mut visit: impl FnMut(&Corner)) -> bool {
    let (count, mut all_over) = (incident.corners.len(), true);
    for (edge, &from) in (0..).zip(&incident.corners) {
        let (to, start) = (incident.corners[(usize::from(edge) + 1) % count], project(from));
        let beyond = start.norm_squared() - radius * radius;
        if beyond <= 0.0 {
            visit(&Corner { position: from, edge_in: edge, edge_out: edge });
        }
        all_over &= beyond <= 0.0;
        // The crossings are found from the edge's nearest point, since the usual formula for the roots would lose a coin's to
        // rounding on the edge of a floor. A segment's way back is the same edge again.
        let along = project(to) - start;
        let nearest = -start.dot(&along) / along.norm_squared();
        let inside = radius * radius - (start + along * nearest).norm_squared();
        if inside > 0.0 && (count > 2 || edge == 0) {
            for (root, edge_in, edge_out) in [(-1.0, REFERENCE_EDGE, edge), (1.0, edge, REFERENCE_EDGE)] {
                let fraction = nearest + root * (inside / along.norm_squared()).sqrt();
                if fraction > 0.0 && fraction < 1.0 {
                    visit(&Corner { position: from + (to - from) * fraction, edge_in, edge_out });
                }
            }
        }
    }
    all_over
}

/// Visits the corners of the part of `incident` that lies over `reference`, seen along `up`.
#[inline(always)]
fn clip_to_polygon(incident: &Face, reference: &Face, up: Vec3, slop: Real, visit: impl FnMut(&Corner)) {
    let (mut one, mut other) = (Polygon::new(), Polygon::new());
    let (mut polygon, mut next) = (&mut one, &mut other);
    let mut edge_in = incident.corners.len() as u8 - 1;
    for (edge_out, &position) in (0..).zip(&incident.corners) {
        polygon.push(Corner { position, edge_in, edge_out });
        edge_in = edge_out;
    }
    // A point or a segment has no edge from its last corner back to its first.
    let closed = polygon.len() > 2;

    let mut from = reference.corners[reference.corners.len() - 1];
    for (edge, &to) in (REFERENCE_EDGE..).zip(&reference.corners) {
        let outward = (to - from).cross(&up);
        let allowance = slop * l1_norm(outward);
        let outside = |corner: &Corner| outward.dot(&(corner.position - to));
        from = to;
        if polygon.iter().all(|corner| outside(corner) <= allowance) {
            continue;
        }
        next.clear();
        let mut previous = polygon[if closed { polygon.len() - 1 } else { 0 }];
        let mut before = outside(&previous);
        for corner in polygon.iter() {
            let now = outside(corner);
            // Rounding could make a thin outline cross a line more than twice, so the room is checked.
            if (before > allowance) != (now > allowance) {
                let fraction = min(max(before / (before - now), 0.0), 1.0);
                let position = previous.position + (corner.position - previous.position) * fraction;
                let (edge_in, edge_out) = if now > allowance { (corner.edge_in, edge) } else { (edge, corner.edge_in) };
                let _ = next.try_push(Corner { position, edge_in, edge_out });
            }
            if now <= allowance {
                let _ = next.try_push(*corner);
            }
            (previous, before) = (*corner, now);
        }
        std::mem::swap(&mut polygon, &mut next);
    }
    polygon.iter().for_each(visit);
}
