//! The mouse, at points in the viewport.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Call, Command, Group,
    action::{ActionOptions, Receipt},
};
use crate::{
    error::Result,
    page::Aim,
    wire::{Button, Point},
};

pub fn group() -> Group {
    let click = Command::new("mouse_click", "Clicks at a point.", click).example(json!({"x": 450, "y": 300})).acts();
    Group { name: "Mouse", commands: vec![click] }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Click {
    #[serde(flatten)]
    at: Point,
    #[serde(default)]
    button: Button,
    /// 2 is a double click.
    #[schemars(range(min = 1, max = 3))]
    click_count: Option<usize>,
    #[serde(flatten)]
    options: ActionOptions,
}

#[derive(Serialize, JsonSchema)]
struct Clicked {
    #[serde(flatten)]
    at: Point,
    #[serde(flatten)]
    receipt: Receipt,
}

async fn click(call: Call, params: Click) -> Result<Clicked> {
    let acting = call.act(Aim::Point(params.at)).await?;
    acting.action.click(params.at, params.button, params.click_count.unwrap_or(1)).await?;
    Ok(Clicked { at: params.at, receipt: acting.finish(params.options, None).await? })
}
