//! Names and paths that keep their lines, for the error if they lead nowhere.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::deserializer::LOCATED;
use crate::model::NameRef;

/// A string that refers to something defined elsewhere.
pub(super) struct Reference(pub(super) NameRef);

/// Some data, or the path of a file that holds it.
pub(super) enum PathOr<T> {
    Path(Reference),
    Data(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for PathOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct PathOrVisitor<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for PathOrVisitor<T> {
            type Value = PathOr<T>;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("text or data")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut located: A) -> Result<Self::Value, A::Error> {
                let (line, name) = located.next_entry()?.unwrap_or_default();
                Ok(PathOr::Path(Reference(NameRef { name, line })))
            }

            fn visit_newtype_struct<D: Deserializer<'de>>(self, data: D) -> Result<Self::Value, D::Error> {
                T::deserialize(data).map(PathOr::Data)
            }
        }

        deserializer.deserialize_newtype_struct(LOCATED, PathOrVisitor(PhantomData))
    }
}

impl<'de> Deserialize<'de> for Reference {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match PathOr::<serde::de::IgnoredAny>::deserialize(deserializer)? {
            PathOr::Path(reference) => Ok(reference),
            PathOr::Data(_) => Err(D::Error::custom("expected a name in double quotes")),
        }
    }
}
