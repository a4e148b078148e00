use std::process::ExitCode;

use sweepgate::{App, Description, Error, Knob, Knobs, Metric, Model, Run};

/// A knight fights a troll until one of them falls.
struct Duel;

impl Model for Duel {
    /// The troll's health. Any type will do: it is made once for each setting of the knobs.
    type Setup = f64;

    fn describe(&self) -> Description {
        Description::new("duel")
            .knob(Knob::number("troll_hp", 100.0).bounds(1.0, 1000.0))
            .metric(Metric::boolean("won"))
            .metric(Metric::number("rounds"))
    }

    fn prepare(&self, knobs: &Knobs) -> Result<f64, Error> {
        knobs.number("troll_hp")
    }

    fn play(&self, troll_hp: &f64, run: &mut Run) -> Result<(), Error> {
        // A stream for each source of chance keeps settings comparable on one seed.
        let (mut sword, mut club) = (run.rng("sword"), run.rng("club"));
        let (mut knight, mut troll, mut rounds) = (100.0, *troll_hp, 0);
        while knight > 0.0 && troll > 0.0 {
            troll -= sword.between(4.0, 16.0);
            knight -= if troll > 0.0 && club.chance(0.4) { 25.0 } else { 0.0 };
            rounds += 1;
            run.trace(format_args!("round {rounds}: knight {knight:.0}, troll {troll:.0}"));
        }
        run.record("won", knight > 0.0);
        run.record("rounds", rounds);
        Ok(())
    }
}

fn main() -> ExitCode {
    App::new().model(Duel).main()
}
