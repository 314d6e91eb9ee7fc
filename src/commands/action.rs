//! What every action shares: its options, and the receipt for what it caused.

use std::{sync::Arc, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout};

use super::snapshot;
use crate::{
    backend::{Download, Point},
    error::{Code, Effect, Result},
    page::{
        Encoding, Picture,
        action::{Action, Aim, Click, Observe, Settle, Settled},
    },
    protocol::Call,
    tasks::{TabInfo, Task, TaskTab, journal::DialogRecord},
};

const EXPECTED_POPUP_TIMEOUT_MS: u64 = 10_000;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged)]
enum SettleParam {
    Switch(bool),
    Mode(SettleMode),
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum SettleMode {
    Dom,
    True,
    False,
}

/// Parameters that every action takes.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
pub struct ActionOptions {
    /// `false` answers without waiting for the page; `"dom"` also waits until the DOM is still for 300 ms.
    settle: Option<SettleParam>,
    /// Adds the finished page to the reply, as a snapshot, its difference from the last one, or a picture.
    observe: Option<Observe>,
}

/// Parameters of a click that may open a tab, which then becomes current.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PopupOptions {
    /// Wait for a tab to open, and fail with POPUP_NOT_OPENED if none does.
    #[serde(default)]
    expect_popup: bool,
    /// How long to wait for a tab after the page has settled; 10000 with `expectPopup`, else 0.
    #[schemars(range(max = 120_000))]
    popup_timeout_ms: Option<u64>,
}

/// What an action caused.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    /// Whether the work that the action caused has ended.
    pub settled: bool,
    /// What was unfinished, when `settled` is false.
    pub pending: Option<Vec<String>>,
    /// Whether the action changed the DOM, a field, the URL or the tabs. Absent with `settle:false`.
    pub changed: Option<bool>,
    pub url_before: String,
    pub url_after: String,
    pub new_tab_opened: bool,
    /// The last tab that the action opened.
    pub new_tab: Option<TabInfo>,
    /// Present when the action closed its own tab.
    pub tab_closed: Option<bool>,
    pub dialogs: Option<Vec<DialogRecord>>,
    pub downloads: Option<Vec<Download>>,
    /// What `observe` asked for.
    pub observed: Option<Value>,
    #[serde(skip)]
    pub picture: Option<Picture>,
}

fn present<T>(items: impl IntoIterator<Item = T>) -> Option<Vec<T>> {
    Some(Vec::from_iter(items)).filter(|items| !items.is_empty())
}

impl Call {
    /// An action in the current tab, whose first step has not begun. `finish` gives its receipt.
    pub async fn action(&self, ActionOptions { settle, observe }: ActionOptions) -> Result<Action> {
        let mut action = Action::new(self.dom().await?);
        action.settle = match settle {
            Some(SettleParam::Switch(false) | SettleParam::Mode(SettleMode::False)) => Settle::Skip,
            Some(SettleParam::Mode(SettleMode::Dom)) => Settle::Dom,
            _ => Settle::ByCause,
        };
        action.observe = observe;
        action.picture = (observe == Some(Observe::Screenshot)).then(Encoding::default);
        Ok(action)
    }

    /// An action that has begun its one step.
    pub async fn begin(&self, aim: Aim, options: ActionOptions) -> Result<Action> {
        let mut action = self.action(options).await?;
        action.begin(aim).await?;
        // Beginning may have brought word of earlier dialogs and tabs.
        action.began = Instant::now();
        Ok(action)
    }

    /// Clicks at a point, and gives the history a locator for the control there.
    pub async fn click_at(&self, action: &mut Action, point: Point, click: Click<'_>) -> Result<()> {
        action.click_at(point, click, |locator| self.note_locator(locator)).await
    }

    /// Settles. With `popup`, a tab that the action opened becomes current.
    pub async fn finish(&self, action: Action, popup: Option<PopupOptions>) -> Result<Receipt> {
        self.conclude(action, popup).await.map_err(|error| error.with_effect(Effect::Ran).with("retryable", false))
    }

    async fn conclude(&self, mut action: Action, popup: Option<PopupOptions>) -> Result<Receipt> {
        let (task, page) = (self.task()?, action.page().clone());
        let mut settled = action.finish().await?;
        let opened = match popup {
            Some(options) => await_popup(&task, action.began, options).await?,
            None => None,
        };
        if let Some(tab) = opened {
            match show_popup(&task, &mut action, &tab).await {
                // A popup that closes at once, as one for a download does, leaves the opener current.
                _ if tab.page.tab.is_closed() => {
                    if let Some((_, opener)) = task.locate(&page.tab.window) {
                        task.make_current(&opener);
                    }
                }
                shown => settled = Settled { changed: true, ..shown? },
            }
        } else if page.tab.is_closed() {
            settled = Settled { changed: true, ..action.finish_in(&task.page().await?).await? };
        }
        let new_tab = match task.tab_opened_since(action.began) {
            Some(_) => task.describe_tabs().await?.pop(),
            None => None,
        };
        let observed = match action.observe {
            None => None,
            Some(Observe::Screenshot) => {
                settled.picture.as_ref().map(|picture| json!({"screenshot": picture.data_url()}))
            }
            Some(Observe::State) => Some(snapshot::observed_state(self).await?),
            Some(Observe::Diff) => Some(snapshot::observed_diff(self).await?),
        };
        let (journal, waited) = (task.journal.lock(), action.settle != Settle::Skip);
        Ok(Receipt {
            settled: waited && settled.pending.is_empty(),
            pending: present(settled.pending),
            changed: waited.then_some(settled.changed || new_tab.is_some()),
            url_before: action.url_before().into(),
            url_after: settled.url,
            new_tab_opened: new_tab.is_some(),
            new_tab,
            tab_closed: page.tab.is_closed().then_some(true),
            dialogs: present(journal.dialogs.added_since(action.began).cloned()),
            downloads: present(journal.downloads.added_since(action.began).cloned()),
            observed,
            picture: settled.picture,
        })
    }
}

async fn await_popup(task: &Task, since: Instant, options: PopupOptions) -> Result<Option<TaskTab>> {
    let timeout_ms =
        options.popup_timeout_ms.unwrap_or(if options.expect_popup { EXPECTED_POPUP_TIMEOUT_MS } else { 0 });
    if timeout_ms > 0 && task.tab_opened_since(since).is_none() {
        let _ = timeout(Duration::from_millis(timeout_ms), task.more_tabs_than(task.tabs().len())).await;
    }
    match task.tab_opened_since(since) {
        None if options.expect_popup => {
            Err(Code::PopupNotOpened.error(format!("the action ran, but no tab opened within {timeout_ms} ms")))
        }
        tab => Ok(tab),
    }
}

async fn show_popup(task: &Arc<Task>, action: &mut Action, tab: &TaskTab) -> Result<Settled> {
    let popup = task.switch_to(tab).await?;
    popup.await_first_document().await?;
    action.begin_load(&popup).await?;
    action.finish().await
}
