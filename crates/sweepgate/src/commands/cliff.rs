//! `cliff`: find where a small change of one knob makes a large change in a stat.

use sweepgate_report::line::cliff::document;
use sweepgate_search::line::{CliffFinding, cliff};

use super::line::LineArgs;
use crate::context::Context;
use crate::exit::{Exit, Problem};

/// Find where a small change of one knob makes a large change in a stat
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  sweepgate cliff towers-cliff.yaml --arm flat \\
    --knob tower_damage --between 0.8 1.1 --stat 'rate(won)'

Exit codes:
  0 cliff, gradual or flat   2 bad usage or spec   3 unresolved   4 runs failed")]
pub(crate) struct Args {
    /// The stat to watch, such as 'median(survival_s)'
    #[arg(long)]
    stat: String,
    #[command(flatten)]
    line: LineArgs,
}

pub(crate) fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let found = args.line.search(
        context,
        "cliff",
        |plan, question, player| cliff(plan, question, &args.stat, player),
        document,
        None,
    )?;
    Ok(match found.finding {
        CliffFinding::Cliff | CliffFinding::Gradual | CliffFinding::Flat => Exit::Success,
        CliffFinding::Unresolved => Exit::Inconclusive,
    })
}
