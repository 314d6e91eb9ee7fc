//! Checks on the parameters that name an element.

use serde::Deserialize;
use serde_json::Value;

use crate::{
    error::{Code, Context, Result},
    page::dom::Target,
};

pub fn read<'a, T: Deserialize<'a>>(params: &'a Value) -> Result<T> {
    T::deserialize(params).context(Code::InvalidParams, "reading the parameters")
}

/// For `Command::check`: the parameters name one element, with a selector that parses.
pub fn check_target(params: &Value) -> Result<()> {
    read::<Target>(params)?.query().map(drop)
}

/// Likewise where the element is optional.
pub fn check_scope(params: &Value) -> Result<()> {
    read::<Target>(params)?.query_or_body().map(drop)
}
