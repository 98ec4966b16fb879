//! Continuous collision detection: follows fast bodies through a step, from one impact to the next.
//!
//! A [`Sweeper`] is told where the bodies would go if nothing were in the way, and finds where they do go. A [`Course`]
//! is the scene that it sweeps. It gives each body's trajectory ([`Flight`]), the pairs worth sweeping, their
//! [`Shapes`], and each impact's parameters ([`Law`]). So this crate knows no broad phase, filter or solver.
//!
//! All bodies take their next impact in the same *round*, so that their sweeps and impulses can be worked out in
//! parallel. If a body turns out to have been hit earlier, its later impacts are undone. **The result is that of taking
//! every impact in the order of time**, on any number of threads.
//!
#![doc = concat!("```\n", include_str!("../examples/between_two_walls.rs"), "```")]
#![forbid(unsafe_code)]

mod course;
mod history;
mod hit;
mod impact;
mod impulse;
mod lookahead;
mod outcome;
mod paths;
mod precession;
mod queue;
mod search;
mod segment;
mod slots;
mod stop;
mod sweeper;

pub use carom_narrowphase::{Glide, Sensitivity, Spot};
pub use course::{Course, Flight, HeldImpact, Impulse, Law, Mobility, Rules, Shapes, SweptPair};
pub use impact::Impact;
pub use sweeper::{Counts, Sweeper};
