//! The native half of the Python package `carom`. It is a thin layer on the facade, and has no physics of its own.
//!
//! The doc comments of its classes are their Python docstrings, and `cargo xtask python --bless` makes their type stubs.
#![cfg(feature = "extension")]
#![forbid(unsafe_code)]

mod arguments;
mod arrays;
mod articulation;
mod body;
mod copies;
mod descriptions;
mod errors;
mod events;
mod geometry;
mod guard;
mod handles;
mod hooks;
mod joint;
mod material;
mod reader;
mod replay;
mod robot;
mod shape;
mod threads;
mod words;
mod world;

/// The classes of `carom` that are written in Rust.
#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::copies::Copies;
    #[pymodule_export]
    use crate::geometry::Geometry;
    #[pymodule_export]
    use crate::handles::{Articulation, Body, Joint, Material, Shape};
    #[pymodule_export]
    use crate::reader::Reader;
    #[pymodule_export]
    use crate::replay::Replay;
    #[pymodule_export]
    use crate::robot::Robot;
    #[pymodule_export]
    use crate::world::{World, query::Hit, query::Query, saving::Snapshot, stepping::StepSummary};

    /// The release.
    #[pyfunction]
    fn version() -> &'static str {
        env!("CARGO_PKG_VERSION")
    }

    /// Runs the `carom` command, and returns its exit status.
    #[pyfunction]
    fn run_command(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| carom_cli::run(arguments))
    }

    /// The name of each field, and whether it can be written.
    #[pyfunction]
    fn fields() -> Vec<(&'static str, bool)> {
        carom::Field::ALL.iter().map(|field| (field.name(), field.is_writable())).collect()
    }

    /// The names and the values of the flags of a class.
    #[pyfunction]
    fn flags(class_name: &str) -> Vec<(&'static str, u32)> {
        crate::words::flags(class_name)
    }
}
