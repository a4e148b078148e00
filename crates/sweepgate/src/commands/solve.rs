//! `solve`: find the value of one knob that brings a stat to a target.

use sweepgate_report::line::solve::document;
use sweepgate_search::line::{SolveFinding, solve};

use super::line::LineArgs;
use crate::app::Context;
use crate::exit::{Exit, Problem};

/// Find the value of one knob that brings a stat to a number, or to another arm's
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  sweepgate solve economy.yaml --arm normal \\
    --knob gold_mult_normal --between 1 2.5 --target 'ratio(gold, minutes) = hard'

Exit codes:
  0 solved   1 out of reach or jumped over   2 bad usage or spec   3 unresolved   4 runs failed")]
pub(crate) struct Args {
    /// What to reach, such as 'rate(won) = 50%' or 'median(survival_s) = 2 * hard'
    #[arg(long, value_name = "STAT = TARGET")]
    target: String,
    #[command(flatten)]
    line: LineArgs,
}

pub(crate) fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let found = args.line.search(
        context,
        "solve",
        |plan, question, player| solve(plan, question, &args.target, player),
        document,
    )?;
    Ok(match found.finding {
        SolveFinding::Solved | SolveFinding::Nearest => Exit::Success,
        SolveFinding::JumpedOver | SolveFinding::OutOfReach => Exit::Rejected,
        SolveFinding::Unresolved => Exit::Inconclusive,
    })
}
