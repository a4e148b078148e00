//! Which charts a sweep gets. Their number is bounded, and those that show a flag come first.

mod baseline;
mod distributions;
mod estimates;
mod knobs;
mod shared;

pub(super) use shared::Figure;
use sweepgate_analysis::frames::StatsPivot;
use sweepgate_analysis::report::Report;

pub(super) fn figures(report: &Report, stats: &StatsPivot) -> Vec<Figure> {
    let mut all = estimates::figures(report, stats);
    all.extend(
        [baseline::figures, distributions::figures, knobs::figures]
            .iter()
            .flat_map(|figures| figures(report)),
    );
    for index in 1..all.len() {
        if all[..index].iter().any(|earlier| earlier.chart.stem == all[index].chart.stem) {
            all[index].chart.stem += &format!("--{index}");
        }
    }
    all
}
