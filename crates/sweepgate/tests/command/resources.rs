//! Limits of the machine, which are no fault of the game.

use std::process::Command;

use crate::common::{BINARY, Ran};
use crate::{RESULT, SEED, bot, failed_runs, stat};

#[test]
fn more_jobs_than_may_have_files_open_fail_no_run() {
    let sandbox = bot(&format!("sleep 0.2; {RESULT}"), SEED, "", 60, "show: mean(x)");
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -n 96; exec \"$0\" run spec.yaml -j60 --json", BINARY]);
    let report = Ran::from(shell.current_dir(sandbox.path("")).output().unwrap()).exits(0).json();
    assert_eq!(stat(&report, "default", "mean(x)"), 30.5);
}

#[test]
fn an_error_of_our_own_stops_the_sweep_and_is_not_stored() {
    let script = format!("[ $1 = 2 ] && rm -r \"$TMPDIR\"; {RESULT}");
    let sandbox = bot(&script, "'{seed}', '{tmp}'", "inputs: [bot.sh]", 5, "max_failed: 90%");
    let sweep = || {
        std::fs::create_dir_all(sandbox.path("scratch")).unwrap();
        let mut command = sandbox.command(&["run", "spec.yaml", "-j1", "--json"]);
        Ran::from(command.env("TMPDIR", sandbox.path("scratch")).output().unwrap())
    };
    sweep().exits(4).says("cannot make a temporary folder");
    let stored = sandbox.run(&["report", "spec.yaml", "--json"]).exits(4).json();
    assert_eq!((failed_runs(&stored), &stored["cells"][0]["pooled"]["runs"]), (0, &2.into()));
}
