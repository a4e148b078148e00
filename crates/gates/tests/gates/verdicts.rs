use sweepgate_gates::Verdict::{Fail, Inconclusive, Pass, PassWithMargin};
use sweepgate_gates::{Outcome, Verdict, too_few_seeds};
use sweepgate_spec::Options;

use crate::{TWO_BLOCKS, arms, plan, plan_with, sweep, wins};

const RATE: &str = "gates: [rate(x > 0) > 50%]\n";

fn verdict(check: &str, game: impl Fn(usize, u64) -> Option<f64>) -> Verdict {
    let spec = format!("{TWO_BLOCKS}arms: {{a: , b: }}\ngates: [{{check: '{check}', arms: a}}]");
    sweep(&plan(&spec), &game).verdict(0)
}

#[test]
fn the_published_counts_give_fail_a_lucky_pass_and_margin() {
    let counts = [[26, 19], [29, 23], [33, 33]];
    let judged = sweep(&plan(&format!("{TWO_BLOCKS}{}{RATE}", arms(18))), &|cell, seed| {
        wins(*counts.get(cell).unwrap_or(&[4, 4]), seed)
    });

    let [n16, n19, n20] = [0, 1, 2].map(|cell| &judged.cells[cell].gates[0]);
    assert_eq!((n16.verdict, n16.within_noise), (Fail, true));
    assert_eq!((n19.verdict, n19.clears_among_all), (Pass, false));
    assert_eq!((n20.verdict, n20.clears_among_all), (PassWithMargin, true));
    assert!(!judged.cells[3].gates[0].within_noise);
}

#[test]
fn clearing_half_takes_27_of_40_or_50_of_80() {
    let of = |counts| verdict("rate(x > 0) > 50%", |_, seed| wins(counts, seed));
    assert_eq!(
        [[27, 27], [27, 26], [25, 25], [25, 24], [40, 20]].map(of),
        [PassWithMargin, Pass, Pass, Inconclusive, Inconclusive]
    );
}

#[test]
fn a_band_fails_only_when_its_interval_is_wholly_outside() {
    let around = |centre: f64| {
        verdict("median(x) within 5 of 50", |_, seed| {
            Some(centre + (seed % 40) as f64 / 2.0 - 9.75)
        })
    };
    assert_eq!(
        [50.0, 52.5, 54.5, 56.0, 58.0].map(around),
        [PassWithMargin, Pass, Inconclusive, Inconclusive, Fail]
    );
}

#[test]
fn a_gate_on_another_arm_uses_the_pairing() {
    let game = |cell: usize, seed: u64| {
        Some((seed * 37 % 101) as f64 + if cell == 0 { 2.0 + (seed % 3) as f64 } else { 0.0 })
    };
    assert_eq!(verdict("mean(x) > b + 2.5", game), PassWithMargin);
    assert_eq!(verdict("mean(x) > b + 3.5", game), Fail);
    assert_eq!(verdict("mean(x) within 10% of b", game), PassWithMargin);
    assert_eq!(verdict("mean(x) >= 2 * b", game), Fail);
}

#[test]
fn extremes_and_identity_are_judged_on_the_runs_seen() {
    assert_eq!(verdict("max(x) <= 79", |_, seed| Some(seed as f64)), Pass);
    assert_eq!(verdict("max(x) < 79", |_, seed| Some(seed as f64)), Fail);
    assert_eq!(verdict("identical to b", |_, seed| Some(seed as f64 / 2.0)), PassWithMargin);
    assert_eq!(
        verdict("identical to b", |cell, seed| Some(f64::from(cell == 1 && seed == 70))),
        Fail
    );
    assert_eq!(
        verdict("identical to b", |cell, seed| (cell == 0 || seed != 70).then_some(1.0)),
        Inconclusive
    );
}

#[test]
fn a_failed_run_in_a_cell_or_its_target_keeps_it_from_passing() {
    let spec = format!("{TWO_BLOCKS}arms: {{a: , b: }}\ngates: [mean(x) > b]");
    for broken in [0, 1] {
        let judged = sweep(&plan(&spec), &|cell, seed| {
            (cell != broken || seed != 3).then_some((seed % 7 * (9 - 8 * cell as u64)) as f64)
        });
        assert_eq!((judged.verdict(0), judged.outcome), (Inconclusive, Outcome::Incomplete));
    }
}

#[test]
fn allowed_failures_count_as_the_worst_case() {
    let judge = |check: &str, counts, failed: u64| {
        let plan = plan(&format!("{TWO_BLOCKS}max_failed: 2.5%\ngates: [{check}]"));
        let judged = sweep(&plan, &|_, seed| {
            wins(counts, seed).filter(|_| !(40 - failed..40).contains(&seed))
        });
        (judged.verdict(0), judged.outcome)
    };
    assert_eq!(judge("rate(x > 0) > 50%", [40, 40], 2), (Pass, Outcome::Accepted));
    assert_eq!(judge("median(x) >= 1", [40, 40], 2), (Pass, Outcome::Accepted));
    assert_eq!(judge("rate(x > 0) > 50%", [40, 40], 3), (Inconclusive, Outcome::Incomplete));
    assert_eq!(judge("mean(x) > 0.5", [40, 40], 1), (Inconclusive, Outcome::Inconclusive));
    // The run that fails was a win, and 49 of 80 do not clear.
    assert_eq!(judge("rate(x > 0) > 50%", [25, 25], 1), (Inconclusive, Outcome::Inconclusive));
    assert_eq!(judge("rate(x > 0) < 10%", [0, 0], 0), (Pass, Outcome::Accepted));
    assert_eq!(judge("rate(x > 0) < 10%", [0, 0], 2), (Pass, Outcome::Accepted));
}

#[test]
fn the_outcome_follows_the_deciding_cells() {
    let counts = [[33, 33], [29, 23], [22, 22], [4, 4]];
    let outcome = |rest: &str, only: &[&str]| {
        let options =
            Options { arms: only.iter().map(ToString::to_string).collect(), ..Options::default() };
        let plan = plan_with(&format!("{TWO_BLOCKS}{}{RATE}{rest}", arms(18)), &options);
        sweep(&plan, &|cell, seed| wins(counts[cell.min(3)], seed)).outcome
    };
    assert_eq!(outcome("", &[]), Outcome::Rejected);
    assert_eq!(outcome("accept: [a0, a1]", &[]), Outcome::Accepted);
    assert_eq!(outcome("accept: [a0, a1]\nrequire: margin", &[]), Outcome::Inconclusive);
    assert_eq!(outcome("accept: [a0, a2]", &[]), Outcome::Inconclusive);
    assert_eq!(outcome("accept: any", &[]), Outcome::Accepted);
    assert_eq!(outcome("accept: {any: [a1, a3]}", &[]), Outcome::Accepted);
    assert_eq!(
        outcome("accept: {any: [a1, a3, a4, a5, a6, a7, a8, a9]}", &[]),
        Outcome::Inconclusive
    );
    assert_eq!(outcome("accept: {all: [a0], any: [a3, a4]}", &[]), Outcome::Rejected);
    assert_eq!(outcome("accept: [a0, a1]", &["a0"]), Outcome::Inconclusive);
    assert_eq!(outcome("accept: any", &["a0"]), Outcome::Inconclusive);
    assert_eq!(outcome("accept: any", &["a3"]), Outcome::Inconclusive);
}

#[test]
fn a_gate_that_cannot_pass_on_so_few_seeds_is_named() {
    let warnings = |check: &str, seeds: u32| {
        too_few_seeds(&plan(&format!(
            "seeds: {{A: {{from: 0, count: {seeds}}}}}\narms: {{a: , b: }}\ngates: [{check}]"
        )))
        .concat()
    };
    assert!(
        warnings("rate(x > 0) between 45% and 55%", 269)
            .contains("cannot pass on 269 seeds: it needs at least 29")
    );
    assert_eq!(warnings("rate(x > 0) between 45% and 55%", 300), "");
    assert!(warnings("mean(x > 0) between 45% and 55%", 269).contains("cannot pass"));
    assert!(warnings("rate(x > 0) > b", 5).contains("at least 6"));
    assert!(warnings("rate(x > 0) within 2% of b", 80).contains("at least 150"));
    assert_eq!(warnings("rate(x > 0) within 2% of b", 149), "");
    assert!(warnings("median(x) > 1", 5).contains("at least 6"));
    assert_eq!(warnings("median(x) > 1", 6), "");
    assert!(warnings("rate(x > 0) >= 100%", 500).contains("no sample can prove it"));
}

#[test]
fn a_mean_of_zeros_and_ones_takes_the_rate_interval() {
    let always = |_, _| Some(1.0);
    assert_eq!(verdict("mean(x) > 0.99", always), Inconclusive);
    assert_eq!(verdict("mean(x) > 0.9", always), Pass);
}

#[test]
fn an_exact_tie_with_another_arm_is_not_decided_by_rounding() {
    let game = |cell: usize, seed: u64| Some(if seed == 0 { 9.0 } else { [0.3, 0.1][cell] });
    assert_eq!(verdict("median(x) >= b + 0.2", game), PassWithMargin);
    assert_eq!(verdict("median(x) < b + 0.2", game), Fail);
}

#[test]
fn leaving_out_a_cell_that_only_fail_on_could_fail_is_not_accepted() {
    let outcome = |rest: &str| {
        let spec =
            format!("{TWO_BLOCKS}{}gates: [{{check: min(x) > 0, arms: a0}}]\n{rest}", arms(2));
        let options = Options { arms: vec!["a0".into()], ..Options::default() };
        sweep(&plan_with(&spec, &options), &|_, _| Some(1.0)).outcome
    };
    assert_eq!(["", "fail_on: constant"].map(outcome), [Outcome::Accepted, Outcome::Inconclusive]);
}
