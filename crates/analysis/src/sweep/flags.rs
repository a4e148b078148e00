//! The flags that one cell's runs raise.

use sweepgate_core::text::{count, list, number};
use sweepgate_core::{Column, Value};
use sweepgate_gates::{CellVerdict, Measured, SIGNIFICANT, Verdict};
use sweepgate_spec::Summary;
use sweepgate_stats::{Finding, TwoGroups, fisher_exact, holm, mann_whitney, two_groups};

use super::catalog::{Entry, Shape};
use super::cell::View;
use super::distribution::Spread;
use super::wording::{p_value, with_unit};
use crate::report::{CellReport, Flag, FlagKind};

/// Where the runs divide into two groups, for each of the catalog's shapes.
pub(super) type Divides = Vec<Option<(FlagKind, f64)>>;

pub(super) fn of_cell(
    view: &View,
    report: &CellReport,
    judged: &CellVerdict,
) -> (Vec<Flag>, Divides) {
    let mut flags: Vec<Flag> =
        failed_runs(view, report).into_iter().chain(constant(view)).collect();
    flags.extend(missing_values(view));
    flags.extend(blocks_disagree(view, report));
    flags.extend(view.sweep.catalog.stats.iter().filter_map(|entry| censored(view, entry, report)));
    if judged.verdict.is_some_and(Verdict::passes) {
        flags.extend(may_be_luck(view, report, judged));
        flags.extend(single_block(view, report));
        flags.extend(at_bound(view, report));
    }
    let mut divides = Vec::new();
    for shape in &view.sweep.catalog.shapes {
        let found = groups(view, shape);
        divides.push(found.as_ref().map(|(flag, divide)| (flag.kind, *divide)));
        flags.extend(found.map(|(flag, _)| flag));
    }
    (flags, divides)
}

impl Flag {
    fn on_cell(kind: FlagKind, detail: String) -> Self {
        Self { kind, metric: None, stat: None, detail }
    }

    pub(super) fn on_stat(kind: FlagKind, entry: &Entry, detail: String) -> Self {
        Self { kind, metric: Some(entry.metric()), stat: Some(entry.info.text.clone()), detail }
    }
}

fn failed_runs(view: &View, report: &CellReport) -> Option<Flag> {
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

fn missing_values(view: &View) -> Vec<Flag> {
    let table = view.subject.table;
    let remedy = if view.is_played() {
        "have the game always report one"
    } else {
        "record one for every run"
    };
    let mut flags: Vec<Flag> = Vec::new();
    for (entry, measured) in view.sweep.catalog.stats.iter().zip(&view.measured) {
        let mut lacking =
            view.pooled.iter().filter(|&&row| !measured.has(table, row) && !view.has_failed(row));
        let Some(&first) = lacking.next() else { continue };
        let names = entry.stat.arguments().flat_map(|argument| argument.names());
        let lacks = |name: &&str| {
            view.evaluator
                .metric(name)
                .get(first)
                .is_none_or(|v| v.as_number().is_some_and(f64::is_infinite))
        };
        let metric = names.into_iter().find(lacks).map_or_else(|| entry.metric(), str::to_owned);
        if flags.iter().all(|flag| flag.metric.as_ref() != Some(&metric)) {
            let detail = format!(
                "{} of {} (first: seed {}) give `{}` no finite value, so it describes the others \
                 only and gates count them as failed; {remedy}.",
                1 + lacking.count(),
                count(view.pooled.len(), "run"),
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

/// Looks at every metric, shown or not: one that varies proves that the seed is used.
fn constant(view: &View) -> Option<Flag> {
    let table = view.subject.table;
    let rows = view.pooled.iter().copied().filter(|&row| !view.has_failed(row));
    let first = rows.clone().next()?;
    let varies = |column: &Column| {
        let echoes_seed =
            |row: usize| column.values.get(row) == Some(Value::Number(table.seeds()[row] as f64));
        let value = column.values.get(first);
        !view.sweep.plan.ignores(&column.name)
            && rows.clone().any(|row| column.values.get(row) != value)
            && !rows.clone().all(echoes_seed)
    };
    if table.columns().iter().any(varies) || rows.clone().nth(1).is_none() {
        return None;
    }
    let runs = rows.count();
    let detail = format!(
        "All {runs} runs gave the same metrics, so they count as one; unless the game has no \
         chance in it here, check that it uses its seed."
    );
    Some(Flag::on_cell(FlagKind::Constant, detail))
}

/// Tests each block against the rest, with Holm's correction over the cell's stats and blocks.
fn blocks_disagree(view: &View, report: &CellReport) -> Vec<Flag> {
    let (mut tests, mut p_values) = (Vec::<&Entry>::new(), Vec::new());
    for (entry, measured) in view.sweep.catalog.stats.iter().zip(&view.measured) {
        if tests.iter().any(|other| other.stat.arguments().eq(entry.stat.arguments())) {
            continue;
        }
        for p in blocks_against_the_rest(view, measured) {
            p_values.push(p);
            tests.push(entry);
        }
    }
    let mut found: Vec<_> =
        tests.into_iter().zip(holm(&p_values)).filter(|(_, p)| *p < SIGNIFICANT).collect();
    found.dedup_by(|(a, _), (b, _)| a.stat == b.stat);
    let flag = |(entry, p): (&Entry, f64)| {
        let each = report.blocks.iter().take(6).map(|(name, block)| {
            format!("{} on {name}", entry.estimate(&block.stats[&entry.info.text]))
        });
        let detail = format!(
            "`{}` is {}, further apart than chance explains ({}); look for something besides the \
             seed that changed, or confirm on a fresh block.",
            entry.info.text,
            each.collect::<Vec<_>>().join(" and "),
            p_value(p)
        );
        Flag::on_stat(FlagKind::BlocksDisagree, entry, detail)
    };
    found.into_iter().map(flag).collect()
}

/// A p-value for each block that there is reason to test.
fn blocks_against_the_rest(view: &View, measured: &Measured) -> Vec<f64> {
    let tested = match view.blocks().count() {
        0 | 1 => return Vec::new(),
        // The second against the rest would be the same test again.
        2 => 1,
        more => more,
    };
    let values: Vec<Vec<f64>> =
        view.blocks().map(|(_, rows)| value_of_each_run(view, measured, rows)).collect();
    let wins = |values: &[f64]| values.iter().filter(|&&value| value == 1.0).count();
    let test = |block: usize| {
        let own = &values[block];
        let rest = [values[..block].concat(), values[block + 1..].concat()].concat();
        match measured.is_rate() {
            true => fisher_exact(wins(own), own.len(), wins(&rest), rest.len()),
            false => mann_whitney(own, &rest),
        }
    };
    (0..tested).map(test).collect()
}

/// The stat's argument in each usable run, or a ratio's quotient.
fn value_of_each_run(view: &View, measured: &Measured, rows: &[usize]) -> Vec<f64> {
    let gathered = measured.gather(&measured.usable(view.subject.table, rows));
    if gathered.over.is_empty() {
        return gathered.values;
    }
    let quotients = gathered.values.iter().zip(&gathered.over).map(|(a, b)| a / b);
    quotients.filter(|quotient| !quotient.is_nan()).collect()
}

fn censored(view: &View, entry: &Entry, report: &CellReport) -> Option<Flag> {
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

fn may_be_luck(view: &View, report: &CellReport, judged: &CellVerdict) -> Option<Flag> {
    let (gate, _) =
        report.gates.iter().zip(&judged.gates).find(|(_, judged)| !judged.clears_among_all)?;
    let entry = view.sweep.catalog.entry(view.sweep.plan.gates[gate.gate].check.stat()?)?;
    let detail = format!(
        "`{}` passes, but not once its interval is widened for the {} gated cells, among which \
         one can get this far by luck; confirm it alone on fresh seeds.",
        gate.check, view.sweep.gated
    );
    Some(Flag::on_stat(FlagKind::MayBeLuck, entry, detail))
}

fn single_block(view: &View, report: &CellReport) -> Option<Flag> {
    let (name, block) = report.blocks.first().filter(|_| report.blocks.len() == 1)?;
    let remedy = match report.stopped_after.is_some() && view.sweep.plan.blocks.len() > 1 {
        true => "turn `stop_early` off to see it repeat on the next",
        false => "add a second block to see it repeat",
    };
    let detail =
        format!("The pass rests on {} of block {name} alone; {remedy}.", count(block.runs, "run"));
    Some(Flag::on_cell(FlagKind::SingleBlock, detail))
}

fn at_bound(view: &View, report: &CellReport) -> Option<Flag> {
    let at_bound = |name: &String| {
        let (knob, value) =
            (view.sweep.plan.knobs.get(name)?, report.knobs.get(name)?.as_number()?);
        [knob.min, knob.max].contains(&Some(value)).then(|| format!("{name}={value}"))
    };
    let stuck: Vec<String> = view.sweep.catalog.varied.keys().filter_map(at_bound).collect();
    let detail = format!(
        "{} is as far as the game allows, which leaves no room to go on if playtests ask for \
         more; prefer a passing cell inside the bounds.",
        list(&stuck)
    );
    (!stuck.is_empty()).then(|| Flag::on_cell(FlagKind::AtBound, detail))
}

fn groups(view: &View, shape: &Shape) -> Option<(Flag, f64)> {
    let spread = Spread::of(view, shape);
    let TwoGroups { finding, divide, lower, upper, capped_share } =
        two_groups(&spread.values, &spread.capped, spread.cap)?;
    let [low, high] = [lower, upper].map(|group| with_unit(number(group.median), &shape.unit));
    let (few, many) = (lower.count, upper.count);
    let (kind, evidence) = match finding {
        Finding::SplitOutcome => (
            FlagKind::SplitOutcome,
            format!("either ends near {low} ({few} runs) or reaches the cap ({many})"),
        ),
        // A count that is either 9 or 10 has one mode between them.
        Finding::TwoValued if upper.median - lower.median == 1.0 => return None,
        Finding::TwoValued => {
            (FlagKind::Bimodal, format!("is either {low} ({few} runs) or {high} ({many})"))
        }
        Finding::Bimodal { p } => {
            let capped = (capped_share * spread.values.len() as f64).round();
            let more = if capped > 0.0 {
                format!(", and {capped} more at the cap")
            } else {
                String::new()
            };
            (
                FlagKind::Bimodal,
                format!(
                    "falls into two groups, near {low} ({few} runs) and {high} ({many}){more} \
                     (dip test, {})",
                    p_value(p)
                ),
            )
        }
    };
    let detail = format!(
        "`{}` {evidence}; a median or mean hides that, so also watch `rate({} > {})`.",
        shape.name,
        shape.expr,
        number(divide)
    );
    Some((Flag { kind, metric: Some(shape.name.clone()), stat: None, detail }, divide))
}
