//! The chance of passing along each knob.

use sweepgate_core::Value;
use sweepgate_search::tune::{Change, Tuning};

use crate::chart::{Axis, Ink, Key, Line, Marker, Point, Series, XyPlot};

pub fn plot(tuning: &Tuning) -> XyPlot {
    let (changed, left): (Vec<&Change>, Vec<&Change>) =
        tuning.changes.iter().partition(|change| change.is_change());
    let at = |[place, chance]: [f64; 2]| Point::new(place, chance, None);
    let mut series = Vec::new();
    for (index, curve) in left.iter().filter_map(|change| change.curve.as_ref()).enumerate() {
        let label = if index == 0 { "knobs left alone" } else { "" };
        let key = Key::new(label, Ink::Muted, Marker::Circle);
        let line = Series::new(key, curve.along.iter().copied().map(at));
        series.push(line.joined(Line::Dashed).without_markers());
    }
    for (index, change) in changed.iter().enumerate() {
        let Some(curve) = &change.curve else { continue };
        let was = change.was.map(|was| format!("{} → ", Value::from(was))).unwrap_or_default();
        let key = Key::nth(index, format!("{} {was}{}", change.knob, Value::from(change.now)));
        let unnamed = Key { label: String::new(), ..key.clone() };
        let line = Series::new(unnamed.clone(), curve.along.iter().copied().map(at));
        series.push(line.joined(Line::Solid).without_markers());
        let ring = Key { marker: Some(Marker::Ring), ..unnamed };
        series.push(Series::new(ring, curve.was.map(at)));
        series.push(Series::new(key, [at(curve.now)]));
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
        x: Axis::stat("place in the knob's range", "", true).covering([0.0, 1.0]),
        y: Axis::stat("chance of passing", "", true).covering([0.0, 1.0]),
        series,
        ..XyPlot::default()
    }
}
