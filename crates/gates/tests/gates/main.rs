mod censoring;
mod error_rates;
mod means;
mod rounds;
mod until_decided;
mod verdicts;

use std::path::Path;
use std::sync::Arc;

use sweepgate_core::{Failure, GameInfo, MetricInfo, MetricKind, RunTable};
use sweepgate_gates::{CellVerdict, Counted, Outcome, Schedule, Verdict, judge_all, outcome};
use sweepgate_spec::{Environment, Options, Plan, Source};

const TWO_BLOCKS: &str = "seeds: {A: {from: 0, count: 40}, B: {from: 40, count: 40}}\n";

struct World(GameInfo);

impl Environment for World {
    fn games(&self) -> Vec<&GameInfo> {
        vec![&self.0]
    }
}

/// The plan of a game with one metric, `x`.
fn plan_with(spec: &str, options: &Options) -> Plan {
    let metrics = vec![MetricInfo::new("x", MetricKind::Number)];
    let game = GameInfo { name: "game".into(), metrics, ..GameInfo::default() };
    let model = if spec.contains("command:") { "" } else { "model: game\n" };
    let source =
        Source::decode(Path::new("test.yaml"), format!("{model}{spec}").as_bytes()).unwrap();
    sweepgate_spec::plan(&source, &mut World(game), options)
        .unwrap_or_else(|errors| panic!("{errors}"))
}

fn plan(spec: &str) -> Plan {
    plan_with(spec, &Options::default())
}

/// `x` by cell and seed; `None` is a failed run.
type Game<'a> = &'a dyn Fn(usize, u64) -> Option<f64>;

fn table(game: Game, cell: usize, seeds: impl Iterator<Item = u64>) -> RunTable {
    let mut table = RunTable::default();
    for seed in seeds {
        match game(cell, seed) {
            Some(x) => table.push(seed, [("x", x.into())]),
            None => table.push_failure(seed, Failure::new("crashed")),
        }
    }
    table
}

struct Judged {
    cells: Vec<CellVerdict>,
    counted: Vec<Counted>,
    outcome: Outcome,
}

impl Judged {
    fn verdict(&self, cell: usize) -> Verdict {
        self.cells[cell].verdict.unwrap()
    }

    fn runs(&self) -> Vec<usize> {
        self.counted.iter().map(|counted| counted.pooled().len()).collect()
    }
}

/// Plays what the schedule asks for, and judges it.
fn sweep(plan: &Plan, game: Game) -> Judged {
    let mut runs: Vec<Arc<RunTable>> = vec![Arc::default(); plan.cells.len()];
    let mut schedule = Schedule::new(plan);
    loop {
        let requests = schedule.next_round(&runs);
        if requests.is_empty() {
            return judge(plan, &runs, schedule.counted_so_far(&runs));
        }
        for request in requests {
            let had = RunTable::clone(&runs[request.cell]);
            let fresh = table(
                game,
                request.cell,
                request.seeds.iter().filter(|&seed| had.row_of(seed).is_none()),
            );
            runs[request.cell] = Arc::new(RunTable::merge([had, fresh]));
        }
    }
}

fn judge(plan: &Plan, runs: &[Arc<RunTable>], counted: Vec<Counted>) -> Judged {
    let cells = judge_all(plan, runs, &counted);
    Judged { outcome: outcome(plan, &cells), cells, counted }
}

/// 1 on `wins[block]` seeds of each block of 40, spread evenly through it.
fn wins(wins: [u64; 2], seed: u64) -> Option<f64> {
    let (wins, index) = (wins[seed as usize / 40], seed % 40);
    Some(((index + 1) * wins / 40 - index * wins / 40) as f64)
}

fn arms(count: usize) -> String {
    format!("arms: {{{}}}\n", (0..count).map(|arm| format!("a{arm}: {{}}, ")).collect::<String>())
}
