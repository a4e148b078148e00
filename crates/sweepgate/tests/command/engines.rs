//! The shipped Godot and Python games, in the real engines.

use std::io::Write;

use crate::common::{Sandbox, cell};

/// If `program` is missing, fails in CI, and elsewhere says past the harness's capture of output that
/// the test is skipped.
pub fn is_installed(program: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_found = std::env::split_paths(&path).any(|folder| folder.join(program).is_file());
    if !is_found {
        assert!(std::env::var_os("CI").is_none(), "{program} is not installed");
        let line = format!("skipped: {program} is not installed\n");
        std::io::stderr().write_all(line.as_bytes()).unwrap();
    }
    is_found
}

pub fn example(name: &str, program: &str) -> Option<Sandbox> {
    is_installed(program).then(|| {
        let sandbox = Sandbox::new();
        sandbox.run(&["init", "spec.yaml", "--example", name]).exits(0);
        sandbox
    })
}

pub fn edit(sandbox: &Sandbox, file: &str, from: &str, to: &str) {
    let text = sandbox.read(file);
    assert!(text.contains(from), "{file} lacks `{from}`");
    sandbox.write(file, text.replace(from, to));
}

#[test]
fn the_godot_game_repeats_and_meets_its_gates() {
    let Some(sandbox) = example("godot", "godot3-server") else { return };
    sandbox.run(&["check", "spec.yaml"]).exits(0).says("same in a batch as alone");
    assert_eq!(sandbox.sweep(0)["outcome"], "accepted");
}

#[test]
fn a_godot_parse_error_is_a_failed_run_with_its_cause() {
    let Some(sandbox) = example("godot", "godot3-server") else { return };
    edit(&sandbox, "game/bot.gd", "var steering = 0", "var steering = = 0");
    sandbox.run(&["run", "spec.yaml"]).exits(4).says("Parse Error");
    assert!(sandbox.read("results/godot/report.json").contains("res://bot.gd:"));
}

#[test]
fn a_godot_script_that_hangs_on_an_error_is_ended_with_its_cause() {
    let Some(sandbox) = example("godot", "godot3-server") else { return };
    edit(&sandbox, "game/bot.gd", "\tquit()", "\toptions.nothing.quit()");
    edit(&sandbox, "game/bot.gd", "print(", "str(");
    edit(&sandbox, "spec.yaml", "timeout: 60s", "timeout: 10m");
    edit(&sandbox, "spec.yaml", "count: 60", "count: 1");
    sandbox
        .run(&["run", "spec.yaml", "-j3"])
        .exits(4)
        .says("logged an error")
        .says("Invalid get index 'nothing'");
}

#[test]
fn init_recognises_a_godot_bot() {
    let Some(sandbox) = example("godot", "godot3-server") else { return };
    let godot =
        ["godot3-server", "--path", "game", "-s", "bot.gd", "--seed=1", "--runs=2", "--shields=3"];
    sandbox.run(&[&["init", "--"][..], &godot].concat()).exits(0).says("Knobs: `shields`.");
    sandbox.run(&["run", "sweep.yaml"]).exits(0).says("survival_s");
}

#[test]
fn the_python_game_meets_its_gate() {
    let Some(sandbox) = example("python", "python3") else { return };
    let report = sandbox.run(&["run", "spec.yaml", "--arm", "potions=3", "--json"]).exits(0).json();
    assert_eq!(cell(&report, "potions=3")["pooled"]["runs"], 60);
}
