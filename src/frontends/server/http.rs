//! Commands and status over plain HTTP.

use axum::{
    Router,
    body::Bytes,
    extract::{State, rejection::BytesRejection},
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::{get, post},
};
use serde_json::json;

use super::{Server, guard::refusal, parse_request};
use crate::{error::Code, protocol::Reply};

pub fn routes() -> Router<Server> {
    let status = |method: &'static str| {
        get(move |State(server): State<Server>| async move {
            server.dispatcher.submit(json!({"method": method}), None).await
        })
    };
    super::files::routes()
        .route("/command", post(command))
        .merge(super::operations::routes())
        .route("/methods", status("list_methods"))
        .route("/tasks", status("list_tasks"))
        .route("/config", status("get_config"))
}

async fn command(State(server): State<Server>, body: Result<Bytes, BytesRejection>) -> Response {
    let reply = match body.map(|body| parse_request(&body)) {
        Ok(Ok(request)) => server.dispatcher.submit(request, None).await,
        Ok(Err(error)) => error.into(),
        Err(rejection) => {
            let error = Code::LimitExceeded.error(format!("{rejection} (--max-message-bytes)"));
            return (rejection.status(), Reply::from(error)).into_response();
        }
    };
    let status = if reply.data["invalidArgument"] == true { StatusCode::BAD_REQUEST } else { StatusCode::OK };
    (status, reply).into_response()
}

pub async fn not_found() -> Response {
    refusal(StatusCode::NOT_FOUND, "there is no such route; commands go to POST /command or the WebSocket at /ws")
}

pub async fn wrong_verb() -> Response {
    refusal(StatusCode::METHOD_NOT_ALLOWED, "this route takes another HTTP method; commands go to POST /command")
}
