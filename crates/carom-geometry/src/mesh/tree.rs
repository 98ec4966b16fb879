//! A fixed eight-way bounding volume hierarchy over a mesh's triangles, or over a height field's blocks of them. All
//! its leaves are at one depth.

use carom_bvh::{BoxDistance, BoxLanes, keep_children, visit_nearest_first};
use carom_core::SortedBoxes;
use carom_math::{Aabb, Real, largest_axis};
use carom_simd::{LANES, set_lanes};

/// The index of a triangle or a node, and its box.
type Child = (u32, Aabb);

#[derive(Clone, Debug)]
struct Node {
    boxes: BoxLanes,
    /// Triangles at height 0, and nodes above it.
    children: [u32; LANES],
}

#[derive(Clone, Debug)]
pub(crate) struct TriangleTree {
    /// Children come before their parents, so the root is last.
    nodes: Vec<Node>,
    height: u32,
    bounds: Aabb,
}

impl TriangleTree {
    /// There must be at least one entry.
    pub(crate) fn new(entries: &mut [Child]) -> Self {
        let height = (entries.len().max(2) - 1).ilog(LANES);
        let mut tree = Self { nodes: Vec::with_capacity(entries.len() / 7 + 8), height, bounds: Aabb::EMPTY };
        tree.bounds = tree.build(entries, height).1;
        tree
    }

    pub(crate) fn bounds(&self) -> Aabb {
        self.bounds
    }

    fn build(&mut self, entries: &mut [Child], height: u32) -> Child {
        let per_child = LANES.pow(height);
        partition_by_position(entries, per_child);
        let mut node = Node { boxes: BoxLanes::EMPTY, children: [0; LANES] };
        for (lane, group) in entries.chunks_mut(per_child).enumerate() {
            let (child, bounds) = if height == 0 { group[0] } else { self.build(group, height - 1) };
            node.children[lane] = child;
            node.boxes.set(lane, &bounds);
        }
        let bounds = node.boxes.union();
        self.nodes.push(node);
        (self.nodes.len() as u32 - 1, bounds)
    }

    /// Gives new boxes to the entries whose old ones overlap a region.
    pub(crate) fn refit(&mut self, region: &Aabb, bounds_of: &impl Fn(u32) -> Aabb) {
        self.bounds = self.refit_node(self.nodes.len() - 1, self.height, region, bounds_of);
    }

    fn refit_node(&mut self, node: usize, height: u32, region: &Aabb, bounds_of: &impl Fn(u32) -> Aabb) -> Aabb {
        for lane in set_lanes(self.nodes[node].boxes.overlapping(region)) {
            let child = self.nodes[node].children[lane];
            let bounds = if height == 0 {
                bounds_of(child)
            } else {
                self.refit_node(child as usize, height - 1, region, bounds_of)
            };
            self.nodes[node].boxes.set(lane, &bounds);
        }
        self.nodes[node].boxes.union()
    }

    /// Appends the triangles whose boxes overlap `region`, testing only the first `depth` levels of nodes.
    pub(crate) fn triangles_in(&self, depth: u32, region: &Aabb, found: &mut Vec<u32>) {
        // Between the last level in use and the triangles, every box passes.
        let lowest = self.height.saturating_sub(depth);
        if !self.bounds.overlaps(region) {
            return;
        }
        // Each level's nodes are listed after the last one's, so that no branch depends on a box.
        let (first, mut level) = (found.len(), found.len());
        found.push(self.nodes.len() as u32 - 1);
        for height in (0..=self.height).rev() {
            let region = if height == 0 || height > lowest { region } else { &self.bounds };
            for place in std::mem::replace(&mut level, found.len())..level {
                let (Node { boxes, children }, end) = (&self.nodes[found[place] as usize], found.len());
                found.extend_from_slice(children);
                let count = keep_children(children, boxes.overlapping(region), &mut found[end..]);
                found.truncate(end + count);
            }
        }
        found.drain(first..level);
    }

    pub(crate) fn visit_nearest_first(&self, metric: &impl BoxDistance, limit: Real, visit: impl FnMut(u32) -> Real) {
        let node = |index: u32| (&self.nodes[index as usize].boxes, &self.nodes[index as usize].children);
        visit_nearest_first((self.nodes.len() as u32 - 1, self.height), node, metric, limit, visit);
    }

    /// The triangles' boxes, sorted along one axis.
    pub(crate) fn sorted(&self) -> SortedBoxes {
        let (mut sorted, mut level) = (SortedBoxes::default(), vec![(self.nodes.len() as u32 - 1, self.bounds)]);
        for _ in 0..=self.height {
            level = self.children(&level);
        }
        sorted.refill(level.into_iter());
        sorted
    }

    pub(crate) fn for_each_box(&self, depth: u32, visit: &mut dyn FnMut(Aabb)) {
        let mut level = vec![(self.nodes.len() as u32 - 1, self.bounds)];
        for _ in 0..depth.min(self.height) {
            level = self.children(&level);
            level.iter().for_each(|&(_, bounds)| visit(bounds));
        }
    }

    fn children(&self, level: &[Child]) -> Vec<Child> {
        let nodes = level.iter().map(|&(node, _)| &self.nodes[node as usize]);
        let each = nodes.flat_map(|Node { boxes, children }| {
            set_lanes(boxes.overlapping(&self.bounds)).map(|lane| (children[lane], boxes.get(lane)))
        });
        each.collect()
    }
}

/// Reorders entries so that each run of `size` lies close together, by halving along the longest axis.
fn partition_by_position(entries: &mut [Child], size: usize) {
    if size == 1 || entries.len() <= size {
        return;
    }
    let axis = largest_axis(Aabb::of_points(entries.iter().map(|(_, bounds)| bounds.centre())).size());
    let middle = entries.len().div_ceil(size) / 2 * size;
    entries.select_nth_unstable_by(middle, |a, b| a.1.centre()[axis].total_cmp(&b.1.centre()[axis]));
    let (front, back) = entries.split_at_mut(middle);
    partition_by_position(front, size);
    partition_by_position(back, size);
}
