//! Bounds the replies that wait for a client which has stopped reading.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use serde_json::Value;

use crate::error::{Code, Result};

/// The bytes in one connection's finished replies that its socket has not taken.
#[derive(Clone, Default)]
pub struct Backlog(Arc<AtomicUsize>);

/// One reply's part of a backlog, until it is dropped.
pub struct Unread(Backlog, usize);

impl Backlog {
    pub fn add(&self, outcome: &Result<Value>) -> Unread {
        let size = outcome.as_ref().map_or_else(|error| error.details.values().map(weigh).sum(), weigh);
        self.0.fetch_add(size, Ordering::Relaxed);
        Unread(self.clone(), size)
    }

    pub fn check(&self, most: usize) -> Result<()> {
        if self.0.load(Ordering::Relaxed) <= most {
            return Ok(());
        }
        let message =
            format!("this connection has over {most} bytes of unread replies (--max-unread-bytes); read them first");
        Err(Code::LimitExceeded.error(message).not_executed().retry_after(0))
    }
}

impl Drop for Unread {
    fn drop(&mut self) {
        self.0.0.fetch_sub(self.1, Ordering::Relaxed);
    }
}

/// About the memory that a value takes.
fn weigh(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(weigh).sum(),
            Value::Object(fields) => fields.iter().map(|(name, field)| name.len() + weigh(field)).sum(),
            _ => 0,
        }
}
