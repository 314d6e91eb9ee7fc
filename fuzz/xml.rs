//! No name comes twice, and escaped text comes back whole.

#![no_main]

use tabwire::fuzz::xml;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let children = xml::children(text).unwrap_or_default();
    let names: std::collections::HashSet<_> = children.iter().map(|(name, _)| name).collect();
    assert_eq!(names.len(), children.len());
    let escaped = text.replace('&', "&amp;").replace('<', "&lt;");
    let read = xml::children(&format!("<browser_action><text>.{escaped}</text></browser_action>"));
    assert_eq!(read, Ok(vec![("text".into(), format!(".{text}"))]));
});
