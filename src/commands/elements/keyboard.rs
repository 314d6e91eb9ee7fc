//! Keys, sent to whatever has the focus.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    ElementOptions, check_scope,
    fields::{plain, require},
    read,
};
use crate::{
    backend::Input,
    commands::{
        action::{ActionOptions, Receipt},
        text::Text,
    },
    error::{Code, Result},
    page::{
        action::{Action, Aim, Focused},
        dom::{Actionability, Request, Target},
        keys,
    },
    protocol::{Call, Command, Tag},
};

pub fn commands() -> Vec<Command> {
    let commands = [
        Command::new("send_keys", "Presses a key or chord, or else types the text.", |call, params| {
            send(call, params, true)
        })
        .text_param("keys")
        .default_tool("press", &["keys"])
        .tag(Tag::TakesText)
        .example(json!({"keys": "Control+a"}))
        .check(|params| read::<Keys>(params)?.chord(true).map(drop)),
        Command::new("press_key", "Presses a key or chord, and refuses an unknown name.", |call, params| {
            send(call, params, false)
        })
        .example(json!({"key": "ArrowDown", "repeat": 3}))
        .check(|params| read::<Keys>(params)?.chord(false).map(drop)),
        Command::new(
            "keyboard_type",
            "Types text key by key, after focusing an element if one is named.",
            keyboard_type,
        )
        .tag(Tag::TakesText)
        .example(json!({"text": "hello"}))
        .check(|params| check_scope(params).and(require(&read(params)?)))
        .own_timeout(|_, params| {
            let pauses = params["delayMs"].as_u64().unwrap_or(0) * params["text"].as_str().map_or(0, str::len) as u64;
            Some(Duration::from_millis(pauses + params["timeoutMs"].as_u64().unwrap_or(5000)))
        }),
        Command::new("key_down", "Presses a key and holds it, across commands.", |call, params| {
            hold(call, params, Input::KeyDown)
        })
        .example(json!({"keys": "Shift"})),
        Command::new("key_up", "Lets a held key go.", |call, params| hold(call, params, Input::KeyUp))
            .example(json!({"keys": "Shift"})),
    ];
    commands.map(Command::acts).into()
}

#[derive(Deserialize, JsonSchema)]
struct KeyName {
    /// A character, a name such as `Enter`, or modifiers and a key joined by `+`.
    #[schemars(length(min = 1))]
    keys: Option<String>,
    /// The same as `keys`.
    #[schemars(length(min = 1))]
    key: Option<String>,
}

impl KeyName {
    fn text(&self) -> Result<&str> {
        let text = self.keys.as_deref().xor(self.key.as_deref());
        text.ok_or_else(|| Code::InvalidParams.error("give either `keys` or `key`"))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Keys {
    #[serde(flatten)]
    name: KeyName,
    /// How many times.
    #[schemars(range(min = 1, max = 1000))]
    repeat: Option<usize>,
    #[serde(flatten)]
    options: ActionOptions,
}

impl Keys {
    /// `None` for text that is to be typed.
    fn chord(&self, may_type: bool) -> Result<Option<Vec<char>>> {
        let text = self.name.text()?;
        let is_modifier = |name: &str| keys::key(name.trim()).is_ok_and(|key| keys::MODIFIERS.contains(&key));
        let means_chord = text.split_once('+').is_some_and(|(first, _)| is_modifier(first));
        // "a " is two characters, though "Enter " is a key.
        let is_padded_character = text.chars().count() > 1 && text.trim().chars().count() <= 1;
        match keys::chord(text) {
            _ if may_type && is_padded_character => Ok(None),
            Err(error) if may_type && !means_chord && error.code != Code::Unsupported => Ok(None),
            chord => chord.map(Some),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Press,
    Type,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Sent {
    mode: Mode,
    /// How many characters were typed.
    text_length: Option<usize>,
    /// What had the focus when the keys were sent.
    focused: Focused,
    /// Present when text was typed with no field to take it.
    focus_note: Option<&'static str>,
    /// A durable selector for the element, if one was named.
    locator: Option<String>,
    #[serde(flatten)]
    receipt: Receipt,
}

impl Sent {
    fn new(focused: Focused, text_length: Option<usize>, receipt: Receipt) -> Self {
        let note = "no field had the focus, so only the page's key handlers got the text";
        let focus_note = (text_length.is_some() && !focused.editable).then_some(note);
        let mode = if text_length.is_some() { Mode::Type } else { Mode::Press };
        Self { mode, text_length, focused, focus_note, locator: None, receipt }
    }
}

/// The text to type where the focus is. A tab may carry the rest of it into a password field.
async fn resolve(call: &Call, text: &Text, action: &mut Action, password: bool) -> Result<String> {
    text.resolve(call, action, password || text.text.as_ref().is_some_and(|text| text.contains('\t'))).await
}

async fn begin_keys(call: &Call, name: &KeyName, options: ActionOptions) -> Result<Action> {
    let action = call.begin(Aim::Focus, options).await?;
    if action.focused.password && name.text()?.trim().chars().count() == 1 {
        call.redact(name.text()?);
    }
    Ok(action)
}

async fn send(call: Call, params: Keys, may_type: bool) -> Result<Sent> {
    let (chord, repeat) = (params.chord(may_type)?, params.repeat.unwrap_or(1));
    let mut action = begin_keys(&call, &params.name, params.options).await?;
    let focused = action.focused.clone();
    let typed = if let Some(chord) = chord {
        action.press(&chord, repeat).await?;
        None
    } else {
        let text = resolve(&call, &plain(params.name.text()?)?, &mut action, focused.password).await?.repeat(repeat);
        action.type_text(&text, None).await?;
        Some(text.chars().count())
    };
    Ok(Sent::new(focused, typed, call.finish(action, None).await?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Type {
    #[serde(flatten)]
    text: Text,
    /// A pause after each key.
    #[schemars(range(max = 5000))]
    delay_ms: Option<u64>,
    #[serde(flatten)]
    target: Target,
    #[serde(flatten)]
    options: ElementOptions,
}

async fn keyboard_type(call: Call, Type { text, delay_ms, target, options }: Type) -> Result<Sent> {
    let mut action = options.action(&call).await?;
    let (focused, locator) = if target.is_given() {
        // Terminals and editors take their keys through a field that cannot be seen.
        let field = action.find(&target.query()?, Request::ready(Actionability::ENABLED.of_field())).await?;
        field.run::<Value>("focusForTyping", Value::Null).await?;
        let focused = action.focused_now().await?;
        (Focused { password: focused.password || field.password, ..focused }, Some(field.locator))
    } else {
        action.begin(Aim::Focus).await?;
        (action.focused.clone(), None)
    };
    let text = resolve(&call, &text, &mut action, focused.password).await?;
    action.sensitive |= focused.password && !text.contains('\t');
    action.type_text(&text, delay_ms.map(Duration::from_millis)).await?;
    let receipt = call.finish(action, None).await?;
    Ok(Sent { locator, ..Sent::new(focused, Some(text.chars().count()), receipt) })
}

#[derive(Deserialize, JsonSchema)]
struct HeldKey {
    #[serde(flatten)]
    name: KeyName,
    #[serde(flatten)]
    options: ActionOptions,
}

async fn hold(call: Call, HeldKey { name, options }: HeldKey, stroke: fn(char) -> Input) -> Result<Receipt> {
    let steps: Vec<_> = keys::chord(name.text()?)?.into_iter().map(stroke).collect();
    let mut action = begin_keys(&call, &name, options).await?;
    action.send_and_hold(&steps).await?;
    call.finish(action, None).await
}
