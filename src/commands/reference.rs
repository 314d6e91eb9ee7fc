//! Writes docs/commands.md from the registry, and fails when that file is stale.

use std::fmt::Write;

use serde_json::{Value, json};

use super::{
    REGISTRY,
    action::{ActionOptions, Receipt},
};
use crate::{
    error::Code,
    protocol::{
        Command,
        schema::{Shape, schema_of},
    },
    tasks::events::EventKind,
};

const INTRODUCTION: &str = "# Commands

Generated from the command registry by `make docs`. [protocol.md](protocol.md) describes the messages around these.
Parameters in **bold** are required. A reply field that has no value is left out.
";

/// A table of the schema's fields. If it has all those of `shared`, they are left out, and it says so.
fn table(out: &mut String, heading: &str, shape: Shape, shared: Shape, link: &str) {
    let (shared, mut own) = (shared.names(), Vec::from_iter(shape.own_properties()));
    let has_shared = !shared.is_empty() && shared.iter().all(|wanted| own.iter().any(|(name, _)| name == wanted));
    own.retain(|(name, _)| !has_shared || !shared.contains(name));
    if !own.is_empty() {
        writeln!(out, "\n| {heading} | Type | Meaning |\n|---|---|---|").unwrap();
    }
    for (name, field) in own {
        let required = heading == "Parameter" && shape.required().contains(&name);
        let name = if required { format!("**`{name}`**") } else { format!("`{name}`") };
        let mut kinds: Vec<_> = field.choices().iter().map(|choice| format!("`{choice}`")).collect();
        let listed = !kinds.is_empty();
        kinds.extend(field.types().into_iter().filter(|kind| !listed || *kind != "string").map(str::to_owned));
        let kinds = if kinds.is_empty() { "any".into() } else { kinds.join(", ") };
        let inner: Vec<_> =
            field.own_properties().chain(field.items().own_properties()).map(|(name, _)| name).collect();
        let mut meaning = cell(field);
        if !inner.is_empty() {
            write!(meaning, " Fields: `{}`.", inner.join("`, `")).unwrap();
        }
        if let (Some(min), Some(max), "Parameter") = (field.0.get("minimum"), field.0.get("maximum"), heading) {
            write!(meaning, " {min} to {max}.").unwrap();
        }
        if let Some(default) = field.default().filter(|default| **default != false) {
            write!(meaning, " Default `{default}`.").unwrap();
        }
        writeln!(out, "| {name} | {kinds} | {} |", meaning.trim()).unwrap();
    }
    if has_shared {
        writeln!(out, "\n{link}").unwrap();
    }
}

fn cell(shape: Shape) -> String {
    shape.description().replace('|', "\\|")
}

fn listing(out: &mut String, title: &str, heading: &str, schema: &Value) {
    writeln!(out, "\n## {title}\n\n| {heading} | Meaning |\n|---|---|").unwrap();
    for variant in schema["oneOf"].as_array().unwrap() {
        writeln!(out, "| `{}` | {} |", Shape(variant).choices()[0], cell(Shape(variant))).unwrap();
    }
}

fn reference() -> String {
    let (options, receipt) = (schema_of::<ActionOptions>(), schema_of::<Receipt>());
    let mut out = format!("{INTRODUCTION}\n| Group | Commands |\n|---|---|\n");
    for group in REGISTRY.groups.iter() {
        let links: Vec<_> = group.commands.iter().map(|Command { name, .. }| format!("[`{name}`](#{name})")).collect();
        writeln!(out, "| {} | {} |", group.name, links.join(", ")).unwrap();
    }
    let shared = [
        ("Every command", "Parameter", &*REGISTRY.common_schema),
        ("Action options", "Parameter", &options),
        ("Receipt", "Reply", &receipt),
    ];
    for (title, heading, schema) in shared {
        writeln!(out, "\n## {title}").unwrap();
        table(&mut out, heading, Shape(schema), Shape::ANY, "");
    }
    for group in REGISTRY.groups.iter() {
        writeln!(out, "\n## {}", group.name).unwrap();
        for command in &group.commands {
            writeln!(out, "\n### {}\n\n{}", command.name, command.summary).unwrap();
            if command.is_alias {
                continue;
            }
            if command.example != serde_json::json!({}) {
                writeln!(out, "\n```json\n{}\n```", command.example).unwrap();
            }
            let (params, reply) = (Shape(command.params_schema()), Shape(command.reply_schema()));
            table(&mut out, "Parameter", params, Shape(&options), "It takes the [action options](#action-options).");
            table(&mut out, "Reply", reply, Shape(&receipt), "Its reply has a [receipt](#receipt).");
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
    for command in REGISTRY.commands() {
        assert!(std::ptr::eq(REGISTRY.find(command.name).unwrap(), command), "{} is declared twice", command.name);
        assert!(REGISTRY.find(command.by_selector).is_ok(), "{} is replayed by no command", command.name);
        let prepared = REGISTRY.prepare(command, command.example.clone()).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(prepared.unknown_params, [""; 0], "in the example of {}", command.name);
    }
}

proptest::proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn typed_forms_mean_what_clean_ones_do(timeout in 0u32..130_000, until in "(?i-u) ?load ?") {
        let navigate = REGISTRY.find("navigate").unwrap();
        let outcome = |params| REGISTRY.prepare(navigate, params).map(|prepared| prepared.params).map_err(|error| error.message);
        let clean = outcome(json!({"url": "a", "timeoutMs": timeout, "waitUntil": "load"}));
        assert_eq!(clean.is_ok(), (1..=120_000).contains(&timeout));
        assert_eq!(outcome(json!({"url": "a", "timeoutMs": format!(" {timeout}"), "waitUntil": until, "x": null})), clean);
    }
}
