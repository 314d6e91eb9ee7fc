//! Keeps what one task's credentials fetched from the tasks that share its browser's caches.

use std::path::Path;

use percent_encoding::percent_decode_str;
use url::Url;

use super::Login;
use crate::{
    backend::Destination,
    config::{Config, Origin},
    error::Result,
    tasks::{Ability, Task, files},
};

/// In a stored profile, it says that the HTTP cache holds such responses.
const MARKER: &str = "tabwire-private-cache";
/// Chromium's and Firefox's.
const CACHE_FOLDERS: [&str; 3] = ["Default/Cache", "Cache", "cache2"];

impl Task {
    /// Call it before the task sends headers of its own. Browsers cannot be told to store nothing for one tab, so
    /// none of this browser's tabs reads the cache again.
    pub async fn keep_responses_private(&self) -> Result<()> {
        if self.is_isolated() {
            return Ok(());
        }
        if let Some(folder) = self.browser.spec.profile.own_folder() {
            files::write(&folder.join(MARKER), std::io::empty()).await?;
        }
        match self.browser.backend.network() {
            Some(network) => network.bypass_cache().await,
            None => Ok(()),
        }
    }

    pub async fn log_in(&self, origin: Origin, username: String, password: String) -> Result<()> {
        let monitor = self.monitor()?;
        self.keep_responses_private().await?;
        self.passwords.learn(&password);
        let login = Login { username, password, unasked: !self.is_isolated() };
        monitor.change_rules(|rules| rules.logins.insert(origin, login)).await.map(drop)
    }

    /// Makes a login in a URL the task's own, since the browser would remember it for all of its tasks.
    pub async fn take_login(&self, to: Destination) -> Result<Destination> {
        let Destination::Url(text) = &to else { return Ok(to) };
        let shared = Url::parse(text).ok().filter(|_| !self.is_isolated() && self.browser.can(Ability::Traffic));
        let Some((mut url, origin)) = shared.filter(|url| !url.username().is_empty()).zip(Origin::of(text)) else {
            return Ok(to);
        };
        let decoded = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
        self.log_in(origin, decoded(url.username()), decoded(url.password().unwrap_or_default())).await?;
        let _ = (url.set_username(""), url.set_password(None));
        Ok(Destination::Url(url.into()))
    }
}

/// Before a launch, empties a stored profile's HTTP cache if it holds private responses, or may hold forbidden hosts'.
pub async fn purge_cache(config: &Config, folder: &Path) {
    let restricts_hosts = !config.browsers.network.allow_domain.is_empty();
    if restricts_hosts || tokio::fs::try_exists(folder.join(MARKER)).await.unwrap_or(false) {
        for cache in CACHE_FOLDERS {
            let _ = tokio::fs::remove_dir_all(folder.join(cache)).await;
        }
        let _ = tokio::fs::remove_file(folder.join(MARKER)).await;
    }
}
