//! Puts saved state into a task, and names what did not go in.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::{SavedState, ScratchWindow, Store, Visited};
use crate::{
    backend::{Cookie, Destination},
    config::Origin,
    error::{Code, Context, Result},
    page::{DATABASES, Frame, NAVIGATION_TIMEOUT, STORAGE, WaitUntil},
    tasks::{Task, epoch_ms},
};

impl Task {
    pub async fn cookies(&self) -> Result<Vec<Cookie>> {
        self.context.cookies().await
    }

    /// Gives those that the browser refused.
    pub async fn set_cookies(&self, cookies: &[Cookie]) -> Result<Vec<Cookie>> {
        if cookies.is_empty() {
            return Ok(Vec::new());
        }
        self.context.set_cookies(cookies).await?;
        let held = self.cookies().await?;
        let place = |cookie: &Cookie| (cookie.domain.trim_start_matches('.').to_lowercase(), cookie.path.clone());
        let is_held = |cookie: &Cookie| {
            held.iter().any(|own| own.name == cookie.name && own.value == cookie.value && place(own) == place(cookie))
        };
        let has_expired =
            |cookie: &Cookie| cookie.expiry().is_some_and(|expiry| expiry <= epoch_ms().unsigned_abs() / 1000);
        Ok(cookies.iter().filter(|cookie| !is_held(cookie) && !has_expired(cookie)).cloned().collect())
    }

    /// Gives the cookies that the browser refused, and the names of whatever else was left out.
    pub async fn load_state(self: &Arc<Self>, state: &SavedState) -> Result<(Vec<Cookie>, Vec<String>)> {
        let mut omitted: Vec<_> = unknown_parts(&state.unknown).collect();
        let (mut scratch, mut own_tab) = (ScratchWindow::of(self), None);
        // Storage comes first: a site that is visited with its cookies but without its storage may log out.
        for store in &state.origins {
            omitted.extend(unknown_parts(&store.unknown).map(|part| format!("{}: {part}", store.origin)));
            if store.is_empty() {
                continue;
            }
            let origin: Origin = store.origin.parse().context(Code::InvalidArgument, "reading `state`")?;
            if !self.config.browsers.network.allows(origin.as_str()) {
                omitted.push(format!("{origin}: all storage, since it is not on the --allow-domain list"));
                continue;
            }
            let frame = if store.session_storage.is_empty() {
                scratch.visit(&origin).await?
            } else {
                // Session storage belongs to one tab.
                let page = own_tab.insert(self.page().await?);
                page.tab.visit(origin.as_str()).await?;
                page.top()
            };
            omitted.extend(write_store(&frame, &origin, store).await?);
            self.feature::<Visited>().note(origin);
        }
        if let Some(page) = own_tab {
            page.tab.current_state().await?;
            page.navigate(&Destination::Url("about:blank".into()), WaitUntil::Commit, NAVIGATION_TIMEOUT).await?;
        }
        Ok((self.set_cookies(&state.cookies).await?, omitted))
    }
}

fn unknown_parts(fields: &Map<String, Value>) -> impl Iterator<Item = String> {
    let holds_something = |value: &Value| !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty());
    fields
        .iter()
        .filter(move |(_, value)| holds_something(value))
        .map(|(name, _)| format!("`{name:.40}`, which is not known"))
}

/// Names the databases that the browser did not take.
async fn write_store(frame: &Frame, origin: &Origin, store: &Store) -> Result<Vec<String>> {
    let items = json!({"origin": origin, "localStorage": store.local_storage, "sessionStorage": store.session_storage});
    if !frame.call::<bool>(&STORAGE, "write", items).await? {
        return Err(Code::ActionFailed.error(format!("the page left {origin} before its storage was written")));
    }
    let mut omitted = Vec::new();
    for database in &store.databases {
        match frame.call::<Value>(&DATABASES, "write", json!({"origin": origin, "database": database})).await {
            Ok(_) => {}
            Err(error) if error.code == Code::BrowserCrashed => return Err(error),
            Err(error) => omitted.push(format!("{origin}: IndexedDB {} ({error})", database["name"])),
        }
    }
    Ok(omitted)
}
