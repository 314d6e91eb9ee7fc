//! Which commands are tools. Definitions cost a model tokens on every turn, so the default ones are few and short.

use serde_json::{Map, Value};

use crate::{
    commands::REGISTRY,
    protocol::{Command, Group, Tag, schema::simplify},
    suggest::unknown,
};

pub struct Tool {
    pub name: &'static str,
    pub command: &'static Command,
    shown: Option<&'static [&'static str]>,
}

impl Tool {
    pub fn input_schema(&self) -> Map<String, Value> {
        let mut schema = self.command.params_schema().clone();
        simplify(&mut schema);
        let mut properties = schema["properties"].as_object().cloned().unwrap_or_default();
        properties.retain(|name, _| self.shown.is_none_or(|shown| shown.contains(&name.as_str())));
        let required = schema.get("required").map(|names| ("required".into(), names.clone()));
        [("type".into(), "object".into()), ("properties".into(), properties.into())]
            .into_iter()
            .chain(required)
            .collect()
    }
}

fn slug(name: &str) -> String {
    name.trim().to_lowercase().replace(' ', "-")
}

fn offered(group: &'static Group) -> impl Iterator<Item = &'static Command> {
    group.commands.iter().filter(|command| !command.is(Tag::NeedsSocket))
}

/// The default tools, and those that `--tools` adds under their commands' names and with all their parameters.
pub fn choose(wanted: &[String]) -> Result<Vec<Tool>, String> {
    let default = |command: &'static Command| {
        command.default_tool.map(|tool| Tool { name: tool.name, command, shown: Some(tool.params) })
    };
    let mut tools: Vec<_> = REGISTRY.commands().filter_map(default).collect();
    for word in wanted.iter().map(|word| slug(word)).filter(|word| !word.is_empty()) {
        for command in named_by(&word)? {
            tools.retain(|tool| tool.name != command.name);
            tools.push(Tool { name: command.name, command, shown: None });
        }
    }
    Ok(tools)
}

fn named_by(word: &str) -> Result<Vec<&'static Command>, String> {
    let (mut named, mut groups) = (Vec::new(), Vec::new());
    for group in REGISTRY.groups.iter().filter(|group| offered(group).count() > 0) {
        let whole = word == "all" || word == slug(group.name);
        // An alias would only cost tokens.
        named.extend(offered(group).filter(|command| word == command.name || (whole && !command.is_alias)));
        groups.push(slug(group.name));
    }
    if named.is_empty() {
        let commands = REGISTRY.groups.iter().flat_map(offered).map(|command| -> &str { command.name });
        let mistake = unknown("group or command", word, groups.iter().map(String::as_str).chain(commands));
        return Err(format!("--tools: {mistake} The groups are: {}", groups.join(", ")));
    }
    Ok(named)
}

#[test]
fn the_default_tools_show_parameters_that_their_commands_have() {
    for Tool { name, command, shown } in choose(&[]).unwrap() {
        let (shape, shown) = (crate::protocol::schema::Shape(command.params_schema()), shown.unwrap());
        assert!(shown.iter().all(|name| shape.property(name).is_some()), "{name} has {:?}", shape.names());
        assert!(shape.required().iter().all(|name| shown.contains(name)), "{name} needs {:?}", shape.required());
    }
}
