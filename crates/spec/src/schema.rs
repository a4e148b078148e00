//! The JSON Schema that gives editors completion and help.

use serde_json::{Map, Value as Json, json};
use sweepgate_core::{GameInfo, KnobInfo, KnobKind};

use crate::keys::{self, Key, Shape};

/// The schema of a spec. With a `game`, it also knows that game's knobs.
pub fn json_schema(game: Option<&GameInfo>) -> Json {
    let title =
        game.map_or("sweepgate spec".to_owned(), |g| format!("sweepgate spec for {}", g.name));
    let mut schema = json!({"$schema": "http://json-schema.org/draft-07/schema#", "title": title});
    let body = object(keys::SPEC, game);
    schema["type"] = json!("object");
    schema["properties"] = body["properties"].clone();
    schema["additionalProperties"] = json!(false);
    schema["oneOf"] = ["model", "command", "data"].map(|key| json!({"required": [key]})).into();
    if let Some(game) = game {
        schema["properties"]["model"]["enum"] = json!([game.name]);
        let knobs: Map<_, _> = game.knobs.iter().map(|k| (k.name.clone(), knob(k))).collect();
        // Other names stay allowed: `linked:` makes knobs that no schema can know.
        schema["definitions"] = json!({"knobs": {
            "type": ["object", "null"],
            "properties": knobs,
            "additionalProperties": {"type": "number"},
        }});
    }
    schema
}

fn object(keys: &[Key], game: Option<&GameInfo>) -> Json {
    let property = |key: &Key| (key.name.to_owned(), described(shape(&key.shape, game), key.help));
    let properties: Map<_, _> = keys.iter().map(property).collect();
    json!({"type": ["object", "null"], "properties": properties, "additionalProperties": false})
}

fn shape(of: &Shape, game: Option<&GameInfo>) -> Json {
    let named = |inner: &Shape| json!({"type": ["object", "null"], "additionalProperties": shape(inner, game)});
    match of {
        Shape::Text => json!({"type": ["string", "number"]}),
        Shape::Bool => json!({"enum": [true, false, "on", "off", "yes", "no"]}),
        Shape::Whole => json!({"type": "integer", "minimum": 0}),
        Shape::Number => json!({"type": "number"}),
        Shape::Scalar => json!({"type": ["string", "number", "boolean"]}),
        Shape::Choice(choices) => json!({"enum": choices}),
        Shape::List(inner) => {
            // The reader takes nothing as an empty list, and any other value as a list of one.
            let item = shape(inner, game);
            json!({"anyOf": [{"type": ["array", "null"], "items": item}, item]})
        }
        Shape::Named(inner) => named(inner),
        Shape::KnobValues if game.is_some() => json!({"allOf": [{"$ref": "#/definitions/knobs"}]}),
        Shape::KnobValues => named(&Shape::Scalar),
        Shape::ByKnob(inner) => {
            let mut schema = named(inner);
            if let Some(game) = game {
                // yaml-language-server applies no pattern to a named property, so the shape is in
                // a schema of its own, beside the one with the knobs' help.
                let help = |k: &KnobInfo| (k.name.clone(), json!({"description": k.help}));
                let properties: Map<_, _> = game.knobs.iter().map(help).collect();
                schema = json!({"allOf": [schema, {"properties": properties}]});
            }
            schema
        }
        Shape::Mapping => json!({"type": "object"}),
        Shape::Object(keys) => object(keys, game),
        Shape::Either(shapes) => {
            json!({"anyOf": shapes.iter().map(|inner| shape(inner, game)).collect::<Vec<_>>()})
        }
    }
}

fn knob(knob: &KnobInfo) -> Json {
    let mut schema = match &knob.kind {
        KnobKind::Number => json!({"type": "number"}),
        KnobKind::Integer => json!({"type": "integer"}),
        KnobKind::Bool => shape(&Shape::Bool, None),
        KnobKind::Choice(choices) => json!({"enum": choices}),
        KnobKind::Text | KnobKind::Any => shape(&Shape::Scalar, None),
    };
    let details = [
        ("minimum", json!(knob.min)),
        ("maximum", json!(knob.max)),
        ("default", json!(knob.default)),
    ];
    for (name, value) in details.into_iter().filter(|(_, value)| !value.is_null()) {
        schema[name] = value;
    }
    match knob.unit.as_str() {
        "" => described(schema, &knob.help),
        unit => described(schema, &format!("{} ({unit})", knob.help)),
    }
}

fn described(mut schema: Json, help: &str) -> Json {
    schema["description"] = help.into();
    schema
}
