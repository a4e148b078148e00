//! Plays a round of tasks on a pool of threads.
//!
//! Each thread puts every run in its buffer the moment that it ends, and the calling thread empties
//! the buffers on a short timer. So a finished run never waits behind a long one, and a cheap run
//! costs one uncontended lock.

use std::ops::ControlFlow;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use sweepgate_core::{Prepared, RunTable};
use sweepgate_spec::Seeds;

use crate::Setting;
use crate::queue::{Assignment, Health, Queue};
use crate::setting::Ready;

/// How often the buffers are emptied.
const TICK: Duration = Duration::from_millis(50);

/// How long a thread plays a model's seeds before it returns the rest to the queue.
const TIME_SLICE: Duration = Duration::from_millis(2);

/// Twice a main thread's stack, so that a model that works in its own tests works here.
const STACK_BYTES: usize = 16 << 20;

/// Seeds to play with one setting. There is at least one.
#[derive(Clone)]
pub struct Task {
    pub setting: Arc<Setting>,
    pub seeds: Seeds,
}

/// Some finished runs of a task. A command's seed may come a second time, as a failure, which replaces it.
#[derive(Debug)]
pub struct Played {
    /// A position among the round's tasks.
    pub task: usize,
    pub runs: RunTable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Finished,
    /// The caller stopped the round.
    Stopped,
    /// The first few runs all failed, and the others were not played.
    EveryRunFailed,
}

pub struct Pool {
    threads: rayon::ThreadPool,
    first_slot: usize,
}

impl Pool {
    pub fn new(jobs: usize) -> Result<Self, String> {
        let builder = rayon::ThreadPoolBuilder::new().num_threads(jobs.max(1));
        let pool =
            builder.stack_size(STACK_BYTES).thread_name(|slot| format!("job {slot}")).build();
        pool.map(|threads| Self { threads, first_slot: 0 })
            .map_err(|why| format!("cannot start {jobs} jobs: {why}"))
    }

    /// Offsets `{slot}` by `pools` times the number of threads, so that shards get distinct slots.
    pub fn number_after(&mut self, pools: usize) {
        self.first_slot = pools * self.threads.current_num_threads();
    }

    /// Applies `work` to every item, in parallel.
    pub fn map<T: Sync, U: Send>(&self, items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
        self.threads.install(|| items.par_iter().map(&work).collect())
    }

    /// Plays `tasks`. `receive` is called on this thread several times a second, with whatever
    /// runs have finished, and can stop the round. Unless `works` says that the game has given
    /// results before, the round is given up if its first few runs all fail.
    ///
    /// Fails if the machine cannot play a run, as with too many files open.
    pub fn play(
        &self,
        tasks: &[Task],
        works: bool,
        mut receive: impl FnMut(Vec<Played>) -> ControlFlow<()>,
    ) -> Result<Ending, String> {
        let seeds: Vec<Seeds> = tasks.iter().map(|task| task.seeds).collect();
        let round = Arc::new(SharedWork {
            settings: tasks.iter().map(|task| Arc::clone(&task.setting)).collect(),
            queue: Queue::new(&seeds, groups_of(tasks), works),
            first_slot: self.first_slot,
            system_error: OnceLock::new(),
            buffers: (0..self.threads.current_num_threads())
                .map(|_| ThreadBuffer::default())
                .collect(),
        });
        // Nothing is ever sent: the channel closes when the last thread is done.
        let (working, done) = mpsc::channel::<()>();
        let shared = Arc::clone(&round);
        self.threads.spawn_broadcast(move |thread| {
            let _working = &working;
            shared.work(thread.index());
        });
        let is_model = tasks.iter().all(|task| matches!(task.setting.ready, Ready::Model(_)));
        let (mut held, mut ending) = (Vec::new(), Ending::Finished);
        loop {
            let was_stopped = round.queue.is_stopped();
            let all_done = done.recv_timeout(TICK) == Err(RecvTimeoutError::Disconnected);
            if receive(round.collect(&mut held)).is_break() {
                round.queue.stop();
                ending = Ending::Stopped;
            }
            // A command is ended and waited for. A model's run cannot be, so its thread is abandoned.
            if all_done || (was_stopped && is_model) {
                if round.queue.health() == Health::Broken && ending == Ending::Finished {
                    ending = Ending::EveryRunFailed;
                }
                return round.system_error.get().cloned().map_or(Ok(ending), Err);
            }
        }
    }
}

/// For each task, a number that it shares with the adjacent tasks of its setting. Empty if a job changes
/// settings at no cost.
fn groups_of(tasks: &[Task]) -> Vec<usize> {
    let is_slow = |task: &Task| matches!(&task.setting.ready, Ready::Command(program, _) if program.is_slow_to_switch());
    let tasks = if tasks.first().is_some_and(is_slow) { tasks } else { &[] };
    let settings = tasks.chunk_by(|a, b| Arc::ptr_eq(&a.setting, &b.setting));
    settings.enumerate().flat_map(|(group, tasks)| tasks.iter().map(move |_| group)).collect()
}

struct SharedWork {
    /// By task.
    settings: Vec<Arc<Setting>>,
    queue: Queue,
    first_slot: usize,
    system_error: OnceLock<String>,
    /// By thread.
    buffers: Vec<ThreadBuffer>,
}

/// Aligned so that two threads' locks never share a cache line.
#[derive(Default)]
#[repr(align(128))]
struct ThreadBuffer(Mutex<Vec<Played>>);

impl ThreadBuffer {
    fn lock(&self) -> MutexGuard<'_, Vec<Played>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl SharedWork {
    fn work(&self, slot: usize) {
        // How many of a model's runs this thread gets through in a time slice.
        let mut runs_per_slice = 1;
        loop {
            let size = |next: Assignment, left: u64| match &self.settings[next.task].ready {
                Ready::Model(_) if !self.queue.is_known_to_work() => 1,
                Ready::Model(_) => (left / (2 * self.buffers.len() as u64)).min(runs_per_slice),
                Ready::Command(program, _) if next.seeds.step == 1 => program.batch_size(),
                Ready::Command(..) => 1,
            };
            let Some(slice) = self.queue.take(slot, size) else { return };
            match &self.settings[slice.task].ready {
                Ready::Model(prepared) => {
                    let started = Instant::now();
                    let played = self.play_model(prepared, slice, slot, started + TIME_SLICE);
                    runs_per_slice = if started.elapsed() < TIME_SLICE {
                        runs_per_slice.max(2 * played)
                    } else {
                        played / 2
                    };
                    self.queue.finish(slice, played);
                }
                Ready::Command(program, knobs) => {
                    let emit = &mut |runs| self.deliver(Played { task: slice.task, runs }, slot);
                    let played = program.play(
                        knobs,
                        slice.seeds,
                        self.first_slot + slot,
                        &self.queue.stopped,
                        emit,
                    );
                    let played = played.unwrap_or_else(|why| {
                        self.system_error.get_or_init(|| why);
                        self.queue.stop();
                        0
                    });
                    self.queue.finish(slice, played);
                }
            }
        }
    }

    fn deliver(&self, played: Played, slot: usize) {
        for seed in played.runs.seeds() {
            self.queue.note(played.task, *seed, !played.runs.failures().contains_key(seed));
        }
        self.buffers[slot].lock().push(played);
    }

    /// Plays the slice's first seed, and more until `deadline`. Returns how many.
    fn play_model(
        &self,
        prepared: &Prepared,
        slice: Assignment,
        slot: usize,
        deadline: Instant,
    ) -> u64 {
        let in_time = |seed: &u64| *seed == slice.seeds.from || Instant::now() < deadline;
        let mut played = 0;
        prepared.play_each(slice.seeds.iter().take_while(in_time), |seed, result| {
            self.queue.note(slice.task, seed, result.is_ok());
            let mut buffer = self.buffers[slot].lock();
            if played == 0 || buffer.is_empty() {
                buffer.push(Played { task: slice.task, runs: prepared.empty_table() });
            }
            let last = buffer.len() - 1;
            match result {
                Ok(values) => buffer[last].runs.push_row(seed, values),
                Err(failure) => buffer[last].runs.push_failure(seed, failure),
            }
            played += 1;
        });
        played
    }

    /// Empties the buffers. Until a run succeeds, all but the probes are kept in `held`: a round
    /// that is given up then leaves the same runs however many threads it had.
    fn collect(&self, held: &mut Vec<Played>) -> Vec<Played> {
        let played: Vec<Played> =
            self.buffers.iter().flat_map(|t| std::mem::take(&mut *t.lock())).collect();
        if self.queue.health() == Health::Working {
            return held.drain(..).chain(played).collect();
        }
        let mut probes = Vec::new();
        for Played { task, runs } in played {
            for (seed, rows) in runs.runs() {
                let place = if self.queue.is_probe(task, seed) { &mut probes } else { &mut *held };
                place.push(Played { task, runs: runs.select(&Vec::from_iter(rows)) });
            }
        }
        probes
    }
}
