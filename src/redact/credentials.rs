//! Recognises credentials by the names that they go under, and masks them.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};
use serde_json::Value;

use super::REDACTED;

/// Words that mark a credential wherever they stand in a name, at the end of a word, and as a whole word.
const PARTS: &str = "passw(or)?d|passphrase|passcode|(api|access|private|subscription|licen[cs]e|signing) ?key\
                     |sess(ion)? ?id|card ?number|(recovery|backup|security) ?code";
const ENDINGS: &str = "token|secret|credentials?|authorization";
const WORDS: &str = "pwd?|pin|t?otp|cvv|cvc|jwt";

fn words_of(name: &str) -> String {
    static BREAKS: LazyLock<Regex> = LazyLock::new(|| Regex::new("([a-z])([A-Z0-9])|[^A-Za-z0-9]").expect("valid"));
    BREAKS.replace_all(&percent_decode_str(name).decode_utf8_lossy(), "$1 $2").into_owned()
}

/// Whether a form field with this label holds a credential. To people, "session" and "signature" are ordinary words.
pub fn labels_credential(label: &str) -> bool {
    static PLAIN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!(r"(?i){PARTS}|({ENDINGS})\b|\b({WORDS})\b")).expect("valid"));
    PLAIN.is_match(&words_of(label))
}

/// Whether a header, key or parameter of this name holds a credential.
pub fn is_credential(name: &str) -> bool {
    static JARGON: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)(cookie|signature)\b|\b(pass|auth|session|sid|sig|csrf|xsrf)\b").expect("valid")
    });
    labels_credential(name) || JARGON.is_match(&words_of(name))
}

/// Whether it stands for a value and is none: a scenario's variable, a glob or a mask.
fn is_placeholder(value: &str) -> bool {
    let bare = value.trim_start_matches('"');
    let is_variable = |rest: &str| rest.find('}').is_some_and(|end| end + 1 == rest.trim_end_matches('"').len());
    bare.strip_prefix("${").is_some_and(is_variable) || bare.starts_with("[secret") || matches!(bare, "*" | "**")
}

/// Masks the value of each credential that `pairs` finds. Its groups are the text up to the value, the name within
/// that, and the value.
fn mask_pairs(text: &str, pairs: &Regex, mask: &str) -> String {
    // These also name harmless things, whose values are short.
    let is_long_key =
        |pair: &Captures| matches!(&pair[2], "key" | "code") && pair[1].ends_with('=') && pair[3].len() >= 20;
    let masked = |pair: &Captures| match (is_credential(&pair[2]) || is_long_key(pair)) && !is_placeholder(&pair[3]) {
        true => format!("{}{mask}", &pair[1]),
        false => pair[0].to_owned(),
    };
    pairs.replace_all(text, masked).into_owned()
}

/// Masks the values of credentials in any text, such as a message or a JSON, form or multipart body. It may be cut short.
pub fn mask_credentials(text: &str) -> String {
    static PAIRS: LazyLock<[(Regex, String); 3]> = LazyLock::new(|| {
        [
            (r#"("([^"\\]{1,80})"\s*:\s*)("(?:[^"\\]|\\.)*"?|-?[0-9][0-9.]*)"#, format!("\"{REDACTED}\"")),
            (r#"((?:^|[?&# ])([\w.%\[\]-]{1,80})=)([^&#\s"]+)"#, REDACTED.into()),
            (r#"(; name="([^"]{1,80})"\r\n\r\n)([^\r]+)"#, REDACTED.into()),
        ]
        .map(|(pattern, mask)| (Regex::new(pattern).expect("valid"), mask))
    });
    PAIRS.iter().fold(mask_evident(text), |text, (pairs, mask)| mask_pairs(&text, pairs, mask))
}

/// Masks what is a credential by its form alone: a URL's password, an `Authorization` value and a JSON Web Token.
fn mask_evident(text: &str) -> String {
    static EVIDENT: LazyLock<Regex> = LazyLock::new(|| {
        let in_url = r"(\w://[^/?#:\s]*:)([^/?#\s]+)(@)";
        let scheme = r"(\b(?:Bearer|Basic) )([\w.~+/-]{8,}=*)";
        Regex::new(&format!(r"{in_url}|{scheme}|\beyJ[\w-]{{8,}}\.[\w-]{{8,}}\.[\w-]*")).expect("valid")
    });
    // As in "Basic information".
    let is_word =
        |text: &str| text.len() < 20 && text.chars().skip(1).all(|letter| letter.is_lowercase() || letter == '.');
    let masked = |found: &Captures| {
        let group = |number| found.get(number).map_or("", |group| group.as_str());
        match is_placeholder(group(2)) || (found.get(5).is_some() && is_word(group(5))) {
            true => found[0].to_owned(),
            false => [group(1), group(4), REDACTED, group(3)].concat(),
        }
    };
    EVIDENT.replace_all(text, masked).into_owned()
}

/// Like `mask_credentials`, for text that may be a script or a selector, where `name=` means something else.
fn mask_in_urls(text: &str) -> String {
    static QUERY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"([?&#]([\w.%\[\]-]{1,80})=)([^&#\s"'`=][^&#\s"'`]*)"#).expect("valid"));
    mask_pairs(&mask_evident(text), &QUERY, REDACTED)
}

/// Masks the credentials in a command's parameters or reply, by their keys and within their URLs.
pub fn mask_fields(value: &mut Value) {
    mask_field(false, value);
}

fn mask_field(is_named: bool, value: &mut Value) {
    match value {
        Value::String(text) if !is_named => *text = mask_in_urls(text),
        Value::String(text) if is_placeholder(text.trim_start_matches("Bearer ")) => {}
        Value::String(_) => *value = REDACTED.into(),
        Value::Number(number) if is_named && number.to_string().len() >= 4 => *value = REDACTED.into(),
        Value::Array(items) => items.iter_mut().for_each(|item| mask_field(is_named, item)),
        Value::Object(fields) => {
            let names_value = |key: &str| fields.get(key).and_then(Value::as_str).is_some_and(is_credential);
            let is_cookie = fields.contains_key("name") && fields.contains_key("domain");
            let hides_value = is_cookie || names_value("name") || names_value("key");
            for (key, field) in fields {
                let is_named = match key.as_str() {
                    "value" => hides_value,
                    "headersJson" => true,
                    // The name of one of the operator's secrets.
                    "secret" => false,
                    key => is_credential(key),
                };
                mask_field(is_named, field);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn names_are_judged_by_their_words() {
        for name in
            ["Authorization", "Set-Cookie", "X-API-Key", "accessToken", "user%5Bpassword%5D", "pwd", "JSESSIONID"]
        {
            assert!(is_credential(name), "{name}");
        }
        for name in ["author", "passenger", "max_tokens", "shipping", "keyword", "Content-Type", "secretary"] {
            assert!(!is_credential(name), "{name}");
        }
    }

    #[test]
    fn parameters_lose_their_credentials_and_nothing_else() {
        for (given, masked) in [
            ("open https://a.test/?access_token=abc&page=2", "open https://a.test/?access_token=[redacted]&page=2"),
            ("a.test/cb#id_token=abc", "a.test/cb#id_token=[redacted]"),
            ("at http://ann:p@ss@a.test/", "at http://ann:[redacted]@a.test/"),
            ("Basic YW5uOnB3ZA==, Bearer abc.123-456", "Basic [redacted], Bearer [redacted]"),
            ("Basic information", "Basic information"),
            ("**/a?token=* ?token=${TOKEN} ?code=DE", "**/a?token=* ?token=${TOKEN} ?code=DE"),
            ("input[name=token] ok&&token==1", "input[name=token] ok&&token==1"),
        ] {
            let mut params = json!({"url": given, "headers": {"X-Api-Key": "k", "Accept": "a"}, "secret": "NAME"});
            mask_fields(&mut params);
            let headers = json!({"X-Api-Key": REDACTED, "Accept": "a"});
            assert_eq!(params, json!({"url": masked, "headers": headers, "secret": "NAME"}));
        }
        assert_eq!(["API key", "Session title"].map(labels_credential), [true, false]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn only_the_credential_goes(value in "[ -~é]{1,12}") {
            let body = |password: &str| json!({"user": "ann", "login": {"password": password}, "n": 1}).to_string();
            prop_assert_eq!(mask_credentials(&body(&value)), body(REDACTED));
            let encoded: String = url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
            prop_assert_eq!(mask_credentials(&format!("user=ann&password={encoded}&n=1")), format!("user=ann&password={REDACTED}&n=1"));
        }
    }
}
