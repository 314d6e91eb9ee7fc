//! The page code, as `make bundle` builds it from src/page/js.

use crate::backend::World;

/// A bundle that adds its functions to the hooks' `libraries`, under its name.
pub struct Library {
    pub name: &'static str,
    pub source: &'static str,
    /// On a wire without an isolated world, every library runs in the page's.
    pub world: World,
}

macro_rules! library {
    ($name:literal, $world:expr) => {
        Library { name: $name, source: include_str!(concat!("js/bundles/", $name, ".js")), world: $world }
    };
}

/// The hooks' own functions. They come with the hooks, so there is nothing to install.
pub const HOOKS: Library = Library { name: "hooks", source: "", world: World::Page };
pub const DOM: Library = library!("dom", World::Isolated);
pub const STORAGE: Library = library!("storage", World::Isolated);
/// Firefox does not let an isolated world read the page's typed arrays.
pub const DATABASES: Library = library!("databases", World::Page);
pub const DIAGNOSTICS: Library = library!("diagnostics", World::Isolated);
/// Patches the page's prototypes to divert its file chooser.
pub const UPLOAD: Library = library!("upload", World::Page);
/// Runs a client's scripts, which expect the page's globals.
pub const SCRIPT: Library = library!("script", World::Page);

/// The hooks in the page's world, and the bridge to them in an isolated one.
pub(super) const HOOKS_OBJECT: &str = "window['tabwire.hooks']";
pub(super) const BRIDGE: &str = include_str!("js/bundles/bridge.js");

/// The function that installs the hooks, once for each window. `attended` says that a person may use the browser too.
pub fn hooks_function(attended: bool) -> &'static str {
    macro_rules! function {
        ($attended:literal) => {
            concat!(
                "function (send) { 'use strict'; const hooks = window['tabwire.hooks'];",
                "if (hooks) return void hooks.renew(); const attended = ",
                $attended,
                ";\n",
                include_str!("js/bundles/hooks.js"),
                "}"
            )
        };
    }
    if attended { function!(true) } else { function!(false) }
}
