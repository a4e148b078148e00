//! Hands out a round's seeds to threads, and gives up on a game whose every run fails.
//!
//! A few runs, spread over the round's settings and seeds, are its *probes*. If a run fails before
//! any has succeeded, only probes are handed out until one succeeds; if they all fail, so would the
//! rest. Probes are fixed in advance, so where a sweep gives up does not depend on `--jobs`.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use sweepgate_spec::Seeds;

const PROBES: u64 = 6;

/// A round of at most this many runs has no probes, since giving it up would save too little.
const ALWAYS_PLAYED: u64 = 10;

/// Some of a task's seeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Assignment {
    pub task: usize,
    pub seeds: Seeds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Health {
    /// No run has ended yet.
    Unknown,
    /// Every run so far has failed.
    OnlyFailures,
    Working,
    /// Every probe has failed.
    Broken,
}

pub(crate) struct Queue {
    state: Mutex<QueueState>,
    changed: Condvar,
    /// Each as a task and a seed.
    probes: Vec<(usize, u64)>,
    /// By task, its setting's number. Empty unless a thread should stay with one setting.
    groups: Vec<usize>,
    /// A copy of `health == Working` that can be read without the lock.
    works: AtomicBool,
    /// Set when the round is cut short. Runs in flight should then end too.
    pub stopped: AtomicBool,
}

struct QueueState {
    pending: VecDeque<Assignment>,
    pending_runs: u64,
    /// Threads that hold a slice, and may give some of it back.
    busy: usize,
    idle: usize,
    /// By thread, the group that it last played.
    last_groups: BTreeMap<usize, usize>,
    health: Health,
    failed_probes: usize,
}

impl Queue {
    /// `tasks` are not empty of seeds. `works` says that the game is known to give results.
    pub fn new(tasks: &[Seeds], groups: Vec<usize>, works: bool) -> Self {
        let pending_runs = tasks.iter().map(|seeds| seeds.count).sum();
        let works = works || pending_runs <= ALWAYS_PLAYED;
        let state = QueueState {
            pending: tasks
                .iter()
                .enumerate()
                .map(|(task, &seeds)| Assignment { task, seeds })
                .collect(),
            pending_runs,
            busy: 0,
            idle: 0,
            last_groups: BTreeMap::new(),
            health: if works { Health::Working } else { Health::Unknown },
            failed_probes: 0,
        };
        Self {
            state: Mutex::new(state),
            changed: Condvar::new(),
            groups,
            probes: if works { Vec::new() } else { choose_probes(tasks) },
            works: AtomicBool::new(works),
            stopped: AtomicBool::new(false),
        }
    }

    /// The next slice, or `None` when the round is over. `size` gives its most runs, from the
    /// seeds that are next and the number of runs left. Call [`finish`](Self::finish) for each slice.
    pub fn take(&self, thread: usize, size: impl Fn(Assignment, u64) -> u64) -> Option<Assignment> {
        let mut state = self.lock();
        while !self.is_stopped() {
            let only_probes = state.health == Health::OnlyFailures;
            let slice = match only_probes {
                true => self.probes.iter().find_map(|&(task, seed)| state.take_run(task, seed)),
                false => state.next(thread, &self.groups, &size),
            };
            if let Some(slice) = slice {
                state.busy += 1;
                state.pending_runs -= slice.seeds.count;
                return Some(slice);
            }
            if state.busy == 0 {
                break;
            }
            state.idle += 1;
            state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.idle -= 1;
        }
        None
    }

    /// Ends a slice, of which the first `played` seeds were played. The rest go back.
    pub fn finish(&self, slice: Assignment, played: u64) {
        let mut state = self.lock();
        state.busy -= 1;
        let seeds = slice.seeds.slice(played, u64::MAX);
        if seeds.count > 0 {
            state.pending.push_front(Assignment { seeds, ..slice });
            state.pending_runs += seeds.count;
        }
        if state.idle > 0 {
            self.changed.notify_all();
        }
    }

    /// Notes how a run ended.
    pub fn note(&self, task: usize, seed: u64, succeeded: bool) {
        if self.is_known_to_work() {
            return;
        }
        let mut state = self.lock();
        state.failed_probes += usize::from(!succeeded && self.is_probe(task, seed));
        state.health = match state.health {
            settled @ (Health::Working | Health::Broken) => settled,
            _ if succeeded => Health::Working,
            _ if state.failed_probes == self.probes.len() => Health::Broken,
            _ => Health::OnlyFailures,
        };
        self.works.store(state.health == Health::Working, Ordering::Relaxed);
        self.stopped.fetch_or(state.health == Health::Broken, Ordering::Relaxed);
        self.changed.notify_all();
    }

    pub fn stop(&self) {
        let _state = self.lock();
        self.stopped.store(true, Ordering::Relaxed);
        self.changed.notify_all();
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Ordering::Relaxed)
    }

    pub fn is_known_to_work(&self) -> bool {
        self.works.load(Ordering::Relaxed)
    }

    pub fn is_probe(&self, task: usize, seed: u64) -> bool {
        self.probes.contains(&(task, seed))
    }

    pub fn health(&self) -> Health {
        self.lock().health
    }

    fn lock(&self) -> MutexGuard<'_, QueueState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl QueueState {
    /// A thread stays with its group, then takes one that no other has, and at last helps another.
    fn next(
        &mut self,
        thread: usize,
        groups: &[usize],
        size: impl Fn(Assignment, u64) -> u64,
    ) -> Option<Assignment> {
        let own = self.last_groups.get(&thread);
        let is_open = |slice: &Assignment| {
            let group = groups.get(slice.task);
            group == own || self.last_groups.values().all(|taken| Some(taken) != group)
        };
        let at = self.pending.iter().position(is_open).unwrap_or(0);
        let first = self.pending.remove(at)?;
        self.last_groups.extend(groups.get(first.task).map(|&group| (thread, group)));
        let count = size(first, self.pending_runs).max(1);
        if count < first.seeds.count {
            let rest = Assignment { seeds: first.seeds.slice(count, u64::MAX), ..first };
            self.pending.insert(at, rest);
        }
        Some(Assignment { seeds: first.seeds.slice(0, count), ..first })
    }

    /// Takes one run out of the middle of the queue, unless it has been handed out.
    fn take_run(&mut self, task: usize, seed: u64) -> Option<Assignment> {
        let at = self.pending.iter().position(|s| s.task == task && s.seeds.contains(seed))?;
        let around = self.pending.remove(at)?.seeds;
        let before = (seed - around.from) / around.step;
        for seeds in [around.slice(before + 1, u64::MAX), around.slice(0, before)] {
            if seeds.count > 0 {
                self.pending.insert(at, Assignment { task, seeds });
            }
        }
        Some(Assignment { task, seeds: around.slice(before, 1) })
    }
}

/// Runs along the diagonal from the first task's first seed to the last task's last ones, so that
/// neither one bad setting nor a few bad seeds can fail them all.
fn choose_probes(tasks: &[Seeds]) -> Vec<(usize, u64)> {
    let probe = |index: u64| {
        let task = (index * (tasks.len() as u64 - 1) / (PROBES - 1)) as usize;
        (task, tasks[task].slice(index * tasks[task].count / PROBES, 1).from)
    };
    let mut probes: Vec<_> = (0..PROBES).map(probe).collect();
    probes.dedup();
    probes
}
