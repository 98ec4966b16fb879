//! What touched what, when and how hard: the reports of one step as a plain value, and recordings of many.
//!
//! [`Events`] holds one [`ContactReport`] for each pair of bodies with an event, the [`TriggerEvent`]s and the
//! [`JointEvent`]s, in an order that depends on the bodies' and shapes' handles alone. It can be cloned, sent,
//! serialised with serde, or written in a compact binary form. Every vector is in the world frame and in SI units. This
//! crate needs no stage of the engine.
//!
#![doc = concat!("```\n", include_str!("../examples/send_a_step.rs"), "```")]
#![forbid(unsafe_code)]

mod binary;
mod builder;
mod events;
mod extra;
mod flags;
mod item_set;
mod joint;
mod listener;
mod patch;
mod point;
mod report;
mod report_buffer;
mod serde_form;
mod trigger;
mod with_len;

#[doc(hidden)]
pub use binary::RECORDING_SIGNATURE;
pub use binary::{BodyState, DecodeError, Header, RecordedStep, RecordingReader, RecordingWriter};
pub use builder::ReportBuilder;
pub use events::Events;
pub use extra::{ExtraItem, Marker, Poses, Velocities};
pub use flags::{ContactEvents, EntryFlags, ReportFlags, TriggerFlags};
pub use item_set::ItemSet;
pub use joint::{JointEnding, JointEvent};
pub use listener::Listener;
#[doc(hidden)]
pub use patch::PatchRecord;
pub use point::{ContactPoint, FrictionAnchor};
pub use report::{ContactEntry, ContactReport};
#[doc(hidden)]
pub use report_buffer::ReportBuffer;
pub use trigger::TriggerEvent;
