//! Taking a task over and handing it back, and what that means for each command's place and record.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;

use super::input;
use crate::{
    commands::{
        Call, Command, Connection,
        registry::{Nothing, Queue},
    },
    error::{Code, Effect, Error, Result},
    tasks::{
        Service, Task, TaskId,
        live::{Activity, Hold, Running},
        queue::{Side, Ticket},
    },
};

pub fn commands() -> [Command; 2] {
    let summary = "Holds the task's commands back, while those of this connection run unrecorded.";
    [
        Command::new("take_control", summary, take).immediate(),
        Command::new("release_control", "Hands the task back, on the tab that it was on.", release).immediate(),
    ]
}

struct Seat {
    hold: Arc<Hold>,
    /// Handed back, but for the commands that were sent before that.
    leaving: bool,
}

/// The tasks that one connection controls.
#[derive(Clone, Default)]
pub struct Seats(Arc<Mutex<HashMap<TaskId, Seat>>>);

impl Seats {
    /// `None` without a seat on this very task, whose id an earlier one may have had; else whether it is leaving.
    fn leaving(&self, task: &Arc<Task>) -> Option<bool> {
        self.0.lock().get(&task.id).filter(|seat| Arc::ptr_eq(&seat.hold.task, task)).map(|seat| seat.leaving)
    }

    pub(super) fn control(&self, task: &Arc<Task>) -> bool {
        self.leaving(task) == Some(false)
    }

    pub fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }

    pub(super) fn forget_closed(&self, service: &Service) {
        self.0.lock().retain(|id, seat| service.find(id).is_some_and(|task| Arc::ptr_eq(&task, &seat.hold.task)));
    }

    /// For a person who has left: what they sent and has not run yet is cancelled.
    pub fn abandon(&self, service: &Service) {
        self.forget_closed(service);
        let ids: Vec<_> = self.0.lock().keys().cloned().collect();
        for id in ids {
            service.queues.cancel_all(Side::Person, &id);
            self.hand_back(service, &id);
        }
    }

    fn hand_back(&self, service: &Service, id: &TaskId) -> Option<tokio::task::JoinHandle<()>> {
        let mut table = self.0.lock();
        let seat = table.get_mut(id).filter(|seat| !seat.leaving)?;
        seat.leaving = true;
        let (seats, hold, ticket) = (self.clone(), seat.hold.clone(), service.queues.after_person(id));
        Some(tokio::spawn(async move {
            ticket.turn("release_control").await;
            input::let_go(&hold.task).await;
            hold.drain_consoles().await;
            seats.0.lock().retain(|_, seat| !Arc::ptr_eq(&seat.hold, &hold));
        }))
    }
}

/// A command's place: in the person's queue if its connection is in control, else in the task's.
pub fn enter(service: &Service, id: &TaskId, connection: Option<&Connection>) -> Result<Ticket> {
    let in_control = connection.is_some_and(|from| service.find(id).is_some_and(|task| from.seats.control(&task)));
    service.queues.enter_on(if in_control { Side::Person } else { Side::Task }, id)
}

/// One run of a command, which viewers see until it is dropped.
pub struct Step {
    /// Whether it belongs in the history.
    pub recorded: bool,
    _running: Option<Running>,
}

impl Step {
    /// Waits while someone else is in control, which stops a batch between its steps.
    pub async fn begin(call: &Call, method: &'static str, queue: Queue) -> Self {
        let seated = |task| call.connection().is_ok_and(|connection| connection.seats.leaving(&task).is_some());
        if queue == Queue::None || call.task().is_ok_and(seated) {
            return Self { recorded: false, _running: None };
        }
        if let Some(id) = call.id.as_ref().filter(|_| queue != Queue::Clearing) {
            call.service.queues.unpaused(id).await;
        }
        Self { recorded: true, _running: call.task().ok().map(|task| Activity::begin(task, method)) }
    }
}

pub fn not_in_control() -> Error {
    Code::ActionFailed
        .error("this connection is not in control of the task; `take_control` comes first")
        .with_effect(Effect::NotRun)
}

async fn take(call: Call, _: Nothing) -> Result<Nothing> {
    let (task, seats) = (call.task()?, &call.connection()?.seats);
    if seats.control(&task) {
        return Ok(Nothing {});
    }
    let hold = Arc::new(task.take_control(&call.service.queues)?);
    seats.0.lock().insert(task.id.clone(), Seat { hold: hold.clone(), leaving: false });
    // Input that is sent right behind this command waits for it.
    let ticket = call.service.queues.after_person(&task.id);
    let _ = tokio::spawn(async move {
        ticket.turn("take_control").await;
        hold.begin_privacy().await;
    })
    .await;
    Ok(Nothing {})
}

async fn release(call: Call, _: Nothing) -> Result<Nothing> {
    let (task, seats) = (call.task()?, &call.connection()?.seats);
    let handing = seats.control(&task).then(|| seats.hand_back(&call.service, &task.id)).flatten();
    let _ = handing.ok_or_else(not_in_control)?.await;
    Ok(Nothing {})
}
