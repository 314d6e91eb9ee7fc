//! Feeds one parser, which the input's first character picks, and checks what must hold of every result.

#![no_main]

use tabwire::{
    commands::xml,
    page::{dom::Selector, keys},
    url_match::UrlPattern,
};

libfuzzer_sys::fuzz_target!(|input: &str| {
    match input.split_at_checked(1) {
        Some(("s", source)) => selector(source),
        Some(("k", text)) => chord(text),
        Some(("x", text)) => element(text),
        Some(("g", pattern)) => glob(pattern),
        _ => {}
    }
});

/// A selector reads back as it is written, and text given apart from one stays text.
fn selector(source: &str) {
    for selector in
        [Selector::parse(source), Selector::text(source, true), Selector::label(source, false)].into_iter().flatten()
    {
        let written = selector.to_string();
        assert_eq!(Selector::parse(&written).ok(), Some(selector), "{written}");
    }
}

fn chord(text: &str) {
    let Ok(keys) = keys::chord(text) else { return };
    let (last, held) = keys.split_last().expect("a chord has a key");
    assert!(!last.is_control());
    assert!(held.iter().all(|key| [keys::SHIFT, keys::CONTROL, keys::ALT, keys::META].contains(key)));
}

/// No name comes twice, and escaped text comes back whole.
fn element(text: &str) {
    let children = xml::children(text).unwrap_or_default();
    let names: std::collections::HashSet<_> = children.iter().map(|(name, _)| name).collect();
    assert_eq!(names.len(), children.len());
    let escaped = text.replace('&', "&amp;").replace('<', "&lt;");
    let read = xml::children(&format!("<browser_action><text>.{escaped}</text></browser_action>"));
    assert_eq!(read, Ok(vec![("text".into(), format!(".{text}"))]));
}

/// A URL that is escaped as a glob matches itself, as it does when it is a loose pattern.
fn glob(pattern: &str) {
    let url = format!("http://a.test/{pattern}.");
    UrlPattern::glob(pattern).iter().for_each(|glob| _ = glob.matches(&url));
    let escaped: String =
        url.chars().flat_map(|letter| "*{}\\,".contains(letter).then_some('\\').into_iter().chain([letter])).collect();
    for pattern in [UrlPattern::glob(&escaped), UrlPattern::loose(&url)] {
        assert!(pattern.expect("a short URL is a valid pattern").matches(&url));
    }
}
