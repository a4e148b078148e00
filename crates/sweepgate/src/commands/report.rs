//! `report`: judge stored runs under the spec as it is now.

use sweepgate_spec::RunSource;
use sweepgate_store::FolderLock;
use sweepgate_sweep::{Error, Results};

use crate::bans::BanRuns;
use crate::cli::{ArmArgs, OutArgs, SpecArgs};
use crate::context::Context;
use crate::exit::{Exit, Problem};
use crate::folder::{self, Product, Work};
use crate::project::Project;
use crate::terminal;

/// Judge the stored runs again under the spec's present gates, playing nothing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sweepgate report normal.yaml --json")]
pub(crate) struct Args {
    #[command(flatten)]
    spec: SpecArgs,
    #[command(flatten)]
    arms: ArmArgs,
    #[command(flatten)]
    out: OutArgs,
}

pub(crate) fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let mut project = Project::load_stored(context, &args.spec, &args.arms.arms, &args.out)?;
    let dir = project.out_dir(&args.out);
    let results = match project.plan.player {
        RunSource::Data(_) => None,
        _ => Some(Results::open(&dir).map_err(|error| match error {
            Error::NoResults(why) => Error::NoResults(format!("{why}; `run` the spec first")),
            other => other,
        })?),
    };
    folder::open(&project, &args.out, Product::Report)?;
    let _lock = FolderLock::take(&dir).map_err(Error::from)?;
    let (runs, fingerprints) = match &results {
        Some(results) => (results.runs(&project.plan, project.given())?, results.fingerprints()?),
        None => (project.given().into_iter().map(|(_, table)| table).collect(), Vec::new()),
    };
    if let Some(results) = &results
        && results.game_has_changed(&project.plan, &project.source.path)?
    {
        terminal::note("the game's files have changed since; these are the earlier build's runs");
    }
    let bans = project.examine(&runs, BanRuns::Stored(results.as_ref()))?;
    let work = Work { fingerprints, ..Work::default() };
    Ok(folder::publish(context, &project, (&runs, &bans), None, &args.out, work)?.outcome.into())
}
