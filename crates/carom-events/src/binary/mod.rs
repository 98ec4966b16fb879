//! The binary form, of one step's events and of a whole run. The manual's reference gives it byte for byte.

mod codec;
mod error;
mod events;
mod recording;

pub use self::error::DecodeError;
pub use self::recording::{BodyState, Header, RECORDING_SIGNATURE, RecordedStep, RecordingReader, RecordingWriter};
