//! The table of cells, and the values of cells that have only a few runs.

use std::collections::HashSet;

use sweepgate_analysis::report::{CellReport, FlagKind, StatInfo};
use sweepgate_core::text::{count, grouped};

use super::builder::{Medium, Sections};
use crate::document::{Section, Table, Text, Tone};
use crate::format;
use crate::sweep::browser;
use crate::sweep::select::{leading, stat_heading};

/// Up to this many cells read better as columns, when there are more stats than that.
const MOST_CELL_COLUMNS: usize = 3;

impl Sections<'_> {
    pub fn cells(&self) -> Section {
        let mut section = Section::new("Cells");
        section.is_folded = !self.report.gates.is_empty();
        // Where gates pool all cells, a cell's verdict says nothing of the cell itself.
        let has_own_gate = self.report.gates.iter().any(|gate| !gate.is_grouped);
        match self.medium {
            Medium::Terminal | Medium::Markdown
                if self.report.stats.is_empty()
                    && !has_own_gate
                    && !self.report.breakdowns.is_empty() => {}
            Medium::Terminal if self.report.curves.is_some() && !self.report.gates.is_empty() => {}
            Medium::Terminal => self.list_cells(&mut section, 24),
            Medium::Markdown => self.list_cells(&mut section, 40),
            Medium::Html => {
                section.cell_browser(&browser::cells(self.report, self.stats, self.replay));
                section.note("Brackets hold 95% intervals, approximate for means and ratios.");
            }
        }
        self.add_charts(&mut section, &["all-cells", "estimates"]);
        section
    }

    /// A list that must be cut anyway is cut to half of `most` rows.
    fn list_cells(&self, section: &mut Section, most: usize) {
        let (total, stats) = (self.report.cells.len(), &self.report.stats);
        let cells = leading(self.report, if total > most { most / 2 } else { total }, |_| true);
        let is_runs_shared = self.shared_runs(&cells).is_some();
        let entries = |cell: &CellReport| -> Vec<Text> {
            let verdict = cell.verdict.map(Text::verdict).unwrap_or_default();
            let runs = if is_runs_shared { Text::default() } else { self.runs(cell) };
            [verdict, runs].into_iter().chain(self.pooled(cell)).collect()
        };
        let stat_names = stats.iter().map(|stat| Text::name(stat_heading(stat)));
        let names: Vec<Text> =
            ["verdict".into(), "runs".into()].into_iter().chain(stat_names).collect();
        if total <= MOST_CELL_COLUMNS && stats.len() > MOST_CELL_COLUMNS {
            let (header, columns): (Vec<_>, Vec<_>) =
                cells.iter().map(|cell| (&*cell.name, entries(cell))).unzip();
            section
                .table(Table::matrix(&names, &header, |row, column| columns[column][row].clone()));
        } else {
            let mut table = Table::new(["cell"].into_iter().chain(names.iter().map(Text::words)));
            for cell in &cells {
                let name = Text::name(&cell.name).with_aside(if cell.is_baseline {
                    "(baseline)"
                } else {
                    ""
                });
                table.row([name].into_iter().chain(entries(cell)));
            }
            section.table(table);
        }
        section.note(self.key(&cells)).table(self.values(&cells));
    }

    /// An entry for each stat.
    fn pooled(&self, cell: &CellReport) -> Vec<Text> {
        let noise = cell.flags.iter().filter(|flag| flag.kind == FlagKind::NoiseLevel);
        let noise: HashSet<&String> = noise.flat_map(|flag| &flag.stat).collect();
        let entry = |stat: &StatInfo| {
            let entry = Text::estimate(self.stats.pooled(&cell.name, &stat.text), stat.is_rate);
            match noise.contains(&stat.text) {
                true => entry.reworded(|value| format!("{value} ≈"), Tone::Plain),
                false => entry,
            }
        };
        self.report.stats.iter().map(entry).collect()
    }

    /// How to read the table.
    fn key(&self, cells: &[&CellReport]) -> String {
        let (total, stats) = (self.report.cells.len(), &self.report.stats);
        let texts = || cells.iter().flat_map(|cell| self.pooled(cell));
        let left_out = format!(
            "These are the {} that matter most; report.html and summary.csv have the other {}.",
            cells.len(),
            count(total - cells.len(), "cell")
        );
        let intervals = match stats.iter().any(|stat| stat.approximate) {
            true => "Brackets hold 95% intervals, approximate for means and ratios.",
            false => "Brackets hold 95% intervals.",
        };
        let each = self.shared_runs(cells).map(|runs| format!("{} a cell.", count(runs, "run")));
        let sentences = [
            (total > cells.len(), &*left_out),
            (each.is_some(), each.as_deref().unwrap_or_default()),
            (true, intervals),
            (texts().any(|text| text.words().contains('≈')), "≈ is within noise of the baseline."),
            (
                texts().any(|text| text.words().contains('≥')),
                "≥ is a lower bound: runs reached the cap.",
            ),
        ];
        sentences.iter().filter(|said| said.0).map(|said| said.1).collect::<Vec<_>>().join(" ")
    }

    fn values(&self, cells: &[&CellReport]) -> Table {
        let mut table = Table::new(["", "value in each run"]);
        let listed = cells.iter().filter_map(|cell| Some((cell, cell.values.as_ref()?)));
        for (cell, values) in
            listed.take((2 * self.most_rows() / self.report.stats.len().max(1)).max(2))
        {
            let seeds: Vec<_> = values.seeds.iter().map(u64::to_string).collect();
            table.caption(format!("`{}` on seeds {}", cell.name, seeds.join(", ")));
            for stat in &self.report.stats {
                let word = |&value: &f64| match value {
                    0.0 if stat.is_rate => "no".to_owned(),
                    1.0 if stat.is_rate => "yes".to_owned(),
                    _ => format::value(value, false),
                };
                let each: Vec<_> =
                    values.stats.get(&stat.text).into_iter().flatten().map(word).collect();
                table.row([Text::name(&stat.text), Text::from(each.join(", "))]);
            }
        }
        table
    }

    /// The number of runs, if it is all that a column of them would say.
    fn shared_runs(&self, cells: &[&CellReport]) -> Option<usize> {
        let shared = cells.first()?.pooled.runs;
        cells.iter().all(|cell| self.runs(cell).words() == grouped(shared)).then_some(shared)
    }

    fn runs(&self, cell: &CellReport) -> Text {
        let runs = grouped(cell.pooled.runs);
        // Played until decided, nearly every cell stops.
        let is_cut_short = cell.stopped_after.is_some() && self.report.until_decided.is_none();
        match (cell.pooled.failed, cell.missing) {
            (0, 0) if is_cut_short => Text::from(format!("{runs}, stopped")),
            (0, 0) => Text::from(runs),
            (failed, 0) => Text::new(format!("{runs}, {failed} failed"), Tone::Bad),
            (0, missing) => Text::new(format!("{runs}, {missing} missing"), Tone::Bad),
            (failed, missing) => {
                Text::new(format!("{runs}, {failed} failed, {missing} missing"), Tone::Bad)
            }
        }
    }
}
