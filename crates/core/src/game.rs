//! A model with its types erased, so that one binary can hold several.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::{Error, Failure, FileReader, GameInfo, KnobValues, Knobs, Model, Run, RunTable, Value};

type Play = dyn Fn(&mut Run) -> Result<(), Error> + Send + Sync;
type Prepare = dyn Fn(&Knobs) -> Result<Box<Play>, Error> + Send + Sync;

/// Any [`Model`].
#[derive(Clone)]
pub struct Game {
    info: Arc<GameInfo>,
    prepare: Arc<Prepare>,
}

impl Game {
    pub fn new(model: impl Model) -> Self {
        let info = Arc::new(model.describe().0);
        let model = Arc::new(model);
        let prepare = move |knobs: &Knobs| {
            let (setup, model) = (model.prepare(knobs)?, Arc::clone(&model));
            Ok(Box::new(move |run: &mut Run| model.play(&setup, run)) as Box<Play>)
        };
        Self { info, prepare: Arc::new(prepare) }
    }

    pub fn info(&self) -> &GameInfo {
        &self.info
    }

    /// Readies one cell. Knobs that `set` leaves out take their defaults.
    pub fn prepare(&self, set: &KnobValues, files: FileReader) -> Result<Prepared, Error> {
        let knobs = &self.info.knobs;
        let mut values: KnobValues = knobs
            .iter()
            .filter_map(|knob| Some((knob.name.clone(), knob.default.clone()?)))
            .collect();
        for (name, value) in set {
            let knob = knobs.iter().find(|knob| knob.name == *name);
            let knob = knob.ok_or_else(|| Error::new(format!("unknown knob `{name}`")))?;
            knob.check(value).map_err(Error::new)?;
            values.insert(name.clone(), value.clone());
        }
        let play = guarded(|| (self.prepare)(&Knobs { values, files }))?;
        Ok(Prepared { info: Arc::clone(&self.info), play })
    }

    /// Plays one setting of a game that reads no files, on this thread.
    pub fn play(
        &self,
        set: &[(&str, Value)],
        seeds: impl IntoIterator<Item = u64>,
    ) -> Result<RunTable, Error> {
        let set = set.iter().map(|(name, value)| ((*name).to_owned(), value.clone())).collect();
        let no_files: FileReader = Arc::new(|_| Err(std::io::ErrorKind::NotFound.into()));
        Ok(self.prepare(&set, no_files)?.play(seeds))
    }
}

/// A game with its knobs set.
pub struct Prepared {
    info: Arc<GameInfo>,
    play: Box<Play>,
}

impl Prepared {
    /// Plays `seeds`, which must ascend, on this thread. An error or a panic fails one run.
    pub fn play(&self, seeds: impl IntoIterator<Item = u64>) -> RunTable {
        self.play_with(&mut Run::new(Arc::clone(&self.info)), seeds)
    }

    /// Plays one seed, and also returns the lines that the model traced.
    pub fn trace(&self, seed: u64) -> (RunTable, Vec<String>) {
        let mut run = Run::new(Arc::clone(&self.info));
        run.trace = Some(Vec::new());
        (self.play_with(&mut run, [seed]), run.trace.unwrap_or_default())
    }

    /// Plays `seeds` on this thread, and hands over each run as it ends: a value for each of the
    /// game's metrics, or why there are none.
    pub fn play_each(
        &self,
        seeds: impl IntoIterator<Item = u64>,
        finished: impl FnMut(u64, Result<&mut [Option<Value>], Failure>),
    ) {
        self.play_each_with(&mut Run::new(Arc::clone(&self.info)), seeds, finished);
    }

    /// A table with the game's columns and no runs.
    pub fn empty_table(&self) -> RunTable {
        RunTable::with_metrics(&self.info.metrics)
    }

    fn play_with(&self, run: &mut Run, seeds: impl IntoIterator<Item = u64>) -> RunTable {
        let mut table = self.empty_table();
        self.play_each_with(run, seeds, |seed, result| match result {
            Ok(values) => table.push_row(seed, values),
            Err(failure) => table.push_failure(seed, failure),
        });
        table
    }

    fn play_each_with(
        &self,
        run: &mut Run,
        seeds: impl IntoIterator<Item = u64>,
        mut finished: impl FnMut(u64, Result<&mut [Option<Value>], Failure>),
    ) {
        for seed in seeds {
            run.start(seed);
            let error = guarded(|| (self.play)(run)).err().map(|error| error.to_string());
            match error.or(run.mistake.take()) {
                Some(cause) => finished(seed, Err(Failure::new(cause))),
                None => finished(seed, Ok(&mut run.values)),
            }
        }
    }
}

thread_local! {
    static PLAYING: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is inside a model, where a panic is caught and reported as a failed run.
/// A panic hook can then stay quiet.
pub fn is_playing() -> bool {
    PLAYING.get()
}

fn guarded<T>(call: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    let outer = PLAYING.replace(true);
    let result = catch_unwind(AssertUnwindSafe(call));
    PLAYING.set(outer);
    result.unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Err(Error::new(format!("the model panicked: {text}")))
    })
}
