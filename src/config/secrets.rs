//! Named secrets: values that the operator gives, pages get, and clients never see.

use std::{borrow::Cow, fmt, io, str::FromStr};

use base64::{Engine as _, prelude::BASE64_STANDARD_NO_PAD};
use parking_lot::RwLock;
use regex::{NoExpand, Regex, escape};
use serde_json::Value;

use super::Origin;

/// Masking a shorter value would garble ordinary text, and give the value away by doing so.
const SHORTEST: usize = 4;

/// Reply fields that hold encoded bytes, which a chance match would corrupt.
const BINARY_FIELDS: &[&str] = &["base64", "contentBase64", "imageBase64", "screenshot"];

#[derive(Clone)]
pub struct Secret {
    pub name: String,
    pub origin: Origin,
    value: String,
    spellings: Regex,
}

impl Secret {
    fn new(name: &str, origin: Origin, value: &str) -> Result<Self, String> {
        if value.chars().count() < SHORTEST {
            return Err(format!("the value of {name} is too short to mask; it needs {SHORTEST} characters"));
        }
        if value.contains(char::is_control) {
            return Err(format!("the value of {name} has a tab, line break or other key that would leave the field"));
        }
        let escaped: String = value.chars().map(spellings).collect();
        let pattern = format!("{escaped}|{}=*", escape(&BASE64_STANDARD_NO_PAD.encode(value)));
        let spellings = Regex::new(&pattern).map_err(|_| format!("the value of {name} is too long"))?;
        Ok(Self { name: name.into(), origin, value: value.into(), spellings })
    }

    pub fn expose(&self) -> &str {
        &self.value
    }
}

/// One character as text, a URL, JSON or HTML may write it.
fn spellings(character: char) -> String {
    let plain = escape(&character.to_string());
    if character.is_ascii_alphanumeric() {
        return plain;
    }
    let percent: String = character.to_string().bytes().map(|byte| format!("%(?:25)?{byte:02x}")).collect();
    let json: String = character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!(r"\\+u{unit:04x}")).collect();
    let named = match character {
        ' ' => r"\+|",
        '&' => "&amp;|",
        '<' => "&lt;|",
        '>' => "&gt;|",
        '"' => "&quot;|",
        _ => "",
    };
    let code = u32::from(character);
    format!(r"(?:(?i:{named}{percent}|{json}|&#0*{code};|&#x0*{code:x};)|\\*{plain})")
}

impl FromStr for Secret {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, origin) =
            text.split_once('=').ok_or("expected NAME=ORIGIN, such as SHOP_PASSWORD=https://shop.example")?;
        let name = name.trim();
        let value = std::env::var(name).map_err(|_| format!("the environment variable {name} is not set"))?;
        Self::new(name, origin.parse()?, value.trim_end_matches(['\r', '\n']))
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}={}", self.name, self.origin)
    }
}

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Secrets {
    /// Let commands type the value of the environment variable NAME, on this origin only; repeatable
    #[arg(long, value_name = "NAME=ORIGIN", value_delimiter = ',')]
    pub secret: Vec<Secret>,
}

impl Secrets {
    /// A name has one entry for each origin that it was given for.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &Secret> {
        self.secret.iter().filter(move |secret| secret.name.eq_ignore_ascii_case(name.trim()))
    }

    /// From now on `mask` hides these values, wherever in the process it is called.
    pub fn register(&self) {
        REGISTERED.write().extend(self.secret.iter().cloned());
    }
}

static REGISTERED: RwLock<Vec<Secret>> = RwLock::new(Vec::new());

/// Replaces each registered secret's value with `[secret NAME]`.
pub fn mask(text: &str) -> Cow<'_, str> {
    mask_with(&REGISTERED.read(), text)
}

fn mask_with<'a>(secrets: &[Secret], text: &'a str) -> Cow<'a, str> {
    let mut found: Vec<_> = secrets.iter().filter(|secret| secret.spellings.is_match(text)).collect();
    // One value may be a part of another.
    found.sort_by_key(|secret| std::cmp::Reverse(secret.value.len()));
    found.into_iter().fold(text.into(), |text, secret| {
        secret.spellings.replace_all(&text, NoExpand(&format!("[secret {}]", secret.name))).into_owned().into()
    })
}

pub fn mask_json(value: &mut Value) {
    if REGISTERED.read().is_empty() {
        return;
    }
    match value {
        Value::String(text) => *text = mask(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(mask_json),
        Value::Object(fields) => {
            for (name, mut field) in std::mem::take(fields) {
                if !(field.is_string() && BINARY_FIELDS.contains(&name.as_str())) {
                    mask_json(&mut field);
                }
                fields.insert(mask(&name).into_owned(), field);
            }
        }
        _ => {}
    }
}

/// Standard error with secrets masked, for a logger that writes whole lines.
pub struct MaskedStderr;

impl io::Write for MaskedStderr {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        io::stderr().write_all(mask(&String::from_utf8_lossy(line)).as_bytes()).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_value_is_masked_however_it_is_escaped(value in "Q[ -~é😀]{3,10}Z") {
            let secrets = [Secret::new("A", "a.test".parse().unwrap(), &value).unwrap()];
            let json = Value::from(value.as_str()).to_string();
            for spelling in [
                value.clone(),
                json[1..json.len() - 1].into(),
                url::form_urlencoded::byte_serialize(value.as_bytes()).collect(),
                value.replace('&', "&amp;").replace('<', "&lt;").replace('\'', "&#39;"),
                BASE64_STANDARD_NO_PAD.encode(&value),
            ] {
                let text = format!("({spelling})");
                prop_assert_eq!(mask_with(&secrets, &text), "([secret A])");
            }
        }
    }
}
