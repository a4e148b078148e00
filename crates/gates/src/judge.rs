//! Verdicts on a cell's gates.

use sweepgate_core::RunTable;
use sweepgate_spec::{Block, Cell, CellGate, CellId, Check, Plan, Stat, limits};

use crate::limits::{Rows, Terms, Test};
use crate::verdict::{Standing, verdict};
use crate::{Counted, Evaluator, Identity, LEVEL, Limit, Measured, Settled, Verdict, compare_runs};

/// A band is two one-sided tests, of which only one can be wrong, so each gets the full 5%.
const BAND_LEVEL: f64 = 0.90;

/// A cell, and its runs.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub cell: &'a Cell,
    pub table: &'a RunTable,
    pub counted: &'a Counted,
}

/// How many cells a pass could have been picked from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Correction {
    /// Those of which one must pass; 1 for a cell that is not among them.
    pub candidates: usize,
    /// All gated cells.
    pub gated: usize,
}

impl Correction {
    /// Counts the whole spec, whatever `--arm` leaves out.
    pub fn gated_cells(plan: &Plan) -> usize {
        plan.cells.iter().filter(|cell| !cell.gates.is_empty()).count().max(1)
    }
}

#[derive(Clone, Debug, Default)]
pub struct CellVerdict {
    /// The worst of the gates'; `None` without gates.
    pub verdict: Option<Verdict>,
    pub gates: Vec<GateVerdict>,
    /// Runs are missing, or more failed than `max_failed` allows.
    pub incomplete: bool,
}

impl CellVerdict {
    pub fn passes_among_candidates(&self) -> bool {
        self.verdict.is_some_and(Verdict::passes)
            && self.gates.iter().all(|g| g.clears_among_candidates)
    }
}

#[derive(Clone, Debug)]
pub struct GateVerdict {
    /// A position in the plan's gates.
    pub gate: usize,
    pub verdict: Verdict,
    /// A fail whose pooled interval still reaches the passing side.
    pub within_noise: bool,
    /// Whether the pooled interval clears when widened for each [`Correction`].
    pub clears_among_candidates: bool,
    pub clears_among_all: bool,
    /// The pooled runs against each bound.
    pub limits: Vec<Limit>,
    /// For each of the plan's blocks, whether its estimate meets the gate; `None` if not played.
    pub blocks: Vec<Option<bool>>,
    /// For `identical to`.
    pub identity: Option<Identity>,
    /// Runs of the cell, and of its targets, that failed or lack a value that the gate needs.
    pub unusable: usize,
    pub unusable_in_target: usize,
    /// Those runs, or missing ones, keep the gate from passing.
    pub blocked: bool,
    /// There are more of them than `max_failed` allows.
    pub beyond_allowance: bool,
    /// Under `stop_early`, the looks gave another verdict than the usual interval would.
    pub by_looks: bool,
}

/// Judges cells of one plan.
pub struct Judge<'a, 'f> {
    plan: &'a Plan,
    /// Finds the cells that gates are measured against.
    target: &'f dyn Fn(CellId) -> Subject<'a>,
}

impl<'a, 'f> Judge<'a, 'f> {
    pub fn new(plan: &'a Plan, target: &'f dyn Fn(CellId) -> Subject<'a>) -> Self {
        Self { plan, target }
    }

    pub fn cell(&self, subject: Subject, correction: Correction) -> CellVerdict {
        let Subject { cell, table, counted } = subject;
        let evaluator = (!cell.gates.is_empty()).then(|| Evaluator::new(self.plan, cell, table));
        let judge = |(index, gate)| {
            let judged = self.gate(subject, evaluator.as_ref()?, gate, correction);
            Some(hold_to_looks(judged, counted, index))
        };
        let gates: Vec<GateVerdict> = cell.gates.iter().enumerate().filter_map(judge).collect();
        let rows = counted.blocks.iter().flatten();
        let failed = rows.clone().filter(|&&row| table.has_failed(row)).count();
        let incomplete = counted.missing > 0
            || !self.allows(failed, rows.count(), counted)
            || gates.iter().any(|gate| gate.beyond_allowance);
        CellVerdict { verdict: gates.iter().map(|gate| gate.verdict).min(), gates, incomplete }
    }

    /// Whether no block's estimate misses a gate, which makes the cell a finalist.
    pub fn estimates_meet(&self, subject: Subject) -> bool {
        // No interval is read here, and the largest family gets the cheapest ones.
        let judged = self.cell(subject, Correction { candidates: 1, gated: limits::CELLS });
        judged.gates.iter().all(|gate| !gate.blocks.contains(&Some(false)))
    }

    /// A cell that was dropped early keeps the allowance of all of its seeds: on the first few alone,
    /// one failure would be too many.
    fn allows(&self, failed: usize, runs: usize, counted: &Counted) -> bool {
        let runs = match counted.stopped_after() {
            Some(_) => self.plan.blocks.iter().map(Block::size).sum(),
            None => runs as u64,
        };
        self.plan.allows_failures(failed, runs)
    }

    fn gate(
        &self,
        own: Subject,
        evaluator: &Evaluator,
        gate: &CellGate,
        correction: Correction,
    ) -> GateVerdict {
        let targets: Vec<Option<Subject>> =
            gate.targets.iter().map(|id| id.map(self.target)).collect();
        let check = &self.plan.gates[gate.gate].check;
        let mut judged = match (check.stat(), targets.first()) {
            (Some(stat), _) => self.bounds(own, evaluator, check, stat, &targets, correction),
            (None, other) => self.identical(own, other.copied().flatten().unwrap_or(own)),
        };
        judged.gate = gate.gate;
        judged.blocked |=
            targets.iter().flatten().chain([&own]).any(|side| side.counted.missing > 0);
        // A table need not give every arm every block.
        let lacks_a_block = |other: &Subject| {
            let mut blocks = own.counted.blocks.iter().zip(&other.counted.blocks);
            blocks.any(|(own, other)| !own.is_empty() && other.is_empty())
        };
        judged.blocked |= targets.iter().flatten().any(lacks_a_block);
        if judged.blocked {
            judged.verdict = judged.verdict.min(Verdict::Inconclusive);
        }
        judged
    }

    fn bounds(
        &self,
        own: Subject,
        evaluator: &Evaluator,
        check: &Check,
        stat: &Stat,
        targets: &[Option<Subject>],
        correction: Correction,
    ) -> GateVerdict {
        let measure = |subject: Subject| {
            Measured::new(&Evaluator::new(self.plan, subject.cell, subject.table), stat)
        };
        let parties = Parties {
            own: Party { subject: own, measured: Measured::new(evaluator, stat) },
            targets: (targets.iter())
                .map(|target| target.map(|subject| Party { subject, measured: measure(subject) }))
                .collect(),
        };
        let played = own.counted.played();
        let losses = self.losses(&parties, &played);
        let any_lost = losses.own + losses.in_target > 0;
        let terms = Terms {
            seeded: self.plan.is_seeded(),
            worst_case: any_lost && losses.are_allowed && parties.own.measured.counts_runs(),
            family: correction.gated.max(correction.candidates),
        };

        let stand = |tests: &[Test], family: usize| {
            let each = tests.iter().map(|test| test.read(level_for(check, family)).0);
            each.fold(Standing::certain(true), Standing::and)
        };
        let of_block = |&block: &usize| stand(&parties.tests(check, &[block], terms), 1);
        let blocks: Vec<Standing> = played.iter().map(of_block).collect();
        let tests = parties.tests(check, &played, terms);
        let pooled = stand(&tests, 1);
        let clears = |family| pooled.clears && (family == 1 || stand(&tests, family).clears);
        let limits: Vec<Limit> =
            tests.iter().map(|test| test.read(level_for(check, 1)).1).collect();
        let is_band = check.bounds().len() > 1;
        let needs_proof = is_band || limits.iter().any(|limit| limit.censored);
        GateVerdict {
            clears_among_candidates: clears(correction.candidates),
            clears_among_all: clears(correction.gated),
            limits,
            unusable: losses.own,
            unusable_in_target: losses.in_target,
            blocked: any_lost && !terms.worst_case,
            beyond_allowance: !losses.are_allowed,
            ..GateVerdict::of(own, &blocks, pooled, needs_proof)
        }
    }

    fn losses(&self, parties: &Parties, blocks: &[usize]) -> Losses {
        let mut are_allowed = true;
        let mut lost = |party: &Party| {
            let rows = party.rows_in(blocks);
            let lost =
                rows.iter().filter(|&&row| !party.measured.has(party.subject.table, row)).count();
            are_allowed &= self.allows(lost, rows.len(), party.subject.counted);
            lost
        };
        let own = lost(&parties.own);
        let in_target = parties.targets.iter().flatten().map(lost).max().unwrap_or(0);
        Losses { own, in_target, are_allowed }
    }

    fn identical(&self, own: Subject, other: Subject) -> GateVerdict {
        let ignore = |name: &str| self.plan.ignores(name);
        // A cell that stopped early owes its target no more seeds.
        let has_stopped = own.counted.stopped_after().is_some();
        let sides = if has_stopped { &[own][..] } else { &[own, other] };
        let compare = |blocks: &[usize]| {
            let mut seeds: Vec<u64> = Vec::new();
            for side in sides {
                let rows = blocks.iter().flat_map(|&block| &side.counted.blocks[block]);
                seeds.extend(rows.map(|&row| side.table.seeds()[row]));
            }
            seeds.sort_unstable();
            seeds.dedup();
            compare_runs(own.table, other.table, &seeds, ignore)
        };
        let stand = |identity: &Identity| match identity.differing.is_empty() {
            true if identity.compared == 0 || !identity.missing.is_empty() => Standing::default(),
            same => Standing::certain(same),
        };
        let played = own.counted.played();
        let blocks: Vec<Standing> = played.iter().map(|&block| stand(&compare(&[block]))).collect();
        let identity = compare(&played);
        let pooled = stand(&identity);
        let failed = |side: Subject| {
            identity.missing.iter().filter(|s| side.table.failures().contains_key(s)).count()
        };
        GateVerdict {
            unusable: failed(own),
            unusable_in_target: failed(other),
            blocked: !identity.missing.is_empty(),
            identity: Some(identity),
            ..GateVerdict::of(own, &blocks, pooled, true)
        }
    }
}

/// The cells that one gate looks at.
struct Parties<'a> {
    own: Party<'a>,
    /// For each bound, the cell that it is measured against, if any.
    targets: Vec<Option<Party<'a>>>,
}

/// A cell, with a gate's stat evaluated on its runs.
struct Party<'a> {
    subject: Subject<'a>,
    measured: Measured,
}

/// Runs that failed, or that lack a value which a gate needs.
struct Losses {
    own: usize,
    /// In the target that has most.
    in_target: usize,
    /// No cell has more than `max_failed` allows.
    are_allowed: bool,
}

impl Parties<'_> {
    /// A test for each bound of `check`, on the runs of `blocks` together.
    fn tests<'c>(&self, check: &'c Check, blocks: &[usize], terms: Terms) -> Vec<Test<'c>> {
        let own_rows = self.own.rows_in(blocks);
        let own = self.own.on(&own_rows);
        let test = |(bound, target): (_, &Option<Party>)| match target {
            Some(target) => Test::against(bound, own, target.on(&target.rows_in(blocks)), terms),
            None => Test::alone(bound, own, terms),
        };
        check.bounds().iter().zip(&self.targets).map(test).collect()
    }
}

impl Party<'_> {
    fn rows_in(&self, blocks: &[usize]) -> Vec<usize> {
        blocks.iter().flat_map(|&block| &self.subject.counted.blocks[block]).copied().collect()
    }

    fn on<'r>(&'r self, rows: &'r [usize]) -> Rows<'r> {
        Rows { measured: &self.measured, table: self.subject.table, rows }
    }
}

impl GateVerdict {
    /// `blocks` are the standings of the blocks that `own` played.
    fn of(own: Subject, blocks: &[Standing], pooled: Standing, needs_proof: bool) -> Self {
        let verdict = verdict(blocks, pooled, needs_proof);
        let mut standings = blocks.iter();
        let met = |rows: &Vec<usize>| {
            if rows.is_empty() { None } else { standings.next().map(|s| !s.misses) }
        };
        Self {
            gate: 0,
            verdict,
            within_noise: verdict == Verdict::Fail && !pooled.excluded,
            clears_among_candidates: pooled.clears,
            clears_among_all: pooled.clears,
            limits: Vec::new(),
            blocks: own.counted.blocks.iter().map(met).collect(),
            identity: None,
            unusable: 0,
            unusable_in_target: 0,
            blocked: false,
            beyond_allowance: false,
            by_looks: false,
        }
    }
}

/// The confidence at which `check` is judged, widened for a `family` of cells (Bonferroni).
pub fn level_for(check: &Check, family: usize) -> f64 {
    let level = if check.bounds().len() > 1 { BAND_LEVEL } else { LEVEL };
    1.0 - (1.0 - level) / family as f64
}

/// Under `stop_early`, a cell that could have passed at any look passes only by those boundaries:
/// a second chance by the usual interval would add to the false passes.
fn hold_to_looks(mut judged: GateVerdict, counted: &Counted, index: usize) -> GateVerdict {
    let Some(stop) = &counted.stop else { return judged };
    let settled = stop.gates[index];
    if settled == Settled::Dropped {
        judged.within_noise = judged.within_noise || judged.verdict != Verdict::Fail;
        judged.verdict = Verdict::Fail;
    } else if stop.may_pass {
        let passed =
            settled >= Settled::Passed && !judged.blocked && !judged.blocks.contains(&Some(false));
        judged.by_looks = passed != judged.verdict.passes();
        judged.verdict = match passed {
            true if stop.after.is_some() => Verdict::Pass,
            true => judged.verdict.max(Verdict::Pass),
            false => judged.verdict.min(Verdict::Inconclusive),
        };
        judged.clears_among_candidates = settled >= Settled::PassedAmongCandidates;
        judged.clears_among_all = settled >= Settled::PassedAmongAll;
    } else if stop.after.is_some() {
        judged.verdict = judged.verdict.min(Verdict::Pass);
    }
    judged
}
