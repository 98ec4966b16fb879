//! Contacts, eight manifolds at a time.
//!
//! [`prepare`] turns manifolds into rows. Each substep then has a [push](sweeps::push), which also removes overlap, and after the
//! bodies have moved a [relax](sweeps::relax), which takes that extra speed out again and applies friction, and a
//! [`bounce`]. [`store`] ends the step.
//!
//! A lane with fewer points, anchors or bodies than its batch has zero mass there, so it computes just what it would
//! among its like.

mod anchors;
mod bounce;
mod prepare;
mod rolling;
mod rows;
mod springs;
mod stages;
mod store;
mod sweeps;

use bytemuck::{Pod, Zeroable};
use carom_core::manifold::MOST_POINTS;
use carom_simd::{Lanes, VectorLanes};

use self::rolling::RollingRows;
use self::springs::SpringRow;
pub(crate) use self::stages::ContactStages;
use crate::twists::{Levers, ONE_BODY, RowLoan, SPECIAL, TWO_BODIES, Twists};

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
    spring: SpringRow,
}

/// What only some batches have. The others never read it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Extras {
    points: [SpecialPoint; MOST_POINTS],
    /// As a point's drive, along each anchor's tangents.
    tangent_drive: [[Lanes; 2]; 2],
    inertia_scale: [Lanes; 2],
    /// The speed at which each point is to leave if it is struck, or zero. A batch of any kind may bounce.
    rebound: [Lanes; MOST_POINTS],
    /// The speed at which each point closes as the substep begins, before any constraint acts.
    approach: [Lanes; MOST_POINTS],
    /// Likewise the speed at which each anchor slides along each tangent.
    slide: [[Lanes; 2]; 2],
    restitution: Lanes,
    rolling: RollingRows,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Shape {
    points: u8,
    anchors: u8,
    kind: u8,
    bounces: u8,
    rolls: u8,
    /// One bit for each lane whose anchors may be kept: they have strong friction, and none has slipped.
    held: u8,
    padding: [u8; 26],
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
