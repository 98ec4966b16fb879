//! A hint to the cache.

const CACHE_LINE: usize = 64;

/// Asks for all the cache lines of some bytes that start on one.
#[inline(always)]
pub fn prefetch_bytes(bytes: &[u8]) {
    bytes.iter().step_by(CACHE_LINE).for_each(prefetch);
}

/// Asks for the cache line in which `item` starts, and does not wait for it. Only x86-64 has the hint.
#[inline(always)]
pub fn prefetch<T>(item: &T) {
    #[cfg(target_arch = "x86_64")]
    safe_arch::prefetch_t0(item);
    #[cfg(not(target_arch = "x86_64"))]
    let _ = item;
}
