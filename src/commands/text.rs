//! The one way by which a client's text reaches a page's fields.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    config::Origin,
    error::{Code, Result},
    page::{Frame, action::Action},
    protocol::Call,
};

/// What a typing command types.
#[derive(Clone, Default, Deserialize, JsonSchema)]
pub struct Text {
    /// The text to type.
    pub text: Option<String>,
    /// In place of `text`: the name of a `--secret`, which is typed only on its origin.
    pub secret: Option<String>,
}

impl Text {
    pub fn is_missing(&self) -> bool {
        self.text.is_none() && self.secret.is_none()
    }

    /// The text to type in the frame that `action` is aimed at. `password` says that it is going into a password field.
    pub async fn resolve(&self, call: &Call, action: &mut Action, password: bool) -> Result<String> {
        action.sensitive = self.secret.is_some();
        match (&self.text, &self.secret) {
            (Some(text), None) => {
                call.note_typed(text, password);
                Ok(text.clone())
            }
            (None, Some(name)) => secret_for(call, name, action.frame()).await,
            _ => Err(Code::InvalidParams.error("give one of `text` and `secret`")),
        }
    }
}

async fn secret_for(call: &Call, name: &str, frame: &Frame) -> Result<String> {
    let secrets = &call.service.config.secrets;
    let origins: Vec<_> = secrets.named(name).map(|secret| secret.origin.as_str()).collect();
    if origins.is_empty() {
        let known: Vec<_> =
            secrets.secret.iter().map(|secret| format!("{} for {}", secret.name, secret.origin)).collect();
        let message = "there is no secret of that name; the operator gives one with --secret NAME=ORIGIN";
        return Err(Code::InvalidArgument.error(message).with("secrets", known));
    }
    let here = Origin::of(&frame.url().await?);
    let secret = secrets.named(name).find(|secret| Some(&secret.origin) == here.as_ref());
    let here = here.as_ref().map_or("a page with no origin", Origin::as_str);
    let message = format!("the secret {name} is typed only on {}, and this field is on {here}", origins.join(" and "));
    secret.map(|secret| secret.expose().to_owned()).ok_or_else(|| Code::UrlBlocked.error(message))
}
