//! Files that come out of a page: downloads and PDFs.

use base64::{Engine as _, prelude::BASE64_STANDARD};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::{Instant, timeout_at};

use super::timeout::WaitTimeout;
use crate::{
    backend::{PaperSize, PrintOptions},
    error::{Code, Result},
    protocol::{Call, Command, Group, Nothing},
    tasks::{
        Ability,
        downloads::{DownloadState, Transfer},
        files,
        storage::Delivered,
    },
};

pub fn group() -> Group {
    let commands = vec![
        Command::new(
            "upload_file",
            "Puts files into a file input, hidden or not, or the one that a button opens.",
            super::upload::upload,
        )
        .example(json!({"selector": "input[type=file]", "filename": "note.txt", "contentBase64": "aGk="}))
        .acts(),
        Command::new("list_downloads", "Lists the task's downloads, oldest first.", list_downloads),
        Command::new("get_download", "Waits for a download to end, and gives the file.", get_download)
            .example(json!({"filename": "report.csv"})),
        Command::new("pdf", "Prints the current page to a PDF.", pdf)
            .example(json!({"path": "invoice.pdf", "paper": "a4"})),
    ];
    Group { name: "Files", commands }
}

#[derive(Serialize, JsonSchema)]
struct Downloads {
    count: usize,
    downloads: Vec<Transfer>,
}

async fn list_downloads(call: Call, _: Nothing) -> Result<Downloads> {
    let downloads = call.task()?.downloads().await?;
    Ok(Downloads { count: downloads.len(), downloads })
}

#[derive(Deserialize, JsonSchema)]
struct GetDownload {
    /// The newest download with this name. The default is the one that the last action began.
    filename: Option<String>,
    /// From `list_downloads`.
    index: Option<u64>,
    /// Whether to put the bytes in the reply. The default is to do so for a file of up to 1 MiB.
    inline: Option<bool>,
    /// Also copy the file here, in the task's folder or beneath an `--allow-dir`.
    path: Option<String>,
    #[serde(flatten)]
    timeout: WaitTimeout,
}

#[derive(Serialize, JsonSchema)]
struct Downloaded {
    #[serde(flatten)]
    transfer: Transfer,
    base64: Option<String>,
}

async fn get_download(
    call: Call,
    GetDownload { filename, index, inline, path, timeout }: GetDownload,
) -> Result<Downloaded> {
    const INLINE_BY_DEFAULT: u64 = 1 << 20;
    let (task, timeout) = (call.task()?, timeout.duration()?);
    task.browser.require(Ability::DownloadedFiles)?;
    let copy = path.map(|path| task.files.resolve(&path)).transpose()?;
    let wanted = |transfer: &Transfer| {
        index.is_none_or(|index| index == transfer.index)
            && filename.as_ref().is_none_or(|name| name.trim() == transfer.filename)
    };
    let deadline = Instant::now() + timeout;
    let first = if index.is_some() { 0 } else { task.first_meant(wanted, filename.is_some(), timeout / 2).await? };
    let meant = |transfer: &Transfer| transfer.index >= first && wanted(transfer);
    let Ok(ended) = timeout_at(deadline, task.await_download(meant)).await else {
        let (downloads, within) = (task.downloads().await?, format!("within {} ms", timeout.as_millis()));
        let message = match downloads.iter().rfind(|transfer| wanted(transfer)) {
            Some(newest) if meant(newest) => format!("the download did not end {within}"),
            Some(Transfer { filename, index, .. }) => {
                format!("the last action began no download {within}; for the earlier {filename}, give `index:{index}`")
            }
            None => format!("no such download began {within}"),
        };
        return Err(Code::ActionTimeout.error(message).with("downloads", downloads));
    };
    let mut transfer = ended?;
    task.note_fetched(transfer.index);
    let Some(file) = transfer.path.clone().filter(|_| transfer.state == DownloadState::Complete) else {
        let failed = Code::ActionFailed.error(format!("the download of {} failed or was cancelled", transfer.filename));
        return Err(transfer.refusal.unwrap_or(failed));
    };
    let mut base64 = None;
    if inline.unwrap_or(copy.is_none() && transfer.size <= Some(INLINE_BY_DEFAULT)) {
        base64 = Some(BASE64_STANDARD.encode(files::read_bounded(&task.config, &file).await?));
    }
    if let Some(copy) = copy.filter(|copy| *copy != file) {
        task.files.copy(&file, &copy, transfer.size.unwrap_or_default()).await?;
        (transfer.url, transfer.path) = (task.files.served_at(&copy), Some(copy));
    }
    Ok(Downloaded { transfer, base64 })
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Paper {
    #[default]
    Letter,
    Legal,
    A3,
    A4,
    A5,
}

impl Paper {
    fn centimetres(self) -> (f64, f64) {
        match self {
            Self::Letter => (21.59, 27.94),
            Self::Legal => (21.59, 35.56),
            Self::A3 => (29.7, 42.0),
            Self::A4 => (21.0, 29.7),
            Self::A5 => (14.8, 21.0),
        }
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Print {
    /// The file to write, in the task's folder or beneath an `--allow-dir`.
    path: Option<String>,
    /// Return the PDF as `base64`, and write a file only if `path` is given.
    inline: bool,
    /// `letter` by default.
    paper: Option<Paper>,
    landscape: bool,
    /// Print background colours and images.
    background: bool,
    #[schemars(range(min = 0.1, max = 2))]
    scale: Option<f64>,
}

async fn pdf(call: Call, params: Print) -> Result<Delivered> {
    let (task, page) = (call.task()?, call.page().await?);
    let (width, height) = params.paper.unwrap_or_default().centimetres();
    let options = PrintOptions {
        page: PaperSize { width, height },
        background: params.background,
        scale: params.scale.unwrap_or(1.0),
        orientation: if params.landscape { "landscape" } else { "portrait" },
    };
    let bytes = page.pdf(options).await?;
    task.files.deliver(&bytes, params.path.as_deref(), params.inline, "page.pdf").await
}
