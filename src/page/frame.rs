//! Calls into page code. Each library is installed in a document the first time that it is needed there.

use std::sync::{Arc, LazyLock};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Page;
use crate::{
    backend::{FrameId, NodeId},
    error::{Code, Context, Result},
    json::parse_lossy,
};

/// Plain scripts that share one scope, where `const api = {...}` lists the functions that Rust calls.
pub struct Library {
    pub name: &'static str,
    pub source: &'static str,
}

/// The hooks' own functions. They come with the hooks, so there is nothing to install.
pub const HOOKS: Library = Library { name: "hooks", source: "" };

const HOOKS_OBJECT: &str = "window[Symbol.for('tabwire.hooks')]";
const MISSING: &str = "?";

/// The function that installs the hooks, once for each document.
pub fn hooks_function() -> &'static str {
    static FUNCTION: LazyLock<String> = LazyLock::new(|| {
        let source = concat!(
            include_str!("js/hooks/base.js"),
            include_str!("js/hooks/causes.js"),
            include_str!("js/hooks/traffic.js"),
            include_str!("js/hooks/work.js"),
            include_str!("js/hooks/rendering.js"),
            include_str!("js/hooks/console.js"),
            include_str!("js/hooks/focus.js"),
            include_str!("js/hooks/aim.js"),
            include_str!("js/hooks/departures.js"),
            include_str!("js/hooks/document.js"),
            include_str!("js/hooks/settle.js"),
            include_str!("js/hooks/install.js"),
        );
        format!("function (send) {{ 'use strict'; if ({HOOKS_OBJECT}) return {HOOKS_OBJECT}.renew();\n{source}}}")
    });
    &FUNCTION
}

#[derive(Clone)]
pub struct Frame {
    pub page: Arc<Page>,
    pub id: FrameId,
}

impl Frame {
    /// Calls `api[function](args)` once.
    pub async fn call<T: DeserializeOwned>(&self, library: &Library, function: &str, args: Value) -> Result<T> {
        self.run(library, &invocation(function, &args)).await
    }

    /// Like `call`, for a function that is safe to repeat when a navigation interrupts it.
    pub async fn read<T: DeserializeOwned>(&self, library: &Library, function: &str, args: Value) -> Result<T> {
        let expression = invocation(function, &args);
        decode(&self.page.across_navigations(|| self.answer(library, &expression, "null")).await?)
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
        let (hooks, name, longest) = (HOOKS_OBJECT, library.name, self.page.host.max_result_chars);
        let run = format!("{hooks}.run(() => {expression}, {longest})");
        let call = format!("((api, given) => api ? {run} : '{MISSING}')({hooks}?.libraries.{name}, {source})");
        let mut answer = self.evaluate(&call).await?;
        if answer == MISSING && !library.source.is_empty() {
            answer = self.evaluate(&format!("({}, {call})", installation(library))).await?;
        }
        if answer == MISSING {
            answer = self.evaluate(&format!("(({})(), {}, {call})", hooks_function(), installation(library))).await?;
        }
        Ok(answer)
    }

    async fn evaluate(&self, source: &str) -> Result<String> {
        self.page.while_alive(self.page.wire().evaluate(&self.id, source)).await
    }

    /// The frame of the element that `api[function](args)` returns at once. The library must have been called before.
    pub async fn child(&self, library: &Library, function: &str, args: Value) -> Result<Option<Self>> {
        let expression = element_expression(library, function, &args);
        let child = self.page.while_alive(self.page.wire().child_frame(&self.id, &expression)).await?;
        Ok(child.map(|id| Self { page: self.page.clone(), id }))
    }

    /// The element that `api[function](args)` returns at once. The library must have been called before.
    pub async fn node(&self, library: &Library, function: &str, args: Value) -> Result<Option<NodeId>> {
        self.page.while_alive(self.page.wire().node(&self.id, &element_expression(library, function, &args))).await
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

fn installation(Library { name, source }: &Library) -> String {
    format!(
        "{HOOKS_OBJECT} && ({HOOKS_OBJECT}.libraries.{name} ??= (() => {{ 'use strict';\n{source}\nreturn api; }})())"
    )
}
