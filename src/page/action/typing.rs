//! Keys and typed text. The page checks that each key goes where the first was aimed (js/dom/key-guard.js).

use std::time::Duration;

use serde::Serialize;
use serde_json::json;

use super::{
    Action, Aim,
    guard::{Outcome, Verdict, replaced},
};
use crate::{
    backend::{Input, SHIFT},
    error::{Code, Effect, Result},
    page::{
        keys,
        libraries::{DOM, HOOKS},
    },
};

/// How many keys are sent between two checks.
const MAX_PIECE_KEYS: usize = 64;

/// What a guard is to expect; `Keys` in key-guard.js says what each means.
#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Keys {
    pub count: usize,
    pub text: bool,
    pub content: bool,
    pub sensitive: bool,
    pub resumed: bool,
    pub awaits_move: bool,
    /// How many characters of the text have arrived before.
    #[serde(skip)]
    pub typed: usize,
}

impl Keys {
    /// The key that types a character.
    fn chord(self, character: char) -> Option<Vec<char>> {
        match character {
            '\n' | '\r' if self.content => Some(vec![SHIFT, keys::ENTER]),
            '\n' | '\r' => Some(vec![keys::ENTER]),
            '\t' if !self.content => Some(vec![keys::TAB]),
            other => (!keys::is_reserved(other) && !other.is_control()).then(|| vec![other]),
        }
    }
}

impl Outcome {
    /// Fails unless all keys arrived, or were held back on purpose.
    fn or_failure(self, how: Keys) -> Result<Self> {
        let error = match self.verdict {
            Verdict::Delivered | Verdict::Full => return Ok(self),
            Verdict::Gone => replaced(),
            Verdict::Unseen => Code::ActionUncertain.error("not every key reached the page"),
            _ => {
                let effect = if self.keys == 0 { Effect::NotRun } else { Effect::Ran };
                Code::ActionFailed.error(format!("the keys were stopped, since {}", self.detail)).with_effect(effect)
            }
        };
        Err(if how.text { error.with("typed", how.typed + self.keys) } else { error })
    }
}

impl Action {
    /// Presses a chord from `keys::chord`.
    pub async fn press(&mut self, chord: &[char], repeat: usize) -> Result<()> {
        self.press_steps(&keys::press(chord).repeat(repeat), Keys::default()).await
    }

    /// Presses keys that the page code has named, in the element that it has focused.
    pub(super) async fn press_named(&mut self, names: &[String]) -> Result<()> {
        let keys = names.iter().map(|name| keys::key(name)).collect::<Result<Vec<_>>>()?;
        let steps: Vec<_> = keys.into_iter().flat_map(|key| keys::press(&[key])).collect();
        self.press_steps(&steps, Keys { resumed: true, ..Keys::default() }).await
    }

    async fn press_steps(&mut self, steps: &[Input], how: Keys) -> Result<()> {
        self.dom.progress.clone().attempt(self.send_keys(steps, how)).await.map(drop)
    }

    /// Types text key by key. A line break is Enter, and a tab is Tab.
    pub async fn type_text(&mut self, text: &str, delay: Option<Duration>) -> Result<()> {
        self.type_as(text, delay, Keys::default()).await.map(drop)
    }

    /// Puts text at the caret without keys.
    pub async fn insert_by_script(&self, text: &str) -> Result<()> {
        self.dom.progress.attempt(self.insert(text, Keys::default())).await.map(drop)
    }

    /// Says whether a field that is being filled holds its text afterwards.
    pub(super) async fn type_as(&mut self, text: &str, delay: Option<Duration>, how: Keys) -> Result<bool> {
        let mut how = Keys { text: true, awaits_move: true, sensitive: self.sensitive || self.focused.password, ..how };
        let progress = self.dom.progress.clone();
        let typing = async {
            self.type_pieces(text, delay, &mut how).await.map_err(|error| match error.effect {
                Some(Effect::NotRun) if how.typed > 0 => error.with_effect(Effect::Ran),
                _ => error,
            })
        };
        progress.attempt(typing).await
    }

    async fn type_pieces(&mut self, text: &str, delay: Option<Duration>, how: &mut Keys) -> Result<bool> {
        let characters: Vec<char> = text.replace("\r\n", "\n").chars().collect();
        let mut held = false;
        if !text.contains(['\t', '\n']) && self.keys_may_leak().await? {
            return Ok(self.insert(text, *how).await?.held);
        }
        while let rest @ [_, ..] = &characters[how.typed..] {
            let limit = if how.sensitive || delay.is_some() { 1 } else { MAX_PIECE_KEYS };
            // A Tab may lead into another frame, which must then be aimed at.
            let piece = rest.split_inclusive(|character| *character == '\t').next().unwrap_or(rest);
            let chords: Vec<_> = piece.iter().take(limit).map_while(|character| how.chord(*character)).collect();
            let (outcome, sent) = if chords.is_empty() {
                let run: String = rest.iter().take_while(|character| how.chord(**character).is_none()).collect();
                (self.insert(&run, *how).await?, run.chars().count())
            } else {
                let stroke = |chord: &Vec<char>| keys::press(chord).into_iter().chain(delay.map(Input::Pause));
                (self.send_keys(&chords.iter().flat_map(stroke).collect::<Vec<_>>(), *how).await?, chords.len())
            };
            (held, how.resumed) = (outcome.held, true);
            if outcome.verdict == Verdict::Full {
                // A field that is still full once the page has settled is left to refuse the rest.
                (how.typed, how.awaits_move) = (how.typed + outcome.keys, outcome.keys > 0);
                self.resume_after_settling().await?;
                continue;
            }
            how.typed += sent;
            if outcome.left && rest[sent - 1] == '\t' && sent < rest.len() {
                self.follow_tab(how.typed).await?;
                how.resumed = false;
            }
        }
        Ok(held)
    }

    /// Whether the text is sensitive, and the page has frames that may have no gate. Such a frame would get the key with
    /// which the page gives it the focus.
    pub(super) async fn keys_may_leak(&self) -> Result<bool> {
        let is_safe = !self.sensitive || self.page().tab.capabilities().hooks_in_foreign_frames;
        Ok(!is_safe && self.frame().run(&HOOKS, "top.length > 0").await?)
    }

    /// Lets the page finish, and begins another step in the same frame.
    pub(super) async fn resume_after_settling(&mut self) -> Result<()> {
        let frame = self.frame().clone();
        self.settle_step().await?;
        self.begin(Aim::Frame(frame)).await
    }

    async fn follow_tab(&mut self, typed: usize) -> Result<()> {
        let documents = self.page().state().documents;
        self.settle_step().await?;
        self.begin(Aim::Focus).await?;
        if self.sensitive || self.page().state().documents != documents {
            return Err(Code::ActionFailed
                .error("a Tab led to another document, which got none of the text")
                .with("typed", typed));
        }
        Ok(())
    }

    async fn insert(&self, text: &str, how: Keys) -> Result<Outcome> {
        let request = json!({"text": text, "resumed": how.resumed});
        self.frame().call::<Outcome>(&DOM, "insertAtCaret", request).await?.or_failure(how)
    }

    async fn send_keys(&mut self, steps: &[Input], how: Keys) -> Result<Outcome> {
        let (frame, input) = (self.frame().clone(), self.place(steps)?);
        let outcome = match frame.call(&DOM, "guardKeys", json!(Keys { count: input.presses(), ..how })).await {
            Ok(Some(guard)) => self.send_guarded(guard, &frame, input, None).await?,
            Err(error) if error.code != Code::PageNavigating => return Err(error.with_effect(Effect::NotRun)),
            _ => Outcome { verdict: Verdict::Gone, ..Outcome::default() },
        };
        outcome.or_failure(how)
    }
}
