//! Asking a person, and getting the answer.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{
    error::{Code, Error, Result},
    page::{
        Encoding, Format,
        dom::{ACTION_TIMEOUT, Query, Target},
    },
    protocol::{Call, Command, Nothing, schema::coerce::as_text},
    tasks::{
        TaskId, epoch_ms,
        live::{Image, NumberedQuestion, Question, Request, Requests, Status},
        storage::Delivered,
    },
};

const DEFAULT_LIFETIME_SECONDS: i64 = 300;
const MAX_LIFETIME_SECONDS: i64 = 86_400;
const MAX_STEPS: usize = 20;
const MAX_PICTURE_SIDE: u32 = 1200;
const MAX_TEXT_LENGTH: usize = 10_000;

pub fn commands() -> [Command; 4] {
    let request_id = "hr-1-482913";
    [
        Command::new("request_human_input", "Asks a person, who answers on the service's page. Returns at once.", ask)
            .example(json!({"prompt": "Enter the code from your phone"}))
            .own_timeout(|_, params| {
                Some(ACTION_TIMEOUT * (6 + params["steps"].as_array().map_or(0, Vec::len) as u32))
            }),
        Command::new("submit_human_input", "Answers a request, or some of its steps.", submit)
            .example(json!({"requestId": request_id, "answer": "123456"})),
        Command::new("get_human_input", "Gives a request's answers, waiting for them if asked to.", get)
            .example(json!({"requestId": request_id, "timeoutSeconds": 120})),
        Command::new("list_human_inputs", "Lists the open requests of task `id`, or of all tasks.", list),
    ]
    .map(Command::immediate)
}

#[derive(Deserialize, JsonSchema)]
struct Asked {
    /// What the person is to do or tell.
    prompt: Option<String>,
    /// An element whose picture goes with the prompt.
    #[serde(flatten)]
    target: Target,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Ask {
    #[serde(flatten)]
    asked: Asked,
    /// Several questions, answered one by one or together.
    steps: Option<Vec<Asked>>,
    /// Also return each picture as `imageBase64`.
    #[serde(default)]
    inline: bool,
    /// In ms since 1970, at most a day ahead. It wins over the next two.
    expires_at: Option<i64>,
    /// 300 by default.
    #[schemars(range(min = 1, max = 86_400))]
    expires_in_seconds: Option<i64>,
    /// The same, by another name.
    #[schemars(range(min = 1, max = 86_400))]
    timeout_seconds: Option<i64>,
    /// The service reads no pictures, so `true` is UNSUPPORTED.
    #[serde(default)]
    ocr: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RequestStatus {
    #[serde(flatten)]
    request: Request,
    expired: bool,
    expires_in_seconds: Option<i64>,
    step_count: Option<usize>,
    pending_steps: Option<Vec<PendingStep>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct PendingStep {
    step_id: String,
    prompt: String,
}

fn report(mut request: Request, inline: bool) -> RequestStatus {
    let images = request.questions().filter_map(|question| question.image.as_mut());
    images.filter(|_| !inline).for_each(|image| image.image_base64 = None);
    let pending = |steps: &Vec<NumberedQuestion>| {
        let open = steps.iter().filter(|step| step.question.answer.is_none());
        open.map(|step| PendingStep { step_id: step.step_id.clone(), prompt: step.question.prompt.clone() }).collect()
    };
    RequestStatus {
        expired: request.question.status == Status::Expired,
        expires_in_seconds: request.is_open().then(|| (request.expires_at - epoch_ms() + 500) / 1000),
        step_count: request.steps.as_ref().map(Vec::len),
        pending_steps: request.steps.as_ref().map(pending),
        request,
    }
}

fn invalid(message: &str) -> Error {
    Code::InvalidParams.error(message)
}

fn bounded(text: String) -> Result<String> {
    if text.chars().count() > MAX_TEXT_LENGTH {
        let message = format!("a prompt or an answer has at most {MAX_TEXT_LENGTH} characters");
        return Err(Code::LimitExceeded.error(message));
    }
    Ok(text)
}

impl Asked {
    async fn question(self, call: &Call, fallback: Option<&str>) -> Result<Question> {
        let prompt = self.prompt.filter(|prompt| !prompt.trim().is_empty()).or(fallback.map(str::to_owned));
        let prompt = prompt.ok_or_else(|| invalid("give a `prompt`, or `steps` that each have one"))?;
        let question = Question { prompt: bounded(prompt)?, ..Question::default() };
        if !self.target.is_given() {
            return Ok(question);
        }
        // The person still has the live view, so the request stands without its picture.
        Ok(match picture_of(call, &self.target.query()?).await {
            Ok(picture) => Question { image: Some(picture), ..question },
            Err(error) => Question { image_error: Some(error.message), ..question },
        })
    }
}

async fn picture_of(call: &Call, query: &Query) -> Result<Image> {
    let task = call.task()?;
    if task.is_controlled() {
        return Err(Code::ActionFailed.error("a person is in control, and the page is not scrolled under them"));
    }
    let region = call.dom().await?.element_region(query, ACTION_TIMEOUT).await?;
    let encoding = Encoding { format: Format::Png, longest_side: Some(MAX_PICTURE_SIDE), ..Encoding::default() };
    let picture = call.page().await?.screenshot(Some(region), encoding).await?;
    let Delivered { size, path, url, .. } = task.files.deliver(&picture.bytes, None, false, "question.png").await?;
    let (image_path, image_url) = path.zip(url).unwrap_or_default();
    Ok(Image { image_path, image_url, image_size: size, image_base64: Some(picture.base64()) })
}

impl Ask {
    fn expiry(&self) -> Result<i64> {
        let (now, seconds) = (epoch_ms(), self.expires_in_seconds.or(self.timeout_seconds));
        let at = self.expires_at.unwrap_or(now + 1000 * seconds.unwrap_or(DEFAULT_LIFETIME_SECONDS));
        if at <= now || at > now + 1000 * MAX_LIFETIME_SECONDS {
            let message = format!("`expiresAt` must be within the next day, in ms since 1970; it is now {now}");
            return Err(Code::InvalidArgument.error(message));
        }
        Ok(at)
    }
}

#[derive(Default)]
struct RequestCount(AtomicU64);

async fn ask(call: Call, params: Ask) -> Result<RequestStatus> {
    let (task, expires_at, asked_steps) = (call.task()?, params.expiry()?, params.steps.unwrap_or_default());
    if params.ocr {
        return Err(Code::Unsupported.error("there is no OCR; the person reads the picture"));
    }
    if asked_steps.len() > MAX_STEPS {
        return Err(Code::LimitExceeded.error(format!("a request has at most {MAX_STEPS} steps")));
    }
    let question =
        params.asked.question(&call, (!asked_steps.is_empty()).then_some("Please answer each step.")).await?;
    let mut steps = Vec::new();
    for asked in asked_steps {
        steps.push(NumberedQuestion {
            step_id: format!("s{}", steps.len() + 1),
            question: asked.question(&call, None).await?,
        });
    }
    let number = call.service.shared::<RequestCount>().0.fetch_add(1, Ordering::Relaxed) + 1;
    let request = Request {
        request_id: format!("hr-{}-{}", number, fastrand::u32(100_000..1_000_000)),
        url: task.tabs_as_last_seen().into_iter().find(|tab| tab.current).map(|tab| tab.url).unwrap_or_default(),
        steps: Some(steps).filter(|steps| !steps.is_empty()),
        question,
        expires_at,
    };
    task.ask(request.clone())?;
    if let Some(tab) = task.current_tab().filter(|_| !task.browser.spec.headless) {
        tokio::spawn(async move { task.raise(&tab).await.map(drop) });
    }
    Ok(report(request, params.inline))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Submit {
    request_id: String,
    answer: Option<String>,
    /// The step that `answer` is for.
    step_id: Option<String>,
    /// Answers by step id.
    answers: Option<Map<String, Value>>,
}

async fn submit(call: Call, params: Submit) -> Result<RequestStatus> {
    let step = |id: String| id.trim().to_lowercase();
    let mut answers = BTreeMap::new();
    for (id, answer) in params.answers.unwrap_or_default() {
        let text = as_text(&answer).ok_or_else(|| invalid("each of `answers` must be text"))?;
        answers.insert(Some(step(id)), bounded(text)?);
    }
    if let Some(answer) = params.answer {
        answers.insert(params.step_id.map(step), bounded(answer)?);
    }
    if answers.is_empty() {
        return Err(invalid("give `answer`, or `answers` by step id"));
    }
    Ok(report(call.task()?.answer(params.request_id.trim(), answers)?, false))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Get {
    request_id: String,
    /// Wait this long for the whole answer. Running out of time is a success, with the status as it is then.
    #[schemars(range(min = 0, max = 900))]
    #[serde(default)]
    timeout_seconds: f64,
}

async fn get(call: Call, params: Get) -> Result<RequestStatus> {
    let (requests, id) = (call.task()?.feature::<Requests>(), params.request_id.trim());
    let _ = tokio::time::timeout(Duration::from_secs_f64(params.timeout_seconds), requests.ended(id)).await;
    Ok(report(requests.get(id)?, false))
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    id: TaskId,
    #[serde(flatten)]
    request: Request,
}

#[derive(Serialize, JsonSchema)]
struct Open {
    /// With their pictures, and without the answers given so far.
    requests: Vec<Listed>,
}

async fn list(call: Call, _: Nothing) -> Result<Open> {
    let tasks = if call.id.is_some() { vec![call.task()?] } else { call.service.tasks() };
    let mut requests = Vec::new();
    for task in tasks {
        for mut request in task.feature::<Requests>().open() {
            request.questions().for_each(|question| question.answer = None);
            requests.push(Listed { id: task.id.clone(), request });
        }
    }
    Ok(Open { requests })
}
