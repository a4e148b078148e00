//! The loop that submits shards, watches them, and submits the lost ones again.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use sweepgate_core::interruption::ExitDelay;
use sweepgate_core::text::count;
use sweepgate_spec::{Plan, RunSource};
use xxhash_rust::xxh3::xxh3_64;

use super::handover::Share;
use super::options::SbatchOptions;
use super::scheduler::{Queued, Scheduler};
use super::script::Launcher;
use crate::reuse::declared;
use crate::setting_runs::CellEntries;
use crate::{Error, Event, Session, Shard, ShardState, ShardStatus, write_atomically};

const DEFAULT_SHARDS: u64 = 8;
const DEFAULT_RETRIES: u64 = 2;
const SCRIPT: &str = "task.sh";

/// How long a marker may take to show on a shared file system after its task has left the queue.
const MARKER_DELAY: Duration = Duration::from_secs(3);
/// How long `squeue` may keep failing, as while the controller restarts.
const SQUEUE_TIMEOUT: Duration = Duration::from_secs(600);
/// How often `sbatch` may refuse a lost shard. The pause doubles from two seconds.
const MOST_REFUSALS: u32 = 5;
/// How long nothing may run before the user is told why.
const EXPLAIN_WAIT_AFTER: Duration = Duration::from_secs(10);
/// How long cancelled tasks get to save their last runs.
const CANCEL_GRACE: Duration = Duration::from_secs(5);

pub(super) struct Tasks<'a, 's> {
    session: &'a mut Session<'s>,
    plan: &'a Plan,
    entries: &'a CellEntries,
    launcher: &'a Launcher,
    scheduler: Scheduler,
    options: SbatchOptions,
    shards: u64,
    /// The digest of the whole sweep.
    work: String,
    /// Absolute. Holds a folder for each submission.
    dir: PathBuf,
    /// By shard.
    submitted: BTreeMap<u64, SubmittedShard>,
    /// How often each shard has been lost.
    losses: BTreeMap<u64, u64>,
    /// Tasks would outlive this process, so Ctrl-C waits until they are cancelled.
    _delay: ExitDelay,
}

struct SubmittedShard {
    job: u64,
    dir: PathBuf,
    /// How many of its runs have been reported as progress.
    shown: u64,
    gone_since: Option<Instant>,
}

/// Shards that wait to be submitted again.
#[derive(Default)]
struct LostShards {
    shards: Vec<u64>,
    refusals: u32,
    not_before: Option<Instant>,
}

impl<'a, 's> Tasks<'a, 's> {
    pub fn new(
        session: &'a mut Session<'s>,
        plan: &'a Plan,
        entries: &'a CellEntries,
        launcher: &'a Launcher,
    ) -> Result<Self, Error> {
        let shards = plan.slurm.shards.unwrap_or(DEFAULT_SHARDS);
        let most = Scheduler::highest_index().unwrap_or(Shard::MOST).min(Shard::MOST);
        if shards > most {
            return Err(Error::BadInput(format!(
                "`slurm.shards` is {shards}, but a job array can have at most {most} tasks here \
                 (MaxArraySize - 1); use fewer shards, with more `cpus` each"
            )));
        }
        let options = SbatchOptions::new(&plan.slurm).map_err(Error::BadInput)?;
        check_may_run_side_by_side(plan, shards.min(options.throttle.unwrap_or(shards)))?;
        let folder =
            session.dir.canonicalize().map_err(|why| Error::cannot_write(&session.dir, &why))?;
        // One folder has one name, so the next sweep in it can find what a killed one left running.
        let job_name =
            format!("sweepgate-{:012x}", xxh3_64(folder.as_os_str().as_encoded_bytes()) >> 16);
        let ids: Vec<_> = entries.values().copied().collect();
        Ok(Self {
            work: session.work(&ids, declared(plan), None),
            dir: folder
                .join("slurm")
                .join(session.attempt.map_or(0, |attempt| attempt.id).to_string()),
            scheduler: Scheduler::new(job_name),
            submitted: BTreeMap::new(),
            losses: BTreeMap::new(),
            _delay: ExitDelay::start(),
            session,
            plan,
            entries,
            launcher,
            options,
            shards,
        })
    }

    /// Returns once every shard is done or given up. After an error no task is left running.
    pub fn play(mut self) -> Result<(), Error> {
        self.take_over()?;
        let result = self.submit_and_watch();
        if result.is_err() {
            self.cancel_all();
            for (shard, task) in std::mem::take(&mut self.submitted) {
                // The first error is the one to report. What is not saved now is found on resuming.
                let _ = self.share(shard).take_back(self.session, &task.dir, false);
            }
        }
        // Ctrl-C also reaches any Slurm command that is running, and makes it fail.
        self.check_cancel().and(result)
    }

    /// Ends the tasks of a sweep that was killed in this folder, and keeps their runs.
    fn take_over(&mut self) -> Result<(), Error> {
        let left = self.scheduler.queue().map_err(Error::BadInput)?;
        if !left.is_empty() {
            self.session.notice(&format!(
                "cancelling {} left by an earlier sweep",
                count(left.len(), "task")
            ));
            self.cancel_all();
        }
        if self.session.attempt.is_some_and(|attempt| attempt.is_resumed) {
            for dir in numbered(&self.dir).into_values() {
                for (shard, dir) in numbered(&dir).range(1..=self.shards) {
                    match self.share(*shard).take_back(self.session, dir, false) {
                        // It was cut into another number of shards.
                        Ok(_) | Err(Error::GameChanged(_)) => {}
                        Err(error) => return Err(error),
                    }
                }
            }
        }
        Ok(())
    }

    fn submit_and_watch(&mut self) -> Result<(), Error> {
        let lacking =
            (1..=self.shards).map(|shard| (shard, self.share(shard).lacking(self.session)));
        let (shards, runs): (Vec<u64>, Vec<u64>) = lacking.filter(|(_, runs)| *runs > 0).unzip();
        self.submit(&shards)?.map_err(Error::BadInput)?;
        (self.session.observer)(Event::Round { runs: runs.iter().sum() });
        let started = Instant::now();
        let (mut asked, mut answered, mut explained) = (started, started, false);
        let mut lost = LostShards::default();
        while !(self.submitted.is_empty() && lost.shards.is_empty()) {
            // A long sweep asks less often, to spare the controller and the file system.
            let pause =
                (started.elapsed() / 50).clamp(Duration::from_millis(200), Duration::from_secs(5));
            self.session.wait_for_cancel(pause)?;
            if asked.elapsed() >= 5 * pause {
                asked = Instant::now();
                match self.scheduler.queue() {
                    Ok(queue) => {
                        answered = asked;
                        self.note_absent(&queue);
                        explained = explained
                            || (started.elapsed() > EXPLAIN_WAIT_AFTER
                                && self.explain_wait(&queue));
                    }
                    Err(why) if answered.elapsed() > SQUEUE_TIMEOUT => {
                        return Err(Error::Incomplete(why));
                    }
                    Err(_) => {}
                }
            }
            lost.shards.extend(self.collect()?);
            self.submit_again(&mut lost)?;
        }
        Ok(())
    }

    /// A refusal now is the cluster's fault and may pass, so it does not end the other tasks.
    fn submit_again(&mut self, lost: &mut LostShards) -> Result<(), Error> {
        // A throttle holds within one array, so the next array has to wait for the last.
        let is_throttled = self.options.throttle.is_some() && !self.submitted.is_empty();
        if is_throttled || lost.not_before.is_some_and(|time| Instant::now() < time) {
            return Ok(());
        }
        lost.shards.sort_unstable();
        match self.submit(&lost.shards)? {
            Err(why) if lost.refusals < MOST_REFUSALS => {
                lost.refusals += 1;
                lost.not_before = Some(Instant::now() + Duration::from_secs(1 << lost.refusals));
                self.session.notice(&format!("{why}; trying again"));
                return Ok(());
            }
            Err(why) => self
                .session
                .notice(&format!("{why}; giving up {}", count(lost.shards.len(), "shard"))),
            Ok(()) => {}
        }
        *lost = LostShards::default();
        Ok(())
    }

    /// The inner error is `sbatch`'s refusal.
    fn submit(&mut self, shards: &[u64]) -> Result<Result<(), String>, Error> {
        if shards.is_empty() {
            return Ok(Ok(()));
        }
        self.check_cancel()?;
        let dir = self
            .dir
            .join(numbered(&self.dir).into_keys().last().map_or(1, |last| last + 1).to_string());
        write_atomically(&dir.join(SCRIPT), self.launcher.script(&dir, self.shards)?.as_bytes())?;
        for &shard in shards {
            self.share(shard).hand_out(self.session, &dir.join(shard.to_string()))?;
        }
        let job = match self.scheduler.submit(&self.options, &dir, SCRIPT, shards) {
            Ok(job) => job,
            Err(why) => return Ok(Err(why)),
        };
        for &shard in shards {
            let task = SubmittedShard {
                job,
                dir: dir.join(shard.to_string()),
                shown: 0,
                gone_since: None,
            };
            self.submitted.insert(shard, task);
        }
        self.session
            .notice(&format!("submitted {} as Slurm job {job}", count(shards.len(), "shard")));
        Ok(Ok(()))
    }

    fn note_absent(&mut self, queue: &[Queued]) {
        let queued: BTreeSet<_> = queue.iter().map(|task| (task.job, task.index)).collect();
        for (&shard, task) in &mut self.submitted {
            let is_gone = !queued.contains(&(task.job, shard));
            task.gone_since = is_gone.then(|| task.gone_since.unwrap_or_else(Instant::now));
        }
    }

    /// Says why nothing runs, if nothing does.
    fn explain_wait(&mut self, queue: &[Queued]) -> bool {
        let reasons: Option<Vec<_>> = queue.iter().map(|task| task.waiting_for.as_ref()).collect();
        let Some([reason, ..]) = reasons.as_deref() else { return false };
        self.session.notice(&format!("every task is waiting; Slurm's reason is `{reason}`"));
        true
    }

    /// Shows progress and takes in the tasks that have ended. Returns the shards to submit again.
    fn collect(&mut self) -> Result<Vec<u64>, Error> {
        let mut lost = Vec::new();
        for shard in self.submitted.keys().copied().collect::<Vec<_>>() {
            let Some(task) = self.submitted.get_mut(&shard) else { continue };
            let status = ShardStatus::read(&task.dir);
            let state = status.map_or(ShardState::Playing, |status| status.state);
            let is_gone = task.gone_since.is_some_and(|since| since.elapsed() >= MARKER_DELAY);
            let (dir, shown) = (task.dir.clone(), task.shown);
            let mut played = status.map_or(0, |status| status.played);
            task.shown = shown.max(played);
            if state != ShardState::Playing || is_gone {
                let share = self.share(shard);
                played = share.take_back(self.session, &dir, state != ShardState::Playing)?;
                self.session.played += played;
                self.submitted.remove(&shard);
                if state == ShardState::GaveUp {
                    self.session.notice(&format!(
                        "shard {shard}/{} stopped: its first runs all failed",
                        self.shards
                    ));
                } else if share.lacking(self.session) > 0 && self.may_retry(shard, &dir) {
                    lost.push(shard);
                }
            }
            (self.session.observer)(Event::Played { runs: played.saturating_sub(shown) });
        }
        Ok(lost)
    }

    /// Counts a loss, and tells the user.
    fn may_retry(&mut self, shard: u64, dir: &Path) -> bool {
        let losses = self.losses.entry(shard).or_default();
        *losses += 1;
        let may_retry = *losses <= self.plan.slurm.retries.unwrap_or(DEFAULT_RETRIES);
        let (name, log) = (format!("shard {shard}/{}", self.shards), dir.with_extension("log"));
        let notice = match may_retry {
            true => {
                format!("{name} was lost, and is submitted again; its log is {}", log.display())
            }
            false => format!(
                "{name} was lost {}, and is given up. {}",
                count(*losses as usize, "time"),
                end_of(&log)
            ),
        };
        self.session.notice(&notice);
        may_retry
    }

    /// Cancels every task of this folder, and waits a little for them to end.
    fn cancel_all(&mut self) {
        let listed = self.scheduler.queue().unwrap_or_default().into_iter().map(|task| task.job);
        let jobs: BTreeSet<u64> =
            listed.chain(self.submitted.values().map(|task| task.job)).collect();
        if let Err(why) = self.scheduler.cancel(&jobs) {
            let name = &self.scheduler.job_name;
            self.session.notice(&format!("{why}; end the tasks with `scancel --name {name}`"));
        }
        let started = Instant::now();
        while started.elapsed() < CANCEL_GRACE
            && self.scheduler.queue().is_ok_and(|queue| !queue.is_empty())
        {
            std::thread::sleep(Duration::from_millis(250));
        }
    }

    fn share(&self, index: u64) -> Share {
        let shard = Shard { index, count: self.shards };
        let batch = self.session.worker().map_or(1, |worker| worker.batch_size());
        Share { work: shard.work(&self.work), seeds: shard.share(self.plan, self.entries, batch) }
    }

    fn check_cancel(&self) -> Result<(), Error> {
        if self.session.options.cancel.load(Ordering::Relaxed) {
            Err(Error::Interrupted)
        } else {
            Ok(())
        }
    }
}

/// Tasks share a working folder, so what limits the jobs of one machine limits them all together.
fn check_may_run_side_by_side(plan: &Plan, shards: u64) -> Result<(), Error> {
    let (RunSource::Command(command), 2..) = (&plan.player, shards) else { return Ok(()) };
    let jobs = shards.saturating_mul(plan.slurm.cpus.unwrap_or(1));
    let why = match command.max_jobs {
        _ if command.shares_results_file() => {
            "every shard would write the file that `output.from` names; put `{out}`, `{tmp}` or \
             `{slot}` in its path"
                .to_owned()
        }
        Some(most) if jobs > most as u64 => {
            format!(
                "{shards} shards would play {jobs} runs at once, but `command.max_jobs` is {most}; \
                 raise it, or use fewer `shards` or `cpus`"
            )
        }
        _ => return Ok(()),
    };
    Err(Error::BadInput(why))
}

/// The entries of `dir` whose names are numbers.
fn numbered(dir: &Path) -> BTreeMap<u64, PathBuf> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    entries
        .filter_map(|entry| Some((entry.file_name().to_str()?.parse().ok()?, entry.path())))
        .collect()
}

fn end_of(log: &Path) -> String {
    let Ok(bytes) = fs::read(log) else {
        return format!(
            "It left no {}: it never started, or the nodes cannot reach that folder",
            log.display()
        );
    };
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<&str> = text.lines().collect();
    format!("{} ends:\n  {}", log.display(), lines[lines.len().saturating_sub(5)..].join("\n  "))
}
