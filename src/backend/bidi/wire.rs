//! Windows, navigation and scripts over BiDi.

use std::path::PathBuf;

use async_trait::async_trait;
use serde_json::json;

use super::{
    Bidi,
    commands::{
        Command, ContextId, Created, Evaluation, RemoteValue, Scope, SharedReference, Target, Tree, user_context,
    },
    events::SANDBOX,
};
use crate::{
    backend::{
        Data, Destination, FrameId, NavigationEnd, NodeId, PrintOptions, Subscription, WindowId, Wire, World,
        driver_error, unreadable,
    },
    error::{Code, Result},
};

/// An `embed` has no `contentWindow`.
const WINDOW_IN: &str = "(element) => {
  if (element?.localName !== 'embed') return element?.contentWindow;
  for (let i = 0; ; i++) try { if (!window[i] || window[i].frameElement === element) return window[i]; } catch {}
}";

/// Reads how a navigation ended from the driver's complaint. Without a network error in it, events must tell.
fn navigation_end(complaint: &str) -> Option<NavigationEnd> {
    let mut words = complaint.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
    Some(match words.find(|word| word.starts_with("ERR_") || word.starts_with("NS_"))? {
        "ERR_ABORTED" | "NS_BINDING_ABORTED" | "NS_ERROR_ABORT" => NavigationEnd::Aborted,
        cause => NavigationEnd::Failed(cause.to_owned()),
    })
}

impl Bidi {
    pub(super) async fn remote_value(&self, frame: &FrameId, world: World, expression: &str) -> Result<RemoteValue> {
        let context = frame.bidi_context();
        let mut realm = self.translator.contexts.lock().realms.get(&(context.to_owned(), world)).cloned();
        if let (None, Some(vendor)) = (&realm, &self.translator.vendor) {
            realm = vendor.find_realm(&self.connection, frame, world).await?;
        }
        let target = match (realm, world) {
            (Some(realm), _) => Target::Realm { realm },
            (None, World::Page) => Target::Context { context },
            (None, World::Isolated) => Target::Sandbox { context, sandbox: SANDBOX },
        };
        let serialization_options = json!({"maxDomDepth": 0, "maxObjectDepth": 0});
        let evaluate = Command::Evaluate { target, expression, await_promise: true, serialization_options };
        match self.connection.call(evaluate).await? {
            Evaluation::Success { result } => Ok(result),
            Evaluation::Exception { exception_details } => {
                Err(driver_error("javascript error", &exception_details.text))
            }
        }
    }
}

#[async_trait]
impl Wire for Bidi {
    async fn first_window(&self) -> Result<WindowId> {
        let Tree { contexts } = self.connection.call(Command::GetTree { max_depth: 0 }).await?;
        Ok(contexts.first().ok_or_else(|| unreadable("it lists no window"))?.context.as_str().into())
    }

    async fn open_window(&self, context: Option<&str>) -> Result<WindowId> {
        let create = Command::Create { r#type: "window", user_context: user_context(context), background: false };
        Ok(self.connection.call::<ContextId>(create).await?.context.into())
    }

    async fn close_window(&self, window: &WindowId) -> Result<()> {
        self.connection.run(Command::Close { context: window }).await
    }

    async fn activate(&self, window: &WindowId) -> Result<()> {
        self.connection.run(Command::Activate { context: window }).await
    }

    async fn create_context(&self) -> Result<Option<String>> {
        Ok(Some(self.connection.call::<Created>(Command::CreateUserContext {}).await?.id))
    }

    async fn remove_context(&self, user_context: &str) -> Result<()> {
        self.connection.run(Command::RemoveUserContext { user_context }).await
    }

    async fn navigate(&self, window: &WindowId, destination: &Destination) -> Result<Option<NavigationEnd>> {
        let command = match destination {
            Destination::Url(url) => Command::Navigate { context: window, url, wait: "none" },
            Destination::Reload => Command::Reload { context: window, wait: "none" },
            Destination::Back => Command::TraverseHistory { context: window, delta: -1 },
            Destination::Forward => Command::TraverseHistory { context: window, delta: 1 },
        };
        match self.connection.run(command).await {
            Err(error) if error.code == Code::ActionFailed && error.effect.is_none() => {
                Ok(navigation_end(&error.message))
            }
            outcome => outcome.map(|()| None),
        }
    }

    /// The document is made up, so the site hears nothing of the visit.
    async fn visit(&self, window: &WindowId, origin: &str) -> Result<()> {
        self.translator.contexts.lock().stubbed.insert(window.clone());
        let (scope, mut stub) = (Some(Scope::Window([window])), Subscription::default());
        self.connection.subscribe(&mut stub, &["network.beforeRequestSent"], scope).await?;
        self.connection.intercept(&mut stub, "beforeRequestSent", scope).await?;
        let url = &format!("{origin}/robots.txt");
        let visited = self.connection.run(Command::Navigate { context: window, url, wait: "complete" }).await;
        self.translator.contexts.lock().stubbed.remove(window);
        visited
    }

    async fn url(&self, frame: &FrameId) -> Result<String> {
        self.evaluate(frame, World::Page, "location.href").await
    }

    async fn evaluate(&self, frame: &FrameId, world: World, expression: &str) -> Result<String> {
        match self.remote_value(frame, world, expression).await? {
            RemoteValue::String { value } => Ok(value),
            _ => Err(unreadable("the script gave no text")),
        }
    }

    async fn node(&self, frame: &FrameId, world: World, expression: &str) -> Result<Option<NodeId>> {
        match self.remote_value(frame, world, expression).await? {
            RemoteValue::Node(node) => Ok(Some(NodeId(node.shared_id))),
            _ => Ok(None),
        }
    }

    async fn child_frame(&self, frame: &FrameId, world: World, expression: &str) -> Result<Option<FrameId>> {
        match self.remote_value(frame, world, &format!("({WINDOW_IN})({expression})")).await? {
            RemoteValue::Window { value } => Ok(Some(frame.child(value.context))),
            _ => Ok(None),
        }
    }

    async fn set_files(&self, frame: &FrameId, input: &NodeId, files: &[PathBuf]) -> Result<()> {
        let element = SharedReference { shared_id: input.0.clone() };
        self.connection.run(Command::SetFiles { context: frame.bidi_context(), element, files }).await
    }

    async fn print(&self, window: &WindowId, options: PrintOptions) -> Result<Vec<u8>> {
        Ok(self.connection.call::<Data>(Command::Print { context: window, options }).await?.data.0)
    }

    async fn poll(&self, _: &[WindowId]) -> Result<()> {
        Ok(())
    }
}
