//! How to run a user's own program.

mod template;

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use sweepgate_core::Value;
use sweepgate_patch::Patches;

use crate::Expr;
pub use template::{Piece, Template};

/// The `command:` section.
#[derive(Clone, Debug, PartialEq)]
pub struct CommandSpec {
    /// The program, then its arguments. Never empty.
    pub run: Vec<Template>,
    /// The working folder, already joined to the spec's.
    pub dir: PathBuf,
    pub env: Vec<(String, Template)>,
    /// The arguments that `{knobs}` gives for one knob.
    pub knob_format: Vec<Template>,
    pub knob_separator: Option<String>,
    /// The registry, by the names that the spec uses.
    pub knobs: BTreeMap<String, CommandKnob>,
    /// The knobs and the seed that lie in the game's files, with those files as they were read.
    pub patches: Arc<Patches>,
    /// A command line to run in each private copy, or nothing.
    pub prepare: Vec<Template>,
    /// Seeds per process.
    pub batch: u64,
    /// One process plays a run for each line of its input.
    pub serve: bool,
    pub timeout: Duration,
    pub max_jobs: Option<usize>,
    /// Globs relative to `dir`. One that starts with `!` names files that are not inputs.
    pub inputs: Vec<String>,
    pub ok_exit_codes: Vec<i32>,
    /// A script error that contains one of these does not fail a run.
    pub ok_errors: Vec<String>,
    pub output: Output,
    /// False when the program takes no seed: its comparisons are then unpaired.
    pub seeded: bool,
    /// The section less `timeout` and `max_jobs`, in a form that layout and key order do not change.
    pub identity: String,
    /// The whole spec as it was written. A variable's value that it spells out is no secret.
    pub spec_text: String,
}

/// How a registered knob reaches the program.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CommandKnob {
    /// What the program calls it, where that differs.
    pub name: Option<String>,
    /// An argument that is present when the knob is true.
    pub flag: Option<String>,
    pub default: Option<Value>,
    /// The spec says `integer: false`.
    pub allows_fractions: bool,
}

/// Where a program's results are, and how to read them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Output {
    pub from: OutputSource,
    pub format: Format,
    pub prefix: Option<String>,
    pub seed_field: Option<String>,
    pub per_seed: Option<PerSeed>,
    pub failed_when: Option<Expr>,
    pub stop_after_result: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum OutputSource {
    #[default]
    Stdout,
    Stderr,
    File(Template),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Format {
    /// `rows` is the dotted path of an array of runs.
    Json {
        rows: Option<String>,
    },
    KeyValue,
    Csv,
    /// `pattern` is valid and has a named group.
    Regex {
        pattern: String,
    },
}

impl Default for Format {
    fn default() -> Self {
        Self::Json { rows: None }
    }
}

/// What becomes of several rows of one seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PerSeed {
    Last,
    Mean,
    Sum,
    All,
}

impl PerSeed {
    pub(crate) const NAMES: &[&str] = &["last", "mean", "sum", "all"];
    pub(crate) const CHOICES: [Self; 4] = [Self::Last, Self::Mean, Self::Sum, Self::All];
}

impl CommandSpec {
    /// A command line that is run as it stands. `words` is not empty.
    pub fn literal(words: &[String], timeout: Duration) -> Self {
        Self {
            run: words.iter().map(|word| Template::literal(word)).collect(),
            dir: PathBuf::from("."),
            env: Vec::new(),
            knob_format: Vec::new(),
            knob_separator: None,
            knobs: BTreeMap::new(),
            patches: Arc::default(),
            prepare: Vec::new(),
            batch: 1,
            serve: false,
            timeout,
            max_jobs: None,
            inputs: Vec::new(),
            ok_exit_codes: vec![0],
            ok_errors: Vec::new(),
            output: Output::default(),
            seeded: false,
            identity: String::new(),
            spec_text: String::new(),
        }
    }

    /// Everything that the program is told: its arguments and its environment.
    pub fn given(&self) -> impl Iterator<Item = &Template> {
        self.run.iter().chain(self.env.iter().map(|(_, value)| value))
    }

    pub fn is_given(&self, piece: &Piece) -> bool {
        self.given().any(|template| template.has(piece))
    }

    /// The pieces of the arguments, the environment, `prepare` and the output's path.
    pub fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.given().chain(&self.prepare).chain(self.output.file()).flat_map(Template::pieces)
    }

    /// Whether each job plays in a private copy of `dir`.
    pub fn plays_in_copies(&self) -> bool {
        !self.patches.is_empty() || !self.prepare.is_empty()
    }

    /// `prepare` as a command of its own, with the same folder and variables.
    pub fn preparation(&self) -> Self {
        Self { run: self.prepare.clone(), output: Output::default(), ..self.clone() }
    }

    /// Whether the seed may reach the game only through `prepare`. It does not if its file is a
    /// script that `run` names, or one that Godot reads directly.
    pub fn builds_seed(&self) -> bool {
        let Some(file) = self.patches.seed_file().map(|file| file.name()) else { return false };
        let is_run = self.run.iter().any(|word| match word.pieces() {
            [Piece::Text(text)] => {
                text.trim_start_matches("res://").trim_start_matches("./") == file
            }
            _ => false,
        });
        let only_imports = self.prepare.contains(&Template::literal("--import"))
            && [".gd", ".tres", ".tscn", ".cfg"].iter().any(|end| file.ends_with(end));
        !self.prepare.is_empty() && !is_run && !only_imports
    }

    /// Whether the program is told how many seeds to play. If not, it may play more than are needed.
    pub fn is_told_count(&self) -> bool {
        self.is_given(&Piece::Count) || self.is_given(&Piece::LastSeed)
    }

    /// Whether two processes that run at once might write the same results file.
    pub fn shares_results_file(&self) -> bool {
        let Some(path) = self.output.file() else { return false };
        let stays_inside = |piece: &Piece| match piece {
            Piece::Text(text) => {
                !Path::new(text).components().any(|part| part == Component::ParentDir)
            }
            Piece::Env(_) | Piece::Knob(_) => false,
            _ => true,
        };
        let is_absolute =
            matches!(path.pieces(), [Piece::Text(text), ..] if Path::new(text).has_root());
        let is_private =
            self.plays_in_copies() && !is_absolute && path.pieces().iter().all(stays_inside);
        !is_private && ![Piece::Out, Piece::Tmp, Piece::Slot].iter().any(|piece| path.has(piece))
    }
}

impl Output {
    pub fn file(&self) -> Option<&Template> {
        match &self.from {
            OutputSource::File(path) => Some(path),
            _ => None,
        }
    }
}
