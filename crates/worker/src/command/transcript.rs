//! The bounded ends of what a process printed, and the line in them that tells what went wrong.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use sweepgate_core::text::count;
use sweepgate_ingest::output::clean;

use super::process::Pipe;

const HEAD_BYTES: usize = 4 << 10;
const TAIL_BYTES: usize = 8 << 10;
const LONGEST_ERROR_LINE: usize = 240;

#[derive(Default)]
pub struct Transcript([HeadAndTail; 2]);

#[derive(Default)]
struct HeadAndTail {
    head: Vec<u8>,
    tail: Vec<u8>,
    length: usize,
}

impl Transcript {
    pub fn record(&mut self, pipe: Pipe, bytes: &[u8]) {
        let ends = &mut self.0[pipe as usize];
        ends.length += bytes.len();
        let (head, rest) = bytes.split_at(bytes.len().min(HEAD_BYTES - ends.head.len()));
        ends.head.extend_from_slice(head);
        let rest = &rest[rest.len().saturating_sub(TAIL_BYTES)..];
        ends.tail.drain(..(ends.tail.len() + rest.len()).saturating_sub(TAIL_BYTES));
        ends.tail.extend_from_slice(rest);
    }

    /// What came on `pipe`, safe to show on a terminal.
    pub fn text(&self, pipe: Pipe) -> String {
        let HeadAndTail { head, tail, length } = &self.0[pipe as usize];
        let text = match length - head.len() - tail.len() {
            0 => clean(&[&head[..], tail].concat()).into_owned(),
            cut => format!("{}\n[{} left out]\n{}", clean(head), count(cut, "byte"), clean(tail)),
        };
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        text.trim_end().replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
    }

    /// The command, then both pipes. Stderr comes last, so that the end of the log is its end.
    pub fn log(&self, command_line: &str) -> String {
        let mut log = format!("$ {command_line}\n");
        for (pipe, name) in [(Pipe::Stdout, "stdout"), (Pipe::Stderr, "stderr")] {
            let text = self.text(pipe);
            if !text.is_empty() {
                log.push_str(&format!("--- {name} ---\n{text}\n"));
            }
        }
        log
    }

    /// The line most likely to say why the run failed. With `has_crashed`, the end of stderr serves
    /// when no line is marked as an error.
    pub fn error_line(&self, has_crashed: bool) -> Option<String> {
        // Rust gives the message and its place on two lines.
        static FIRST_CAUSE: LazyLock<Regex> = LazyLock::new(|| {
            fixed(r"(?m)^.*panicked at .*(\n.*)?|^.*error CS\d+.*|^.*Can't load script.*")
        });
        static EXCEPTION: LazyLock<Regex> = LazyLock::new(|| {
            fixed(r"(?m)^(Unhandled exception\. )?[\w.]*(\wError|Exception)(: .*)?$")
        });
        static ERROR: LazyLock<Regex> =
            LazyLock::new(|| fixed(r"(?m)^([^\s]+ +){0,2}\[?(?i-u:error|fatal)[:\]].*"));
        // Healthy runs of Godot print errors from its own source, about the locale or leaks.
        static ENGINE_NOISE: LazyLock<Regex> = LazyLock::new(|| {
            fixed(
                r"(?mx)^(ERROR|WARNING):\ (.*\n\s*(At:\ |at:\ .*\()(core|servers|drivers)/|.*\ at\ exit).*\n?
                (\ +([Aa]t:|GDScript\ backtrace|\[\d+\]).*\n?)*",
            )
        });
        let keep_own = |found: &Captures| match found[0].contains("push_error") {
            true => found[0].to_owned(),
            false => String::new(),
        };
        let texts = [Pipe::Stderr, Pipe::Stdout]
            .map(|pipe| ENGINE_NOISE.replace_all(&self.text(pipe), keep_own).into_owned());
        let last = |mark: &Regex| texts.iter().find_map(|text| mark.find_iter(text).last());
        let marked = (texts.iter().find_map(|text| FIRST_CAUSE.find(text)))
            .or_else(|| last(&EXCEPTION))
            .or_else(|| last(&ERROR));
        let end = texts[0].trim_end().lines().last().filter(|_| has_crashed);
        let line = marked.map(|found| found.as_str()).or(end)?;
        Some(line.to_owned())
    }
}

/// `line` without what differs between two plays of one run, and short enough for a table.
pub(super) fn normalized(line: &str) -> String {
    static VOLATILE: LazyLock<[(Regex, &str); 7]> = LazyLock::new(|| {
        [
            (r"\[?(\d{4}[-/.]\d\d[-/.]\d\d[T _-])?\b\d\d[:.]\d\d[:.]\d\d([.,:]\d+)?Z?\]? ?", ""),
            (r"0x[0-9a-fA-F]{6,}", "0x…"),
            (r"(?i)\b(pid|process|thread)([ =:#]+)\d+", "$1$2…"),
            (r"(thread '[^']*') \(\d+\)", "$1"),
            (r"\d+ (Segmentation fault|Aborted|Killed)", "$1"),
            (r"\b(after|in|took) \d+(\.\d+)? ?(ms|s|seconds)\b", "$1 …"),
            (r#"(^|[\s'"=(])(/private)?/(tmp|var/folders)/[^\s'":)]+"#, "$1…"),
        ]
        .map(|(pattern, stand_in)| (fixed(pattern), stand_in))
    });
    let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
    let line = VOLATILE.iter().fold(line, |line, (volatile, stand_in)| {
        volatile.replace_all(&line, *stand_in).into_owned()
    });
    match line.char_indices().nth(LONGEST_ERROR_LINE) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

fn fixed(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns in this file are valid")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error_line(stderr: &str, has_crashed: bool) -> Option<String> {
        let mut transcript = Transcript::default();
        transcript.record(Pipe::Stderr, stderr.as_bytes());
        transcript.error_line(has_crashed).map(|line| normalized(&line))
    }

    const HEALTHY_GODOT: &str =
        "ERROR: set_locale: Unsupported locale 'C'.\n   At: core/translation.cpp:969.\n";

    #[test]
    fn the_cause_is_picked_from_among_other_errors() {
        let godot = format!(
            "ERROR: no map\n   at: push_error (core/a.cpp:1)\n{HEALTHY_GODOT}\
             ERROR: 1 RID allocations of type 'Body' were leaked at exit.\n"
        );
        for (stderr, expected) in [
            (&*godot, "ERROR: no map"),
            ("Traceback:\n  File \"a.py\"\nKeyError: 'hp'\nbye\n", "KeyError: 'hp'"),
            (
                "thread 'main' (4711) panicked at src/a.rs:2:5:\nno map\nnote: run with\n",
                "thread 'main' panicked at src/a.rs:2:5: no map",
            ),
            ("usage: bot\nbot.py: error: no such option\n", "bot.py: error: no such option"),
            ("starting\n\x1b[31mout of gold\x1b[0m\n", "out of gold"),
            (
                "[2026-01-02 10:11:12.5] FATAL: pid 99 at 0x7ffe12345678 in /tmp/x1/y after 3.2s\n",
                "FATAL: pid … at 0x… in … after …",
            ),
        ] {
            assert_eq!(error_line(stderr, true).as_deref(), Some(expected));
        }
    }

    #[test]
    fn the_errors_of_a_healthy_engine_are_not_blamed() {
        assert_eq!(error_line(HEALTHY_GODOT, true), None);
        assert_eq!(error_line("loading\n", false), None);
    }

    #[test]
    fn only_the_ends_of_long_output_are_kept() {
        let mut transcript = Transcript::default();
        (0..100_000).for_each(|n| transcript.record(Pipe::Stdout, format!("{n}\n").as_bytes()));
        let text = transcript.text(Pipe::Stdout);
        assert!(text.starts_with("0\n1\n") && text.ends_with("\n99999"));
        assert!(text.contains("bytes left out") && text.len() < HEAD_BYTES + TAIL_BYTES + 50);
    }
}
