//! How much scratch memory the rows get. Room that is never written is not resident, but it still takes addresses.

use crate::group::Inputs;
use crate::plan::Plan;
use crate::schedule::Schedule;

/// Below this many bytes room only doubles, so that small worlds stay small.
const SMALL: usize = 1 << 16;
/// Above that it grows this many times, since growing pays for every page again...
const LEAP: usize = 8;
/// ...but beyond this many bytes, only by a half.
const AMPLE: usize = 1 << 26;
/// More packs or batches than a small group usually has, so that regrouping alone does not allocate.
const USUAL_GROUP: usize = 512;

/// What one worker must have room for.
#[derive(Clone, Copy)]
pub(crate) struct Demand {
    pub(crate) packs: usize,
    pub(crate) contact_batches: usize,
    pub(crate) joint_batches: usize,
    pub(crate) joint_stages: usize,
}

impl Demand {
    /// That of the first worker, which has the large group, and that of the others.
    pub(crate) fn of(&Inputs { plan: Plan { groups, bodies, .. }, contacts, joints, .. }: &Inputs<'_>) -> [Self; 2] {
        let all = Self {
            packs: bodies.capacity(),
            contact_batches: contacts.batch_count(),
            joint_batches: joints.batch_count(),
            joint_stages: joints.stage_count(),
        };
        let of_small = |schedule: &Schedule| {
            schedule.spans[1..].iter().map(|span| span.batches.len()).fold(USUAL_GROUP, usize::max)
        };
        let small = Self {
            packs: all.packs.min(groups[1..].iter().map(|group| group.packs.len()).fold(USUAL_GROUP, usize::max)),
            contact_batches: all.contact_batches.min(of_small(contacts)),
            joint_batches: all.joint_batches.min(of_small(joints)),
            ..all
        };
        [all, small]
    }
}

/// How many items to make room for, when there is none for `count`.
pub(crate) fn grown<T>(count: usize) -> usize {
    match count * size_of::<T>() {
        ..SMALL => 2 * count,
        _ => (LEAP * count).min(AMPLE / size_of::<T>()).max(count + count / 2),
    }
}

/// Makes room in a large list whose items need not be kept, without copying them or holding both lots of memory.
pub(crate) fn renew<T>(list: &mut Vec<T>, count: usize) {
    if list.capacity() < count {
        *list = Vec::new();
        list.reserve(grown::<T>(count));
    }
}

/// The first `count` items, whatever they held before.
pub(crate) fn room<T: bytemuck::Zeroable + Copy>(list: &mut Vec<T>, count: usize) -> &mut [T] {
    if list.len() < count {
        list.resize(count, T::zeroed());
    }
    &mut list[..count]
}
