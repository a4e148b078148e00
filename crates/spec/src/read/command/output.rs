//! `command.output`.

use super::arguments::{PlaceholderRules, read_template};
use super::keys::{FORMATS, OUTPUT};
use crate::command::{Format, Output, OutputSource, PerSeed};
use crate::expr::Parser;
use crate::read::reader::{Fields, SpecReader};
use crate::yaml::Node;

pub(super) fn read(
    reader: &mut SpecReader,
    node: Option<&Node>,
    place: PlaceholderRules,
) -> Output {
    let Some(fields) = node.and_then(|node| reader.object(node, OUTPUT)) else {
        return Output::default();
    };
    let per_seed = fields.get("per_seed").and_then(|node| reader.choice(node, PerSeed::NAMES));
    let stop = fields.get("stop_after_result").filter(|node| reader.boolean(node) == Some(true));
    if let (Some(stop), Some(_)) = (stop, per_seed) {
        (reader.error(&stop.span, "with `per_seed`, no row is known to be a seed's last"))
            .help("pick the final row with `prefix` instead");
    }
    Output {
        from: fields.get("from").and_then(|node| source(reader, node, place)).unwrap_or_default(),
        format: format(reader, &fields).unwrap_or_default(),
        prefix: fields.get("prefix").and_then(|n| reader.string(n)).filter(|text| !text.is_empty()),
        seed_field: fields.get("seed_field").and_then(|node| reader.string(node)),
        per_seed: per_seed.map(|choice| PerSeed::CHOICES[choice]),
        failed_when: (fields.get("failed_when"))
            .and_then(|node| reader.parse(node, Parser::expression))
            .map(|(condition, _)| condition),
        stop_after_result: stop.is_some(),
    }
}

fn source(reader: &mut SpecReader, node: &Node, place: PlaceholderRules) -> Option<OutputSource> {
    match reader.text(node)?.to_ascii_lowercase().as_str() {
        "stdout" => Some(OutputSource::Stdout),
        "stderr" => Some(OutputSource::Stderr),
        "" => reader.mismatch(node, "`stdout`, `stderr` or a path"),
        _ => read_template(reader, node, place, false).map(OutputSource::File),
    }
}

fn format(reader: &mut SpecReader, fields: &Fields) -> Option<Format> {
    let name = match fields.get("format") {
        Some(node) => FORMATS[reader.choice(node, FORMATS)?],
        None if fields.get("pattern").is_some() => "regex",
        None => "json",
    };
    for (key, owner) in [("rows", "json"), ("pattern", "regex")] {
        if let Some(entry) = fields.entry(key).filter(|_| name != owner) {
            reader.error(&entry.key_span, format!("`{key}` belongs to `format: {owner}`"));
        }
    }
    Some(match name {
        "json" => Format::Json { rows: fields.get("rows").and_then(|node| reader.string(node)) },
        "key_value" => Format::KeyValue,
        "csv" => Format::Csv,
        _ => {
            let node = reader.required(fields, "pattern")?;
            Format::Regex { pattern: pattern(reader, node)? }
        }
    })
}

fn pattern(reader: &mut SpecReader, node: &Node) -> Option<String> {
    let text = reader.text(node)?;
    match regex::Regex::new(text) {
        Ok(regex) if regex.capture_names().flatten().next().is_some() => {
            return Some(text.to_owned());
        }
        Ok(_) => (reader.error(&node.span, "the pattern has no named group"))
            .help(r"each metric is one, as in 'survived (?<survival_s>\S+)'"),
        Err(error) => {
            // The library draws the pattern above its last line, as the diagnostic does already.
            let error = error.to_string();
            let why = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            reader.error(&node.span, format!("the pattern is not a regular expression: {why}"))
        }
    };
    None
}
