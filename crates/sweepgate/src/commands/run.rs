//! `run`: play what is missing, judge and report.

use crate::app::Context;
use crate::cli::{ArmArgs, OutArgs, PlayArgs, SpecArgs};
use crate::exit::{Exit, Problem};
use crate::folder;
use crate::project::Project;
use crate::session::Playing;

/// Play the runs that are not stored yet, judge every cell and write the reports
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sweepgate run experiments/normal.yaml --arm n20 --set profile=weak"
)]
pub(crate) struct Args {
    #[command(flatten)]
    spec: SpecArgs,
    #[command(flatten)]
    arms: ArmArgs,
    #[command(flatten)]
    out: OutArgs,
    #[command(flatten)]
    play: PlayArgs,
}

pub(crate) fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let mut project = Project::load(context, &args.spec, &args.arms.arms)?;
    project.warn_of_small_blocks();
    let mut playing = Playing::open(context, &project, &args.out, &args.play)?;
    let runs = playing.session.sweep(&project.plan, project.given())?;
    // The folder stays locked until its reports are written.
    let exit = folder::publish(context, &mut project, &runs, &args.out, playing.finish());
    playing.session.close()?;
    exit
}
