//! Seeds, budgets, refusals and false passes.

use sweepgate_core::KnobValues;
use sweepgate_search::tune::confirm;
use sweepgate_spec::{BlockSeeds, Seeds};

use super::*;

fn flat(_: &[f64], luck: &mut Luck) -> Played {
    score(luck.normal())
}

/// Each search gets blocks of its own, as different experiments would have.
fn move_blocks(plan: &mut Plan, search: u64) {
    for (index, block) in (0..).zip(&mut plan.blocks) {
        block.seeds = BlockSeeds::Declared(Seeds::consecutive(1000 * search + 100 * index, 10));
    }
}

fn confirmed(case: &Case, a: f64, place: usize) -> Option<sweepgate_search::tune::Finalist> {
    let mut table = Table { game: case.game.clone(), trials: Vec::new() };
    confirm(
        &case.plan,
        KnobValues::from([("a".to_owned(), a.into())]),
        place,
        &mut table,
        |_, _, _| Vec::new(),
    )
    .unwrap()
}

/// The worst case for any search: it names every finalist that it may, and each is on the threshold.
#[test]
fn finalists_on_the_threshold_together_pass_no_more_often_than_one_cell_may() {
    const SEARCHES: u64 = 2000;
    let apart = |x: &[f64], luck: &mut Luck| {
        (0..x[0] as usize).for_each(|_| _ = luck.normal());
        flat(x, luck)
    };
    for (check, allowed) in [("mean(score) > 0", 0.025), ("mean(score) between 0 and 9", 0.05)] {
        let mut case = Case::new(apart, &gated(check, "a"));
        let passes = (0..SEARCHES).filter(|&search| {
            move_blocks(&mut case.plan, search);
            let mut finalists = (0..).map_while(|place| confirmed(&case, place as f64, place));
            finalists.any(|finalist| finalist.outcome == Outcome::Accepted)
        });

        let error = (allowed / SEARCHES as f64).sqrt();
        // On 20 seeds a mean's interval is cautious, so the floor shows only that a pass is possible.
        assert_within(
            passes.count() as f64 / SEARCHES as f64,
            allowed / 10.0,
            allowed + 2.0 * error,
        );
    }
}

#[test]
fn a_whole_range_on_the_threshold_seldom_passes() {
    let spec = format!("gates: [{{check: mean(score) > 0}}]\n{}", searching("a", "budget: 70"));
    let mut case = Case::new(flat, &spec);
    let (mut passes, mut finalists) = (0, 0);
    for search in 0..100 {
        move_blocks(&mut case.plan, search);
        let tuning = case.search(search).unwrap().0;
        passes += usize::from(tuning.outcome == Outcome::Accepted);
        finalists += tuning.finalists.len();
    }

    assert!(finalists >= 30, "{finalists}");
    assert!(passes <= 5, "{passes}");
}

#[test]
fn what_a_failed_confirmation_saw_does_not_steer_the_search() {
    // The declared seeds go wrong from the first in one case, and only at the last look in the other.
    struct Skewed(Table, u64);
    impl sweepgate_search::Runner for Skewed {
        fn play(&mut self, trials: &[Trial]) -> Result<Vec<sweepgate_core::RunTable>, Error> {
            let mut trials = trials.to_vec();
            for trial in trials.iter_mut().filter(|trial| (self.1..60).contains(&trial.seeds.from))
            {
                trial.setting.insert("a".to_owned(), (-50.0).into());
            }
            self.0.play(&trials)
        }
    }
    let case = Case::new(rising, &gated("mean(score) >= 5", "a").replace("800", "330"));
    let [early, late] = [0, 45].map(|from| {
        let table = Table { game: case.game.clone(), trials: Vec::new() };
        tune(&case.plan, 0, &mut Skewed(table, from), |_, _, _| Vec::new()).unwrap()
    });

    let settings = |t: &Tuning| t.finalists.iter().map(|f| f.knobs.clone()).collect::<Vec<_>>();
    assert!(early.finalists.len() > 1 && early.confirmation_runs < late.confirmation_runs);
    assert_eq!((settings(&early), early.search_runs), (settings(&late), late.search_runs));
}

#[test]
fn a_hopeless_finalist_is_abandoned_at_the_first_look() {
    let finalist = confirmed(&Case::new(rising, &gated("mean(score) >= 5", "a")), 0.3, 0).unwrap();

    assert_eq!(
        (finalist.abandoned, finalist.runs, finalist.outcome),
        (true, 15, Outcome::Rejected)
    );
}

#[test]
fn a_gate_out_of_reach_is_rejected_without_a_confirmation() {
    let spec = format!("gates: [{{check: mean(score) > 20}}]\n{}", searching("a", "budget: 150"));
    let tuning = Case::new(rising, &spec).tuning();

    assert_eq!((tuning.outcome, tuning.confirmation_runs), (Outcome::Rejected, 0));
}

#[test]
fn the_search_keeps_off_the_declared_blocks_wherever_they_lie() {
    let spec = format!(
        "seeds: {{A: {{from: 1000003, count: 30}}, B: {{from: 1000040, count: 30, step: 3}}}}\n{}",
        gated("mean(score) >= 5", "ab")
    );
    let case = Case::new(rising, &spec);
    let (tuning, trials) = case.search(0).unwrap();

    let seeds = trials.iter().flat_map(|trial| trial.seeds.iter());
    let declared = seeds.filter(|&seed| case.plan.blocks.iter().any(|block| block.contains(seed)));
    assert_eq!(declared.count() as u64, tuning.confirmation_runs);
}

#[test]
fn a_search_seed_repeats_its_search_and_shares_no_seed_with_another() {
    let case = Case::new(rising, &gated("mean(score) >= 5", "a"));
    let [first, again, other] = [1, 1, 2].map(|search_seed| case.search(search_seed).unwrap().1);

    assert_eq!(first, again);
    let mut searched = other.iter().filter(|trial| trial.seeds.from >= 60);
    assert!(searched.all(|a| first.iter().all(|b| a.seeds.overlap(b.seeds).is_none())));
}

#[test]
fn no_budget_is_overspent() {
    for budget in [60, 61, 63, 69, 77, 90, 121, 135] {
        let section = searching("ab", &format!("budget: {budget}"));
        let case = Case::new(rising, &format!("gates: [{{check: mean(score) >= 9.5}}]\n{section}"));

        assert!(case.tuning().runs <= budget);
    }
}

#[test]
fn searches_that_cannot_end_in_a_pass_are_refused() {
    let gate = "gates: [{check: mean(score) >= 5}]";
    let cases = [
        (gate.to_owned(), "no `tune` section"),
        (format!("{gate}\n{}", searching("a", "budget: 59")), "which takes 60 runs"),
        (gated("rate(won) between 45% and 55%", "a"), "cannot pass on 60 seeds"),
        (
            format!("linked: {{x: {{a: x}}}}\nset: {{x: 1}}\n{}", gated("mean(score) >= 5", "a")),
            "driven by the linked knob `x`",
        ),
    ];
    for (spec, expected) in cases {
        let error = Case::new(rising, &spec).search(0).unwrap_err();
        assert!(matches!(&error, Error::Usage(why) if why.contains(expected)), "{error}");
    }
}

#[test]
fn a_game_that_always_crashes_ends_the_search_at_once() {
    let broken = |_: &[f64], _: &mut Luck| Played { crashed: true, ..Played::default() };

    let error = Case::new(broken, &gated("rate(won) > 50%", "a")).search(0).unwrap_err();

    assert!(matches!(&error, Error::FailedRuns(why) if why.ends_with("the toy broke")), "{error}");
}
