use std::process::ExitCode;

use sweepgate::{App, Description, Error, Knob, Knobs, Metric, Model, Run};

/// Scores what its file says, and panics on seed 3.
struct Faulty;

impl Model for Faulty {
    type Setup = f64;

    fn describe(&self) -> Description {
        Description::new("faulty")
            .knob(Knob::text("file", "score.txt"))
            .metric(Metric::number("score"))
    }

    fn prepare(&self, knobs: &Knobs) -> Result<f64, Error> {
        Ok(knobs.read_file(knobs.text("file")?)?.trim().parse()?)
    }

    fn play(&self, score: &f64, run: &mut Run) -> Result<(), Error> {
        assert!(run.seed() != 3, "fell through the floor");
        run.record("score", score + run.rng("noise").uniform());
        Ok(())
    }
}

fn main() -> ExitCode {
    App::new().model(Faulty).main()
}
