//! The page at `/`. It holds no data of its own: it is a client of the WebSocket like any other.

use axum::{
    Router,
    http::{HeaderName, header},
    routing::get,
};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

macro_rules! files {
    ($($name:literal),* $(,)?) => {
        &[("/", include_str!("assets/index.html")), $((concat!("/assets/", $name), include_str!(concat!("assets/", $name)))),*]
    };
}

/// Each path with its content.
const FILES: &[(&str, &str)] = files![
    "browser.js",
    "command.js",
    "console.js",
    "control.js",
    "dialogs.js",
    "dom.js",
    "history.js",
    "icon.svg",
    "input.js",
    "layout.css",
    "main.js",
    "painter.js",
    "panels.css",
    "requests.js",
    "schema.js",
    "selection.js",
    "socket.js",
    "tasks.js",
    "theme.css",
    "theme.js",
];

/// Whether the path is one of the page's files, which a browser has to fetch before it can be given a token.
pub fn serves(path: &str) -> bool {
    FILES.iter().any(|(own, _)| *own == path)
}

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.iter().fold(Router::new(), |routes, &(path, content)| {
        let media_type = mime_guess::from_path(path).first_raw().unwrap_or("text/html");
        let headers = [
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::CACHE_CONTROL, "no-cache"),
            (header::REFERRER_POLICY, "no-referrer"),
            (HeaderName::from_static("cross-origin-opener-policy"), "same-origin"),
        ];
        let content_type = [(header::CONTENT_TYPE, format!("{media_type}; charset=utf-8"))];
        routes.route(path, get(move || async move { (content_type, headers, content) }))
    })
}
