//! Responses with one steep step, and responses that turn back.

use std::collections::HashMap;

use sweepgate_core::text::{number, percent, shell_quote};
use sweepgate_core::{KnobKind, Value};
use sweepgate_spec::Cell;
use sweepgate_stats::Pairing;
use sweepgate_stats::response::{self, LevelChange};

use super::levels::MarginalCurve;
use super::stat_on_grid::StatOnGrid;
use crate::report::{Flag, FlagKind};

/// A step must be this many times as steep as a straight line over the whole range, since on an
/// uneven grid a wide step is large without being steep. Half the range in one of three equal steps
/// just qualifies.
const STEEPER_THAN_A_LINE: f64 = 1.5 - 1e-9;

/// The flags of a curve, and the stretches between levels that they are about.
pub(super) fn find(
    response: &StatOnGrid,
    curve: &MarginalCurve,
) -> (Vec<Flag>, Vec<(FlagKind, usize, usize)>) {
    let (mut flags, mut marks) = (Vec::new(), Vec::new());
    let number = |value: &Value| value.as_number().filter(|_| matches!(value, Value::Number(_)));
    // Labels have no order, so nothing lies between them.
    let Some(knob) = curve.levels.iter().map(|level| number(&level.value)).collect() else {
        return (flags, marks);
    };
    let checks = CurveChecks { response, curve, knob };
    let found = [
        (FlagKind::SteepStep, checks.steep_step()),
        (FlagKind::NonMonotone, checks.non_monotone()),
    ];
    // The two sides of one level that stands out are no step.
    let is_spike = |(_, changes): &(String, Vec<LevelChange>)| changes[1].to - changes[0].from == 2;
    let skipped = usize::from(checks.is_situation() && found[1].1.as_ref().is_some_and(is_spike));
    for (kind, found) in found.into_iter().skip(skipped) {
        if let Some((detail, changes)) = found {
            flags.push(Flag { kind, metric: None, stat: Some(response.stat.to_string()), detail });
            marks.extend(changes.iter().map(|change| (kind, change.from, change.to)));
        }
    }
    (flags, marks)
}

struct CurveChecks<'a> {
    response: &'a StatOnGrid<'a>,
    curve: &'a MarginalCurve,
    /// The knob's value at each level.
    knob: Vec<f64>,
}

impl CurveChecks<'_> {
    fn steep_step(&self) -> Option<(String, Vec<LevelChange>)> {
        let step = response::steep_step(&self.curve.scores, Pairing::Paired)?.step;
        let share = self.curve.change(step.from, step.to).abs() / self.curve.range();
        let width = (self.knob[step.to] - self.knob[step.from])
            / (self.knob[self.knob.len() - 1] - self.knob[0]);
        (self.shows(step) && share >= (STEEPER_THAN_A_LINE * width).max(0.5)).then(|| {
            let detail = format!(
                "`{}` {} between `{}` {} and {}, which is {:.0}% of its range on this grid; {}.",
                self.response.stat,
                self.movement(step),
                self.name(),
                self.knob[step.from],
                self.knob[step.to],
                100.0 * share,
                self.advice(step),
            );
            (detail, vec![step])
        })
    }

    fn non_monotone(&self) -> Option<(String, Vec<LevelChange>)> {
        let found = response::non_monotone(&self.curve.scores, Pairing::Paired)?;
        let mut changes = vec![found.rise, found.fall];
        changes.sort_by_key(|change| (change.from, change.to));
        changes.iter().all(|&change| self.shows(change)).then(|| {
            let (first, second) = (changes[0], changes[1]);
            if first.to == second.from && second.to - first.from == 2 {
                let [before, at, after] = [first.from, first.to, second.to].map(|level| self.value(level));
                let (stat, name, level) = (self.response.stat, self.name(), self.knob[first.to]);
                let detail = format!("`{stat}` is {at} at `{name}` {level}, between neighbours at {before} and {after}.");
                return (detail, changes);
            }
            let advice = if self.is_situation() { "" } else { "; do not assume that turning this knob further does more of the same" };
            let detail = format!(
                "`{}` {} as `{}` goes from {} to {}, but {} between {} and {}{advice}.",
                self.response.stat,
                self.movement(first),
                self.name(),
                self.knob[first.from],
                self.knob[first.to],
                self.movement(second),
                self.knob[second.from],
                self.knob[second.to],
            );
            (detail, changes)
        })
    }

    /// Whether the stat itself moves the way that its scores do.
    fn shows(&self, change: LevelChange) -> bool {
        self.curve.change(change.from, change.to) * change.size > 0.0
    }

    fn name(&self) -> &str {
        &self.response.grid.axes[self.curve.axis].knob
    }

    fn is_situation(&self) -> bool {
        self.response.plan.situations.iter().any(|knob| knob == self.name())
    }

    fn value(&self, level: usize) -> String {
        let spell = if self.response.is_rate() { percent } else { number };
        let estimate = self.curve.levels[level].estimate;
        let bound = match (estimate.at_least, estimate.at_most) {
            (true, false) => "at least ",
            (false, true) => "at most ",
            _ => "",
        };
        format!("{bound}{}", spell(estimate.value))
    }

    fn movement(&self, change: LevelChange) -> String {
        let [from, to] = [change.from, change.to].map(|level| self.value(level));
        format!("{} from {from} to {to}", if change.size > 0.0 { "rises" } else { "falls" })
    }

    fn advice(&self, step: LevelChange) -> String {
        let (plan, grid) = (self.response.plan, self.response.grid);
        let (low, high) = (self.knob[step.from], self.knob[step.to]);
        let is_whole = plan.knobs.get(self.name()).is_some_and(|k| k.kind == KnobKind::Integer);
        if self.is_situation() {
            return "players will feel that step".into();
        }
        if is_whole && high - low <= 1.0 {
            return "no value lies between them, so use another knob for a smaller change".into();
        }
        let Some(cell) = self.steepest_cell(step).filter(|cell| plan.is_played(cell)) else {
            return "record runs between them to see whether it is a cliff".into();
        };
        let has_other_arms = plan.cells.iter().any(|other| other.arm != grid.arm);
        let arm = match grid.axes.len() {
            1 => grid.arm.as_ref().filter(|_| has_other_arms),
            _ => Some(&cell.name),
        };
        format!(
            "to see whether it is a cliff, run `sweepgate cliff` on this spec with `--knob {} \
             --between {low} {high} --stat {}{}`",
            shell_quote(self.name()),
            shell_quote(&self.response.stat.to_string()),
            arm.map(|arm| format!(" --arm {}", shell_quote(arm))).unwrap_or_default(),
        )
    }

    /// Among the cells at the lower level, the one whose stat changes most across the step.
    fn steepest_cell(&self, step: LevelChange) -> Option<&Cell> {
        let (grid, axis) = (self.response.grid, self.curve.axis);
        let at = |level: usize| {
            let is_there = move |cell: usize| grid.places[cell][axis] == self.curve.places[level];
            self.response.scored().filter(move |&(cell, _)| is_there(cell)).map(|(cell, scored)| {
                let mut line = grid.places[cell].clone();
                line.remove(axis);
                (line, (cell, scored.estimate.value))
            })
        };
        let after: HashMap<_, _> = at(step.to).collect();
        let sizes = at(step.from).map(|(line, (cell, before))| {
            (cell, after.get(&line).map_or(0.0, |(_, after)| (after - before) * step.size))
        });
        let (cell, _) = sizes.max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(&self.response.plan.cells[grid.cells[cell]])
    }
}
