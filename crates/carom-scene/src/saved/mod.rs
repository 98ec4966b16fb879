//! The script of a run, as the attachment of a saved world. **Every version that was ever written must open.**
//!
//! An attachment is a tag, one byte for its version, and then the script. Version 2 is written. Version 1 is migrated
//! to it when it is read, and `store` and `load` convert between version 2 and the live types.

mod load;
mod migrate;
mod mirror;
mod store;
mod v1;
mod v2;

use std::fmt::Display;

use carom_import::{SceneError, SceneErrorKind};
use carom_world::SaveError;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::script::Script;

const TAG: &[u8] = b"carom-scene";
/// Bounds the recursion on a damaged file. A script needs ten levels.
const MAX_NESTING: usize = 64;

pub(crate) fn encode(script: &Script) -> Result<Vec<u8>, SceneError> {
    let stored = store::store(script).map_err(|what| SceneError::invalid(format_args!("{what} cannot be saved")))?;
    let mut bytes = [TAG, &[2]].concat();
    rmp_serde::encode::write_named(&mut bytes, &stored).map_err(SceneError::invalid)?;
    Ok(bytes)
}

/// An attachment that no scene wrote gives the default script.
pub(crate) fn decode(attachment: &[u8]) -> Result<Script, SceneError> {
    let stored = match attachment.strip_prefix(TAG) {
        None => return Ok(Script::default()),
        Some([1, bytes @ ..]) => {
            migrate::from_v1(postcard::from_bytes(bytes).map_err(|_| undecodable())?).map_err(damaged)?
        }
        // Well-formed data that does not fit has a field or a variant that a later release added.
        Some([2, bytes @ ..]) => match from_message_pack(bytes) {
            Some(script) => script,
            None if from_message_pack::<IgnoredAny>(bytes).is_some() => return Err(newer()),
            None => return Err(undecodable()),
        },
        Some(_) => return Err(newer()),
    };
    load::load(stored).map_err(damaged)
}

fn from_message_pack<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let mut deserializer = rmp_serde::Deserializer::from_read_ref(bytes);
    deserializer.set_max_depth(MAX_NESTING);
    T::deserialize(&mut deserializer).ok()
}

pub(crate) fn scene_error(error: SaveError) -> SceneError {
    let kind = match error {
        SaveError::Io { .. } => SceneErrorKind::Io,
        SaveError::Newer(_) | SaveError::NeedsCode(_) => SceneErrorKind::Unsupported,
        _ => SceneErrorKind::Invalid,
    };
    SceneError::new(kind, error)
}

fn damaged(reason: impl Display) -> SceneError {
    scene_error(SaveError::Damaged(reason.to_string()))
}

fn undecodable() -> SceneError {
    damaged("its scene cannot be decoded")
}

fn newer() -> SceneError {
    SceneError::new(SceneErrorKind::Unsupported, "the saved scene is in a newer format")
}

#[cfg(test)]
mod tests;
