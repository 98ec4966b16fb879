//! Sparse Cholesky factorisation of a symmetric positive definite matrix of 6×6 blocks, one block row for each body.
//!
//! Bodies are eliminated in order of minimum degree. A chain or a tree then fills nothing in, and costs time in
//! proportion to its length.

use super::spatial::{Block, Vector6, add_scaled, dot};

/// Rounding can make a pivot negative when the true one is this far below its diagonal entry, so it is raised to that.
const MIN_PIVOT: f64 = 1e-15;

#[derive(Debug, Default)]
pub(crate) struct Cholesky {
    /// The bodies, in the order of elimination.
    order: Vec<u32>,
    /// For each body, its place in that order.
    ranks: Vec<u32>,
    /// By rank, where a body's blocks begin in `later` and `off_diagonal`, and then where the last one's end.
    starts: Vec<u32>,
    /// For each block off the diagonal, the rank of its later body. They rise within one body's blocks.
    later: Vec<u32>,
    /// By rank. Once factored, each is upper triangular, with the inverse of each pivot on its diagonal.
    diagonal: Vec<Block>,
    /// The rows of each are the earlier body's, and the columns the later body's.
    off_diagonal: Vec<Block>,
    /// One bit for each pair of bodies that are coupled, while the order is chosen.
    adjacency: Vec<u64>,
    degrees: Vec<u32>,
    /// How many products of two blocks a factorisation takes.
    work: usize,
}

super::matching_capacity!(Cholesky { order, ranks, starts, later, diagonal, off_diagonal, adjacency, degrees });

impl Cholesky {
    /// Chooses the order, and finds which blocks will be filled. A pair with a body beyond `count` couples nothing.
    /// Returns false, as soon as it knows, if a factorisation would take more than `max_work` products of blocks.
    pub(super) fn analyse(&mut self, count: usize, pairs: impl Iterator<Item = [u32; 2]>, max_work: usize) -> bool {
        let Self { order, ranks, starts, later, adjacency, degrees, work, .. } = self;
        let words = count.div_ceil(64);
        refill(adjacency, count * words, 0);
        for [a, b] in pairs.map(|pair| pair.map(|body| body as usize)).filter(|&[a, b]| a < count && b < count) {
            adjacency[a * words + b / 64] |= 1 << (b % 64);
            adjacency[b * words + a / 64] |= 1 << (a % 64);
        }
        let degree = |row: &[u64]| row.iter().map(|word| word.count_ones()).sum::<u32>();
        degrees.clear();
        degrees.extend(adjacency.chunks(words.max(1)).map(degree));
        refill(ranks, count, 0);
        refill(starts, 1, 0);
        order.clear();
        later.clear();
        *work = 0;
        for rank in 0..count as u32 {
            let lowest = degrees.iter().copied().min().unwrap_or(0);
            let body = degrees.iter().position(|&degree| degree == lowest).unwrap_or(0);
            (degrees[body], ranks[body]) = (u32::MAX, rank);
            order.push(body as u32);
            let first = later.len();
            for word in 0..words {
                let mut bits = adjacency[body * words + word];
                while bits != 0 {
                    later.push(word as u32 * 64 + bits.trailing_zeros());
                    bits &= bits - 1;
                }
            }
            starts.push(later.len() as u32);
            *work += 1 + (lowest * (lowest + 2) / 2) as usize;
            if *work > max_work {
                return false;
            }
            // Eliminating a body couples all its neighbours to each other.
            for other in later[first..].iter().map(|&other| other as usize) {
                for word in 0..words {
                    adjacency[other * words + word] |= adjacency[body * words + word];
                }
                for gone in [body, other] {
                    adjacency[other * words + gone / 64] &= !(1 << (gone % 64));
                }
                degrees[other] = degree(&adjacency[other * words..][..words]);
            }
        }
        later.iter_mut().for_each(|body| *body = ranks[*body as usize]);
        starts.windows(2).for_each(|range| later[range[0] as usize..range[1] as usize].sort_unstable());
        true
    }

    pub(super) fn work(&self) -> usize {
        self.work
    }

    /// Makes every block zero.
    pub(super) fn clear(&mut self) {
        refill(&mut self.diagonal, self.order.len(), Block::default());
        refill(&mut self.off_diagonal, self.later.len(), Block::default());
    }

    #[inline(always)]
    pub(super) fn diagonal_mut(&mut self, body: usize) -> &mut Block {
        &mut self.diagonal[self.ranks[body] as usize]
    }

    /// The block that couples two bodies of an analysed pair, and which of the two its rows belong to.
    #[inline(always)]
    pub(super) fn coupling_mut(&mut self, bodies: [usize; 2]) -> (&mut Block, usize) {
        let ranks = bodies.map(|body| self.ranks[body]);
        let earlier = usize::from(ranks[1] < ranks[0]);
        let blocks = self.blocks_of(ranks[earlier] as usize);
        let place = self.later[blocks.clone()].partition_point(|&rank| rank < ranks[1 - earlier]);
        (&mut self.off_diagonal[blocks.start + place], earlier)
    }

    #[inline(always)]
    fn blocks_of(&self, rank: usize) -> std::ops::Range<usize> {
        self.starts[rank] as usize..self.starts[rank + 1] as usize
    }

    /// Replaces the matrix with the upper triangular U for which it equals Uᵀ U.
    #[inline(always)]
    pub(super) fn factor(&mut self) {
        for rank in 0..self.order.len() {
            let blocks = self.blocks_of(rank);
            factor_block(&mut self.diagonal[rank]);
            let pivot = self.diagonal[rank];
            for block in &mut self.off_diagonal[blocks.clone()] {
                for row in 0..6 {
                    let mut sum = block[row];
                    for above in 0..row {
                        add_scaled(&mut sum, &block[above], -pivot[above][row]);
                    }
                    block[row] = sum.map(|entry| entry * pivot[row][row]);
                }
            }
            for first in blocks.clone() {
                let (left, target) = (self.off_diagonal[first], self.later[first] as usize);
                subtract_product(&mut self.diagonal[target], &left, &left);
                let mut place = self.starts[target] as usize;
                for second in first + 1..blocks.end {
                    while self.later[place] < self.later[second] {
                        place += 1;
                    }
                    let right = self.off_diagonal[second];
                    subtract_product(&mut self.off_diagonal[place], &left, &right);
                }
            }
        }
    }

    /// Replaces a right-hand side, given by body, with the solution.
    #[inline(always)]
    pub(super) fn solve(&self, vector: &mut [Vector6]) {
        for (rank, (&body, pivot)) in self.order.iter().zip(&self.diagonal).enumerate() {
            let mut own = vector[body as usize];
            for row in 0..6 {
                own[row] *= pivot[row][row];
                for column in row + 1..6 {
                    own[column] -= pivot[row][column] * own[row];
                }
            }
            vector[body as usize] = own;
            for place in self.blocks_of(rank) {
                let other = &mut vector[self.order[self.later[place] as usize] as usize];
                for (row, &part) in self.off_diagonal[place].iter().zip(&own) {
                    add_scaled(other, row, -part);
                }
            }
        }
        for (rank, (&body, pivot)) in self.order.iter().zip(&self.diagonal).enumerate().rev() {
            let mut own = vector[body as usize];
            for place in self.blocks_of(rank) {
                let other = &vector[self.order[self.later[place] as usize] as usize];
                for (row, part) in self.off_diagonal[place].iter().zip(&mut own) {
                    *part -= dot(row, other);
                }
            }
            for row in (0..6).rev() {
                for column in row + 1..6 {
                    own[row] -= pivot[row][column] * own[column];
                }
                own[row] *= pivot[row][row];
            }
            vector[body as usize] = own;
        }
    }
}

pub(super) fn refill<T: Clone>(list: &mut Vec<T>, count: usize, value: T) {
    list.clear();
    list.resize(count, value);
}

#[inline(always)]
fn factor_block(block: &mut Block) {
    let floors: Vector6 = std::array::from_fn(|row| block[row][row].abs() * MIN_PIVOT);
    let mut own = *block;
    eliminate::<0>(&mut own, floors[0]);
    eliminate::<1>(&mut own, floors[1]);
    eliminate::<2>(&mut own, floors[2]);
    eliminate::<3>(&mut own, floors[3]);
    eliminate::<4>(&mut own, floors[4]);
    eliminate::<5>(&mut own, floors[5]);
    *block = own;
}

/// Turns one row of a block's upper triangle into the factor's. The later rows wait only for a division, and not for the root.
#[inline(always)]
fn eliminate<const ROW: usize>(block: &mut Block, floor: f64) {
    let own = block[ROW];
    let inverse = 1.0 / if own[ROW] > floor { own[ROW] } else { floor + f64::MIN_POSITIVE };
    for later in ROW + 1..6 {
        for column in later..6 {
            block[later][column] -= own[later] * own[column] * inverse;
        }
    }
    let scale = inverse.sqrt();
    block[ROW] = std::array::from_fn(|column| if column > ROW { own[column] * scale } else { 0.0 });
    block[ROW][ROW] = scale;
}

/// Subtracts leftᵀ × right.
#[inline(always)]
fn subtract_product(target: &mut Block, left: &Block, right: &Block) {
    for (row, sum) in target.iter_mut().enumerate() {
        for (left, right) in left.iter().zip(right) {
            add_scaled(sum, right, -left[row]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::spatial::add_outer;
    use super::*;

    #[test]
    fn a_ring_with_chords_is_solved() {
        let pairs = Vec::from_iter((0..70).flat_map(|body| [[body, (body + 1) % 70], [body, (body * 3 + 7) % 71]]));
        let row = |seed: usize| std::array::from_fn(|axis| ((seed * 31 + axis * 17) % 13) as f64 - 6.0);
        let (mut matrix, expected) = (Cholesky::default(), Vec::from_iter((100..170).map(row)));
        assert!(matrix.analyse(70, pairs.iter().copied().filter(|[a, b]| a != b), usize::MAX));
        matrix.clear();
        (0..70).for_each(|body| (0..6).for_each(|axis| matrix.diagonal_mut(body)[axis][axis] = 1.0));
        let mut vector: Vec<Vector6> = expected.clone();
        for (seed, pair) in pairs.iter().enumerate().filter(|(_, [a, b])| a != b && *b < 70) {
            let (bodies, jacobian) = (pair.map(|body| body as usize), [row(seed), row(seed + 5)]);
            let speed = dot(&jacobian[0], &expected[bodies[0]]) + dot(&jacobian[1], &expected[bodies[1]]);
            for (body, row) in bodies.into_iter().zip(&jacobian) {
                add_outer(matrix.diagonal_mut(body), row, row, 1.0);
                add_scaled(&mut vector[body], row, speed);
            }
            let (block, earlier) = matrix.coupling_mut(bodies);
            add_outer(block, &jacobian[earlier], &jacobian[1 - earlier], 1.0);
        }
        matrix.factor();
        matrix.solve(&mut vector);
        assert!(vector.as_flattened().iter().zip(expected.as_flattened()).all(|(a, b)| (a - b).abs() < 1e-9));
    }

    #[test]
    fn a_tree_fills_nothing_in_and_a_clique_is_refused() {
        let mut matrix = Cholesky::default();
        assert!(matrix.analyse(500, (1..500).map(|body| [body, (body - 1) / 3]), 1000));
        assert_eq!(matrix.later.len(), 499);
        assert!(!matrix.analyse(50, (0..50).flat_map(|a| (0..a).map(move |b| [a, b])), 1000));
    }
}
