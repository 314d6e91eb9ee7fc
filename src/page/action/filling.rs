//! Puts text into fields, and reads it back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Action;
use crate::{
    backend::SHIFT,
    error::{Code, Result},
    page::{
        dom::{Actionability, Element, Query, Request},
        keys,
    },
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

impl Action {
    /// Waits for a field that can be filled in this way, and begins the step.
    pub async fn find_field(&mut self, query: &Query, mode: FillMode) -> Result<Element> {
        let needs = if mode == FillMode::Js { Actionability::ENABLED } else { Actionability::CLICKABLE };
        self.find(query, Request::ready(Actionability { editable: true, ..needs.of_field() })).await
    }

    pub async fn fill(&mut self, field: &Element, text: &str, mode: FillMode) -> Result<()> {
        if mode == FillMode::Js {
            return self.operate::<Value>(field, "fillByScript", json!(text)).await.map(drop);
        }
        let start: Start =
            self.operate(field, "beginFill", json!({"text": text, "append": mode == FillMode::Type})).await?;
        self.press_named(&start.keys).await?;
        if start.r#type { self.enter(text).await } else { Ok(()) }
    }

    /// Types text as content: no tab leaves the field, and no line break sends a message.
    async fn enter(&mut self, text: &str) -> Result<()> {
        let last = text.floor_char_boundary(text.len().saturating_sub(1));
        let pasted = text.len() > MAX_TYPED && self.insert_text(&text[..last]).await?;
        for piece in text[if pasted { last } else { 0 }..].split_inclusive(['\n', '\t']) {
            self.type_text(piece.trim_end_matches(['\n', '\t']), None).await?;
            if piece.ends_with('\n') {
                self.press(&[SHIFT, keys::ENTER], 1).await?;
            } else if piece.ends_with('\t') {
                self.insert_by_script("\t").await?;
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
        let message = format!("{self} does not hold the text that was entered: {cause}; `value` is what it holds");
        Err(Code::ActionFailed.error(message).with("value", value))
    }
}
