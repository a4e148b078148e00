//! Which charts a sweep gets. Their number is bounded, and those that show a flag come first.

mod baseline;
mod distributions;
mod estimates;
mod gallery;
mod knobs;
mod shared;

pub(super) use gallery::{Gallery, Topic, TopicFigure};
use sweepgate_analysis::frames::StatsPivot;
use sweepgate_analysis::report::Report;

pub(super) fn figures(report: &Report, stats: &StatsPivot) -> Vec<TopicFigure> {
    let mut all = estimates::figures(report, stats);
    all.extend(
        [baseline::figures, distributions::figures, knobs::figures]
            .iter()
            .flat_map(|figures| figures(report)),
    );
    for index in 1..all.len() {
        if all[..index].iter().any(|earlier| earlier.figure.stem == all[index].figure.stem) {
            all[index].figure.stem += &format!("--{index}");
        }
    }
    all
}
