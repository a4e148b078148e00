//! `junit.xml` fails exactly when the sweep does.

use crate::common::Sandbox;
use crate::run;

fn spec(rest: &str) -> String {
    let arms = "arms: {never: {set: {p: 0}}, often: {set: {p: 0.9}}}";
    let gates = "gates: [{check: rate(win) > 50%}, {check: mean(value) > 0.1}]";
    format!("model: coin\nseeds: {{A: {{from: 0, count: 80}}}}\n{arms}\n{gates}\n{rest}")
}

/// How many cases, failures, errors and skips there are, once the header is seen to agree.
#[track_caller]
fn tally(sandbox: &Sandbox) -> [usize; 4] {
    let xml = sandbox.read("results/spec/junit.xml");
    let counts =
        ["<testcase ", "<failure ", "<error ", "<skipped "].map(|tag| xml.matches(tag).count());
    let [tests, failures, errors, skipped] = counts;
    let header =
        format!(r#"tests="{tests}" skipped="{skipped}" errors="{errors}" failures="{failures}""#);
    assert!(xml.contains(&header), "{xml}");
    counts
}

#[test]
fn a_failing_deciding_gate_is_a_failure() {
    assert_eq!(tally(&run(&spec(""), 1).0), [4, 1, 0, 0]);
}

#[test]
fn a_cell_that_does_not_decide_has_no_case() {
    assert_eq!(tally(&run(&spec("accept: [often]"), 0).0), [2, 0, 0, 0]);
}

#[test]
fn a_losing_candidate_is_skipped_when_another_wins() {
    assert_eq!(tally(&run(&spec("accept: any"), 0).0), [4, 0, 0, 1]);
}

#[test]
fn a_pass_without_the_required_margin_is_a_failure() {
    assert_eq!(tally(&run(&spec("accept: [often]\nrequire: margin"), 3).0), [2, 2, 0, 0]);
}

#[test]
fn a_flag_that_rejects_the_sweep_is_a_failure() {
    assert_eq!(tally(&run(&spec("accept: [often]\nfail_on: [single_block]"), 1).0), [3, 1, 0, 0]);
}

#[test]
fn a_sweep_without_gates_has_one_passing_case() {
    assert_eq!(tally(&run("model: coin\nseeds: {A: {from: 0, count: 10}}", 0).0), [1, 0, 0, 0]);
}

#[test]
fn an_incomplete_sweep_is_an_error() {
    let (sandbox, _) = run(&spec("accept: [often]"), 0);
    sandbox.write("spec.yaml", spec("accept: [often]").replace("count: 80", "count: 90"));
    sandbox.run(&["report", "spec.yaml"]).exits(4);
    assert_eq!(tally(&sandbox)[2], 1);
}

#[test]
fn a_failed_candidate_s_passing_gate_is_no_failure() {
    // 50 of 80 pass, but not once corrected for two candidates.
    let rows = |arm| (0..80).map(move |seed| format!("{arm},{seed},{}\n", seed < 50));
    let csv: String = ["a", "b"].into_iter().flat_map(rows).collect();
    let gates = "gates: [rate(won) > 50%, rate(won) > 90%]";
    let sandbox = Sandbox::with_spec(&format!("data: {{file: runs.csv}}\n{gates}\naccept: any"));
    sandbox.write("runs.csv", format!("arm,seed,won\n{csv}")).sweep(1);
    assert_eq!(tally(&sandbox), [4, 2, 0, 0]);
}

#[test]
fn every_case_has_a_time_a_name_of_its_own_and_one_dot_in_its_class() {
    let gates = "gates: [rate(win) > 10%, {check: rate(win) > 10%, where: p > 0.8}]";
    let spec = "name: v1.2\nmodel: coin\nseeds: {A: {from: 0, count: 80}}\ngrid: {p: [0.5, 0.9]}";
    let xml = run(&format!("{spec}\n{gates}"), 0).0.read("results/v1.2/junit.xml");
    let cases: Vec<_> =
        xml.lines().filter_map(|line| line.trim().strip_prefix("<testcase ")).collect();
    let expected = [("", 5), ("", 9), (" (2)", 9)].map(|(repeat, tenths)| {
        let class = format!("v1\u{2024}2.p=0\u{2024}{tenths}");
        format!(r#"name="rate(win) &gt; 10%{repeat}" classname="{class}" time="0.000">"#)
    });
    assert_eq!(cases, expected);
}
