//! The engine that each browser is built on, and what is known of it before a launch.

use crate::config::BrowserKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Chromium,
    Firefox,
}

impl Engine {
    pub fn of(kind: BrowserKind) -> Self {
        match kind {
            BrowserKind::Chrome | BrowserKind::Chromium | BrowserKind::Edge => Self::Chromium,
            BrowserKind::Firefox => Self::Firefox,
        }
    }

    /// A profile folder holds several profiles, of which a launch names one.
    pub fn has_profile_directories(self) -> bool {
        match self {
            Self::Chromium => true,
            Self::Firefox => false,
        }
    }

    /// A browser that is already open can be joined.
    pub fn can_be_joined(self) -> bool {
        match self {
            Self::Chromium => true,
            Self::Firefox => false,
        }
    }
}
