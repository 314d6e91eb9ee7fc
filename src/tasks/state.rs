//! A login as data: cookies and local storage, in the format of Playwright's `storageState`.

use std::sync::Arc;

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Ability, Feature, Task, epoch_ms};
use crate::{
    backend::{Cookie, NavigationEnd, WindowEvent},
    config::Origin,
    error::{Code, Context, Result},
    page::{Frame, Page, STORAGE},
};

/// The most recently visited origins are the ones that are saved.
const KEPT_ORIGINS: usize = 200;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SavedState {
    pub cookies: Vec<Cookie>,
    #[serde(default)]
    pub origins: Vec<Store>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Store {
    pub origin: String,
    #[serde(default)]
    pub local_storage: Vec<Item>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Item {
    pub name: String,
    pub value: String,
}

impl SavedState {
    pub fn parse(bytes: &[u8]) -> serde_json::Result<Self> {
        crate::json::parse_lossy(String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}'))
    }
}

/// The origins that a task's tabs have shown, since no browser lists those that hold local storage.
#[derive(Default)]
pub(super) struct Visited(Mutex<Vec<Origin>>);

impl Visited {
    fn note(&self, origin: Origin) {
        let mut origins = self.0.lock();
        origins.retain(|known| *known != origin);
        origins.insert(0, origin);
        origins.truncate(KEPT_ORIGINS);
    }
}

impl Feature for Visited {
    fn observe(&self, _: &Arc<Task>, _: &Arc<Page>, event: &WindowEvent) {
        if let WindowEvent::NavigationEnded(NavigationEnd::Committed(url)) = event
            && let Some(origin) = Origin::of(url)
        {
            self.note(origin);
        }
    }
}

/// A window outside the task's tabs, opened when first needed, from which to reach any origin's storage.
struct ScratchWindow<'a> {
    task: &'a Task,
    page: Option<Arc<Page>>,
}

impl ScratchWindow<'_> {
    async fn visit(&mut self, origin: &Origin) -> Result<Frame> {
        let page = match &self.page {
            Some(page) => page,
            None => {
                let (tab, viewport) = (self.task.context.open_tab().await?, *self.task.viewport.lock());
                self.page.insert(Page::new(tab, self.task.page_limits.clone(), viewport, drop))
            }
        };
        page.tab.visit(origin.as_str()).await?;
        Ok(page.top())
    }
}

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

    /// Also gives the visited origins whose storage could not be read.
    pub async fn save_state(self: &Arc<Self>, further: Vec<Origin>) -> Result<(SavedState, Vec<Origin>)> {
        self.browser.require(Ability::AllCookies)?;
        let (visited, open) = (self.feature::<Visited>(), self.describe_tabs().await?);
        for origin in open.iter().filter_map(|tab| Origin::of(&tab.url)).chain(further) {
            visited.note(origin);
        }
        let origins = visited.0.lock().clone();
        let (mut state, mut unread) = (SavedState { cookies: self.cookies().await?, origins: Vec::new() }, Vec::new());
        let mut scratch = ScratchWindow { task: self, page: None };
        for origin in origins {
            match self.read_store(&origin, &mut scratch).await {
                Ok(store) if store.local_storage.is_empty() => {}
                Ok(store) => state.origins.push(store),
                Err(error) if matches!(error.code, Code::BrowserCrashed | Code::LimitExceeded) => return Err(error),
                Err(_) => unread.push(origin),
            }
        }
        Ok((state, unread))
    }

    async fn read_store(&self, origin: &Origin, scratch: &mut ScratchWindow<'_>) -> Result<Store> {
        let read = async |frame: Frame| match frame.read::<Store>(&STORAGE, "read", Value::Null).await? {
            store if store.origin == origin.as_str() => Ok(store),
            _ => Err(Code::PageNavigating.error(format!("the page left {origin}"))),
        };
        let showing = self.tabs().into_iter().find(|tab| Origin::of(&tab.page.state().url).as_ref() == Some(origin));
        if let Some(tab) = showing
            && let Ok(store) = read(tab.page.top()).await
        {
            return Ok(store);
        }
        read(scratch.visit(origin).await?).await
    }

    /// Gives the cookies that the browser refused.
    pub async fn load_state(&self, state: &SavedState) -> Result<Vec<Cookie>> {
        let mut scratch = ScratchWindow { task: self, page: None };
        // Storage comes first: a site that is visited with its cookies but without its storage may log out.
        for Store { origin, local_storage } in state.origins.iter().filter(|store| !store.local_storage.is_empty()) {
            let origin: Origin = origin.parse().context(Code::InvalidArgument, "reading `state`")?;
            // No page of a forbidden origin can load, so none will miss its storage.
            if !self.config.browsers.network.allows(origin.as_str()) {
                continue;
            }
            let store = json!({"origin": origin, "localStorage": local_storage});
            if !scratch.visit(&origin).await?.call::<bool>(&STORAGE, "write", store).await? {
                return Err(
                    Code::ActionFailed.error(format!("the page left {origin} before its local storage was written"))
                );
            }
            self.feature::<Visited>().note(origin);
        }
        self.set_cookies(&state.cookies).await
    }
}
