//! Thickens a piece that is much thinner than the solid round it, by letting it overlap its neighbours.
//!
//! Contact tolerances are fractions of a piece's inner radius, and a body that sinks past the middle of a piece is
//! pushed out of the far side. A piece grows only within the solid, so walls keep their true thickness.

use super::axes;
use super::concavity::Gauge;
use super::piece::Piece;
use crate::mesh::interior::{Interior, SKEW};
use crate::mesh::sampling::spread;
use crate::mesh::triangle::Point;

/// How far a piece tries to grow to each side, in turn, as fractions of the mesh's size. It tries only those that are
/// more than its width.
const REACHES: [f64; 3] = [0.04, 0.02, 0.01];
/// How many vertices are pushed out.
const SEEDS: usize = 12;
/// They start this share of the way to the centre, so that they are clear of the surface.
const INSET: f64 = 0.1;
/// A piece is replaced only by one with this many times its volume.
const MIN_GAIN: f64 = 1.5;
/// A piece that is narrower than this is a shred, unless the solid's walls are about as thin.
const SHRED: f64 = 1e-3;

/// Widens a shred on both sides, even out of the solid. One such piece would set the tolerances of the whole shape.
/// `wall` is the mean thickness of the solid.
pub(super) fn pad_shred(piece: Piece, wall: f64, gauge: &Gauge<'_>) -> Piece {
    let least = SHRED.min(0.25 * wall);
    axes::principal(&piece.vertices).into_iter().fold(piece, |piece, axis| {
        let (low, high) = axes::extent(&piece.vertices, &axis);
        if high - low >= least {
            return piece;
        }
        let points = piece.vertices.iter().flat_map(|vertex| [-0.5, 0.5].map(|side| vertex + axis * (side * least)));
        let spoils_fit = |padded: &Piece| gauge.excess(padded).is_some() && gauge.excess(&piece).is_none();
        Piece::new(points.collect(), gauge.interior).filter(|padded| !spoils_fit(padded)).unwrap_or(piece)
    })
}

pub(super) fn into_solid(piece: Piece, gauge: &Gauge<'_>) -> Piece {
    let [thinnest, middle, _] = axes::principal(&piece.vertices);
    [thinnest, middle].into_iter().fold(piece, |piece, axis| along(&piece, axis, gauge).unwrap_or(piece))
}

fn along(piece: &Piece, axis: Point, gauge: &Gauge<'_>) -> Option<Piece> {
    let (low, high) = axes::extent(&piece.vertices, &axis);
    if high - low >= REACHES[0] || !gauge.has_work_left() {
        return None;
    }
    // A line exactly along an axis of a box would pass between the two triangles of a face.
    let (axis, centre) = ((axis + SKEW[0] * 1e-3).normalize(), piece.centre());
    let seeds = spread(&piece.vertices, SEEDS).map(|vertex| vertex.lerp(&centre, INSET)).chain([centre]);
    let chords = Vec::from_iter(seeds.filter_map(|seed| Some((seed, chord(seed, axis, gauge.interior)?))));
    let grown = |back: f64, forth: f64| {
        let ends = chords.iter().flat_map(|(seed, ends)| ends.map(|end| seed + axis * end.clamp(-back, forth)));
        let points = piece.vertices.iter().copied().chain(ends).collect();
        Piece::new(points, gauge.interior).filter(|grown| grown.volume >= MIN_GAIN * piece.volume)
    };
    // Growing to one side may span a hollow where growing to the other does not.
    let tries = |reach: f64| {
        let one_side = [(reach, 0.0), (0.0, reach)].into_iter().filter_map(|(back, forth)| grown(back, forth));
        Some(std::iter::once(grown(reach, reach)?).chain(one_side))
    };
    let reaches = REACHES.into_iter().filter(|&reach| reach > high - low);
    reaches.map_while(tries).flatten().find(|grown| gauge.excess_beyond(grown, &[piece]).is_none())
}

/// How far a line through a point stays in the solid, backward and forward. `None` if the point is outside.
fn chord(point: Point, axis: Point, interior: &Interior) -> Option<[f64; 2]> {
    let crossings = interior.crossings(point, axis);
    if crossings.iter().map(|crossing| crossing.step).sum::<i32>() != 0 {
        return None;
    }
    let (mut winding, mut entry) = (0, 0.0);
    for crossing in crossings {
        winding += crossing.step;
        match (crossing.step, winding) {
            (1, 1) => entry = crossing.at,
            (-1, 0) if entry < 0.0 && crossing.at > 0.0 => return Some([entry, crossing.at]),
            _ => {}
        }
    }
    None
}
