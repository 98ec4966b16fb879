//! Why a saved world cannot be written or read.

use std::io;

use crate::FORMAT;

/// Why a saved world cannot be written or read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// The system refused the file.
    #[error("{message}")]
    Io {
        /// What sort of refusal it was.
        kind: io::ErrorKind,
        /// The system's message.
        message: String,
    },
    /// It is some other kind of file.
    #[error("this is not a saved world")]
    NotASavedWorld,
    /// Its end is missing.
    #[error("the saved world is cut off: it has {length} bytes, and needs at least {needed}")]
    CutOff {
        /// The bytes that are there.
        length: u64,
        /// The bytes that should be.
        needed: u64,
    },
    /// A checksum is wrong, or its parts do not fit together.
    #[error("the saved world is damaged: {0}")]
    Damaged(String),
    /// A later release wrote it: in a newer format, or with a feature that this one lacks. The number is its format.
    #[error("the saved world {}", describe_newer(*.0))]
    Newer(u32),
    /// It is past a limit.
    #[error("a saved world can have at most {limit} {what}")]
    TooLarge {
        /// What was counted.
        what: &'static str,
        /// The most that is allowed.
        limit: u64,
    },
    /// The world had a closure or a stage of its user's, which no file can hold, and the builder was not given one.
    #[error("the world was saved with a {0} of its user's own, which must be given to its builder again")]
    NeedsCode(&'static str),
}

fn describe_newer(format: u32) -> String {
    if format > FORMAT {
        format!("is in the newer format {format}, and this release of Carom reads format {FORMAT}")
    } else {
        "uses a feature of a newer release of Carom".to_owned()
    }
}

impl SaveError {
    /// [`Damaged`](Self::Damaged), for this reason.
    #[doc(hidden)]
    pub fn damaged(reason: impl ToString) -> Self {
        Self::Damaged(reason.to_string())
    }
}

impl From<io::Error> for SaveError {
    fn from(error: io::Error) -> Self {
        Self::Io { kind: error.kind(), message: error.to_string() }
    }
}
