//! Finds known values in text, however it was escaped, and writes a label in their place.

use std::{borrow::Cow, cmp::Reverse, io, ops::Range, sync::Arc};

use base64::{Engine as _, prelude::BASE64_STANDARD_NO_PAD};
use regex::{Regex, RegexBuilder, escape};
use serde_json::Value;

use super::REDACTED;

/// A variable that was cut short, or logged key by key, is hidden once this many of its characters show.
const MIN_PREFIX: usize = 6;
/// The regex parser bounds how deep groups nest.
const MAX_NESTING: usize = 50;

/// Reply fields that hold encoded bytes, which a chance match would corrupt.
const BINARY_FIELDS: &[&str] = &["base64", "contentBase64", "imageBase64", "screenshot"];

/// Each value's pattern, with its label.
#[derive(Default)]
pub struct Redactor(Vec<(Regex, String)>);

impl Redactor {
    /// Writes `[secret NAME]` for the whole value, and for its base64.
    pub fn add_secret(&mut self, name: &str, value: &str) {
        self.add_whole(value, format!("[secret {name}]"));
    }

    /// Likewise writes `[redacted]`.
    pub fn add_credential(&mut self, value: &str) {
        self.add_whole(value, REDACTED.into());
    }

    fn add_whole(&mut self, value: &str, label: String) {
        let whole: String = value.chars().map(spellings).collect();
        let alone = escape(&BASE64_STANDARD_NO_PAD.encode(value));
        self.add(&format!("{whole}|{alone}=*"), label.clone());
        self.add_within_base64(value, label);
    }

    /// Within longer data, such as `user:password`, a value has three encodings, by how many bytes precede it.
    fn add_within_base64(&mut self, value: &str, label: String) {
        let digit = |digit: char| match digit {
            '+' => "(?:[+-]|%2[Bb])".to_owned(),
            '/' => r"(?:\\?/|_|%2[Ff])".to_owned(),
            _ => digit.to_string(),
        };
        let encodings = (0..3usize).filter_map(|offset| {
            let encoded = BASE64_STANDARD_NO_PAD.encode([&[0; 2][..offset], value.as_bytes()].concat());
            // The digits at its ends also hold bits of its neighbours.
            let own = encoded.get((offset * 8).div_ceil(6)..(offset + value.len()) * 8 / 6)?;
            let (start, end) = (offset > 0, !(offset + value.len()).is_multiple_of(3));
            let [start, end] = [start, end].map(|is_shared| if is_shared { "[A-Za-z0-9+/_-]?" } else { "" });
            (own.len() >= MIN_PREFIX).then(|| format!("{start}{}{end}=*", own.chars().map(digit).collect::<String>()))
        });
        self.add(&encodings.collect::<Vec<_>>().join("|"), label);
    }

    /// Writes `${NAME}` for the value in any letter case, for a long enough start of it, and for its base64.
    pub fn add_variable(&mut self, name: &str, value: &str) {
        // Other URLs begin as this one does, up to the end of its host.
        let is_url = value.starts_with("http://") || value.starts_with("https://");
        let origin = if is_url { value.match_indices('/').nth(2).map_or(value.len(), |(end, _)| end) } else { 0 };
        let required = origin + MIN_PREFIX;
        // A character that begins an escape may take in the next ones, so each of those may be missing by itself.
        let first_escape = value.chars().take_while(|character| !r"%\&".contains(*character)).count();
        let nested = required..first_escape.min(required + MAX_NESTING);
        let mut pattern = String::from("(?i)");
        for (position, character) in value.chars().enumerate() {
            let spelled = format!("(?:{}|{})", spellings(character), escape(&character.to_uppercase().to_string()));
            pattern += &match position {
                _ if position < required => spelled,
                _ if nested.contains(&position) => format!("(?:{spelled}"),
                _ => format!("{spelled}?"),
            };
        }
        self.add(&(pattern + &")?".repeat(nested.len())), format!("${{{name}}}"));
        self.add_within_base64(value, format!("${{{name}}}"));
    }

    fn add(&mut self, pattern: &str, label: String) {
        if pattern.is_empty() {
            return;
        }
        self.0.push((RegexBuilder::new(pattern).size_limit(usize::MAX).build().expect("the text is escaped"), label));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Where the values are in `text`.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        self.0.iter().flat_map(|(pattern, _)| pattern.find_iter(text)).map(|found| found.range()).collect()
    }

    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut found = Vec::new();
        for (pattern, label) in &self.0 {
            found.extend(pattern.find_iter(text).filter(|part| !part.is_empty()).map(|part| (part.range(), label)));
        }
        if found.is_empty() {
            return text.into();
        }
        // One value may be a part of another.
        found.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
        let (mut masked, mut done) = (String::new(), 0);
        for (range, label) in found {
            if range.end > done {
                masked.extend([&text[done..range.start.max(done)], label]);
                done = range.end;
            }
        }
        (masked + &text[done..]).into()
    }

    pub fn mask_json(&self, value: &mut Value) {
        match value {
            _ if self.is_empty() => {}
            Value::String(text) => *text = self.mask(text).into_owned(),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_json(item)),
            Value::Object(fields) => {
                for (name, mut field) in std::mem::take(fields) {
                    if !(field.is_string() && BINARY_FIELDS.contains(&name.as_str())) {
                        self.mask_json(&mut field);
                    }
                    fields.insert(self.mask(&name).into_owned(), field);
                }
            }
            _ => {}
        }
    }
}

/// A pattern for one character as text, a URL, JSON, a script or HTML may write it.
fn spellings(character: char) -> String {
    let (text, code) = (character.to_string(), u32::from(character));
    let percent: String = text.bytes().map(|byte| format!("%(?:25)?{byte:02x}")).collect();
    let json: String = text.encode_utf16().map(|unit| format!(r"\\+u{unit:04x}")).collect();
    let named = match character {
        '&' => "&amp;|",
        '<' => "&lt;|",
        '>' => "&gt;|",
        '"' => "&quot;|",
        _ if character.is_whitespace() => r"[+ ]|",
        _ => "",
    };
    let backslashes = if character.is_ascii_alphanumeric() { "" } else { r"\\*" };
    let (plain, debug) = (escape(&text), escape(&character.escape_debug().to_string()));
    format!(r"(?:(?i:{named}{percent}|{json}|\\+x{code:02x}|&#0*{code};|&#x0*{code:x};)|{backslashes}{plain}|{debug})")
}

/// Standard error with values masked, for a logger that writes whole lines.
#[derive(Clone)]
pub struct MaskedStderr(pub Arc<Redactor>);

impl io::Write for MaskedStderr {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        io::stderr().write_all(self.0.mask(&String::from_utf8_lossy(line)).as_bytes()).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn escaped(value: &str) -> Vec<String> {
        let json = Value::from(value).to_string();
        vec![
            value.into(),
            json[1..json.len() - 1].into(),
            url::form_urlencoded::byte_serialize(value.as_bytes()).collect(),
            value.replace('&', "&amp;").replace('<', "&lt;").replace('\'', "&#39;"),
            value
                .encode_utf16()
                .map(|unit| if unit < 128 { format!("\\x{unit:02x}") } else { format!("\\u{unit:04x}") })
                .collect(),
        ]
    }

    #[test]
    fn a_variable_is_masked_as_far_as_it_goes_and_the_longest_wins() {
        let (mut redactor, long) = (Redactor::default(), "0123456789".repeat(100));
        for (name, value) in
            [("SITE", "http://a.test"), ("CART", "http://a.test/checkout/cart"), ("KEY", &long), ("E", "")]
        {
            redactor.add_variable(name, value);
        }
        assert_eq!(redactor.mask("http://a.test/checkout/thanks http://a.test/x"), "${CART}thanks ${SITE}/x");
        assert_eq!(redactor.mask(&format!("<{long}> <{long:.300}> <01234>")), "<${KEY}> <${KEY}> <01234>");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_secret_is_masked_however_it_is_escaped(value in "Q[ -~é😀]{3,10}Z") {
            let mut redactor = Redactor::default();
            redactor.add_secret("A", &value);
            for spelling in escaped(&value).into_iter().chain([BASE64_STANDARD_NO_PAD.encode(&value)]) {
                assert_eq!(redactor.mask(&format!("({spelling})")), "([secret A])");
            }
        }

        #[test]
        fn a_value_is_masked_anywhere_in_base64(before in "[a-z]{0,5}", value in "[!-~]{6,12}", after in "[a-z]{0,3}") {
            let mut redactor = Redactor::default();
            redactor.add_variable("KEY", &value);
            let encoded = BASE64_STANDARD_NO_PAD.encode(format!("{before}{value}{after}"));
            let left = redactor.mask(&encoded).replace("${KEY}", "");
            prop_assert!(left.len() <= ((before.len() + after.len()) * 8).div_ceil(6));
        }

        #[test]
        fn a_variable_is_masked_however_it_is_escaped_or_cut(value in "[a-z][a-zA-Z25é😀 %&\"\\\\/]{5,12}[a-z]", cut in 6..14usize) {
            let mut redactor = Redactor::default();
            redactor.add_variable("KEY", &value);
            for spelling in escaped(&value).into_iter().chain([value.to_uppercase(), format!("{value:.cut$}")]) {
                assert_eq!(redactor.mask(&format!("<{spelling}>")), "<${KEY}>");
            }
        }
    }
}
