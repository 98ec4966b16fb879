//! How eight manifolds lie in memory. Batches lie end to end, each with only the rows that some lane of it needs, so a
//! pile of balls streams half of what a stack of boxes does.

use std::ops::Range;

use bytemuck::{Pod, Zeroable, cast_slice_mut};
use carom_core::manifold::{MAX_POINTS, RowFlags};
use carom_simd::{Lanes, VectorLanes};
use carom_tasks::{Split, reserve_total};

use super::rolling::RollingRows;
use super::springs::SpringRow;
use crate::room::grown;
use crate::scheduled::Needs;
use crate::twists::Levers;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PointRow {
    pub(super) levers: Levers,
    pub(super) mass: Lanes,
    /// Beyond the rest distance, after the last substep.
    pub(super) separation: Lanes,
    /// In this substep.
    pub(super) impulse: Lanes,
    pub(super) start_separation: Lanes,
    /// In the step so far.
    pub(super) total: Lanes,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct AnchorRows {
    pub(super) levers: [Levers; 2],
    /// One mass for both directions, so that a slipping anchor's friction is straight against its motion.
    pub(super) mass: Lanes,
    /// The greatest impulse, for each unit of the patch's normal impulse.
    pub(super) grip: Lanes,
    /// The speed that pays back the error that the step began with.
    pub(super) bias: [Lanes; 2],
    pub(super) impulse: [Lanes; 2],
    pub(super) total: [Lanes; 2],
}

/// What a point has in a special batch.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SpecialPoint {
    /// The speed at which a kinematic partner or a target velocity opens the gap.
    pub(super) drive: Lanes,
    /// Over the whole step.
    pub(super) max_impulse: Lanes,
    pub(super) spring: SpringRow,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SpecialRows {
    pub(super) points: [SpecialPoint; MAX_POINTS],
    /// As a point's drive, along each anchor's tangents.
    pub(super) tangent_drive: [[Lanes; 2]; 2],
    pub(super) rolling: RollingRows,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct BounceRows {
    /// The speed at which each point is to leave if it is struck, or zero.
    pub(super) rebound: [Lanes; MAX_POINTS],
    /// The speed at which each point closes as the substep begins, before any constraint acts.
    pub(super) approach: [Lanes; MAX_POINTS],
    /// Likewise the speed at which each anchor slides along each tangent.
    pub(super) slide: [[Lanes; 2]; 2],
    pub(super) restitution: Lanes,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Head {
    /// How many of the anchors' rows are in use.
    pub(super) anchors: u8,
    pub(super) kind: u8,
    pub(super) bounces: u8,
    pub(super) rolls: u8,
    /// One bit for each lane whose anchors may be kept: they have strong friction, and none has slipped.
    pub(super) held: u8,
    padding: [u8; 27],
    pub(super) normal: VectorLanes,
    pub(super) inverse_mass: [VectorLanes; 2],
    /// The change in normal speed that a unit impulse makes without turning.
    pub(super) linear_response: Lanes,
    pub(super) tangents: [VectorLanes; 2],
    /// Only a special batch reads it.
    pub(super) inertia_scale: [Lanes; 2],
}

/// Eight manifolds.
pub(super) struct Batch<'a> {
    pub(super) head: &'a mut Head,
    pub(super) points: &'a mut [PointRow],
    pub(super) anchors: &'a mut [AnchorRows],
    /// One if some lane has restitution, otherwise none.
    pub(super) bounce: &'a mut [BounceRows],
    /// One if the batch is special, otherwise none.
    pub(super) special: &'a mut [SpecialRows],
}

/// How many of each list of a [`Batch`] there are.
#[inline(always)]
const fn lengths(needs: Needs) -> [usize; 4] {
    let (points, extras) = (needs.points(), needs.extras());
    let anchors = if points > 1 { 2 } else { 1 };
    [points, anchors, extras.contains(RowFlags::BOUNCY) as usize, extras.contains(RowFlags::EXTENDED_ROWS) as usize]
}

/// A batch's size, in lanes.
const fn size(needs: Needs) -> usize {
    let [points, anchors, bounce, special] = lengths(needs);
    let rare = bounce * size_of::<BounceRows>() + special * size_of::<SpecialRows>();
    (size_of::<Head>() + points * size_of::<PointRow>() + anchors * size_of::<AnchorRows>() + rare) / size_of::<Lanes>()
}

#[inline(always)]
fn take<'a, T: Pod>(memory: &mut &'a mut [Lanes], count: usize) -> &'a mut [T] {
    let front;
    (front, *memory) = std::mem::take(memory).split_at_mut(count * (size_of::<T>() / size_of::<Lanes>()));
    &mut cast_slice_mut(front)[..count]
}

/// Memory for one group's batches.
#[derive(Debug, Default)]
pub(crate) struct ContactRoom {
    /// Words, not lanes: the allocator zeroes those without touching them, so a page is first written by the thread
    /// that prepares it, and is not resident until then.
    words: Vec<u32>,
    /// Where each batch begins, in lanes, and where the last one ends.
    starts: Vec<usize>,
}

impl ContactRoom {
    pub(crate) fn reserve(&mut self, batches: usize) {
        let words = (batches * size(Needs::ALL) + 1) * size_of::<Lanes>() / size_of::<u32>();
        if self.words.len() < words {
            self.words = Vec::new();
            self.words = vec![0; grown::<u32>(words)];
        }
        reserve_total(&mut self.starts, batches + 1);
    }

    pub(super) fn lay_out<'a>(&'a mut self, needs: &'a [Needs]) -> Batches<'a> {
        self.starts.clear();
        self.starts.push(0);
        self.starts.extend(needs.iter().scan(0, |end, &needs| {
            *end += size(needs);
            Some(*end)
        }));
        Batches { needs, starts: &self.starts, memory: bytemuck::pod_align_to_mut(&mut self.words).1 }
    }
}

/// Consecutive batches.
pub(super) struct Batches<'a> {
    needs: &'a [Needs],
    /// The first is where `memory` begins.
    starts: &'a [usize],
    memory: &'a mut [Lanes],
}

impl Batches<'_> {
    #[inline(always)]
    pub(super) fn get(&mut self, index: usize) -> Batch<'_> {
        let [points, anchors, bounce, special] = lengths(self.needs[index]);
        let memory = &mut &mut self.memory[self.starts[index] - self.starts[0]..];
        Batch {
            head: &mut take(memory, 1)[0],
            points: take(memory, points),
            anchors: take(memory, anchors),
            bounce: take(memory, bounce),
            special: take(memory, special),
        }
    }

    #[inline]
    pub(super) fn part(&mut self, batches: Range<usize>) -> Batches<'_> {
        let memory = &mut self.memory[self.starts[batches.start] - self.starts[0]..];
        Batches { starts: &self.starts[batches.start..], needs: &self.needs[batches], memory }
    }
}

impl Split for Batches<'_> {
    #[inline(always)]
    fn size(&self) -> usize {
        self.needs.len()
    }

    fn cut(self, count: usize) -> (Self, Self) {
        let (needs, memory) =
            (self.needs.split_at(count), self.memory.split_at_mut(self.starts[count] - self.starts[0]));
        (
            Self { needs: needs.0, starts: self.starts, memory: memory.0 },
            Self { needs: needs.1, starts: &self.starts[count..], memory: memory.1 },
        )
    }
}
