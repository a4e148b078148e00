use serde_json::Value;

use crate::coin;
use crate::common::{Sandbox, cell};

const GRID: &str = "grid: {p: [0.05, 0.62, 0.95]}\ngates: [rate(win) > 50%]";

fn runs(report: &Value) -> Vec<u64> {
    let cells = report["cells"].as_array().unwrap().iter();
    cells.map(|cell| cell["pooled"]["runs"].as_u64().unwrap()).collect()
}

fn decided(sandbox: &Sandbox, more: &[&str], code: i32) -> Value {
    sandbox.run(&[&["run", "spec.yaml", "--json"], more].concat()).exits(code).json()
}

#[test]
fn the_flag_and_the_key_play_the_same_runs_at_any_number_of_jobs() {
    let (flagged, keyed) = (coin(GRID), coin(&format!("{GRID}\nuntil_decided: true")));
    let report = decided(&flagged, &["--until-decided", "--jobs", "1"], 1);
    assert_eq!(report, decided(&keyed, &["--jobs", "7"], 1));
    let verdicts =
        ["p=0.05", "p=0.62", "p=0.95"].map(|name| cell(&report, name)["verdict"].clone());
    assert_eq!(verdicts, ["fail", "pass", "pass"]);
    let played = runs(&report);
    assert!(played[0] == 20 && played[1] > 20 && played[2] == 20, "{played:?}");
    assert_eq!(flagged.played(), played.iter().sum::<u64>());
    assert_eq!(
        report["until_decided"],
        serde_json::json!({"max_seeds": 2000, "out_of_time": false})
    );
}

#[test]
fn report_judges_runs_by_the_rule_that_they_were_played_under() {
    let sandbox = coin(GRID);
    let report = decided(&sandbox, &["--until-decided"], 1);
    assert_eq!(sandbox.run(&["report", "spec.yaml", "--json"]).exits(1).json(), report);
    assert_eq!(runs(&sandbox.sweep(1)), [80, 80, 80]);
    assert!(sandbox.run(&["report", "spec.yaml", "--json"]).json().get("until_decided").is_none());
}

#[test]
fn an_open_gate_says_how_many_more_seeds_it_needs_and_they_are_added_to_its_runs() {
    let sandbox = coin("set: {p: 0.56}\ngates: [rate(win) between 40% and 62%]");
    let gate = |report: &Value| report["cells"][0]["gates"][0].clone();
    let fixed = sandbox.sweep(3);
    let more = gate(&fixed)["more_seeds"].as_u64().unwrap();
    assert!(gate(&fixed)["detail"].as_str().unwrap().contains("more seeds would settle it"));
    assert!(more > 80 && fixed["advice"][0].as_str().unwrap().contains("--until-decided"));

    let short = decided(&sandbox, &["--max-seeds", "100"], 3);
    assert_eq!((runs(&short), sandbox.played()), (vec![100], 20));
    assert!(short["advice"][0].as_str().unwrap().contains("--max-seeds"), "{short}");
    let settled = decided(&sandbox, &["--until-decided"], 0);
    assert_eq!(sandbox.played(), runs(&settled)[0] - 100);
    assert_eq!(settled, decided(&sandbox, &["--until-decided", "--fresh"], 0));
}

#[test]
fn an_export_is_judged_by_intervals_that_allow_for_the_stopping() {
    let sandbox = coin(GRID);
    let played = decided(&sandbox, &["--until-decided"], 1);
    for seeds in ["", crate::BLOCKS] {
        let table = "data: {file: results/spec/runs.parquet}\ngates: [rate(win) > 50%]";
        sandbox.write("back.yaml", format!("{seeds}{table}"));
        let read = sandbox.run(&["run", "back.yaml", "--json"]).exits(1).json();
        for name in ["p=0.05", "p=0.62", "p=0.95"] {
            assert_eq!(cell(&read, name)["pooled"], cell(&played, name)["pooled"]);
        }
    }
}

#[test]
fn a_cell_plays_no_further_than_the_earlier_build_that_it_is_paired_with() {
    let sandbox = coin("");
    sandbox.run(&["run", "spec.yaml", "--out", "old"]).exits(0);
    let gate = "gates: [{check: mean(value) > old - 0.0001, arms: now}]";
    let arms = "arms: {now: {}, old: {results: old}}";
    sandbox.write("spec.yaml", format!("model: coin\n{}{arms}\n{gate}", crate::BLOCKS));
    assert_eq!(runs(&decided(&sandbox, &["--until-decided"], 3)), [80, 80]);
}

#[test]
fn plan_gives_the_fewest_and_the_most_runs() {
    let size = coin(GRID).run(&["plan", "spec.yaml", "--max-seeds", "500", "--json"]).json();
    assert_eq!((&size["runs_at_least"], &size["runs"]), (&60.into(), &1500.into()));
}

#[test]
fn what_cannot_be_played_until_decided_is_refused_with_its_cause() {
    for (rest, flags, cause) in [
        ("require: margin", &["--until-decided"][..], "no margin"),
        ("require: margin\nuntil_decided: true", &[], "no margin"),
        ("until_decided: {max_seeds: 9000000}", &[], "at most 6,666,666"),
        ("until_decided: {max_seeds: 0}", &[], "spec.yaml:5"),
        ("until_decided: 500", &[], "max_seeds: 2000"),
        ("", &["--budget", "soon"], "90s, 10m or 2h"),
        ("", &["--until-decided", "--shard", "1/2"], "cannot be used with"),
    ] {
        let sandbox = coin(&format!("{GRID}\n{rest}"));
        sandbox.run(&[&["run", "spec.yaml"], flags].concat()).exits(2).says(cause);
    }
}

#[test]
fn a_plain_difference_among_many_cells_that_stopped_early_is_not_called_noise() {
    let sandbox = coin(
        "arms: {low: {set: {p: 0.02}}, high: {grid: {p: {from: 0.9, to: 0.98, count: 20}}}, same: {set: {p: 0.021}}}
baseline: low
gates: [rate(win) > 50%]",
    );

    let report = decided(&sandbox, &["--until-decided"], 1);

    let comparisons = report["comparisons"].as_array().unwrap().iter();
    let noise = comparisons.filter(|it| it["stat"] == "rate(win)" && it["noise_level"] == true);
    assert_eq!(noise.map(|it| &it["cell"]).collect::<Vec<_>>(), ["same"]);
}
