//! The blocks of the trees' part of the Hessian, while its nodes are [eliminated](super::elimination).

use crate::direct::cholesky::Cholesky;
use crate::direct::spatial::{Block, Vector6, add_outer, add_scaled, transposed};

/// What a block's rows or columns belong to. The greatest is eliminated first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum End {
    Body(usize),
    Node(usize),
}

pub(super) const WORLD: End = End::Node(0);
pub(super) const LAST: usize = usize::MAX;

#[derive(Clone, Copy, Debug)]
pub(super) struct Coupling {
    pub(super) other: End,
    /// Its rows are those of the node that has it.
    block: Block,
    /// Once that node is eliminated, how its scalar couples to the other.
    pub(super) column: Vector6,
    /// The node's next coupling, or [`LAST`].
    next: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Pivot {
    pub(super) block: Block,
    /// The block times the node's axis.
    pub(super) column: Vector6,
    /// What acts on the scalar alone. Once the node is eliminated, one over its pivot.
    pub(super) scalar: f64,
    pub(super) first_coupling: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Elimination {
    pub(super) pivots: Vec<Pivot>,
    pub(super) couplings: Vec<Coupling>,
}

crate::direct::matching_capacity!(Elimination { pivots, couplings });

#[inline(always)]
pub(super) fn add_block(sum: &mut Block, block: &Block) {
    sum.iter_mut().zip(block).for_each(|(sum, row)| add_scaled(sum, row, 1.0));
}

#[inline(always)]
pub(super) fn outer(left: &Vector6, right: &Vector6, factor: f64) -> Block {
    left.map(|part| right.map(|other| other * (part * factor)))
}

impl Elimination {
    #[inline(always)]
    pub(super) fn diagonal_mut<'a>(&'a mut self, end: End, bodies: &'a mut Cholesky) -> &'a mut Block {
        match end {
            End::Body(body) => bodies.diagonal_mut(body),
            End::Node(node) => &mut self.pivots[node].block,
        }
    }

    /// Adds a block between two ends, and its transpose between them the other way round.
    #[inline(always)]
    pub(super) fn couple(&mut self, ends: [End; 2], block: &Block, bodies: &mut Cholesky) {
        let (early, other) = (ends[0].max(ends[1]), ends[0].min(ends[1]));
        let (sum, is_transposed) = match (early, ends) {
            _ if ends.contains(&WORLD) => return,
            _ if early == other => {
                let sum = self.diagonal_mut(early, bodies);
                add_block(sum, block);
                (sum, true)
            }
            (_, [End::Body(first), End::Body(second)]) => {
                let (sum, earlier) = bodies.coupling_mut([first, second]);
                (sum, earlier == 1)
            }
            (End::Node(node), _) => (self.coupling_mut(node, other), early != ends[0]),
            (End::Body(_), _) => return,
        };
        if is_transposed { add_block(sum, &transposed(block)) } else { add_block(sum, block) }
    }

    #[inline(always)]
    fn coupling_mut(&mut self, node: usize, other: End) -> &mut Block {
        let mut index = self.pivots[node].first_coupling;
        while self.couplings.get(index).is_some_and(|own| own.other != other) {
            index = self.couplings[index].next;
        }
        if index == LAST {
            index = self.couplings.len();
            let next = std::mem::replace(&mut self.pivots[node].first_coupling, index);
            self.couplings.push(Coupling { other, block: Block::default(), column: [0.0; 6], next });
        }
        &mut self.couplings[index].block
    }

    #[inline(always)]
    pub(super) fn couplings_of(&self, node: usize) -> impl Iterator<Item = &Coupling> {
        std::iter::successors(self.couplings.get(self.pivots[node].first_coupling), |own| self.couplings.get(own.next))
    }

    /// Hands on the couplings of a node whose own pivot is known.
    #[inline(always)]
    pub(super) fn hand_on(&mut self, node: usize, axis: &Vector6, parent: End, bodies: &mut Cholesky) {
        let Pivot { column: to_parent, scalar, first_coupling, .. } = self.pivots[node];
        let mut index = first_coupling;
        while let Some(&Coupling { other, mut block, next, .. }) = self.couplings.get(index) {
            let mut column = [0.0; 6];
            block.iter().zip(axis).for_each(|(row, &part)| add_scaled(&mut column, row, part));
            self.couplings[index].column = column;
            add_outer(&mut block, &to_parent, &column, -scalar);
            self.couple([parent, other], &block, bodies);
            add_outer(self.diagonal_mut(other, bodies), &column, &column, -scalar);
            let mut earlier = first_coupling;
            while earlier != index {
                let own = &self.couplings[earlier];
                let (end, block);
                (end, block, earlier) = (own.other, outer(&own.column, &column, -scalar), own.next);
                self.couple([end, other], &block, bodies);
            }
            index = next;
        }
    }
}
