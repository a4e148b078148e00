use sweepgate_core::RunTable;
use sweepgate_models::career::Career;

use crate::support::{self, assert_near, digest, mean, prepare, seen};

/// Seeds that the prices were not fitted to.
fn play(setting: &str, careers: u64) -> RunTable {
    let table = prepare(Career, setting, b"").unwrap().play(200_000..200_000 + careers);
    support::assert_complete(&table);
    table
}

fn gold_per(metric: &str, table: &RunTable) -> f64 {
    mean(table, "gold") / mean(table, metric)
}

#[test]
fn normal_pays_less_a_minute_and_about_the_same_a_run() {
    let (hard, normal) = (play("difficulty=hard", 12), play("", 12));
    assert_near(gold_per("minutes", &normal) / gold_per("minutes", &hard), 0.625, 0.125);
    assert_near(gold_per("runs", &normal) / gold_per("runs", &hard), 1.0, 0.3);
    for mode in [&hard, &normal] {
        assert_eq!(seen(mode, "finished"), ["true"]);
        assert_near(mean(mode, "runs"), 18.5, 6.5);
        assert_near(60.0 * mean(mode, "hours"), mean(mode, "minutes"), 1e-9);
        assert!(mean(mode, "runs_to_half_shop") < mean(mode, "runs"));
    }
}

#[test]
fn gold_a_minute_rises_with_the_gold_knob() {
    let rates = ["1.2", "1.6", "2"]
        .map(|mult| gold_per("minutes", &play(&format!("gold_mult_normal={mult}"), 4)));
    assert!(rates[0] < rates[1] && rates[1] < rates[2], "{rates:?}");
}

#[test]
fn an_unfinished_career_stops_at_the_run_cap() {
    let careers = play("difficulty=hard max_runs=3", 5);
    for (metric, value) in
        [("finished", "false"), ("half_shop", "false"), ("runs", "3"), ("runs_to_half_shop", "3")]
    {
        assert_eq!(seen(&careers, metric), [value], "{metric}");
    }
}

#[test]
fn neighbouring_careers_share_no_run() {
    // With too little gold to buy anything, a shared seed would show as a repeated run.
    let game = prepare(Career, "gold_mult_normal=0.1 max_runs=2", b"").unwrap();
    let mut runs: Vec<String> = (0..5)
        .flat_map(|seed| game.trace(seed).1)
        .map(|line| line.split([':', ';']).nth(1).unwrap().to_owned())
        .collect();
    runs.sort();
    runs.dedup();
    assert_eq!(runs.len(), 10);
}

#[test]
fn careers_are_pinned() {
    assert_eq!(digest([play("", 1), play("difficulty=hard", 1)]), 3019315745420392559);
}
