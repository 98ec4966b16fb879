//! What touched what, when and how hard: the reports of one step as a plain value, and recordings of many.
//!
//! [`Events`] holds one [`ContactReport`] for each pair of bodies with an event, the [`TriggerEvent`]s and the
//! [`JointEvent`]s, in an order that depends on the bodies' and shapes' handles alone. It can be cloned, sent, serialised with serde, or written in
//! a compact binary form. Every vector is in the world frame and in SI units. This crate needs no stage of the engine.
//!
//! ```
//! use carom_core::{BodyId, Handle, ShapeId, Tag};
//! use carom_events::{ContactEvents, EntryFlags, Events, ReportFlags};
//!
//! let bodies = [0, 1].map(|index| Tag::new(BodyId::from_parts(index, 0), 10 + u64::from(index)));
//! let shapes = [0, 1].map(|index| Tag::new(ShapeId::from_parts(index, 0), 0));
//! let mut events = Events::default();
//! events.begin_report(bodies, ReportFlags::empty()).entry(shapes, ContactEvents::TOUCH_FOUND, EntryFlags::empty());
//!
//! let received = Events::from_bytes(&events.to_bytes())?;
//! let report = received.contacts_of(bodies[1].id()).next().unwrap();
//! assert_eq!(report.bodies().map(|body| body.user_data()), [11, 10]);
//! # Ok::<(), carom_events::DecodeError>(())
//! ```
#![forbid(unsafe_code)]

mod binary;
mod builder;
mod counted;
mod extra;
mod flags;
mod joint;
mod listener;
mod patch;
mod point;
mod report;
mod section;
mod serial;
mod stream;
mod trigger;

pub use binary::{BodyState, DecodeError, Header, RecordedStep, RecordingReader, RecordingWriter};
pub use builder::ReportBuilder;
pub use extra::{ExtraItem, ItemSet, Marker, Poses, Velocities};
pub use flags::{ContactEvents, EntryFlags, ReportFlags, TriggerFlags};
pub use joint::{JointEnding, JointEvent};
pub use listener::Listener;
pub use patch::PatchRecord;
pub use point::{ContactPoint, FrictionAnchor};
pub use report::{ContactEntry, ContactReport};
pub use section::Section;
pub use stream::Events;
pub use trigger::TriggerEvent;
