//! A spec on disk, loaded with everything that it refers to.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sweepgate_analysis::BanTrial;
use sweepgate_core::text::count;
use sweepgate_core::{Game, GameInfo, RunTable};
use sweepgate_gates::groups::check_groups;
use sweepgate_gates::{CellRuns, Runs, Schedule, thin_means, too_few_seeds};
use sweepgate_spec::{
    CellId, DataCell, DataShape, DataSpec, Diagnostics, Earlier, Environment, Observed, Options,
    Plan, RunSource, Source, Stopping, limits,
};
use sweepgate_sweep::{CellRecord, Results};

use crate::bans::{self, BanRuns};
use crate::cli::{FolderArgs, OutArgs, SpecArgs};
use crate::context::Context;
use crate::exit::Problem;
use crate::out_dir::out_dir;
use crate::{game_file, idle_knobs, terminal};

pub(crate) struct Project {
    pub plan: Plan,
    /// The plan's model, if this binary has it.
    pub game: Option<Game>,
    pub source: Source,
    pub options: Options,
    world: World,
    /// What the spec asks for. Only the commands that sweep follow it: see [`Self::stop_as`].
    spec_stopping: Stopping,
}

impl Project {
    /// Reads and validates a spec, and prints its warnings. `arms` is `--arm`.
    pub fn load(context: &Context, args: &SpecArgs, arms: &[String]) -> Result<Self, Problem> {
        Self::load_with(context, args, arms, None)
    }

    /// Like [`load`](Self::load), but a model is taken as the results folder describes it, so that
    /// its runs can be judged by a later build, or by a binary that lacks the game. Runs that were
    /// played until decided are judged so, whatever the spec says.
    pub fn load_stored(
        context: &Context,
        args: &SpecArgs,
        arms: &[String],
        out: &OutArgs,
    ) -> Result<Self, Problem> {
        let results = Results::open(&out_dir_of(args, out)?).ok();
        let mut project =
            Self::load_with(context, args, arms, results.as_ref().and_then(Results::model))?;
        let is_played = !matches!(project.plan.player, RunSource::Data(_));
        let played_as = results.as_ref().and_then(Results::until_decided).filter(|_| is_played);
        project.stop_as(played_as.map(Stopping::UntilDecided))?;
        Ok(project)
    }

    fn load_with(
        context: &Context,
        args: &SpecArgs,
        arms: &[String],
        stored: Option<&GameInfo>,
    ) -> Result<Self, Problem> {
        let source = read_source(&args.spec)?;
        let games =
            stored.into_iter().chain(context.games.iter().map(Game::info)).cloned().collect();
        let mut world = World {
            games,
            tables: HashMap::new(),
            game_files: HashMap::new(),
            data_stopping: Stopping::Never,
            moved: None,
        };
        let options = Options { set: args.set.clone(), arms: arms.to_vec(), observed: None };
        let mut plan = sweepgate_spec::plan(&source, &mut world, &options)?;
        terminal::diagnose(&plan.warnings);
        bans::check(&plan)?;
        if world.data_stopping == Stopping::Early
            && !plan.stops_early()
            && plan.until_decided().is_none()
        {
            terminal::warn(
                "these runs were played under `stop_early`, so verdicts on them can be too sure; \
                 give this spec that sweep's `seeds` and `stop_early: true`",
            );
        }
        let is_the_model = |game: &&Game| matches!(&plan.player, RunSource::Model(name) if *name == game.info().name);
        let game = context.games.iter().find(is_the_model).cloned();
        // Runs that were played until decided can be judged in no other way.
        let spec_stopping = match world.data_stopping {
            Stopping::UntilDecided(_) => world.data_stopping,
            _ => plan.stopping,
        };
        plan.set_stopping(spec_stopping).map_err(Problem::bad_input)?;
        let mut project = Self { plan, game, source, options, world, spec_stopping };
        project.note_unused_rows();
        project.stop_as(Some(Stopping::Never))?;
        Ok(project)
    }

    /// The same spec, for the game in a copy of its folder. Targets and `results:` arms stay today's.
    pub fn in_copy(&self, dir: &Path) -> Result<Self, Problem> {
        let path = dir.join(self.source.path.file_name().unwrap_or_default());
        let source = Source { path, ..self.source.clone() };
        let mut world = World {
            games: self.world.games.clone(),
            tables: HashMap::new(),
            game_files: HashMap::new(),
            data_stopping: Stopping::Never,
            moved: Some((source.dir().to_owned(), self.source.dir().to_owned())),
        };
        let mut plan = sweepgate_spec::plan(&source, &mut world, &self.options)?;
        plan.set_stopping(self.plan.stopping).map_err(Problem::bad_input)?;
        let (game, options) = (self.game.clone(), self.options.clone());
        Ok(Self { plan, game, source, options, world, ..*self })
    }

    /// Makes cells stop as `asked`, or else as the spec says. Until then they play whole blocks.
    pub fn stop_as(&mut self, asked: Option<Stopping>) -> Result<(), Problem> {
        self.plan.set_stopping(asked.unwrap_or(self.spec_stopping)).map_err(Problem::bad_input)
    }

    fn note_unused_rows(&self) {
        let RunSource::Data(data) = &self.plan.player else { return };
        let cells = self.plan.cells.iter().filter(|cell| cell.earlier.is_none());
        let seeds = cells
            .filter_map(|cell| self.world.tables.get(&cell.name))
            .flat_map(|table| table.seeds());
        let outside =
            seeds.filter(|&&seed| !self.plan.blocks.iter().any(|block| block.contains(seed)));
        let is_picked = self.plan.blocks.iter().any(|block| block.declared().is_some());
        if let Some(rows @ 1..) = is_picked.then(|| outside.count()) {
            let (file, rows) = (data.file.display(), count(rows, "row"));
            terminal::note(&format!("{file}: left out {rows} outside the spec's `seeds`"));
        }
    }

    /// Warns of gates that cannot pass on so few seeds, and returns the warnings.
    pub fn warn_of_small_blocks(&self) -> Vec<String> {
        let warnings = [too_few_seeds(&self.plan), thin_means(&self.plan)].concat();
        warnings.iter().for_each(|warning| terminal::warn(warning));
        warnings
    }

    /// The runs of the cells that are not played: a data file's, or an earlier folder's.
    pub fn given(&self) -> Vec<(CellId, Arc<RunTable>)> {
        let cells =
            self.plan.cells.iter().enumerate().filter(|(_, cell)| !self.plan.is_played(cell));
        cells
            .filter_map(|(id, cell)| Some((id, Arc::clone(self.world.tables.get(&cell.name)?))))
            .collect()
    }

    /// A command's metrics are known only from its runs. Checks the spec against them, and gives
    /// `show` its default.
    pub fn observe(&mut self, runs: &Runs) -> Result<(), Problem> {
        let played = self.plan.cells.iter().zip(runs).filter(|(cell, _)| self.plan.is_played(cell));
        let has_results = played.into_iter().any(|(_, table)| table.len() > table.failures().len());
        if !has_results || !matches!(self.plan.player, RunSource::Command(_)) {
            return Ok(());
        }
        self.options.observed = Some(Observed::in_tables(runs.iter().map(|table| &**table)));
        let advice = "the runs are stored: mend the spec, and `report` judges them without \
                       playing again";
        let plan = sweepgate_spec::plan(&self.source, &mut self.world, &self.options)
            .inspect_err(|_| terminal::note(advice))?;
        let mut news = plan.warnings.clone();
        news.items.retain(|warning| !self.plan.warnings.items.contains(warning));
        terminal::diagnose(&news);
        let stopping = std::mem::replace(&mut self.plan, plan).stopping;
        self.stop_as(Some(stopping))
    }

    /// Checks the spec against a sweep's runs, and gets those that its bans need.
    pub fn examine(&mut self, runs: &Runs, source: BanRuns) -> Result<Vec<BanTrial>, Problem> {
        self.observe(runs)?;
        self.audit(runs)?;
        bans::trials(&self.plan, runs, source)
    }

    /// Holds the spec's labels, ranges, groups and `deterministic` against the runs, and prints any warnings.
    fn audit(&self, runs: &Runs) -> Result<(), Problem> {
        let cells: Vec<_> = self.plan.cells.iter().zip(runs.iter().map(|table| &**table)).collect();
        let exprs = self.plan.exprs();
        let warnings = sweepgate_measure::audit(&self.plan, &exprs, &cells).and_then(|warnings| {
            if !self.plan.grouped.is_empty() {
                let counted = Schedule::counted(&self.plan, runs);
                check_groups(&self.plan, &|id| CellRuns::of(&self.plan, runs, &counted, id))?;
            }
            Ok(warnings)
        });
        let warnings = warnings
            .map_err(|why| Problem::bad_input(format!("{}: {why}", self.source.path.display())))?;
        warnings.iter().for_each(|warning| terminal::warn(warning));
        idle_knobs::warnings(&self.plan, runs).iter().for_each(|warning| terminal::warn(warning));
        Ok(())
    }

    /// Checks the spec against the metrics of a few runs that are not stored.
    pub fn check_metrics(&mut self, tables: &[RunTable]) -> Result<(), Diagnostics> {
        let options =
            Options { observed: Some(Observed::in_tables(tables)), ..self.options.clone() };
        sweepgate_spec::plan(&self.source, &mut self.world, &options).map(drop)
    }

    /// The table that a `data` spec reads.
    pub fn data_file(&self) -> Option<PathBuf> {
        if let RunSource::Data(data) = &self.plan.player { Some(data.file.clone()) } else { None }
    }

    pub fn out_dir(&self, out: &OutArgs) -> PathBuf {
        out_dir(out, &self.plan.name, &self.source.path)
    }

    /// A sweep must not replace the runs that it is held against, or it would pass when run again.
    pub fn check_may_replace(&self, dir: &Path) -> Result<(), Problem> {
        let Ok(real) = dir.canonicalize() else { return Ok(()) };
        let is_there =
            |earlier: &Earlier| earlier.results.canonicalize().is_ok_and(|path| path == real);
        match self.plan.cells.iter().find(|cell| cell.earlier.as_ref().is_some_and(is_there)) {
            Some(cell) => Err(Problem::bad_input(format!(
                "`{}` takes its runs from {}, which this sweep would replace; name another \
                 folder with --out",
                cell.name,
                dir.display()
            ))),
            None => Ok(()),
        }
    }
}

/// What this binary is called: `sweepgate`, or the name of a user's own.
pub(crate) fn program_name() -> String {
    let path = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    path.file_stem().map_or("sweepgate".to_owned(), |name| name.to_string_lossy().into())
}

/// The results folder of a spec that may have mistakes, or be unreadable.
pub(crate) fn out_dir_of(args: &SpecArgs, out: &OutArgs) -> Result<PathBuf, Problem> {
    let of_name =
        || Ok(out_dir(out, &sweepgate_spec::name_of(&read_source(&args.spec)?), &args.spec));
    out.out.clone().map_or_else(of_name, Ok)
}

impl FolderArgs {
    pub fn dir(&self) -> Result<PathBuf, Problem> {
        out_dir_of(&SpecArgs { spec: self.spec.clone(), set: Vec::new() }, &self.out)
    }
}

fn read_source(path: &Path) -> Result<Source, Problem> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path)
        .and_then(|file| file.take(limits::SPEC_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|why| Problem::bad_input(format!("cannot read {}: {why}", path.display())))?;
    Source::decode(path, &bytes).map_err(Problem::bad_input)
}

/// Answers the spec's questions, and keeps the runs that it read on the way.
struct World {
    games: Vec<GameInfo>,
    /// By cell.
    tables: HashMap<String, Arc<RunTable>>,
    /// By the spec's name for each. A command's spec is read twice, and must see the same bytes.
    game_files: HashMap<String, Result<(String, Vec<u8>), String>>,
    data_stopping: Stopping,
    /// The folder that the spec is read in, and its real one, if they differ.
    moved: Option<(PathBuf, PathBuf)>,
}

impl World {
    fn beside_the_real_spec(&self, path: &Path) -> PathBuf {
        let moved = self.moved.as_ref();
        let real = moved.and_then(|(copy, real)| Some(real.join(path.strip_prefix(copy).ok()?)));
        real.unwrap_or_else(|| path.to_owned())
    }
}

impl Environment for World {
    fn games(&self) -> Vec<&GameInfo> {
        self.games.iter().collect()
    }

    fn data(&mut self, spec: &DataSpec) -> Result<DataShape, String> {
        let data = sweepgate_analysis::data::read(spec)?;
        data.notices.iter().for_each(|notice| terminal::note(notice));
        self.data_stopping = data.stopping;
        let names = data.shape.cells.iter().map(|cell| cell.name.clone());
        self.tables.extend(names.zip(data.tables.into_iter().map(Arc::new)));
        Ok(data.shape)
    }

    fn game_file(&mut self, dir: &Path, name: &str) -> Result<(String, Vec<u8>), String> {
        let file = self.game_files.entry(name.to_owned());
        file.or_insert_with(|| game_file::read_inside(dir, name)).clone()
    }

    fn table(&mut self, file: &Path) -> Result<Vec<sweepgate_core::Column>, String> {
        sweepgate_analysis::data::read_columns(&self.beside_the_real_spec(file))
    }

    fn earlier(&mut self, arm: &str, earlier: &Earlier) -> Result<Vec<DataCell>, String> {
        let earlier =
            &Earlier { results: self.beside_the_real_spec(&earlier.results), ..earlier.clone() };
        let mut read = || {
            let results = Results::open(&earlier.results)?;
            let cells = results.cells_for_arm(arm, earlier.cell.as_deref())?;
            let take = |&cell: &&CellRecord| {
                let name = if cells.len() == 1 { arm.to_owned() } else { name_under(arm, cell) };
                // A command's spec is read twice, and that folder may have been swept in between.
                if !self.tables.contains_key(&name) {
                    self.tables.insert(name.clone(), Arc::new(results.counted_runs(cell)?));
                }
                Ok(DataCell { name, arm: Some(arm.to_owned()), knobs: cell.knobs.clone() })
            };
            cells.iter().map(take).collect::<Result<_, _>>()
        };
        let explain = |error| match error {
            sweepgate_sweep::Error::NoResults(_)
                if earlier.results.join("runs.parquet").exists() =>
            {
                format!(
                    "{} has a runs.parquet but no stored runs of a model or a command, which `results` \
                 needs; compare with it by `diff`, or put both builds' rows in one table for `data`",
                    earlier.results.display()
                )
            }
            error => error.to_string(),
        };
        read().map_err(explain)
    }
}

/// The name that the grid point of `cell` has in the arm called `arm`.
fn name_under(arm: &str, cell: &CellRecord) -> String {
    match cell.arm.as_ref().and_then(|own| cell.name.strip_prefix(own)) {
        Some(point) => format!("{arm}{point}"),
        None => format!("{arm}[{}]", cell.name),
    }
}
