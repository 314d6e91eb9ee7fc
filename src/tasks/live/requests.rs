//! A task's questions for a person, and their answers.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc, time::Duration};

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use tokio::sync::watch;

use crate::{
    error::{Code, Effect, Error, Result},
    tasks::{Feature, Task, epoch_ms, events::EventKind},
};

const MAX_KEPT: usize = 100;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Pending,
    Partial,
    Answered,
    Expired,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Image {
    /// A PNG of the element in question, in the task's folder.
    pub image_path: PathBuf,
    pub image_url: String,
    pub image_size: usize,
    pub image_base64: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    pub prompt: String,
    pub status: Status,
    pub answer: Option<String>,
    pub answered_at: Option<i64>,
    #[serde(flatten)]
    pub image: Option<Image>,
    /// Why there is no picture.
    pub image_error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NumberedQuestion {
    pub step_id: String,
    #[serde(flatten)]
    pub question: Question,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub request_id: String,
    #[serde(flatten)]
    pub question: Question,
    /// In ms since 1970.
    pub expires_at: i64,
    /// The page that the task was on.
    pub url: String,
    pub steps: Option<Vec<NumberedQuestion>>,
}

fn refusal(message: String) -> Error {
    Code::InvalidArgument.error(message)
}

impl Question {
    fn set_answer(&mut self, answer: String, now: i64) {
        (self.status, self.answer, self.answered_at) = (Status::Answered, Some(answer), Some(now));
    }
}

impl Request {
    pub fn is_open(&self) -> bool {
        matches!(self.question.status, Status::Pending | Status::Partial)
    }

    pub fn questions(&mut self) -> impl Iterator<Item = &mut Question> {
        std::iter::once(&mut self.question).chain(self.steps.iter_mut().flatten().map(|step| &mut step.question))
    }

    fn expire(&mut self) {
        if self.is_open() {
            self.question.status = Status::Expired;
        }
    }

    /// Takes all of the answers or none. The key `None` stands for the request itself.
    fn answer(&mut self, mut answers: BTreeMap<Option<String>, String>, now: i64) -> Result<()> {
        if !self.is_open() {
            let state = if self.question.status == Status::Expired { "has expired" } else { "is already answered" };
            return Err(Code::ActionFailed
                .error(format!("request {} {state}", self.request_id))
                .with_effect(Effect::NotRun));
        }
        let Some(steps) = &mut self.steps else {
            let answer = answers.remove(&None).filter(|_| answers.is_empty());
            self.question.set_answer(
                answer.ok_or_else(|| refusal("this request has no steps; give `answer` alone".into()))?,
                now,
            );
            return Ok(());
        };
        let is_pending = |step: &NumberedQuestion| step.question.answer.is_none();
        let pending: Vec<_> = steps.iter().filter(|step| is_pending(step)).map(|step| step.step_id.as_str()).collect();
        if answers.is_empty() || !answers.keys().all(|id| id.as_deref().is_some_and(|id| pending.contains(&id))) {
            let pending = pending.join(", ");
            return Err(refusal(format!(
                "give `stepId` with `answer`, or `answers`, for steps that are pending: {pending}"
            )));
        }
        for step in steps.iter_mut() {
            if let Some(answer) = answers.remove(&Some(step.step_id.clone())) {
                step.question.set_answer(answer, now);
            }
        }
        self.question.status = if steps.iter().any(is_pending) { Status::Partial } else { Status::Answered };
        Ok(())
    }
}

/// Oldest first; `None` once the task has closed.
pub struct Requests(watch::Sender<Option<Vec<Request>>>);

impl Default for Requests {
    fn default() -> Self {
        Self(watch::Sender::new(Some(Vec::new())))
    }
}

#[async_trait]
impl Feature for Requests {
    async fn release(&self, _: &Arc<Task>) {
        self.0.send_replace(None);
    }
}

impl Requests {
    pub fn open(&self) -> Vec<Request> {
        self.0.borrow().iter().flatten().filter(|request| request.is_open()).cloned().collect()
    }

    pub fn get(&self, id: &str) -> Result<Request> {
        self.edit(|requests| find(requests, id).cloned())
    }

    /// Waits until the request is answered or expires, or the task closes.
    pub async fn ended(&self, id: &str) {
        let is_awaited = |request: &Request| request.request_id == id && request.is_open();
        let _ = self.0.subscribe().wait_for(|requests| !requests.iter().flatten().any(is_awaited)).await;
    }

    fn edit<T>(&self, change: impl FnOnce(&mut Vec<Request>) -> Result<T>) -> Result<T> {
        let mut outcome = Err(Code::TaskNotFound.error("the task was closed, and its requests with it"));
        self.0.send_modify(|requests| {
            if let Some(requests) = requests {
                outcome = change(requests);
            }
        });
        outcome
    }
}

fn find<'a>(requests: &'a mut [Request], id: &str) -> Result<&'a mut Request> {
    let missing = || refusal(format!("this task has no request {id:.80}; `list_human_inputs` gives the open ones"));
    requests.iter_mut().find(|request| request.request_id == id).ok_or_else(missing)
}

impl Task {
    pub fn ask(self: &Arc<Self>, request: Request) -> Result<()> {
        let requests = self.feature::<Requests>();
        requests.edit(|requests| {
            if requests.len() >= MAX_KEPT {
                let full = || Code::LimitExceeded.error(format!("a task has at most {MAX_KEPT} open requests"));
                requests.remove(requests.iter().position(|request| !request.is_open()).ok_or_else(full)?);
            }
            requests.push(request.clone());
            Ok(())
        })?;
        self.announce(&request);
        let (task, id) = (self.clone(), request.request_id);
        let lifetime = Duration::from_millis((request.expires_at - epoch_ms()).max(0) as u64);
        tokio::spawn(async move {
            if tokio::time::timeout(lifetime, requests.ended(&id)).await.is_err() {
                let _ = task.change_request(&id, |request| {
                    request.expire();
                    Ok(())
                });
            }
        });
        Ok(())
    }

    pub fn answer(&self, id: &str, answers: BTreeMap<Option<String>, String>) -> Result<Request> {
        self.change_request(id, |request| request.answer(answers, epoch_ms()))
    }

    fn change_request(&self, id: &str, change: impl FnOnce(&mut Request) -> Result<()>) -> Result<Request> {
        self.touch();
        self.feature::<Requests>().edit(|requests| {
            let request = find(requests, id)?;
            change(request)?;
            self.announce(request);
            Ok(request.clone())
        })
    }

    /// The answers stay out of events, which every subscriber hears.
    fn announce(&self, Request { request_id, question, .. }: &Request) {
        self.emit(
            EventKind::HumanInput,
            json!({"requestId": request_id, "status": question.status, "prompt": question.prompt}),
        );
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        /// A move is a set of answers, or without one the expiry.
        #[test]
        fn an_answer_is_final_and_a_refusal_changes_nothing(
            count in 0..4usize,
            moves in prop::collection::vec(
                prop::option::weighted(0.9, prop::collection::btree_map(prop::option::weighted(0.8, "s[1-4]"), "[ab]?", 0..3)),
                0..8,
            ),
        ) {
            let steps = (1..=count).map(|number| NumberedQuestion { step_id: format!("s{number}"), question: Question::default() });
            let mut request = Request { steps: (count > 0).then(|| steps.collect()), ..Request::default() };
            for answers in moves {
                let mut before = request.clone();
                let refused = match answers {
                    Some(answers) => request.answer(answers, 1).is_err(),
                    None => { request.expire(); !before.is_open() }
                };
                prop_assert_eq!(refused, request == before);
                prop_assert!(before.is_open() || refused);
                for (old, new) in before.questions().zip(request.questions()) {
                    prop_assert!(old.answer.is_none() || old.answer == new.answer);
                }
                let answered = request.questions().filter(|question| question.answer.is_some()).count();
                prop_assert_eq!(request.question.status == Status::Answered, answered == count.max(1));
            }
        }
    }
}
