//! The one way by which a client's text reaches a page's fields.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Call;
use crate::{
    error::{Code, Result},
    page::Frame,
};

/// What a typing command types.
#[derive(Clone, Default, Deserialize, JsonSchema)]
pub struct Text {
    /// The text to type.
    pub text: Option<String>,
}

impl Text {
    pub fn is_missing(&self) -> bool {
        self.text.is_none()
    }

    /// The text to type in `frame`. `password` says that it is going into a password field.
    pub async fn resolve(&self, call: &Call, _frame: &Frame, password: bool) -> Result<String> {
        let text = self.text.clone().ok_or_else(|| Code::InvalidParams.error("`text` is required").not_executed())?;
        if password {
            call.redact(&text);
        }
        Ok(text)
    }
}
