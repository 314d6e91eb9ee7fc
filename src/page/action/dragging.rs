//! Drags an element with the mouse, or by the events of HTML drag and drop.

use std::time::Duration;

use serde_json::{Value, json};

use super::Action;
use crate::{
    backend::{Button, Input, Point},
    error::{Code, Error, Result},
    page::dom::{Actionability, Element, Query, Request},
};

/// Libraries start a drag only once the pointer has gone a few pixels.
const FIRST_MOVE: f64 = 6.0;
const STEPS: u8 = 5;
/// Pages work out the drop in animation frames, so the pointer rests for two before it lets go.
const REST: Duration = Duration::from_millis(34);

pub enum DropTarget {
    /// At the element's centre, or at a position from its top left corner.
    On(Query, Option<Point>),
    By(Point),
}

/// The moves of a held pointer. A drop zone hears `dragover` only on a move after the one that enters it.
fn path(from: Point, to: Point) -> Vec<Input> {
    let along =
        |share: f64| Input::Move(Point { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share });
    let first = (FIRST_MOVE / (to.x - from.x).hypot(to.y - from.y)).min(1.0 / f64::from(STEPS));
    let shares = [first].into_iter().chain((1..=STEPS).map(|step| f64::from(step) / f64::from(STEPS)));
    let beside = Point { x: if to.x >= 1.0 { to.x - 1.0 } else { to.x + 1.0 }, ..to };
    shares.map(along).chain([Input::Move(beside), Input::Pause(REST), Input::Move(to)]).collect()
}

fn unsupported(what: &str) -> Error {
    Code::Unsupported.error(format!("this browser's driver cannot {what}"))
}

impl Action {
    /// Gives the element that was dragged, and the one that it was dropped on.
    pub async fn drag(&mut self, query: &Query, target: &DropTarget) -> Result<(Element, Option<Element>)> {
        let request = Request { operation: Some("startsHtmlDrag"), ..Request::ready(Actionability::CLICKABLE) };
        let mut destination = self.find_destination(target).await?;
        let mut element = self.aim_at(query, request.clone()).await?;
        let mut far_apart = false;
        if element.scrolled {
            destination = self.find_destination(target).await?;
            far_apart = destination.as_ref().is_some_and(|destination| destination.scrolled);
            element = self.aim_at(query, request).await?;
        }
        let is_html = element.take_value()?;
        self.check_drag(&element, destination.as_ref(), is_html, far_apart)?;

        let from = element.aim()?;
        let end_of = |destination: &Option<Element>| match (destination, target) {
            (Some(destination), _) => destination.aim(),
            (None, DropTarget::By(offset)) => Ok(Point { x: from.x + offset.x, y: from.y + offset.y }),
            (None, DropTarget::On(..)) => Ok(from),
        };
        let mut steps = vec![Input::Move(from), Input::Down(Button::Left)];
        let mut moves = path(from, end_of(&destination)?);
        if far_apart {
            // The destination is scrolled into view with the button down.
            steps.push(moves[0]);
            self.send(&std::mem::take(&mut steps)).await?;
            moves = path(from, end_of(&self.find_destination(target).await?)?);
        }
        self.send(&[steps, moves, vec![Input::Up(Button::Left)]].concat()).await?;
        Ok((element, destination))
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
        if is_html && !capabilities.html_drag {
            return Err(unsupported("start HTML drag and drop; mode \"js\" sends its events"));
        }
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

    pub async fn drag_by_script(&mut self, query: &Query, target: &DropTarget) -> Result<(Element, Option<Element>)> {
        let DropTarget::On(destination, position) = target else {
            return Err(Code::InvalidArgument.error("mode \"js\" drops on an element, and takes no `offset`"));
        };
        let destination = self.inspect(destination, &Request::ready(Actionability::PRESENT)).await?;
        let element = self.find(query, Request::ready(Actionability::PRESENT)).await?;
        self.operate::<Value>(&element, "dragByScript", json!({"target": destination.handle, "position": position}))
            .await?;
        Ok((element, Some(destination)))
    }
}
