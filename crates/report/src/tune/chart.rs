//! The chance of passing along each knob.

use sweepgate_core::Value;
use sweepgate_search::tune::{KnobChange, Tuning};

use crate::chart::{
    Colour, LineStyle, Marker, PlotAxis, PlotPoint, PlotSeries, SeriesStyle, XyPlot,
};

pub fn plot(tuning: &Tuning) -> XyPlot {
    let (changed, left): (Vec<&KnobChange>, Vec<&KnobChange>) =
        tuning.changes.iter().partition(|change| change.is_change());
    let at = |[place, chance]: [f64; 2]| PlotPoint::new(place, chance, None);
    let mut series = Vec::new();
    for (index, curve) in left.iter().filter_map(|change| change.curve.as_ref()).enumerate() {
        let label = if index == 0 { "knobs left alone" } else { "" };
        let key = SeriesStyle::new(label, Colour::Muted, Marker::Circle);
        let line = PlotSeries::new(key, curve.along.iter().copied().map(at));
        series.push(line.joined(LineStyle::Dashed).without_markers());
    }
    for (index, change) in changed.iter().enumerate() {
        let Some(curve) = &change.curve else { continue };
        let was = change.was.map(|was| format!("{} → ", Value::from(was))).unwrap_or_default();
        let key =
            SeriesStyle::nth(index, format!("{} {was}{}", change.knob, Value::from(change.now)));
        let unnamed = SeriesStyle { label: String::new(), ..key.clone() };
        let line = PlotSeries::new(unnamed.clone(), curve.along.iter().copied().map(at));
        series.push(line.joined(LineStyle::Solid).without_markers());
        let ring = SeriesStyle { marker: Some(Marker::Ring), ..unnamed };
        series.push(PlotSeries::new(ring, curve.was.map(at)));
        series.push(PlotSeries::new(key, [at(curve.now)]));
    }
    let subtitle = match tuning.prospects {
        Some(_) => {
            "The search's estimate, with the other knobs at their new values. A ring is where a \
             knob was, and a filled mark where it is now."
        }
        None => "Nothing was searched, so there is no estimate.",
    };
    XyPlot {
        title: format!("{}: the chance of passing as each knob moves", tuning.name),
        subtitle: subtitle.to_owned(),
        x: PlotAxis::stat("place in the knob's range", "", true).covering([0.0, 1.0]),
        y: PlotAxis::stat("chance of passing", "", true).covering([0.0, 1.0]),
        series,
        ..XyPlot::default()
    }
}
