//! The report of `tune`.

use sweepgate_core::Value;
use sweepgate_core::text::{count, list};
use sweepgate_gates::{Outcome, Verdict};
use sweepgate_search::tune::{Finalist, Judged, KnobChange, Measurement, Prospects, Tuning};

use super::chart::plot;
use crate::document::{Document, Table, Text, Tone};
use crate::format::{NONE, interval, signed, value};

pub fn document(tuning: &Tuning) -> Document {
    let mut document = Document::new(Text::outcome(tuning.outcome), &tuning.name);
    document.lead.paragraph(format!("{} {}", answer(tuning), effort(tuning)));
    changes(&mut document, tuning);
    match (tuning.finalists.last(), &tuning.prospects) {
        (Some(finalist), _) => confirmation(&mut document, tuning, finalist),
        (None, Some(prospects)) => estimates(&mut document, tuning, prospects),
        (None, None) => {}
    }
    document.section("Next").bullets(advice(tuning));
    document
}

fn answer(tuning: &Tuning) -> String {
    const MOST_NAMED: usize = 4;
    let cells = match tuning.cells.len() {
        ..=MOST_NAMED => list(tuning.cells.iter().map(|cell| &cell.name)),
        many => count(many, "cell"),
    };
    let passes = if tuning.cells.len() == 1 { "passes" } else { "pass" };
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
        tuning.budget,
        tuning.search_runs,
        count(tuning.settings_tried, "setting"),
        tuning.confirmation_runs
    )
}

fn changes(document: &mut Document, tuning: &Tuning) {
    let accepted = tuning.outcome == Outcome::Accepted;
    let mut table =
        Table::new(["knob", "was", if accepted { "now" } else { "tried" }, "range", "worth"])
            .right_aligned(1..3);
    for change in &tuning.changes {
        let number = |number: f64| Value::from(number).to_string();
        let (tone, strong) = if change.is_change() {
            (Tone::Plain, Tone::Strong)
        } else {
            (Tone::Quiet, Tone::Quiet)
        };
        let range =
            format!("{} to {} {}", number(change.range[0]), number(change.range[1]), change.unit);
        table.row([
            Text::new(&change.knob, tone),
            Text::new(change.was.map_or(NONE.to_owned(), number), tone),
            Text::new(number(change.now), strong),
            Text::new(range.trim_end(), Tone::Quiet),
            Text::new(worth(change, tuning.cells.len() > 1), tone),
        ]);
    }
    let section =
        document.section(if accepted { "Changes" } else { "The best try, which is not confirmed" });
    section.table(table).chart(plot(tuning).draw().named("tune"));
    if tuning.changes.iter().any(|change| change.worth.is_some()) {
        section.note(
            "Worth is the search's estimate of what undoing that change alone would take away.",
        );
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

fn confirmation(document: &mut Document, tuning: &Tuning, finalist: &Finalist) {
    let mut table = Table::new(["seeds", "runs", "estimate", "interval", ""]).right_aligned(1..3);
    for gate in &finalist.gates {
        table.caption(caption(gate, tuning.cells.len() > 1));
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
    let section =
        document.section("Confirmation, on seeds that the search never played").table(table);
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

fn estimates(document: &mut Document, tuning: &Tuning, prospects: &Prospects) {
    let mut table =
        Table::new(["gate", "cell", "nearest the start", "best try", "chance of passing"])
            .right_aligned(2..);
    for gate in &prospects.gates {
        let estimate = |stat: f64| match gate.is_rate {
            true => format!("{:.0}%", 100.0 * stat),
            false => value(stat, false),
        };
        table.row([
            Text::from(&gate.check),
            if tuning.cells.len() > 1 { gate.cell.as_str() } else { "" }.into(),
            estimate(gate.was).into(),
            estimate(gate.now).into(),
            format!("{:.0}%", 100.0 * gate.chance).into(),
        ]);
    }
    document.section("The search's estimates").table(table);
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
    match tuning.outcome {
        Outcome::Accepted | Outcome::Incomplete => {}
        _ if tuning.prospects.is_none() => advice.push(
            "Only the start was tried: `budget` leaves nothing to search with, or no knob may move."
                .to_owned(),
        ),
        // Repeated confirmations on the same blocks would eventually pass by chance.
        _ if was_near => advice.push("Declare larger blocks, on fresh seeds, and tune again.".to_owned()),
        _ => advice.push("Widen the ranges, add a knob that bears on the gates, or raise `budget`.".to_owned()),
    }
    advice
}
