use std::sync::Arc;

use sweepgate_core::Rng;
use sweepgate_gates::Verdict::{Fail, Inconclusive, Pass};
use sweepgate_gates::{Outcome, Schedule, SeedsNeeded};
use sweepgate_spec::Plan;

use crate::{Judged, TWO_BLOCKS, arms, judge, plan, sweep, table};

const COMMAND: &str = "command: {run: [game, '{seed}', '{knobs}']}\n";

fn decided(rest: &str) -> Plan {
    plan(&format!("{TWO_BLOCKS}until_decided: {{max_seeds: 1000}}\n{rest}"))
}

fn uniform(cell: usize, seed: u64) -> f64 {
    Rng::new((cell as u64) << 32 | seed, "x").uniform()
}

/// 1 with each cell's chance.
fn coins(chances: &[f64]) -> impl Fn(usize, u64) -> Option<f64> {
    |cell, seed| Some(f64::from(uniform(cell, seed) < chances[cell]))
}

/// Exactly half of any two seeds of a block.
fn even(seed: u64) -> f64 {
    (seed % 2) as f64
}

fn verdicts(judged: &Judged) -> Vec<sweepgate_gates::Verdict> {
    judged.cells.iter().filter_map(|cell| cell.verdict).collect()
}

#[test]
fn seeds_are_taken_from_the_blocks_in_turn_and_then_from_beyond_them() {
    let seeds = "seeds: {A: {from: 900, count: 4, step: 10}, B: {from: 0, count: 10}, \
                 C: {from: 50, count: 5, run: finalists}}";
    let plan = plan(&format!("{seeds}\nuntil_decided: {{max_seeds: 30}}"));
    assert_eq!(plan.blocks[3].to_string(), "11 seeds from 940, 10 apart, finalists only");
    assert_eq!(plan.first_seeds(5), [3, 2, 0, 0]);
    assert_eq!(plan.first_seeds(13), [4, 9, 0, 0]);
    assert_eq!(plan.first_seeds(16), [4, 10, 2, 0]);
    assert_eq!(plan.first_seeds(30), [4, 10, 5, 11]);
    for seeds in 1..=30 {
        let (before, now) = (plan.first_seeds(seeds - 1), plan.first_seeds(seeds));
        assert!(before.iter().zip(&now).all(|(a, b)| a <= b) && now.iter().sum::<u64>() == seeds);
    }
}

#[test]
fn a_cell_plays_as_long_as_its_gate_is_hard_to_decide() {
    let plan = decided(&format!("{}gates: [rate(x > 0) > 50%]", arms(5)));
    let sure = coins(&[0.98, 0.02, 0.6, 0.4]);
    let judged =
        sweep(&plan, &|cell, seed| if cell < 4 { sure(cell, seed) } else { Some(even(seed)) });
    assert_eq!(verdicts(&judged), [Pass, Fail, Pass, Fail, Inconclusive]);
    let runs = judged.runs();
    assert_eq!((runs[0], runs[1], runs[4]), (20, 20, 1000));
    assert!(runs[2..4].iter().all(|runs| (30..1000).contains(runs)), "{runs:?}");
    assert_eq!(judged.counted[0].seeds, [10, 10, 0]);
}

#[test]
fn a_gate_that_cannot_change_the_outcome_gets_only_the_seeds_of_the_spec() {
    let plan = decided(&format!("{}gates: [rate(x > 0) > 50%]\naccept: a0", arms(2)));
    assert_eq!(sweep(&plan, &|_, seed| Some(even(seed))).runs(), [1000, 80]);
}

#[test]
fn every_form_of_gate_is_decided_both_ways() {
    let game = |cell: usize, seed| Some(1.0 + uniform(cell, seed) + cell as f64 * 0.2);
    for (holds, fails) in [
        ("mean(x) > 1.6", "mean(x) > 1.8"),
        ("p90(x) < 2.3", "p90(x) < 2"),
        ("median(x) between 1.5 and 1.9", "median(x) between 1.9 and 2"),
        ("ratio(x, x + 1) > 0.55", "ratio(x, x + 1) > 0.7"),
        ("mean(x) > a0", "mean(x) < a0"),
        ("median(x) within 30% of a0", "median(x) within 2% of a0"),
        ("rate(x > 1.7) > a0", "rate(x > 1.7) < a0"),
        ("mean(x where x > 1.7) > 1.85", "mean(x where x > 1.7) > 2.05"),
    ] {
        for (check, verdict) in [(holds, Pass), (fails, Fail)] {
            let gate = format!("{}gates: [{{check: '{check}', arms: a1}}]", arms(2));
            let judged = sweep(&decided(&gate), &game);
            assert_eq!(judged.verdict(1), verdict, "{check}");
            assert!(judged.runs()[1] < 1000, "{check}");
            assert_eq!(judged.runs()[0], if check.contains("a0") { judged.runs()[1] } else { 20 });
        }
    }
}

#[test]
fn looking_again_and_again_does_not_add_false_passes() {
    for check in ["rate(x > 0.5) > 50%", "mean(x) > 0.5"] {
        let spec =
            format!("{TWO_BLOCKS}until_decided: {{max_seeds: 200}}\n{}gates: [{check}]", arms(600));
        let judged = sweep(&plan(&spec), &|cell, seed| Some(uniform(cell, seed)));
        for verdict in [Pass, Fail] {
            let wrong = verdicts(&judged).iter().filter(|&&it| it == verdict).count();
            assert!(wrong <= 15, "{check}: {wrong} of 600 are {verdict:?}");
        }
    }
}

#[test]
fn only_the_neighbours_of_a_close_step_play_on() {
    let rest = "grid: {level: [1, 2, 3, 4]}\ngates: [{check: rate(x > 0) falls, along: level}]";
    let judged = sweep(&decided(&format!("{COMMAND}{rest}")), &coins(&[1.0, 0.5, 0.35, 0.0]));
    let runs = judged.runs();
    assert_eq!(judged.outcome, Outcome::Accepted);
    assert!(runs[1] == runs[2] && runs[0] < runs[1] && runs[3] < runs[2], "{runs:?}");
}

#[test]
fn only_the_matchups_that_are_close_play_on() {
    let rest = "grid: {p1: [a, b, c], p2: [a, b, c]}\nversus: {sides: [p1, p2], score: x}\n\
                gates: [{check: mean(score) > 25%, by: [player, rival]}]";
    let chances = [0.5, 0.67, 0.5, 0.33, 0.5, 0.5, 0.5, 0.5, 0.5];
    let judged = sweep(&decided(&format!("{COMMAND}{rest}")), &coins(&chances));
    let runs = judged.runs();
    assert_eq!(judged.outcome, Outcome::Accepted);
    assert!(runs[0] == 20 && runs[1] == runs[3] && runs[1] > runs[2].max(runs[5]), "{runs:?}");
}

#[test]
fn the_cells_of_a_pool_play_together() {
    let rest = "grid: {level: [1, 2]}\ngates: [{check: rate(x > 0) > 50%, over: level}]";
    let judged = sweep(&decided(&format!("{COMMAND}{rest}")), &coins(&[0.95, 0.25]));
    assert_eq!((judged.outcome, judged.runs()[0]), (Outcome::Accepted, judged.runs()[1]));
}

#[test]
fn a_group_that_the_first_looks_do_not_see_still_fails_its_gate() {
    // The first 60 runs all win. Those that lose are a group of their own.
    let game =
        |_, seed: u64| Some(f64::from(seed % 40 < 30 && seed < 80 || !seed.is_multiple_of(3)));
    for min_runs in [0, 5] {
        let rest = format!(
            "metrics: {{lost: {{expr: x == 0}}}}\ngates: [{{check: rate(x > 0) > 50%, by: lost, min_runs: {min_runs}}}]"
        );
        assert_eq!(sweep(&decided(&rest), &game).verdict(0), Fail);
    }
}

#[test]
fn what_holds_only_of_the_runs_seen_waits_for_the_seeds_of_the_spec() {
    let game = |_, seed: u64| Some(seed as f64);
    for (check, verdict, runs) in [
        ("max(x) < 100", Pass, 80),
        ("max(x) < 45", Fail, 20),
        ("max(x) < 75", Fail, 72),
        ("max(x) > 45", Pass, 20),
        ("max(x) > 100", Fail, 80),
    ] {
        let judged = sweep(&decided(&format!("gates: [{check}]")), &game);
        assert_eq!((judged.verdict(0), judged.runs()[0]), (verdict, runs), "{check}");
    }
    let same = decided(&format!("{}gates: [{{check: identical to a0, arms: a1}}]", arms(2)));
    assert_eq!(sweep(&same, &game).runs(), [80, 80]);
    let differs = sweep(&same, &|cell, seed| Some((seed + cell as u64) as f64));
    assert_eq!((differs.verdict(1), differs.runs()), (Fail, vec![20, 20]));
}

#[test]
fn a_mean_does_not_fail_before_its_rare_prizes_could_be_seen() {
    let game = |_, seed: u64| Some(if seed % 40 > 25 { 100.0 + even(seed) } else { 0.0 });
    assert_eq!(sweep(&decided("gates: [mean(x) > 5]"), &game).verdict(0), Pass);
}

#[test]
fn a_mean_without_a_range_does_not_pass_before_rare_prizes_could_be_seen() {
    let game = |_, seed: u64| Some(uniform(0, seed) + if seed % 40 == 30 { 1000.0 } else { 0.0 });
    assert_ne!(sweep(&decided("gates: [mean(x) < 5]"), &game).verdict(0), Pass);
    let plain = |_, seed| Some(uniform(0, seed));
    for (rest, runs) in [("", 80), ("metrics: {x: {range: [0, 1]}}", 20)] {
        let judged = sweep(&decided(&format!("gates: [mean(x) < 5]\n{rest}")), &plain);
        assert_eq!((judged.verdict(0), judged.runs()[0]), (Pass, runs));
    }
}

#[test]
fn the_search_for_a_candidate_ends_at_the_first_that_is_accepted() {
    let plan = decided(&format!("{}gates: [rate(x > 0) > 50%]\naccept: any", arms(8)));
    let judged = sweep(&plan, &coins(&[0.5, 0.5, 0.3, 0.5, 0.72, 0.5, 0.2, 0.5]));
    assert_eq!((judged.outcome, judged.verdict(4)), (Outcome::Accepted, Pass));
    assert!(judged.cells[4].passes_among_candidates());
    let runs = judged.runs();
    assert!(runs.iter().all(|&n| n < 500) && runs.iter().sum::<usize>() < 6 * runs[4], "{runs:?}");
}

#[test]
fn a_candidate_stops_at_its_first_failure_but_cells_that_must_all_pass_get_their_verdicts() {
    let rest = format!(
        "{COMMAND}grid: {{hp: [1, 2], level: [1, 2]}}\nacross: level\ngates: [rate(x > 0) > 50%]"
    );
    let game = coins(&[0.0, 0.6, 0.0, 0.6]);
    let any = sweep(&decided(&format!("{rest}\naccept: any")), &game);
    assert_eq!((any.outcome, any.runs()), (Outcome::Rejected, vec![20; 4]));
    assert_eq!(verdicts(&sweep(&decided(&rest), &game)), [Fail, Pass, Fail, Pass]);
}

#[test]
fn a_baseline_keeps_up_and_a_flag_in_fail_on_gets_the_seeds_of_the_spec() {
    let rest = format!("{}baseline: a0\ngates: [{{check: rate(x > 0) > 50%, arms: a1}}]", arms(3));
    let runs = sweep(&decided(&rest), &coins(&[0.5, 0.6, 0.5])).runs();
    assert!(runs[0] == runs[1] && runs[1] > 20 && runs[2] == 20, "{runs:?}");
    let flagged = decided("gates: [rate(x > 0) > 50%]\nfail_on: bimodal");
    assert_eq!(sweep(&flagged, &coins(&[0.98])).runs(), [80]);
}

#[test]
fn failed_runs_end_a_cell_unless_more_seeds_can_allow_them() {
    let game = |_, seed| (seed != 3).then_some(1.0);
    let strict = sweep(&decided("gates: [rate(x > 0) > 50%]"), &game);
    assert_eq!((strict.outcome, strict.runs()), (Outcome::Incomplete, vec![20]));
    let allowed = sweep(&decided("gates: [rate(x > 0) > 50%]\nmax_failed: 2%"), &game);
    assert_eq!((allowed.outcome, allowed.runs()), (Outcome::Accepted, vec![50]));
}

#[test]
fn stored_runs_beyond_the_looks_change_nothing() {
    let plan = decided(&format!("{}gates: [mean(x) > 0.45, rate(x > 0.5) > 30%]", arms(3)));
    let game = |cell, seed| Some(uniform(cell, seed) + 0.1 * cell as f64);
    let all: Vec<_> = (0..3).map(|cell| Arc::new(table(&game, cell, 0..1000))).collect();
    let (asked, surplus) =
        (sweep(&plan, &game), judge(&plan, &all, Schedule::counted(&plan, &all)));
    assert_eq!(surplus.runs(), asked.runs());
    assert_eq!(format!("{:?}", surplus.cells), format!("{:?}", asked.cells));
}

#[test]
fn a_budget_counts_the_runs_up_to_the_first_that_did_not_end() {
    let mut plan = decided("gates: [rate(x > 0) > 50%]");
    let ended = (0..14).chain(40..52).chain(53..55);
    let runs = [Arc::new(table(&|_, seed| Some(even(seed)), 0, ended))];
    assert_eq!(judge(&plan, &runs, Schedule::counted(&plan, &runs)).outcome, Outcome::Incomplete);
    plan.set_stopping(plan.until_decided_with(None, true)).unwrap();
    let timed = judge(&plan, &runs, Schedule::counted(&plan, &runs));
    assert_eq!(
        (timed.outcome, &timed.counted[0].seeds[..]),
        (Outcome::Inconclusive, &[13, 12, 0][..])
    );
    assert!(timed.counted[0].stop.as_ref().unwrap().out_of_time);
}

#[test]
fn the_advised_seeds_are_about_those_that_settle_a_gate() {
    // Exactly 57.5% of every 40 seeds.
    let game = |_, seed: u64| Some(f64::from(seed * 17 % 40 < 23));
    let gate = "gates: [rate(x > 0) > 50%]";
    let fixed = plan(&format!("{TWO_BLOCKS}{gate}"));
    let open = sweep(&fixed, &game);
    let needed = SeedsNeeded::of(&fixed, &fixed.cells[0], &open.cells[0].gates[0], 80, 1).unwrap();
    let took = sweep(&decided(gate), &game).runs()[0] as u64 - 80;
    assert!((took..3 * took).contains(&needed.more), "{needed:?}, and it took {took}");
}
