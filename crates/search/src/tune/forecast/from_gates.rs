//! Turns each gate into a requirement.

use sweepgate_core::MetricKind;
use sweepgate_measure::{Evaluator, StatColumn, compare_runs};
use sweepgate_spec::{Bound, CellGate, CellId, Check, Expr, Side, Stat, Summary};
use sweepgate_stats::normal_quantile;

use super::driver::{self, Outcomes};
use super::paired::Difference;
use super::requirement::{Demand, Evidence, ModelledValues, Readout, Requirement};
use super::samples::{RequirementReader, map};
use crate::tune::power::Confirmation;

impl RequirementReader<'_> {
    pub fn requirements(&self) -> Vec<Requirement> {
        let of_cell = |&id: &CellId| {
            let gates = self.evaluator.plan.cells[id]
                .gates
                .iter()
                .flat_map(move |gate| self.gate(id, gate));
            gates.chain(self.reliability(id))
        };
        self.evaluator.tuned.iter().flat_map(of_cell).collect()
    }

    fn gate(&self, id: CellId, gate: &CellGate) -> Vec<Requirement> {
        let plan = self.evaluator.plan;
        let check = &plan.gates[gate.gate].check;
        let confirmation = Confirmation::new(plan, check.bounds().len() > 1, self.candidates);
        let is_one_value_a_seed = |stat: &Stat| stat.filter.is_none() && !plan.keeps_all_rows();
        if plan.gates[gate.gate].grouped.is_some() || !check.stat().is_none_or(is_one_value_a_seed)
        {
            return super::groups::requirements(self, id, gate, &confirmation);
        }
        let check = &*plan.check_in(gate.gate, &plan.cells[id]);
        let mut requirement = match check {
            Check::Identical(_) => self.identical(id, gate),
            Check::Bounds { stat, bounds, .. } => {
                let against_arm = gate.targets.iter().any(Option::is_some);
                if against_arm || matches!(stat.summary, Summary::Ratio(_)) {
                    Difference { reader: self, id, gate, stat, bounds }.requirement(&confirmation)
                } else if self.is_rate(id, stat) {
                    self.rate(id, stat, bounds, &confirmation)
                } else {
                    self.amount(id, stat, bounds, &confirmation)
                }
            }
        };
        requirement.gate = Some(gate.gate);
        vec![requirement]
    }

    fn is_rate(&self, id: CellId, stat: &Stat) -> bool {
        self.evaluator.samples.iter().map(|sample| sample.cell_set.member(id)).any(|member| {
            let runs = Evaluator::new(self.evaluator.plan, &member.cell, &member.table);
            StatColumn::new(&runs, stat).is_rate()
        })
    }

    fn rate(
        &self,
        id: CellId,
        stat: &Stat,
        bounds: &[Bound],
        confirmation: &Confirmation,
    ) -> Requirement {
        let values = self.read(id, &stat.of);
        let seen = |outcome: f64| values.iter().flatten().any(|&value| value == outcome);
        let wanted = |bound: &Bound| f64::from(bound.side == Side::Above);
        let stuck = bounds.iter().any(|bound| !seen(wanted(bound)));
        let outcomes = Outcomes { condition: &stat.of, values: &values, stuck, turn: self.turn };
        let read = |expr: &Expr| self.read(id, expr);
        let driver = driver::find(self.evaluator.plan, &outcomes, &self.numbers(id), read);
        let demand = |bound: &Bound| {
            let share = bound.target.shift.clamp(0.0, 1.0);
            let power =
                confirmation.share(if bound.side == Side::Above { share } else { 1.0 - share });
            let sign = bound.side.sign();
            let Some(driver) = &driver else {
                return Demand { sign, mark: 0.0, power, evidence: Evidence::Probit };
            };
            let evidence = Evidence::Successes(map(&values, |v| f64::from(v == wanted(bound))));
            Demand { sign: sign * driver.sign, mark: driver.cut, power, evidence }
        };
        let demands = bounds.iter().map(demand).collect();
        let response = match driver {
            Some(driver) => ModelledValues::of(id, &driver.expr, driver.values, false),
            None => ModelledValues::of(id, &stat.of, values, true),
        };
        let readout = Readout::Share { inverse: bounds[0].side == Side::Below };
        Requirement { cell: id, gate: None, group: String::new(), response, demands, readout }
    }

    /// A mean, a quantile or an extreme against numbers.
    fn amount(
        &self,
        id: CellId,
        stat: &Stat,
        bounds: &[Bound],
        confirmation: &Confirmation,
    ) -> Requirement {
        let demand = |bound: &Bound| {
            let above = bound.side == Side::Above;
            let successes = || {
                Evidence::Successes(self.column(id, |_, runs| {
                    let series = runs.evaluate(&stat.of);
                    let is_good = |(row, &value): (usize, &f64)| {
                        let sure = !series.may_be(bound.side.opposite(), row);
                        f64::from(sure && bound.admits(value, bound.target.shift))
                    };
                    series.values.iter().enumerate().map(is_good).collect()
                }))
            };
            let (power, evidence) = match (stat.quantile(), &stat.summary) {
                (Some(q), _) => (confirmation.share(if above { 1.0 - q } else { q }), successes()),
                (None, Summary::Mean) => (confirmation.mean(), Evidence::Mean),
                (None, end) if (*end == Summary::Min) == above => {
                    (confirmation.every_run(), successes())
                }
                (None, _) => (confirmation.some_run(), successes()),
            };
            Demand { sign: bound.side.sign(), mark: bound.target.shift, power, evidence }
        };
        let deviations = match stat.summary {
            Summary::Min => -confirmation.every_run().height,
            Summary::Max => confirmation.every_run().height,
            _ => stat.quantile().map_or(0.0, normal_quantile),
        };
        Requirement {
            cell: id,
            gate: None,
            group: String::new(),
            response: ModelledValues::of(id, &stat.of, self.read(id, &stat.of), false),
            demands: bounds.iter().map(demand).collect(),
            readout: Readout::Amount { threshold: bounds[0].target.shift, deviations },
        }
    }

    fn identical(&self, id: CellId, gate: &CellGate) -> Requirement {
        let other = gate.targets.first().copied().flatten().unwrap_or(id);
        let ignore =
            |name: &str| self.evaluator.plan.metric(name).is_some_and(|metric| metric.ignore);
        let same = self.evaluator.samples.iter().map(|sample| {
            let [own, other] = [id, other].map(|id| &sample.cell_set.member(id).table);
            let differing = compare_runs(own, other, own.seeds(), ignore).differing;
            own.distinct_seeds().iter().map(|seed| f64::from(!differing.contains(seed))).collect()
        });
        Requirement::of_every_run(id, format!("{id} identical to {other}"), same.collect())
    }

    /// Asked only once a run has failed, or lacked a value, or reached a cap that hides a mean.
    fn reliability(&self, id: CellId) -> Option<Requirement> {
        let plan = self.evaluator.plan;
        let checks = plan.cells[id].gates.iter().map(|gate| &plan.gates[gate.gate]);
        let checks = checks.filter(|gate| gate.grouped.is_none()).map(|gate| &gate.check);
        let mut usable = self.column(id, |member, runs| {
            let mut usable = vec![1.0; member.table.len()];
            for (check, stat) in checks.clone().filter_map(|check| Some((check, check.stat()?))) {
                let measured = StatColumn::new(runs, stat);
                let is_mean = stat.summary == Summary::Mean && !measured.is_rate();
                for (row, usable) in usable.iter_mut().enumerate() {
                    let hides =
                        |bound: &Bound| measured.argument().may_be(bound.side.opposite(), row);
                    let hidden = is_mean && check.bounds().iter().any(hides);
                    *usable *= f64::from(measured.has(row) && !hidden);
                }
            }
            usable
        });
        for (rows, sample) in usable.iter_mut().zip(&self.evaluator.samples) {
            let runs = sample.cell_set.member(id).table.runs();
            *rows =
                runs.map(|(_, run)| rows[run].iter().all(|&value| value == 1.0).into()).collect();
        }
        let any_lost = usable.iter().flatten().any(|&value| value == 0.0);
        any_lost.then(|| Requirement::of_every_run(id, format!("{id} usable"), usable))
    }

    /// The names of the metrics that are numbers, sorted.
    fn numbers(&self, id: CellId) -> Vec<&str> {
        let columns =
            self.evaluator.samples.iter().flat_map(|s| s.cell_set.member(id).table.columns());
        let numbers = columns.filter(|column| column.values.kind() == Some(MetricKind::Number));
        let mut names: Vec<&str> = numbers.map(|column| column.name.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        // An ignored metric, such as a wall-clock time, would make the search differ from day to day.
        names.retain(|name| !self.evaluator.plan.metric(name).is_some_and(|metric| metric.ignore));
        names
    }
}
