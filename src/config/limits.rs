//! Every bound on what a client or a page can make the service hold.

use serde::Serialize;

#[derive(Clone, Debug, clap::Args, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Limits {
    /// Close a headless task or browser after this many seconds without a command or task; 0 never does
    #[arg(long, value_name = "SECONDS", default_value_t = 1800)]
    pub idle_timeout: u64,
    /// Replace a headless browser that has loaded this many pages, once it is free; a closed tab counts as 100
    #[arg(long, value_name = "PAGES", default_value_t = 20_000)]
    pub recycle_after: u64,
    /// Largest message from a client
    #[arg(long, value_name = "BYTES", default_value_t = 72 << 20)]
    pub max_message_bytes: usize,
    /// Largest file to upload, or to put in a reply
    #[arg(long, value_name = "BYTES", default_value_t = 50 << 20)]
    pub max_file_bytes: u64,
    /// Most bytes in all tasks' folders and the upload store together
    #[arg(long, value_name = "BYTES", default_value_t = 10 << 30)]
    pub max_stored_bytes: u64,
    /// Most bytes of replies that one connection leaves unread before its waiting commands are refused
    #[arg(long, value_name = "BYTES", default_value_t = 64 << 20)]
    pub max_unread_bytes: usize,
    /// Most steps in one batch
    #[arg(long, value_name = "N", default_value_t = 200)]
    pub max_batch_steps: usize,
    /// Most commands waiting for one task
    #[arg(long, value_name = "N", default_value_t = 1000)]
    pub max_queue_depth: usize,
    /// Most tasks at once
    #[arg(long, value_name = "N", default_value_t = 256)]
    pub max_tasks: usize,
    /// Most tabs in one task; a popup beyond it is closed
    #[arg(long, value_name = "N", default_value_t = 50)]
    pub max_tabs: usize,
    /// Console lines kept for a task, and as many uncaught errors
    #[arg(long, value_name = "N", default_value_t = 200)]
    pub max_log_lines: usize,
    /// Commands kept in a task's history
    #[arg(long, value_name = "N", default_value_t = 1000)]
    pub max_history: usize,
    /// Longest answer from a page, as JSON
    #[arg(long, value_name = "CHARS", default_value_t = 16_000_000)]
    pub max_result_chars: usize,
}
