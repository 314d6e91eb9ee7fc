//! Classic WebDriver reaches only the open page's cookies, so Chrome is asked through DevTools and Firefox through
//! the extension.

use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{Classic, turn::Turn};
use crate::{
    backend::{Cookie, FrameId, SameSite, Storage, UserContext, WindowId, Wire, without_nulls},
    drivers::cookie_channel,
    error::{Code, Context, Result},
    json::parse_lossy,
};

/// Asks until the extension's relay, which a new window gets a moment after it opens, is listening.
const ASK_EXTENSION: &str = "(channel, detail) => new Promise((done) => {
  addEventListener(`${channel}:answer`, (event) => done(event.detail));
  const ask = () => dispatchEvent(new CustomEvent(channel, { detail, cancelable: true })) && setTimeout(ask, 10);
  ask();
})";

/// A path that answers with a download or with no content brings no document.
const VISIT_TIMEOUT: Duration = Duration::from_secs(8);

/// Yields the origin of the next document. It yields nothing in one that `LEAVE` has marked, or in the blank one that
/// Firefox shows on the way.
const ARRIVED: &str = "window[Symbol.for('tabwire.left')] || location.href === 'about:blank'
  ? new Promise((done) => setTimeout(done, 10, '')) : window.origin";
const LEAVE: &str = "String((window[Symbol.for('tabwire.left')] = true))";

impl Classic {
    async fn origin_after_opening(&self, frame: &FrameId, url: String) -> Result<String> {
        self.evaluate(frame, LEAVE).await?;
        self.at(frame).await?.post("url", json!({"url": url})).await?;
        loop {
            match self.evaluate(frame, ARRIVED).await {
                Ok(origin) if origin.is_empty() => {}
                Err(error) if error.code == Code::PageNavigating => {}
                outcome => return outcome,
            }
        }
    }

    pub(super) async fn browser_devtools(&self, method: &str, params: Value) -> Result<Value> {
        let mut turn = Turn::take(&self.shared).await;
        turn.enter_any_window().await?;
        turn.devtools(method, params).await
    }

    /// Asks from a blank window, where no page can overhear the channel's name or the answer.
    async fn ask_extension(&self, request: Value) -> Result<Value> {
        let wire = Self { shared: self.shared.clone() };
        let ask = format!("({ASK_EXTENSION})({}, {})", json!(cookie_channel()), json!(request.to_string()));
        // Spawned, so that the window is closed even if the caller gives up.
        let asked = tokio::spawn(async move {
            let frame = FrameId::top(&wire.open_window(None).await?);
            let mut answer = wire.evaluate(&frame, &ask).await;
            if answer.as_ref().is_err_and(|error| error.code == Code::PageNavigating) {
                answer = wire.evaluate(&frame, &ask).await;
            }
            wire.close_window(&frame.window).await.and(answer)
        });
        let answer = asked.await.context(Code::ActionFailed, "asking Firefox for its cookies")??;
        parse_lossy(&answer).context(Code::ActionFailed, "reading Firefox's cookies")
    }
}

/// The details of the extension API's `cookies.set`.
fn for_extension(cookie: &Cookie) -> Value {
    let policy = cookie.policy().map(|policy| match policy {
        SameSite::Strict => "strict",
        SameSite::Lax => "lax",
        SameSite::None => "no_restriction",
    });
    without_nulls(json!({
        "url": format!("https://{}/", cookie.domain.trim_start_matches('.')),
        "domain": cookie.domain.starts_with('.').then_some(&cookie.domain),
        "name": cookie.name, "value": cookie.value, "path": cookie.path, "httpOnly": cookie.http_only,
        "secure": cookie.secure, "expirationDate": cookie.expiry(), "sameSite": policy,
        "partitionKey": cookie.partition_key.as_ref().map(|site| json!({"topLevelSite": site})),
    }))
}

#[async_trait]
impl Storage for Classic {
    async fn cookies(&self, _: Option<&UserContext>) -> Result<Vec<Cookie>> {
        Ok(match self.has_devtools() {
            true => {
                Cookie::read_all(&self.browser_devtools("Storage.getCookies", json!({})).await?["cookies"], "expires")
            }
            false => Cookie::read_all(&self.ask_extension(json!({})).await?, "expirationDate"),
        })
    }

    async fn set_cookies(&self, _: Option<&UserContext>, cookies: &[Cookie]) -> Result<()> {
        if !self.has_devtools() {
            return self
                .ask_extension(json!({"set": Value::from_iter(cookies.iter().map(for_extension))}))
                .await
                .map(drop);
        }
        // One at a time, since one bad cookie would make Chrome refuse them all.
        for cookie in cookies {
            match self.browser_devtools("Storage.setCookies", json!({"cookies": [cookie.for_devtools()]})).await {
                Err(fault) if fault.code == Code::BrowserCrashed => return Err(fault),
                _ => {}
            }
        }
        Ok(())
    }

    async fn clear_cookies(&self, _: Option<&UserContext>) -> Result<()> {
        match self.has_devtools() {
            true => self.browser_devtools("Storage.clearCookies", json!({})).await.map(drop),
            false => self.ask_extension(json!({"clear": true})).await.map(drop),
        }
    }

    /// No response can be made up here, so the site is asked for the paths least likely to do anything.
    async fn visit(&self, window: &WindowId, origin: &str) -> Result<()> {
        let frame = FrameId::top(window);
        for path in ["robots.txt", "favicon.ico", ""] {
            let arrival =
                tokio::time::timeout(VISIT_TIMEOUT, self.origin_after_opening(&frame, format!("{origin}/{path}")));
            if arrival.await.ok().transpose()?.is_some_and(|reached| reached == origin) {
                return Ok(());
            }
        }
        Err(Code::NetworkError
            .error(format!("{origin} gave no page, which classic WebDriver needs to reach its local storage")))
    }
}
