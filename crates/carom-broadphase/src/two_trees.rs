//! The default broad phase.

use std::sync::Arc;

use carom_simd::{Simd, Token};
use carom_tasks::Executor;

use crate::candidates::Candidates;
use crate::stage::{BroadPhase, Proxy};
use crate::tree::Tree;

/// Two incremental eight-way trees, one of static proxies and one of the rest.
#[derive(Debug, Default)]
pub struct TreeBroadPhase {
    /// The tree of static proxies. It is shared with clones until it is edited.
    fixed: Arc<Tree>,
    moving: Tree,
}

carom_core::clone_reusing_memory!(TreeBroadPhase { fixed, moving });

impl TreeBroadPhase {
    pub(crate) fn trees(&self) -> [&Tree; 2] {
        [&self.moving, &self.fixed]
    }

    fn search(&self, simd: impl Simd, moved: &[Proxy], candidates: &mut Candidates<'_>) {
        let mut offer = |own, other| candidates.offer(own, other);
        self.moving.for_each_overlap(simd, moved, |_| true, &mut offer);
        self.fixed.for_each_overlap(simd, moved, |proxy| !proxy.is_static, &mut offer);
    }
}

impl BroadPhase for TreeBroadPhase {
    fn needs_deep_trees(&self) -> bool {
        false
    }

    fn place(&mut self, proxies: &[Proxy]) {
        for &Proxy { id, ref bounds, is_static } in proxies {
            let stays = if is_static { self.fixed.contains(id) } else { self.moving.contains(id) };
            if !stays {
                self.remove(id);
            }
            if is_static { Arc::make_mut(&mut self.fixed) } else { &mut self.moving }.place(id, bounds);
        }
    }

    fn place_many(&mut self, executor: &dyn Executor, proxies: &[Proxy]) {
        let only_moves = |proxy: &Proxy| !proxy.is_static && self.moving.contains(proxy.id);
        if self.moving.is_worth_refitting(proxies.len()) && proxies.iter().all(only_moves) {
            self.moving.refit(executor, proxies);
        } else {
            self.place(proxies);
        }
    }

    fn remove(&mut self, id: u32) {
        if self.moving.contains(id) {
            self.moving.remove(id);
        } else if self.fixed.contains(id) {
            Arc::make_mut(&mut self.fixed).remove(id);
        }
    }

    fn find_candidates(&self, moved: &[Proxy], candidates: &mut Candidates<'_>) {
        match candidates.simd.token() {
            Token::Baseline(simd) => self.search(simd, moved, candidates),
            Token::Widest(simd) => self.search(simd, moved, candidates),
        }
    }
}
