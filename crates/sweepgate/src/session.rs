//! Opens a results folder for playing, as a sweep or on behalf of a search.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use indicatif::ProgressBar;
use sweepgate_core::RunTable;
use sweepgate_search::{Error as SearchError, Runner, Trial};
use sweepgate_spec::CellId;
use sweepgate_sweep::{Event, Session, SessionOptions};

use crate::cli::{OutArgs, PlayArgs};
use crate::context::Context;
use crate::exit::Problem;
use crate::folder::{self, Manifest, Product, ResultsFolder, Work};
use crate::progress::Progress;
use crate::project::Project;
use crate::terminal;

/// A locked results folder, with a progress bar.
pub(crate) struct Playing {
    pub session: Session<'static>,
    pub dir: PathBuf,
    bar: ProgressBar,
    started: Instant,
    jobs: usize,
    /// The runs of the cells that are not played.
    given: Vec<(CellId, Arc<RunTable>)>,
    /// Why a search's runs could not be played.
    stopped: Option<sweepgate_sweep::Error>,
}

impl Playing {
    pub fn open(
        context: &Context,
        project: &Project,
        out: &OutArgs,
        play: &PlayArgs,
        product: Product,
    ) -> Result<Self, Problem> {
        let (dir, jobs, started) = (project.out_dir(out), play.jobs(), Instant::now());
        project.check_may_replace(&dir)?;
        folder::open(project, out, product)?;
        Manifest::recall_executable(&dir);
        let mut progress = Progress::new(&project.plan, project.replay_command(out));
        let bar = progress.bar();
        let options = SessionOptions {
            spec: project.source.path.clone(),
            jobs,
            fresh: play.fresh,
            cancel: context.catch_interrupts(),
        };
        // A report stays until there is something to play, since it may still be current.
        let mut outdated = (product == Product::Report).then(|| dir.clone());
        let observer = Box::new(move |event: Event<'_>| {
            if let Some(dir) = outdated.take_if(|_| matches!(event, Event::Round { .. })) {
                let folder = ResultsFolder::open(&dir, None);
                let withdrawn = folder.and_then(|mut folder| folder.withdraw(product));
                withdrawn.unwrap_or_else(|problem| terminal::report(&problem));
            }
            progress.show(event);
        });
        let session = Session::open(&dir, &project.plan, project.game.clone(), options, observer)?;
        // Opened again, now that the lock is held.
        let mut folder = folder::open(project, out, product)?;
        if product != Product::Report {
            folder.withdraw(product)?;
        }
        folder.save()?;
        Ok(Self { session, dir, bar, started, jobs, given: project.given(), stopped: None })
    }

    /// Clears the progress bar, and says what was played.
    pub fn finish(&self) -> Work {
        self.bar.finish_and_clear();
        Work {
            played: self.session.played(),
            fingerprints: self.session.fingerprints(),
            jobs: self.jobs,
            seconds: self.started.elapsed().as_secs_f64(),
        }
    }

    /// Like [`finish`](Self::finish), for a command that writes no report: notes it in the manifest.
    pub fn record_work(&self) -> Result<(), Problem> {
        let mut folder = ResultsFolder::open(&self.dir, None)?;
        folder.manifest.work = self.finish();
        folder.save()
    }

    /// Runs a search over the store, notes it in the manifest and frees the folder.
    pub fn search<T>(
        mut self,
        mut search: impl FnMut(&mut dyn Runner) -> Result<T, SearchError>,
    ) -> Result<T, Problem> {
        let mut found = search(&mut self);
        while self.session.restart() {
            self.stopped = None;
            found = search(&mut self);
        }
        self.record_work()?;
        if let Some(error) = self.stopped {
            return Err(error.into());
        }
        self.session.close()?;
        found.map_err(|error| match error {
            SearchError::Usage(_) => Problem::bad_input(error),
            SearchError::FailedRuns(_) | SearchError::Stopped => Problem::incomplete(error),
        })
    }
}

impl Runner for Playing {
    fn play(&mut self, trials: &[Trial]) -> Result<Vec<RunTable>, SearchError> {
        let trials: Vec<_> =
            trials.iter().map(|trial| (trial.setting.clone(), trial.seeds)).collect();
        self.session.play(&trials).map_err(|error| {
            self.stopped = Some(error);
            SearchError::Stopped
        })
    }

    fn recorded(&self, cell: CellId) -> Result<RunTable, SearchError> {
        let found = self.given.iter().find(|(id, _)| *id == cell);
        Ok(found.map(|(_, table)| RunTable::clone(table)).unwrap_or_default())
    }
}
