//! The commands, and the flags that several of them share.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use crate::commands::*;
use crate::context::Context;
use crate::exit::{Exit, Problem};

/// Plays a game on many seeds and says which settings pass, how sure that is, and what is noise.
#[derive(Parser)]
#[command(name = "sweepgate", version, max_term_width = 100, after_help = AFTER_HELP)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print the result as JSON, and nothing else, on standard output
    #[arg(long, global = true, display_order = 100)]
    pub json: bool,
}

const AFTER_HELP: &str = "\
Example:
  sweepgate init --example normal
  sweepgate run normal.yaml

Exit codes:
  0 accepted or ungated   1 rejected   2 bad usage, spec or data
  3 inconclusive          4 runs failed or are missing, or results could not be written";

#[derive(Subcommand)]
pub(crate) enum Command {
    Run(run::Args),
    Plan(plan::Args),
    Report(report::Args),
    Check(check::Args),
    Replay(replay::Args),
    Diff(diff::Args),
    History(history::Args),
    Prune(prune::Args),
    Merge(merge::Args),
    Cliff(cliff::Args),
    Solve(solve::Args),
    Tune(tune::Args),
    Knobs(knobs::Args),
    Apply(apply::Args),
    Fit(fit::Args),
    Models(models::Args),
    Init(init::Args),
    Schema(schema::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Exit, Problem> {
        match self {
            Self::Run(args) => run::run(args, context),
            Self::Plan(args) => plan::run(args, context),
            Self::Report(args) => report::run(args, context),
            Self::Check(args) => check::run(args, context),
            Self::Replay(args) => replay::run(args, context),
            Self::Diff(args) => diff::run(args, context),
            Self::History(args) => history::run(&args, context),
            Self::Prune(args) => prune::run(&args, context),
            Self::Merge(args) => merge::run(args, context),
            Self::Cliff(args) => cliff::run(args, context),
            Self::Solve(args) => solve::run(args, context),
            Self::Tune(args) => tune::run(args, context),
            Self::Knobs(args) => knobs::run(&args, context),
            Self::Apply(args) => apply::run(&args, context),
            Self::Fit(args) => fit::run(args, context),
            Self::Models(args) => models::run(args, context),
            Self::Init(args) => init::run(args, context),
            Self::Schema(args) => schema::run(args, context),
            Self::Completions(args) => completions::run(&args, context),
        }
    }
}

/// A spec, and what the command line changes in it.
#[derive(Args, Clone, Debug)]
pub(crate) struct SpecArgs {
    /// The experiment's YAML file
    #[arg(value_hint = clap::ValueHint::FilePath)]
    pub spec: PathBuf,
    /// Replace a knob's value in the spec's top-level `set`; may be repeated
    #[arg(long, value_name = "KNOB=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
}

#[derive(Args, Clone, Debug)]
pub(crate) struct ArmArgs {
    /// Only this arm or cell, and those that it is compared with; may be repeated
    #[arg(long = "arm", value_name = "NAME")]
    pub arms: Vec<String>,
}

#[derive(Args, Clone, Debug)]
pub(crate) struct OutArgs {
    /// The results folder [default: results/NAME]
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    pub out: Option<PathBuf>,
}

/// A spec that only says which results folder is meant.
#[derive(Args, Clone, Debug)]
pub(crate) struct FolderArgs {
    /// The experiment's YAML file
    #[arg(value_hint = clap::ValueHint::FilePath)]
    pub spec: PathBuf,
    #[command(flatten)]
    pub out: OutArgs,
}

#[derive(Args, Clone, Debug)]
pub(crate) struct PlayArgs {
    /// How many runs to play at once [default: the number of cores]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    jobs: Option<u16>,
    /// Play every run anew, whatever is stored
    #[arg(long)]
    pub fresh: bool,
}

impl PlayArgs {
    pub fn jobs(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        self.jobs.map_or_else(cores, usize::from)
    }
}

fn assignment(text: &str) -> Result<(String, String), String> {
    let (knob, value) = text.split_once('=').ok_or("write it as KNOB=VALUE")?;
    Ok((knob.trim().to_owned(), value.to_owned()))
}
