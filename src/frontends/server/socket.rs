//! Commands, events and frames over a WebSocket.

use std::{future::ready, sync::Arc};

use axum::{
    extract::{
        State, WebSocketUpgrade,
        ws::{Message, WebSocket},
    },
    response::Response,
};
use futures_util::{FutureExt, StreamExt, stream::FuturesUnordered};
use serde::Serialize;
use serde_json::json;
use tokio::{
    sync::{Notify, broadcast::error::RecvError, mpsc::UnboundedReceiver},
    time::{MissedTickBehavior, interval, timeout},
};

use super::{Server, parse_request};
use crate::{
    error::Code,
    protocol::{Connection, Reply, connection::PendingFrame},
};

/// A client with this many unanswered requests is not read until it takes some replies.
const MAX_IN_FLIGHT: usize = 4096;
/// Frames that the client has not read yet. Socket buffers would hold seconds of them, and replies would wait behind.
const MAX_UNREAD_FRAMES: u64 = 3;

pub async fn upgrade(State(server): State<Server>, upgrade: WebSocketUpgrade) -> Response {
    let max_bytes = server.dispatcher.service.config.limits.max_message_bytes;
    upgrade.max_message_size(max_bytes).max_frame_size(max_bytes).on_upgrade(|socket| serve_connection(server, socket))
}

async fn serve_connection(server: Server, socket: WebSocket) {
    let ((connection, frames), heard) = (Connection::new(server.dispatcher.service.clone()), Notify::new());
    // A viewer whose network has gone never closes its socket, and would hold its task for good.
    let watchdog = async {
        loop {
            if timeout(server.control_timeout, heard.notified()).await.is_err() {
                connection.controls.abandon(&server.dispatcher.service);
            }
        }
    };
    tokio::select! {
        _ = exchange_messages(&server, socket, &connection, frames, &heard) => {}
        () = watchdog => {}
    }
    connection.close();
}

fn text(message: &impl Serialize) -> Message {
    Message::text(serde_json::to_string(message).expect("a message is plain JSON"))
}

/// A ping carries the count of frames sent, and its pong tells that the client has read that far.
fn ping(frames_sent: u64) -> Message {
    Message::Ping(frames_sent.to_be_bytes().to_vec().into())
}

async fn exchange_messages(
    server: &Server,
    mut socket: WebSocket,
    connection: &Arc<Connection>,
    mut frames: UnboundedReceiver<PendingFrame>,
    heard: &Notify,
) -> Result<(), axum::Error> {
    let mut events = server.dispatcher.service.events.listen();
    let mut replies = FuturesUnordered::new();
    let (mut frames_sent, mut frames_read) = (0, 0);
    let mut heartbeat = interval(server.control_timeout / 4);
    heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        let outgoing = tokio::select! {
            // What a command caused goes out before its reply.
            biased;
            event = events.recv() => match event {
                Ok(event) if connection.observe(&event) => text(&*event),
                Err(RecvError::Lagged(count)) => {
                    connection.follow_tasks();
                    if connection.scopes.is_empty() {
                        continue;
                    }
                    text(&json!({"event": "events_dropped", "data": {"count": count}}))
                }
                _ => continue,
            },
            Some(reply) = replies.next() => text(&reply),
            incoming = socket.recv(), if replies.len() < MAX_IN_FLIGHT => {
                heard.notify_one();
                match incoming {
                    Some(Ok(message @ (Message::Text(_) | Message::Binary(_)))) => {
                        replies.push(match parse_request(&message.into_data()) {
                            Ok(request) => server.dispatcher.submit(request, Some(connection.clone())).left_future(),
                            Err(error) => ready(Reply::from(error)).right_future(),
                        });
                    }
                    Some(Ok(Message::Pong(count))) => {
                        frames_read = count[..].try_into().map_or(0, u64::from_be_bytes).clamp(frames_read, frames_sent);
                    }
                    Some(Ok(_)) => {}
                    Some(Err(cause)) => {
                        // The rest of an oversized frame cannot be skipped, so the connection ends.
                        let error = Code::LimitExceeded.error(format!("{cause} (see --max-message-bytes)"));
                        return socket.send(text(&Reply::from(error))).await;
                    }
                    None => return Ok(()),
                }
                continue;
            }
            Some(offer) = frames.recv(), if frames_sent - frames_read < MAX_UNREAD_FRAMES => {
                let Some(frame) = offer.take() else { continue };
                socket.send(text(&*frame)).await?;
                frames_sent += 1;
                ping(frames_sent)
            }
            _ = heartbeat.tick(), if !connection.controls.is_empty() => ping(frames_sent),
        };
        socket.send(outgoing).await?;
    }
}
