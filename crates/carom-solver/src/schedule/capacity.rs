//! The capacity of the scratch memory. Memory that is never written is not resident, but it still takes addresses.

use super::batching::Schedule;
use super::partition::Partition;

/// Below this many bytes a capacity only doubles, so that small worlds stay small.
const SMALL_BYTES: usize = 1 << 16;
/// Above that it grows this many times, since growing pays for every page again...
const GROWTH_FACTOR: usize = 8;
/// ...but beyond this many bytes, only by a half.
const LARGE_BYTES: usize = 1 << 26;
/// More packs or batches than a small group usually has, so that regrouping alone does not allocate.
const USUAL_GROUP: usize = 512;

/// What one worker must have room for.
#[derive(Clone, Copy)]
pub(crate) struct Capacity {
    pub(crate) packs: usize,
    pub(crate) contact_batches: usize,
    pub(crate) joint_batches: usize,
    pub(crate) joint_runs: usize,
}

impl Capacity {
    /// That of the first worker, which has the large groups, and that of the others.
    pub(crate) fn of(
        Partition { groups, bodies, .. }: &Partition,
        contacts: &Schedule,
        joints: &Schedule,
    ) -> [Self; 2] {
        let all = Self {
            packs: bodies.capacity() + contacts.copy_packs() + 1,
            contact_batches: contacts.batch_count(),
            joint_batches: joints.batch_count(),
            joint_runs: joints.run_count(),
        };
        let of_small = |schedule: &Schedule| {
            schedule
                .spans
                .iter()
                .zip(groups)
                .filter(|(_, group)| !group.is_large)
                .map(|(span, _)| span.batches.len())
                .fold(USUAL_GROUP, usize::max)
        };
        let small = Self {
            packs: all.packs.min(
                groups
                    .iter()
                    .filter(|group| !group.is_large)
                    .map(|group| group.packs.len() + contacts.copy_packs() + 1)
                    .fold(USUAL_GROUP, usize::max),
            ),
            contact_batches: all.contact_batches.min(of_small(contacts)),
            joint_batches: all.joint_batches.min(of_small(joints)),
            ..all
        };
        [all, small]
    }
}

/// How many items to make room for, when there is none for `count`.
fn grown_capacity<T>(count: usize) -> usize {
    match count * size_of::<T>() {
        ..SMALL_BYTES => 2 * count,
        _ => (GROWTH_FACTOR * count).min(LARGE_BYTES / size_of::<T>()).max(count + count / 2),
    }
}

/// Makes room in a large list whose items need not be kept, without copying them or holding both lots of memory.
pub(crate) fn reserve_discarding<T>(list: &mut Vec<T>, count: usize) {
    if list.capacity() < count {
        *list = Vec::new();
        list.reserve(grown_capacity::<T>(count));
    }
}

/// The first `count` items, whatever they held before.
pub(crate) fn scratch_slice<T: bytemuck::Zeroable + Copy>(list: &mut Vec<T>, count: usize) -> &mut [T] {
    if list.len() < count {
        list.resize(count, T::zeroed());
    }
    &mut list[..count]
}
