//! `tabwire schema`: one JSON Schema for every request, reply and event, from the registry.

mod shape;

use serde_json::{Map, Value, json};
pub use shape::{Shape, unknown};

use crate::{
    commands::{self, Command, schema_of},
    error::Code,
    tasks::events::TaskEvent,
};

/// A command's own parameters, and those that every command takes.
pub fn params_of(command: &Command) -> Value {
    let mut schema = command.params_schema().clone();
    for (name, property) in Command::common_schema()["properties"].as_object().into_iter().flatten() {
        schema["properties"][name] = property.clone();
    }
    schema
}

fn refer(name: &str) -> Value {
    json!({"$ref": format!("#/$defs/{name}")})
}

pub fn document() -> Value {
    let request_id = json!({"type": ["string", "number", "boolean", "null"], "description": "Echoed in the reply."});
    let id = json!({"type": ["string", "integer"], "pattern": "^[A-Za-z0-9_-]{1,64}$", "description": "The task."});
    let reply = |ok: bool, data: Value| {
        json!({
            "type": "object",
            "properties": {
                "requestId": request_id, "id": {"type": "string"}, "ok": {"const": ok}, "code": {"const": u8::from(ok)},
                "msg": {"type": "string"}, "data": data,
            },
            "required": if ok { json!(["ok", "code", "data"]) } else { json!(["ok", "code", "msg", "data"]) },
        })
    };
    let failure = json!({
        "type": "object",
        "properties": {"errorCode": schema_of::<Code>(), "retryable": {"type": "boolean"}, "retryAfterMs": {"type": "integer"}},
        "required": ["errorCode", "retryable"],
    });
    let requests: Vec<_> = commands::all().map(|command| refer(&format!("{}.request", command.name))).collect();
    let mut definitions = Map::from_iter([
        ("request".into(), json!({"oneOf": requests})),
        ("reply".into(), json!({"oneOf": [reply(true, json!({"type": "object"})), refer("failure")]})),
        ("failure".into(), reply(false, failure)),
        ("event".into(), schema_of::<TaskEvent>()),
        ("commonParams".into(), Command::common_schema().clone()),
    ]);
    for command in commands::all() {
        let mut params = command.params_schema().clone();
        params["allOf"] = json!([refer("commonParams")]);
        let needs_params = !Shape::new(&params).required().is_empty();
        let request = json!({
            "description": command.summary,
            "type": "object",
            "properties": {"requestId": request_id, "id": id, "method": {"const": command.name}, "params": params},
            "required": if needs_params { json!(["method", "params"]) } else { json!(["method"]) },
            "examples": [{"id": "1001", "method": command.name, "params": command.example}],
        });
        let mut data = command.reply_schema().clone();
        excuse_nulls(&mut data);
        let success = reply(true, data);
        definitions.insert(format!("{}.request", command.name), request);
        definitions.insert(format!("{}.reply", command.name), json!({"oneOf": [success, refer("failure")]}));
    }
    let mut document = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": concat!("tabwire ", env!("CARGO_PKG_VERSION")),
        "description": "Any message. `METHOD.request` and `METHOD.reply` in $defs describe one command's.",
        "anyOf": [refer("request"), refer("reply"), refer("event")],
        "$defs": definitions,
    });
    drop_rust_formats(&mut document);
    document
}

/// A reply leaves out its nulls, so a field that may hold any value may be absent, as is one that is only ever read.
fn excuse_nulls(schema: &mut Value) {
    let shape = Shape::new(schema);
    let is_sent = |name: &&str| {
        shape.property(name).is_some_and(|field| !field.types().is_empty() && field.schema["writeOnly"] != true)
    };
    let required = json!(shape.required().into_iter().filter(is_sent).collect::<Vec<_>>());
    match schema {
        Value::Object(keywords) => {
            if let Some(names @ Value::Array(_)) = keywords.get_mut("required") {
                *names = required;
            }
            keywords.values_mut().for_each(excuse_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(excuse_nulls),
        _ => {}
    }
}

/// `uint32` and the like are no formats of JSON Schema, and strict validators refuse them.
pub fn drop_rust_formats(schema: &mut Value) {
    match schema {
        Value::Object(keywords) => {
            let is_rusts =
                |format: &str| ["int", "uint", "float", "double"].iter().any(|kind| format.starts_with(kind));
            keywords.retain(|keyword, value| keyword != "format" || !value.as_str().is_some_and(is_rusts));
            keywords.values_mut().for_each(drop_rust_formats);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_rust_formats),
        _ => {}
    }
}
