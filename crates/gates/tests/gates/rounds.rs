use std::sync::Arc;

use sweepgate_gates::Verdict::{Fail, Pass, PassWithMargin};
use sweepgate_gates::{Outcome, Schedule};

use crate::{arms, judge, plan, sweep, table, wins};

const FINALISTS: &str =
    "seeds: {A: {from: 0, count: 40}, B: {from: 40, count: 40, run: finalists}}\n";
const COUNTS: [[u64; 2]; 5] = [[36, 36], [4, 4], [4, 4], [4, 4], [25, 25]];

fn game(cell: usize, seed: u64) -> Option<f64> {
    wins(COUNTS[cell], seed)
}

fn spec(rest: &str) -> String {
    format!(
        "{FINALISTS}{}baseline: a1\ngates: [{{check: rate(x > 0) > 50%, except: a3}}]\naccept: a0\n{rest}",
        arms(5)
    )
}

#[test]
fn a_finalists_block_is_played_by_finalists_ungated_cells_and_their_baseline() {
    assert_eq!(sweep(&plan(&spec("")), &game).runs(), [80, 80, 40, 80, 80]);
}

#[test]
fn runs_that_the_schedule_never_asks_for_change_nothing() {
    for rest in ["", "stop_early: true"] {
        let plan = plan(&spec(rest));
        let everything: Vec<_> = (0..5).map(|cell| Arc::new(table(&game, cell, 0..80))).collect();
        let (asked, surplus) =
            (sweep(&plan, &game), judge(&plan, &everything, Schedule::counted(&plan, &everything)));
        assert_eq!(surplus.runs(), asked.runs());
        assert_eq!(format!("{:?}", surplus.cells), format!("{:?}", asked.cells));
    }
}

#[test]
fn a_missing_run_makes_the_sweep_incomplete() {
    let plan = plan(&spec(""));
    let runs: Vec<_> = (0..5)
        .map(|cell| Arc::new(table(&game, cell, (0..80).filter(|&seed| seed != 70))))
        .collect();
    let judged = judge(&plan, &runs, Schedule::counted(&plan, &runs));
    assert_eq!(
        (judged.outcome, judged.counted[0].missing, judged.counted[2].missing),
        (Outcome::Incomplete, 1, 0)
    );
    assert!(!judged.verdict(0).passes());
}

#[test]
fn settled_cells_stop_early_and_never_earn_margin() {
    let judged = sweep(&plan(&spec("stop_early: true")), &game);
    assert_eq!(judged.runs(), [20, 80, 10, 80, 80]);
    assert_eq!([0, 2, 4].map(|cell| judged.verdict(cell)), [Pass, Fail, Pass]);
    assert_eq!(judged.outcome, Outcome::Accepted);
}

#[test]
fn a_cell_that_needs_margin_is_dropped_early_but_never_passed_early() {
    let judged = sweep(&plan(&spec("stop_early: true\nrequire: margin")), &game);
    assert_eq!((judged.runs()[0], judged.runs()[2], judged.verdict(0)), (80, 10, PassWithMargin));
}

#[test]
fn a_gate_that_counts_no_successes_keeps_a_passing_cell_playing() {
    let plan = plan(&format!(
        "{FINALISTS}{}stop_early: true\ngates: [rate(x > 0) > 50%, mean(x) > 0.5]",
        arms(2)
    ));
    assert_eq!(sweep(&plan, &game).runs(), [80, 10]);
}

#[test]
fn a_cell_passes_early_only_once_its_share_of_failed_runs_is_allowed() {
    let plan = plan(&spec("stop_early: true\nmax_failed: 2%"));
    let with_failures =
        |failed: u64| sweep(&plan, &|cell, seed| game(cell, seed).filter(|_| seed >= failed));
    let judged = with_failures(1);
    assert_eq!((judged.runs()[0], judged.runs()[2]), (50, 10));
    assert_eq!((judged.verdict(0), judged.outcome), (Pass, Outcome::Accepted));
    assert!(with_failures(2).cells[0].incomplete);
}

#[test]
fn stopping_early_does_not_earn_a_flag_that_fails_the_cell() {
    let stopped = |fail_on: &str| {
        let plan = plan(&spec(&format!("stop_early: true\nfail_on: [{fail_on}]")));
        let judged = sweep(&plan, &game);
        (judged.runs()[0], judged.cells[0].gates[0].clears_among_all)
    };
    assert_eq!(stopped(""), (20, false));
    assert_eq!(stopped("may_be_luck"), (30, true));
    assert_eq!(stopped("single_block").0, 50);
}
