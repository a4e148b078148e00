//! `init -- PROGRAM ARGS...`.

use serde_json::Value;

use crate::common::Sandbox;
use crate::shapes::{BALANCE, EDITOR, ENDLESS, OVERLAY, PILOT, TABLE};
use crate::stat;

/// Writes a spec for `sh bot.sh ARGUMENTS`, checks it, and returns it with its sweep's report.
#[track_caller]
fn init_and_sweep(script: &str, arguments: &[&str]) -> (String, Value) {
    let sandbox = Sandbox::new();
    sandbox.write("bot.sh", script).write("mobs.json", r#"{"slime":{"hp":10}}"#);
    let init = ["init", "spec.yaml", "--timeout", "3", "--", "sh", "bot.sh"];
    sandbox.run(&[&init, arguments].concat()).exits(0).says("check spec.yaml");
    sandbox.run(&["check", "spec.yaml"]).exits(0);
    let report = sandbox.run(&["run", "spec.yaml", "--json", "-j1"]).exits(0).json();
    (sandbox.read("spec.yaml"), report)
}

/// Seeds run from 1 to 40, so their median is 20.5.
#[test]
fn each_shape_of_bot_gets_a_spec_that_works() {
    let overlay = ["--seed0=5", "--runs=2", "--mobs=mobs.json", "--out=o.json"];
    let editor = ["-simSeed", "4", "-simSet", "a=1,b=2", "-logFile", "-"];
    for (script, arguments, in_spec, name, expected) in [
        (OVERLAY, &overlay[..], "rows: runs", "turns", 30.5),
        (
            BALANCE,
            &["--seed=1", "--rounds=2", "--weapons=a,b"],
            "weapons: \"a,b\"",
            "waves.0.dps",
            41.0,
        ),
        (PILOT, &["--seed=1", "--pilot=ace"], "prefix: \"RESULT \"", "time", 205.5),
        (TABLE, &["--seed0=1", "--runs=3", "--out=o.txt"], "batch: 10", "depth", 61.5),
        (&EDITOR.replace("sleep", ":"), &editor, "format: regex", "lasted", 22.5),
        (ENDLESS, &["-seed", "1:3"], "stop_after_result: true", "score", 205.0),
        ("echo x=$2", &["--generator-seed", "1"], "- \"{seed}\"", "x", 20.5),
        (
            "for s in $(seq $2 $4); do echo x=$s; done",
            &["-simFirstSeed", "1", "-simLastSeed", "3"],
            "- \"{last_seed}\"",
            "x",
            20.5,
        ),
        (r#"echo "{\"x\": $1}""#, &["7"], "- \"{seed}\"", "x", 20.5),
        ("echo \"Gold: $2\"; echo 'Deaths: 2'", &["--seed", "7"], "per_seed: last", "gold", 20.5),
        ("echo x=1", &["{odd} it's", "", "~", "a\\b"], "seeded: false", "x", 1.0),
    ] {
        let (spec, report) = init_and_sweep(script, arguments);
        assert!(spec.contains(in_spec), "{spec}");
        assert_eq!(stat(&report, "default", &format!("median({name})")), expected, "{spec}");
    }
}

#[test]
fn the_suggestions_work_once_uncommented_in_a_spec_in_another_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("bot.sh", r#"echo "{\"x\": $(($2 + $4))}""#);
    let words = ["init", "specs/a.yaml", "--", "sh", "bot.sh", "--seed", "1", "--max-hp", "10"];
    sandbox.run(&words).exits(0).says("`max_hp`");
    let spec = ["# grid", "#   ", "# gates"]
        .into_iter()
        .fold(sandbox.read("specs/a.yaml"), |spec, start| spec.replace(start, &start[2..]));
    let report =
        sandbox.write("specs/a.yaml", spec).run(&["run", "specs/a.yaml", "--json"]).exits(0).json();
    assert_eq!(stat(&report, "max_hp=13", "median(x)"), 33.5);
}

#[test]
fn a_program_that_fails_or_gives_nothing_leaves_no_spec() {
    let sandbox = Sandbox::new();
    sandbox.run(&["init", "--", "sh", "-c", "echo no map >&2; exit 3"]).exits(4).says("no map");
    sandbox.run(&["init", "--", "echo", "hello"]).exits(4).says("printed no result");
    sandbox.run(&["init", "--", "no-such-program"]).exits(2).says("on the PATH");
    sandbox.run(&["init", "./bot"]).exits(2).says("a program goes after `--`");
    assert!(!sandbox.path("sweep.yaml").exists());
}

#[test]
fn nothing_is_replaced_unasked() {
    let sandbox = Sandbox::new();
    sandbox.write("sweep.yaml", "mine").write("duel.py", "mine");
    sandbox.run(&["init", "--", "touch", "ran"]).exits(2).says("--force");
    sandbox.run(&["init", "--example", "python"]).exits(2).says("duel.py exists");
    assert_eq!([sandbox.read("sweep.yaml"), sandbox.read("duel.py")], ["mine", "mine"]);
    assert!(!sandbox.path("ran").exists() && !sandbox.path("duel.yaml").exists());
    sandbox.run(&["init", "--force"]).exits(0).says("run sweep.yaml");
    sandbox.run(&["run", "sweep.yaml"]).exits(0);
}
