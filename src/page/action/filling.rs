//! Puts text into fields, and reads it back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Action, typing::Keys};
use crate::{
    error::{Code, Result},
    page::{
        dom::{Actionability, Element, Query, Request},
        keys,
        libraries::DOM,
    },
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FillMode {
    /// The same as `fill`.
    #[default]
    Auto,
    /// A trusted edit that replaces the value, or keys where the field needs them.
    Fill,
    /// The same as `fill`.
    Native,
    /// Trusted keys after the old value.
    Type,
    /// Sets the value by script and sends untrusted events.
    Js,
}

/// What the page wants sent next (js/dom/filling.js).
#[derive(Deserialize)]
#[serde(tag = "step", rename_all = "lowercase")]
enum FillStep {
    Press {
        chords: Vec<Vec<String>>,
        guard: u64,
    },
    /// The text, key by key.
    Type,
    /// No other way is left; the read-back tells whether one worked.
    Done,
    /// The field has left the page without its text.
    Lost,
}

/// What a filled field holds.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Held {
    /// What the field holds now; absent if it has taken the text and left the page.
    pub value: Option<String>,
    /// Selectors for the boxes that share the text, or for the tags that the page made of it.
    pub went_to: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct ReadBack {
    #[serde(flatten)]
    content: Held,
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
        self.sensitive |= field.password;
        let (append, keyless) = (mode == FillMode::Type, self.keys_may_leak().await?);
        let request = json!({"text": text, "append": append, "sensitive": self.sensitive, "keyless": keyless});
        let mut step = self.operate(field, "beginFill", request).await?;
        loop {
            let held = match step {
                FillStep::Done => true,
                FillStep::Lost => {
                    return Err(Code::ActionFailed.error(format!("{field} left the page before it held the text")));
                }
                FillStep::Type => {
                    self.type_as(text, None, Keys { content: true, resumed: true, ..Keys::default() }).await?
                }
                FillStep::Press { chords, guard } => {
                    let chords =
                        chords.iter().map(|names| keys::chord(&names.join("+"))).collect::<Result<Vec<_>>>()?;
                    let input = self.place(&chords.iter().flat_map(|chord| keys::press(chord)).collect::<Vec<_>>())?;
                    self.send_guarded(guard, &field.frame(), input, None).await?.held
                }
            };
            if held {
                return Ok(());
            }
            self.resume_after_settling().await?;
            step = field.frame().call(&DOM, "continueFill", Value::Null).await?;
        }
    }
}

impl Element {
    /// Fails if the field does not hold what was filled in.
    pub async fn confirm_fill(&self, text: &str, mode: FillMode) -> Result<Held> {
        let argument = json!({"text": text, "append": mode == FillMode::Type});
        let Some(ReadBack { content, held, limit }) = self.read_back("endFill", argument).await? else {
            return Ok(Held::default());
        };
        if held {
            return Ok(content);
        }
        let cause =
            limit.map_or("the page changed or refused it".into(), |limit| format!("it takes {limit} characters"));
        let message = format!("{self} does not hold the text that was entered: {cause}; `value` is what it holds");
        Err(Code::ActionFailed.error(message).with("value", content.value))
    }
}
