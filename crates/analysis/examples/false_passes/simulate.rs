//! Plays made-up games whose truth is known, and judges them as a sweep would.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use sweepgate_analysis::diff::{Build, BuildCell, Change, diff};
use sweepgate_analysis::failing_flags;
use sweepgate_core::{GameInfo, Rng, RunTable, Value};
use sweepgate_gates::{Movement, Outcome, Schedule, Tolerance, judge_all, outcome};
use sweepgate_spec::{Environment, Options, Plan, Source};
use sweepgate_stats::normal_quantile;

pub struct Case {
    pub name: &'static str,
    /// The share of trials that may come out wrong.
    pub allowed: f64,
    /// The spec, less its seeds: for a claim that is on its threshold, and for one that is true.
    pub specs: [String; 2],
    pub game: fn(&mut Draw) -> Row,
    pub rows: Rows,
    pub claim: Claim,
    /// The case gets this many times fewer trials, since each is dearer.
    pub cost: u64,
}

#[derive(Clone, Copy)]
pub enum Claim {
    Accepted,
    Rejected,
    /// A flag that `fail_on` lists is raised.
    Flagged,
    /// `diff` calls the first cell changed from the second, which has five times its seeds.
    Changed,
    /// `--regressions-only` fails the later of two builds, which share their seeds and no luck.
    Regressed(Option<Tolerance>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Rows {
    One,
    /// Twelve copies of one row.
    Identical,
    /// From 1 to 8 rows, which have the seed's `shared` luck in common.
    Uneven,
}

pub type Row = Vec<(&'static str, Value)>;

/// The luck of one run.
pub struct Draw {
    pub cell: usize,
    /// Whether the claim is to be true. Most cases move the gate and leave the game alone.
    pub is_true: bool,
    /// The run is of the earlier of two builds.
    pub is_earlier: bool,
    /// The same in every cell that plays this seed.
    pub shared: Rng,
    pub own: Rng,
}

impl Draw {
    /// A standard normal value, correlated by 0.5 between cells.
    pub fn normal(&mut self) -> f64 {
        (normal(&mut self.shared) + normal(&mut self.own)) * 0.5_f64.sqrt()
    }
}

pub fn normal(rng: &mut Rng) -> f64 {
    normal_quantile(rng.uniform().max(1e-12))
}

struct NoGames;

impl Environment for NoGames {
    fn games(&self) -> Vec<&GameInfo> {
        Vec::new()
    }
}

impl Case {
    /// The share of `trials` sweeps of one block that make the claim.
    pub fn share(&self, is_true: bool, seeds: u64, trials: u64) -> f64 {
        let spec = &self.specs[usize::from(is_true)];
        let command = match spec.contains("command:") {
            true => "",
            false if self.rows == Rows::One => "command: {run: [game, '{seed}', '{knobs}']}",
            false => "command: {run: [game, '{seed}', '{knobs}'], output: {per_seed: all}}",
        };
        let blocks = match self.claim {
            Claim::Flagged => {
                format!("A: {{from: 0, count: {0}}}, B: {{from: {0}, count: {0}}}", seeds / 2)
            }
            _ => format!("A: {{from: 0, count: {seeds}}}"),
        };
        let text = format!("{command}\nseeds: {{{blocks}}}\n{spec}");
        let source = Source::decode(Path::new("case.yaml"), text.as_bytes()).expect("UTF-8");
        let plan = sweepgate_spec::plan(&source, &mut NoGames, &Options::default())
            .unwrap_or_else(|errors| panic!("{errors}"));
        let claims = |&trial: &u64| self.claims(&plan, is_true, seeds, trial);
        (0..trials).into_par_iter().filter(claims).count() as f64 / trials as f64
    }

    fn claims(&self, plan: &Plan, is_true: bool, seeds: u64, trial: u64) -> bool {
        let play_build = |cell: usize, seeds: u64, is_earlier: bool| {
            let mut table = RunTable::default();
            for seed in 0..seeds {
                let luck = trial << 32 | u64::from(is_earlier) << 31 | seed;
                let own = Rng::new(luck | (cell as u64) << 16, "own");
                let shared = if plan.is_seeded() { luck } else { luck | (cell as u64) << 16 };
                let mut draw =
                    Draw { cell, is_true, is_earlier, shared: Rng::new(shared, "shared"), own };
                let rows = match self.rows {
                    Rows::One => 1,
                    Rows::Identical => 12,
                    Rows::Uneven => 1 + draw.own.next_u64() % 8,
                };
                let mut row = (self.game)(&mut draw);
                for _ in 0..rows {
                    table.push(seed, row.clone());
                    if self.rows == Rows::Uneven {
                        draw.shared = Rng::new(shared, "shared");
                        row = (self.game)(&mut draw);
                    }
                }
            }
            Arc::new(table)
        };
        let play = |cell, seeds| play_build(cell, seeds, false);
        if let Claim::Changed = self.claim {
            let build = |table| {
                let cell = BuildCell { name: "cell".into(), knobs: Default::default(), table };
                Build { cells: vec![cell], ignored: Default::default(), seeded: plan.is_seeded() }
            };
            let earlier = play(1, if plan.is_seeded() { seeds } else { 5 * seeds });
            let found = diff(&build(earlier), &build(play(0, seeds)));
            return found.is_ok_and(|found| found.outcome == Change::Changed);
        }
        let runs: Vec<_> = (0..plan.cells.len()).map(|cell| play(cell, seeds)).collect();
        if let Claim::Regressed(tolerance) = self.claim {
            let earlier: Vec<_> =
                (0..runs.len()).map(|cell| play_build(cell, seeds, true)).collect();
            let changes = Build::of_sweep(plan, &earlier).gate_changes(plan, &runs, tolerance);
            return changes.expect("few groups").iter().any(|it| it.change == Movement::Regression);
        }
        let counted = Schedule::counted(plan, &runs);
        match self.claim {
            Claim::Flagged => !failing_flags(plan, &runs, &counted).is_empty(),
            Claim::Rejected => {
                outcome(plan, &judge_all(plan, &runs, &counted)) == Outcome::Rejected
            }
            _ => outcome(plan, &judge_all(plan, &runs, &counted)) == Outcome::Accepted,
        }
    }
}
