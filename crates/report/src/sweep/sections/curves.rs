//! A stat along the levels, or whatever knob is a situation. A terminal gets a line of bars.

use super::builder::{Medium, Sections};
use crate::document::{Section, Table, Text};
use crate::format;
use crate::sweep::select::gated_first;

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const MOST_BARS: usize = 60;

impl Sections<'_> {
    pub fn curves(&self) -> Section {
        let mut section = Section::new("Curves");
        self.add_charts(&mut section, &["curve"]);
        let curves = self.report.curves.as_ref().filter(|_| self.medium == Medium::Terminal);
        let Some((curves, stat)) = curves.zip(gated_first(self.report).first().copied()) else {
            return section;
        };
        let value = |&(_, cell): &(f64, usize)| {
            self.stats
                .pooled(&self.report.cells[cell].name, &stat.text)
                .map_or(f64::NAN, |found| found.value)
        };
        let all = || curves.series.iter().flat_map(|(_, points)| points).map(value);
        let (low, high) = (all().fold(f64::NAN, f64::min), all().fold(f64::NAN, f64::max));
        let bar = |value: f64| {
            if value.is_nan() {
                ' '
            } else {
                BARS[((value - low) / (high - low) * 7.0).round() as usize]
            }
        };
        let mut table = Table::new(["", &curves.knob, "lowest"]);
        let place =
            if curves.name.is_empty() { String::new() } else { format!(" in `{}`", curves.name) };
        let [low, high] = [low, high].map(|end| format::value(end, stat.is_rate));
        let title = format!("`{}`{place}, from {low} (▁) to {high} (█)", stat.text);
        for (name, points) in curves.series.iter().filter(|(_, points)| points.len() <= MOST_BARS) {
            let Some(lowest) = points.iter().min_by(|a, b| value(a).total_cmp(&value(b))) else {
                continue;
            };
            let bars: String = points.iter().map(value).map(bar).collect();
            let line = format!("{} {bars} {}", points[0].0, points[points.len() - 1].0);
            table.row([
                Text::name(name),
                line.into(),
                format!("{} at {}", format::value(value(lowest), stat.is_rate), lowest.0).into(),
            ]);
        }
        if curves.series.iter().any(|(_, points)| points.len() <= MOST_BARS) {
            section.title(title).table(table);
        }
        section
    }
}
