//! Reads a task's cookies and storage, and names what saved state cannot hold.

use std::{
    collections::HashSet,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{SavedState, ScratchWindow, Store};
use crate::{
    backend::{NavigationEnd, WindowEvent},
    config::Origin,
    error::{Code, Context, Result},
    page::{DATABASES, Frame, Page, STORAGE},
    tasks::{Ability, Feature, Task},
};

/// The most recently visited origins are the ones that are saved.
const KEPT_ORIGINS: usize = 200;
/// A page that is upgrading a database keeps others from opening it.
const DATABASE_TIMEOUT: Duration = Duration::from_secs(20);

/// The origins that a task's tabs have shown, since no browser lists those that hold storage.
#[derive(Default)]
pub struct Visited {
    origins: Mutex<Vec<Origin>>,
    /// Those of them that may have left session storage in a tab.
    shown: Mutex<HashSet<Origin>>,
    has_forgotten: AtomicBool,
}

impl Visited {
    pub(super) fn note(&self, origin: Origin) {
        let mut origins = self.origins.lock();
        origins.retain(|known| *known != origin);
        origins.insert(0, origin);
        if origins.len() > KEPT_ORIGINS
            && let Some(oldest) = origins.pop()
        {
            self.shown.lock().remove(&oldest);
            self.has_forgotten.store(true, Ordering::Relaxed);
        }
    }
}

impl Feature for Visited {
    fn observe(&self, _: &Arc<Task>, _: &Arc<Page>, event: &WindowEvent) {
        if let WindowEvent::NavigationEnded(NavigationEnd::Committed(url)) = event
            && let Some(origin) = Origin::of(url)
        {
            self.shown.lock().insert(origin.clone());
            self.note(origin);
        }
    }
}

#[derive(Default)]
pub struct Omissions {
    /// Origins whose storage could not be reached at all.
    pub unread: Vec<Origin>,
    pub parts: Vec<String>,
}

#[derive(Deserialize)]
struct Survey {
    origin: String,
    names: Vec<String>,
    others: Vec<String>,
}

#[derive(Deserialize)]
struct ReadDatabase {
    database: Value,
    omitted: Vec<String>,
}

impl Task {
    /// `frames` are the embedded documents of the current tab.
    pub async fn save_state(
        self: &Arc<Self>,
        further: Vec<Origin>,
        frames: &[Frame],
    ) -> Result<(SavedState, Omissions)> {
        self.browser.require(Ability::AllCookies)?;
        let (visited, open) = (self.feature::<Visited>(), self.describe_tabs().await?);
        let embedded = embedded_stores(frames).await;
        let embedded_origins = embedded.iter().filter_map(|(store, _)| Origin::of(&store.origin));
        for origin in embedded_origins.chain(open.iter().filter_map(|tab| Origin::of(&tab.url))).chain(further) {
            visited.note(origin);
        }
        let origins = visited.origins.lock().clone();
        let mut state =
            SavedState { cookies: self.context.cookies_with_partitions(&origins).await?, ..SavedState::default() };
        let (mut scratch, mut omissions) = (ScratchWindow::of(self), Omissions::default());
        for origin in origins {
            match self.read_store(&origin, &mut scratch).await {
                Ok((store, omitted)) => {
                    omissions.parts.extend(omitted.iter().map(|part| format!("{origin}: {part}")));
                    state.origins.extend((!store.is_empty()).then_some(store));
                }
                Err(error) if matches!(error.code, Code::BrowserCrashed | Code::LimitExceeded) => return Err(error),
                Err(_) => omissions.unread.push(origin),
            }
        }
        for (store, databases) in embedded {
            let is_saved = |saved: &Store| {
                (&saved.origin, &saved.local_storage, &saved.session_storage, saved.databases.len())
                    == (&store.origin, &store.local_storage, &store.session_storage, databases)
            };
            if !state.origins.iter().any(is_saved) {
                omissions.parts.push(format!("{}: the storage that it has only as a frame of this page", store.origin));
            }
        }
        if visited.has_forgotten.load(Ordering::Relaxed) {
            omissions.parts.push(format!("the storage of origins before the last {KEPT_ORIGINS}"));
        }
        Ok((state, omissions))
    }

    async fn read_store(&self, origin: &Origin, scratch: &mut ScratchWindow<'_>) -> Result<(Store, Vec<String>)> {
        let current = self.current_tab().map(|tab| tab.serial);
        let mut showing = self.tabs();
        showing.retain(|tab| Origin::of(&tab.page.state().url).as_ref() == Some(origin));
        showing.sort_by_key(|tab| Some(tab.serial) != current);
        let (mut read, mut omitted) = (Vec::new(), Vec::new());
        for frame in showing.iter().map(|tab| tab.page.top()) {
            read.extend(read_items(&frame, origin).await.ok().map(|store| (frame, store)));
        }
        if read.is_empty() {
            if self.feature::<Visited>().shown.lock().contains(origin) {
                omitted.push("any session storage, since no tab shows it now".into());
            }
            let frame = scratch.visit(origin).await?;
            read.push((frame.clone(), read_items(&frame, origin).await?));
        }
        let (frame, mut store) =
            read.swap_remove(read.iter().position(|(_, store)| !store.session_storage.is_empty()).unwrap_or(0));
        if read
            .iter()
            .any(|(_, other)| !other.session_storage.is_empty() && other.session_storage != store.session_storage)
        {
            omitted.push("the session storage of its other tabs".into());
        }
        if let Err(error) = read_databases(&frame, &mut store, &mut omitted).await {
            omitted.push(format!("IndexedDB ({error})"));
        }
        Ok((store, omitted))
    }
}

async fn read_items(frame: &Frame, origin: &Origin) -> Result<Store> {
    match frame.read::<Store>(&STORAGE, "read", Value::Null).await? {
        store if store.origin == origin.as_str() => Ok(store),
        _ => Err(Code::PageNavigating.error(format!("the page left {origin}"))),
    }
}

async fn ask_databases<T: serde::de::DeserializeOwned>(frame: &Frame, function: &str, request: Value) -> Result<T> {
    let answer = tokio::time::timeout(DATABASE_TIMEOUT, frame.call(&DATABASES, function, request)).await;
    answer.context(Code::ActionTimeout, "waiting for the page")?
}

/// One at a time, so that one which is too large costs no other.
async fn read_databases(frame: &Frame, store: &mut Store, omitted: &mut Vec<String>) -> Result<()> {
    let Survey { origin, names, others } = ask_databases(frame, "survey", Value::Null).await?;
    if origin != store.origin {
        return Err(Code::PageNavigating.error("the page left the origin"));
    }
    omitted.extend(others);
    for name in names {
        match ask_databases::<ReadDatabase>(frame, "read", json!({"name": name})).await {
            Ok(read) => {
                omitted.extend(read.omitted.iter().map(|part| format!("in IndexedDB {name:?}, {part}")));
                store.databases.push(read.database);
            }
            Err(error) => omitted.push(format!("IndexedDB {name:?} ({error})")),
        }
    }
    Ok(())
}

/// What frames hold, each with its number of databases. Browsers keep it apart if the frame is of another site.
async fn embedded_stores(frames: &[Frame]) -> Vec<(Store, usize)> {
    let mut found = Vec::<(Store, usize)>::new();
    for frame in frames {
        // A frame that may not use storage has none.
        let Ok(store) = frame.call::<Store>(&STORAGE, "read", Value::Null).await else { continue };
        let databases =
            ask_databases::<Survey>(frame, "survey", Value::Null).await.map_or(0, |survey| survey.names.len());
        if (databases > 0 || !store.is_empty()) && found.iter().all(|(known, _)| known.origin != store.origin) {
            found.push((store, databases));
        }
    }
    found
}
