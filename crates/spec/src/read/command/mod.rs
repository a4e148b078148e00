//! The `command:` section.

mod arguments;
mod files;
mod keys;
mod output;
mod registry;
mod serve;

use std::path::Path;
use std::time::Duration;

use sweepgate_core::text::list;

use super::Environment;
use super::reader::{Fields, SpecReader};
use crate::command::{CommandSpec, Piece};
use crate::yaml::{Content, Node};
use crate::{Cell, KnobSpace};
use files::PatchReader;
pub(super) use files::infer_integers;
pub(crate) use keys::KEYS;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

/// Reads the section and its knob registry. `dir` is the spec's folder.
pub(super) fn read(
    reader: &mut SpecReader,
    node: &Node,
    dir: &Path,
    environment: &mut dyn Environment,
) -> Option<(CommandSpec, KnobSpace)> {
    if matches!(node.content, Content::Scalar { .. } | Content::List(_)) {
        (reader.error(&node.span, "`command` takes a mapping"))
            .help(r#"such as `command: {run: [./bot, "--seed={seed}"]}`"#);
        return None;
    }
    let fields = reader.object(node, KEYS)?;
    let mark = reader.mark();
    let run = reader.required(&fields, "run");
    let dir = (fields.get("dir").and_then(|node| reader.text(node)))
        .map_or(dir.to_owned(), |own| dir.join(own));
    let mut in_files = PatchReader::new(environment, &dir);
    let (knobs, space) = registry::read(reader, fields.get("knobs"), &mut in_files);
    if let Some(node) = fields.get("seed") {
        in_files.seed(reader, node);
    }
    let knob_separator = fields.get("knob_separator").and_then(|node| reader.string(node));
    let place =
        arguments::PlaceholderRules { knobs: &space, has_separator: knob_separator.is_some() };
    let command = CommandSpec {
        run: run.map(|node| arguments::read_run(reader, node, place, "run")).unwrap_or_default(),
        env: arguments::read_env(reader, fields.get("env"), place),
        knob_format: arguments::read_knob_format(reader, fields.get("knob_format"), place),
        output: output::read(reader, fields.get("output"), place),
        patches: in_files.patches.into(),
        prepare: (fields.get("prepare").map(|node| files::read_prepare(reader, node, place)))
            .unwrap_or_default(),
        batch: fields.get("batch").and_then(|node| reader.whole(node, 1)).unwrap_or(1),
        serve: fields.get("serve").and_then(|node| reader.boolean(node)).unwrap_or(false),
        timeout: fields.get("timeout").and_then(|n| duration(reader, n)).unwrap_or(DEFAULT_TIMEOUT),
        max_jobs: fields.get("max_jobs").and_then(|n| reader.whole(n, 1)).map(|n| n as usize),
        inputs: fields.get("inputs").map(|node| texts(reader, node)).unwrap_or_default(),
        ok_errors: fields.get("ok_errors").map(|node| texts(reader, node)).unwrap_or_default(),
        ok_exit_codes: fields.get("ok_exit_codes").map_or(vec![0], |node| exit_codes(reader, node)),
        seeded: fields.get("seeded").and_then(|node| reader.boolean(node)).unwrap_or(true),
        identity: identity(node, &["timeout", "max_jobs"]).to_string(),
        spec_text: reader.source.to_owned(),
        dir,
        knob_separator,
        knobs,
    };
    // A placeholder that could not be read would be reported again as one that is missing.
    if !reader.is_sound_since(mark) || command.run.is_empty() {
        return None;
    }
    files::check_is_rebuilt(reader, &fields, &command);
    match command.serve {
        true => serve::check(reader, &fields, &command),
        false => check_placeholders(reader, &fields, &command),
    }
    Some((command, space))
}

/// Checks that every knob that the cells set reaches the program, and that none it needs is unset.
pub(super) fn check_cells(
    reader: &mut SpecReader,
    node: &Node,
    command: &CommandSpec,
    knobs: &KnobSpace,
    cells: &[Cell],
) {
    let entries = reader.entries(node).unwrap_or_default();
    let span = entries.iter().find(|e| &*e.key == "run").map_or(&node.span, |e| &e.value.span);
    let played = || cells.iter().filter(|cell| cell.earlier.is_none());
    for piece in command.pieces() {
        let Piece::Knob(name) = piece else { continue };
        let has_default = command.knobs.get(name).is_some_and(|knob| knob.default.is_some());
        if let Some(cell) = played().find(|cell| !has_default && !knobs.is_set(&cell.set, name)) {
            let message = format!("`{{knob.{name}}}` has no value in cell `{}`", cell.name);
            (reader.error(span, message)).help(
                "give it one under the top-level `set`, or a `default` under `command.knobs`",
            );
        }
    }
    let has_file = command.serve || command.is_given(&Piece::KnobsFile);
    let mut set = std::collections::BTreeSet::new();
    for name in played().flat_map(|cell| cell.set.keys()) {
        match knobs.links.iter().find(|link| link.name == *name) {
            Some(link) => set.extend(link.drives.iter().map(|(driven, _)| driven)),
            None => set.extend([name]),
        }
    }
    set.retain(|name| !command.patches.has_knob(name));
    files::check_values(
        reader,
        entries.iter().find(|e| &*e.key == "knobs").map_or(node, |e| &e.value),
        command,
        knobs,
        played(),
    );
    let is_lost = |name: &&&String| !command.is_given(&Piece::Knob((**name).clone()));
    let lost: Vec<_> = set.iter().filter(is_lost).collect();
    if let Some(first) = lost.first().filter(|_| !has_file && !command.is_given(&Piece::Knobs)) {
        let message = format!("the spec sets {}, which the program is never given", list(&lost));
        reader.error(span, message).help(format!(
            r#"add "{{knobs}}" to `run`, or "{{knob.{first}}}" where the value belongs"#
        ));
    }
    let paths: std::collections::BTreeSet<_> = (set.iter().filter(|_| has_file))
        .map(|&name| command.knobs.get(name).and_then(|knob| knob.name.as_ref()).unwrap_or(name))
        .map(String::as_str)
        .collect();
    let holder = if command.serve { "a request" } else { "`{knobs_file}`" };
    for path in &paths {
        let mut parents = path.match_indices('.').map(|(dot, _)| &path[..dot]);
        if let Some(parent) = parents.find(|parent| paths.contains(parent)) {
            let message = format!("{holder} cannot hold both `{parent}` and `{path}`");
            reader.error(span, message).help("its JSON is nested at dots; rename one of them");
        }
    }
}

fn check_placeholders(reader: &mut SpecReader, fields: &Fields, command: &CommandSpec) {
    let span = |key: &str| fields.get(key).map_or(&fields.span, |node| &node.span);
    let is_in_file = command.patches.seed_file().is_some();
    let has_seed =
        is_in_file || command.is_given(&Piece::Seed) || command.is_given(&Piece::LastSeed);
    if command.seeded && !has_seed {
        reader.error(span("run"), "the program is given no seed").help(
            r#"add an argument such as "--seed={seed}"; if it takes none, name its constant with `seed: {file: bot.py, at: SEED}`, or say `seeded: false`"#,
        );
    }
    let has_range = command.is_given(&Piece::Seed) && command.is_given(&Piece::LastSeed);
    if command.batch > 1 && !is_in_file && !has_range && !command.is_given(&Piece::Count) {
        (reader.error(span("batch"), "the program is not told how many seeds a batch has"))
            .help(r#"add an argument such as "--runs={count}" or "{seed}:{last_seed}""#);
    }
    for (piece, name) in [(Piece::Out, "{out}"), (Piece::Tmp, "{tmp}")] {
        if command.output.file().is_some_and(|path| path.has(&piece)) && !command.is_given(&piece) {
            let message = format!("results are read from `{name}`, but the program is not told it");
            (reader.error(span("output"), message))
                .help(format!(r#"add an argument such as "--out={name}" to `run`"#));
        }
    }
    if command.shares_results_file() && command.max_jobs != Some(1) {
        let message = "jobs would write the same file, so only one runs at a time";
        reader.warning(span("output"), message).help(
            r#"give the program "{out}" as its path and read from that, or say `max_jobs: 1`"#,
        );
    }
}

/// Seconds, or a number with a unit.
fn duration(reader: &mut SpecReader, node: &Node) -> Option<Duration> {
    const YEAR: Duration = Duration::from_secs(365 * 86_400);
    // In upper case, `10M` would be ten months.
    let text = reader.text(node)?.to_lowercase();
    let unit = if text.ends_with(char::is_alphabetic) { "" } else { "s" };
    let time = humantime::parse_duration(&format!("{text}{unit}")).ok();
    (time.filter(|time| (Duration::from_millis(1)..=YEAR).contains(time)))
        .or_else(|| reader.mismatch(node, "a time such as `500ms`, `90s`, `10m` or `2h`"))
}

fn texts(reader: &mut SpecReader, node: &Node) -> Vec<String> {
    reader.items(node).iter().filter_map(|item| reader.string(item)).collect()
}

fn exit_codes(reader: &mut SpecReader, node: &Node) -> Vec<i32> {
    let items = reader.items(node);
    if items.is_empty() {
        reader.error(&node.span, "with no exit code, every run would fail");
    }
    let code = |item: &Node| {
        let code = reader.text(item)?.parse().ok();
        code.or_else(|| reader.mismatch(item, "an exit code"))
    };
    items.iter().filter_map(code).collect()
}

/// A node as JSON with sorted keys, less the top-level keys in `except`.
fn identity(node: &Node, except: &[&str]) -> serde_json::Value {
    match &node.content {
        Content::Null => serde_json::Value::Null,
        Content::Scalar { text, .. } => (**text).into(),
        Content::List(items) => items.iter().map(|item| identity(item, &[])).collect(),
        Content::Map(entries) => {
            let mut kept: Vec<_> = entries.iter().filter(|e| !except.contains(&&*e.key)).collect();
            kept.sort_by_key(|entry| &entry.key);
            kept.iter().map(|entry| (&*entry.key, identity(&entry.value, &[]))).collect()
        }
    }
}
