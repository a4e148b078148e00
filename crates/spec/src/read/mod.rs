//! The YAML tree to a [`Plan`], one section a module.

mod accept;
mod arms;
mod blocks;
mod cells;
pub(crate) mod command;
mod gates;
mod grid;
mod grouping;
mod items;
mod known_metrics;
mod metrics;
mod names;
mod percentages;
mod player;
mod reader;
mod scope;
mod settings;
mod show;
mod slurm;
mod stopping;
mod targets;
mod tune;
mod uses;
mod versus;

use std::path::Path;
use std::sync::Arc;

use sweepgate_core::text::count;
use sweepgate_core::{Column, GameInfo, KnobValues};

use crate::check::TargetNames;
use crate::command::PerSeed;
use crate::diagnostic::Diagnostic;
use crate::expr::Parser;
use crate::yaml::{self, Node};
use crate::{
    Block, DataSpec, Diagnostics, Earlier, MetricSpec, Observed, Plan, RunSource, Source, Stat,
    Target, keys, limits,
};
pub(crate) use cells::cell_name;
pub(crate) use names::one_cell;
use reader::{Fields, SpecReader};
use scope::Scope;

/// What a spec needs to know of the world. Errors are shown at the key that asked.
pub trait Environment {
    /// The games that `model:` may name.
    fn games(&self) -> Vec<&GameInfo>;

    /// Reads a `data:` file.
    fn data(&mut self, _data: &DataSpec) -> Result<DataShape, String> {
        Err(NO_FILES.to_owned())
    }

    /// Reads a file that a knob lies in. Returns its path from `dir`, spelt one way, and its bytes.
    fn game_file(&mut self, _dir: &Path, _name: &str) -> Result<(String, Vec<u8>), String> {
        Err(NO_FILES.to_owned())
    }

    /// Reads a table of targets.
    fn table(&mut self, _file: &Path) -> Result<Vec<Column>, String> {
        Err(NO_FILES.to_owned())
    }

    /// Reads an arm's runs from an earlier folder, and returns its cells as this spec calls them.
    fn earlier(&mut self, _arm: &str, _earlier: &Earlier) -> Result<Vec<DataCell>, String> {
        Err(NO_FILES.to_owned())
    }
}

const NO_FILES: &str = "no file can be read here";

/// What the command line adds to a spec.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `--set KNOB=VALUE`.
    pub set: Vec<(String, String)>,
    /// `--arm NAME`; empty selects everything.
    pub arms: Vec<String>,
    /// A command's metrics, once runs have shown them. Until then any name may be one.
    pub observed: Option<Vec<Observed>>,
}

/// What a data file holds.
#[derive(Clone, Debug, Default)]
pub struct DataShape {
    /// At least one, in the file's order.
    pub cells: Vec<DataCell>,
    pub metrics: Vec<Observed>,
    /// `knob_columns`, and the knobs of our own export. Their values are in the cells, not among the metrics.
    pub knobs: Vec<String>,
    /// At least one: each block's name and its ascending seeds. No seed is in two blocks.
    pub blocks: Vec<(String, Arc<[u64]>)>,
    /// What an exported table says of its metrics: caps, units and so on. Derived ones come last.
    pub declared: Vec<MetricSpec>,
    /// The file has no seed column, and its rows were numbered.
    pub lacks_seeds: bool,
    /// Two cells that have one seed do not share its luck.
    pub unpaired: bool,
    /// The spec's `per_seed`, or else that of the sweep whose export this is.
    pub per_seed: Option<PerSeed>,
    /// The metrics whose column has `%` in its name, and so was divided by 100.
    pub percentages: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DataCell {
    pub name: String,
    pub arm: Option<String>,
    pub knobs: KnobValues,
}

/// Validates a spec, and reports all of its mistakes together.
pub fn plan(
    source: &Source,
    environment: &mut dyn Environment,
    options: &Options,
) -> Result<Plan, Diagnostics> {
    let mut reader = SpecReader { source: &source.text, problems: Vec::new() };
    let root = yaml::parse(&source.text, &mut reader.problems);
    let root = root.map_err(|problem| reader.problems.push(problem)).ok();
    let plan = root.and_then(|root| read(&mut reader, &root, source, environment, options));
    let failed = !reader.is_sound_since(0);
    let found = Diagnostics::new(source, reader.problems);
    match plan {
        Some(plan) if !failed => Ok(Plan { warnings: found, ..plan }),
        _ => Err(found),
    }
}

/// What a spec calls itself, even if it has mistakes.
pub fn name_of(source: &Source) -> String {
    let mut reader = SpecReader { source: &source.text, problems: Vec::new() };
    let root = yaml::parse(&source.text, &mut reader.problems).ok();
    let top = root.as_ref().and_then(|root| reader.object(root, keys::SPEC));
    top.and_then(|top| name(&mut reader, &top, source)).unwrap_or_default()
}

fn read(
    reader: &mut SpecReader,
    root: &Node,
    source: &Source,
    environment: &mut dyn Environment,
    options: &Options,
) -> Option<Plan> {
    let top = reader.object(root, keys::SPEC)?;
    let name = name(reader, &top, source);
    let mut game = player::read(reader, &top, source.dir(), environment, options);
    settings::read_links(reader, top.get("linked"), &mut game.knobs);
    let blocks = blocks::read(reader, &top, &game);
    let mut arms = arms::read(reader, &top, &game, options, source.dir(), environment);
    if let (Some(RunSource::Command(spec)), Some(node)) = (&game.player, top.get("command")) {
        command::check_cells(reader, node, spec, &game.knobs, &arms.cells);
    }
    let seeds = blocks.iter().filter_map(|block| block.declared()).map(|seeds| seeds.count);
    let runs = seeds.fold(0, u64::saturating_add).saturating_mul(arms.cells.len() as u64);
    if runs > limits::RUNS {
        let message =
            format!("this sweep is {}; the limit is 20 million", count(runs as usize, "run"));
        reader.error(&top.entry("seeds")?.key_span, message).help("use fewer seeds or cells");
    }

    let mut scope = Scope::new(&game, &arms.cells);
    metrics::read(reader, top.get("metrics"), &mut scope);
    let items = items::read(reader, top.get("items"), &scope);
    scope.versus = top.get("versus").map(|node| versus::read(reader, node, &scope));
    let mut situations = grouping::grid_knobs(reader, top.get("across"), &scope, &arms);
    let files = (source.dir(), environment);
    let targets = targets::read(reader, top.get("targets"), &scope, &mut arms, files);
    let (gates, mut grouped) = gates::read(reader, top.get("gates"), &scope, &mut arms, &targets);
    let pooled = grouped.iter().flat_map(|one| one.grouping.over.iter().chain(&one.grouping.along));
    situations.extend(pooled.chain(scope.versus.iter().flat_map(|versus| &versus.sides)).cloned());
    let situations = Vec::from_iter(indexmap::IndexSet::<String>::from_iter(situations));
    let gated = gates.iter().filter_map(|gate| gate.check.stat().cloned()).collect();
    let show = show::read(reader, top.get("show"), &scope, &mut arms, gated, &mut grouped);
    let by_seed = grouped.iter().filter(|one| one.grouping.by.iter().any(|by| by == "seed"));
    let pools = by_seed.map(|one| one.lines.iter().flatten().count() as u64).max().unwrap_or(0);
    let groups = pools.saturating_mul(blocks.iter().map(Block::size).fold(0, u64::saturating_add));
    if groups > limits::GROUPS as u64 {
        let message =
            format!("`by: seed` makes {}; the limit is 10,000", count(groups as usize, "group"));
        let entry = top.entry("seeds").or(top.entry("data"))?;
        reader.error(&entry.key_span, message).help("runs.parquet has a row for each seed");
    }
    accept::read_baseline(reader, top.get("baseline"), &mut arms);
    let accept = accept::read(reader, top.get("accept"), &mut arms, &situations);
    let wanted = accept::select(reader, &options.arms, &arms);
    let require = top.get("require").and_then(|node| reader.choice(node, &["pass", "margin"]));
    let deterministic = top.get("deterministic").and_then(|n| reader.boolean(n)).unwrap_or(false);
    if let Some(node) = top.get("require").filter(|_| require == Some(1) && !deterministic) {
        accept::check_margin_is_possible(reader, node, &gates, &accept, &arms);
    }
    let Scope { metrics, versus, .. } = scope;
    let tune =
        top.get("tune").and_then(|node| tune::read(reader, node, &game.knobs, &arms, &situations));
    if let Some(RunSource::Command(spec)) = &game.player {
        command::infer_integers(spec, &mut game.knobs, &arms.cells, tune.as_ref());
    }
    let mut plan = Plan {
        tune,
        slurm: top.get("slurm").and_then(|node| slurm::read(reader, node)).unwrap_or_default(),
        fail_on: accept::read_fail_on(reader, top.get("fail_on")),
        max_failed: top
            .get("max_failed")
            .and_then(|n| accept::read_share(reader, n))
            .unwrap_or(0.0),
        stopping: crate::Stopping::Never,
        max_seeds: None,
        spec_block_count: blocks.len(),
        require_margin: require == Some(1),
        deterministic,
        name: name?,
        dir: source.dir().to_owned(),
        player: game.player?,
        knobs: game.knobs,
        cells: arms.cells,
        metrics: Vec::new(),
        blocks,
        gates,
        show,
        grouped,
        situations,
        targets,
        versus,
        items,
        accept,
        warnings: Diagnostics::new(source, Vec::new()),
    };
    metrics.hand_to(&mut plan);
    stopping::read(reader, &top, &mut plan);
    let selected = plan.with_dependencies(wanted);
    plan.cells.iter_mut().zip(selected).for_each(|(cell, selected)| cell.selected = selected);
    Some(plan)
}

fn name(reader: &mut SpecReader, top: &Fields, source: &Source) -> Option<String> {
    let Some(node) = top.get("name") else {
        return Some(source.path.file_stem().unwrap_or("sweep".as_ref()).to_string_lossy().into());
    };
    reader
        .string(node)
        .filter(|name| !name.trim().is_empty())
        .or_else(|| reader.mismatch(node, "a name"))
}

impl Plan {
    /// Parses a stat from the command line, against this plan's metrics and knobs.
    pub fn parse_stat(&self, text: &str) -> Result<Stat, String> {
        self.parse_argument(text, |parser| parser.stat().map(|stat| (stat, ())))
            .map(|(stat, ())| stat)
    }

    /// Parses `STAT = TARGET` from the command line.
    pub fn parse_equation(&self, text: &str) -> Result<(Stat, Target), String> {
        let names = TargetNames {
            arms: names::all(&self.cells),
            targets: self.targets.iter().map(|target| target.name.as_str()).collect(),
            has_versus: self.versus.is_some(),
        };
        self.parse_argument(text, |parser| parser.equation(&names))
    }

    fn parse_argument<T>(
        &self,
        text: &str,
        rule: impl FnOnce(&mut Parser) -> Result<(Stat, T), crate::expr::ParseError>,
    ) -> Result<(Stat, T), String> {
        let mut reader = SpecReader { source: text, problems: Vec::new() };
        let node = Node::scalar(text, true, 0..text.len());
        let parsed = reader.parse(&node, rule);
        if let Some(((stat, _), uses)) = &parsed {
            Scope::of_plan(self).check_stat(&mut reader, stat, uses, &node.span, false);
        }
        match (reader.problems.into_iter().next(), parsed) {
            (None, Some((parsed, _))) => Ok(parsed),
            (Some(Diagnostic { message, help: Some(help), .. }), _) => {
                Err(format!("{message}; {help}"))
            }
            (problem, _) => Err(problem.map(|problem| problem.message).unwrap_or_default()),
        }
    }
}
