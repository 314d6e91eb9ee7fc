//! Puts text into fields, and reads it back.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Acted, Actionability, Dom, Element, Query};
use crate::{
    error::{Code, Effect, Result},
    page::{Action, HOOKS, keys},
};

/// Longer text goes in as one edit, as a person would paste it, and only its end as keys.
const MAX_TYPED: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FillMode {
    /// The same as `fill`.
    #[default]
    Auto,
    /// Trusted keys that replace the value.
    Fill,
    /// The same as `fill`.
    Native,
    /// Trusted keys after the old value.
    Type,
    /// Sets the value by script and sends untrusted events.
    Js,
}

#[derive(Deserialize)]
struct Start {
    /// Whether the text is to be typed, after `keys`.
    r#type: bool,
    keys: Vec<String>,
}

#[derive(Deserialize)]
struct ReadBack {
    value: String,
    held: bool,
    limit: Option<u64>,
}

impl Dom {
    /// Waits for a field that can be filled in this way, and begins the action.
    pub async fn begin_fill(&self, query: &Query, mode: FillMode, timeout: Duration) -> Result<Acted> {
        let needs = match mode {
            FillMode::Js => Actionability { enabled: true, ..Actionability::PRESENT },
            _ => Actionability::CLICKABLE,
        };
        self.find(query, Actionability { editable: true, ..needs.of_field() }, timeout).await?.begin().await
    }
}

impl Acted {
    pub async fn fill(&self, text: &str, mode: FillMode) -> Result<()> {
        let Self { action, element } = self;
        if mode == FillMode::Js {
            return element.run::<Value>("fillByScript", json!(text)).await.map(drop);
        }
        let start: Start = element.run("beginFill", json!({"text": text, "append": mode == FillMode::Type})).await?;
        action.press_named(&start.keys).await?;
        if start.r#type { action.enter(text).await } else { Ok(()) }
    }
}

impl Action {
    /// Types text as content: no tab leaves the field, and no line break sends a message.
    async fn enter(&self, text: &str) -> Result<()> {
        let last = text.floor_char_boundary(text.len().saturating_sub(1));
        let pasted = text.len() > MAX_TYPED && self.insert_text(&text[..last]).await?;
        for piece in text[if pasted { last } else { 0 }..].split_inclusive(['\n', '\t']) {
            self.type_text(piece.trim_end_matches(['\n', '\t']), None).await?;
            if piece.ends_with('\n') {
                self.press(&[keys::SHIFT, keys::ENTER], 1).await?;
            } else if piece.ends_with('\t') {
                self.frame().call::<bool>(&HOOKS, "insertText", json!({"text": "\t"})).await?;
            }
        }
        Ok(())
    }
}

impl Element {
    /// The field's value, unless it has left the page. Fails if it does not hold what was filled in.
    pub async fn confirm_fill(&self, text: &str, mode: FillMode) -> Result<Option<String>> {
        let argument = json!({"text": text, "append": mode == FillMode::Type});
        let Some(ReadBack { value, held, limit }) = self.read_back("endFill", argument).await? else { return Ok(None) };
        if held {
            return Ok(Some(value));
        }
        let cause =
            limit.map_or("the page changed or refused it".into(), |limit| format!("it takes {limit} characters"));
        let message =
            format!("{} does not hold the text that was entered: {cause}; `value` is what it holds", self.name);
        Err(Code::ActionFailed.error(message).with("value", value).with_effect(Effect::Ran))
    }
}
