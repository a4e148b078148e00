//! The questions that `check` asks of a game.

use serde::Serialize;
use sweepgate_core::text::{count, did_you_mean, list};
use sweepgate_core::{Column, KnobValues, MetricKind, RunTable};
use sweepgate_measure::compare_runs;
use sweepgate_spec::command::CommandSpec;
use sweepgate_spec::{Cell, Observed, Plan, RunSource, Seeds};

use super::order::{other_settings, runs_in_turn};
use super::trial::Trials;
use crate::exit::Problem;

#[derive(Serialize)]
pub(super) struct CheckFinding {
    /// `result`, `repeats`, `batch`, `serve`, `seed`, `knob`, `inputs` or `failed_when`.
    pub kind: &'static str,
    pub status: Status,
    pub detail: String,
}

/// Least grave first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Status {
    Ok,
    Skipped,
    Warning,
    Problem,
    Failed,
}

pub(super) struct Probe<'a> {
    pub plan: &'a Plan,
    pub cell: &'a Cell,
    pub setting: KnobValues,
    /// The first block's. Seeds past its end are used too.
    block: Seeds,
    /// How many seeds a comparison takes.
    pub few: u64,
    trials: &'a mut Trials,
    /// The cell's runs, each played in a process of its own.
    pub known: RunTable,
    findings: Vec<CheckFinding>,
}

/// Why the questions end early.
pub(super) enum EarlyEnd {
    RunFailed(String),
    Problem(Problem),
}

impl From<Problem> for EarlyEnd {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}

impl<'a> Probe<'a> {
    pub fn new(plan: &'a Plan, cell: &'a Cell, block: Seeds, trials: &'a mut Trials) -> Self {
        let (setting, known) = (plan.setting(cell), RunTable::default());
        Self { plan, cell, setting, block, few: 3, trials, known, findings: Vec::new() }
    }

    /// `first` is the run of the first seed.
    pub fn findings(mut self, first: RunTable) -> Result<Vec<CheckFinding>, Problem> {
        match self.ask(first) {
            Err(EarlyEnd::Problem(problem)) => return Err(problem),
            Err(EarlyEnd::RunFailed(detail)) => self.found("result", Status::Failed, detail),
            Ok(()) => self.check_section(),
        }
        Ok(self.findings)
    }

    fn ask(&mut self, first: RunTable) -> Result<(), EarlyEnd> {
        self.known = succeeded(first, "")?;
        let fields = count(self.known.columns().len(), "field");
        let result = if self.known.len() > 1 {
            count(self.known.len(), "row")
        } else {
            "a result".to_owned()
        };
        self.found("result", Status::Ok, format!("The run gave {result} with {fields}."));
        if !self.plan.is_seeded() {
            let detail = "With `seeded: false` no two runs are meant to agree, so a few runs \
                cannot show whether a knob works.";
            self.found("repeats", Status::Skipped, detail.to_owned());
            return self.check_file_knobs();
        }
        // Yes-or-no results often agree by chance, so they need more seeds to tell anything.
        let is_number = |seen: &Observed| {
            seen.kind == Some(MetricKind::Number) && !seen.binary && !self.plan.ignores(&seen.name)
        };
        if !Observed::in_tables([&self.known]).iter().any(is_number) {
            self.few = 12;
        }
        if !self.check_repeats()? {
            let detail = "Seeds and knobs cannot be checked until the game repeats.";
            self.found("seed", Status::Skipped, detail.to_owned());
            return Ok(());
        }
        self.check_batch()?;
        self.check_order()?;
        self.check_seed()?;
        let mut knobs = self.plan.varied_knobs();
        knobs.retain(|knob| !self.command().is_some_and(|command| command.patches.has_knob(knob)));
        knobs.iter().try_for_each(|knob| self.check_knob(knob))?;
        self.check_file_knobs()
    }

    fn check_repeats(&mut self) -> Result<bool, EarlyEnd> {
        let seeds = self.seeds(self.few);
        self.learn(&seeds)?;
        let again = self.play_singly(&self.setting.clone(), &seeds, " when played again")?;
        let differing = self.differing(&self.known, &again, &seeds);
        match differing.first() {
            None => {
                let detail = format!("The same seed repeats, on {}.", count(seeds.len(), "seed"));
                self.found("repeats", Status::Ok, detail);
            }
            Some(metric) => {
                let detail = format!(
                    "The game is not repeatable: the same seed gave another {}. Seed every random \
                     generator and use a fixed time step. For a wall-clock field, say `metrics: \
                     {{{metric}: {{ignore: true}}}}`.",
                    list(&differing)
                );
                self.found("repeats", Status::Problem, detail);
            }
        }
        Ok(differing.is_empty())
    }

    fn check_batch(&mut self) -> Result<(), EarlyEnd> {
        let size = self.command().map_or(1, |command| command.batch).min(self.few);
        let seeds = self.seeds(size);
        if seeds.len() == 1 || self.block.step != 1 {
            return Ok(());
        }
        let batch = Seeds::consecutive(seeds[0], seeds.len() as u64);
        let together = succeeded(self.trials.play(&self.setting, batch)?, " in a batch")?;
        let (status, detail) = match self.differing(&self.known, &together, &seeds).as_slice() {
            [] => (Status::Ok, "A seed gives the same in a batch as alone.".to_owned()),
            differing => (
                Status::Problem,
                format!(
                    "The game is not repeatable in a batch: there a seed gave another {} than alone. \
                     Reset the game and its generator before each seed, or remove `batch`.",
                    list(differing)
                ),
            ),
        };
        self.found("batch", status, detail);
        Ok(())
    }

    fn check_order(&mut self) -> Result<(), EarlyEnd> {
        if !self.command().is_some_and(|command| command.serve) {
            return Ok(());
        }
        let (own, others) = (self.setting.clone(), other_settings(self.plan, &self.setting));
        let runs = runs_in_turn(&own, &others, &self.seeds(self.few));
        for (&(setting, seed), served) in runs.iter().zip(self.trials.play_in_turn(&runs)?) {
            let alone = self.play_at(setting, seed, "")?;
            let differing =
                self.differing(&alone, &succeeded(served, " after other runs")?, &[seed]);
            if !differing.is_empty() {
                let detail = format!(
                    "A served run depends on the runs before it: seed {seed} gave another {} than \
                     alone. For each request, reset the game, its generator and every knob, also \
                     those that the request lacks; or remove `serve`.",
                    list(differing)
                );
                self.found("serve", Status::Problem, detail);
                return Ok(());
            }
        }
        let detail = "A served run gives the same after other runs as alone.";
        self.found("serve", Status::Ok, detail.to_owned());
        Ok(())
    }

    fn check_seed(&mut self) -> Result<(), EarlyEnd> {
        let seeds = self.seeds(4 * self.few);
        for &seed in &seeds[1..] {
            self.learn(&[seed])?;
            let values = |column: &Column, seed| -> Vec<_> {
                self.known.rows_of(seed).map(|row| column.values.get(row)).collect()
            };
            // A program may print its seed back, whether it uses it or not.
            let is_echo = |column: &Column| {
                column.name.to_lowercase().contains("seed")
                    && values(column, seed).contains(&Some((seed as f64).into()))
            };
            let columns = self.known.columns().iter();
            let mut columns = columns.filter(|c| !self.plan.ignores(&c.name) && !is_echo(c));
            if columns.any(|column| values(column, seed) != values(column, seeds[0])) {
                self.found("seed", Status::Ok, "Another seed gives another result.".to_owned());
                return Ok(());
            }
        }
        let advice = match self.command().and_then(|command| command.patches.seed_file()) {
            Some(file) => format!("that the game reads {} and not a build of it", file.name()),
            None => "how the program spells the argument".to_owned(),
        };
        let detail = format!(
            "The game ignores its seed: {} all gave the same result. Check {advice}, and that the \
             seed reaches the random generator.",
            count(seeds.len(), "seed")
        );
        self.found("seed", Status::Problem, detail);
        Ok(())
    }

    /// Takes the last cell whose value differs from the checked cell's, since a knob may matter only
    /// beside that cell's others, and plays it with both values.
    fn check_knob(&mut self, knob: &str) -> Result<(), EarlyEnd> {
        let plan = self.plan;
        let value_in = |cell: &Cell| plan.knobs_of(cell).remove(knob);
        let own = value_in(self.cell);
        let mut cells = plan.cells.iter().filter(|cell| plan.is_played(cell));
        let Some(other) = cells.rfind(|cell| value_in(cell) != own) else { return Ok(()) };
        let mut undone = other.clone();
        undone.set.remove(knob);
        undone.set.extend(self.cell.set.get(knob).map(|value| (knob.to_owned(), value.clone())));
        let settings = [plan.setting(&undone), plan.setting(other)];
        // Only a linked knob moves it, and that one is checked under its own name.
        if settings[0] == settings[1] {
            return Ok(());
        }
        let [from, to] = [own, value_in(other)]
            .map(|value| value.map_or("unset".to_owned(), |value| value.to_string()));
        let seeds = self.seeds(2 * self.few);
        for &seed in &seeds {
            let before = self.play_at(&settings[0], seed, &format!(" with `{knob}` {from}"))?;
            let after = self.play_at(&settings[1], seed, &format!(" with `{knob}` {to}"))?;
            let mut differing = self.differing(&before, &after, &[seed]);
            // A program may print its arguments back, whether it uses them or not.
            differing.retain(|metric| metric.rsplit('.').next() != knob.rsplit('.').next());
            if !differing.is_empty() {
                let detail = format!("`{knob}`, {from} to {to}, changes {}.", list(differing));
                self.found("knob", Status::Ok, detail);
                return Ok(());
            }
        }
        let detail = format!(
            "`{knob}`, {from} to {to}, changed nothing on {}. Many programs ignore an argument \
             that is misspelt.",
            count(seeds.len(), "seed")
        );
        self.found("knob", Status::Warning, detail);
        Ok(())
    }

    /// What the runs so far say about the `command:` section.
    fn check_section(&mut self) {
        let Some(command) = self.command() else { return };
        for notice in self.trials.notices() {
            self.found("batch", Status::Warning, format!("In a batch, {notice}."));
        }
        if let Some(file) = self.trials.changed() {
            let detail = format!(
                "{} changed during the check, which would stop a sweep. If the game writes it, add \
                 its path with a `!` in front to `command.inputs`.",
                file.display()
            );
            self.found("inputs", Status::Warning, detail);
        }
        let fields: Vec<String> = self.known.columns().iter().map(|c| c.name.clone()).collect();
        for name in command.output.failed_when.iter().flat_map(|condition| condition.names()) {
            if self.known.column(name).is_none() && !self.setting.contains_key(name) {
                let advice = did_you_mean(name, &fields)
                    .unwrap_or("that is right only if failed runs alone have it.".to_owned());
                let detail =
                    format!("`output.failed_when` reads `{name}`, which no run had; {advice}");
                self.found("failed_when", Status::Warning, detail);
            }
        }
    }

    pub fn learn(&mut self, seeds: &[u64]) -> Result<(), EarlyEnd> {
        let new: Vec<u64> =
            seeds.iter().copied().filter(|&seed| self.known.row_of(seed).is_none()).collect();
        let runs = self.play_singly(&self.setting.clone(), &new, "")?;
        self.known = RunTable::merge([std::mem::take(&mut self.known), runs]);
        Ok(())
    }

    fn play_at(
        &mut self,
        setting: &KnobValues,
        seed: u64,
        how: &str,
    ) -> Result<RunTable, EarlyEnd> {
        match Vec::from_iter(self.known.rows_of(seed)) {
            rows if !rows.is_empty() && *setting == self.setting => Ok(self.known.select(&rows)),
            _ => self.play_singly(setting, &[seed], how),
        }
    }

    pub fn play_singly(
        &mut self,
        setting: &KnobValues,
        seeds: &[u64],
        how: &str,
    ) -> Result<RunTable, EarlyEnd> {
        let play =
            |&seed: &u64| succeeded(self.trials.play(setting, Seeds::consecutive(seed, 1))?, how);
        Ok(RunTable::merge(seeds.iter().map(play).collect::<Result<Vec<_>, _>>()?))
    }

    pub fn seeds(&self, most: u64) -> Vec<u64> {
        let next = |seed: &u64| seed.checked_add(self.block.step);
        std::iter::successors(Some(self.block.from), next).take(most as usize).collect()
    }

    pub fn differing(&self, a: &RunTable, b: &RunTable, seeds: &[u64]) -> Vec<String> {
        compare_runs(a, b, seeds, |metric| self.plan.ignores(metric)).metrics
    }

    pub fn command(&self) -> Option<&'a CommandSpec> {
        match &self.plan.player {
            RunSource::Command(command) => Some(command),
            _ => None,
        }
    }

    pub fn found(&mut self, kind: &'static str, status: Status, detail: String) {
        self.findings.push(CheckFinding { kind, status, detail });
    }
}

/// `how` says in what way the seed was played.
fn succeeded(runs: RunTable, how: &str) -> Result<RunTable, EarlyEnd> {
    match runs.failures().first_key_value() {
        Some((seed, failure)) => {
            Err(EarlyEnd::RunFailed(format!("Seed {seed} failed{how}: {}", failure.cause)))
        }
        None => Ok(runs),
    }
}
