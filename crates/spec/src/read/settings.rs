//! `set:`, `--set` and `linked:`.

use sweepgate_core::{KnobInfo, KnobKind, KnobValues, Value};

use super::reader::SpecReader;
use super::scope::Scope;
use crate::diagnostic::Diagnostic;
use crate::expr::Parser;
use crate::knobs::read_value;
use crate::yaml::{Content, Entry, Node};
use crate::{KnobSpace, Link};

/// The knob that a key names.
pub(super) fn knob(reader: &mut SpecReader, entry: &Entry, knobs: &KnobSpace) -> Option<KnobInfo> {
    let unknown = |help| {
        reader.error(&entry.key_span, format!("unknown knob `{}`", entry.key)).help(help);
    };
    knobs.find(&entry.key).map_err(unknown).ok()
}

pub(super) fn value(reader: &mut SpecReader, node: &Node, knob: &KnobInfo) -> Option<Value> {
    if let Content::List(items) = &node.content {
        // Only a command's knob of no declared type can be a list.
        if knob.kind == KnobKind::Any {
            let items: Vec<_> = items.iter().map(|item| value(reader, item, knob)).collect();
            return items.into_iter().collect::<Option<_>>().map(Value::List);
        }
        (reader.error(&node.span, format!("`{}` takes one value, not a list", knob.name)))
            .help("to try several values, put them under `grid`; to pass them as one, quote them");
        return None;
    }
    let text = reader.text(node)?;
    read_value(knob, text, node.plain().is_none()).map_err(|why| reader.error(&node.span, why)).ok()
}

pub(super) fn read_set(
    reader: &mut SpecReader,
    node: Option<&Node>,
    knobs: &KnobSpace,
) -> KnobValues {
    let entries = node.and_then(|node| reader.entries(node)).unwrap_or_default();
    let read = |entry: &Entry| {
        let knob = knob(reader, entry, knobs)?;
        let value = value(reader, &entry.value, &knob)?;
        Some((knob.name, value))
    };
    entries.iter().filter_map(read).collect()
}

pub(super) fn read_overrides(
    reader: &mut SpecReader,
    set: &[(String, String)],
    knobs: &KnobSpace,
) -> KnobValues {
    let read = |(name, text): &(String, String)| {
        let problem = |why: String| Diagnostic::unplaced(format!("--set {name}={text}: {why}"));
        let value = match knobs.find(name) {
            Ok(knob) => read_value(&knob, text, false).map_err(problem),
            Err(help) => Err(problem(format!("unknown knob `{name}`")).with_help(help)),
        };
        Some((name.clone(), value.map_err(|problem| reader.report(problem)).ok()?))
    };
    set.iter().filter_map(read).collect()
}

/// Adds the linked knobs to `knobs`.
pub(super) fn read_links(reader: &mut SpecReader, node: Option<&Node>, knobs: &mut KnobSpace) {
    let entries = node.and_then(|node| reader.entries(node)).unwrap_or_default();
    let own = knobs.clone();
    for entry in entries {
        if own.get(&entry.key).is_some() {
            (reader.error(&entry.key_span, format!("`{}` is a knob already", entry.key)))
                .help("give the linked knob a new name");
            continue;
        }
        let driven = reader.entries(&entry.value).unwrap_or_default();
        if driven.is_empty() {
            (reader.error(&entry.key_span, format!("`{}` drives no knob", entry.key)))
                .help(format!("such as `{0}: {{some_knob: 1 + {0}}}`", entry.key));
        }
        let names: Vec<_> = driven.iter().map(|driven| &*driven.key).collect();
        let help = format!("Drives {}", names.join(", "));
        knobs.declared.push(KnobInfo { help, ..KnobInfo::new(&entry.key, KnobKind::Number) });
        let scope = Scope::of_knobs(knobs);
        let read = |driven: &Entry| {
            let knob = knob(reader, driven, &own)?;
            let (expr, uses) = reader.parse(&driven.value, Parser::expression)?;
            scope.check_expr(reader, &expr, &uses, &driven.value.span)?;
            Some((knob.name, expr))
        };
        let drives = driven.iter().filter_map(read).collect();
        knobs.links.push(Link { name: entry.key.to_string(), drives });
    }
}
