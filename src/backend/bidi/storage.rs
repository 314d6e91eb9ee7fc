//! BiDi's [storage module](https://w3c.github.io/webdriver-bidi/#module-storage). Chrome is asked through DevTools,
//! since its BiDi reports a cookie with no `SameSite` as `None` and leaves out partitions.

use async_trait::async_trait;
use futures_util::future::join_all;
use serde_json::{Value, json};

use super::{Bidi, network::read_text, user_context};
use crate::{
    backend::{Cookie, Storage, Subscription, UserContext, WindowId, without_nulls},
    error::{Code, Result},
};

fn partition(jar: Option<&UserContext>) -> Value {
    json!({"type": "storageKey", "userContext": user_context(jar)})
}

#[async_trait]
impl Storage for Bidi {
    async fn cookies(&self, jar: Option<&UserContext>) -> Result<Vec<Cookie>> {
        if self.engine.has_devtools() {
            let found = self.browser_devtools(jar, "Storage.getCookies", json!({})).await?;
            return Ok(Cookie::read_all(&found["cookies"], "expires"));
        }
        let found = self.call("storage.getCookies", json!({"partition": partition(jar)})).await?;
        let read = |cookie: &Value| Cookie::read(cookie, read_text(&cookie["value"]), "expiry");
        Ok(found["cookies"].as_array().into_iter().flatten().map(read).collect())
    }

    async fn set_cookies(&self, jar: Option<&UserContext>, cookies: &[Cookie]) -> Result<()> {
        let set = async |cookie: &Cookie| {
            if self.engine.has_devtools() {
                return self
                    .browser_devtools(jar, "Storage.setCookies", json!({"cookies": [cookie.for_devtools()]}))
                    .await;
            }
            let mut partition = partition(jar);
            if let Some(site) = &cookie.partition_key {
                partition["sourceOrigin"] = site.as_str().into();
            }
            let cookie = without_nulls(json!({
                "name": cookie.name, "value": {"type": "string", "value": cookie.value}, "domain": cookie.domain,
                "path": cookie.path, "httpOnly": cookie.http_only, "secure": cookie.secure, "expiry": cookie.expiry(),
                "sameSite": cookie.policy().map(|policy| format!("{policy:?}").to_lowercase()),
            }));
            self.call("storage.setCookie", json!({"cookie": cookie, "partition": partition})).await
        };
        let mut faults = join_all(cookies.iter().map(set)).await.into_iter().filter_map(Result::err);
        faults.find(|fault| fault.code == Code::BrowserCrashed).map_or(Ok(()), Err)
    }

    async fn clear_cookies(&self, jar: Option<&UserContext>) -> Result<()> {
        match self.engine.has_devtools() {
            true => self.browser_devtools(jar, "Storage.clearCookies", json!({})).await.map(drop),
            false => self.call("storage.deleteCookies", json!({"partition": partition(jar)})).await.map(drop),
        }
    }

    /// The document is made up, so the site hears nothing of the visit.
    async fn visit(&self, window: &WindowId, origin: &str) -> Result<()> {
        self.translator.contexts.lock().windows.entry(window.clone()).or_default().stubbed = true;
        let (contexts, mut tap) = ([&**window], Subscription(Vec::new()));
        self.subscribe(&mut tap, json!({"events": ["network.beforeRequestSent"], "contexts": contexts})).await?;
        self.intercept(&mut tap, json!({"phases": ["beforeRequestSent"], "contexts": contexts})).await?;
        let params = json!({"context": **window, "url": format!("{origin}/robots.txt"), "wait": "complete"});
        self.call("browsingContext.navigate", params).await.map(drop)
    }
}
