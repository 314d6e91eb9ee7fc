//! The DevTools messages that chromedriver relays on both wires.

use serde_json::{Value, json};

use super::{Event, Rect, WindowEvent, text};

pub const LOAD_EVENTS: [&str; 3] = ["Network.requestWillBeSent", "Network.loadingFinished", "Network.loadingFailed"];

/// Parameters of `Page.captureScreenshot`.
pub fn capture(region: Option<Rect>) -> Value {
    let mut params = json!({"format": "png", "optimizeForSpeed": true});
    if let Some(region) = region {
        params["clip"] = json!(region);
        params["clip"]["scale"] = 1.into();
        params["captureBeyondViewport"] = true.into();
    }
    params
}

pub fn load_event(method: &str, params: &Value) -> Option<WindowEvent> {
    let request = text(&params["requestId"]).to_owned();
    match method {
        "Network.requestWillBeSent" => {
            let kind = text(&params["type"]);
            // A worker's script has no loader, and its end is reported elsewhere.
            let watched = ["Script", "Stylesheet", "Image", "Font"].contains(&kind) && params["loaderId"] != "";
            watched.then_some(WindowEvent::LoadStarted { request, script: kind == "Script" })
        }
        "Network.loadingFinished" | "Network.loadingFailed" => Some(WindowEvent::LoadEnded { request }),
        _ => None,
    }
}

/// Reads a `downloadProgress` event. Each file is named after its download.
pub fn download_end(params: &Value) -> Option<Event> {
    let (key, state) = (text(&params["guid"]).to_owned(), text(&params["state"]));
    (state != "inProgress").then(|| Event::DownloadEnded { file: (state == "completed").then(|| key.clone()), key })
}
