//! What stands out among the groups of a shown stat, and among items and matchups.

use indexmap::IndexSet;
use sweepgate_core::text::{count, percent};
use sweepgate_measure::NONE;

use super::{Narrative, names};
use crate::report::{Breakdown, BreakdownKind, FlagKind, GroupReport};
use crate::sweep::wording::{and, with_unit};

const MOST_SENTENCES: usize = 3;

impl Narrative<'_> {
    /// The clearest flag of each kind.
    pub(super) fn clearest_flags(&self) -> impl Iterator<Item = String> {
        let kinds = [
            FlagKind::HardCounter,
            FlagKind::SeatBias,
            FlagKind::Dominant,
            FlagKind::Trap,
            FlagKind::OrderFlips,
        ];
        kinds.into_iter().filter_map(|kind| {
            let flag = self.shared_flags.iter().find(|flag| flag.kind == kind)?;
            Some(format!("`{}`: {}", kind.as_str(), flag.detail))
        })
    }

    /// Items whose lift did not show when they were banned.
    pub(super) fn unconfirmed_items(&self) -> Option<String> {
        let items = self.item_tables.iter().flat_map(|(_, table)| &table.items);
        let with = |is_confirmed| {
            let found = items.clone().filter(move |item| item.confirmed == Some(is_confirmed));
            found.map(|item| item.item.to_string()).collect::<IndexSet<_>>()
        };
        let doubted = &with(false) - &with(true);
        (!doubted.is_empty()).then(|| {
            format!(
                "A ban does not confirm the lift of {}, which may only go with runs that are already ahead or behind.",
                names(doubted.iter().map(String::as_str))
            )
        })
    }

    pub(super) fn shown_groups(&self) -> impl Iterator<Item = String> {
        let shown = self.breakdowns.iter().filter(|one| !one.is_gate);
        shown.filter_map(sentence).take(MOST_SENTENCES)
    }
}

fn sentence(breakdown: &Breakdown) -> Option<String> {
    let Breakdown { stat, kind, lines, .. } = breakdown;
    let line = lines.first()?;
    let mut groups: Vec<&GroupReport> =
        line.groups.iter().filter(|g| g.estimate.value.is_finite()).collect();
    // An end of the interval keeps a group of a few runs from being called the highest or the lowest.
    let end = |group: &GroupReport, end: usize| {
        group.estimate.ci.map_or(group.estimate.value, |ci| ci[end])
    };
    groups.sort_by(|a, b| end(b, 0).total_cmp(&end(a, 0)));
    let highest = *groups.first().filter(|_| groups.len() > 1)?;
    let lowest = *groups.iter().min_by(|a, b| end(a, 1).total_cmp(&end(b, 1)))?;
    let value = |group: &GroupReport| match stat.is_rate {
        true => percent(group.estimate.value),
        false => with_unit(sweepgate_core::text::number(group.estimate.value), &stat.unit),
    };
    let place = if lines.len() > 1 { format!(" in `{}`", line.name) } else { String::new() };
    let text = &stat.text;
    match kind {
        BreakdownKind::Trend | BreakdownKind::Matchups => None,
        BreakdownKind::Funnel => Some(format!(
            "The likeliest place to end{place} is `{}`: {} of the {} that reach it.",
            highest.label,
            value(highest),
            count(highest.runs, "run")
        )),
        _ if text.starts_with("share(") && breakdown.keys.len() == 1 => {
            groups.retain(|group| group.label != NONE && group.estimate.value > 0.0);
            let top =
                groups.iter().take(3).map(|group| format!("`{}` in {}", group.label, value(group)));
            (!groups.is_empty())
                .then(|| format!("`{}`{place} is {} of runs.", breakdown.keys[0], and(top)))
        }
        _ if end(highest, 0) <= end(lowest, 1) => None,
        BreakdownKind::Curve => {
            let is_falling = line.groups.iter().position(|g| g.by == highest.by)
                < line.groups.iter().position(|g| g.by == lowest.by);
            let (way, from, to) =
                if is_falling { ("falls", highest, lowest) } else { ("rises", lowest, highest) };
            Some(format!(
                "`{text}`{place} {way} from {} at `{}` to {} at `{}`.",
                value(from),
                from.label,
                value(to),
                to.label
            ))
        }
        _ => Some(format!(
            "`{text}`{place} runs from {} for `{}` to {} for `{}`.",
            value(lowest),
            lowest.label,
            value(highest),
            highest.label
        )),
    }
}
