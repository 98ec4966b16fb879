//! Parallel loops that write the items which a list of indices names.

use arrayvec::ArrayVec;

use crate::{Executor, Split, for_each};

/// Each thread reads every index, so more would gain little.
const MAX_PARTS: usize = 8;

/// For each index that is within `targets`, calls `job` with its place in the list, a part of the targets, and the position in that
/// part of the item that it names. Each thread takes one part, if there are `grain` indices for each.
#[inline]
#[doc(hidden)]
pub fn scatter<W: Split>(
    executor: &dyn Executor,
    indices: &[u32],
    targets: W,
    grain: usize,
    job: impl Fn(usize, &mut W, usize) + Sync,
) {
    let visit = |first: usize, part: &mut W| {
        for (place, &index) in indices.iter().enumerate() {
            let position = (index as usize).wrapping_sub(first);
            if position < part.size() {
                job(place, part, position);
            }
        }
    };
    let count = if indices.len() / 2 < grain { 1 } else { executor.threads().clamp(1, MAX_PARTS) };
    let mut parts = divide(indices, targets, count.min(indices.len() / grain.max(1)));
    for_each(executor, &mut parts[..], 1, |_, parts| parts.iter_mut().for_each(|(first, part)| visit(*first, part)));
}

/// Cuts the targets where a sample of the indices says that each part will have as many. Each comes with its first index.
#[inline]
fn divide<W: Split>(indices: &[u32], mut rest: W, count: usize) -> ArrayVec<(usize, W), MAX_PARTS> {
    const SAMPLES: usize = 64;
    let (mut parts, mut first) = (ArrayVec::new(), 0);
    if count > 1 {
        let within =
            indices.iter().step_by(1 + indices.len() / SAMPLES).filter(|&&index| (index as usize) < rest.size());
        let mut sample = ArrayVec::<_, SAMPLES>::from_iter(within.map(|&index| index as usize));
        sample.sort_unstable();
        for &end in (1..count).filter_map(|part| sample.get(sample.len() * part / count)) {
            let part;
            (part, rest) = rest.cut(end - first);
            parts.push((std::mem::replace(&mut first, end), part));
        }
    }
    parts.push((first, rest));
    parts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Pool, Serial};

    #[test]
    fn each_item_is_written_once_for_each_index_that_names_it() {
        let executors: [&dyn Executor; 3] = [&Serial, &Pool::new(2).unwrap(), &Pool::new(20).unwrap()];
        for (executor, count) in executors.into_iter().flat_map(|executor| [0, 3, 64, 5000].map(|own| (executor, own)))
        {
            for spread in [1, 700, 2000] {
                let indices = Vec::from_iter((0..count).map(|at: u32| (at * 37 % spread).wrapping_sub(at % 2)));
                let (mut sums, mut expected) = (vec![0; 1000], vec![0; 1000]);
                scatter(executor, &indices, &mut sums[..], 4, |place, part, position| part[position] += place + 1);
                for (place, &index) in indices.iter().enumerate().filter(|&(_, &index)| index < 1000) {
                    expected[index as usize] += place + 1;
                }
                assert_eq!(sums, expected);
            }
        }
    }
}
