//! A coin toss. Its truth is known and it costs nothing, so it serves tutorials, error-rate tests
//! and overhead benchmarks.

use sweepgate_core::{Description, Error, Knob, Knobs, Metric, Model, Run};

pub struct Coin;

impl Model for Coin {
    type Setup = f64;

    fn describe(&self) -> Description {
        Description::new("coin")
            .help("A coin toss whose truth is known")
            .knob(Knob::number("p", 0.5).bounds(0.0, 1.0).help("Chance of a win"))
            .metric(Metric::boolean("win").help("True with chance p"))
            .metric(Metric::number("value").help("Uniform from 0 to 1, whatever p is"))
    }

    fn prepare(&self, knobs: &Knobs) -> Result<f64, Error> {
        knobs.number("p")
    }

    fn play(&self, p: &f64, run: &mut Run) -> Result<(), Error> {
        let mut rng = run.rng("coin");
        run.record("win", rng.chance(*p));
        run.record("value", rng.uniform());
        Ok(())
    }
}
