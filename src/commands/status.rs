//! What the service has and can do. These commands never wait, and never ask a browser.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::start::BrowserInfo;
use crate::{
    config::{Limits, Recording, Size, WireChoice},
    error::Result,
    protocol::{Call, Command, Group, Nothing, Tag},
    tasks::{Launching, TaskId},
};

pub fn group() -> Group {
    let commands = vec![
        Command::new("list_tasks", "Lists the tasks and the browsers.", list_tasks).tag(Tag::Interrupts).immediate(),
        Command::new("get_config", "Gives the service's settings, and with a task's id its browser.", get_config)
            .immediate(),
        Command::new("list_methods", "Lists the commands.", list_methods).example(json!({"filter": "tab"})).immediate(),
    ];
    Group { name: "Status", commands }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TaskSummary {
    id: TaskId,
    /// The current tab's URL and title as last seen.
    url: Option<String>,
    title: Option<String>,
    tab_count: usize,
    /// The method of the running command.
    running: Option<String>,
    /// Commands running or waiting.
    inflight: usize,
    /// Whether a connection has taken control.
    controlled: bool,
    /// Why the task's browser is gone.
    page_error: Option<String>,
    browser: BrowserInfo,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct BrowserStatus {
    #[serde(flatten)]
    browser: BrowserInfo,
    tasks: usize,
    /// Pages that closed tasks have left open.
    retained_pages: usize,
}

#[derive(Serialize, JsonSchema)]
struct Tasks {
    count: usize,
    tasks: Vec<TaskSummary>,
    browsers: Vec<BrowserStatus>,
    /// Present while a browser launches.
    launching: Option<Launching>,
}

async fn list_tasks(call: Call, _: Nothing) -> Result<Tasks> {
    let service = &call.service;
    let tasks = service.tasks().into_iter().map(|task| {
        let (tabs, (running, inflight)) = (task.tabs_as_last_seen(), service.queues.load(&task.id));
        let tab_count = tabs.len();
        let (url, title) = tabs.into_iter().find(|tab| tab.current).map(|tab| (tab.url, tab.title)).unzip();
        let (page_error, browser) = (task.browser.death().map(|death| death.message), BrowserInfo::of(&task.browser));
        TaskSummary {
            id: task.id.clone(),
            url,
            title,
            tab_count,
            running,
            inflight,
            controlled: task.is_controlled(),
            page_error,
            browser,
        }
    });
    let browsers = service.pool.browsers().into_iter().map(|(browser, tasks)| BrowserStatus {
        browser: BrowserInfo::of(&browser),
        tasks,
        retained_pages: browser.retained_pages(),
    });
    let tasks: Vec<_> = tasks.collect();
    Ok(Tasks { count: tasks.len(), tasks, browsers: browsers.collect(), launching: service.pool.launching() })
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Settings {
    version: &'static str,
    data_dir: PathBuf,
    /// The browser for tasks that name none.
    configured_type: String,
    wire: WireChoice,
    viewport: Size,
    network_recording: Recording,
    /// Each `--driver`, as `BROWSER=ORIGIN`.
    drivers: Vec<String>,
    limits: Limits,
    tasks: usize,
    browser: Option<BrowserInfo>,
}

async fn get_config(call: Call, _: Nothing) -> Result<Settings> {
    let config = &call.service.config;
    let browsers = &config.browsers;
    Ok(Settings {
        version: env!("CARGO_PKG_VERSION"),
        data_dir: config.data_dir.clone(),
        configured_type: browsers.browser.to_string(),
        wire: browsers.wire,
        viewport: browsers.viewport,
        network_recording: browsers.network_recording,
        drivers: browsers
            .driver
            .iter()
            .map(|flag| format!("{}={}", flag.kind, flag.value.origin().ascii_serialization()))
            .collect(),
        limits: config.limits.clone(),
        tasks: call.service.tasks().len(),
        browser: call.task().ok().map(|task| BrowserInfo::of(&task.browser)),
    })
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct ListMethods {
    /// Only names that contain this.
    filter: Option<String>,
    /// Add each command's summary, example and JSON Schemas.
    details: bool,
}

#[derive(Serialize, JsonSchema)]
struct Methods {
    count: usize,
    /// The count without the filter.
    total: usize,
    methods: Vec<&'static str>,
    /// With `details`: `{method, group, summary, example, params, reply}` for each.
    schemas: Option<Vec<Value>>,
}

async fn list_methods(call: Call, ListMethods { filter, details }: ListMethods) -> Result<Methods> {
    let filter = filter.unwrap_or_default().trim().to_lowercase();
    let all = call.registry.groups.iter().flat_map(|group| group.commands.iter().map(|command| (group.name, command)));
    let chosen: Vec<_> = all.filter(|(_, command)| command.name.contains(&filter)).collect();
    let describe = |(group, command): &(&str, &Command)| {
        json!({
            "method": command.name, "group": group, "summary": command.summary, "example": command.example,
            "params": command.params_schema(), "reply": command.reply_schema(),
        })
    };
    Ok(Methods {
        count: chosen.len(),
        total: call.registry.commands().count(),
        methods: chosen.iter().map(|(_, command)| command.name).collect(),
        schemas: details.then(|| chosen.iter().map(describe).collect()),
    })
}
