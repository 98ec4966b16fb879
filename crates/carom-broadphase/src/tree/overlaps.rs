//! Finds what each of many boxes overlaps in a tree.
//!
//! A search for one box mostly waits on branches that cannot be predicted. So the boxes go down together, a level at a time, and
//! each node's overlapping children are listed without a branch.

use carom_simd::{LANES, Simd, set_lanes, vectorized};

use super::{Node, Tree};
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

/// For each set of lanes, as bits, those lanes in order.
const LANES_IN: [[u8; LANES]; 1 << LANES] = {
    let (mut table, mut place) = ([[0; LANES]; 1 << LANES], 0);
    while place < LANES << LANES {
        let (bits, lane) = (place / LANES, place % LANES);
        table[bits][(bits % (1 << lane)).count_ones() as usize] = lane as u8;
        place += 1;
    }
    table
};

impl Tree {
    /// Calls `visit` with the id of each proxy that `is_wanted` and the id of each box that it overlaps, in no order.
    pub(crate) fn for_each_overlap(
        &self,
        simd: impl Simd,
        proxies: &[Proxy],
        is_wanted: impl Fn(&Proxy) -> bool,
        visit: &mut impl FnMut(u32, u32),
    ) {
        let Some(root) = self.root else { return };
        // The trees of a small world are single leaves.
        if let Node { boxes, children, height: 0, .. } = &self.nodes[root as usize] {
            for proxy in proxies.iter().filter(|proxy| is_wanted(proxy)) {
                set_lanes(boxes.overlapping(&proxy.bounds)).for_each(|lane| visit(proxy.id, children[lane]));
            }
            return;
        }
        for proxies in proxies.chunks(WAITING) {
            let mut top = Level::EMPTY;
            for (query, proxy) in (0..).zip(proxies) {
                (top.queries[top.count], top.children[top.count]) = (query, root);
                top.count += usize::from(is_wanted(proxy));
            }
            if top.count > 0 {
                self.descend(simd, proxies, &top, self.nodes[root as usize].height, visit);
            }
        }
    }

    /// Nodes have at least two entries, so this recurs at most 32 times.
    fn descend<S: Simd>(
        &self,
        simd: S,
        proxies: &[Proxy],
        level: &Level,
        height: u8,
        visit: &mut impl FnMut(u32, u32),
    ) {
        let (mut below, mut taken) = (Level::EMPTY, 0);
        while taken < level.count {
            taken = vectorized!(simd, list_children(simd, (&self.nodes, proxies), (level, taken), &mut below));
            match height {
                0 => below.entries().for_each(|(query, id)| visit(proxies[query as usize].id, id)),
                _ => self.descend(simd, proxies, &below, height - 1, visit),
            }
        }
    }
}

/// Takes a level's searches from a place on, until enough wait at the level below. Returns the place that it has come to.
#[inline(always)]
fn list_children<S: Simd>(
    simd: S,
    (nodes, proxies): (&[Node], &[Proxy]),
    (level, mut place): (&Level, usize),
    below: &mut Level,
) -> usize {
    let (mut count, end) = (0, level.count.min(WAITING + LANES));
    while count < WAITING && place < end {
        let (query, node) = (level.queries[place], level.children[place]);
        let lanes = nodes[node as usize].boxes.overlapping_with(simd, &proxies[query as usize].bounds) as u8;
        below.queries[count..][..LANES].fill(query);
        // A child is first named by its node and its lane, since those can be packed together with one look-up.
        let named = LANES_IN[usize::from(lanes)].map(|lane| node * LANES as u32 + u32::from(lane));
        below.children[count..][..LANES].copy_from_slice(&named);
        (count, place) = (count + lanes.count_ones() as usize, place + 1);
    }
    for child in &mut below.children[..count] {
        *child = nodes[*child as usize / LANES].children[*child as usize % LANES];
    }
    below.count = count;
    place
}
