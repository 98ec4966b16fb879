//! How a batch of manifolds lies in memory. Each has only the rows that some lane of it needs, so a
//! pile of balls streams half of what a stack of boxes does.

use std::ops::Range;

use bytemuck::Zeroable;
use carom_core::manifold::{MAX_POINTS, RowFlags};
use carom_math::Real;
use carom_simd::{Isa, Mask, VectorLanes, Wide, each_lane};
use carom_tasks::{Split, reserve_total};

use crate::body::pair::AngularJacobian;
use crate::graph::edges::RowLayout;
use crate::schedule::capacity::{reserve_discarding, scratch_slice};

#[derive(Clone, Copy, Debug, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(super) struct PointRow<S: Isa> {
    pub(super) jacobian: AngularJacobian<S>,
    pub(super) mass: S::Lanes,
    /// Beyond the rest distance, after the last substep.
    pub(super) separation: S::Lanes,
    /// In this substep.
    pub(super) impulse: S::Lanes,
    pub(super) start_separation: S::Lanes,
    /// In the step so far.
    pub(super) total: S::Lanes,
}

#[derive(Clone, Copy, Debug, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(super) struct AnchorRows<S: Isa> {
    pub(super) jacobian: [AngularJacobian<S>; 2],
    /// One mass for both directions, so that a slipping anchor's friction is straight against its motion.
    pub(super) mass: S::Lanes,
    /// The greatest impulse, for each unit of the patch's normal impulse.
    pub(super) friction_coefficient: S::Lanes,
    /// The speed that pays back the error that the step began with.
    pub(super) bias: [S::Lanes; 2],
    pub(super) impulse: [S::Lanes; 2],
    pub(super) total: [S::Lanes; 2],
}

/// The spring of a compliant point.
#[derive(Clone, Copy, Debug, Zeroable)]
#[zeroable(bound = "")]
pub(super) struct SpringRow<S: Isa> {
    /// Zero if the point is rigid.
    pub(super) mass_scale: S::Lanes,
    pub(super) bias_rate: S::Lanes,
    /// 1 if it has a spring that this solver cannot follow, and is solved as rigid.
    pub(super) is_too_stiff: S::Lanes,
}

/// A row about each world axis.
#[derive(Clone, Copy, Debug, Zeroable)]
#[zeroable(bound = "")]
pub(super) struct RollingRows<S: Isa> {
    pub(super) jacobian: [AngularJacobian<S>; 3],
    /// One for all three, so that the torque is straight against the turning.
    pub(super) mass: S::Lanes,
    pub(super) arm: S::Lanes,
    /// A kinematic partner's angular velocity.
    pub(super) drive: VectorLanes<S::Lanes>,
    pub(super) impulse: VectorLanes<S::Lanes>,
    pub(super) total: VectorLanes<S::Lanes>,
}

/// What a point has in a batch with extended rows.
#[derive(Clone, Copy, Debug, Zeroable)]
#[zeroable(bound = "")]
pub(super) struct ExtendedPoint<S: Isa> {
    /// The speed at which a kinematic partner or a target velocity opens the gap, in the middle of the coming substep.
    pub(super) drive: S::Lanes,
    /// Over the whole step.
    pub(super) max_impulse: S::Lanes,
    pub(super) spring: SpringRow<S>,
}

#[derive(Clone, Copy, Debug, Zeroable)]
#[zeroable(bound = "")]
pub(super) struct ExtendedRows<S: Isa> {
    pub(super) points: [ExtendedPoint<S>; MAX_POINTS],
    /// As a point's drive, along each anchor's tangents.
    pub(super) tangent_drive: [[S::Lanes; 2]; 2],
    /// How much those drives grow in each substep, where the bodies turn as one: along the normal, and along each tangent.
    pub(super) drive_growth: [S::Lanes; 3],
    pub(super) rolling: RollingRows<S>,
}

#[derive(Clone, Copy, Debug, Zeroable)]
#[zeroable(bound = "")]
pub(super) struct BounceRows<S: Isa> {
    /// The speed at which each point is to leave if it is struck, or zero.
    pub(super) rebound: [S::Lanes; MAX_POINTS],
    /// The speed at which each point closes as the substep begins, before any constraint acts.
    pub(super) approach: [S::Lanes; MAX_POINTS],
    /// The speed at which each anchor slides along each tangent, at that same moment.
    pub(super) slide: [[S::Lanes; 2]; 2],
    pub(super) restitution: S::Lanes,
}

#[derive(Clone, Copy, Debug, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(super) struct Header<S: Isa> {
    /// How many of the anchors' rows are in use.
    pub(super) anchors: u8,
    pub(super) kind: u8,
    pub(super) bounces: u8,
    pub(super) rolls: u8,
    /// One bit for each lane whose anchors may be kept: they have strong friction, and none has slipped.
    pub(super) held: u16,
    /// One for each lane that is a [bond](crate::bond).
    pub(super) bonds: u16,
    pub(super) normal: VectorLanes<S::Lanes>,
    pub(super) inverse_mass: [VectorLanes<S::Lanes>; 2],
    /// The change in normal speed that a unit impulse makes without turning.
    pub(super) linear_response: S::Lanes,
    pub(super) tangents: [VectorLanes<S::Lanes>; 2],
    /// Only a batch with extended rows reads it.
    pub(super) inertia_scale: [S::Lanes; 2],
    /// As the step begins, the greatest speed at which a point closes that will touch within the step.
    pub(super) approach: S::Lanes,
    /// The part of the overlap that the rows leave out: see [`crate::recovery`].
    pub(super) initial_overlap: S::Lanes,
    pub(super) allowance: [S::Lanes; 3],
}

impl<S: Isa> Header<S> {
    #[inline(always)]
    pub(super) fn is_bond(&self, simd: S) -> Mask<S> {
        let lanes = Wide::from_array(simd, &each_lane!(S, lane => Real::from_bits(1 << lane)));
        lanes.has_bits(self.bonds.into())
    }
}

/// A manifold for each lane.
pub(super) struct Batch<'a, S: Isa> {
    pub(super) header: &'a mut Header<S>,
    pub(super) points: &'a mut [PointRow<S>],
    pub(super) anchors: &'a mut [AnchorRows<S>],
    /// One if some lane has restitution, otherwise none.
    pub(super) bounce: &'a mut [BounceRows<S>],
    /// One if the batch has extended rows, otherwise none.
    pub(super) extended: &'a mut [ExtendedRows<S>],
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

/// Memory for one group's batches. The rows of each kind lie end to end.
#[derive(Debug)]
pub(crate) struct ContactScratch<S: Isa> {
    headers: Vec<Header<S>>,
    points: Vec<PointRow<S>>,
    anchors: Vec<AnchorRows<S>>,
    bounce: Vec<BounceRows<S>>,
    extended: Vec<ExtendedRows<S>>,
    /// Where each batch begins in those four lists, and where the last one ends.
    starts: Vec<[u32; 4]>,
}

impl<S: Isa> Default for ContactScratch<S> {
    fn default() -> Self {
        let (headers, points, anchors, bounce, extended, starts) = Default::default();
        Self { headers, points, anchors, bounce, extended, starts }
    }
}

impl<S: Isa> ContactScratch<S> {
    pub(crate) fn reserve(&mut self, batches: usize) {
        let [points, anchors, bounce, extended] = lengths(RowLayout::ALL).map(|each| each * batches);
        reserve_discarding(&mut self.headers, batches);
        reserve_discarding(&mut self.points, points);
        reserve_discarding(&mut self.anchors, anchors);
        reserve_discarding(&mut self.bounce, bounce);
        reserve_discarding(&mut self.extended, extended);
        reserve_total(&mut self.starts, batches + 1);
    }

    pub(super) fn lay_out(&mut self, row_layout: &[RowLayout]) -> Batches<'_, S> {
        let mut ends = [0; 4];
        self.starts.clear();
        self.starts.push(ends);
        self.starts.extend(row_layout.iter().map(|&row_layout| {
            ends.iter_mut().zip(lengths(row_layout)).for_each(|(end, length)| *end += length as u32);
            ends
        }));
        Batches {
            starts: &self.starts,
            headers: scratch_slice(&mut self.headers, row_layout.len()),
            points: scratch_slice(&mut self.points, ends[0] as usize),
            anchors: scratch_slice(&mut self.anchors, ends[1] as usize),
            bounce: scratch_slice(&mut self.bounce, ends[2] as usize),
            extended: scratch_slice(&mut self.extended, ends[3] as usize),
        }
    }
}

/// Consecutive batches.
pub(super) struct Batches<'a, S: Isa> {
    /// The first is where the four lists begin.
    starts: &'a [[u32; 4]],
    headers: &'a mut [Header<S>],
    points: &'a mut [PointRow<S>],
    anchors: &'a mut [AnchorRows<S>],
    bounce: &'a mut [BounceRows<S>],
    extended: &'a mut [ExtendedRows<S>],
}

impl<S: Isa> Batches<'_, S> {
    /// Where a batch begins in each of the four lists.
    #[inline(always)]
    fn start(&self, index: usize) -> [usize; 4] {
        let (own, first) = (self.starts[index], self.starts[0]);
        each_lane!(@ list, (own[list] - first[list]) as usize, 0 1 2 3)
    }

    #[inline(always)]
    pub(super) fn get(&mut self, index: usize) -> Batch<'_, S> {
        let Batches { headers, points, anchors, bounce, extended, .. } = self.part(index..index + 1);
        Batch { header: &mut headers[0], points, anchors, bounce, extended }
    }

    #[inline(always)]
    pub(super) fn part(&mut self, batches: Range<usize>) -> Batches<'_, S> {
        let (start, end) = (self.start(batches.start), self.start(batches.end));
        Batches {
            starts: &self.starts[batches.start..],
            headers: &mut self.headers[batches],
            points: &mut self.points[start[0]..end[0]],
            anchors: &mut self.anchors[start[1]..end[1]],
            bounce: &mut self.bounce[start[2]..end[2]],
            extended: &mut self.extended[start[3]..end[3]],
        }
    }
}

impl<S: Isa> Split for Batches<'_, S> {
    #[inline(always)]
    fn size(&self) -> usize {
        self.headers.len()
    }

    fn cut(self, count: usize) -> (Self, Self) {
        let (middle, starts, headers) = (self.start(count), self.starts, self.headers.split_at_mut(count));
        let (points, anchors) = (self.points.split_at_mut(middle[0]), self.anchors.split_at_mut(middle[1]));
        let (bounce, extended) = (self.bounce.split_at_mut(middle[2]), self.extended.split_at_mut(middle[3]));
        (
            Self {
                starts,
                headers: headers.0,
                points: points.0,
                anchors: anchors.0,
                bounce: bounce.0,
                extended: extended.0,
            },
            Self {
                starts: &starts[count..],
                headers: headers.1,
                points: points.1,
                anchors: anchors.1,
                bounce: bounce.1,
                extended: extended.1,
            },
        )
    }
}
