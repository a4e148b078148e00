use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::common::{Sandbox, flags, repo};
use crate::{copy, expect_current, files_in};

fn is_committed(path: &str) -> bool {
    path == "report.md" || path.starts_with("charts/")
}

/// The program that `spec` needs, if it is not installed.
fn missing_program(spec: &str) -> Option<&'static str> {
    let needs = [("godot/", "godot3-server"), ("godot4/", "godot"), ("typescript/", "tsc")];
    let (_, program) = needs.into_iter().find(|(folder, _)| spec.starts_with(folder))?;
    std::process::Command::new(program).arg("--version").output().is_err().then_some(program)
}

fn flags_in(report: &Value) -> Vec<&str> {
    ["cells", "knobs"]
        .iter()
        .flat_map(|part| report[part].as_array().unwrap())
        .flat_map(flags)
        .collect()
}

#[test]
fn every_experiment_runs_and_its_committed_report_is_current() {
    let sandbox = Sandbox::new();
    copy(&sandbox, "experiments", "experiments");
    let mut reports = BTreeMap::new();
    for spec in files_in(&repo("experiments")).keys().filter(|path| path.ends_with(".yaml")) {
        if let Some(program) = missing_program(spec) {
            eprintln!("skipped {spec}: {program} is not installed");
            continue;
        }
        // A spec for `tune` starts from a setting that fails, and the guides' games have flaws.
        let rejected = ["tune-", "duel/", "deck/", "puzzle/"];
        let code = i32::from(rejected.iter().any(|start| spec.starts_with(start)));
        let report =
            sandbox.run(&["run", &format!("experiments/{spec}"), "--json"]).exits(code).json();
        let name = report["name"].as_str().unwrap().to_owned();
        let dir = format!("results/{name}");
        expect_current(&dir, is_committed, files_in(&sandbox.path(&dir)));
        reports.insert(name, report);
    }

    for (experiment, flag) in [
        ("normal", "bimodal"),
        ("normal", "noise_level"),
        ("towers-cliff", "steep_step"),
        ("towers-turnback", "non_monotone"),
    ] {
        assert!(flags_in(&reports[experiment]).contains(&flag), "{experiment} lacks {flag}");
    }
    let levers = reports["levers"]["knobs"].as_array().unwrap();
    assert!(levers[..2].iter().all(|knob| knob["name"].as_str().unwrap().starts_with("biomass")));
    assert_eq!((&levers[3]["name"], &levers[3]["noise_level"]), (&"xp_mult".into(), &true.into()));

    assert_eq!(failing_cells(&reports["towers-maps"]), ["strategy=lightning,map=glade"]);
    expect_the_findings_of_the_guides(&reports);
}

/// The cells that fail the first gate.
fn failing_cells(report: &Value) -> Vec<&Value> {
    let cells = report["cells"].as_array().unwrap().iter();
    cells.filter(|cell| cell["gates"][0]["verdict"] == "fail").map(|cell| &cell["name"]).collect()
}

/// The `by` of each group that fails a gate.
fn failing_groups(report: &Value) -> Value {
    let groups = report["groups"].as_array().unwrap().iter();
    groups.filter(|group| group["verdict"] == "fail").map(|group| group["by"].clone()).collect()
}

fn expect_the_findings_of_the_guides(reports: &BTreeMap<String, Value>) {
    let (duel, deck, puzzle) = (&reports["duel"], &reports["deck"], &reports["puzzle"]);
    let (counter, seat) = (json!({"player": "rogue", "rival": "knight"}), json!({}));
    assert_eq!(
        failing_groups(duel),
        json!([{"player": "berserker"}, {"player": "rogue"}, counter, seat])
    );

    assert_eq!(failing_groups(deck), json!([{"offered": "meteor"}]));
    for (card, flag, confirmed) in [
        ("leech", "dominant", Some(true)),
        ("frenzy", "trap", Some(true)),
        ("crown", "dominant", Some(false)),
        ("meteor", "never_taken", None),
    ] {
        let items = deck["items"].as_array().unwrap();
        let item = items.iter().find(|item| item["item"] == card).unwrap();
        assert_eq!((&item["flags"], item["confirmed"].as_bool()), (&json!([flag]), confirmed));
    }

    assert_eq!(failing_groups(puzzle), json!([{"level": 18}]));
}
