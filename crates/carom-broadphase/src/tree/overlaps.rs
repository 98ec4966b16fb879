//! Finds what each of many boxes overlaps in a tree.
//!
//! A search for one box mostly waits on branches that cannot be predicted. So the boxes go down together, a level at a time, and
//! each node's overlapping children are listed without a branch.

use carom_bvh::keep_children;
use carom_simd::LANES;

use super::Tree;
use crate::stage::Proxy;

/// How many searches wait at a level before they go on down.
const WAITING: usize = 64;

/// Searches that have come to one level of the tree.
struct Level {
    /// The place of each one's box among the proxies, and the node or the id that it has reached.
    queries: [u32; WAITING + LANES],
    children: [u32; WAITING + LANES],
    count: usize,
}

impl Level {
    const EMPTY: Self = Self { queries: [0; WAITING + LANES], children: [0; WAITING + LANES], count: 0 };

    fn entries(&self) -> impl Iterator<Item = (u32, u32)> {
        self.queries[..self.count].iter().copied().zip(self.children.iter().copied())
    }
}

impl Tree {
    /// Calls `visit` with the id of each proxy that `is_wanted` and the id of each box that it overlaps, in no order.
    pub(crate) fn for_each_overlap(
        &self,
        proxies: &[Proxy],
        is_wanted: impl Fn(&Proxy) -> bool,
        visit: &mut impl FnMut(u32, u32),
    ) {
        let Some(root) = self.root else { return };
        for proxies in proxies.chunks(WAITING) {
            let mut top = Level::EMPTY;
            for (query, proxy) in (0..).zip(proxies) {
                (top.queries[top.count], top.children[top.count]) = (query, root);
                top.count += usize::from(is_wanted(proxy));
            }
            self.descend(proxies, &top, self.nodes[root as usize].height, visit);
        }
    }

    /// Nodes have at least two entries, so this recurs at most 32 times.
    fn descend(&self, proxies: &[Proxy], level: &Level, height: u8, visit: &mut impl FnMut(u32, u32)) {
        let mut below = Level::EMPTY;
        for (place, (query, node)) in level.entries().enumerate() {
            let (node, room) = (&self.nodes[node as usize], below.count..below.count + LANES);
            let lanes = node.boxes.overlapping(&proxies[query as usize].bounds);
            below.queries[room.clone()].fill(query);
            below.count += keep_children(&node.children, lanes, &mut below.children[room]);
            if below.count >= WAITING || place + 1 == level.count {
                match height {
                    0 => below.entries().for_each(|(query, id)| visit(proxies[query as usize].id, id)),
                    _ => self.descend(proxies, &below, height - 1, visit),
                }
                below.count = 0;
            }
        }
    }
}
