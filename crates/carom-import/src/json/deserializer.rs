//! Feeds tokens to `serde`. It matches keys and kinds in any letter case, refuses those that are unknown or repeated,
//! and tells structs and names their lines.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt::Display;

use jsonc_parser::tokens::Token;
use serde::de::value::MapDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, SeqAccess, Visitor};

use super::tokens::{Bracket, Container, Tokens};
use crate::error::SceneError;
use crate::message::unknown;

/// A struct whose first field has this name is given the line on which it starts.
const LINE: &str = "$line";

/// A newtype of this name is given a string as a map from its line to its text, and any other value as it is.
pub(super) const LOCATED: &str = "$located";

/// Every whole number up to this is exact in double precision.
const MAX_EXACT_INTEGER: f64 = (1_u64 << 53) as f64;

impl de::Error for SceneError {
    fn custom<T: Display>(message: T) -> Self {
        Self::invalid(message)
    }

    fn invalid_length(length: usize, expected: &dyn de::Expected) -> Self {
        let expected = expected.to_string().replace("an array of length", "a list of");
        let hint = if expected.ends_with(" 4") { "; a rotation is a quaternion, [x, y, z, w]" } else { "" };
        Self::invalid(format_args!("expected {expected}, not of {length}{hint}"))
    }
}

/// A whole number, which may be written as `60`, `60.0` or `6e1`.
fn parse_count(text: &str) -> Option<u64> {
    let is_whole = |value: &f64| value.fract() == 0.0 && (0.0..=MAX_EXACT_INTEGER).contains(value);
    text.parse().ok().or_else(|| text.parse().ok().filter(is_whole).map(|value| value as u64))
}

fn parse_bool(token: &Token<'_>) -> Option<bool> {
    match token {
        Token::Boolean(value) => Some(*value),
        Token::Word(word) => word.to_ascii_lowercase().parse().ok(),
        _ => None,
    }
}

/// The index of `word` among `choices`, in any letter case.
fn find_choice(noun: &str, word: &str, choices: &[&str]) -> Result<usize, SceneError> {
    let index = choices.iter().position(|&choice| choice.eq_ignore_ascii_case(word) && choice != LINE);
    index.ok_or_else(|| SceneError::invalid(unknown(noun, word, choices.iter().filter(|&&choice| choice != LINE))))
}

struct ListAccess<'t, 'a> {
    tokens: &'t mut Tokens<'a>,
    list: Container,
}

impl<'a> SeqAccess<'a> for ListAccess<'_, 'a> {
    type Error = SceneError;

    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>, SceneError> {
        self.tokens.has_next(&mut self.list)?.then(|| seed.deserialize(&mut *self.tokens)).transpose()
    }
}

/// The keys that an object may have, and those that it has had so far.
enum Keys<'a> {
    /// The fields of a struct, with one bit for each that has been seen.
    Fields { names: &'static [&'static str], seen: u64 },
    /// The keys of a map.
    Any { seen: BTreeSet<Cow<'a, str>> },
}

struct ObjectAccess<'t, 'a> {
    tokens: &'t mut Tokens<'a>,
    object: Container,
    keys: Keys<'a>,
    /// The value of the [`LINE`] field, until that has been given.
    line: Option<u32>,
}

impl<'a> MapAccess<'a> for ObjectAccess<'_, 'a> {
    type Error = SceneError;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>, SceneError> {
        if self.line.is_some() {
            return seed.deserialize(LINE.into_deserializer()).map(Some);
        } else if !self.tokens.has_next(&mut self.object)? {
            return Ok(None);
        }
        let written = self.tokens.string()?;
        let (name, is_new) = match &mut self.keys {
            Keys::Fields { names, seen } => {
                let index = find_choice("key", &written, names)?;
                let is_new = *seen & 1 << index == 0;
                *seen |= 1 << index;
                (names[index], is_new)
            }
            Keys::Any { seen } => (&*written, seen.insert(written.clone())),
        };
        if !is_new {
            return Err(SceneError::invalid(format_args!("the key {name:?} is given twice")));
        }
        let key = seed.deserialize(IntoDeserializer::<SceneError>::into_deserializer(name))?;
        self.tokens.expect_colon().map(|()| Some(key))
    }

    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<V::Value, SceneError> {
        match self.line.take() {
            Some(line) => seed.deserialize(line.into_deserializer()),
            None => seed.deserialize(&mut *self.tokens),
        }
    }
}

macro_rules! forward {
    ($($($method:ident)* => $other:ident;)*) => {$($(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, SceneError> {
            self.$other(visitor)
        }
    )*)*};
}

impl<'a> Deserializer<'a> for &mut Tokens<'a> {
    type Error = SceneError;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, SceneError> {
        match self.peek() {
            Some(Token::OpenBrace) => self.deserialize_map(visitor),
            Some(Token::OpenBracket) => self.deserialize_seq(visitor),
            Some(Token::String(_)) => self.deserialize_str(visitor),
            Some(Token::Null) => self.deserialize_option(visitor),
            Some(token) if parse_bool(token).is_some() => self.deserialize_bool(visitor),
            _ => self.deserialize_f64(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, SceneError> {
        visitor.visit_bool(self.take("true or false", parse_bool)?)
    }

    fn deserialize_u64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, SceneError> {
        visitor.visit_u64(self.number("a whole number that is not negative", parse_count)?)
    }

    fn deserialize_f32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, SceneError> {
        let value: f32 = self.number("a number", |text| text.parse().ok())?;
        if value.is_finite() { visitor.visit_f32(value) } else { Err(SceneError::invalid("a number is above 3.4e38")) }
    }

    fn deserialize_f64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, SceneError> {
        visitor.visit_f64(self.number("a number", |text| text.parse().ok())?)
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, SceneError> {
        visitor.visit_str(&self.string()?)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, SceneError> {
        if !matches!(self.peek(), Some(Token::Null)) {
            return visitor.visit_some(self);
        }
        self.take("null", |_| Some(()))?;
        visitor.visit_none()
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, name: &str, visitor: V) -> Result<V::Value, SceneError> {
        if name == LOCATED && matches!(self.peek(), Some(Token::String(_))) {
            return visitor.visit_map(MapDeserializer::new([(self.line(), self.string()?)].into_iter()));
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, SceneError> {
        let mut access = ListAccess { list: self.open(Bracket::List)?, tokens: self };
        let value = visitor.visit_seq(&mut access)?;
        // The visitor of a fixed-size array stops after its last element.
        if access.tokens.has_next(&mut access.list)? { Err(self.unexpected("the list to end")) } else { Ok(value) }
    }

    fn deserialize_tuple<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value, SceneError> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, SceneError> {
        let object = self.open(Bracket::Object)?;
        visitor.visit_map(ObjectAccess { tokens: self, object, keys: Keys::Any { seen: BTreeSet::new() }, line: None })
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, SceneError> {
        let object = self.open(Bracket::Object)?;
        let line = (names.first() == Some(&LINE)).then(|| self.line());
        visitor.visit_map(ObjectAccess { tokens: self, object, keys: Keys::Fields { names, seen: 0 }, line })
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, SceneError> {
        visitor.visit_enum(variants[find_choice("choice", &self.string()?, variants)?].into_deserializer())
    }

    forward! {
        deserialize_u8 deserialize_u16 deserialize_u32 => deserialize_u64;
        deserialize_string deserialize_identifier deserialize_char => deserialize_str;
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        i8 i16 i32 i64 bytes byte_buf unit unit_struct tuple_struct ignored_any
    }
}
