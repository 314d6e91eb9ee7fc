//! Reads JSON written by JavaScript, whose strings may hold lone surrogates.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::de::DeserializeOwned;

/// Parses `text`, reading each lone surrogate as U+FFFD.
pub fn parse_lossy<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    // Escaped backslashes and whole pairs are matched first, so that only a lone half reaches the group.
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})").expect("valid")
    });
    serde_json::from_str(text).or_else(|_| {
        let mend = |escape: &Captures| if escape.get(1).is_some() { "\u{fffd}".into() } else { escape[0].to_owned() };
        serde_json::from_str(&ESCAPES.replace_all(text, mend))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn reads_any_utf16_as_the_lossy_decoder_does(
            units in prop::collection::vec(prop_oneof![0xd7feu16..0xe002, Just(0x5c), Just(0x75)], 0..8),
        ) {
            let escape = |unit: &u16| if *unit == 0x5c { r"\\".into() } else { format!("\\u{unit:04x}") };
            let text = format!("\"{}\"", units.iter().map(escape).collect::<String>());
            prop_assert_eq!(super::parse_lossy::<String>(&text).unwrap(), String::from_utf16_lossy(&units));
        }
    }
}
