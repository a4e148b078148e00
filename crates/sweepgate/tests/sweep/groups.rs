use serde_json::json;

use crate::common::{Sandbox, cell, flags};
use crate::{group, rows, wins};

const RUN: &[&str] = &["run", "spec.yaml"];

/// A row for each weapon of a seed, which wins that share of them.
fn weapons(percents: &'static [u64], rest: &str) -> Sandbox {
    let row = |seed| {
        (1..)
            .zip(percents)
            .map(|(n, &p)| json!({"weapon": format!("w{n}"), "won": wins(p, seed)}))
            .collect()
    };
    rows("per_seed: all", row, rest)
}

#[test]
fn a_gate_holds_in_every_group_and_names_the_worst_first() {
    let gate = "gates: [{check: rate(won) < 60%, by: weapon}]";
    assert_eq!(weapons(&[10, 20, 30], gate).sweep(0)["cells"][0]["verdict"], "pass_with_margin");
    let report = weapons(&[10, 85, 20, 20, 20, 20, 20, 20, 20, 95], gate).sweep(1);
    let reason = report["reason"].as_str().unwrap();
    assert!(
        reason.contains("2 of 10 groups fail: `w10` at 95%") && reason.contains("and `w2` at 85%"),
        "{reason}"
    );
    let order: Vec<_> =
        report["groups"].as_array().unwrap().iter().map(|g| &g["by"]["weapon"]).collect();
    assert_eq!((order[1], order[9]), (&json!("w2"), &json!("w10")));
}

#[test]
fn a_miss_that_one_of_many_groups_could_have_by_chance_is_no_fail() {
    let gate = "gates: [{check: rate(won) < 60%, by: weapon}]";
    weapons(&[72], gate).sweep(1);
    weapons(&[72, 10, 10, 10, 10, 10, 10, 10, 10, 10], gate).sweep(3);
}

#[test]
fn a_small_group_leaves_a_gate_open_unless_it_is_left_out() {
    let sweep = |more: &str| {
        let row = |seed| {
            vec![json!({"weapon": if seed < 3 { "rare" } else { "bow" }, "won": wins(20, seed)})]
        };
        rows("", row, &format!("gates: [{{check: rate(won) < 60%, by: weapon{more}}}]")).run(RUN)
    };
    sweep("").exits(3).says("add `min_runs: 30`");
    sweep(", min_runs: 30").exits(0).says("left out with under 30 runs: `rare`");
    sweep(", min_runs: 500").exits(3).says("no group to judge");
}

#[test]
fn a_group_that_one_block_lacks_has_no_margin() {
    let row = |seed| {
        vec![json!({"weapon": if seed < 20 { "early" } else { "bow" }, "won": wins(5, seed)})]
    };
    let report = rows("", row, "gates: [{check: rate(won) < 60%, by: weapon}]").sweep(0);
    let verdict = |weapon| &group(&report, "rate(won)", json!({"weapon": weapon}))["verdict"];
    assert_eq!((verdict("early"), verdict("bow")), (&json!("pass"), &json!("pass_with_margin")));
}

#[test]
fn a_failed_run_counts_against_every_group_that_it_could_be_in() {
    let sweep = |percent: u64, more: &str| {
        let spec = format!("gates: [{{check: rate(x > 0) < {percent}%, by: side}}]\n{more}");
        let sandbox = Sandbox::with_spec(&format!(
            "command: {{run: [sh, game.sh, '{{seed}}']}}\nseeds: {{A: {{from: 0, count: 40}}}}\n{spec}"
        ));
        sandbox.write("game.sh", r#"[ $1 -lt 36 ] && echo "{\"side\": $(($1 % 2)), \"x\": -$1}""#);
        sandbox.run(RUN)
    };
    sweep(30, "").exits(4);
    // 0 of 18 would clear 30%, and 4 of 22 does not.
    sweep(30, "max_failed: 10%").exits(3);
    sweep(45, "max_failed: 10%").exits(0);
}

#[test]
fn a_funnel_leaves_a_stopped_run_out_of_its_last_stage() {
    let row = |seed: u64| vec![json!({"floor": ([2, 4, 4, 5][seed as usize % 4]), "won": false})];
    let report =
        rows("", row, "metrics: {floor: {cap: 5}}\nshow: ['dropoff(floor, not won)']").sweep(0);
    let stage = |floor: u64| {
        let found = group(&report, "dropoff(floor, not won)", json!({"floor": floor}));
        (found["value"].as_f64(), found["runs"].as_u64().unwrap())
    };
    assert_eq!(
        [1, 2, 3, 4, 5].map(stage),
        [(Some(0.0), 80), (Some(0.25), 80), (Some(0.0), 60), (Some(2.0 / 3.0), 60), (None, 0)]
    );
}

#[test]
fn a_default_report_shows_labels_and_curves_but_not_ids() {
    let row = |seed: u64| {
        let cause = [json!(null), json!("boss"), json!("boss"), json!("trap")];
        vec![
            json!({"cause": cause[seed as usize % 4], "id": format!("run-{seed}"), "hp": vec![seed; 1 + seed as usize % 12]}),
        ]
    };
    let sandbox = rows("", row, "");
    sandbox.run(RUN).exits(0).says("`cause` is `boss` in 50% and `trap` in 25% of runs");
    let report = sandbox.sweep(0);
    assert_eq!(group(&report, "share(cause)", json!({"cause": "none"}))["value"], 0.25);
    assert_eq!(group(&report, "mean(hp.*)", json!({"key": 11}))["runs"], 6);
    assert!(report["groups"].as_array().unwrap().iter().all(|group| group["stat"] != "share(id)"));
}

#[test]
fn a_list_reads_the_same_as_a_column_for_each_item() {
    let show = "show: ['rate(\"b\" in picked)', mean(size(picked)), 'rate(picked.1 == \"b\")', 'rate(last(picked) == \"a\")', mean(total(hp))]";
    let list =
        |seed: u64| vec![json!({"picked": &["a", "b"][..1 + seed as usize % 2], "hp": [seed, 1]})];
    let columns = |seed: u64| {
        vec![
            json!({"picked.0": "a", "picked.1": (seed % 2 == 1).then_some("b"), "hp.0": seed, "hp.1": 1}),
        ]
    };
    for report in [rows("", list, show).sweep(0), rows("", columns, show).sweep(0)] {
        let stats = report["cells"][0]["pooled"]["stats"].as_object().unwrap();
        assert_eq!(
            Vec::from_iter(stats.values().map(|stat| stat["value"].as_f64().unwrap())),
            [0.5, 1.5, 0.5, 0.5, 40.5]
        );
    }
}

#[test]
fn a_misspelt_item_or_player_is_an_error() {
    let row = |seed: u64| {
        vec![json!({"picked": ["fireball"], "a": "knight", "b": "rogue", "won": wins(50, seed)})]
    };
    rows("", row, "show: ['rate(\"firebal\" in picked)']")
        .run(RUN)
        .exits(2)
        .says("did you mean `fireball`?");
    let spec =
        "versus: {sides: [a, b], score: won}\nshow: ['mean(score where player == \"rouge\")']";
    rows("", row, spec).run(RUN).exits(2).says("did you mean `rogue`?");
    rows("", row, "versus: {sides: [a, b], score: 2 * won}")
        .run(RUN)
        .exits(2)
        .says("outside a score's range");
}

#[test]
fn more_groups_than_the_limit_are_refused_with_the_cause() {
    let row =
        |seed: u64| vec![json!({"ids": Vec::from_iter(seed * 200..seed * 200 + 200), "won": true})];
    rows("", row, "show: [{stat: rate(won), by: ids}]")
        .run(RUN)
        .exits(2)
        .says("more than 10,000 groups")
        .says("`ids`");
}

#[test]
fn identical_rows_of_a_seed_count_once_in_every_interval() {
    let spec = "show: [rate(won), median(x), mean(x)]";
    let stats = |copies: usize| {
        let row = move |seed: u64| {
            vec![json!({"won": wins(60, seed), "x": (seed * 37 % 80) as f64 + 0.5}); copies]
        };
        rows("per_seed: all", row, spec).sweep(0)["cells"][0]["pooled"].clone()
    };
    let (once, often) = (stats(1), stats(12));
    assert_eq!((&often["runs"], &often["rows"]), (&json!(80), &json!(960)));
    for stat in ["rate(won)", "median(x)", "mean(x)"] {
        let width = |of: &serde_json::Value| {
            of["stats"][stat]["ci"][1].as_f64().unwrap()
                - of["stats"][stat]["ci"][0].as_f64().unwrap()
        };
        assert!((width(&often) - width(&once)).abs() < 1e-9, "{stat}: {once} {often}");
    }
}

#[test]
fn a_roster_is_judged_from_both_seats() {
    let heroes = ["knight", "mage", "rogue"];
    let row = |seed: u64| {
        let edge = |a: &str, b: &str| if (a, b) == ("mage", "knight") { 35 } else { 0 };
        let duel =
            |(a, b)| json!({"p1": a, "p2": b, "won": wins(60 + edge(a, b) - edge(b, a), seed)});
        heroes.iter().flat_map(|&a| heroes.map(|b| (a, b))).map(duel).collect()
    };
    let spec = "versus: {sides: [p1, p2], score: won}\ngates: [{check: mean(score) between 45% and 55%, by: player}]";
    for options in ["knob_columns: [p1, p2]", "per_seed: all"] {
        let sandbox = rows(options, row, spec);
        let report = sandbox.sweep(1);
        let score = |by| group(&report, "mean(score)", by)["value"].as_f64().unwrap();
        assert!((score(json!({"player": "mage"})) - 0.675).abs() < 1e-9);
        assert!((score(json!({"player": "knight", "rival": "mage"})) - 0.15).abs() < 1e-9);
        let name = if options.starts_with("knob") { "p1=mage,p2=knight" } else { "default" };
        assert!(flags(cell(&report, name)).contains(&"hard_counter"), "{report}");
        let shown = sandbox.run(RUN).says("by player and rival mage rogue knight mage – 50% 85%");
        assert!(!shown.stdout.contains("accept: any"));
    }
}

#[test]
fn diff_compares_lists_and_with_a_spec_its_groups() {
    let build = |percents| {
        let sandbox = weapons(percents, "show: [{stat: rate(won), by: weapon}]");
        sandbox.sweep(0);
        sandbox
    };
    let (before, after) = (build(&[20, 70]), build(&[70, 20]));
    let earlier = before.path("results/spec");
    let diff = ["diff", earlier.to_str().unwrap(), "results/spec", "--spec", "spec.yaml"];
    after.run(&diff[..3]).exits(3);
    after.run(&diff).exits(1).says("rate(won) weapon=w1 20% 70%");

    let build = |more: u64| {
        let sandbox = rows("", |seed| vec![json!({"hp": [seed % 7, seed % 5 + more]})], "");
        sandbox.sweep(0);
        sandbox
    };
    let before = build(0);
    build(3)
        .run(&["diff", before.path("results/spec").to_str().unwrap(), "results/spec"])
        .exits(1)
        .says("mean(total(hp))");
}

#[test]
fn a_key_that_a_run_lacks_counts_as_its_absent_value() {
    let row = |seed: u64| {
        vec![if seed < 20 {
            json!({"damage": {"fire": 8, "ice": 1}})
        } else {
            json!({"damage": {"ice": 2}})
        }]
    };
    let fire = |metrics: &str| {
        let report = rows("", row, &format!("show: [mean(damage.*)]\n{metrics}")).sweep(0);
        group(&report, "mean(damage.*)", json!({"key": "fire"}))["value"].clone()
    };
    assert_eq!([fire(""), fire("metrics: {damage.*: {absent: 0}}")], [8.0, 2.0]);
}
