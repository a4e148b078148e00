//! The report of `diff`.

pub(crate) mod against;

use std::cmp::Reverse;

use sweepgate_analysis::diff::{Both, CellDiff, Change, Diff, Effect, StatRole, ValueChange};
use sweepgate_core::Value;
use sweepgate_core::text::{count, list, number};

use crate::document::{Document, Section, Table, Text, Tone};
use crate::format;

const MOST_CELLS: usize = 12;
const MOST_EFFECTS: usize = 20;
const FEWEST_OF_A_ROLE: usize = 4;
/// Effects within noise fill the table only up to this many rows.
const MOST_WITH_NOISE: usize = 8;
const MOST_NAMED: usize = 4;

/// `folders` names the two builds.
pub fn document(diff: &Diff, folders: Both<&str>) -> Document {
    let (answer, tone) = words(diff.outcome);
    let mut document =
        Document::new(Text::new(answer, tone), format!("{} → {}", folders.before, folders.after));
    document.lead.paragraph(summary(diff));
    effects(document.section("Effects"), diff, effects_of(diff).collect());
    let mut differing: Vec<&CellDiff> =
        diff.cells.iter().filter(|cell| cell.outcome != Change::Identical).collect();
    differing.sort_by_key(|cell| Reverse(cell.outcome));
    let shown = &differing[..differing.len().min(MOST_CELLS)];
    let section = document.section("Cells that are not identical");
    shown.iter().for_each(|cell| describe(section, cell));
    if differing.len() > shown.len() {
        section.note(format!("And {} more; --json lists them all.", differing.len() - shown.len()));
    }
    document.section("Unmatched or left out").bullets(not_compared(diff));
    document
}

fn words(change: Change) -> (&'static str, Tone) {
    match change {
        Change::Identical => ("identical", Tone::Good),
        Change::WithinNoise => ("within noise", Tone::Unsure),
        Change::Changed => ("changed", Tone::Bad),
    }
}

fn summary(diff: &Diff) -> String {
    let cells = count(diff.cells.len(), "cell");
    let runs = count(diff.cells.iter().map(|cell| cell.compared).sum(), "run");
    let with = |change| diff.cells.iter().filter(|cell| cell.outcome == change).count();
    let tally = [Change::Changed, Change::WithinNoise, Change::Identical]
        .into_iter()
        .filter(|&change| with(change) > 0)
        .map(|change| format!("{} {}", with(change), words(change).0));
    let tally = format!("Of {cells} in both: {}.", tally.collect::<Vec<_>>().join(", "));
    let runs_differ =
        |cell: &CellDiff| !cell.differing_metrics.is_empty() || !cell.effects.is_empty();
    match diff.outcome {
        Change::Identical => format!("Every seed gave the same metrics: {runs} in {cells}."),
        Change::WithinNoise if diff.cells.iter().any(runs_differ) => format!(
            "{tally} Runs differ, but no stat moved by more than chance would move it. The \
             intervals say how large a change could still hide."
        ),
        Change::WithinNoise => format!(
            "No difference in the {runs} that could be compared, but the two are not the same \
             sweep."
        ),
        Change::Changed => tally,
    }
}

fn effects_of(diff: &Diff) -> impl Iterator<Item = (&CellDiff, &Effect)> {
    diff.cells.iter().flat_map(|cell| cell.effects.iter().map(move |effect| (cell, effect)))
}

/// Gated stats lead, then shown ones, and within each the clearest.
fn effects(section: &mut Section, diff: &Diff, mut effects: Vec<(&CellDiff, &Effect)>) {
    if effects.is_empty() {
        return;
    }
    // Many adjusted p-values are 1, and then the effect that is largest for its interval leads.
    let size = |effect: &Effect| effect.difference.abs() / (effect.ci[1] - effect.ci[0]);
    effects.sort_by(|(_, a), (_, b)| {
        a.p_adjusted.total_cmp(&b.p_adjusted).then(size(b).total_cmp(&size(a)))
    });
    let beyond_noise = effects.iter().filter(|(_, effect)| !effect.noise_level).count();
    let mut rows = Vec::new();
    for role in [StatRole::Gated, StatRole::Shown, StatRole::Other] {
        let of_role = || effects.iter().filter(|(_, effect)| effect.role == role);
        let changed = of_role().filter(|(_, effect)| !effect.noise_level).count();
        let room = MOST_EFFECTS.saturating_sub(rows.len()).max(FEWEST_OF_A_ROLE);
        rows.extend(
            of_role().take(changed.min(room).max(MOST_WITH_NOISE.saturating_sub(rows.len()))),
        );
    }
    let unlisted = beyond_noise - rows.iter().filter(|(_, effect)| !effect.noise_level).count();
    let shown = rows.len();
    let mut table = Table::new(["cell", "stat", "before", "after", "difference", "p", ""])
        .keyed_by(2)
        .right_aligned(2..6);
    for (cell, effect) in rows {
        let (word, tone) =
            if effect.noise_level { ("noise", Tone::Plain) } else { ("changed", Tone::Bad) };
        table.row([
            Text::name(effect.pool.as_ref().map_or(&*cell.name, |name| format::pool(name))),
            Text::name(&effect.stat),
            format::value(effect.before, effect.is_rate).into(),
            format::value(effect.after, effect.is_rate).into(),
            format::difference(effect.difference, effect.ci, effect.is_rate).into(),
            p_value(effect.p_adjusted).into(),
            Text::new(word, tone),
        ]);
    }
    section.table(table);
    let rest = match (effects.len() - shown, unlisted) {
        (0, _) => String::new(),
        (rest, 0) => format!(" Not listed: {rest} more within noise."),
        (rest, changed) => format!(" Of {rest} more, {changed} changed; --json lists them all."),
    };
    let tests = count(diff.tests, "test");
    section.note(format!("Brackets hold 95% intervals; p is corrected for {tests}.{rest}"));
}

fn p_value(p: f64) -> String {
    if p < 0.001 { "<0.001".to_owned() } else { format!("{p:.3}") }
}

fn describe(section: &mut Section, cell: &CellDiff) {
    let (word, tone) = words(cell.outcome);
    section.paragraph(Text::new(format!("{}: {word}", cell.name), tone));
    if !cell.changed_knobs.is_empty() {
        section.bullets([format!("Knobs: {}", changes(&cell.changed_knobs))]);
    }
    if let Some(first) = cell.differing_seeds.first() {
        section.bullets([format!(
            "Differs on {} of {} ({}) in {}",
            cell.differing_seeds.len(),
            count(cell.compared, "seed"),
            some(&cell.differing_seeds),
            some(&cell.differing_metrics)
        )]);
        section.bullets([format!("Seed {first}: {}", changes(&cell.example))]);
    }
    for (what, seeds) in [("Failed", &cell.failed_seeds), ("Played only", &cell.unmatched_seeds)] {
        for (side, seeds) in sides(seeds) {
            section.bullets([format!(
                "{what} {side}: {} ({})",
                count(seeds.len(), "seed"),
                some(seeds)
            )]);
        }
    }
    if !cell.paired {
        section.bullets(["Compared unpaired, for want of shared seeds"]);
    }
}

fn not_compared(diff: &Diff) -> Vec<String> {
    let unmatched = [("Cells", &diff.unmatched_cells), ("Metrics", &diff.unmatched_metrics)];
    let mut lines: Vec<String> = (unmatched.into_iter())
        .flat_map(|(what, both)| sides(both).map(move |(side, names)| (what, side, names)))
        .map(|(what, side, names)| format!("{what} only {side}: {}", list(names)))
        .collect();
    if !diff.ignored.is_empty() {
        lines.push(format!("Ignored metrics: {}", list(&diff.ignored)));
    }
    lines
}

/// The sides that have anything.
fn sides<T>(both: &Both<Vec<T>>) -> impl Iterator<Item = (&'static str, &Vec<T>)> {
    [("before", &both.before), ("after", &both.after)]
        .into_iter()
        .filter(|(_, all)| !all.is_empty())
}

/// The first few, and how many more there are.
fn some(all: &[impl ToString]) -> String {
    let named: Vec<String> = all.iter().take(MOST_NAMED).map(ToString::to_string).collect();
    match all.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

fn changes(changes: &[ValueChange]) -> String {
    let rounded = |value: &Option<Value>| match value {
        Some(Value::Number(value)) => number(*value),
        other => exact(other),
    };
    let change = |ValueChange { name, before, after }: &ValueChange| {
        // A change in the last digits needs them all.
        let show = if rounded(before) == rounded(after) { exact } else { rounded };
        format!("{name} {} → {}", show(before), show(after))
    };
    some(&changes.iter().map(change).collect::<Vec<_>>())
}

fn exact(value: &Option<Value>) -> String {
    value.as_ref().map_or("none".to_owned(), |value| format::shortened(&value.to_string(), 40))
}
