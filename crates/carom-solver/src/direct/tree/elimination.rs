//! Factors the trees' part of the Hessian, from the leaves inward.
//!
//! A node's motion is its parent's plus S x. Putting that in and eliminating the scalar x hands the node's 6×6 block on to its
//! parent, as the articulated-body algorithm does, so a tree costs time in proportion to its length. An edge between two links,
//! or between a link and a free body, is a *coupling*, which is handed on with the block. What is left between free bodies is
//! added to their own [factor](crate::direct::cholesky).

use super::forest::{Forest, about_origin, at_arm};
use super::pivots::{End, LAST, Pivot, WORLD, add_block, outer};
use crate::direct::cholesky::{Cholesky, refill};
use crate::direct::row::RowState;
use crate::direct::spatial::{Block, Vector3, Vector6, add_scaled, dot, max, transposed};
use crate::tuning::{MAX_COUPLINGS, MIN_NODE_PIVOT};

impl Forest {
    /// Begins a factor with the inertias and the forest's own rows, whose `states` these are.
    #[inline(always)]
    pub(crate) fn begin_factor(&mut self, states: &[RowState], bodies: &mut Cholesky) {
        let Self { nodes, rows, terms, elimination, .. } = self;
        elimination.couplings.clear();
        elimination.pivots.clear();
        elimination.pivots.extend(nodes.iter().map(|node| Pivot {
            block: node.inertia.matrix().data.0,
            column: [0.0; 6],
            scalar: node.armature,
            first_coupling: LAST,
        }));
        for (row, state) in rows.iter().zip(states).filter(|(_, state)| state.is_free) {
            // A speed is the part along its axis of the node's motion less its parent's.
            let reading = |&(index, weight): &(usize, f64)| {
                let node = &nodes[index];
                let factor = weight / dot(&node.axis, &node.axis);
                ([(End::Node(index), 1.0), (End::Node(node.parent), -1.0)], node.axis.map(|part| part * factor))
            };
            let terms = &terms[row.terms.clone()];
            for (number, term) in terms.iter().enumerate() {
                elimination.pivots[term.0].scalar += state.gain * term.1 * term.1;
                for (other_ends, other) in terms[..number].iter().map(reading) {
                    let (ends, own) = reading(term);
                    for ((first, sign), (second, other_sign)) in
                        ends.into_iter().flat_map(|end| other_ends.map(|own| (end, own)))
                    {
                        elimination.couple(
                            [first, second],
                            &outer(&own, &other, state.gain * sign * other_sign),
                            bodies,
                        );
                    }
                }
            }
        }
    }

    /// Adds the blocks of an edge that has a link: of its first body, of its second, and between them. The first `count` places
    /// are free bodies. Without its coupling an edge still stiffens both, so Newton's method only takes more iterations.
    #[inline(always)]
    pub(crate) fn add_edge(
        &mut self,
        places: [usize; 2],
        count: usize,
        sums: &[Block; 3],
        is_coupled: bool,
        bodies: &mut Cholesky,
    ) {
        let ends = places.map(|place| match self.attachment(place) {
            Some(own) => (End::Node(own.node), own.arm),
            None => (if place < count { End::Body(place) } else { WORLD }, Vector3::zeros()),
        });
        let shifted = |block: &Block, [of_rows, of_columns]: [usize; 2]| {
            let half = transposed(&block.map(|row| about_origin(&row, &ends[of_columns].1)));
            transposed(&half.map(|column| about_origin(&column, &ends[of_rows].1)))
        };
        for side in (0..2).filter(|&side| ends[side].0 != WORLD) {
            add_block(self.elimination.diagonal_mut(ends[side].0, bodies), &shifted(&sums[side], [side; 2]));
        }
        let ends = ends.map(|end| end.0);
        if is_coupled && !ends.contains(&WORLD) && self.elimination.couplings.len() < MAX_COUPLINGS + self.terms.len() {
            self.elimination.couple(ends, &shifted(&sums[2], [0, 1]), bodies);
        }
    }

    /// Eliminates every node. The free bodies' factor is to be made next.
    #[inline(always)]
    pub(crate) fn factor(&mut self, bodies: &mut Cholesky) {
        for (index, node) in self.nodes.iter().enumerate().skip(1).rev() {
            let (above, rest) = self.elimination.pivots.split_at_mut(index);
            let (own, mut column) = (&mut rest[0], [0.0; 6]);
            own.block.iter().zip(&node.axis).for_each(|(row, &part)| add_scaled(&mut column, row, part));
            let scalar = 1.0 / max(dot(&node.axis, &column) + own.scalar, MIN_NODE_PIVOT * node.typical_inertia);
            (own.column, own.scalar) = (column, scalar);
            for ((sum, row), part) in above[node.parent].block.iter_mut().zip(&own.block).zip(column) {
                let mut row = *row;
                add_scaled(&mut row, &column, -part * scalar);
                add_scaled(sum, &row, 1.0);
            }
            if own.first_coupling != LAST {
                self.elimination.hand_on(index, &node.axis, End::Node(node.parent), bodies);
            }
        }
    }

    /// Replaces a right-hand side with the solution: the nodes' part is in the forest's step, and the bodies' is by place.
    #[inline(always)]
    pub(crate) fn solve(&mut self, matrix: &Cholesky, bodies: &mut [Vector6]) {
        if self.attachments.is_empty() {
            refill(&mut self.spatial, self.nodes.len(), [0.0; 6]);
        } else {
            self.collect_wrenches(bodies);
        }
        let Self { nodes, step, spatial, elimination, attachments, .. } = self;
        for (index, (node, pivot)) in nodes.iter().zip(&elimination.pivots).enumerate().skip(1).rev() {
            let mut wrench = spatial[index];
            step[index] += dot(&node.axis, &wrench);
            let share = -step[index] * pivot.scalar;
            add_scaled(&mut wrench, &pivot.column, share);
            add_scaled(&mut spatial[node.parent], &wrench, 1.0);
            for own in elimination.couplings_of(index) {
                match own.other {
                    End::Body(body) => add_scaled(&mut bodies[body], &own.column, share),
                    End::Node(other) => add_scaled(&mut spatial[other], &own.column, share),
                }
            }
        }
        matrix.solve(bodies);
        spatial[0] = [0.0; 6];
        for (index, (node, pivot)) in nodes.iter().zip(&elimination.pivots).enumerate().skip(1) {
            let mut motion = spatial[node.parent];
            let coupled = elimination.couplings_of(index).map(|own| match own.other {
                End::Body(body) => dot(&own.column, &bodies[body]),
                End::Node(other) => dot(&own.column, &spatial[other]),
            });
            step[index] = (step[index] - coupled.sum::<f64>() - dot(&pivot.column, &motion)) * pivot.scalar;
            add_scaled(&mut motion, &node.axis, step[index]);
            spatial[index] = motion;
        }
        attachments.iter().for_each(|own| bodies[own.place] = at_arm(&spatial[own.node], &own.arm));
    }
}
