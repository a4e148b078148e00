//! The report of `solve --each`.

use sweepgate_analysis::export::table_csv;
use sweepgate_core::Value;
use sweepgate_core::text::{count, list};
use sweepgate_search::line::{Solution, SolutionRow, SolutionTable};

use super::solve::finding;
use crate::chart::{LineStyle, PlotAxis, PlotPoint, PlotSeries, XyPlot};
use crate::document::{Document, Table, Text, Tone};
use crate::format;

/// A row for each value of the knob under `each`. One that is not solved has no value to ship.
pub fn csv(found: &SolutionTable) -> Result<Vec<u8>, String> {
    let trace = &found.solutions[0].solution.trace;
    let column = |of: &dyn Fn(&Solution) -> Option<Value>| {
        found.solutions.iter().map(|row| of(&row.solution)).collect()
    };
    let level = |it: &Solution| it.trace.confirmation.at(it.closest).copied();
    table_csv(&[
        (&found.each, found.solutions.iter().map(|row| Some(row.at.clone())).collect()),
        (&trace.knob, column(&|it| Some(it.value?.into()))),
        ("low", column(&|it| Some(it.ci?[0].into()))),
        ("high", column(&|it| Some(it.ci?[1].into()))),
        ("finding", column(&|it| Some(serde_json::json!(it.finding).as_str()?.into()))),
        ("closest", column(&|it| Some(it.closest.into()))),
        (&trace.stat, column(&|it| Some(level(it)?.estimate.value.into()))),
        ("target", column(&|it| Some(level(it)?.target?.into()))),
    ])
}

pub fn document(found: &SolutionTable) -> Document {
    let SolutionTable { each, solutions, .. } = found;
    let (first, trace) = (&solutions[0].solution, &solutions[0].solution.trace);
    let unsolved: Vec<&SolutionRow> =
        solutions.iter().filter(|row| row.solution.value.is_none()).collect();
    let answer = match unsolved.len() {
        0 => Text::new("solved", Tone::Good),
        all if all == solutions.len() => Text::new("not solved", Tone::Bad),
        _ => Text::new("partly solved", Tone::Unsure),
    };
    let title = format!("`{}` for `{}` at each `{each}`", trace.knob, first.target);
    let mut document = Document::new(answer, &title);
    let runs = count(solutions.iter().map(|row| row.solution.trace.runs as usize).sum(), "run");
    let pooled = if trace.over.is_empty() {
        String::new()
    } else {
        format!(", pooled over {}", list(&trace.over))
    };
    document
        .lead
        .paragraph(format!("Each value was checked on fresh seeds{pooled}; {runs} in all."));
    if !unsolved.is_empty() {
        let ([low, high], values) =
            (trace.range, list(unsolved.iter().map(|row| row.at.to_string())));
        document.lead.paragraph(format!(
            "Nothing from {low} to {high} was shown to hit the target at `{each}` {values}; those rows give the closest value."
        ));
    }

    let mut table = Table::new([each.as_str(), &trace.knob, &trace.stat, "target", ""]);
    for SolutionRow { at, solution } in solutions {
        let level = solution.trace.confirmation.at(solution.closest);
        let ci = solution.ci.map(|ci| format::interval(ci, false)).unwrap_or_default();
        table.row([
            Text::name(at.to_string()),
            Text::from(solution.closest.to_string()).with_aside(&ci),
            Text::estimate(level.map(|level| level.estimate), trace.is_rate),
            format::value(level.and_then(|level| level.target).unwrap_or(f64::NAN), trace.is_rate)
                .into(),
            finding(solution),
        ]);
    }
    let is_numeric = solutions.iter().all(|row| matches!(row.at, Value::Number(_)));
    let points = |is_solved: bool| {
        let rows = solutions
            .iter()
            .enumerate()
            .filter(move |(_, row)| row.solution.value.is_some() == is_solved);
        rows.map(|(index, row)| {
            let x = row.at.as_number().filter(|_| is_numeric).unwrap_or(index as f64);
            PlotPoint::new(x, row.solution.closest, row.solution.ci)
        })
    };
    let solved = if unsolved.is_empty() { "" } else { "solved" };
    let closest = (!unsolved.is_empty())
        .then(|| PlotSeries::nth(1, "closest, but off target", points(false)));
    let categories =
        solutions.iter().filter(|_| !is_numeric).map(|row| row.at.to_string()).collect();
    let plot = XyPlot {
        title: format!("{} for {} at each {each}", trace.knob, first.target),
        subtitle: "Each with the values that fresh seeds cannot rule out.".to_owned(),
        x: PlotAxis { categories, ..PlotAxis::new(each, "") },
        y: PlotAxis::new(&trace.knob, &trace.knob_unit),
        series: [PlotSeries::nth(0, solved, points(true)).joined(LineStyle::Solid)]
            .into_iter()
            .chain(closest)
            .collect(),
        ..XyPlot::default()
    };
    document
        .section("Values")
        .table(table)
        .note("Brackets hold 95% intervals.")
        .chart(plot.draw().named("solve"));
    document
}
