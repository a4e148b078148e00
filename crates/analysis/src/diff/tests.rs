use sweepgate_core::{Failure, Rng, RunTable, Value};

use super::{Build, BuildCell, Change, Diff, diff};

fn luck(seed: u64, stream: &str) -> f64 {
    (Rng::new(seed, stream).next_u64() >> 11) as f64 / (1_u64 << 53) as f64
}

/// One cell with the metric `x`. A run without a value fails.
fn build(seeds: std::ops::Range<u64>, x: impl Fn(u64) -> Option<Value>) -> Build {
    let mut table = RunTable::default();
    for seed in seeds {
        match x(seed) {
            Some(value) => table.push(seed, [("x", value)]),
            None => table.push_failure(seed, Failure::new("crashed")),
        }
    }
    let cell = BuildCell { name: "only".into(), knobs: [].into(), table: table.into() };
    Build { cells: vec![cell], ignored: [].into(), seeded: true }
}

fn usual(seed: u64) -> Option<Value> {
    Some(luck(seed, "x").into())
}

fn against_usual(after: &Build) -> Diff {
    diff(&build(0..40, usual), after).unwrap()
}

fn changed_stats(diff: &Diff) -> Vec<&str> {
    diff.cells[0].effects.iter().filter(|e| !e.noise_level).map(|e| e.stat.as_str()).collect()
}

#[test]
fn pairing_shows_a_shift_far_smaller_than_the_spread() {
    let shifted = |seed| Some((luck(seed, "x") + 0.01 * luck(seed, "shift")).into());
    let found = against_usual(&build(0..40, shifted));
    let [low, high] = found.cells[0].effects[0].ci;
    assert!(found.outcome == Change::Changed && low < 0.005 && 0.005 < high && high < 0.01);
    assert_eq!(
        against_usual(&Build { seeded: false, ..build(0..40, shifted) }).outcome,
        Change::WithinNoise
    );
}

#[test]
fn equal_runs_are_not_identical_beside_anything_unmatched() {
    let same = || build(0..40, usual);
    let (mut knob, mut cell) = (same(), same());
    knob.cells[0].knobs.insert("speed".into(), 2.0.into());
    cell.cells.push(BuildCell { name: "new".into(), ..cell.cells[0].clone() });
    let crash = build(0..40, |seed| usual(seed).filter(|_| seed != 3));
    assert_eq!(against_usual(&same()).outcome, Change::Identical);
    assert_eq!(diff(&crash, &crash).unwrap().outcome, Change::WithinNoise);
    for after in [knob, cell, crash, build(0..39, usual), build(0..41, usual)] {
        assert_eq!(against_usual(&after).outcome, Change::WithinNoise);
    }
}

#[test]
fn crashes_gaps_and_labels_are_effects() {
    assert_eq!(changed_stats(&against_usual(&build(0..40, |_| None))), ["failed runs"]);
    let gaps = |seed| if seed < 20 { usual(seed) } else { Some(f64::NAN.into()) };
    assert_eq!(changed_stats(&against_usual(&build(0..40, gaps))), ["missing(x)"]);
    let ends =
        |wins| build(0..40, move |seed| Some(if seed < wins { "won" } else { "died" }.into()));
    assert_eq!(changed_stats(&diff(&ends(20), &ends(5)).unwrap()), ["rate(x == \"died\")"]);
}

#[test]
fn a_wider_spread_about_the_same_mean_is_a_change_and_a_shift_leaves_the_spread_alone() {
    let wider = against_usual(&build(0..40, |seed| Some((3.0 * luck(seed, "x") - 1.0).into())));
    assert_eq!(changed_stats(&wider), ["spread(x)"]);
    let shifted = against_usual(&build(0..40, |seed| Some((luck(seed, "x") + 0.1).into())));
    assert_eq!((changed_stats(&shifted), shifted.cells[0].effects.len()), (vec!["mean(x)"], 1));
}

#[test]
fn a_metric_that_is_gone_is_a_change_and_a_new_one_is_not() {
    let (one, mut both) = (build(0..40, usual), build(0..0, usual));
    let mut table = RunTable::default();
    (0..40).for_each(|seed| table.push(seed, [("x", luck(seed, "x").into()), ("y", 7.0.into())]));
    both.cells[0].table = table.into();
    assert_eq!(changed_stats(&diff(&both, &one).unwrap()), ["missing(y)"]);
    assert_eq!(diff(&one, &both).unwrap().outcome, Change::WithinNoise);
}

#[test]
fn other_seeds_are_compared_unpaired() {
    let found = against_usual(&build(100..140, |seed| Some((luck(seed, "x") + 0.5).into())));
    assert_eq!(
        (found.outcome, found.cells[0].paired, found.cells[0].compared),
        (Change::Changed, false, 0)
    );
}

#[test]
fn reshuffled_luck_in_twenty_cells_is_seldom_called_a_change() {
    let reshuffled = |trial: u32, side: &str| {
        let cell = |cell: u32| {
            let stream = format!("{trial} {side} {cell}");
            let only = build(0..20, |seed| Some(luck(seed, &stream).into())).cells.remove(0);
            BuildCell { name: cell.to_string(), ..only }
        };
        Build { cells: (0..20).map(cell).collect(), ..build(0..0, usual) }
    };
    let outcome = |trial| diff(&reshuffled(trial, "a"), &reshuffled(trial, "b")).unwrap().outcome;
    // Uncorrected, about 128 of 200 would be. At 5%, over 20 has a chance of about 0.001.
    assert!((0..200).filter(|&trial| outcome(trial) == Change::Changed).count() <= 20);
}
