//! Puts files into a file input.

use std::{path::PathBuf, time::Duration};

use base64::{Engine as _, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    Frame, Library,
    dom::{Actionability, ClickMode, Dom, Query},
};
use crate::error::{Code, Context, Effect, Result};

const UPLOAD: Library = Library { name: "upload", source: include_str!("js/upload/upload.js") };

/// One message of this size does not hold up the browser's other tasks for long.
const PIECE: usize = 1 << 20;
/// For the click itself, on top of the waits before and after it.
const CLICK_ALLOWANCE: Duration = Duration::from_secs(10);

/// A file on the service's disk, under the name that the page is to see.
pub struct Upload {
    pub path: PathBuf,
    /// Where it is not to be guessed from the name.
    pub media_type: Option<String>,
}

impl Upload {
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

#[derive(Deserialize)]
struct State {
    multiple: bool,
    disabled: bool,
    connected: bool,
}

pub struct FileInput {
    pub frame: Frame,
    /// A durable selector for the input or its trigger.
    pub locator: String,
    state: State,
}

impl Dom {
    /// The input may be hidden, and the query may name its label or a wrapper.
    pub async fn file_input(&self, query: &Query, timeout: Duration) -> Result<FileInput> {
        let element = self.find(query, Actionability::PRESENT, timeout).await?;
        let state: Option<State> = element.frame().call(&UPLOAD, "choose", json!({"handle": element.handle})).await?;
        let message = format!("{query} is not a file input; for a button that opens the file chooser, use `trigger`");
        let state = state.ok_or_else(|| Code::ElementNotEditable.error(message))?;
        Ok(FileInput { frame: element.frame(), locator: element.locator, state })
    }

    /// Clicks, and takes the input whose chooser that would have opened.
    pub async fn file_input_behind(&self, trigger: &Query, timeout: Duration) -> Result<FileInput> {
        let element = self.find(trigger, Actionability::CLICKABLE, timeout).await?;
        let frame = element.frame();
        frame
            .call::<()>(&UPLOAD, "arm", json!({"timeout": (2 * timeout + CLICK_ALLOWANCE).as_millis() as u64}))
            .await?;
        let taken = async {
            self.click(trigger, ClickMode::Native.into(), timeout).await?;
            let deadline = Instant::now() + timeout;
            loop {
                match frame.call(&UPLOAD, "taken", json!({"slice": 250})).await? {
                    Some(state) => return Ok(state),
                    None if Instant::now() < deadline => {}
                    None => {
                        let message = format!(
                            "{trigger} was clicked, but opened no file chooser within {} ms",
                            timeout.as_millis()
                        );
                        return Err(Code::ActionFailed.error(message).with_effect(Effect::Ran));
                    }
                }
            }
        };
        let state = taken.await;
        let _ = frame.call::<Value>(&UPLOAD, "disarm", Value::Null).await;
        Ok(FileInput { state: state?, frame, locator: element.locator })
    }
}

impl FileInput {
    /// Says whether the driver chose the files, as opposed to a script.
    pub async fn fill(&self, uploads: &[Upload], shares_disk: bool) -> Result<bool> {
        if self.state.disabled {
            return Err(Code::ElementDisabled.error("the file input is disabled"));
        } else if uploads.len() > 1 && !self.state.multiple {
            return Err(Code::InvalidArgument.error("this file input takes one file"));
        }
        let by_driver = shares_disk && self.state.connected && uploads.iter().all(|upload| upload.media_type.is_none());
        if by_driver { self.fill_by_driver(uploads).await } else { self.fill_by_script(uploads).await }
            .map(|()| by_driver)
    }

    async fn fill_by_driver(&self, uploads: &[Upload]) -> Result<()> {
        let input = self.frame.node(&UPLOAD, "emptied", Value::Null).await?;
        let input = input.ok_or_else(|| Code::StaleElement.error("the file input has left the page"))?;
        let (page, paths): (_, Vec<_>) = (&self.frame.page, uploads.iter().map(|upload| upload.path.clone()).collect());
        page.while_alive(page.wire().set_files(&self.frame.id, &input, &paths)).await
    }

    async fn fill_by_script(&self, uploads: &[Upload]) -> Result<()> {
        let mut files = Vec::new();
        for (file, upload) in uploads.iter().enumerate() {
            let bytes = tokio::fs::read(&upload.path).await.context(Code::ActionFailed, "reading the file")?;
            for (index, piece) in bytes.chunks(PIECE).chain(bytes.is_empty().then_some(&[][..])).enumerate() {
                let piece = json!({"file": file, "first": index == 0, "base64": BASE64_STANDARD.encode(piece)});
                self.frame.call::<()>(&UPLOAD, "receive", piece).await?;
            }
            let guessed = mime_guess::from_path(&upload.path).first_raw();
            files.push(
                json!({"name": upload.name(), "type": upload.media_type.as_deref().or(guessed).unwrap_or_default()}),
            );
        }
        match self.frame.call::<()>(&UPLOAD, "deliver", files.into()).await {
            // The page's `change` handler may submit its form.
            Err(error) if error.code == Code::PageNavigating => Ok(()),
            outcome => outcome,
        }
    }
}
