//! Binaries that users build on the library. `cargo test` builds them as examples.

#[path = "../common/mod.rs"]
mod common;

use std::path::Path;
use std::process::Command;

use common::{BINARY, Ran, Sandbox, cell, repo};

fn example(sandbox: &Sandbox, name: &str, args: &[&str]) -> Ran {
    let program = Path::new(BINARY).with_file_name("examples").join(name);
    let output = Command::new(program)
        .args(args)
        .current_dir(sandbox.path(""))
        .env("NO_COLOR", "1")
        .output();
    output.expect("build the examples first").into()
}

#[test]
fn a_users_binary_has_the_whole_command_line_for_its_game_alone() {
    let sandbox =
        Sandbox::with_spec(&std::fs::read_to_string(repo("examples/duel/duel.yaml")).unwrap());

    example(&sandbox, "duel", &["run", "spec.yaml"]).exits(0).says("ACCEPTED");
    example(&sandbox, "duel", &["replay", "spec.yaml", "troll_hp=80", "7"])
        .exits(0)
        .says("round 1: knight");
    let models = example(&sandbox, "duel", &["models", "--json"]).exits(0).json();
    assert_eq!(models["models"].as_array().unwrap().len(), 1);
}

#[test]
fn its_results_can_be_judged_by_a_binary_without_the_game() {
    let sandbox = Sandbox::with_spec("model: duel\nseeds: {A: {from: 0, count: 50}}");
    let own = example(&sandbox, "duel", &["run", "spec.yaml", "--json"]).exits(0);

    assert_eq!(sandbox.run(&["report", "spec.yaml", "--json"]).exits(0).stdout, own.stdout);
    sandbox.run(&["run", "spec.yaml"]).exits(2).says("unknown model `duel`");
}

#[test]
fn a_panic_fails_that_run_only() {
    let sandbox = Sandbox::with_spec(
        "model: faulty\nseeds: {A: {from: 0, count: 20}}\ngates: [median(score) > 1]",
    );
    sandbox.write("score.txt", "5");

    let report = example(&sandbox, "faulty", &["run", "spec.yaml", "--json"])
        .exits(4)
        .says("fell through the floor")
        .json();

    let cell = cell(&report, "default");
    assert_eq!((&cell["pooled"]["runs"], &cell["pooled"]["failed"]), (&20.into(), &1.into()));
    assert_eq!(cell["verdict"], "inconclusive");
    assert!(
        sandbox
            .read("results/spec/logs/default-3.log")
            .contains("faulty replay spec.yaml default 3")
    );
    example(&sandbox, "faulty", &["replay", "spec.yaml", "default", "3"])
        .exits(4)
        .says("faulty.rs");
}

#[test]
fn a_file_that_the_model_reads_is_part_of_its_fingerprint() {
    let sandbox = Sandbox::with_spec("model: faulty\nseeds: {A: {from: 10, count: 20}}");
    let played_with = |score: &str| {
        example(sandbox.write("score.txt", score), "faulty", &["run", "spec.yaml"]).exits(0);
        sandbox.played()
    };
    assert_eq!(["5", "5", "6", "5"].map(played_with), [20, 0, 20, 0]);

    example(sandbox.write("score.txt", "five"), "faulty", &["run", "spec.yaml"])
        .exits(2)
        .says("invalid float");
}
