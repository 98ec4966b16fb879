//! Reading what Python passes.

use pyo3::conversion::FromPyObjectOwned;
use pyo3::prelude::*;

use crate::errors::invalid;

/// An attribute. An exception gets a note that names it.
pub(crate) fn get<'py, T: FromPyObjectOwned<'py>>(object: &Bound<'py, PyAny>, name: &str) -> PyResult<T> {
    object.getattr(name)?.extract().map_err(Into::into).inspect_err(|error: &PyErr| {
        _ = error.add_note(object.py(), format!("while reading '{name}'"));
    })
}

/// Applies a builder's method, if there is a value for it.
pub(crate) fn given<B, T>(builder: B, value: Option<T>, set: impl FnOnce(B, T) -> B) -> B {
    match value {
        Some(value) => set(builder, value),
        None => builder,
    }
}

/// The keys and the values of a dictionary.
pub(crate) fn items<'py>(mapping: &Bound<'py, PyAny>) -> PyResult<Vec<(Bound<'py, PyAny>, Bound<'py, PyAny>)>> {
    mapping.cast::<pyo3::types::PyMapping>()?.items()?.extract()
}

/// One bit for each of 32 layers. Python's `~2` is negative, and stands for all but one.
#[derive(Clone, Copy)]
pub(crate) struct Layers(pub(crate) u32);

impl FromPyObject<'_, '_> for Layers {
    type Error = PyErr;
    const INPUT_TYPE: pyo3::inspect::PyStaticExpr = <i64 as FromPyObject>::INPUT_TYPE;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match object.extract::<i64>()? {
            bits if bits.unsigned_abs() <= 1 << 32 && bits != 1 << 32 => Ok(Self(bits as u32)),
            bits => Err(invalid(format!("there are 32 layers, so {bits:#x} is no set of them")).into()),
        }
    }
}
