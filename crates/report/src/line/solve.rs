//! The report of `solve`.

use sweepgate_search::line::{SearchLevel, Solution, SolveFinding};

use super::trace::{add_values, confirmed, in_arm, more_seeds, plot};
use crate::chart::{Chart, Colour, LineStyle, MarkedRange, PlotPoint, PlotSeries, Rule};
use crate::document::{Document, Text, Tone};
use crate::format;

pub(super) fn finding(solution: &Solution) -> Text {
    let (word, tone) = match solution.finding {
        SolveFinding::Solved => ("solved", Tone::Good),
        SolveFinding::Nearest => ("nearest", Tone::Good),
        SolveFinding::JumpedOver => ("jumped over", Tone::Bad),
        SolveFinding::OutOfReach => ("out of reach", Tone::Bad),
        SolveFinding::Unresolved => ("unresolved", Tone::Unsure),
    };
    Text::new(word, tone)
}

pub fn document(solution: &Solution) -> Document {
    let mut document = Document::new(finding(solution), headline(solution));
    document.lead.paragraph(evidence(solution));
    for advice in advice(solution) {
        document.lead.paragraph(advice);
    }
    let marked = solution.value.map(|value| vec![value]).or(solution.between.map(Vec::from));
    let with_targets = solution.target_arm.is_some();
    add_values(
        &mut document,
        &solution.trace,
        &marked.unwrap_or_default(),
        with_targets,
        chart(solution),
    );
    document
}

fn chart(solution: &Solution) -> Chart {
    let trace = &solution.trace;
    let mut plot = plot(trace, headline(solution), evidence(solution));
    let aim =
        |level: &SearchLevel| PlotPoint::new(level.value, level.target.unwrap_or(f64::NAN), None);
    let aims: Vec<PlotPoint> = trace.confirmation.levels.iter().map(aim).collect();
    if aims.iter().all(|aim| aim.y == aims[0].y) {
        plot.y_rules.extend(aims.first().map(|aim| Rule::new(aim.y, "target")));
    } else {
        let aims = trace.search.levels.iter().map(aim);
        plot.series
            .push(PlotSeries::nth(2, "target", aims).joined(LineStyle::Dashed).without_markers());
    }
    if let Some(value) = solution.value {
        plot.x_rules.push(Rule::new(value, value.to_string()));
        let within_range = |end: f64| end.clamp(trace.range[0], trace.range[1]);
        let band = |[low, high]: [f64; 2]| MarkedRange {
            colour: Colour::Good,
            ..MarkedRange::new(low, high, "")
        };
        plot.ranges.extend(solution.ci.map(|ci| band(ci.map(within_range))));
    } else if let Some([low, high]) = solution.between {
        plot.ranges.push(MarkedRange::new(low, high, "jump"));
    }
    plot.draw().named("solve")
}

fn headline(solution: &Solution) -> String {
    let (trace, equation) = (&solution.trace, &solution.target);
    let [low, high] = solution.between.unwrap_or(trace.range);
    let Some(value) = solution.value else {
        return format!("`{equation}` between `{}` {low} and {high}{}", trace.knob, in_arm(trace));
    };
    let end = |end: f64| if end.is_finite() { end.to_string() } else { format::value(end, false) };
    let interval = solution.ci.map(|[low, high]| format!(" [{}, {}]", end(low), end(high)));
    let interval = interval.unwrap_or_default();
    format!("`{}` = {value}{interval} for `{equation}`{}", trace.knob, in_arm(trace))
}

fn evidence(solution: &Solution) -> String {
    let (trace, closest) = (&solution.trace, solution.closest);
    let Some(level) = trace.confirmation.at(closest) else { return String::new() };
    let (stat, target) =
        (&trace.stat, format::value(level.target.unwrap_or(f64::NAN), trace.is_rate));
    let estimate = format::estimate(&level.estimate, trace.is_rate);
    match (solution.finding, solution.between) {
        (_, Some([low, high])) => format!(
            "On fresh seeds `{stat}` goes from {} at {low} to {} at {high}, past the target of \
             {target}.",
            confirmed(trace, low),
            confirmed(trace, high),
        ),
        (SolveFinding::Solved, _) => {
            format!("On fresh seeds `{stat}` is {estimate} there, against a target of {target}.")
        }
        _ => format!(
            "On fresh seeds `{stat}` comes closest at {closest}, with {estimate} against a \
             target of {target}."
        ),
    }
}

fn advice(solution: &Solution) -> Vec<String> {
    let (trace, more) = (&solution.trace, more_seeds(&solution.trace));
    let main = match (solution.finding, solution.ci) {
        (SolveFinding::Solved, None) => {
            format!("`{}` depends on the number of runs, so the value has no interval.", trace.stat)
        }
        (SolveFinding::Solved, Some(ci)) if ci.iter().any(|end| end.is_infinite()) => format!(
            "An end of the range is on target too, within noise, so the interval is open; widen \
             the range or try {more}."
        ),
        (SolveFinding::Solved, _) => format!("The interval is 95%; {more} would about halve it."),
        (SolveFinding::Nearest, _) => {
            "No whole number hits the target; this one misses it least.".into()
        }
        (SolveFinding::JumpedOver, _) => {
            "No value there hits the target; choose a side, or use another knob.".into()
        }
        (SolveFinding::OutOfReach, _) if trace.range.contains(&solution.closest) => {
            format!("Widen the range past {}, or use another knob.", solution.closest)
        }
        (SolveFinding::OutOfReach, _) => "Use another knob, or another target.".into(),
        (SolveFinding::Unresolved, _) if solution.is_censored => {
            "Capped runs make that only a bound; raise the cap, or solve for the capped \
             quantity, as in `mean(least(x, 360))`."
                .into()
        }
        (SolveFinding::Unresolved, _) => {
            format!(
                "These seeds neither place the target nor rule it out; widen the range or \
                try {more}."
            )
        }
    };
    let again =
        "The stat also crosses its target elsewhere; narrow the range to choose a crossing.";
    [main].into_iter().chain(solution.crosses_again.then(|| again.to_owned())).collect()
}
