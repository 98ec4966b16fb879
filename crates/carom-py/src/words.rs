//! The engine's enums as Python's strings, and its flags as the classes of `carom.flags`.

use carom::events::{EntryFlags, ReportFlags, TriggerFlags};
use carom::filter::FilterFlags;
use carom::{
    BodyKind, CombineMode, ContactEvents, JointAxis, JointKind, LinkJointKind, LockedAxes, MaterialFlags, PairFlags,
};
use pyo3::inspect::PyStaticExpr;
use pyo3::prelude::*;
use pyo3::type_hint_identifier;
use pyo3::types::PyString;

use crate::errors::invalid;

/// An enum that Python knows by a string.
#[derive(Clone, Copy)]
pub(crate) struct Word<T>(pub(crate) T);

pub(crate) trait Words: Copy + PartialEq + 'static {
    const ALL: &[(&str, Self)];
    const HINT: PyStaticExpr;
}

macro_rules! words {
    ($($type:ident $hint:literal { $($word:literal $variant:ident),* })*) => {$(
        impl Words for $type {
            const ALL: &[(&str, Self)] = &[$(($word, Self::$variant)),*];
            const HINT: PyStaticExpr = type_hint_identifier!("carom.typing", $hint);
        }
    )*};
}

words! {
    BodyKind "BodyKind" { "dynamic" Dynamic, "kinematic" Kinematic, "static" Static }
    CombineMode "CombineMode" { "average" Average, "min" Min, "multiply" Multiply, "max" Max }
    JointAxis "JointAxis" { "x" X, "y" Y, "z" Z, "twist" Twist, "swing_y" SwingY, "swing_z" SwingZ }
    JointKind "JointKind" {
        "fixed" Fixed, "spherical" Spherical, "revolute" Revolute, "prismatic" Prismatic, "distance" Distance, "six_axis" SixAxis
    }
    LinkJointKind "LinkJointKind" { "hinge" Hinge, "slide" Slide, "ball" Ball, "free" Free }
}

impl<T: Words> FromPyObject<'_, '_> for Word<T> {
    type Error = PyErr;
    const INPUT_TYPE: PyStaticExpr = T::HINT;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let word: String = object.extract()?;
        let found = T::ALL.iter().find(|own| own.0 == word).map(|own| Self(own.1));
        Ok(found.ok_or_else(|| {
            invalid(format!("{word:?} is not one of {:?}", Vec::from_iter(T::ALL.iter().map(|own| own.0))))
        })?)
    }
}

impl<'py, T: Words> IntoPyObject<'py> for Word<T> {
    type Target = PyString;
    type Output = Bound<'py, PyString>;
    type Error = PyErr;
    const OUTPUT_TYPE: PyStaticExpr = T::HINT;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Ok(PyString::new(py, T::ALL.iter().find(|own| own.1 == self.0).map_or("other", |own| own.0)))
    }
}

/// Flags that Python knows by a class of the same name.
#[derive(Clone, Copy)]
pub(crate) struct Flags<T>(pub(crate) T);

macro_rules! flag_classes {
    ($($type:ident $name:literal),*) => {
        pub(crate) fn flags(class_name: &str) -> Vec<(&'static str, u32)> {
            match class_name {
                $($name => $type::all().iter_names().map(|(name, flag)| (name, flag.bits().into())).collect(),)*
                _ => Vec::new(),
            }
        }

        $(impl FromPyObject<'_, '_> for Flags<$type> {
            type Error = PyErr;
            const INPUT_TYPE: PyStaticExpr = type_hint_identifier!("carom.flags", $name);

            fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
                // Flags of every class are integers, and another class's would mean something else here.
                let class = object.get_type();
                if class.module()? == "carom.flags" && class.name()? != $name {
                    return Err(pyo3::exceptions::PyTypeError::new_err(format!("{} are needed, not {}", $name, class.name()?)));
                }
                let bits: i64 = object.extract()?;
                let flags = bits.try_into().ok().and_then($type::from_bits);
                Ok(Self(flags.ok_or_else(|| invalid(format!("{bits:#x} is not a set of {}", $name)))?))
            }
        }

        impl<'py> IntoPyObject<'py> for Flags<$type> {
            type Target = PyAny;
            type Output = Bound<'py, PyAny>;
            type Error = PyErr;
            const OUTPUT_TYPE: PyStaticExpr = type_hint_identifier!("carom.flags", $name);

            fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
                py.import("carom.flags")?.call_method1($name, (self.0.bits(),))
            }
        })*
    };
}

flag_classes!(
    ContactEvents "ContactEvents", EntryFlags "EntryFlags", FilterFlags "FilterFlags", LockedAxes "LockedAxes",
    MaterialFlags "MaterialFlags", PairFlags "PairFlags", ReportFlags "ReportFlags", TriggerFlags "TriggerFlags"
);

/// Makes a type for an instance of a class that is written in Python, so that the stubs can name that class.
macro_rules! python_classes {
    ($($name:ident $module:literal $class:literal;)*) => {$(
        pub(crate) struct $name(pub(crate) pyo3::Py<pyo3::PyAny>);

        impl pyo3::FromPyObject<'_, '_> for $name {
            type Error = pyo3::PyErr;
            const INPUT_TYPE: pyo3::inspect::PyStaticExpr = pyo3::type_hint_identifier!($module, $class);

            fn extract(object: pyo3::Borrowed<'_, '_, pyo3::PyAny>) -> pyo3::PyResult<Self> {
                // What a type alias stands for is checked where it is used.
let class = object.py().import($module)?.getattr($class)?;
if !class.is_exact_instance_of::<pyo3::types::PyType>() || object.is_instance(&class)? {
                    return Ok(Self(object.to_owned().unbind()));
                }
                let message = format!("a {} is needed, not {}", $class, object.get_type().name()?);
                Err(pyo3::exceptions::PyTypeError::new_err(message))
            }
        }

        impl<'py> pyo3::IntoPyObject<'py> for $name {
            type Target = pyo3::PyAny;
            type Output = pyo3::Bound<'py, pyo3::PyAny>;
            type Error = pyo3::PyErr;
            const OUTPUT_TYPE: pyo3::inspect::PyStaticExpr = pyo3::type_hint_identifier!($module, $class);

            fn into_pyobject(self, py: pyo3::Python<'py>) -> pyo3::PyResult<Self::Output> {
                Ok(self.0.into_bound(py))
            }
        }
    )*};
}
pub(crate) use python_classes;
