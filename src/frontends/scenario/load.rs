//! From files to scenarios, collecting every mistake on the way.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::{
    Caption, Scenario, Step,
    document::{Content, Node},
    files,
    mask::Mask,
    parameters::Scope,
    variables::Pattern,
};
use crate::{
    commands::{self, Command},
    config::{BrowserChoice, Size},
    frontends::schema::{Shape, params_of, unknown},
};

const VERSION: &str = "1";
const MAX_STEPS: usize = 10_000;
const KEYS: [&str; 5] = ["steps", "name", "description", "start", "version"];
const ASSERTIONS: [&str; 2] = ["expect", "precondition"];
const NOT_STEPS: [&str; 4] = ["start", "close", "shutdown", "commands"];

/// Reads every scenario, or lists all that is wrong with them.
pub fn load_all(paths: &[PathBuf]) -> Result<Vec<Scenario>, Vec<String>> {
    let (mut scenarios, mut mistakes) = (Vec::new(), Vec::new());
    for file in files::find(paths).map_err(|cause| vec![cause])? {
        match load(&file) {
            Ok(scenario) => scenarios.push(scenario),
            // A shared file's mistake is found once for each scenario that includes it.
            Err(found) => found.into_iter().for_each(|new| mistakes.extend((!mistakes.contains(&new)).then_some(new))),
        }
    }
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
        let mask = Mask::new(&environment);
        return Err(mistakes
            .iter()
            .map(|mistake| format!("{}: {}", mistake.place, mask.apply(&mistake.message)))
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
            self.scope.complain(node, "this must be text; put it in quotes");
        }
        node.text().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
    }

    fn start(&mut self, node: &Node) -> Map<String, Value> {
        let command = commands::find("start").expect("registered");
        let Some(Value::Object(start)) =
            self.params(command, node, &[]).map(|params| params.fill(&self.scope.environment))
        else {
            return Map::new();
        };
        if start.get("isolated") == Some(&Value::Bool(false)) || start.contains_key("profile") {
            self.scope
                .complain(node, "a scenario's task is always isolated; for a login, use `include` or `start.state`");
        }
        if let Some(Err(cause)) = start.get("browser").and_then(Value::as_str).map(str::parse::<BrowserChoice>) {
            self.scope.complain(node, cause);
        }
        if let Some(Err(cause)) = start.get("viewport").and_then(Value::as_str).map(str::parse::<Size>) {
            self.scope.complain(node, cause);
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
                        .complain(node, format!("this tabwire reads version {VERSION} of the scenario format"));
                }
                known if KEYS.contains(&known) => {}
                _ => self.scope.complain(node, unknown("key", key, KEYS)),
            }
        }
        match steps.map(|node| &node.content) {
            Some(Content::List(steps)) if !steps.is_empty() => steps.iter().for_each(|step| self.step(step)),
            None if self.scope.mistakes.len() > before => {}
            _ => self
                .scope
                .complain(steps.unwrap_or(document), "a scenario needs `steps`: a list of at least one command"),
        }
    }

    fn step(&mut self, node: &Node) {
        self.met += 1;
        if self.met > MAX_STEPS {
            if self.met == MAX_STEPS + 1 {
                self.scope.complain(node, format!("a scenario may have {MAX_STEPS} steps at most"));
            }
            return;
        }
        // `- reload` is `- reload:`.
        let nothing =
            Node { place: node.place.clone(), content: Content::Scalar { value: Value::Null, spelling: None } };
        let mut entries = node
            .text()
            .map_or_else(|| node.entries().unwrap_or_default().to_vec(), |method| vec![(method.to_owned(), nothing)]);
        entries.iter_mut().for_each(|(key, _)| key.make_ascii_lowercase());
        if let Some((_, file)) = entries.iter().find(|(key, _)| key == "include") {
            return match file.text().filter(|_| entries.len() == 1) {
                Some(path) => self.include(file, path),
                None => self.scope.complain(file, "write `- include: FILE` as a step by itself"),
            };
        }
        let (assertions, rest): (Vec<_>, Vec<_>) =
            entries.iter().cloned().partition(|(key, _)| ASSERTIONS.contains(&key.as_str()));
        let (saves, rest): (Vec<_>, Vec<_>) = rest.into_iter().partition(|(key, _)| key == "save_as");
        let found = self
            .command(node, &rest)
            .and_then(|(command, params)| Some((command, self.params(command, params, &assertions)?)));
        let method = found.as_ref().map(|(command, _)| command.name);
        let saves = saves.first().map(|(_, node)| self.saves(method, node)).unwrap_or_default();
        self.scope.saved.extend(saves.iter().map(|(name, _)| name.clone()));
        if let Some((command, params)) = found {
            let written = entries.iter().map(|(key, node)| (key.trim(), node.to_value())).collect();
            let (place, method) = (node.place.clone(), command.name);
            self.steps.push(Step { place, method, params, saves, caption: Caption::new(method, written) });
        }
    }

    /// The one command among a step's keys.
    fn command<'a>(&mut self, step: &Node, entries: &'a [(String, Node)]) -> Option<(&'static Command, &'a Node)> {
        let found = entries.iter().find_map(|(key, node)| Some((key, commands::find(key).ok()?, node)));
        if entries.is_empty() {
            self.scope.complain(
                step,
                "a step needs a command, such as `- navigate: {url: ...}`; `expect` goes beside one, with no dash",
            );
        }
        let mut strays = entries.iter().filter(|(key, _)| found.is_none_or(|(method, ..)| method != key));
        let Some((_, command, params)) = found else {
            let (key, node) = strays.next()?;
            let methods = commands::all().map(|command| command.name).filter(|name| !NOT_STEPS.contains(name));
            self.scope.complain(node, unknown("command", key, methods.chain(["include"])));
            return None;
        };
        for (key, node) in strays {
            let message = match key {
                _ if commands::find(key).is_ok() => format!("a step has one command; start `{key}` with a dash"),
                _ if Shape::new(&params_of(command)).property(key).is_some() => {
                    format!("indent `{key}` beneath `{}`", command.name)
                }
                _ => unknown("key", key, ASSERTIONS.into_iter().chain(["save_as"])),
            };
            self.scope.complain(node, message);
        }
        if NOT_STEPS.contains(&command.name) {
            let message = format!(
                "`{}` cannot be a step: the run starts and closes the task, and steps do not nest",
                command.name
            );
            self.scope.complain(params, message);
            return None;
        }
        Some((command, params))
    }

    fn params(&mut self, command: &'static Command, node: &Node, assertions: &[(String, Node)]) -> Option<Pattern> {
        let schema = params_of(command);
        let shape = Shape::new(&schema);
        let Some(entries) = node.entries() else {
            let first = shape.required().into_iter().chain(shape.names()).next().unwrap_or("name");
            self.scope
                .complain(node, format!("`{0}` takes named parameters, as in `{0}: {{{first}: ...}}`", command.name));
            return None;
        };
        let before = self.scope.mistakes.len();
        for (key, assertion) in assertions {
            if entries.iter().any(|(inner, _)| inner == key) {
                self.scope.complain(assertion, format!("this step has `{key}` twice"));
            } else if assertion.is_null() {
                self.scope.complain(assertion, format!("`{key}` is empty; indent its assertion beneath it"));
            }
        }
        let params = self.scope.mapping(command.name, &[entries, assertions].concat(), shape);
        if self.scope.mistakes.len() > before {
            return Some(params);
        }
        // Values that a step saves are not known yet, so their steps are judged in full only when they run.
        if params.uses(&|name| self.scope.saved.contains(name)) {
            for missing in shape.required().into_iter().filter(|name| entries.iter().all(|(key, _)| key != name)) {
                self.scope.complain(node, format!("{} needs `{missing}`", command.name));
            }
        } else if let Err(cause) = command.prepare(params.fill(&self.scope.environment)) {
            let about = entries.iter().chain(assertions).find(|(key, _)| cause.message.contains(&format!("`{key}")));
            self.scope.complain(about.map_or(node, |(_, node)| node), cause.message);
        }
        Some(params)
    }

    fn saves(&mut self, method: Option<&str>, node: &Node) -> Vec<(String, String)> {
        let wanted: Vec<_> = match (node.text(), node.entries()) {
            (Some(name), _) => vec![(name, method.and_then(only_result))],
            (_, Some(entries)) if !entries.is_empty() => {
                entries.iter().map(|(name, field)| (name.as_str(), field.text())).collect()
            }
            _ => vec![("NAME", None)],
        };
        let reply = method.and_then(|method| commands::find(method).ok()).map(Command::reply_schema);
        let fields = reply.map(|reply| Shape::new(reply).names()).unwrap_or_default();
        for (name, field) in &wanted {
            if name.starts_with(|first: char| first.is_ascii_digit())
                || !name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
            {
                self.scope.complain(node, format!("`{name}` cannot be a variable's name; use letters, digits and _"));
            }
            match field.and_then(|path| path.split('.').next()) {
                None if method.is_some() => {
                    self.scope.complain(node, format!("name the reply's field: `save_as: {{{name}: FIELD}}`"))
                }
                Some(first) if !fields.is_empty() && !fields.contains(&first) => {
                    self.scope.complain(node, unknown("reply field", first, fields.iter().copied()));
                }
                _ => {}
            }
        }
        wanted.into_iter().map(|(name, field)| (name.to_owned(), field.unwrap_or_default().to_owned())).collect()
    }

    fn include(&mut self, node: &Node, path: &str) {
        let file = node.place.file.parent().unwrap_or(Path::new("")).join(path.trim());
        let (identity, text) = match file.canonicalize().and_then(|identity| Ok((identity, files::read(&file)?))) {
            Ok(found) => found,
            Err(cause) => return self.scope.complain(node, format!("cannot include {}: {cause}", file.display())),
        };
        if self.including.contains(&identity) {
            return self.scope.complain(node, format!("{} would include itself", file.display()));
        }
        self.including.push(identity);
        match Node::parse(&file, &text) {
            Ok(document) => self.document(&document),
            Err(mistake) => self.scope.mistakes.push(mistake),
        }
        self.including.pop();
    }
}

/// The field that `save_as: NAME` keeps. Stored scenarios depend on it, so it does not follow the reply's schema.
fn only_result(method: &str) -> Option<&'static str> {
    Some(match method {
        "execute_js" => "result",
        "get_title" => "title",
        "get_url" => "url",
        "get_element_text" => "text",
        "get_element_html" => "html",
        "get_element_count" => "count",
        "get_element_value" | "get_element_attribute" => "value",
        "is_visible" => "visible",
        "is_enabled" => "enabled",
        "is_checked" => "checked",
        _ => return None,
    })
}
