//! Commands that are printed for the user to paste, with the flags that lead back to this sweep.

use std::path::{Component, Path, PathBuf};

use sweepgate_core::text::{shell_quote, with_slashes};

use crate::cli::OutArgs;
use crate::out_dir::from_here;
use crate::project::{Project, program_name};

impl Project {
    /// The command that replays a run, less its cell and seed, as it can be pasted here and now.
    pub fn replay_command(&self, out: &OutArgs) -> String {
        let program = std::env::args_os().next().unwrap_or_default();
        let mut program = with_slashes(&program.to_string_lossy());
        // PowerShell takes a first word in quotes for text.
        if cfg!(windows) && shell_quote(&program) != program {
            program = program_name();
        }
        self.command_line(&program, "replay", &self.source.path, out.out.as_deref())
    }

    /// A command for a report file, which others may read: it names neither the binary's folder
    /// nor the working folder, and works from the latter.
    pub fn portable_command(&self, command: &str, out: &OutArgs) -> String {
        let usual = relative(&self.out_dir(&OutArgs { out: None }));
        let dir = out.out.as_deref().map(relative).filter(|dir| *dir != usual);
        self.command_line(&program_name(), command, &relative(&self.source.path), dir.as_deref())
    }

    /// The command that plays the spec with the same `--set`.
    pub fn run_command(&self) -> String {
        self.command_line(&program_name(), "run", &self.source.path, None)
    }

    fn command_line(&self, program: &str, name: &str, spec: &Path, out: Option<&Path>) -> String {
        let mut words = vec![program.to_owned(), name.to_owned(), path_word(spec)];
        for (knob, value) in &self.options.set {
            words.extend(["--set".to_owned(), format!("{knob}={value}")]);
        }
        words.extend(out.into_iter().flat_map(|dir| ["--out".to_owned(), path_word(dir)]));
        words.iter().map(|word| shell_quote(word)).collect::<Vec<_>>().join(" ")
    }
}

/// A path that cannot be taken for a flag, or for nothing.
fn path_word(path: &Path) -> String {
    let word = with_slashes(&path.to_string_lossy());
    if word.is_empty() || word.starts_with('-') { format!("./{word}") } else { word }
}

/// The way to `path` from the working folder. Another drive has none, so its paths stay.
fn relative(path: &Path) -> PathBuf {
    if path.is_relative() {
        return path.components().filter(|part| *part != Component::CurDir).collect();
    }
    let (there, Ok(here)) = (from_here(path), Path::new(".").canonicalize()) else {
        return path.to_owned();
    };
    if there.is_relative() {
        return there;
    }
    let mut above = here.ancestors().enumerate();
    let way = above.find_map(|(steps, shared)| Some((steps, there.strip_prefix(shared).ok()?)));
    way.map_or(path.to_owned(), |(steps, down)| PathBuf::from_iter(vec![".."; steps]).join(down))
}
