//! `tabwire schema`: one JSON Schema for every request, reply and event, from the registry.

use serde_json::{Map, Value, json};

use super::{Shape, edit, schema_of};
use crate::{error::Code, protocol::Registry, tasks::events::TaskEvent};

fn refer(name: &str) -> Value {
    json!({"$ref": format!("#/$defs/{name}")})
}

pub fn document(registry: &Registry) -> Value {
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
    let requests: Vec<_> = registry.commands().map(|command| refer(&format!("{}.request", command.name))).collect();
    let mut definitions = Map::from_iter([
        ("request".into(), json!({"oneOf": requests})),
        ("reply".into(), json!({"oneOf": [reply(true, json!({"type": "object"})), refer("failure")]})),
        ("failure".into(), reply(false, failure)),
        ("event".into(), schema_of::<TaskEvent>()),
        ("commonParams".into(), registry.common_schema.clone()),
    ]);
    for command in registry.commands() {
        let mut params = command.params_schema().clone();
        params["allOf"] = json!([refer("commonParams")]);
        let needs_params = !Shape(&params).required().is_empty();
        let request = json!({
            "description": command.summary,
            "type": "object",
            "properties": {"requestId": request_id, "id": id, "method": {"const": command.name}, "params": params},
            "required": if needs_params { json!(["method", "params"]) } else { json!(["method"]) },
            "examples": [{"id": "1001", "method": command.name, "params": command.example}],
        });
        let mut data = command.reply_schema().clone();
        edit::excuse_nulls(&mut data);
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
    edit::drop_rust_formats(&mut document);
    document
}
