//! Drags an element with the mouse, or by the events of HTML drag and drop.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Acted, Actionability, Dom, Element, Query, Request};
use crate::{
    backend::{Button, Input, Point, WireKind},
    drivers::Engine,
    error::{Code, Effect, Error, Result},
    page::Aim,
};

/// Libraries start a drag only once the pointer has gone a few pixels.
const FIRST_MOVE: f64 = 6.0;
const STEPS: u8 = 5;
/// Pages work out the drop in animation frames, so the pointer rests for two before it lets go.
const REST: Duration = Duration::from_millis(34);

pub enum Drop {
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

impl Dom {
    /// Gives the element that was dropped on, too.
    pub async fn drag(&self, query: &Query, drop: &Drop, timeout: Duration) -> Result<(Acted, Option<Element>)> {
        let find_destination = async || match drop {
            Drop::On(query, position) => self
                .find(query, Actionability { position: *position, ..Actionability::IN_VIEW }, timeout)
                .await
                .map(Some),
            Drop::By(_) => Ok(None),
        };
        let request = Request { operation: Some("startsHtmlDrag"), ..Request::ready(Actionability::CLICKABLE) };
        let mut destination = find_destination().await?;
        let mut element = self.resolve(query, &request, timeout).await?;
        let mut far_apart = false;
        if element.scrolled {
            destination = find_destination().await?;
            far_apart = destination.as_ref().is_some_and(|destination| destination.scrolled);
            element = self.resolve(query, &request, timeout).await?;
        }
        let is_html = element.take_value()?;
        self.check_drag(&element, destination.as_ref(), is_html, far_apart)?;

        let from = element.aim()?;
        let to = match (drop, &destination) {
            (_, Some(destination)) => destination.aim()?,
            (Drop::By(offset), _) => Point { x: from.x + offset.x, y: from.y + offset.y },
            (Drop::On(..), None) => from,
        };
        let action = self.page.begin(Aim::Point(from)).await?;
        let (press, release) = ([Input::Move(from), Input::Down(Button::Left)], [Input::Up(Button::Left)]);
        if far_apart {
            action.send(&[&press[..], &path(from, to)[..1]].concat()).await?;
            let carry = async {
                action.send(&path(from, find_destination().await?.map_or(Ok(to), |found| found.aim())?)).await
            };
            let carried = carry.await;
            action.send(&release).await?;
            carried.map_err(|error| error.with_effect(Effect::Ran))?;
        } else {
            action.send(&[&press[..], &path(from, to), &release].concat()).await?;
        }
        Ok((Acted { action, element }, destination))
    }

    fn check_drag(
        &self,
        source: &Element,
        destination: Option<&Element>,
        is_html: bool,
        far_apart: bool,
    ) -> Result<()> {
        let engine = self.page.host.engine;
        if is_html && engine == Engine::Firefox {
            return Err(unsupported("start HTML drag and drop; mode \"js\" sends its events"));
        }
        // Classic chromedriver forgets the held button between two requests.
        if is_html && far_apart && self.page.wire().kind() == WireKind::Classic {
            return Err(unsupported("scroll during HTML drag and drop on the classic wire; use BiDi or mode \"js\""));
        }
        if engine.needs_input_per_frame() && destination.is_some_and(|destination| destination.route != source.route) {
            return Err(unsupported("drag from one frame to another"));
        }
        Ok(())
    }

    pub async fn drag_by_script(
        &self,
        query: &Query,
        drop: &Drop,
        timeout: Duration,
    ) -> Result<(Acted, Option<Element>)> {
        let Drop::On(destination, position) = drop else {
            return Err(Code::InvalidArgument.error("mode \"js\" drops on an element, and takes no `offset`"));
        };
        let target = self.find(destination, Actionability::PRESENT, timeout).await?;
        let acted = self.find(query, Actionability::PRESENT, timeout).await?.begin().await?;
        acted.element.run::<Value>("dragByScript", json!({"target": target.handle, "position": position})).await?;
        Ok((acted, Some(target)))
    }
}
