//! `cliff`, `solve` and `tune` keep the spec's `max_failed`, `fail_on` and labels.

use crate::bot;

/// `x` is `k` give or take 2. One seed in 20 crashes.
const FLAKY: &str = r#"[ $(($1 % 20)) = 7 ] && exit 1; echo "{\"x\": $(($2 + $1 % 5 - 2))}""#;
const ARGUMENTS: &str = "'{seed}', '{knob.k}'";
const KNOB: &str = "knobs: {k: {default: 0, integer: true}}";

#[test]
fn a_search_goes_on_past_as_many_failed_runs_as_are_allowed() {
    let along = ["spec.yaml", "--json", "--knob", "k", "--between", "0", "40"];
    for (command, question, finding) in [
        ("solve", ["--target", "mean(x) = 25"], "solved"),
        ("cliff", ["--stat", "mean(x)"], "gradual"),
    ] {
        let search = |rest: &str| {
            bot(FLAKY, ARGUMENTS, KNOB, 20, rest).run(&[&[command], &along[..], &question].concat())
        };
        search("").exits(4);
        let found = search("max_failed: 10%").json();
        assert_eq!(found["finding"], finding);
        assert!(found["failed"].as_u64().unwrap() > 0);
    }
}

#[test]
fn a_search_refuses_a_misspelt_label() {
    let script = r#"echo "{\"end\": \"boss\", \"x\": $1}""#;
    let arguments = ["cliff", "spec.yaml", "--knob", "k", "--between", "0", "3", "--seeds", "6"];
    let search = [&arguments[..], &["--stat", r#"rate(end == "bos")"#]].concat();
    bot(script, ARGUMENTS, KNOB, 6, "").run(&search).exits(2).says("did you mean `boss`?");
}

#[test]
fn tune_rejects_a_finalist_with_a_flag_that_fail_on_lists() {
    let script = r#"echo "{\"x\": $(($2 + $1 % 2 * 50 + $1 % 3))}""#;
    let spec = "gates: [median(x) > 10]\ntune: {budget: 120, knobs: {k: {from: 0, to: 100}}}\n";
    let tune = |rest: &str| {
        bot(script, ARGUMENTS, KNOB, 30, &format!("{spec}{rest}")).run(&[
            "tune",
            "spec.yaml",
            "--json",
        ])
    };
    tune("").exits(0);
    let rejected = tune("fail_on: bimodal").exits(1).json();
    assert_eq!(rejected["finalists"][0]["flags"][0]["kind"], "bimodal");
}
