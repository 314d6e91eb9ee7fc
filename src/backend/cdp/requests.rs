//! Follows requests through DevTools' `Network` events, and holds them through `Fetch`. Chrome's BiDi loses the hop
//! after a redirect when those events come in an order that it does not expect.

use std::collections::HashMap;

use base64::{Engine as _, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    DevTools, Transport,
    events::{self, Event, Headers, Paused, Sending},
};
use crate::{
    backend::{BodySide, Header, Interception, Response, Stage, Traffic, Verdict, reason_phrase, unreadable},
    error::Result,
};

/// Some requests never report an end, so past this many the older half is forgotten.
const MAX_OPEN: u64 = 10_000;

/// What happened to a request, and in which frame.
pub struct Report {
    pub traffic: Traffic,
    pub frame: Option<String>,
}

#[derive(Default)]
pub struct Requests {
    open: HashMap<String, OpenRequest>,
    seen: u64,
}

#[derive(Default)]
struct OpenRequest {
    serial: u64,
    /// The present hop; `None` for a request that began before the recording.
    sending: Option<Sending>,
    response: events::Response,
    hop: u64,
    /// Headers as they crossed the network, cookies included. They come apart from the other events, one set for each hop
    /// that the cache or a route did not answer.
    sent: Vec<Headers>,
    received: Vec<Headers>,
    crossings: usize,
    crossed: bool,
}

impl Requests {
    pub fn follow(&mut self, event: &Event, session: &str) -> Vec<Report> {
        let mut reports = Vec::new();
        match event {
            Event::HeadersSent { request_id, headers } => self.request(request_id).sent.push(headers.clone()),
            Event::HeadersReceived { request_id, headers } => self.request(request_id).received.push(headers.clone()),
            Event::RequestWillBeSent(sending) => {
                let request = self.request(&sending.request_id);
                if let Some(redirect) = &sending.redirect_response {
                    (request.response, request.crossed) = (redirect.clone(), sending.redirect_has_extra_info);
                    reports.extend(request.report(Stage::Completed(request.response()), session));
                    request.crossings += usize::from(std::mem::take(&mut request.crossed));
                    request.hop += 1;
                }
                request.sending = Some(sending.clone());
                reports.extend(request.report(Stage::Sending, session));
            }
            Event::ResponseReceived { request_id, response, has_extra_info } => {
                let request = self.request(request_id);
                (request.response, request.crossed) = (response.clone(), *has_extra_info);
                reports.extend(request.report(Stage::Responding(request.response()), session));
            }
            Event::LoadingFinished { request_id } if let Some(request) = self.open.remove(request_id) => {
                reports.extend(request.report(Stage::Completed(request.response()), session));
            }
            Event::LoadingFailed { request_id, error_text, .. } if let Some(request) = self.open.remove(request_id) => {
                reports.extend(request.report(Stage::Failed(error_text.clone()), session));
            }
            _ => {}
        }
        reports
    }

    fn request(&mut self, id: &str) -> &mut OpenRequest {
        self.seen += u64::from(!self.open.contains_key(id));
        if self.open.len() as u64 > MAX_OPEN {
            self.open.retain(|_, request| request.serial + MAX_OPEN / 2 > self.seen);
        }
        self.open.entry(id.to_owned()).or_insert_with(|| OpenRequest { serial: self.seen, ..OpenRequest::default() })
    }
}

impl OpenRequest {
    fn as_crossed(&self, sets: &[Headers], otherwise: &Headers) -> Vec<Header> {
        read_headers(sets.get(self.crossings).filter(|_| self.crossed).unwrap_or(otherwise))
    }

    fn response(&self) -> Response {
        let events::Response { status, headers, mime_type, .. } = &self.response;
        Response { status: *status, headers: self.as_crossed(&self.received, headers), mime_type: mime_type.clone() }
    }

    fn report(&self, stage: Stage, session: &str) -> Option<Report> {
        let Sending { request_id, request, r#type, frame_id, .. } = self.sending.as_ref()?;
        let described = describe(request_id, request, r#type.as_deref().unwrap_or_default(), stage);
        let headers = self.as_crossed(&self.sent, &request.headers);
        let traffic = Traffic { hop: self.hop, body_session: session.into(), headers, ..described };
        Some(Report { traffic, frame: frame_id.clone() })
    }
}

fn describe(id: &str, request: &events::Request, kind: &str, stage: Stage) -> Traffic {
    const KINDS: [&str; 8] = ["document", "fetch", "xhr", "script", "stylesheet", "image", "font", "media"];
    Traffic {
        request: id.into(),
        body_session: String::new(),
        hop: 0,
        method: request.method.clone(),
        url: request.url.clone(),
        resource_type: KINDS.into_iter().find(|known| known.eq_ignore_ascii_case(kind)).unwrap_or("other"),
        headers: read_headers(&request.headers),
        has_body: request.has_post_data == Some(true),
        body: request.post_data.clone(),
        stage,
        interception: Interception::default(),
    }
}

fn read_headers(headers: &Headers) -> Vec<Header> {
    headers.iter().flat_map(|(name, values)| values.split('\n').map(move |value| Header::new(name, value))).collect()
}

/// A held request. `send` gets the `Fetch` command that carries its verdict.
pub fn held(paused: Paused, send: impl FnOnce(&str, Value) + Send + 'static) -> Report {
    let Paused { request_id, frame_id, resource_type, request, auth_challenge } = paused;
    let stage = match &auth_challenge {
        Some(challenge) => Stage::Challenged(if challenge.source.as_deref() == Some("Proxy") { 407 } else { 401 }),
        None => Stage::Held,
    };
    let described = describe(&request_id, &request, &resource_type, stage);
    let interception = Interception::new(move |verdict| {
        let (method, mut params) = fetch_command(verdict, auth_challenge.is_some());
        params["requestId"] = request_id.into();
        send(method, params);
    });
    Report { traffic: Traffic { interception, ..described }, frame: frame_id }
}

fn fetch_command(verdict: Verdict, challenged: bool) -> (&'static str, Value) {
    let answer = |response: Value| ("Fetch.continueWithAuth", json!({"authChallengeResponse": response}));
    match verdict {
        Verdict::Proceed if challenged => answer(json!({"response": "Default"})),
        Verdict::Proceed => ("Fetch.continueRequest", json!({})),
        Verdict::ProceedWith(headers) => ("Fetch.continueRequest", json!({"headers": headers})),
        Verdict::Abort => ("Fetch.failRequest", json!({"errorReason": "Failed"})),
        Verdict::Respond { status, headers, body } => {
            let (phrase, body) = (reason_phrase(status), BASE64_STANDARD.encode(body));
            let response =
                json!({"responseCode": status, "responsePhrase": phrase, "responseHeaders": headers, "body": body});
            ("Fetch.fulfillRequest", response)
        }
        Verdict::Authenticate { username, password } => {
            answer(json!({"response": "ProvideCredentials", "username": username, "password": password}))
        }
        Verdict::Decline => answer(json!({"response": "CancelAuth"})),
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Body {
    #[serde(alias = "postData")]
    body: String,
    base64_encoded: Option<bool>,
}

impl<T: Transport> DevTools<T> {
    pub async fn body(&mut self, request: &str, side: BodySide) -> Result<Vec<u8>> {
        let method = match side {
            BodySide::Request => "Network.getRequestPostData",
            BodySide::Response => "Network.getResponseBody",
        };
        let found = self.0.send(method, json!({"requestId": request})).await?;
        match serde_json::from_value(found).map_err(unreadable)? {
            Body { body, base64_encoded: Some(true) } => BASE64_STANDARD.decode(body).map_err(unreadable),
            Body { body, .. } => Ok(body.into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn event(method: &str, mut params: Value) -> Event {
        params["requestId"] = "1".into();
        Event::read(method, params).unwrap()
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_hop_is_reported_with_no_other_hop_s_headers(mut places in prop::collection::vec(0..5usize, 2)) {
            let response = |status: u16| json!({"status": status, "headers": {}, "mimeType": ""});
            let sending = |url, redirect: Value| event("Network.requestWillBeSent", json!({
                "loaderId": "", "request": {"method": "GET", "url": url, "headers": {}},
                "redirectResponse": redirect, "redirectHasExtraInfo": true,
            }));
            let mut events = vec![
                sending("/a", Value::Null),
                sending("/b", response(302)),
                event("Network.responseReceived", json!({"response": response(200), "hasExtraInfo": true})),
                event("Network.loadingFinished", json!({})),
            ];
            places.sort();
            for (place, url) in places.into_iter().zip(["/a", "/b"]).rev() {
                events.insert(place, event("Network.requestWillBeSentExtraInfo", json!({"headers": {"for": url}})));
            }
            let (mut requests, mut ends) = (Requests::default(), Vec::new());
            for Report { traffic, .. } in events.iter().flat_map(|event| requests.follow(event, "")) {
                prop_assert!(traffic.headers.iter().all(|header| header.value == traffic.url));
                if let Stage::Completed(response) = traffic.stage {
                    ends.push((traffic.hop, traffic.url, response.status));
                }
            }
            prop_assert_eq!(ends, [(0, "/a".into(), 302), (1, "/b".into(), 200)]);
        }
    }
}
