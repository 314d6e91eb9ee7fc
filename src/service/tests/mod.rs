//! Commands against the fake back end, in paused time.

mod cancellation;
mod navigation;
mod pool;
mod queue;
mod settling;

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::time::{Instant, sleep};

use super::Service;
use crate::{
    backend::fake::{FakeBrowser, FakeBrowsers},
    commands::REGISTRY,
    config::Config,
    protocol::{Dispatcher, Reply},
    tasks,
};

/// Both kinds of back end: one with events, and one that is polled.
const CONCURRENT_OR_NOT: [bool; 2] = [true, false];

struct Rig {
    service: Service,
    browsers: Arc<FakeBrowsers>,
    _folder: TempDir,
}

fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// Lets everything that goes on in the background come to its end.
async fn rest() {
    sleep(Duration::from_secs(3)).await;
}

impl Rig {
    fn new(concurrent: bool, flags: &[&str]) -> Self {
        let _folder = tempfile::tempdir().unwrap();
        let config = Config { data_dir: _folder.path().into(), ..Config::from_flags(flags.to_vec()).unwrap() };
        let browsers = Arc::new(FakeBrowsers { concurrent, launched: Default::default() });
        let tasks = tasks::Service::with_connector(config, browsers.clone()).unwrap();
        Self { service: Service(Dispatcher::new(tasks, &REGISTRY)), browsers, _folder }
    }

    /// With task `a` started.
    async fn with_task(concurrent: bool) -> Self {
        let rig = Self::new(concurrent, &[]);
        rig.start("a", json!({})).await;
        rig
    }

    fn send(&self, id: &str, method: &str, params: Value) -> impl Future<Output = Reply> + use<> {
        self.service.submit(json!({"id": id, "method": method, "params": params}))
    }

    async fn call(&self, id: &str, method: &str, params: Value) -> Value {
        let reply = self.send(id, method, params).await;
        assert!(reply.ok, "{method}: {:?}", reply.msg);
        reply.data
    }

    async fn fails(&self, code: &str, id: &str, method: &str, params: Value) -> Value {
        let reply = self.send(id, method, params).await;
        assert_eq!(reply.data["errorCode"], code, "{method}: {:?}", reply.msg);
        reply.data
    }

    async fn start(&self, id: &str, mut params: Value) {
        params["headless"] = true.into();
        self.call(id, "start", params).await;
    }

    fn browser(&self, position: usize) -> FakeBrowser {
        self.browsers.launched.lock()[position].clone()
    }

    /// For each browser that was launched, whether it still runs.
    fn running(&self) -> Vec<bool> {
        self.browsers.launched.lock().iter().map(|browser| !browser.record.lock().ended).collect()
    }
}

async fn timed<T>(work: impl Future<Output = T>) -> (T, Duration) {
    let began = Instant::now();
    (work.await, began.elapsed())
}
