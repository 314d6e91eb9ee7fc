//! Taking the current tab somewhere, and asking where it is.

use std::{sync::Arc, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    backend::Destination,
    config::{Config, Origin},
    error::{Code, Effect, Error, Result},
    page::{Arrival, NAVIGATION_TIMEOUT, Page, WaitUntil},
    protocol::{Call, Command, Group, Nothing, Tag},
    tasks::journal::DialogRecord,
    typed_url,
};

pub fn group() -> Group {
    let open = |name, summary| {
        Command::new(name, summary, navigate).example(json!({"url": "https://example.com"})).acts().tag(Tag::OpensPage)
    };
    let travel = |name, summary, to: Destination| {
        Command::new(name, summary, move |call, how| go(call, to.clone(), how)).acts().tag(Tag::OpensPage)
    };
    let commands = vec![
        open("navigate", "Opens a URL in the current tab. A page with an HTTP error status is a success.")
            .default_tool("navigate", &["url"]),
        open("go_to_url", "").alias_of("navigate"),
        travel("go_back", "Goes back one history entry; having none is an error.", Destination::Back)
            .default_tool("go_back", &[]),
        travel("go_forward", "Goes forward one history entry; having none is an error.", Destination::Forward),
        travel("reload", "Loads the current page again.", Destination::Reload),
        Command::new("get_url", "Gives the current tab's URL.", get_url).result_field("url"),
        Command::new("get_title", "Gives the current tab's title.", get_title).result_field("title"),
    ];
    Group { name: "Navigation", commands }
}

fn check_domain(config: &Config, url: &str) -> Result<()> {
    match Origin::of(url).filter(|_| !config.browsers.network.allows(url)) {
        Some(origin) => Err(Code::UrlBlocked.error(format!("{origin} is not on the operator's --allow-domain list"))),
        None => Ok(()),
    }
}

/// To the browser a forbidden host is one that cannot be reached, so a redirect to one first looks like a network error.
pub async fn explain(config: &Config, page: &Arc<Page>, error: Error) -> Error {
    let reached = if error.code == Code::NetworkError { page.describe().await.ok() } else { None };
    let blocked = reached.and_then(|reached| check_domain(config, &reached.url).err());
    blocked.map_or(error, |blocked| blocked.with_effect(Effect::Ran))
}

/// Completes a URL as people type it, and refuses those that commands may not open.
pub fn destination(config: &Config, typed: &str) -> Result<Destination> {
    let url = typed_url::complete(typed)?;
    check_domain(config, url.as_str())?;
    let advice = match url.scheme() {
        "http" | "https" | "data" => return Ok(Destination::Url(url.into())),
        "about" if url.path() == "blank" => return Ok(Destination::Url(url.into())),
        "file" if config.allow_file_urls => return Ok(Destination::Url(url.into())),
        "file" => "the operator can allow them with --allow-file-urls",
        _ => "use http, https, data or about:blank",
    };
    Err(Code::UrlBlocked.error(format!("{}: URLs like this are not opened; {advice}", url.scheme())))
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct How {
    /// How far the page must have loaded. `networkidle` is `load` and then 500 ms without requests.
    pub wait_until: WaitUntil,
    #[schemars(range(min = 1, max = 120_000))]
    pub timeout_ms: u64,
}

impl Default for How {
    fn default() -> Self {
        Self { wait_until: WaitUntil::default(), timeout_ms: NAVIGATION_TIMEOUT.as_millis() as u64 }
    }
}

#[derive(Deserialize, JsonSchema)]
struct Navigate {
    /// Without a scheme it gets `http` for loopback, else `https`.
    #[schemars(length(min = 1))]
    url: String,
    #[serde(flatten)]
    how: How,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Navigated {
    #[serde(flatten)]
    pub arrival: Arrival,
    wait_until: WaitUntil,
    /// Native dialogs that were answered on the way.
    dialogs: Option<Vec<DialogRecord>>,
}

async fn navigate(call: Call, params: Navigate) -> Result<Navigated> {
    let to = destination(&call.service.config, &params.url)?;
    go(call, to, params.how).await
}

pub async fn go(call: Call, to: Destination, how: How) -> Result<Navigated> {
    let (task, page) = (call.task()?, call.page().await?);
    let to = task.take_login(to).await?;
    let earlier_dialogs = task.journal.lock().dialogs.count();
    if let Destination::Url(url) = &to {
        task.share_position(url).await?;
    }
    let aborted = || task.monitor().map_or(0, |monitor| monitor.aborted_documents());
    let aborted_earlier = aborted();
    let arrival = match page.navigate(&to, how.wait_until, Duration::from_millis(how.timeout_ms)).await {
        // Firefox shows no error page for a request that a route has aborted.
        Ok(Arrival { note: Some(_), download: None, .. }) if aborted() != aborted_earlier => {
            let error = Code::NetworkError.error("the page could not be loaded: one of the task's routes aborted it");
            return Err(error.with("netError", "ERR_FAILED").with_effect(Effect::Ran));
        }
        Ok(arrival) => arrival,
        Err(error) => return Err(explain(&task.config, &page, error).await),
    };
    if arrival.status == 401 {
        page.notice_dialogs().await?;
    }
    let dialogs: Vec<_> = task.journal.lock().dialogs.since(earlier_dialogs).cloned().collect();
    Ok(Navigated { arrival, wait_until: how.wait_until, dialogs: (!dialogs.is_empty()).then_some(dialogs) })
}

#[derive(Serialize, JsonSchema)]
struct PageUrl {
    url: String,
}

async fn get_url(call: Call, _: Nothing) -> Result<PageUrl> {
    Ok(PageUrl { url: call.page().await?.describe().await?.url })
}

#[derive(Serialize, JsonSchema)]
struct Title {
    title: String,
}

async fn get_title(call: Call, _: Nothing) -> Result<Title> {
    Ok(Title { title: call.page().await?.describe().await?.title })
}
