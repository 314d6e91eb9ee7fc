//! What a task wants done with the requests that the browser holds for it.

use std::collections::{HashMap, VecDeque};

use base64::{Engine as _, prelude::BASE64_STANDARD};

use crate::{
    backend::{Header, Stage, Traffic, Verdict},
    config::Origin,
    url_match::UrlPattern,
};

/// How many redirects are remembered, and how many requests that were given a password.
const KEPT: usize = 256;

pub struct Route {
    pub pattern: UrlPattern,
    pub effect: RouteAction,
}

pub enum RouteAction {
    Abort,
    Resume,
    Mock { status: u16, headers: Vec<Header>, body: Vec<u8> },
}

pub struct Login {
    pub username: String,
    pub password: String,
    /// Send it as Basic with every request, which leaves nothing in the password cache that tasks share.
    pub unasked: bool,
}

#[derive(Default)]
pub struct Rules {
    /// The last one that matches decides.
    pub routes: Vec<Route>,
    pub headers: HashMap<Origin, Vec<Header>>,
    pub logins: HashMap<Origin, Login>,
    pub(super) aborted_documents: u64,
    /// Where requests were redirected to, newest first.
    redirects: VecDeque<(String, Option<Origin>)>,
    answered: VecDeque<(String, Origin)>,
}

impl Rules {
    pub fn hold_requests(&self) -> bool {
        !self.routes.is_empty() || !self.headers.is_empty() || self.logins.values().any(|login| login.unasked)
    }

    pub(super) fn note(&mut self, request: &Traffic) {
        if matches!(request.stage, Stage::Sending) && request.hop > 0 {
            self.redirects.push_front((request.request.clone(), Origin::of(&request.url)));
            self.redirects.truncate(KEPT);
        }
    }

    pub fn judge(&mut self, request: &Traffic) -> Verdict {
        let origin = Origin::of(&request.url);
        if let Stage::Challenged(status) = request.stage {
            // After a redirect, Firefox reports a challenge with the URL and status of the hop before.
            let latest = self.redirects.iter().find(|(id, _)| *id == request.request).map(|(_, origin)| origin.clone());
            let asker = latest.unwrap_or(origin.filter(|_| status == 401)).filter(|_| status != 407);
            return asker.map_or(Verdict::Decline, |asker| self.answer_challenge(request, asker));
        }
        match self.routes.iter().rfind(|route| route.pattern.matches(&request.url)).map(|route| &route.effect) {
            Some(RouteAction::Abort) => {
                self.aborted_documents += u64::from(request.resource_type == "document");
                Verdict::Abort
            }
            Some(RouteAction::Mock { status, headers, body }) => mock(request, *status, headers, body),
            Some(RouteAction::Resume) | None => {
                origin.map_or(Verdict::Proceed, |origin| self.add_headers(request, &origin))
            }
        }
    }

    fn answer_challenge(&mut self, request: &Traffic, origin: Origin) -> Verdict {
        let attempt = (request.request.clone(), origin);
        // A second challenge means that the password is wrong.
        let login = self.logins.get(&attempt.1).filter(|_| !self.answered.contains(&attempt));
        let Some(Login { username, password, unasked: false }) = login else { return Verdict::Decline };
        self.answered.push_front(attempt);
        self.answered.truncate(KEPT);
        Verdict::Authenticate { username: username.clone(), password: password.clone() }
    }

    fn add_headers(&self, request: &Traffic, origin: &Origin) -> Verdict {
        let basic = self.logins.get(origin).filter(|login| login.unasked && header(request, "authorization").is_none());
        let basic = basic.map(|login| {
            let encoded = BASE64_STANDARD.encode(format!("{}:{}", login.username, login.password));
            Header::new("Authorization", format!("Basic {encoded}"))
        });
        let added: Vec<_> = basic.into_iter().chain(self.headers.get(origin).into_iter().flatten().cloned()).collect();
        if added.is_empty() { Verdict::Proceed } else { Verdict::ProceedWith(overlay(&request.headers, &added)) }
    }
}

fn header<'a>(request: &'a Traffic, name: &str) -> Option<&'a str> {
    request.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name)).map(|header| header.value.as_str())
}

fn overlay(below: &[Header], above: &[Header]) -> Vec<Header> {
    let shows = |header: &&Header| !above.iter().any(|other| other.name.eq_ignore_ascii_case(&header.name));
    below.iter().filter(shows).chain(above).cloned().collect()
}

/// A mock is meant to be read, so it satisfies CORS, preflight included.
fn mock(request: &Traffic, status: u16, headers: &[Header], body: &[u8]) -> Verdict {
    let echo = |name, asked| header(request, asked).map(|value| Header::new(name, value));
    // Chrome adds `Origin` only after the request has been held.
    let referrer = header(request, "referer").and_then(Origin::of);
    let asker = header(request, "origin").or(referrer.as_ref().map(Origin::as_str)).unwrap_or("*");
    let mut cors = vec![
        Header::new("Access-Control-Allow-Origin", asker),
        Header::new("Access-Control-Allow-Credentials", "true"),
    ];
    let Some(methods) = echo("Access-Control-Allow-Methods", "access-control-request-method") else {
        return Verdict::Respond { status, headers: overlay(&cors, headers), body: body.to_vec() };
    };
    cors.extend([methods, Header::new("Access-Control-Max-Age", "0")]);
    cors.extend(echo("Access-Control-Allow-Headers", "access-control-request-headers"));
    Verdict::Respond { status: 204, headers: cors, body: Vec::new() }
}
