//! Whole sweeps of many cells whose truth sits exactly on the threshold.

use sweepgate_core::Rng;
use sweepgate_gates::Outcome;
use sweepgate_measure::{Evaluator, LEVEL, StatColumn};

use crate::{TWO_BLOCKS, arms, plan, sweep, table};

const CELLS: usize = 4_000;

/// Uniform from 0 to 1, and independent between cells.
fn uniform(cell: usize, seed: u64) -> Option<f64> {
    Some(Rng::new(cell as u64 * 1_000 + seed, "x").uniform())
}

fn share_passing(check: &str, rest: &str) -> f64 {
    let judged =
        sweep(&plan(&format!("{TWO_BLOCKS}{}gates: [{check}]\n{rest}", arms(CELLS))), &uniform);
    (0..CELLS).filter(|&cell| judged.verdict(cell).passes()).count() as f64 / CELLS as f64
}

#[test]
fn rate_and_quantile_gates_on_the_threshold_pass_at_most_one_time_in_forty() {
    for check in ["rate(x > 0.5) > 50%", "rate(x > 0.8) <= 20%", "median(x) >= 0.5", "p90(x) < 0.9"]
    {
        let share = share_passing(check, "");
        assert!(share > 0.0 && share <= 0.025, "{check} passed {share}");
    }
}

#[test]
fn stopping_early_keeps_that_error_rate() {
    for check in ["rate(x > 0.5) > 50%", "p25(x) < 0.25"] {
        let share = share_passing(check, "stop_early: true");
        assert!(share > 0.0 && share <= 0.025, "{check} passed {share}");
    }
}

#[test]
fn a_real_pass_is_found_with_or_without_stopping_early() {
    for rest in ["", "stop_early: true"] {
        assert!(share_passing("rate(x > 0.3) > 50%", rest) > 0.92);
    }
}

#[test]
fn the_luckiest_of_twenty_candidates_is_not_accepted() {
    let plan = plan(&format!("{TWO_BLOCKS}{}gates: [rate(x > 0.5) > 50%]\naccept: any", arms(20)));
    let sweeps: Vec<_> = (0..400)
        .map(|trial| sweep(&plan, &|cell, seed| uniform(20 * trial + cell, seed)))
        .collect();
    let with_a_pass =
        sweeps.iter().filter(|judged| (0..20).any(|cell| judged.verdict(cell).passes())).count();
    let accepted = sweeps.iter().filter(|judged| judged.outcome == Outcome::Accepted).count();
    assert!(
        with_a_pass > 80 && accepted <= 10,
        "{with_a_pass} sweeps had a pass, {accepted} were accepted"
    );
}

#[test]
fn intervals_cover_the_truth() {
    let plan = plan(&format!("{TWO_BLOCKS}show: [median(x), p90(x), rate(x < 0.3)]"));
    let rows = Vec::from_iter(0..40);
    for (stat, truth) in plan.show.iter().zip([0.5, 0.9, 0.3]) {
        let covers = |&cell: &usize| {
            let table = table(&uniform, cell, 0..40);
            let measured = StatColumn::new(&Evaluator::new(&plan, &plan.cells[0], &table), stat);
            measured
                .estimate(&rows, LEVEL)
                .ci
                .is_some_and(|[low, high]| (low..=high).contains(&truth))
        };
        let coverage = (0..CELLS).filter(covers).count() as f64 / CELLS as f64;
        assert!((0.95..0.995).contains(&coverage), "{stat} covered {coverage}");
    }
}
