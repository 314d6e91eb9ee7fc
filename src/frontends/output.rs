//! How a subcommand answers: its standard output and its exit status.

use std::io::{Write, stdout};

#[derive(Clone, Copy, Debug)]
pub enum Exit {
    Passed = 0,
    Failed = 1,
    CouldNotRun = 2,
}

/// Unlike `println!`, this survives a reader such as `head` that has gone.
pub fn print(line: &str) {
    let _ = writeln!(stdout(), "{line}");
}
