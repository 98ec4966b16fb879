//! Rebuilds a tree from the top down, by median splits. Insertion alone leaves its upper levels as the first few boxes
//! shaped them.

use arrayvec::ArrayVec;
use carom_math::{Aabb, largest_axis};
use carom_simd::LANES;
use carom_tasks::{Executor, Serial, for_each};

use super::{Child, Tree};

/// A rebuild is due when the degradation is this many times the count of boxes. Reinserting a moved box adds 1.
const REBUILD_THRESHOLD: usize = 2;
/// What a new proxy adds to the degradation. A growing tree is then rebuilt each time that it has grown by a half.
pub(super) const NEW_PROXY_DEGRADATION: usize = 6;
/// A larger tree is not rebuilt for the motion of a few of its boxes, which would be felt as a pause.
pub(super) const MAX_REBUILT_FOR_MOTION: usize = 1 << 14;
/// A tree with fewer boxes is never rebuilt, since their order hardly matters.
const MIN_REBUILT: usize = 64;
/// The most entries in a new node, which leaves room for more.
pub(super) const FILL: usize = LANES - 1;
/// The sorting is shared out in this many pieces, if each has the least size.
const PIECES: usize = 16;
const MIN_PIECE: usize = 64;

/// The entries that are to be below some sibling nodes of equal size.
struct Subtree<'a> {
    entries: &'a mut [Child],
    nodes: usize,
    height: u8,
}

impl<'a> Subtree<'a> {
    /// The children of its one node, or nothing if that is a leaf.
    fn below(self) -> Option<Self> {
        let nodes = self.entries.len().div_ceil(FILL.pow(self.height.into()));
        Some(Self { nodes, height: self.height.checked_sub(1)?, ..self })
    }

    /// The same entries at the highest level at which they fill more than one node, if there is one.
    fn divisible(self) -> Option<Self> {
        if self.nodes > 1 { Some(self) } else { self.below()?.divisible() }
    }

    fn middle(&self) -> usize {
        self.entries.len() * (self.nodes / 2) / self.nodes
    }

    fn halves(self) -> [Self; 2] {
        let (middle, Self { entries, nodes, height }) = (self.middle(), self);
        let (front, back) = entries.split_at_mut(middle);
        [Self { entries: front, nodes: nodes / 2, height }, Self { entries: back, nodes: nodes - nodes / 2, height }]
    }

    /// Partitions its entries at the middle, along the longest axis.
    fn partition(&mut self) {
        let axis = largest_axis(Aabb::of_points(self.entries.iter().map(|(_, bounds)| bounds.centre())).size());
        let along = |(_, bounds): &Child| bounds.low[axis] + bounds.high[axis];
        self.entries.select_nth_unstable_by(self.middle(), |a, b| along(a).total_cmp(&along(b)));
    }

    fn sort(&mut self) {
        self.partition();
        let whole = Subtree { entries: &mut *self.entries, ..*self };
        whole.halves().into_iter().filter_map(Subtree::divisible).for_each(|mut half| half.sort());
    }

    fn sort_on(self, executor: &dyn Executor) {
        let executor = if self.entries.len() < PIECES * MIN_PIECE { &Serial } else { executor };
        let mut pieces = ArrayVec::<_, PIECES>::from_iter(self.divisible());
        for _ in 0..PIECES.ilog2() {
            for_each(executor, &mut pieces[..], 1, |_, pieces| pieces.iter_mut().for_each(Self::partition));
            pieces = pieces.into_iter().flat_map(Self::halves).filter_map(Self::divisible).collect();
        }
        for_each(executor, &mut pieces[..], 1, |_, pieces| pieces.iter_mut().for_each(Self::sort));
    }
}

impl Tree {
    #[inline]
    pub(super) fn rebuild_if_degraded(&mut self, executor: &dyn Executor) {
        if self.degradation > REBUILD_THRESHOLD * self.count && self.count >= MIN_REBUILT {
            self.rebuild(executor);
        }
    }

    fn rebuild(&mut self, executor: &dyn Executor) {
        let mut entries = std::mem::take(&mut self.entries);
        self.free_subtree(self.root.unwrap_or_default(), &mut entries);
        let height = (entries.len() - 1).ilog(FILL) as u8;
        Subtree { entries: &mut entries, nodes: 1, height }.sort_on(executor);
        self.root = Some(self.build(Subtree { entries: &mut entries, nodes: 1, height }).0);
        entries.clear();
        (self.entries, self.degradation) = (entries, 0);
    }

    fn free_subtree(&mut self, index: u32, entries: &mut Vec<Child>) {
        for lane in 0..self.nodes[index as usize].count.into() {
            match (self.entry(index as usize, lane), self.nodes[index as usize].height) {
                (entry, 0) => entries.push(entry),
                ((child, _), _) => self.free_subtree(child, entries),
            }
        }
        self.node_indices.release(index);
    }

    /// Makes the one node of a sorted piece.
    fn build(&mut self, piece: Subtree<'_>) -> Child {
        let node = self.new_node(piece.height, if piece.height == 0 { piece.entries } else { &[] });
        piece.below().into_iter().for_each(|children| self.build_children(node, children));
        (node, self.record_area(node))
    }

    fn build_children(&mut self, parent: u32, children: Subtree<'_>) {
        if children.nodes == 1 {
            let child = self.build(children);
            return self.append(parent, &child);
        }
        children.halves().into_iter().for_each(|half| self.build_children(parent, half));
    }
}
