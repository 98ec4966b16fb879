//! Gives tokens to `serde`.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde::de::value::{MapDeserializer, StrDeserializer};
use serde::de::{DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, SeqAccess, Visitor};

use super::{LINE, LOCATED, Tokens};
use crate::SceneError;
use crate::text::unknown;

/// Every whole number up to this is exact in double precision.
const MAX_EXACT: f64 = (1_u64 << 53) as f64;

/// Rust would also take `inf` and `nan`.
fn number<T: std::str::FromStr>(word: &str) -> Option<T> {
    word.ends_with(|letter: char| letter.is_ascii_digit() || letter == '.').then(|| word.parse().ok())?
}

fn count(word: &str) -> Option<u64> {
    let spelled = || number::<f64>(word).filter(|value| value.fract() == 0.0 && (0.0..=MAX_EXACT).contains(value));
    word.parse().ok().or_else(|| spelled().map(|value| value as u64))
}

impl Tokens<'_> {
    /// The place among `choices` of the next string.
    fn choice(&mut self, noun: &str, choices: &'static [&'static str]) -> Result<usize, SceneError> {
        let word = self.string()?;
        let open = || choices.iter().enumerate().filter(|(_, choice)| **choice != LINE);
        let (place, &choice) = open()
            .find(|(_, choice)| choice.eq_ignore_ascii_case(&word))
            .ok_or_else(|| SceneError::malformed(unknown(noun, &word, open().map(|(_, choice)| choice))))?;
        self.last_word = Cow::Borrowed(choice);
        Ok(place)
    }
}

struct List<'t, 'a> {
    tokens: &'t mut Tokens<'a>,
    first: bool,
    closed: bool,
}

impl<'a> SeqAccess<'a> for List<'_, 'a> {
    type Error = SceneError;

    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>, SceneError> {
        self.closed = self.closed || !self.tokens.more(b']', &mut self.first)?;
        (!self.closed).then(|| seed.deserialize(&mut *self.tokens)).transpose()
    }
}

enum Keys<'a> {
    /// A struct's, one bit for each that has been seen, and its line if that is still to be given.
    Fields(&'static [&'static str], u64, Option<u32>),
    Any(BTreeSet<Cow<'a, str>>),
}

struct Object<'t, 'a> {
    tokens: &'t mut Tokens<'a>,
    first: bool,
    keys: Keys<'a>,
}

impl<'a> MapAccess<'a> for Object<'_, 'a> {
    type Error = SceneError;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>, SceneError> {
        if let Keys::Fields(.., Some(_)) = self.keys {
            return seed.deserialize(StrDeserializer::new(LINE)).map(Some);
        } else if !self.tokens.more(b'}', &mut self.first)? {
            return Ok(None);
        }
        let (key, is_new) = match &mut self.keys {
            Keys::Fields(fields, seen, _) => {
                let place = self.tokens.choice("key", fields)?;
                let is_new = std::mem::replace(seen, *seen | 1 << place) >> place & 1 == 0;
                (seed.deserialize(StrDeserializer::<SceneError>::new(fields[place]))?, is_new)
            }
            Keys::Any(seen) => (seed.deserialize(&mut *self.tokens)?, seen.insert(self.tokens.last_word.clone())),
        };
        if !is_new {
            return Err(SceneError::malformed(format_args!("the key {:?} is given twice", self.tokens.last_word)));
        }
        self.tokens.expect(b':').map(|()| Some(key))
    }

    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<V::Value, SceneError> {
        if let Keys::Fields(.., line) = &mut self.keys
            && let Some(line) = line.take()
        {
            return seed.deserialize(line.into_deserializer());
        }
        seed.deserialize(&mut *self.tokens)
    }
}

macro_rules! read_as {
    ($($($method:ident)* => $other:ident;)*) => {$($(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, SceneError> {
            self.$other(visitor)
        }
    )*)*};
}

impl<'a> Deserializer<'a> for &mut Tokens<'a> {
    type Error = SceneError;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, SceneError> {
        match self.peek()? {
            Some(b'{') => self.deserialize_map(visitor),
            Some(b'[') => self.deserialize_seq(visitor),
            Some(b'"') => self.deserialize_str(visitor),
            Some(b't' | b'f' | b'T' | b'F') => self.deserialize_bool(visitor),
            Some(b'n') => self.deserialize_option(visitor),
            _ => self.deserialize_f64(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, SceneError> {
        visitor.visit_bool(self.bare("true or false", |word| word.to_ascii_lowercase().parse().ok())?)
    }

    fn deserialize_u64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, SceneError> {
        visitor.visit_u64(self.bare("a whole number that is not negative", count)?)
    }

    fn deserialize_f32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, SceneError> {
        let value: f32 = self.bare("a number", number)?;
        if value.is_finite() {
            visitor.visit_f32(value)
        } else {
            Err(SceneError::malformed("a number is above 3.4e38"))
        }
    }

    fn deserialize_f64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, SceneError> {
        visitor.visit_f64(self.bare("a number", number)?)
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, SceneError> {
        visitor.visit_str(&self.string()?)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, SceneError> {
        if self.peek()? != Some(b'n') {
            return visitor.visit_some(self);
        }
        self.bare("a value", |word| (word == "null").then_some(()))?;
        visitor.visit_none()
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, name: &str, visitor: V) -> Result<V::Value, SceneError> {
        if name == LOCATED && self.peek()? == Some(b'"') {
            return visitor.visit_map(MapDeserializer::new([(self.line(), self.string()?)].into_iter()));
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, SceneError> {
        self.open(b'[')?;
        let mut list = List { tokens: self, first: true, closed: false };
        let value = visitor.visit_seq(&mut list)?;
        if !list.closed && list.tokens.more(b']', &mut list.first)? {
            return Err(list.tokens.unexpected("the list to end"));
        }
        Ok(value)
    }

    fn deserialize_tuple<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value, SceneError> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, SceneError> {
        self.open(b'{')?;
        visitor.visit_map(Object { tokens: self, first: true, keys: Keys::Any(BTreeSet::new()) })
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, SceneError> {
        self.open(b'{')?;
        let keys = Keys::Fields(fields, 0, (fields.first() == Some(&LINE)).then_some(self.line()));
        visitor.visit_map(Object { tokens: self, first: true, keys })
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &str,
        kinds: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, SceneError> {
        visitor.visit_enum(kinds[self.choice("choice", kinds)?].into_deserializer())
    }

    read_as! {
        deserialize_u8 deserialize_u16 deserialize_u32 => deserialize_u64;
        deserialize_string deserialize_identifier deserialize_char => deserialize_str;
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        i8 i16 i32 i64 bytes byte_buf unit unit_struct tuple_struct ignored_any
    }
}
