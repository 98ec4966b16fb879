//! A run's events and body states, written and read one step at a time.

mod frames;
mod header;
mod reader;
mod step;
mod writer;

pub use self::frames::RECORDING_SIGNATURE;
pub use self::header::Header;
pub use self::reader::RecordingReader;
pub use self::step::{BodyState, RecordedStep};
pub use self::writer::RecordingWriter;
