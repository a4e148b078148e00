//! `tune`: search several knobs for the least change that passes the gates.

use std::sync::Arc;

use sweepgate_core::RunTable;
use sweepgate_gates::Outcome;
use sweepgate_report::tune::{VALUE_FILES, document, files};
use sweepgate_search::tune::{check, tune};
use sweepgate_search::{Error as SearchError, Runner, Trial};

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
    let mut files = files(&tuning)?;
    files.extend(TunedPatch::file(&project.plan, &tuning.knobs).filter(|_| accepted));
    folder::write_files(&dir, &files)?;
    terminal::show(context, &tuning, || document(&tuning))?;
    let [arm, flat] = VALUE_FILES;
    let values = if accepted { format!("{arm}, {flat}, ") } else { String::new() };
    let dir = dir.display();
    terminal::footer(&format!("In {dir}: {values}tune.json, charts/tune.png"));
    Ok(tuning.outcome.into())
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
}
