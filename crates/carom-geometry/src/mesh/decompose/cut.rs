//! Chooses the plane that cuts a cell.
//!
//! A solid is convex when none of it is above any of its tangent planes. So each sample is charged for the height of
//! the highest sample above its own plane on its side of the cut, and the cheapest cut wins. That needs no hulls, so
//! many cuts can be tried. The charge is the square root of the height, since that is how the number of pieces in a
//! curved wall grows. It also prefers a cut that frees one wall entirely to one that helps all of them a little.

use super::axes;
use super::cell::Cell;
use super::concavity::{Concavity, Gauge};
use super::piece::Piece;
use super::plane::Plane;
use super::samples::Sample;
use crate::mesh::sampling::spread;
use crate::mesh::triangle::Point;

/// How many of the samples that face a hollow are charged.
const CHARGED: usize = 96;
/// How many more samples stand for the solid that may be above them.
const OTHERS: usize = 224;
/// How many of the charged samples propose cuts.
const PROPOSERS: usize = 16;
/// How many of a piece's vertices are used to tell which samples face a hollow.
const VERTICES: usize = 64;
/// Heights are held as 16-bit multiples of this, so that many are compared at once.
const HEIGHT_STEP: f64 = 1.0 / 16_384.0;
/// A cut must save this share of the charge. If none does, the samples have missed the hollow.
const MIN_SAVING: f64 = 0.01;

pub(super) fn choose(cell: &Cell, piece: &Piece, concavity: &Concavity, gauge: &Gauge<'_>) -> Plane {
    let vertices = Vec::from_iter(spread(&piece.vertices, VERTICES));
    let faces_a_hollow = |sample: &&Sample| {
        let is_above = |&vertex: &&Point| sample.normal.dot(&(vertex - sample.point)) > 0.5 * gauge.tolerance;
        sample.witness.is_some() && vertices.iter().any(is_above)
    };
    let hollow = Vec::from_iter(cell.samples.iter().filter(faces_a_hollow).copied());
    if hollow.is_empty() {
        return across_longest(piece, concavity.point);
    }
    let heights = Heights::new(&hollow, cell);
    let cuts = heights.proposals();
    gauge.interior.add_work(cell.samples.len() + cuts.len() * heights.table.len() / 256);

    let uncut = heights.charge(&Plane { normal: Point::x(), offset: f64::MAX });
    // A cut that only grazes the piece would leave it as it is, to be cut the same way again.
    let divides = |cut: &Plane| {
        [*cut, cut.flipped()]
            .iter()
            .all(|side| piece.vertices.iter().any(|vertex| side.height(vertex) > 2.0 * cell.snap))
    };
    let charged = cuts.into_iter().filter(divides).map(|cut| (heights.charge(&cut), cut));
    let best = charged.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 < (1.0 - MIN_SAVING) * uncut);
    best.map_or_else(|| across_longest(piece, concavity.point), |(_, cut)| cut)
}

/// How high each sample is above the tangent plane of each that is charged.
struct Heights {
    /// The charged ones come first.
    samples: Vec<Sample>,
    charged: usize,
    /// A row for each charged sample.
    table: Vec<i16>,
    snap: f64,
}

impl Heights {
    fn new(hollow: &[Sample], cell: &Cell) -> Self {
        let samples = Vec::from_iter(spread(hollow, CHARGED).chain(spread(&cell.samples, OTHERS)).copied());
        let charged = hollow.len().min(CHARGED);
        let mut table = Vec::with_capacity(charged * samples.len());
        for sample in &samples[..charged] {
            let tangent = Plane::through(sample.point, sample.normal);
            table.extend(samples.iter().map(|other| (tangent.height(&other.point) / HEIGHT_STEP) as i16));
        }
        Self { samples, charged, table, snap: cell.snap }
    }

    fn rows(&self) -> impl Iterator<Item = &[i16]> {
        self.table.chunks_exact(self.samples.len())
    }

    fn charge(&self, cut: &Plane) -> f64 {
        let masks = Vec::from_iter(self.samples.iter().map(|sample| -i16::from(sample.is_above(cut, self.snap))));
        let highest = |(row, &side): (&[i16], &i16)| {
            row.iter().zip(&masks).fold(0, |highest, (height, mask)| highest.max(height & !(mask ^ side)))
        };
        self.rows().zip(&masks).map(highest).map(|height: i16| f64::from(height).sqrt()).sum()
    }

    /// Cuts along faces, mitres between faces that see each other, and cuts across the axes. Ties go to the first.
    fn proposals(&self) -> Vec<Plane> {
        let charged = &self.samples[..self.charged];
        let rows = Vec::from_iter(charged.iter().zip(self.rows()));
        let tangent = |sample: &Sample| Plane::through(sample.point, sample.normal);
        let mut cuts = Vec::from_iter(spread(charged, PROPOSERS).map(tangent));
        for (turn, &(sample, row)) in spread(&rows, PROPOSERS).enumerate() {
            let above = Vec::from_iter((0..self.charged).filter(|&other| row[other] > 0));
            let (highest, any) =
                (above.iter().max_by_key(|&&other| row[other]), above.get(above.len() * turn / PROPOSERS));
            cuts.extend(
                highest.into_iter().chain(any).filter_map(|&other| mitre(tangent(sample), tangent(&charged[other]))),
            );
        }
        let points = Vec::from_iter(self.samples.iter().map(|sample| sample.point));
        for normal in [Point::x(), Point::y(), Point::z()].into_iter().chain(axes::principal(&points)) {
            let (low, high) = axes::extent(&points[..self.charged], &normal);
            cuts.extend([0.5, 0.35, 0.65].map(|share| Plane { normal, offset: low + share * (high - low) }));
        }
        cuts
    }
}

/// The plane of the points that are equally high above two others.
fn mitre(a: Plane, b: Plane) -> Option<Plane> {
    let length = (a.normal - b.normal).norm();
    (length > 1e-3).then(|| Plane { normal: (a.normal - b.normal) / length, offset: (a.offset - b.offset) / length })
}

/// The cut across the piece's longest axis that is nearest to `point`, within the middle half so that it makes progress.
fn across_longest(piece: &Piece, point: Point) -> Plane {
    let [.., normal] = axes::principal(&piece.vertices);
    let (low, high) = axes::extent(&piece.vertices, &normal);
    let margin = 0.25 * (high - low);
    Plane { normal, offset: normal.dot(&point).max(low + margin).min(high - margin) }
}
