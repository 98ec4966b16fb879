//! Text that knows its line.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::LOCATED;

/// A name or a path that must be found elsewhere.
#[derive(Clone, Default)]
pub(crate) struct Word {
    pub(crate) text: Box<str>,
    pub(crate) line: u32,
}

/// Some data, or the path of a file that holds it.
#[derive(Clone, Debug)]
pub(crate) enum PathOr<T> {
    Path(Word),
    Data(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for PathOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Either<T> {
            type Value = PathOr<T>;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("text or data")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut located: A) -> Result<Self::Value, A::Error> {
                let (line, text) = located.next_entry()?.unwrap_or_default();
                Ok(PathOr::Path(Word { text, line }))
            }

            fn visit_newtype_struct<D: Deserializer<'de>>(self, data: D) -> Result<Self::Value, D::Error> {
                T::deserialize(data).map(PathOr::Data)
            }
        }

        deserializer.deserialize_newtype_struct(LOCATED, Either(PhantomData))
    }
}

impl<'de> Deserialize<'de> for Word {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match PathOr::<serde::de::IgnoredAny>::deserialize(deserializer)? {
            PathOr::Path(word) => Ok(word),
            PathOr::Data(_) => Err(D::Error::custom("expected a name in double quotes")),
        }
    }
}

impl Serialize for Word {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

impl<T: Into<Box<str>>> From<T> for Word {
    fn from(text: T) -> Self {
        Self { text: text.into(), line: 0 }
    }
}

impl Deref for Word {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl fmt::Debug for Word {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(formatter)
    }
}
