//! Cells against their baseline.

use sweepgate_analysis::report::BaselineComparison;

use super::builder::{Sections, left_out};
use crate::document::{Section, Table, Text, Tone};
use crate::format;
use crate::sweep::select::{compared, reading, stat, stat_heading};

impl Sections<'_> {
    pub fn baseline(&self) -> Section {
        let report = self.report;
        let cells = compared(report, (self.most_rows() / report.stats.len().max(1)).max(1));
        let mut table = Table::new(["", "difference", "ratio", "reading"]);
        let baseline = report.comparisons.first().map(|first| &first.baseline);
        let shared =
            baseline.filter(|&name| report.comparisons.iter().all(|c| c.baseline == *name));
        // The longer list makes the rows, so that there are few captions.
        if let Some(baseline) = shared.filter(|_| cells.len() >= report.stats.len()) {
            for stat in &report.stats {
                let mut of_stat = cells.iter().flatten().filter(|c| c.stat == stat.text).peekable();
                if of_stat.peek().is_some() {
                    table.caption(format!("`{}` against `{baseline}`", stat_heading(stat)));
                }
                of_stat.for_each(|comparison| {
                    table.row(entries(&comparison.cell, comparison, stat.is_rate))
                });
            }
        } else {
            for comparisons in &cells {
                let BaselineComparison { cell, baseline, .. } = comparisons[0];
                table.caption(format!("`{cell}` against `{baseline}`"));
                for comparison in comparisons {
                    let Some(stat) = stat(report, &comparison.stat) else { continue };
                    table.row(entries(&stat_heading(stat), comparison, stat.is_rate));
                }
            }
        }
        let mut section = Section::folded("Against the baseline");
        section.table(table);
        if cells.iter().flatten().any(|comparison| comparison.shared_seeds.is_some()) {
            section.note(
                "A difference uses only the seeds on which both cells have a value, and so may not \
                 match the table of cells.",
            );
        }
        let shown = cells.iter().map(Vec::len).sum();
        section.note(left_out(shown, report.comparisons.len(), "comparison"));
        self.add_charts(&mut section, &["ratios", "differences"]);
        section
    }
}

fn entries(name: &str, comparison: &BaselineComparison, is_rate: bool) -> [Text; 4] {
    let tone = if comparison.noise_level { Tone::Quiet } else { Tone::Plain };
    let difference = format::difference(comparison.difference, comparison.ci, is_rate);
    let (size, interval) = difference.split_at(difference.find(" [").unwrap_or(difference.len()));
    let difference = Text::new(size, tone).with_aside(interval.trim_start());
    let times = |ratio: f64| {
        if (0.1..1e3).contains(&ratio) {
            format!("{ratio:.2}")
        } else {
            format::value(ratio, false)
        }
    };
    let ratio = match comparison.ratio_ci.filter(|_| comparison.ratio.is_finite() && !is_rate) {
        Some([low, high]) => Text::new(format!("×{}", times(comparison.ratio)), tone)
            .with_aside(&format!("[{}, {}]", times(low), times(high))),
        None => Text::default(),
    };
    let mut reading = vec![reading(comparison)];
    reading.extend(comparison.note.as_deref());
    reading.extend((!comparison.paired).then_some("unpaired"));
    [Text::name(name), difference, ratio, Text::new(reading.join(", "), tone)]
}
