//! Hides the environment's values in text that came back from a page or the service.

use super::variables::{Variables, script_escape};

/// A value that was cut short, or logged key by key, is hidden once this many of its characters show.
const TELLING_PREFIX: usize = 6;

#[derive(Debug, Default)]
pub struct Mask(Vec<Hidden>);

#[derive(Debug)]
struct Hidden {
    name: String,
    /// For each character of the value, the ways to spell it.
    characters: Vec<Vec<String>>,
    telling_prefix: usize,
}

impl Mask {
    pub fn new(environment: &Variables) -> Self {
        let values = environment.iter().filter_map(|(name, value)| Some((name, value.as_str()?.trim())));
        Self(values.filter(|(_, value)| !value.is_empty()).map(|(name, value)| Hidden::new(name, value)).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Writes `${NAME}` for each value, in any letter case and however a URL, JSON or a script escaped it.
    pub fn apply(&self, mut text: &str) -> String {
        let mut masked = String::new();
        while let Some(first) = text.chars().next() {
            let found = self.0.iter().filter_map(|hidden| Some((hidden.length_at_start(text)?, &hidden.name))).max();
            match found {
                Some((_, name)) => masked.push_str(&format!("${{{name}}}")),
                None => masked.push(first),
            }
            text = &text[found.map_or(first.len_utf8(), |(length, _)| length)..];
        }
        masked
    }
}

impl Hidden {
    fn new(name: &str, value: &str) -> Self {
        // Other URLs begin as this one does, up to the end of its host.
        let is_url = value.starts_with("http://") || value.starts_with("https://");
        let origin = if is_url { value.match_indices('/').nth(2).map_or(value.len(), |(end, _)| end) } else { 0 };
        let characters: Vec<_> = value.chars().map(spellings).collect();
        Self { name: name.to_owned(), telling_prefix: characters.len().min(origin + TELLING_PREFIX), characters }
    }

    fn length_at_start(&self, text: &str) -> Option<usize> {
        let after = |end: usize, spelling: &String| {
            text.get(end..end + spelling.len())?.eq_ignore_ascii_case(spelling).then_some(end + spelling.len())
        };
        let mut ends = vec![0];
        for (matched, spellings) in self.characters.iter().enumerate() {
            let mut next: Vec<_> =
                ends.iter().flat_map(|end| spellings.iter().filter_map(|spelling| after(*end, spelling))).collect();
            if next.is_empty() {
                return ends.pop().filter(|_| matched >= self.telling_prefix);
            }
            next.sort_unstable();
            next.dedup();
            ends = next;
        }
        ends.pop()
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
