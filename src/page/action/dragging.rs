//! Drags an element with the mouse, or by the events of HTML drag and drop.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Action,
    procedure::{Change, Reading, Ticket},
};
use crate::{
    backend::{Button, Input, Point},
    config::Size,
    error::{Code, Error, Result},
    page::{
        dom::{Actionability, Element, Query, Request},
        libraries::DOM,
    },
};

/// Libraries start a drag only once the pointer has gone a few pixels.
const FIRST_MOVE: f64 = 6.0;
const OVERSHOOT: f64 = 2.0;
const STEPS: u8 = 5;
/// Pages work out the drop in animation frames, so the pointer rests for two before it lets go.
const REST: Duration = Duration::from_millis(34);

pub enum DropTarget {
    /// At the element's centre, or at a position from its top left corner.
    On(Query, Option<Point>),
    By(Point),
}

/// A drag whose input has been sent.
pub struct Drag {
    pub change: Change,
    pub destination: Option<Element>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Watch {
    /// The element is marked for HTML drag and drop already.
    is_html: bool,
    #[serde(flatten)]
    ticket: Ticket,
}

#[derive(Deserialize)]
struct Dropped {
    carried: bool,
}

impl Drag {
    /// Fails if the page shows that nothing was dropped. Says whether the page code had to send the drag's events.
    pub async fn confirm(&mut self) -> Result<bool> {
        Ok(self.change.confirm::<Dropped>(Reading::Only).await?.carried)
    }
}

/// The moves of a held pointer. A drop zone hears `dragover` only on a move after the one that enters it.
fn path(from: Point, to: Point, viewport: Size) -> Vec<Input> {
    let along =
        |share: f64| Input::Move(Point { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share });
    let first = (FIRST_MOVE / (to.x - from.x).hypot(to.y - from.y)).min(1.0 / f64::from(STEPS));
    let shares = [first].into_iter().chain((1..=STEPS).map(|step| f64::from(step) / f64::from(STEPS)));
    // Sorted lists make room only once the pointer is past the middle of an item.
    let past = |from: f64, to: f64, size: u32| (to + OVERSHOOT.copysign(to - from)).clamp(0.0, f64::from(size - 1));
    let beside = Point { x: past(from.x, to.x, viewport.width), y: past(from.y, to.y, viewport.height) };
    let rest = Input::Pause(REST);
    shares.map(along).chain([rest, Input::Move(beside), rest, Input::Move(to)]).collect()
}

fn unsupported(what: &str) -> Error {
    Code::Unsupported.error(format!("this browser's driver cannot {what}"))
}

impl Action {
    pub async fn drag(&mut self, query: &Query, target: &DropTarget) -> Result<Drag> {
        let mut destination = self.find_destination(target).await?;
        let carry = !self.page().tab.capabilities().html_drag;
        let argument = json!({"carry": carry, "target": destination.as_ref().map(|element| element.handle)});
        let request = Request { operation: Some("watchDrag"), argument, ..Request::ready(Actionability::CLICKABLE) };
        let mut element = self.aim_at(query, request.clone()).await?;
        let mut far_apart = false;
        if element.scrolled {
            destination = self.find_destination(target).await?;
            far_apart = destination.as_ref().is_some_and(|destination| destination.scrolled);
            element = self.aim_at(query, request).await?;
        }
        let Watch { is_html, ticket } = element.take_value()?;
        self.check_drag(&element, destination.as_ref(), is_html, far_apart)?;

        let from = element.aim()?;
        let end_of = |destination: &Option<Element>| match (destination, target) {
            (Some(destination), _) => destination.aim(),
            (None, DropTarget::By(offset)) => Ok(Point { x: from.x + offset.x, y: from.y + offset.y }),
            (None, DropTarget::On(..)) => Ok(from),
        };
        let mut steps = vec![Input::Move(from), Input::Down(Button::Left)];
        let viewport = self.page().viewport().size;
        let mut moves = path(from, end_of(&destination)?, viewport);
        if far_apart {
            // The destination is scrolled into view with the button down.
            steps.push(moves[0]);
            self.send(&std::mem::take(&mut steps)).await?;
            moves = path(from, end_of(&self.find_destination(target).await?)?, viewport);
        }
        self.send(&[steps, moves, vec![Input::Up(Button::Left)]].concat()).await?;
        Ok(Drag { change: self.change(element, ticket, Some(json!({"carried": carry && is_html}))), destination })
    }

    /// Lets a client drag with single presses and moves where the driver cannot carry HTML drag and drop. Called before the
    /// input, it says whether that is a release that ends such a drag.
    pub async fn carry_drag(&self, input: Input) -> bool {
        let function = match input {
            _ if self.page().tab.capabilities().html_drag => return false,
            Input::Down(Button::Left) => "carryNextDrag",
            Input::Up(Button::Left) => "wasCarried",
            _ => return false,
        };
        // A page that cannot answer still gets its input.
        self.frame().call::<Value>(&DOM, function, Value::Null).await.is_ok_and(|carried| carried == true)
    }

    async fn find_destination(&self, target: &DropTarget) -> Result<Option<Element>> {
        let DropTarget::On(query, position) = target else { return Ok(None) };
        self.inspect(query, &Request::ready(Actionability { position: *position, ..Actionability::IN_VIEW }))
            .await
            .map(Some)
    }

    fn check_drag(
        &self,
        source: &Element,
        destination: Option<&Element>,
        is_html: bool,
        far_apart: bool,
    ) -> Result<()> {
        let capabilities = self.page().tab.capabilities();
        if is_html && far_apart && !capabilities.drag_spans_calls {
            return Err(unsupported("scroll during HTML drag and drop on the classic wire; use BiDi or mode \"js\""));
        }
        if capabilities.input_per_frame
            && destination.is_some_and(|destination| destination.frame().id != source.frame().id)
        {
            return Err(unsupported("drag from one frame to another"));
        }
        Ok(())
    }

    pub async fn drag_by_script(&mut self, query: &Query, target: &DropTarget) -> Result<(Element, Element)> {
        let DropTarget::On(destination, position) = target else {
            return Err(Code::InvalidArgument.error("mode \"js\" drops on an element, and takes no `offset`"));
        };
        let destination = self.inspect(destination, &Request::ready(Actionability::PRESENT)).await?;
        let element = self.find(query, Request::ready(Actionability::PRESENT)).await?;
        self.operate::<Value>(&element, "dragByScript", json!({"target": destination.handle, "position": position}))
            .await?;
        Ok((element, destination))
    }
}
