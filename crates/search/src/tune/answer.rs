//! What a search found. Serialising [`Tuning`] gives `tune.json`.

use serde::Serialize;
use sweepgate_core::KnobValues;
use sweepgate_gates::groups::GroupResult;
use sweepgate_gates::{
    CellVerdict, Counted, FailingFlag, GateVerdict, Outcome, Verdict, level_for,
};
use sweepgate_measure::{StatColumn, StatValue};
use sweepgate_spec::Plan;

use super::evaluator::PlayedCell;
use super::names::{line_of, subject};
use super::prospects::{Prospect, Worth};

#[derive(Clone, Debug, Serialize)]
pub struct Tuning {
    pub format: u32,
    pub name: String,
    pub outcome: Outcome,
    /// Every searched knob's value. Unless the outcome is `accepted`, this is only the best try.
    pub knobs: KnobValues,
    /// All runs, which never exceed `budget`.
    pub runs: u64,
    pub search_runs: u64,
    pub confirmation_runs: u64,
    pub budget: u64,
    pub search_seed: u64,
    /// One for each searched knob, in the spec's order.
    pub changes: Vec<KnobChange>,
    /// The settings that went to the declared blocks, in order. The last one is `knobs`.
    pub finalists: Vec<Finalist>,
    /// The search's estimates for each gate in each cell or group. Empty if nothing was searched.
    pub targets: Vec<Prospect>,
    #[serde(skip)]
    pub settings_tried: usize,
    /// How many of the search's runs failed, and why the first did.
    #[serde(skip)]
    pub failures: Option<(usize, String)>,
}

#[derive(Clone, Debug, Serialize)]
pub struct KnobChange {
    pub knob: String,
    /// `None` for a knob that had no value.
    pub was: Option<f64>,
    pub now: f64,
    pub range: [f64; 2],
    /// The knob was moved to an end of its range.
    pub at_bound: bool,
    /// The gate that would suffer most if this change alone were undone.
    pub worth: Option<Worth>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finalist {
    pub knobs: KnobValues,
    pub outcome: Outcome,
    /// Its pooled intervals were widened as for this many candidates.
    pub candidates: usize,
    pub runs: u64,
    /// It was stopped early, with no hope of passing.
    pub abandoned: bool,
    pub gates: Vec<Judged>,
    /// Those of its flags that `fail_on` lists. Any of them rejects it.
    pub flags: Vec<FailingFlag>,
}

/// One gate in one cell or group, on the declared blocks. A group has only its pooled estimate.
#[derive(Clone, Debug, Serialize)]
pub struct Judged {
    pub cell: String,
    pub check: String,
    /// A pass that does not survive the correction is inconclusive.
    pub verdict: Verdict,
    pub blocks: Vec<Measurement>,
    pub pooled: Measurement,
    /// Runs that failed or lack a value, the target's included.
    pub unusable: usize,
    #[serde(skip)]
    pub is_rate: bool,
    /// What each bound's threshold came to.
    #[serde(skip)]
    pub thresholds: Vec<f64>,
    #[serde(skip)]
    pub against_arm: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Measurement {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub block: Option<String>,
    pub runs: usize,
    /// For `identical to`, the share of seeds that are.
    pub value: f64,
    /// At 95%, or 90% for a band; not corrected for the number of finalists.
    pub ci: Option<[f64; 2]>,
    pub at_least: bool,
}

impl KnobChange {
    pub fn is_change(&self) -> bool {
        self.was != Some(self.now)
    }
}

impl Judged {
    /// A grouped gate's are all given with the first cell of its line. Nothing passes unless `whole`.
    pub(super) fn all(plan: &Plan, own: &PlayedCell, cell: &CellVerdict, whole: bool) -> Vec<Self> {
        let mut all = Vec::new();
        for (applied, gate) in own.cell.gates.iter().zip(&cell.gates) {
            let line = line_of(plan, own.id, applied);
            if line[0][0] != own.id {
                continue;
            }
            let judged = Self::new(plan, own, gate, whole);
            let stands = whole && !gate.blocked && !gate.on_one_game;
            let of_group = |group: &GroupResult| Self {
                cell: subject(plan, gate.gate, &line, group.step, &group.key),
                verdict: standing(
                    group.verdict.unwrap_or(gate.verdict),
                    stands && gate.clears_among_candidates,
                ),
                blocks: Vec::new(),
                pooled: Measurement::new(None, group.rows, group.estimate),
                is_rate: judged.is_rate || group.is_rate,
                thresholds: group.limits.iter().map(|limit| limit.threshold).collect(),
                ..judged.clone()
            };
            let groups = gate.groups.iter().flat_map(|found| &found.groups);
            let groups: Vec<Self> =
                groups.filter(|it| it.verdict.is_some()).map(of_group).collect();
            all.extend(if groups.is_empty() { vec![judged] } else { groups });
        }
        all
    }

    fn new(plan: &Plan, own: &PlayedCell, gate: &GateVerdict, whole: bool) -> Self {
        let (check, table) = (&plan.gates[gate.gate].check, &own.table);
        let column = check.stat().filter(|_| gate.groups.is_none()).map(|it| own.column(plan, it));
        let measure = |block: Option<&String>, rows: &[usize]| {
            let same = gate.identity.as_ref().map_or(f64::NAN, |identity| {
                let differs = |&&row: &&usize| identity.differing.contains(&table.seeds()[row]);
                1.0 - rows.iter().filter(differs).count() as f64 / rows.len() as f64
            });
            let estimate = column.as_ref().map(|column| column.estimate(rows, level_for(check, 1)));
            let runs = rows.chunk_by(|&a, &b| table.seeds()[a] == table.seeds()[b]).count();
            Measurement::new(block, runs, estimate.unwrap_or(StatValue::exact(same)))
        };
        let counted = Counted::whole_blocks(table, &plan.blocks);
        let played = plan.blocks.iter().zip(&counted.blocks).filter(|(_, rows)| !rows.is_empty());
        Self {
            cell: own.cell.name.clone(),
            check: plan.gate_title(gate.gate),
            verdict: standing(gate.verdict, whole && gate.clears_among_candidates),
            blocks: played.map(|(block, rows)| measure(Some(&block.name), rows)).collect(),
            pooled: measure(None, &counted.pooled()),
            unusable: gate.unusable + gate.unusable_in_target,
            is_rate: check.stat().is_none_or(|it| plan.is_share(it))
                || column.as_ref().is_some_and(StatColumn::is_rate),
            thresholds: gate.limits.iter().map(|limit| limit.threshold).collect(),
            against_arm: check.arms().iter().any(Option::is_some),
        }
    }
}

impl Measurement {
    fn new(block: Option<&String>, runs: usize, estimate: StatValue) -> Self {
        let StatValue { value, ci, at_least, .. } = estimate;
        Self { block: block.cloned(), runs, value, ci, at_least }
    }
}

fn standing(verdict: Verdict, stands: bool) -> Verdict {
    if stands { verdict } else { verdict.min(Verdict::Inconclusive) }
}
