//! `browser_action`: one command for models that work from pictures. Each action answers with the finished page.

mod request;
pub mod xml;

use std::{path::PathBuf, sync::Arc};

use parking_lot::Mutex;
use request::{Given, Operation, Params, Verb};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    action::{PopupOptions, Receipt},
    capture,
    navigation::destination,
    start::BrowserInfo,
};
use crate::{
    error::{Code, Result},
    page::{
        Encoding, Format, NAVIGATION_TIMEOUT, WaitUntil,
        action::{Action, Aim, Click, ClickMode, Scrolled},
        keys,
    },
    protocol::{Call, Command, Group, Queue, Tag},
    tasks::{Feature, LAUNCH_TIMEOUT, Losses, Task, TaskSpec},
};

pub fn group() -> Group {
    fn launches(params: &Value) -> bool {
        Params::read(params).is_ok_and(|params| params.action == Some(Verb::Launch))
    }
    let command =
        Command::new("browser_action", "Acts as a person does, and answers with a picture of the finished page.", run)
            .tag(Tag::TakesText)
            .tag(Tag::TakesAction)
            .example(json!({"action": "click", "coordinate": "450,300"}))
            .acts()
            .check(|params| Params::read(params)?.operation().map(drop))
            .queue(|params| if launches(params) { Queue::NewTask } else { Queue::Task })
            .own_timeout(|_, params| launches(params).then_some(LAUNCH_TIMEOUT + NAVIGATION_TIMEOUT));
    Group { name: "Browser actions", commands: vec![command] }
}

/// What carries over from one action to the next.
#[derive(Default)]
struct Memory {
    encoding: Mutex<Encoding>,
    /// The console's counts at the previous action: lines kept, and lines logged.
    reported: Mutex<(u64, u64)>,
}

impl Feature for Memory {}

/// Empty after `close`.
#[derive(Default, Serialize, JsonSchema)]
struct Reply {
    #[serde(flatten)]
    losses: Losses,
    #[serde(flatten)]
    seen: Option<Seen>,
    /// After `launch`.
    browser: Option<BrowserInfo>,
    /// After `launch`: the page's HTTP status.
    status: Option<u16>,
    /// After scrolling.
    scrolled: Option<Scrolled>,
    /// After `screenshot` with a `path`: the file.
    path: Option<PathBuf>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Seen {
    /// The viewport, as a data URL. One image pixel is one coordinate unit.
    screenshot: String,
    /// The console since the previous action, one line each.
    logs: String,
    current_url: String,
    /// `"x,y"`, once the pointer has been used in this tab.
    current_mouse_position: Option<String>,
    viewport_width: u32,
    viewport_height: u32,
    #[serde(flatten)]
    receipt: Receipt,
}

async fn run(call: Call, Given(params): Given) -> Result<Reply> {
    let mut reply = Reply::default();
    let action = match params.operation()? {
        Operation::Launch(url) => return launch(&call, &params, url).await,
        Operation::Close => {
            if let Ok(task) = call.task() {
                reply.losses = call.service.close(&task, "a client closed it", false).await?.losses;
            }
            return call.id().map(|_| reply);
        }
        Operation::Pointer(coordinate, clicks) => {
            let at = coordinate.within(call.page().await?.viewport().size);
            let mut action = call.action(params.options).await?;
            // Settling begins with the input, and goes another way when a picture is to follow.
            action.picture = Some(Encoding::default());
            call.click_at(&mut action, at, Click { count: clicks.into(), ..ClickMode::Native.into() }).await?;
            action
        }
        Operation::Type => {
            let mut action = call.begin(Aim::Focus, params.options).await?;
            let focused = &action.focused;
            if !focused.editable {
                let message =
                    "nothing that takes text has the focus; click a field first, or use `press` for a single key";
                return Err(Code::ElementNotEditable.error(message).with("focused", focused));
            }
            // A tab may carry the rest of the text into a password field.
            let may_be_password = focused.password || params.text.text.as_ref().is_some_and(|text| text.contains('\t'));
            let text = params.text.resolve(&call, &mut action, may_be_password).await?;
            action.type_text(&text, None).await?;
            action
        }
        Operation::Press(chord) => {
            let mut action = call.begin(Aim::Focus, params.options).await?;
            if action.focused.password && chord.len() == 1 && !keys::is_reserved(chord[0]) {
                call.redact(params.text.text.as_deref().unwrap_or_default());
            }
            action.press(&chord, 1).await?;
            action
        }
        Operation::Scroll(direction) => {
            let page = call.page().await?;
            let action = call.begin(page.pointer().map_or(Aim::Frame(page.top()), Aim::Point), params.options).await?;
            let distance = direction * f64::from(page.viewport().size.height);
            reply.scrolled = Some(action.scroll(page.pointer(), distance).await?);
            action
        }
        Operation::Resize(size) => capture::resize(&call, size, params.options).await?,
        Operation::Screenshot(path) => {
            let task = call.task()?;
            reply.path = path.map(|path| task.files.resolve(path)).transpose()?;
            call.begin(Aim::Focus, params.options).await?
        }
    };
    let task = call.task()?;
    let encoding = params.coding.encoding(*task.feature::<Memory>().encoding.lock());
    let seen = see(&call, action, encoding).await?;
    if let Some(path) = &reply.path {
        let format = Format::of_path(&path.to_string_lossy()).unwrap_or(Format::Png);
        match seen.receipt.picture.as_ref().filter(|picture| picture.format == format) {
            Some(picture) => task.files.store(path, &picture.bytes).await?,
            None => {
                let picture = task.page().await?.screenshot(None, Encoding { format, ..encoding }).await?;
                task.files.store(path, &picture.bytes).await?
            }
        }
    }
    Ok(Reply { seen: Some(seen), ..reply })
}

async fn launch(call: &Call, params: &Params, url: &str) -> Result<Reply> {
    let config = &call.service.config;
    let to = destination(config, url)?;
    let spec = TaskSpec { launched: true, ..params.start().spec(config)? };
    let starting = call.service.start(call.id()?, spec).await?;
    let encoding = params.coding.encoding(Encoding::default());
    *starting.task.feature::<Memory>().encoding.lock() = encoding;
    let page = starting.task.page().await?;
    let mut action = call.action(params.options).await?;
    action.begin_load(&page).await?;
    let arrival = page.navigate(&to, WaitUntil::DomContentLoaded, NAVIGATION_TIMEOUT).await?;
    let seen = see(call, action, encoding).await?;
    let browser = BrowserInfo::of(&starting.keep().browser);
    Ok(Reply { seen: Some(seen), browser: Some(browser), status: Some(arrival.status), ..Reply::default() })
}

async fn see(call: &Call, mut action: Action, encoding: Encoding) -> Result<Seen> {
    let task = call.task()?;
    action.picture = Some(encoding);
    let receipt = call.finish(action, Some(PopupOptions::default())).await?;
    let picture =
        receipt.picture.as_ref().ok_or_else(|| Code::CaptureFailed.error("the tab closed before its picture"))?;
    Ok(Seen {
        screenshot: picture.data_url(),
        logs: new_logs(&task),
        current_url: receipt.url_after.clone(),
        current_mouse_position: task.page().await?.pointer().map(|at| format!("{},{}", at.x, at.y)),
        viewport_width: picture.width,
        viewport_height: picture.height,
        receipt,
    })
}

fn new_logs(task: &Arc<Task>) -> String {
    let (memory, journal) = (task.feature::<Memory>(), task.journal.lock());
    let (kept, logged) =
        std::mem::replace(&mut *memory.reported.lock(), (journal.console.count(), journal.lines_logged));
    let lines = journal.console.since(kept).map(|line| match line.level.as_str() {
        "log" => line.text.clone(),
        "pageerror" => format!("[Page Error] {}", line.text),
        level => format!("[{level}] {}", line.text),
    });
    let mut lines: Vec<_> = lines.collect();
    let cut = journal.lines_logged - logged.max(journal.lines_cleared) - lines.len() as u64;
    if cut > 0 {
        lines.insert(0, format!("[{cut} earlier lines were cut]"));
    }
    lines.join("\n")
}
