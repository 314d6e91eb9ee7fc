//! Calls into page code. Each library is installed in a document the first time that it is needed there.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{
    Page,
    libraries::{BRIDGE, HOOKS_OBJECT, Library, hooks_function},
};
use crate::{
    backend::{FrameId, NodeId, World},
    error::{Code, Context, Result},
    json::parse_lossy,
};

/// The answer where the library is not installed.
const MISSING: &str = "?";
/// The bridge's answer where the hooks do not hear it. Nothing has run.
const UNHOOKED: &str = "~";

#[derive(Clone)]
pub struct Frame {
    pub page: Arc<Page>,
    pub id: FrameId,
}

impl Frame {
    /// The URL of its document, asked so that the page's scripts have no say in it.
    pub async fn url(&self) -> Result<String> {
        self.page.tab.url(&self.id).await
    }

    /// Calls `api[function](args)` once.
    pub async fn call<T: DeserializeOwned>(&self, library: &Library, function: &str, args: Value) -> Result<T> {
        self.run(library, &invocation(function, &args)).await
    }

    /// Like `call`, for a function that is safe to repeat when a navigation interrupts it.
    pub async fn read<T: DeserializeOwned>(&self, library: &Library, function: &str, args: Value) -> Result<T> {
        let expression = invocation(function, &args);
        decode(&self.page.tab.across_navigations(|| self.answer(library, &expression, "null")).await?)
    }

    /// Evaluates an expression in which `api` is the library, and gives its awaited value. The driver compiles it, so
    /// the page's Content Security Policy has no say.
    pub async fn run<T: DeserializeOwned>(&self, library: &Library, expression: &str) -> Result<T> {
        decode(&self.answer(library, expression, "null").await?)
    }

    /// Like `call`, with the value of the expression `source` as a second argument. To it, `api` is the page's own.
    pub async fn call_with<T: DeserializeOwned>(
        &self,
        library: &Library,
        function: &str,
        args: &Value,
        source: &str,
    ) -> Result<T> {
        decode(&self.answer(library, &format!("api.{function}({}, given)", argument(args)), source).await?)
    }

    async fn answer(&self, library: &Library, expression: &str, source: &str) -> Result<String> {
        let (hooks, name, max_chars) = (HOOKS_OBJECT, library.name, self.page.limits.max_result_chars);
        let run = format!("{hooks}.run(() => {expression}, {max_chars})");
        let call = format!("((api, given) => api ? {run} : '{MISSING}')({hooks}?.libraries.{name}, {source})");
        if self.world_of(library) == World::Isolated {
            if self.page.scriptless.lock().as_ref() == Some(&self.id) {
                let answer =
                    self.evaluate(World::Page, &format!("{hooks}?.scriptsDisabled ? {call} : '{MISSING}'")).await?;
                if answer != MISSING {
                    return Ok(answer);
                }
                *self.page.scriptless.lock() = None;
            }
            let mut answer = self.answer_in_isolation(library, &call).await?;
            if answer == UNHOOKED {
                self.evaluate(World::Page, &format!("(({})(), '')", hooks_function(true))).await?;
                answer = self.answer_in_isolation(library, &call).await?;
            }
            // A document whose scripts are disabled calls no listener, so its hooks can only be reached directly.
            if answer != UNHOOKED {
                return Ok(answer);
            }
            *self.page.scriptless.lock() = Some(self.id.clone());
        }
        let mut answer = self.evaluate(World::Page, &call).await?;
        if answer == MISSING && !library.source.is_empty() {
            answer = self.evaluate(World::Page, &format!("({}, {call})", installation(library))).await?;
        }
        if answer == MISSING {
            let with_hooks = format!("(({})(), {}, {call})", hooks_function(true), installation(library));
            answer = self.evaluate(World::Page, &with_hooks).await?;
        }
        Ok(answer)
    }

    async fn answer_in_isolation(&self, library: &Library, call: &str) -> Result<String> {
        let answer = self.evaluate(World::Isolated, call).await?;
        if answer != MISSING {
            return Ok(answer);
        }
        let bridge = format!("{HOOKS_OBJECT} || (() => {{ {BRIDGE} }})()");
        self.evaluate(World::Isolated, &format!("({bridge}, {}, {call})", installation(library))).await
    }

    fn world_of(&self, library: &Library) -> World {
        if self.page.tab.capabilities().isolated_world { library.world } else { World::Page }
    }

    async fn evaluate(&self, world: World, source: &str) -> Result<String> {
        self.page.tab.evaluate(&self.id, world, source).await
    }

    /// The frame of the element that `api[function](args)` returns at once. The library must have been called before.
    pub async fn child(&self, library: &Library, function: &str, args: Value) -> Result<Option<Self>> {
        let expression = element_expression(library, function, &args);
        for &world in self.possible_worlds(library) {
            if let Some(id) = self.page.tab.child_frame(&self.id, world, &expression).await? {
                return Ok(Some(Self { page: self.page.clone(), id }));
            }
        }
        Ok(None)
    }

    /// The element that `api[function](args)` returns at once. The library must have been called before.
    pub async fn node(&self, library: &Library, function: &str, args: Value) -> Result<Option<NodeId>> {
        let expression = element_expression(library, function, &args);
        for &world in self.possible_worlds(library) {
            if let Some(node) = self.page.tab.node(&self.id, world, &expression).await? {
                return Ok(Some(node));
            }
        }
        Ok(None)
    }

    /// Where `answer` may have run a library, the likelier first.
    fn possible_worlds(&self, library: &Library) -> &'static [World] {
        match self.world_of(library) {
            World::Isolated => &[World::Isolated, World::Page],
            World::Page => &[World::Page],
        }
    }
}

fn decode<T: DeserializeOwned>(answer: &str) -> Result<T> {
    match answer.split_at_checked(1).unwrap_or_default() {
        ("=", result) => parse_lossy(result).context(Code::ActionFailed, "reading the page's answer"),
        ("#", length) => {
            Err(Code::LimitExceeded
                .error(format!("the page's answer has {length} characters, past --max-result-chars")))
        }
        (_, exception) => {
            let exception = parse_lossy::<String>(exception).unwrap_or_default();
            Err(Code::ActionFailed.error(format!("a script failed in the page: {exception}")))
        }
    }
}

/// Arguments travel as a string that the page parses, so that they stay data.
fn argument(args: &Value) -> String {
    format!("{HOOKS_OBJECT}.parse({})", json!(args.to_string()))
}

fn invocation(function: &str, args: &Value) -> String {
    format!("api.{function}({})", argument(args))
}

fn element_expression(library: &Library, function: &str, args: &Value) -> String {
    format!("((api) => api ? {} : null)({HOOKS_OBJECT}?.libraries.{})", invocation(function, args), library.name)
}

fn installation(Library { name, source, .. }: &Library) -> String {
    format!("{HOOKS_OBJECT} && ({HOOKS_OBJECT}.libraries.{name} || (() => {{ {source} }})())")
}
