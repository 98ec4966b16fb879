//! Contact patches, and manifold reduction: choosing the four points that best support a shape.

use arrayvec::ArrayVec;
use carom_core::NONE;
use carom_core::manifold::MAX_POINTS;
use carom_math::{Frame, Real, Vec3, max, min, sign};

use crate::outlook::Outlook;
use crate::spot::Spot;
use crate::tolerances::{
    AIRBORNE_PENALTY, HANGING_SHARE, LEVEL_DEPTH, MAX_LEVEL_DEPTH, MERGE_DISTANCE, TIE_BREAK_DIRECTION,
};

/// One point of contact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PatchPoint {
    /// The point on the first shape's core: a sphere's centre, a capsule's segment, or any other shape's surface.
    /// [`Patch::position`] gives the point on the surface.
    pub core: Vec3,
    /// The gap along the normal, in metres. It is negative where the shapes overlap.
    pub separation: Real,
    /// The feature id. It stays the same while the same features of the shapes make the point, which lets a solver warm
    /// start.
    pub feature: u32,
    /// The triangle, if one of the shapes is made of them. Otherwise [`NONE`].
    pub triangle: u32,
}

impl PatchPoint {
    /// A point between shapes that have no triangles.
    #[inline(always)]
    pub fn new(core: Vec3, separation: Real, feature: u32) -> Self {
        Self { core, separation, feature, triangle: NONE }
    }
}

/// A point that has yet to join a patch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Candidate {
    pub(crate) normal: Vec3,
    pub(crate) point: PatchPoint,
}

impl Candidate {
    #[inline]
    pub(crate) fn material(&self, materials: &[u32]) -> Option<u32> {
        materials.get(self.point.triangle as usize).copied()
    }
}

/// One to four points of contact that share a normal.
#[derive(Clone, Debug, PartialEq)]
pub struct Patch {
    /// From the second shape to the first, of unit length.
    pub normal: Vec3,
    /// The radius of the first shape if it is a sphere or a capsule, otherwise zero.
    pub radius: Real,
    /// The points.
    pub points: ArrayVec<PatchPoint, MAX_POINTS>,
}

impl Patch {
    /// Where a point lies on the first shape's surface.
    #[inline]
    pub fn position(&self, point: &PatchPoint) -> Vec3 {
        point.core - self.normal * self.radius
    }

    /// The mean of its points, with its normal, in the frame in which the patch's own is placed at `frame`.
    pub fn middle(&self, frame: &Frame) -> Spot {
        let mean = self.points.iter().map(|point| self.position(point)).sum::<Vec3>() / self.points.len() as Real;
        let triangle = self.points.first().map_or(NONE, |point| point.triangle);
        Spot { position: frame.point(mean), normal: frame.vector(self.normal), triangle }
    }

    #[inline(always)]
    pub(crate) fn single(normal: Vec3, radius: Real, point: PatchPoint) -> Self {
        let mut points = ArrayVec::new();
        points.push(point);
        Self { normal, radius, points }
    }

    /// Keeps one of the deepest of `points`, which must not be empty, and those that span the most area with it.
    pub(crate) fn reduced(normal: Vec3, radius: Real, points: &[PatchPoint], size: Real) -> Self {
        let merge_distance = MERGE_DISTANCE * size;
        let apart = |a: &PatchPoint, b: &PatchPoint| (a.core - b.core).norm_squared() > merge_distance * merge_distance;
        let mut patch = Self { normal, radius, points: ArrayVec::new() };
        if points.len() <= MAX_POINTS {
            for point in points {
                match patch.points.iter_mut().find(|kept| !apart(kept, point)) {
                    Some(twin) if point.separation < twin.separation => *twin = *point,
                    Some(_) => {}
                    None => patch.points.push(*point),
                }
            }
            return patch;
        }

        let middle = points.iter().map(|point| point.core).sum::<Vec3>() / points.len() as Real;
        let level =
            LEVEL_DEPTH * best(points, |point| (point.core - middle).norm_squared()).1.sqrt() + Real::MIN_POSITIVE;
        let deepest = -best(points, |point| -point.separation).1;
        let as_deep = deepest + min(level, MAX_LEVEL_DEPTH);
        let (first, _) =
            best(
                points,
                |point| if point.separation <= as_deep { TIE_BREAK_DIRECTION.dot(&point.core) } else { Real::MIN },
            );
        // Prefer a point that bears load to a wider one that hangs in the air. Across a gap it is not yet known which will land.
        let bearing = 2.0 * max(deepest, 0.0) + level;
        let weight = |point: &PatchPoint| level / (level + AIRBORNE_PENALTY * max(point.separation - bearing, 0.0));
        let (second, _) =
            best(points, |point| (point.core - first.core).norm_squared() * weight(point) * weight(point));
        patch.points.push(first);
        if apart(&first, &second) {
            let (left, min_area) =
                (normal.cross(&(second.core - first.core)), merge_distance * (second.core - first.core).norm());
            let widest = |toward: Vec3| {
                // A tilted face brings its far side down next, so the height of a hanging point does not count here.
                let share = |point: &PatchPoint| if point.separation <= as_deep { 1.0 } else { HANGING_SHARE };
                best(points, |point| toward.dot(&(point.core - first.core)) * share(point))
            };
            let [(third, third_area), (fourth, fourth_area)] = [left, -left].map(widest);
            patch.points.push(second);
            if third_area > min_area {
                patch.points.push(third);
            }
            if fourth_area > min_area {
                patch.points.push(fourth);
            }
            if patch.points.len() == 3 {
                patch.widen_triangle(points, min_area);
            }
        }
        patch
    }

    /// A turning shape may bring down a corner that hangs too high to have been chosen. If it would sink deeper than those that
    /// were, it takes the place of the nearest of them but the first.
    pub(crate) fn keep_landing_point(&mut self, points: &[PatchPoint], outlook: &Outlook, graze: Real) {
        let (normal, level) = (self.normal, outlook.rest_distance - self.normal.dot(&outlook.fall));
        let depth = |point: &PatchPoint| level - point.separation - normal.dot(&outlook.at(point.core));
        let (landing, deepest) = best(points, depth);
        if outlook.swing > graze
            && deepest > max(best(&self.points, depth).1, 0.0) + graze
            && self.points.try_push(landing).is_err()
        {
            let distance = |point: &&mut PatchPoint| (point.core - landing.core).norm_squared().to_bits();
            self.points[1..].iter_mut().min_by_key(distance).into_iter().for_each(|nearest| *nearest = landing);
        }
    }

    /// When the longest span is a side and not a diagonal, a fourth corner lies beyond one of the other two sides.
    fn widen_triangle(&mut self, points: &[PatchPoint], min_area: Real) {
        let [a, b, c] = [0, 1, 2].map(|index| self.points[index].core);
        let up = self.normal * sign(self.normal.dot(&(b - a).cross(&(c - a))));
        let (beyond_bc, beyond_ca) = ((c - b).cross(&up), (a - c).cross(&up));
        let (fourth, area) =
            best(points, |point| max(beyond_bc.dot(&(point.core - c)), beyond_ca.dot(&(point.core - c))));
        if area > min_area {
            self.points.push(fourth);
        }
    }
}

/// The first point with the greatest score, and that score.
#[inline(always)]
fn best(points: &[PatchPoint], score: impl Fn(&PatchPoint) -> Real) -> (PatchPoint, Real) {
    let (mut winner, mut greatest) = (0, Real::MIN);
    for (index, point) in points.iter().enumerate() {
        let score = score(point);
        (winner, greatest) = if score > greatest { (index, score) } else { (winner, greatest) };
    }
    (points[winner], greatest)
}
