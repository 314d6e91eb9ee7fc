//! Gets pixels from the browser and has them encoded off the async threads.

use super::{Encoding, Page, Picture, picture::Job};
use crate::{
    backend::{Capture, PrintOptions, Rect},
    error::{Code, Context, Result},
};

impl Page {
    /// The viewport, or a region of the document, with one image pixel for each CSS pixel where the format allows.
    pub async fn screenshot(&self, region: Option<Rect>, encoding: Encoding) -> Result<Picture> {
        self.encode(self.tab.capture(region).await?, region, encoding).await
    }

    pub async fn pdf(&self, options: PrintOptions) -> Result<Vec<u8>> {
        self.tab.print(options).await
    }

    pub async fn encode(&self, capture: Capture, region: Option<Rect>, encoding: Encoding) -> Result<Picture> {
        let viewport = self.viewport();
        let whole = Rect { x: 0.0, y: 0.0, width: viewport.size.width.into(), height: viewport.size.height.into() };
        let pixel_ratio = viewport.pixel_ratio.unwrap_or(1.0);
        let job = Job { capture, region: region.unwrap_or(whole), pixel_ratio, encoding };
        // A tall page takes seconds, for which no step should queue.
        let _permit = if region.is_none() { self.limits.encoders.acquire().await.ok() } else { None };
        let encoded =
            tokio::task::spawn_blocking(|| job.run()).await.context(Code::CaptureFailed, "the encoder failed")?;
        encoded.context(Code::CaptureFailed, "encoding the picture")
    }
}
