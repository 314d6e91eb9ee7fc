//! Shares out a browser's one focused window, so that each task's input fires the events that it would fire alone.

use std::{sync::Arc, time::Duration};

use tokio::sync::{Mutex, oneshot};

use super::types::WindowId;

/// A slow page gives the focus up after this long, so that it holds up no other task.
const MAX_HOLD: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct FocusLock {
    holder: Arc<Mutex<Option<WindowId>>>,
}

/// Keeps the focus with a window until it is dropped.
pub struct FocusGuard {
    /// Another window had it last.
    pub moved: bool,
    _held: oneshot::Sender<()>,
}

impl FocusLock {
    pub async fn lock(&self, window: &WindowId) -> FocusGuard {
        let mut holder = self.holder.clone().lock_owned().await;
        let moved = holder.replace(window.clone()).as_ref() != Some(window);
        let (_held, released) = oneshot::channel();
        tokio::spawn(async move {
            let _ = tokio::time::timeout(MAX_HOLD, released).await;
            drop(holder);
        });
        FocusGuard { moved, _held }
    }
}
