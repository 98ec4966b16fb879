//! Why a scene cannot be read or run.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use crate::message::Printable;

/// What sort of fault a scene has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SceneErrorKind {
    /// A file cannot be read.
    Io,
    /// Its text is malformed, a value is out of range, or its parts do not fit together.
    Invalid,
    /// It may be valid, but needs something that this release lacks.
    Unsupported,
}

/// Why a scene cannot be read or run, and where.
#[derive(Clone, Debug)]
pub struct SceneError(Box<Details>);

/// Boxed, because the readers return a `Result` for every token.
#[derive(Clone, Debug)]
struct Details {
    kind: SceneErrorKind,
    file: Option<PathBuf>,
    line: Option<u32>,
    message: String,
}

impl SceneError {
    /// What sort of fault it is.
    pub fn kind(&self) -> SceneErrorKind {
        self.0.kind
    }

    /// The file that has the fault, if it was read from one.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// The line, from 1, if the fault has one.
    pub fn line(&self) -> Option<u32> {
        self.0.line
    }
}

#[doc(hidden)]
impl SceneError {
    pub fn new(kind: SceneErrorKind, message: impl Display) -> Self {
        Self(Box::new(Details { kind, file: None, line: None, message: message.to_string() }))
    }

    pub fn invalid(message: impl Display) -> Self {
        Self::new(SceneErrorKind::Invalid, message)
    }

    /// A fault in one part of the scene, such as `body "ball"`.
    pub fn invalid_in(subject: impl Display, message: impl Display) -> Self {
        Self::invalid(format_args!("{subject}: {message}"))
    }

    /// Sets the line, unless the error already has one or is about another file. Line 0 means none.
    pub fn at_line(mut self, line: u32) -> Self {
        if self.0.line.is_none() && self.0.file.is_none() && line > 0 {
            self.0.line = Some(line);
        }
        self
    }

    /// Sets the file, unless the error already has one.
    pub fn in_file(mut self, file: &Path) -> Self {
        self.0.file.get_or_insert_with(|| file.to_owned());
        self
    }
}

impl Display for SceneError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.file().map_or(String::new(), |file| format!("{}: ", file.display()));
        let line = self.line().map_or(String::new(), |line| format!("line {line}: "));
        Printable(&(file + &line + &self.0.message)).fmt(formatter)
    }
}

impl std::error::Error for SceneError {}

impl From<std::io::Error> for SceneError {
    fn from(error: std::io::Error) -> Self {
        Self::new(SceneErrorKind::Io, error)
    }
}

/// Turns an error of the engine into a [`SceneError`] that names the part of the scene which caused it.
pub trait Context<T> {
    fn context(self, subject: impl Display) -> Result<T, SceneError>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn context(self, subject: impl Display) -> Result<T, SceneError> {
        self.map_err(|cause| SceneError::invalid_in(subject, cause))
    }
}

/// [`SceneError::at_line`], for a `Result`.
pub trait AtLine {
    fn at_line(self, line: u32) -> Self;
}

impl<T> AtLine for Result<T, SceneError> {
    fn at_line(self, line: u32) -> Self {
        self.map_err(|error| error.at_line(line))
    }
}
