//! Named secrets: values that the operator gives, pages get, and clients never see.

use std::{fmt, str::FromStr};

use super::Origin;
use crate::redact::Redactor;

/// Masking a shorter value would garble ordinary text, and give the value away by doing so.
const MIN_LENGTH: usize = 4;

#[derive(Clone)]
pub struct Secret {
    pub name: String,
    pub origin: Origin,
    value: String,
}

impl Secret {
    fn new(name: &str, origin: Origin, value: &str) -> Result<Self, String> {
        if value.chars().count() < MIN_LENGTH {
            return Err(format!("the value of {name} is too short to mask; it needs {MIN_LENGTH} characters"));
        }
        if value.contains(char::is_control) {
            return Err(format!("the value of {name} has a tab, line break or other key that would leave the field"));
        }
        Ok(Self { name: name.into(), origin, value: value.into() })
    }

    pub fn expose(&self) -> &str {
        &self.value
    }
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

    pub fn redactor(&self) -> Redactor {
        let mut redactor = Redactor::default();
        for secret in &self.secret {
            redactor.add_secret(&secret.name, &secret.value);
        }
        redactor
    }
}
