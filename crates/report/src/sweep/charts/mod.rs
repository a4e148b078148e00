//! Which charts a sweep gets. Their number is bounded, and those that show a flag come first.

mod baseline;
mod curves;
mod distributions;
mod estimates;
mod groups;
mod items;
mod knobs;
mod shared;

pub(super) use shared::Figure;
use sweepgate_analysis::frames::StatsPivot;
use sweepgate_analysis::report::Report;

pub(super) fn figures(report: &Report, stats: &StatsPivot) -> Vec<Figure> {
    let mut all = estimates::figures(report, stats);
    all.extend(curves::figures(report, stats));
    all.extend(
        [
            groups::figures,
            items::figures,
            baseline::figures,
            distributions::figures,
            knobs::figures,
        ]
        .iter()
        .flat_map(|figures| figures(report)),
    );
    if report.has_only_situations {
        let is_flagged = |topic: &[String]| {
            report.knobs.iter().any(|k| !k.flags.is_empty() && topic[1..] == [&*k.name, &k.stat])
        };
        all.retain(|Figure { topic, .. }| match &*topic[0] {
            "all-cells" | "importance" | "heat" => false,
            "estimates" => report.curves.is_none(),
            "response" => is_flagged(topic),
            _ => true,
        });
    }
    for index in 1..all.len() {
        if all[..index].iter().any(|earlier| earlier.chart.stem == all[index].chart.stem) {
            all[index].chart.stem += &format!("--{index}");
        }
    }
    all
}
