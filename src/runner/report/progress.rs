//! ConsoleReporter on standard output: a line for each finished case, and on a terminal a live line for each running one.

use std::{
    collections::BTreeMap,
    env,
    io::{IsTerminal, Write, stdout},
};

use parking_lot::Mutex;

use super::{Case, Outcome, Verdict, duration};

/// More live lines than the terminal has rows could not be erased.
const LIVE_LINES: usize = 8;

pub struct ConsoleReporter {
    live: bool,
    colour: bool,
    total: usize,
    screen: Mutex<Screen>,
}

#[derive(Default)]
struct Screen {
    running: BTreeMap<usize, String>,
    finished: usize,
    drawn: usize,
}

impl ConsoleReporter {
    pub fn new(total: usize) -> Self {
        let set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
        let live = stdout().is_terminal() && !set("CI") && env::var_os("TERM").is_none_or(|term| term != "dumb");
        Self { live, colour: live && !set("NO_COLOR"), total, screen: Mutex::default() }
    }

    pub fn running(&self, number: usize, case: &Case, doing: &str) {
        if self.live {
            let mut screen = self.screen.lock();
            screen.running.insert(number, format!("running {} [{}] {doing}", case.scenario.name, case.browser));
            self.draw(&mut screen, "");
        }
    }

    pub fn finished(&self, number: usize, case: &Case) {
        let verdict = self.painted(case.verdict(), &format!("{:7}", case.verdict().word()));
        let name = printable(&case.scenario.name);
        let mut lines = format!("{verdict} {name} [{}] {}\n", case.browser, duration(case.took()));
        for (tries, attempt) in case.attempts.iter().enumerate() {
            let Some(failure) = &attempt.failure else { continue };
            let label = if case.attempts.len() > 1 { format!("try {}: ", tries + 1) } else { String::new() };
            let reason = format!("{label}{}", case.explain(failure));
            lines.extend(reason.lines().map(|line| format!("        {}\n", printable(line))));
        }
        let mut screen = self.screen.lock();
        screen.running.remove(&number);
        screen.finished += 1;
        self.draw(&mut screen, &lines);
    }

    pub fn summary(&self, outcome: &Outcome) {
        let counts =
            outcome.tally().map(|(verdict, count)| self.painted(verdict, &format!("{count} {}", verdict.word())));
        self.say(&format!("\n{} in {}", counts.collect::<Vec<_>>().join(", "), duration(outcome.took)));
    }

    pub fn say(&self, line: &str) {
        self.draw(&mut self.screen.lock(), &format!("{line}\n"));
    }

    fn painted(&self, verdict: Verdict, text: &str) -> String {
        let colour = match verdict {
            Verdict::Passed => 32,
            Verdict::Flaky => 33,
            Verdict::Failed | Verdict::Broken => 31,
        };
        if self.colour { format!("\x1b[{colour}m{text}\x1b[0m") } else { text.to_owned() }
    }

    /// Erases the live lines, adds lines that stay, and draws the live ones again with wrapping off.
    fn draw(&self, screen: &mut Screen, lasting: &str) {
        let mut text =
            if screen.drawn > 0 { format!("\x1b[{}F\x1b[J{lasting}", screen.drawn) } else { lasting.to_owned() };
        let mut live: Vec<_> = screen.running.values().take(LIVE_LINES).map(|line| printable(line)).collect();
        if !live.is_empty() {
            live.push(format!("{} of {} done", screen.finished, self.total));
            text += &format!("\x1b[?7l{}\n\x1b[?7h", live.join("\n"));
        }
        screen.drawn = live.len();
        // A closed pipe must not stop the run before its reports are written.
        let _ = stdout().write_all(text.as_bytes()).and_then(|()| stdout().flush());
    }
}

/// A page's text cannot steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
