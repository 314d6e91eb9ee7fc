//! Takes a request from any front end to its one reply: envelope, queue, deadline and record.

use std::{future::ready, panic::AssertUnwindSafe, sync::Arc};

use futures_util::FutureExt;
use serde_json::Value;
use tokio::time::Instant;
use tracing::Instrument;

use super::{
    Call, Connection, Prepared, Queue, Registry, Reply, Tag, connection::Control, history, masking, metrics::Metrics,
    shutdown::Shutdown,
};
use crate::{
    error::{Code, Effect, Error, Result},
    page::Progress,
    tasks::{
        Service, TaskId, epoch_ms,
        live::Activity,
        queue::{Side, Ticket},
    },
};

/// A service and the commands that it answers.
#[derive(Clone)]
pub struct Dispatcher {
    pub service: Arc<Service>,
    registry: &'static Registry,
    pub metrics: Metrics,
    pub shutdown: Shutdown,
}

impl Dispatcher {
    pub fn new(service: Arc<Service>, registry: &'static Registry) -> Self {
        Self { service, registry, metrics: Metrics::new(), shutdown: Shutdown::default() }
    }

    /// Queues the request before it returns, so requests run in the order of the calls. The command runs to its end
    /// even if the future is dropped.
    pub fn submit(&self, request: Value, connection: Option<Arc<Connection>>) -> impl Future<Output = Reply> + use<> {
        let request_id = request.get("requestId").cloned();
        let mut call = Call::new(self.service.clone(), self.registry, connection);
        let admitted = self.admit(request, &mut call);
        let id = call.id.as_ref().map(TaskId::to_string);
        let redactor = self.service.redactor.clone();
        let running = admitted.map(|(prepared, ticket)| self.spawn(call, prepared, ticket));
        async move {
            let mut reply = Reply::new(async { running?.await }.await);
            reply.msg = reply.msg.map(|message| redactor.mask(&message).into_owned());
            redactor.mask_json(&mut reply.data);
            (reply.request_id, reply.id) = (request_id, id);
            reply
        }
    }

    /// Validates the request, gives the call its task's id, and takes a ticket if the command must wait in a queue.
    fn admit(&self, mut request: Value, call: &mut Call) -> Result<(Prepared, Option<Ticket>)> {
        call.id = request.get("id").filter(|id| !id.is_null()).map(TaskId::from_json).transpose()?;
        let shape = r#"a request is an object with a `method`, such as {"id":"a","method":"get_title"}"#;
        let method = request["method"].as_str().ok_or_else(|| Code::InvalidParams.error(shape))?;
        let prepared = self.registry.prepare(self.registry.find(method)?, request["params"].take())?;
        let queue = (prepared.command.queue)(&prepared.params);
        if matches!(queue, Queue::Task | Queue::NewTask) && self.shutdown.has_begun() {
            let error = Code::CommandCancelled.error("the service is stopping");
            return Err(error.with_effect(Effect::NotRun).retry_after(1000));
        }
        if queue == Queue::NewTask {
            call.id.get_or_insert_with(TaskId::random);
        }
        let ticket = match (queue, &call.id) {
            (Queue::None, _) | (_, None) => None,
            (Queue::Clearing, Some(id)) => Some(self.service.queues.clear(id)),
            (_, Some(id)) => {
                let side = if call.control() == Some(Control::Held) { Side::Person } else { Side::Task };
                Some(self.service.queues.enter_on(side, id)?)
            }
        };
        Ok((prepared, ticket))
    }

    fn spawn(
        &self,
        call: Call,
        prepared: Prepared,
        ticket: Option<Ticket>,
    ) -> impl Future<Output = Result<Value>> + use<> {
        let method = prepared.command.name;
        let span = tracing::info_span!("command", method, task = call.id.as_ref().map(TaskId::as_str));
        let (metrics, in_flight, began) = (self.metrics.clone(), self.shutdown.track(), Instant::now());
        let running = async move {
            let outcome = run_queued(&call, prepared, ticket.as_ref()).await;
            metrics.record(method, outcome.as_ref().err().map(|error| error.code), began.elapsed());
            drop(in_flight);
            // Counted while the ticket is held, so that the next command sees it.
            let unread = call.connection.as_ref().map(|connection| connection.backlog.add(&outcome));
            (outcome, unread)
        };
        let mut running = Box::pin(running.instrument(span));
        // Begun here, so that a `subscribe` or `cancel_command` takes effect in the order sent.
        let running = match running.as_mut().now_or_never() {
            Some(ended) => ready(Ok(ended)).left_future(),
            None => tokio::spawn(running).right_future(),
        };
        running.map(|ended| ended.map_or_else(|_| Err(internal_fault()), |(outcome, _unread)| outcome))
    }
}

async fn run_queued(call: &Call, prepared: Prepared, ticket: Option<&Ticket>) -> Result<Value> {
    let Some(ticket) = ticket else { return prepared.execute(call).await };
    let method = prepared.command.name;
    ticket.reach_front(method).await;
    if ticket.cancelled.is_cancelled() {
        return Err(Code::CommandCancelled
            .error(format!("{method} was cancelled before it ran"))
            .with_effect(Effect::NotRun)
            .retry_after(0));
    }
    if let Some(connection) = &call.connection {
        connection.backlog.check(call.service.config.limits.max_unread_bytes)?;
    }
    let progress = prepared.progress.clone();
    let outcome = ticket.cancelled.run_until_cancelled(prepared.execute(call)).await;
    if let Ok(task) = call.task() {
        task.touch();
    }
    let cancelled = || interrupted(Code::CommandCancelled, format!("{method} was cancelled while it ran"), &progress);
    outcome.unwrap_or_else(|| Err(cancelled())).map_err(|error| call.amend(error))
}

/// The error of a command that was dropped halfway.
fn interrupted(code: Code, what: String, progress: &Progress) -> Error {
    let effect = match progress.effect() {
        Some(Effect::NotRun) => "before it had any effect",
        Some(Effect::Ran) => "after it had acted",
        Some(Effect::Unknown) | None => "so it may have had an effect",
    };
    let wait = progress.waits().pop().map(|(what, _)| format!("; it last waited for {what}"));
    progress.explain(code.error(format!("{what}, {effect}{}", wait.unwrap_or_default())))
}

fn internal_fault() -> Error {
    Code::ActionUncertain.error("an internal fault ended the command; the service's log has the details")
}

impl Prepared {
    /// Runs the command under its own deadline, with the ticket that the caller holds, and records it.
    pub async fn execute(self, caller: &Call) -> Result<Value> {
        let Self { command, params, unknown_params, sensitive, timeout, progress, run } = self;
        let queue = (command.queue)(&params);
        // What the person in control does is neither shown to viewers nor recorded.
        let recorded = queue != Queue::None && caller.control().is_none();
        // A person who takes control stops a batch between its steps.
        if let Some(id) = caller.id.as_ref().filter(|_| recorded && queue != Queue::Clearing) {
            caller.service.queues.unpaused(id).await;
        }
        let _running = caller.task().ok().filter(|_| recorded).map(|task| Activity::begin(task, command.name));
        let (began, started_at) = (Instant::now(), epoch_ms());
        progress.start(timeout);
        let call = Call { command: Some(command), progress, notes: Arc::default(), ..caller.clone() };
        let running = tokio::time::timeout(timeout, AssertUnwindSafe(run(call.clone())).catch_unwind());
        let mut outcome = match running.await {
            Ok(Ok(outcome)) => outcome.map_err(|error| call.progress.explain(error)),
            Ok(Err(_panic)) => Err(internal_fault()),
            Err(_) => {
                let milliseconds = timeout.as_millis();
                let message = format!("{} did not end within {milliseconds} ms", command.name);
                Err(interrupted(Code::CommandTimeout, message, &call.progress).with("commandTimeoutMs", milliseconds))
            }
        };
        if !unknown_params.is_empty() {
            match &mut outcome {
                Ok(data) => data["unknownParams"] = unknown_params.into(),
                Err(error) => _ = error.details.insert("unknownParams".into(), unknown_params.into()),
            }
        }
        masking::mask_reply(&call, command, &params, &mut outcome);
        let error = outcome.as_ref().err().map(|error| error.code);
        tracing::debug!(?error, elapsed = ?began.elapsed(), waits = ?call.progress.waits(), "done");
        // A batch's steps are recorded one by one, each with its passwords hidden.
        if recorded && !command.is(Tag::RunsSteps) {
            let ran = history::Ran { command, params, sensitive, started_at, took: began.elapsed() };
            history::record(&call, ran, &outcome);
        }
        // After a failure the page may be frozen, so it is not asked.
        if let Some(task) = call.task().ok().filter(|_| command.acts && !command.is(Tag::StartsTask) && outcome.is_ok())
        {
            task.note_activity().await;
        }
        outcome
    }
}
