//! Finds what each of many boxes overlaps in a tree.
//!
//! A search for one box mostly waits on branches that cannot be predicted. So the boxes go down together, a level at a time, and
//! each node's overlapping children are listed without a branch.

use carom_simd::{LANES, Simd, vectorized};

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

    fn entries(&self) -> impl ExactSizeIterator<Item = (u32, u32)> {
        self.queries[..self.count].iter().copied().zip(self.children.iter().copied())
    }
}

/// For each set of four lanes, as bits, those lanes in order.
const LANES_IN: [[u32; 4]; 16] = {
    let (mut table, mut place) = ([[0; 4]; 16], 0usize);
    while place < 64 {
        let (bits, lane) = (place / 4, place % 4);
        table[bits][(bits % (1 << lane)).count_ones() as usize] = lane as u32;
        place += 1;
    }
    table
};

/// Writes `first` plus each lane whose bit is set, and returns how many those are. It has no branch, and may overwrite eight places.
#[inline(always)]
fn list_lanes(first: u32, bits: u32, room: &mut [u32]) -> usize {
    // Each hexadecimal digit is the number of ones in its place. Not every processor can count them.
    let count = |bits: u32| (0x4332_3221_3221_2110_u64 >> (4 * bits) & 7) as usize;
    let (low, high) = (bits & 15, bits >> 4 & 15);
    room[..4].copy_from_slice(&LANES_IN[low as usize].map(|lane| first + lane));
    room[count(low)..][..4].copy_from_slice(&LANES_IN[high as usize].map(|lane| first + 4 + lane));
    count(low) + count(high)
}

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
        let (mut below, mut rest) = (Level::EMPTY, level.entries());
        while rest.len() > 0 {
            vectorized!(simd, self.list_children(simd, proxies, &mut rest, &mut below));
            match height {
                0 => below.entries().for_each(|(query, id)| visit(proxies[query as usize].id, id)),
                _ => self.descend(simd, proxies, &below, height - 1, visit),
            }
        }
    }

    /// Takes searches until enough wait at the level below.
    #[inline(always)]
    fn list_children<S: Simd>(
        &self,
        simd: S,
        proxies: &[Proxy],
        searches: &mut impl Iterator<Item = (u32, u32)>,
        below: &mut Level,
    ) {
        let mut count = 0;
        while count < WAITING
            && let Some((query, node)) = searches.next()
        {
            let lanes = self.nodes[node as usize].boxes.overlapping_with(simd, &proxies[query as usize].bounds);
            below.queries[count..][..LANES].fill(query);
            count += list_lanes(node * LANES as u32, lanes, &mut below.children[count..][..LANES]);
        }
        for child in &mut below.children[..count] {
            *child = self.nodes[*child as usize / LANES].children[*child as usize % LANES];
        }
        below.count = count;
    }
}
