//! The part of a sweep's report that says what changed since an earlier build.

use sweepgate_analysis::diff::{BuildComparison, Change};
use sweepgate_core::text::count;
use sweepgate_gates::{GateChange, Movement};

use super::{not_compared, summary};
use crate::document::{Section, Table, Text, Tone};
use crate::format;

pub(crate) const HEADING: &str = "What changed";
const MOST_GATES: usize = 12;

/// Empty without a comparison.
pub(crate) fn section(comparison: Option<&BuildComparison>) -> Section {
    let mut section = Section::new(HEADING);
    let Some(comparison @ BuildComparison { gates, diff, .. }) = comparison else { return section };
    section.paragraph(headline(comparison));
    if diff.outcome != Change::Identical || comparison.regressions > 0 {
        gate_table(&mut section, gates);
        let is_listed =
            |stat: &str| gates.iter().any(|gate| gate.quantity == stat && gate.group.is_empty());
        let others =
            super::effects_of(diff).filter(|(_, it)| !it.noise_level && !is_listed(&it.stat));
        let others: Vec<_> = others.collect();
        if !others.is_empty() && !gates.is_empty() {
            section.title("Other stats that changed");
        }
        super::effects(&mut section, diff, others);
    }
    section.note(summary(diff)).bullets(not_compared(diff));
    section
}

pub(crate) fn headline(
    BuildComparison { source, regressions, gates, .. }: &BuildComparison,
) -> Text {
    let unmatched = match gates.iter().filter(|gate| gate.change == Movement::Unmatched).count() {
        0 => String::new(),
        some => format!(" Of {} gated, {some} could not be compared.", gates.len()),
    };
    match regressions {
        0 if gates.is_empty() => format!("Compared with {source}.").into(),
        0 => Text::new(format!("No regression since {source}.{unmatched}"), Tone::Good),
        _ => Text::new(
            format!("{} since {source}.{unmatched}", count(*regressions, "regression")),
            Tone::Bad,
        ),
    }
}

fn gate_table(section: &mut Section, gates: &[GateChange]) {
    let shown = &gates[..gates.len().min(MOST_GATES)];
    let mut checks: Vec<&str> = Vec::new();
    for gate in shown {
        checks.extend(Some(&*gate.check).filter(|check| !checks.contains(check)));
    }
    let header = ["cell", "before", "after", "difference", ""];
    let mut table = Table::new(header).right_aligned(1..4);
    for check in checks {
        table.caption(format!("`{check}`"));
        for gate in shown.iter().filter(|gate| gate.check == check) {
            let difference = match gate.ci.filter(|_| gate.change != Movement::Identical) {
                Some(ci) => format::difference(gate.difference, ci, gate.is_rate),
                None => format::signed(gate.difference, gate.is_rate),
            };
            table.row([
                Text::name(format::cell_and_group(&gate.cell, &gate.group)),
                format::value(gate.before, gate.is_rate).into(),
                format::value(gate.after, gate.is_rate).into(),
                difference.into(),
                movement(gate.change),
            ]);
            if gate.change != Movement::Identical && !check.starts_with(&gate.quantity) {
                table.remark(format!("Measured as `{}`.", gate.quantity));
            }
        }
    }
    section.table(table);
    if gates.len() > shown.len() {
        section
            .note(format!("And {} more; report.json lists them all.", gates.len() - shown.len()));
    }
}

fn movement(movement: Movement) -> Text {
    let (word, tone) = match movement {
        Movement::Regression => ("regression", Tone::Bad),
        Movement::Worse => ("worse", Tone::Unsure),
        Movement::Better => ("better", Tone::Good),
        Movement::WithinNoise => ("noise", Tone::Plain),
        Movement::Unmatched => ("not compared", Tone::Quiet),
        Movement::Identical => ("identical", Tone::Quiet),
    };
    Text::new(word, tone)
}
