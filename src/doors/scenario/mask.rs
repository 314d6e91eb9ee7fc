//! Hides the environment's values in text that came back from a page or the service.

use super::variables::{Variables, script_escape};

/// A value that was cut short is still hidden once this many of its characters show.
const TELLING_PREFIX: usize = 6;

#[derive(Debug, Default)]
pub struct Mask {
    /// Each name, with the ways to spell each character of its value.
    values: Vec<(String, Vec<Vec<String>>)>,
}

impl Mask {
    pub fn new(environment: &Variables) -> Self {
        let values = environment.iter().filter_map(|(name, value)| Some((name, value.as_str()?.trim())));
        let values = values.filter(|(_, value)| !value.is_empty());
        Self { values: values.map(|(name, value)| (name.clone(), value.chars().map(spellings).collect())).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Writes `${NAME}` for each value, in any letter case and however a URL, JSON or a script escaped it.
    pub fn apply(&self, mut text: &str) -> String {
        let mut masked = String::new();
        while let Some(first) = text.chars().next() {
            let found =
                self.values.iter().filter_map(|(name, value)| Some((length_at_start(text, value)?, name))).max();
            match found {
                Some((_, name)) => masked.push_str(&format!("${{{name}}}")),
                None => masked.push(first),
            }
            text = &text[found.map_or(first.len_utf8(), |(length, _)| length)..];
        }
        masked
    }
}

fn spellings(character: char) -> Vec<String> {
    let plain = character.to_string();
    let mut spellings = vec![
        plain.bytes().map(|byte| format!("%{byte:02x}")).collect(),
        script_escape(character),
        character.escape_debug().to_string(),
        character.to_uppercase().to_string(),
        character.to_lowercase().to_string(),
        plain,
    ];
    if character.is_whitespace() {
        spellings.extend(["+", " "].map(String::from));
    }
    spellings
}

fn length_at_start(text: &str, value: &[Vec<String>]) -> Option<usize> {
    let mut ends = vec![0];
    for (matched, spellings) in value.iter().enumerate() {
        let after = |end: usize, spelling: &String| {
            text.get(end..end + spelling.len())?.eq_ignore_ascii_case(spelling).then_some(end + spelling.len())
        };
        let mut next: Vec<_> =
            ends.iter().flat_map(|end| spellings.iter().filter_map(|spelling| after(*end, spelling))).collect();
        if next.is_empty() {
            let is_cut =
                |end: &usize| *end == text.len() || ["…", "..."].iter().any(|cut| text[*end..].starts_with(cut));
            return ends.into_iter().filter(|end| matched >= TELLING_PREFIX && is_cut(end)).max();
        }
        next.sort_unstable();
        next.dedup();
        ends = next;
    }
    ends.pop()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn hides_a_value_however_it_is_escaped(value in "[a-z][a-zA-Z25é😀 %&\"\\\\/]{5,12}[a-z]") {
            let mask = Mask::new(&Variables::from([("KEY".into(), value.clone().into())]));
            let json = serde_json::to_string(&value).unwrap();
            for spelled in [
                value.clone(),
                value.to_uppercase(),
                url::form_urlencoded::byte_serialize(value.as_bytes()).collect(),
                value.chars().map(script_escape).collect(),
                json[1..json.len() - 1].to_owned(),
            ] {
                prop_assert_eq!(mask.apply(&format!("<{spelled}>")), "<${KEY}>");
            }
            let cut: String = value.chars().take(6).collect();
            prop_assert_eq!(mask.apply(&format!("<{cut}…>")), "<${KEY}…>");
        }
    }
}
