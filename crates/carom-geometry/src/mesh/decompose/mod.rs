//! Approximate convex decomposition of a solid.
//!
//! Space is cut into convex cells by planes, and each cell's piece is the hull of the solid in it, so **the pieces
//! always cover the solid**. The cell whose piece stands out farthest from the solid (`concavity`) is cut next (`cut`),
//! until all are within the tolerance. Then neighbours are merged wherever their hull is within it too (`merge`),
//! and pieces that the cuts left thin are grown into the solid (`grow`).
//!
//! Since the worst cell is always cut first, running out of pieces or of work leaves a fit that is evenly looser.

mod axes;
mod cell;
mod concavity;
mod cut;
mod grow;
mod merge;
mod piece;
mod plane;
mod samples;

use self::cell::Cell;
use self::concavity::{Concavity, Gauge};
use self::piece::Piece;
use super::repair::Repaired;
use super::triangle::{Point, area, volume};

/// The most pieces that a mesh is split into.
pub(super) const MAX_PIECES: u32 = 512;
/// How far a piece may stand out from the mesh, as a fraction of the longest side of its box.
const TOLERANCE: f64 = 0.01;
/// The work that cutting may take, in tests of a triangle. Merging may take as much again, and so may growing.
const BASE_WORK: u64 = 25_000_000;
/// More is allowed for each triangle, up to this many, since every level of cuts handles them all.
const WORK_PER_TRIANGLE: u64 = 200;
const MAX_PAID_TRIANGLES: u64 = 400_000;
/// Another round of cuts is not worth its merging unless there is room for this many.
const MIN_ROOM: usize = 16;
/// A vertex this near to a cut is on it, so that a cut along a face with rounded coordinates leaves no shreds.
const SNAP: f64 = 2e-4;
/// That distance is at most this fraction of the mean thickness of the solid's walls.
const SNAP_IN_A_WALL: f64 = 0.1;

/// The vertices of each piece.
pub(super) fn decompose(Repaired { interior, padding }: &Repaired) -> Vec<Vec<Point>> {
    let surface: f64 = interior.triangles().iter().map(area).sum();
    let wall = 2.0 * volume(interior.triangles()).abs() / surface;
    let tolerance = TOLERANCE - padding;
    let samples = samples::of(interior, surface, tolerance);
    let mut gauge = Gauge::new(interior, &samples, tolerance);
    let work = BASE_WORK + WORK_PER_TRIANGLE * MAX_PAID_TRIANGLES.min(interior.triangles().len() as u64);
    let (mut parts, last_round) = (Parts::default(), interior.work() + work);
    gauge.allow_work(work);
    parts.add(Cell::whole(interior, samples, SNAP.min(SNAP_IN_A_WALL * wall)), &gauge);
    loop {
        parts.cut_worst_first(&gauge);
        let count = parts.fitting.len();
        gauge.allow_work(work);
        parts.fitting = merge::merge(std::mem::take(&mut parts.fitting), &gauge);
        // Merging may have made room for more cuts.
        if parts.concave.is_empty() || count - parts.fitting.len() < MIN_ROOM || interior.work() >= last_round {
            break;
        }
        gauge.allow_work(last_round - interior.work());
    }

    gauge.allow_work(work);
    let fitting = parts.fitting.into_iter().map(|piece| grow::into_solid(piece, &gauge));
    let loose = parts.concave.into_iter().map(|(_, piece, _)| piece);
    fitting.chain(loose).map(|piece| grow::pad_shred(piece, wall, &gauge).vertices).collect()
}

#[derive(Default)]
struct Parts {
    fitting: Vec<Piece>,
    concave: Vec<(Cell, Piece, Concavity)>,
}

impl Parts {
    fn add(&mut self, cell: Cell, gauge: &Gauge<'_>) {
        let Some(piece) = Piece::new(cell.solid_points(gauge.interior), gauge.interior) else { return };
        match gauge.excess(&piece) {
            Some(concavity) => self.concave.push((cell, piece, concavity)),
            None => self.fitting.push(piece),
        }
    }

    fn cut_worst_first(&mut self, gauge: &Gauge<'_>) {
        while self.fitting.len() + self.concave.len() < MAX_PIECES as usize && gauge.has_work_left() {
            let depth = |index: usize| self.concave[index].2.depth;
            let Some(worst) = (0..self.concave.len()).max_by(|&a, &b| depth(a).total_cmp(&depth(b))) else { return };
            let (cell, piece, concavity) = self.concave.swap_remove(worst);
            let plane = cut::choose(&cell, &piece, &concavity, gauge);
            cell.split(plane).into_iter().for_each(|half| self.add(half, gauge));
        }
    }
}
