//! Recognises credentials by the names that they go under, and masks them.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};

use super::REDACTED;

/// Whether a header, field or parameter of this name holds a credential.
pub fn is_credential(name: &str) -> bool {
    static WORD_BREAKS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("([a-z])([A-Z0-9])|[^A-Za-z0-9]").expect("valid"));
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        let parts =
            "passw(or)?d|passphrase|passcode|(api|access|private|subscription) ?key|sess(ion)? ?id|card ?number";
        let endings = "token|secret|cookie|credentials?|authorization|signature";
        Regex::new(&format!(
            r"(?i){parts}|({endings})\b|\b(pass|pwd?|pin|t?otp|cvv|cvc|jwt|auth|session|sid|sig|csrf|xsrf)\b"
        ))
        .expect("valid")
    });
    WORDS.is_match(&WORD_BREAKS.replace_all(&percent_decode_str(name).decode_utf8_lossy(), "$1 $2"))
}

/// Masks the values of credentials in a URL or in a JSON, form or multipart body, which may be cut short.
pub fn mask_credentials(text: &str) -> String {
    // Each has the text up to the value, the name within it, and the value.
    static PAIRS: LazyLock<[(Regex, String); 3]> = LazyLock::new(|| {
        [
            (r#"("([^"\\]{1,80})"\s*:\s*)(?:"(?:[^"\\]|\\.)*"?|-?[0-9][0-9.]*)"#, format!("\"{REDACTED}\"")),
            (r#"((?:^|[?&#])([\w.%\[\]-]{1,80})=)[^&#\s"]+"#, REDACTED.into()),
            (r#"(; name="([^"]{1,80})"\r\n\r\n)[^\r]+"#, REDACTED.into()),
        ]
        .map(|(pattern, mask)| (Regex::new(pattern).expect("valid"), mask))
    });
    PAIRS.iter().fold(mask_url_password(text), |text, (pairs, mask)| {
        let masked =
            |pair: &Captures| if is_credential(&pair[2]) { format!("{}{mask}", &pair[1]) } else { pair[0].to_owned() };
        pairs.replace_all(&text, masked).into_owned()
    })
}

pub fn mask_url_password(url: &str) -> String {
    static PASSWORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(\s*\w+://[^/?#:]*:)[^/?#]+@").expect("valid"));
    PASSWORD.replace(url, format!("${{1}}{REDACTED}@")).into_owned()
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
