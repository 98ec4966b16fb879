//! Reads Carom's own scene format.
//!
//! The text is JSON as people write it: with comments, trailing commas, `60.0` for a count, and keys and kinds in any
//! letter case. **A key that is unknown or repeated is an error.**
//!
//! `tokens` splits the text, `deserializer` feeds the tokens to `serde`, and `format` holds the structs that mirror the
//! file and their conversion to the model.

mod deserializer;
mod flags;
mod format;
mod located;
#[cfg(test)]
mod schema;
mod tokens;
mod warnings;

use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IgnoredAny;

use self::format::Scene;
use self::tokens::{Bracket, Tokens};
use crate::error::{SceneError, SceneErrorKind};
use crate::memory;
use crate::model::Model;

/// The version of the format that this release reads.
pub const FORMAT: u32 = 1;

/// The most that a file may have of each character, and what that character stands for.
const LIMITS: [(u8, &str, usize); 3] = [(b'{', "objects", 1 << 23), (b'[', "lists", 1 << 26), (b',', "items", 1 << 27)];
/// The memory that a triangle of a mesh takes once it is cooked, and a height.
const BYTES_PER_LIST: usize = 128;
const BYTES_PER_ITEM: usize = 24;

/// Reads the text of a JSON scene. The mesh files that it names are looked for in `folders`, in order.
///
/// # Errors
/// If it is malformed or in another version of the format, or a mesh file is missing or malformed.
pub fn read(text: &str, folders: &[PathBuf]) -> Result<Model, SceneError> {
    let text = text.trim_start_matches('\u{FEFF}');
    let parsed = parse(text);
    // A newer file fails on its new keys, and its version is the better explanation.
    let version = parsed.as_ref().map_or_else(|_| find_version(text), |scene| scene.format);
    if let Some(other) = version.filter(|&version| version != u64::from(FORMAT)) {
        let message = format_args!("the scene is in format {other}, and this release of Carom reads format {FORMAT}");
        return Err(SceneError::new(SceneErrorKind::Unsupported, message));
    }
    let scene = parsed?;
    let warnings = warnings::find(&scene);
    let mut model = scene.into_model(folders)?;
    model.diagnostics.warnings.extend(warnings);
    Ok(model)
}

fn parse(text: &str) -> Result<Scene, SceneError> {
    check_limits(text)?;
    let mut tokens = Tokens::new(text);
    let parsed = Scene::deserialize(&mut tokens).and_then(|scene| tokens.expect_end().map(|()| scene));
    parsed.map_err(|error| error.at_line(tokens.line()))
}

/// Refuses an oversized file before anything is allocated for it: the two bytes `{}` become a body of hundreds.
fn check_limits(text: &str) -> Result<(), SceneError> {
    let counts = LIMITS.map(|(character, ..)| text.bytes().filter(|&byte| byte == character).count());
    if let Some(((_, what, limit), _)) = LIMITS.into_iter().zip(counts).find(|&((.., limit), count)| count > limit) {
        return Err(SceneError::invalid(format_args!("the file has more than {limit} {what}")));
    }
    let [objects, lists, items] = counts;
    let of_numbers = lists.saturating_mul(BYTES_PER_LIST).saturating_add(items.saturating_mul(BYTES_PER_ITEM));
    memory::ensure(memory::for_objects(objects).saturating_add(of_numbers))
}

/// The `format` of an object whose other keys may be anything.
fn find_version(text: &str) -> Option<u64> {
    let mut tokens = Tokens::new(text);
    let mut object = tokens.open(Bracket::Object).ok()?;
    while tokens.has_next(&mut object).ok()? {
        let key = tokens.string().ok()?;
        tokens.expect_colon().ok()?;
        if key.eq_ignore_ascii_case("format") {
            return u64::deserialize(&mut tokens).ok();
        }
        IgnoredAny::deserialize(&mut tokens).ok()?;
    }
    None
}
