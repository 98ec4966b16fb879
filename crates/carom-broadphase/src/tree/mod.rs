//! An eight-way tree of boxes that is edited one box at a time, after Guttman's R-tree.
//!
//! Every leaf is at the same depth, every node but the root is at least a quarter full, and each lane's box holds all
//! that is below it. So an edit costs the height of the tree. It is rebuilt only after about as many edits as it
//! has boxes. When many move at once it is [refitted](refit) instead.

mod overlaps;
mod placement;
mod rebuild;
mod refit;

use carom_bvh::{BoxDistance, BoxLanes, visit_nearest_first};
use carom_core::TrackedVec;
use carom_core::{IndexPool, NONE, put};
use carom_math::{Aabb, Real, min};
use carom_simd::LANES;
use carom_tasks::{Serial, reserve_total};

use self::placement::{best_lane, split};
use self::refit::Refit;

/// A node with fewer children is freed, and they are inserted again.
const MIN_ENTRIES: usize = 2;

/// Boxes that travel together stay in their leaf until its area has grown by this factor.
const MAX_LEAF_GROWTH: Real = 1.3;

/// The id of a proxy or the index of a node, and its box.
type Child = (u32, Aabb);

#[derive(Clone, Copy, Debug)]
struct Node {
    boxes: BoxLanes,
    /// Ids at height 0, and nodes above it.
    children: [u32; LANES],
    /// Where this node is in its parent, or `NONE` for the root.
    slot: u32,
    /// Its area, less what it has gained by its boxes moving. Growth beyond this is a loss of quality.
    reference_area: Real,
    count: u8,
    height: u8,
}

/// A node and a lane in it, as one number.
fn slot(node: u32, lane: usize) -> u32 {
    node * LANES as u32 + lane as u32
}

fn node_and_lane(slot: u32) -> (usize, usize) {
    (slot as usize / LANES, slot as usize % LANES)
}

#[derive(Debug, Default)]
pub(crate) struct Tree {
    nodes: Vec<Node>,
    node_indices: IndexPool,
    root: Option<u32>,
    /// Each proxy's leaf and lane, by id, or `NONE`.
    slots: TrackedVec<u32>,
    count: usize,
    /// A measure of the quality lost since the last rebuild, in units of one reinsertion.
    degradation: usize,
    /// Scratch space for a rebuild.
    entries: Vec<Child>,
    /// Scratch space for a refit, by node.
    refits: Vec<Refit>,
}

carom_core::clone_reusing_memory!(Tree { nodes, node_indices, root, slots, count, degradation } scratch { entries, refits });

impl Tree {
    #[inline]
    pub(crate) fn contains(&self, id: u32) -> bool {
        self.slots.get(id as usize).is_some_and(|&slot| slot != NONE)
    }

    pub(crate) fn place(&mut self, id: u32, bounds: &Aabb) {
        if self.contains(id) {
            let (leaf, lane) = node_and_lane(self.slots[id as usize]);
            if self.bounds_of(leaf).is_none_or(|around| around.contains(bounds)) {
                return self.nodes[leaf].boxes.set(lane, bounds);
            }
            self.nodes[leaf].boxes.set(lane, bounds);
            let around = self.nodes[leaf].boxes.union();
            if around.half_area() <= MAX_LEAF_GROWTH * self.nodes[leaf].reference_area {
                return self.refit_above(leaf, around);
            }
            self.remove_entry(leaf, lane);
            self.degradation += usize::from(self.count <= rebuild::MAX_REBUILT_FOR_MOTION);
        } else {
            self.slots.grow_for(id, NONE);
            (self.count, self.degradation) = (self.count + 1, self.degradation + rebuild::NEW_PROXY_DEGRADATION);
            // There are never more nodes than boxes, so moving them about will not allocate.
            reserve_total(&mut self.nodes, self.count);
            reserve_total(&mut self.entries, self.count);
            reserve_total(&mut self.refits, if self.count < refit::MIN_MOVED { 0 } else { self.count });
            self.node_indices.reserve_total(self.count);
        }
        self.insert_entry((id, *bounds), 0);
        self.rebuild_if_degraded(&Serial);
    }

    /// The id must be in the tree.
    pub(crate) fn remove(&mut self, id: u32) {
        let (leaf, lane) = node_and_lane(std::mem::replace(&mut self.slots[id as usize], NONE));
        self.count -= 1;
        self.remove_entry(leaf, lane);
    }

    #[inline]
    pub(crate) fn visit_nearest_first(
        &self,
        metric: &impl BoxDistance,
        limit: Real,
        visit: impl FnMut(u32) -> Real,
    ) -> Real {
        let Some(root) = self.root else { return limit };
        let node = |index: u32| (&self.nodes[index as usize].boxes, &self.nodes[index as usize].children);
        visit_nearest_first((root, self.nodes[root as usize].height.into()), node, metric, limit, visit)
    }

    /// The box that a node's parent has for it.
    fn bounds_of(&self, node: usize) -> Option<Aabb> {
        let (parent, lane) = node_and_lane(self.nodes[node].slot);
        self.nodes.get(parent).map(|parent| parent.boxes.get(lane))
    }

    fn new_node(&mut self, height: u8, entries: &[Child]) -> u32 {
        let index = self.node_indices.take();
        put(
            &mut self.nodes,
            index,
            Node { boxes: BoxLanes::EMPTY, children: [NONE; LANES], slot: NONE, reference_area: 0.0, count: 0, height },
        );
        entries.iter().for_each(|entry| self.append(index, entry));
        index
    }

    fn append(&mut self, node: u32, entry: &Child) {
        let lane = usize::from(self.nodes[node as usize].count);
        self.nodes[node as usize].count += 1;
        self.set_entry(node, lane, entry);
    }

    fn set_entry(&mut self, index: u32, lane: usize, &(child, ref bounds): &Child) {
        let node = &mut self.nodes[index as usize];
        node.children[lane] = child;
        node.boxes.set(lane, bounds);
        match node.height {
            0 => self.slots[child as usize] = slot(index, lane),
            _ => self.nodes[child as usize].slot = slot(index, lane),
        }
    }

    fn entry(&self, node: usize, lane: usize) -> Child {
        (self.nodes[node].children[lane], self.nodes[node].boxes.get(lane))
    }

    /// Puts an entry in a node of this height, growing the boxes on the way down.
    fn insert_entry(&mut self, entry: Child, height: u8) {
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

    /// Takes a node's present area as its reference, and returns its box.
    fn record_area(&mut self, index: u32) -> Aabb {
        let node = &mut self.nodes[index as usize];
        let around = node.boxes.union();
        node.reference_area = around.half_area();
        around
    }

    fn append_or_split(&mut self, index: u32, entry: Child) {
        let Node { slot, count, height, .. } = self.nodes[index as usize];
        if usize::from(count) < LANES {
            let node = &mut self.nodes[index as usize];
            let around = node.boxes.union();
            node.reference_area += around.union(&entry.1).half_area() - around.half_area();
            return self.append(index, &entry);
        }
        let mut entries = [entry; LANES + 1];
        (0..LANES).for_each(|lane| entries[lane] = self.entry(index as usize, lane));
        let (kept, moved) = split(&mut entries);
        let node = &mut self.nodes[index as usize];
        (node.boxes, node.count) = (BoxLanes::EMPTY, 0);
        kept.iter().for_each(|entry| self.append(index, entry));
        let sibling = self.new_node(height, moved);

        let [kept, moved] = [index, sibling].map(|node| (node, self.record_area(node)));
        if slot == NONE {
            self.root = Some(self.new_node(height + 1, &[kept, moved]));
        } else {
            let (parent, lane) = node_and_lane(slot);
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
        let (slot, height) = (node.slot, node.height);

        if last >= MIN_ENTRIES {
            let around = node.boxes.union();
            node.reference_area = min(node.reference_area, around.half_area());
            self.refit_above(index, around);
        } else if slot != NONE {
            let orphan = self.entry(index, 0);
            let (parent, lane) = node_and_lane(slot);
            self.node_indices.release(index as u32);
            self.remove_entry(parent, lane);
            self.insert_entry(orphan, height);
        } else if height > 0 {
            let only_child = self.nodes[index].children[0];
            self.nodes[only_child as usize].slot = NONE;
            self.root = Some(only_child);
            self.node_indices.release(index as u32);
        }
    }

    /// Tells a node's ancestors of its new box.
    fn refit_above(&mut self, mut index: usize, mut around: Aabb) {
        while self.bounds_of(index).is_some_and(|old| old != around) {
            let (parent, lane) = node_and_lane(self.nodes[index].slot);
            self.nodes[parent].boxes.set(lane, &around);
            (index, around) = (parent, self.nodes[parent].boxes.union());
        }
    }
}
