//! A sweep's runs to its [`Report`].

mod breakdown;
mod catalog;
mod cell;
mod compare;
mod curves;
mod distribution;
mod flags;
mod gate;
mod items;
mod matchups;
mod narrative;
mod notes;
mod order_flips;
mod ranking;
mod summary;
mod tested_flags;
mod view;
mod wording;

use std::collections::BTreeSet;

use rayon::prelude::*;
use sweepgate_gates::{
    CellRuns, CellVerdict, Correction, Counted, FailingFlag, GateVerdict, Outcome, Runs, Verdict,
    judge_all,
};
use sweepgate_measure::PoolCell;
use sweepgate_spec::{BlockSeeds, CellId, FlagKind, Gate, Plan, RunSource};

use crate::report::{
    BaselineComparison, BlockInfo, CellReport, FORMAT, Flag, GateInfo, ItemTableReport, Report,
    UntilDecidedReport,
};
use catalog::Catalog;
pub use items::{BanTrial, ban_trials};

/// Judges and describes the runs that count. `counted` comes from the plan's schedule, and `bans`
/// from [`ban_trials`].
pub fn analyse(plan: &Plan, runs: &Runs, counted: &[Counted], bans: &[BanTrial]) -> Report {
    let sweep = Sweep::new(plan, runs, counted);
    let Flagged { mut cells, comparisons, measured, mut item_tables, shared_flags } =
        sweep.cells(bans);
    let mut verdicts = vec![CellVerdict::default(); plan.cells.len()];
    for cell in &mut cells {
        if cell.fails_on(plan).is_some() {
            cell.judged.verdict = Some(Verdict::Fail);
        }
        cell.report.verdict = cell.judged.verdict;
        verdicts[cell.id] = cell.judged.clone();
    }
    let outcome = sweepgate_gates::outcome(plan, &verdicts);
    let winners: BTreeSet<CellId> =
        sweepgate_gates::winners(plan, &verdicts).flatten().copied().collect();
    cells.iter_mut().for_each(|cell| cell.wins = winners.contains(&cell.id));
    mark_obstacles(plan, outcome, &mut cells);

    let verdicts: Vec<_> = verdicts.iter().map(|judged| judged.verdict).collect();
    let (knobs, heat_maps) = crate::responses::responses(plan, runs, counted, &verdicts);
    let ranking = ranking::rank(&sweep, &cells);
    let mut ranks = vec![usize::MAX; plan.cells.len()];
    ranking.iter().enumerate().for_each(|(rank, &at)| ranks[cells[at].id] = rank);
    let breakdowns = breakdown::ranked(&sweep, measured, &ranks);
    item_tables.sort_by_key(|(cell, _)| ranks[*cell]);
    let shown: Vec<CellId> = cells.iter().map(|cell| cell.id).collect();
    let narrative = narrative::Narrative {
        sweep: &sweep,
        outcome,
        cells: &cells,
        ranking: &ranking,
        comparisons: &comparisons,
        knobs: &knobs,
        breakdowns: &breakdowns,
        item_tables: &item_tables,
        shared_flags: &shared_flags,
    };
    Report {
        format: FORMAT,
        name: plan.name.clone(),
        outcome,
        reason: narrative.reason(),
        findings: narrative.findings(),
        advice: narrative.advice(),
        accepted_settings: narrative.accepted_settings(),
        notes: notes::of(plan, runs, &cells),
        until_decided: plan.until_decided().map(|rule| UntilDecidedReport {
            max_seeds: rule.max_seeds,
            out_of_time: sweep.out_of_time,
        }),
        runs: cells.iter().map(|cell| cell.report.pooled.runs).sum(),
        failed: cells.iter().map(|cell| cell.report.pooled.failed).sum(),
        distributions: distribution::of_quantities(&sweep, &cells, &ranking),
        curves: ranking.first().and_then(|&first| curves::of(plan, &shown, shown[first])),
        item_tables: item_tables.into_iter().map(|(_, table)| table).collect(),
        cells: cells.into_iter().map(|cell| cell.report).collect(),
        game: game(plan),
        blocks: (0..plan.blocks.len()).filter_map(|at| block(plan, counted, at)).collect(),
        gates: plan.gates.iter().map(gate_info).collect(),
        can_replay: !matches!(plan.player, RunSource::Data(_)),
        stats: sweep.catalog.stats.iter().map(|stat| stat.info.clone()).collect(),
        stat_positions: sweep
            .catalog
            .stats
            .iter()
            .map(|it| it.info.text.clone())
            .zip(0..)
            .collect(),
        has_only_situations: !plan.situations.is_empty()
            && plan.cells.iter().all(|cell| cell.candidate == 0),
        varied: sweep.catalog.varied,
        against: None,
        breakdowns,
        shared_flags,
        comparisons,
        knobs,
        ranking,
        heat_maps,
    }
}

/// The flags of the selected cells that `fail_on` lists.
pub fn failing_flags(plan: &Plan, runs: &Runs, counted: &[Counted]) -> Vec<FailingFlag> {
    let cells = Sweep::new(plan, runs, counted).cells(&[]).cells;
    let failing = |cell: &Analysed| {
        let Flag { kind, detail, .. } = cell.fails_on(plan)?.clone();
        Some(FailingFlag { cell: cell.report.name.clone(), kind, detail })
    };
    cells.iter().filter_map(failing).collect()
}

/// What every step of the analysis reads.
struct Sweep<'a> {
    plan: &'a Plan,
    runs: &'a Runs,
    counted: &'a [Counted],
    baselines: BTreeSet<CellId>,
    catalog: Catalog,
    /// The number of gated candidates in the whole spec.
    gated: usize,
    /// The budget ended the sweep, which had more to play.
    out_of_time: bool,
}

impl<'a> Sweep<'a> {
    fn new(plan: &'a Plan, runs: &'a Runs, counted: &'a [Counted]) -> Self {
        let baselines = plan.cells.iter().filter_map(|cell| cell.baseline).collect();
        let (catalog, gated) = (Catalog::new(plan), Correction::gated_candidates(plan));
        let out_of_time = counted.iter().flat_map(|it| &it.stop).any(|stop| stop.out_of_time);
        Self { plan, runs, counted, baselines, catalog, gated, out_of_time }
    }

    fn runs_of(&self, id: CellId) -> CellRuns<'a> {
        CellRuns::of(self.plan, self.runs, self.counted, id)
    }

    fn pool_cell(&self, id: CellId) -> PoolCell<'a> {
        let CellRuns { cell, table, counted } = self.runs_of(id);
        PoolCell { cell, table, rows: counted.pooled() }
    }

    /// What sentences call one of the things that are chosen among.
    fn choice(&self) -> &'static str {
        if self.plan.situations.is_empty() { "cell" } else { "candidate" }
    }

    fn cells(&self, bans: &[BanTrial]) -> Flagged {
        let verdicts = judge_all(self.plan, self.runs, self.counted);
        let measured = breakdown::measure(self, &verdicts);
        let mut shared = [order_flips::flags(self, &verdicts), matchups::flags(self)].concat();
        let mut item_tables = Vec::new();
        // `ban_trials` has refused a list with too many items.
        for found in items::measure(self).unwrap_or_default() {
            let (table, flags) = found.report(self.plan, bans);
            shared.extend(flags.into_iter().map(|flag| (vec![found.cell], flag)));
            item_tables.push((found.cell, table));
        }
        let selected =
            verdicts.into_par_iter().enumerate().filter(|(id, _)| self.plan.cells[*id].selected);
        let mut cells: Vec<Analysed> =
            selected.map(|(id, judged)| cell::analyse(self, id, judged, &measured)).collect();
        tested_flags::raise(self, &mut cells);
        let comparisons = compare::with_baselines(self, &mut cells);
        for (id, flag) in shared.iter().flat_map(|(ids, flag)| ids.iter().map(move |id| (id, flag)))
        {
            if let Ok(at) = cells.binary_search_by_key(id, |cell| cell.id) {
                cells[at].report.flags.push(flag.clone());
            }
        }
        cells.iter_mut().for_each(|cell| cell.report.flags.sort_by_key(|flag| flag.kind));
        let shared_flags = shared.into_iter().map(|(_, flag)| flag).collect();
        Flagged { cells, comparisons, measured, item_tables, shared_flags }
    }
}

/// The selected cells with all of their flags, and what was measured to raise them.
struct Flagged {
    cells: Vec<Analysed>,
    comparisons: Vec<BaselineComparison>,
    measured: Vec<breakdown::Measured>,
    item_tables: Vec<(CellId, ItemTableReport)>,
    shared_flags: Vec<Flag>,
}

/// One cell's report, and what was learnt on the way to it.
struct Analysed {
    id: CellId,
    report: CellReport,
    judged: CellVerdict,
    /// It is part of a candidate under `accept: any` that passes after correction.
    wins: bool,
    suspected: Vec<tested_flags::Suspected>,
    /// Where the runs divide into two groups, for each of the catalog's quantities.
    divides: Vec<Option<(FlagKind, f64)>>,
}

impl Analysed {
    /// The first of this cell's flags that `fail_on` lists.
    fn fails_on(&self, plan: &Plan) -> Option<&Flag> {
        self.report.flags.iter().find(|flag| plan.fail_on.contains(&flag.kind))
    }

    fn stands_in_the_way(&self) -> bool {
        self.report.gates.iter().any(|gate| gate.stands_in_the_way)
    }
}

/// Marks the gates that keep the outcome from being `accepted`.
fn mark_obstacles(plan: &Plan, outcome: Outcome, cells: &mut [Analysed]) {
    let needs_candidate = !cells.iter().any(|cell| cell.wins);
    for cell in cells.iter_mut().filter(|_| outcome != Outcome::Accepted) {
        let is_required = plan.accept.all.contains(&cell.id);
        let is_candidate = needs_candidate && plan.accept.any.contains(&cell.id);
        let lacks_correction = |judged: &GateVerdict| {
            !judged.clears_among_candidates && cell.judged.verdict != Some(Verdict::Fail)
        };
        for (gate, judged) in cell.report.gates.iter_mut().zip(&cell.judged.gates) {
            let falls_short = judged.verdict < Verdict::required_by(plan);
            gate.stands_in_the_way = (is_required && falls_short)
                || (is_candidate && (falls_short || lacks_correction(judged)));
        }
    }
}

fn game(plan: &Plan) -> String {
    match &plan.player {
        RunSource::Model(name) => name.clone(),
        RunSource::Command(_) => "a command".to_owned(),
        RunSource::Data(data) => data.file.file_name().unwrap_or_default().to_string_lossy().into(),
    }
}

/// The seeds beyond the spec's are described as far as some cell played them.
fn block(plan: &Plan, counted: &[Counted], at: usize) -> Option<BlockInfo> {
    let mut block = plan.blocks[at].clone();
    if at >= plan.spec_block_count {
        let played = counted.iter().map(|counted| counted.seeds[at]).max().filter(|&n| n > 0)?;
        block.seeds = BlockSeeds::Declared(block.declared()?.slice(0, played));
        block.finalists_only = false;
    }
    Some(BlockInfo { description: block.to_string(), name: block.name })
}

fn gate_info(gate: &Gate) -> GateInfo {
    GateInfo {
        name: gate.name.clone(),
        check: gate.check.to_string(),
        is_grouped: gate.grouped.is_some(),
        stat: gate.check.stat().filter(|_| gate.grouped.is_none()).map(ToString::to_string),
    }
}
