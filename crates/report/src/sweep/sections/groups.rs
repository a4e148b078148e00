//! Grouped stats and gates as tables, the worst groups first.

use indexmap::{IndexMap, IndexSet};
use sweepgate_analysis::report::{Breakdown, BreakdownKind, BreakdownLine, GroupReport, Verdict};
use sweepgate_core::text::grouped;

use super::builder::{Medium, Sections, left_out};
use crate::document::{Section, Table, Text, Tone};
use crate::format;
use crate::sweep::select::{MatchupGrid, groups_to_show};

/// The most lines that stand side by side, or one under another.
const MOST_LINES: usize = 4;

impl Sections<'_> {
    pub fn groups(&self) -> Section {
        let mut section = Section::new("Groups");
        self.add_breakdowns(&mut section, false);
        section
    }

    pub(super) fn add_breakdowns(&self, section: &mut Section, of_gates: bool) {
        let all = self.report.breakdowns.iter().filter(|one| one.is_gate == of_gates);
        for breakdown in all.clone().take(self.most_rows()) {
            let most_lines = match breakdown.kind {
                _ if breakdown.keys.is_empty() => self.most_rows(),
                BreakdownKind::Matchups => 1,
                _ if of_gates => self.most_examples() + 1,
                _ => MOST_LINES,
            };
            let lines = &breakdown.lines[..breakdown.lines.len().min(most_lines)];
            let shown = match breakdown.kind {
                _ if breakdown.keys.is_empty() => self.add_pools(section, breakdown, lines),
                BreakdownKind::Matchups
                    if let Some(shown) = self.add_matrix(section, breakdown) =>
                {
                    shown
                }
                _ if of_gates || lines.len() == 1 => self.add_lists(section, breakdown, lines),
                _ => self.add_columns(section, breakdown, lines),
            };
            let total = breakdown.lines.iter().map(|line| line.groups.len()).sum();
            let later = breakdown.keys.last().is_some_and(|key| key == "key")
                && breakdown.kind == BreakdownKind::Curve;
            let survivors =
                if later { "Later items describe only the runs that got that far. " } else { "" };
            section.note(
                format!(
                    "{survivors}{}",
                    left_out(
                        shown,
                        total,
                        if breakdown.kind == BreakdownKind::Trend { "step" } else { "group" }
                    )
                )
                .trim_end(),
            );
            self.cite_chart(section, &["groups", breakdown.heading()]);
        }
        section.note(left_out(self.most_rows(), all.count(), "grouped stat"));
    }

    /// A row for each pool. Like the others below, it returns how many groups it shows.
    fn add_pools(
        &self,
        section: &mut Section,
        breakdown: &Breakdown,
        lines: &[BreakdownLine],
    ) -> usize {
        let mut table = Table::new(["", "estimate", "runs", "verdict"]);
        section.title(caption(breakdown, None));
        for (line, group) in
            lines.iter().flat_map(|line| line.groups.iter().map(move |g| (line, g)))
        {
            let verdict = line.verdict.map(Text::verdict).unwrap_or_default();
            table.row([
                Text::name(format::pool(&line.name)),
                estimate(breakdown, group),
                size(group),
                verdict,
            ]);
        }
        section.table(table);
        lines.len()
    }

    fn add_lists(
        &self,
        section: &mut Section,
        breakdown: &Breakdown,
        lines: &[BreakdownLine],
    ) -> usize {
        let value = match breakdown.kind {
            BreakdownKind::Trend => "change",
            BreakdownKind::Funnel => "end there",
            _ => "estimate",
        };
        let runs = if breakdown.kind == BreakdownKind::Funnel { "reach it" } else { "runs" };
        let mut shown = 0;
        for line in lines {
            let mut table = Table::new(["", "", value, runs, "verdict"]);
            section.title(caption(breakdown, Some(line)));
            let most = match line.verdict {
                Some(_) if line.groups.len() <= self.most_rows() / 2 => line.groups.len(),
                Some(verdict) if verdict.passes() => self.most_examples(),
                Some(_) => self.most_rows() / 3,
                None => self.most_rows(),
            };
            for group in groups_to_show(breakdown, line, most) {
                let levels = group.levels.map(|both| {
                    both.map(|level| format::bounded(&level, breakdown.stat.is_rate)).join(" → ")
                });
                let verdict = match group.verdict {
                    None if breakdown.is_gate => Text::new("left out", Tone::Quiet),
                    verdict => verdict.map(Text::verdict).unwrap_or_default(),
                };
                table.row([
                    Text::name(&group.label),
                    levels.unwrap_or_default().into(),
                    estimate(breakdown, group),
                    if group.levels.is_some() { Text::default() } else { size(group) },
                    verdict,
                ]);
                shown += 1;
            }
            if breakdown.is_gate && (line.worst.len() < line.groups.len() || line.groups.is_empty())
            {
                table.remark(format!("{}.", line.detail));
            }
            section.table(table);
        }
        shown
    }

    /// A column for each line.
    fn add_columns(
        &self,
        section: &mut Section,
        breakdown: &Breakdown,
        lines: &[BreakdownLine],
    ) -> usize {
        let each = lines.iter().flat_map(|line| groups_to_show(breakdown, line, self.most_rows()));
        let labels: IndexSet<&str> = each.map(|group| group.label.as_str()).collect();
        let by_label: Vec<IndexMap<&str, &GroupReport>> = lines
            .iter()
            .map(|line| line.groups.iter().map(|group| (&*group.label, group)).collect())
            .collect();
        let (mut table, mut shown) =
            (Table::new([""].into_iter().chain(lines.iter().map(|line| &*line.name))), 0);
        section.title(caption(breakdown, None));
        for label in labels.into_iter().take(self.most_rows()) {
            let groups = by_label.iter().map(|groups| groups.get(label));
            shown += groups.clone().flatten().count();
            let entries = groups
                .map(|group| group.map(|group| estimate(breakdown, group)).unwrap_or_default());
            table.row([Text::name(label)].into_iter().chain(entries));
        }
        section.table(table);
        shown
    }

    /// `None` if there are too many players for one.
    fn add_matrix(&self, section: &mut Section, breakdown: &Breakdown) -> Option<usize> {
        let line = breakdown.lines.first()?;
        let grid = MatchupGrid::of(line);
        let most = if self.medium == Medium::Terminal { 10 } else { 16 };
        (grid.players.len() <= most).then_some(())?;
        let mut table = Table::new([""].into_iter().chain(grid.players.iter().map(String::as_str)))
            .right_aligned(1..);
        section.title(caption(breakdown, Some(line)));
        for (name, row) in grid.players.iter().zip(&grid.squares) {
            let entry = |group: &Option<&GroupReport>| {
                let Some(group) = group else { return Text::new(format::NONE, Tone::Quiet) };
                let value = format::bounded(&group.estimate, breakdown.stat.is_rate);
                match group.verdict {
                    Some(Verdict::Fail) => Text::new(format!("✗ {value}"), Tone::Bad),
                    Some(Verdict::Inconclusive) => Text::new(format!("? {value}"), Tone::Unsure),
                    _ => value.into(),
                }
            };
            table.row([Text::name(name)].into_iter().chain(row.iter().map(entry)));
        }
        let detail = if breakdown.is_gate {
            format!(" ✗ fails and ? is unsettled. {}.", line.detail)
        } else {
            String::new()
        };
        table.remark(format!("Each row's score against each column, over both seats.{detail}"));
        section.table(table);
        Some(line.groups.len())
    }
}

fn caption(breakdown: &Breakdown, line: Option<&BreakdownLine>) -> String {
    let name = format::gate_prefix(breakdown.name.as_deref());
    let place = line
        .filter(|line| !["", "default"].contains(&&*line.name))
        .map(|line| format!(" in `{}`", line.name));
    let verdict =
        line.and_then(|line| line.verdict).map(|verdict| format!("{}  ", format::verdict(verdict)));
    let level = if breakdown.is_band { ", by 90% intervals" } else { "" };
    format!(
        "{}{name}`{}`{}{level}",
        verdict.unwrap_or_default(),
        breakdown.title,
        place.unwrap_or_default()
    )
}

fn estimate(breakdown: &Breakdown, group: &GroupReport) -> Text {
    let (found, is_rate) = (group.estimate, breakdown.stat.is_rate);
    match found.ci {
        Some(ci) if group.levels.is_some() => format::difference(found.value, ci, is_rate).into(),
        _ => Text::estimate(Some(found), is_rate),
    }
}

fn size(group: &GroupReport) -> Text {
    let (runs, seeds) = (grouped(group.runs), grouped(group.seeds));
    if group.runs == group.seeds { runs.into() } else { format!("{runs} on {seeds} seeds").into() }
}
