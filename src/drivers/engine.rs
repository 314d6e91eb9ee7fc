//! Where the two engines differ, so that the layers above ask what they need to know and never for a name.

use crate::config::BrowserKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Chromium,
    Firefox,
}

impl Engine {
    pub fn of(kind: BrowserKind) -> Self {
        if kind == BrowserKind::Firefox { Self::Firefox } else { Self::Chromium }
    }

    /// The driver relays DevTools commands and events.
    pub fn has_devtools(self) -> bool {
        self == Self::Chromium
    }

    /// Input sent to a window does not reach its cross-origin frames; it must be sent to the frame.
    pub fn needs_input_per_frame(self) -> bool {
        self == Self::Firefox
    }

    /// Only one window has the focus, and the others fire no focus events.
    pub fn has_single_focus(self) -> bool {
        self == Self::Firefox
    }
}
