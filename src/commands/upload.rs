//! `upload_file`: from a client's bytes, or a file that it may name, into a page's file input.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::{
    action::{ActionOptions, Receipt},
    traffic::{recording, responses},
};
use crate::{
    error::{Code, Context, Result},
    page::{action::Upload, dom::Target},
    protocol::Call,
    tasks::{Feature, Task, epoch_ms, files, uploads},
    url_match::UrlPattern,
};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Source {
    /// The file's bytes.
    content_base64: Option<String>,
    /// Or a file in the upload store, in the task's folder or beneath an `--allow-dir`.
    path: Option<String>,
    /// The name that the page sees; required with `contentBase64`.
    filename: Option<String>,
    /// The default follows from the name.
    content_type: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Params {
    #[serde(flatten)]
    target: Target,
    /// In place of the input or its button: a selector for anything whose click opens the file chooser.
    trigger: Option<String>,
    #[serde(flatten)]
    source: Source,
    /// Several files, for an input that takes several.
    files: Option<Vec<Source>>,
    /// Also wait for a response whose URL has this in it.
    response_url: Option<String>,
    /// How long to wait for the target, 5000 by default, and for that response, 20000.
    #[schemars(range(min = 1, max = 900_000))]
    timeout_ms: Option<u64>,
    #[serde(flatten)]
    options: ActionOptions,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Uploaded {
    /// Of the first file.
    filename: String,
    /// Of all files, in bytes.
    size: u64,
    files_length: usize,
    /// `native` if the driver chose the files; `js` if a script did, with untrusted events.
    mode: &'static str,
    locator: String,
    response: Option<responses::Answer>,
    #[serde(flatten)]
    receipt: Receipt,
}

/// A browser reads a file only when the page sends it, so each copy lasts as long as the task.
#[derive(Default)]
struct Copies(Mutex<Vec<TempDir>>);

#[async_trait]
impl Feature for Copies {
    async fn release(&self, _: &Arc<Task>) {
        self.0.lock().clear();
    }
}

impl Source {
    async fn stage(self, task: &Task) -> Result<(Upload, u64, TempDir)> {
        let refuse = |message: &str| Err(Code::InvalidParams.error(message));
        let (name, bytes) = match (self.content_base64, self.path, self.filename) {
            (Some(encoded), None, Some(name)) => (name, uploads::decode(&task.config, &encoded)?),
            (Some(_), None, None) => return refuse("`contentBase64` needs a `filename`"),
            (None, Some(path), name) => {
                (name.unwrap_or(path.clone()), files::read(&task.config, &task.id, &path).await?)
            }
            _ => return refuse("give the file as either `contentBase64` or `path`; the service fetches no URL"),
        };
        let folder = files::private_folder(&task.files.folder);
        let folder = folder
            .and_then(|folder| TempDir::with_prefix_in(".upload", folder))
            .context(Code::ActionFailed, "staging the file")?;
        let path = folder.path().join(files::safe_name(&name));
        task.files.store(&path, &bytes).await?;
        Ok((Upload { path, media_type: self.content_type }, bytes.len() as u64, folder))
    }
}

pub async fn upload(call: Call, params: Params) -> Result<Uploaded> {
    let Params { target, trigger, source, files, response_url, timeout_ms, options } = params;
    let (task, timeout) = (call.task()?, timeout_ms.map(Duration::from_millis));
    let refuse = |message: &str| Err(Code::InvalidParams.error(message));
    let sources = match files {
        Some(files) if files.is_empty() || source.path.is_some() || source.content_base64.is_some() => {
            return refuse("`files` takes the place of `path` and `contentBase64`, and cannot be empty");
        }
        Some(files) => files,
        None => vec![source],
    };
    if target.is_given() == trigger.is_some() {
        return refuse("name either the file input or its button, with `index` or `selector`, or a `trigger`");
    }
    let (mut uploads, mut size, mut copies) = (Vec::new(), 0, Vec::new());
    for source in sources {
        let (upload, bytes, copy) = source.stage(&task).await?;
        size += bytes;
        uploads.push(upload);
        copies.push(copy);
    }
    let awaited = response_url.as_deref().map(UrlPattern::loose).transpose()?;
    if awaited.is_some() {
        recording(&task).await?;
    }
    let mut action = call.action(options).await?;
    action.target_timeout = timeout.unwrap_or(action.target_timeout);
    let input = match trigger {
        Some(_) => action.file_input_behind(&Target { selector: trigger, ..target }.query()?).await?,
        None => action.file_input(&target.query()?).await?,
    };
    task.feature::<Copies>().0.lock().append(&mut copies);
    let began = epoch_ms();
    let native = action.upload(&input, &uploads).await?;
    let receipt = call.finish(action, None).await?;
    let mut response = None;
    if let Some(pattern) = awaited {
        let record = responses::next(&task, &pattern, began, timeout.unwrap_or(Duration::from_secs(20))).await;
        let record = record.map_err(|error| error.with("retryable", false))?;
        response = Some(responses::answer(&call, record, Default::default()).await?);
    }
    let (filename, mode) = (uploads[0].name(), if native { "native" } else { "js" });
    Ok(Uploaded { filename, size, files_length: uploads.len(), mode, locator: input.locator, response, receipt })
}
