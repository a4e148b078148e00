//! Writes a draft as a commented spec.

use std::path::Path;

use sweepgate_core::Value;
use sweepgate_spec::command::{Format, OutputSource, PerSeed};

use super::arguments::{Argument, ArgumentRole};
use super::draft::{Draft, SEED_STEP};
use super::effects::neighbours;
use super::results::{GamesPerSeed, ResultsPlace};
use super::scan::files::{has_word, words_of};
use super::scan::seed::{FilePlace, SeedWay};
use super::workspace::{USER_DATA, USER_DATA_VARIABLE};

const SEEDS_IN_A_BLOCK: u64 = 20;

/// `folder` is where the spec will lie.
pub(super) fn spec(draft: &Draft, folder: &Path) -> String {
    let sections = [
        [command(draft, folder), output(draft), file_knobs(draft)].concat(),
        shared_values(draft),
        seeds(draft),
        metrics(draft),
        suggested_grid(draft),
        suggested_gate(draft),
    ];
    let sections = sections.iter().filter(|lines| !lines.is_empty());
    sections.map(|lines| lines.join("\n") + "\n").collect::<Vec<_>>().join("\n")
}

fn command(draft: &Draft, folder: &Path) -> Vec<String> {
    let heading = "# How to play one run. No shell reads this: each item is one argument.";
    let mut lines = [heading, "command:", "  run:"].map(String::from).to_vec();
    lines.extend(draft.arguments.iter().map(|it| format!("    - {}", scalar(&template(it)))));
    // A harness that was given no option may take none.
    if draft.file_knobs.is_empty() {
        lines.push(commented(r#"    - "{knobs}""#, "any further knob that you set below"));
        lines.extend(knob_format(draft));
    }
    let dir = way_back(folder);
    lines.extend(
        dir.map(|dir| commented(&format!("  dir: {}", scalar(&dir)), "the working folder")),
    );
    if !draft.launch.prepare.is_empty() {
        let words: Vec<_> = draft.launch.prepare.iter().map(|it| scalar(&literal(it))).collect();
        let line = format!("  prepare: [{}]", words.join(", "));
        lines.push(commented(&line, "runs first, in the private copy"));
    }
    let mut env: Vec<_> =
        draft.launch.env.iter().map(|(name, it)| (&**name, literal(it))).collect();
    match &draft.seed_way {
        Some(SeedWay::Variable(name)) => env.push((name, "{seed}".to_owned())),
        Some(SeedWay::File(place)) => lines.push(format!("  seed: {}", file_place(place))),
        _ if draft.is_seeded() => {}
        _ => lines.push(commented("  seeded: false", "remove this once the game is given a seed")),
    }
    if matches!(&draft.results.place, ResultsPlace::File(path) if path.starts_with(USER_DATA)) {
        env.push((USER_DATA_VARIABLE, "{tmp}".to_owned()));
    }
    let env: Vec<_> = env.iter().map(|(name, it)| format!("{name}: {}", scalar(it))).collect();
    lines.extend((!env.is_empty()).then(|| format!("  env: {{{}}}", env.join(", "))));
    let has_range = draft.arguments.iter().any(|it| matches!(it.role, ArgumentRole::SeedRange(_)));
    if draft.batch > 1 || draft.has(ArgumentRole::Count) || has_range {
        lines.push(commented(&format!("  batch: {}", draft.batch), "seeds per process"));
    }
    lines.push(commented("  timeout: 10m", "per process"));
    lines
}

/// Further knobs are written as the program's last knob or its seed is.
fn knob_format(draft: &Draft) -> Option<String> {
    let is_model = |a: &&Argument| {
        matches!(a.role, ArgumentRole::Knob(_) | ArgumentRole::Seed | ArgumentRole::SeedRange(_))
    };
    let model = draft.arguments.iter().rfind(is_model)?;
    let dashes: String = model.option.as_ref()?.chars().take_while(|&c| c == '-').collect();
    match (model.lead.as_str(), dashes.as_str()) {
        ("", _) => Some(format!(r#"  knob_format: ["{dashes}{{name}}", "{{value}}"]"#)),
        (_, "--") => None,
        _ => Some(format!(r#"  knob_format: "{dashes}{{name}}={{value}}""#)),
    }
}

fn output(draft: &Draft) -> Vec<String> {
    let output = &draft.results.reading.output;
    let mut lines = vec!["  output:".to_owned()];
    lines.extend(match &draft.results.place {
        ResultsPlace::Argument(_) => {
            Some(commented(r#"    from: "{out}""#, "a fresh file for each process"))
        }
        ResultsPlace::File(path) => {
            Some(format!("    from: {}", scalar(&path_template(draft, path))))
        }
        ResultsPlace::Printed if output.from == OutputSource::Stderr => {
            Some("    from: stderr".into())
        }
        ResultsPlace::Printed => None,
    });
    let (format, detail) = match &output.format {
        Format::Json { rows } => ("json", rows.as_ref().map(|path| ("rows", path))),
        Format::KeyValue => ("key_value", None),
        Format::Csv => ("csv", None),
        Format::Regex { pattern } => ("regex", Some(("pattern", pattern))),
    };
    lines.push(format!("    format: {format}"));
    lines.extend(detail.map(|(key, text)| format!("    {key}: {}", scalar(text))));
    lines.extend(output.prefix.iter().map(|prefix| {
        commented(&format!("    prefix: {}", scalar(prefix)), "other lines are ignored")
    }));
    lines.extend(output.per_seed.map(|per_seed| match per_seed {
        PerSeed::All => commented("    per_seed: all", "a row for each of the harness's games"),
        _ => commented("    per_seed: last", "a seed has several rows; or mean, sum or all"),
    }));
    lines.extend(output.seed_field.iter().map(|field| {
        commented(&format!("    seed_field: {field}"), "the rows name seeds of the harness's own")
    }));
    if draft.never_quits {
        lines.push(commented("    stop_after_result: true", "the program does not quit"));
    }
    lines
}

/// `path`, with `{seed}` for the last number in it that is the seed.
fn path_template(draft: &Draft, path: &str) -> String {
    let path = literal(path).replacen(USER_DATA, "{tmp}", 1);
    let in_argument =
        draft.arguments.iter().find(|a| a.role == ArgumentRole::Seed).map(|a| &*a.value);
    let Some(seed) = in_argument.or(draft.seed_way.as_ref().map(|_| "1")) else { return path };
    let is_digit = |c: char| c.is_ascii_digit();
    let mut splits =
        path.rmatch_indices(seed).map(|(at, it)| (&path[..at], &path[at + it.len()..]));
    match splits.find(|(before, after)| !before.ends_with(is_digit) && !after.starts_with(is_digit))
    {
        Some((before, after)) => format!("{before}{{seed}}{after}"),
        None => path,
    }
}

fn file_knobs(draft: &Draft) -> Vec<String> {
    if draft.file_knobs.is_empty() {
        return Vec::new();
    }
    let heading = "  # Numbers in the game's own files. Runs change them in a private copy only.";
    let in_files = draft.file_knobs.iter().map(|knob| {
        format!("    {}: {}  # {}", scalar(&knob.name), file_place(&knob.place), knob.value)
    });
    let in_arguments = (draft.argument_knobs())
        .map(|(name, value)| format!("    {}: {}", scalar(name), knob_value(value)));
    [heading, "  knobs:"]
        .map(String::from)
        .into_iter()
        .chain(in_files)
        .chain(in_arguments)
        .collect()
}

fn file_place(FilePlace { file, key: (key, text), .. }: &FilePlace) -> String {
    format!("{{file: {}, {key}: {}}}", scalar(file.name()), scalar(text))
}

fn shared_values(draft: &Draft) -> Vec<String> {
    let knobs = draft.argument_knobs().filter(|_| draft.file_knobs.is_empty());
    let values = knobs.map(|(name, value)| format!("  {}: {}", scalar(name), knob_value(value)));
    under(&["# Knob values that every cell shares.", "set:"], values)
}

fn seeds(draft: &Draft) -> Vec<String> {
    let is_spaced = draft.games != GamesPerSeed::One && draft.is_seeded();
    let block = |(name, blocks_before): (&str, u64)| match is_spaced {
        true => format!(
            "  {name}: {{from: {}, count: {SEEDS_IN_A_BLOCK}, step: {SEED_STEP}}}",
            1 + blocks_before * SEEDS_IN_A_BLOCK * SEED_STEP
        ),
        false => {
            let from = 1 + blocks_before * SEEDS_IN_A_BLOCK;
            format!("  {name}: {{from: {from}, count: {SEEDS_IN_A_BLOCK}}}")
        }
    };
    let heading =
        "# Every cell plays the same seeds. The second block shows whether the first was luck.";
    let spacing =
        "# A run is several games from one seed. The step keeps two runs from sharing any.";
    let headings =
        if is_spaced { vec![heading, spacing, "seeds:"] } else { vec![heading, "seeds:"] };
    under(&headings, [("A", 0), ("B", 1)].into_iter().map(block))
}

fn metrics(draft: &Draft) -> Vec<String> {
    let clocks = draft.wall_clock_fields.iter().map(|name| {
        commented(&format!("  {}: {{ignore: true}}", scalar(name)), "differs from play to play")
    });
    under(&["metrics:"], clocks)
}

/// A grid over one of the program's own knobs, to uncomment.
fn suggested_grid(draft: &Draft) -> Vec<String> {
    let in_file = draft.file_knobs.first().map(|it| (it.name.as_str(), it.value, it.is_whole));
    let in_argument = draft.argument_knobs().find_map(|(name, text)| {
        Some((
            name,
            text.parse().ok().filter(|&it: &f64| it != 0.0 && it.to_string() == text)?,
            !text.contains('.'),
        ))
    });
    let (name, value, is_whole) = in_argument.or(in_file).unwrap_or(("some_knob", 2.0, true));
    let [lower, higher] = neighbours(value, is_whole, 0.25);
    let values = format!("#   {}: [{lower}, {value}, {higher}]", scalar(name));
    under(&["# Try several values of a knob:", "# grid:"], [values].into_iter())
}

/// A gate over the program's own metrics, to uncomment.
fn suggested_gate(draft: &Draft) -> Vec<String> {
    let mut metrics = draft.metrics();
    metrics.retain(|name, _| {
        name.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c))
            && !draft.wall_clock_fields.contains(*name)
            && *name != "seed"
    });
    let numbers = || metrics.iter().filter_map(|(name, it)| Some((*name, (*it)?.as_number()?)));
    let wins = || numbers().filter(|(name, _)| has_word(name, "win won winrate clear victory"));
    let of_totals = match draft.games {
        GamesPerSeed::Totals(games) => {
            let share = wins().find(|(_, value)| value.fract() != 0.0).or(wins().next());
            share.map(|(name, value)| match games {
                Some(games) if words_of(name).iter().any(|it| it == "wins" || it == "count") => {
                    format!("mean({name} / {games}) between 40% and 80%")
                }
                _ if value <= 1.0 => format!("mean({name}) between 40% and 80%"),
                _ => format!("mean({name}) between 40 and 80"),
            })
        }
        _ => None,
    };
    let rate = metrics.iter().find(|(_, value)| matches!(value, Some(Value::Bool(_))));
    let check = (of_totals.or(rate.map(|(name, _)| format!("rate({name}) between 40% and 80%"))))
        .or(numbers().next().map(|(name, value)| format!("median({name}) >= {value}")))
        .unwrap_or("median(some_metric) >= 1".to_owned());
    let headings = ["# Say what a good setting is, and each gets a verdict:", "# gates:"];
    under(&headings, [format!("#   - check: {check}")].into_iter())
}

/// Nothing if there are no `lines`.
fn under(headings: &[&str], lines: impl Iterator<Item = String>) -> Vec<String> {
    let all: Vec<_> = headings.iter().map(|line| (*line).to_owned()).chain(lines).collect();
    if all.len() > headings.len() { all } else { Vec::new() }
}

fn template(argument: &Argument) -> String {
    let file_name =
        || literal(&Path::new(&argument.value).file_name().unwrap_or_default().to_string_lossy());
    let value = match &argument.role {
        ArgumentRole::Fixed | ArgumentRole::Unwritten => literal(&argument.value),
        ArgumentRole::Seed => "{seed}".to_owned(),
        ArgumentRole::LastSeed => "{last_seed}".to_owned(),
        ArgumentRole::SeedRange(between) => format!("{{seed}}{between}{{last_seed}}"),
        ArgumentRole::Count => "{count}".to_owned(),
        ArgumentRole::Results => "{out}".to_owned(),
        // Jobs that run at once must not share a file.
        ArgumentRole::Written => format!("{{tmp}}/{}", file_name()),
        ArgumentRole::Knob(name) => format!("{{knob.{name}}}"),
    };
    literal(&argument.lead) + &value
}

/// `text` as a template with no placeholder.
fn literal(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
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
