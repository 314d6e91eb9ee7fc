//! A set of cookies and storage, and the tabs that open in it.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use super::{Cookie, Network, Purpose, Setting, Subscription, browser::Backend, tab::Tab};
use crate::{config::Origin, error::Result};

/// The browser's default context, or a private one that is removed when this is dropped.
pub struct UserContext {
    backend: Arc<Backend>,
    id: Option<String>,
    removed: AtomicBool,
}

/// Runs a call that makes something in the browser to its end, so that what it makes has an owner to clean it up
/// even if the caller gives up.
async fn uncancelled<T: Send + 'static>(call: impl Future<Output = T> + Send + 'static) -> T {
    tokio::spawn(call).await.expect("a call to the browser does not panic")
}

impl UserContext {
    pub fn default_of(backend: &Arc<Backend>) -> Self {
        Self { backend: backend.clone(), id: None, removed: AtomicBool::new(false) }
    }

    /// A private context. Without `Capabilities::user_contexts`, it is the default one.
    pub async fn create(backend: &Arc<Backend>) -> Result<Self> {
        let mut context = Self::default_of(backend);
        uncancelled(async move {
            context.id = context.backend.wire.create_context().await?;
            Ok(context)
        })
        .await
    }

    pub async fn remove(&self) -> Result<()> {
        match self.take_id() {
            Some(id) => self.backend.wire.remove_context(&id).await,
            None => Ok(()),
        }
    }

    fn take_id(&self) -> Option<String> {
        self.id.clone().filter(|_| !self.removed.swap(true, Ordering::Relaxed))
    }

    pub async fn open_tab(&self) -> Result<Arc<Tab>> {
        let (backend, id) = (self.backend.clone(), self.id.clone());
        uncancelled(async move { Ok(Tab::own(&backend, backend.open_window(id.as_deref()).await?)) }).await
    }

    pub async fn cookies(&self) -> Result<Vec<Cookie>> {
        self.backend.delegate.cookies(self.id.as_deref()).await
    }

    /// Like `cookies`, and finds out which are partitioned under these top-level origins if the browser does not say.
    pub async fn cookies_with_partitions(&self, origins: &[Origin]) -> Result<Vec<Cookie>> {
        let mut cookies = self.cookies().await?;
        for origin in origins {
            for partitioned in self.backend.delegate.cookies_under(self.id.as_deref(), origin.as_str()).await? {
                if let Some(cookie) = cookies.iter_mut().find(|cookie| **cookie == partitioned) {
                    cookie.partition_key = Some(origin.to_string());
                }
            }
        }
        Ok(cookies)
    }

    /// A cookie that the browser dislikes is dropped without a word.
    pub async fn set_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        self.backend.delegate.set_cookies(self.id.as_deref(), cookies).await
    }

    pub async fn clear_cookies(&self) -> Result<()> {
        self.backend.delegate.clear_cookies(self.id.as_deref()).await
    }

    /// Makes its downloads land in `BrowserDescription::downloads`.
    pub async fn keep_downloads(&self) -> Result<()> {
        let Some(folder) = &self.backend.description.downloads else { return Ok(()) };
        self.backend.delegate.keep_downloads(self.id.as_deref(), folder).await
    }

    /// Overrides a setting in a private context's present and future tabs. If this gives false, each tab needs it.
    pub async fn emulate(&self, setting: &Setting) -> Result<bool> {
        let Some(id) = &self.id else { return Ok(false) };
        self.backend.delegate.emulate(id, setting).await
    }

    /// Grants a permission by its name in the Permissions API.
    pub async fn grant(&self, origin: &str, permission: &str) -> Result<()> {
        self.backend.delegate.grant(self.id.as_deref(), origin, permission).await
    }

    pub async fn subscribe(&self, network: &Arc<dyn Network>, purpose: Purpose) -> Result<Subscription> {
        let (network, id) = (network.clone(), self.id.clone());
        uncancelled(async move { network.subscribe(id.as_deref(), purpose).await }).await
    }
}

impl Tab {
    /// The cookies of the page that it shows, where listing all of the browser's would disturb its pages.
    pub async fn page_cookies(&self) -> Result<Option<Vec<Cookie>>> {
        self.while_alive(self.delegate.page_cookies()).await
    }
}

impl Drop for UserContext {
    fn drop(&mut self) {
        if let Some(id) = self.take_id().filter(|_| self.backend.death().is_none()) {
            let wire = self.backend.wire.clone();
            tokio::spawn(async move { wire.remove_context(&id).await });
        }
    }
}
