//! Opens a results folder for playing, as a sweep or on behalf of a search.

use std::path::PathBuf;
use std::time::Instant;

use indicatif::ProgressBar;
use sweepgate_core::RunTable;
use sweepgate_search::{Error as SearchError, Runner, Trial};
use sweepgate_sweep::{Options, Session};

use crate::app::Context;
use crate::cli::{OutArgs, PlayArgs};
use crate::exit::Problem;
use crate::folder::{Manifest, Work};
use crate::progress::Progress;
use crate::project::Project;

/// A locked results folder, with a progress bar.
pub(crate) struct Playing {
    pub session: Session<'static>,
    pub dir: PathBuf,
    bar: ProgressBar,
    started: Instant,
    jobs: usize,
    /// Why a search's runs could not be played.
    stopped: Option<sweepgate_sweep::Error>,
}

impl Playing {
    pub fn open(
        context: &Context,
        project: &Project,
        out: &OutArgs,
        play: &PlayArgs,
    ) -> Result<Self, Problem> {
        let (dir, jobs, started) = (project.out_dir(out), play.jobs(), Instant::now());
        project.check_may_replace(&dir)?;
        Manifest::recall_executable(&dir);
        let mut progress = Progress::new(&project.plan, project.replay_command(out));
        let bar = progress.bar();
        let options = Options { jobs, fresh: play.fresh, cancel: context.catch_interrupts() };
        let observer = Box::new(move |event: sweepgate_sweep::Event<'_>| progress.show(event));
        let session = Session::open(&dir, &project.plan, project.game.clone(), options, observer)?;
        Ok(Self { session, dir, bar, started, jobs, stopped: None })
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

    /// Runs a search over the store, notes it in the manifest and frees the folder.
    pub fn search<T>(
        mut self,
        search: impl FnOnce(&mut dyn Runner) -> Result<T, SearchError>,
    ) -> Result<T, Problem> {
        let found = search(&mut self);
        let work = self.finish();
        if let Some(error) = self.stopped {
            return Err(error.into());
        }
        Manifest { work, ..Manifest::read(&self.dir) }.write(&self.dir)?;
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
}
