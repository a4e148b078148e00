//! The page's first screen: what to ship, and how it compares.

use sweepgate_analysis::report::{
    AcceptedSetting, BaselineComparison, CellReport, FlagKind, KnobReport,
};
use sweepgate_core::text::{count, list};

use super::builder::Sections;
use crate::CellCommand;
use crate::diff::against;
use crate::document::{Section, Table, Text, Tone};
use crate::format;
use crate::sweep::select::{gated_first, reading, stat_heading};

const MOST_KNOBS: usize = 12;
const MOST_STATS: usize = 4;

impl Sections<'_> {
    /// What follows the reason. `apply` is that command up to the cell.
    pub fn add_opening(&self, lead: &mut Section, apply: &CellCommand) {
        let (report, settings) = (self.report, &self.report.accepted_settings);
        if let Some(comparison) = &report.against {
            lead.paragraph(against::headline(comparison));
        }
        for setting in settings {
            let cell = &report.cells[setting.cell];
            let verb = if settings.len() == 1 { "Setting to ship" } else { "Passes" };
            lead.title(format!("{verb}: `{}`", setting.name)).paragraph(unsaid_values(setting));
            for knob in report.knobs.iter().filter(|knob| knob.arm == cell.arm) {
                lead.paragraph(Text::new(step_beside(knob, setting), Tone::Unsure));
            }
            if setting.can_apply {
                lead.command(apply.of(&cell.name));
            }
        }
        if settings.iter().any(|setting| setting.can_apply) {
            lead.note(
                "This shows the change to the game's files; add `--write` to make it. Run it where \
                 the sweep was run.",
            );
        }
        match &settings[..] {
            [only] => self.add_values(lead, &report.cells[only.cell]),
            _ => self.most_different().into_iter().for_each(|cell| self.add_values(lead, cell)),
        }
        let is_said = |finding: &&String| {
            settings.iter().any(|setting| finding.starts_with(&format!("`{}` sets ", setting.name)))
        };
        lead.bullets(report.findings.iter().filter(|finding| !is_said(finding)));
    }

    /// The cell that is furthest from its baseline in the first stat, beyond noise if any is.
    fn most_different(&self) -> Option<&CellReport> {
        let stat = &self.report.stats.first()?.text;
        let of_stat = self.report.comparisons.iter().filter(|c| c.stat == *stat);
        let furthest = of_stat.filter(|c| !c.difference.is_nan()).max_by(|a, b| {
            (b.noise_level.cmp(&a.noise_level))
                .then(a.difference.abs().total_cmp(&b.difference.abs()))
        })?;
        self.report.cells.iter().find(|cell| cell.name == furthest.cell)
    }

    /// The cell's main stats, beside those of its baseline if it has one.
    fn add_values(&self, lead: &mut Section, cell: &CellReport) {
        let comparisons: Vec<&BaselineComparison> =
            self.report.comparisons.iter().filter(|c| c.cell == cell.name).collect();
        let baseline = comparisons.first().map(|first| &*first.baseline);
        let header = format!("{} (baseline)", baseline.unwrap_or_default());
        let mut table = Table::new(["", &cell.name, &header, "difference", "reading"]);
        for stat in gated_first(self.report).into_iter().take(MOST_STATS) {
            let value = |name| Text::estimate(self.stats.pooled(name, &stat.text), stat.is_rate);
            let mut row = vec![Text::name(stat_heading(stat)), value(&cell.name)];
            if let Some(found) = comparisons.iter().find(|c| c.stat == stat.text) {
                let difference = format::difference(found.difference, found.ci, stat.is_rate);
                row.extend([value(&found.baseline), difference.into(), reading(found).into()]);
            }
            table.row(row);
        }
        lead.table(table);
        if comparisons.iter().any(|comparison| comparison.shared_seeds.is_some()) {
            lead.note("A difference uses only the seeds that both have, and a value uses all.");
        }
    }
}

/// A sentence with the knob values that the setting's name does not give, if there are any.
fn unsaid_values(setting: &AcceptedSetting) -> String {
    let said: Vec<&str> = setting.name.split([',', '[', ']']).collect();
    let values = setting.knobs.iter().map(|(knob, value)| format!("{knob}={value}"));
    let mut values: Vec<String> = values.filter(|value| !said.contains(&&**value)).collect();
    let more = match values.split_off(values.len().min(MOST_KNOBS)).len() {
        0 => String::new(),
        more => format!(" and {}", count(more, "more knob")),
    };
    match values.is_empty() {
        true => String::new(),
        false => format!("It sets {}{more}.", list(values)),
    }
}

/// A warning if the setting is at either end of a steep step of `knob`, or else nothing.
fn step_beside(knob: &KnobReport, setting: &AcceptedSetting) -> String {
    let steps = knob.marks.iter().filter(|(kind, ..)| *kind == FlagKind::SteepStep);
    let mut ends = steps.map(|&(_, from, to)| [from, to].map(|level| &knob.levels[level].value));
    let beside = setting.knobs.get(&knob.name).and_then(|at| ends.find(|ends| ends.contains(&at)));
    let warning = |[from, to]: [_; 2]| {
        let KnobReport { stat, name, .. } = knob;
        format!(
            "A cliff may lie beside it: `{stat}` changes steeply between `{name}` {from} and {to}."
        )
    };
    beside.map(warning).unwrap_or_default()
}
