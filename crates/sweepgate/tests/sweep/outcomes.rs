use crate::common::{Sandbox, cell, flags};
use crate::{coin, table};

#[test]
fn each_outcome_has_its_exit_code() {
    for (rest, code, outcome) in [
        ("", 0, "ungated"),
        ("gates: [rate(win) > 20%]", 0, "accepted"),
        ("gates: [rate(win) > 80%]", 1, "rejected"),
        ("gates: [mean(value) between 0.49 and 0.51]", 3, "inconclusive"),
        ("gates: [mean(1 / win) > 0]", 4, "incomplete"),
    ] {
        assert_eq!(coin(rest).sweep(code)["outcome"], outcome, "{rest}");
    }
}

#[test]
fn the_published_counts_give_fail_a_lucky_pass_and_margin() {
    let names: Vec<String> = (1..=15).chain([16, 19, 20]).map(|n| format!("n{n}")).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let bosses =
        |arm: usize| *[[26, 19], [29, 23], [33, 33]].get(arm.wrapping_sub(15)).unwrap_or(&[4, 4]);
    let seen = |arm, seed: u64| f64::from(seed % 40 < bosses(arm)[seed as usize / 40]);

    let report = table(&names, seen, "gates: [rate(x) > 50%]\naccept: [n20]").sweep(0);

    let [n16, n19, n20] = ["n16", "n19", "n20"].map(|name| cell(&report, name));
    assert_eq!((&n16["verdict"], &n16["gates"][0]["within_noise"]), (&"fail".into(), &true.into()));
    assert_eq!((&n19["verdict"], flags(n19)), (&"pass".into(), vec!["may_be_luck"]));
    assert_eq!((&n20["verdict"], flags(n20)), (&"pass_with_margin".into(), vec![]));
}

#[test]
fn an_inconclusive_gate_advises_larger_fresh_blocks() {
    let report =
        table(&["a"], |_, seed| f64::from(seed % 40 < 23), "gates: [rate(x) > 50%]").sweep(3);

    let size = cell(&report, "a")["gates"][0]["advised_seeds"].as_u64().unwrap();
    // A rate of 57.5% needs about 350 runs in all to clear 50% four times in five.
    assert!((150..=250).contains(&size), "{size}");
    assert!(report["advice"][0].as_str().unwrap().contains("fresh"));
}

#[test]
fn leaving_out_a_deciding_cell_is_never_accepted() {
    let sandbox = coin("arms: {a: {}, b: {set: {p: 0.6}}}\ngates: [rate(win) > 20%]");
    sandbox.run(&["run", "spec.yaml", "--arm", "a"]).exits(3).says("leaves out `b`");
    assert_eq!(sandbox.played(), 80);
    sandbox.run(&["run", "spec.yaml"]).exits(0);
    assert_eq!(sandbox.played(), 80);
}

#[test]
fn a_listed_flag_fails_its_cell() {
    for gates in ["", "gates: [median(x) > 0]"] {
        let report = table(&["a"], |_, _| 1.0, &format!("fail_on: [constant]\n{gates}")).sweep(1);
        assert_eq!(cell(&report, "a")["verdict"], "fail");
    }
}

#[test]
fn a_bad_spec_plays_nothing_and_prints_no_json() {
    let sandbox = coin("set: {q: 1}\ngrid: {p: {from: 0, to: 1, step: 0}}");
    let ran = sandbox
        .run(&["run", "spec.yaml", "--json"])
        .exits(2)
        .says("spec.yaml:3:7")
        .says("the step cannot be 0");
    assert_eq!(ran.stdout, "");
    assert!(!sandbox.path("results").exists());
}

#[test]
fn bad_usage_exits_2_with_its_cause() {
    let sandbox = coin("");
    sandbox
        .write("huge.yaml", "#".repeat(5 << 20))
        .write("latin.yaml", b"model: coin\nname: caf\xe9");
    for (args, cause) in [
        (&["run", "nothing.yaml"][..], "cannot read nothing.yaml"),
        (&["run", "huge.yaml"], "4 MB"),
        (&["run", "latin.yaml"], "line 2 is not valid UTF-8"),
        (&["run", "spec.yaml", "--set", "p=2"], "at most 1"),
        (&["run", "spec.yaml", "--set", "p"], "KNOB=VALUE"),
        (&["run", "spec.yaml", "--arm", "defualt"], "did you mean `default`?"),
        (&["run", "spec.yaml", "--jobs", "0"], "--jobs"),
        (&["replay", "spec.yaml", "other", "1"], "unknown arm or cell"),
        (&["models", "con"], "did you mean `coin`?"),
    ] {
        sandbox.run(args).exits(2).says(cause);
    }
}

#[test]
fn a_name_cannot_lead_out_of_the_results_folder() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "deep/spec.yaml",
        "name: ../../escape\nmodel: coin\nseeds: {A: {from: 0, count: 2}}",
    );
    assert!(
        sandbox
            .command(&["run", "spec.yaml"])
            .current_dir(sandbox.path("deep"))
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 1);
    assert_eq!(sandbox.path("deep/results").read_dir().unwrap().count(), 1);
}

#[test]
fn a_band_quotes_its_own_interval_and_a_candidate_needs_more_seeds() {
    let gate = |accept: &str| {
        let rest = format!("gates: [rate(x) between 50% and 80%]\naccept: {accept}");
        let wins = |_, seed: u64| f64::from(seed % 40 < 30);
        cell(&table(&["a", "b", "c", "d"], wins, &rest).sweep(3), "a")["gates"][0].clone()
    };
    let (alone, candidate) = (gate("a"), gate("any"));
    assert!(alone["detail"].as_str().unwrap().contains("90% interval, 65.8% to 82.8%"), "{alone}");
    assert!(candidate["advised_seeds"].as_u64() > alone["advised_seeds"].as_u64());
}

#[test]
fn a_boolean_equals_the_word_that_it_was_read_from_and_another_label_is_doubted() {
    coin("set: {p: 1}\ngates: ['rate(win == \"yes\") < 10%']").sweep(1);
    for metric in ["win", "value"] {
        let sandbox = coin(&format!("gates: ['rate({metric} == \"won\") < 10%']"));
        sandbox.run(&["run", "spec.yaml"]).says(&format!("no run has `{metric}` equal to `won`"));
    }
}

#[test]
fn identity_needs_the_seeds_that_only_its_target_has() {
    let sandbox = Sandbox::with_spec("data: {file: runs.csv}\ngates: [identical to old]");
    sandbox.write("runs.csv", "arm,seed,x\nold,1,5\nold,2,6\nold,3,7\nnew,1,5\n");
    sandbox.run(&["run", "spec.yaml"]).exits(3).says("2 seeds cannot be compared (2, 3)");
}
