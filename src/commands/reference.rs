//! Writes docs/commands.md from the registry, and fails when that file is stale.

use std::fmt::Write;

use serde_json::Value;

use super::{
    Command, GROUPS,
    action::{ActionOptions, Receipt},
    params::{choices, types},
    registry::schema_of,
};
use crate::{error::Code, tasks::events::EventKind};

const INTRODUCTION: &str = "# Commands

Generated from the command registry by `make docs`. [protocol.md](protocol.md) describes the messages around these.
Parameters in **bold** are required. A reply field that has no value is left out.
";

fn cell(text: &Value) -> String {
    text.as_str().unwrap_or_default().replace('\n', " ").replace('|', "\\|")
}

fn fields(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

/// A table of the schema's fields. If it has all those of `shared`, they are left out, and it says so.
fn table(out: &mut String, heading: &str, schema: &Value, shared: &Value, link: &str) {
    let has_shared =
        fields(shared).count() > 0 && fields(shared).all(|(name, _)| schema["properties"].get(name).is_some());
    let own: Vec<_> =
        fields(schema).filter(|(name, _)| !has_shared || shared["properties"].get(name).is_none()).collect();
    if !own.is_empty() {
        writeln!(out, "\n| {heading} | Type | Meaning |\n|---|---|---|").unwrap();
    }
    for (name, field) in own {
        let required = heading == "Parameter"
            && schema["required"].as_array().is_some_and(|names| names.contains(&name.as_str().into()));
        let name = if required { format!("**`{name}`**") } else { format!("`{name}`") };
        let mut kinds: Vec<_> = choices(field).iter().map(|choice| format!("`{choice}`")).collect();
        let listed = !kinds.is_empty();
        kinds.extend(types(field).into_iter().filter(|kind| !listed || *kind != "string").map(str::to_owned));
        let inner: Vec<_> = fields(field).chain(fields(&field["items"])).map(|(name, _)| name.as_str()).collect();
        let mut meaning = cell(&field["description"]);
        if !inner.is_empty() {
            write!(meaning, " Fields: `{}`.", inner.join("`, `")).unwrap();
        }
        if let (Some(least), Some(most), "Parameter") = (field.get("minimum"), field.get("maximum"), heading) {
            write!(meaning, " {least} to {most}.").unwrap();
        }
        if let Some(default) = field.get("default").filter(|default| !default.is_null() && **default != false) {
            write!(meaning, " Default `{default}`.").unwrap();
        }
        writeln!(
            out,
            "| {name} | {} | {} |",
            if kinds.is_empty() { "any".into() } else { kinds.join(", ") },
            meaning.trim()
        )
        .unwrap();
    }
    if has_shared {
        writeln!(out, "\n{link}").unwrap();
    }
}

fn listing(out: &mut String, title: &str, heading: &str, schema: &Value) {
    writeln!(out, "\n## {title}\n\n| {heading} | Meaning |\n|---|---|").unwrap();
    for variant in schema["oneOf"].as_array().unwrap() {
        writeln!(out, "| `{}` | {} |", cell(&variant["const"]), cell(&variant["description"])).unwrap();
    }
}

fn reference() -> String {
    let (options, receipt) = (schema_of::<ActionOptions>(), schema_of::<Receipt>());
    let mut out = format!("{INTRODUCTION}\n| Group | Commands |\n|---|---|\n");
    for group in GROUPS.iter() {
        let links: Vec<_> = group.commands.iter().map(|Command { name, .. }| format!("[`{name}`](#{name})")).collect();
        writeln!(out, "| {} | {} |", group.name, links.join(", ")).unwrap();
    }
    let shared = [
        ("Every command", "Parameter", Command::common_schema()),
        ("Action options", "Parameter", &options),
        ("Receipt", "Reply", &receipt),
    ];
    for (title, heading, schema) in shared {
        writeln!(out, "\n## {title}").unwrap();
        table(&mut out, heading, schema, &Value::Null, "");
    }
    for group in GROUPS.iter() {
        writeln!(out, "\n## {}", group.name).unwrap();
        for command in &group.commands {
            writeln!(out, "\n### {}\n\n{}", command.name, command.summary).unwrap();
            if command.summary.starts_with("The same as") {
                continue;
            }
            if command.example != serde_json::json!({}) {
                writeln!(out, "\n```json\n{}\n```", command.example).unwrap();
            }
            table(
                &mut out,
                "Parameter",
                command.params_schema(),
                &options,
                "It takes the [action options](#action-options).",
            );
            table(&mut out, "Reply", command.reply_schema(), &receipt, "Its reply has a [receipt](#receipt).");
        }
    }
    listing(&mut out, "Event kinds", "Event", &schema_of::<EventKind>());
    listing(&mut out, "Error codes", "Code", &schema_of::<Code>());
    out
}

#[test]
fn the_reference_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/commands.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, reference()).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == reference(), "docs/commands.md is stale; run `make docs`");
}

#[test]
fn every_command_has_its_own_name_and_a_valid_example() {
    for command in super::all() {
        assert!(std::ptr::eq(super::find(command.name).unwrap(), command), "{} is declared twice", command.name);
        let prepared = command.prepare(command.example.clone()).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(prepared.unknown_params, [""; 0], "in the example of {}", command.name);
    }
}
