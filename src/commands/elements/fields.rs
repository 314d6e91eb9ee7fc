//! Filling one field.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{ElementOptions, Hit, OnElement, Search, check_target, read};
use crate::{
    commands::text::Text,
    error::{Code, Result},
    page::{
        action::{Action, FillMode, Held},
        dom::{Element, Query, Selector},
    },
    protocol::{Call, Command, Tag},
};

pub fn commands() -> Vec<Command> {
    let with_text = [
        Command::new("input_text", "Replaces a field's value, and reads it back.", input)
            .by_selector("input_text_by_selector")
            .default_tool("type", &["index", "selector", "text", "secret"])
            .tag(Tag::ReplacesValue)
            .example(json!({"index": 3, "text": "Ann"})),
        Command::new("input_text_by_selector", "Replaces a field's value, and reads it back.", input)
            .tag(Tag::ReplacesValue)
            .example(json!({"selector": "placeholder=Search", "text": "tea"})),
        Command::new("type_text", "Types into a field, and keeps its old value.", type_text)
            .example(json!({"index": 3, "text": "!"})),
    ];
    let clear = Command::new("clear_text", "Empties a field.", clear).example(json!({"index": 3})).check(check_target);
    let by_label = Command::new("input_text_by_label", "Replaces the value of the field with a label.", by_label)
        .tag(Tag::ReplacesValue)
        .tag(Tag::TakesText)
        .example(json!({"label": "Email", "text": "ann@example.com"}))
        .check(|params| read::<ByLabel>(params)?.query().and(require(&read(params)?)));
    let with_text = with_text
        .map(|command| command.tag(Tag::TakesText).check(|params| check_target(params).and(require(&read(params)?))));
    with_text.into_iter().chain([by_label, clear]).map(Command::acts).collect()
}

pub fn require(text: &Text) -> Result<()> {
    if text.is_missing() { Err(Code::InvalidParams.error("`text` is required")) } else { Ok(()) }
}

/// Text that came in a parameter of another name.
pub fn plain(text: &str) -> Result<Text> {
    read(&json!({"text": text}))
}

/// Enters text in a field, and gives both for the read-back.
pub async fn enter(
    call: &Call,
    action: &mut Action,
    query: &Query,
    text: &Text,
    mode: FillMode,
) -> Result<(Element, String)> {
    let field = action.find_field(query, mode).await?;
    if text.secret.is_some() {
        field.run::<Value>("conceal", Value::Null).await?;
    }
    let text = text.resolve(call, action, field.password).await?.replace("\r\n", "\n").replace('\r', "\n");
    action.fill(&field, &text, mode).await?;
    Ok((field, text))
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    #[serde(flatten)]
    text: Text,
    #[serde(default)]
    mode: FillMode,
    #[serde(flatten)]
    element: OnElement,
}

#[derive(Serialize, JsonSchema)]
struct Filled {
    #[serde(flatten)]
    held: Held,
    /// The way that was used.
    mode: FillMode,
    /// Whether the page got trusted input.
    committed: bool,
    #[serde(flatten)]
    hit: Hit,
}

async fn fill(call: &Call, query: &Query, text: &Text, mode: FillMode, options: ElementOptions) -> Result<Filled> {
    let mode = if matches!(mode, FillMode::Auto | FillMode::Native) { FillMode::Fill } else { mode };
    let mut action = options.action(call).await?;
    let (element, text) = enter(call, &mut action, query, text, mode).await?;
    let hit = Hit::new(&element, call.finish(action, None).await?);
    Ok(Filled { held: element.confirm_fill(&text, mode).await?, mode, committed: mode != FillMode::Js, hit })
}

async fn input(call: Call, Input { text, mode, element }: Input) -> Result<Filled> {
    fill(&call, &element.target.query()?, &text, mode, element.options).await
}

#[derive(Deserialize, JsonSchema)]
struct TypeText {
    #[serde(flatten)]
    text: Text,
    #[serde(flatten)]
    element: OnElement,
}

async fn type_text(call: Call, TypeText { text, element }: TypeText) -> Result<Filled> {
    input(call, Input { text, mode: FillMode::Type, element }).await
}

async fn clear(call: Call, element: OnElement) -> Result<Filled> {
    input(call, Input { text: plain("")?, mode: FillMode::Fill, element }).await
}

#[derive(Deserialize, JsonSchema)]
struct ByLabel {
    /// Part of the field's label or `aria-label`, in any letter case.
    #[schemars(length(min = 1))]
    label: String,
    #[serde(flatten)]
    text: Text,
    #[serde(default)]
    mode: FillMode,
    #[serde(flatten)]
    search: Search,
    #[serde(flatten)]
    options: ElementOptions,
}

impl ByLabel {
    fn query(&self) -> Result<Query> {
        self.search.query(Selector::label(&self.label, self.search.exact)?)
    }
}

async fn by_label(call: Call, params: ByLabel) -> Result<Filled> {
    fill(&call, &params.query()?, &params.text, params.mode, params.options).await
}
