//! The command vocabulary. Each domain's file declares its commands once: name, parameters, reply, docs and handler.

mod action;
mod assertion;
mod backlog;
mod batch;
mod browser_action;
mod call;
mod capture;
mod dialogs;
mod dispatch;
mod elements;
mod emulation;
mod files;
mod history;
mod intake;
mod lifecycle;
pub mod live;
mod logs;
mod mouse;
mod navigation;
mod params;
mod profiles;
mod recording;
#[cfg(test)]
mod reference;
mod registry;
mod script;
mod start;
mod status;
mod storage;
mod subscriptions;
mod tabs;
mod text;
mod timeout;
mod traffic;
mod upload;
mod waits;

use std::sync::LazyLock;

pub use batch::prepare_step;
pub use browser_action::xml;
pub use call::Call;
pub use dispatch::{failure, submit};
pub use intake::Intake;
pub use live::Connection;
pub use registry::schema_of;
pub use registry::{Command, Group, Prepared, find};

pub static GROUPS: LazyLock<Vec<Group>> = LazyLock::new(|| {
    vec![
        lifecycle::group(),
        status::group(),
        subscriptions::group(),
        live::group(),
        browser_action::group(),
        history::group(),
        recording::group(),
        navigation::group(),
        tabs::group(),
        elements::page_group(),
        elements::facts_group(),
        elements::pointing_group(),
        elements::fields_group(),
        elements::keyboard_group(),
        mouse::group(),
        capture::group(),
        waits::group(),
        script::group(),
        batch::group(),
        dialogs::group(),
        logs::group(),
        storage::group(),
        profiles::group(),
        files::group(),
        traffic::group(),
        emulation::group(),
    ]
});

pub fn all() -> impl Iterator<Item = &'static Command> {
    GROUPS.iter().flat_map(|group| &group.commands)
}
