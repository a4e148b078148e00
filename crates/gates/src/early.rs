//! `stop_early`: watches a cell's rate and quantile gates a look at a time.
//!
//! Both kinds of gate count successes: `median(x) >= 150` holds when over half of all runs have
//! `x >= 150`. The boundaries spend the gate's 2.5% of false passes over all the looks.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use sweepgate_measure::{Evaluator, LEVEL, StatColumn};
use sweepgate_spec::{Cell, CellGate, CellId, Check, FlagKind, Plan, Side};
use sweepgate_stats::sequential::{Decision, Look, boundaries, look_sizes};

use crate::bound::Correction;
use crate::counted::{CellRuns, Counted, Runs, Settled, Stop, rows_of};
use crate::judge::Judge;

/// The boundaries of one gate, for each of the three kinds of pass in turn.
type Boundaries = Arc<[Vec<Look>; 3]>;

pub(crate) struct Watch {
    /// One for each of the cell's gates; `None` for a gate that counts no successes.
    tallies: Vec<Option<SuccessCount>>,
    /// What every gate must reach for the cell to stop with a pass; `None` if it may not.
    enough: Option<Settled>,
    looks: Arc<[usize]>,
    /// Looks asked for. The last of them has not been taken yet.
    asked: usize,
    done: bool,
    stopped_after: Option<usize>,
}

struct SuccessCount {
    boundaries: Boundaries,
    /// Runs that are surely successes, and runs that may be.
    sure: usize,
    possible: usize,
    /// Runs that failed or gave no value.
    lost: usize,
    settled: Settled,
}

impl Watch {
    /// A watch for each cell that can stop early. One that others are compared or pooled with cannot:
    /// they need its seeds. Nor can one whose runs are split into groups.
    pub fn for_cells(plan: &Plan) -> Vec<Option<Self>> {
        if !plan.stops_early() {
            return plan.cells.iter().map(|_| None).collect();
        }
        let compared: HashSet<CellId> =
            plan.cells.iter().flat_map(|cell| cell.targets().chain(cell.baseline)).collect();
        let most = plan.most_seeds() as usize;
        let looks: Arc<[usize]> = look_sizes(most).into();
        let mut cache: HashMap<(u64, usize), Boundaries> = HashMap::new();
        let gated = Correction::gated_candidates(plan);
        let watch = |(id, cell): (CellId, &Cell)| {
            let candidates = plan.accept.candidates_with(id);
            let tally = |gate: &CellGate| {
                let chance = chance_at_threshold(&plan.check_in(gate.gate, cell))?;
                let compute = || boundaries_of(chance, most, [1, candidates, gated]);
                let boundaries =
                    Arc::clone(cache.entry((chance.to_bits(), candidates)).or_insert_with(compute));
                Some(SuccessCount {
                    boundaries,
                    sure: 0,
                    possible: 0,
                    lost: 0,
                    settled: Settled::Open,
                })
            };
            let tallies: Vec<_> = cell.gates.iter().map(tally).collect();
            let can_pass = !plan.require_margin && tallies.iter().all(Option::is_some);
            let can_stop = cell.selected
                && cell.earlier.is_none()
                && !compared.contains(&id)
                && cell.gates.iter().all(|gate| plan.gates[gate.gate].grouped.is_none())
                && tallies.iter().any(Option::is_some);
            let enough = can_pass.then_some(match plan.fail_on.contains(&FlagKind::MayBeLuck) {
                true => Settled::PassedAmongAll,
                false => Settled::PassedAmongCandidates,
            });
            let looks = Arc::clone(&looks);
            can_stop.then_some(Self {
                tallies,
                enough,
                looks,
                asked: 0,
                done: false,
                stopped_after: None,
            })
        };
        plan.cells.iter().enumerate().map(watch).collect()
    }

    pub fn stop(&self) -> Stop {
        let settled = |tally: &Option<SuccessCount>| {
            tally.as_ref().map_or(Settled::Open, |tally| tally.settled)
        };
        let gates = self.tallies.iter().map(settled).collect();
        Stop {
            after: self.stopped_after,
            gates,
            may_pass: self.enough.is_some(),
            out_of_time: false,
        }
    }

    /// Takes the look that was asked for, then asks for the next by raising `wanted`. Returns
    /// whether it asked.
    pub fn look(&mut self, plan: &Plan, id: CellId, runs: &Runs, wanted: &mut [u64]) -> bool {
        if self.done {
            return false;
        }
        if let Some(look) = self.asked.checked_sub(1) {
            self.count(plan, id, runs, look);
            let is_last = self.asked == self.looks.len();
            let meets = || estimates_meet(plan, id, runs, wanted);
            let settled = self.tallies.iter().flatten().map(|tally| tally.settled).min();
            let passed = self.enough.is_some_and(|enough| settled >= Some(enough))
                && self.has_seen_enough(plan, self.looks[look], wanted)
                && meets();
            if is_last || passed || settled == Some(Settled::Dropped) {
                self.stopped_after = (!is_last).then_some(self.looks[look]);
                self.done = true;
                return false;
            }
        }
        let next = plan.first_seeds(self.looks[self.asked] as u64);
        for (index, block) in plan.blocks.iter().enumerate() {
            let enters = block.finalists_only && wanted[index] == 0 && next[index] > 0;
            if enters && self.is_no_finalist(plan, id, runs, wanted, index) {
                self.done = true;
                return false;
            }
            wanted[index] = next[index];
        }
        self.asked += 1;
        true
    }

    /// Stopping after `played` runs must not earn a flag that fails the cell, nor hide that too many
    /// of its runs fail.
    fn has_seen_enough(&self, plan: &Plan, played: usize, wanted: &[u64]) -> bool {
        let is_in_first_block = wanted.get(1) == Some(&0);
        let lost = self.tallies.iter().flatten().map(|tally| tally.lost).max().unwrap_or(0);
        plan.allows_failures(lost, played as u64)
            && !(is_in_first_block && plan.fail_on.contains(&FlagKind::SingleBlock))
    }

    /// Whether a cell is kept out of the finalists' block that comes next. A look that reaches past
    /// the end of an earlier block admits it, since that block has no estimate yet.
    fn is_no_finalist(
        &self,
        plan: &Plan,
        id: CellId,
        runs: &Runs,
        wanted: &[u64],
        block: usize,
    ) -> bool {
        let seen = self.asked.checked_sub(1).map_or(0, |look| self.looks[look]) as u64;
        seen == wanted[..block].iter().sum::<u64>() && !estimates_meet(plan, id, runs, wanted)
    }

    /// Adds the runs between the previous look and `look` to the tallies.
    fn count(&mut self, plan: &Plan, id: CellId, runs: &Runs, look: usize) {
        let mut skip = look.checked_sub(1).map_or(0, |before| self.looks[before]) as u64;
        let mut take = self.looks[look] as u64 - skip;
        let mut rows = Vec::new();
        for seeds in plan.blocks.iter().filter_map(|block| block.declared()) {
            let part = seeds.slice(skip, take);
            rows.extend(rows_of(&runs[id], part).take(part.count as usize));
            (skip, take) = (skip.saturating_sub(seeds.count), take - part.count);
        }
        rows.sort_unstable();
        let (cell, fresh) = (&plan.cells[id], runs[id].select(&rows));
        let evaluator = Evaluator::new(plan, cell, &fresh);
        let rows: Vec<usize> = (0..fresh.len()).collect();
        let is_last = look + 1 == self.looks.len();
        for (gate, tally) in cell.gates.iter().zip(&mut self.tallies) {
            let check = plan.check_in(gate.gate, cell);
            let (Some(tally), Some(stat), [bound]) = (tally, check.stat(), check.bounds()) else {
                continue;
            };
            let slice = StatColumn::new(&evaluator, stat).slice(&rows);
            let succeeds = |value: &&f64| match stat.is_rate() {
                true => (**value == 1.0) == (bound.side == Side::Above),
                false => bound.admits(**value, bound.target.shift),
            };
            let successes = |side| {
                slice.values_toward(side).unwrap_or_default().iter().filter(succeeds).count()
            };
            tally.sure += successes(bound.side.opposite());
            tally.possible += successes(bound.side);
            tally.lost += slice.lost().count();
            tally.settle(look, is_last);
        }
    }
}

impl SuccessCount {
    fn settle(&mut self, look: usize, is_last: bool) {
        let passes = [Settled::Passed, Settled::PassedAmongCandidates, Settled::PassedAmongAll];
        for (boundaries, pass) in self.boundaries.iter().zip(passes) {
            if boundaries[look].decide(self.sure) == Decision::Pass {
                self.settled = self.settled.max(pass);
            }
        }
        // A cell that played every seed is not dropped: it gets the usual verdict.
        let hopeless = !is_last && self.boundaries[0][look].decide(self.possible) == Decision::Drop;
        if hopeless && self.settled == Settled::Open {
            self.settled = Settled::Dropped;
        }
    }
}

/// Boundaries over `most` runs for a `chance` of success, corrected for each size of family.
fn boundaries_of(chance: f64, most: usize, families: [usize; 3]) -> Boundaries {
    let false_passes = |family: usize| (1.0 - LEVEL) / 2.0 / family as f64;
    Arc::new(families.map(|family| boundaries(chance, most, false_passes(family))))
}

/// The chance of a success in a cell that sits on the gate's threshold, if the gate counts them.
fn chance_at_threshold(check: &Check) -> Option<f64> {
    let (stat, [bound]) = (check.stat()?, check.bounds()) else { return None };
    let share_above = if stat.is_rate() { bound.target.shift } else { 1.0 - stat.quantile()? };
    let chance = if bound.side == Side::Above { share_above } else { 1.0 - share_above };
    (bound.target.is_number() && stat.filter.is_none() && chance > 0.0 && chance < 1.0)
        .then_some(chance)
}

/// Gates against another arm are left out: that arm may not have played these seeds yet.
fn estimates_meet(plan: &Plan, id: CellId, runs: &Runs, wanted: &[u64]) -> bool {
    let counted = Counted::first(&runs[id], &plan.blocks, wanted.to_vec());
    let mut cell = plan.cells[id].clone();
    cell.gates.retain(|gate| gate.targets.iter().all(Option::is_none));
    let own = CellRuns { cell: &cell, table: &runs[id], counted: &counted };
    Judge::new(plan, &|_| own).estimates_meet(own)
}
