//! Choosing options and setting checkboxes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{ElementOptions, Hit, OnElement, check_target};
use crate::{
    error::Result,
    page::{
        action::{Choice, ClickMode, Reading},
        dom::Target,
    },
    protocol::{Call, Command},
};

pub fn commands() -> Vec<Command> {
    let index = || json!({"index": 3});
    let commands = [
        Command::new("select_dropdown_option", "Chooses options of a select, combobox or listbox.", select)
            .example(json!({"index": 3, "text": "Peru"})),
        Command::new("check_element_by_index", "Checks a checkbox, radio button or switch.", |call, params| {
            set(call, params, true)
        })
        .example(index()),
        Command::new("uncheck_element_by_index", "Unchecks a checkbox or switch.", |call, params| {
            set(call, params, false)
        })
        .example(index()),
    ];
    commands.map(|command| command.check(check_target).acts()).into()
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Options {
    One(String),
    Several(Vec<String>),
}

#[derive(Deserialize, JsonSchema)]
struct Select {
    /// The option's label or value; a list of them for a list that takes several.
    text: Options,
    #[serde(default)]
    mode: ClickMode,
    #[serde(flatten)]
    element: OnElement,
}

#[derive(Serialize, JsonSchema)]
struct Selected {
    /// The labels of the chosen options.
    selected: Vec<String>,
    #[serde(flatten)]
    hit: Hit,
}

async fn select(call: Call, Select { text, mode, element }: Select) -> Result<Selected> {
    let wanted = match text {
        Options::One(text) => vec![text],
        Options::Several(texts) => texts,
    };
    let mut action = element.options.action(&call).await?;
    let choice = Choice { wanted: &wanted, mode, or_text: false };
    let mut change = action.select(&element.target.query()?, choice, action.settle).await?;
    let hit = Hit::new(&change.element, call.finish(action, None).await?);
    Ok(Selected { selected: change.confirm(Reading::Only).await?, hit })
}

#[derive(Deserialize, JsonSchema)]
struct Set {
    #[serde(flatten)]
    target: Target,
    #[serde(default)]
    mode: ClickMode,
    #[serde(flatten)]
    options: ElementOptions,
}

#[derive(Serialize, JsonSchema)]
struct Checked {
    checked: bool,
    #[serde(flatten)]
    hit: Hit,
}

async fn set(call: Call, Set { target, mode, options }: Set, checked: bool) -> Result<Checked> {
    let mut action = options.action(&call).await?;
    let mut change = action.set_checked(&target.query()?, checked, mode, action.settle).await?;
    let hit = Hit::new(&change.element, call.finish(action, None).await?);
    Ok(Checked { checked: change.confirm(Reading::Only).await?, hit })
}
