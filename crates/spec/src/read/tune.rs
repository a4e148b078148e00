//! `tune:`.

use indexmap::IndexSet;
use sweepgate_core::{KnobKind, Value};

use super::arms::Arms;
use super::reader::SpecReader;
use super::{names, settings};
use crate::yaml::{Entry, Node};
use crate::{CellId, KnobSpace, Tune, TuneRange, keys};

pub(super) fn read(
    reader: &mut SpecReader,
    node: &Node,
    knobs: &KnobSpace,
    arms: &Arms,
    situations: &[String],
) -> Option<Tune> {
    let fields = reader.object(node, keys::TUNE)?;
    let budget = fields.get("budget").map_or(Some(None), |node| reader.whole(node, 1).map(Some));
    let section = reader.required(&fields, "knobs");
    let entries = section.and_then(|node| reader.entries(node));
    if let (Some(section), Some([])) = (section, entries) {
        reader.error(&section.span, "`tune` needs at least one knob to search");
    }
    let ranges: Vec<TuneRange> =
        entries.into_iter().flatten().filter_map(|entry| range(reader, entry, knobs)).collect();
    let played = arms.cells.iter().filter(|cell| cell.earlier.is_none());
    let played: IndexSet<CellId> = played.map(|cell| cell.candidate).collect();
    let cells = match (fields.get("arm"), fields.entry("arms")) {
        (Some(_), Some(both)) => {
            reader.error(&both.key_span, "`arms` cannot stand beside `arm`");
            return None;
        }
        (Some(named), None) | (None, Some(Entry { value: named, .. })) => {
            names::read(reader, named, arms)
        }
        (None, None) if played.len() <= 1 => played.into_iter().collect(),
        (None, None) => return reader.required(&fields, "arm").and(None),
    };
    // A setting must pass in every situation of the candidates named.
    let candidates: IndexSet<CellId> = cells.iter().map(|&id| arms.cells[id].candidate).collect();
    let gated = |candidate: CellId| {
        let cells = arms.cells.iter().enumerate().skip(candidate);
        let gated = cells.filter(|(_, cell)| cell.candidate == candidate && !cell.gates.is_empty());
        let gated: Vec<CellId> = gated.map(|(id, _)| id).collect();
        if gated.is_empty() { vec![candidate] } else { gated }
    };
    let cells: Vec<CellId> = candidates.into_iter().flat_map(gated).collect();
    if let Some(entry) =
        entries.into_iter().flatten().find(|e| situations.iter().any(|s| *s == *e.key))
    {
        (reader.error(
            &entry.key_span,
            format!("`{}` is a situation, so it is not for `tune` to choose", entry.key),
        ))
        .help("`across`, `over`, `along` and `versus` make a knob a situation");
    }
    let unfit =
        cells.iter().map(|&id| &arms.cells[id]).find(|c| c.gates.is_empty() || c.earlier.is_some());
    if let Some(cell) = unfit.filter(|_| arms.whole) {
        (reader.error(&node.span, format!("`{}` cannot be tuned", cell.name)))
            .help("`tune` needs an arm that is played and has gates");
    }
    ranges.iter().for_each(|range| check_gates_stay(reader, &range.name, knobs, arms, &cells));
    Some(Tune { cells, budget: budget?, knobs: ranges })
}

/// A setting is confirmed against the gates that its arm starts with. If a knob could change which
/// those are, `run` might reject what `tune` confirmed.
fn check_gates_stay(
    reader: &mut SpecReader,
    knob: &str,
    knobs: &KnobSpace,
    arms: &Arms,
    tuned: &[CellId],
) {
    let links = knobs.links.iter().flat_map(|link| link.drives.iter().map(move |d| (link, d)));
    let driven = links.filter(|(link, (_, expr))| link.name == knob || expr.mentions(knob));
    let moved: Vec<&str> = driven.map(|(_, (name, _))| name.as_str()).chain([knob]).collect();
    for (filter, offered) in &arms.gate_filters {
        if moved.iter().any(|name| filter.reads(name))
            && tuned.iter().any(|id| offered.contains(id))
        {
            let message = format!("`tune` moves `{knob}`, which decides whether this gate applies");
            reader
                .error(&filter.span, message)
                .help("choose this gate's cells by `arms` or `except`");
        }
    }
}

fn range(reader: &mut SpecReader, entry: &Entry, knobs: &KnobSpace) -> Option<TuneRange> {
    let knob = settings::knob(reader, entry, knobs)?;
    if !matches!(knob.kind, KnobKind::Number | KnobKind::Integer | KnobKind::Any) {
        (reader.error(
            &entry.key_span,
            format!("`{}` is not a number, so it has no range", knob.name),
        ))
        .help("give each of its values an arm");
        return None;
    }
    let fields = reader.object(&entry.value, keys::TUNE_RANGE)?;
    let [from, to] = ["from", "to"].map(|key| {
        let node = reader.required(&fields, key)?;
        let end = reader.number(node)?;
        knob.check(&Value::Number(end)).map_err(|why| reader.error(&node.span, why)).ok()?;
        Some(end)
    });
    if from? >= to? {
        reader.error(&entry.value.span, "`from` must be below `to`");
        return None;
    }
    Some(TuneRange { name: knob.name, from: from?, to: to? })
}
