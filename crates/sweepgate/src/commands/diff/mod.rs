//! `diff`: two results folders, seed for seed.

mod stats;

use std::path::PathBuf;

use sweepgate_analysis::diff::{AskedStats, Both, Change, diff_with};

use crate::cli::SpecArgs;
use crate::context::Context;
use crate::exit::{Exit, Problem};
use crate::project::Project;
use crate::{builds, terminal};

/// Compare two results folders seed for seed: identical, within noise or changed
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  sweepgate diff results/main results/my-branch

Exit codes:
  0 identical   3 within noise   1 changed")]
pub(crate) struct Args {
    /// The earlier results: a folder, or its runs.parquet
    #[arg(value_hint = clap::ValueHint::AnyPath)]
    before: PathBuf,
    /// The later results
    #[arg(value_hint = clap::ValueHint::AnyPath)]
    after: PathBuf,
    /// Take the gated and shown stats from this spec, those that pool cells included
    #[arg(long, value_hint = clap::ValueHint::FilePath)]
    spec: Option<PathBuf>,
    /// Compare only this stat, such as 'median(survival_s)'; may be repeated
    #[arg(long = "stat", value_name = "STAT")]
    stats: Vec<String>,
}

pub(crate) fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let load = |spec| Project::load(context, &SpecArgs { spec, set: Vec::new() }, &[]);
    let project = args.spec.map(load).transpose()?;
    let (earlier, earlier_sweep) = builds::read(&args.before)?;
    let (later, later_sweep) = builds::read(&args.after)?;
    let sweep = later_sweep.or(earlier_sweep).filter(|_| project.is_none());
    let plan = match project {
        Some(project) => project.plan,
        None => stats::plan_of(&later, sweep.as_ref()).or_else(|problem| {
            terminal::warn(&format!("{problem}; give --spec to compare them"));
            stats::plan_of(&later, None)
        })?,
    };
    let mut asked = AskedStats::of(&plan);
    let recorded = sweep.into_iter().flat_map(|sweep| sweep.stats);
    asked.gated.extend(recorded.filter(|stat| stat.is_gated).map(|stat| stat.stat));
    asked.only =
        args.stats.iter().map(|text| stats::parse(text, &later)).collect::<Result<_, _>>()?;
    let found = diff_with(&earlier, &later, Some(&asked)).map_err(Problem::bad_input)?;
    let (before, after) = (&*args.before.to_string_lossy(), &*args.after.to_string_lossy());
    terminal::show(context, &found, || {
        sweepgate_report::diff::document(&found, Both { before, after })
    })?;
    Ok(match found.outcome {
        Change::Identical => Exit::Success,
        Change::WithinNoise => Exit::Inconclusive,
        Change::Changed => Exit::Rejected,
    })
}
