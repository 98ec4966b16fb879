//! Triangles over welded vertices, with none repeated.

use carom_math::Real;

use crate::mesh::interior::tree_of;
use crate::mesh::triangle::{Corners, Point, bounds_of};

#[derive(Clone, Copy)]
pub(super) struct Face {
    pub(super) vertices: [usize; 3],
    /// Whether it was given with both windings, so that it says nothing of which side is outside.
    pub(super) is_two_sided: bool,
}

pub(super) struct Soup {
    pub(super) vertices: Vec<Point>,
    pub(super) faces: Vec<Face>,
}

impl Soup {
    pub(super) fn new(triangles: impl Iterator<Item = Corners>) -> Self {
        // Adding zero turns −0 into +0, so that equal points have equal bits.
        let keys = triangles.flatten().map(|corner| <[f64; 3]>::from(corner + Point::zeros()).map(f64::to_bits));
        let mut corners = Vec::from_iter(keys.zip(0..));
        corners.sort_unstable();
        let (mut vertices, mut faces) =
            (Vec::new(), vec![Face { vertices: [0; 3], is_two_sided: false }; corners.len() / 3]);
        for same in corners.chunk_by(|a, b| a.0 == b.0) {
            same.iter().for_each(|&(_, corner): &(_, usize)| faces[corner / 3].vertices[corner % 3] = vertices.len());
            vertices.push(same[0].0.map(f64::from_bits).into());
        }
        let mut soup = Self { vertices, faces };
        soup.drop_repeated_faces();
        soup
    }

    pub(super) fn corners(&self, vertices: [usize; 3]) -> Corners {
        vertices.map(|vertex| self.vertices[vertex])
    }

    /// Merges those of the `candidates` that are within `distance` of each other along every axis.
    pub(super) fn weld(&mut self, candidates: &[usize], distance: f64) {
        let place = |vertex: usize| bounds_of([&self.vertices[vertex]]);
        let tree = tree_of(candidates.iter().map(|&vertex| place(vertex)));
        let (mut merged, mut near) = (vec![None; self.vertices.len()], Vec::new());
        for &vertex in candidates {
            if merged[vertex].is_none() {
                tree.triangles_in(u32::MAX, &place(vertex).grown(distance as Real), &mut near);
                near.drain(..).for_each(|other| _ = merged[candidates[other as usize]].get_or_insert(vertex));
            }
        }
        for face in &mut self.faces {
            face.vertices = face.vertices.map(|vertex| merged[vertex].unwrap_or(vertex));
        }
        self.drop_repeated_faces();
    }

    /// Keeps the first of the faces that have the same vertices, and none that has collapsed.
    fn drop_repeated_faces(&mut self) {
        let keyed = self.faces.iter().enumerate().map(|(index, face)| {
            let ([a, b, c], mut sorted) = (face.vertices, face.vertices);
            sorted.sort_unstable();
            (sorted, index, (a < b) ^ (b < c) ^ (c < a))
        });
        let mut keyed = Vec::from_iter(keyed.filter(|&([a, b, c], ..)| a != b && b != c));
        keyed.sort_unstable();
        let mut kept = vec![false; self.faces.len()];
        for same in keyed.chunk_by(|a, b| a.0 == b.0) {
            let (_, first, winding) = same[0];
            kept[first] = true;
            self.faces[first].is_two_sided |= same.iter().any(|other| other.2 != winding);
        }
        self.keep(kept);
    }

    /// Keeps the first of the patches that have the same vertices, and says whether it dropped any. The front and the
    /// back of a two-sided polygon are often cut into triangles along different diagonals.
    pub(super) fn drop_repeated_patches(&mut self, patches: &[Vec<usize>]) -> bool {
        let mut keyed = Vec::from_iter(patches.iter().map(|patch| {
            let mut vertices = Vec::from_iter(patch.iter().flat_map(|&face| self.faces[face].vertices));
            vertices.sort_unstable();
            vertices.dedup();
            (vertices, patch)
        }));
        keyed.sort_unstable();
        let mut kept = vec![false; self.faces.len()];
        for same in keyed.chunk_by(|a, b| a.0 == b.0) {
            for &face in same[0].1 {
                kept[face] = true;
                self.faces[face].is_two_sided |= same.len() > 1;
            }
        }
        let drops_any = kept.contains(&false);
        self.keep(kept);
        drops_any
    }

    fn keep(&mut self, kept: Vec<bool>) {
        let mut kept = kept.into_iter();
        self.faces.retain(|_| kept.next() == Some(true));
    }
}
