//! The content of a page or of one element: text, Markdown, searches, tables and forms.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::check_scope;
use crate::{
    error::Result,
    page::dom::Target,
    protocol::{Call, Command},
};

const DEFAULT_CHARS: usize = 20_000;

pub fn commands() -> Vec<Command> {
    let commands = [
        Command::new("extract_structured_data", "Gives the text of the page or of one element.", extract_text),
        Command::new("extract_markdown", "Gives the page or one element as Markdown.", extract_markdown)
            .example(json!({"selector": "main"})),
        Command::new("find_text", "Searches the text that the page shows.", find_text)
            .example(json!({"text": "total"})),
        Command::new("list_tables", "Lists the tables, each with a selector for `extract_markdown`.", list_tables),
        Command::new("get_form_state", "Gives each field's label, value and state, and the errors shown.", form_state),
    ];
    commands.map(|command| command.check(check_scope)).into()
}

/// Which stretch of a long text to return.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Span {
    /// The most characters to return.
    #[schemars(range(min = 1, max = 5_000_000))]
    max_chars: Option<usize>,
    /// Where to go on from: the `nextOffset` of a reply that was cut.
    #[serde(default)]
    offset: usize,
}

impl Span {
    pub fn argument(&self, default_chars: usize) -> Value {
        json!({"offset": self.offset, "maxChars": self.max_chars.unwrap_or(default_chars)})
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Excerpt {
    /// Of the whole text.
    length: usize,
    truncated: bool,
    next_offset: Option<usize>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Link {
    text: String,
    href: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Extract {
    #[serde(flatten)]
    target: Target,
    #[serde(flatten)]
    span: Span,
    /// Also list the first 1000 links.
    #[serde(default)]
    include_links: bool,
    /// The same as `includeLinks`.
    #[serde(default)]
    extract_links: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Source {
    #[serde(flatten)]
    excerpt: Excerpt,
    url: String,
    title: String,
    links: Option<Vec<Link>>,
    link_count: Option<usize>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Extracted {
    text: String,
    /// As it was sent.
    query: Option<String>,
    #[serde(flatten)]
    source: Source,
}

async fn extract(call: &Call, params: Extract, markdown: bool) -> Result<Extracted> {
    let mut argument = params.span.argument(DEFAULT_CHARS);
    (argument["markdown"], argument["links"]) =
        (markdown.into(), (params.include_links || params.extract_links).into());
    call.dom().await?.read(&params.target.query_or_body()?, "content", argument).await
}

#[derive(Deserialize, JsonSchema)]
struct ExtractText {
    /// Only echoed, for the caller's own use.
    query: Option<String>,
    #[serde(flatten)]
    extract: Extract,
}

async fn extract_text(call: Call, params: ExtractText) -> Result<Extracted> {
    Ok(Extracted { query: params.query, ..extract(&call, params.extract, false).await? })
}

#[derive(Serialize, JsonSchema)]
struct Markdown {
    markdown: String,
    #[serde(flatten)]
    source: Source,
}

async fn extract_markdown(call: Call, params: Extract) -> Result<Markdown> {
    let Extracted { text, source, .. } = extract(&call, params, true).await?;
    Ok(Markdown { markdown: text, source })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Find {
    /// Matched in any letter case.
    #[schemars(length(min = 1))]
    text: String,
    /// Read `text` as a JavaScript regular expression, which minds the case.
    #[serde(default)]
    regex: bool,
    #[schemars(range(max = 2000), extend("default" = 80))]
    context_chars: Option<usize>,
    #[schemars(range(max = 1000), extend("default" = 20))]
    max_matches: Option<usize>,
    #[serde(flatten)]
    target: Target,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Match {
    /// Its offset in the text of `extract_structured_data`.
    index: usize,
    line: usize,
    r#match: String,
    before: String,
    after: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Found {
    match_count: usize,
    returned: usize,
    truncated: bool,
    matches: Vec<Match>,
    text_length: usize,
}

async fn find_text(call: Call, Find { text, regex, context_chars, max_matches, target }: Find) -> Result<Found> {
    let search = json!({"text": text, "regex": regex, "contextChars": context_chars.unwrap_or(80), "maxMatches": max_matches.unwrap_or(20)});
    call.dom().await?.read(&target.query_or_body()?, "searchText", search).await
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Table {
    index: usize,
    selector: String,
    rows: usize,
    cols: usize,
    text_length: usize,
    image_count: usize,
    preview: String,
    id: Option<String>,
    class_name: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Tables {
    count: usize,
    tables: Vec<Table>,
    /// There are more than 500.
    truncated: bool,
    url: String,
    title: String,
}

async fn list_tables(call: Call, target: Target) -> Result<Tables> {
    call.dom().await?.read(&target.query_or_body()?, "tables", Value::Null).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FormScope {
    #[serde(flatten)]
    target: Target,
    #[serde(default)]
    include_hidden: bool,
    /// The most fields to list.
    #[schemars(range(max = 10_000), extend("default" = 200))]
    max: Option<usize>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct FieldError {
    label: String,
    id: Option<String>,
    error: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FormState {
    count: usize,
    /// Before `max`.
    total: usize,
    /// Each with `index`, `label`, `id`, `name`, `type`, `value`, `selectedOptions`, `checked`, `disabled`, `readOnly`,
    /// `required`, `visible`, `invalid`, `validationMessage`, `error` and `placeholder`.
    fields: Vec<Map<String, Value>>,
    error_count: usize,
    errors: Vec<FieldError>,
    truncated: bool,
    url: String,
}

async fn form_state(call: Call, FormScope { target, include_hidden, max }: FormScope) -> Result<FormState> {
    let argument = json!({"includeHidden": include_hidden, "max": max.unwrap_or(200)});
    call.dom().await?.read(&target.query_or_body()?, "formState", argument).await
}
