//! The table of cells, and the values of cells that have only a few runs.

use sweepgate_analysis::report::{CellReport, Decides, FlagKind, StatInfo};
use sweepgate_core::text::count;

use super::{Sections, leading};
use crate::format;
use crate::sweep::charts::Topic;
use crate::sweep::parts::{Field, Part, Section, Sheet, SheetRow, Tone};

/// Up to this many cells read better as columns, when there are more stats than that.
const MOST_CELL_COLUMNS: usize = 3;
/// Of a sweep too large to list, a handful says as much as a screenful.
const SHARE_WHEN_CUT: usize = 2;

impl Sections<'_> {
    pub fn cells(&self) -> Section {
        let total = self.report.cells.len();
        let most = if total > self.room.cells { self.room.cells / SHARE_WHEN_CUT } else { total };
        let cells = leading(self.report, most, |_| true);
        let stats = &self.report.stats;
        let mut parts = Vec::new();
        let shared_runs = shared_runs(&cells);
        let runs =
            |cell: &CellReport| if shared_runs.is_some() { Field::default() } else { runs(cell) };
        if total <= MOST_CELL_COLUMNS && stats.len() > MOST_CELL_COLUMNS {
            let mut sheet =
                Sheet::new([""].into_iter().chain(cells.iter().map(|cell| &*cell.name)));
            let mut row = |name: Field, field: &dyn Fn(&CellReport) -> Field| {
                if cells.iter().any(|cell| !field(cell).text.is_empty()) {
                    sheet.row([name].into_iter().chain(cells.iter().map(|cell| field(cell))));
                }
            };
            row(Field::plain("verdict"), &|cell| Field::verdict(cell.verdict));
            row(Field::plain("runs"), &runs);
            for stat in stats {
                row(Field::new(stat_heading(stat), Tone::Name), &|cell| pooled(cell, stat));
            }
            parts.extend(sheet.finish());
        } else {
            let header = ["cell", "verdict", "runs"].map(str::to_owned);
            let mut sheet = Sheet::new(header.into_iter().chain(stats.iter().map(stat_heading)));
            for cell in &cells {
                let mut name = Field::new(&cell.name, Tone::Name);
                name.aside = if cell.is_baseline { "(baseline)".to_owned() } else { String::new() };
                let first = [name, Field::verdict(cell.verdict), runs(cell)];
                sheet.row(first.into_iter().chain(stats.iter().map(|stat| pooled(cell, stat))));
            }
            parts.extend(sheet.finish());
        }
        parts.push(Part::Note(self.key(&cells)));
        parts.extend(self.values(&cells));
        parts.extend(self.cell_charts());
        Section { heading: "Cells", parts }
    }

    pub fn cell_charts(&self) -> [Part; 2] {
        [Part::Charts(Topic::AllCells), Part::Charts(Topic::Estimates(None))]
    }

    /// How to read the table.
    fn key(&self, cells: &[&CellReport]) -> String {
        let (total, stats) = (self.report.cells.len(), &self.report.stats);
        let texts =
            || cells.iter().flat_map(|cell| stats.iter().map(|stat| pooled(cell, stat).text));
        let left_out = format!(
            "These are the {} that matter most; report.html and summary.csv have the other {}.",
            cells.len(),
            count(total - cells.len(), "cell")
        );
        let intervals = match stats.iter().any(|stat| stat.approximate) {
            true => "Brackets hold 95% intervals, approximate for means and ratios.",
            false => "Brackets hold 95% intervals.",
        };
        let each = shared_runs(cells).map(|runs| format!("{} a cell.", count(runs, "run")));
        let sentences = [
            (total > cells.len(), &*left_out),
            (each.is_some(), each.as_deref().unwrap_or_default()),
            (true, intervals),
            (texts().any(|text| text.contains('≈')), "≈ is within noise of the baseline."),
            (texts().any(|text| text.contains('≥')), "≥ is a lower bound: runs reached the cap."),
        ];
        sentences.iter().filter(|said| said.0).map(|said| said.1).collect::<Vec<_>>().join(" ")
    }

    fn values(&self, cells: &[&CellReport]) -> Option<Part> {
        let mut sheet = Sheet::new(["", "value in each run"]);
        let listed = cells.iter().filter_map(|cell| Some((cell, cell.values.as_ref()?)));
        for (cell, values) in
            listed.take((2 * self.room.rows / self.report.stats.len().max(1)).max(2))
        {
            let seeds: Vec<_> = values.seeds.iter().map(u64::to_string).collect();
            sheet.rows.push(SheetRow::Caption(format!(
                "`{}` on seeds {}",
                cell.name,
                seeds.join(", ")
            )));
            for stat in &self.report.stats {
                let word = |&value: &f64| match value {
                    0.0 if stat.is_rate => "no".to_owned(),
                    1.0 if stat.is_rate => "yes".to_owned(),
                    _ => format::value(value, false),
                };
                let each: Vec<_> =
                    values.stats.get(&stat.text).into_iter().flatten().map(word).collect();
                sheet.row([Field::new(&stat.text, Tone::Name), Field::plain(each.join(", "))]);
            }
        }
        sheet.finish()
    }
}

/// What a cell means for the outcome, in a word or two.
pub(in crate::sweep) fn role(cell: &CellReport) -> &'static str {
    match (cell.decides, cell.is_baseline) {
        (Some(Decides::All), false) => "must pass",
        (Some(Decides::All), true) => "baseline, must pass",
        (Some(Decides::Any), false) => "candidate",
        (Some(Decides::Any), true) => "baseline, candidate",
        (None, true) => "baseline",
        (None, false) => "",
    }
}

/// With its unit, unless the name already has it, as `median(survival_s)` does.
pub(in crate::sweep) fn stat_heading(stat: &StatInfo) -> String {
    let is_named = stat.text.split(['(', ')', '_']).any(|word| word == stat.unit);
    format::with_unit(&stat.text, if is_named { "" } else { &stat.unit })
}

/// The number of runs, if it is all that a column of them would say.
fn shared_runs(cells: &[&CellReport]) -> Option<usize> {
    let shared = cells.first()?.pooled.runs;
    cells.iter().all(|cell| runs(cell).text == shared.to_string()).then_some(shared)
}

fn runs(cell: &CellReport) -> Field {
    let runs = cell.pooled.runs;
    match (cell.pooled.failed, cell.missing) {
        (0, 0) if cell.stopped_after.is_some() => Field::plain(format!("{runs}, stopped")),
        (0, 0) => Field::plain(runs.to_string()),
        (failed, 0) => Field::new(format!("{runs}, {failed} failed"), Tone::Bad),
        (0, missing) => Field::new(format!("{runs}, {missing} missing"), Tone::Bad),
        (failed, missing) => {
            Field::new(format!("{runs}, {failed} failed, {missing} missing"), Tone::Bad)
        }
    }
}

fn pooled(cell: &CellReport, stat: &StatInfo) -> Field {
    let mut field = Field::estimate(cell.pooled.stats.get(&stat.text), stat.is_rate);
    let mut noise = cell.flags.iter().filter(|flag| flag.kind == FlagKind::NoiseLevel);
    if noise.any(|flag| flag.stat.as_ref() == Some(&stat.text)) {
        field.text += " ≈";
    }
    field
}
