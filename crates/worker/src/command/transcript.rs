//! The bounded ends of what a process printed, and the line in them that tells what went wrong.

use std::sync::LazyLock;

use regex::Regex;
use sweepgate_core::text::count;

use super::output::clean;
use super::process::Pipe;

const HEAD_BYTES: usize = 4 << 10;
const TAIL_BYTES: usize = 8 << 10;
const LONGEST_TELLING_LINE: usize = 240;

#[derive(Default)]
pub(super) struct Transcript([Ends; 2]);

#[derive(Default)]
struct Ends {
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
        let Ends { head, tail, length } = &self.0[pipe as usize];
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

    /// The line most likely to say why the run failed. Healthy engines print `ERROR:` lines too, so
    /// the marks of a script error, a panic or an exception come first. With `has_crashed`, the end
    /// of stderr serves when nothing is marked.
    pub fn telling_line(&self, has_crashed: bool) -> Option<String> {
        static MARKS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
            [
                // Godot and Rust give the place and the message on two lines.
                r"(?m)^.*SCRIPT ERROR.*(\n\s*[Aa]t: .*)?|^.*panicked at .*(\n.*)?",
                r"(?m)^(Unhandled exception\. )?[\w.]*(Error|Exception)(: .*)?$|^.*error CS\d+.*",
                r"(?mi)^.*(can't|cannot|failed to|could not) (load|open) (script|file).*",
                r"(?mi)^\W*(\w+\W+){0,2}(error|fatal)(:|\]).*",
            ]
            .map(|pattern| Regex::new(pattern).expect("the pattern is fixed"))
        });
        let texts = [self.text(Pipe::Stderr), self.text(Pipe::Stdout)];
        let marked = MARKS.iter().enumerate().find_map(|(rank, mark)| {
            // The first script error causes the rest; of other errors, the last ended the run.
            let pick = |text| if rank == 0 { mark.find(text) } else { mark.find_iter(text).last() };
            texts.iter().find_map(|text| pick(text))
        });
        let last = texts[0].lines().last().filter(|_| has_crashed);
        let line = marked.map(|found| found.as_str()).or(last)?;
        Some(line.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

/// `line` without what differs between two plays of one run, and short enough for a table.
pub(super) fn without_accidents(line: &str) -> String {
    static ACCIDENTS: LazyLock<[(Regex, &str); 7]> = LazyLock::new(|| {
        [
            (r"\[?(\d{4}[-/.]\d\d[-/.]\d\d[T _-])?\b\d\d[:.]\d\d[:.]\d\d([.,:]\d+)?Z?\]? ?", ""),
            (r"0x[0-9a-fA-F]{6,}", "0x…"),
            (r"(?i)\b(pid|process|thread)([ =:#]+)\d+", "$1$2…"),
            (r"(thread '[^']*') \(\d+\)", "$1"),
            (r"\d+ (Segmentation fault|Aborted|Killed)", "$1"),
            (r"\b(after|in|took) \d+(\.\d+)? ?(ms|s|seconds)\b", "$1 …"),
            (r#"(^|[\s'"=(])(/private)?/(tmp|var/folders)/[^\s'":)]+"#, "$1…"),
        ]
        .map(|(pattern, stand_in)| (Regex::new(pattern).expect("the pattern is fixed"), stand_in))
    });
    let line = ACCIDENTS.iter().fold(line.to_owned(), |line, (accident, stand_in)| {
        accident.replace_all(&line, *stand_in).into_owned()
    });
    match line.char_indices().nth(LONGEST_TELLING_LINE) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
