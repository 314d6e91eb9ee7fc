//! A selector reads back as it is written, and text given apart from one stays text.

#![no_main]

use tabwire::fuzz::Selector;

libfuzzer_sys::fuzz_target!(|source: &str| {
    for selector in
        [Selector::parse(source), Selector::text(source, true), Selector::label(source, false)].into_iter().flatten()
    {
        let written = selector.to_string();
        assert_eq!(Selector::parse(&written).ok(), Some(selector), "{written}");
    }
});
