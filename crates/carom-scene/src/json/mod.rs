//! JSON as people write it: with comments, trailing commas, `60.0` for a count, and keys and kinds in any letter case.
//!
//! No crate gives all of that with the line of each name, so this is a `serde` deserializer of our own. **It refuses
//! every key that is unknown or repeated.**

mod reader;
mod tokens;
mod word;

use serde::Deserialize;

use self::tokens::Tokens;
pub(crate) use self::word::{PathOr, Word};
use crate::SceneError;

/// A struct whose first field has this name is given the line on which it starts.
const LINE: &str = "$line";

/// A newtype of this name is given a string as its line and its text, and anything else as it is.
const LOCATED: &str = "$located";

pub(crate) fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, SceneError> {
    let mut tokens = Tokens::new(text);
    let parsed = T::deserialize(&mut tokens).and_then(|value| tokens.end().map(|()| value));
    parsed.map_err(|error| error.on(tokens.line()))
}

/// The `format` of an object whose other keys may be anything.
pub(crate) fn format_of(text: &str) -> Option<u64> {
    let (mut tokens, mut first) = (Tokens::new(text), true);
    tokens.open(b'{').ok()?;
    while tokens.more(b'}', &mut first).ok()? {
        let key = tokens.string().ok()?;
        tokens.expect(b':').ok()?;
        if key.eq_ignore_ascii_case("format") {
            return u64::deserialize(&mut tokens).ok();
        }
        serde::de::IgnoredAny::deserialize(&mut tokens).ok()?;
    }
    None
}
