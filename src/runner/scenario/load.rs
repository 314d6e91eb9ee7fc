//! From files to scenarios, collecting every mistake on the way.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use serde_json::{Map, Value};

use super::{
    Caption, Scenario, Step,
    document::{Content, Node},
    files,
    parameters::Scope,
    variables::{Pattern, redactor},
};
use crate::{
    commands::{ASSERTIONS, REGISTRY},
    config::{BrowserChoice, Size},
    protocol::{Command, Tag, schema::Shape},
    suggest::unknown,
};

const VERSION: &str = "1";
const MAX_STEPS: usize = 10_000;
const KEYS: [&str; 5] = ["steps", "name", "description", "start", "version"];

/// Reads every scenario, or lists all that is wrong with them.
pub fn load_all(paths: &[PathBuf]) -> Result<Vec<Scenario>, Vec<String>> {
    let (mut scenarios, mut mistakes) = (Vec::new(), Vec::new());
    for file in files::find(paths).map_err(|cause| vec![cause])? {
        match load(&file) {
            Ok(scenario) => scenarios.push(scenario),
            Err(found) => mistakes.extend(found),
        }
    }
    // A shared file's mistake is found once for each scenario that includes it.
    let mut seen = HashSet::new();
    mistakes.retain(|mistake| seen.insert(mistake.clone()));
    if mistakes.is_empty() { Ok(scenarios) } else { Err(mistakes) }
}

fn load(file: &Path) -> Result<Scenario, Vec<String>> {
    let text = files::read(file).map_err(|cause| vec![format!("{}: {cause}", file.display())])?;
    let document = Node::parse(file, &text).map_err(|mistake| vec![mistake.to_string()])?;
    let mut loader = Loader { including: file.canonicalize().into_iter().collect(), ..Loader::default() };
    let key =
        |wanted| document.entries()?.iter().find_map(|(key, node)| key.eq_ignore_ascii_case(wanted).then_some(node));
    let [name, description] = ["name", "description"].map(|wanted| loader.label(key(wanted)?));
    let start = key("start").map(|node| loader.start(node)).unwrap_or_default();
    loader.document(&document);
    let Loader { scope: Scope { environment, mistakes, .. }, steps, .. } = loader;
    if !mistakes.is_empty() {
        let redactor = redactor(&environment);
        return Err(mistakes
            .iter()
            .map(|mistake| format!("{}: {}", mistake.location, redactor.mask(&mistake.message)))
            .collect());
    }
    let name = name.unwrap_or_else(|| file.file_stem().unwrap_or_default().to_string_lossy().into_owned());
    Ok(Scenario { name, description, file: file.to_owned(), start, steps, environment })
}

#[derive(Default)]
struct Loader {
    scope: Scope,
    steps: Vec<Step>,
    /// Steps and includes met so far.
    met: usize,
    /// The files being read, outermost first.
    including: Vec<PathBuf>,
}

impl Loader {
    fn label(&mut self, node: &Node) -> Option<String> {
        if node.text().is_none() && !node.is_null() {
            self.scope.report_mistake(node, "this must be text; put it in quotes");
        }
        node.text().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
    }

    fn start(&mut self, node: &Node) -> Map<String, Value> {
        let command = REGISTRY.find("start").expect("registered");
        let Some(Value::Object(start)) =
            self.params(command, node, &[]).map(|params| params.fill(&self.scope.environment))
        else {
            return Map::new();
        };
        if start.get("isolated") == Some(&Value::Bool(false)) || start.contains_key("profile") {
            self.scope.report_mistake(
                node,
                "a scenario's task is always isolated; for a login, use `include` or `start.state`",
            );
        }
        if let Some(Err(cause)) = start.get("browser").and_then(Value::as_str).map(str::parse::<BrowserChoice>) {
            self.scope.report_mistake(node, cause);
        }
        if let Some(Err(cause)) = start.get("viewport").and_then(Value::as_str).map(str::parse::<Size>) {
            self.scope.report_mistake(node, cause);
        }
        start
    }

    fn document(&mut self, document: &Node) {
        let mut steps = matches!(document.content, Content::List(_)).then_some(document);
        let before = self.scope.mistakes.len();
        for (key, node) in document.entries().unwrap_or_default() {
            match key.to_lowercase().as_str() {
                "steps" => steps = Some(node),
                "version" if node.text().map(|text| text.trim_end_matches(".0")) != Some(VERSION) => {
                    return self
                        .scope
                        .report_mistake(node, format!("this tabwire reads version {VERSION} of the scenario format"));
                }
                known if KEYS.contains(&known) => {}
                _ => self.scope.report_mistake(node, unknown("key", key, KEYS)),
            }
        }
        match steps.map(|node| &node.content) {
            Some(Content::List(steps)) if !steps.is_empty() => steps.iter().for_each(|step| self.step(step)),
            None if self.scope.mistakes.len() > before => {}
            _ => self
                .scope
                .report_mistake(steps.unwrap_or(document), "a scenario needs `steps`: a list of at least one command"),
        }
    }

    fn step(&mut self, node: &Node) {
        self.met += 1;
        if self.met > MAX_STEPS {
            if self.met == MAX_STEPS + 1 {
                self.scope.report_mistake(node, format!("a scenario may have {MAX_STEPS} steps at most"));
            }
            return;
        }
        // `- reload` is `- reload:`.
        let nothing =
            Node { location: node.location.clone(), content: Content::Scalar { value: Value::Null, spelling: None } };
        let mut entries = node
            .text()
            .map_or_else(|| node.entries().unwrap_or_default().to_vec(), |method| vec![(method.to_owned(), nothing)]);
        entries.iter_mut().for_each(|(key, _)| key.make_ascii_lowercase());
        if let Some((_, file)) = entries.iter().find(|(key, _)| key == "include") {
            return match file.text().filter(|_| entries.len() == 1) {
                Some(path) => self.include(file, path),
                None => self.scope.report_mistake(file, "write `- include: FILE` as a step by itself"),
            };
        }
        let (assertions, rest): (Vec<_>, Vec<_>) =
            entries.iter().cloned().partition(|(key, _)| ASSERTIONS.contains(&key.as_str()));
        let (saves, rest): (Vec<_>, Vec<_>) = rest.into_iter().partition(|(key, _)| key == "save_as");
        let found = self
            .command(node, &rest)
            .and_then(|(command, params)| Some((command, self.params(command, params, &assertions)?)));
        let command = found.as_ref().map(|(command, _)| *command);
        let saves = saves.first().map(|(_, node)| self.saves(command, node)).unwrap_or_default();
        self.scope.saved.extend(saves.iter().map(|(name, _)| name.clone()));
        if let Some((command, params)) = found {
            let written = entries.iter().map(|(key, node)| (key.trim(), node.to_value())).collect();
            let (location, method) = (node.location.clone(), command.name);
            self.steps.push(Step { location, method, params, saves, caption: Caption::new(command, written) });
        }
    }

    /// The one command among a step's keys.
    fn command<'a>(&mut self, step: &Node, entries: &'a [(String, Node)]) -> Option<(&'static Command, &'a Node)> {
        let found = entries.iter().find_map(|(key, node)| Some((key, REGISTRY.find(key).ok()?, node)));
        if entries.is_empty() {
            self.scope.report_mistake(
                step,
                "a step needs a command, such as `- navigate: {url: ...}`; `expect` goes beside one, with no dash",
            );
        }
        let mut strays = entries.iter().filter(|(key, _)| found.is_none_or(|(method, ..)| method != key));
        let Some((_, command, params)) = found else {
            let (key, node) = strays.next()?;
            let methods = REGISTRY.commands().filter(|command| can_be_step(command)).map(|command| command.name);
            self.scope.report_mistake(node, unknown("command", key, methods.chain(["include"])));
            return None;
        };
        for (key, node) in strays {
            let message = match key {
                _ if REGISTRY.find(key).is_ok() => format!("a step has one command; start `{key}` with a dash"),
                _ if Shape(&REGISTRY.params_of(command)).property(key).is_some() => {
                    format!("indent `{key}` beneath `{}`", command.name)
                }
                _ => unknown("key", key, ASSERTIONS.into_iter().chain(["save_as"])),
            };
            self.scope.report_mistake(node, message);
        }
        if !can_be_step(command) {
            let message = format!(
                "`{}` cannot be a step: the run starts and closes the task, and steps do not nest",
                command.name
            );
            self.scope.report_mistake(params, message);
            return None;
        }
        Some((command, params))
    }

    fn params(&mut self, command: &'static Command, node: &Node, assertions: &[(String, Node)]) -> Option<Pattern> {
        let schema = REGISTRY.params_of(command);
        let shape = Shape(&schema);
        let Some(entries) = node.entries() else {
            let first = shape.required().into_iter().chain(shape.names()).next().unwrap_or("name");
            self.scope.report_mistake(
                node,
                format!("`{0}` takes named parameters, as in `{0}: {{{first}: ...}}`", command.name),
            );
            return None;
        };
        let before = self.scope.mistakes.len();
        for (key, assertion) in assertions {
            if entries.iter().any(|(inner, _)| inner == key) {
                self.scope.report_mistake(assertion, format!("this step has `{key}` twice"));
            } else if assertion.is_null() {
                self.scope.report_mistake(assertion, format!("`{key}` is empty; indent its assertion beneath it"));
            }
        }
        let params = self.scope.mapping(command.name, &[entries, assertions].concat(), shape, command.script_param);
        if self.scope.mistakes.len() > before {
            return Some(params);
        }
        // Values that a step saves are not known yet, so their steps are judged in full only when they run.
        if params.uses(&|name| self.scope.saved.contains(name)) {
            for missing in shape.required().into_iter().filter(|name| entries.iter().all(|(key, _)| key != name)) {
                self.scope.report_mistake(node, format!("{} needs `{missing}`", command.name));
            }
        } else if let Err(cause) = REGISTRY.prepare(command, params.fill(&self.scope.environment)) {
            let about = entries.iter().chain(assertions).find(|(key, _)| cause.message.contains(&format!("`{key}")));
            self.scope.report_mistake(about.map_or(node, |(_, node)| node), cause.message);
        }
        Some(params)
    }

    fn saves(&mut self, command: Option<&Command>, node: &Node) -> Vec<(String, String)> {
        let wanted: Vec<_> = match (node.text(), node.entries()) {
            (Some(name), _) => vec![(name, command.and_then(|command| command.result_field))],
            (_, Some(entries)) if !entries.is_empty() => {
                entries.iter().map(|(name, field)| (name.as_str(), field.text())).collect()
            }
            _ => vec![("NAME", None)],
        };

        let fields = command.map(|command| Shape(command.reply_schema()).names()).unwrap_or_default();
        for (name, field) in &wanted {
            if name.starts_with(|first: char| first.is_ascii_digit())
                || !name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
            {
                self.scope
                    .report_mistake(node, format!("`{name}` cannot be a variable's name; use letters, digits and _"));
            }
            match field.and_then(|path| path.split('.').next()) {
                None if command.is_some() => {
                    self.scope.report_mistake(node, format!("name the reply's field: `save_as: {{{name}: FIELD}}`"))
                }
                Some(first) if !fields.is_empty() && !fields.contains(&first) => {
                    self.scope.report_mistake(node, unknown("reply field", first, fields.iter().copied()));
                }
                _ => {}
            }
        }
        wanted.into_iter().map(|(name, field)| (name.to_owned(), field.unwrap_or_default().to_owned())).collect()
    }

    fn include(&mut self, node: &Node, path: &str) {
        let file = node.location.file.parent().unwrap_or(Path::new("")).join(path.trim());
        let (identity, text) = match file.canonicalize().and_then(|identity| Ok((identity, files::read(&file)?))) {
            Ok(found) => found,
            Err(cause) => {
                return self.scope.report_mistake(node, format!("cannot include {}: {cause}", file.display()));
            }
        };
        if self.including.contains(&identity) {
            return self.scope.report_mistake(node, format!("{} would include itself", file.display()));
        }
        self.including.push(identity);
        match Node::parse(&file, &text) {
            Ok(document) => self.document(&document),
            Err(mistake) => self.scope.mistakes.push(mistake),
        }
        self.including.pop();
    }
}

/// The run starts and closes the task, and steps do not nest.
fn can_be_step(command: &Command) -> bool {
    ![Tag::StartsTask, Tag::EndsTask, Tag::RunsSteps].into_iter().any(|tag| command.is(tag))
}
