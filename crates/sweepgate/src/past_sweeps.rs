//! Enters a finished sweep in its folder's history.

use std::time::SystemTime;

use sweepgate_analysis::analyse;
use sweepgate_analysis::history::{GatedStat, SweepSummary};
use sweepgate_gates::{Runs, Schedule};
use sweepgate_spec::RunSource;
use sweepgate_store::{SeriesId, Writer};
use sweepgate_sweep::Error;
use xxhash_rust::xxh3::xxh3_128;

use crate::folder::Published;
use crate::git;
use crate::project::Project;

/// `other_series` hold the runs that the sweep uses besides its cells' own, such as those of bans.
pub(crate) fn add(
    store: &mut Writer,
    (project, runs): (&Project, &Runs),
    published: Published,
    other_series: &[SeriesId],
) -> Result<(), Error> {
    let plan = &project.plan;
    if matches!(plan.player, RunSource::Data(_)) {
        return Ok(());
    }
    let spec = spec_digest(project);
    let repeated = store.reader().repeated_sweep(&spec)?;
    let earlier = repeated.map(|id| store.reader().sweep_summary(id)).transpose()?.flatten();
    let analysed = || GatedStat::all_in(&analyse(plan, runs, &Schedule::counted(plan, runs), &[]));
    let mut summary = earlier.unwrap_or_else(|| SweepSummary {
        time: Some(humantime::format_rfc3339_seconds(SystemTime::now()).to_string()),
        ..SweepSummary::default()
    });
    // A repeat may have played runs that failed before, and the build may have been committed since.
    summary.stats = match published.stats {
        Some(stats) => stats,
        None if summary.outcome.is_some() => summary.stats,
        None => analysed(),
    };
    summary.outcome = Some(published.outcome);
    if let Some(head) = git::head(&plan.dir) {
        (summary.commit, summary.modified) = (Some(head.commit), head.is_modified);
    }
    Ok(store.add_sweep(&spec, other_series, &summary)?)
}

pub(crate) fn spec_digest(project: &Project) -> String {
    let spec = serde_json::json!([&*project.source.text, project.options.set]);
    format!("{:032x}", xxh3_128(spec.to_string().as_bytes()))
}
