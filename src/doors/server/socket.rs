//! Commands and events over a WebSocket.

use std::{future::ready, sync::Arc};

use axum::{
    extract::{
        State, WebSocketUpgrade,
        ws::{Message, WebSocket},
    },
    response::Response,
};
use futures_util::{FutureExt, StreamExt, stream::FuturesUnordered};
use serde_json::{Value, json};
use tokio::sync::broadcast::error::RecvError;

use super::{Server, parse_request};
use crate::{
    commands::{Subscriptions, failure, submit},
    error::Code,
    tasks::Service,
};

/// A client with this many unanswered requests is not read until it takes some replies.
const MOST_IN_FLIGHT: usize = 4096;

pub async fn upgrade(State(server): State<Server>, upgrade: WebSocketUpgrade) -> Response {
    let longest = server.service.config.limits.max_message_bytes;
    upgrade.max_message_size(longest).max_frame_size(longest).on_upgrade(|socket| converse(server.service, socket))
}

async fn converse(service: Arc<Service>, mut socket: WebSocket) {
    let subscriptions = Arc::new(Subscriptions::default());
    let mut events = service.events.listen();
    let mut replies = FuturesUnordered::new();
    loop {
        let outgoing: Value = tokio::select! {
            // What a command caused goes out before its reply.
            biased;
            event = events.recv() => match event {
                Ok(event) if subscriptions.wants(&event) => json!(*event),
                Err(RecvError::Lagged(count)) if !subscriptions.is_empty() => json!({"event": "events_dropped", "data": {"count": count}}),
                _ => continue,
            },
            Some(reply) = replies.next() => reply,
            incoming = socket.recv(), if replies.len() < MOST_IN_FLIGHT => {
                match incoming {
                    Some(Ok(message @ (Message::Text(_) | Message::Binary(_)))) => replies.push(match parse_request(&message.into_data()) {
                        Ok(request) => submit(&service, request, Some(subscriptions.clone())).left_future(),
                        Err(error) => ready(failure(error)).right_future(),
                    }),
                    Some(Ok(_)) => {}
                    Some(Err(cause)) => {
                        // The rest of an oversized frame cannot be skipped, so the connection ends.
                        let error = Code::LimitExceeded.error(format!("{cause} (see --max-message-bytes)"));
                        return socket.send(Message::text(failure(error).to_string())).await.unwrap_or_default();
                    }
                    None => return,
                }
                continue;
            }
        };
        if socket.send(Message::text(outgoing.to_string())).await.is_err() {
            return;
        }
    }
}
