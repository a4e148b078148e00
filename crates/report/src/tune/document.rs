//! The report of `tune`.

use sweepgate_core::Value;
use sweepgate_core::text::{count, grouped, list};
use sweepgate_gates::{Outcome, Verdict};
use sweepgate_search::tune::{Finalist, Judged, KnobChange, Measurement, Obstacle, Tuning};

use super::chart::{self, MOST_ROWS, first_rows};
use super::{TunedSpec, obstacles};
use crate::document::{Document, Section, Table, Text, Tone};
use crate::format::{NONE, interval, signed, value};

/// With more gates and groups than this, the confirmation gives each a row and not a table.
const MOST_IN_FULL: usize = 4;

pub fn document(tuning: &Tuning, spec: &TunedSpec) -> Document {
    let mut document = Document::new(Text::outcome(tuning.outcome), &tuning.name);
    document.lead.paragraph(format!("{} {}", answer(tuning, spec), effort(tuning)));
    document.lead.bullets(obstacles::sentences(tuning));
    changes(&mut document, tuning, spec);
    match tuning.finalists.last() {
        Some(finalist) => confirmation(&mut document, tuning, finalist),
        None if tuning.targets.is_empty() => {}
        None => estimates(&mut document, tuning),
    }
    document.section("Next").bullets(advice(tuning));
    document
}

fn answer(tuning: &Tuning, spec: &TunedSpec) -> String {
    let cells = match &spec.candidates[..] {
        [only] if only.name.is_empty() => format!("`{}`", tuning.name),
        few if few.len() <= MOST_IN_FULL => list(few.iter().map(|candidate| &candidate.name)),
        many => count(many.len(), "candidate"),
    };
    let passes = if spec.candidates.len() == 1 { "passes" } else { "pass" };
    let changed = tuning.changes.iter().filter(|change| change.is_change()).count();
    let of_all = format!("{changed} of {}", count(tuning.changes.len(), "knob"));
    match (tuning.outcome, tuning.finalists.len()) {
        (Outcome::Accepted, _) if changed == 0 => format!("{cells} {passes} with no change."),
        (Outcome::Accepted, _) => format!("{cells} {passes} with {of_all} changed."),
        (Outcome::Incomplete, _) => format!("Failed runs keep {cells} from passing."),
        (_, 0) => format!("No setting found for {cells} had a real chance of passing."),
        (_, tried) => {
            format!("No setting for {cells} was confirmed, of {} tried.", count(tried, "finalist"))
        }
    }
}

fn effort(tuning: &Tuning) -> String {
    format!(
        "That took {} of {} allowed: {} to search {}, and {} to confirm.",
        count(tuning.runs as usize, "run"),
        grouped(tuning.budget as usize),
        grouped(tuning.search_runs as usize),
        count(tuning.settings_tried, "setting"),
        grouped(tuning.confirmation_runs as usize)
    )
}

fn changes(document: &mut Document, tuning: &Tuning, spec: &TunedSpec) {
    let accepted = tuning.outcome == Outcome::Accepted;
    let mut table =
        Table::new(["knob", "was", if accepted { "now" } else { "tried" }, "range", "worth"])
            .right_aligned(1..3);
    for (change, unit) in tuning.changes.iter().zip(&spec.units) {
        let number = |number: f64| Value::from(number).to_string();
        let (tone, strong) = if change.is_change() {
            (Tone::Plain, Tone::Strong)
        } else {
            (Tone::Quiet, Tone::Quiet)
        };
        let range = format!("{} to {} {}", number(change.range[0]), number(change.range[1]), unit);
        table.row([
            Text::new(&change.knob, tone),
            Text::new(change.was.map_or(NONE.to_owned(), number), tone),
            Text::new(number(change.now), strong),
            Text::new(range.trim_end(), Tone::Quiet),
            Text::new(worth(change, has_several(tuning)), tone),
        ]);
    }
    let section =
        document.section(if accepted { "Changes" } else { "The best try, which is not confirmed" });
    section.table(table).chart(chart::knobs(tuning).draw().named("tune"));
    if tuning.changes.iter().any(|change| change.worth.is_some()) {
        section.note("Worth is the search's estimate of what that change does, given the others.");
    }
}

fn worth(change: &KnobChange, name_cell: bool) -> String {
    match (&change.worth, change.was) {
        (Some(worth), _) => {
            let gain = signed(rough(worth.with - worth.without), worth.is_rate);
            let cell = if name_cell { format!(" in {}", worth.cell) } else { String::new() };
            format!("{gain}{} on {}{cell}", if worth.is_rate { " pts" } else { "" }, worth.stat)
        }
        _ if !change.is_change() => "left alone".to_owned(),
        (None, None) => "had no value".to_owned(),
        (None, Some(_)) => "was outside the range".to_owned(),
    }
}

/// Rounds to two digits, since the search estimates no more precisely.
fn rough(estimate: f64) -> f64 {
    format!("{estimate:.1e}").parse().unwrap_or(estimate)
}

/// Whether the targets lie in more than one cell or group.
pub(super) fn has_several(tuning: &Tuning) -> bool {
    let judged = tuning.finalists.iter().flat_map(|it| &it.gates).map(|gate| &gate.cell);
    let mut cells = tuning.targets.iter().map(|target| &target.cell).chain(judged);
    cells.next().is_some_and(|first| cells.any(|cell| cell != first))
}

/// A row for each cell or group, under its gate.
fn by_target(tuning: &Tuning, finalist: &Finalist) -> Table {
    let mut table = Table::new(["", "runs", "was", "now", "interval", ""]).right_aligned(1..4);
    let mut gates = first_rows(&finalist.gates, |gate| gate.verdict);
    gates.sort_by_key(|gate| finalist.gates.iter().position(|first| first.check == gate.check));
    for of_gate in gates.chunk_by(|a, b| a.check == b.check) {
        table.caption(&of_gate[0].check);
        for Judged { cell, check, pooled, is_rate, verdict, .. } in of_gate {
            let was = tuning.targets.iter().find(|it| it.cell == *cell && it.check == *check);
            let bound = if pooled.at_least { "≥" } else { "" };
            table.row([
                Text::name(cell),
                grouped(pooled.runs).into(),
                Text::new(
                    was.map_or(NONE.to_owned(), |it| estimate(it.was, *is_rate)),
                    Tone::Quiet,
                ),
                format!("{bound}{}", value(pooled.value, *is_rate)).into(),
                pooled.ci.map(|ci| interval(ci, *is_rate)).unwrap_or_default().into(),
                Text::verdict(*verdict),
            ]);
        }
    }
    table
}

/// Each gate's blocks, and their pool.
fn by_block(tuning: &Tuning, finalist: &Finalist) -> Table {
    let mut table = Table::new(["seeds", "runs", "estimate", "interval", ""]).right_aligned(1..3);
    for gate in &finalist.gates {
        table.caption(caption(gate, has_several(tuning)));
        let row = |measured: &Measurement, verdict: Text| {
            let bound = if measured.at_least { "≥" } else { "" };
            [
                measured.block.as_deref().unwrap_or("pooled").into(),
                measured.runs.to_string().into(),
                format!("{bound}{}", value(measured.value, gate.is_rate)).into(),
                measured.ci.map(|ci| interval(ci, gate.is_rate)).unwrap_or_default().into(),
                verdict,
            ]
        };
        match gate.blocks.as_slice() {
            [only] => table.row(row(only, Text::verdict(gate.verdict))),
            blocks => {
                for block in blocks {
                    table.row(row(block, Text::default()));
                }
                table.row(row(&gate.pooled, Text::verdict(gate.verdict)))
            }
        };
    }
    table
}

fn confirmation(document: &mut Document, tuning: &Tuning, finalist: &Finalist) {
    let is_long =
        finalist.gates.len() > MOST_IN_FULL || finalist.gates.iter().any(|it| it.blocks.is_empty());
    let table = if is_long { by_target(tuning, finalist) } else { by_block(tuning, finalist) };
    let section =
        document.section("Confirmation, on seeds that the search never played").table(table);
    add_targets(section, tuning, finalist.gates.len());
    if is_long {
        section.note("Was is the search's estimate for the start.");
    }
    let place = tuning.finalists.len();
    let abandoned = if finalist.abandoned { " It was abandoned, with no hope left." } else { "" };
    section.note(format!(
        "This is finalist {place}, so its pooled intervals must clear at 1/{} of the usual error.{abandoned}",
        finalist.candidates
    ));
    for flag in &finalist.flags {
        let (cell, kind) = (&flag.cell, flag.kind.as_str());
        section.paragraph(format!(
            "`{cell}` is flagged `{kind}`, which `fail_on` lists. {}",
            flag.detail
        ));
    }
}

fn caption(gate: &Judged, name_cell: bool) -> String {
    let mut caption =
        if name_cell { format!("{}: {}", gate.cell, gate.check) } else { gate.check.clone() };
    if gate.against_arm && !gate.thresholds.is_empty() {
        let thresholds: Vec<String> =
            gate.thresholds.iter().map(|&t| value(t, gate.is_rate)).collect();
        caption += &format!(" (here {})", thresholds.join(" to "));
    }
    if gate.unusable > 0 {
        caption += &format!(", with {} failed or without a value", count(gate.unusable, "run"));
    }
    caption
}

fn estimates(document: &mut Document, tuning: &Tuning) {
    let mut table = Table::new(["gate", "", "nearest the start", "best try", "chance of passing"])
        .right_aligned(2..);
    for target in first_rows(&tuning.targets, |target| target.chance) {
        table.row([
            Text::from(&target.check),
            if has_several(tuning) { target.cell.as_str() } else { "" }.into(),
            estimate(target.was, target.is_rate).into(),
            estimate(target.now, target.is_rate).into(),
            estimate(target.chance, true).into(),
        ]);
    }
    add_targets(
        document.section("The search's estimates").table(table),
        tuning,
        tuning.targets.len(),
    );
}

/// Adds their chart, and says so if a table of `rows` was cut short.
fn add_targets(section: &mut Section, tuning: &Tuning, rows: usize) {
    if let Some(plot) = chart::targets(tuning) {
        section.chart(plot.draw().named("tune-targets"));
    }
    if rows > MOST_ROWS {
        section.note(format!("These are the worst {MOST_ROWS} of {rows}; tune.json has them all."));
    }
}

/// One of the search's estimates, which are too rough for a share's decimals.
pub(super) fn estimate(stat: f64, is_rate: bool) -> String {
    if is_rate { format!("{}%", (100.0 * stat).round() + 0.0) } else { value(stat, false) }
}

fn advice(tuning: &Tuning) -> Vec<String> {
    let mut advice = Vec::new();
    if let Some((failed, cause)) = &tuning.failures {
        advice.push(format!("Look into {} of the search: {cause}", count(*failed, "failed run")));
    }
    let at_bound = tuning.changes.iter().filter(|change| change.at_bound);
    let at_bound: Vec<&str> = at_bound.map(|change| change.knob.as_str()).collect();
    if !at_bound.is_empty() {
        advice.push(format!("No room is left in {}. Widen the range if you can.", list(at_bound)));
    }
    let last = tuning.finalists.last();
    if last.is_some_and(|finalist| finalist.gates.iter().any(|gate| gate.blocks.len() == 1))
        && tuning.outcome == Outcome::Accepted
    {
        advice.push("The pass rests on one block of seeds. Declare a second one.".to_owned());
    }
    let was_near = last.is_some_and(|f| f.gates.iter().all(|gate| gate.verdict != Verdict::Fail));
    let was_near = obstacles::gravest(tuning).map_or(was_near, |it| it == Obstacle::TooClose);
    match tuning.outcome {
        Outcome::Accepted | Outcome::Incomplete => {}
        _ if tuning.targets.is_empty() => advice.push(
            "Only the start was tried: `budget` leaves nothing to search with, or no knob may move."
                .to_owned(),
        ),
        // Repeated confirmations on the same blocks would eventually pass by chance.
        _ if was_near => advice.push("Declare larger blocks, on fresh seeds, and tune again.".to_owned()),
        _ => advice.push("Widen the ranges, add a knob that bears on the gates, or raise `budget`.".to_owned()),
    }
    advice
}
