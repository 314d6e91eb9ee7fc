//! A chord is modifiers and one last key, which can be sent.

#![no_main]

use tabwire::fuzz::keys;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(keys) = keys::chord(text) else { return };
    let (last, held) = keys.split_last().expect("a chord has a key");
    assert!(!last.is_control());
    assert!(held.iter().all(|key| keys::MODIFIERS.contains(key)));
});
