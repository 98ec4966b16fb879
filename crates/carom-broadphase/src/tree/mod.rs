//! An eight-way tree of boxes that is edited one box at a time, after Guttman's R-tree.
//!
//! Every leaf is at the same depth, every node but the root is at least a quarter full, and each lane's box holds all
//! that is below it. So an edit costs the height of the tree, and there is never a rebuild.

mod placement;

use arrayvec::ArrayVec;
use carom_core::{IndexPool, NONE, put};
use carom_math::{Aabb, Real};
use carom_simd::{BoxLanes, LANES, Seeker, set_lanes, walk_outward};
use carom_tasks::reserve_total;

use self::placement::{best_lane, split};

/// A node with fewer entries is dissolved, and they find new places.
const LEAST_ENTRIES: usize = 2;

type Entry = (u32, Aabb);

#[derive(Clone, Copy, Debug)]
struct Node {
    boxes: BoxLanes,
    /// Ids at height 0, and nodes above it.
    children: [u32; LANES],
    /// Where this node is in its parent, or `NONE` for the root.
    seat: u32,
    count: u8,
    height: u8,
}

/// A node and a lane in it, as one number.
fn seat(node: u32, lane: usize) -> u32 {
    node * LANES as u32 + lane as u32
}

fn node_and_lane(seat: u32) -> (usize, usize) {
    (seat as usize / LANES, seat as usize % LANES)
}

#[derive(Debug, Default)]
pub(crate) struct Tree {
    nodes: Vec<Node>,
    node_indices: IndexPool,
    root: Option<u32>,
    /// By id.
    seats: Vec<u32>,
    count: usize,
}

carom_core::reusing_clone!(Tree { nodes, node_indices, root, seats, count });

impl Tree {
    #[inline]
    pub(crate) fn contains(&self, id: u32) -> bool {
        self.seats.get(id as usize).is_some_and(|&seat| seat != NONE)
    }

    pub(crate) fn place(&mut self, id: u32, bounds: &Aabb) {
        if self.contains(id) {
            let (leaf, lane) = node_and_lane(self.seats[id as usize]);
            if self.bounds_of(leaf).is_none_or(|around| around.contains(bounds)) {
                return self.nodes[leaf].boxes.set(lane, bounds);
            }
            self.remove_entry(leaf, lane);
        } else {
            if id as usize >= self.seats.len() {
                self.seats.resize(id as usize + 1, NONE);
            }
            self.count += 1;
            // There are never more nodes than boxes, so moving them about will not allocate.
            reserve_total(&mut self.nodes, self.count);
            self.node_indices.reserve_total(self.count);
        }
        self.insert_entry((id, *bounds), 0);
    }

    /// The id must be in the tree.
    pub(crate) fn remove(&mut self, id: u32) {
        let (leaf, lane) = node_and_lane(std::mem::replace(&mut self.seats[id as usize], NONE));
        self.count -= 1;
        self.remove_entry(leaf, lane);
    }

    #[inline]
    pub(crate) fn for_each_in(&self, region: &Aabb, visit: &mut impl FnMut(u32)) {
        // Nodes have at least two entries, so there are at most 32 levels, and each leaves at most seven waiting.
        let mut waiting = ArrayVec::<u32, 256>::new();
        waiting.extend(self.root);
        while let Some(node) = waiting.pop() {
            let node = &self.nodes[node as usize];
            let lanes = set_lanes(node.boxes.overlapping(region));
            if node.height == 0 {
                lanes.for_each(|lane| visit(node.children[lane]));
            } else {
                lanes.for_each(|lane| waiting.push(node.children[lane]));
            }
        }
    }

    #[inline(always)]
    pub(crate) fn walk_outward(&self, seeker: &impl Seeker, limit: Real, visit: impl FnMut(u32) -> Real) -> Real {
        let Some(root) = self.root else { return limit };
        let node = |index: u32| (&self.nodes[index as usize].boxes, &self.nodes[index as usize].children);
        walk_outward((root, self.nodes[root as usize].height.into()), node, seeker, limit, visit)
    }

    /// The box that a node's parent has for it.
    fn bounds_of(&self, node: usize) -> Option<Aabb> {
        let (parent, lane) = node_and_lane(self.nodes[node].seat);
        self.nodes.get(parent).map(|parent| parent.boxes.get(lane))
    }

    fn new_node(&mut self, height: u8, entries: &[Entry]) -> u32 {
        let index = self.node_indices.take();
        put(
            &mut self.nodes,
            index,
            Node { boxes: BoxLanes::EMPTY, children: [NONE; LANES], seat: NONE, count: 0, height },
        );
        entries.iter().for_each(|entry| self.append(index, entry));
        index
    }

    fn append(&mut self, node: u32, entry: &Entry) {
        let lane = usize::from(self.nodes[node as usize].count);
        self.nodes[node as usize].count += 1;
        self.set_entry(node, lane, entry);
    }

    fn set_entry(&mut self, index: u32, lane: usize, &(child, ref bounds): &Entry) {
        let node = &mut self.nodes[index as usize];
        node.children[lane] = child;
        node.boxes.set(lane, bounds);
        match node.height {
            0 => self.seats[child as usize] = seat(index, lane),
            _ => self.nodes[child as usize].seat = seat(index, lane),
        }
    }

    fn entry(&self, node: usize, lane: usize) -> Entry {
        (self.nodes[node].children[lane], self.nodes[node].boxes.get(lane))
    }

    /// Puts an entry in a node of this height, growing the boxes on the way down.
    fn insert_entry(&mut self, entry: Entry, height: u8) {
        let Some(mut index) = self.root else {
            self.root = Some(self.new_node(height, &[entry]));
            return;
        };
        while self.nodes[index as usize].height > height {
            let node = &mut self.nodes[index as usize];
            let lane = best_lane(&node.boxes, node.count.into(), &entry.1);
            node.boxes.set(lane, &node.boxes.get(lane).union(&entry.1));
            index = node.children[lane];
        }
        self.append_or_split(index, entry);
    }

    fn append_or_split(&mut self, index: u32, entry: Entry) {
        let Node { seat, count, height, .. } = self.nodes[index as usize];
        if usize::from(count) < LANES {
            return self.append(index, &entry);
        }
        let mut entries = [entry; LANES + 1];
        (0..LANES).for_each(|lane| entries[lane] = self.entry(index as usize, lane));
        let (kept, moved) = split(&mut entries);
        let node = &mut self.nodes[index as usize];
        (node.boxes, node.count) = (BoxLanes::EMPTY, 0);
        kept.iter().for_each(|entry| self.append(index, entry));
        let sibling = self.new_node(height, moved);

        let [kept, moved] = [index, sibling].map(|node| (node, self.nodes[node as usize].boxes.union()));
        if seat == NONE {
            self.root = Some(self.new_node(height + 1, &[kept, moved]));
        } else {
            let (parent, lane) = node_and_lane(seat);
            self.nodes[parent].boxes.set(lane, &kept.1);
            self.append_or_split(parent as u32, moved);
        }
    }

    fn remove_entry(&mut self, index: usize, lane: usize) {
        let last = usize::from(self.nodes[index].count) - 1;
        if lane != last {
            self.set_entry(index as u32, lane, &self.entry(index, last));
        }
        let node = &mut self.nodes[index];
        node.boxes.set(last, &Aabb::EMPTY);
        node.count -= 1;
        let (seat, height) = (node.seat, node.height);

        if last >= LEAST_ENTRIES {
            self.shrink_from(index);
        } else if seat != NONE {
            let orphan = self.entry(index, 0);
            let (parent, lane) = node_and_lane(seat);
            self.node_indices.give_back(index as u32);
            self.remove_entry(parent, lane);
            self.insert_entry(orphan, height);
        } else if height > 0 {
            let only_child = self.nodes[index].children[0];
            self.nodes[only_child as usize].seat = NONE;
            self.root = Some(only_child);
            self.node_indices.give_back(index as u32);
        }
    }

    fn shrink_from(&mut self, mut index: usize) {
        while let Some(old) = self.bounds_of(index) {
            let new = self.nodes[index].boxes.union();
            if new == old {
                return;
            }
            let (parent, lane) = node_and_lane(self.nodes[index].seat);
            self.nodes[parent].boxes.set(lane, &new);
            index = parent;
        }
    }
}
