//! `export_scenario`: a task's history as a scenario file that replays in any browser.

mod steps;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};
use steps::Recorder;

use crate::{
    error::{Code, Context, Result},
    protocol::{Call, Command, Group, Tag},
};

pub fn group() -> Group {
    let summary = "Writes what the task has done as a scenario that `tabwire run` replays on any browser.";
    let command = Command::new("export_scenario", summary, export)
        .default_tool("export_scenario", &["name"])
        .tag(Tag::ExportsText)
        .example(json!({"name": "checkout"}));
    Group { name: "Recording", commands: vec![command] }
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum FileFormat {
    #[default]
    Yaml,
    Json,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Export {
    /// The scenario's name.
    name: Option<String>,
    /// YAML by default.
    format: FileFormat,
}

#[derive(Serialize, JsonSchema)]
struct Exported {
    /// The file's content.
    text: String,
    /// A name for the file.
    filename: String,
    /// How many steps it has.
    steps: usize,
    /// The environment variables that a run needs, one for each password and secret.
    variables: Vec<String>,
    /// What may keep it from replaying.
    warnings: Vec<String>,
}

async fn export(call: Call, Export { name, format }: Export) -> Result<Exported> {
    let task = call.task()?;
    let mut recorder = Recorder::new(&call);
    {
        let history = task.history.lock();
        let forgotten = history.count() - history.since(0).count() as u64;
        if forgotten > 0 {
            recorder
                .warnings
                .push(format!("the task's first {forgotten} commands are no longer in its history (--max-history)"));
        }
        history.since(0).try_for_each(|entry| recorder.add(entry))?;
    }
    let Recorder { mut start, steps, variables, warnings, .. } = recorder;
    if steps.is_empty() {
        return Err(Code::ActionFailed.error("the task has done nothing yet that a scenario could replay"));
    }
    // The run may have another default, and coordinates and layout depend on it.
    start.entry("viewport").or_insert(task.config.browsers.viewport.to_string().into());
    let name = name.filter(|name| !name.trim().is_empty()).unwrap_or_else(|| format!("task {}", task.id));
    let stem: String =
        name.trim().chars().take(80).map(|letter| if letter.is_alphanumeric() { letter } else { '-' }).collect();
    let count = steps.len();
    let scenario =
        Map::from_iter([("name".into(), name.into()), ("start".into(), start.into()), ("steps".into(), steps.into())]);
    let (text, ending) = match format {
        FileFormat::Json => (format!("{:#}\n", json!(scenario)), "json"),
        FileFormat::Yaml => {
            let notes = warnings.iter().map(|warning| format!("# Warning: {warning}\n")).collect::<String>();
            (notes + &serde_saphyr::to_string(&scenario).context(Code::ActionFailed, "writing YAML")?, "yaml")
        }
    };
    let variables = variables.into_iter().map(|(name, _)| name).collect();
    Ok(Exported { text, filename: format!("{stem}.{ending}"), steps: count, variables, warnings })
}
