//! Contacts, eight manifolds at a time.
//!
//! [`prepare`] turns manifolds into rows. Each substep then has a [push](sweeps::push), which also removes overlap, and after the
//! bodies have moved a [relax](sweeps::relax), which takes that extra speed out again and applies friction, and a
//! [`bounce`]. [`store`] ends the step.
//!
//! A lane with fewer points, anchors or bodies than its batch has zero mass there, so it computes just what it would
//! among its like.

mod anchors;
mod batch;
mod bounce;
mod prepare;
mod rolling;
mod rows;
mod springs;
mod stages;
mod store;
mod sweeps;

pub(crate) use self::batch::ContactRoom;
use self::batch::{Batch, Batches};
use self::springs::SpringRow;
pub(crate) use self::stages::ContactStages;
use crate::twists::{EXTENDED_ROWS, Levers, ONE_BODY, RowLoan, TWO_BODIES, Twists};

/// Runs a kernel that is generic over the kind of batch on each of some batches.
macro_rules! for_batches {
    ($level:expr, $batches:expr, |$index:ident, $batch:ident| $kernel:ident($($argument:expr),*)) => {
        carom_simd::dispatch!($level, simd => {
            for $index in 0..carom_tasks::Split::size(&$batches) {
                let $batch = &mut $batches.get($index);
                match $batch.head.kind {
                    ONE_BODY => $kernel::<_, ONE_BODY>(simd, $($argument),*),
                    TWO_BODIES => $kernel::<_, TWO_BODIES>(simd, $($argument),*),
                    _ => $kernel::<_, EXTENDED_ROWS>(simd, $($argument),*),
                }
            }
        })
    };
}
use for_batches;
