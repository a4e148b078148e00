//! Labels that some runs lack, and labels that none has.

use crate::common::{Sandbox, cell};

/// Of 30 runs, 8 die to the boss, 14 to a trap, and 8 win with no cause. Every third picks nothing,
/// and the others pick `axe`, then on even seeds `bow`.
fn runs(rest: &str) -> Sandbox {
    let row = |seed: u64| {
        let cause = match seed {
            0..8 => r#""boss""#,
            8..22 => r#""trap""#,
            _ => "null",
        };
        let picked = ["", r#""axe""#, r#""axe", "bow""#];
        let picked = picked[if seed.is_multiple_of(3) { 0 } else { 2 - seed as usize % 2 }];
        format!("{{\"seed\": {seed}, \"cause\": {cause}, \"picked\": [{picked}]}}\n")
    };
    let sandbox = Sandbox::with_spec(&format!("data: {{file: runs.jsonl}}\n{rest}"));
    sandbox.write("runs.jsonl", (0..30).map(row).collect::<String>());
    sandbox
}

#[test]
fn a_run_with_no_label_has_none_of_the_labels() {
    for (stat, runs_of_30) in [
        (r#"rate(cause == "boss")"#, 8.0),
        (r#"rate(cause != "boss")"#, 22.0),
        (r#"rate(not cause == "trap")"#, 16.0),
        (r#"rate(picked.0 == "bow" or picked.1 == "bow")"#, 10.0),
    ] {
        let report = runs(&format!("show: ['{stat}']")).sweep(0);
        let only = cell(&report, "default");
        assert_eq!(only["pooled"]["stats"][stat]["value"], runs_of_30 / 30.0, "{stat}");
        assert_eq!(only["flags"].as_array().unwrap().len(), 0, "{stat}");
    }
}

#[test]
fn a_label_near_one_that_runs_have_is_an_error_in_a_gate_or_a_stat() {
    for rest in [r#"gates: [rate(cause == "bos") < 50%]"#, r#"show: [rate(cause == "bos")]"#] {
        runs(rest).run(&["run", "spec.yaml"]).exits(2).says("did you mean `boss`?");
    }
}

#[test]
fn a_label_that_no_run_has_may_be_declared_or_unlike_the_others() {
    let gate = |label: &str| format!("gates: [rate(cause == \"{label}\") < 50%]\n");
    runs(&(gate("miniboss") + "metrics: {cause: {labels: [miniboss]}}")).sweep(0);
    runs(&gate("boss2")).run(&["run", "spec.yaml"]).exits(0).says("no run has `cause` equal to");
}
