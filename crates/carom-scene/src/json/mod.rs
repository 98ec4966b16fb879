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

/// What a file may have: each item takes far more memory than the mark that it is counted by.
const MOST: [(u8, &str, usize); 3] = [(b'{', "objects", 1 << 23), (b'[', "lists", 1 << 26), (b',', "items", 1 << 27)];

fn check_counts(text: &str) -> Result<(), SceneError> {
    for (mark, what, most) in MOST.into_iter().filter(|&(.., most)| text.len() > most) {
        // Sums of bytes are made in wide registers. A run is whole registers, and too short to overflow a byte.
        let in_run = |run: &[u8]| usize::from(run.iter().map(|&byte| u8::from(byte == mark)).sum::<u8>());
        if text.as_bytes().chunks(224).map(in_run).sum::<usize>() > most {
            return Err(SceneError::malformed(format_args!("the file has more than {most} {what}")));
        }
    }
    Ok(())
}

pub(crate) fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, SceneError> {
    check_counts(text)?;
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
