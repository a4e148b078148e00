//! Which knob matters, and how each stat responds to it.

use sweepgate_analysis::report::{KnobReport, Level};
use sweepgate_core::text::percent;

use super::builder::{Sections, left_out};
use crate::document::{Section, Table, Text, Tone};
use crate::format;
use crate::sweep::select::stat;

impl Sections<'_> {
    pub fn knobs(&self) -> Section {
        let mut table = Table::new(["knob", "share of the effect", "lowest", "highest", "reading"]);
        let (mut shown, mut rows) = (0, 0);
        for grid in self.report.knobs.chunk_by(|a, b| a.stat == b.stat && a.arm == b.arm) {
            if shown > 0 && rows + grid.len() >= self.most_rows() {
                break;
            }
            (shown, rows) = (shown + grid.len(), rows + grid.len() + 1);
            let KnobReport { stat: text, arm, .. } = &grid[0];
            let is_rate = stat(self.report, text).is_some_and(|stat| stat.is_rate);
            let arm = arm.as_ref().map(|arm| format!(" in `{arm}`")).unwrap_or_default();
            table.caption(format!("`{text}`{arm}"));
            grid.iter().for_each(|knob| table.row(entries(knob, is_rate, grid.len() > 1)));
        }
        let mut section = Section::folded("Knobs");
        if !self.report.has_only_situations {
            section.table(table).note(left_out(shown, self.report.knobs.len(), "response"));
        }
        self.add_charts(&mut section, &["importance", "response", "heat"]);
        section
    }
}

/// A knob that is alone in its grid has all of the effect, which says nothing.
fn entries(knob: &KnobReport, is_rate: bool, has_other_knobs: bool) -> [Text; 5] {
    let tone = if knob.noise_level { Tone::Quiet } else { Tone::Plain };
    let share = match has_other_knobs {
        true => Text::new(percent((knob.importance * 100.0).round() / 100.0), tone)
            .with_bar(knob.importance),
        false => Text::default(),
    };
    let levels = || knob.levels.iter().filter(|level| !level.estimate.value.is_nan());
    let order = |a: &&Level, b: &&Level| a.estimate.value.total_cmp(&b.estimate.value);
    let at = |level: Option<&Level>| {
        let words = |level: &Level| {
            format!("{} at {}", format::bounded(&level.estimate, is_rate), level.value)
        };
        Text::new(format::shortened(&level.map(words).unwrap_or_default(), 200), tone)
    };
    let flags: Vec<_> = knob.flags.iter().map(|flag| flag.kind.as_str()).collect();
    let is_flat =
        levels().all(|level| levels().next().is_some_and(|first| order(&first, &level).is_eq()));
    let reading = match knob.noise_level {
        _ if is_flat => Text::new("no effect", tone),
        true => Text::new("within noise", tone),
        false if flags.is_empty() => Text::from("matters"),
        false => Text::new(flags.join(", "), Tone::Unsure),
    };
    let (lowest, highest) =
        (at(levels().min_by(order)), at(levels().rev().max_by(order).filter(|_| !is_flat)));
    [Text::name(&knob.name), share, lowest, highest, reading]
}
