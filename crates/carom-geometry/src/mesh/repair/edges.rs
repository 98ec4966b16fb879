//! Which faces run along each edge. Lists of uses are sorted, so those of one edge are together.

use carom_bvh::SweptBox;
use carom_math::Real;

use super::soup::Soup;
use crate::mesh::interior::tree_of;
use crate::mesh::triangle::bounds_of;

/// The search for T-junctions ends after this many vertices have been tried.
const MAX_WORK: usize = 10_000_000;

/// One face's use of an edge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct EdgeUse {
    /// The lower vertex and the higher.
    pub(super) ends: [usize; 2],
    pub(super) face: usize,
    /// Whether the face runs from the lower to the higher.
    pub(super) rises: bool,
}

impl EdgeUse {
    fn new(from: usize, to: usize, face: usize) -> Self {
        Self { ends: [from.min(to), from.max(to)], face, rises: from < to }
    }
}

pub(super) fn of(soup: &Soup) -> Vec<EdgeUse> {
    of_faces(soup.faces.iter().map(|face| face.vertices))
}

pub(super) fn of_faces(faces: impl Iterator<Item = [usize; 3]>) -> Vec<EdgeUse> {
    let of_face = |(face, [a, b, c]): (usize, [usize; 3])| {
        [(a, b), (b, c), (c, a)].map(|(from, to)| EdgeUse::new(from, to, face))
    };
    let mut uses = Vec::from_iter(faces.enumerate().flat_map(of_face));
    uses.sort_unstable();
    uses
}

pub(super) fn by_edge(uses: &[EdgeUse]) -> impl Iterator<Item = &[EdgeUse]> {
    uses.chunk_by(|a, b| a.ends == b.ends)
}

/// The edges that are run along more often one way than the other, each from its start to its end.
pub(super) fn unmatched(uses: &[EdgeUse]) -> Vec<[usize; 2]> {
    let surplus = |sharers: &[EdgeUse]| {
        let ([low, high], rising) = (sharers[0].ends, sharers.iter().filter(|edge| edge.rises).count());
        let falling = sharers.len() - rising;
        std::iter::repeat_n(if rising > falling { [low, high] } else { [high, low] }, rising.abs_diff(falling))
    };
    by_edge(uses).flat_map(surplus).collect()
}

/// The edges that have only one face, in rising order.
pub(super) fn free(uses: &[EdgeUse]) -> impl Iterator<Item = [usize; 2]> {
    by_edge(uses).filter(|sharers| sharers.len() == 1).map(|one| one[0].ends)
}

/// The ends of those edges, in rising order.
pub(super) fn border_vertices(uses: &[EdgeUse]) -> Vec<usize> {
    let mut vertices = Vec::from_iter(free(uses).flatten());
    vertices.sort_unstable();
    vertices.dedup();
    vertices
}

/// Divides each border edge at the border vertices that are within `distance` of it. The faces stay whole.
pub(super) fn split_at_t_junctions(soup: &Soup, uses: Vec<EdgeUse>, distance: f64) -> Vec<EdgeUse> {
    let border = border_vertices(&uses);
    if border.is_empty() {
        return uses;
    }
    let tree = tree_of(border.iter().map(|&vertex| bounds_of([&soup.vertices[vertex]])));
    let (mut split, mut work) = (Vec::with_capacity(uses.len()), 0);
    for sharers in by_edge(&uses) {
        let EdgeUse { ends: [low, high], face, rises } = sharers[0];
        if sharers.len() > 1 || work > MAX_WORK {
            split.extend(sharers);
            continue;
        }
        let (from, to) = if rises { (low, high) } else { (high, low) };
        let (start, edge) = (soup.vertices[from], soup.vertices[to] - soup.vertices[from]);
        let (along, length) = (edge.normalize(), edge.norm());
        let mut stops = vec![(0.0, from), (length, to)];
        let path = SweptBox::new(&bounds_of([&start]).grown(distance as Real), along.cast());
        tree.visit_nearest_first(&path, length as Real, |found| {
            work += 1;
            let vertex = border[found as usize];
            let offset = soup.vertices[vertex] - start;
            let at = offset.dot(&along);
            let is_on_edge = at > 0.0 && at < length && (offset - along * at).norm() <= distance;
            if is_on_edge && !soup.faces[face].vertices.contains(&vertex) {
                stops.push((at, vertex));
            }
            length as Real
        });
        stops.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        split.extend(stops.windows(2).map(|pair| EdgeUse::new(pair[0].1, pair[1].1, face)));
    }
    split.sort_unstable();
    split
}
