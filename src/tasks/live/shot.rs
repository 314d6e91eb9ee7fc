//! One look at a task's current tab, encoded once for each size and quality that its viewers want.

use std::{sync::Arc, time::Duration};

use serde_json::json;
use tokio::sync::Mutex;

use crate::{
    backend::Capture,
    config::Size,
    error::{Code, Error, Result},
    page::{Encoding, NAVIGATION_TIMEOUT, Page},
    tasks::{
        Task, TaskId,
        events::{EventKind, TaskEvent},
    },
};

const LOOK_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Shot {
    page: Arc<Page>,
    size: Size,
    png: Vec<u8>,
    events: Mutex<Vec<(Encoding, Arc<TaskEvent>)>>,
}

/// What a task looks like, or why that cannot be told.
#[derive(Clone)]
pub struct Sight(pub(super) Result<Arc<Shot>>);

impl PartialEq for Sight {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Ok(first), Ok(second)) => first.size == second.size && first.png == second.png,
            (Err(first), Err(second)) => first.code == second.code,
            _ => false,
        }
    }
}

impl Sight {
    /// `None` while the document is being replaced. `with_text` also refreshes the tabs' titles and the console.
    pub(super) async fn of(task: &Arc<Task>, with_text: bool) -> Option<Self> {
        // Where tabs take turns, giving up on a request costs the tab, so a viewer waits as long as a command.
        let timeout = if task.browser.backend.capabilities.concurrent { LOOK_TIMEOUT } else { NAVIGATION_TIMEOUT };
        let outcome = tokio::time::timeout(timeout, look(task, with_text)).await;
        match outcome.unwrap_or_else(|_| Err(Code::CaptureFailed.error("the page does not answer"))) {
            Err(error) if matches!(error.code, Code::PageNavigating | Code::TaskNotFound) => None,
            outcome => outcome.transpose().map(|shot| Self(shot.map(Arc::new))),
        }
    }

    /// The `frame` or `frame_failed` event.
    pub async fn event(&self, id: &TaskId, encoding: Encoding) -> Arc<TaskEvent> {
        let encoded = async { self.0.clone()?.event(id, encoding).await };
        encoded.await.unwrap_or_else(|error: Error| {
            let data = json!({"errorCode": error.code, "msg": error.message});
            Arc::new(TaskEvent { event: EventKind::FrameFailed, id: id.clone(), data })
        })
    }
}

impl Shot {
    async fn event(&self, id: &TaskId, encoding: Encoding) -> Result<Arc<TaskEvent>> {
        let mut events = self.events.lock().await;
        if let Some((_, event)) = events.iter().find(|(known, _)| *known == encoding) {
            return Ok(event.clone());
        }
        let picture = self.page.encode(Capture { png: self.png.clone(), unclipped: false }, None, encoding).await?;
        let data = json!({
            "image": picture.data_url(), "width": picture.width, "height": picture.height,
            "viewportWidth": self.size.width, "viewportHeight": self.size.height,
        });
        let event = Arc::new(TaskEvent { event: EventKind::Frame, id: id.clone(), data });
        events.push((encoding, event.clone()));
        Ok(event)
    }
}

async fn look(task: &Arc<Task>, with_text: bool) -> Result<Option<Shot>> {
    task.browser.backend.check_alive()?;
    let tab = task.current_tab().ok_or_else(|| Code::ActionFailed.error("the task has no tab open"))?;
    let page = task.ready(&tab).await?;
    let shot = async {
        if (with_text || page.state().navigating) && page.tab.current_state().await?.navigating {
            return Ok(None);
        }
        if with_text {
            read_text(task, &page).await?;
        }
        let png = page.tab.capture(None).await?.png;
        Ok(Some(Shot { page: page.clone(), size: page.viewport().size, png, events: Mutex::default() }))
    };
    let outcome = shot.await;
    if page.tab.is_closed() { Ok(None) } else { outcome }
}

async fn read_text(task: &Task, page: &Arc<Page>) -> Result<()> {
    page.describe().await?;
    if !page.tab.capabilities().concurrent {
        // Its other tabs stay as last seen, since asking one brings it to the front.
        return page.collect_console().await;
    }
    for tab in task.tabs().into_iter().filter(|tab| !Arc::ptr_eq(&tab.page, page) && tab.page.state().title.is_empty())
    {
        tokio::spawn(tokio::time::timeout(LOOK_TIMEOUT, async move { tab.page.describe().await }));
    }
    Ok(())
}
