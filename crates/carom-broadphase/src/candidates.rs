//! The test that each candidate pair must pass: its boxes overlap now, and did not at the last search.

use carom_math::Aabb;
use carom_simd::SimdLevel;

/// What the pair finder keeps for each proxy.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ProxyState {
    pub(crate) bounds: Aabb,
    /// Its box at the last search.
    pub(crate) previous: Aabb,
    pub(crate) is_static: bool,
}

pub(crate) const VACANT: ProxyState = ProxyState { bounds: Aabb::EMPTY, previous: Aabb::EMPTY, is_static: true };

/// Where a [`BroadPhase`](crate::BroadPhase) puts what it finds. It keeps only the pairs that are new.
#[derive(Debug)]
pub struct Candidates<'a> {
    pub(crate) simd: SimdLevel,
    pub(crate) records: &'a [ProxyState],
    pub(crate) pairs: &'a mut Vec<[u32; 2]>,
}

impl Candidates<'_> {
    /// Offers two proxies that might overlap.
    #[inline]
    pub fn offer(&mut self, a: u32, b: u32) {
        let (Some(first), Some(second)) = (self.records.get(a as usize), self.records.get(b as usize)) else { return };
        let allowed = (a != b) & !(first.is_static & second.is_static);
        if allowed & !first.previous.overlaps(&second.previous) && first.bounds.overlaps(&second.bounds) {
            self.pairs.push([a.min(b), a.max(b)]);
        }
    }
}
