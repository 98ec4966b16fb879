//! Contacts, in batches of one manifold to a lane.
//!
//! [`prepare`] turns manifolds into constraint rows. In each substep, [`solve::solve`] applies the normal impulses,
//! with a bias that removes overlap. After the bodies have moved, [`solve::relax`] takes the speed of that bias out
//! again and applies friction, and [`restitution`] makes the bounces. [`store`] writes the impulses back to the
//! manifolds.
//!
//! A lane with fewer points, anchors or bodies than the rest of its batch has zero mass in the spare rows, so its
//! result does not depend on the batch that it is in.

mod anchors;
mod batch;
mod error;
mod initial_overlap;
mod inputs;
mod passes;
mod prepare;
mod restitution;
mod rolling;
mod rows;
mod solve;
mod springs;
mod store;
mod turning;

pub(crate) use self::anchors::refresh_anchors;
pub(crate) use self::batch::ContactScratch;
pub(crate) use self::passes::ContactPasses;

/// Runs a kernel that is generic over the kind of batch on each of some batches.
macro_rules! for_batches {
    ($simd:ident, $batches:expr, |$index:ident, $batch:ident| $kernel:ident($($argument:expr),*)) => {
        carom_simd::vectorized!($simd, {
            for $index in 0..carom_tasks::Split::size(&$batches) {
                let $batch = &mut $batches.get($index);
                match $batch.header.kind {
                    ONE_BODY => $kernel::<_, ONE_BODY>($simd, $($argument),*),
                    TWO_BODIES => $kernel::<_, TWO_BODIES>($simd, $($argument),*),
                    _ => $kernel::<_, EXTENDED_ROWS>($simd, $($argument),*),
                }
            }
        })
    };
}
use for_batches;
