//! Whether a piece stands out from the solid by more than the tolerance.
//!
//! The piece's surface is searched by branch and bound on its distance from the solid, which misses nothing there.
//! A hollow that is wholly inside the piece shows by the witnesses in it.

use std::collections::{BTreeSet, VecDeque};

use super::piece::Piece;
use super::plane::Plane;
use super::samples::Sample;
use crate::mesh::interior::{Interior, REACH, tree_of};
use crate::mesh::tree::TriangleTree;
use crate::mesh::triangle::{Corners, Point, area, area_vector, bounds_of, distance_to_triangle, longest_edge_first};

/// A point that stands out by this share of the tolerance fails a piece. The margin lets the search end.
const FAILING: f64 = 0.97;
/// How many of a piece's largest triangles are probed before the full search. Those are the ones that span hollows.
const PROBED_TRIANGLES: usize = 12;
/// A triangle that is narrower than this has no reliable plane.
const SLIVER: f64 = 1e-5;

/// A point of a piece that is too far from the solid.
#[derive(Clone, Copy)]
pub(super) struct Concavity {
    pub(super) point: Point,
    /// Its distance from the solid.
    pub(super) depth: f64,
}

pub(super) struct Gauge<'a> {
    pub(super) interior: &'a Interior,
    pub(super) tolerance: f64,
    witnesses: Vec<Point>,
    witness_tree: Option<TriangleTree>,
    work_limit: u64,
}

impl<'a> Gauge<'a> {
    pub(super) fn new(interior: &'a Interior, samples: &[Sample], tolerance: f64) -> Self {
        let witnesses = Vec::from_iter(samples.iter().filter_map(|sample| sample.witness));
        let witness_tree = (!witnesses.is_empty()).then(|| tree_of(witnesses.iter().map(|point| bounds_of([point]))));
        Self { interior, tolerance, witnesses, witness_tree, work_limit: 0 }
    }

    /// Allows this much more work, from now.
    pub(super) fn allow_work(&mut self, work: u64) {
        self.work_limit = self.interior.work() + work;
    }

    pub(super) fn has_work_left(&self) -> bool {
        self.interior.work() < self.work_limit
    }

    /// One of the deeper points at which a piece fails, or `None` if it fits. When the work runs out, it fails.
    pub(super) fn excess(&self, piece: &Piece) -> Option<Concavity> {
        self.excess_beyond(piece, &[])
    }

    /// The same, for a piece that was made from others that fit. The triangles that it shares with them are skipped.
    pub(super) fn excess_beyond(&self, piece: &Piece, parts: &[&Piece]) -> Option<Concavity> {
        let key = |corners: &Corners| longest_edge_first(corners).map(|corner| corner.map(f64::to_bits).data.0);
        let new_triangles = || {
            let known = BTreeSet::from_iter(parts.iter().flat_map(|part| &part.triangles).map(key));
            piece.triangles.iter().copied().filter(move |corners| !known.contains(&key(corners)))
        };
        let failing = probes(piece).into_iter().filter(|&point| !self.allows(point));
        let measured = failing.map(|point| Concavity { point, depth: self.interior.nearest(point, 0.0..REACH).0 });
        measured
            .max_by(|a, b| a.depth.total_cmp(&b.depth))
            .or_else(|| self.enclosed_witness(piece))
            .or_else(|| self.search(new_triangles()))
    }

    /// A quick test, which most pieces that do not fit will fail.
    pub(super) fn passes_probes(&self, piece: &Piece) -> bool {
        probes(piece).into_iter().all(|point| self.allows(point))
    }

    /// Whether a piece may hold this point.
    pub(super) fn allows(&self, point: Point) -> bool {
        self.interior.reaches(point, FAILING * self.tolerance)
    }

    /// The search is breadth first, so that a piece that fails does so before much of it has been looked at closely.
    fn search(&self, triangles: impl Iterator<Item = Corners>) -> Option<Concavity> {
        let tolerance = self.tolerance;
        // Each triangle, and whether its centre is known to be in the solid.
        let mut waiting = VecDeque::from_iter(triangles.map(|corners| (corners, false)));
        while let Some((corners, known_inside)) = waiting.pop_front() {
            let [a, b, c] = longest_edge_first(&corners);
            let point = (a + b + c) / 3.0;
            let radius = (a - point).norm().max((b - point).norm());
            if known_inside && radius <= tolerance {
                continue;
            }
            // Distance changes no faster than position.
            let (depth, nearest) = self.interior.nearest(point, tolerance - radius..tolerance.max(radius));
            if nearest.is_some() && depth + radius <= tolerance {
                continue;
            }
            // The distance to one triangle is convex, so it is greatest at a corner.
            self.interior.add_work(3);
            if nearest.is_some_and(|near| corners.iter().all(|&corner| distance_to_triangle(corner, near) <= tolerance))
            {
                continue;
            }
            // Close to the surface the side makes little difference, and is not worth a ray.
            let is_inside = known_inside || depth > 0.5 * tolerance && self.interior.contains(point);
            if is_inside && radius - depth <= tolerance {
                continue;
            }
            if !is_inside && depth > FAILING * tolerance || !self.has_work_left() {
                return Some(Concavity { point, depth });
            }
            let middle = (a + b) / 2.0;
            let halves_are_inside = is_inside && (b - a).norm() / 6.0 < depth;
            waiting.extend([[a, middle, c], [middle, b, c]].map(|half| (half, halves_are_inside)));
        }
        None
    }

    fn enclosed_witness(&self, piece: &Piece) -> Option<Concavity> {
        let mut near = Vec::new();
        self.witness_tree.as_ref()?.triangles_in(u32::MAX, &piece.bounds, &mut near);
        near.sort_unstable();
        let mut planes = Vec::from_iter(piece.triangles.iter().filter_map(|corners| {
            let ([a, b, _], normal) = (longest_edge_first(corners), area_vector(corners));
            (normal.norm() > SLIVER * (b - a).norm()).then(|| Plane::through(a, normal.normalize()))
        }));
        if planes.len() < 4 {
            return None;
        }
        let point = near.into_iter().map(|witness| self.witnesses[witness as usize]).find(|point| {
            let outside = planes.iter().position(|plane| plane.height(point) > 0.0);
            self.interior.add_work(outside.unwrap_or(0) / 16 + 1);
            // The next witness is close by, and likely to be outside the same plane.
            outside.inspect(|&plane| planes.swap(0, plane)).is_none()
        })?;
        Some(Concavity { point, depth: self.tolerance })
    }
}

/// The points of a piece that are most likely to stand out.
fn probes(piece: &Piece) -> Vec<Point> {
    let mut largest = Vec::from_iter(piece.triangles.iter().map(|corners| (area(corners), corners)));
    largest.sort_by(|a, b| b.0.total_cmp(&a.0));
    let middles = |(_, corners): &(f64, &Corners)| {
        let [a, b, c] = longest_edge_first(corners);
        [(a + b + c) / 3.0, (a + b) / 2.0]
    };
    largest.iter().take(PROBED_TRIANGLES).flat_map(middles).collect()
}
