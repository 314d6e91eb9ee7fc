//! A temporary extension that gives Firefox on classic WebDriver what BiDi has built in: a script that runs before
//! each page's own, and word of requests, downloads and openers.

use std::io::{Cursor, Write};

use base64::{Engine as _, prelude::BASE64_STANDARD};
use serde_json::json;
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::error::{Code, Context, Result};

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
        "permissions": ["downloads", "webNavigation", "webRequest", "<all_urls>"],
        "background": {"scripts": ["background.js"]},
        "content_scripts": [content_script("preload.js", "MAIN", true), content_script("relay.js", "ISOLATED", false)],
    });
    let files = [
        ("manifest.json", &*manifest.to_string()),
        ("background.js", include_str!("firefox_extension/background.js")),
        ("relay.js", include_str!("firefox_extension/relay.js")),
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
