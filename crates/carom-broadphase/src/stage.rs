//! The replaceable part of the broad phase.

use carom_core::Stage;
use carom_math::Aabb;
use carom_tasks::Executor;

use crate::candidates::Candidates;

/// A box that stands for a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Proxy {
    /// A small, dense index. It is used again after a removal.
    pub id: u32,
    /// In the world frame.
    pub bounds: Aabb,
    /// Static proxies seldom move, and never pair with each other.
    pub is_static: bool,
}

/// Finds which boxes might overlap. Every candidate is tested again, so the choice of broad phase changes only the
/// speed.
pub trait BroadPhase: Stage {
    /// Adds these proxies, or replaces those with the same ids.
    fn place(&mut self, proxies: &[Proxy]);

    /// Adds or replaces proxies as [`place`](Self::place) does, and may share the work among the executor's threads. By
    /// default it does not.
    fn place_many(&mut self, _executor: &dyn Executor, proxies: &[Proxy]) {
        self.place(proxies);
    }

    /// Forgets a proxy that was placed.
    fn remove(&mut self, id: u32);

    /// Called once before each search in which some proxy has moved.
    fn prepare(&mut self) {}

    /// Whether this broad phase needs the pipeline to build bounding trees inside meshes, below their outer boxes.
    fn needs_deep_trees(&self) -> bool {
        true
    }

    /// Offers every pair of one of `moved` and another proxy whose boxes overlap, unless both are static.
    ///
    /// It may offer other pairs too, in any order and more than once. It is called from several threads at once, each
    /// with a part of the proxies that were placed since the last search.
    fn find_candidates(&self, moved: &[Proxy], candidates: &mut Candidates<'_>);
}
