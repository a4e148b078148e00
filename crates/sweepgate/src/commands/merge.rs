//! `merge`: join shards, judge and report.

use std::path::PathBuf;

use sweepgate_spec::Player;
use sweepgate_sweep::{Error, Results};

use crate::app::Context;
use crate::cli::{ArmArgs, OutArgs, SpecArgs};
use crate::exit::{Exit, Problem};
use crate::folder::{self, Work};
use crate::project::Project;
use crate::terminal;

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
    let (dirs, folders): (Vec<PathBuf>, Vec<Results>) =
        open_all(&args.folders)?.into_iter().unzip();
    let first = OutArgs { out: dirs.into_iter().next() };
    let mut project = Project::load_stored(context, &args.spec, &args.arms.arms, &first)?;
    if matches!(project.plan.player, Player::Data(_)) {
        return Err(Problem::bad_input("a spec with `data` plays nothing, so it has no shards"));
    }
    let out = project.out_dir(&args.out);
    project.check_may_replace(&out)?;
    let merged = sweepgate_sweep::merge(&out, &project.plan, &folders, project.given())?;
    let work = Work { fingerprints: merged.fingerprints.clone(), ..Work::default() };
    let exit = folder::publish(context, &mut project, &merged.runs, &args.out, work);
    merged.lacking.iter().for_each(|sentence| terminal::warn(sentence));
    if merged.lacking.is_empty() { exit } else { exit.and(Ok(Exit::Incomplete)) }
}

/// A shard that never started leaves no folder, or an empty one. It counts as missing.
fn open_all(dirs: &[PathBuf]) -> Result<Vec<(PathBuf, Results)>, Problem> {
    let (mut folders, mut empty) = (Vec::new(), Vec::new());
    for dir in dirs {
        match Results::open(dir) {
            Ok(results) => folders.push((dir.clone(), results)),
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
