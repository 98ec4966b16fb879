//! Low-discrepancy sequences. They cover a range more evenly than random numbers do, and need no seed.

const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;
/// The real root of x³ = x + 1, which does for a square what the golden ratio does for a line.
const PLASTIC_RATIO: f64 = 1.324_717_957_244_746;

/// A point in the unit square. Any run of indices covers the square evenly.
pub(super) fn in_square(index: usize) -> [f64; 2] {
    [PLASTIC_RATIO, PLASTIC_RATIO * PLASTIC_RATIO].map(|ratio| (0.5 + index as f64 / ratio).fract())
}

/// At most `count` of the items, one from each equal run. A fixed stride could fall in step with the rows of a mesh.
pub(super) fn spread<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    let count = count.min(items.len());
    let start = move |run: usize| (run as u64 * items.len() as u64 / count as u64) as usize;
    (0..count).map(move |run| {
        let length = start(run + 1) - start(run);
        &items[start(run) + ((run as f64 * GOLDEN_RATIO).fract() * length as f64) as usize]
    })
}
