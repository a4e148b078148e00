//! The stats that `diff` compares without a spec: those of `--stat`, and those that a sweep recorded.
//!
//! Both are text. They are read as part of a minimal spec, so that they have a spec's grammar.

use std::path::Path;

use serde_json::{Map, Value, json};
use sweepgate_analysis::diff::Build;
use sweepgate_core::{GameInfo, KnobValues};
use sweepgate_spec::{Cell, Environment, Options, Plan, Source, Stat};
use sweepgate_store::{MetricRecord, StatRecord, SweepRecord};

use crate::exit::Problem;

/// Reads one `--stat`.
pub(super) fn parse(text: &str, build: &Build) -> Result<Stat, Problem> {
    let refuse = |why: &str| Problem::bad_input(format!("--stat `{text}`: {why}"));
    let plan = read(json!([text]), Map::new(), build).map_err(|why| refuse(&why))?;
    let stat = plan.show.first().or(plan.grouped.first().map(|grouped| &grouped.stat));
    let stat = stat.filter(|stat| !stat.is_extreme()).cloned();
    stat.ok_or_else(|| refuse("`min` and `max` have no test; use a percentile, such as p5 or p95"))
}

/// A plan with the cells of `build`, and with the metrics and stats of `sweep` if there is one.
pub(super) fn plan_of(build: &Build, sweep: Option<&SweepRecord>) -> Result<Plan, Problem> {
    let (metrics, stats) = sweep.map_or((&[][..], &[][..]), |sweep| (&sweep.metrics, &sweep.stats));
    let entry = |StatRecord { stat, by, .. }: &StatRecord| match by.is_empty() {
        true => json!(stat),
        false => json!({"stat": stat, "by": by}),
    };
    let section = |metric: &MetricRecord| {
        let keys = [("expr", &metric.expr), ("censored_when", &metric.censored_when)];
        let given = keys.into_iter().filter_map(|(key, text)| Some((key, text.clone()?)));
        (metric.name.clone(), given.chain([("help", "recorded".to_owned())]).collect::<Value>())
    };
    let show = stats.iter().map(entry).collect();
    let mut plan = read(show, metrics.iter().map(section).collect(), build).map_err(|why| {
        Problem::bad_input(format!("the stats that the sweep recorded cannot be read: {why}"))
    })?;
    for metric in &mut plan.metrics {
        if let Some(recorded) = metrics.iter().find(|recorded| recorded.name == metric.name) {
            (metric.cap, metric.absent) = (recorded.cap.clone(), recorded.absent.clone());
            metric.missing.clone_from(&recorded.missing);
        }
    }
    let cells = build.cells.iter().map(|cell| Cell { name: cell.name.clone(), ..Cell::default() });
    plan.cells = cells.collect();
    for grouped in &mut plan.grouped {
        grouped.lines = (0..build.cells.len()).map(|cell| vec![vec![cell]]).collect();
    }
    Ok(plan)
}

fn read(show: Value, metrics: Map<String, Value>, build: &Build) -> Result<Plan, String> {
    let mut spec = json!({
        "command": {"run": ["game", "{seed}", "{knobs}"]},
        "seeds": {"A": {"from": 0, "count": 1}},
    });
    if !build.seeded {
        spec["command"] = json!({"run": ["game", "{knobs}"], "seeded": false});
    }
    // Only `knob.NAME` needs its knob to be declared.
    let texts = format!("{show}{}", json!(metrics));
    let mut knobs: KnobValues = build.cells.iter().flat_map(|cell| cell.knobs.clone()).collect();
    knobs.retain(|name, _| texts.contains("knob.") && texts.contains(name));
    for (key, section) in [("show", show), ("metrics", metrics.into()), ("set", json!(knobs))] {
        if section != json!([]) && section != json!({}) {
            spec[key] = section;
        }
    }
    let source = Source::decode(Path::new("stats.yaml"), spec.to_string().as_bytes())?;
    sweepgate_spec::plan(&source, &mut NoFiles, &Options::default()).map_err(|found| {
        let errors = found.items.into_iter().filter(|item| item.is_error);
        let sentences = errors.flat_map(|item| [Some(item.message), item.help]).flatten();
        sentences.collect::<Vec<_>>().join("; ")
    })
}

struct NoFiles;

impl Environment for NoFiles {
    fn games(&self) -> Vec<&GameInfo> {
        Vec::new()
    }
}
