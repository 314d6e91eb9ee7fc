//! Keeps secrets out of replies, events, records, logs and reports: known ones by their value, others by their name.

mod credentials;
mod values;

pub use credentials::{is_credential, labels_credential, mask_credentials, mask_fields};
pub use values::{MaskedStderr, Redactor};

/// Stands for a credential that was recognised by its name or its field.
pub const REDACTED: &str = "[redacted]";

/// Parameters that may carry what is typed, or assert on it.
pub const TYPED_PARAMS: &[&str] =
    &["text", "value", "keys", "key", "xml", "equals", "contains", "notEquals", "notText", "promptText"];
