//! Keeps `scene.schema.json` true to the types that a scene is read into.

use std::borrow::Cow;
use std::marker::PhantomData;

use bitflags::Flags;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::Error;
use serde::de::{Deserialize, Deserializer, Error as _, Visitor};
use serde_json::Value;

use crate::Scene;
use crate::format::{FlagList, SceneFile};
use crate::json::{PathOr, Word};

/// Stands for an enum of another crate.
pub(crate) struct Choice<T>(PhantomData<T>);

/// Learns an enum's words from its own reader.
struct Words<'a>(&'a mut &'static [&'static str]);

impl<'de> Deserializer<'de> for Words<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::custom("no value is given"))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        words: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        *self.0 = words;
        self.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct newtype_struct
        seq tuple tuple_struct map struct identifier ignored_any
    }
}

macro_rules! inline_schemas {
    ($([$($generics:tt)*] $type:ty, |$generator:pat_param| $schema:expr;)*) => {$(
        impl<$($generics)*> JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    )*};
}

inline_schemas! {
    [] Word, |_| json_schema!({ "type": "string" });
    [T: JsonSchema] PathOr<T>, |generator| json_schema!({ "anyOf": [{ "type": "string" }, generator.subschema_for::<T>()] });
    [F: Flags] FlagList<F>, |_| {
        let names = F::FLAGS.iter().map(|flag| flag.name());
        let spellings = Vec::from_iter(names.clone().map(String::from).chain(names.map(|name| format!("e{name}"))));
        json_schema!({ "type": "array", "uniqueItems": true, "items": { "enum": spellings } })
    };
    [T: for<'de> Deserialize<'de>] Choice<T>, |_| {
        let mut words: &[&str] = &[];
        let _ = T::deserialize(Words(&mut words));
        json_schema!({ "type": "string", "enum": words })
    };
}

/// No other key is allowed, and what only Rust cares about is left out.
fn close(schema: &mut Schema) {
    ["format", "description"].into_iter().for_each(|key| _ = schema.remove(key));
    if schema.get("default").is_some_and(Value::is_null) {
        schema.remove("default");
    }
    if let Some(Value::Object(keys)) = schema.get_mut("properties") {
        keys.remove("$line");
        schema.insert("additionalProperties".into(), false.into());
    }
}

/// `CAROM_BLESS=1 cargo test -p carom-scene schema` writes the file again.
#[test]
fn the_schema_is_that_of_the_format() {
    let generator = SchemaSettings::draft07().with_transform(RecursiveTransform(close)).into_generator();
    let mut schema = generator.into_root_schema_for::<SceneFile>();
    schema.insert("title".into(), "A Carom scene".into());
    let text = serde_json::to_string_pretty(&schema).unwrap() + "\n";
    match std::env::var_os("CAROM_BLESS") {
        Some(_) => std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/scene.schema.json"), text).unwrap(),
        None => assert!(text == Scene::SCHEMA.replace('\r', ""), "scene.schema.json is out of date"),
    }
}
