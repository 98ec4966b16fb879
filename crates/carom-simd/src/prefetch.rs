//! A hint to the cache.

/// Asks for the cache line in which `item` starts, and does not wait for it. Only x86-64 has the hint.
#[inline(always)]
pub fn prefetch<T>(item: &T) {
    #[cfg(target_arch = "x86_64")]
    safe_arch::prefetch_t0(item);
    #[cfg(not(target_arch = "x86_64"))]
    let _ = item;
}

/// Likewise for all of its lines.
#[inline(always)]
pub fn prefetch_whole<T: bytemuck::Pod>(item: &T) {
    bytemuck::bytes_of(item).iter().step_by(CACHE_LINE).for_each(prefetch);
}

const CACHE_LINE: usize = 64;
