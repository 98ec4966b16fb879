//! Keeps `carom-scene`'s `scene.schema.json` true to the types that a scene is read into.

use std::borrow::Cow;

use bitflags::Flags;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use super::flags::FlagList;
use super::format::Scene;
use super::format::shape::GEOMETRY_KEYS;
use super::located::{PathOr, Reference};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../carom-scene/scene.schema.json");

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
    [] Reference, |_| json_schema!({ "type": "string" });
    [T: JsonSchema] PathOr<T>, |generator| json_schema!({ "anyOf": [{ "type": "string" }, generator.subschema_for::<T>()] });
    [F: Flags] FlagList<F>, |_| {
        let names = F::FLAGS.iter().map(|flag| flag.name());
        let spellings = Vec::from_iter(names.clone().map(String::from).chain(names.map(|name| format!("e{name}"))));
        json_schema!({ "type": "array", "uniqueItems": true, "items": { "enum": spellings } })
    };
}

/// Forbids unknown keys, and removes what only concerns the Rust types.
fn tidy(schema: &mut Schema) {
    schema.remove("format");
    if schema.get("default").is_some_and(Value::is_null) {
        schema.remove("default");
    }
    if let Some(Value::Object(keys)) = schema.get_mut("properties") {
        keys.remove("$line");
        schema.insert("additionalProperties".into(), false.into());
    }
}

/// `CAROM_BLESS=1 cargo test -p carom-import schema` writes the file again.
#[test]
fn the_schema_is_that_of_the_format() {
    let generator = SchemaSettings::draft07().with_transform(RecursiveTransform(tidy)).into_generator();
    let mut schema = generator.into_root_schema_for::<Scene>();
    schema.insert("title".into(), "A Carom scene".into());
    // A derived schema has no aliases, and no rule that ties keys together.
    let definitions = schema.get_mut("definitions").unwrap();
    definitions["NarrowPhase"]["enum"].as_array_mut().unwrap().push("bvh".into());
    definitions["Shape"]["oneOf"] = GEOMETRY_KEYS.map(|key| json!({ "required": [key] })).into();
    for object in
        definitions.as_object().unwrap().values().cloned().collect::<Vec<_>>().iter().chain([schema.as_value()])
    {
        for (key, value) in object["properties"].as_object().into_iter().flatten() {
            assert!(value["description"].is_string(), "`{key}` needs a doc comment");
        }
    }
    let text = serde_json::to_string_pretty(&schema).unwrap() + "\n";
    match std::env::var_os("CAROM_BLESS") {
        Some(_) => std::fs::write(PATH, text).unwrap(),
        None => assert!(
            text == std::fs::read_to_string(PATH).unwrap().replace('\r', ""),
            "scene.schema.json is out of date"
        ),
    }
}
