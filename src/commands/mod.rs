//! The command vocabulary. Each domain's file declares its commands once: name, parameters, reply, docs and handler.

mod action;
mod assertion;
mod batch;
mod browser_action;
mod capture;
mod dialogs;
mod elements;
mod emulation;
mod files;
mod headers;
mod history;
mod lifecycle;
mod live;
mod logs;
mod mouse;
mod navigation;
mod profiles;
mod recording;
#[cfg(test)]
mod reference;
mod script;
mod snapshot;
mod start;
mod status;
mod storage;
mod subscriptions;
mod tabs;
mod target;
mod text;
mod timeout;
mod traffic;
mod upload;
mod waits;

use std::sync::LazyLock;

pub use assertion::{ASSERTIONS, is_about_credential};
pub use browser_action::xml;

use crate::protocol::Registry;

pub static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    Registry::new::<assertion::Checks>(vec![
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
    ])
});
