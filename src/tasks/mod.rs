//! Tasks, and the browsers that they share.

mod browser;
mod checkpoint;
mod clipboard;
pub mod downloads;
mod emulation;
pub mod events;
mod features;
pub mod files;
pub mod history;
mod id;
pub mod journal;
mod lifecycle;
pub mod live;
mod passwords;
mod pool;
pub mod profile;
pub mod queue;
mod router;
pub mod state;
pub mod storage;
mod support;
mod tabs;
mod task;
pub mod traffic;
pub mod uploads;

use std::{collections::BTreeMap, sync::Arc};

pub use browser::Browser;
pub use features::Feature;
pub use id::TaskId;
pub use lifecycle::{Closed, Losses, TaskSpec};
use parking_lot::Mutex;
pub use pool::{BrowserSpec, LAUNCH_TIMEOUT, Launching};
pub use profile::Profile;
use storage::Storage;
pub use support::Ability;
pub use tabs::{TabInfo, TaskTab};
pub use task::Task;

use crate::{
    backend::{Connector, WebDriver},
    config::Config,
    error::{Code, Context, Result},
    page::{PageLimits, hooks_function},
    redact::Redactor,
};

/// Everything that the front ends share.
pub struct Service {
    pub config: Arc<Config>,
    pub redactor: Arc<Redactor>,
    pub storage: Arc<Storage>,
    pub events: events::Events,
    pub queues: queue::Queues,
    pub pool: Arc<pool::Pool>,
    tasks: Mutex<BTreeMap<TaskId, Arc<Task>>>,
    /// One permit for each task that may yet start.
    room: Arc<tokio::sync::Semaphore>,
    page_limits: Arc<PageLimits>,
    shared: features::ByType,
}

impl Service {
    pub fn new(config: Config) -> Result<Arc<Self>> {
        let connector = Arc::new(WebDriver { config: config.browsers.clone(), preload: hooks_function });
        Self::with_connector(config, connector)
    }

    pub fn with_connector(config: Config, connector: Arc<dyn Connector>) -> Result<Arc<Self>> {
        let redactor = Arc::new(config.secrets.redactor());
        let doing = format!("making the data folder {}", config.data_dir.display());
        let data_dir = files::private_folder(&config.data_dir).context(Code::InvalidArgument, doing)?;
        let config = Arc::new(Config { data_dir, ..config });
        let service = Arc::new(Self {
            events: events::Events::new(redactor.clone()),
            redactor,
            storage: Arc::new(Storage::new(config.clone())),
            queues: queue::Queues::new(config.limits.max_queue_depth),
            pool: pool::Pool::new(config.clone(), connector),
            page_limits: PageLimits::new(config.limits.max_result_chars),
            tasks: Mutex::default(),
            room: Arc::new(tokio::sync::Semaphore::new(config.limits.max_tasks)),
            shared: features::ByType::default(),
            config,
        });
        tokio::spawn(Self::maintain(Arc::downgrade(&service)));
        Ok(service)
    }

    pub fn find(&self, id: &TaskId) -> Option<Arc<Task>> {
        self.tasks.lock().get(id).cloned()
    }

    pub fn task(&self, id: &TaskId) -> Result<Arc<Task>> {
        let missing = format!("there is no task {id}; `start` or a `browser_action` launch makes one");
        self.find(id).ok_or_else(|| Code::TaskNotFound.error(missing))
    }

    pub fn tasks(&self) -> Vec<Arc<Task>> {
        self.tasks.lock().values().cloned().collect()
    }

    /// The service-wide state of some group of commands, made on first use.
    pub fn shared<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        self.shared.get_or_make(|_| ())
    }
}

pub fn epoch_ms() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}
