use serde_json::{Value, json};

use crate::common::{Sandbox, cell, repo};
use crate::{bell, coin, table};

#[test]
fn report_json_has_the_documented_fields() {
    let x = |arm: usize, seed| 100.0 + 10.0 * bell(seed) * (arm + 1) as f64 + 100.0 * arm as f64;
    let sandbox =
        table(&["old", "new"], x, "baseline: old\ngates: [{check: median( x )>=150, arms: new}]");

    let report = sandbox.sweep(0);

    assert_eq!(report, sandbox.json("results/spec/report.json"));
    assert_eq!(
        [&report["format"], &report["name"], &report["outcome"]],
        [&json!(1), &json!("spec"), &json!("accepted")]
    );
    assert_eq!(cell(&report, "old")["verdict"], Value::Null);
    let new = cell(&report, "new");
    assert_eq!([&new["arm"], &new["gates"][0]["check"]], ["new", "median(x) >= 150"]);
    assert_eq!(
        [&new["blocks"]["A"]["runs"], &new["blocks"]["B"]["failed"], &new["pooled"]["runs"]],
        [40, 0, 80]
    );
    let stats = new["pooled"]["stats"].as_object().unwrap();
    assert_eq!(Vec::from_iter(stats.keys()), ["median(x)", "p25(x)", "p75(x)"]);
    assert_eq!(
        [&stats["median(x)"]["value"], &stats["median(x)"]["at_least"]],
        [&json!(200.0), &json!(false)]
    );
    let comparison = &report["comparisons"][0];
    assert_eq!(
        [&comparison["cell"], &comparison["baseline"], &comparison["stat"]],
        ["new", "old", "median(x)"]
    );
    assert_eq!([&comparison["difference"], &comparison["ratio"]], [100.0, 2.0]);
    for (interval, inside) in [
        (&stats["median(x)"]["ci"], 200.0),
        (&comparison["ci"], 100.0),
        (&comparison["ratio_ci"], 2.0),
    ] {
        assert!(interval[0].as_f64().unwrap() < inside && inside < interval[1].as_f64().unwrap());
    }
    assert!(
        comparison["p_adjusted"].as_f64().unwrap() < 0.05 && comparison["noise_level"] == false
    );
}

#[test]
fn a_cell_of_few_runs_lists_their_values() {
    let report = Sandbox::with_spec(
        "model: coin\nset: {p: 1}\nseeds: {A: {from: 4, count: 3}}\nshow: [rate(win)]",
    )
    .sweep(0);
    assert_eq!(
        cell(&report, "default")["values"],
        json!({"seeds": [4, 5, 6], "stats": {"rate(win)": [1.0, 1.0, 1.0]}})
    );
}

#[test]
fn a_lost_or_changed_report_file_is_made_again() {
    let sandbox = coin("");
    sandbox.sweep(0);
    let markdown = sandbox.read("results/spec/report.md");
    sandbox.write("results/spec/report.md", "edited");
    sandbox.sweep(0);
    assert_eq!(sandbox.read("results/spec/report.md"), markdown);

    std::fs::remove_file(sandbox.path("results/spec/runs.parquet")).unwrap();
    sandbox.sweep(0);
    assert!(sandbox.path("results/spec/runs.parquet").exists());
}

#[test]
fn a_finished_sweep_prints_the_same_again_and_leaves_its_store_alone() {
    let sandbox = coin("gates: [{check: rate(win) > 90%}]");
    let store = || std::fs::read(sandbox.path("results/spec/runs.sqlite")).unwrap();
    let first = sandbox.run(&["run", "spec.yaml"]).exits(1);
    let stored = store();

    assert_eq!(sandbox.run(&["run", "spec.yaml"]).exits(1).stdout, first.stdout);
    assert_eq!(sandbox.sweep(1)["outcome"], "rejected");
    assert!(store() == stored);
}

#[test]
fn an_edited_manifest_does_not_change_the_outcome() {
    let sandbox = coin("gates: [{check: rate(win) > 90%}]");
    sandbox.sweep(1);
    let manifest = sandbox.read("results/spec/manifest.json");
    assert!(manifest.contains("rejected"));
    sandbox.write("results/spec/manifest.json", manifest.replace("rejected", "accepted"));

    sandbox.sweep(1);
}

#[test]
fn charts_that_no_longer_apply_go_and_other_files_stay() {
    let sandbox = coin("show: [rate(win), median(value)]");
    let charts = || {
        Vec::from_iter(
            sandbox
                .path("results/spec/charts")
                .read_dir()
                .unwrap()
                .map(|f| f.unwrap().file_name().into_string().unwrap()),
        )
    };
    sandbox.sweep(0);
    assert!(charts().iter().any(|name| name.contains("value")));

    sandbox
        .write("results/spec/charts/mine.txt", "")
        .write("spec.yaml", sandbox.read("spec.yaml").replace(", median(value)", ""))
        .sweep(0);

    assert!(
        !charts().iter().any(|name| name.contains("value"))
            && charts().contains(&"mine.txt".to_owned())
    );
}

#[test]
fn stopping_early_saves_a_quarter_of_normal_with_the_same_outcome() {
    let spec = std::fs::read_to_string(repo("experiments/normal.yaml")).unwrap();
    let [full, early] = [spec.clone(), format!("{spec}\nstop_early: true")].map(|spec| {
        let sandbox = Sandbox::with_spec(&spec);
        (sandbox.sweep(0), sandbox.played())
    });
    assert!(4 * early.1 <= 3 * full.1, "{} of {}", early.1, full.1);
    assert_eq!(
        [&cell(&full.0, "n1")["verdict"], &cell(&full.0, "n20")["verdict"]],
        ["fail", "pass_with_margin"]
    );
    assert_eq!(
        [&cell(&early.0, "n1")["verdict"], &cell(&early.0, "n20")["verdict"]],
        ["fail", "pass"]
    );
}
