//! chromedriver has one set of held modifiers for a whole session, and adds it to the mouse events of every window.

use std::collections::BTreeSet;

use tokio::sync::Mutex;

use crate::{
    backend::{ALT, CONTROL, FrameId, Input, META, SHIFT, Wire, classic::Classic},
    error::Result,
};

const MODIFIERS: [char; 4] = [SHIFT, CONTROL, ALT, META];

/// The modifiers that a session or a window holds.
#[derive(Default)]
pub struct Held(Mutex<BTreeSet<char>>);

/// Sends input with the modifiers that its own window holds, and no other's.
pub async fn perform(classic: &Classic, [session, window]: [&Held; 2], frame: &FrameId, steps: &[Input]) -> Result<()> {
    let (mut session, mut window) = (session.0.lock().await, window.0.lock().await);
    if *session != *window {
        hold_only(classic, &window).await?;
    }
    for step in steps {
        match step {
            Input::KeyDown(key) if MODIFIERS.contains(key) => _ = window.insert(*key),
            Input::KeyUp(key) => _ = window.remove(key),
            _ => {}
        }
    }
    session.clone_from(&window);
    classic.perform(frame, steps).await
}

/// Only key events change the session's set, so they are sent to a window where no page hears them.
async fn hold_only(classic: &Classic, wanted: &BTreeSet<char>) -> Result<()> {
    let releases = MODIFIERS.into_iter().filter(|key| !wanted.contains(key)).map(Input::KeyUp);
    let steps: Vec<_> = MODIFIERS.into_iter().map(Input::KeyDown).chain(releases).collect();
    let blank = FrameId::top(&classic.open_window(None).await?);
    let performed = classic.perform(&blank, &steps).await;
    classic.close_window(&blank.window).await.and(performed)
}
