//! A temporary extension that gives Firefox on classic WebDriver what BiDi has built in: a script that runs before
//! each page's own, word of requests, downloads and openers, and all sites' cookies.

use std::{
    hash::{BuildHasher, RandomState},
    io::{Cursor, Write},
    sync::LazyLock,
};

use base64::{Engine as _, prelude::BASE64_STANDARD};
use serde_json::json;
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::error::{Code, Context, Result};

/// The type of the event that asks the extension about cookies. No page can guess it, so none can ask.
pub fn cookie_channel() -> &'static str {
    // The standard library keys its hashers from the system's random source.
    static CHANNEL: LazyLock<String> =
        LazyLock::new(|| [0, 1].map(|half| format!("{:016x}", RandomState::new().hash_one(half))).concat());
    &CHANNEL
}

/// The extension as a base64 archive.
pub fn pack(preload: &str) -> Result<String> {
    let content_script = |file: &str, world: &str, all_frames: bool| {
        json!({
            "js": [file], "world": world, "all_frames": all_frames, "matches": ["<all_urls>"],
            "run_at": "document_start", "match_about_blank": true, "match_origin_as_fallback": true,
        })
    };
    let manifest = json!({
        "manifest_version": 2, "name": "tabwire", "version": env!("CARGO_PKG_VERSION"),
        "permissions": ["browsingData", "cookies", "downloads", "webNavigation", "webRequest", "webRequestBlocking", "<all_urls>"],
        "background": {"scripts": ["background.js", "downloads.js", "cookies.js"]},
        "content_scripts": [content_script("preload.js", "MAIN", true), content_script("relay.js", "ISOLATED", true)],
    });
    let files = [
        ("manifest.json", &*manifest.to_string()),
        ("background.js", include_str!("firefox_extension/background.js")),
        ("downloads.js", include_str!("firefox_extension/downloads.js")),
        ("cookies.js", include_str!("firefox_extension/cookies.js")),
        ("relay.js", &include_str!("firefox_extension/relay.js").replace("COOKIE-CHANNEL", cookie_channel())),
        ("preload.js", preload),
    ];
    let write = || -> zip::result::ZipResult<Vec<u8>> {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, text) in files {
            archive.start_file(name, SimpleFileOptions::default())?;
            archive.write_all(text.as_bytes())?;
        }
        Ok(archive.finish()?.into_inner())
    };
    Ok(BASE64_STANDARD.encode(write().context(Code::BrowserUnavailable, "packing the Firefox extension")?))
}
