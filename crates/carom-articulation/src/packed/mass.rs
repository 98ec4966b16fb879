//! A small tree's mass matrix, and its factor Lᵀ D L.
//!
//! The matrix comes from the composite rigid-body algorithm. An entry is zero unless one of its two degrees of freedom is above
//! the other, and eliminating from the leaves inward keeps it so (Featherstone, "Rigid Body Dynamics Algorithms", 6.5). Rows are
//! stored whole, in `BLOCKS` blocks of four, so that a block is worked on at once.

use carom_simd::{Four, Quad, Simd};

use super::{PackedTree, load, momentum, power};
use crate::Tree;
use crate::dynamics::refill;

/// The most degrees of freedom.
const MAX_DEGREES: usize = 48;
/// That many ones and as many zeros. From `MAX_DEGREES - n` on, it masks all but the first n entries of a row.
const MASKS: [[f64; MAX_DEGREES]; 2] = [[1.0; MAX_DEGREES], [0.0; MAX_DEGREES]];

#[derive(Debug, Default)]
pub struct MassFactor {
    /// Each row up to its diagonal, with no armature.
    entries: Vec<Four>,
    /// Each row of L before its diagonal, and zeros to fill whole blocks of rows.
    lower: Vec<Four>,
    /// The inertia of each node with all beyond it.
    composites: Vec<[Four; 5]>,
}

impl MassFactor {
    pub const MAX_BLOCKS: usize = MAX_DEGREES / 4;

    /// Makes room for vectors of this many blocks.
    pub fn reserve(&mut self, blocks: usize) {
        for list in [&mut self.entries, &mut self.lower] {
            list.reserve((4 * blocks * blocks).saturating_sub(list.len()));
        }
        self.composites.reserve((4 * blocks + 1).saturating_sub(self.composites.len()));
    }

    pub fn load(&mut self, tree: &Tree, blocks: usize) {
        refill(&mut self.entries, tree.velocity_count() * blocks, [0.0; 4]);
        refill(&mut self.lower, 4 * blocks * blocks, [0.0; 4]);
        self.composites.resize(tree.nodes.len(), [[0.0; 4]; 5]);
    }

    /// Works out the matrix, for a tree that has been placed.
    #[inline(always)]
    pub fn update<S: Simd, const BLOCKS: usize>(&mut self, simd: S, placed: &PackedTree) {
        let (nodes, rows) = (&placed.nodes[..], self.entries.as_chunks_mut::<BLOCKS>().0);
        let composites = &mut self.composites[..nodes.len()];
        composites.iter_mut().zip(nodes).for_each(|(composite, node)| *composite = node.inertia);
        for (index, row) in (1..nodes.len()).zip(rows).rev() {
            let (own, mut above) = (composites[index], index);
            let momentum = momentum(simd, &own, load(simd, &nodes[index].axis));
            while above != 0 {
                row.as_flattened_mut()[above - 1] = power(simd, &nodes[above].axis, &momentum);
                above = nodes[above].parent;
            }
            for (sum, part) in composites[nodes[index].parent].iter_mut().zip(&own) {
                *sum = (Quad::load(simd, sum) + Quad::load(simd, part)).store();
            }
        }
    }

    /// How much more kinetic energy the tree has at the speeds `to` than at `from`.
    #[inline(always)]
    pub fn energy_change<S: Simd, const BLOCKS: usize>(
        &self,
        simd: S,
        tree: &Tree,
        from: &[Four; BLOCKS],
        to: &[Four; BLOCKS],
    ) -> f64 {
        let (mut lower, mut diagonal) = (Quad::splat(simd, 0.0), 0.0);
        for (degree, (row, node)) in self.entries.as_chunks::<BLOCKS>().0.iter().zip(&tree.nodes[1..]).enumerate() {
            let (old, now) = (from.as_flattened()[degree], to.as_flattened()[degree]);
            for block in 0..=degree / 4 {
                let products = Quad::load(simd, &to[block]) * now - Quad::load(simd, &from[block]) * old;
                lower = lower + Quad::load(simd, &row[block]) * products;
            }
            diagonal += (node.armature - row.as_flattened()[degree]) * (now * now - old * old);
        }
        lower.sum() + 0.5 * diagonal
    }

    /// Factors the matrix plus the armatures and a diagonal, which becomes the inverse of D. A pivot is raised to `least` times
    /// its node's typical inertia.
    #[inline(always)]
    pub fn factor<S: Simd, const BLOCKS: usize>(
        &mut self,
        simd: S,
        tree: &Tree,
        least: f64,
        diagonal: &mut [Four; BLOCKS],
    ) {
        let (nodes, entries) = (&tree.nodes[..], self.entries.as_chunks::<BLOCKS>().0);
        let lower = &mut self.lower.as_chunks_mut::<BLOCKS>().0[..4 * BLOCKS];
        lower.iter_mut().zip(entries).for_each(|(own, row)| *own = *row);
        for (degree, node) in nodes[1..].iter().enumerate().rev() {
            let (row, slot) = (lower[degree], &mut diagonal.as_flattened_mut()[degree]);
            let (pivot, floor) = (row.as_flattened()[degree] + *slot + node.armature, least * node.typical_inertia);
            let (inverse, mut above) = (1.0 / if pivot > floor { pivot } else { floor }, node.parent);
            *slot = inverse;
            // What this leaves past a row's diagonal is masked when that row's turn comes.
            while above != 0 {
                let (factor, other) = (row.as_flattened()[above - 1] * inverse, &mut lower[above - 1]);
                for block in (0..BLOCKS).take_while(|block| BLOCKS <= 3 || 4 * block < above) {
                    other[block] = (Quad::load(simd, &other[block]) - Quad::load(simd, &row[block]) * factor).store();
                }
                above = nodes[above].parent;
            }
            let masks = &MASKS.as_flattened()[MAX_DEGREES - degree..].as_chunks().0[..BLOCKS];
            for ((own, part), mask) in lower[degree].iter_mut().zip(&row).zip(masks) {
                *own = (Quad::load(simd, part) * Quad::load(simd, mask) * inverse).store();
            }
        }
    }

    /// Multiplies forces by L⁻ᵀ.
    #[inline(always)]
    pub fn reduce<S: Simd, const BLOCKS: usize>(&self, simd: S, forces: &mut [Four; BLOCKS]) {
        let lower = &self.lower.as_chunks::<BLOCKS>().0[..4 * BLOCKS];
        for block in (0..BLOCKS).rev() {
            if forces[block] == [0.0; 4] {
                continue;
            }
            let (rows, mut own) = (&lower[4 * block..][..4], Quad::load(simd, &forces[block]));
            for lane in [3, 2, 1] {
                own = own - Quad::load(simd, &rows[lane][block]) * own.store()[lane];
            }
            let own = own.store();
            forces[block] = own;
            for (before, sum) in forces[..block].iter_mut().enumerate() {
                let part = |lane: usize| Quad::load(simd, &rows[lane][before]) * own[lane];
                *sum = (Quad::load(simd, sum) - ((part(0) + part(1)) + (part(2) + part(3)))).store();
            }
        }
    }

    /// Multiplies speeds by L⁻¹.
    #[inline(always)]
    pub fn expand<S: Simd, const BLOCKS: usize>(&self, simd: S, speeds: &mut [Four; BLOCKS]) {
        let lower = &self.lower.as_chunks::<BLOCKS>().0[..4 * BLOCKS];
        for block in 0..BLOCKS {
            let mut own = speeds[block];
            for (lane, row) in lower[4 * block..][..4].iter().enumerate() {
                let mut sum = Quad::splat(simd, 0.0);
                for before in 0..block {
                    sum = sum + Quad::load(simd, &row[before]) * Quad::load(simd, &speeds[before]);
                }
                own[lane] -= (0..lane).fold(sum.sum(), |sum, before| sum + row[block][before] * own[before]);
            }
            speeds[block] = own;
        }
    }
}
