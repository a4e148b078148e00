//! Grouped stats and gates, named and described.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use sweepgate_core::text::{count, grouped};
use sweepgate_core::{KnobValues, Value};
use sweepgate_gates::groups::{self, GroupResult, LineResult};
use sweepgate_gates::{CellVerdict, Correction, Verdict};
use sweepgate_spec::metric_name::with_key;
use sweepgate_spec::versus::{PLAYER, RIVAL};
use sweepgate_spec::{CellId, CellPool, Check, GroupedStat, Origin, Summary};

use super::Sweep;
use super::catalog::ReportedStat;
use super::gate::limits_of;
use super::view::CellView;
use super::wording::{and, range, rows_and_seeds};
use crate::report::{Breakdown, BreakdownKind, BreakdownLine, GroupReport};

/// How many groups a sentence names.
const MOST_NAMED: usize = 3;
/// What is shown unasked has at most this many labels, or points of a curve.
const MOST_LABELS: usize = 24;
const MOST_POINTS: usize = 200;

/// One of the plan's grouped stats, measured.
pub(super) struct Measured {
    pub breakdown: Breakdown,
    /// The position among the breakdown's lines of each of the stat's lines that has one.
    pub lines: BTreeMap<usize, usize>,
}

/// One for each of the plan's grouped stats. `verdicts` has one entry for each of its cells.
pub(super) fn measure(sweep: &Sweep, verdicts: &[CellVerdict]) -> Vec<Measured> {
    let plan = sweep.plan;
    let measured = |grouped: &GroupedStat| {
        let describer = Describer::new(sweep, grouped);
        let results: Vec<Option<(Arc<LineResult>, Option<Verdict>)>> = match grouped.origin {
            Origin::Gate(gate) => {
                grouped.lines.iter().map(|line| judged(verdicts, gate, line)).collect()
            }
            Origin::Default if has_too_many_labels(sweep, grouped) => Vec::new(),
            _ => {
                let uncorrected = |_| Correction { candidates: 1, gated: 1 };
                let found = groups::measure(plan, grouped, &|id| sweep.runs_of(id), &uncorrected);
                found
                    .unwrap_or_default()
                    .into_iter()
                    .map(|line| Some((line?.into(), None)))
                    .collect()
            }
        };
        let mut results: Vec<_> =
            results.into_iter().enumerate().filter_map(|(at, r)| Some((at, r?))).collect();
        if grouped.origin == Origin::Default
            && !is_worth_showing(grouped, results.iter().map(|r| &*r.1.0))
        {
            results.clear();
        }
        let line = |(at, (result, verdict)): &(usize, (Arc<LineResult>, _))| {
            describer.line(&grouped.lines[*at], result, *verdict)
        };
        Measured {
            breakdown: describer.breakdown(results.iter().map(line).collect()),
            lines: results.iter().enumerate().map(|(place, (at, _))| (*at, place)).collect(),
        }
    };
    plan.grouped.iter().map(measured).collect()
}

/// Those that have any group, each with its lines in the order of `ranks`, which has one for each cell.
pub(super) fn ranked(sweep: &Sweep, all: Vec<Measured>, ranks: &[usize]) -> Vec<Breakdown> {
    let order = |(Measured { mut breakdown, lines }, grouped): (Measured, &GroupedStat)| {
        let rank = |&at: &usize| grouped.lines[at].iter().flatten().map(|&id| ranks[id]).min();
        let mut ranked: Vec<_> = lines.keys().map(rank).zip(breakdown.lines).collect();
        // Where every line must pass, what matters is the worst. Among candidates, it is the best.
        let must_pass = sweep.plan.accept.any.is_empty();
        let badness = |line: &BreakdownLine| {
            must_pass.then(|| (line.verdict.min(Some(Verdict::Pass)), line.room))
        };
        ranked.sort_by(|a, b| {
            (badness(&a.1), a.0).partial_cmp(&(badness(&b.1), b.0)).unwrap_or(Ordering::Equal)
        });
        breakdown.lines = ranked.into_iter().map(|(_, line)| line).collect();
        breakdown
    };
    let all = all.into_iter().zip(&sweep.plan.grouped).map(order);
    all.filter(|one| one.lines.iter().any(|line| one.is_gate || !line.groups.is_empty())).collect()
}

/// The line as it was judged, and the worst verdict that it gave any of its cells.
fn judged(
    verdicts: &[CellVerdict],
    gate: usize,
    line: &[CellPool],
) -> Option<(Arc<LineResult>, Option<Verdict>)> {
    let gates =
        line.iter().flatten().flat_map(|&id| &verdicts[id].gates).filter(|g| g.gate == gate);
    let worst = gates.min_by_key(|judged| judged.verdict)?;
    Some((worst.groups.clone()?, Some(worst.verdict)))
}

/// Known before any share is measured, which takes a pass over the runs for each label.
fn has_too_many_labels(sweep: &Sweep, grouped: &GroupedStat) -> bool {
    let Some(name) = grouped.stat.own_key().filter(|_| grouped.stat.summary == Summary::Share)
    else {
        return false;
    };
    let mut labels = HashSet::new();
    let cells = grouped.lines.iter().flatten().flatten();
    cells.filter(|&&id| sweep.plan.cells[id].selected).any(|&id| {
        let view = CellView::bare(sweep, id);
        let values = view.evaluator.metric(&name);
        view.pooled.iter().filter_map(|&row| values.get(row)).any(|label| {
            labels.extend(label.as_text().map(str::to_owned));
            labels.len() > MOST_LABELS
        })
    })
}

fn is_worth_showing<'a>(
    grouped: &GroupedStat,
    mut lines: impl Iterator<Item = &'a LineResult> + Clone,
) -> bool {
    let most = if grouped.stat.summary == Summary::Share { MOST_LABELS } else { MOST_POINTS };
    let has_values =
        |line: &LineResult| line.groups.iter().filter(|group| group.rows > 0).count() > 1;
    lines.clone().all(|line| line.groups.len() <= most) && lines.any(has_values)
}

struct Describer<'a> {
    sweep: &'a Sweep<'a>,
    grouped: &'a GroupedStat,
    check: Option<&'a Check>,
    entry: ReportedStat,
    keys: Vec<String>,
}

impl<'a> Describer<'a> {
    fn new(sweep: &'a Sweep<'a>, grouped: &'a GroupedStat) -> Self {
        let GroupedStat { stat, grouping, origin, .. } = grouped;
        let check = if let Origin::Gate(gate) = *origin {
            Some(&sweep.plan.gates[gate].check)
        } else {
            None
        };
        let keys = grouping.keys(stat).into_iter().chain(grouping.along.clone()).collect();
        Self { sweep, grouped, check, entry: ReportedStat::new(sweep.plan, stat), keys }
    }

    fn breakdown(&self, lines: Vec<BreakdownLine>) -> Breakdown {
        let GroupedStat { stat, grouping, origin, .. } = self.grouped;
        let last_keys = || lines.iter().flat_map(|line| &line.groups).filter_map(|g| g.by.last());
        let kind = match &stat.summary {
            _ if grouping.along.is_some() => BreakdownKind::Trend,
            _ if self.is_of_matchups() => BreakdownKind::Matchups,
            Summary::Dropoff(_) => BreakdownKind::Funnel,
            _ if last_keys().count() > 1
                && last_keys().all(|(_, v)| matches!(v, Value::Number(_))) =>
            {
                BreakdownKind::Curve
            }
            _ => BreakdownKind::Table,
        };
        let gate = if let Origin::Gate(gate) = *origin {
            Some(&self.sweep.plan.gates[gate])
        } else {
            None
        };
        Breakdown {
            stat: self.entry.info.clone(),
            title: format!("{}{grouping}", self.check.map_or(stat.to_string(), Check::to_string)),
            name: gate.and_then(|gate| gate.name.clone()),
            is_gate: gate.is_some(),
            is_band: self.check.is_some_and(|check| check.bounds().len() > 1),
            keys: self.keys.clone(),
            kind,
            lines,
        }
    }

    fn is_of_matchups(&self) -> bool {
        self.sweep.plan.versus.is_some() && self.keys == [PLAYER, RIVAL]
    }

    fn line(
        &self,
        pools: &[CellPool],
        result: &LineResult,
        verdict: Option<Verdict>,
    ) -> BreakdownLine {
        let plan = self.sweep.plan;
        let knobs: BTreeMap<CellId, KnobValues> =
            pools.iter().flatten().map(|&id| (id, plan.knobs_of(&plan.cells[id]))).collect();
        let groups: Vec<_> =
            result.groups.iter().map(|group| self.group(pools, &knobs, group)).collect();
        BreakdownLine {
            name: plan.name_of(&pools.concat()),
            arm: plan.cells[pools[0][0]].arm.clone(),
            detail: self.check.map(|_| self.detail(&groups, &result.worst)).unwrap_or_default(),
            worst: result.worst.clone(),
            room: result.worst_first().map(GroupResult::room).fold(f64::INFINITY, f64::min),
            first_cell: pools[0][0],
            verdict,
            groups,
        }
    }

    fn group(
        &self,
        pools: &[CellPool],
        knobs: &BTreeMap<CellId, KnobValues>,
        group: &GroupResult,
    ) -> GroupReport {
        let along = |step: usize| {
            knobs[&pools[step][0]].get(self.grouped.grouping.along.as_ref()?).cloned()
        };
        let values = group.key.values().cloned().chain(along(group.step));
        let cells = if group.cells.is_empty() { &pools[group.step] } else { &group.cells };
        let mut shared = knobs[&cells[0]].clone();
        shared.retain(|name, value| cells.iter().all(|id| knobs[id].get(name) == Some(value)));
        let mut report = GroupReport {
            stat: self.entry.info.text.clone(),
            cells: cells.iter().map(|&id| self.sweep.plan.cells[id].name.clone()).collect(),
            knobs: shared,
            by: self.keys.iter().cloned().zip(values).collect(),
            from: group.step.checked_sub(1).and_then(along),
            estimate: group.estimate,
            runs: group.rows,
            seeds: group.seeds,
            check: self.check.map(Check::to_string),
            verdict: group.verdict,
            label: String::new(),
            limits: limits_of(&group.limits),
            levels: group.levels,
        };
        report.label = self.label(&report);
        report
    }

    fn label(&self, group: &GroupReport) -> String {
        let GroupedStat { stat, grouping, .. } = self.grouped;
        let part =
            |(name, value): (&String, &Value)| match (value, &group.from, stat.patterns().next()) {
                (Value::Text(_), Some(from), _) if grouping.along.as_ref() == Some(name) => {
                    format!("{from} → {value}")
                }
                (_, Some(from), _) if grouping.along.as_ref() == Some(name) => {
                    format!("{name} {from} → {value}")
                }
                (Value::Text(label), ..) => label.to_string(),
                (_, _, Some(pattern)) if !grouping.by.contains(name) => {
                    with_key(pattern, &value.to_string())
                }
                (Value::Bool(true), ..) => name.clone(),
                (Value::Bool(false), ..) => format!("not {name}"),
                _ => format!("{name} {value}"),
            };
        group.by.iter().map(part).collect::<Vec<_>>().join(if self.is_of_matchups() {
            " vs "
        } else {
            ", "
        })
    }

    /// With no full stop, since the gate may have more to add.
    fn detail(&self, groups: &[GroupReport], worst: &[usize]) -> String {
        let noun = match self.grouped.stat.summary {
            _ if self.grouped.grouping.along.is_some() => "step",
            _ if self.is_of_matchups() => "matchup",
            Summary::Dropoff(_) => "stage",
            _ if self.keys == [PLAYER] => "player",
            _ => "group",
        };
        let worst: Vec<&GroupReport> = worst.iter().map(|&at| &groups[at]).collect();
        let alike =
            |verdict| worst.iter().take_while(|group| group.verdict == Some(verdict)).count();
        let named = |most: usize| {
            let each = worst.iter().take(most.min(MOST_NAMED)).map(|group| self.evidence(group));
            and(each
                .chain((most > MOST_NAMED).then(|| format!("{} more", grouped(most - MOST_NAMED)))))
        };
        let total = count(worst.len(), noun);
        let mut text = match (alike(Verdict::Fail), alike(Verdict::Inconclusive)) {
            _ if worst.is_empty() => "There is no group to judge".to_owned(),
            _ if self.keys.is_empty() => self.evidence(worst[0]),
            (0, 0) if worst.len() == 1 => format!("The one {noun} passes: {}", named(1)),
            (0, 0) if worst.len() == 2 => {
                format!("Both {noun}s pass; the closer is {}", named(1))
            }
            (0, 0) => format!("All {total} pass; the closest is {}", named(1)),
            (0, 1) => format!("1 of {total} is unsettled: {}", named(1)),
            (0, open) => format!("{} of {total} are unsettled: {}", grouped(open), named(open)),
            (1, _) => format!("1 of {total} fails: {}", named(1)),
            (failing, _) => format!("{} of {total} fail: {}", grouped(failing), named(failing)),
        };
        let small = groups.iter().filter(|group| group.verdict.is_none() && group.runs > 0);
        let small: Vec<&str> = small.map(|group| group.label.as_str()).collect();
        if !small.is_empty() {
            let (least, names) =
                (self.grouped.grouping.min_runs, sweepgate_core::text::list(small));
            text += &format!("; left out with under {least} runs: {names}");
        }
        text
    }

    fn evidence(&self, group: &GroupReport) -> String {
        let (entry, estimate) = (&self.entry, &group.estimate);
        let label =
            if group.label.is_empty() { String::new() } else { format!("`{}` ", group.label) };
        if estimate.value.is_nan() {
            return format!("{label}with no run");
        }
        if let Some([before, after]) = &group.levels {
            let ci = estimate.ci.map(|ci| format!(", {}", range(ci, |end| entry.bare_change(end))));
            let (before, after, change) =
                (entry.estimate(before), entry.estimate(after), entry.change(estimate.value));
            return format!("{label}from {before} to {after} ({change}{})", ci.unwrap_or_default());
        }
        let ci = estimate.ci.map(|ci| range(ci, |end| entry.bare(end)));
        let varies =
            self.check.is_some_and(|check| check.bounds().iter().any(|b| !b.target.is_number()));
        let needs =
            varies.then(|| format!("it needs {}", range(group.limits, |end| entry.bare(end))));
        let at = if label.is_empty() { "" } else { "at " };
        // The table gives the size of every group. Here it matters only where it explains the verdict.
        let is_telling = self.keys.is_empty() || group.verdict == Some(Verdict::Inconclusive);
        let size = is_telling.then(|| format!("on {}", rows_and_seeds(group.runs, group.seeds)));
        let about: Vec<String> = [ci, size, needs].into_iter().flatten().collect();
        let about =
            if about.is_empty() { String::new() } else { format!(" ({})", about.join("; ")) };
        format!("{label}{at}{}{about}", entry.estimate(estimate))
    }
}
