//! NumPy arrays, in and out. Each is copied, so Python can change nothing that the engine is reading.

use carom::math::{Real, Rotation, Vec3};
use numpy::{PyArray1, PyArrayDescrMethods, PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::inspect::PyStaticExpr;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::type_hint_identifier;

use crate::errors::{Result, invalid};

/// The most numbers in one array.
pub(crate) const MAX_NUMBERS: usize = 1 << 28;

pub(crate) fn check_size(count: usize) -> Result<()> {
    if count <= MAX_NUMBERS {
        Ok(())
    } else {
        Err(invalid(format!("an array of {count} numbers is too large: the most is {MAX_NUMBERS}")))
    }
}

/// Integers or floats of any width, in any shape.
#[derive(Clone, Debug)]
pub(crate) struct Numbers {
    pub(crate) shape: Vec<usize>,
    pub(crate) values: Vec<f64>,
}

impl FromPyObject<'_, '_> for Numbers {
    type Error = PyErr;
    const INPUT_TYPE: PyStaticExpr = type_hint_identifier!("numpy.typing", "ArrayLike");

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        static AS_ARRAY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let array =
            AS_ARRAY.import(object.py(), "numpy", "asarray")?.call1((object,))?.cast_into::<PyUntypedArray>()?;
        if !b"fiu".contains(&array.dtype().kind()) {
            return Err(PyTypeError::new_err(format!("real numbers are needed, not dtype {}", array.dtype())));
        }
        check_size(array.len())?;
        let doubles = match array.cast::<PyArrayDyn<f64>>() {
            Ok(doubles) if doubles.is_c_contiguous() && doubles.is_aligned() => doubles.clone(),
            _ => array.call_method1("astype", ("float64", "C"))?.cast_into()?,
        };
        Ok(Self { shape: array.shape().to_vec(), values: doubles.to_vec()? })
    }
}

impl Numbers {
    pub(crate) fn wrong_shape(&self, what: &str, needed: impl std::fmt::Display) -> crate::errors::Failure {
        invalid(format!("{what}: the shape must be {needed}, not {}", tuple(&self.shape)))
    }

    /// The values of an array of this shape, or one number repeated to fill it.
    pub(crate) fn filling(self, what: &str, shape: &[usize]) -> Result<Vec<f64>> {
        match self.shape.as_slice() {
            [] if shape.contains(&0) => Err(invalid(format!("{what}: there are none to set"))),
            [] => Ok(vec![self.values[0]; shape.iter().product()]),
            own if own == shape => Ok(self.values),
            _ => Err(self.wrong_shape(what, tuple(shape))),
        }
    }

    /// The rows of an array whose last axis has three numbers.
    pub(crate) fn vectors(&self, what: &str) -> Result<impl ExactSizeIterator<Item = Vec3>> {
        match self.shape.last() {
            Some(3) => Ok(self.values.chunks_exact(3).map(|row| Vec3::from_fn(|axis, _| row[axis] as Real))),
            _ => Err(self.wrong_shape(what, "(..., 3)")),
        }
    }
}

fn tuple(shape: &[usize]) -> String {
    let parts = Vec::from_iter(shape.iter().map(usize::to_string)).join(", ");
    format!("({parts}{})", if shape.len() == 1 { "," } else { "" })
}

/// A vector, a quaternion or a pair.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fixed<const N: usize>(pub(crate) [f64; N]);

pub(crate) type Vector = Fixed<3>;
pub(crate) type Quaternion = Fixed<4>;

impl<const N: usize> Fixed<N> {
    pub(crate) fn get(self) -> [Real; N] {
        self.0.map(|value| value as Real)
    }
}

impl<const N: usize> FromPyObject<'_, '_> for Fixed<N> {
    type Error = PyErr;
    const INPUT_TYPE: PyStaticExpr = Numbers::INPUT_TYPE;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let numbers = Numbers::extract(object)?;
        match numbers.values.as_slice().try_into() {
            Ok(values) if numbers.shape == [N] => Ok(Self(values)),
            _ => {
                Err(numbers.wrong_shape(["a pair", "a vector", "a quaternion"][N.clamp(2, 4) - 2], tuple(&[N])).into())
            }
        }
    }
}

/// An array of doubles for Python.
pub(crate) struct Array {
    values: Vec<f64>,
    shape: Vec<usize>,
    /// An attribute's array is not, or `body.position[1] = 2` would change a copy in silence.
    is_writable: bool,
}

impl Array {
    pub(crate) fn new(values: Vec<f64>, shape: impl Into<Vec<usize>>) -> Self {
        Self { values, shape: shape.into(), is_writable: true }
    }
}

impl From<&[f64]> for Array {
    fn from(values: &[f64]) -> Self {
        Self { values: values.to_vec(), shape: vec![values.len()], is_writable: false }
    }
}

impl From<Vec3> for Array {
    fn from(vector: Vec3) -> Self {
        vector.cast::<f64>().as_slice().into()
    }
}

impl From<carom::math::PreciseVec3> for Array {
    fn from(point: carom::math::PreciseVec3) -> Self {
        point.as_slice().into()
    }
}

impl From<Rotation> for Array {
    fn from(rotation: Rotation) -> Self {
        rotation.coords.cast::<f64>().as_slice().into()
    }
}

impl From<&[Vec3]> for Array {
    fn from(rows: &[Vec3]) -> Self {
        let values = rows.iter().flatten().map(|&value| value.into()).collect();
        Self { values, shape: vec![rows.len(), 3], is_writable: false }
    }
}

impl<'py> IntoPyObject<'py> for Array {
    type Target = PyArrayDyn<f64>;
    type Output = Bound<'py, Self::Target>;
    type Error = PyErr;
    const OUTPUT_TYPE: PyStaticExpr = type_hint_identifier!("carom.typing", "Array");

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let array = PyArray1::from_vec(py, self.values).reshape(self.shape)?;
        if !self.is_writable {
            array.readwrite().make_nonwriteable();
        }
        Ok(array)
    }
}
