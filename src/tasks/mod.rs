//! Tasks, and the browsers that they share.

mod browser;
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
mod pool;
pub mod profile;
pub mod queue;
mod quota;
mod router;
pub mod state;
mod support;
mod tabs;
mod task;
pub mod traffic;
pub mod uploads;

use std::{collections::BTreeMap, sync::Arc};

pub use browser::Browser;
pub use features::Feature;
pub use id::TaskId;
pub use lifecycle::{Closed, Starting, TaskSpec};
use parking_lot::Mutex;
pub use pool::{BrowserSpec, LAUNCH_TIMEOUT, Launching};
pub use profile::Profile;
pub use support::Ability;
pub use tabs::{Tab, TabInfo};
pub use task::Task;

use crate::{
    config::Config,
    error::{Code, Context, Result},
};

/// Everything that the front doors share.
pub struct Service {
    pub config: Arc<Config>,
    pub events: events::Events,
    pub queues: queue::Queues,
    pub pool: Arc<pool::Pool>,
    tasks: Mutex<BTreeMap<TaskId, Arc<Task>>>,
    /// One permit for each task that may yet start.
    room: Arc<tokio::sync::Semaphore>,
    shared: features::ByType,
}

impl Service {
    pub fn new(config: Config) -> Result<Arc<Self>> {
        config.secrets.register();
        let doing = format!("making the data folder {}", config.data_dir.display());
        let data_dir = files::private_folder(&config.data_dir).context(Code::InvalidArgument, doing)?;
        let config = Arc::new(Config { data_dir, ..config });
        let service = Arc::new(Self {
            events: events::Events::default(),
            queues: queue::Queues::new(config.limits.max_queue_depth),
            pool: pool::Pool::new(config.clone()),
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
