//! A fixed eight-way tree over a mesh's triangles, or a height field's blocks of them, with all its leaves at one depth.

use carom_core::SortedBoxes;
use carom_math::{Aabb, Real, largest_axis};
use carom_simd::{BoxLanes, LANES, Seeker, set_lanes, walk_outward};

type Entry = (u32, Aabb);

#[derive(Debug)]
struct Node {
    boxes: BoxLanes,
    /// Triangles at height 0, and nodes above it.
    children: [u32; LANES],
}

#[derive(Debug)]
pub(crate) struct TriangleTree {
    /// Children come before their parents, so the root is last.
    nodes: Vec<Node>,
    height: u32,
    bounds: Aabb,
}

impl TriangleTree {
    /// There must be at least one entry.
    pub(crate) fn new(entries: &mut [Entry]) -> Self {
        let height = (entries.len().max(2) - 1).ilog(LANES);
        let mut tree = Self { nodes: Vec::with_capacity(entries.len() / 7 + 8), height, bounds: Aabb::EMPTY };
        tree.bounds = tree.build(entries, height).1;
        tree
    }

    pub(crate) fn bounds(&self) -> Aabb {
        self.bounds
    }

    fn build(&mut self, entries: &mut [Entry], height: u32) -> Entry {
        let per_child = LANES.pow(height);
        group_by_place(entries, per_child);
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

    pub(crate) fn triangles_in(&self, depth: u32, region: &Aabb, found: &mut Vec<u32>) {
        // Between the last level in use and the triangles, every box passes.
        let lowest = self.height.saturating_sub(depth);
        let around = |height| if height == 0 || height > lowest { region } else { &self.bounds };
        if self.bounds.overlaps(region) {
            self.walk(&|height, boxes| boxes.overlapping(around(height)), &mut |triangle, _| found.push(triangle));
        }
    }

    #[inline(always)]
    pub(crate) fn walk_outward(&self, seeker: &impl Seeker, limit: Real, visit: impl FnMut(u32) -> Real) {
        let node = |index: u32| (&self.nodes[index as usize].boxes, &self.nodes[index as usize].children);
        walk_outward((self.nodes.len() as u32 - 1, self.height), node, seeker, limit, visit);
    }

    pub(crate) fn sorted(&self) -> SortedBoxes {
        let (mut all, mut sorted) = (Vec::new(), SortedBoxes::default());
        self.walk(&|_, boxes| boxes.overlapping(&self.bounds), &mut |triangle, bounds| all.push((triangle, bounds())));
        sorted.refill(all.into_iter());
        sorted
    }

    pub(crate) fn for_each_box(&self, depth: u32, visit: &mut dyn FnMut(Aabb)) {
        let mut nodes = vec![self.nodes.len() as u32 - 1];
        for _ in 0..depth.min(self.height) {
            for Node { boxes, children } in
                std::mem::take(&mut nodes).into_iter().map(|node| &self.nodes[node as usize])
            {
                for lane in set_lanes(boxes.overlapping(&self.bounds)) {
                    visit(boxes.get(lane));
                    nodes.push(children[lane]);
                }
            }
        }
    }

    /// Visits the triangles under the lanes that `choose` gives for each node, by its height and its boxes.
    #[inline]
    fn walk(&self, choose: &impl Fn(u32, &BoxLanes) -> u32, visit: &mut impl FnMut(u32, &dyn Fn() -> Aabb)) {
        self.descend(self.nodes.len() - 1, self.height, choose, visit);
    }

    fn descend(
        &self,
        node: usize,
        height: u32,
        choose: &impl Fn(u32, &BoxLanes) -> u32,
        visit: &mut impl FnMut(u32, &dyn Fn() -> Aabb),
    ) {
        let Node { boxes, children } = &self.nodes[node];
        for lane in set_lanes(choose(height, boxes)) {
            match height {
                0 => visit(children[lane], &|| boxes.get(lane)),
                _ => self.descend(children[lane] as usize, height - 1, choose, visit),
            }
        }
    }
}

/// Reorders entries so that each run of `size` lies close together, by halving along the longest axis.
fn group_by_place(entries: &mut [Entry], size: usize) {
    if size == 1 || entries.len() <= size {
        return;
    }
    let axis = largest_axis(Aabb::of_points(entries.iter().map(|(_, bounds)| bounds.centre())).size());
    let middle = entries.len().div_ceil(size) / 2 * size;
    entries.select_nth_unstable_by(middle, |a, b| a.1.centre()[axis].total_cmp(&b.1.centre()[axis]));
    let (front, back) = entries.split_at_mut(middle);
    group_by_place(front, size);
    group_by_place(back, size);
}
