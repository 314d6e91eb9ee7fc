//! Firefox over classic WebDriver, with a temporary extension for what that lacks.

use std::{path::Path, sync::Arc};

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::json;
use webdriver::command::WindowRectParameters;

use super::extension::Extension;
use crate::{
    backend::{
        Base64, BrowserDelegate, Capabilities, Capture, Cookie, Delegates, FrameId, Input, Network, Parts, Rect,
        ReportedCookie, SameSite, Setting, TabDelegate, Viewport, WindowId,
        classic::{Classic, Command, RawCommand},
    },
    error::{Code, Error, Result},
};

pub const CAPABILITIES: Capabilities = Capabilities {
    concurrent: false,
    user_contexts: false,
    isolated_world: false,
    reports_history_moves: true,
    emulation: false,
    color_scheme: false,
    locale_per_process: false,
    input_per_frame: true,
    hooks_in_foreign_frames: true,
    single_focus: true,
    html_drag: false,
    drag_spans_calls: true,
    capture_resizes_tab: false,
    first_window_usable: true,
    downloads_named_by_key: false,
};

const MEASURE_WINDOW: &str =
    "return { inner: [innerWidth, innerHeight], frame: [outerWidth - innerWidth, outerHeight - innerHeight] }";
/// The page learns of a new size a little after the window has it.
const RESIZE_ATTEMPTS: usize = 4;

pub async fn connect(Parts { session, events, preload }: Parts) -> Result<Delegates> {
    let extension = Arc::new(Extension::new());
    let classic = Classic::new(session, events, extension.clone());
    extension.install(&classic, preload).await?;
    let browser = Arc::new(Firefox { classic: classic.clone(), extension });
    Ok(Delegates { capabilities: CAPABILITIES, wire: Arc::new(classic), browser })
}

fn needs_bidi(what: &str) -> Error {
    Code::Unsupported.error(format!("Firefox takes {what} only over BiDi"))
}

struct Firefox {
    classic: Classic,
    extension: Arc<Extension>,
}

#[async_trait]
impl BrowserDelegate for Firefox {
    fn tab(&self, window: &WindowId) -> Arc<dyn TabDelegate> {
        Arc::new(FirefoxTab {
            classic: self.classic.clone(),
            extension: self.extension.clone(),
            window: window.clone(),
        })
    }

    fn network(&self) -> Option<Arc<dyn Network>> {
        None
    }

    async fn cookies(&self, _: Option<&str>) -> Result<Vec<Cookie>> {
        self.extension.ask_for_cookies(&self.classic, json!({})).await
    }

    async fn set_cookies(&self, _: Option<&str>, cookies: &[Cookie]) -> Result<()> {
        let details: Vec<_> = cookies.iter().map(cookie_details).collect();
        self.extension.ask_for_cookies(&self.classic, json!({"set": details})).await.map(drop)
    }

    async fn clear_cookies(&self, _: Option<&str>) -> Result<()> {
        self.extension.ask_for_cookies(&self.classic, json!({"clear": true})).await.map(drop)
    }

    /// The launch's preferences have named the folder.
    async fn keep_downloads(&self, _: Option<&str>, _: &Path) -> Result<()> {
        Ok(())
    }

    async fn emulate(&self, _: &str, _: &Setting) -> Result<bool> {
        Ok(false)
    }

    async fn grant(&self, _: Option<&str>, _: &str, _: &str) -> Result<()> {
        Err(needs_bidi("permissions"))
    }
}

/// The details of the extension API's `cookies.set`, where null stands for absent.
fn cookie_details(cookie: &Cookie) -> serde_json::Value {
    let policy = cookie.policy().map(|policy| match policy {
        SameSite::Strict => "strict",
        SameSite::Lax => "lax",
        SameSite::None => "no_restriction",
    });
    json!({
        "url": format!("https://{}/", cookie.domain.trim_start_matches('.')),
        "domain": cookie.domain.starts_with('.').then_some(&cookie.domain),
        "name": cookie.name, "value": cookie.value, "path": cookie.path, "httpOnly": cookie.http_only,
        "secure": cookie.secure, "expirationDate": cookie.expiry(), "sameSite": policy,
        "partitionKey": cookie.partition_key.as_ref().map(|site| json!({"topLevelSite": site, "hasCrossSiteAncestor": cookie.has_cross_site_ancestor()})),
    })
}

struct FirefoxTab {
    classic: Classic,
    extension: Arc<Extension>,
    window: WindowId,
}

#[derive(Deserialize)]
struct WindowSize {
    inner: [u32; 2],
    frame: [i32; 2],
}

#[async_trait]
impl TabDelegate for FirefoxTab {
    async fn set_up(&self) -> Result<()> {
        self.classic.at_window(&self.window).await?.poll_document(&self.window).await
    }

    /// The extension hooks every tab, for as long as the browser runs.
    async fn release(&self) -> Result<()> {
        Ok(())
    }

    async fn set_viewport(&self, Viewport { size, pixel_ratio }: Viewport) -> Result<()> {
        if pixel_ratio.is_some() {
            return Err(needs_bidi("a pixel ratio"));
        }
        let mut session = self.classic.at_window(&self.window).await?;
        for _ in 0..RESIZE_ATTEMPTS {
            // A dialog that interrupts the script leaves it without a result.
            let Some(WindowSize { inner, frame }) = session.script(MEASURE_WINDOW).await? else { continue };
            if inner == [size.width, size.height] {
                return Ok(());
            }
            let (width, height) = (Some(size.width as i32 + frame[0]), Some(size.height as i32 + frame[1]));
            session.run(|| Command::SetWindowRect(WindowRectParameters { x: None, y: None, width, height })).await?;
        }
        let message = format!("Firefox's window cannot hold a {size} viewport (500 px is its narrowest); BiDi can");
        Err(Code::Unsupported.error(message))
    }

    async fn emulate(&self, _: &Setting) -> Result<()> {
        Err(needs_bidi("this setting"))
    }

    async fn stop_loading(&self) -> Result<()> {
        self.classic.at_window(&self.window).await?.script("window.stop()").await
    }

    async fn perform(&self, frame: &FrameId, steps: &[Input]) -> Result<()> {
        self.classic.perform(frame, steps).await
    }

    async fn has_trace(&self, trace: u64) -> Result<bool> {
        self.extension.has_trace(&self.classic, &self.window, trace).await
    }

    /// Listing all cookies opens a window, which takes the focus from the page.
    async fn page_cookies(&self) -> Result<Option<Vec<Cookie>>> {
        let mut session = self.classic.at_window(&self.window).await?;
        let cookies: Vec<ReportedCookie<String>> = session.call(|| Command::GetCookies).await?;
        Ok(Some(cookies.into_iter().map(Cookie::from).collect()))
    }

    async fn insert_text(&self, _: &str) -> Result<bool> {
        Ok(false)
    }

    async fn capture(&self, region: Option<Rect>) -> Result<Capture> {
        let mut session = self.classic.at_window(&self.window).await?;
        let Base64(png) = match region {
            Some(_) => session.call(|| RawCommand::get("moz/screenshot/full")).await?,
            None => session.call(|| Command::TakeScreenshot).await?,
        };
        Ok(Capture { png, unclipped: region.is_some() })
    }
}
