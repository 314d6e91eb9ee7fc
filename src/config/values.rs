//! Small values that flags and commands both spell as text.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BrowserKind {
    Chrome,
    Chromium,
    Edge,
    Firefox,
}

impl BrowserKind {
    /// Chrome and Chromium stand in for each other.
    pub fn serves(self, wanted: Self) -> bool {
        self == wanted || matches!((self, wanted), (Self::Chrome, Self::Chromium) | (Self::Chromium, Self::Chrome))
    }
}

impl fmt::Display for BrowserKind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(out)
    }
}

/// A browser as someone asked for it; `None` is `auto`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BrowserChoice(pub Option<BrowserKind>);

impl FromStr for BrowserChoice {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Ok(Self(match name.trim().to_lowercase().as_str() {
            "" | "auto" | "default" => None,
            "chrome" | "google-chrome" | "googlechrome" => Some(BrowserKind::Chrome),
            "chromium" | "bundled" | "bundled-chromium" | "playwright-chromium" => Some(BrowserKind::Chromium),
            "edge" | "msedge" | "ms-edge" | "microsoft-edge" => Some(BrowserKind::Edge),
            "firefox" | "ff" | "gecko" => Some(BrowserKind::Firefox),
            _ => return Err(format!("unknown browser {name:?}; use auto, chrome, chromium, edge or firefox")),
        }))
    }
}

impl fmt::Display for BrowserChoice {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Some(kind) => kind.fmt(out),
            None => out.write_str("auto"),
        }
    }
}

/// A flag's value of the form `BROWSER=VALUE`.
#[derive(Clone, Debug)]
pub struct PerBrowser<T> {
    pub kind: BrowserKind,
    pub value: T,
}

impl<T> PerBrowser<T> {
    pub fn matching(flags: &[Self], kind: BrowserKind) -> impl Iterator<Item = &T> {
        flags.iter().filter(move |flag| flag.kind.serves(kind)).map(|flag| &flag.value)
    }
}

impl<T: FromStr<Err: fmt::Display>> FromStr for PerBrowser<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').ok_or("expected BROWSER=VALUE, such as chrome=...")?;
        let kind = name.parse::<BrowserChoice>().ok().and_then(|choice| choice.0);
        // With the name forgotten, what stands before `=` may be part of a secret, so it is not quoted.
        let kind = kind.ok_or("unknown browser before `=`; use chrome, chromium, edge or firefox")?;
        Ok(Self { kind, value: value.trim().parse().map_err(|cause: T::Err| cause.to_string())? })
    }
}

/// A viewport's size in CSS pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

impl Size {
    const MAX_SIDE: u32 = 8192;

    pub fn new(width: u32, height: u32) -> Result<Self, String> {
        if [width, height].iter().all(|side| (1..=Self::MAX_SIDE).contains(side)) {
            return Ok(Self { width, height });
        }
        Err(format!("{width}x{height} is out of range: each side is 1 to {} pixels", Self::MAX_SIDE))
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let sides = text.split_once(['x', 'X', '×', ',']);
        match sides.map(|(width, height)| (width.trim().parse(), height.trim().parse())) {
            Some((Ok(width), Ok(height))) => Self::new(width, height),
            _ => Err(format!("{text:?} is not a size; write it as 900x600 or 900,600")),
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}x{}", self.width, self.height)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WireChoice {
    Auto,
    Bidi,
    Classic,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Recording {
    On,
    Off,
    Lazy,
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_size_reads_however_it_is_spaced(width in 0u32..9000, height in 0u32..9000, between in " ?[xX,] ?") {
            prop_assert_eq!(format!(" {width}{between}{height} ").parse(), Size::new(width, height));
        }
    }
}
