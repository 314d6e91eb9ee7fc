//! Cookies, emulation and permissions over BiDi.

use std::{path::Path, sync::Arc};

use async_trait::async_trait;
use futures_util::future::join_all;

use super::{
    Bidi, BidiTab,
    commands::{
        BytesValue, Command, Cookies, NetworkConditions, PartialCookie, Partition, Permission, Scope, user_context,
    },
    network::write_headers,
};
use crate::{
    backend::{BrowserDelegate, Cookie, Network, Setting, TabDelegate, WindowId, unless_refused},
    error::Result,
};

fn partition(context: Option<&str>) -> Partition<'_> {
    Partition { user_context: user_context(context), source_origin: None }
}

impl Bidi {
    /// False for what BiDi has no settled command for.
    pub(super) async fn emulate_in(&self, scope: Scope<'_>, setting: &Setting) -> Result<bool> {
        let command = match setting {
            Setting::Locale(locale) => Command::SetLocale { locale: locale.as_deref(), scope },
            Setting::TimeZone(zone) => Command::SetTimezone { timezone: zone.as_deref(), scope },
            Setting::UserAgent(agent) => Command::SetUserAgent { user_agent: agent.as_deref(), scope },
            Setting::Geolocation(position) => Command::SetGeolocation { coordinates: *position, scope },
            Setting::Offline(offline) => Command::SetNetworkConditions {
                network_conditions: offline.then_some(NetworkConditions::Offline),
                scope,
            },
            Setting::Headers(headers) => Command::SetExtraHeaders { headers: write_headers(headers), scope },
            Setting::ColorScheme(_) => return Ok(false),
        };
        self.connection.run(command).await.map(|()| true)
    }

    async fn set_cookie(&self, context: Option<&str>, cookie: &Cookie) -> Result<()> {
        let partition = Partition { source_origin: cookie.partition_key.as_deref(), ..partition(context) };
        let cookie = PartialCookie {
            name: &cookie.name,
            value: BytesValue::String(cookie.value.clone()),
            domain: &cookie.domain,
            path: &cookie.path,
            http_only: cookie.http_only,
            secure: cookie.secure,
            expiry: cookie.expiry(),
            same_site: cookie.policy().map(|policy| format!("{policy:?}").to_lowercase()),
        };
        unless_refused(self.connection.run(Command::SetCookie { cookie, partition }).await)
    }
}

#[async_trait]
impl BrowserDelegate for Bidi {
    fn tab(&self, window: &WindowId) -> Arc<dyn TabDelegate> {
        Arc::new(BidiTab::new(self, window, super::network::NETWORK_EVENTS))
    }

    fn network(&self) -> Option<Arc<dyn Network>> {
        Some(Arc::new(self.connection.clone()))
    }

    async fn cookies(&self, context: Option<&str>) -> Result<Vec<Cookie>> {
        let Cookies { cookies } = self.connection.call(Command::GetCookies { partition: partition(context) }).await?;
        Ok(cookies.into_iter().map(Cookie::from).collect())
    }

    async fn cookies_under(&self, context: Option<&str>, origin: &str) -> Result<Vec<Cookie>> {
        let under = async |origin| -> Result<Vec<Cookie>> {
            let partition = Partition { source_origin: Some(origin), ..partition(context) };
            let Cookies { cookies } = self.connection.call(Command::GetCookies { partition }).await?;
            Ok(cookies.into_iter().map(Cookie::from).collect())
        };
        // Firefox adds the site's own unpartitioned cookies. Under a scheme that no page has, it gives only those.
        let pageless = format!("wss://{}", origin.split_once("://").unwrap_or_default().1);
        let (mut cookies, unpartitioned) = tokio::try_join!(under(origin), under(&pageless))?;
        cookies.retain(|cookie| !unpartitioned.contains(cookie));
        Ok(cookies)
    }

    async fn set_cookies(&self, context: Option<&str>, cookies: &[Cookie]) -> Result<()> {
        join_all(cookies.iter().map(|cookie| self.set_cookie(context, cookie))).await.into_iter().collect()
    }

    async fn clear_cookies(&self, context: Option<&str>) -> Result<()> {
        self.connection.run(Command::DeleteCookies { partition: partition(context) }).await
    }

    /// The launch's preferences have named the folder.
    async fn keep_downloads(&self, _: Option<&str>, _: &Path) -> Result<()> {
        Ok(())
    }

    async fn emulate(&self, context: &str, setting: &Setting) -> Result<bool> {
        self.emulate_in(Scope::UserContext([context]), setting).await
    }

    async fn grant(&self, context: Option<&str>, origin: &str, name: &str) -> Result<()> {
        let (descriptor, user_context) = (Permission { name }, user_context(context));
        self.connection.run(Command::SetPermission { descriptor, state: "granted", origin, user_context }).await
    }
}
