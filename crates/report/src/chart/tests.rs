use super::canvas::{Align, Primitive, WIDTH};
use super::*;

const AWKWARD: [f64; 8] =
    [0.0, 1e-9, -3.5, 1e300, f64::MAX, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];

fn long_name(index: usize) -> String {
    format!("{}[ramp_s={index},{}]", "WIDE_arm".repeat(index % 20), "敵".repeat(index % 7))
}

/// Every label lies on the chart and touches no other, and both formats can be made.
#[track_caller]
fn assert_legible(chart: &Chart) {
    let mut boxes: Vec<(&str, [f64; 4])> = Vec::new();
    for shape in &chart.shapes {
        let Primitive::Text { text, at: (x, y), align, font, .. } = shape else { continue };
        let (width, half) = (font.width(text), f64::from(font.size) / 2.0);
        let left = match align {
            Align::Left => *x,
            Align::Centre => x - width / 2.0,
            Align::Right => x - width,
        };
        let [left, top, right, bottom] = [left, y - half, left + width, y + half];
        assert!(left >= 0.0 && right <= WIDTH && top >= 0.0 && bottom <= chart.height, "{text}");
        for (other, b) in &boxes {
            let apart = right <= b[0] || b[2] <= left || bottom <= b[1] || b[3] <= top;
            assert!(apart, "`{text}` overlaps `{other}`");
        }
        boxes.push((text, [left, top, right, bottom]));
    }
    assert!(!boxes.is_empty());
    assert!(chart.files().unwrap()[1].bytes.starts_with(b"\x89PNG"));
}

fn categories(count: usize) -> PlotAxis {
    PlotAxis {
        categories: (0..count).map(long_name).collect(),
        ..PlotAxis::new(&long_name(19), "s")
    }
}

#[test]
fn rows_with_long_names_and_crowded_rules_stay_legible() {
    let row = |index: usize| PlotRow {
        label: long_name(3 * index),
        bold: index.is_multiple_of(2),
        note: long_name(index),
        marks: vec![Mark { key: 0, value: index as f64, ci: Some([0.0, f64::INFINITY]) }],
        ..PlotRow::default()
    };
    let plot = RowPlot {
        title: long_name(19).repeat(9),
        subtitle: "word ".repeat(200),
        axis: PlotAxis::new(&long_name(19), "s"),
        keys: (0..5).map(|index| SeriesStyle::nth(index, long_name(4 * index))).collect(),
        rows: (0..7).map(row).collect(),
        rules: (0..4).map(|index| Rule::new(index as f64 / 100.0, long_name(index))).collect(),
    };
    assert_legible(&plot.draw());
}

#[test]
fn crowded_categories_points_and_rules_stay_legible() {
    let point =
        |index| PlotPoint { label: long_name(index), ..PlotPoint::new(index as f64, 0.5, None) };
    for count in [1, 3, 9, 200] {
        let plot = XyPlot {
            x: categories(count),
            y: PlotAxis::stat("rate(won)", "", true).covering([0.0, 1.0]),
            series: vec![PlotSeries::nth(0, "a", (0..count).map(point))],
            y_rules: [0.0, 0.001, 0.999, 1.0].map(|at| Rule::new(at, long_name(5))).into(),
            ranges: vec![MarkedRange::new(0.0, 1.0, "step"), MarkedRange::new(0.0, 1.0, "turn")],
            ..XyPlot::default()
        };
        assert_legible(&plot.draw());
    }
}

#[test]
fn a_cluster_of_points_keeps_every_label_off_its_markers_and_bars() {
    let cluster = [(0.31, 0.01), (0.312, -0.005), (0.307, -0.044), (0.324, -0.043), (0.0, -0.01)];
    let point = |(name, (x, y)): (&str, (f64, f64))| PlotPoint {
        label: name.to_owned(),
        ..PlotPoint::new(x, y, Some([y - 0.035, y + 0.035]))
    };
    let names = ["charge", "parry", "bash", "slash", "meteor"];
    let plot = XyPlot {
        x: PlotAxis::default().covering([0.0, 1.0]),
        y: PlotAxis::default().covering([-0.4, 0.2]),
        series: vec![PlotSeries::nth(0, "", names.into_iter().zip(cluster).map(point))],
        y_rules: vec![Rule::new(0.0, "no lift")],
        ..XyPlot::default()
    };
    let chart = plot.draw();
    assert_legible(&chart);
    for name in names {
        let found = chart.shapes.iter().find_map(|shape| match shape {
            Primitive::Text { text, at, font, .. } if text == name => Some((*at, font.width(text))),
            _ => None,
        });
        let ((x, y), width) = found.unwrap_or_else(|| panic!("{name} has no label"));
        for shape in &chart.shapes {
            let [from, to] = match shape {
                Primitive::Disc { centre: (x, y), radius, .. } => {
                    [(x - radius, y - radius), (x + radius, y + radius)]
                }
                Primitive::Path { points, colour, .. } if *colour != Colour::Grid => {
                    let [a, b] = [points[0], points[1]];
                    [(a.0.min(b.0), a.1.min(b.1)), (a.0.max(b.0), a.1.max(b.1))]
                }
                _ => continue,
            };
            let apart = to.0 < x || x + width < from.0 || to.1 < y - 5.5 || y + 5.5 < from.1;
            assert!(apart, "{name} touches {shape:?}");
        }
    }
}

#[test]
fn heat_maps_of_any_size_stay_legible() {
    for side in [1, 6, 100] {
        let square =
            |at: usize| Square { value: at as f64 * 1234.5, passes: at > 2, sign: Some('✓') };
        let plot = HeatPlot {
            even: None,
            title: "heat".to_owned(),
            subtitle: String::new(),
            x: categories(side),
            y: categories(side),
            is_rate: false,
            squares: vec![(0..side).map(square).collect(); side],
        };
        assert_legible(&plot.draw());
    }
}

#[test]
fn any_number_can_be_plotted() {
    for (index, value) in AWKWARD.into_iter().enumerate() {
        let other = AWKWARD[(index + 3) % AWKWARD.len()];
        let points =
            [PlotPoint::new(value, value, Some([other, value])), PlotPoint::new(1.0, other, None)];
        let plot = XyPlot {
            title: "odd".to_owned(),
            x: PlotAxis { logarithmic: true, ..PlotAxis::default() },
            series: vec![PlotSeries::nth(0, "a", points).joined(LineStyle::Dashed)],
            ranges: vec![MarkedRange::new(value, other, "range")],
            ..XyPlot::default()
        };
        assert_legible(&plot.draw());
    }
}

#[test]
fn ticks_are_round_and_carry_the_digits_that_tell_them_apart() {
    let ticks = |axis: PlotAxis, values: [f64; 2]| {
        let labels: Vec<_> =
            axis.scale(values, [0.0, 1.0]).ticks.into_iter().map(|t| t.1).collect();
        labels.join(" ")
    };
    assert_eq!(ticks(PlotAxis::stat("", "", true), [0.0, 1.0]), "0% 20% 40% 60% 80% 100%");
    assert_eq!(
        ticks(PlotAxis::default(), [1000.01, 1000.05]),
        "1000.01 1000.02 1000.03 1000.04 1000.05"
    );
    let logarithmic = PlotAxis { logarithmic: true, ..PlotAxis::default() };
    assert_eq!(ticks(logarithmic, [1.0, 100.0]), "1 2 5 10 20 50 100");
}
