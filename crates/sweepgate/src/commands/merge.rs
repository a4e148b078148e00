//! `merge`: join shards, judge and report.

use std::path::PathBuf;

use sweepgate_spec::RunSource;
use sweepgate_sweep::{Error, Results};

use crate::bans::BanRuns;
use crate::cli::{ArmArgs, OutArgs, SpecArgs};
use crate::context::Context;
use crate::exit::{Exit, Problem};
use crate::folder::{self, Product, Work};
use crate::project::Project;
use crate::{past_sweeps, terminal};

/// Join the folders of a sweep's shards, and report as if one machine had played them
#[derive(clap::Args)]
#[command(after_help = "Example:
  sweepgate run normal.yaml --shard 1/2 --out shards/1
  sweepgate run normal.yaml --shard 2/2 --out shards/2
  sweepgate merge normal.yaml shards/* --out results/normal")]
pub(crate) struct Args {
    #[command(flatten)]
    spec: SpecArgs,
    /// Results folders, which are only read
    #[arg(value_name = "DIR", required = true, value_hint = clap::ValueHint::DirPath)]
    folders: Vec<PathBuf>,
    #[command(flatten)]
    arms: ArmArgs,
    #[command(flatten)]
    out: OutArgs,
}

pub(crate) fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let (dirs, loaded) = match with_results(&args.folders) {
        Ok(dirs) => {
            let first = OutArgs { out: dirs.first().cloned() };
            (dirs, Project::load_stored(context, &args.spec, &args.arms.arms, &first))
        }
        Err(problem) => (Vec::new(), Err(problem)),
    };
    folder::produce(Product::Report, (&args.spec, &args.out), loaded, |project| {
        merge(project, &dirs, &args.out, context)
    })
}

fn merge(
    mut project: Project,
    dirs: &[PathBuf],
    out: &OutArgs,
    context: &Context,
) -> Result<Exit, Problem> {
    if matches!(project.plan.player, RunSource::Data(_)) {
        return Err(Problem::bad_input("a spec with `data` plays nothing, so it has no shards"));
    }
    folder::open(&project, out, Product::Report)?;
    let mut merged =
        sweepgate_sweep::merge(&project.out_dir(out), &project.plan, dirs, project.given())?;
    let work = Work { fingerprints: merged.fingerprints.clone(), ..Work::default() };
    let stored = sweepgate_sweep::Results::open(&project.out_dir(out)).ok();
    let bans = project.examine(&merged.runs, BanRuns::Stored(stored.as_ref()));
    let exit = bans.and_then(|bans| {
        let published = folder::publish(context, &project, (&merged.runs, &bans), None, out, work)?;
        let exit = published.outcome.into();
        past_sweeps::add(&mut merged.store, (&project, &merged.runs), published, &[])?;
        Ok(exit)
    });
    merged.lacking.iter().for_each(|sentence| terminal::warn(sentence));
    if merged.lacking.is_empty() { exit } else { exit.and(Ok(Exit::Incomplete)) }
}

/// A shard that never started leaves no folder, or an empty one. It counts as missing.
fn with_results(dirs: &[PathBuf]) -> Result<Vec<PathBuf>, Problem> {
    let (mut folders, mut empty) = (Vec::new(), Vec::new());
    for dir in dirs {
        match Results::open(dir) {
            Ok(_) => folders.push(dir.clone()),
            Err(Error::NoResults(why)) => empty.push(why),
            Err(error) => return Err(error.into()),
        }
    }
    if folders.is_empty() {
        let advice = "name the shards' own folders, each with its runs.sqlite";
        return Err(Problem::incomplete(format!("{}; {advice}", empty.join("; "))));
    }
    empty.iter().for_each(|why| terminal::warn(why));
    Ok(folders)
}
