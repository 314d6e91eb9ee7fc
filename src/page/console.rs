//! Console lines on their way from a page's documents, which may send a line twice or drop some in a flood.

use std::collections::VecDeque;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::clipboard::{ClipboardAccess, Copied};

const REMEMBERED_DOCUMENTS: usize = 64;

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
pub struct ConsoleLine {
    /// `log`, `info`, `warn`, `error`, `debug`, `trace`, or `pageerror` for an uncaught error.
    pub level: String,
    pub text: String,
    /// Set when this is no line, but word of a dismissed prompt of that kind.
    #[serde(skip_serializing)]
    pub(super) prompt: Option<String>,
    #[serde(skip_serializing)]
    seq: u64,
    /// How many lines before this one were dropped in a flood.
    #[serde(default)]
    pub dropped: u64,
}

#[derive(Debug, Deserialize)]
pub struct ConsoleBatch {
    document: String,
    lines: Vec<ConsoleLine>,
    /// It travels with the lines, since it too must outlive its document.
    copied: Option<Copied>,
}

pub(super) struct Console {
    /// The last line seen from each recent document.
    seen: Mutex<VecDeque<(String, u64)>>,
    deliver: Box<dyn Fn(ConsoleLine) + Send + Sync>,
    pub clipboard: ClipboardAccess,
}

impl Console {
    pub fn new(deliver: impl Fn(ConsoleLine) + Send + Sync + 'static) -> Self {
        Self { seen: Mutex::default(), deliver: Box::new(deliver), clipboard: ClipboardAccess::default() }
    }

    pub fn receive(&self, batch: ConsoleBatch) {
        batch.copied.into_iter().for_each(|copied| self.clipboard.receive(copied));
        if batch.lines.is_empty() {
            return;
        }
        let mut seen = self.seen.lock();
        let position = seen.iter().position(|(document, _)| *document == batch.document);
        let mut last = position.and_then(|position| seen.remove(position)).map_or(0, |(_, last)| last);
        for line in batch.lines {
            if line.seq > last {
                let dropped = line.seq - last - 1;
                last = line.seq;
                (self.deliver)(ConsoleLine { dropped, ..line });
            }
        }
        seen.push_front((batch.document, last));
        seen.truncate(REMEMBERED_DOCUMENTS);
    }
}
