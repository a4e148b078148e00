//! Cells against their baseline.

use indexmap::IndexMap;
use sweepgate_analysis::report::{Comparison, Report};

use super::{Sections, leading, left_out, stat, stat_heading};
use crate::format;
use crate::sweep::charts::Topic;
use crate::sweep::parts::{Field, Part, Section, Sheet, SheetRow, Tone};

impl Sections<'_> {
    pub fn baseline(&self) -> Section {
        let report = self.report;
        let cells = compared(report, (self.room.rows / report.stats.len().max(1)).max(1));
        let mut sheet = Sheet::new(["", "difference", "ratio", "reading"]);
        let baseline = report.comparisons.first().map(|first| &first.baseline);
        let shared =
            baseline.filter(|&name| report.comparisons.iter().all(|c| c.baseline == *name));
        // The longer list makes the rows, so that there are few captions.
        if let Some(baseline) = shared.filter(|_| cells.len() >= report.stats.len()) {
            for stat in &report.stats {
                let mut of_stat = cells.iter().flatten().filter(|c| c.stat == stat.text).peekable();
                if of_stat.peek().is_some() {
                    sheet.rows.push(SheetRow::Caption(format!(
                        "`{}` against `{baseline}`",
                        stat_heading(stat)
                    )));
                }
                of_stat.for_each(|comparison| {
                    sheet.row(fields(&comparison.cell, comparison, stat.is_rate))
                });
            }
        } else {
            for comparisons in &cells {
                let Comparison { cell, baseline, .. } = comparisons[0];
                sheet.rows.push(SheetRow::Caption(format!("`{cell}` against `{baseline}`")));
                for comparison in comparisons {
                    let Some(stat) = stat(report, &comparison.stat) else { continue };
                    sheet.row(fields(&stat_heading(stat), comparison, stat.is_rate));
                }
            }
        }
        let mut parts: Vec<_> = sheet.finish().into_iter().collect();
        if cells.iter().flatten().any(|comparison| comparison.shared_seeds.is_some()) {
            let note = "A difference uses only the seeds on which both cells have a value, and so \
                        may not match the table of cells.";
            parts.push(Part::Note(note.to_owned()));
        }
        parts.extend(left_out(
            cells.iter().map(Vec::len).sum(),
            report.comparisons.len(),
            "comparison",
        ));
        parts.extend([Part::Charts(Topic::Ratios), Part::Charts(Topic::Differences(None))]);
        Section { heading: "Against the baseline", parts }
    }
}

/// The comparisons of each of the `most` cells most worth showing.
pub(in crate::sweep) fn compared(report: &Report, most: usize) -> Vec<Vec<&Comparison>> {
    let by_cell = report.comparisons.chunk_by(|a, b| a.cell == b.cell);
    let by_cell: IndexMap<&str, &[Comparison]> = by_cell.map(|all| (&*all[0].cell, all)).collect();
    let cells = leading(report, most, |cell| by_cell.contains_key(&*cell.name));
    cells.iter().map(|cell| by_cell[&*cell.name].iter().collect()).collect()
}

fn fields(name: &str, comparison: &Comparison, is_rate: bool) -> [Field; 4] {
    let tone = if comparison.noise_level { Tone::Quiet } else { Tone::Plain };
    let difference = format::difference(comparison.difference, comparison.ci, is_rate);
    let (size, interval) = difference.split_at(difference.find(" [").unwrap_or(difference.len()));
    let difference = Field { aside: interval.trim_start().to_owned(), ..Field::new(size, tone) };
    let times = |ratio: f64| {
        if (0.1..1e3).contains(&ratio) {
            format!("{ratio:.2}")
        } else {
            format::value(ratio, false)
        }
    };
    let ratio = match comparison.ratio_ci.filter(|_| comparison.ratio.is_finite() && !is_rate) {
        Some([low, high]) => Field {
            aside: format!("[{}, {}]", times(low), times(high)),
            ..Field::new(format!("×{}", times(comparison.ratio)), tone)
        },
        None => Field::default(),
    };
    let mut reading = vec![reading(comparison)];
    reading.extend(comparison.note.as_deref());
    reading.extend((!comparison.paired).then_some("unpaired"));
    [Field::new(name, Tone::Name), difference, ratio, Field::new(reading.join(", "), tone)]
}

pub(in crate::sweep) fn reading(comparison: &Comparison) -> &'static str {
    match comparison {
        Comparison { identical: true, .. } => "identical",
        Comparison { noise_level: true, .. } => "within noise",
        Comparison { difference, .. } if *difference > 0.0 => "higher",
        _ => "lower",
    }
}
