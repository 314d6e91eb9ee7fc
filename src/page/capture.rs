//! Gets pixels from the browser and has them encoded off the async threads.

use std::{sync::LazyLock, thread::available_parallelism};

use tokio::sync::Semaphore;

use super::{Encoding, Page, Picture, picture::Job};
use crate::{
    backend::{Capture, Rect, WireKind},
    error::{Code, Context, Result},
};

/// Chrome is sometimes unable to capture just after a load.
const ATTEMPTS: usize = 4;
/// A capture that takes longer is taken to be stuck, and holds up nothing.
const MAX_WAIT: std::time::Duration = std::time::Duration::from_secs(2);

/// More encoders than cores would finish no sooner, and each thread keeps its buffers' memory.
static ENCODERS: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(available_parallelism().map_or(1, usize::from)));

impl Page {
    /// The viewport, or a region of the document, with one image pixel for each CSS pixel where the format allows.
    pub async fn screenshot(&self, region: Option<Rect>, encoding: Encoding) -> Result<Picture> {
        self.encode(self.capture(region).await?, region, encoding).await
    }

    /// Chrome changes a tab's size and scale for a capture and then puts back what it found, so a viewer's capture must
    /// overlap no other, and no resize.
    pub(super) async fn after_captures(&self) -> Option<tokio::sync::MutexGuard<'_, ()>> {
        self.host.engine.has_devtools().then_some(())?;
        tokio::time::timeout(MAX_WAIT, self.capturing.lock()).await.ok()
    }

    pub async fn capture(&self, region: Option<Rect>) -> Result<Capture> {
        let _alone = self.after_captures().await;
        let attempt = || self.across_navigations(|| self.capture_once(region));
        for _ in 1..ATTEMPTS {
            match attempt().await {
                Err(error) if error.code == Code::CaptureFailed => tracing::debug!("capturing again: {error}"),
                outcome => return outcome,
            }
        }
        attempt().await
    }

    /// Chrome may never answer a capture that a navigation overtook.
    async fn capture_once(&self, region: Option<Rect>) -> Result<Capture> {
        let documents = self.state().documents;
        tokio::select! {
            outcome = self.while_alive(self.wire().capture(&self.window, region)) => outcome,
            Ok(()) = self.until(|state| state.documents != documents), if self.wire().kind() == WireKind::Bidi => {
                Err(Code::PageNavigating.error("the page was replaced during a capture"))
            }
        }
    }

    pub async fn encode(&self, capture: Capture, region: Option<Rect>, encoding: Encoding) -> Result<Picture> {
        let viewport = self.viewport();
        let whole = Rect { x: 0.0, y: 0.0, width: viewport.size.width.into(), height: viewport.size.height.into() };
        let pixel_ratio = viewport.pixel_ratio.unwrap_or(1.0);
        let job = Job { capture, region: region.unwrap_or(whole), pixel_ratio, encoding };
        // A tall page takes seconds, for which no step should queue.
        let _turn = if region.is_none() { ENCODERS.acquire().await.ok() } else { None };
        let encoded =
            tokio::task::spawn_blocking(|| job.run()).await.context(Code::CaptureFailed, "the encoder failed")?;
        encoded.context(Code::CaptureFailed, "encoding the picture")
    }
}
