//! Placeholders to the arguments, environment and files of one process.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use sweepgate_core::interruption::TemporaryPath;
use sweepgate_core::text::shell_quote;
use sweepgate_core::{KnobValues, Value};
use sweepgate_spec::Seeds;
use sweepgate_spec::command::{CommandKnob, CommandSpec, Format, Piece, Template};
use tempfile::TempDir;

use super::relocation::Relocation;
use super::secrets::Secrets;

/// What placeholders stand for.
pub(super) struct Filler<'a> {
    pub command: &'a CommandSpec,
    pub setting: &'a KnobValues,
    pub seeds: Seeds,
    pub slot: usize,
    pub scratch: &'a Path,
}

/// One process, ready to start.
pub(super) struct Invocation {
    /// The program as the spec names it, then its arguments.
    pub words: Vec<String>,
    pub output_file: Option<PathBuf>,
    env: Vec<(String, String)>,
    /// The variables and the words for a shell, with `"$NAME"` for each `{env.NAME}`.
    shell_words: Vec<String>,
    dir: PathBuf,
    /// Holds `{out}`, `{tmp}` and `{knobs_file}`, and is removed with the invocation.
    scratch: Option<TempDir>,
    _temporary: Option<TemporaryPath>,
    knobs_json: Option<String>,
    is_in_copy: bool,
}

impl Invocation {
    /// `dir` is the absolute working folder.
    pub fn new(
        command: &CommandSpec,
        dir: &Path,
        setting: &KnobValues,
        seeds: Seeds,
        slot: usize,
    ) -> io::Result<Self> {
        let is_path = |piece: &Piece| matches!(piece, Piece::Out | Piece::Tmp | Piece::KnobsFile);
        let scratch = (command.pieces().any(is_path))
            .then(|| tempfile::Builder::new().prefix("sweepgate-").tempdir())
            .transpose()?;
        let folder = scratch.as_ref().map_or(Path::new(""), TempDir::path);
        let filler = Filler { command, setting, seeds, slot, scratch: folder };
        if command.is_given(&Piece::Tmp) {
            fs::create_dir(folder.join(TMP))?;
        }
        let knobs_json = command.is_given(&Piece::KnobsFile).then(|| filler.knobs_json());
        if let Some(json) = &knobs_json {
            fs::write(folder.join(KNOBS_FILE), json)?;
        }
        let assignments = (command.env.iter())
            .map(|(name, value)| format!("{name}={}", filler.shell_text(value)));
        let arguments = command.run.iter().flat_map(|template| filler.shell_arguments(template));
        Ok(Self {
            shell_words: assignments.chain(arguments).collect(),
            words: command.run.iter().flat_map(|template| filler.arguments(template)).collect(),
            output_file: command.output.file().map(|path| dir.join(filler.text(path))),
            env: command
                .env
                .iter()
                .map(|(name, value)| (name.clone(), filler.text(value)))
                .collect(),
            dir: dir.to_owned(),
            knobs_json,
            _temporary: scratch.as_ref().map(|scratch| TemporaryPath::new(scratch.path())),
            scratch,
            is_in_copy: false,
        })
    }

    /// For a process in a private copy, which no path may lead back to the user's own files.
    pub fn relocated(mut self, relocation: &Relocation) -> Self {
        let is_search_path = |name: &String| name.to_ascii_uppercase().ends_with("PATH");
        let inherited = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        let here = ("PWD".to_owned(), self.dir.to_string_lossy().into_owned());
        // The spec's own variables come last, and so win.
        self.env.splice(..0, inherited.filter(|(name, _)| is_search_path(name)).chain([here]));
        let values = self.env.iter_mut().map(|(_, value)| value);
        for text in self.words.iter_mut().skip(1).chain(values) {
            *text = relocation.text(text);
        }
        let output_file = self.output_file.map(|file| relocation.path(&file));
        Self { output_file, is_in_copy: true, ..self }
    }

    pub fn command(&self, executable: &Path) -> Command {
        let mut command = Command::new(executable);
        command.args(self.words.iter().skip(1)).current_dir(&self.dir);
        command.envs(self.env.iter().map(|(name, value)| (name, value)));
        command
    }

    /// A line for a POSIX shell that does the same, the making of temporary files included.
    pub fn command_line(&self) -> String {
        let quote = |path: &Path| shell_quote(&path.to_string_lossy());
        let mut steps = vec![format!("cd {}", quote(&self.dir))];
        if self.is_in_copy {
            steps.insert(0, ": 'a patched copy, since removed'".to_owned());
        }
        if let Some(scratch) = self.scratch.as_ref().map(TempDir::path) {
            steps.push(format!("mkdir -p {}", quote(&scratch.join(TMP))));
            steps.extend(self.knobs_json.iter().map(|json| {
                format!("printf %s {} > {}", shell_quote(json), quote(&scratch.join(KNOBS_FILE)))
            }));
        }
        steps.push(self.shell_words.join(" "));
        steps.join(" && ")
    }

    /// `text` masked, and without the folders that differ between machines and between runs.
    pub fn without_paths(&self, text: &str, secrets: &Secrets) -> String {
        let scratch = self.scratch.as_ref().map(TempDir::path);
        let folders = scratch.into_iter().chain([&*self.dir]).filter(|dir| dir.parent().is_some());
        folders.fold(secrets.mask(text), |text, folder| {
            let folder = format!("{}{}", folder.display(), std::path::MAIN_SEPARATOR);
            text.replace(&secrets.mask(&folder), "")
        })
    }
}

const TMP: &str = "tmp";
const KNOBS_FILE: &str = "knobs.json";

impl Filler<'_> {
    /// An item of `run`: one argument, but for `{knobs}` and a flag, which may be any number.
    pub fn arguments(&self, template: &Template) -> Vec<String> {
        match template.pieces() {
            [Piece::Knobs] if self.command.knob_separator.is_none() => self.other_knobs(),
            [Piece::Knob(name)] if self.registered(name).is_some_and(|k| k.flag.is_some()) => {
                Some(self.knob(name)).filter(|flag| !flag.is_empty()).into_iter().collect()
            }
            _ => vec![self.text(template)],
        }
    }

    pub fn text(&self, template: &Template) -> String {
        self.fill(template.pieces())
    }

    fn shell_arguments(&self, template: &Template) -> Vec<String> {
        match template.pieces().iter().any(is_env) {
            true => vec![self.shell_text(template)],
            false => self.arguments(template).iter().map(|word| shell_quote(word)).collect(),
        }
    }

    fn shell_text(&self, template: &Template) -> String {
        let quote = |pieces: &[Piece]| match pieces {
            [Piece::Env(name)] => format!("\"${name}\""),
            _ => shell_quote(&self.fill(pieces)),
        };
        template.pieces().chunk_by(|a, b| !is_env(a) && !is_env(b)).map(quote).collect()
    }

    fn fill(&self, pieces: &[Piece]) -> String {
        let path = |name: &str| self.scratch.join(name).to_string_lossy().into_owned();
        let fill = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Seed => self.seeds.from.to_string(),
            Piece::LastSeed => self.seeds.last().to_string(),
            Piece::Count => self.seeds.count.to_string(),
            Piece::Slot => self.slot.to_string(),
            Piece::Knob(name) => self.knob(name),
            Piece::Knobs => {
                self.other_knobs().join(self.command.knob_separator.as_deref().unwrap_or_default())
            }
            Piece::KnobsFile => path(KNOBS_FILE),
            Piece::Tmp => path(TMP),
            // Some programs choose their format by the extension.
            Piece::Out => path(match self.command.output.format {
                Format::Json { .. } => "out.json",
                Format::Csv => "out.csv",
                _ => "out.txt",
            }),
            Piece::Env(name) => std::env::var(name).unwrap_or_default(),
            Piece::Name | Piece::Value => String::new(),
        };
        pieces.iter().map(fill).collect()
    }

    fn registered(&self, name: &str) -> Option<&CommandKnob> {
        self.command.knobs.get(name)
    }

    fn program_name<'n>(&'n self, name: &'n str) -> &'n str {
        self.registered(name).and_then(|knob| knob.name.as_deref()).unwrap_or(name)
    }

    /// `{knob.NAME}`: the value, or else the default. For a flag, the flag or nothing.
    fn knob(&self, name: &str) -> String {
        let registered = self.registered(name);
        let value = self.setting.get(name).or_else(|| registered?.default.as_ref());
        match registered.and_then(|knob| knob.flag.as_ref()) {
            Some(flag) if value == Some(&Value::Bool(true)) => flag.clone(),
            Some(_) => String::new(),
            None => value.map(Value::to_string).unwrap_or_default(),
        }
    }

    /// `{knobs}`: the knobs that have no place of their own, by name, and then the flags.
    fn other_knobs(&self) -> Vec<String> {
        let is_other = |name: &&String| {
            !self.command.is_given(&Piece::Knob((*name).clone()))
                && !self.command.patches.has_knob(name)
        };
        let is_flag = |name: &&String| self.registered(name).is_some_and(|k| k.flag.is_some());
        let mut arguments = Vec::new();
        for name in self.setting.keys().filter(is_other).filter(|name| !is_flag(name)) {
            let fill = |piece: &Piece| match piece {
                Piece::Text(text) => text.clone(),
                Piece::Name => self.program_name(name).to_owned(),
                _ => self.knob(name),
            };
            let parts = self.command.knob_format.iter();
            arguments.extend(parts.map(|part| part.pieces().iter().map(fill).collect::<String>()));
        }
        let flags = self.command.knobs.keys().filter(is_flag).filter(is_other);
        arguments.extend(flags.map(|name| self.knob(name)).filter(|flag| !flag.is_empty()));
        arguments
    }

    /// `{knobs_file}`: every knob that the spec sets and that lies in no file, nested at dots.
    pub fn knobs_json(&self) -> String {
        let mut root = serde_json::json!({});
        for (name, value) in
            self.setting.iter().filter(|(name, _)| !self.command.patches.has_knob(name))
        {
            let place = self.program_name(name).split('.').fold(&mut root, |parent, key| {
                if !parent.is_object() {
                    *parent = serde_json::json!({});
                }
                &mut parent[key]
            });
            *place = serde_json::json!(value);
        }
        root.to_string()
    }
}

fn is_env(piece: &Piece) -> bool {
    matches!(piece, Piece::Env(_))
}
