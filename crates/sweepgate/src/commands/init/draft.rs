//! A commented spec for a program that has been run once.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use sweepgate_core::Value;
use sweepgate_core::text::{count, list};
use sweepgate_spec::command::{Format, OutputSource};

use super::arguments::{self, Argument, Role};
use super::recognise::{self, OutputGuess};
use super::sample::FirstRun;
use crate::exit::Problem;

pub(super) struct Draft<'a> {
    arguments: Vec<Argument<'a>>,
    reading: OutputGuess,
    /// The file that the results are in, if no argument names it.
    results_file: Option<String>,
    /// Seeds per process.
    batch: u64,
    never_quits: bool,
}

impl<'a> Draft<'a> {
    pub fn new(
        words: &'a [String],
        timeout: Duration,
        cancel: &AtomicBool,
    ) -> Result<Self, Problem> {
        let mut arguments = arguments::read(words);
        let runs = arguments::expected_runs(&arguments);
        let mut outputs: Vec<_> =
            arguments.iter_mut().filter(|a| a.role == Role::Written).collect();
        let paths: Vec<&str> = outputs.iter().map(|argument| argument.value).collect();
        let sample = FirstRun::take(words, &paths, timeout, cancel)?;

        let structured = |bytes: &[u8]| recognise::structured(bytes, runs, sample.never_quit());
        let mut in_file = None;
        for (argument, content) in outputs.iter_mut().zip(&sample.files) {
            match content {
                None => argument.role = Role::Fixed,
                Some(content) if in_file.is_none() => {
                    in_file = structured(content);
                    argument.role = if in_file.is_some() { Role::Results } else { Role::Written };
                }
                Some(_) => {}
            }
        }
        let on_stderr = || {
            let mut reading = structured(&sample.stderr)?;
            reading.output.from = OutputSource::Stderr;
            Some(reading)
        };
        let printed = || structured(&sample.stdout).or_else(on_stderr);
        let others = sample.other_files.iter().filter(|_| in_file.is_none());
        let unnamed = (others
            .filter_map(|(path, content)| Some((path.clone(), structured(content)?))))
        .max_by_key(|(_, reading)| (reading.names_seeds(), reading.fit(runs)))
        // A file may also be a saved game, so it outranks printed results only by its seeds.
        .filter(|(_, file)| printed().is_none_or(|p| p.is_doubtful() && file.names_seeds()));
        let (results_file, in_other_file) = unnamed.unzip();
        let reading = (in_file.or(in_other_file).or_else(printed))
            .or_else(|| recognise::prose(&sample.stdout, runs).filter(|_| !sample.never_quit()))
            .filter(|reading| !sample.never_quit() || reading.output.per_seed.is_none())
            .ok_or_else(|| sample.no_result())?;
        let mut draft =
            Self { arguments, reading, results_file, batch: 1, never_quits: sample.never_quit() };
        draft.settle_seeds(runs);
        Ok(draft)
    }

    /// What the user should know of the guesses.
    pub fn notes(&self) -> Vec<String> {
        let seed =
            self.arguments.iter().find(|a| matches!(a.role, Role::Seed | Role::SeedRange(_)));
        let mut notes = vec![match seed {
            Some(seed) => match seed.option {
                Some(option) => format!("The seed goes to `{option}`."),
                None => format!("The argument `{}` was taken for the seed.", seed.value),
            },
            None => "No argument looks like a seed, so the spec says `seeded: false`. If there is \
                one, put `{seed}` in its place: comparisons on shared seeds need fewer runs."
                .to_owned(),
        }];
        if self.batch > 1 {
            notes.push(format!("Each process plays {}.", count(self.batch as usize, "seed")));
        }
        if self.knobs().next().is_some() {
            notes.push(format!("Knobs: {}.", list(self.knobs().map(|(name, _)| name))));
        }
        notes.extend(
            self.results_file
                .iter()
                .map(|path| format!("The results are read from {path}, which the program wrote.")),
        );
        notes.push(format!("Metrics: {}.", list(self.metrics().keys())));
        if matches!(self.reading.output.format, Format::Regex { .. }) {
            notes.push(
                "The output is prose, so `output.pattern` is a guess: check its names, and \
                replace words that change between runs."
                    .to_owned(),
            );
        }
        if self.never_quits {
            notes.push(
                "The program did not quit, so it will be ended once its result is read.".into(),
            );
        }
        notes
    }

    /// `folder` is where the spec will lie.
    pub fn to_yaml(&self, folder: &Path) -> String {
        let mut lines = vec![
            "# How to play one run. No shell reads this: each item is one argument.".to_owned(),
            "command:".into(),
            "  run:".into(),
        ];
        lines.extend(
            self.arguments.iter().map(|argument| format!("    - {}", scalar(&template(argument)))),
        );
        lines.push(commented(r#"    - "{knobs}""#, "any further knob that you set below"));
        lines.extend(self.knob_format());
        lines.extend(
            way_back(folder)
                .map(|dir| commented(&format!("  dir: {}", scalar(&dir)), "the working folder")),
        );
        if !self.has(Role::Seed) && !self.has_range() {
            lines.push(commented("  seeded: false", "remove this once `run` has a {seed}"));
        }
        if self.batch > 1 || self.has(Role::Count) || self.has_range() {
            lines.push(commented(&format!("  batch: {}", self.batch), "seeds per process"));
        }
        lines.push(commented("  timeout: 10m", "per process"));
        lines.push(
            "  # List the game's files, and stored runs are reused while they are unchanged:"
                .into(),
        );
        lines.push(format!("  # inputs: [{}]", scalar(&self.likely_inputs())));
        lines.extend(self.output_section());
        if self.knobs().next().is_some() {
            lines.extend(["", "# Knob values that every cell shares.", "set:"].map(String::from));
            lines.extend(
                self.knobs()
                    .map(|(name, value)| format!("  {}: {}", scalar(name), knob_value(value))),
            );
        }
        lines.push(SEEDS.to_owned());
        lines.extend(self.suggestions());
        lines.join("\n") + "\n"
    }

    /// The output shows which of the guesses about seeds and counts were right.
    fn settle_seeds(&mut self, runs: u64) {
        let rows = &self.reading.rows;
        let seeds: std::collections::BTreeSet<_> =
            rows.iter().filter_map(|row| row.seed.as_ref()).collect();
        let has_a_row_a_run = rows.len() as u64 == runs || seeds.len() as u64 == runs;
        if has_a_row_a_run && runs > 1 {
            self.batch = runs.clamp(10, 100);
        }
        // A count that gives one row in all is part of how one run is played.
        for count in self.arguments.iter_mut().filter(|a| a.role == Role::Count && !has_a_row_a_run)
        {
            count.role = Role::Fixed;
        }
        if self.has(Role::Seed) || self.has_range() {
            return;
        }
        let printed = rows[0].seed.as_deref();
        let is_seed = |argument: &&mut Argument| match printed {
            Some(printed) => argument.value == printed && argument.role != Role::Count,
            None => {
                argument.option.is_none_or(|option| option == "-s")
                    && argument.value.parse::<u64>().is_ok()
            }
        };
        let mut candidates = self.arguments.iter_mut().skip(1).filter(is_seed);
        if let (Some(only), None) = (candidates.next(), candidates.next()) {
            only.role = Role::Seed;
        }
    }

    fn has(&self, role: Role) -> bool {
        self.arguments.iter().any(|argument| argument.role == role)
    }

    fn has_range(&self) -> bool {
        self.arguments.iter().any(|argument| matches!(argument.role, Role::SeedRange(_)))
    }

    fn knobs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.arguments.iter().filter_map(|argument| match &argument.role {
            Role::Knob(name) => Some((name.as_str(), argument.value)),
            _ => None,
        })
    }

    fn metrics(&self) -> BTreeMap<&str, Option<&Value>> {
        let fields = self.reading.rows.iter().flat_map(|row| &row.fields);
        fields.map(|(name, value)| (name.as_str(), value.as_ref())).collect()
    }

    /// Further knobs are written as the program's last knob or its seed is.
    fn knob_format(&self) -> Option<String> {
        let is_model =
            |a: &&Argument| matches!(a.role, Role::Knob(_) | Role::Seed | Role::SeedRange(_));
        let model = self.arguments.iter().rfind(is_model)?;
        let dashes: String = model.option?.chars().take_while(|&c| c == '-').collect();
        match (model.lead, dashes.as_str()) {
            ("", _) => Some(format!(r#"  knob_format: ["{dashes}{{name}}", "{{value}}"]"#)),
            (_, "--") => None,
            _ => Some(format!(r#"  knob_format: "{dashes}{{name}}={{value}}""#)),
        }
    }

    fn likely_inputs(&self) -> String {
        let files =
            self.arguments.iter().filter(|a| a.role == Role::Fixed).map(|a| Path::new(a.value));
        let extension =
            files.filter(|path| path.is_relative() && path.is_file()).find_map(Path::extension);
        extension.map_or("src/**/*".to_owned(), |e| format!("**/*.{}", e.to_string_lossy()))
    }

    fn output_section(&self) -> Vec<String> {
        let output = &self.reading.output;
        let mut keys = Vec::new();
        if self.has(Role::Results) {
            keys.push(commented(r#"    from: "{out}""#, "a fresh file for each process"));
        } else if let Some(path) = &self.results_file {
            keys.push(format!("    from: {}", scalar(&self.path_template(path))));
        } else if output.from == OutputSource::Stderr {
            keys.push("    from: stderr".to_owned());
        }
        let (format, detail) = match &output.format {
            Format::Json { rows } => ("json", rows.as_ref().map(|path| ("rows", path))),
            Format::KeyValue => ("key_value", None),
            Format::Csv => ("csv", None),
            Format::Regex { pattern } => ("regex", Some(("pattern", pattern))),
        };
        keys.push(format!("    format: {format}"));
        keys.extend(detail.map(|(key, text)| format!("    {key}: {}", scalar(text))));
        keys.extend(output.prefix.iter().map(|prefix| {
            commented(&format!("    prefix: {}", scalar(prefix)), "other lines are ignored")
        }));
        if output.per_seed.is_some() {
            keys.push(commented("    per_seed: last", "a seed has several rows; or mean, or sum"));
        }
        if self.never_quits {
            keys.push(commented("    stop_after_result: true", "the program does not quit"));
        }
        [vec!["  output:".to_owned()], keys].concat()
    }

    /// `path`, with `{seed}` for the last number in it that is the seed.
    fn path_template(&self, path: &str) -> String {
        let path = path.replace('{', "{{").replace('}', "}}");
        let Some(seed) = self.arguments.iter().find(|a| a.role == Role::Seed) else { return path };
        let is_digit = |c: char| c.is_ascii_digit();
        let mut splits = path
            .rmatch_indices(seed.value)
            .map(|(at, text)| (&path[..at], &path[at + text.len()..]));
        match splits
            .find(|(before, after)| !before.ends_with(is_digit) && !after.starts_with(is_digit))
        {
            Some((before, after)) => format!("{before}{{seed}}{after}"),
            None => path,
        }
    }

    /// A grid and a gate over the program's own names, to uncomment.
    fn suggestions(&self) -> Vec<String> {
        let knob = self.knobs().find_map(|(name, value)| Some((name, value.parse::<f64>().ok()?)));
        let (name, value) = knob.filter(|(_, value)| *value != 0.0).unwrap_or(("some_knob", 2.0));
        let half = if value.fract() == 0.0 { (value / 2.0).trunc() } else { value / 2.0 };
        let mut metrics = self.metrics();
        metrics
            .retain(|name, _| name.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c)));
        let rate = metrics.iter().find(|(_, value)| matches!(value, Some(Value::Bool(_))));
        let median = metrics.iter().find_map(|(name, value)| Some((name, (*value)?.as_number()?)));
        let check = (rate.map(|(name, _)| format!("rate({name}) between 40% and 80%")))
            .or(median.map(|(name, value)| format!("median({name}) >= {value}")))
            .unwrap_or("median(some_metric) >= 1".to_owned());
        vec![
            "# Try several values of a knob:".to_owned(),
            "# grid:".to_owned(),
            format!("#   {}: [{half}, {value}, {}]\n", scalar(name), 2.0 * value),
            "# Say what a good setting is, and each gets a verdict:".to_owned(),
            "# gates:".to_owned(),
            format!("#   - check: {check}"),
        ]
    }
}

const SEEDS: &str = "
# Every cell plays the same seeds. The second block shows whether the first was luck.
seeds:
  A: {from: 1, count: 20}
  B: {from: 21, count: 20}
";

fn template(argument: &Argument) -> String {
    let literal = |text: &str| text.replace('{', "{{").replace('}', "}}");
    let file_name =
        || literal(&Path::new(argument.value).file_name().unwrap_or_default().to_string_lossy());
    let value = match &argument.role {
        Role::Fixed => literal(argument.value),
        Role::Seed => "{seed}".to_owned(),
        Role::LastSeed => "{last_seed}".to_owned(),
        Role::SeedRange(between) => format!("{{seed}}{between}{{last_seed}}"),
        Role::Count => "{count}".to_owned(),
        Role::Results => "{out}".to_owned(),
        // Jobs that run at once must not share a file.
        Role::Written => format!("{{tmp}}/{}", file_name()),
        Role::Knob(name) => format!("{{knob.{name}}}"),
    };
    literal(argument.lead) + &value
}

/// The path from the spec's folder to the one that the program was tried in, if they differ.
fn way_back(folder: &Path) -> Option<String> {
    let here = std::env::current_dir().ok()?;
    let there = here.join(folder);
    // On Windows a canonical path has a prefix of its own, so both are canonical or neither is.
    let (base, there) =
        (here.canonicalize().ok().zip(there.canonicalize().ok())).unwrap_or((here.clone(), there));
    let way =
        match there.strip_prefix(base).ok().filter(|down| down.iter().all(|part| part != "..")) {
            Some(down) => vec![".."; down.iter().count()].join("/"),
            None => here.to_string_lossy().into_owned(),
        };
    Some(way).filter(|way| !way.is_empty())
}

/// A value that reaches the program as it was typed. As a number, `1.10` would become `1.1`.
fn knob_value(text: &str) -> String {
    let is_plain_number = text.parse::<f64>().is_ok_and(|n| n.is_finite() && n.to_string() == text);
    match is_plain_number || text == "true" || text == "false" {
        true => text.to_owned(),
        false if text.parse::<f64>().is_ok() => format!("\"{text}\""),
        false => scalar(text),
    }
}

/// `text` in YAML, quoted unless that is surely needless.
fn scalar(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "-_./=".contains(c))
        && !["", "-", "---", "...", "null", "true", "false"].contains(&&*text.to_lowercase());
    match is_plain {
        true => text.to_owned(),
        false if text.contains(['\\', '"']) && !text.contains(char::is_control) => {
            format!("'{}'", text.replace('\'', "''"))
        }
        false => serde_json::Value::from(text).to_string(),
    }
}

fn commented(line: &str, comment: &str) -> String {
    format!("{line:<32} # {comment}")
}
