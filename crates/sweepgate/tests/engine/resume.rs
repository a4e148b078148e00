//! What is played again, and what is not.

use std::process::Command;
use std::time::Duration;

use crate::common::{BINARY, Ran, Sandbox};
use crate::support::*;

const INPUTS: &str = "inputs: [rules.txt]";

#[test]
fn a_models_reports_are_the_same_for_any_jobs_and_after_a_sigkill() {
    let killed_midway = |runs: u64| {
        let sandbox = Sandbox::with_spec(&format!(
            "model: survival\nseeds: {{A: {{from: 1, count: {runs}}}}}\ngates: [median(survival_s) > 20]"
        ));
        let running = Running::start(&sandbox, &["run", "spec.yaml", "--jobs", "1"]);
        wait_until("a run is stored", || stored(&sandbox, OUT) > 0);
        running.signal("KILL");
        let lacking = runs - stored(&sandbox, OUT) as u64;
        (lacking > 0).then_some((sandbox, lacking))
    };
    // A fast machine finishes a small sweep before its first save.
    let (sandbox, lacking) = [600, 2400, 9600, 38_400].into_iter().find_map(killed_midway).unwrap();
    sandbox.sweep(0);
    assert_eq!(sandbox.played(), lacking);
    for jobs in ["1", "4"] {
        sandbox.run(&["run", "spec.yaml", "--jobs", jobs, "--out", jobs]).exits(0);
        assert_same_reports(&sandbox, jobs, OUT);
    }
}

#[test]
fn a_second_run_plays_nothing_and_a_grown_spec_only_what_is_new() {
    let sandbox = Sandbox::with_spec(COIN);
    let played_by = |spec: &str| {
        sandbox.write("spec.yaml", spec).sweep(0);
        sandbox.played()
    };
    assert_eq!(played_by(COIN), 3 * 200 + 2 * 101);
    assert_eq!(played_by(COIN), 0);
    let with_arm = COIN.replace("arms:\n", "arms:\n  sure: {set: {p: 1}}\n");
    assert_eq!(played_by(&with_arm), 200 + 101);
    assert_eq!(
        played_by(&with_arm.replace("seeds:\n", "seeds:\n  Z: {from: 500, count: 10}\n")),
        40
    );
    assert_eq!(played_by(COIN), 0);
    sandbox.run(&["run", "spec.yaml", "--out", "clean"]).exits(0);
    assert_same_reports(&sandbox, "clean", OUT);
}

#[test]
fn killed_after_three_of_eight_runs_the_other_five_are_played_once() {
    let sandbox = with_bot(INPUTS, "");
    Running::held_after_three_runs(&sandbox).signal("KILL");
    remove(&sandbox, "hold-4");
    take_calls(&sandbox);
    sandbox.sweep(0);
    assert_eq!(sandbox.played(), 5);
    // The three stored runs are played too, to check them.
    assert_eq!(take_calls(&sandbox), [1, 2, 3, 4, 5, 6, 7, 8]);
    sandbox.run(&["run", "spec.yaml", "--jobs", "4", "--out", "whole"]).exits(0);
    assert_same_reports(&sandbox, "whole", OUT);
}

#[test]
fn without_inputs_a_sweep_is_resumed_only_for_the_same_build() {
    for (rules, played) in [("first", 5), ("other", 8)] {
        let sandbox = with_bot("", "");
        let interrupted = Running::held_after_three_runs(&sandbox).signal("INT");
        interrupted.exits(130).says("finished runs are kept");
        remove(&sandbox, "hold-4");
        sandbox.write("rules.txt", rules).sweep(0);
        assert_eq!(sandbox.played(), played);
    }
}

#[test]
fn runs_that_end_after_an_input_changed_are_never_stored() {
    let sandbox = with_bot(INPUTS, "");
    let running = Running::held_after_three_runs(&sandbox);
    sandbox.write("rules.txt", "the second");
    remove(&sandbox, "hold-4");
    running.wait().exits(4).says("rules.txt changed");
    sandbox.write("rules.txt", "first").sweep(0);
    assert_eq!(sandbox.played(), 5);
    sandbox.write("rules.txt", "the second").sweep(0);
    assert_eq!(sandbox.played(), 8);
}

#[test]
fn diff_refuses_a_sweep_until_it_has_finished() {
    let sandbox = with_bot("", "");
    Running::held_after_three_runs(&sandbox).signal("INT").exits(130);
    sandbox.run(&["diff", OUT, OUT]).exits(4).says("did not finish");
    remove(&sandbox, "hold-4");
    sandbox.sweep(0);
    sandbox.run(&["diff", OUT, OUT]).exits(0);
}

#[test]
fn a_binary_changed_in_place_is_another_game_whatever_its_size_and_date() {
    let sandbox = Sandbox::with_spec(COIN);
    // Written by a shell: a file that this process held open could not be executed beside a fork.
    let shell = |script: &str| {
        let mut shell = Command::new("sh");
        Ran::from(
            shell.args(["-c", script, BINARY]).current_dir(sandbox.path("")).output().unwrap(),
        )
        .exits(0);
    };
    let build = |tail: &str| {
        shell(&format!(
            r#"{{ cat "$0"; echo {tail}; }} > game; chmod +x game; touch -t 202001010000 game"#
        ));
    };
    let played = || {
        shell("./game run spec.yaml");
        sandbox.played()
    };
    build("a");
    let all = played();
    // Only a file that has stood for a while is remembered.
    std::thread::sleep(Duration::from_millis(2100));
    assert_eq!([played(), played()], [0, 0]);
    build("b");
    assert_eq!(played(), all);
    build("a");
    assert_eq!(played(), 0);
}
