//! One scenario in one fresh task.

use std::time::Instant;

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::evidence::Witness;
use crate::frontends::{
    client::{Client, NO_REPLY, Reply},
    report::{Attempt, Case, Failure, StepRecord},
    scenario::{Mask, Step, Variables, shorten},
};

const INTERRUPTED: &str = "INTERRUPTED";

pub struct Runner<'a> {
    pub link: &'a Client,
    pub headed: bool,
    pub screenshots: bool,
    pub interrupted: &'a CancellationToken,
}

impl Runner<'_> {
    pub async fn attempt(&self, case: &Case<'_>, announce: impl Fn(&str)) -> Attempt {
        let task = format!("run-{:012x}", fastrand::u64(..1 << 48));
        let mask = Mask::new(&case.scenario.environment);
        let mut attempt = Attempt::default();
        let clock = Instant::now();
        let finished =
            self.interrupted.run_until_cancelled(self.perform(&task, case, &mask, &mut attempt, announce)).await;
        attempt.took = clock.elapsed();
        if let Err((step, reply)) =
            finished.unwrap_or_else(|| Err((None, Reply::failure(INTERRUPTED, "the run was interrupted"))))
        {
            let step = step.filter(|_| reply.code() != NO_REPLY);
            attempt.failure =
                Some(Failure { code: reply.code().to_owned(), message: shorten(&mask.apply(&reply.msg), 4000), step });
        }
        self.link.send(&task, "close", json!({"force": true})).await;
        attempt
    }

    /// Fails with the position of the step, if it got that far, and the reply.
    async fn perform(
        &self,
        task: &str,
        case: &Case<'_>,
        mask: &Mask,
        attempt: &mut Attempt,
        announce: impl Fn(&str),
    ) -> Result<(), (Option<usize>, Reply)> {
        let scenario = case.scenario;
        let mut start = scenario.start.clone();
        start.extend([("browser".into(), json!(case.browser)), ("isolated".into(), json!(true))]);
        if self.headed || !start.contains_key("headless") {
            start.insert("headless".into(), json!(!self.headed));
        }
        announce("starting");
        let started = self.link.send(task, "start", start.into()).await;
        if !started.ok {
            return Err((None, started));
        }
        let [kind, version, wire] =
            ["type", "version", "wire"].map(|key| started.data["browser"][key].as_str().unwrap_or_default());
        attempt.engine = format!("{kind} {version}, {wire}");

        let mut variables = scenario.environment.clone();
        let mut witness = Witness::new(self.link, task, mask);
        for (position, step) in scenario.steps.iter().enumerate() {
            announce(&format!("{}/{} {} {}", position + 1, scenario.steps.len(), step.method, step.caption.summary()));
            let params = step.params.fill(&variables);
            witness.typed_a_secret |= params.to_string().contains(r#""secret":"#);
            let clock = Instant::now();
            let reply = self.link.send(task, step.method, params).await;
            let mut record = StepRecord { took: clock.elapsed(), ..StepRecord::default() };
            if reply.ok && step.caption.withholds_text() {
                step.caption.reveal(&witness.last_recorded_params().await.unwrap_or_default());
            }
            let result = if reply.ok { save(step, &reply.data, &mut variables) } else { Err(reply) };
            if self.screenshots {
                witness.look(&mut record).await;
            }
            if self.screenshots || result.is_err() || position + 1 == scenario.steps.len() {
                record.console = witness.new_console_lines().await;
            }
            attempt.steps.push(record);
            result.map_err(|reply| (Some(position), reply))?;
        }
        Ok(())
    }
}

fn save(step: &Step, data: &Value, variables: &mut Variables) -> Result<(), Reply> {
    for (name, path) in &step.saves {
        let found = data.pointer(&format!("/{}", path.replace('~', "~0").replace('/', "~1").replace('.', "/")));
        let missing =
            || Reply::failure("ACTION_FAILED", format!("the reply has no `{path}` to save as {name}: {data}"));
        variables.insert(name.clone(), found.filter(|value| !value.is_null()).ok_or_else(missing)?.clone());
    }
    Ok(())
}
