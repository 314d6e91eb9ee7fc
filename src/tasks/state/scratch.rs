//! A window outside any task's tabs, opened when first needed, from which to reach any origin's storage.

use std::sync::Arc;

use crate::{
    backend::{UserContext, Viewport},
    config::Origin,
    error::Result,
    page::{Frame, Page, PageLimits},
    tasks::Task,
};

pub struct ScratchWindow<'a> {
    context: &'a UserContext,
    limits: Arc<PageLimits>,
    viewport: Viewport,
    page: Option<Arc<Page>>,
}

impl<'a> ScratchWindow<'a> {
    pub fn new(context: &'a UserContext, limits: Arc<PageLimits>, viewport: Viewport) -> Self {
        Self { context, limits, viewport, page: None }
    }

    pub fn of(task: &'a Task) -> Self {
        Self::new(&task.context, task.page_limits.clone(), *task.viewport.lock())
    }

    pub async fn visit(&mut self, origin: &Origin) -> Result<Frame> {
        let page = match &self.page {
            Some(page) => page,
            None => {
                self.page.insert(Page::new(self.context.open_tab().await?, self.limits.clone(), self.viewport, drop))
            }
        };
        page.tab.visit(origin.as_str()).await?;
        Ok(page.top())
    }
}
