//! What a page is told about its surroundings.

use std::mem::discriminant;

use serde::Serialize;

use super::network::Header;

/// `None` ends the override.
#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    Locale(Option<String>),
    TimeZone(Option<String>),
    UserAgent(Option<String>),
    Geolocation(Option<Position>),
    Offline(bool),
    Headers(Vec<Header>),
    /// A value of `prefers-color-scheme`.
    ColorScheme(Option<&'static str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Position {
    pub latitude: f64,
    pub longitude: f64,
    pub accuracy: f64,
}

impl Setting {
    pub fn cleared(&self) -> Self {
        match self {
            Self::Locale(_) => Self::Locale(None),
            Self::TimeZone(_) => Self::TimeZone(None),
            Self::UserAgent(_) => Self::UserAgent(None),
            Self::Geolocation(_) => Self::Geolocation(None),
            Self::Offline(_) => Self::Offline(false),
            Self::Headers(_) => Self::Headers(Vec::new()),
            Self::ColorScheme(_) => Self::ColorScheme(None),
        }
    }

    pub fn replaces(&self, other: &Self) -> bool {
        discriminant(self) == discriminant(other)
    }
}
