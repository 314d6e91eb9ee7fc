//! A task's tabs.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    navigation::{How, destination, go},
    target::read,
};
use crate::{
    error::{Code, Effect, Result},
    page::WaitUntil,
    protocol::{Call, Command, Group, Nothing, Tag},
    tasks::{TabInfo, Task, TaskTab},
    url_match::UrlPattern,
};

pub fn group() -> Group {
    let second = || json!({"pageIndex": 1});
    let commands = vec![
        Command::new("get_tabs", "Lists the task's tabs.", get_tabs).default_tool("get_tabs", &[]),
        Command::new("new_tab", "Opens a tab, waits for it to load, and makes it current.", new_tab)
            .tag(Tag::OpensPage)
            .example(json!({"url": "https://example.com"}))
            .acts()
            .own_timeout(|_, _| Some(crate::page::NAVIGATION_TIMEOUT)),
        Command::new("switch_tab", "Makes a tab current, and raises it.", switch_tab)
            .default_tool("switch_tab", &["pageIndex", "tabId"])
            .check(check_one_tab)
            .tag(Tag::OpensPage)
            .example(second())
            .acts(),
        Command::new("switch_tab_by_url", "Switches to the first tab whose URL matches.", switch_by_url)
            .tag(Tag::OpensPage)
            .example(json!({"url": "/checkout"}))
            .acts(),
        Command::new("close_tab", "Closes a tab. If it was current, the first becomes so.", close_tab)
            .check(check_one_tab)
            .example(second())
            .acts(),
        Command::new("close_other_tabs", "Closes all tabs but the named one, or else the current one.", close_others)
            .check(check_at_most_one_tab)
            .acts(),
        Command::new(
            "bring_to_front",
            "Raises a tab, by default the current one, without making it current.",
            bring_to_front,
        )
        .check(check_at_most_one_tab)
        .acts(),
        Command::new("wait_for_new_tab", "Waits for a tab to open, and switches to it.", wait_for_new_tab).acts(),
    ];
    Group { name: "Tabs", commands }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Tabs {
    tabs: Vec<TabInfo>,
    /// When a page last opened a tab, in ms since 1970; 0 if none has.
    last_popup_at: i64,
}

async fn get_tabs(call: Call, _: Nothing) -> Result<Tabs> {
    let task = call.task()?;
    task.tab(None).await?;
    Ok(Tabs { tabs: task.describe_tabs().await?, last_popup_at: task.last_popup_at() })
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Chosen {
    page_index: usize,
    tab_id: String,
    url: String,
    title: String,
}

async fn chosen(task: &Task, tab: &TaskTab) -> Result<Chosen> {
    let description = tab.page.describe().await?;
    let (page_index, _) =
        task.locate(&tab.page.tab.window).ok_or_else(|| Code::ActionFailed.error("the tab was closed"))?;
    Ok(Chosen { page_index, tab_id: tab.id(), url: description.url, title: description.title })
}

#[derive(Deserialize, JsonSchema)]
struct NewTab {
    /// Blank when omitted. If it cannot be loaded, the tab is closed again.
    url: Option<String>,
}

async fn new_tab(call: Call, params: NewTab) -> Result<Chosen> {
    let task = call.task()?;
    let url = params.url.filter(|url| !url.trim().is_empty());
    let to = url.map(|url| destination(&task.config, &url)).transpose()?;
    let (_, earlier) = task.tab(None).await?;
    let tab = task.open_tab().await?;
    if let Some(to) = to
        && let Err(error) = go(call, to, How { wait_until: WaitUntil::Load, ..How::default() }).await
    {
        task.close_tabs(&[tab]).await?;
        task.make_current(&earlier);
        return Err(error);
    }
    chosen(&task, &tab).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct WhichTab {
    /// The tab's place, counted from 0 as in `get_tabs`. It shifts when an earlier tab closes.
    page_index: Option<i64>,
    /// The tab's lasting id, in place of `pageIndex`.
    tab_id: Option<String>,
}

impl WhichTab {
    /// The current tab, if none is named.
    async fn find(&self, task: &Arc<Task>) -> Result<TaskTab> {
        match &self.tab_id {
            Some(id) => task.tab_by_id(id).await,
            None => Ok(task.tab(self.page_index).await?.1),
        }
    }
}

fn check_at_most_one_tab(params: &Value) -> Result<()> {
    match read(params)? {
        WhichTab { page_index: Some(_), tab_id: Some(_) } => {
            Err(Code::InvalidParams.error("give `pageIndex` or `tabId`, not both"))
        }
        _ => Ok(()),
    }
}

fn check_one_tab(params: &Value) -> Result<()> {
    match read(params)? {
        WhichTab { page_index: None, tab_id: None } => {
            Err(Code::InvalidParams.error("`pageIndex` or `tabId` is required"))
        }
        _ => check_at_most_one_tab(params),
    }
}

async fn switch_tab(call: Call, params: WhichTab) -> Result<Chosen> {
    let task = call.task()?;
    let tab = params.find(&task).await?;
    task.switch_to(&tab).await?;
    chosen(&task, &tab).await
}

#[derive(Deserialize, JsonSchema)]
struct ByUrl {
    /// Part of the URL, or a pattern for its start in which `*` is any text.
    #[schemars(length(min = 1))]
    url: String,
}

async fn switch_by_url(call: Call, params: ByUrl) -> Result<Chosen> {
    let (pattern, tabs) = (UrlPattern::loose(&params.url)?, call.task()?.describe_tabs().await?);
    let Some(tab) = tabs.iter().find(|tab| pattern.matches(&tab.url)) else {
        return Err(Code::ActionFailed
            .error(format!("no tab's URL matches {:?}", params.url))
            .with("tabs", tabs)
            .with_effect(Effect::NotRun));
    };
    switch_tab(call, WhichTab { page_index: None, tab_id: Some(tab.tab_id.clone()) }).await
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TabsClosed {
    closed: usize,
    remaining: usize,
    /// The current tab now.
    page_index: usize,
    tab_id: String,
    url: String,
}

async fn close(task: &Arc<Task>, closing: &[TaskTab]) -> Result<TabsClosed> {
    task.close_tabs(closing).await?;
    let (tabs, page_index) = (task.tabs_as_last_seen(), task.current_index());
    let (tab_id, url) = tabs.get(page_index).map(|tab| (tab.tab_id.clone(), tab.url.clone())).unwrap_or_default();
    Ok(TabsClosed { closed: closing.len(), remaining: tabs.len(), page_index, tab_id, url })
}

async fn close_tab(call: Call, params: WhichTab) -> Result<TabsClosed> {
    let task = call.task()?;
    let tab = params.find(&task).await?;
    close(&task, &[tab]).await
}

async fn close_others(call: Call, params: WhichTab) -> Result<TabsClosed> {
    let task = call.task()?;
    let kept = params.find(&task).await?;
    task.switch_to(&kept).await?;
    let others: Vec<_> = task.tabs().into_iter().filter(|tab| tab.serial != kept.serial).collect();
    close(&task, &others).await
}

async fn bring_to_front(call: Call, params: WhichTab) -> Result<Chosen> {
    let task = call.task()?;
    let tab = params.find(&task).await?;
    task.raise(&tab).await?;
    chosen(&task, &tab).await
}

#[derive(Deserialize, JsonSchema)]
struct AwaitTab {
    /// Wait for more tabs than this. When omitted, a popup that no command has turned to yet counts as new.
    baseline: Option<usize>,
    #[serde(flatten)]
    timeout: super::timeout::WaitTimeout,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct NewTabOpened {
    baseline: usize,
    waited_ms: u64,
    new_tab_opened: bool,
    new_tab: TabInfo,
}

async fn wait_for_new_tab(call: Call, params: AwaitTab) -> Result<NewTabOpened> {
    let (task, began, limit): (_, _, Duration) = (call.task()?, Instant::now(), params.timeout.duration()?);
    task.current_tabs().await?;
    let unvisited = task.unvisited_popup().and_then(|tab| task.locate(&tab.page.tab.window)).map(|(index, _)| index);
    let baseline = params.baseline.or(unvisited).unwrap_or(task.tabs().len());
    let arrival = async {
        let tab = task.more_tabs_than(baseline).await?;
        let page = task.switch_to(&tab).await?;
        page.await_first_document().await?;
        page.await_load(WaitUntil::DomContentLoaded).await?;
        chosen(&task, &tab).await
    };
    let late = || Code::ActionTimeout.error(format!("no new tab opened and loaded within {} ms", limit.as_millis()));
    let Chosen { page_index: index, tab_id, url, title } =
        tokio::time::timeout(limit, arrival).await.map_err(|_| late())??;
    let new_tab = TabInfo { index, tab_id, url, title, current: true };
    Ok(NewTabOpened { baseline, waited_ms: began.elapsed().as_millis() as u64, new_tab_opened: true, new_tab })
}
