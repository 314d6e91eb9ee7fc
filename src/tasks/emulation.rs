//! A task's emulated surroundings, for its present and future tabs and no others.

use std::{collections::HashSet, sync::Arc, time::Duration};

use async_trait::async_trait;
use futures_util::future::join_all;
use parking_lot::Mutex;

use super::{Ability, Feature, Task};
use crate::{
    backend::{NavigationEnd, Setting, WindowEvent},
    config::Origin,
    error::Result,
    page::Page,
};

/// A frozen tab keeps its settings rather than hold up the task's end.
const RELEASE_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Default)]
struct Emulated {
    /// What each tab must be given itself, in this order.
    per_tab: Mutex<Vec<Setting>>,
    /// Once there is a position, the origins that may read it.
    located: Mutex<Option<HashSet<Origin>>>,
}

#[async_trait]
impl Feature for Emulated {
    async fn prepare(&self, _: &Arc<Task>, page: &Arc<Page>) -> Result<()> {
        let settings = self.per_tab.lock().clone();
        for setting in &settings {
            page.tab.emulate(setting).await?;
        }
        Ok(())
    }

    fn observe(&self, task: &Arc<Task>, _: &Arc<Page>, event: &WindowEvent) {
        if let WindowEvent::NavigationEnded(NavigationEnd::Committed(url)) = event
            && self.located.lock().is_some()
        {
            let (task, url) = (task.clone(), url.clone());
            tokio::spawn(async move { task.share_position(&url).await });
        }
    }

    async fn release(&self, task: &Arc<Task>) {
        let cleared: Vec<_> = self.per_tab.lock().drain(..).map(|setting| setting.cleared()).collect();
        // An isolated task's tabs never outlast it.
        let tabs = if task.is_isolated() { Vec::new() } else { task.tabs() };
        let clearing = tabs.iter().flat_map(|tab| cleared.iter().map(|setting| tab.page.tab.emulate(setting)));
        let _ = tokio::time::timeout(RELEASE_TIMEOUT, join_all(clearing)).await;
    }
}

impl Task {
    pub async fn emulate(self: &Arc<Self>, setting: Setting) -> Result<()> {
        self.check_setting(&setting)?;
        let emulated = self.feature::<Emulated>();
        if !self.context.emulate(&setting).await? {
            for tab in self.tabs() {
                self.ready(&tab).await?.tab.emulate(&setting).await?;
            }
            let mut per_tab = emulated.per_tab.lock();
            per_tab.retain(|earlier| !setting.replaces(earlier));
            per_tab.extend((setting != setting.cleared()).then(|| setting.clone()));
        }
        if matches!(setting, Setting::Geolocation(Some(_))) {
            emulated.located.lock().get_or_insert_default();
            for tab in self.describe_tabs().await? {
                self.share_position(&tab.url).await?;
            }
        }
        Ok(())
    }

    fn check_setting(&self, setting: &Setting) -> Result<()> {
        let ability =
            if matches!(setting, Setting::ColorScheme(_)) { Ability::ColorScheme } else { Ability::Emulation };
        self.browser.require(ability)?;
        match setting {
            Setting::Geolocation(_) => self.require_isolation("the permission to read a position"),
            Setting::Locale(_) | Setting::TimeZone(_) if self.browser.backend.capabilities.locale_per_process => {
                self.require_isolation("a locale or time zone")
            }
            _ => Ok(()),
        }
    }

    pub async fn grant(&self, origin: &Origin, permission: &str) -> Result<()> {
        self.browser.require(Ability::Emulation)?;
        self.require_isolation("a permission")?;
        self.context.grant(origin.as_str(), permission).await?;
        if permission == "clipboard-read" {
            self.clipboard.readers.lock().insert(origin.clone());
        }
        Ok(())
    }

    /// Lets the origin of `url` read the task's position, if it has been given one.
    pub async fn share_position(&self, url: &str) -> Result<()> {
        let emulated = self.feature::<Emulated>();
        let is_new = |origin: &Origin| emulated.located.lock().as_ref().is_some_and(|known| !known.contains(origin));
        if let Some(origin) = Origin::of(url).filter(is_new) {
            self.grant(&origin, "geolocation").await?;
            emulated.located.lock().get_or_insert_default().insert(origin);
        }
        Ok(())
    }
}
