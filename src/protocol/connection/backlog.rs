//! Bounds the replies that wait for a client which has stopped reading.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;

use crate::error::{Code, Result};

/// One connection's finished replies that its socket has not taken.
#[derive(Clone, Default)]
pub struct Backlog(Arc<Mutex<Load>>);

#[derive(Default)]
struct Load {
    replies: usize,
    bytes: usize,
}

/// One reply's part of a backlog, until it is dropped.
pub struct Unread(Backlog, usize);

impl Backlog {
    pub fn add(&self, outcome: &Result<Value>) -> Unread {
        let size = outcome.as_ref().map_or_else(|error| error.details.values().map(memory_of).sum(), memory_of);
        let mut load = self.0.lock();
        (load.replies, load.bytes) = (load.replies + 1, load.bytes + size);
        Unread(self.clone(), size)
    }

    pub fn check(&self, max: usize) -> Result<()> {
        let load = self.0.lock();
        // One reply, however large, may simply not have been picked up yet.
        if load.replies <= 1 || load.bytes <= max {
            return Ok(());
        }
        let message =
            format!("this connection has over {max} bytes of unread replies (--max-unread-bytes); read them first");
        Err(Code::LimitExceeded.error(message).retry_after(0))
    }
}

impl Drop for Unread {
    fn drop(&mut self) {
        let mut load = self.0.0.lock();
        (load.replies, load.bytes) = (load.replies - 1, load.bytes - self.1);
    }
}

/// About the memory that a value takes.
fn memory_of(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(memory_of).sum(),
            Value::Object(fields) => fields.iter().map(|(name, field)| name.len() + memory_of(field)).sum(),
            _ => 0,
        }
}
