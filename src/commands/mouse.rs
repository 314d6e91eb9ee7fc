//! The mouse, at points in the viewport.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::action::{ActionOptions, Receipt};
use crate::{
    backend::{Button, Input, Point},
    error::{Code, Effect, Result},
    page::action::{Aim, Click, ClickMode, Modifier},
    protocol::{Call, Command, Group},
};

pub fn group() -> Group {
    let at = || json!({"x": 450, "y": 300});
    let commands = [
        Command::new("mouse_click", "Clicks at a point.", click).by_selector("mouse_click_by_selector").example(at()),
        Command::new("mouse_move", "Moves the pointer to a point.", move_to).example(at()),
        Command::new("mouse_down", "Presses a button where the pointer is, and holds it.", |call, params| {
            use_button(call, params, Input::Down)
        }),
        Command::new("mouse_up", "Lets a button go where the pointer is.", |call, params| {
            use_button(call, params, Input::Up)
        }),
        Command::new("mouse_wheel", "Turns the wheel where the pointer is.", wheel).example(json!({"deltaY": 300})),
    ];
    Group { name: "Mouse", commands: commands.map(Command::acts).into() }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AtPoint {
    #[serde(flatten)]
    at: Point,
    #[serde(default)]
    button: Button,
    /// 2 is a double click.
    #[schemars(range(min = 1, max = 3))]
    click_count: Option<usize>,
    /// Keys to hold during the click.
    #[serde(default)]
    modifiers: Vec<Modifier>,
    #[serde(flatten)]
    options: ActionOptions,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Pointed {
    #[serde(flatten)]
    at: Point,
    /// The input was part of HTML drag and drop, whose events are untrusted in this browser.
    untrusted_drag: Option<bool>,
    #[serde(flatten)]
    receipt: Receipt,
}

async fn click(call: Call, params: AtPoint) -> Result<Pointed> {
    let mut action = call.action(params.options).await?;
    let (count, modifiers) = (params.click_count.unwrap_or(1), &params.modifiers);
    call.click_at(&mut action, params.at, Click { mode: ClickMode::Native, button: params.button, count, modifiers })
        .await?;
    Ok(Pointed { at: params.at, untrusted_drag: None, receipt: call.finish(action, None).await? })
}

async fn send(call: &Call, at: Point, input: Input, options: ActionOptions) -> Result<Pointed> {
    let mut action = call.begin(Aim::Point(at), options).await?;
    let untrusted_drag = action.carry_drag(input).await.then_some(true);
    action.send_and_hold(&[input]).await?;
    Ok(Pointed { at, untrusted_drag, receipt: call.finish(action, None).await? })
}

#[derive(Deserialize, JsonSchema)]
struct Move {
    #[serde(flatten)]
    at: Point,
    #[serde(flatten)]
    options: ActionOptions,
}

async fn move_to(call: Call, Move { at, options }: Move) -> Result<Pointed> {
    send(&call, at, Input::Move(at), options).await
}

#[derive(Deserialize, JsonSchema)]
struct ButtonParams {
    #[serde(default)]
    button: Button,
    #[serde(flatten)]
    options: ActionOptions,
}

async fn use_button(
    call: Call,
    ButtonParams { button, options }: ButtonParams,
    input: fn(Button) -> Input,
) -> Result<Pointed> {
    let nowhere = || {
        Code::ActionFailed
            .error("the pointer has not been in this tab yet; use mouse_move first")
            .with_effect(Effect::NotRun)
    };
    send(&call, call.page().await?.pointer().ok_or_else(nowhere)?, input(button), options).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Wheel {
    /// Pixels; positive is down.
    #[schemars(range(min = -1_000_000, max = 1_000_000))]
    delta_y: f64,
    /// Pixels; positive is right.
    #[serde(default)]
    #[schemars(range(min = -1_000_000, max = 1_000_000))]
    delta_x: f64,
    #[serde(flatten)]
    options: ActionOptions,
}

async fn wheel(call: Call, Wheel { delta_x, delta_y, options }: Wheel) -> Result<Pointed> {
    let page = call.page().await?;
    let size = page.viewport().size;
    let at = page.pointer().unwrap_or(Point { x: f64::from(size.width / 2), y: f64::from(size.height / 2) });
    let mut action = call.begin(Aim::Point(at), options).await?;
    action.turn_wheel(at, Point { x: delta_x, y: delta_y }).await?;
    Ok(Pointed { at, untrusted_drag: None, receipt: call.finish(action, None).await? })
}
