//! Turns the engine's errors into the exceptions of `carom.errors`, with their messages.

use std::ffi::CString;
use std::fmt::Display;

use carom::scene::{SceneError as BadScene, SceneErrorKind};
use carom::view::ReplayError;
use carom::{GeometryError, InvalidValue, SaveError};
use pyo3::import_exception;
use pyo3::prelude::*;

import_exception!(carom.errors, BusyError);
import_exception!(carom.errors, EngineWarning);
import_exception!(carom.errors, FileError);
import_exception!(carom.errors, InvalidValueError);
import_exception!(carom.errors, NotFoundError);
import_exception!(carom.errors, SceneError);

/// An exception, which `?` can make from any error of the engine.
#[derive(Debug)]
pub(crate) struct Failure(pub(crate) PyErr);

pub(crate) type Result<T> = std::result::Result<T, Failure>;

pub(crate) fn invalid(message: impl Display) -> Failure {
    Failure(InvalidValueError::new_err(message.to_string()))
}

pub(crate) fn not_found(message: impl Display) -> Failure {
    Failure(NotFoundError::new_err(message.to_string()))
}

pub(crate) fn cannot_write(path: &std::path::Path, error: &SaveError) -> Failure {
    Failure(FileError::new_err(format!("cannot write {}: {error}", path.display())))
}

pub(crate) fn check_finite(what: &str, values: &[f64]) -> Result<()> {
    values
        .iter()
        .find(|value| !value.is_finite())
        .map_or(Ok(()), |value| Err(invalid(format!("{what} must be finite, not {value}"))))
}

pub(crate) fn warn(py: Python<'_>, messages: impl IntoIterator<Item = impl Display>) -> Result<()> {
    for message in messages {
        let message = CString::new(message.to_string().replace('\0', "")).unwrap_or_default();
        PyErr::warn(py, &py.get_type::<EngineWarning>(), &message, 1)?;
    }
    Ok(())
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<carom::Error> for Failure {
    fn from(error: carom::Error) -> Self {
        use carom::Error::*;
        match error {
            NoSuchBody(_) | NoSuchShape(_) | NoSuchJoint(_) | NoSuchArticulation(_) | NoSuchMaterial(_) => {
                not_found(error)
            }
            NoSuchPart { .. } => not_found(error),
            Saved(error) => error.into(),
            _ => invalid(error),
        }
    }
}

impl From<SaveError> for Failure {
    fn from(error: SaveError) -> Self {
        let message = error.to_string();
        Self(if matches!(error, SaveError::Io { .. }) {
            FileError::new_err(message)
        } else {
            SceneError::new_err(message)
        })
    }
}

impl From<BadScene> for Failure {
    fn from(error: BadScene) -> Self {
        let message = error.to_string();
        Self(if error.kind() == SceneErrorKind::Io {
            FileError::new_err(message)
        } else {
            SceneError::new_err(message)
        })
    }
}

macro_rules! invalid_values {
    ($($error:ty),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                invalid(error)
            }
        }
    )*};
}

invalid_values!(InvalidValue, GeometryError, ReplayError);
