//! Games that are one formula, played in this process. The benchmark's referee uses them too.

use std::path::Path;
use std::sync::Arc;

use sweepgate_core::{
    Description, Error, Game, GameInfo, Knob, Knobs, Metric, Model, Run, RunTable,
};
use sweepgate_search::{Runner, Trial};
use sweepgate_spec::{Environment, Options, Plan, Source};

const KNOBS: [&str; 12] = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"];

/// Has the number knobs `a` to `l`, which default to 0.2, and then the whole number `n`.
pub struct Toy {
    pub name: &'static str,
    pub formula: fn(&[f64], &mut Luck) -> Played,
}

/// One run's metrics. `reached` is declared to be driven by `score`; `won` has nothing behind it.
#[derive(Default)]
pub struct Played {
    pub score: f64,
    pub price: f64,
    pub won: bool,
    pub reached: bool,
    pub crashed: bool,
}

pub struct Luck {
    of_seed: sweepgate_core::Rng,
    of_run: sweepgate_core::Rng,
}

impl Luck {
    /// Standard normal. Half of its variance comes from the seed, and the rest is new with any change
    /// to any knob, so an inert knob cannot be told by runs that are exactly alike.
    pub fn normal(&mut self) -> f64 {
        (self.of_seed.normal(0.0, 1.0) + self.of_run.normal(0.0, 1.0)) / std::f64::consts::SQRT_2
    }

    /// Standard normal, and the same for every setting.
    pub fn of_seed(&mut self) -> f64 {
        self.of_seed.normal(0.0, 1.0)
    }
}

impl Model for Toy {
    type Setup = (Vec<f64>, String);

    fn describe(&self) -> Description {
        let knobs = KNOBS.map(|name| Knob::number(name, 0.2).bounds(-1e6, 1e6));
        (knobs.into_iter().fold(Description::new(self.name), Description::knob))
            .knob(Knob::integer("n", 3))
            .metric(Metric::number("score"))
            .metric(Metric::number("price"))
            .metric(Metric::boolean("won"))
            .metric(Metric::boolean("reached").driven_by("score"))
    }

    fn prepare(&self, knobs: &Knobs) -> Result<Self::Setup, Error> {
        let mut values =
            KNOBS.iter().map(|name| knobs.number(name)).collect::<Result<Vec<_>, _>>()?;
        values.push(knobs.integer("n")? as f64);
        let stream = format!("{values:?}");
        Ok((values, stream))
    }

    fn play(&self, (values, stream): &Self::Setup, run: &mut Run) -> Result<(), Error> {
        let mut luck = Luck { of_seed: run.rng("seed"), of_run: run.rng(stream) };
        let played = (self.formula)(values, &mut luck);
        if played.crashed {
            return Err(Error::new("the toy broke"));
        }
        run.record("score", played.score);
        run.record("price", played.price);
        run.record("won", played.won);
        run.record("reached", played.reached);
        Ok(())
    }
}

/// Has the number knobs `x0` and up, which default to 1, and the whole numbers `p1` and `p2`: two
/// heroes, or a level. A run is only won or lost.
pub struct Crowd {
    pub name: &'static str,
    pub knobs: usize,
    pub formula: fn(&[f64], [usize; 2], &mut sweepgate_core::Rng) -> bool,
}

impl Model for Crowd {
    type Setup = (Vec<f64>, [usize; 2], String);

    fn describe(&self) -> Description {
        let knobs = (0..self.knobs).map(|index| Knob::number(&format!("x{index}"), 1.0));
        (knobs.fold(Description::new(self.name), Description::knob))
            .knob(Knob::integer("p1", 0))
            .knob(Knob::integer("p2", 0))
            .metric(Metric::boolean("won"))
    }

    fn prepare(&self, knobs: &Knobs) -> Result<Self::Setup, Error> {
        let values = (0..self.knobs).map(|index| knobs.number(&format!("x{index}")));
        let sides = [knobs.integer("p1")? as usize, knobs.integer("p2")? as usize];
        Ok((values.collect::<Result<_, _>>()?, sides, format!("{sides:?}")))
    }

    fn play(&self, (values, sides, stream): &Self::Setup, run: &mut Run) -> Result<(), Error> {
        let won = (self.formula)(values, *sides, &mut run.rng(stream));
        run.record("won", won);
        Ok(())
    }
}

/// Plays a game on this thread, and remembers what it was asked for.
pub struct Table {
    pub game: Game,
    pub trials: Vec<Trial>,
}

impl Runner for Table {
    fn play(&mut self, trials: &[Trial]) -> Result<Vec<RunTable>, sweepgate_search::Error> {
        self.trials.extend_from_slice(trials);
        let play = |trial: &Trial| {
            let no_files = Arc::new(|_: &_| Err(std::io::ErrorKind::NotFound.into()));
            self.game.prepare(&trial.setting, no_files).unwrap().play(trial.seeds.iter())
        };
        Ok(trials.iter().map(play).collect())
    }
}

/// Panics with the spec's errors.
pub fn plan(spec: &str, games: &[Game]) -> Plan {
    let source = Source::decode(Path::new("toy.yaml"), spec.as_bytes()).unwrap();
    sweepgate_spec::plan(&source, &mut Games(games), &Options::default())
        .unwrap_or_else(|problems| panic!("{}", problems.render(false)))
}

struct Games<'a>(&'a [Game]);

impl Environment for Games<'_> {
    fn games(&self) -> Vec<&GameInfo> {
        self.0.iter().map(Game::info).collect()
    }
}
