//! Turns a gate in one cell or group into a requirement.

use sweepgate_measure::Slice;
use sweepgate_spec::{Bound, CellId, Side, Stat, Summary};
use sweepgate_stats::{Sample, normal_quantile};

use super::driver;
use super::requirement::{Demand, Readout, Requirement, SampleValues, combine, lately};
use crate::tune::evaluator::{PlayedSetting, SettingEvaluator};
use crate::tune::power::Confirmation;

pub struct GroupTarget<'a> {
    pub cell: CellId,
    pub gate: usize,
    pub subject: String,
    pub stat: &'a Stat,
    pub own: GroupRuns<'a>,
    /// Each with the runs that it is measured from, if it is not a number.
    pub bounds: Vec<(Bound, Option<GroupRuns<'a>>)>,
}

/// One group's usable rows in each of the search's samples.
pub struct GroupRuns<'a> {
    pub evaluator: &'a SettingEvaluator<'a>,
    pub slices: Vec<Option<Slice>>,
}

impl GroupTarget<'_> {
    /// `turn` counts the rounds.
    pub fn requirement(&self, candidates: usize, turn: usize) -> Requirement {
        let plan = self.own.evaluator.plan;
        let threshold = |(bound, other): &(Bound, Option<GroupRuns>)| {
            bound.at(other.as_ref().map_or(0.0, |other| other.lately(self.stat))).target.shift
        };
        let thresholds: Vec<f64> = self.bounds.iter().map(threshold).collect();
        let values = self.own.linear(self.stat, mean(&thresholds));
        let present = values.iter().flatten().map(|value| f64::from(!value.is_nan()));
        let mut worth = mean(&present.collect::<Vec<_>>());
        let is_paired = self.bounds.iter().any(|(_, other)| other.is_some());
        let has_arm = plan.gates[self.gate].check.arms().iter().any(Option::is_some);
        // The other side's noise counts too, unless the response is the very difference judged.
        let is_noisier = if is_paired { rank_of(self.stat).is_some() } else { has_arm };
        worth *= if is_noisier { 0.4 } else { 1.0 };
        let confirmation = Confirmation::new(plan, thresholds.len() > 1, candidates, worth);
        let is_rate =
            plan.is_share(self.stat) || self.own.slices.iter().flatten().any(Slice::is_rate);
        let mut requirement = Requirement {
            gate: Some(self.gate),
            subject: self.subject.clone(),
            response: format!("{} gate {} {}", self.cell, self.gate, self.subject),
            values,
            demands: Vec::new(),
            readout: Readout::Amount { threshold: thresholds[0], deviations: 0.0 },
            limits: [f64::NEG_INFINITY, f64::INFINITY],
            range: if is_rate && !is_paired { [0.0, 1.0] } else { [f64::MIN, f64::MAX] },
            is_rate,
        };
        for ((bound, _), &threshold) in self.bounds.iter().zip(&thresholds) {
            requirement.limits[usize::from(bound.side == Side::Below)] = threshold;
        }
        if is_paired {
            self.as_difference(&mut requirement, &thresholds, &confirmation);
        } else if is_rate {
            self.as_share(&mut requirement, &confirmation, turn);
        } else {
            self.as_amount(&mut requirement, &confirmation);
        }
        requirement
    }

    /// Whether each seed gives one value, which is that of an expression.
    fn is_plain(&self) -> bool {
        let plan = self.own.evaluator.plan;
        let is_whole = plan.gates[self.gate].grouped.is_none() && self.stat.filter.is_none();
        is_whole && !plan.keeps_all_rows() && !matches!(self.stat.summary, Summary::Ratio(_))
    }

    fn as_share(&self, of: &mut Requirement, confirmation: &Confirmation, turn: usize) {
        let (evaluator, values) = (self.own.evaluator, &of.values);
        let wanted = |bound: &Bound| f64::from(bound.side == Side::Above);
        let is_stuck = self.bounds.iter().any(|(b, _)| !values.concat().contains(&wanted(b)));
        let outcomes = driver::Outcomes { condition: &self.stat.of, values, is_stuck, turn };
        let driver =
            self.is_plain().then(|| driver::find(evaluator, self.cell, &outcomes)).flatten();
        for (bound, _) in &self.bounds {
            let (sign, share) = (bound.side.sign(), bound.target.shift.clamp(0.0, 1.0));
            let needed = if sign > 0.0 { share } else { 1.0 - share };
            of.demands.push(match &driver {
                Some(driver) => Demand {
                    sign: sign * driver.sign,
                    mark: driver.cut,
                    power: confirmation.share(needed),
                    successes: Some(combine(values, values, |yes, _| 0.5 + sign * (yes - 0.5))),
                },
                None => {
                    // The interval allows for a seed or two, not yet seen, in which every run fails.
                    let mark = share + sign * 1.5 * needed / evaluator.confirmation_seeds as f64;
                    Demand { sign, mark, power: confirmation.mean(), successes: None }
                }
            });
        }
        of.readout = Readout::Amount { threshold: of.demands[0].mark, deviations: 0.0 };
        if let Some(driver) = driver {
            (of.response, of.values) = (format!("{} {}", self.cell, driver.expr), driver.values);
            of.readout = Readout::Share { inverse: self.bounds[0].0.side == Side::Below };
        }
    }

    /// A mean, a ratio, a quantile or an extreme against numbers.
    fn as_amount(&self, of: &mut Requirement, confirmation: &Confirmation) {
        for (bound, _) in &self.bounds {
            let (above, mark) = (bound.side == Side::Above, bound.target.shift);
            let share_power = match (self.stat.quantile(), &self.stat.summary) {
                (Some(q), _) => Some(confirmation.share(if above { 1.0 - q } else { q })),
                _ if !self.stat.is_extreme() => None,
                (_, end) if (*end == Summary::Min) == above => Some(confirmation.every_run()),
                _ => Some(confirmation.some_run()),
            };
            let successes = share_power.map(|_| self.own.successes(bound));
            let power = share_power.unwrap_or_else(|| confirmation.mean());
            of.demands.push(Demand { sign: bound.side.sign(), mark, power, successes });
        }
        let deviations = match self.stat.summary {
            Summary::Min => -confirmation.every_run().height,
            Summary::Max => confirmation.every_run().height,
            _ => self.stat.quantile().map_or(0.0, normal_quantile),
        };
        of.readout = Readout::Amount { threshold: of.demands[0].mark, deviations };
        if self.is_plain() {
            of.response = format!("{} {}", self.cell, self.stat.of);
        }
    }

    /// A band between two different arms is followed against the first, and the second is taken at
    /// its present estimate.
    fn as_difference(&self, of: &mut Requirement, thresholds: &[f64], confirmation: &Confirmation) {
        let mut arms =
            self.bounds.iter().filter_map(|(b, runs)| Some((b.target.scale, runs.as_ref()?)));
        let Some((scale, runs)) = arms.next() else { return };
        let level = runs.lately(self.stat);
        of.values =
            combine(&of.values, &runs.linear(self.stat, level), |own, other| own - scale * other);
        // A difference of quantiles lies this far from the mean of the differences.
        let gap = self.own.lately(self.stat) - scale * level - mean(&lately(&of.values));
        let offset = if rank_of(self.stat).is_some() && gap.is_finite() { gap } else { 0.0 };
        for ((bound, _), threshold) in self.bounds.iter().zip(thresholds) {
            let (mark, power) = (threshold - scale * level - offset, confirmation.mean());
            of.demands.push(Demand { sign: bound.side.sign(), mark, power, successes: None });
        }
        // A trend is reported as the change from its neighbour, which moves with the knobs too.
        if self.own.evaluator.plan.gates[self.gate].check.is_trend() {
            of.limits = of.limits.map(|limit| limit - scale * level);
            of.readout =
                Readout::Amount { threshold: thresholds[0] - scale * level, deviations: 0.0 };
        }
    }
}

impl GroupRuns<'_> {
    /// How many rows the group will have in the confirmation.
    pub fn rows_to_confirm(&self) -> f64 {
        let rows: usize = self.slices.iter().flatten().map(Slice::len).sum();
        let seeds: u64 = self.evaluator.samples.iter().map(|sample| sample.seeds.count).sum();
        rows as f64 * self.evaluator.confirmation_seeds as f64 / seeds as f64
    }

    /// Each seed's sum, and what that is divided by.
    fn totals(&self, of: impl Fn(&Slice) -> [Vec<f64>; 2]) -> [SampleValues; 2] {
        let place = |(slice, sample): (&Option<Slice>, &PlayedSetting)| {
            let mut placed = [(); 2].map(|()| vec![f64::NAN; sample.seeds.count as usize]);
            let (seeds, totals) = slice.as_ref().map(|it| (it.seeds(), of(it))).unwrap_or_default();
            for (index, seed) in seeds.iter().enumerate() {
                let at = (seed - sample.seeds.from) as usize;
                (placed[0][at], placed[1][at]) = (totals[0][index], totals[1][index]);
            }
            <(_, _)>::from(placed)
        };
        self.slices.iter().zip(&self.evaluator.samples).map(place).unzip::<_, _, Vec<_>, _>().into()
    }

    /// A value a seed. Their mean is a mean, rate or ratio, exactly so where that equals `around`.
    fn linear(&self, stat: &Stat, around: f64) -> SampleValues {
        let [sums, weights] = self.totals(Slice::totals);
        let usual = mean(&lately(&weights));
        combine(&sums, &weights, |sum, weight| match rank_of(stat).is_some() || weight == usual {
            true => sum / weight,
            false => around + (sum - around * weight) / usual,
        })
    }

    /// The stat in the later samples, which lie nearest to where the search is going.
    pub fn lately(&self, stat: &Stat) -> f64 {
        let [sums, weights] = self.totals(Slice::totals).map(|all| lately(&all));
        let values: Vec<f64> =
            sums.iter().zip(&weights).map(|(sum, weight)| sum / weight).collect();
        rank_of(stat).map_or(mean(&sums) / mean(&weights), |q| Sample::Quantile(&values, q).value())
    }

    /// The share of each seed's rows that surely meet `bound`.
    fn successes(&self, bound: &Bound) -> SampleValues {
        let [good, rows] = self.totals(|slice| {
            let worst = slice.values_toward(bound.side.opposite()).unwrap_or_default();
            let is_good = |&value: &f64| f64::from(bound.admits(value, bound.target.shift));
            slice.totals_of(&worst.iter().map(is_good).collect::<Vec<_>>())
        });
        combine(&good, &rows, |good, rows| good / rows)
    }
}

/// The stat as a quantile, with the extremes at 0 and 1.
pub fn rank_of(stat: &Stat) -> Option<f64> {
    stat.quantile().or(stat.is_extreme().then(|| f64::from(stat.summary == Summary::Max)))
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
