//! Which knob matters, and how each stat responds to it.

use sweepgate_analysis::report::{KnobReport, Level};
use sweepgate_core::text::percent;

use super::{Sections, left_out, stat};
use crate::format;
use crate::sweep::charts::Topic;
use crate::sweep::parts::{Field, Part, Section, Sheet, SheetRow, Tone};

impl Sections<'_> {
    pub fn knobs(&self) -> Section {
        let mut sheet = Sheet::new(["knob", "share of the effect", "lowest", "highest", "reading"]);
        let mut shown = 0;
        for grid in self.report.knobs.chunk_by(|a, b| a.stat == b.stat && a.arm == b.arm) {
            if shown > 0 && sheet.rows.len() + grid.len() >= self.room.rows {
                break;
            }
            shown += grid.len();
            let KnobReport { stat: text, arm, .. } = &grid[0];
            let is_rate = stat(self.report, text).is_some_and(|stat| stat.is_rate);
            let arm = arm.as_ref().map(|arm| format!(" in `{arm}`")).unwrap_or_default();
            sheet.rows.push(SheetRow::Caption(format!("`{text}`{arm}")));
            grid.iter().for_each(|knob| sheet.row(fields(knob, is_rate, grid.len() > 1)));
        }
        let mut parts: Vec<_> = sheet.finish().into_iter().collect();
        parts.extend(left_out(shown, self.report.knobs.len(), "response"));
        parts.extend([Topic::Importance, Topic::Response(None), Topic::HeatMap].map(Part::Charts));
        Section { heading: "Knobs", parts }
    }
}

/// A knob that is alone in its grid has all of the effect, which says nothing.
fn fields(knob: &KnobReport, is_rate: bool, has_rivals: bool) -> [Field; 5] {
    let tone = if knob.noise_level { Tone::Quiet } else { Tone::Plain };
    let share = match has_rivals {
        true => Field {
            bar: Some(knob.importance),
            ..Field::new(percent((knob.importance * 100.0).round() / 100.0), tone)
        },
        false => Field::default(),
    };
    let levels = || knob.levels.iter().filter(|level| !level.estimate.value.is_nan());
    let order = |a: &&Level, b: &&Level| a.estimate.value.total_cmp(&b.estimate.value);
    let at = |level: Option<&Level>| {
        let words = |level: &Level| {
            format!("{} at {}", format::bounded(&level.estimate, is_rate), level.value)
        };
        Field::new(level.map(words).unwrap_or_default(), tone)
    };
    let flags: Vec<_> = knob.flags.iter().map(|flag| flag.kind.as_str()).collect();
    let is_flat =
        levels().all(|level| levels().next().is_some_and(|first| order(&first, &level).is_eq()));
    let reading = match knob.noise_level {
        _ if is_flat => Field::new("no effect", tone),
        true => Field::new("within noise", tone),
        false if flags.is_empty() => Field::plain("matters"),
        false => Field::new(flags.join(", "), Tone::Unsure),
    };
    let (lowest, highest) =
        (at(levels().min_by(order)), at(levels().rev().max_by(order).filter(|_| !is_flat)));
    [Field::new(&knob.name, Tone::Name), share, lowest, highest, reading]
}
