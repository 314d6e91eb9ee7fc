//! What the page says was in the way, and the error that says so to a client.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::Query;
use crate::error::{Code, Effect, Error};

#[derive(Debug, Deserialize)]
pub(super) struct NotReady {
    #[serde(rename = "state")]
    pub reason: Reason,
    #[serde(default)]
    pub detail: String,
    #[serde(default)]
    data: Map<String, Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Reason {
    Missing,
    NoFrame,
    Detached,
    Hidden,
    Outside,
    Disabled,
    ReadOnly,
    Moving,
    Covered,
    NoOption,
    Stale,
    Invalid,
    Ambiguous,
    NotEditable,
    NotCheckable,
    NotList,
    NoValue,
    BadValue,
    NeedsScript,
    Refused,
}

impl NotReady {
    pub fn new(reason: Reason, detail: impl Into<String>) -> Self {
        Self { reason, detail: detail.into(), data: Map::new() }
    }

    /// Whether waiting can help.
    pub fn may_pass(&self) -> bool {
        use Reason::*;
        matches!(
            self.reason,
            Missing | NoFrame | Detached | Hidden | Outside | Disabled | ReadOnly | Moving | Covered | NoOption
        )
    }

    pub fn into_error(self, query: &Query, waited: Duration) -> Error {
        let detail = &self.detail;
        let aside = if detail.is_empty() { String::new() } else { format!(" ({detail})") };
        let (code, what) = match self.reason {
            Reason::Missing | Reason::Detached => (Code::ElementNotFound, format!("matches nothing{aside}")),
            Reason::NoFrame => {
                (Code::ElementNotFound, "cannot be looked for: there is no such frame; see list_frames".into())
            }
            Reason::Hidden => (Code::ElementHidden, format!("is not visible{aside}")),
            Reason::Outside => (Code::ElementHidden, format!("cannot be scrolled into view{aside}")),
            Reason::Disabled => (Code::ElementDisabled, format!("is disabled{aside}")),
            Reason::ReadOnly => (Code::ElementReadOnly, format!("is read-only{aside}")),
            Reason::Moving => (Code::ActionTimeout, format!("keeps moving{aside}; mode \"mouse\" clicks where it is")),
            Reason::Covered => (Code::ElementObscured, format!("is covered by {detail}")),
            Reason::NoOption => {
                (Code::ElementNotFound, format!("has no option {detail}; `options` lists those it has"))
            }
            Reason::Stale => {
                (Code::StaleElement, format!("is no longer in this tab's page{aside}; take a new snapshot"))
            }
            Reason::Invalid => (Code::InvalidArgument, format!("is invalid: {detail}")),
            Reason::Ambiguous => (
                Code::AmbiguousLocator,
                format!("matches {detail} equally well; pick one of `candidates`, or narrow it"),
            ),
            Reason::NotEditable => (Code::ElementNotEditable, format!("takes no text{aside}")),
            Reason::NotCheckable => (Code::ActionFailed, format!("is no checkbox, radio button or switch{aside}")),
            Reason::NotList => (Code::ActionFailed, format!("is no select, combobox or listbox{aside}")),
            Reason::NoValue => (Code::ActionFailed, format!("has no value{aside}; get_element_text reads its text")),
            Reason::BadValue => (Code::InvalidArgument, format!("cannot take this: {detail}")),
            Reason::NeedsScript => {
                (Code::Unsupported, format!("cannot be set from the keyboard{aside}; use mode \"js\""))
            }
            Reason::Refused => (Code::ActionFailed, format!("could not be used: {detail}")),
        };
        let after = if self.may_pass() && !waited.is_zero() {
            format!("after {} ms, ", waited.as_millis())
        } else {
            String::new()
        };
        let error = code.error(format!("{after}{query} {what}")).with_effect(Effect::NotRun);
        self.data.iter().fold(error, |error, (name, value)| error.with(name, value))
    }
}
