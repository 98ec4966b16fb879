//! Reads scene files into one [`Model`], which is plain data and belongs to no file format.
//!
//! Each scene format has a reader, [`json`] or [`sofa`], that knows no other. Both load the OBJ and STL files that a
//! scene names. `carom-scene` builds a world from a model, and runs it.
//!
#![doc = concat!("```\n", include_str!("../examples/list_bodies.rs"), "```")]
#![forbid(unsafe_code)]

#[doc(hidden)]
pub mod error;
#[doc(hidden)]
pub mod files;
pub mod json;
mod mesh;
#[doc(hidden)]
pub mod message;
pub mod model;
pub mod sofa;
mod text;

use std::path::PathBuf;

pub use error::{SceneError, SceneErrorKind};
pub use model::Model;

/// Reads the bytes of a scene file: SOFA's XML if the text starts with `<`, and JSON otherwise. The files that the
/// scene names are looked for in `folders`, in order.
///
/// # Errors
/// If the scene is malformed or needs a missing feature, or a file that it names is missing or malformed.
pub fn read(bytes: &[u8], folders: &[PathBuf]) -> Result<Model, SceneError> {
    let text = text::decode(bytes)?;
    if text.lossy().trim_start().starts_with('<') {
        sofa::read(text.lossy(), folders)
    } else {
        json::read(text.exact()?, folders)
    }
}
