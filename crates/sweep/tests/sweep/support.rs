//! A model that fails or stalls on request, and a folder to sweep it in.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use sweepgate_core::{Description, Game, GameInfo, Knob, Knobs, Metric, Model, Run, RunTable};
use sweepgate_spec::{Environment, Plan, Source};
use sweepgate_sweep::{Error, Event, Observer, Session, SessionOptions};
use tempfile::TempDir;

struct Dice;

struct Setup {
    bonus: f64,
    /// Seeds, or `all`.
    crash_on: String,
    stall_on: f64,
}

impl Model for Dice {
    type Setup = Setup;

    fn describe(&self) -> Description {
        Description::new("dice")
            .knob(Knob::number("bonus", 0.0))
            .knob(Knob::text("bonus_file", ""))
            .knob(Knob::text("crash_on", ""))
            .knob(Knob::number("stall_on", -1.0))
            .metric(Metric::number("roll").cap(f64::INFINITY))
            .metric(Metric::label("parity"))
    }

    fn prepare(&self, knobs: &Knobs) -> Result<Setup, sweepgate_core::Error> {
        let bonus = match knobs.text("bonus_file")? {
            "" => knobs.number("bonus")?,
            path => knobs.read_file(path)?.parse()?,
        };
        let crash_on = knobs.text("crash_on")?.to_owned();
        Ok(Setup { bonus, crash_on, stall_on: knobs.number("stall_on")? })
    }

    fn play(&self, setup: &Setup, run: &mut Run) -> Result<(), sweepgate_core::Error> {
        let seed = run.seed();
        if setup.crash_on.split(' ').any(|word| word == "all" || word == seed.to_string()) {
            return Err(sweepgate_core::Error::new("the die fell off the table"));
        }
        if seed as f64 == setup.stall_on {
            std::thread::sleep(std::time::Duration::MAX);
        }
        run.record("roll", run.rng("die").uniform() + setup.bonus);
        run.record("parity", if seed.is_multiple_of(2) { "even" } else { "odd" });
        Ok(())
    }
}

pub fn dice() -> Option<Game> {
    Some(Game::new(Dice))
}

struct OneGame(Game);

impl Environment for OneGame {
    fn games(&self) -> Vec<&GameInfo> {
        vec![self.0.info()]
    }
}

pub struct Folder {
    pub root: TempDir,
    pub options: SessionOptions,
}

pub struct Swept {
    pub runs: Vec<Arc<RunTable>>,
    pub played: u64,
    pub notices: Vec<String>,
}

impl Folder {
    pub fn new() -> Self {
        let options = SessionOptions {
            spec: PathBuf::new(),
            jobs: 2,
            fresh: false,
            cancel: Arc::new(AtomicBool::new(false)),
        };
        Self { root: TempDir::new().unwrap(), options }
    }

    pub fn with_jobs(jobs: usize) -> Self {
        let mut folder = Self::new();
        folder.options.jobs = jobs;
        folder
    }

    pub fn out(&self) -> PathBuf {
        self.root.path().join("out")
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.root.path().join(name), text).unwrap();
    }

    /// A spec that names no command is one of the dice model.
    pub fn plan(&self, spec: &str) -> Plan {
        let model = if spec.contains("command:") { "" } else { "model: dice\n" };
        let path = self.root.path().join("spec.yaml");
        let source = Source { path, text: format!("{model}{spec}").into() };
        let plan =
            sweepgate_spec::plan(&source, &mut OneGame(Game::new(Dice)), &Default::default());
        plan.unwrap_or_else(|mistakes| panic!("{mistakes:?}"))
    }

    pub fn session<'a>(&self, plan: &Plan, observer: Observer<'a>) -> Result<Session<'a>, Error> {
        Session::open(&self.out(), plan, dice(), self.options.clone(), observer)
    }

    pub fn sweep(&self, spec: &str) -> Swept {
        self.try_sweep(spec, |_| ()).unwrap()
    }

    pub fn try_sweep(&self, spec: &str, mut watch: impl FnMut(Event)) -> Result<Swept, Error> {
        let (plan, mut notices) = (self.plan(spec), Vec::new());
        let observer = |event: Event<'_>| {
            if let Event::Notice(notice) = event {
                notices.push(notice.to_owned());
            }
            watch(event);
        };
        let mut session = self.session(&plan, Box::new(observer))?;
        let runs = session.sweep(&plan, [], None)?;
        let played = session.played();
        session.close()?;
        Ok(Swept { runs, played, notices })
    }
}

/// Everything in some tables, in a form that can be compared.
pub fn content(runs: &[Arc<RunTable>]) -> String {
    format!("{runs:?}")
}
