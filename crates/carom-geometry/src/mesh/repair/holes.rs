//! Tells a solid with holes in its surface from an open sheet, and caps the holes. Sizes here are shares of the
//! shell's area.

use super::disjoint_sets::DisjointSets;
use super::shells::Shell;
use super::soup::Soup;
use crate::mesh::sampling::spread;
use crate::mesh::triangle::{Corners, Point, area};

/// A hole up to this size is a flaw.
const SMALL_HOLE: f64 = 0.01;
/// A hole with three sides is a lost triangle up to this size. One of a cube's is an eleventh.
const LOST_TRIANGLE: f64 = 0.15;
/// A shell is a sheet if its other holes add up to more. The mouth of a glass three times as tall as it is wide is 8%.
const MAX_OPENINGS: f64 = 0.03;
/// A shell is a sheet if all its holes add up to more, as those of a net do.
const MAX_HOLES: f64 = 0.25;
/// How many triangles of a cap are tried, to tell whether another part covers the hole.
const PROBES: usize = 16;

/// Triangles that close a shell with this area, or `None` if it is meant to be open. Holes whose caps
/// are all `is_covered` do not count.
pub(super) fn caps(
    soup: &Soup,
    Shell { border, is_free, .. }: &Shell,
    surface: f64,
    is_covered: impl Fn(&Corners) -> bool,
) -> Option<Vec<Corners>> {
    let mut ends = Vec::from_iter(border.iter().enumerate().flat_map(|(edge, ends)| ends.map(|end| (end, edge))));
    ends.sort_unstable();
    let mut holes = DisjointSets::new(border.len());
    ends.windows(2).filter(|pair| pair[0].0 == pair[1].0).for_each(|pair| holes.join(pair[0].1, pair[1].1, false));

    let (mut caps, mut total, mut openings) = (Vec::new(), 0.0, 0.0);
    for hole in holes.groups() {
        let edges = || hole.iter().map(|&edge| border[edge].map(|end| soup.vertices[end]));
        let (centre, start) = (edges().map(|[from, _]| from).sum::<Point>() / hole.len() as f64, caps.len());
        caps.extend(edges().map(|[from, to]| [to, from, centre]));
        // A real opening has a free rim. One that is bounded by other faces is where the mesh is tangled.
        let is_tangle = 2 * hole.iter().filter(|&&edge| is_free[edge]).count() < hole.len();
        if is_tangle || spread(&caps[start..], PROBES).all(&is_covered) {
            continue;
        }
        let size = caps[start..].iter().map(area).sum::<f64>() / surface;
        total += size;
        if size > if hole.len() == 3 { LOST_TRIANGLE } else { SMALL_HOLE } {
            openings += size;
        }
    }
    (openings <= MAX_OPENINGS && total <= MAX_HOLES).then_some(caps)
}
