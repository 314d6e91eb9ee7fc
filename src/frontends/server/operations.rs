//! Health and metrics, for whatever runs the service.

use axum::{
    Router,
    extract::State,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use prometheus_client::{encoding::text::encode, metrics::gauge::ConstGauge, registry::Registry};
use serde_json::json;

use super::{Server, guard::refusal};
use crate::protocol::{Dispatcher, Reply};

pub fn routes() -> Router<Server> {
    Router::new().route("/health", get(health)).route("/health/ready", get(readiness)).route("/metrics", get(metrics))
}

fn why_not_ready(Server { dispatcher: Dispatcher { service, shutdown, .. }, .. }: &Server) -> Option<&'static str> {
    if shutdown.has_begun() {
        return Some("the service is stopping");
    }
    (service.tasks().len() >= service.config.limits.max_tasks).then_some("the service has --max-tasks tasks")
}

async fn health(State(server): State<Server>) -> Reply {
    let data = json!({
        "name": "tabwire", "version": env!("CARGO_PKG_VERSION"), "pid": std::process::id(),
        "startedAt": server.started_at.to_string(), "port": server.address.port(),
        "ready": why_not_ready(&server).is_none(),
    });
    Reply::new(Ok(data))
}

async fn readiness(server: State<Server>) -> Response {
    match why_not_ready(&server) {
        Some(reason) => refusal(StatusCode::SERVICE_UNAVAILABLE, reason),
        None => health(server).await.into_response(),
    }
}

async fn metrics(State(server): State<Server>) -> Response {
    let Dispatcher { service, metrics, shutdown, .. } = server.dispatcher;
    let mut registry = Registry::with_prefix("tabwire");
    registry.register("commands", "Commands that have ended", metrics.outcomes);
    registry.register("command_seconds", "From a command's arrival to its end", metrics.durations);
    let gauges = [
        ("commands_in_flight", "Commands running or waiting", shutdown.in_flight()),
        ("tasks", "Live tasks", service.tasks().len()),
        ("tabs", "Tabs of live tasks", service.tasks().iter().map(|task| task.tabs().len()).sum()),
        ("browsers", "Running browsers", service.pool.browsers().len()),
    ];
    for (name, help, value) in gauges {
        registry.register(name, help, ConstGauge::new(value as i64));
    }
    let mut text = String::new();
    encode(&mut text, &registry).expect("writing to a string cannot fail");
    ([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text).into_response()
}
