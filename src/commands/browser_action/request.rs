//! Reads what a `browser_action` asks for, from its parameters or their XML form.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::xml;
use crate::{
    backend::Point,
    commands::{
        action::ActionOptions,
        capture::Coding,
        start::{SizeParam, Start},
        text::Text,
    },
    config::Size,
    error::{Code, Result},
    page::keys,
    protocol::{
        params,
        schema::{Shape, schema_of},
    },
};

const METHOD: &str = "browser_action";

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verb {
    Launch,
    Click,
    Hover,
    Type,
    Press,
    ScrollDown,
    ScrollUp,
    Resize,
    Screenshot,
    Close,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Local,
    Remote,
}

#[derive(Deserialize, JsonSchema)]
pub struct Params {
    /// Required, here or in `xml`.
    pub action: Option<Verb>,
    /// For `launch`.
    url: Option<String>,
    /// For `click` and `hover`: `"x,y"`, or `"x,y@WxH"` for a point in a picture scaled to that size.
    coordinate: Option<String>,
    #[serde(flatten)]
    pub text: Text,
    /// For `resize`: `"width,height"`.
    size: Option<SizeParam>,
    /// For `screenshot`: also save the picture as this file.
    path: Option<String>,
    /// For `launch`, as on `start`.
    browser: Option<String>,
    /// For `launch`: `local` is a headless isolated task, and `remote` joins the Chrome at `--attach`.
    mode: Option<Mode>,
    /// For `launch`, as on `start`.
    viewport: Option<SizeParam>,
    #[serde(flatten)]
    pub coding: Coding,
    #[serde(flatten)]
    pub options: ActionOptions,
    /// A `<browser_action>` element whose children are the other parameters.
    #[expect(dead_code, reason = "`read` takes it in; it stands here for the schema")]
    xml: Option<String>,
}

/// The parameters with those in `xml` taken in.
#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(with = "Params")]
pub struct Given(pub Params);

impl TryFrom<Value> for Given {
    type Error = crate::error::Error;

    fn try_from(given: Value) -> Result<Self> {
        Params::read(&given).map(Self)
    }
}

pub enum Operation<'a> {
    Launch(&'a str),
    /// With a click, or only a move.
    Pointer(Coordinate, bool),
    Type,
    Press(Vec<char>),
    Scroll(f64),
    Resize(Size),
    Screenshot(Option<&'a str>),
    Close,
}

impl Params {
    /// From validated parameters, with those in `xml` taken in.
    pub fn read(given: &Value) -> Result<Self> {
        static SCHEMA: LazyLock<Value> = LazyLock::new(schema_of::<Params>);
        let mut given = given.clone();
        if let Some(Value::String(xml)) = given.as_object_mut().and_then(|given| given.remove("xml")) {
            for (name, value) in xml::children(&xml).map_err(|cause| params::invalid(METHOD, vec![cause]))? {
                given[name] = value.into();
            }
            given = params::normalize(METHOD, &[Shape(&SCHEMA)], given)?.0;
        }
        Self::deserialize(given).map_err(|cause| params::invalid(METHOD, vec![cause.to_string()]))
    }

    pub fn operation(&self) -> Result<Operation<'_>> {
        let missing = |name: &str| params::invalid(METHOD, vec![format!("this action needs `{name}`")]);
        let coordinate = || self.coordinate.as_deref().ok_or_else(|| missing("coordinate")).and_then(Coordinate::parse);
        Ok(match self.action.ok_or_else(|| params::invalid(METHOD, vec!["`action` is required".into()]))? {
            Verb::Launch => Operation::Launch(
                self.url.as_deref().filter(|url| !url.trim().is_empty()).ok_or_else(|| missing("url"))?,
            ),
            Verb::Click => Operation::Pointer(coordinate()?, true),
            Verb::Hover => Operation::Pointer(coordinate()?, false),
            Verb::Type if self.text.is_missing() => return Err(missing("text")),
            Verb::Type => Operation::Type,
            Verb::Press => Operation::Press(keys::chord(self.text.text.as_deref().ok_or_else(|| missing("text"))?)?),
            Verb::ScrollDown => Operation::Scroll(1.0),
            Verb::ScrollUp => Operation::Scroll(-1.0),
            Verb::Resize => Operation::Resize(self.size.as_ref().ok_or_else(|| missing("size"))?.size()?),
            Verb::Screenshot => Operation::Screenshot(self.path.as_deref().filter(|path| !path.trim().is_empty())),
            Verb::Close => Operation::Close,
        })
    }

    /// The `start` that a launch amounts to.
    pub fn start(&self) -> Start {
        let attach = self.mode == Some(Mode::Remote);
        let (browser, viewport) = (self.browser.clone(), self.viewport.clone());
        Start { browser, viewport, attach, isolated: !attach, headless: Some(true), ..Start::default() }
    }
}

pub struct Coordinate {
    point: Point,
    /// The size of the picture that the point was picked in.
    picture: Option<Size>,
}

impl Coordinate {
    fn parse(text: &str) -> Result<Self> {
        let (point, picture) = text.split_once('@').map_or((text, None), |(point, picture)| (point, Some(picture)));
        let number = |text: &str| text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
        let pair = point.trim().trim_matches(['(', ')', '[', ']']).split_once(',');
        match (pair.map(|(x, y)| (number(x), number(y))), picture.map(str::parse).transpose()) {
            (Some((Some(x), Some(y))), Ok(picture)) => Ok(Self { point: Point { x, y }, picture }),
            _ => Err(Code::InvalidArgument
                .error(format!("\"{text:.60}\" is not a coordinate; write 450,300 or 450,300@900x600"))),
        }
    }

    pub fn within(&self, viewport: Size) -> Point {
        let Some(picture) = self.picture else { return self.point };
        let scale = |value: f64, from: u32, to: u32| {
            let scaled = (value * f64::from(to) / f64::from(from)).round();
            // Rounding must not carry the picture's last pixel out of the viewport.
            if value < f64::from(from) { scaled.min(f64::from(to - 1)) } else { scaled }
        };
        Point {
            x: scale(self.point.x, picture.width, viewport.width),
            y: scale(self.point.y, picture.height, viewport.height),
        }
    }
}
