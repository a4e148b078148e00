//! `run`: play what is missing, judge and report.

use sweepgate_sweep::Shard;

use super::{shard, slurm};
use crate::app::Context;
use crate::bans::BanRuns;
use crate::cli::{ArmArgs, OutArgs, PlayArgs, SpecArgs};
use crate::exit::{Exit, Problem};
use crate::folder::{self, Product};
use crate::past_sweeps;
use crate::project::Project;
use crate::session::Playing;

/// Play the runs that are not stored yet, judge every cell and write the reports
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sweepgate run normal.yaml --arm n20 --set profile=weak")]
pub(crate) struct Args {
    #[command(flatten)]
    spec: SpecArgs,
    #[command(flatten)]
    arms: ArmArgs,
    #[command(flatten)]
    out: OutArgs,
    #[command(flatten)]
    play: PlayArgs,
    /// Play only share I of N, from 1, for `merge` to join [default --out: results/NAME/shards/I-of-N]
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Play the runs as a Slurm job array, as the spec's `slurm` section says, and wait for it
    #[arg(long, conflicts_with_all = ["shard", "jobs"])]
    slurm: bool,
}

pub(crate) fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let loaded = Project::load(context, &args.spec, &args.arms.arms)
        .inspect(|project| drop(project.warn_of_small_blocks()));
    match args.shard {
        Some(shard) => shard::run(context, &loaded?, shard, &args.out, &args.play),
        None => folder::produce(Product::Report, (&args.spec, &args.out), loaded, |project| {
            sweep(project, &args, context)
        }),
    }
}

fn sweep(mut project: Project, args: &Args, context: &Context) -> Result<Exit, Problem> {
    let mut playing = Playing::open(context, &project, &args.out, &args.play, Product::Report)?;
    let (plan, given) = (&project.plan, project.given());
    let runs = match args.slurm {
        true => playing.session.sweep_on_slurm(plan, given, &slurm::launcher(&project)?)?,
        false => playing.session.sweep(plan, given)?,
    };
    let bans = project.examine(&runs, BanRuns::Play(&mut playing.session));
    // The folder stays locked until its reports are written.
    let work = playing.finish();
    let exit = bans.and_then(|bans| {
        let published = folder::publish(context, &project, (&runs, &bans), &args.out, work)?;
        let (exit, series) = (published.outcome.into(), playing.session.series());
        past_sweeps::add(playing.session.store(), (&project, &runs), published, &series)?;
        Ok(exit)
    });
    playing.session.close()?;
    exit
}
