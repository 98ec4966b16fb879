//! Reads scene files into one [`Model`], which is plain data and belongs to no file format.
//!
//! Each format has a reader: [`json`], [`sofa`] or [`robot`]. They load the OBJ, STL and COLLADA files that a
//! scene names. `carom-scene` builds a world from a model, and runs it.
//!
#![doc = concat!("```\n", include_str!("../examples/list_bodies.rs"), "```")]
#![forbid(unsafe_code)]

#[doc(hidden)]
pub mod error;
#[doc(hidden)]
pub mod files;
pub mod json;
mod memory;
mod mesh;
#[doc(hidden)]
pub mod message;
pub mod model;
pub mod robot;
mod rotation;
pub mod sofa;
mod text;
mod units;
mod xml;

use std::path::PathBuf;

pub use error::{SceneError, SceneErrorKind};
#[doc(hidden)]
pub use mesh::read_surface;
pub use model::Model;

/// Reads the bytes of a scene file: a URDF, an MJCF or SOFA's XML if the text starts with `<`, and JSON otherwise. The files that the
/// scene names are looked for in `folders`, in order.
///
/// # Errors
/// If the scene is malformed or needs a missing feature, or a file that it names is missing or malformed.
pub fn read(bytes: &[u8], folders: &[PathBuf]) -> Result<Model, SceneError> {
    let text = text::decode(bytes)?;
    if text.lossy().trim_start().starts_with('<') {
        let is_robot = xml::root_name(text.lossy()).is_some_and(|root| robot::is_robot(&root));
        if is_robot { robot::read_scene(text.lossy(), folders) } else { sofa::read(text.lossy(), folders) }
    } else {
        json::read(text.exact()?, folders)
    }
}
