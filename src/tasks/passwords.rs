//! The passwords that a task has typed, so that they are masked wherever a page or a later command repeats them.

use std::collections::HashSet;

use parking_lot::Mutex;
use serde_json::Value;

use crate::redact::Redactor;

const MAX_KNOWN: usize = 64;
const LENGTHS: std::ops::RangeInclusive<usize> = 6..=256;

#[derive(Default)]
pub struct Passwords(Mutex<Known>);

#[derive(Default)]
struct Known {
    values: HashSet<String>,
    redactor: Redactor,
}

/// A plain word or a short number also occurs by chance, where a mask would both garble the page and give it away.
fn is_distinctive(text: &str) -> bool {
    let is_word = text.chars().skip(1).all(char::is_lowercase) && text.len() < 12;
    LENGTHS.contains(&text.len()) && !is_word && !text.contains(char::is_control)
}

impl Passwords {
    pub fn learn(&self, typed: &str) {
        let (password, mut known) = (typed.trim_end_matches(['\r', '\n']), self.0.lock());
        if is_distinctive(password) && known.values.len() < MAX_KNOWN && known.values.insert(password.to_owned()) {
            known.redactor.add_credential(password);
        }
    }

    pub fn mask(&self, text: &str) -> String {
        self.0.lock().redactor.mask(text).into_owned()
    }

    pub fn mask_json(&self, value: &mut Value) {
        self.0.lock().redactor.mask_json(value);
    }
}
