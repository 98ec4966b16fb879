//! Joins faces into surfaces that have one winding.
//!
//! A *patch* is joined only across edges that have two faces. A *shell* also goes on across edges that have more.

use super::disjoint_sets::DisjointSets;
use super::edges::{self, EdgeUse};
use super::soup::Soup;
use crate::mesh::triangle::{area, area_vector};

/// Neighbours whose normals have a cosine below this lie on top of each other.
const FOLDED: f64 = -0.9999;

pub(super) struct Shell {
    /// All wound the same way, which may be inward.
    pub(super) faces: Vec<[usize; 3]>,
    /// The edges round its holes, in the direction in which its faces run along them.
    pub(super) border: Vec<[usize; 2]>,
    /// For each of those, whether no other face in the mesh has it.
    pub(super) is_free: Vec<bool>,
    /// The area that was given with this winding, less the area that was given with the other.
    pub(super) agreement: f64,
}

/// The faces of each patch.
pub(super) fn patches(soup: &Soup, uses: &[EdgeUse]) -> Vec<Vec<usize>> {
    join_patches(soup, uses).groups()
}

pub(super) fn shells(soup: &Soup, uses: &[EdgeUse]) -> Vec<Shell> {
    let mut sets = join_patches(soup, uses);
    let patches = Vec::from_iter((0..soup.faces.len()).map(|face| sets.find(face)));
    let agreements = agreement_by_root(soup, &mut sets);
    let shared = edges::by_edge(uses).filter(|sharers| sharers.len() > 1);
    let mut pairs = Vec::from_iter(shared.flat_map(|sharers| pair_off(sharers, &patches, &agreements)));
    // Where joins contradict each other the first stands, so those that keep the given windings go first.
    pairs
        .sort_by_key(|[a, b]| (soup.faces[a.face].is_two_sided || soup.faces[b.face].is_two_sided, a.rises == b.rises));
    pairs.into_iter().for_each(|pair| join(&mut sets, pair));

    let agreements = agreement_by_root(soup, &mut sets);
    let mut uses_by_root = vec![Vec::new(); soup.faces.len()];
    for edge in uses {
        let (root, flipped) = sets.find(edge.face);
        uses_by_root[root].push(EdgeUse { rises: edge.rises ^ flipped, ..*edge });
    }
    let groups = sets.groups();
    let mut wound = |face: usize| {
        let [a, b, c] = soup.faces[face].vertices;
        if sets.find(face).1 { [a, c, b] } else { [a, b, c] }
    };
    let free = Vec::from_iter(edges::free(uses));
    let shell = |group: Vec<usize>| {
        let border = edges::unmatched(&uses_by_root[group[0]]);
        Shell {
            faces: group.iter().map(|&face| wound(face)).collect(),
            is_free: border.iter().map(|&[a, b]| free.binary_search(&[a.min(b), a.max(b)]).is_ok()).collect(),
            border,
            agreement: agreements[group[0]],
        }
    };
    groups.into_iter().map(shell).collect()
}

/// Neighbours with the same winding run along their edge in opposite directions.
fn join(sets: &mut DisjointSets, [a, b]: [EdgeUse; 2]) {
    sets.join(a.face, b.face, a.rises == b.rises);
}

fn join_patches(soup: &Soup, uses: &[EdgeUse]) -> DisjointSets {
    let normal = |edge: EdgeUse| {
        let normal = area_vector(&soup.corners(soup.faces[edge.face].vertices));
        if edge.rises { normal } else { -normal }
    };
    let mut sets = DisjointSets::new(soup.faces.len());
    for sharers in edges::by_edge(uses) {
        if let &[a, b] = sharers {
            let (first, second) = (normal(a), -normal(b));
            if first.dot(&second) >= FOLDED * first.norm() * second.norm() {
                join(&mut sets, [a, b]);
            }
        }
    }
    sets
}

fn agreement_by_root(soup: &Soup, sets: &mut DisjointSets) -> Vec<f64> {
    let mut agreements = vec![0.0; soup.faces.len()];
    for (index, face) in soup.faces.iter().enumerate().filter(|(_, face)| !face.is_two_sided) {
        let ((root, flipped), area) = (sets.find(index), area(&soup.corners(face.vertices)));
        agreements[root] += if flipped { -area } else { area };
    }
    agreements
}

/// Decides which of the faces at one edge carry on from each other.
///
/// A patch that meets itself needs no other. Among the rest, large patches with a clear winding choose first, so a
/// face that is left over is an inner wall or a fin. Pairs keep the windings that they were given where they can.
fn pair_off(sharers: &[EdgeUse], patches: &[(usize, bool)], agreements: &[f64]) -> Vec<[EdgeUse; 2]> {
    let patch = |edge: &EdgeUse| patches[edge.face].0;
    let weight = |edge: &EdgeUse| agreements[patch(edge)].abs();
    let mut sorted = sharers.to_vec();
    sorted.sort_by(|a, b| weight(b).total_cmp(&weight(a)).then(patch(a).cmp(&patch(b))));
    let odd_ones = sorted.chunk_by(|a, b| patch(a) == patch(b)).filter(|same| same.len() % 2 == 1);
    let open = Vec::from_iter(odd_ones.map(|same| same[0]));

    let rises = |edge: &EdgeUse| edge.rises ^ patches[edge.face].1 ^ (agreements[patch(edge)] < 0.0);
    let pairs = |open: &[EdgeUse]| {
        let (rising, falling): (Vec<_>, Vec<_>) = open.iter().copied().partition(rises);
        let matched = rising.len().min(falling.len());
        let rest = rising[matched..].chunks_exact(2).chain(falling[matched..].chunks_exact(2));
        Vec::from_iter(rising.iter().zip(&falling).map(|(&a, &b)| [a, b]).chain(rest.map(|pair| [pair[0], pair[1]])))
    };
    // Two-sided patches keep to themselves, unless one is needed to make up a pair.
    let one_sided = open.partition_point(|edge| weight(edge) > 0.0);
    let (first, second) = open.split_at(one_sided.next_multiple_of(2).min(open.len()));
    [pairs(first), pairs(second)].concat()
}
