//! `solve`: find the value of one knob that brings a stat to a target.

use sweepgate_report::line;
use sweepgate_search::Runner;
use sweepgate_search::line::{SolveFinding, solve, solve_each};

use super::line::LineArgs;
use crate::context::Context;
use crate::exit::{Exit, Problem};

/// Find the value of one knob that brings a stat to a number, or to another arm's
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  sweepgate solve economy.yaml --arm normal \\
    --knob gold_mult_normal --between 1 2.5 --target 'ratio(gold, minutes) = hard'
  sweepgate solve levels.yaml --each level --knob moves --between 10 60

Exit codes:
  0 solved   1 out of reach or jumped over   2 bad usage or spec   3 unresolved   4 runs failed")]
pub(crate) struct Args {
    /// What to reach, such as 'rate(won) = 50%' or 'median(survival_s) = 2 * hard' [default: a gate's]
    #[arg(long, value_name = "STAT = TARGET")]
    target: Option<String>,
    /// Solve for every value of this knob of the grid, and give one table
    #[arg(long, value_name = "KNOB")]
    each: Option<String>,
    #[command(flatten)]
    line: LineArgs,
}

pub(crate) fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let target = args.target.as_deref();
    let findings = match &args.each {
        Some(each) => {
            let search = |plan: &_, question: &_, runner: &mut dyn Runner| {
                solve_each(plan, question, target, each, runner)
            };
            let table = args.line.search(
                context,
                "solve",
                search,
                line::each::document,
                Some(line::each::csv),
            )?;
            table.solutions.iter().map(|row| row.solution.finding).collect()
        }
        None => {
            let search = |plan: &_, question: &_, runner: &mut dyn Runner| {
                solve(plan, question, target, runner)
            };
            vec![args.line.search(context, "solve", search, line::solve::document, None)?.finding]
        }
    };
    Ok(
        match findings
            .iter()
            .any(|it| matches!(it, SolveFinding::JumpedOver | SolveFinding::OutOfReach))
        {
            true => Exit::Rejected,
            false if findings.contains(&SolveFinding::Unresolved) => Exit::Inconclusive,
            false => Exit::Success,
        },
    )
}
