//! What a search found. Serialising [`Tuning`] gives `tune.json`.

use indexmap::IndexMap;
use serde::Serialize;
use sweepgate_core::{KnobValues, Value};
use sweepgate_gates::{
    CellVerdict, Counted, FailingFlag, GateVerdict, Outcome, Verdict, level_for,
};
use sweepgate_measure::{Evaluator, StatColumn};
use sweepgate_spec::{Cell, CellId, CellPool, Plan};

use super::evaluator::PlayedCell;
use super::forecast::{Forecast, GateForecast};
use super::space::Space;

const FORMAT: u32 = 1;
const CURVE_POINTS: usize = 41;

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
    /// `None` if the budget left nothing to search with.
    #[serde(skip)]
    pub prospects: Option<Prospects>,
    #[serde(skip)]
    pub cells: Vec<TunedCell>,
    /// `knobs` as the game takes them: a linked knob gives way to those that it drives.
    #[serde(skip)]
    pub game_knobs: KnobValues,
    #[serde(skip)]
    pub settings_tried: usize,
    /// How many of the search's runs failed, and why the first did.
    #[serde(skip)]
    pub failures: Option<(usize, String)>,
}

#[derive(Clone, Debug)]
pub struct TunedCell {
    pub name: String,
    pub arm: Option<String>,
    pub grid_point: Vec<(String, Value)>,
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
    #[serde(skip)]
    pub unit: String,
    #[serde(skip)]
    pub curve: Option<ChanceCurve>,
}

/// The chance of passing as one knob moves and the others stay as they are now. Each point is a
/// place in the knob's range, from 0 to 1, and the chance there.
#[derive(Clone, Debug)]
pub struct ChanceCurve {
    pub along: Vec<[f64; 2]>,
    pub now: [f64; 2],
    pub was: Option<[f64; 2]>,
}

/// The search's estimates, not measurements.
#[derive(Clone, Debug, Serialize)]
pub struct Worth {
    pub cell: String,
    pub stat: String,
    pub with: f64,
    pub without: f64,
    #[serde(skip)]
    pub is_rate: bool,
}

/// What the search expected of `knobs` before any confirmation.
#[derive(Clone, Debug)]
pub struct Prospects {
    pub chance: f64,
    pub gates: Vec<Prospect>,
}

#[derive(Clone, Debug)]
pub struct Prospect {
    pub cell: String,
    pub check: String,
    pub is_rate: bool,
    /// The stat, as near to the start as the ranges allow, and at `knobs`.
    pub was: f64,
    pub now: f64,
    pub chance: f64,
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

/// One gate of one cell, on the declared blocks. A gate on groups gives its worst one, pooled.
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

impl Tuning {
    /// With no runs counted and no finalist.
    pub(super) fn of(plan: &Plan, space: &Space, point: &[f64], seen: Option<&Forecast>) -> Self {
        let change = |knob| KnobChange::new(plan, space, point, knob, seen);
        let tuned = |&id: &usize| {
            let Cell { name, arm, point, .. } = plan.cells[id].clone();
            TunedCell { name, arm, grid_point: point }
        };
        Self {
            format: FORMAT,
            name: plan.name.clone(),
            outcome: Outcome::Rejected,
            knobs: space.values(point),
            runs: 0,
            search_runs: 0,
            confirmation_runs: 0,
            budget: space.tune.budget,
            search_seed: 0,
            changes: (0..point.len()).map(change).collect(),
            finalists: Vec::new(),
            prospects: seen.map(|forecast| Prospects::new(plan, forecast, &space.home(), point)),
            cells: space.tune.cells.iter().map(tuned).collect(),
            game_knobs: game_knobs(plan, &plan.cells[space.tune.cells[0]], space.values(point)),
            settings_tried: 0,
            failures: None,
        }
    }
}

impl KnobChange {
    pub fn is_change(&self) -> bool {
        self.was != Some(self.now)
    }

    fn new(
        plan: &Plan,
        space: &Space,
        point: &[f64],
        knob: usize,
        seen: Option<&Forecast>,
    ) -> Self {
        let axis = &space.axes[knob];
        let undone = (axis.kept().is_some() && point[knob] != axis.home)
            .then(|| space.put_back(point, knob));
        Self {
            knob: axis.range.name.clone(),
            was: axis.was,
            now: axis.value(point[knob]),
            range: [axis.range.from, axis.range.to],
            at_bound: axis.is_at_bound(point[knob]),
            worth: seen
                .zip(undone)
                .and_then(|(seen, undone)| Worth::new(plan, seen, point, &undone)),
            unit: plan.knobs.get(&axis.range.name).map(|k| k.unit.clone()).unwrap_or_default(),
            curve: seen
                .filter(|_| !axis.held)
                .map(|seen| ChanceCurve::new(space, seen, point, knob)),
        }
    }
}

impl ChanceCurve {
    fn new(space: &Space, forecast: &Forecast, point: &[f64], knob: usize) -> Self {
        let at = |place: f64| {
            let moved = space.moved(point, knob, place);
            [moved[knob], forecast.chance(&moved)]
        };
        let axis = &space.axes[knob];
        let even = (0..CURVE_POINTS).map(|step| step as f64 / (CURVE_POINTS - 1) as f64);
        let mut along: Vec<[f64; 2]> = even.chain([point[knob], axis.home]).map(at).collect();
        along.sort_by(|a, b| a[0].total_cmp(&b[0]));
        along.dedup();
        Self { along, now: at(point[knob]), was: axis.kept().map(|_| at(axis.home)) }
    }
}

fn game_knobs(plan: &Plan, start: &Cell, knobs: KnobValues) -> KnobValues {
    let links = plan.knobs.links.iter().filter(|link| knobs.contains_key(&link.name));
    let driven: Vec<&String> = links.flat_map(|link| &link.drives).map(|(name, _)| name).collect();
    let Ok(cell) = plan.vary(start, &knobs) else { return knobs };
    let mut setting = plan.setting(&cell);
    setting.retain(|name, _| knobs.contains_key(name) || driven.contains(&name));
    setting
}

impl Worth {
    fn new(plan: &Plan, forecast: &Forecast, with: &[f64], without: &[f64]) -> Option<Self> {
        let loss = |gate: &GateForecast| {
            forecast.ln_chance_of(gate, with) - forecast.ln_chance_of(gate, without)
        };
        let gate = forecast.gates.iter().max_by(|a, b| loss(a).total_cmp(&loss(b)))?;
        let stat = gate.gate.map(|gate| &plan.gates[gate].check).map(|check| match check.stat() {
            Some(stat) => stat.to_string(),
            None => check.to_string(),
        });
        Some(Self {
            cell: subject(plan, gate),
            stat: stat.unwrap_or_else(|| USABLE.to_owned()),
            with: forecast.stat(gate, with),
            without: forecast.stat(gate, without),
            is_rate: is_rate(plan, gate),
        })
    }
}

impl Prospects {
    fn new(plan: &Plan, forecast: &Forecast, home: &[f64], point: &[f64]) -> Self {
        let prospect = |gate: &GateForecast| Prospect {
            cell: subject(plan, gate),
            check: gate.gate.map_or(USABLE.to_owned(), |gate| plan.gate_title(gate)),
            is_rate: is_rate(plan, gate),
            was: forecast.stat(gate, home),
            now: forecast.stat(gate, point),
            chance: libm::exp(forecast.ln_chance_of(gate, point)),
        };
        // The two ends of a band on a group are forecast apart.
        let mut gates: IndexMap<_, Prospect> = IndexMap::new();
        for new in forecast.gates.iter().map(prospect) {
            let old =
                gates.entry((new.cell.clone(), new.check.clone())).or_insert_with(|| new.clone());
            old.chance = old.chance.min(new.chance);
        }
        Self { chance: forecast.chance(point), gates: gates.into_values().collect() }
    }
}

/// Stands in for a gate's text in the demand that runs do not fail.
const USABLE: &str = "usable runs";

fn is_rate(plan: &Plan, forecast: &GateForecast) -> bool {
    let stat = forecast.gate.and_then(|gate| plan.gates[gate].check.stat());
    forecast.is_share() || stat.is_some_and(|stat| plan.is_share(stat))
}

fn subject(plan: &Plan, forecast: &GateForecast) -> String {
    name_of_group(plan, forecast.cell, forecast.gate, &forecast.group)
}

/// The cell, or the line of pools that `gate` puts it in, and then `group`.
fn name_of_group(plan: &Plan, cell: CellId, gate: Option<usize>, group: &str) -> String {
    let line = gate.and_then(|gate| line_of(plan, cell, gate));
    let cells = line.map_or(plan.cells[cell].name.clone(), |line| plan.name_of(&line.concat()));
    match (cells.is_empty(), group.is_empty()) {
        (true, true) => "all cells".to_owned(),
        (false, false) => format!("{cells}: {group}"),
        _ => cells + group,
    }
}

fn line_of(plan: &Plan, cell: CellId, gate: usize) -> Option<&[CellPool]> {
    let applied = plan.cells[cell].gates.iter().find(|applied| applied.gate == gate)?;
    Some(&plan.grouped[plan.gates[gate].grouped?].lines[applied.line])
}

impl Judged {
    pub(super) fn all(
        plan: &Plan,
        member: &PlayedCell,
        cell: &CellVerdict,
        whole: bool,
    ) -> Vec<Self> {
        let runs = Evaluator::new(plan, &member.cell, &member.table);
        let counted = Counted::whole_blocks(&member.table, &plan.blocks);
        let judged = |gate: &GateVerdict| {
            let check = &plan.gates[gate.gate].check;
            let measured = check
                .stat()
                .filter(|_| gate.groups.is_none())
                .map(|stat| StatColumn::new(&runs, stat));
            let measure = |block: Option<&String>, rows: &[usize]| {
                let reading = measured.as_ref().map(|m| m.estimate(rows, level_for(check, 1)));
                let differing = gate.identity.iter().flat_map(|identity| &identity.differing);
                let differing = differing.filter_map(|&seed| member.table.row_of(seed));
                let differing = differing.filter(|row| rows.binary_search(row).is_ok()).count();
                Measurement {
                    block: block.cloned(),
                    runs: rows
                        .chunk_by(|&a, &b| member.table.seeds()[a] == member.table.seeds()[b])
                        .count(),
                    value: reading.map_or(1.0 - differing as f64 / rows.len() as f64, |r| r.value),
                    ci: reading.and_then(|reading| reading.ci),
                    at_least: reading.is_some_and(|reading| reading.at_least),
                }
            };
            let played = plan.blocks.iter().zip(&counted.blocks).filter(|(_, r)| !r.is_empty());
            let stands = whole && gate.clears_among_candidates;
            let judged = Self {
                cell: member.cell.name.clone(),
                check: plan.gate_title(gate.gate),
                verdict: if stands {
                    gate.verdict
                } else {
                    gate.verdict.min(Verdict::Inconclusive)
                },
                blocks: played.map(|(block, rows)| measure(Some(&block.name), rows)).collect(),
                pooled: measure(None, &(0..member.table.len()).collect::<Vec<_>>()),
                unusable: gate.unusable + gate.unusable_in_target,
                is_rate: measured.as_ref().is_none_or(StatColumn::is_rate),
                thresholds: gate.limits.iter().map(|limit| limit.threshold).collect(),
                against_arm: check.arms().iter().any(Option::is_some),
            };
            match line_of(plan, member.id, gate.gate) {
                Some(line) => {
                    (line[0][0] == member.id).then(|| judged.of_worst_group(plan, line, gate))
                }
                None => Some(judged),
            }
        };
        cell.gates.iter().filter_map(judged).collect()
    }

    fn of_worst_group(self, plan: &Plan, line: &[CellPool], gate: &GateVerdict) -> Self {
        let worst = gate.groups.as_ref().and_then(|groups| groups.worst_first().next());
        let pooled = Measurement {
            block: None,
            runs: worst.map_or(0, |group| group.rows),
            value: worst.map_or(f64::NAN, |group| group.estimate.value),
            ci: worst.and_then(|group| group.estimate.ci),
            at_least: worst.is_some_and(|group| group.estimate.at_least),
        };
        let along =
            plan.gates[gate.gate].grouped.and_then(|at| plan.grouped[at].grouping.along.as_ref());
        let place = worst
            .zip(along)
            .and_then(|(group, knob)| plan.cells[line[group.step][0]].set.get(knob));
        let keys = worst.into_iter().flat_map(|group| group.key.values()).chain(place);
        let keys: Vec<String> = keys.map(ToString::to_string).collect();
        Self {
            cell: name_of_group(plan, line[0][0], Some(gate.gate), &keys.join(", ")),
            blocks: Vec::new(),
            is_rate: plan.gates[gate.gate].check.stat().is_some_and(|stat| plan.is_share(stat)),
            pooled,
            ..self
        }
    }
}
