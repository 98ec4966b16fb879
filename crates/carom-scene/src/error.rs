//! Why a scene cannot be read or run.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use carom_world::SaveError;

use crate::Printable;

/// What sort of fault a scene has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SceneErrorKind {
    /// A file cannot be read.
    Io,
    /// Its text is malformed, a value is out of range, or its parts do not fit together.
    Invalid,
    /// It may be sound, but needs something that this release lacks.
    Unsupported,
}

/// Why a scene cannot be read or run, and where.
#[derive(Clone, Debug)]
pub struct SceneError {
    kind: SceneErrorKind,
    file: Option<PathBuf>,
    line: Option<u32>,
    message: String,
}

impl SceneError {
    /// What sort of fault it is.
    pub fn kind(&self) -> SceneErrorKind {
        self.kind
    }

    /// The file that has the fault, if it was read from one.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// The line, from 1, if the fault has one.
    pub fn line(&self) -> Option<u32> {
        self.line
    }

    pub(crate) fn new(kind: SceneErrorKind, message: impl Display) -> Self {
        Self { kind, file: None, line: None, message: message.to_string() }
    }

    pub(crate) fn malformed(message: impl Display) -> Self {
        Self::new(SceneErrorKind::Invalid, message)
    }

    pub(crate) fn invalid(place: impl Display, message: impl Display) -> Self {
        Self::malformed(format_args!("{place}: {message}"))
    }

    /// Gives it a line, unless it has one or is about another file. 0 is no line.
    pub(crate) fn on(self, line: u32) -> Self {
        let is_open = self.line.is_none() && self.file.is_none() && line > 0;
        Self { line: if is_open { Some(line) } else { self.line }, ..self }
    }

    /// Gives it a file, unless it has one.
    pub(crate) fn within(self, file: Option<&Path>) -> Self {
        Self { file: self.file.or(file.map(Path::to_owned)), ..self }
    }
}

impl Display for SceneError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.file.as_ref().map_or(String::new(), |file| format!("{}: ", file.display()));
        let line = self.line.map_or(String::new(), |line| format!("line {line}: "));
        Printable(&(file + &line + &self.message)).fmt(formatter)
    }
}

impl std::error::Error for SceneError {}

impl From<std::io::Error> for SceneError {
    fn from(error: std::io::Error) -> Self {
        Self::new(SceneErrorKind::Io, error)
    }
}

impl From<SaveError> for SceneError {
    fn from(error: SaveError) -> Self {
        let kind = match error {
            SaveError::Io { .. } => SceneErrorKind::Io,
            SaveError::Newer(_) | SaveError::NeedsCode(_) => SceneErrorKind::Unsupported,
            _ => SceneErrorKind::Invalid,
        };
        Self::new(kind, error)
    }
}

impl serde::de::Error for SceneError {
    fn custom<T: Display>(message: T) -> Self {
        Self::malformed(message)
    }

    fn invalid_length(length: usize, expected: &dyn serde::de::Expected) -> Self {
        let expected = expected.to_string().replace("an array of length", "a list of");
        let hint = if expected.ends_with(" 4") { "; a rotation is a quaternion, [x, y, z, w]" } else { "" };
        Self::malformed(format_args!("expected {expected}, not of {length}{hint}"))
    }
}

/// Says which part of the scene a refusal is about.
pub(crate) trait At<T> {
    fn at(self, place: impl Display) -> Result<T, SceneError>;
}

impl<T, E: Into<carom_world::Error>> At<T> for Result<T, E> {
    fn at(self, place: impl Display) -> Result<T, SceneError> {
        self.map_err(|reason| SceneError::invalid(place, reason.into()))
    }
}

/// Says which line a fault is on.
pub(crate) trait OnLine {
    fn on(self, line: u32) -> Self;
}

impl<T> OnLine for Result<T, SceneError> {
    fn on(self, line: u32) -> Self {
        self.map_err(|error| error.on(line))
    }
}
