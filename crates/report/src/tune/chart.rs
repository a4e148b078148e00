//! Where each knob and each target was, and is now.

use sweepgate_core::Value;
use sweepgate_search::tune::{Judged, KnobChange, Prospect, Tuning};

use crate::chart::{Colour, Mark, Marker, PlotAxis, PlotRow, RowPlot, SeriesStyle};

/// A chart or a table shows no more rows than this.
pub const MOST_ROWS: usize = 40;

pub fn knobs(tuning: &Tuning) -> RowPlot {
    let row = |change: &KnobChange| {
        let [from, to] = change.range;
        let mark = |key, value: f64| Mark { key, value: (value - from) / (to - from), ci: None };
        let was = change.was.filter(|was| (from..=to).contains(was));
        let (before, now) = (change.was.map(Value::from), Value::from(change.now));
        PlotRow {
            label: change.knob.clone(),
            bold: change.is_change(),
            marks: was.map(|was| mark(0, was)).into_iter().chain([mark(1, change.now)]).collect(),
            note: match before.filter(|_| change.is_change()) {
                Some(before) => format!("{before} → {now}"),
                None => now.to_string(),
            },
            ..PlotRow::default()
        }
    };
    let changes = first_rows(&tuning.changes, |change| !change.is_change());
    RowPlot {
        title: format!("{}: how far each knob moved", tuning.name),
        axis: PlotAxis::stat("place in the knob's range", "", true).covering([0.0, 1.0]),
        keys: keys("was", "now"),
        rows: changes.into_iter().map(row).collect(),
        ..RowPlot::default()
    }
}

/// The gate with the most targets, if it has several.
pub fn targets(tuning: &Tuning) -> Option<RowPlot> {
    let of_gate = |check: &String| tuning.targets.iter().filter(|it| it.check == *check).collect();
    let gates = tuning.targets.iter().map(|target| of_gate(&target.check));
    let targets: Vec<&Prospect> = gates.rev().max_by_key(Vec::len).filter(|all| all.len() > 1)?;
    let confirmed = |target: &Prospect| -> Option<&Judged> {
        let mut gates = tuning.finalists.last()?.gates.iter();
        gates.find(|gate| gate.cell == target.cell && gate.check == target.check)
    };
    let row = |target: &&Prospect| {
        let measured = confirmed(target).map(|gate| (gate.pooled.value, gate.pooled.ci));
        let (value, ci) = measured.unwrap_or((target.now, None));
        PlotRow {
            label: target.cell.clone(),
            marks: vec![Mark { key: 0, value: target.was, ci: None }, Mark { key: 1, value, ci }],
            passing: Some(target.limits),
            ..PlotRow::default()
        }
    };
    let now =
        if tuning.finalists.is_empty() { "best try, estimated" } else { "now, on fresh seeds" };
    Some(RowPlot {
        title: format!("{}: {}", tuning.name, targets[0].check),
        subtitle: "A target passes in its shaded stretch.".to_owned(),
        axis: PlotAxis::stat("", "", targets[0].is_rate),
        keys: keys("was, estimated", now),
        rows: first_rows(&targets, |target| target.chance).into_iter().map(row).collect(),
        ..RowPlot::default()
    })
}

/// At most [`MOST_ROWS`], those with the lowest `rank`, in their own order.
pub fn first_rows<T, R: PartialOrd>(all: &[T], rank: impl Fn(&T) -> R) -> Vec<&T> {
    let mut places: Vec<usize> = (0..all.len()).collect();
    places.sort_by(|&a, &b| {
        rank(&all[a]).partial_cmp(&rank(&all[b])).unwrap_or(std::cmp::Ordering::Equal)
    });
    places.truncate(MOST_ROWS);
    places.sort_unstable();
    places.into_iter().map(|place| &all[place]).collect()
}

fn keys(was: &str, now: &str) -> Vec<SeriesStyle> {
    vec![SeriesStyle::new(was, Colour::Muted, Marker::Ring), SeriesStyle::nth(0, now)]
}
