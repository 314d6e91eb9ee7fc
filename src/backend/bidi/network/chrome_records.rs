//! Follows Chrome's requests through DevTools' `Network` events. Chrome's BiDi loses the hop after a redirect when those
//! events come in an order that it does not expect.

use std::collections::HashMap;

use base64::{Engine as _, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::super::{Bidi, events::DEVTOOLS_PREFIX};
use crate::{
    backend::{Header, Hold, Response, Side, Stage, Subscription, Traffic, devtools::LOAD_EVENTS, text},
    error::{Code, Context, Result},
};

const FURTHER_EVENTS: [&str; 3] =
    ["Network.responseReceived", "Network.requestWillBeSentExtraInfo", "Network.responseReceivedExtraInfo"];

/// Some requests never report an end, so past this many the older half is forgotten.
const MAX_OPEN: u64 = 10_000;

#[derive(Default)]
pub struct Requests {
    recorders: usize,
    open: HashMap<String, Request>,
    seen: u64,
}

#[derive(Default)]
struct Request {
    serial: u64,
    /// The present hop's `requestWillBeSent`.
    sending: Value,
    response: Value,
    hop: u64,
    /// Headers as they crossed the network, cookies included. They come apart from the other events, one set for each hop
    /// that the cache or a route did not answer.
    sent: Vec<Value>,
    received: Vec<Value>,
    crossings: usize,
    crossed: bool,
}

impl Bidi {
    pub(super) async fn record_in_chrome(&self, tap: &mut Subscription, jars: [&str; 1]) -> Result<()> {
        let translator = self.translator.clone();
        translator.requests.lock().recorders += 1;
        tap.0.push(Box::new(move || translator.requests.lock().stop()));
        let events: Vec<_> =
            LOAD_EVENTS.iter().chain(&FURTHER_EVENTS).map(|event| format!("{DEVTOOLS_PREFIX}{event}")).collect();
        self.subscribe(tap, json!({"events": events, "userContexts": jars})).await
    }

    pub(super) async fn body_in_chrome(&self, request: &str, session: &str, side: Side) -> Result<Vec<u8>> {
        let (method, field) = match side {
            Side::Request => ("Network.getRequestPostData", "postData"),
            Side::Response => ("Network.getResponseBody", "body"),
        };
        let found = self.connection.devtools(Some(session), method, json!({"requestId": request})).await?;
        match found["base64Encoded"] == true {
            true => BASE64_STANDARD.decode(text(&found[field])).context(Code::ActionFailed, "decoding a body"),
            false => Ok(text(&found[field]).into()),
        }
    }
}

impl Requests {
    fn stop(&mut self) {
        self.recorders -= 1;
        if self.recorders == 0 {
            self.open = HashMap::new();
        }
    }

    /// What a relayed event says, each with the frame that it is about.
    pub fn follow(&mut self, method: &str, relayed: &Value) -> Vec<(Traffic, String)> {
        if self.recorders == 0 || !method.starts_with("Network.") {
            return Vec::new();
        }
        let (event, session) = (&relayed["params"], text(&relayed["session"]));
        let id = text(&event["requestId"]);
        let (request, mut news) = (self.request(id), Vec::new());
        match method {
            "Network.requestWillBeSentExtraInfo" => request.sent.push(event["headers"].clone()),
            "Network.responseReceivedExtraInfo" => request.received.push(event["headers"].clone()),
            "Network.requestWillBeSent" => {
                if event["redirectResponse"].is_object() {
                    request.answer(&event["redirectResponse"], &event["redirectHasExtraInfo"]);
                    news.extend(request.report(Stage::Completed(request.response()), session));
                    request.crossings += usize::from(std::mem::take(&mut request.crossed));
                    request.hop += 1;
                }
                request.sending = event.clone();
                news.extend(request.report(Stage::Sending, session));
            }
            "Network.responseReceived" => {
                request.answer(&event["response"], &event["hasExtraInfo"]);
                news.extend(request.report(Stage::Responding(request.response()), session));
            }
            _ => {
                let failure = event["errorText"].as_str().map(|cause| Stage::Failed(cause.into()));
                news.extend(request.report(failure.unwrap_or_else(|| Stage::Completed(request.response())), session));
                self.open.remove(id);
            }
        }
        news
    }

    fn request(&mut self, id: &str) -> &mut Request {
        self.seen += u64::from(!self.open.contains_key(id));
        if self.open.len() as u64 > MAX_OPEN {
            self.open.retain(|_, request| request.serial + MAX_OPEN / 2 > self.seen);
        }
        self.open.entry(id.to_owned()).or_insert_with(|| Request { serial: self.seen, ..Request::default() })
    }
}

impl Request {
    fn answer(&mut self, response: &Value, crossed: &Value) {
        (self.response, self.crossed) = (response.clone(), *crossed == true);
    }

    fn as_crossed(&self, sets: &[Value]) -> Option<Vec<Header>> {
        sets.get(self.crossings).filter(|_| self.crossed).map(read_headers)
    }

    fn response(&self) -> Response {
        Response {
            status: self.response["status"].as_u64().unwrap_or_default() as u16,
            headers: self.as_crossed(&self.received).unwrap_or_else(|| read_headers(&self.response["headers"])),
            mime_type: text(&self.response["mimeType"]).into(),
        }
    }

    /// Nothing for a request that began before the recording.
    fn report(&self, stage: Stage, session: &str) -> Option<(Traffic, String)> {
        self.sending.as_object()?;
        let described = describe(&self.sending, &self.sending["type"]);
        let headers = self.as_crossed(&self.sent).unwrap_or(described.headers);
        let traffic = Traffic { hop: self.hop, keeper: session.into(), headers, stage, ..described };
        Some((traffic, text(&self.sending["frameId"]).to_owned()))
    }
}

/// Reads the request in a `Network` or `Fetch` event.
pub(super) fn describe(event: &Value, kind: &Value) -> Traffic {
    const KINDS: [&str; 8] = ["document", "fetch", "xhr", "script", "stylesheet", "image", "font", "media"];
    let request = &event["request"];
    Traffic {
        request: text(&event["requestId"]).into(),
        keeper: String::new(),
        hop: 0,
        method: text(&request["method"]).into(),
        url: text(&request["url"]).into(),
        resource_type: KINDS.into_iter().find(|known| known.eq_ignore_ascii_case(text(kind))).unwrap_or("other"),
        headers: read_headers(&request["headers"]),
        has_body: request["hasPostData"] == true,
        body: request["postData"].as_str().map(str::to_owned),
        stage: Stage::Sending,
        hold: Hold::default(),
    }
}

/// DevTools joins a repeated header's values with line breaks.
fn read_headers(headers: &Value) -> Vec<Header> {
    let each = |(name, values): (&String, &Value)| {
        text(values).split('\n').map(|value| Header::new(name, value)).collect::<Vec<_>>()
    };
    headers.as_object().into_iter().flatten().flat_map(each).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_hop_is_reported_with_no_other_hop_s_headers(mut places in prop::collection::vec(0..5usize, 2)) {
            let sending = |url, redirect: Value| json!({"request": {"url": url}, "redirectResponse": redirect, "redirectHasExtraInfo": true});
            let mut events = vec![
                ("Network.requestWillBeSent", sending("/a", Value::Null)),
                ("Network.requestWillBeSent", sending("/b", json!({"status": 302}))),
                ("Network.responseReceived", json!({"response": {"status": 200}, "hasExtraInfo": true})),
                ("Network.loadingFinished", json!({})),
            ];
            places.sort();
            for (place, url) in places.into_iter().zip(["/a", "/b"]).rev() {
                events.insert(place, ("Network.requestWillBeSentExtraInfo", json!({"headers": {"for": url}})));
            }
            let mut requests = Requests { recorders: 1, ..Requests::default() };
            let news = events.iter().flat_map(|(method, params)| requests.follow(method, &json!({"params": params})));
            let mut ends = Vec::new();
            for (traffic, _) in news {
                prop_assert!(traffic.headers.iter().all(|header| header.value == traffic.url));
                if let Stage::Completed(response) = traffic.stage {
                    ends.push((traffic.hop, traffic.url, response.status));
                }
            }
            prop_assert_eq!(ends, [(0, "/a".into(), 302), (1, "/b".into(), 200)]);
        }
    }
}
