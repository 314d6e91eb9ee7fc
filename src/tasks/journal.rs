//! What a task's pages have said: console lines, dialogs and downloads.

use std::collections::VecDeque;

use schemars::JsonSchema;
use serde::Serialize;

use tokio::time::Instant;

use crate::{
    backend::{Dialog, Download},
    page::ConsoleLine,
};

/// The newest items of an endless series, numbered from 0.
pub struct Recent<T> {
    items: VecDeque<(u64, Instant, T)>,
    capacity: usize,
    count: u64,
}

impl<T> Recent<T> {
    pub fn new(capacity: usize) -> Self {
        Self { items: VecDeque::new(), capacity, count: 0 }
    }

    pub fn push(&mut self, item: T) {
        self.items.push_back((self.count, Instant::now(), item));
        self.count += 1;
        if self.items.len() > self.capacity {
            self.items.pop_front();
        }
    }

    /// How many items there have been, which is the next one's number.
    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn since(&self, number: u64) -> impl DoubleEndedIterator<Item = &T> {
        self.items.iter().filter(move |(own, ..)| *own >= number).map(|(.., item)| item)
    }

    pub fn added_since(&self, time: Instant) -> impl Iterator<Item = &T> {
        self.items.iter().filter(move |(_, added, _)| *added >= time).map(|(.., item)| item)
    }

    pub fn clear(&mut self) {
        self.items.clear();
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct DialogRecord {
    #[serde(flatten)]
    pub dialog: Dialog,
    pub seq: u64,
    pub timestamp: i64,
}

pub struct Journal {
    /// Every kind of line, in order.
    pub console: Recent<ConsoleLine>,
    /// Uncaught errors again, so that chatter does not push them out.
    pub errors: Recent<String>,
    pub dialogs: Recent<DialogRecord>,
    pub downloads: Recent<Download>,
    /// All lines so far, those dropped in a flood included.
    pub lines_logged: u64,
    /// How many of them came before the last clearing.
    pub lines_cleared: u64,
}

impl Journal {
    pub(super) fn new(capacity: usize) -> Self {
        let (console, errors) = (Recent::new(capacity), Recent::new(capacity));
        Self {
            console,
            errors,
            dialogs: Recent::new(capacity),
            downloads: Recent::new(capacity),
            lines_logged: 0,
            lines_cleared: 0,
        }
    }

    pub(super) fn log(&mut self, line: ConsoleLine) {
        self.lines_logged += 1 + line.dropped;
        if line.level == "pageerror" {
            self.errors.push(line.text.clone());
        }
        self.console.push(line);
    }
}
