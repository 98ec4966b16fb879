//! Turns a file's bytes into text, and text into lines and numbers.

use std::borrow::Cow;

use carom_math::Real;

use crate::error::SceneError;

/// A decoded file.
pub(crate) struct Text<'a> {
    text: Cow<'a, str>,
    had_errors: bool,
}

/// Decodes UTF-8, or UTF-16 with its byte-order mark.
pub(crate) fn decode(bytes: &[u8]) -> Result<Text<'_>, SceneError> {
    let (text, _, had_errors) = encoding_rs::UTF_8.decode(bytes);
    // A parser's own complaint about a leading NUL would not tell the user what to do.
    if text.bytes().take(2).any(|byte| byte == 0) { Err(not_text(1)) } else { Ok(Text { text, had_errors }) }
}

fn not_text(line: u32) -> SceneError {
    SceneError::invalid("the file is not UTF-8, or UTF-16 with a byte-order mark; save it as UTF-8").at_line(line)
}

impl Text<'_> {
    /// The text, with U+FFFD for malformed bytes. It suits a format whose keywords and numbers are all ASCII.
    pub(crate) fn lossy(&self) -> &str {
        &self.text
    }

    /// The text, or an error with the line of the first malformed byte.
    pub(crate) fn exact(&self) -> Result<&str, SceneError> {
        if !self.had_errors {
            return Ok(&self.text);
        }
        let before = self.text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        Err(not_text(1 + count_line_breaks(before.as_bytes())))
    }
}

/// Counts LF, CR LF and a lone CR as one each.
pub(crate) fn count_line_breaks(bytes: &[u8]) -> u32 {
    let ends_line = |&(at, &byte): &(usize, &u8)| byte == b'\n' || byte == b'\r' && bytes.get(at + 1) != Some(&b'\n');
    bytes.iter().enumerate().filter(ends_line).count() as u32
}

/// Each line, with its number from 1. A line ends with LF, CR LF or CR.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}

/// Parses the next `N` words as finite numbers.
pub(crate) fn parse_numbers<'a, const N: usize>(
    mut words: impl Iterator<Item = &'a str>,
) -> Result<[Real; N], SceneError> {
    let mut numbers = [0.0; N];
    for number in &mut numbers {
        let word = words.next().ok_or_else(|| SceneError::invalid(format_args!("expected {N} numbers")))?;
        *number = parse_finite(word)?;
    }
    Ok(numbers)
}

pub(crate) fn parse_finite(word: &str) -> Result<Real, SceneError> {
    let number = word.parse().ok().filter(|number: &Real| number.is_finite());
    number.ok_or_else(|| SceneError::invalid(format_args!("{word:.32} is not a finite number")))
}
