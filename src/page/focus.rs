//! Shares out a browser's one focused window, so that each task's input fires the events that it would fire alone.

use std::{sync::Arc, time::Duration};

use tokio::sync::{Mutex, oneshot};

use super::Page;
use crate::{backend::WindowId, error::Result};

/// A slow page gives the focus up after this long, so that it holds up no other task.
const MAX_HOLD: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct Focus {
    holder: Arc<Mutex<Option<WindowId>>>,
}

/// Keeps the focus with a window until it is dropped.
pub(super) type Hold = oneshot::Sender<()>;

impl Page {
    pub(super) async fn hold_focus(&self, had_focus: bool) -> Result<Option<Hold>> {
        if !self.host.engine.has_single_focus() {
            return Ok(None);
        }
        let mut holder = self.host.focus.holder.clone().lock_owned().await;
        let moved = holder.replace(self.window.clone()).is_none_or(|previous| previous != self.window);
        let (hold, released) = oneshot::channel();
        tokio::spawn(async move {
            let _ = tokio::time::timeout(MAX_HOLD, released).await;
            drop(holder);
        });
        if moved || !had_focus {
            self.while_alive(self.wire().activate(&self.window)).await?;
        }
        Ok(Some(hold))
    }
}
