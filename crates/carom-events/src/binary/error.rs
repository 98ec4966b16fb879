//! Why binary events or a recording cannot be read.

use std::io;

/// Why bytes could not be read as events or as a recording. Offsets count bytes from the start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// The bytes do not start as a recording does.
    #[error("this is not a Carom recording")]
    NotARecording,
    /// Another release wrote them.
    #[error("the data is in format {found}, and this release of Carom reads format {}", crate::Events::FORMAT)]
    UnknownFormat {
        /// The version that they give.
        found: u64,
    },
    /// They end too soon.
    #[error("the data is cut off: all is whole up to byte {offset}")]
    CutOff {
        /// Where the part that is not whole starts.
        offset: u64,
    },
    /// They have been changed.
    #[error("the data is damaged at byte {offset}: {reason}")]
    Damaged {
        /// Where the part that is wrong starts.
        offset: u64,
        /// What is wrong with it.
        reason: &'static str,
    },
    /// The source failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}
