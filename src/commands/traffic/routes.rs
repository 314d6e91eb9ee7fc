//! `route` and `unroute`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    commands::headers,
    error::{Code, Result},
    protocol::Call,
    tasks::traffic::{Route, RouteAction},
    url_match::UrlPattern,
};

const MAX_ROUTES: usize = 200;
const MAX_MOCK_BYTES: usize = 8 << 20;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum RouteKind {
    Abort,
    Mock,
    /// Lets requests through that an earlier route would catch.
    Resume,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Add {
    /// A glob over the whole URL: `*` stops at `/`, `**` does not. The newest route that matches decides.
    #[schemars(length(min = 1))]
    url_pattern: String,
    /// The default is `mock` if any part of a response is given, and else `abort`.
    action: Option<RouteKind>,
    /// Text, or any other JSON to send as JSON.
    body: Option<Value>,
    /// 200 by default.
    #[schemars(range(min = 200, max = 599))]
    status: Option<u16>,
    /// `application/json` by default.
    content_type: Option<String>,
    headers: Option<Map<String, Value>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Added {
    url_pattern: String,
    action: RouteKind,
}

pub async fn add(call: Call, Add { url_pattern, action, body, status, content_type, headers }: Add) -> Result<Added> {
    let (monitor, pattern) = (call.task()?.monitor()?, UrlPattern::glob(&url_pattern)?);
    let has_response = body.is_some() || status.is_some() || content_type.is_some() || headers.is_some();
    let action = action.unwrap_or(if has_response { RouteKind::Mock } else { RouteKind::Abort });
    let body = body.map(|body| body.as_str().map_or_else(|| body.to_string(), str::to_owned)).unwrap_or_default();
    if body.len() > MAX_MOCK_BYTES {
        return Err(Code::LimitExceeded.error(format!("a mock's body has at most {MAX_MOCK_BYTES} bytes")));
    }
    let mut headers = headers.unwrap_or_default();
    // A cached mock would outlast its route, and reach other tasks.
    for (name, value) in
        [("Content-Type", content_type.as_deref().unwrap_or("application/json")), ("Cache-Control", "no-store")]
    {
        if !headers.keys().any(|given| given.trim().eq_ignore_ascii_case(name)) {
            headers.insert(name.into(), value.into());
        }
    }
    let effect = match action {
        RouteKind::Abort => RouteAction::Abort,
        RouteKind::Resume => RouteAction::Resume,
        RouteKind::Mock => {
            RouteAction::Mock { status: status.unwrap_or(200), headers: headers::checked(headers)?, body: body.into() }
        }
    };
    let added = monitor.change_rules(|rules| {
        rules.routes.retain(|route| route.pattern.as_str() != pattern.as_str());
        (rules.routes.len() < MAX_ROUTES).then(|| rules.routes.push(Route { pattern, effect }))
    });
    added.await?.ok_or_else(|| Code::LimitExceeded.error(format!("a task has at most {MAX_ROUTES} routes")))?;
    Ok(Added { url_pattern, action })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Remove {
    /// As it was given to `route`; without it, all routes go.
    url_pattern: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Removed {
    removed: usize,
    /// The patterns of the routes that remain.
    routes: Vec<String>,
}

pub async fn remove(call: Call, Remove { url_pattern }: Remove) -> Result<Removed> {
    let named = |route: &mut Route| url_pattern.as_ref().is_none_or(|pattern| pattern.trim() == route.pattern.as_str());
    let monitor = call.task()?.monitor()?;
    let removed = monitor.change_rules(|rules| Removed {
        removed: rules.routes.extract_if(.., named).count(),
        routes: rules.routes.iter().map(|route| route.pattern.to_string()).collect(),
    });
    removed.await
}
