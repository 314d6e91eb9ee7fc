//! Looks at a task for as long as someone is ready for a frame, and keeps out of the way of the task's commands.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use serde_json::json;
use tokio::{
    sync::watch,
    time::{Instant, sleep_until},
};

use super::{Activity, Sight};
use crate::tasks::{Feature, Service, Task, events::EventKind};

/// A command that has run this long is waiting for its page, and a look does not slow it.
const STEP_TIME: Duration = Duration::from_millis(400);
/// A client that sends commands one after another sends the next within this time.
const STEP_GAP: Duration = Duration::from_millis(60);
/// While commands follow each other, the pause after a look is this many times what the look took, within bounds.
const BUSY_REST: (u32, Duration, Duration) = (10, Duration::from_millis(300), Duration::from_secs(2));
/// The longest pause between looks at a still page, unless the viewers want few frames anyway.
const STILL_REST: Duration = Duration::from_millis(500);
/// Viewers that want frames no more often than this get thumbnails' treatment: all tasks share one series of turns.
const THUMBNAIL_INTERVAL: Duration = Duration::from_millis(500);
const THUMBNAIL_TURN: Duration = Duration::from_millis(100);
const TEXT_INTERVAL: Duration = Duration::from_millis(300);

#[derive(Default)]
struct Audience {
    /// The time that each viewer wants between frames; `None` while it is behind.
    viewers: HashMap<u64, Option<Duration>>,
    joined: u64,
    served: bool,
}

impl Audience {
    fn interval(&self) -> Option<Duration> {
        self.viewers.values().flatten().min().copied()
    }
}

#[derive(Default)]
struct Screen {
    audience: watch::Sender<Audience>,
    sights: watch::Sender<Option<Sight>>,
}

impl Feature for Screen {}

/// The time of the next free turn for a thumbnail.
#[derive(Default)]
struct ThumbnailTurns(Mutex<Option<Instant>>);

impl ThumbnailTurns {
    fn book(&self) -> Instant {
        let mut free = self.0.lock();
        let turn = Instant::now().max(free.unwrap_or_else(Instant::now));
        *free = Some(turn + THUMBNAIL_TURN);
        turn
    }
}

/// Keeps a task looked at until it is dropped.
pub struct Viewer {
    screen: Arc<Screen>,
    sights: watch::Receiver<Option<Sight>>,
    key: u64,
    interval: Duration,
}

impl Viewer {
    pub fn new(service: &Arc<Service>, task: &Arc<Task>, interval: Duration) -> Self {
        let screen = task.feature::<Screen>();
        let (mut key, mut served) = (0, true);
        screen.audience.send_modify(|audience| {
            audience.joined += 1;
            key = audience.joined;
            audience.viewers.insert(key, Some(interval));
            served = std::mem::replace(&mut audience.served, true);
        });
        if !served {
            tokio::spawn(Camera::new(service.clone(), task.clone()).run());
        }
        let mut sights = screen.sights.subscribe();
        sights.mark_changed();
        Self { screen, sights, key, interval }
    }

    /// The newest sight, once it is not the one that this gave last.
    pub async fn next(&mut self) -> Sight {
        loop {
            self.sights.changed().await.expect("the screen is held here");
            if let Some(sight) = self.sights.borrow_and_update().clone() {
                return sight;
            }
        }
    }

    /// Nothing is captured on this viewer's behalf until `delivery` is done.
    pub async fn behind(&self, delivery: impl Future) {
        let want =
            |interval| self.screen.audience.send_modify(|audience| _ = audience.viewers.insert(self.key, interval));
        want(None);
        delivery.await;
        want(Some(self.interval));
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.screen.audience.send_modify(|audience| _ = audience.viewers.remove(&self.key));
    }
}

/// Runs apart from its viewers, so that none of them abandons a request to the browser by leaving.
struct Camera {
    service: Arc<Service>,
    task: Arc<Task>,
    screen: Arc<Screen>,
    /// When the last look began, and how long it took.
    last_look: Option<(Instant, Duration)>,
    /// When the picture last changed, or had cause to.
    moved_at: Instant,
}

impl Camera {
    fn new(service: Arc<Service>, task: Arc<Task>) -> Self {
        Self { screen: task.feature(), service, task, last_look: None, moved_at: Instant::now() }
    }

    async fn run(mut self) {
        let (mut tabs, mut text_due) = (json!(null), Instant::now());
        while self.await_turn().await {
            let began = Instant::now();
            let with_text = began >= text_due;
            let sight = Sight::of(&self.task, with_text).await;
            self.last_look = Some((began, began.elapsed()));
            if with_text {
                text_due = Instant::now() + TEXT_INTERVAL;
            }
            if sight.is_some() && sight != *self.screen.sights.borrow() {
                self.screen.sights.send_replace(sight);
                self.moved_at = Instant::now();
            }
            let now = json!({"tabs": self.task.tabs_as_last_seen()});
            if now != tabs {
                self.task.emit(EventKind::TabsChanged, &now);
                tabs = now;
            }
        }
    }

    /// Waits until a look is due. False once the last viewer has left.
    async fn await_turn(&mut self) -> bool {
        let (mut audience, activity) = (self.screen.audience.subscribe(), self.task.feature::<Activity>());
        let mut thumbnail_turn = None;
        while !self.retire() {
            let interval = audience.borrow_and_update().interval();
            let mut due = interval.map(|interval| self.due(interval));
            let is_due = |due: Option<Instant>| due.is_some_and(|due| due <= Instant::now());
            if is_due(due) && interval >= Some(THUMBNAIL_INTERVAL) {
                due = Some(*thumbnail_turn.get_or_insert_with(|| self.service.shared::<ThumbnailTurns>().book()));
            }
            if is_due(due) {
                return true;
            }
            tokio::select! {
                _ = audience.changed() => {}
                () = activity.may_change.notified() => self.moved_at = Instant::now(),
                () = sleep_until(due.unwrap_or_else(Instant::now)), if due.is_some() => {}
            }
        }
        false
    }

    fn retire(&self) -> bool {
        self.screen.audience.send_if_modified(|audience| {
            audience.served = !audience.viewers.is_empty();
            if !audience.served {
                self.screen.sights.send_replace(None);
            }
            !audience.served
        })
    }

    fn due(&self, interval: Duration) -> Instant {
        let Some((began, took)) = self.last_look else { return self.moved_at };
        let still_rest = (began.saturating_duration_since(self.moved_at) / 3).min(STILL_REST.max(4 * interval));
        let wanted = began + interval.max(still_rest);
        let (factor, least, most) = BUSY_REST;
        let rested = began + took + (factor * took).clamp(least, most);
        self.busy_until().map_or(wanted, |busy_until| wanted.max(busy_until.min(rested)))
    }

    /// Until when a look is likely to hold up a command. Where tabs take turns, that is any task's.
    fn busy_until(&self) -> Option<Instant> {
        if self.task.is_controlled() {
            return None;
        }
        let mut tasks = if self.task.browser.backend.capabilities.concurrent {
            vec![self.task.clone()]
        } else {
            self.service.tasks()
        };
        tasks.retain(|task| Arc::ptr_eq(&task.browser, &self.task.browser));
        let steps = tasks.iter().filter_map(|task| task.feature::<Activity>().last_step());
        steps.map(|(at, running)| at + if running { STEP_TIME } else { STEP_GAP }).max()
    }
}
