//! Many fields in one call.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    ElementOptions,
    fields::{enter, plain},
    read,
};
use crate::{
    commands::{action::Receipt, text::Text},
    error::{Code, Error, Result},
    page::{
        action::{Action, Change, Choice, ClickMode, FillMode, Held, Reading, Settle},
        dom::{Actionability, Element, Query, Request, Selector, Target},
    },
    protocol::{Call, Command, Tag},
};

const MAX_FIELDS: usize = 200;
const TIME_PER_FIELD: Duration = Duration::from_secs(2);

pub fn commands() -> Vec<Command> {
    let fields = json!([{"label": "Name", "value": "Ann"}, {"selector": "#country", "value": "Peru"}, {"index": 7, "value": true}]);
    vec![
        Command::new("fill_form", "Sets fields of any kind in order, and reads each back.", fill_form)
            .default_tool("fill_form", &["fields"])
            .tag(Tag::ReplacesValue)
            .tag(Tag::TakesText)
            .example(json!({"fields": fields}))
            .check(|params| read::<Form>(params)?.queries().map(drop))
            .own_timeout(|_, params| {
                let waiting = Duration::from_millis(params["timeoutMs"].as_u64().unwrap_or(5000));
                Some(waiting + TIME_PER_FIELD * params["fields"].as_array()?.len() as u32)
            })
            .acts(),
    ]
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(untagged)]
enum FieldValue {
    Text(String),
    Checked(bool),
    Options(Vec<String>),
}

#[derive(Deserialize, JsonSchema)]
struct Field {
    #[serde(flatten)]
    target: Target,
    /// Part of the field's label, in place of `index` or `selector`.
    label: Option<String>,
    /// Text, a number, a date, an option or a list of options, or whether to check it.
    value: Option<FieldValue>,
    /// In place of `value`.
    #[serde(flatten)]
    text: Text,
}

#[derive(Deserialize, JsonSchema)]
struct Form {
    fields: Vec<Field>,
    #[serde(flatten)]
    options: ElementOptions,
}

impl Field {
    fn query(&self) -> Result<Query> {
        if self.value.is_some() != self.text.is_missing() {
            return Err(Code::InvalidParams.error("give either `value` or `text`"));
        }
        match &self.label {
            Some(_) if self.target.is_given() => {
                Err(Code::InvalidParams.error("give only one of `index`, `selector` and `label`"))
            }
            Some(label) => Ok(Query::new(Selector::label(label, false)?, self.target.nth, self.target.frame.clone())),
            None => self.target.query(),
        }
    }
}

impl Form {
    fn queries(&self) -> Result<Vec<Query>> {
        match self.fields.len() {
            0 => Err(Code::InvalidParams.error("`fields` is empty")),
            1..=MAX_FIELDS => {
                (0..).zip(&self.fields).map(|(at, field)| field.query().map_err(|error| in_field(at, error))).collect()
            }
            _ => Err(Code::LimitExceeded.error(format!("one call fills at most {MAX_FIELDS} fields"))),
        }
    }
}

fn in_field(position: usize, error: Error) -> Error {
    Error { message: format!("fields[{position}]: {}", error.message), ..error }.with("failedField", position)
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FilledField {
    /// A durable selector for the field.
    locator: String,
    /// What it holds; absent if it has left the page.
    value: Value,
    /// Selectors for the boxes that share its text, or for the tags that the page made of it.
    went_to: Option<Vec<String>>,
}

#[derive(Serialize, JsonSchema)]
struct FilledForm {
    fields: Vec<FilledField>,
    #[serde(flatten)]
    receipt: Receipt,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Text,
    /// Takes text, which may count only once the field is left.
    Picker,
    Toggle,
    List,
    /// A list with a text box.
    Combobox,
    /// A slider, or a field of segments.
    Value,
}

/// A field that has been given its input.
enum Entry {
    Text { element: Element, text: String },
    Control(Change),
}

impl Entry {
    fn element(&self) -> &Element {
        match self {
            Self::Text { element, .. } | Self::Control(Change { element, .. }) => element,
        }
    }

    async fn confirm(&mut self, reading: Reading) -> Result<FilledField> {
        let (value, went_to) = match self {
            Self::Text { element, text } => {
                let Held { value, went_to } = element.confirm_fill(text, FillMode::Fill).await?;
                (json!(value), went_to)
            }
            Self::Control(change) => match change.confirm(reading).await? {
                Value::Array(mut options) if options.len() == 1 => (options.remove(0), None),
                value => (value, None),
            },
        };
        Ok(FilledField { locator: self.element().locator.clone(), value, went_to })
    }
}

/// Sends the input for one field. The caller settles its last step.
async fn set(call: &Call, action: &mut Action, query: &Query, field: &Field, then: Settle) -> Result<Entry> {
    let value = field.value.clone().or_else(|| field.text.text.clone().map(FieldValue::Text));
    let given = if let Some(FieldValue::Text(text)) = &value { json!(text) } else { Value::Null };
    let request = Request { needs: Actionability::PRESENT.of_field(), ..Request::operation("fieldKind", given) };
    let kind = action.inspect(query, &request).await?.take_value()?;
    let refuse = |takes: &str| Err(Code::InvalidArgument.error(format!("{query} takes {takes}")));
    let change = match (kind, value) {
        (Kind::Text | Kind::Picker | Kind::Combobox, None) => {
            return set_text(call, action, query, &field.text, kind).await;
        }
        (Kind::Text | Kind::Picker, Some(FieldValue::Text(text))) => {
            return set_text(call, action, query, &plain(&text)?, kind).await;
        }
        (Kind::Text | Kind::Picker, _) => return refuse("text"),
        (Kind::Toggle, value) => {
            let checked = match value {
                Some(FieldValue::Checked(checked)) => checked,
                Some(FieldValue::Text(text)) if let Ok(checked) = text.trim().to_lowercase().parse() => checked,
                _ => return refuse("true or false"),
            };
            action.set_checked(query, checked, ClickMode::Native, then).await?
        }
        (Kind::List | Kind::Combobox, value) => {
            let (wanted, or_text) = match value {
                Some(FieldValue::Text(text)) => (vec![text], true),
                Some(FieldValue::Options(options)) => (options, false),
                _ => return refuse("an option's label or value"),
            };
            action.select(query, Choice { wanted: &wanted, mode: ClickMode::Native, or_text }, then).await?
        }
        (Kind::Value, Some(FieldValue::Text(text))) => action.set_value(query, &text, then).await?,
        (Kind::Value, _) => return refuse("a number, a date or a time"),
    };
    Ok(Entry::Control(change))
}

async fn set_text(call: &Call, action: &mut Action, query: &Query, text: &Text, kind: Kind) -> Result<Entry> {
    let (element, text) = enter(call, action, query, text, FillMode::Fill).await?;
    if kind == Kind::Picker {
        action.settle_step().await?;
        action.leave_picker(&element).await?;
    }
    Ok(Entry::Text { element, text })
}

/// Reads the earlier fields again, since setting one field may reset another.
async fn confirm_again(entries: &mut [Entry], fields: &mut [FilledField]) -> Result<()> {
    for position in 0..entries.len() - 1 {
        let (entry, later) = entries[position..].split_first_mut().expect("the position is within the entries");
        let is_same = |other: &Entry| {
            let (one, other) = (entry.element(), other.element());
            one.handle == other.handle || one.locator == other.locator
        };
        if later.iter().any(is_same) {
            continue;
        }
        fields[position] = entry.confirm(Reading::Again).await.map_err(|error| {
            in_field(position, Error { message: format!("once the later fields were set, {}", error.message), ..error })
        })?;
    }
    Ok(())
}

async fn fill_form(call: Call, form: Form) -> Result<FilledForm> {
    let (queries, mut entries, mut fields) = (form.queries()?, Vec::new(), Vec::new());
    let mut action = form.options.action(&call).await?;
    let filling = async {
        let last = queries.len() - 1;
        for (query, field) in queries[..last].iter().zip(&form.fields) {
            let mut entry = set(&call, &mut action, query, field, Settle::Step).await?;
            action.settle_step().await?;
            fields.push(entry.confirm(Reading::First).await?);
            entries.push(entry);
        }
        let then = action.settle;
        let mut entry = set(&call, &mut action, &queries[last], &form.fields[last], then).await?;
        let receipt = call.finish(action, None).await?;
        fields.push(entry.confirm(Reading::Only).await?);
        entries.push(entry);
        Ok(receipt)
    };
    let outcome = match filling.await {
        Ok(receipt) => confirm_again(&mut entries, &mut fields).await.map(|()| receipt),
        Err(error) => Err(in_field(fields.len(), error)),
    };
    match outcome {
        Ok(receipt) => Ok(FilledForm { fields, receipt }),
        Err(error) => Err(error.with("fields", fields)),
    }
}
