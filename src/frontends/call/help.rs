//! Help for `call`, from the registry.

use std::collections::BTreeSet;

use super::params;
use crate::{
    commands::REGISTRY,
    protocol::{Command, schema::Shape},
};

pub fn all_commands() -> String {
    let line = |command: &Command| {
        format!(
            "  {:31} {}\n",
            command.name,
            command.summary.split(". ").next().unwrap_or_default().trim_end_matches('.')
        )
    };
    let groups = REGISTRY
        .groups
        .iter()
        .map(|group| format!("{}:\n{}\n", group.name, group.commands.iter().map(line).collect::<String>()));
    let groups: String = groups.collect();
    groups + "`tabwire call METHOD --help` gives a command's parameters and an example."
}

pub fn one_command(command: &Command) -> String {
    let example = params::words(command, command.example.as_object().unwrap_or(&Default::default()));
    let example: String = example.iter().map(|word| format!(" {}", shell_quoted(word))).collect();
    let (params, reply) = (command.params_schema(), command.reply_schema());
    format!(
        "{}\n{}{}\nExample:\n  tabwire call {}{example}",
        command.summary,
        table("Parameters", Shape(params), "required "),
        table("Reply", Shape(reply), ""),
        command.name,
    )
}

fn table(title: &str, shape: Shape, mark_of_required: &str) -> String {
    let row = |(name, field): (&str, Shape)| {
        let types = Vec::from_iter(BTreeSet::from_iter(field.types()));
        let kinds = [field.choices(), types, vec!["any"]].into_iter().find(|kinds| !kinds.is_empty());
        let required = if shape.required().contains(&name) { mark_of_required } else { "" };
        let default = field.default().map(|value| format!(" = {value}"));
        let kind = format!("{required}{}{}", kinds.unwrap_or_default().join("|"), default.unwrap_or_default());
        format!("  {name:20} {kind:18} {}", field.description()).trim_end().to_owned() + "\n"
    };
    let rows: String = shape.properties().map(row).collect();
    if rows.is_empty() { rows } else { format!("\n{title}:\n{rows}") }
}

fn shell_quoted(word: &str) -> String {
    if word.chars().all(|character| character.is_ascii_alphanumeric() || "=_-./:,@+".contains(character)) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}
