//! How eight manifolds lie in memory. Batches lie end to end, each with only the rows that some lane of it needs, so a
//! pile of balls streams half of what a stack of boxes does.

use std::ops::Range;

use bytemuck::{Pod, Zeroable, cast_slice_mut};
use carom_core::manifold::{MAX_POINTS, RowFlags};
use carom_simd::{Lanes, VectorLanes};
use carom_tasks::{Split, reserve_total};

use crate::body::pair::AngularJacobian;
use crate::graph::edges::RowLayout;
use crate::schedule::capacity::grown_capacity;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PointRow {
    pub(super) jacobian: AngularJacobian,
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
    pub(super) jacobian: [AngularJacobian; 2],
    /// One mass for both directions, so that a slipping anchor's friction is straight against its motion.
    pub(super) mass: Lanes,
    /// The greatest impulse, for each unit of the patch's normal impulse.
    pub(super) friction_coefficient: Lanes,
    /// The speed that pays back the error that the step began with.
    pub(super) bias: [Lanes; 2],
    pub(super) impulse: [Lanes; 2],
    pub(super) total: [Lanes; 2],
}

/// The spring of a compliant point.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SpringRow {
    /// Zero if the point is rigid.
    pub(super) mass_scale: Lanes,
    pub(super) bias_rate: Lanes,
    /// 1 if it has a spring that this solver cannot follow, and is solved as rigid.
    pub(super) is_too_stiff: Lanes,
}

/// A row about each world axis.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct RollingRows {
    pub(super) jacobian: [AngularJacobian; 3],
    /// One for all three, so that the torque is straight against the turning.
    pub(super) mass: Lanes,
    pub(super) arm: Lanes,
    /// A kinematic partner's angular velocity.
    pub(super) drive: VectorLanes,
    pub(super) impulse: VectorLanes,
    pub(super) total: VectorLanes,
}

/// What a point has in a batch with extended rows.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ExtendedPoint {
    /// The speed at which a kinematic partner or a target velocity opens the gap.
    pub(super) drive: Lanes,
    /// Over the whole step.
    pub(super) max_impulse: Lanes,
    pub(super) spring: SpringRow,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ExtendedRows {
    pub(super) points: [ExtendedPoint; MAX_POINTS],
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
    /// The speed at which each anchor slides along each tangent, at that same moment.
    pub(super) slide: [[Lanes; 2]; 2],
    pub(super) restitution: Lanes,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Header {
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
    /// Only a batch with extended rows reads it.
    pub(super) inertia_scale: [Lanes; 2],
    /// As the step begins, the greatest speed at which a point closes that will touch within the step.
    pub(super) approach: Lanes,
    /// The part of the overlap that the rows leave out: see [`crate::recovery`].
    pub(super) initial_overlap: Lanes,
}

/// Eight manifolds.
pub(super) struct Batch<'a> {
    pub(super) header: &'a mut Header,
    pub(super) points: &'a mut [PointRow],
    pub(super) anchors: &'a mut [AnchorRows],
    /// One if some lane has restitution, otherwise none.
    pub(super) bounce: &'a mut [BounceRows],
    /// One if the batch has extended rows, otherwise none.
    pub(super) extended: &'a mut [ExtendedRows],
}

/// How many of each list of a [`Batch`] there are.
#[inline(always)]
const fn lengths(row_layout: RowLayout) -> [usize; 4] {
    let (points, row_flags) = (row_layout.points(), row_layout.row_flags());
    let anchors = if points > 1 { 2 } else { 1 };
    [
        points,
        anchors,
        row_flags.contains(RowFlags::BOUNCY) as usize,
        row_flags.contains(RowFlags::EXTENDED_ROWS) as usize,
    ]
}

/// A batch's size, in lanes.
const fn size(row_layout: RowLayout) -> usize {
    let [points, anchors, bounce, extended] = lengths(row_layout);
    let rare = bounce * size_of::<BounceRows>() + extended * size_of::<ExtendedRows>();
    (size_of::<Header>() + points * size_of::<PointRow>() + anchors * size_of::<AnchorRows>() + rare)
        / size_of::<Lanes>()
}

#[inline(always)]
fn take<'a, T: Pod>(memory: &mut &'a mut [Lanes], count: usize) -> &'a mut [T] {
    let front;
    (front, *memory) = std::mem::take(memory).split_at_mut(count * (size_of::<T>() / size_of::<Lanes>()));
    &mut cast_slice_mut(front)[..count]
}

/// Memory for one group's batches.
#[derive(Debug, Default)]
pub(crate) struct ContactScratch {
    /// Words, not lanes: the allocator zeroes those without touching them, so a page is first written by the thread
    /// that prepares it, and is not resident until then.
    words: Vec<u32>,
    /// Where each batch begins, in lanes, and where the last one ends.
    starts: Vec<usize>,
}

impl ContactScratch {
    pub(crate) fn reserve(&mut self, batches: usize) {
        let words = (batches * size(RowLayout::ALL) + 1) * size_of::<Lanes>() / size_of::<u32>();
        if self.words.len() < words {
            self.words = Vec::new();
            self.words = vec![0; grown_capacity::<u32>(words)];
        }
        reserve_total(&mut self.starts, batches + 1);
    }

    pub(super) fn lay_out<'a>(&'a mut self, row_layout: &'a [RowLayout]) -> Batches<'a> {
        self.starts.clear();
        self.starts.push(0);
        self.starts.extend(row_layout.iter().scan(0, |end, &row_layout| {
            *end += size(row_layout);
            Some(*end)
        }));
        Batches { row_layout, starts: &self.starts, memory: bytemuck::pod_align_to_mut(&mut self.words).1 }
    }
}

/// Consecutive batches.
pub(super) struct Batches<'a> {
    row_layout: &'a [RowLayout],
    /// The first is where `memory` begins.
    starts: &'a [usize],
    memory: &'a mut [Lanes],
}

impl Batches<'_> {
    #[inline(always)]
    pub(super) fn get(&mut self, index: usize) -> Batch<'_> {
        let [points, anchors, bounce, extended] = lengths(self.row_layout[index]);
        let memory = &mut &mut self.memory[self.starts[index] - self.starts[0]..];
        Batch {
            header: &mut take(memory, 1)[0],
            points: take(memory, points),
            anchors: take(memory, anchors),
            bounce: take(memory, bounce),
            extended: take(memory, extended),
        }
    }

    #[inline]
    pub(super) fn part(&mut self, batches: Range<usize>) -> Batches<'_> {
        let memory = &mut self.memory[self.starts[batches.start] - self.starts[0]..];
        Batches { starts: &self.starts[batches.start..], row_layout: &self.row_layout[batches], memory }
    }
}

impl Split for Batches<'_> {
    #[inline(always)]
    fn size(&self) -> usize {
        self.row_layout.len()
    }

    fn cut(self, count: usize) -> (Self, Self) {
        let (row_layout, memory) =
            (self.row_layout.split_at(count), self.memory.split_at_mut(self.starts[count] - self.starts[0]));
        (
            Self { row_layout: row_layout.0, starts: self.starts, memory: memory.0 },
            Self { row_layout: row_layout.1, starts: &self.starts[count..], memory: memory.1 },
        )
    }
}
