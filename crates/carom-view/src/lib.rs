//! Shows what happened: a [`Replay`] is one HTML page, made from a world as it runs or from what a [`Recorder`] wrote.
//!
//! A page shows only what was reported, so give the pairs that matter [`Replay::REPORTS`].
//!
#![doc = concat!("```\n", include_str!("../examples/replay_a_bounce.rs"), "```")]
#![forbid(unsafe_code)]

mod attachment;
mod changes;
mod error;
mod forces;
mod joints;
mod page;
mod recorder;
mod replay;
mod shapes;
mod step_events;
mod tracker;

pub use error::ReplayError;
pub use recorder::Recorder;
pub use replay::Replay;
