//! `run`: play what is missing, judge and report.

use std::time::Instant;

use sweepgate_gates::Schedule;
use sweepgate_spec::{RunSource, Stopping};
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
use crate::stopping::{Budget, StoppingArgs};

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
    stopping: StoppingArgs,
    /// Play until decided, but for at most this long, such as 90s, 10m or 2h
    #[arg(long, value_name = "DURATION", value_parser = Budget::parse)]
    #[arg(conflicts_with_all = ["shard", "slurm", "regressions_only"])]
    budget: Option<Budget>,
    #[command(flatten)]
    against: AgainstArgs,
    /// Play only share I of N, from 1, for `merge` to join [default --out: results/NAME/shards/I-of-N]
    #[arg(long, value_name = "I/N", conflicts_with_all = StoppingArgs::FLAGS)]
    shard: Option<Shard>,
    /// Play the runs as a Slurm job array, as the spec's `slurm` section says, and wait for it
    #[arg(long, conflicts_with_all = ["shard", "jobs"], conflicts_with_all = StoppingArgs::FLAGS)]
    slurm: bool,
}

pub(crate) fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let loaded = load(&args, context);
    match args.shard {
        Some(shard) => shard::run(context, &loaded?, shard, &args.out, &args.play),
        None => folder::produce(Product::Report, (&args.spec, &args.out), loaded, |project| {
            sweep(project, &args, context)
        }),
    }
}

fn load(args: &Args, context: &Context) -> Result<Project, Problem> {
    let mut project = Project::load(context, &args.spec, &args.arms.arms)?;
    // A cell that stops at an early look has too few runs to show that it has moved.
    let plays_all =
        args.against.regressions_only && !matches!(project.plan.player, RunSource::Data(_));
    let asked = args.stopping.stopping(&project.plan, args.budget.is_some());
    project.stop_as(plays_all.then_some(Stopping::Never).or(asked))?;
    project.warn_of_small_blocks();
    Ok(project)
}

fn sweep(mut project: Project, args: &Args, context: &Context) -> Result<Exit, Problem> {
    let deadline = |parts| args.budget.and_then(|budget| budget.deadline(parts));
    // An earlier revision gets half of the time.
    let earlier = args.against.prepare(context, &project, (&args.out, &args.play), deadline(2))?;
    let mut playing = Playing::open(context, &project, &args.out, &args.play, Product::Report)?;
    let (plan, given) = (&project.plan, project.given());
    let mut runs = match args.slurm {
        true => playing.session.sweep_on_slurm(plan, given, &slurm::launcher(&project)?)?,
        false => playing.session.sweep(plan, given, deadline(1))?,
    };
    let mut bans = project.examine(&runs, BanRuns::Play(&mut playing.session));
    // A command's runs tell what its metrics are, which can reopen a gate that seemed settled.
    let may_reopen = project.plan.stopping != Stopping::Never && project.options.observed.is_some();
    let has_time = deadline(1).is_none_or(|deadline| Instant::now() < deadline);
    if may_reopen
        && has_time
        && bans.is_ok()
        && !args.slurm
        && !Schedule::new(&project.plan).next_round(&runs).is_empty()
    {
        runs = playing.session.sweep(&project.plan, project.given(), deadline(1))?;
        bans = project.examine(&runs, BanRuns::Play(&mut playing.session));
    }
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
