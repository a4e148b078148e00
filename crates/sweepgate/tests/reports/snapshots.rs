//! Whole reports, to be read when they change.

use insta::assert_snapshot;

use crate::{charts, run};

const ARMS: &str = "
model: coin
seeds:
  A: {from: 0, count: 60}
  B: {from: 60, count: 60, run: finalists}
arms:
  fair: {}
  nudged: {set: {p: 0.52}}
  kind: {set: {p: 0.7}}
  generous: {set: {p: 0.9}}
metrics:
  loot: {expr: value + 4 * win, unit: gold}
baseline: fair
show:
  - rate(win)
  - median(loot)
gates:
  - {name: most win, check: rate(win) > 60%}
accept: [generous]
";

#[test]
fn arms_against_a_baseline() {
    let (sandbox, shown) = run(ARMS, 0);
    assert_snapshot!("arms_terminal", shown);
    assert_snapshot!("arms_markdown", sandbox.read("results/spec/report.md"));
    assert_snapshot!("arms_junit", sandbox.read("results/spec/junit.xml"));
}

#[test]
fn a_rejected_grid() {
    let spec = "
model: coin
seeds: {A: {from: 0, count: 200}}
grid: {p: [0.1, 0.15, 0.8, 0.85]}
gates:
  - {check: rate(win) > 50%}
";
    assert_snapshot!("grid_terminal", run(spec, 1).1);
}

#[test]
fn a_few_runs_are_listed() {
    let spec = "
model: coin
seeds: {A: {from: 0, count: 3}}
arms: {fair: {}, kind: {set: {p: 0.9}}}
baseline: fair
show:
  - rate(win)
  - mean(value)
  - max(value)
  - ratio(win, value)
";
    assert_snapshot!("few_runs_terminal", run(spec, 0).1);
}

#[test]
fn markdown_links_every_chart_and_no_other() {
    let (sandbox, _) = run(ARMS, 0);
    let markdown = sandbox.read("results/spec/report.md");
    let links = markdown.split("](charts/").skip(1).map(|rest| rest.split(')').next().unwrap());
    let mut expected: Vec<_> =
        links.flat_map(|png| [png.to_owned(), png.replace(".png", ".svg")]).collect();
    expected.sort();
    expected.dedup();
    assert_eq!(charts(&sandbox), expected);
    assert!(sandbox.read("results/spec/charts/distribution-loot.svg").contains("bimodal"));
}

#[test]
fn only_the_page_depends_on_where_the_spec_lies() {
    let (sandbox, _) = run(ARMS, 0);
    sandbox
        .write("deep/spec.yaml", ARMS)
        .run(&["run", "deep/spec.yaml", "--out", "other"])
        .exits(0);
    let charts = charts(&sandbox).into_iter().map(|name| format!("charts/{name}"));
    for name in charts.chain(["report.md", "report.json", "junit.xml"].map(str::to_owned)) {
        let read = |folder: &str| std::fs::read(sandbox.path(folder).join(&name)).unwrap();
        assert!(read("results/spec") == read("other"), "{name} differs");
    }
    assert!(sandbox.read("other/report.html").contains("replay deep/spec.yaml --out other "));
}
