//! `run`: play what is missing, judge and report.

use sweepgate_sweep::Shard;

use super::{shard, slurm};
use crate::against::AgainstArgs;
use crate::bans::BanRuns;
use crate::cli::{ArmArgs, OutArgs, PlayArgs, SpecArgs};
use crate::context::Context;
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
    #[command(flatten)]
    against: AgainstArgs,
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
    if args.against.regressions_only {
        // A cell that is dropped at an early look has too few runs to show that it has moved.
        project.ignore_stop_early();
    }
    let earlier = args.against.prepare(context, &project, (&args.out, &args.play))?;
    let mut playing = Playing::open(context, &project, &args.out, &args.play, Product::Report)?;
    let (plan, given) = (&project.plan, project.given());
    let runs = match args.slurm {
        true => playing.session.sweep_on_slurm(plan, given, &slurm::launcher(&project)?)?,
        false => playing.session.sweep(plan, given)?,
    };
    let bans = project.examine(&runs, BanRuns::Play(&mut playing.session));
    // The folder stays locked until its reports are written.
    let mut work = playing.finish();
    work.played += earlier.as_ref().map_or(0, |earlier| earlier.played);
    let exit = bans.and_then(|bans| {
        let against = args.against.compare((&project, &runs), earlier.as_ref(), &playing.dir)?;
        let published =
            folder::publish(context, &project, (&runs, &bans), against.as_ref(), &args.out, work)?;
        let exit = args.against.exit(published.outcome, against.as_ref());
        let mut series = playing.session.series();
        series.extend(earlier.into_iter().flat_map(|earlier| earlier.series));
        past_sweeps::add(playing.session.store(), (&project, &runs), published, &series)?;
        Ok(exit)
    });
    playing.session.close()?;
    exit
}
