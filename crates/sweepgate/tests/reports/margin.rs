//! What the reports say has passed with margin.

use crate::run;

const SEEDS: &str = "model: coin\nseeds: {A: {from: 0, count: 100}, B: {from: 100, count: 100}}";

#[test]
fn cells_with_margin_are_counted_once() {
    let rest = "grid: {p: {from: 0.5, to: 0.9, step: 0.01}}\ngates: [rate(win) > 50%]\naccept: any";
    let page = run(&format!("{SEEDS}\n{rest}"), 0).0.read("results/spec/report.md");
    let opening = page.split("\n## ").next().unwrap();
    assert!(opening.contains("without margin"), "{opening}");
    assert_eq!(opening.matches("with margin").count(), 1, "{opening}");
}

#[test]
fn a_stat_s_chart_says_when_another_gate_fails_the_cell() {
    let spec = format!("{SEEDS}\ngates: [rate(win) > 10%, median(value) > 1000]");
    let chart = run(&spec, 1).0.read("results/spec/charts/estimates-rate-win.svg");
    assert!(chart.contains("with margin here;") && chart.contains("✗ fail"), "{chart}");
}
