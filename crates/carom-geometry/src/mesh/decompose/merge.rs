//! Merges neighbouring pieces while their hull still fits. Those that add the least volume go first, so that parts
//! which were cut apart for nothing are put back before any hollow is filled.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use carom_math::Real;

use super::concavity::Gauge;
use super::piece::Piece;
use crate::mesh::sampling::spread;
use crate::mesh::triangle::Point;

/// How many points between two pieces are probed before their hull is built. Most pairs fail at one.
const PROBES: usize = 16;
/// Volumes are sorted as whole multiples of this.
const VOLUME_STEP: f64 = 1e-12;

pub(super) fn merge(pieces: Vec<Piece>, gauge: &Gauge<'_>) -> Vec<Piece> {
    // Each merge makes one more piece, so there are never twice as many.
    let refused = vec![vec![false; 2 * pieces.len()]; 2 * pieces.len()];
    let mut merger = Merger { pieces: Vec::new(), pairs: BinaryHeap::new(), refused, gauge };
    pieces.into_iter().for_each(|piece| merger.add(piece));
    while let Some(Reverse((_, first, second))) = merger.pairs.pop().filter(|_| gauge.has_work_left()) {
        let (Some(a), Some(b)) = (&merger.pieces[first], &merger.pieces[second]) else { continue };
        match hull_of_both(a, b, gauge).filter(|both| gauge.excess_beyond(both, &[a, b]).is_none()) {
            Some(both) => merger.replace([first, second], both),
            None => merger.refuse(first, second),
        }
    }
    merger.pieces.into_iter().flatten().collect()
}

struct Merger<'a> {
    /// Those that have been merged are `None`.
    pieces: Vec<Option<Piece>>,
    /// The volume that a pair's hull adds, and the pair.
    pairs: BinaryHeap<Reverse<(i64, usize, usize)>>,
    /// For each pair, whether its hull is known not to fit.
    refused: Vec<Vec<bool>>,
    gauge: &'a Gauge<'a>,
}

impl Merger<'_> {
    fn refuse(&mut self, a: usize, b: usize) {
        (self.refused[a][b], self.refused[b][a]) = (true, true);
    }

    fn replace(&mut self, parts: [usize; 2], both: Piece) {
        parts.iter().for_each(|&part| self.pieces[part] = None);
        // A hull that does not fit will not fit when it holds more.
        for other in 0..self.pieces.len() {
            if parts.iter().any(|&part| self.refused[part][other]) {
                self.refuse(self.pieces.len(), other);
            }
        }
        self.add(both);
    }

    fn add(&mut self, piece: Piece) {
        let (new, reach) = (self.pieces.len(), piece.bounds.grown(self.gauge.tolerance as Real));
        for index in 0..new {
            let Some(other) = &self.pieces[index] else { continue };
            if self.refused[new][index] || !other.bounds.overlaps(&reach) || !self.gauge.has_work_left() {
                continue;
            }
            let both = may_fit(&piece, other, self.gauge).then(|| hull_of_both(&piece, other, self.gauge)).flatten();
            match both.filter(|both| self.gauge.passes_probes(both)) {
                Some(both) => {
                    let added = (both.volume - piece.volume - other.volume) / VOLUME_STEP;
                    self.pairs.push(Reverse((added as i64, index, new)));
                }
                None => self.refuse(new, index),
            }
        }
        self.pieces.push(Some(piece));
    }
}

fn hull_of_both(a: &Piece, b: &Piece, gauge: &Gauge<'_>) -> Option<Piece> {
    Piece::new([&a.vertices[..], &b.vertices].concat(), gauge.interior)
}

/// Whether the middles of some long lines from one piece to the other are near enough to the solid.
fn may_fit(a: &Piece, b: &Piece, gauge: &Gauge<'_>) -> bool {
    let stays_near = |from: &Piece, to: &Piece| {
        spread(&from.vertices, PROBES / 2).all(|start| {
            let distance = |end: &&Point| (start - *end).norm_squared();
            let farthest = to.vertices.iter().max_by(|a, b| distance(a).total_cmp(&distance(b)));
            farthest.is_none_or(|end| gauge.allows((start + end) / 2.0))
        })
    };
    gauge.allows((a.centre() + b.centre()) / 2.0) && stays_near(a, b) && stays_near(b, a)
}
