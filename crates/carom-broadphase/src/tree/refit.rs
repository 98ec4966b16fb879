//! Moves a large share of the boxes at once. Each stays in its leaf, so the leaves can be shared among threads, and the
//! tree is rebuilt when its nodes have spread.

use carom_core::NONE;
use carom_math::{Aabb, Real, min};
use carom_simd::LANES;
use carom_tasks::{Executor, for_each};

use super::rebuild::FILL;
use super::{Node, Tree, node_and_lane};
use crate::Proxy;

/// With at least one box in this many moving, walking all the nodes costs less than finding each box's place.
const SPARSEST: usize = 4;
/// A tree of this many boxes has nodes above its leaves.
pub(super) const MIN_MOVED: usize = 64;
/// Nodes in a block.
const GRAIN: usize = 32;

/// What a refit does to one node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Refit {
    /// For each lane of a leaf, its place among the proxies, or `NONE`.
    arrivals: [u32; LANES],
    /// A leaf's new box and wear, if any of its own boxes has moved.
    outcome: Option<(Aabb, usize)>,
}

impl Node {
    /// Its box, and how much that wears the tree: a query meets a node about as often as its area says.
    fn survey(&self, boxes_in_tree: usize) -> (Aabb, usize) {
        let (around, below) =
            (self.boxes.union(), usize::from(self.count).saturating_mul(FILL.saturating_pow(self.height.into())));
        let spread = around.half_area() / self.settled_area - 1.0;
        (around, min(spread * below as Real, boxes_in_tree as Real) as usize)
    }
}

impl Tree {
    pub(crate) fn is_worth_refitting(&self, moved: usize) -> bool {
        moved.min(self.count) >= MIN_MOVED && moved * SPARSEST >= self.count
    }

    /// All the proxies must be in the tree.
    pub(crate) fn refit(&mut self, executor: &dyn Executor, proxies: &[Proxy]) {
        let Self { nodes, refits, seats, count, .. } = self;
        refits.clear();
        refits.resize(nodes.len(), Refit { arrivals: [NONE; LANES], outcome: None });
        for (place, proxy) in (0..).zip(proxies) {
            let (leaf, lane) = node_and_lane(seats[proxy.id as usize]);
            refits[leaf].arrivals[lane] = place;
        }
        for_each(executor, (&mut nodes[..], &mut refits[..]), GRAIN, |_, (nodes, refits)| {
            for (node, refit) in nodes.iter_mut().zip(refits).filter(|(_, refit)| refit.arrivals != [NONE; LANES]) {
                for (lane, &place) in refit.arrivals.iter().enumerate() {
                    proxies.get(place as usize).into_iter().for_each(|proxy| node.boxes.set(lane, &proxy.bounds));
                }
                refit.outcome = Some(node.survey(*count));
            }
        });
        self.refit_branch(self.root.unwrap_or_default() as usize);
        self.rebuild_if_worn(executor);
    }

    /// The new box of a node above the leaves, if it has one.
    fn refit_branch(&mut self, index: usize) -> Option<Aabb> {
        let (Node { children, count, height, .. }, mut changed) = (self.nodes[index], false);
        for (lane, &child) in children[..count.into()].iter().enumerate() {
            let around = match height {
                1 => self.refits[child as usize].outcome.map(|outcome| self.wear_by(outcome)),
                _ => self.refit_branch(child as usize),
            };
            around.iter().for_each(|around| self.nodes[index].boxes.set(lane, around));
            changed |= around.is_some();
        }
        changed.then(|| self.wear_by(self.nodes[index].survey(self.count)))
    }

    fn wear_by(&mut self, (around, wear): (Aabb, usize)) -> Aabb {
        self.wear = self.wear.saturating_add(wear);
        around
    }
}
