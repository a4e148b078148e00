//! The economy of `survival`. One run of this model is a whole career: `survival` runs from an
//! empty save, with shopping between them, until the shop is complete.

mod shop;

use sweepgate_core::{Description, Error, Knob, Knobs, Metric, Model, Run};

use crate::survival::{self, RunResult, Settings};
use shop::{RANKS, Save};

pub struct Career;

pub struct CareerSetup {
    settings: Settings,
    max_runs: usize,
}

impl Model for Career {
    type Setup = CareerSetup;

    fn describe(&self) -> Description {
        let game = Description::new("career")
            .help("Survival runs from an empty save until every permanent upgrade is bought");
        let until_complete = |name| Metric::number(name).censored_when("not finished");
        survival::declare_knobs(game, 1200.0)
            .knob(
                Knob::integer("max_runs", 60)
                    .bounds(1.0, 1000.0)
                    .help("A career is stopped after this many survival runs"),
            )
            .metric(Metric::number("gold").help("Gold earned in the career"))
            .metric(until_complete("minutes").unit("min").help("Play time to complete the shop"))
            .metric(until_complete("hours").unit("h").help("The same time, in hours"))
            .metric(until_complete("runs").help("Survival runs to complete the shop"))
            .metric(
                Metric::number("runs_to_half_shop")
                    .censored_when("not half_shop")
                    .help("Survival runs to buy half of the shop, by price"),
            )
            .metric(
                Metric::number("median_run_s")
                    .unit("s")
                    .cap_knob("cap_s")
                    .help("The median length of the career's survival runs"),
            )
            .metric(Metric::boolean("half_shop").help("Half of the shop was bought"))
            .metric(Metric::boolean("finished").help("The whole shop was bought"))
    }

    fn prepare(&self, knobs: &Knobs) -> Result<CareerSetup, Error> {
        let max_runs = knobs.integer("max_runs")? as usize;
        Ok(CareerSetup { settings: Settings::read(knobs)?, max_runs })
    }

    fn play(&self, setup: &CareerSetup, run: &mut Run) -> Result<(), Error> {
        // Drawn, not counted up from the career's seed, so that neighbouring careers share no run.
        let mut seeds = run.rng("run seeds");
        let mut save = Save::default();
        let mut lengths_s = Vec::new();
        let mut earned = 0.0;
        let mut runs_to_half_shop = 0;
        while !save.is_complete() && lengths_s.len() < setup.max_runs {
            let RunResult { seconds, gold, level, .. } =
                survival::play(&setup.settings, &save.perks(), seeds.next_u64(), &mut |_| {});
            runs_to_half_shop += u32::from(!save.owns_half());
            save.shop(gold);
            earned += gold;
            lengths_s.push(seconds);
            run.trace(format_args!(
                "run {:2}: {seconds:6.1} s, level {level:2}, {gold:4} gold; {} of {RANKS} ranks",
                lengths_s.len(),
                save.ranks
            ));
        }
        let total_s: f64 = lengths_s.iter().sum();
        run.record("gold", earned);
        run.record("minutes", total_s / 60.0);
        run.record("hours", total_s / 3600.0);
        run.record("runs", lengths_s.len());
        run.record("runs_to_half_shop", runs_to_half_shop);
        run.record("median_run_s", median(&mut lengths_s));
        run.record("half_shop", save.owns_half());
        run.record("finished", save.is_complete());
        Ok(())
    }
}

/// `values` is not empty, since `max_runs` is at least 1.
fn median(values: &mut [f64]) -> f64 {
    values.sort_by(f64::total_cmp);
    f64::midpoint(values[(values.len() - 1) / 2], values[values.len() / 2])
}
