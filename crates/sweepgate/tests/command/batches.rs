//! Several seeds a process.

use crate::common::Sandbox;
use crate::{bot, failed_runs, sorted_lines, stat};

const ROW: &str = r#"echo "{\"seed\": $s, \"x\": $s}""#;

/// A bot that notes its first and last seed, and does `each` for every seed `$s` of `order`.
fn batch(order: &str, each: &str, seeds: u64) -> Sandbox {
    let script = format!("echo $1-$2 >> started; for s in $(seq {order}); do {each}; done");
    bot(&script, "'{seed}', '{last_seed}'", "batch: 5", seeds, "show: mean(x)")
}

#[test]
fn rows_are_matched_by_their_seed_whatever_their_order() {
    let sandbox = batch("$2 -1 $1", &format!("{ROW}; echo '{{\"total\": 1}}'"), 7);
    sandbox.sweep(0);
    assert_eq!(sorted_lines(&sandbox, "started"), ["1-5", "6-7"]);
    let replayed = sandbox.run(&["replay", "spec.yaml", "default", "2", "--json"]).exits(0).json();
    assert_eq!(replayed["stored"]["metrics"]["x"], 2);
}

#[test]
fn a_batch_that_dies_keeps_its_rows_and_one_bad_seed_costs_one_run() {
    let sandbox =
        batch("$1 $2", &format!("[ $s = 3 ] && printf '{{\"seed\": 3' && exit 9; {ROW}"), 5);
    let report = sandbox.sweep(4);
    assert_eq!((failed_runs(&report), stat(&report, "default", "mean(x)")), (1, 3.0));
    assert_eq!(sorted_lines(&sandbox, "started"), ["1-5", "3-3", "4-4", "5-5"]);
}

#[test]
fn rows_without_seeds_are_not_guessed_at_when_one_is_missing() {
    let sandbox = batch("$1 $2", r#"[ $s = 2 ] || echo "{\"x\": $s}""#, 5);
    let ran = sandbox.run(&["run", "spec.yaml", "--json"]).exits(4).says("4 rows for 5 seeds");
    assert_eq!((failed_runs(&ran.json()), stat(&ran.json(), "default", "mean(x)")), (1, 3.25));
}

#[test]
fn foreign_seeds_are_reported() {
    batch("$1 $(($2 + 1))", ROW, 5)
        .run(&["run", "spec.yaml"])
        .exits(0)
        .says("not asked for, such as `6`");
    batch("70 70", ROW, 5).run(&["run", "spec.yaml"]).exits(4).says("rows for seed `70`");
}

#[test]
fn a_second_row_fails_its_seed_however_late_it_comes() {
    let sandbox = batch("$1 $2", &format!("{ROW}; if [ $s = 2 ]; then sleep 1; {ROW}; fi"), 5);
    assert_eq!(failed_runs(&sandbox.sweep(4)), 1);
    let stored = sandbox.run(&["report", "spec.yaml", "--json"]).exits(4).json();
    assert_eq!(failed_runs(&stored), 1);
}

#[test]
fn batches_that_always_die_are_given_up_after_a_few_processes() {
    let sandbox = batch("$1 $2", "exit 1", 500);
    sandbox.write("spec.yaml", sandbox.read("spec.yaml").replace("batch: 5", "batch: 100"));
    sandbox.run(&["run", "spec.yaml", "-j2"]).exits(4);
    assert!(sorted_lines(&sandbox, "started").len() <= 12);
}

#[test]
fn a_bad_first_seed_costs_one_run_too() {
    let report = batch("$1 $2", &format!("[ $s = 1 ] && exit 9; {ROW}"), 21).sweep(4);
    assert_eq!((failed_runs(&report), stat(&report, "default", "mean(x)")), (1, 11.5));
}

#[test]
fn spaced_seeds_are_played_singly() {
    let sandbox = batch("$1 $2", ROW, 3);
    sandbox.write("spec.yaml", sandbox.read("spec.yaml").replace("count: 3", "count: 3, step: 10"));
    assert_eq!(stat(&sandbox.sweep(0), "default", "mean(x)"), 11.0);
    assert_eq!(sorted_lines(&sandbox, "started"), ["1-1", "11-11", "21-21"]);
}

#[test]
fn lines_that_name_no_seed_are_not_dropped_from_a_result_of_several() {
    let script = "for s in $(seq $1 $2); do echo a=$s; echo seed=$s b=1; echo c=$s; done";
    let section = "batch: 5, output: {format: key_value, per_seed: last, failed_when: c == 5}";
    let sandbox = bot(script, "'{seed}', '{last_seed}'", section, 5, "show: mean(a + b + c)");
    let report = sandbox.run(&["run", "spec.yaml", "--json"]).exits(4).says("name no seed").json();
    assert_eq!((failed_runs(&report), stat(&report, "default", "mean(a + b + c)")), (1, 6.0));
}

#[test]
fn a_summary_below_the_rows_is_no_part_of_any_seed() {
    let script = "for s in $(seq $1 $2); do echo seed=$s x=$s; echo seed=$s x=1; done; echo x=99";
    let section = "batch: 2, output: {format: key_value, per_seed: sum}";
    let report = bot(script, "'{seed}', '{last_seed}'", section, 3, "show: mean(x)").sweep(0);
    assert_eq!(stat(&report, "default", "mean(x)"), 3.0);
}
