//! A hint to the cache.

const CACHE_LINE: usize = 64;
/// Main memory answers in the time that about this many small edits take.
pub const LOOK_AHEAD: usize = 6;

/// Asks for all the cache lines of some bytes that start on one.
#[inline(always)]
pub fn prefetch_bytes(bytes: &[u8]) {
    bytes.iter().step_by(CACHE_LINE).for_each(prefetch);
}

/// Calls `visit` with each item, having called `far` and then `near` with it some items before. They are to ask the
/// cache for what `visit` will need: `far` for what leads to the rest, and `near` for the rest.
#[inline(always)]
pub fn for_each_fetched<S, T>(
    state: &mut S,
    items: &[T],
    far: impl Fn(&S, &T),
    near: impl Fn(&S, &T),
    mut visit: impl FnMut(&mut S, &T),
) {
    items.iter().take(2 * LOOK_AHEAD).for_each(|item| far(state, item));
    for (place, item) in items.iter().enumerate() {
        items.get(place + 2 * LOOK_AHEAD).into_iter().for_each(|item| far(state, item));
        items.get(place + LOOK_AHEAD).into_iter().for_each(|item| near(state, item));
        visit(state, item);
    }
}

/// Calls `visit` with each index below `count` that `is_chosen`, having called `fetch` with several of them first. The choice is
/// made without a branch, so it suits one that a processor could not predict.
#[inline(always)]
pub fn for_each_chosen(
    count: usize,
    is_chosen: impl Fn(usize) -> bool,
    fetch: impl Fn(usize),
    mut visit: impl FnMut(usize),
) {
    let mut chosen = [0; 256];
    for first in (0..count).step_by(chosen.len()) {
        let mut taken = 0;
        for index in first..count.min(first + chosen.len()) {
            chosen[taken] = index;
            taken += usize::from(is_chosen(index));
        }
        for_each_fetched(&mut (), &chosen[..taken], |(), &index| fetch(index), |(), _| {}, |(), &index| visit(index));
    }
}

/// Asks for the cache line in which `item` starts, and does not wait for it. Only x86-64 has the hint.
#[inline(always)]
pub fn prefetch<T>(item: &T) {
    #[cfg(target_arch = "x86_64")]
    safe_arch::prefetch_t0(item);
    #[cfg(not(target_arch = "x86_64"))]
    let _ = item;
}

/// Asks for the cache lines in which `item` starts and ends. Processors fetch lines in pairs, so that serves for up to four.
#[inline(always)]
pub fn prefetch_ends<T>(item: &T) {
    prefetch(item);
    prefetch::<[T; 0]>(std::slice::from_ref(item).last_chunk().unwrap_or(&[]));
}
