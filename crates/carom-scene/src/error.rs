//! Why a scene cannot be read or run.

use std::fmt::Display;
use std::io;

/// Why a scene cannot be read or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// The file cannot be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The text is not a scene.
    #[error("line {line}, column {column}: {message}")]
    Syntax {
        /// From 1.
        line: usize,
        /// From 1.
        column: usize,
        /// What is wrong there.
        message: String,
    },
    /// The parts of the scene do not fit together.
    #[error("{place}: {message}")]
    Invalid {
        /// Which part, such as `body "ball"`.
        place: String,
        /// What is wrong with it.
        message: String,
    },
    /// The world refused a value.
    #[error("{place}: {reason}")]
    Refused {
        /// Which part, such as `body "ball"`.
        place: String,
        /// Why.
        reason: carom_world::Error,
    },
    /// The scene is sound, but needs something that this release lacks.
    #[error("{place}: this release of Carom does not have {feature}")]
    Unsupported {
        /// Which part asks for it.
        place: String,
        /// What it asks for.
        feature: String,
    },
}

impl SceneError {
    pub(crate) fn invalid(place: impl Display, message: impl Display) -> Self {
        Self::Invalid { place: place.to_string(), message: message.to_string() }
    }

    pub(crate) fn unsupported(place: impl Display, feature: impl Display) -> Self {
        Self::Unsupported { place: place.to_string(), feature: feature.to_string() }
    }
}

impl From<serde_json::Error> for SceneError {
    fn from(error: serde_json::Error) -> Self {
        let (line, column, text) = (error.line(), error.column(), error.to_string());
        let message = text.strip_suffix(&format!(" at line {line} column {column}")).unwrap_or(&text);
        // The message may quote a key, which must not reach a terminal as control codes.
        let shown =
            |letter: char| if letter.is_control() { letter.escape_default().to_string() } else { letter.into() };
        Self::Syntax { line, column, message: message.chars().map(shown).collect() }
    }
}

/// Says which part of the scene a refusal is about.
pub(crate) trait At<T> {
    fn at(self, place: impl Display) -> Result<T, SceneError>;
}

impl<T, E: Into<carom_world::Error>> At<T> for Result<T, E> {
    fn at(self, place: impl Display) -> Result<T, SceneError> {
        self.map_err(|reason| SceneError::Refused { place: place.to_string(), reason: reason.into() })
    }
}
