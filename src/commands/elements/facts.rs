//! One fact about one element, as it is now.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{
    check_target,
    content::{Excerpt, Span},
};
use crate::{
    backend::Rect,
    error::{Code, Result},
    page::action::Toggle,
    page::dom::{Actionability, Element, Request, Target},
    protocol::{Call, Command},
};

const DEFAULT_CHARS: usize = 100_000;

pub fn commands() -> Vec<Command> {
    let commands = [
        Command::new("get_element_text", "Gives the text that an element shows.", text).result_field("text"),
        Command::new("get_element_html", "Gives an element's inner HTML.", html).result_field("html"),
        Command::new("get_element_value", "Gives a field's live value.", value).result_field("value"),
        Command::new("get_element_count", "Counts a selector's matches.", count).result_field("count"),
        Command::new("get_element_box", "Gives an element's box in the viewport.", rect),
        Command::new("is_visible", "Says whether an element can be seen, at most by scrolling.", visible)
            .result_field("visible"),
        Command::new("is_enabled", "Says whether an element is enabled.", enabled).result_field("enabled"),
        Command::new("is_checked", "Says whether a checkbox, radio button or switch is checked.", checked)
            .result_field("checked"),
        Command::new("get_dropdown_options", "Lists the options of a select, combobox or listbox.", options),
    ];
    let attribute = Command::new("get_element_attribute", "Gives an attribute of an element.", attribute)
        .result_field("value")
        .example(json!({"index": 3, "name": "href"}));
    let commands = commands.map(|command| command.example(json!({"selector": "#total"})));
    commands.into_iter().chain([attribute]).map(|command| command.check(check_target)).collect()
}

/// An index means nothing in a replay, so the history gets a locator for it.
async fn resolve(call: &Call, target: &Target, request: Request) -> Result<Element> {
    let request = Request { describe: target.index.is_some(), ..request };
    let element = call.dom().await?.resolve(&target.query()?, &request, Duration::ZERO).await?;
    if request.describe {
        call.note_locator(element.locator.clone());
    }
    Ok(element)
}

async fn fact<T: DeserializeOwned>(
    call: &Call,
    target: &Target,
    operation: &'static str,
    argument: Value,
) -> Result<T> {
    resolve(call, target, Request::operation(operation, argument)).await?.take_value()
}

#[derive(Deserialize, JsonSchema)]
struct TextRange {
    #[serde(flatten)]
    target: Target,
    #[serde(flatten)]
    span: Span,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Text {
    text: String,
    #[serde(flatten)]
    excerpt: Excerpt,
}

async fn text(call: Call, TextRange { target, span }: TextRange) -> Result<Text> {
    fact(&call, &target, "text", span.argument(DEFAULT_CHARS)).await
}

#[derive(Serialize, JsonSchema)]
struct Html {
    html: String,
    #[serde(flatten)]
    excerpt: Excerpt,
}

async fn html(call: Call, TextRange { target, span }: TextRange) -> Result<Html> {
    let Text { text, excerpt } = fact(&call, &target, "html", span.argument(DEFAULT_CHARS)).await?;
    Ok(Html { html: text, excerpt })
}

#[derive(Serialize, JsonSchema)]
struct FieldValue {
    /// Absent for an attribute that is not set. A password reads `[redacted]`.
    value: Option<String>,
}

async fn value(call: Call, target: Target) -> Result<FieldValue> {
    Ok(FieldValue { value: fact(&call, &target, "value", Value::Null).await? })
}

#[derive(Deserialize, JsonSchema)]
struct Attribute {
    #[serde(flatten)]
    target: Target,
    #[schemars(length(min = 1))]
    name: String,
}

async fn attribute(call: Call, Attribute { target, name }: Attribute) -> Result<FieldValue> {
    Ok(FieldValue { value: fact(&call, &target, "attribute", json!(name.trim())).await? })
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Count {
    count: usize,
    visible_count: usize,
}

async fn count(call: Call, target: Target) -> Result<Count> {
    let dom = call.dom().await?;
    let probe = dom.probe(&target.query()?, false).await?;
    if probe.count == 0 {
        // None found in a frame that is not there is no count.
        dom.frame(target.frame.as_deref()).await?;
    }
    Ok(Count { count: probe.count, visible_count: probe.visible })
}

async fn rect(call: Call, target: Target) -> Result<Rect> {
    resolve(&call, &target, Request::default()).await?.rect().await
}

#[derive(Serialize, JsonSchema)]
struct Visible {
    visible: bool,
}

async fn visible(call: Call, target: Target) -> Result<Visible> {
    match fact(&call, &target, "visible", Value::Null).await {
        // Several matches, all hidden.
        Err(error) if error.code == Code::ElementHidden => Ok(Visible { visible: false }),
        visible => Ok(Visible { visible: visible? }),
    }
}

#[derive(Serialize, JsonSchema)]
struct Enabled {
    enabled: bool,
}

async fn enabled(call: Call, target: Target) -> Result<Enabled> {
    Ok(Enabled { enabled: fact(&call, &target, "enabled", Value::Null).await? })
}

async fn field_fact<T: DeserializeOwned>(call: &Call, target: &Target, operation: &'static str) -> Result<T> {
    resolve(
        call,
        target,
        Request { needs: Actionability::PRESENT.of_field(), ..Request::operation(operation, Value::Null) },
    )
    .await?
    .take_value()
}

#[derive(Serialize, JsonSchema)]
struct Checked {
    checked: bool,
}

async fn checked(call: Call, target: Target) -> Result<Checked> {
    Ok(Checked { checked: field_fact::<Toggle>(&call, &target, "checked").await?.is_checked() })
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct OptionRecord {
    text: String,
    value: Option<String>,
    selected: bool,
    disabled: bool,
}

#[derive(Serialize, JsonSchema)]
struct Options {
    /// Their labels.
    options: Vec<String>,
    details: Vec<OptionRecord>,
}

async fn options(call: Call, target: Target) -> Result<Options> {
    let details: Vec<OptionRecord> = field_fact(&call, &target, "options").await?;
    Ok(Options { options: details.iter().map(|option| option.text.clone()).collect(), details })
}
