//! `tune`: search several knobs for the least change that passes the gates.

use std::sync::Arc;

use sweepgate_core::RunTable;
use sweepgate_gates::Outcome;
use sweepgate_report::tune::{TunedCandidate, TunedSpec, VALUE_FILES, document, files};
use sweepgate_search::tune::{Tuning, check, tune};
use sweepgate_search::{Error as SearchError, Runner, Trial};
use sweepgate_spec::{CellId, Plan};

use super::apply::tuned::TunedPatch;
use crate::cli::{OutArgs, PlayArgs, SpecArgs};
use crate::context::Context;
use crate::exit::{Exit, Problem};
use crate::folder::{self, Product};
use crate::project::Project;
use crate::session::Playing;
use crate::terminal;

/// Search the knobs under the spec's `tune` for the least change that passes the gates
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  sweepgate tune tune-normal.yaml

Exit codes:
  0 a setting is confirmed   1 none passes   2 bad usage or spec   3 inconclusive   4 runs failed")]
pub(crate) struct Args {
    #[command(flatten)]
    spec: SpecArgs,
    /// Each number searches on seeds of its own. The confirmation's seeds stay the same
    #[arg(long, value_name = "N", default_value_t = 0)]
    search_seed: u64,
    #[command(flatten)]
    out: OutArgs,
    #[command(flatten)]
    play: PlayArgs,
}

pub(crate) fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let loaded = Project::load(context, &args.spec, &[]);
    folder::produce(Product::Tune, (&args.spec, &args.out), loaded, |it| search(it, &args, context))
}

fn search(mut project: Project, args: &Args, context: &Context) -> Result<Exit, Problem> {
    check(&project.plan).map_err(Problem::bad_input)?;
    let mut seen = Vec::new();
    let playing = Playing::open(context, &project, &args.out, &args.play, Product::Tune)?;
    let found = playing.search(|runner| {
        seen.clear();
        let mut witness = Witness { runner, seen: &mut seen };
        tune(&project.plan, args.search_seed, &mut witness, sweepgate_analysis::failing_flags)
    });
    // A metric that a command never prints is a mistake in the spec, and is shown as one.
    if !matches!(&found, Err(problem) if problem.exit != Exit::Incomplete) {
        project.observe(&seen)?;
    }
    let tuning = found?;

    let dir = project.out_dir(&args.out);
    let accepted = tuning.outcome == Outcome::Accepted;
    let spec = tuned_spec(&project.plan, &tuning);
    let mut files = files(&tuning, &spec)?;
    files.extend(TunedPatch::file(&project.plan, &tuning.knobs).filter(|_| accepted));
    folder::write_files(&dir, &files)?;
    terminal::show(context, &tuning, || document(&tuning, &spec))?;
    let [arm, flat] = VALUE_FILES;
    let values = if accepted { format!("{arm}, {flat}, ") } else { String::new() };
    let dir = dir.display();
    terminal::footer(&format!("In {dir}: {values}tune.json, charts/tune.png"));
    Ok(tuning.outcome.into())
}

fn tuned_spec(plan: &Plan, tuning: &Tuning) -> TunedSpec {
    let (tuned, knobs) = (plan.tune.as_ref().map_or(&[][..], |tune| &tune.cells), &tuning.knobs);
    let candidate = |cells: Vec<CellId>| TunedCandidate {
        name: plan.name_of(&cells),
        arm: plan.cells[cells[0]].arm.clone(),
        points: cells.iter().map(|&id| plan.cells[id].point.clone()).collect(),
    };
    let is_tuned = |cells: &Vec<CellId>| cells.iter().any(|id| tuned.contains(id));
    let links = plan.knobs.links.iter().filter(|link| knobs.contains_key(&link.name));
    let driven: Vec<&String> = links.flat_map(|link| &link.drives).map(|(name, _)| name).collect();
    let varied = plan.vary(&plan.cells[tuned[0]], knobs);
    let mut game_knobs = varied.map_or_else(|_| knobs.clone(), |cell| plan.setting(&cell));
    game_knobs.retain(|name, _| knobs.contains_key(name) || driven.contains(&name));
    TunedSpec {
        candidates: plan.candidates().into_iter().filter(is_tuned).map(candidate).collect(),
        units: tuning.changes.iter().map(|change| plan.knobs.unit(&change.knob)).collect(),
        game_knobs,
    }
}

/// Keeps the runs that a search is given.
struct Witness<'a> {
    runner: &'a mut dyn Runner,
    seen: &'a mut Vec<Arc<RunTable>>,
}

impl Runner for Witness<'_> {
    fn play(&mut self, trials: &[Trial]) -> Result<Vec<RunTable>, SearchError> {
        let tables = self.runner.play(trials)?;
        let with_metrics = tables.iter().filter(|table| table.len() > table.failures().len());
        self.seen.extend(with_metrics.cloned().map(Arc::new));
        Ok(tables)
    }

    fn recorded(&self, cell: CellId) -> Result<RunTable, SearchError> {
        self.runner.recorded(cell)
    }
}
