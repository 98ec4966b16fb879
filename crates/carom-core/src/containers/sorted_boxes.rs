//! Boxes sorted along one axis, for sweep and prune.

use carom_math::{Aabb, Real, largest_axis, max};

/// A box this many times longer than the median is tested by every search. It would hide all that it spans.
const OVERSIZE: Real = 8.0;

/// Numbered boxes, sorted along the axis in which they are most spread out.
#[derive(Debug, Default)]
pub struct SortedBoxes {
    /// Those of ordinary size by their low ends, and then the rest.
    boxes: Vec<(u32, Aabb)>,
    /// For each of ordinary size, the highest end of it and all before it.
    reach: Vec<Real>,
    axis: usize,
}

impl SortedBoxes {
    /// Replaces all the boxes.
    pub fn refill(&mut self, all: impl Iterator<Item = (u32, Aabb)>) {
        let Self { boxes, reach, axis } = self;
        boxes.clear();
        reach.clear();
        boxes.extend(all);
        let (length, middle) = (|(_, bounds): &(u32, Aabb)| bounds.size().amax(), boxes.len() / 2);
        if boxes.is_empty() {
            return;
        }
        let most = OVERSIZE * length(boxes.select_nth_unstable_by(middle, |a, b| length(a).total_cmp(&length(b))).1);
        boxes[middle..].sort_unstable_by_key(|entry| length(entry) > most);
        let count = boxes.partition_point(|entry| length(entry) <= most);

        *axis = largest_axis(Aabb::of_points(boxes[..count].iter().map(|(_, bounds)| bounds.centre())).size());
        boxes[..count].sort_unstable_by(|a, b| a.1.low[*axis].total_cmp(&b.1.low[*axis]));
        let mut highest = Real::MIN;
        reach.extend(boxes[..count].iter().map(|(_, bounds)| {
            highest = max(bounds.high[*axis], highest);
            highest
        }));
    }

    /// Visits the number of each box that overlaps a region, in no fixed order.
    pub fn for_each_in(&self, region: &Aabb, mut visit: impl FnMut(u32)) {
        let (sorted, oversize) = self.boxes.split_at(self.reach.len());
        let first = self.reach.partition_point(|&highest| highest < region.low[self.axis]);
        let near = sorted[first..].iter().take_while(|(_, bounds)| bounds.low[self.axis] <= region.high[self.axis]);
        near.chain(oversize).filter(|(_, bounds)| bounds.overlaps(region)).for_each(|&(number, _)| visit(number));
    }
}
