//! Puts files into a file input.

use std::{path::PathBuf, time::Duration};

use base64::{Engine as _, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Action, Aim, ClickMode, Settle};
use crate::{
    error::{Code, Context, Result},
    page::{
        Frame,
        dom::{Actionability, Query, Request},
        libraries::UPLOAD,
    },
    poll::Poll,
};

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
struct InputState {
    multiple: bool,
    disabled: bool,
    connected: bool,
}

pub struct FileInput {
    pub frame: Frame,
    /// A durable selector for the input or its trigger.
    pub locator: String,
    state: InputState,
}

impl Action {
    /// The input may be hidden, and the query may name its label, a wrapper, or a button that opens its chooser.
    pub async fn file_input(&mut self, query: &Query) -> Result<FileInput> {
        let request = Request { operation: Some("mayOpenChooser"), ..Request::ready(Actionability::PRESENT) };
        let mut element = self.inspect(query, &request).await?;
        let state: Option<InputState> =
            element.frame().call(&UPLOAD, "choose", json!({"handle": element.handle})).await?;
        match state {
            Some(state) => Ok(FileInput { frame: element.frame(), locator: element.locator, state }),
            None if element.take_value()? => self.divert_chooser(query).await?.ok_or_else(|| {
                Code::ElementNotEditable.error(format!("{query} is not a file input; it {}", self.no_chooser()))
            }),
            None => {
                let message = format!("{query} is neither a file input nor a button; `trigger` clicks any element");
                Err(Code::ElementNotEditable.error(message))
            }
        }
    }

    pub async fn file_input_behind(&mut self, trigger: &Query) -> Result<FileInput> {
        self.divert_chooser(trigger)
            .await?
            .ok_or_else(|| Code::ActionFailed.error(format!("{trigger} {}", self.no_chooser())))
    }

    fn no_chooser(&self) -> String {
        format!("was clicked, but opened no file chooser within {} ms", self.target_timeout.as_millis())
    }

    /// Clicks, and takes the input whose chooser that would have opened.
    async fn divert_chooser(&mut self, trigger: &Query) -> Result<Option<FileInput>> {
        let element = self.inspect(trigger, &Request::ready(Actionability::CLICKABLE)).await?;
        let (frame, lifetime) = (element.frame(), 2 * self.target_timeout + CLICK_ALLOWANCE);
        frame.call::<()>(&UPLOAD, "arm", json!({"timeout": lifetime.as_millis() as u64})).await?;
        let state = self.open_chooser(trigger, &frame).await;
        let _ = frame.call::<Value>(&UPLOAD, "disarm", Value::Null).await;
        Ok(state?.map(|state| FileInput { state, frame, locator: element.locator }))
    }

    async fn open_chooser(&mut self, trigger: &Query, frame: &Frame) -> Result<Option<InputState>> {
        self.click(trigger, ClickMode::Native.into(), Settle::Skip).await?;
        let mut poll = Poll::new(self.target_timeout);
        while poll.is_due().await {
            if let Some(state) = frame.call(&UPLOAD, "taken", json!({"slice": 250})).await? {
                return Ok(Some(state));
            }
        }
        Ok(None)
    }

    /// Says whether the driver chose the files, as opposed to a script.
    pub async fn upload(&mut self, input: &FileInput, uploads: &[Upload]) -> Result<bool> {
        if input.state.disabled {
            return Err(Code::ElementDisabled.error("the file input is disabled"));
        } else if uploads.len() > 1 && !input.state.multiple {
            return Err(Code::InvalidArgument.error("this file input takes one file"));
        }
        self.begin(Aim::Frame(input.frame.clone())).await?;
        let shares_disk = self.page().tab.backend.description.downloads.is_some();
        let by_driver =
            shares_disk && input.state.connected && uploads.iter().all(|upload| upload.media_type.is_none());
        match by_driver {
            true => self.dom.progress.attempt(input.fill_by_driver(uploads)).await?,
            false => self.dom.progress.attempt(input.fill_by_script(uploads)).await?,
        }
        Ok(by_driver)
    }
}

impl FileInput {
    async fn fill_by_driver(&self, uploads: &[Upload]) -> Result<()> {
        let input = self.frame.node(&UPLOAD, "emptied", Value::Null).await?;
        let input = input.ok_or_else(|| Code::StaleElement.error("the file input has left the page"))?;
        let paths: Vec<_> = uploads.iter().map(|upload| upload.path.clone()).collect();
        self.frame.page.tab.set_files(&self.frame.id, &input, &paths).await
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
