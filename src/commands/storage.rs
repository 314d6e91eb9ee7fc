//! Cookies, local storage, and saved state.

use std::{collections::HashSet, path::PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use url::Host;

use crate::{
    backend::{Cookie, SameSite},
    config::Origin,
    error::{Code, Context, Effect, Result},
    page::Frame,
    page::STORAGE,
    protocol::{Call, Command, Group, Nothing, Tag},
    tasks::{
        Ability,
        state::{Omissions, SavedState, Store},
    },
    typed_url,
};

/// Reaching an origin's storage can take a page load.
const STATE_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(120);

pub fn group() -> Group {
    let commands = vec![
        Command::new("get_cookies", "Lists the task's cookies, or those that go to one URL.", get_cookies)
            .tag(Tag::GivesCredentials)
            .example(json!({"url": "https://example.com"})),
        Command::new("set_cookie", "Sets a cookie for a URL, a domain or the current page.", set_cookie)
            .credential("value", "COOKIE")
            .tag(Tag::ReplacesValue)
            .example(json!({"name": "theme", "value": "dark", "url": "https://example.com"}))
            .acts(),
        Command::new("clear_cookies", "Removes all cookies, also for the tasks that share them.", clear_cookies).acts(),
        Command::new("get_local_storage", "Reads one item of the page's local storage, or all.", get_item)
            .tag(Tag::GivesCredentials)
            .example(json!({"key": "theme"})),
        Command::new("set_local_storage", "Writes one item of the page's local storage, or removes it.", set_item)
            .example(json!({"key": "theme", "value": "dark"}))
            .acts(),
        Command::new("clear_local_storage", "Empties the local storage of the page's origin.", clear_items).acts(),
        Command::new(
            "save_state",
            "Gives cookies, web storage and IndexedDB as Playwright's `storageState`, for `start`.",
            save_state,
        )
        .tag(Tag::GivesCredentials)
        .example(json!({"path": "login.json"}))
        .own_timeout(|_, _| Some(STATE_TIMEOUT)),
    ];
    Group { name: "Cookies and storage", commands }
}

/// The origin that a client named, or else the current page's.
pub async fn origin_or_page(call: &Call, named: Option<&str>) -> Result<Origin> {
    if let Some(named) = named {
        return named.parse().map_err(|cause: String| Code::InvalidArgument.error(cause));
    }
    let missing = "the tab shows no web page, so name the site that this is for, or navigate there first";
    Origin::of(&call.page().await?.describe().await?.url).ok_or_else(|| Code::InvalidArgument.error(missing))
}

#[derive(Deserialize, JsonSchema)]
struct CookieFilter {
    url: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Cookies {
    count: usize,
    /// As in saved state, but with `sameSite` in upper case.
    #[schemars(with = "Vec<Cookie>")]
    cookies: Vec<Value>,
}

async fn get_cookies(call: Call, CookieFilter { url }: CookieFilter) -> Result<Cookies> {
    let url = url.as_deref().map(typed_url::complete).transpose()?;
    let task = call.task()?;
    if url.is_none() {
        task.browser.require(Ability::AllCookies)?;
    }
    let shown = |cookie: &Cookie| {
        let mut shown = json!(cookie);
        shown["sameSite"] = format!("{:?}", cookie.same_site).to_uppercase().into();
        shown
    };
    let all = task.cookies().await?;
    let cookies: Vec<_> =
        all.iter().filter(|cookie| url.as_ref().is_none_or(|url| cookie.goes_to(url))).map(shown).collect();
    Ok(Cookies { count: cookies.len(), cookies })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SetCookie {
    #[schemars(length(min = 1))]
    name: String,
    value: String,
    /// The site; the default is the current page's.
    url: Option<String>,
    /// In place of `url`. With a leading dot, subdomains get the cookie too.
    domain: Option<String>,
    /// `/` by default.
    path: Option<String>,
    /// Unix time in seconds. Without it the cookie lasts for the session; a past time removes the cookie.
    expires: Option<f64>,
    #[serde(default)]
    http_only: bool,
    /// By default, whether the site is https.
    secure: Option<bool>,
    same_site: Option<SameSite>,
}

async fn set_cookie(call: Call, params: SetCookie) -> Result<Nothing> {
    call.redact(&params.value);
    let refuse = |message: &str| Err(Code::InvalidArgument.error(message));
    let (domain, https) = match params.domain.as_deref().map(str::trim) {
        Some(domain) => {
            let host =
                Host::parse(domain.trim_start_matches('.')).context(Code::InvalidArgument, "reading `domain`")?;
            (format!("{}{host}", if domain.starts_with('.') { "." } else { "" }), false)
        }
        None => {
            let site = typed_url::complete(origin_or_page(&call, params.url.as_deref()).await?.as_str())?;
            (site.host_str().unwrap_or_default().to_owned(), site.scheme() == "https")
        }
    };
    let (secure, same_site) = (params.secure.unwrap_or(https), params.same_site.unwrap_or_default());
    let breaks_header = |text: &str| text.contains(|letter: char| letter == ';' || letter.is_control());
    if breaks_header(&params.name) || breaks_header(&params.value) || params.name.contains('=') {
        return refuse("a cookie cannot hold `;` or control characters, nor its name `=`");
    } else if same_site == SameSite::None && !secure {
        return refuse("browsers take `sameSite:\"None\"` only with `secure:true`");
    }
    let (path, expires) = (params.path.unwrap_or_else(|| "/".into()), params.expires.unwrap_or(-1.0));
    let SetCookie { name, value, http_only, .. } = params;
    let cookie = Cookie {
        name,
        value,
        domain,
        path,
        expires,
        http_only,
        secure,
        same_site,
        partition_key: None,
        cross_site_ancestor: None,
    };
    match call.task()?.set_cookies(&[cookie]).await?.is_empty() {
        true => Ok(Nothing {}),
        false => {
            refuse("the browser refused the cookie; check its size, path and domain, and that a `__` name is `secure`")
        }
    }
}

async fn clear_cookies(call: Call, _: Nothing) -> Result<Nothing> {
    let task = call.task()?;
    task.browser.require(Ability::AllCookies)?;
    task.context.clear_cookies().await.map(|()| Nothing {})
}

async fn page_with_storage(call: &Call) -> Result<Frame> {
    let top = call.page().await?.top();
    match top.read::<String>(&STORAGE, "origin", Value::Null).await?.as_str() {
        "null" => Err(Code::ActionFailed
            .error("this page has no local storage; navigate to the site first")
            .with_effect(Effect::NotRun)),
        _ => Ok(top),
    }
}

#[derive(Deserialize, JsonSchema)]
struct GetItem {
    key: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Stored {
    /// Absent if there is no such item. Without `key`, all items as the text of a JSON object.
    value: Option<String>,
}

async fn get_item(call: Call, GetItem { key }: GetItem) -> Result<Stored> {
    let page = page_with_storage(&call).await?;
    if key.is_some() {
        return Ok(Stored { value: page.read(&STORAGE, "get", json!({"key": key})).await? });
    }
    let store: Store = page.read(&STORAGE, "read", Value::Null).await?;
    let items: Map<_, _> = store.local_storage.into_iter().map(|item| (item.name, item.value.into())).collect();
    Ok(Stored { value: Some(Value::from(items).to_string()) })
}

#[derive(Deserialize, JsonSchema)]
struct SetItem {
    key: String,
    /// Without it the item is removed.
    value: Option<String>,
}

async fn set_item(call: Call, SetItem { key, value }: SetItem) -> Result<Nothing> {
    let (function, request) = match value {
        Some(value) => {
            call.redact(&value);
            ("write", json!({"localStorage": [{"name": key, "value": value}]}))
        }
        None => ("remove", json!({"key": key})),
    };
    page_with_storage(&call).await?.call::<Value>(&STORAGE, function, request).await.map(|_| Nothing {})
}

async fn clear_items(call: Call, _: Nothing) -> Result<Nothing> {
    page_with_storage(&call).await?.call::<Value>(&STORAGE, "clear", Value::Null).await.map(|_| Nothing {})
}

#[derive(Deserialize, JsonSchema)]
struct SaveState {
    /// Write the state to this file, in the task's folder or beneath an `--allow-dir`, and leave it out of the reply.
    path: Option<String>,
    /// Origins whose storage to save, besides those that the task has visited.
    #[serde(default)]
    origins: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Saved {
    state: Option<SavedState>,
    path: Option<PathBuf>,
    cookie_count: usize,
    origin_count: usize,
    /// Origins whose storage could not be reached, and so is missing.
    unread_origins: Option<Vec<Origin>>,
    /// Whatever else the state lacks.
    omitted: Option<Vec<String>>,
}

async fn save_state(call: Call, SaveState { path, origins }: SaveState) -> Result<Saved> {
    let task = call.task()?;
    let path = path.map(|path| task.files.resolve(&path)).transpose()?;
    let origins = origins.iter().map(|origin| origin.parse().context(Code::InvalidArgument, "reading `origins`"));
    let (state, Omissions { unread, parts: mut omitted }) =
        task.save_state(origins.collect::<Result<_>>()?, &foreign_frames(&call).await).await?;
    let text = json!(state).to_string();
    if path.is_none() && call.service.redactor.mask(&text) != text {
        omitted.push("the operator's secrets, which a reply masks; save to a `path` to keep them".into());
    }
    if let Some(path) = &path {
        task.files.store(path, format!("{:#}\n", json!(state)).as_bytes()).await?;
    }
    let (cookie_count, origin_count) = (state.cookies.len(), state.origins.len());
    let unread_origins = (!unread.is_empty()).then_some(unread);
    let omitted = (!omitted.is_empty()).then_some(omitted);
    Ok(Saved { state: path.is_none().then_some(state), path, cookie_count, origin_count, unread_origins, omitted })
}

/// The current tab's frames of other origins than its own.
async fn foreign_frames(call: &Call) -> Vec<Frame> {
    let Ok(dom) = call.dom().await else { return Vec::new() };
    let (mut seen, mut frames) = (HashSet::new(), Vec::new());
    for listed in dom.frames().await.unwrap_or_default() {
        if Origin::of(&listed.url).is_some_and(|origin| seen.insert(origin)) && !listed.is_main {
            frames.extend(dom.frame(Some(&listed.index.to_string())).await.ok());
        }
    }
    frames
}
