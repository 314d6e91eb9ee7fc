//! The upload store's routes, and `/data/`, which serves and deletes tasks' files.

use std::{io, path::PathBuf};

use axum::{
    Router,
    body::{Body, Bytes},
    extract::{FromRequest, Multipart, Path, Query, Request, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
    routing::{self, get},
};
use percent_encoding::percent_decode;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio_util::io::ReaderStream;

use super::{Server, guard::refusal};
use crate::{
    config::Config,
    error::{Code, Context, Error, Result},
    protocol::Reply,
    tasks::{TaskId, files, uploads},
};

const NO_SUCH_FILE: &str = "that task has no such file";

pub fn routes() -> Router<Server> {
    Router::new()
        .route("/upload", get(list).post(store).delete(delete))
        .route("/data/{id}/{*file}", get(serve).delete(delete_file))
        .route("/data/{id}", routing::delete(delete_folder))
}

fn reply(outcome: Result<impl Serialize>) -> Response {
    let error = match outcome {
        Ok(data) => return Reply::new(Ok(json!(data))).into_response(),
        Err(error) => error,
    };
    let status = match error.code {
        Code::LimitExceeded => StatusCode::PAYLOAD_TOO_LARGE,
        Code::InvalidArgument => StatusCode::BAD_REQUEST,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    (status, Reply::from(error)).into_response()
}

fn unreadable(status: StatusCode, cause: String) -> Error {
    let code = if status == StatusCode::PAYLOAD_TOO_LARGE { Code::LimitExceeded } else { Code::InvalidArgument };
    code.error(format!("reading the upload: {cause}"))
}

#[derive(Deserialize)]
struct Naming {
    filename: Option<String>,
    name: Option<String>,
    /// The part of a multipart body that holds the file.
    field: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Wrapped {
    filename: String,
    content_base64: Option<String>,
    content: Option<String>,
}

async fn store(State(server): State<Server>, Query(naming): Query<Naming>, request: Request) -> Response {
    let config = &server.dispatcher.service.config;
    let stored = async {
        let (name, bytes) = receive(config, naming, request).await?;
        uploads::store(&server.dispatcher.service.storage, &name, &bytes).await
    };
    reply(stored.await)
}

async fn receive(config: &Config, naming: Naming, request: Request) -> Result<(String, Bytes)> {
    let headers = request.headers().clone();
    let text = |name| headers.get(name).map(|value| percent_decode(value.as_bytes()).decode_utf8_lossy().into_owned());
    let name = naming.filename.or(naming.name).or(text("x-filename"));
    if text("content-type").is_some_and(|kind| kind.to_lowercase().starts_with("multipart/form-data")) {
        return receive_part(name, naming.field.as_deref().unwrap_or("file"), request).await;
    }
    let body =
        Bytes::from_request(request, &()).await.map_err(|cause| unreadable(cause.status(), cause.body_text()))?;
    // A body that has a name is the file itself, even if it is JSON.
    if let Some(name) = name {
        return Ok((name, body));
    }
    let advice = "name the file with ?filename=, or send JSON with `filename` and `contentBase64`";
    match serde_json::from_slice(&body).context(Code::InvalidArgument, advice)? {
        Wrapped { filename, content_base64: Some(encoded), .. } => {
            Ok((filename, uploads::decode(config, &encoded)?.into()))
        }
        Wrapped { filename, content: Some(text), .. } => Ok((filename, text.into())),
        _ => Err(Code::InvalidArgument.error(advice)),
    }
}

async fn receive_part(name: Option<String>, field: &str, request: Request) -> Result<(String, Bytes)> {
    let mut parts =
        Multipart::from_request(request, &()).await.map_err(|cause| unreadable(cause.status(), cause.body_text()))?;
    while let Some(part) = parts.next_field().await.map_err(|cause| unreadable(cause.status(), cause.body_text()))? {
        if part.name() == Some(field) {
            let name = name.or(part.file_name().map(str::to_owned)).unwrap_or_default();
            return Ok((name, part.bytes().await.map_err(|cause| unreadable(cause.status(), cause.body_text()))?));
        }
    }
    Err(Code::InvalidArgument.error(format!("the form has no field {field:?}; name another with ?field=")))
}

async fn list(State(server): State<Server>) -> Response {
    let config = &server.dispatcher.service.config;
    let files = uploads::list(config);
    reply(Ok(
        json!({"dir": files::upload_folder(config), "count": files.len(), "files": files, "maxBytes": config.limits.max_file_bytes}),
    ))
}

async fn delete(State(server): State<Server>, Query(naming): Query<Naming>) -> Response {
    let (config, name) = (&server.dispatcher.service.config, naming.name.or(naming.filename).unwrap_or_default());
    reply(
        uploads::delete(config, &name)
            .await
            .map(|()| json!({"name": name, "deleted": true, "dir": files::upload_folder(config)})),
    )
}

/// The place of a file in a task's folder.
fn locate(config: &Config, id: String, name: &str) -> Option<PathBuf> {
    let folder = files::task_folder(config, &TaskId::from_json(&id.into()).ok()?);
    files::resolve(config, &folder, name).ok().filter(|path| path.starts_with(&folder))
}

fn deleted(outcome: io::Result<()>) -> Response {
    match outcome {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => refusal(StatusCode::NOT_FOUND, NO_SUCH_FILE),
        outcome => reply(outcome.map(|()| json!({"deleted": true})).context(Code::InvalidArgument, "deleting")),
    }
}

async fn delete_file(State(server): State<Server>, Path((id, name)): Path<(String, String)>) -> Response {
    let path = locate(&server.dispatcher.service.config, id, &name).ok_or(io::ErrorKind::NotFound);
    deleted(async { tokio::fs::remove_file(path?).await }.await)
}

async fn delete_folder(State(server): State<Server>, Path(id): Path<String>) -> Response {
    let id = TaskId::from_json(&id.into()).map_err(|_| io::ErrorKind::NotFound);
    deleted(
        async { tokio::fs::remove_dir_all(files::task_folder(&server.dispatcher.service.config, &id?)).await }.await,
    )
}

async fn serve(State(server): State<Server>, Path((id, name)): Path<(String, String)>) -> Response {
    let opened = async {
        let path = locate(&server.dispatcher.service.config, id, &name)?;
        let size = path.metadata().ok().filter(std::fs::Metadata::is_file)?.len();
        Some((tokio::fs::File::open(&path).await.ok()?, size))
    };
    let Some((file, size)) = opened.await else { return refusal(StatusCode::NOT_FOUND, NO_SUCH_FILE) };
    let kind = mime_guess::from_path(&name).first_or_octet_stream();
    // A page chose what a download holds, so it must never run as the service's origin.
    let is_inert = ["image/png", "image/jpeg", "image/webp", "text/plain"].contains(&kind.as_ref());
    let headers = [
        (header::CONTENT_TYPE, kind.as_ref()),
        (header::CONTENT_LENGTH, &size.to_string()),
        (header::CONTENT_DISPOSITION, if is_inert { "inline" } else { "attachment" }),
        (header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (headers, Body::from_stream(ReaderStream::new(file))).into_response()
}
