//! Decides which browser a task gets, and when a browser ends.

use std::{sync::Arc, time::Duration};

use futures_util::future::join_all;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;
use tokio::{sync::watch, time::Instant};
use tokio_util::sync::CancellationToken;

use super::{Browser, Profile, epoch_ms, profile};
use crate::{
    backend::{Connector, may_have_user_contexts},
    config::{BrowserKind, Config},
    drivers::discover,
    error::{Code, Result},
};

pub const LAUNCH_TIMEOUT: Duration = Duration::from_secs(60);

/// How long `--warm` leaves a full driver alone.
const WARMING_PAUSE: Duration = Duration::from_secs(30);

/// Tasks with equal specs share a browser.
#[derive(Clone, Debug, PartialEq)]
pub struct BrowserSpec {
    pub kind: BrowserKind,
    pub headless: bool,
    pub profile: Profile,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Launching {
    pub browser: BrowserKind,
    pub headless: bool,
    pub started_at: i64,
    pub elapsed_ms: i64,
}

/// A browser from the start of its launch until its processes are gone.
struct Slot {
    spec: BrowserSpec,
    started_at: i64,
    launched: watch::Sender<Option<Result<Arc<Browser>>>>,
    usage: Mutex<Usage>,
    retire: CancellationToken,
    ended: CancellationToken,
}

#[derive(Default)]
struct Usage {
    leases: usize,
    ever_leased: bool,
    last_lease: Option<Instant>,
    /// When the last lease ended, or the launch did.
    last_release: Option<Instant>,
}

impl Slot {
    fn browser(&self) -> Option<Arc<Browser>> {
        self.launched.borrow().clone()?.ok()
    }

    fn is_open(&self) -> bool {
        !self.retire.is_cancelled() && self.browser().is_none_or(|browser| browser.death().is_none())
    }

    fn leases(&self) -> usize {
        self.usage.lock().leases
    }

    /// For how long this has run without a task.
    fn idle_time(&self) -> Option<Duration> {
        let usage = self.usage.lock();
        usage.last_release.filter(|_| usage.leases == 0).map(|since| since.elapsed())
    }

    /// For how long this has held a session on a `--driver` without a task.
    fn idle_remotely(&self) -> Option<Duration> {
        self.idle_time().filter(|_| self.browser().is_some_and(|browser| browser.backend.description.is_remote))
    }

    fn is_forgotten(&self, config: &Config) -> bool {
        let timeout = Duration::from_secs(config.limits.idle_timeout);
        let unattended = self.spec.headless && !timeout.is_zero() && self.idle_time() > Some(timeout);
        unattended || self.idle_remotely() > Some(config.browsers.release_after)
    }

    fn is_worn(&self, config: &Config) -> bool {
        self.browser().is_some_and(|browser| browser.is_worn(config))
    }

    /// Without user contexts, only a whole browser has cookies of its own.
    fn is_single_use(&self, config: &Config) -> bool {
        let has_contexts = match self.browser() {
            Some(browser) => browser.backend.capabilities.user_contexts,
            None => may_have_user_contexts(&config.browsers),
        };
        self.spec.profile == Profile::Isolated && !has_contexts
    }

    fn has_room(&self, config: &Config) -> bool {
        if self.is_single_use(config) {
            return !self.usage.lock().ever_leased;
        }
        // Tasks that share cookies must share their browser.
        let is_full = config.browsers.tasks_per_browser.is_some_and(|most| self.leases() >= most.get());
        self.spec.profile != Profile::Isolated || !(is_full || self.is_worn(config))
    }
}

pub struct Pool {
    config: Arc<Config>,
    connector: Arc<dyn Connector>,
    slots: Mutex<Vec<Arc<Slot>>>,
    /// The specs that `--warm` keeps a browser for; one that fails to launch is taken off, unless only for lack of room.
    warm: Mutex<Vec<BrowserSpec>>,
    /// When a launch last failed for lack of room.
    crowded: Mutex<Option<Instant>>,
}

/// A task's claim on a browser.
pub struct Lease {
    pool: Arc<Pool>,
    slot: Arc<Slot>,
}

impl Pool {
    pub(super) fn new(config: Arc<Config>, connector: Arc<dyn Connector>) -> Arc<Self> {
        let spec = |choice: &_| BrowserSpec {
            kind: discover::choose(&config.browsers, *choice),
            headless: true,
            profile: Profile::Isolated,
        };
        let warm = Mutex::new(config.browsers.warm.iter().map(spec).collect());
        Arc::new(Self { config, connector, slots: Mutex::default(), warm, crowded: Mutex::default() })
    }

    pub(super) async fn acquire(self: &Arc<Self>, spec: &BrowserSpec) -> Result<(Lease, Arc<Browser>)> {
        loop {
            let (lease, first) = self.lease(spec)?;
            let launched = lease
                .slot
                .launched
                .subscribe()
                .wait_for(Option::is_some)
                .await
                .ok()
                .and_then(|launched| launched.clone());
            let browser = launched.expect("the slot holds the sender")?;
            // Only the launch shows whether the browser can be shared.
            if first || !lease.slot.is_single_use(&self.config) {
                return Ok((lease, browser));
            }
        }
    }

    /// Also says whether the lease is the browser's first.
    fn lease(self: &Arc<Self>, spec: &BrowserSpec) -> Result<(Lease, bool)> {
        let mut slots = self.slots.lock();
        let shared =
            slots.iter().find(|slot| slot.spec == *spec && slot.is_open() && slot.has_room(&self.config)).cloned();
        let slot = shared.map_or_else(|| self.launch(&mut slots, spec), Ok)?;
        let mut usage = slot.usage.lock();
        usage.leases += 1;
        usage.last_lease = Some(Instant::now());
        Ok((Lease { pool: self.clone(), slot: slot.clone() }, !std::mem::replace(&mut usage.ever_leased, true)))
    }

    fn launch(self: &Arc<Self>, slots: &mut Vec<Arc<Slot>>, spec: &BrowserSpec) -> Result<Arc<Slot>> {
        let holds_profile =
            |slot: &&Arc<Slot>| spec.profile.folder().is_some() && slot.spec.profile.folder() == spec.profile.folder();
        let holders: Vec<_> = slots.iter().filter(holds_profile).cloned().collect();
        for holder in holders.iter().filter(|holder| holder.is_open()) {
            if holder.leases() > 0 || !holder.spec.headless {
                let holder = if holder.spec.headless { "a headless browser with tasks" } else { "a visible browser" };
                return Err(profile::in_use(spec.profile.folder().expect("a stored profile"), holder));
            }
            holder.retire.cancel();
        }
        let slot = Arc::new(Slot {
            spec: spec.clone(),
            started_at: epoch_ms(),
            launched: watch::Sender::new(None),
            usage: Mutex::default(),
            retire: CancellationToken::new(),
            ended: CancellationToken::new(),
        });
        slots.push(slot.clone());
        tokio::spawn(self.clone().supervise(slot.clone(), holders));
        Ok(slot)
    }

    /// Runs apart from any command, so that a browser is ended properly even if nobody waits for it any more.
    async fn supervise(self: Arc<Self>, slot: Arc<Slot>, predecessors: Vec<Arc<Slot>>) {
        join_all(predecessors.iter().map(|predecessor| predecessor.ended.cancelled())).await;
        let launch = tokio::time::timeout(LAUNCH_TIMEOUT, async {
            self.make_room(&slot).await;
            Browser::launch(&self.config, &*self.connector, slot.spec.clone()).await
        });
        let launch = launch.await;
        let late =
            || Code::BrowserUnavailable.error(format!("{} did not start within {LAUNCH_TIMEOUT:?}", slot.spec.kind));
        let launched = launch.unwrap_or_else(|_| Err(late().retry_after(1000)));
        if let Err(error) = &launched {
            tracing::warn!("{error}");
            slot.retire.cancel();
            match error.details.contains_key("retryable") {
                true => *self.crowded.lock() = Some(Instant::now()),
                false => self.warm.lock().retain(|spec| *spec != slot.spec),
            }
        }
        slot.usage.lock().last_release = Some(Instant::now());
        slot.launched.send_replace(Some(launched.clone()));
        if let Ok(browser) = launched {
            tokio::select! {
                () = slot.retire.cancelled() => {}
                () = browser.backend.died() => tracing::warn!("{} died: {}", slot.spec.kind, browser.death().expect("it died")),
            }
            slot.retire.cancel();
            browser.end().await;
        }
        self.slots.lock().retain(|other| !Arc::ptr_eq(other, &slot));
        slot.ended.cancel();
    }

    /// A session that no task uses gives way to one that a task needs, if their driver has no room for both.
    async fn make_room(&self, needed: &Slot) {
        let endpoint = |slot: &Slot| self.config.browsers.endpoint(slot.spec.kind);
        // This lock comes first: the task that launched the slot holds it until its lease is counted.
        let neighbours: Vec<_> =
            self.slots.lock().iter().filter(|slot| endpoint(slot) == endpoint(needed)).cloned().collect();
        if needed.leases() == 0 || needed.spec.profile == Profile::Attached || endpoint(needed).is_none() {
            return;
        }
        let ending = neighbours.iter().filter(|slot| slot.browser().is_some() && !slot.is_open());
        let _ = tokio::time::timeout(Duration::from_secs(3), join_all(ending.map(|slot| slot.ended.cancelled()))).await;
        let Some(idlest) = neighbours
            .iter()
            .filter(|slot| slot.is_open() && slot.idle_remotely().is_some())
            .max_by_key(|slot| slot.idle_remotely())
        else {
            return;
        };
        let Some(browser) = idlest.browser() else { return };
        if browser.backend.driver_is_full().await && self.retire_if_idle(idlest) {
            idlest.ended.cancelled().await;
        }
    }

    fn retire_if_idle(&self, slot: &Slot) -> bool {
        let _no_new_lease = self.slots.lock();
        let is_idle = slot.leases() == 0;
        if is_idle {
            slot.retire.cancel();
        }
        is_idle
    }

    /// Whether `--warm` holds this very browser.
    fn is_warm(&self, slot: &Arc<Slot>, slots: &[Arc<Slot>]) -> bool {
        let first_with_room = slots.iter().find(|other| {
            other.spec == slot.spec && other.is_open() && (Arc::ptr_eq(other, slot) || other.has_room(&self.config))
        });
        self.warm.lock().contains(&slot.spec) && first_with_room.is_some_and(|first| Arc::ptr_eq(first, slot))
    }

    /// Keeps the warm browsers and the spare windows ready, and ends idle and worn browsers.
    pub(super) fn maintain(self: &Arc<Self>) {
        let mut slots = self.slots.lock();
        let paused = self.crowded.lock().is_some_and(|since| since.elapsed() < WARMING_PAUSE);
        for spec in self.warm.lock().clone() {
            if !paused && !slots.iter().any(|slot| slot.spec == spec && slot.is_open() && slot.has_room(&self.config)) {
                let _ = self.launch(&mut slots, &spec);
            }
        }
        for slot in slots.iter().filter(|slot| slot.is_open()) {
            let Some(browser) = slot.browser() else { continue };
            let is_spent = slot.leases() == 0 && slot.is_worn(&self.config);
            if is_spent || (slot.is_forgotten(&self.config) && !self.is_warm(slot, &slots)) {
                slot.retire.cancel();
                continue;
            }
            // A window opening would slow the first page of the task that has just started.
            let calm = slot.usage.lock().last_lease.is_none_or(|leased| leased.elapsed() > Duration::from_millis(300));
            if calm && slot.spec.headless && slot.spec.profile != Profile::Attached && slot.has_room(&self.config) {
                tokio::spawn(async move { browser.keep_spare().await });
            }
        }
    }

    pub fn browsers(&self) -> Vec<(Arc<Browser>, usize)> {
        let slots = self.slots.lock();
        slots.iter().filter(|slot| slot.is_open()).filter_map(|slot| Some((slot.browser()?, slot.leases()))).collect()
    }

    pub fn launching(&self) -> Option<Launching> {
        let slots = self.slots.lock();
        let Slot { spec, started_at, .. } = &**slots.iter().find(|slot| slot.launched.borrow().is_none())?;
        let elapsed_ms = epoch_ms() - started_at;
        Some(Launching { browser: spec.kind, headless: spec.headless, started_at: *started_at, elapsed_ms })
    }

    /// Ends the browser that holds a profile folder, unless a task or a person may be using it.
    pub async fn vacate(&self, folder: &std::path::Path) -> Result<()> {
        let holders = {
            let slots = self.slots.lock();
            let holders: Vec<_> =
                slots.iter().filter(|slot| slot.spec.profile.folder() == Some(folder)).cloned().collect();
            if holders.iter().any(|slot| slot.is_open() && (slot.leases() > 0 || !slot.spec.headless)) {
                return Err(
                    Code::ProfileInUse.error("a task or a visible browser is using this profile; close that first")
                );
            }
            for slot in &holders {
                slot.retire.cancel();
            }
            holders
        };
        join_all(holders.iter().map(|slot| slot.ended.cancelled())).await;
        Ok(())
    }

    /// Ends the browsers that no task uses, and waits until they are gone. Warm ones come back unless `for_good`.
    pub(super) async fn end_idle(&self, for_good: bool) {
        if for_good {
            self.warm.lock().clear();
        }
        let mut idle = Vec::new();
        for slot in self.slots.lock().iter().filter(|slot| for_good || slot.leases() == 0) {
            slot.retire.cancel();
            idle.push(slot.clone());
        }
        join_all(idle.iter().map(|slot| slot.ended.cancelled())).await;
    }
}

/// What becomes of a browser when a task leaves it.
#[derive(PartialEq)]
pub(super) enum Disposition {
    /// Other tasks use it, or `--warm` holds it.
    Busy,
    /// It stays for later tasks, with this task's pages.
    Retained,
    Ends,
}

impl Lease {
    pub(super) fn is_shared(&self) -> bool {
        self.slot.leases() > 1
    }

    fn disposition(&self, slots: &[Arc<Slot>]) -> Disposition {
        let (slot, config) = (&self.slot, &self.pool.config);
        let warm = self.pool.is_warm(slot, slots);
        match slot.spec.profile {
            _ if !slot.is_open() => Disposition::Ends,
            _ if !self.is_shared() && slot.is_worn(config) => Disposition::Ends,
            _ if self.is_shared() || (warm && !slot.is_single_use(config)) => Disposition::Busy,
            Profile::Stored(_) | Profile::Remote => Disposition::Retained,
            _ => Disposition::Ends,
        }
    }

    /// Decides the browser's disposition; `end` makes it `Ends` unless the browser is shared. From then on a browser that
    /// ends takes no new task.
    pub(super) fn decide(&self, end: bool) -> Disposition {
        let slots = self.pool.slots.lock();
        let disposition = if end && !self.is_shared() { Disposition::Ends } else { self.disposition(&slots) };
        if disposition == Disposition::Ends && self.slot.spec.profile != Profile::Attached {
            self.slot.retire.cancel();
        }
        disposition
    }

    /// Lets go, and waits for the browser to be gone if it ends.
    pub(super) async fn release(self) {
        let slot = self.slot.clone();
        drop(self);
        if slot.retire.is_cancelled() {
            slot.ended.cancelled().await;
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let slots = self.pool.slots.lock();
        if self.disposition(&slots) == Disposition::Ends {
            self.slot.retire.cancel();
        }
        let mut usage = self.slot.usage.lock();
        usage.leases -= 1;
        usage.last_release = Some(Instant::now());
    }
}
