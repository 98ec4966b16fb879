//! The broad phases that keep no tree.

use carom_core::SortedBoxes;
use carom_math::Aabb;

use crate::candidates::Candidates;
use crate::stage::{BroadPhase, Proxy};

/// Tests each box that has moved against every other. It suits up to some hundreds of shapes.
#[derive(Debug, Default)]
pub struct BruteForceBroadPhase {
    /// By id. A vacant one is empty.
    boxes: Vec<Aabb>,
}

carom_core::clone_reusing_memory!(BruteForceBroadPhase { boxes });

impl BruteForceBroadPhase {
    fn present(&self) -> impl Iterator<Item = (u32, Aabb)> {
        (0..).zip(self.boxes.iter().copied()).filter(|(_, bounds)| !bounds.is_empty())
    }
}

impl BroadPhase for BruteForceBroadPhase {
    fn place(&mut self, proxies: &[Proxy]) {
        for proxy in proxies {
            self.boxes.resize(self.boxes.len().max(proxy.id as usize + 1), Aabb::EMPTY);
            self.boxes[proxy.id as usize] = proxy.bounds;
        }
    }

    fn remove(&mut self, id: u32) {
        self.boxes.get_mut(id as usize).into_iter().for_each(|bounds| *bounds = Aabb::EMPTY);
    }

    fn needs_deep_trees(&self) -> bool {
        false
    }

    fn find_candidates(&self, moved: &[Proxy], candidates: &mut Candidates<'_>) {
        for proxy in moved {
            let near = self.present().filter(|(_, bounds)| bounds.overlaps(&proxy.bounds));
            near.for_each(|(other, _)| candidates.offer(proxy.id, other));
        }
    }
}

/// Sorts all the boxes along one axis in each step in which one has moved. It suits scenes that are long and thin.
#[derive(Debug, Default)]
pub struct SweepAndPruneBroadPhase {
    all: BruteForceBroadPhase,
    sorted: SortedBoxes,
}

carom_core::clone_reusing_memory!(SweepAndPruneBroadPhase { all } scratch { sorted });

impl BroadPhase for SweepAndPruneBroadPhase {
    fn place(&mut self, proxies: &[Proxy]) {
        self.all.place(proxies);
    }

    fn remove(&mut self, id: u32) {
        self.all.remove(id);
    }

    fn prepare(&mut self) {
        self.sorted.refill(self.all.present());
    }

    fn needs_deep_trees(&self) -> bool {
        false
    }

    fn find_candidates(&self, moved: &[Proxy], candidates: &mut Candidates<'_>) {
        for proxy in moved {
            self.sorted.for_each_in(&proxy.bounds, |other| candidates.offer(proxy.id, other));
        }
    }
}
