//! The evidence for a gate's verdict, in words.

use sweepgate_core::text::{count, list, percent};
use sweepgate_gates::{GateVerdict, Limit, MOST_ADVISED, SeedsNeeded, Verdict, level_for};
use sweepgate_measure::{Identity, LEVEL};
use sweepgate_spec::{CellGate, Plan, Side, Summary};
use sweepgate_stats::{Basis, FEWEST_FOR_A_MEAN, unseen_share};

use super::catalog::ReportedStat;
use super::view::CellView;
use super::wording::{range, rows_and_seeds};
use crate::report::{BreakdownLine, CellReport, GateReport, StatValue};

pub(super) fn report(
    view: &CellView,
    cell: &CellReport,
    (applied, judged): (&CellGate, &GateVerdict),
    line: Option<&BreakdownLine>,
    candidates: usize,
) -> GateReport {
    let (sweep, plan) = (view.sweep, view.sweep.plan);
    let gate = &plan.gates[judged.gate];
    let mut targets: Vec<&str> =
        applied.targets.iter().flatten().map(|&id| plan.cells[id].name.as_str()).collect();
    targets.dedup();
    let level = level_for(&gate.check, 1);
    let stat = sweep.catalog.of_gates[judged.gate].filter(|_| gate.grouped.is_none());
    let estimate = |summary: &crate::report::BlockSummary, rows: &[usize]| match level {
        LEVEL => summary.stats.get(&sweep.catalog.stats[stat?].info.text).copied(),
        _ => Some(view.columns[stat?].estimate(rows, level)),
    };
    let pooled = estimate(&cell.pooled, &view.pooled);
    let estimates = view
        .blocks()
        .filter_map(|(name, rows)| Some((name.to_owned(), estimate(&cell.blocks[name], rows)?)));
    let evidence = match (&judged.identity, stat.zip(pooled)) {
        (Some(identity), _) => identical(identity, &targets.concat()),
        (None, Some((stat, pooled))) => {
            let (entry, slice) =
                (&sweep.catalog.stats[stat], view.columns[stat].slice(&view.pooled));
            let size = rows_and_seeds(slice.len(), slice.seed_count());
            let named = gate.check.named_targets().map(|target| plan.targets[target].name.as_str());
            let mut sources: Vec<&str> = targets.iter().copied().chain(named).collect();
            sources.dedup();
            bounded((plan, cell), entry, (pooled, &size), judged, &sources, !targets.is_empty())
        }
        (None, None) => line.map(|line| line.detail.clone()).unwrap_or_default(),
    };
    let is_unsettled = judged.verdict != Verdict::Fail
        && (judged.verdict < Verdict::required_by(plan) || !judged.clears_among_candidates);
    let correction = match judged.verdict.passes() && !judged.clears_among_candidates {
        true => format!("; widened for {candidates} candidates, it does not"),
        false => String::new(),
    };
    let needed = is_unsettled
        .then(|| SeedsNeeded::of(plan, view.runs.cell, judged, cell.pooled.runs, candidates))
        .flatten();
    // Seeds that are played until decided earn no margin.
    let is_open = judged.verdict == Verdict::Inconclusive || !judged.clears_among_candidates;
    let more_seeds = needed.filter(|_| is_open).map(|needed| needed.more);
    let (caveats, outlook) = (caveats(cell, judged), outlook(view, judged, more_seeds));
    let played = plan.blocks.iter().zip(&judged.blocks);
    GateReport {
        name: gate.name.clone(),
        check: gate.check.to_string(),
        scope: gate.grouped.map(|at| plan.grouped[at].grouping.to_string().trim().to_owned()),
        room: judged.limits.iter().map(|limit| limit.slack.value).fold(f64::NAN, f64::min),
        subject: line.map_or(&cell.name, |line| &line.name).clone(),
        verdict: judged.verdict,
        within_noise: judged.within_noise,
        detail: format!("{evidence}{correction}{caveats}{outlook}."),
        level,
        pooled,
        estimates: estimates.collect(),
        advised_seeds: needed.filter(|_| plan.until_decided().is_none()).map(|it| it.in_each_block),
        more_seeds,
        gate: judged.gate,
        limits: limits_of(&judged.limits),
        blocks: played.filter_map(|(block, meets)| Some((block.name.clone(), (*meets)?))).collect(),
        stands_in_the_way: false,
        is_conditional: judged.verdict.passes()
            && (pooled.is_some_and(|pooled| pooled.ci.is_none())
                || judged.limits.iter().any(|limit| limit.basis == Basis::Sign)),
        is_against_arm: judged.identity.is_none() && !targets.is_empty(),
    }
}

/// The threshold that a stat must be above, and the one that it must be below.
pub(super) fn limits_of(limits: &[Limit]) -> [f64; 2] {
    [Side::Above, Side::Below].map(|side| {
        let limit = limits.iter().find(|limit| limit.side == side);
        limit.map_or(-side.sign() * f64::INFINITY, |limit| limit.threshold)
    })
}

fn identical(identity: &Identity, target: &str) -> String {
    let seeds = |seeds: &[u64]| {
        let shown: Vec<String> = seeds.iter().take(5).map(u64::to_string).collect();
        format!("{}{}", shown.join(", "), if seeds.len() > shown.len() { ", ..." } else { "" })
    };
    let compared = count(identity.compared, "seed");
    let mut text = match identity.differing.len() {
        0 => format!("Every metric equals that of `{target}` on {compared}"),
        differing => format!(
            "Differs from `{target}` on {differing} of {compared} ({}), in {}",
            seeds(&identity.differing),
            list(&identity.metrics)
        ),
    };
    if !identity.missing.is_empty() {
        text += &format!(
            "; {} cannot be compared ({})",
            count(identity.missing.len(), "seed"),
            seeds(&identity.missing)
        );
    }
    text
}

fn bounded(
    (plan, cell): (&Plan, &CellReport),
    entry: &ReportedStat,
    (pooled, size): (StatValue, &str),
    judged: &GateVerdict,
    targets: &[&str],
    is_against_arm: bool,
) -> String {
    if pooled.value.is_nan() {
        return "No run has a value for this stat".to_owned();
    }
    let mut text = format!("{} on {size}", entry.estimate(&pooled));
    let spell = |ci| range(ci, |end| entry.bare(end));
    match pooled.ci {
        Some(ci) if judged.limits.len() > 1 => {
            text += &format!(" (a band takes the 90% interval, {})", spell(ci));
        }
        Some(ci) => text += &format!(" ({})", spell(ci)),
        None => {}
    }
    if let Some(Limit { shared_seeds: Some(seeds), threshold, slack, side, .. }) =
        judged.limits.first()
    {
        let own = entry.value(threshold + side.sign() * slack.value);
        text += &format!(" and {own} on the {} that can be compared", count(*seeds, "seed"));
    }
    if !targets.is_empty() {
        let limits: Vec<String> =
            judged.limits.iter().map(|limit| entry.bare(limit.threshold)).collect();
        let sets = if targets.len() == 1 { "sets" } else { "set" };
        text += &format!(
            ", where `{}` {sets} the limit at {}",
            targets.join("` and `"),
            limits.join(" to ")
        );
    }
    match reason((plan, cell), entry, judged, is_against_arm) {
        Some(reason) => format!("{text}: {reason}{}", assumption(entry, judged)),
        None => text,
    }
}

/// What a pass rests on besides the runs.
fn assumption(entry: &ReportedStat, judged: &GateVerdict) -> String {
    let of = match &entry.stat.summary {
        Summary::Ratio(over) => format!("{} / {over}", entry.stat.of),
        _ => entry.stat.of.to_string(),
    };
    let assumed = judged.limits.iter().find_map(|limit| match limit.basis {
        Basis::Sign if limit.side == Side::Above => Some(format!("`{of}` is never negative")),
        Basis::Sign => Some(format!("`{of}` is never positive")),
        Basis::LargestChange(most) => {
            Some(format!("no seed changes by more than {}", entry.value(most)))
        }
        _ => None,
    });
    let assumed = assumed.filter(|_| judged.verdict.passes());
    assumed.map(|assumed| format!(", assuming that {assumed}")).unwrap_or_default()
}

/// Why the evidence gives this verdict. `None` where [`caveats`] says it.
fn reason(
    (plan, cell): (&Plan, &CellReport),
    entry: &ReportedStat,
    judged: &GateVerdict,
    has_target: bool,
) -> Option<String> {
    let (runs, is_until_decided) = (cell.pooled.runs, plan.until_decided().is_some());
    let is_of_every_run =
        |limit: &Limit| (entry.stat.summary == Summary::Max) == (limit.side == Side::Below);
    let names = cell.blocks.keys().zip(judged.blocks.iter().flatten());
    let missed: Vec<&str> =
        names.filter(|(_, meets)| !**meets).map(|(name, _)| name.as_str()).collect();
    let misses = match &missed[..] {
        _ if cell.blocks.len() == missed.len() && missed.len() == 1 => {
            "the estimate misses".to_owned()
        }
        _ if cell.blocks.len() == missed.len() => "every block misses".to_owned(),
        [one] => format!("block {one} misses"),
        many => format!("blocks {} miss", many.join(", ")),
    };
    let interval = match (has_target, judged.unusable + judged.unusable_in_target) {
        (false, 0) => "interval",
        (true, 0) => "interval of the difference",
        _ => "interval in the worst case",
    };
    let reason = match judged.verdict {
        Verdict::Pass
            if entry.stat.is_extreme()
                && !has_target
                && judged.limits.iter().any(is_of_every_run) =>
        {
            format!(
                "it held on all of them, but up to {} of runs could still break it",
                percent(unseen_share(runs))
            )
        }
        Verdict::Pass if entry.stat.is_extreme() => "it holds on the runs seen".to_owned(),
        Verdict::Inconclusive if judged.awaited_seeds.is_some() => return None,
        Verdict::Pass if is_until_decided => format!("the {interval} clears"),
        Verdict::Fail if is_until_decided && entry.stat.is_extreme() => "it misses".to_owned(),
        Verdict::Fail if is_until_decided => format!("the {interval} rules out a pass"),
        Verdict::PassWithMargin => format!("every block's {interval} clears"),
        Verdict::Pass if cell.stopped_after.is_some() => "settled early".to_owned(),
        Verdict::Pass if judged.by_looks => {
            "settled at one of the looks that `stop_early` takes".to_owned()
        }
        Verdict::Pass if cell.blocks.len() == 1 || judged.without_variation => {
            format!("the {interval} clears")
        }
        Verdict::Pass => format!("the pooled {interval} clears, but not every block's"),
        Verdict::Fail if cell.stopped_after.is_some() => {
            "stopped early, with a pass out of reach".to_owned()
        }
        Verdict::Fail if judged.within_noise => format!("{misses}, but only within noise"),
        Verdict::Fail => misses,
        Verdict::Inconclusive if judged.blocked || judged.on_one_game => return None,
        Verdict::Inconclusive if judged.limits.iter().any(|limit| limit.censored) => {
            "runs reached the cap, which leaves it open".to_owned()
        }
        Verdict::Inconclusive if !missed.is_empty() && !is_until_decided => {
            format!("{misses}, though the pooled runs do not rule out a pass")
        }
        Verdict::Inconclusive
            if judged.limits.iter().any(|limit| limit.basis == Basis::TooThin) =>
        {
            let why = if runs < FEWEST_FOR_A_MEAN { "too few" } else { "too much alike" };
            format!("the runs are {why} to show how far a rare one could move it")
        }
        Verdict::Inconclusive if judged.by_looks => {
            "the interval clears, but `stop_early` asks for a little more".to_owned()
        }
        Verdict::Inconclusive => format!("the {interval} does not clear"),
    };
    Some(reason)
}

fn caveats(cell: &CellReport, judged: &GateVerdict) -> String {
    let lost = match (judged.unusable, judged.unusable_in_target) {
        _ if judged.on_one_game => {
            return "; every seed gave the same run, so they count as one".to_owned();
        }
        _ if cell.missing > 0 => {
            return format!(
                "; it cannot pass with {} missing",
                count(cell.missing as usize, "run")
            );
        }
        (0, 0) if judged.blocked && judged.identity.is_some() => {
            return "; it cannot pass until both have the same seeds".to_owned();
        }
        (0, 0) if judged.blocked => {
            return "; it cannot pass while its target lacks runs".to_owned();
        }
        (0, 0) => return String::new(),
        (0, theirs) => format!("{} of its target", count(theirs, "run")),
        (own, _) => count(own, "run"),
    };
    let effect = match (judged.blocked, judged.beyond_allowance) {
        (false, _) => "counted as the worst case",
        (true, true) => "so it cannot pass",
        (true, false) => "and only rate and quantile gates can pass despite that",
    };
    format!("; {lost} failed or gave no value, {effect}")
}

/// Why play went no further for an inconclusive gate, and how much further would settle it.
fn outlook(view: &CellView, judged: &GateVerdict, more_seeds: Option<u64>) -> String {
    let (plan, mut text) = (view.sweep.plan, String::new());
    if judged.awaited_seeds.is_some() {
        text += "; that holds of the runs seen, which are too few to trust";
    }
    if plan.until_decided().is_some() && view.is_played() && more_seeds.is_some() {
        text += match view.runs.counted.stopped_after() {
            None => "; it has played its `max_seeds`",
            Some(_) if view.sweep.out_of_time => "; the time ran out",
            Some(_) => "; more play could not change the outcome",
        };
    }
    match more_seeds {
        Some(MOST_ADVISED) => format!(
            "{text}; it is so near the limit that {} may not settle it",
            count(MOST_ADVISED as usize, "more seed")
        ),
        Some(more) => {
            format!("{text}; about {} would settle it", count(more as usize, "more seed"))
        }
        None => text,
    }
}
