//! The report of `fit`: a table of lines, and a chart for each column.

use sweepgate_analysis::fit::{Fit, Fits, FittedLine, FittedRow};
use sweepgate_core::text::{count, file_stem, number};

use crate::chart::{
    Colour, LineStyle, Marker, PlotAxis, PlotPoint, PlotSeries, SeriesStyle, XyPlot,
};
use crate::document::{Document, Table, Text, Tone};
use crate::format;

const MOST_ROWS_LISTED: usize = 10;
/// More markers than this only darken a chart.
const MOST_ROWS_DRAWN: usize = 1_000;

/// `table` names the file.
pub fn document(fits: &Fits, table: &str) -> Document {
    let outlier_count: usize = fits.fits.iter().map(|fit| fit.outliers.len()).sum();
    let (answer, tone) = match outlier_count {
        0 => ("no outliers".to_owned(), Tone::Good),
        _ => (count(outlier_count, "outlier"), Tone::Unsure),
    };
    let subject = format!("{} of {table} against {}", count(fits.fits.len(), "column"), fits.x);
    let mut document = Document::new(Text::new(answer, tone), subject);
    let mut lines = Table::new(["column", "rows", "slope", "intercept", "R²"]).right_aligned(1..);
    for fit in &fits.fits {
        lines.row(row(Text::name(&fit.column), &fit.line));
        if !fit.outliers.is_empty() {
            lines.row(row(
                Text::new(format!("{}, no outliers", fit.column), Tone::Unsure),
                &fit.trend,
            ));
        }
    }
    let section = document.section("Least-squares lines").table(lines);
    section
        .note("Brackets hold 95% intervals, which assume that rows scatter evenly about a line.");
    for fit in &fits.fits {
        section.chart(plot(fit, &fits.x).draw().named(&format!("fit-{}", file_stem(&fit.column))));
    }
    if outlier_count > 0 {
        let section = document.section("Rows that leave the trend").table(outliers(fits));
        section.note("A spike may be meant; a curve also shows as outliers at its ends.");
    }
    document
}

fn row(name: Text, line: &FittedLine) -> [Text; 5] {
    let estimate = |value, ci| format!("{} {}", number(value), format::interval(ci, false));
    [
        name,
        line.rows.to_string().into(),
        estimate(line.slope, line.slope_ci).into(),
        estimate(line.intercept, line.intercept_ci).into(),
        r_squared(line).into(),
    ]
}

fn r_squared(line: &FittedLine) -> String {
    if line.r2.is_nan() { format::NONE.to_owned() } else { format!("{:.4}", line.r2) }
}

fn outliers(fits: &Fits) -> Table {
    let mut table = Table::new(["column", &fits.x, "value", "trend", "off by"]).right_aligned(1..);
    for fit in &fits.fits {
        for point in fit.points.iter().filter(|point| point.is_outlier).take(MOST_ROWS_LISTED) {
            let FittedRow { x, y, expected, .. } = *point;
            let off_by = format::signed(y - expected, false);
            let cells = [fit.column.clone(), x.to_string(), number(y), number(expected), off_by];
            table.row(cells);
        }
        if let Some(more @ 1..) = fit.outliers.len().checked_sub(MOST_ROWS_LISTED) {
            table.row([fit.column.clone(), format!("{more} more")]);
        }
    }
    table
}

fn plot(fit: &Fit, x: &str) -> XyPlot {
    let has_outliers = !fit.outliers.is_empty();
    let line = |line: &FittedLine, label: &str, colour, style| {
        let key =
            SeriesStyle::new(format!("{label}: {}", equation(line, x)), colour, Marker::Circle);
        let points = line.heights.iter().map(|at| PlotPoint::new(at.x, at.y, None));
        PlotSeries::new(key, points).joined(style).without_markers()
    };
    let rows = |is_outlier: bool, key: SeriesStyle| {
        let points: Vec<_> = fit.points.iter().filter(|p| p.is_outlier == is_outlier).collect();
        let drawn = points.iter().step_by(points.len().div_ceil(MOST_ROWS_DRAWN).max(1));
        PlotSeries::new(key, drawn.map(|point| PlotPoint::new(point.x, point.y, None)))
    };
    let mut trend = line(&fit.trend, "trend", Colour::Series(0), LineStyle::Solid).banded();
    for (point, height) in trend.points.iter_mut().zip(&fit.trend.heights) {
        point.ci = Some(height.ci).filter(|ci| ci.iter().all(|end| end.is_finite()));
    }
    let mut series =
        vec![trend, rows(false, SeriesStyle::new("rows", Colour::Text, Marker::Circle))];
    if has_outliers {
        series.insert(1, line(&fit.line, "all rows", Colour::Muted, LineStyle::Dashed));
        series.push(rows(true, SeriesStyle::new("outliers", Colour::Bad, Marker::Diamond)));
    }
    let through = match has_outliers {
        true => format!("without {}", count(fit.outliers.len(), "outlier")),
        false => "through every row".to_owned(),
    };
    XyPlot {
        title: format!("{} against {x}", fit.column),
        subtitle: format!(
            "The least-squares line {through} has R² {}. The band is its 95% interval.",
            r_squared(&fit.trend)
        ),
        x: PlotAxis::new(x, ""),
        y: PlotAxis::new(&fit.column, ""),
        series,
        ..XyPlot::default()
    }
}

/// `4.324 × level + 27.19`.
fn equation(line: &FittedLine, x: &str) -> String {
    let sign = if line.intercept < 0.0 { '-' } else { '+' };
    format!("{} × {x} {sign} {}", number(line.slope), number(line.intercept.abs()))
}
