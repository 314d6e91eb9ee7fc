//! Which commands are tools. Definitions cost a model tokens on every turn, so the default ones are few and short.

use serde_json::{Map, Value};

use crate::{
    commands::{self, Command, GROUPS, Group},
    frontends::schema::{drop_rust_formats, unknown},
};

/// Each with its command, and the parameters that its definition shows. The others still work.
const DEFAULT_TOOLS: [(&str, &str, &[&str]); 15] = [
    ("navigate", "navigate", &["url"]),
    ("go_back", "go_back", &[]),
    ("snapshot", "get_browser_state", &["selector", "viewportExpansion", "offset"]),
    ("click", "click_element_by_index", &["index", "selector"]),
    ("type", "input_text", &["index", "selector", "text", "secret"]),
    ("fill_form", "fill_form", &["fields"]),
    ("press", "send_keys", &["keys"]),
    ("hover", "hover_element_by_index", &["index", "selector"]),
    ("scroll", "scroll", &["down", "numPages", "index"]),
    ("screenshot", "screenshot", &["fullPage", "index"]),
    ("wait_for_text", "wait_for_text", &["text", "gone", "timeoutMs"]),
    ("execute_js", "execute_js", &["body"]),
    ("get_tabs", "get_tabs", &[]),
    ("switch_tab", "switch_tab", &["pageIndex"]),
    ("export_scenario", "export_scenario", &["name"]),
];

/// These need a WebSocket.
const NEVER_TOOLS: [&str; 2] = ["subscribe", "unsubscribe"];

pub struct Tool {
    pub name: &'static str,
    pub command: &'static Command,
    shown: Option<&'static [&'static str]>,
}

impl Tool {
    pub fn input_schema(&self) -> Map<String, Value> {
        let mut schema = self.command.params_schema().clone();
        drop_rust_formats(&mut schema);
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

/// Leaves out what a model does not need, and the `null` alternatives that some clients cannot read.
fn simplify(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.retain(|keyword, value| match keyword.as_str() {
        "default" => !value.is_null() && *value != false,
        "minimum" => *value != 0,
        _ => true,
    });
    for keyword in ["type", "enum", "anyOf"] {
        let Some(Value::Array(choices)) = keywords.get_mut(keyword) else { continue };
        choices
            .retain(|choice| !choice.is_null() && choice["type"] != "null" && (keyword != "type" || choice != "null"));
        match (keyword, choices.clone().as_slice()) {
            ("type", [only]) => keywords[keyword] = only.clone(),
            ("anyOf", [Value::Object(only)]) => {
                keywords.shift_remove(keyword);
                only.iter().for_each(|(keyword, value)| _ = keywords.entry(keyword).or_insert(value.clone()));
                return simplify(schema);
            }
            _ => {}
        }
    }
    for (keyword, inner) in keywords {
        match (keyword.as_str(), inner) {
            ("properties", Value::Object(properties)) => properties.values_mut().for_each(simplify),
            ("anyOf" | "oneOf", Value::Array(branches)) => branches.iter_mut().for_each(simplify),
            ("items", items) => simplify(items),
            _ => {}
        }
    }
}

fn slug(name: &str) -> String {
    name.trim().to_lowercase().replace(' ', "-")
}

fn offered(group: &'static Group) -> impl Iterator<Item = &'static Command> {
    group.commands.iter().filter(|command| !NEVER_TOOLS.contains(&command.name))
}

/// The default tools, and those that `--tools` adds under their commands' names and with all their parameters.
pub fn choose(wanted: &[String]) -> Result<Vec<Tool>, String> {
    let default =
        |(name, method, shown)| Some(Tool { name, command: commands::find(method).ok()?, shown: Some(shown) });
    let mut tools: Vec<_> = DEFAULT_TOOLS.into_iter().filter_map(default).collect();
    for word in wanted.iter().map(|word| slug(word)).filter(|word| !word.is_empty()) {
        let in_group = |group: &'static Group| {
            let word = &word;
            offered(group).filter(move |command| word == "all" || *word == slug(group.name) || word == command.name)
        };
        let added: Vec<_> = GROUPS.iter().flat_map(in_group).collect();
        if added.is_empty() {
            let groups: Vec<_> =
                GROUPS.iter().filter(|group| offered(group).count() > 0).map(|group| slug(group.name)).collect();
            let known = groups
                .iter()
                .map(String::as_str)
                .chain(GROUPS.iter().flat_map(offered).map(|command| -> &str { command.name }));
            return Err(format!(
                "--tools: {} The groups are: {}",
                unknown("group or command", &word, known),
                groups.join(", ")
            ));
        }
        for command in added {
            // A synonym would only cost tokens.
            if command.summary.starts_with("The same as") && word != command.name {
                continue;
            }
            tools.retain(|tool| tool.name != command.name);
            tools.push(Tool { name: command.name, command, shown: None });
        }
    }
    Ok(tools)
}

#[test]
fn the_default_tools_show_parameters_that_their_commands_have() {
    for (_, method, shown) in DEFAULT_TOOLS {
        let schema = commands::find(method).unwrap().params_schema();
        let shape = crate::frontends::schema::Shape::new(schema);
        assert!(shown.iter().all(|name| shape.property(name).is_some()), "{method} has {:?}", shape.names());
        assert!(shape.required().iter().all(|name| shown.contains(name)), "{method} needs {:?}", shape.required());
    }
}
