//! Errors that an engine only logs: a script's, after which it plays on, and the cause of a crash.
//!
//! Every line is looked at as it arrives, since a transcript keeps only the ends of the output.

use std::io::BufRead;
use std::sync::LazyLock;

use regex::bytes::Regex;
use sweepgate_ingest::output::clean;

use super::process::Pipe;

/// The rest of a line is not kept.
const LONGEST_LINE: usize = 256 << 10;

/// The lines that [`EngineErrors::judge`] needs. A wrapper may put a time or a colour before them.
static MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?-u)^(?:[^"]{0,40}(?:ERROR:|FATAL:|: Program crashed)|\w+Exception: |GDScript backtrace)"#;
    Regex::new(pattern).expect("the pattern is valid")
});

#[derive(Default)]
pub(super) struct EngineErrors<'a> {
    /// `command.ok_errors`.
    allowed: &'a [String],
    /// By pipe, the line that has not ended yet.
    unfinished: [Vec<u8>; 2],
    /// By pipe, a message whose place may be on the next line.
    message: [Option<String>; 2],
    script_error: Option<String>,
    fatal_error: Option<String>,
    crash: Option<String>,
}

impl<'a> EngineErrors<'a> {
    pub fn new(allowed: &'a [String]) -> Self {
        Self { allowed, ..Self::default() }
    }

    pub fn record(&mut self, pipe: Pipe, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let length = (&mut &*bytes).skip_until(b'\n').unwrap_or(bytes.len());
            let (piece, rest) = bytes.split_at(length);
            let line = &mut self.unfinished[pipe as usize];
            line.extend_from_slice(&piece[..length.min(LONGEST_LINE - line.len())]);
            if piece.ends_with(b"\n") {
                self.end_line(pipe);
            }
            bytes = rest;
        }
    }

    pub fn finish(&mut self) {
        // One for an unfinished line, and one for the line after it.
        for pipe in [Pipe::Stderr, Pipe::Stderr, Pipe::Stdout, Pipe::Stdout] {
            self.end_line(pipe);
        }
    }

    /// The first error in the game's own code that is not allowed.
    pub fn script_error(&self) -> Option<&str> {
        self.script_error.as_deref()
    }

    /// What Godot's crash handler knew. It ends by aborting, so the exit status does not tell.
    pub fn crash(&self) -> Option<String> {
        let crash = self.crash.as_ref()?;
        Some(self.fatal_error.as_ref().map_or(crash.clone(), |error| format!("{crash}: {error}")))
    }

    fn end_line(&mut self, pipe: Pipe) {
        let line = &mut self.unfinished[pipe as usize];
        let is_message = MESSAGE.is_match(line);
        let previous = self.message[pipe as usize].take();
        let text = (is_message || previous.is_some()).then(|| clean(line).trim().to_owned());
        line.clear();
        if let (Some(message), Some(next)) = (previous, &text) {
            self.judge(&message, next);
        }
        self.message[pipe as usize] = text.filter(|_| is_message);
    }

    fn judge(&mut self, message: &str, next: &str) {
        let has_place =
            ["at ", "at:", "At:"].iter().any(|at| next.starts_with(at)) || next.contains(") (at ");
        let error = if has_place { format!("{message} {next}") } else { message.to_owned() };
        // Godot puts `ERROR:` before a C# exception, and Unity prints it without its namespace.
        let first_word =
            message.trim_start_matches("ERROR: ").split(':').next().unwrap_or_default();
        let is_exception =
            has_place && first_word.ends_with("Exception") && !first_word.contains(' ');
        if message.contains("SCRIPT ERROR:") || is_exception {
            if !self.allowed.iter().any(|text| error.contains(text)) {
                self.script_error.get_or_insert(error);
            }
        } else if let Some((_, rest)) = message.split_once(": Program crashed") {
            let signal = match rest.trim_start_matches(" with signal ") {
                "11" => " with SIGSEGV (a segmentation fault)",
                "4" => " with SIGILL",
                "8" => " with SIGFPE",
                _ => rest,
            };
            self.crash = Some(format!("Godot crashed{signal}"));
        } else if message.contains("FATAL:") || next.starts_with("at: crash ") {
            self.fatal_error = Some(error);
        } else if let (Some(crash), Some(frame)) = (&mut self.crash, next.strip_prefix("[0] ")) {
            *crash += &format!(" in {frame}");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The script error and the crash, which must not depend on how the output is cut.
    fn found(output: &str, allowed: &[String]) -> [Option<String>; 2] {
        let read = |size| {
            let mut errors = EngineErrors::new(allowed);
            output.as_bytes().chunks(size).for_each(|piece| errors.record(Pipe::Stderr, piece));
            errors.finish();
            [errors.script_error().map(str::to_owned), errors.crash()]
        };
        (1..20).for_each(|size| assert_eq!(read(size), read(usize::MAX)));
        read(usize::MAX)
    }

    #[test]
    fn errors_in_the_games_code_are_found_with_their_place() {
        for (output, expected) in [
            (
                "\x1b[1;35mSCRIPT ERROR:\x1b[0m no\r\n   at: f (a.gd:6)\n",
                "SCRIPT ERROR: no at: f (a.gd:6)",
            ),
            ("up\nSCRIPT ERROR: no", "SCRIPT ERROR: no"),
            (
                "ERROR: System.IO.IOException: no\n   at A.B()\n",
                "ERROR: System.IO.IOException: no at A.B()",
            ),
            ("KeyException: no\nA.B () (at A.cs:1)\n", "KeyException: no A.B () (at A.cs:1)"),
        ] {
            assert_eq!(found(output, &[]), [Some(expected.to_owned()), None]);
        }
    }

    #[test]
    fn leaks_handled_exceptions_and_allowed_errors_are_no_failure() {
        let output = "ERROR: 2 resources still in use at exit.\n   at: clear (core/io/resource.cpp:1)\n\
            Traceback:\nRetryException: again\n{\"last\": \"SCRIPT ERROR: none\"}\n\
            SCRIPT ERROR: no window\n   at: f (res://addons/hud.gd:6)\n";
        assert_eq!(found(output, &["res://addons/".to_owned()]), [None, None]);
    }
}
