//! Takes a request from any front door to its one reply: envelope, queue, deadline and record.

use std::{panic::AssertUnwindSafe, sync::Arc};

use futures_util::{FutureExt, future::Either};
use serde_json::{Map, Value, json};
use tokio::time::Instant;
use tracing::Instrument;

use super::{Call, Connection, Intake, Prepared, batch, find, history, live, registry::Queue};
use crate::{
    error::{Code, Effect, Error, Result},
    tasks::{Service, TaskId, epoch_ms, queue::Ticket},
};

/// Fields that hold a client's or a page's own JSON, whose nulls are data.
const VERBATIM_FIELDS: &[&str] = &["result", "actual", "expected", "params", "schemas", "scenario"];

/// Takes the request's place in its task's queue before it returns, so requests run in the order of the calls. The
/// command runs to its end even if the future is dropped.
pub fn submit(
    service: &Arc<Service>,
    mut request: Value,
    connection: Option<Arc<Connection>>,
) -> impl Future<Output = Value> + use<> {
    let mut envelope = Map::new();
    if let Some(request_id) = request.get("requestId") {
        envelope.insert("requestId".into(), request_id.clone());
    }
    let running = admit(service, connection.as_deref(), &mut request, &mut envelope).map(|(prepared, id, ticket)| {
        let span =
            tracing::info_span!("command", method = prepared.command.name, task = id.as_ref().map(TaskId::as_str));
        let call = Call {
            service: service.clone(),
            id,
            connection,
            deadline: Instant::now(),
            notes: Arc::default(),
            batch: Arc::default(),
        };
        let (intake, method) = (service.shared::<Intake>(), prepared.command.name);
        let backlog = call.connection.as_ref().map(|connection| connection.backlog.clone());
        let counted = async move {
            let outcome = intake.count(method, run_in_turn(call, prepared, ticket.as_ref())).await;
            // Counted while the ticket is held, so that the next command sees it.
            (backlog.map(|backlog| backlog.add(&outcome)), outcome)
        };
        let mut running = Box::pin(counted.instrument(span));
        // Begun here, so that a `subscribe` or `cancel_command` takes effect in the order sent.
        match running.as_mut().now_or_never() {
            Some(outcome) => Either::Left(std::future::ready(Ok(outcome))),
            None => Either::Right(tokio::spawn(running)),
        }
    });
    async move {
        let outcome = async { running?.await.map_or_else(|_| Err(internal_fault()), |(_, outcome)| outcome) }.await;
        envelope.extend(reply_fields(outcome));
        envelope.into()
    }
}

/// The reply to a message that is no request at all.
pub fn failure(error: Error) -> Value {
    reply_fields(Err(error)).into()
}

fn reply_fields(outcome: Result<Value>) -> Map<String, Value> {
    let mut fields = Map::new();
    fields.insert("ok".into(), outcome.is_ok().into());
    fields.insert("code".into(), u8::from(outcome.is_ok()).into());
    let mut data = outcome.unwrap_or_else(|error| {
        fields.insert("msg".into(), error.message.as_str().into());
        error.data().into()
    });
    drop_nulls(&mut data);
    fields.insert("data".into(), data);
    fields.values_mut().for_each(crate::config::secrets::mask_json);
    fields
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => fields.retain(|name, field| {
            if !VERBATIM_FIELDS.contains(&name.as_str()) {
                drop_nulls(field);
            }
            !field.is_null()
        }),
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

fn admit(
    service: &Service,
    connection: Option<&Connection>,
    request: &mut Value,
    envelope: &mut Map<String, Value>,
) -> Result<(Prepared, Option<TaskId>, Option<Ticket>)> {
    let mut id = request.get("id").filter(|id| !id.is_null()).map(TaskId::from_json).transpose()?;
    envelope.extend(id.iter().map(|id| ("id".into(), json!(id))));
    let shape = r#"a request is an object with a `method`, such as {"id":"a","method":"get_title"}"#;
    let method = request["method"].as_str().ok_or_else(|| Code::InvalidParams.error(shape))?;
    let prepared = find(method)?.prepare(request["params"].take())?;
    let queue = (prepared.command.queue)(&prepared.params);
    if matches!(queue, Queue::Task | Queue::NewTask) {
        service.shared::<Intake>().check_open()?;
    }
    if queue == Queue::NewTask {
        envelope.insert("id".into(), json!(id.get_or_insert_with(TaskId::random)));
    }
    let ticket = match (queue, &id) {
        (Queue::None, _) | (_, None) => None,
        (Queue::Clearing, Some(id)) => Some(service.queues.clear(id)),
        (_, Some(id)) => Some(live::enter(service, id, connection)?),
    };
    Ok((prepared, id, ticket))
}

async fn run_in_turn(call: Call, prepared: Prepared, ticket: Option<&Ticket>) -> Result<Value> {
    let Some(ticket) = ticket else { return prepared.execute(&call).await };
    let method = prepared.command.name;
    ticket.turn(method).await;
    if ticket.cancelled.is_cancelled() {
        return Err(Code::CommandCancelled
            .error(format!("{method} was cancelled before it ran"))
            .with_effect(Effect::NotRun)
            .retry_after(0));
    }
    if let Some(connection) = &call.connection {
        connection.backlog.check(call.service.config.limits.max_unread_bytes)?;
    }
    let cancelled =
        Code::CommandCancelled.error(format!("{method} was cancelled while it ran, so it may have had an effect"));
    let outcome = ticket.cancelled.run_until_cancelled(prepared.execute(&call)).await;
    if let Ok(task) = call.task() {
        *task.last_used.lock() = std::time::Instant::now();
    }
    outcome.unwrap_or_else(|| Err(cancelled)).map_err(|error| batch::with_progress(&call, error))
}

fn internal_fault() -> Error {
    Code::ActionUncertain.error("an internal fault ended the command; the service's log has the details")
}

impl Prepared {
    /// Runs the command under its own deadline, in the turn that the caller holds, and records it.
    pub async fn execute(self, caller: &Call) -> Result<Value> {
        let Self { command, params, unknown_params, common, deadline, run } = self;
        let step = live::Step::begin(caller, command.name, (command.queue)(&params)).await;
        let (began, started_at) = (Instant::now(), epoch_ms());
        let call = Call { deadline: began + deadline, notes: Arc::default(), ..caller.clone() };
        let running = tokio::time::timeout(deadline, AssertUnwindSafe(run(call.clone())).catch_unwind());
        let mut outcome = match running.await {
            Ok(outcome) => outcome.unwrap_or_else(|_| Err(internal_fault())),
            Err(_) => {
                let milliseconds = deadline.as_millis();
                let message =
                    format!("{} did not end within {milliseconds} ms, so it may have had an effect", command.name);
                Err(Code::CommandTimeout.error(message).with("commandTimeoutMs", milliseconds))
            }
        };
        if !unknown_params.is_empty() {
            match &mut outcome {
                Ok(data) => data["unknownParams"] = unknown_params.into(),
                Err(error) => _ = error.details.insert("unknownParams".into(), unknown_params.into()),
            }
        }
        tracing::debug!(error = ?outcome.as_ref().err().map(|error| error.code), elapsed = ?began.elapsed(), "done");
        // A batch's steps are recorded one by one, each with its passwords hidden.
        if step.recorded && command.name != batch::METHOD {
            let ran = history::Ran { command, params, sensitive: common.sensitive, started_at, took: began.elapsed() };
            history::record(&call, ran, &outcome);
        }
        outcome
    }
}
