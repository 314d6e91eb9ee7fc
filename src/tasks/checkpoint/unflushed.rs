//! What a browser would lose if it were killed now: its session cookies, and what has changed lately.

use std::{
    collections::{BTreeMap, HashMap},
    time::Duration,
};

use tokio::time::Instant;

use crate::{
    backend::Cookie,
    tasks::state::{SavedState, Store},
};

/// Chrome writes cookies every 30 s, and either engine writes local storage within 5 s.
const COOKIES_FLUSHED: Duration = Duration::from_secs(60);
const STORAGE_FLUSHED: Duration = Duration::from_secs(15);
/// An expiry that removes a cookie when it is set.
const LONG_AGO: f64 = 1.0;
const MAX_DIGESTS: usize = 1000;

type CookieKey = (String, String, String, Option<String>, Option<bool>);

fn key(cookie: &Cookie) -> CookieKey {
    let Cookie { domain, path, name, partition_key, cross_site_ancestor, .. } = cookie.clone();
    (domain, path, name, partition_key, cross_site_ancestor)
}

/// Each with when it was seen to change.
#[derive(Default)]
pub struct Unflushed {
    cookies: BTreeMap<CookieKey, (Cookie, Instant)>,
    stores: BTreeMap<String, (Store, Instant)>,
    /// Of each origin's local storage as last read, so that a page need not send it again.
    pub digests: HashMap<String, String>,
}

impl Unflushed {
    /// `held` is every cookie of those that are `in_scope`. One that has gone is kept as expired, for a logout to last.
    pub fn note_cookies(&mut self, held: Vec<Cookie>, in_scope: impl Fn(&Cookie) -> bool) {
        let mut latest: BTreeMap<_, _> = held.into_iter().map(|cookie| (key(&cookie), cookie)).collect();
        for (key, (cookie, _)) in self.cookies.iter().filter(|(_, (cookie, _))| in_scope(cookie)) {
            latest.entry(key.clone()).or_insert_with(|| Cookie {
                expires: LONG_AGO,
                value: "gone".into(),
                ..cookie.clone()
            });
        }
        for (key, cookie) in latest {
            if self.cookies.get(&key).is_none_or(|(known, _)| *known != cookie) {
                self.cookies.insert(key, (cookie, Instant::now()));
            }
        }
    }

    pub fn note_store(&mut self, store: Store, digest: String) {
        if self.digests.len() >= MAX_DIGESTS {
            self.digests.clear();
        }
        if self.digests.insert(store.origin.clone(), digest).is_some() || !store.local_storage.is_empty() {
            self.stores.insert(store.origin.clone(), (store, Instant::now()));
        }
    }

    /// `flushed` says that the browser has ended properly, and so has written all that it ever would.
    pub fn state(&mut self, flushed: bool) -> SavedState {
        let is_recent = |changed: &Instant, limit| !flushed && changed.elapsed() < limit;
        self.stores.retain(|_, (_, changed)| is_recent(changed, STORAGE_FLUSHED));
        self.cookies.retain(|_, (cookie, changed)| cookie.expires != LONG_AGO || is_recent(changed, COOKIES_FLUSHED));
        let cookies = self
            .cookies
            .values()
            .filter(|(cookie, changed)| cookie.expiry().is_none() || is_recent(changed, COOKIES_FLUSHED));
        SavedState {
            cookies: cookies.map(|(cookie, _)| cookie.clone()).collect(),
            origins: self.stores.values().map(|(store, _)| store.clone()).collect(),
            ..SavedState::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn only_session_cookies_outlast_the_browser_s_own_flush() {
        let cookie = |name: &str, expires: f64| -> Cookie {
            serde_json::from_value(json!({"name": name, "value": "v", "domain": "a.test", "expires": expires})).unwrap()
        };
        let kept = |unflushed: &mut Unflushed| -> Vec<_> {
            unflushed.state(false).cookies.into_iter().map(|cookie| (cookie.name, cookie.expires)).collect()
        };
        let mut unflushed = Unflushed::default();
        unflushed.note_cookies(vec![cookie("lasting", 4e9), cookie("session", -1.0)], |_| true);
        assert_eq!(kept(&mut unflushed).len(), 2);
        tokio::time::advance(COOKIES_FLUSHED).await;
        assert_eq!(kept(&mut unflushed), [("session".into(), -1.0)]);
        unflushed.note_cookies(Vec::new(), |cookie| cookie.name == "lasting");
        assert_eq!(kept(&mut unflushed), [("lasting".into(), LONG_AGO), ("session".into(), -1.0)]);
    }
}
