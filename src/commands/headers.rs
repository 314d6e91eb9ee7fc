//! HTTP headers on their way from a client, and to one.

use std::collections::BTreeMap;

use hyper::header::{HeaderName, HeaderValue};
use serde_json::{Map, Value};

use crate::{
    backend::Header,
    error::{Code, Result},
    protocol::schema::coerce::as_text,
    redact::{REDACTED, is_credential, mask_credentials},
};

/// Refuses what could not stand in an HTTP message as one header.
pub fn checked(headers: Map<String, Value>) -> Result<Vec<Header>> {
    let check = |(name, value): (String, Value)| match as_text(&value).as_deref().map(str::trim) {
        Some(text) if HeaderName::try_from(name.trim()).is_ok() && HeaderValue::try_from(text).is_ok() => {
            Ok(Header::new(name.trim(), text))
        }
        _ => Err(Code::InvalidArgument.error(format!("the header {name:?} needs a plain name and one line of text"))),
    };
    headers.into_iter().map(check).collect()
}

/// Headers by name, with repeated ones joined.
pub fn shown(headers: &[Header], reveal: bool) -> BTreeMap<String, String> {
    let mut shown = BTreeMap::<String, String>::new();
    for Header { name, value } in headers {
        let value = match reveal {
            true => value.clone(),
            false if is_credential(name) && !name.to_lowercase().starts_with("access-control-") => REDACTED.into(),
            false => mask_credentials(value),
        };
        shown.entry(name.to_lowercase()).and_modify(|joined| *joined += &format!("\n{value}")).or_insert(value);
    }
    shown
}
