//! One scenario in one fresh task.

use std::time::Instant;

use serde_json::{Value, json};

use super::{
    Runner,
    evidence::EvidenceCollector,
    report::{Attempt, Case, Failure, StepRecord},
    scenario::{Step, Variables, redactor, shorten},
};
use crate::{client::NO_REPLY, protocol::Reply};

const INTERRUPTED: &str = "INTERRUPTED";

impl Runner<'_> {
    pub async fn attempt(&self, case: &Case<'_>, announce: impl Fn(&str)) -> Attempt {
        let task = format!("run-{:012x}", fastrand::u64(..1 << 48));
        let mut evidence = EvidenceCollector::new(self.client, &task, redactor(&case.scenario.environment));
        let mut attempt = Attempt::default();
        let clock = Instant::now();
        let finished = self
            .interrupted
            .run_until_cancelled(self.perform(&task, case, &mut evidence, &mut attempt, announce))
            .await;
        attempt.took = clock.elapsed();
        let interrupted = || failure(None, &Reply::failure(INTERRUPTED, "the run was interrupted"), &evidence);
        attempt.failure = finished.unwrap_or_else(|| Err(interrupted())).err();
        self.client.send(&task, "close", json!({"force": true})).await;
        attempt
    }

    async fn perform(
        &self,
        task: &str,
        case: &Case<'_>,
        evidence: &mut EvidenceCollector<'_>,
        attempt: &mut Attempt,
        announce: impl Fn(&str),
    ) -> Result<(), Failure> {
        let scenario = case.scenario;
        let mut start = scenario.start.clone();
        start.extend([("browser".into(), json!(case.browser)), ("isolated".into(), json!(true))]);
        if self.headed || !start.contains_key("headless") {
            start.insert("headless".into(), json!(!self.headed));
        }
        announce("starting");
        let started = self.client.send(task, "start", start.into()).await;
        if !started.ok {
            return Err(failure(None, &started, evidence));
        }
        let [kind, version, wire] =
            ["type", "version", "wire"].map(|key| started.data["browser"][key].as_str().unwrap_or_default());
        attempt.engine = format!("{kind} {version}, {wire}");

        let mut variables = scenario.environment.clone();
        for (position, step) in scenario.steps.iter().enumerate() {
            announce(&format!("{}/{} {} {}", position + 1, scenario.steps.len(), step.method, step.caption.summary()));
            let params = step.params.fill(&variables);
            evidence.typed_a_secret |= params.to_string().contains(r#""secret":"#);
            let clock = Instant::now();
            let mut reply = self.client.send(task, step.method, params).await;
            let mut record = StepRecord { took: clock.elapsed(), ..StepRecord::default() };
            let has_run = reply.ok || reply.data["actionSucceeded"] == true;
            if has_run && step.caption.withholds_text() {
                step.caption.reveal(&evidence.last_recorded_params().await.unwrap_or_default());
            }
            step.caption.follow_reply(&reply.data);
            // Text is withheld from a failed step on suspicion only, and its error may need it.
            if has_run || !step.caption.withholds_text() {
                step.caption.hidden_values().iter().for_each(|value| evidence.hide(value));
            }
            if reply.ok
                && let Err(cause) = save(step, &reply.data, &mut variables)
            {
                reply = Reply::failure("ACTION_FAILED", cause);
            }
            if self.screenshots {
                evidence.add_screenshot(&mut record).await;
            }
            if self.screenshots || !reply.ok || position + 1 == scenario.steps.len() {
                record.console = evidence.new_console_lines().await;
            }
            attempt.steps.push(record);
            if !reply.ok {
                return Err(failure(Some(position), &reply, evidence));
            }
        }
        Ok(())
    }
}

fn failure(step: Option<usize>, reply: &Reply, evidence: &EvidenceCollector) -> Failure {
    let (code, message) = (reply.error_code().to_owned(), shorten(&evidence.mask(reply.message()), 4000));
    Failure { step: step.filter(|_| code != NO_REPLY), code, message }
}

fn save(step: &Step, data: &Value, variables: &mut Variables) -> Result<(), String> {
    for (name, path) in &step.saves {
        let found = data.pointer(&format!("/{}", path.replace('~', "~0").replace('/', "~1").replace('.', "/")));
        // The values may be credentials.
        let fields: Vec<_> = data.as_object().into_iter().flat_map(|data| data.keys()).map(String::as_str).collect();
        let missing = || format!("the reply has no `{path}` to save as {name}; its fields are [{}]", fields.join(", "));
        variables.insert(name.clone(), found.filter(|value| !value.is_null()).ok_or_else(missing)?.clone());
    }
    Ok(())
}
