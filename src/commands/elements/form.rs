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
        action::{Action, ClickMode, FillMode, Settle},
        dom::{Actionability, Element, Query, Request, Selector, Target},
    },
    protocol::{Call, Command, Tag},
};

const MAX_FIELDS: usize = 200;
const TIME_PER_FIELD: Duration = Duration::from_secs(2);

pub fn commands() -> Vec<Command> {
    let fields = json!([{"label": "Name", "value": "Ann"}, {"selector": "#country", "value": "Peru"}, {"index": 7, "value": true}]);
    vec![
        Command::new("fill_form", "Sets text fields, lists and checkboxes in order, and reads each back.", fill_form)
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
    /// Text, an option or a list of options, or whether to check it.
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
struct FilledField {
    /// A durable selector for the field.
    locator: String,
    /// What it holds; absent if it has left the page.
    value: Value,
}

#[derive(Serialize, JsonSchema)]
struct FilledForm {
    fields: Vec<FilledField>,
    #[serde(flatten)]
    receipt: Receipt,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Text,
    Toggle,
    List,
}

/// Sends the input for one field, and gives what it should hold once the page has settled.
async fn set(
    call: &Call,
    action: &mut Action,
    query: &Query,
    field: &Field,
    then: Settle,
) -> Result<(Element, FieldValue)> {
    let request = Request { needs: Actionability::PRESENT.of_field(), ..Request::operation("fieldKind", Value::Null) };
    let kind = action.inspect(query, &request).await?.take_value()?;
    let refuse = |takes: &str| Err(Code::InvalidArgument.error(format!("{query} takes {takes}")));
    let value = field.value.clone().or_else(|| field.text.text.clone().map(FieldValue::Text));
    let wanted = match (kind, value) {
        (Kind::Text, value @ (None | Some(FieldValue::Text(_)))) => {
            let text = if let Some(FieldValue::Text(text)) = value { plain(&text)? } else { field.text.clone() };
            let (element, text) = enter(call, action, query, &text, FillMode::Fill).await?;
            return Ok((element, FieldValue::Text(text)));
        }
        (Kind::Text, _) => return refuse("text"),
        (Kind::Toggle, value) => {
            let checked = match value {
                Some(FieldValue::Checked(checked)) => checked,
                Some(FieldValue::Text(text)) if let Ok(checked) = text.trim().to_lowercase().parse() => checked,
                _ => return refuse("true or false"),
            };
            return Ok((
                action.set_checked(query, checked, ClickMode::Native, then).await?,
                FieldValue::Checked(checked),
            ));
        }
        (Kind::List, Some(FieldValue::Text(text))) => vec![text],
        (Kind::List, Some(FieldValue::Options(options))) => options,
        (Kind::List, _) => return refuse("an option's label or value"),
    };
    let (element, chosen) = action.select(query, &wanted, ClickMode::Native, then).await?;
    Ok((element, FieldValue::Options(chosen)))
}

async fn confirm(element: Element, wanted: FieldValue) -> Result<FilledField> {
    let value = match wanted {
        FieldValue::Text(text) => json!(element.confirm_fill(&text, FillMode::Fill).await?.value),
        FieldValue::Checked(checked) => element.confirm_checked(checked).await.map(|()| json!(checked))?,
        FieldValue::Options(chosen) => {
            element.confirm_choice(&chosen).await?;
            if let [only] = &chosen[..] { json!(only) } else { json!(chosen) }
        }
    };
    Ok(FilledField { locator: element.locator, value })
}

async fn fill_form(call: Call, form: Form) -> Result<FilledForm> {
    let (queries, mut fields) = (form.queries()?, Vec::new());
    let mut action = form.options.action(&call).await?;
    let outcome = async {
        let last = queries.len() - 1;
        for (query, field) in queries[..last].iter().zip(&form.fields) {
            let (element, wanted) = set(&call, &mut action, query, field, Settle::Step).await?;
            action.settle_step().await?;
            fields.push(confirm(element, wanted).await?);
        }
        let then = action.settle;
        let (element, wanted) = set(&call, &mut action, &queries[last], &form.fields[last], then).await?;
        let receipt = call.finish(action, None).await?;
        fields.push(confirm(element, wanted).await?);
        Ok(receipt)
    };
    match outcome.await {
        Ok(receipt) => Ok(FilledForm { fields, receipt }),
        Err(error) => Err(in_field(fields.len(), error).with("fields", fields)),
    }
}
