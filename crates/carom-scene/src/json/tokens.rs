//! The marks, strings and bare words of a text.

use std::borrow::Cow;

use crate::SceneError;

/// A scene needs eight levels.
const MAX_NESTING: u32 = 64;

pub(super) struct Tokens<'a> {
    text: &'a str,
    at: usize,
    line: u32,
    nesting: u32,
    /// The last string, or the kind that it spelled.
    pub(super) last_word: Cow<'a, str>,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, at: 0, line: 1, nesting: 0, last_word: Cow::Borrowed("") }
    }

    /// Of the last token that was looked at.
    pub(super) fn line(&self) -> u32 {
        self.line
    }

    /// The first byte of the next token.
    #[inline]
    pub(super) fn peek(&mut self) -> Result<Option<u8>, SceneError> {
        loop {
            match self.text.as_bytes()[self.at..] {
                [b' ' | b'\t', ..] | [b'\r', b'\n', ..] => self.at += 1,
                [b'\n' | b'\r', ..] => (self.at, self.line) = (self.at + 1, self.line + 1),
                [b'/', b'/', ..] => self.at += self.rest().find(['\n', '\r']).unwrap_or(self.rest().len()),
                [b'/', b'*', ..] => {
                    let length =
                        self.rest()[2..].find("*/").ok_or_else(|| SceneError::malformed("a comment has no end"))? + 4;
                    self.line += self.rest()[..length].matches('\n').count() as u32;
                    self.at += length;
                }
                // Text that is pasted from a page may have spaces that do not break.
                [0x80..=0xFF, ..] if self.rest().starts_with(char::is_whitespace) => {
                    self.at += self.rest().chars().next().map_or(1, char::len_utf8);
                }
                [byte, ..] => return Ok(Some(byte)),
                [] => return Ok(None),
            }
        }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    #[cold]
    pub(super) fn unexpected(&self, expected: &str) -> SceneError {
        let start: String = self.rest().chars().take_while(|letter| !matches!(letter, '\n' | '\r')).take(16).collect();
        let found = if start.is_empty() { "the end of the file".into() } else { format!("`{start}`") };
        SceneError::malformed(format_args!("expected {expected}, not {found}"))
    }

    #[inline]
    fn take(&mut self, mark: u8) -> Result<bool, SceneError> {
        let is_there = self.peek()? == Some(mark);
        self.at += usize::from(is_there);
        Ok(is_there)
    }

    pub(super) fn expect(&mut self, mark: u8) -> Result<(), SceneError> {
        if self.take(mark)? { Ok(()) } else { Err(self.unexpected(&format!("`{}`", char::from(mark)))) }
    }

    pub(super) fn open(&mut self, mark: u8) -> Result<(), SceneError> {
        if !self.take(mark)? {
            return Err(self.unexpected(if mark == b'[' { "a list" } else { "an object" }));
        }
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(SceneError::malformed(format_args!(
                "lists and objects are nested more than {MAX_NESTING} deep"
            )));
        }
        Ok(())
    }

    /// Whether the open list or object has another item. If not, it is closed.
    #[inline]
    pub(super) fn more(&mut self, closing: u8, first: &mut bool) -> Result<bool, SceneError> {
        let is_parted = std::mem::take(first) || self.take(b',')?;
        if self.take(closing)? {
            self.nesting -= 1;
            return Ok(false);
        }
        if is_parted { Ok(true) } else { Err(self.unexpected(&format!("`,` or `{}`", char::from(closing)))) }
    }

    pub(super) fn end(&mut self) -> Result<(), SceneError> {
        self.peek()?.map_or(Ok(()), |_| Err(self.unexpected("the end of the file")))
    }

    /// Takes a number, or a word without quotes, if `read` makes something of it.
    #[inline]
    pub(super) fn bare<T>(&mut self, expected: &str, read: impl FnOnce(&str) -> Option<T>) -> Result<T, SceneError> {
        self.peek()?;
        let length =
            self.rest().bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count();
        let value = read(&self.rest()[..length]).ok_or_else(|| self.unexpected(expected))?;
        self.at += length;
        Ok(value)
    }

    pub(super) fn string(&mut self) -> Result<Cow<'a, str>, SceneError> {
        if self.peek()? != Some(b'"') {
            return Err(self.unexpected("text in double quotes"));
        }
        let (bytes, mut end, mut has_escapes) = (self.rest().as_bytes(), 1, false);
        loop {
            match bytes.get(end) {
                Some(b'"') => break,
                Some(b'\\') => (end, has_escapes) = (end + 2, true),
                Some(b'\n' | b'\r') | None => return Err(SceneError::malformed("some text has no closing quote")),
                Some(_) => end += 1,
            }
        }
        let quoted = &self.rest()[..=end];
        self.at += quoted.len();
        let bad_escape =
            |_| SceneError::malformed(r"some text has a `\` that escapes nothing; in a path, write `/` or `\\`");
        self.last_word = if has_escapes {
            Cow::Owned(serde_json::from_str(quoted).map_err(bad_escape)?)
        } else {
            quoted[1..end].into()
        };
        Ok(self.last_word.clone())
    }
}
