//! What some browsers cannot do. docs/support.md has the same as a table.

use super::{Browser, Profile, Task};
use crate::error::{Code, Error, Result};

const TAKING_TURNS: &[&str] = &[
    "tasks take turns, so a slow or frozen page delays the others in this browser",
    "events arrive only while a command runs",
    "console lines are lost if their page leaves before the action ends, or logs before its hook is in place",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ability {
    Traffic,
    Emulation,
    ColorScheme,
    DownloadedFiles,
    AllCookies,
}

impl Ability {
    const ALL: [Self; 5] = [Self::Traffic, Self::Emulation, Self::ColorScheme, Self::DownloadedFiles, Self::AllCookies];

    fn limitation(self) -> &'static str {
        match self {
            Self::Traffic => "recording or routing requests, and sending credentials to one origin, need BiDi",
            Self::Emulation => {
                "Firefox emulates location, language, time zone, user agent, headers, permissions and being offline only over BiDi"
            }
            Self::ColorScheme => "Firefox cannot emulate a colour scheme",
            Self::DownloadedFiles => "downloads stay on the disk of a browser that the service did not launch",
            Self::AllCookies => {
                "the cookies of a joined Chrome are its user's, so they are not cleared or saved as a whole"
            }
        }
    }

    pub(super) fn missing(self) -> Error {
        Code::Unsupported.error(self.limitation())
    }
}

impl Browser {
    pub fn can(&self, ability: Ability) -> bool {
        match ability {
            Ability::Traffic => self.backend.network().is_some(),
            Ability::Emulation => self.backend.capabilities.emulation,
            Ability::ColorScheme => self.backend.capabilities.color_scheme,
            Ability::DownloadedFiles => self.backend.description.downloads.is_some(),
            Ability::AllCookies => self.spec.profile != Profile::Attached,
        }
    }

    pub fn require(&self, ability: Ability) -> Result<()> {
        if self.can(ability) { Ok(()) } else { Err(ability.missing()) }
    }

    pub fn limitations(&self) -> Vec<&'static str> {
        let of_turns = if self.backend.capabilities.concurrent { &[][..] } else { TAKING_TURNS };
        let missing = Ability::ALL.into_iter().filter(|ability| !self.can(*ability));
        of_turns.iter().copied().chain(missing.map(Ability::limitation)).collect()
    }
}

impl Task {
    pub fn is_isolated(&self) -> bool {
        self.browser.spec.profile == Profile::Isolated
    }

    /// For a setting that the browser would also give to other tasks.
    pub fn require_isolation(&self, setting: &str) -> Result<()> {
        let message = format!("{setting} would reach other tasks in this browser; start the task with `isolated:true`");
        if self.is_isolated() { Ok(()) } else { Err(Code::Unsupported.error(message)) }
    }
}
