//! Sorts a tree afresh, from the top down. Insertion alone leaves its upper levels as the first few boxes shaped them.

use carom_math::{Aabb, largest_axis};
use carom_simd::LANES;

use super::{Entry, Tree};

/// A rebuild is due when the wear is this many times the count of boxes. Putting a moved box in again wears it by 1.
const WORN: usize = 2;
/// So a growing tree is rebuilt each time that it has grown by a half.
pub(super) const NEWCOMER_WEAR: usize = 6;
/// A larger tree is not rebuilt within a step, which would be felt as a pause.
pub(super) const MOST_WORN_BY_MOTION: usize = 1 << 14;
/// A smaller tree is as good in any order.
const LEAST_REBUILT: usize = 64;
/// The most entries in a new node, which leaves room for more.
const FILL: usize = LANES - 1;

impl Tree {
    #[inline]
    pub(super) fn rebuild_if_worn(&mut self) {
        if self.wear > WORN * self.count && self.count >= LEAST_REBUILT {
            self.rebuild();
        }
    }

    fn rebuild(&mut self) {
        let mut entries = std::mem::take(&mut self.entries);
        self.dissolve(self.root.unwrap_or_default(), &mut entries);
        let height = (entries.len() - 1).ilog(FILL) as u8;
        self.root = Some(self.build(&mut entries, height).0);
        entries.clear();
        (self.entries, self.wear) = (entries, 0);
    }

    fn dissolve(&mut self, index: u32, entries: &mut Vec<Entry>) {
        for lane in 0..self.nodes[index as usize].count.into() {
            match (self.entry(index as usize, lane), self.nodes[index as usize].height) {
                (entry, 0) => entries.push(entry),
                ((child, _), _) => self.dissolve(child, entries),
            }
        }
        self.node_indices.give_back(index);
    }

    fn build(&mut self, entries: &mut [Entry], height: u8) -> Entry {
        let node = self.new_node(height, if height == 0 { entries } else { &[] });
        if height > 0 {
            let children = entries.len().div_ceil(FILL.pow(height.into()));
            self.divide(node, entries, children, height - 1);
        }
        (node, self.settle(node))
    }

    /// Gives a node some children of equal size, by halving along the longest axis.
    fn divide(&mut self, node: u32, entries: &mut [Entry], children: usize, height: u8) {
        if children == 1 {
            let child = self.build(entries, height);
            return self.append(node, &child);
        }
        let axis = largest_axis(Aabb::of_points(entries.iter().map(|(_, bounds)| bounds.centre())).size());
        let (middle, along) =
            (entries.len() * (children / 2) / children, |(_, bounds): &Entry| bounds.low[axis] + bounds.high[axis]);
        entries.select_nth_unstable_by(middle, |a, b| along(a).total_cmp(&along(b)));
        let (front, back) = entries.split_at_mut(middle);
        self.divide(node, front, children / 2, height);
        self.divide(node, back, children - children / 2, height);
    }
}
