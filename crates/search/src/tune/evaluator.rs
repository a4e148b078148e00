//! Plays settings for the search, and keeps the runs and the count of them.

use sweepgate_core::{KnobValues, RunTable};
use sweepgate_measure::{Evaluator, StatColumn, compare_runs};
use sweepgate_spec::{Cell, CellId, Check, FlagKind, Plan, RunSource, Seeds, Stat, Tune};

use super::space::{Point, Space};
use crate::{Error, Runner, Trial};

/// Search seeds start here, clear of the small numbers that people choose.
const FIRST_SEED: u64 = 1_000_000;
const SEEDS_PER_SEARCH: u64 = 100_000;
/// Keeps seeds within a signed 32-bit integer, which is all that some games read.
const SEARCHES: u64 = 20_000;

type PlayTrials<'a> = dyn FnMut(&[Trial]) -> Result<Vec<RunTable>, Error> + 'a;

pub struct SettingEvaluator<'a> {
    pub plan: &'a Plan,
    /// The cells that take the knobs.
    pub tuned: &'a [CellId],
    /// The other cells that their gates are measured against: those that are played, and those that
    /// have an earlier build's runs, on the declared blocks.
    pub fixed: Vec<CellId>,
    pub recorded: CellSet,
    pub confirmation_seeds: u64,
    /// How many seeds of one setting the game plays for each time that it is started.
    pub seeds_per_start: u64,
    /// Every setting that the search has played, batch after batch.
    pub samples: Vec<PlayedSetting>,
    pub search_runs: u64,
    play: Box<PlayTrials<'a>>,
    next_seed: u64,
}

/// Settings to play on the same seeds, which no other batch has.
pub struct Batch {
    pub points: Vec<Point>,
    pub seeds: u64,
}

/// One setting on one batch's seeds.
pub struct PlayedSetting {
    pub point: Point,
    /// The position of its batch's first sample.
    pub batch: usize,
    pub seeds: Seeds,
    pub cell_set: CellSet,
}

/// Each tuned cell under one setting, then each fixed cell, with their runs.
#[derive(Clone)]
pub struct CellSet(pub Vec<PlayedCell>);

#[derive(Clone)]
pub struct PlayedCell {
    pub id: CellId,
    pub cell: Cell,
    pub table: RunTable,
}

/// The cells that are not tuned, but that a tuned cell's gates are measured against.
fn other_cells(plan: &Plan, tune: &Tune) -> Vec<CellId> {
    let targets = tune.cells.iter().flat_map(|&id| plan.cells[id].targets());
    // The flag `noise_level` compares a cell with its baseline.
    let baselines = tune.cells.iter().filter_map(|&id| plan.cells[id].baseline);
    let targets = targets.chain(baselines.filter(|_| plan.fail_on.contains(&FlagKind::NoiseLevel)));
    let mut fixed: Vec<CellId> = targets.filter(|id| !tune.cells.contains(id)).collect();
    fixed.sort_unstable();
    fixed.dedup();
    fixed
}

/// The runs that a whole confirmation takes.
pub fn confirmation_runs(plan: &Plan, tune: &Tune) -> u64 {
    let fixed = other_cells(plan, tune).into_iter().filter(|&id| plan.is_played(&plan.cells[id]));
    (tune.cells.len() + fixed.count()) as u64
        * plan.blocks.iter().map(|block| block.size()).sum::<u64>()
}

/// 1 where a start costs nothing, or comes with every run whatever the search does.
fn seeds_per_start(plan: &Plan, tune: &Tune) -> u64 {
    let RunSource::Command(command) = &plan.player else { return 1 };
    let is_in_file = tune.knobs.iter().any(|knob| command.patches.has_knob(&knob.name));
    // A changed file starts a served game again, and runs `prepare` again.
    if is_in_file && (command.serve || !command.prepare.is_empty()) {
        u64::MAX
    } else {
        command.batch
    }
}

impl<'a> SettingEvaluator<'a> {
    pub fn new(
        plan: &'a Plan,
        tune: &'a Tune,
        search_seed: u64,
        runner: &'a mut dyn Runner,
    ) -> Result<Self, Error> {
        let (fixed, recorded): (Vec<_>, Vec<_>) =
            other_cells(plan, tune).into_iter().partition(|&id| plan.is_played(&plan.cells[id]));
        let read = |id: CellId| {
            let (cell, table) = (plan.cells[id].clone(), runner.recorded(id)?);
            let mut seeds = plan.blocks.iter().filter_map(|b| b.declared()).flat_map(Seeds::iter);
            match seeds.find(|&seed| table.row_of(seed).is_none()) {
                Some(seed) => Err(Error::Usage(format!(
                    "`{}` has no recorded run of seed {seed}, so nothing could be confirmed against \
                     it; declare the seeds of that sweep",
                    cell.name
                ))),
                None => Ok(PlayedCell { id, cell, table }),
            }
        };
        Ok(Self {
            plan,
            tuned: &tune.cells,
            fixed,
            recorded: CellSet(recorded.into_iter().map(read).collect::<Result<_, _>>()?),
            confirmation_seeds: plan.blocks.iter().map(|block| block.size()).sum(),
            seeds_per_start: seeds_per_start(plan, tune),
            samples: Vec::new(),
            search_runs: 0,
            play: Box::new(|trials| runner.play(trials)),
            next_seed: FIRST_SEED + search_seed % SEARCHES * SEEDS_PER_SEARCH,
        })
    }

    pub fn confirmation_runs(&self) -> u64 {
        self.confirmation_seeds * self.runs_per_seed(1)
    }

    /// Each tuned cell that must be `identical to` another, with that one.
    pub fn identities(&self) -> Vec<(CellId, CellId)> {
        let gates_of = |&id: &CellId| self.plan.cells[id].gates.iter().map(move |gate| (id, gate));
        (self.tuned.iter().flat_map(gates_of))
            .filter(|(_, gate)| matches!(self.plan.gates[gate.gate].check, Check::Identical(_)))
            .filter_map(|(id, gate)| Some((id, (*gate.targets.first()?)?)))
            .collect()
    }

    /// The runs that one seed costs, for so many settings.
    pub fn runs_per_seed(&self, settings: usize) -> u64 {
        (settings * self.tuned.len() + self.fixed.len()) as u64
    }

    pub fn cost(&self, batch: &Batch) -> u64 {
        self.runs_per_seed(batch.points.len()) * batch.seeds
    }

    /// Plays a round of the search.
    pub fn explore(&mut self, space: &Space, batches: &[Batch]) -> Result<(), Error> {
        let (mut new, mut trials) = (Vec::<PlayedSetting>::new(), Vec::new());
        for Batch { points, seeds } in batches {
            self.search_runs += self.runs_per_seed(points.len()) * seeds;
            let (batch, seeds) = (self.samples.len() + new.len(), self.fresh_seeds(*seeds)?);
            for (index, point) in points.iter().enumerate() {
                let cell_set = self.cell_set(&space.values(point))?;
                // The fixed cells are played once, for the batch's first setting.
                let played = if index == 0 { cell_set.0.len() } else { self.tuned.len() };
                trials.extend(cell_set.0[..played].iter().map(|member| self.trial(member, seeds)));
                new.push(PlayedSetting { point: point.clone(), batch, seeds, cell_set });
            }
        }
        let mut tables = (self.play)(&trials)?.into_iter();
        for mut sample in new {
            for (index, member) in sample.cell_set.0.iter_mut().enumerate() {
                member.table = match self.samples.get(sample.batch) {
                    Some(first) if index >= self.tuned.len() => {
                        first.cell_set.0[index].table.clone()
                    }
                    _ => tables.next().ok_or(Error::Stopped)?,
                };
            }
            self.samples.push(sample);
        }
        Ok(())
    }

    /// The cells under a setting, with no runs yet.
    pub fn cell_set(&self, values: &KnobValues) -> Result<CellSet, Error> {
        let member = |&id: &CellId| {
            let cell = match self.tuned.contains(&id) {
                true => self.plan.vary(&self.plan.cells[id], values).map_err(Error::Usage)?,
                false => self.plan.cells[id].clone(),
            };
            Ok(PlayedCell { id, cell, table: RunTable::default() })
        };
        self.tuned.iter().chain(&self.fixed).map(member).collect::<Result<_, _>>().map(CellSet)
    }

    /// Adds the runs of some seeds to a set of cells. The search does not see them.
    pub fn extend(&mut self, cell_set: &mut CellSet, ranges: &[Seeds]) -> Result<(), Error> {
        let trials_of = |member| ranges.iter().map(|&seeds| self.trial(member, seeds)).collect();
        let trials: Vec<Vec<Trial>> = cell_set.0.iter().map(trials_of).collect();
        let mut tables = (self.play)(&trials.concat())?.into_iter();
        for member in &mut cell_set.0 {
            let earlier = std::mem::take(&mut member.table);
            let new = tables.by_ref().take(ranges.len());
            member.table = RunTable::merge(std::iter::once(earlier).chain(new));
        }
        Ok(())
    }

    /// Holds the spec against the search's runs, and against those of `finalist`.
    pub fn audit(&self, finalist: Option<&CellSet>) -> Result<(), Error> {
        let gates = self.tuned.iter().flat_map(|&id| &self.plan.cells[id].gates);
        let stats: Vec<_> = gates.filter_map(|g| self.plan.gates[g.gate].check.stat()).collect();
        let sets = self.samples.iter().map(|sample| &sample.cell_set).chain(finalist);
        let cells: Vec<_> =
            sets.flat_map(|set| &set.0).map(|one| (&one.cell, &one.table)).collect();
        sweepgate_measure::audit(self.plan, stats.into_iter().flat_map(|stat| stat.exprs()), &cells)
            .map(drop)
            .map_err(Error::Usage)
    }

    /// How many of the search's runs failed, and why the first did.
    pub fn failures(&self) -> Option<(usize, String)> {
        let batches = self.samples.chunk_by(|a, b| a.batch == b.batch);
        let members = batches.flat_map(|batch| {
            let tuned = batch.iter().flat_map(|sample| &sample.cell_set.0[..self.tuned.len()]);
            tuned.chain(&batch[0].cell_set.0[self.tuned.len()..])
        });
        let mut failures = members.flat_map(|member| member.table.failures().values());
        let first = failures.next()?;
        Some((1 + failures.count(), first.cause.clone()))
    }

    fn trial(&self, member: &PlayedCell, seeds: Seeds) -> Trial {
        Trial { setting: self.plan.setting(&member.cell), seeds }
    }

    fn fresh_seeds(&mut self, count: u64) -> Result<Seeds, Error> {
        let none_left = || Error::Usage("the blocks leave no seeds to search on".to_owned());
        loop {
            let after = self.next_seed.checked_add(count).ok_or_else(none_left)?;
            let seeds = Seeds::consecutive(self.next_seed, count);
            let mut declared = self.plan.blocks.iter().filter_map(|block| block.declared());
            match declared.find_map(|block| Some((block, block.overlap(seeds)?))) {
                Some((block, taken)) => {
                    // A batch may fit between the seeds of a block with a wide step.
                    let last = if block.step > count { taken } else { block.last() };
                    self.next_seed = last.checked_add(1).ok_or_else(none_left)?;
                }
                None => {
                    self.next_seed = after;
                    return Ok(seeds);
                }
            }
        }
    }
}

impl CellSet {
    pub fn get(&self, id: CellId) -> Option<&PlayedCell> {
        self.0.iter().find(|member| member.id == id)
    }

    pub fn member(&self, tuned: CellId) -> &PlayedCell {
        self.get(tuned).expect("a setting is played in every tuned cell")
    }
}

impl PlayedCell {
    pub fn column<'a>(&'a self, plan: &'a Plan, stat: &Stat) -> StatColumn<'a> {
        StatColumn::new(&Evaluator::new(plan, &self.cell, &self.table), stat)
    }

    /// The seeds on which the two cells' runs are not identical.
    pub fn differs_from(&self, other: &Self, plan: &Plan) -> Vec<u64> {
        compare_runs(&self.table, &other.table, self.table.seeds(), |name| plan.ignores(name))
            .differing
    }
}
