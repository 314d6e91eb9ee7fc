//! The parts of a document that a picture can show, in the document's own pixels.

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::{Actionability, DOM, Dom, Query};
use crate::{
    backend::Rect,
    error::{Code, Result},
};

/// Four bytes each, several times over, while a picture is taken and encoded.
const MAX_PIXELS: f64 = 120e6;

#[derive(Deserialize)]
struct Layout {
    viewport: Rect,
    page: Rect,
}

impl Layout {
    /// The whole pixels of the page that `wanted` touches.
    fn fit(&self, wanted: Rect) -> Result<Rect> {
        let (x, y) = (wanted.x.max(0.0).floor(), wanted.y.max(0.0).floor());
        let width = (wanted.x + wanted.width).min(self.page.width).ceil() - x;
        let height = (wanted.y + wanted.height).min(self.page.height).ceil() - y;
        if width < 1.0 || height < 1.0 {
            let Rect { width, height, .. } = self.page;
            return Err(
                Code::InvalidArgument.error(format!("the area to capture lies outside the {width}x{height} page"))
            );
        }
        if width * height > MAX_PIXELS {
            let message =
                format!("{width}x{height} is more than {MAX_PIXELS} pixels; capture it in parts, with a clip");
            return Err(Code::LimitExceeded.error(message));
        }
        Ok(Rect { x, y, width, height })
    }

    fn fit_from_viewport(&self, wanted: Rect) -> Result<Rect> {
        self.fit(Rect { x: wanted.x + self.viewport.x, y: wanted.y + self.viewport.y, ..wanted })
    }
}

impl Dom {
    async fn layout(&self) -> Result<Layout> {
        self.page.top().read(&DOM, "layout", Value::Null).await
    }

    /// The whole page, or a clip that is measured from its top left corner.
    pub async fn page_region(&self, clip: Option<Rect>) -> Result<Rect> {
        let layout = self.layout().await?;
        layout.fit(clip.unwrap_or(layout.page))
    }

    pub async fn viewport_region(&self, clip: Rect) -> Result<Rect> {
        self.layout().await?.fit_from_viewport(clip)
    }

    /// Waits for an element and scrolls it into view.
    pub async fn element_region(&self, query: &Query, timeout: Duration) -> Result<Rect> {
        let element = self.find(query, Actionability::IN_VIEW, timeout).await?;
        element.run::<Value>("revealAll", Value::Null).await?;
        let rect = element.rect().await?;
        self.layout().await?.fit_from_viewport(rect)
    }
}
