//! What every action shares: it begins, sends its input, settles, and reports what it caused.

use std::{sync::Arc, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Call, elements};
use crate::{
    backend::Point,
    error::{Code, Effect, Error, Result},
    page::{Action, Aim, Download, Encoding, Picture, Settle, Settled},
    tasks::{TabInfo, Task, journal::DialogRecord},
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

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Observe {
    State,
    Diff,
    Screenshot,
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

/// An action between its beginning and its receipt.
pub struct Acting {
    pub action: Action,
    pub task: Arc<Task>,
    call: Call,
    tabs_before: u64,
    tab_count_before: usize,
    dialogs_before: u64,
    downloads_before: u64,
    _acting: Arc<()>,
}

fn present<T>(items: impl IntoIterator<Item = T>) -> Option<Vec<T>> {
    Some(Vec::from_iter(items)).filter(|items| !items.is_empty())
}

impl Call {
    /// Begins an action in the current tab. Send input through `.action`, then `finish`.
    pub async fn act(&self, aim: Aim) -> Result<Acting> {
        self.acting(self.page().await?.begin(aim).await?)
    }

    /// Begins pointer input, and gives the history a locator for the control at that point.
    pub async fn act_at(&self, point: Point) -> Result<Acting> {
        let dom = self.dom().await?;
        let (acting, locator) = tokio::join!(self.act(Aim::Point(point)), dom.locator_at(point));
        locator.into_iter().for_each(|locator| self.note_locator(locator));
        acting
    }

    pub fn acting(&self, action: Action) -> Result<Acting> {
        let task = self.task()?;
        let (dialogs_before, downloads_before) = {
            let journal = task.journal.lock();
            (journal.dialogs.count(), journal.downloads.count())
        };
        let (tabs_before, tab_count_before, _acting) = (task.tabs_opened(), task.tabs().len(), task.acting());
        Ok(Acting {
            action,
            task,
            call: self.clone(),
            tabs_before,
            tab_count_before,
            dialogs_before,
            downloads_before,
            _acting,
        })
    }
}

impl Acting {
    /// Settles. With `popup`, a tab that the action opened becomes current.
    pub async fn finish(self, options: ActionOptions, popup: Option<PopupOptions>) -> Result<Receipt> {
        self.finish_with_picture(options, popup, None).await
    }

    pub async fn finish_with_picture(
        self,
        options: ActionOptions,
        popup: Option<PopupOptions>,
        encoding: Option<Encoding>,
    ) -> Result<Receipt> {
        let executed = |error: Error| error.with_effect(Effect::Ran).with("retryable", false);
        self.conclude(options, popup, encoding).await.map_err(executed)
    }

    async fn conclude(
        self,
        options: ActionOptions,
        popup: Option<PopupOptions>,
        asked: Option<Encoding>,
    ) -> Result<Receipt> {
        let Self { action, task, call, tabs_before, .. } = self;
        let mode = match options.settle {
            Some(SettleParam::Switch(false) | SettleParam::Mode(SettleMode::False)) => Settle::Skip,
            Some(SettleParam::Mode(SettleMode::Dom)) => Settle::Dom,
            _ => Settle::ByCause,
        };
        let encoding = asked.or((options.observe == Some(Observe::Screenshot)).then(Encoding::default));
        // Time is left over to take the picture and answer.
        let deadline = call.deadline
            - (call.deadline.saturating_duration_since(tokio::time::Instant::now()) / 4).min(Duration::from_secs(2));
        let (page, url_before) = (action.page.clone(), action.url_before.clone());
        let mut settled = action.settle(mode, encoding, deadline).await?;

        let newest = || task.tabs().pop().filter(|tab| tab.serial >= tabs_before);
        if let Some(PopupOptions { expect_popup, popup_timeout_ms }) = popup.filter(|_| newest().is_none()) {
            let timeout = popup_timeout_ms.unwrap_or(if expect_popup { EXPECTED_POPUP_TIMEOUT_MS } else { 0 });
            if timeout > 0 {
                let _ =
                    tokio::time::timeout(Duration::from_millis(timeout), task.more_tabs_than(self.tab_count_before))
                        .await;
            }
            if expect_popup && newest().is_none() {
                return Err(
                    Code::PopupNotOpened.error(format!("the action ran, but no tab opened within {timeout} ms"))
                );
            }
        }
        if let Some(tab) = newest().filter(|_| popup.is_some()) {
            // A popup that closes at once, as one for a download does, leaves the opener current.
            let shown = async {
                let popup = task.switch_to(&tab).await?;
                popup.await_first_document().await?;
                Action::load(&popup).await?.settle(mode, encoding, deadline).await
            };
            match shown.await {
                Ok(shown) if !tab.page.is_closed() => settled = Settled { changed: true, ..shown },
                Err(error) if !tab.page.is_closed() => return Err(error),
                _ => _ = task.locate(&page.window).map(|(_, opener)| task.make_current(&opener)),
            }
        } else if page.is_closed() {
            // What its closing causes in the tab that takes its place cannot be traced.
            let shown = task.page().await?.begin(Aim::Focus).await?.settle(Settle::Dom, encoding, deadline).await?;
            settled = Settled { changed: true, ..shown };
        }
        let new_tab = match newest() {
            Some(_) => task.describe_tabs().await?.pop(),
            None => None,
        };
        let observed = match options.observe {
            None => None,
            Some(Observe::Screenshot) => {
                settled.picture.as_ref().map(|picture| serde_json::json!({"screenshot": picture.data_url()}))
            }
            Some(Observe::State) => Some(elements::observed_state(&call).await?),
            Some(Observe::Diff) => Some(elements::observed_diff(&call).await?),
        };
        let journal = task.journal.lock();
        Ok(Receipt {
            settled: mode != Settle::Skip && settled.pending.is_empty(),
            pending: present(settled.pending),
            changed: (mode != Settle::Skip).then_some(settled.changed || new_tab.is_some()),
            url_before,
            url_after: settled.url,
            new_tab_opened: new_tab.is_some(),
            new_tab,
            tab_closed: page.is_closed().then_some(true),
            dialogs: present(journal.dialogs.since(self.dialogs_before).cloned()),
            downloads: present(journal.downloads.since(self.downloads_before).cloned()),
            observed,
            picture: settled.picture,
        })
    }
}
