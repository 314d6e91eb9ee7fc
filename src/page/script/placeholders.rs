//! Turns each `{{key}}` of a script into a reference to its value. No value enters the source, so none can become code.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::{Map, Value, json};

/// The parameter through which a script gets its values.
pub const VALUES: &str = "$vars";

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{\{\s*([^{}\s][^{}]*?)\s*\}\}"));
static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?://.*|/\*(?s:.*?)\*/)"));
static STRING: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^(?:"(?:\\(?s:.)|[^"\\\n])*"|'(?:\\(?s:.)|[^'\\\n])*')"#));
static REGEX: LazyLock<Regex> = LazyLock::new(|| pattern(r"^/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\[\n])+/"));
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[\w$]+"));
/// From a backtick, or the `}` that ends a substitution, to the next backtick or substitution.
static TEMPLATE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?s)[`}](?:\\.|[^`\\])*?(?:`|\$\{)"));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("valid")
}

pub struct Bound {
    pub source: String,
    /// The keys that the script names, each once.
    pub applied: Vec<String>,
}

pub fn bind(source: &str, vars: &Map<String, Value>) -> Result<Bound, String> {
    let mut binder = Binder { vars, applied: Vec::new() };
    let source = if vars.is_empty() { source.to_owned() } else { binder.code(source)? };
    Ok(Bound { source, applied: binder.applied })
}

struct Binder<'a> {
    vars: &'a Map<String, Value>,
    applied: Vec<String>,
}

impl Binder<'_> {
    fn code(&mut self, mut rest: &str) -> Result<String, String> {
        let mut bound = String::new();
        // For each open brace, whether it is a template's `${`.
        let mut braces = Vec::new();
        let mut previous = "";
        while let Some(first) = rest.chars().next() {
            let take = |regex: &Regex| regex.find(rest).map(|token| token.as_str());
            let mut token = &rest[..first.len_utf8()];
            let mut replacement = None;
            match first {
                '{' => {
                    let placeholder = rest.starts_with("{{").then(|| PLACEHOLDER.captures(rest)).flatten();
                    let known = placeholder.filter(|found| rest.starts_with(&found[0])).and_then(|found| {
                        self.reference(&found[1]).map(|reference| (&rest[..found[0].len()], Some(reference)))
                    });
                    match known {
                        Some(known) => (token, replacement) = known,
                        None => braces.push(false),
                    }
                }
                '`' | '}' if first == '`' || braces.pop() == Some(true) => {
                    token = take(&TEMPLATE).unwrap_or(rest);
                    braces.extend(token.ends_with('{').then_some(true));
                    replacement = Some(self.replace(token, |reference| format!("${{{reference}}}")));
                }
                '"' | '\'' => {
                    token = take(&STRING).unwrap_or(token);
                    replacement = Some(self.string(token, first));
                }
                '/' if COMMENT.is_match(rest) => token = take(&COMMENT).unwrap_or(token),
                '/' if expects_operand(previous) => {
                    token = take(&REGEX).unwrap_or(token);
                    if self.replace(token, |reference| reference) != token {
                        return Err(format!("`{token}` holds a placeholder; build the pattern with `new RegExp(...)`"));
                    }
                }
                _ => token = take(&WORD).unwrap_or(token),
            }
            bound += replacement.as_deref().unwrap_or(token);
            if !first.is_whitespace() && !token.starts_with("//") && !token.starts_with("/*") {
                previous = token;
            }
            rest = &rest[token.len()..];
        }
        Ok(bound)
    }

    /// `"{{key}}"` alone is the value, whatever its type. Elsewhere in a string, the value is joined in as text.
    fn string(&mut self, literal: &str, quote: char) -> String {
        let alone = PLACEHOLDER.captures(literal).filter(|found| quote == '"' && found[0].len() + 2 == literal.len());
        alone.and_then(|found| self.reference(&found[1])).unwrap_or_else(|| {
            let joined = self.replace(literal, |reference| format!("{quote} + {reference} + {quote}"));
            if joined == literal { joined } else { format!("({joined})") }
        })
    }

    fn replace(&mut self, text: &str, embed: impl Fn(String) -> String) -> String {
        let replace = |found: &Captures| self.reference(&found[1]).map_or_else(|| found[0].to_owned(), &embed);
        PLACEHOLDER.replace_all(text, replace).into_owned()
    }

    fn reference(&mut self, key: &str) -> Option<String> {
        self.vars.get(key)?;
        if !self.applied.iter().any(|applied| applied == key) {
            self.applied.push(key.to_owned());
        }
        Some(format!("{VALUES}[{}]", json!(key)))
    }
}

/// Whether a `/` after this token starts a regular expression rather than a division.
fn expects_operand(previous: &str) -> bool {
    const KEYWORDS: [&str; 9] = ["", "await", "case", "else", "in", "of", "return", "typeof", "void"];
    KEYWORDS.contains(&previous) || previous.ends_with(|last| "([{,;:=!&|?+-*%<>~^".contains(last))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn bound(source: &str) -> Result<String, String> {
        bind(source, json!({"k": "VALUE"}).as_object().unwrap()).map(|bound| bound.source.replace(r#"$vars["k"]"#, "K"))
    }

    #[test]
    fn a_placeholder_fits_its_surroundings() {
        for (source, expected) in [
            (r#"f({{k}}, "{{k}}", {{ k }}, {{other}})"#, "f(K, K, K, {{other}})"),
            ("if (a) {{{k}}}", "if (a) {K}"),
            (r"'it\'s {{k}}'.length", r"('it\'s ' + K + '').length"),
            ("`a {{k}} ${ {b: {{k}} }.b + `{{k}}` } {{k}}`", "`a ${K} ${ {b: K }.b + `${K}` } ${K}`"),
            ("// it's {{k}}\n{{k}} /* ' */ + ''", "// it's {{k}}\nK /* ' */ + ''"),
            ("a.replace(/['/]/, {{k}} + '')", "a.replace(/['/]/, K + '')"),
            ("a / {{k}} / {{k}} / 2", "a / K / K / 2"),
        ] {
            assert_eq!(bound(source).unwrap(), expected);
        }
        assert!(bound("return /{{k}}/.test(a)").unwrap_err().contains("new RegExp"));
    }

    fn soup(extra: &'static str) -> impl Strategy<Value = String> {
        let pieces = vec!["'", "\"", "`", "${", "{", "}", "/", "*", "\\", "\n", "é", "(", extra];
        prop::collection::vec(prop::sample::select(pieces), 0..16).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_script_that_names_no_key_is_unchanged(source in soup("{{other}}")) {
            prop_assert_eq!(bound(&source).unwrap(), source);
        }

        #[test]
        fn no_value_enters_the_source(source in soup("{{k}}")) {
            prop_assert!(!bound(&source).unwrap_or_default().contains("VALUE"));
        }
    }
}
