//! A cursor over the tokens of `jsonc-parser`'s scanner, which tracks the line and the nesting.
//!
//! The crate's own parsers do not serve: its syntax tree takes many times the memory of the text, and its `serde`
//! support gives no line for a name.

use std::borrow::Cow;

use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseStringErrorKind, Scanner, ScannerOptions};

use crate::error::SceneError;
use crate::text::count_line_breaks;

/// Bounds the recursion. A scene needs eight levels.
const MAX_NESTING: u32 = 64;

const OPTIONS: ScannerOptions = ScannerOptions {
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: true,
    allow_bare_decimal_point_numbers: true,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

#[derive(Clone, Copy)]
pub(super) enum Bracket {
    List,
    Object,
}

/// A list or an object that is being read.
pub(super) struct Container {
    bracket: Bracket,
    has_items: bool,
    is_closed: bool,
}

pub(super) struct Tokens<'a> {
    text: &'a str,
    scanner: Scanner<'a>,
    /// The next token that is not a comment, or `None` at the end of the text.
    next: Result<Option<Token<'a>>, ParseError>,
    /// The offset of the last token that was examined or taken. An error is reported on its line.
    position: usize,
    /// An offset up to which lines have been counted, and its line.
    counted: (usize, u32),
    nesting: u32,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let scanner = Scanner::new(text, &OPTIONS);
        let mut tokens = Self { text, scanner, next: Ok(None), position: 0, counted: (0, 1), nesting: 0 };
        tokens.advance();
        tokens
    }

    /// The line of the last token that was examined or taken.
    pub(super) fn line(&mut self) -> u32 {
        let (offset, line) = self.counted;
        self.counted = (self.position, line + count_line_breaks(&self.text.as_bytes()[offset..self.position]));
        self.counted.1
    }

    /// The next token. There is none at the end of the text, or where the text is malformed.
    #[inline]
    pub(super) fn peek(&mut self) -> Option<&Token<'a>> {
        self.position = self.scanner.token_start();
        self.next.as_ref().ok()?.as_ref()
    }

    #[inline]
    fn advance(&mut self) {
        loop {
            self.next = self.scanner.scan();
            if !matches!(self.next, Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_)))) {
                return;
            }
        }
    }

    /// Takes the next token if `convert` accepts it. If not, the error says what was `expected`.
    #[inline]
    pub(super) fn take<T>(
        &mut self,
        expected: &str,
        convert: impl FnOnce(&Token<'a>) -> Option<T>,
    ) -> Result<T, SceneError> {
        let value = self.peek().and_then(convert).ok_or_else(|| self.unexpected(expected))?;
        self.advance();
        Ok(value)
    }

    #[inline]
    fn skip(&mut self, is_wanted: impl FnOnce(&Token<'a>) -> bool) -> bool {
        let is_next = self.peek().is_some_and(is_wanted);
        if is_next {
            self.advance();
        }
        is_next
    }

    pub(super) fn string(&mut self) -> Result<Cow<'a, str>, SceneError> {
        self.take(
            "text in double quotes",
            |token| if let Token::String(text) = token { Some(text.clone()) } else { None },
        )
    }

    /// Takes a number, if `parse` accepts its text.
    #[inline]
    pub(super) fn number<T>(&mut self, expected: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<T, SceneError> {
        if !matches!(self.peek(), Some(Token::Number(_))) {
            return Err(self.unexpected(expected));
        }
        // The scanner ends a number after a leading zero, so `007` comes as three tokens.
        while self.text.as_bytes().get(self.scanner.token_end()).is_some_and(u8::is_ascii_digit) && self.next.is_ok() {
            self.advance();
        }
        let text = self.text.get(self.position..self.scanner.token_end()).filter(|_| self.next.is_ok());
        let value = text.and_then(parse).ok_or_else(|| self.unexpected(expected))?;
        self.advance();
        Ok(value)
    }

    pub(super) fn expect_colon(&mut self) -> Result<(), SceneError> {
        self.take("`:`", |token| matches!(token, Token::Colon).then_some(()))
    }

    pub(super) fn expect_end(&mut self) -> Result<(), SceneError> {
        if self.peek().is_none() && self.next.is_ok() { Ok(()) } else { Err(self.unexpected("the end of the file")) }
    }

    pub(super) fn open(&mut self, bracket: Bracket) -> Result<Container, SceneError> {
        match bracket {
            Bracket::List => self.take("a list", |token| matches!(token, Token::OpenBracket).then_some(()))?,
            Bracket::Object => self.take("an object", |token| matches!(token, Token::OpenBrace).then_some(()))?,
        }
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(SceneError::invalid(format_args!("lists and objects are nested more than {MAX_NESTING} deep")));
        }
        Ok(Container { bracket, has_items: false, is_closed: false })
    }

    /// Whether a list or an object has another item. It takes the comma before that item, or the closing bracket.
    #[inline]
    pub(super) fn has_next(&mut self, container: &mut Container) -> Result<bool, SceneError> {
        if container.is_closed {
            return Ok(false);
        }
        let is_first = !std::mem::replace(&mut container.has_items, true);
        let is_separated = is_first || self.skip(|token| matches!(token, Token::Comma));
        let (is_closed, expected) = match container.bracket {
            Bracket::List => (self.skip(|token| matches!(token, Token::CloseBracket)), "`,` or `]`"),
            Bracket::Object => (self.skip(|token| matches!(token, Token::CloseBrace)), "`,` or `}`"),
        };
        container.is_closed = is_closed;
        self.nesting -= u32::from(is_closed);
        if is_closed || is_separated { Ok(!is_closed) } else { Err(self.unexpected(expected)) }
    }

    /// The error for a token that was just examined, and is not what was `expected`.
    #[cold]
    pub(super) fn unexpected(&self, expected: &str) -> SceneError {
        if let Some(cause) = self.next.as_ref().err().and_then(|error| self.explain(error)) {
            return SceneError::invalid(cause);
        }
        let rest = self.text.get(self.position..).unwrap_or_default();
        let start: String = rest.chars().take_while(|letter| !matches!(letter, '\n' | '\r')).take(16).collect();
        let found = if start.is_empty() { "the end of the file".into() } else { format!("`{start}`") };
        SceneError::invalid(format_args!("expected {expected}, not {found}"))
    }

    /// The cause of a malformed string or comment, which quoting its start would not show.
    fn explain(&self, error: &ParseError) -> Option<&'static str> {
        use ParseStringErrorKind::{UnexpectedControlCharacter, UnterminatedStringLiteral};

        let ends_line = matches!(self.text.as_bytes().get(error.range().start), Some(b'\n' | b'\r'));
        Some(match error.kind() {
            ParseErrorKind::UnterminatedCommentBlock => "a comment has no end",
            ParseErrorKind::String(UnexpectedControlCharacter) if !ends_line => {
                r"some text has a control character; write a tab as `\t`"
            }
            ParseErrorKind::String(UnexpectedControlCharacter | UnterminatedStringLiteral) => {
                "some text has no closing quote"
            }
            ParseErrorKind::String(_) => r"some text has a `\` that escapes nothing; in a path, write `/` or `\\`",
            _ => return None,
        })
    }
}
