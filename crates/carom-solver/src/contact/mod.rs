//! Contacts, eight manifolds at a time.
//!
//! [`prepare`] turns manifolds into rows. Each substep then has a [`push`], which also removes overlap, and after the
//! bodies have moved a [`relax`], which takes that extra speed out again and applies friction, and a
//! [`bounce`]. [`store`] ends the step.
//!
//! A lane with fewer points, anchors or bodies than its batch has zero mass there, so it computes just what it would
//! among its like.

mod anchors;
mod bounce;
mod prepare;
mod rows;
mod store;
mod sweeps;

use bytemuck::{Pod, Zeroable};
use carom_core::manifold::MOST_POINTS;
use carom_simd::{LANES, Lanes, Simd, VectorLanes, Wide, WideVector, each_lane};

pub(crate) use self::bounce::bounce;
pub(crate) use self::prepare::prepare;
pub(crate) use self::store::store;
pub(crate) use self::sweeps::{push, relax};
use crate::body::Twist;
use crate::sharing::Loan;

// The kinds of batch. Each has its own copy of every kernel, so that a batch pays only for what it has.
/// Every partner is static.
const ONE_BODY: u8 = 0;
const TWO_BODIES: u8 = 1;
/// Some lane has a kinematic partner, a spring, a target velocity or a limit.
const SPECIAL: u8 = 2;

/// The rows of some batches' first and second bodies.
pub(crate) type RowLoan<'a> = Loan<'a, Lanes, { 2 * LANES }>;

/// One direction at one place: each body's r̂.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Levers([VectorLanes; 2]);

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct PointRow {
    levers: Levers,
    mass: Lanes,
    /// Beyond the rest distance, after the last substep.
    separation: Lanes,
    /// In this substep.
    impulse: Lanes,
    start_separation: Lanes,
    /// In the step so far.
    total: Lanes,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct AnchorRows {
    levers: [Levers; 2],
    /// One mass for both directions, so that a slipping anchor's friction is straight against its motion.
    mass: Lanes,
    /// The greatest impulse, for each unit of the patch's normal impulse.
    grip: Lanes,
    /// The speed that pays back the error that the step began with.
    bias: [Lanes; 2],
    impulse: [Lanes; 2],
    total: [Lanes; 2],
}

/// What a point has in a special batch.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct SpecialPoint {
    /// The speed at which a kinematic partner or a target velocity opens the gap.
    drive: Lanes,
    /// Over the whole step.
    most_impulse: Lanes,
    /// The [`Softness`](crate::settings::Softness) share of its spring. Zero if it is rigid.
    spring_share: Lanes,
}

/// What only some batches have. The others never read it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Extras {
    points: [SpecialPoint; MOST_POINTS],
    /// The [`Softness`](crate::settings::Softness) rate of the points' springs.
    spring_rate: Lanes,
    /// As a point's drive, along each anchor's tangents.
    tangent_drive: [[Lanes; 2]; 2],
    inertia_scale: [Lanes; 2],
    /// The speed at which each point is to leave if it is struck, or zero. A batch of any kind may bounce.
    rebound: [Lanes; MOST_POINTS],
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Shape {
    points: u8,
    anchors: u8,
    kind: u8,
    bounces: u8,
    /// One bit for each lane whose anchors may be kept: they have strong friction, and none has slipped.
    held: u8,
    padding: [u8; 27],
}

/// Eight manifolds.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Batch {
    shape: Shape,
    normal: VectorLanes,
    inverse_mass: [VectorLanes; 2],
    /// The change in normal speed that a unit impulse makes without turning.
    linear_response: Lanes,
    points: [PointRow; MOST_POINTS],
    tangents: [VectorLanes; 2],
    anchors: [AnchorRows; 2],
    extras: Extras,
}

impl Batch {
    pub(crate) fn bounces(&self) -> bool {
        self.shape.bounces != 0
    }
}

/// A row of each of a batch's bodies. With [`ONE_BODY`], the second bodies' are zero and cost nothing.
#[derive(Clone, Copy)]
struct Twists<S: Simd, const KIND: u8> {
    first: Twist<S>,
    second: Twist<S>,
}

impl<S: Simd, const KIND: u8> Twists<S, KIND> {
    #[inline(always)]
    fn read(simd: S, rows: &[Lanes], pack: &[u32; 2 * LANES]) -> Self {
        let found = [
            each_lane!(lane => &rows.get(pack[lane] as usize).unwrap_or(&Lanes::ZERO).0),
            each_lane!(lane => &rows.get(pack[LANES + lane] as usize).unwrap_or(&Lanes::ZERO).0),
        ];
        Self::gather(simd, found)
    }

    #[inline(always)]
    fn borrow(simd: S, rows: &RowLoan<'_>, batch: usize) -> Self {
        let found = [
            each_lane!(lane => &rows.get(batch, lane).unwrap_or(&Lanes::ZERO).0),
            each_lane!(lane => &rows.get(batch, LANES + lane).unwrap_or(&Lanes::ZERO).0),
        ];
        Self::gather(simd, found)
    }

    #[inline(always)]
    fn gather(simd: S, rows: [[&carom_simd::Row; LANES]; 2]) -> Self {
        let second = if KIND != ONE_BODY { Twist::gather(simd, rows[1]) } else { Twist::zero(simd) };
        Self { first: Twist::gather(simd, rows[0]), second }
    }

    #[inline(always)]
    fn give_back(self, rows: &mut RowLoan<'_>, batch: usize) {
        Self::scatter(self.first, rows, batch, 0);
        if KIND != ONE_BODY {
            Self::scatter(self.second, rows, batch, LANES);
        }
    }

    #[inline(always)]
    fn scatter(twist: Twist<S>, rows: &mut RowLoan<'_>, batch: usize, offset: usize) {
        let values = twist.rows();
        each_lane!(lane => if let Some(row) = rows.get_mut(batch, offset + lane) {
            *row = values[lane].store();
        });
    }

    /// The first bodies' linear part less the second's.
    #[inline(always)]
    fn linear(&self) -> WideVector<S> {
        if KIND != ONE_BODY { self.first.linear - self.second.linear } else { self.first.linear }
    }

    /// What turning adds to a row's value.
    #[inline(always)]
    fn angular(&self, levers: &Levers) -> Wide<S> {
        let simd = self.first.angular.x.simd();
        let first = levers.0[0].load(simd).dot(self.first.angular);
        if KIND != ONE_BODY { first - levers.0[1].load(simd).dot(self.second.angular) } else { first }
    }

    #[inline(always)]
    fn turn(&mut self, levers: &Levers, scales: &[Lanes; 2], impulse: Wide<S>) {
        let simd = impulse.simd();
        let felt = if KIND == SPECIAL {
            [impulse * scales[0].load(simd), impulse * scales[1].load(simd)]
        } else {
            [impulse; 2]
        };
        self.first.angular += levers.0[0].load(simd) * felt[0];
        if KIND != ONE_BODY {
            self.second.angular -= levers.0[1].load(simd) * felt[1];
        }
    }

    #[inline(always)]
    fn shove(&mut self, inverse_mass: &[VectorLanes; 2], impulse: WideVector<S>) {
        self.first.linear += impulse.scaled(inverse_mass[0].load(impulse.x.simd()));
        if KIND != ONE_BODY {
            self.second.linear -= impulse.scaled(inverse_mass[1].load(impulse.x.simd()));
        }
    }
}

/// Runs a kernel that is generic over the kind of batch on each of some batches.
macro_rules! for_batches {
    ($level:expr, $batches:expr, |$index:ident, $batch:ident| $kernel:ident($($argument:expr),*)) => {
        carom_simd::dispatch!($level, simd => {
            for ($index, $batch) in $batches.iter_mut().enumerate() {
                match $batch.shape.kind {
                    ONE_BODY => $kernel::<_, ONE_BODY>(simd, $($argument),*),
                    TWO_BODIES => $kernel::<_, TWO_BODIES>(simd, $($argument),*),
                    _ => $kernel::<_, SPECIAL>(simd, $($argument),*),
                }
            }
        })
    };
}
use for_batches;
