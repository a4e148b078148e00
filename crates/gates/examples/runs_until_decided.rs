//! Prints the table of runs saved in `docs/until-decided.md`.
//!
//! Each made-up game has 30 levels and 3 bots. It is swept until decided, and then on fixed blocks of
//! growing size, on the same seeds, until those reach the same verdicts. The argument is the number of games.

use std::path::Path;
use std::sync::Arc;

use sweepgate_core::{GameInfo, Rng, RunTable};
use sweepgate_gates::{Schedule, Verdict, judge_all};
use sweepgate_spec::{Environment, Options, Plan, Source};
use sweepgate_stats::{normal_quantile, quantile};

const LEVELS: usize = 30;
/// Each bot's chance to win the first level, and how much that falls with each level, by design.
const SKILLS: [f64; 3] = [0.7, 0.85, 0.95];
const SLOPE: f64 = 0.015;
/// The spread of the levels' departures from the design, in log odds.
const BUMPS: f64 = 0.4;
/// Fixed blocks are tried up to this many seeds. A game that needs more counts as needing these.
const MOST_SEEDS: u64 = 4_000;

struct Question {
    gate: &'static str,
    /// Whether the gate truly holds for a cell's chance to win, and the chance that was designed.
    holds: fn(f64, f64) -> bool,
}

const QUESTIONS: [Question; 3] = [
    Question { gate: "rate(won) > 30%", holds: |chance, _| chance > 0.3 },
    Question {
        gate: "rate(won) between 20% and 90%",
        holds: |chance, _| (0.2..=0.9).contains(&chance),
    },
    Question {
        gate: "rate(won) within 10% of goal",
        holds: |chance, goal| (chance - goal).abs() <= 0.1,
    },
];

fn main() {
    let games: u64 = std::env::args().nth(1).and_then(|text| text.parse().ok()).unwrap_or(20);
    println!("| Gate | Runs | Best fixed count | Share | Range | Decided | False passes |");
    println!("|---|---|---|---|---|---|---|");
    let swept: Vec<_> = (0..games).map(|game| Game::new(game).answers()).collect();
    for (at, question) in QUESTIONS.iter().enumerate() {
        let sorted = |of: fn(&Answer) -> f64| {
            let mut values: Vec<f64> = swept.iter().map(|answers| of(&answers[at])).collect();
            values.sort_by(f64::total_cmp);
            values
        };
        let median = |of| quantile(&sorted(of), 0.5);
        let total = |of| sorted(of).iter().sum::<f64>();
        let shares = sorted(|it| 100.0 * it.runs / it.fixed_runs);
        println!(
            "| `{}` | {:.0} | {:.0} | {:.0}% | {:.0} to {:.0}% | {:.0} | {} of {} |",
            question.gate,
            median(|it| it.runs),
            median(|it| it.fixed_runs),
            quantile(&shares, 0.5),
            shares[0],
            shares[shares.len() - 1],
            median(|it| it.decided),
            total(|it| it.false_passes),
            total(|it| it.unsound),
        );
    }
}

struct Answer {
    runs: f64,
    fixed_runs: f64,
    /// Numbers of cells. An unsound one truly misses its gate.
    decided: f64,
    false_passes: f64,
    unsound: f64,
}

struct Game {
    /// By level, then by bot.
    chances: Vec<f64>,
    runs: Vec<Arc<RunTable>>,
}

impl Game {
    fn new(game: u64) -> Self {
        let mut rng = Rng::new(game, "levels");
        let bumps: Vec<f64> = (0..LEVELS).map(|_| BUMPS * normal_quantile(rng.uniform())).collect();
        let chances = Vec::from_iter((0..3 * LEVELS).map(|cell| chance(cell, bumps[cell / 3])));
        let play = |(cell, &chance): (usize, &f64)| {
            let (mut table, mut rng) =
                (RunTable::default(), Rng::new(game << 16 | cell as u64, "runs"));
            (0..MOST_SEEDS)
                .for_each(|seed| table.push(seed, [("won", (rng.uniform() < chance).into())]));
            Arc::new(table)
        };
        Self { runs: chances.iter().enumerate().map(play).collect(), chances }
    }

    fn answers(&self) -> Vec<Answer> {
        QUESTIONS.iter().map(|question| self.answer(question)).collect()
    }

    fn answer(&self, question: &Question) -> Answer {
        let holds = |cell: usize| (question.holds)(self.chances[cell], chance(cell, 0.0));
        let truth = |cell: usize| if holds(cell) { Verdict::Pass } else { Verdict::Fail };
        let (verdicts, runs) = self.sweep(&plan(question, 20, "until_decided: true"));
        let cells = || 0..verdicts.len();
        let right: Vec<usize> = cells().filter(|&cell| verdicts[cell] == truth(cell)).collect();
        let agrees = |&seeds: &u64| {
            let fixed = self.sweep(&plan(question, seeds, "")).0;
            right.iter().all(|&cell| fixed[cell] == verdicts[cell])
        };
        let sizes = std::iter::successors(Some(20), |seeds| Some(seeds + seeds / 10));
        let fixed =
            sizes.take_while(|&seeds| seeds < MOST_SEEDS).find(agrees).unwrap_or(MOST_SEEDS);
        let unsound = || cells().filter(|&cell| !holds(cell));
        Answer {
            runs: runs as f64,
            fixed_runs: (fixed as usize * verdicts.len()) as f64,
            decided: verdicts.iter().filter(|&&it| it != Verdict::Inconclusive).count() as f64,
            false_passes: unsound().filter(|&cell| verdicts[cell].passes()).count() as f64,
            unsound: unsound().count() as f64,
        }
    }

    /// Each cell's verdict, and the runs that count.
    fn sweep(&self, plan: &Plan) -> (Vec<Verdict>, u64) {
        let counted = Schedule::counted(plan, &self.runs);
        let verdicts = judge_all(plan, &self.runs, &counted).into_iter().flat_map(|it| it.verdict);
        (verdicts.collect(), counted.iter().map(|it| it.seed_count()).sum())
    }
}

fn chance(cell: usize, bump: f64) -> f64 {
    let goal = SKILLS[cell % 3] - SLOPE * (cell / 3) as f64;
    1.0 / (1.0 + (1.0 - goal) / goal / bump.exp())
}

struct NoGames;

impl Environment for NoGames {
    fn games(&self) -> Vec<&GameInfo> {
        Vec::new()
    }
}

fn plan(question: &Question, seeds: u64, rest: &str) -> Plan {
    let spec = format!(
        "command: {{run: [game, '{{seed}}', '{{knobs}}']}}
seeds: {{A: {{from: 0, count: {seeds}}}}}
grid: {{level: {{from: 0, to: {}, step: 1}}, skill: {SKILLS:?}}}
across: [level, skill]
targets: {{goal: skill - {SLOPE} * level}}
gates: ['{}']
{rest}",
        LEVELS - 1,
        question.gate
    );
    let source = Source::decode(Path::new("levels.yaml"), spec.as_bytes()).expect("UTF-8");
    sweepgate_spec::plan(&source, &mut NoGames, &Options::default())
        .unwrap_or_else(|why| panic!("{why}"))
}
