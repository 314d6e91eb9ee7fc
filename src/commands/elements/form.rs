//! Many fields in one call.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{ElementOptions, Step, fields::plain, read};
use crate::{
    commands::{Call, Command, action::Receipt, text::Text},
    error::{Code, Effect, Error, Result},
    page::dom::{Acted, Actionability, ClickMode, Element, FillMode, Query, Request, Selector, Target},
};

const MAX_FIELDS: usize = 200;
const TIME_PER_FIELD: Duration = Duration::from_secs(2);

pub fn commands() -> Vec<Command> {
    let fields = json!([{"label": "Name", "value": "Ann"}, {"selector": "#country", "value": "Peru"}, {"index": 7, "value": true}]);
    vec![
        Command::new("fill_form", "Sets text fields, lists and checkboxes in order, and reads each back.", fill_form)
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
async fn set(call: &Call, step: &Step, query: &Query, field: &Field) -> Result<(Acted, FieldValue)> {
    let request = Request { needs: Actionability::PRESENT.of_field(), ..Request::operation("fieldKind", Value::Null) };
    let kind = step.dom.resolve(query, &request, step.timeout).await?.take_value()?;
    let refuse = |takes: &str| Err(Code::InvalidArgument.error(format!("{query} takes {takes}")));
    let value = field.value.clone().or_else(|| field.text.text.clone().map(FieldValue::Text));
    let wanted = match (kind, value) {
        (Kind::Text, value @ (None | Some(FieldValue::Text(_)))) => {
            let text = if let Some(FieldValue::Text(text)) = value { plain(&text)? } else { field.text.clone() };
            let (acted, text) = step.enter(call, query, &text, FillMode::Fill).await?;
            return Ok((acted, FieldValue::Text(text)));
        }
        (Kind::Text, _) => return refuse("text"),
        (Kind::Toggle, value) => {
            let checked = match value {
                Some(FieldValue::Checked(checked)) => checked,
                Some(FieldValue::Text(text)) if let Ok(checked) = text.trim().to_lowercase().parse() => checked,
                _ => return refuse("true or false"),
            };
            return Ok((
                step.dom.set_checked(query, checked, ClickMode::Native, step.timeout).await?,
                FieldValue::Checked(checked),
            ));
        }
        (Kind::List, Some(FieldValue::Text(text))) => vec![text],
        (Kind::List, Some(FieldValue::Options(options))) => options,
        (Kind::List, _) => return refuse("an option's label or value"),
    };
    let (acted, chosen) = step.dom.select(query, &wanted, ClickMode::Native, step.timeout).await?;
    Ok((acted, FieldValue::Options(chosen)))
}

async fn confirm(element: Element, wanted: FieldValue) -> Result<FilledField> {
    let value = match wanted {
        FieldValue::Text(text) => json!(element.confirm_fill(&text, FillMode::Fill).await?),
        FieldValue::Checked(checked) => element.confirm_checked(checked).await.map(|()| json!(checked))?,
        FieldValue::Options(chosen) => {
            element.confirm_choice(&chosen).await?;
            if let [only] = &chosen[..] { json!(only) } else { json!(chosen) }
        }
    };
    Ok(FilledField { locator: element.locator, value })
}

async fn fill_form(call: Call, form: Form) -> Result<FilledForm> {
    let queries = form.queries()?;
    let step = Step::start(&call, form.options).await?;
    let mut fields = Vec::new();
    let outcome = async {
        let last = queries.len() - 1;
        for (query, field) in queries[..last].iter().zip(&form.fields) {
            let (Acted { action, element }, wanted) = set(&call, &step, query, field).await?;
            action.settle_step().await?;
            fields.push(confirm(element, wanted).await?);
        }
        let (acted, wanted) = set(&call, &step, &queries[last], &form.fields[last]).await?;
        let (hit, element) = step.finish(acted, None).await?;
        fields.push(confirm(element, wanted).await?);
        Ok(hit.receipt)
    };
    match outcome.await {
        Ok(receipt) => Ok(FilledForm { fields, receipt }),
        Err(error) if fields.is_empty() => Err(in_field(0, error).with("fields", fields)),
        Err(error) => Err(in_field(fields.len(), error).with_effect(Effect::Ran).with("fields", fields)),
    }
}
