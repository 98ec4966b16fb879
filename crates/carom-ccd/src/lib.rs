//! Continuous collision detection: follows fast bodies through a step, from one impact to the next.
//!
//! A [`Sweeper`] is told where the bodies would go if nothing were in the way, and finds where they do go. The bodies,
//! their shapes, the pairs worth sweeping and the law of each impact come from a [`Course`], so this crate knows no
//! broad phase, filter or solver.
//!
//! All bodies take their next impact in the same *round*, so that their sweeps and impulses can be worked out in parallel. One that turns out
//! to have been struck earlier has its later impacts taken back. **The result is that of taking every impact in the
//! order of time**, on any number of threads.
//!
#![doc = concat!("```\n", include_str!("../examples/between_two_walls.rs"), "```")]
#![forbid(unsafe_code)]

mod course;
mod history;
mod impact;
mod impulse;
mod leg;
mod outcome;
mod search;
mod sweeper;

pub use carom_narrowphase::{Glide, Spot};
pub use course::{Course, Flight, Law, Mobility, Rules, Shapes, SweptPair};
pub use impact::Impact;
pub use sweeper::{Counts, Sweeper};
