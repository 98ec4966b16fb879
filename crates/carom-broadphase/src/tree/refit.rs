//! Moves many of the boxes at once. Each stays in its leaf, so the leaves can be shared among threads. The tree is
//! rebuilt when its nodes have grown too much.

use carom_core::NONE;
use carom_math::{Aabb, Real, min};
use carom_simd::LANES;
use carom_tasks::{Executor, for_each};

use super::rebuild::FILL;
use super::{Node, Tree, node_and_lane};
use crate::stage::Proxy;

/// With at least one box in this many moving, walking all the nodes costs less than finding each box's place.
const REFIT_RATIO: usize = 4;
/// The fewest moved boxes that are refitted. A tree of this many has nodes above its leaves.
pub(super) const MIN_MOVED: usize = 64;
/// Nodes in a block.
const GRAIN: usize = 32;

/// What a refit does to one node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Refit {
    /// For each lane of a leaf, the index of its proxy among those that moved, or `NONE`.
    new_boxes: [u32; LANES],
    /// A leaf's new box and degradation, if any of its own boxes has moved.
    outcome: Option<(Aabb, usize)>,
}

impl Node {
    /// Its box, and how much its growth degrades the tree. A query visits a node about in proportion to its area.
    fn bounds_and_degradation(&self, boxes_in_tree: usize) -> (Aabb, usize) {
        let (around, below) =
            (self.boxes.union(), usize::from(self.count).saturating_mul(FILL.saturating_pow(self.height.into())));
        let spread = around.half_area() / self.reference_area - 1.0;
        (around, min(spread * below as Real, boxes_in_tree as Real) as usize)
    }
}

impl Tree {
    pub(crate) fn is_worth_refitting(&self, moved: usize) -> bool {
        moved.min(self.count) >= MIN_MOVED && moved * REFIT_RATIO >= self.count
    }

    /// All the proxies must be in the tree.
    pub(crate) fn refit(&mut self, executor: &dyn Executor, proxies: &[Proxy]) {
        let Self { nodes, refits, slots, count, .. } = self;
        refits.clear();
        refits.resize(nodes.len(), Refit { new_boxes: [NONE; LANES], outcome: None });
        for (place, proxy) in (0..).zip(proxies) {
            let (leaf, lane) = node_and_lane(slots[proxy.id as usize]);
            refits[leaf].new_boxes[lane] = place;
        }
        for_each(executor, (&mut nodes[..], &mut refits[..]), GRAIN, |_, (nodes, refits)| {
            for (node, refit) in nodes.iter_mut().zip(refits).filter(|(_, refit)| refit.new_boxes != [NONE; LANES]) {
                for (lane, &place) in refit.new_boxes.iter().enumerate() {
                    proxies.get(place as usize).into_iter().for_each(|proxy| node.boxes.set(lane, &proxy.bounds));
                }
                refit.outcome = Some(node.bounds_and_degradation(*count));
            }
        });
        self.refit_branch(self.root.unwrap_or_default() as usize);
        self.rebuild_if_degraded(executor);
    }

    /// The new box of a node above the leaves, if it has one.
    fn refit_branch(&mut self, index: usize) -> Option<Aabb> {
        let (Node { children, count, height, .. }, mut changed) = (self.nodes[index], false);
        for (lane, &child) in children[..count.into()].iter().enumerate() {
            let around = match height {
                1 => self.refits[child as usize].outcome.map(|outcome| self.add_degradation(outcome)),
                _ => self.refit_branch(child as usize),
            };
            around.iter().for_each(|around| self.nodes[index].boxes.set(lane, around));
            changed |= around.is_some();
        }
        changed.then(|| self.add_degradation(self.nodes[index].bounds_and_degradation(self.count)))
    }

    fn add_degradation(&mut self, (around, degradation): (Aabb, usize)) -> Aabb {
        self.degradation = self.degradation.saturating_add(degradation);
        around
    }
}
