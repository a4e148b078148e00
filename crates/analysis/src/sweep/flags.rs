//! The flags that one cell's runs raise.

use std::collections::HashSet;

use sweepgate_core::text::{count, list};
use sweepgate_gates::{CellVerdict, Verdict};
use sweepgate_spec::Summary;

use super::catalog::ReportedStat;
use super::view::CellView;
use crate::report::{CellReport, Flag, FlagKind};

pub(super) fn of_cell(view: &CellView, report: &CellReport, judged: &CellVerdict) -> Vec<Flag> {
    let mut flags: Vec<Flag> =
        failed_runs(view, report).into_iter().chain(judged.constant.map(constant)).collect();
    flags.extend(missing_values(view));
    flags.extend(view.sweep.catalog.stats.iter().filter_map(|entry| censored(view, entry, report)));
    if judged.verdict.is_some_and(Verdict::passes) {
        flags.extend(may_be_luck(view, report, judged));
        flags.extend(single_block(view, report));
        flags.extend(at_bound(view, report));
    }
    flags
}

impl Flag {
    fn on_cell(kind: FlagKind, detail: String) -> Self {
        Self { kind, metric: None, stat: None, detail }
    }

    pub(super) fn on_stat(kind: FlagKind, entry: &ReportedStat, detail: String) -> Self {
        Self { kind, metric: Some(entry.metric()), stat: Some(entry.info.text.clone()), detail }
    }
}

fn failed_runs(view: &CellView, report: &CellReport) -> Option<Flag> {
    let first = report.failures.first()?;
    let remedy = if view.is_played() {
        "replay one to see why"
    } else {
        "find out why where they were recorded"
    };
    let detail = format!(
        "{} of {} failed (seed {}: {}); {remedy}.",
        report.pooled.failed,
        count(report.pooled.runs, "run"),
        first.seed,
        first.cause
    );
    Some(Flag::on_cell(FlagKind::FailedRuns, detail))
}

fn missing_values(view: &CellView) -> Vec<Flag> {
    let table = view.runs.table;
    let remedy = if view.is_played() {
        "have the game always report one"
    } else {
        "record one for every run"
    };
    let (mut flags, mut flagged) = (Vec::new(), HashSet::new());
    for (entry, column) in view.sweep.catalog.stats.iter().zip(&view.columns) {
        let mut lacking =
            view.pooled.iter().filter(|&&row| !column.has(row) && !view.has_failed(row));
        let Some(&first) = lacking.next() else { continue };
        let names = entry.stat.arguments().flat_map(|argument| argument.names());
        let lacks = |name: &&str| {
            view.evaluator
                .metric(name)
                .get(first)
                .is_none_or(|v| v.as_number().is_some_and(f64::is_infinite))
        };
        let metric = names.into_iter().find(lacks).map_or_else(|| entry.metric(), str::to_owned);
        if flagged.insert(metric.clone()) {
            let detail = format!(
                "{} of {} (first: seed {}) give `{}` no finite value, so it describes the others \
                 only and gates count them as failed; {remedy}.",
                1 + lacking.count(),
                count(
                    view.pooled.len(),
                    if view.sweep.plan.keeps_all_rows() { "row" } else { "run" }
                ),
                table.seeds()[first],
                entry.info.text
            );
            flags.push(Flag {
                metric: Some(metric),
                ..Flag::on_stat(FlagKind::MissingValues, entry, detail)
            });
        }
    }
    flags
}

fn constant(runs: usize) -> Flag {
    let detail = format!(
        "All {runs} runs gave the same metrics, so they count as one; check that the game uses its \
         seed, or if it has no chance in it, declare `deterministic: true`."
    );
    Flag::on_cell(FlagKind::Constant, detail)
}

fn censored(view: &CellView, entry: &ReportedStat, report: &CellReport) -> Option<Flag> {
    let pooled =
        report.pooled.stats.get(&entry.info.text).filter(|stat| stat.at_least || stat.at_most)?;
    let condition = view.sweep.plan.metric(&entry.metric()).and_then(|m| m.censored_when.as_ref());
    let unsaid = condition.map_or(0, |condition| {
        let stopped = view.evaluator.evaluate(condition);
        view.pooled
            .iter()
            .filter(|&&row| stopped.values[row].is_nan() && !view.has_failed(row))
            .count()
    });
    let remedy = match (condition, &entry.stat.summary) {
        (Some(condition), _) if unsaid > 0 => {
            format!(
                "`{condition}` has no value in {}, which counts as stopped; report it in every run",
                count(unsaid, "run")
            )
        }
        (_, Summary::Mean) => {
            "it is the mean up to the cap; raise the cap, or use a median".to_owned()
        }
        _ => "raise the cap to see how far it goes".to_owned(),
    };
    let bound = if pooled.at_least { "a lower" } else { "an upper" };
    let detail = format!(
        "Runs reached the cap, so `{}` {} is only {bound} bound: {remedy}.",
        entry.info.text,
        entry.estimate(pooled)
    );
    Some(Flag::on_stat(FlagKind::Censored, entry, detail))
}

fn may_be_luck(view: &CellView, report: &CellReport, judged: &CellVerdict) -> Option<Flag> {
    let (gate, _) =
        report.gates.iter().zip(&judged.gates).find(|(_, judged)| !judged.clears_among_all)?;
    let entry = &ReportedStat::new(view.sweep.plan, view.sweep.plan.gates[gate.gate].check.stat()?);
    let detail = format!(
        "`{}` passes, but not once its interval is widened for the {} gated {}s, among which \
         one can get this far by luck; confirm it alone on fresh seeds.",
        gate.title(),
        view.sweep.gated,
        view.sweep.choice()
    );
    Some(Flag::on_stat(FlagKind::MayBeLuck, entry, detail))
}

fn single_block(view: &CellView, report: &CellReport) -> Option<Flag> {
    let plan = view.sweep.plan;
    // A cell that plays until decided is not judged block by block.
    let matters = plan.until_decided().is_none() || plan.fail_on.contains(&FlagKind::SingleBlock);
    let (name, block) = report.blocks.first().filter(|_| matters && report.blocks.len() == 1)?;
    let has_stopped = plan.stops_early() && report.stopped_after.is_some();
    let remedy = match has_stopped && plan.blocks.len() > 1 {
        true => "turn `stop_early` off to see it repeat on the next",
        false => "add a second block to see it repeat",
    };
    let detail =
        format!("The pass rests on {} of block {name} alone; {remedy}.", count(block.runs, "run"));
    Some(Flag::on_cell(FlagKind::SingleBlock, detail))
}

fn at_bound(view: &CellView, report: &CellReport) -> Option<Flag> {
    let at_bound = |name: &String| {
        let (knob, value) =
            (view.sweep.plan.knobs.get(name)?, report.knobs.get(name)?.as_number()?);
        [knob.min, knob.max].contains(&Some(value)).then(|| format!("{name}={value}"))
    };
    let choices =
        view.sweep.catalog.varied.keys().filter(|name| !view.sweep.plan.situations.contains(name));
    let stuck: Vec<String> = choices.filter_map(at_bound).collect();
    let detail = format!(
        "{} is as far as the game allows, which leaves no room to go on if playtests ask for \
         more; prefer a passing cell inside the bounds.",
        list(&stuck)
    );
    (!stuck.is_empty()).then(|| Flag::on_cell(FlagKind::AtBound, detail))
}
