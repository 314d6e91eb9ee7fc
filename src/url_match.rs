//! The two ways in which a client names URLs: a glob over the whole URL, and a loose pattern.

use std::fmt;

use percent_encoding::percent_decode_str;
use regex::{Regex, escape};

use crate::error::{Code, Context, Error, Result};

const MAX_LENGTH: usize = 8192;

/// A compiled pattern. It displays as it was written.
#[derive(Clone, Debug)]
pub struct UrlPattern {
    source: String,
    regex: Regex,
}

impl UrlPattern {
    /// Matches the whole URL. `*` stops at `/`, `**` does not, `{a,b}` is either, and `\` escapes. The scheme and host
    /// match in any case, and may be left out.
    pub fn glob(pattern: &str) -> Result<Self> {
        let source = checked(pattern)?;
        let (origin, path) = source.split_at(origin_length(source));
        let names_scheme = origin.contains("://") || is_opaque(source) || source.starts_with('*');
        let implied = match (source.starts_with('/'), names_scheme) {
            (true, _) => "[a-z]+://[^/]*",
            (false, true) => "",
            (false, false) => "(?:[a-z]+://)?",
        };
        // Browsers write `http://host` as `http://host/`.
        let root = if path.is_empty() { "/?" } else { "" };
        let translated = |part| translate(part).map_err(|cause| invalid(source, cause));
        Self::compile(source, &format!("^{implied}(?i:{}){}{root}$", translated(origin)?, translated(path)?))
    }

    /// Matches a URL that contains the pattern, or that starts with it when each `*` stands for anything.
    pub fn loose(pattern: &str) -> Result<Self> {
        let source = checked(pattern)?;
        let pieces: Vec<_> = source.split('*').map(escape).collect();
        Self::compile(source, &format!("{}|^{}", escape(source), pieces.join(".*")))
    }

    fn compile(source: &str, expression: &str) -> Result<Self> {
        let regex = Regex::new(expression).context(Code::InvalidArgument, "compiling the URL pattern");
        Ok(Self { source: source.to_owned(), regex: regex? })
    }

    /// People write `/café` where browsers write `/caf%C3%A9`, so either spelling matches.
    pub fn matches(&self, url: &str) -> bool {
        self.regex.is_match(url) || (url.contains('%') && self.regex.is_match(&readable(url)))
    }

    pub fn as_str(&self) -> &str {
        &self.source
    }
}

impl fmt::Display for UrlPattern {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.source)
    }
}

fn invalid(source: &str, cause: &str) -> Error {
    Code::InvalidArgument.error(format!("the URL pattern `{source}` is invalid: {cause}"))
}

fn checked(pattern: &str) -> Result<&str> {
    if pattern.len() > MAX_LENGTH {
        return Err(Code::LimitExceeded.error(format!("a URL pattern may have at most {MAX_LENGTH} bytes")));
    }
    let source = pattern.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    if source.is_empty() { Err(invalid(source, "it is empty")) } else { Ok(source) }
}

/// Decodes spaces and non-ASCII text. Other escapes stay, since `%2F` is not the delimiter `/`.
fn readable(url: &str) -> String {
    let keeps = |rest: &str| !rest.starts_with("20") && rest.starts_with(|c| ('0'..='7').contains(&c));
    let mut pieces = url.split('%');
    let mut guarded = pieces.next().unwrap_or_default().to_owned();
    guarded.extend(pieces.flat_map(|rest| [if keeps(rest) { "%25" } else { "%" }, rest]));
    percent_decode_str(&guarded).decode_utf8_lossy().into_owned()
}

fn is_opaque(glob: &str) -> bool {
    ["about:", "blob:", "data:"].iter().any(|scheme| glob.starts_with(scheme))
}

/// How much of a glob can only match the scheme and host.
fn origin_length(glob: &str) -> usize {
    if is_opaque(glob) {
        return 0;
    }
    let host = glob.find("://").filter(|&at| !glob[..at].contains('/')).map_or(0, |at| at + 3);
    let path = glob[host..].find('/').map_or(glob.len(), |at| host + at);
    let origin = &glob[..glob[..path].find("**").unwrap_or(path)];
    if translate(origin).is_ok() { origin.len() } else { 0 }
}

fn translate(glob: &str) -> Result<String, &'static str> {
    let (mut expression, mut depth) = (String::new(), 0);
    let mut characters = glob.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '*' if characters.next_if_eq(&'*').is_some() => {
                while characters.next_if_eq(&'*').is_some() {}
                let whole_segments = expression.ends_with('/') && characters.next_if_eq(&'/').is_some();
                expression += if whole_segments { "(?:.*/)?" } else { ".*" };
            }
            '*' => expression += "[^/]*",
            '{' => (expression, depth) = (expression + "(?:", depth + 1),
            '}' if depth == 0 => return Err("a `}` has no `{`; write `\\}` for the character"),
            '}' => (expression, depth) = (expression + ")", depth - 1),
            ',' if depth > 0 => expression += "|",
            '\\' => expression += &escape(&characters.next().ok_or("it ends in a lone `\\`")?.to_string()),
            literal => expression += &escape(&literal.to_string()),
        }
    }
    if depth > 0 { Err("a `{` is not closed; write `\\{` for the character") } else { Ok(expression) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn globs_cover_the_whole_url() {
        for (glob, url, expected) in [
            ("**/done", "http://a.test/x/done", true),
            ("**/done", "http://a.test/done?x=1", false),
            ("**/Done", "http://a.test/done", false),
            ("**Done", "http://a.test/done", false),
            ("http://a.test/*", "http://a.test/x/y", false),
            ("http://a.test/**/y", "http://a.test/y", true),
            ("http://a.test/**/y", "http://a.test/xy", false),
            ("**/a?b", "http://a.test/axb", false),
            ("**/*.{png,jpg}", "http://a.test/i/x.jpg", true),
            (r"**/\{a\}", "http://a.test/{a}", true),
            ("{http://a.test/x,http://b.test/y}", "http://b.test/y", true),
            (" HTTP://A.test ", "http://a.test/", true),
            ("*://*.a.test/**", "https://www.a.test/x", true),
            ("localhost:80/x", "http://localhost:80/x", true),
            ("a.test/**", "http://evil.test/a.test/x", false),
            ("/cart/*", "https://a.test/cart/1", true),
            ("/cart/*", "https://a.test/old/cart/1", false),
            ("**/café au", "http://a.test/caf%C3%A9%20au", true),
            ("**/a/b", "http://a.test/a%2Fb", false),
            ("about:blank", "about:blank", true),
        ] {
            assert_eq!(UrlPattern::glob(glob).unwrap().matches(url), expected, "{glob} on {url}");
        }
    }

    #[test]
    fn malformed_globs_are_refused() {
        for glob in [" ", "**/{a", "**/a}", "**/a\\"] {
            assert_eq!(UrlPattern::glob(glob).unwrap_err().code, Code::InvalidArgument, "{glob}");
        }
        assert_eq!(UrlPattern::loose(&"a".repeat(MAX_LENGTH + 1)).unwrap_err().code, Code::LimitExceeded);
    }

    /// A backtracking matcher, as the oracle. Each piece is `*`, `**` or literal.
    fn fits(pieces: &[&str], text: &str) -> bool {
        let Some((&piece, rest)) = pieces.split_first() else { return text.is_empty() };
        match piece {
            "*" => (0..=text.find('/').unwrap_or(text.len())).any(|taken| fits(rest, &text[taken..])),
            "**" => (0..=text.len()).any(|taken| fits(rest, &text[taken..])),
            literal => text.strip_prefix(literal).is_some_and(|text| fits(rest, text)),
        }
    }

    fn pieces() -> impl Strategy<Value = Vec<&'static str>> {
        let choices = vec![vec!["a"], vec!["/"], vec!["."], vec!["?"], vec!["a", "*"], vec![".", "**"]];
        prop::collection::vec(prop::sample::select(choices), 1..4).prop_map(|groups| groups.concat())
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_glob_agrees_with_the_oracle(pieces in pieces(), paths in prop::collection::vec("[a/.?]{0,5}", 50)) {
            let glob = UrlPattern::glob(&format!("http://h/{}", pieces.concat())).unwrap();
            for path in paths {
                prop_assert_eq!(glob.matches(&format!("http://h/{path}")), fits(&pieces, &path), "{}", path);
            }
        }

        #[test]
        fn a_loose_pattern_is_a_substring_or_a_prefix(pieces in pieces(), urls in prop::collection::vec("[a/.?*]{0,6}", 50)) {
            let source = pieces.concat();
            let loose = UrlPattern::loose(&source).unwrap();
            let prefix: Vec<_> = pieces.iter().map(|&piece| if piece == "*" { "**" } else { piece }).chain(["**"]).collect();
            for url in urls {
                prop_assert_eq!(loose.matches(&url), url.contains(&source) || fits(&prefix, &url), "{}", url);
            }
        }

        #[test]
        fn an_escaped_url_matches_only_itself(path in "[!-~é]{0,12}") {
            let escaped: String = path.chars().flat_map(|character| ['\\', character]).collect();
            let glob = UrlPattern::glob(&format!("http://h/{escaped}")).unwrap();
            let url = format!("http://h/{path}");
            prop_assert!(glob.matches(&url) && !glob.matches(&(url + "x")));
        }

        #[test]
        fn any_text_compiles_or_is_refused(source in r"[a*{},\\/:é%]{0,10}") {
            if let Err(error) = UrlPattern::glob(&source) {
                prop_assert!(error.message.contains("is invalid"), "{}", error);
            }
        }
    }
}
