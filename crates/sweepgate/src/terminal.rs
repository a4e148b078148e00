//! Standard output carries a command's result; everything else goes to standard error.

use std::io::{ErrorKind, Write};

use serde::Serialize;
use sweepgate_report::document::{self, Document, Tone};
use sweepgate_report::format::harmless;
use sweepgate_spec::Diagnostics;

use crate::context::Context;
use crate::exit::{Exit, Message, Problem};

/// Prints a command's result: as JSON under `--json`, and otherwise as its document.
pub(crate) fn show(
    context: &Context,
    result: &impl Serialize,
    document: impl FnOnce() -> Document,
) -> Result<(), Problem> {
    show_text(context, result, || document::terminal(&document()))
}

/// Like [`show`], for a result that is one line or a script, and must not be wrapped.
pub(crate) fn show_text(
    context: &Context,
    result: &impl Serialize,
    text: impl FnOnce() -> String,
) -> Result<(), Problem> {
    match context.json {
        true => print_bytes(&sweepgate_report::json(result)),
        false => print(&text()),
    }
}

/// Prints text that may hold styles.
pub(crate) fn print(text: &str) -> Result<(), Problem> {
    printed(anstream::stdout().lock().write_all(text.as_bytes()))
}

/// Prints bytes as they are.
pub(crate) fn print_bytes(bytes: &[u8]) -> Result<(), Problem> {
    let mut out = std::io::stdout().lock();
    printed(out.write_all(bytes).and_then(|()| out.flush()))
}

pub(crate) fn note(text: &str) {
    say("note", Tone::Strong, text);
}

pub(crate) fn warn(text: &str) {
    say("warning", Tone::Unsure, text);
}

/// A last, quiet line that says where a command's files are.
pub(crate) fn footer(text: &str) {
    to_stderr(&format!("\n{}", toned(text, Tone::Quiet)));
}

pub(crate) fn toned(text: &str, tone: Tone) -> String {
    format!("{0}{1}{0:#}", tone.ansi(), harmless(text))
}

pub(crate) fn diagnose(diagnostics: &Diagnostics) {
    if !diagnostics.items.is_empty() {
        to_stderr(&format!("{}\n", diagnostics.render(true)));
    }
}

pub(crate) fn report(problem: &Problem) {
    match &problem.message {
        Message::Text(text) if problem.exit == Exit::Interrupted => note(text),
        Message::Text(text) => say("error", Tone::Bad, text),
        Message::Spec(diagnostics) => diagnose(diagnostics),
    }
}

/// Writes a line that may hold styles. A failure is ignored, as there is nowhere to report it.
pub(crate) fn to_stderr(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
}

fn say(label: &str, tone: Tone, text: &str) {
    let style = tone.ansi().bold();
    let lines: Vec<String> = text.lines().map(harmless).collect();
    to_stderr(&format!("{style}{label}{style:#}: {}", lines.join("\n")));
}

/// A reader that leaves early, such as `head`, does not change the exit code.
fn printed(result: std::io::Result<()>) -> Result<(), Problem> {
    match result {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Problem::incomplete(format!("cannot print the result: {error}")))
        }
        _ => Ok(()),
    }
}
