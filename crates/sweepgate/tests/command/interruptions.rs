//! Sweeps that are ended by a signal.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::common::{BINARY, Sandbox};
use crate::{RESULT, SEED, bot, sorted_lines, stat, wait_for_end_of, wait_until};

/// Until `go` exists, seed 4 waits for a grandchild that never ends.
const STALL: &str =
    "if [ $s = 4 ] && [ ! -e go ]; then sleep 600 & echo $! > p; mv p grandchild; wait; fi";

/// The files by which a test steers the bot are no part of the game.
const STEERING: &str = "inputs: ['!go', '!started']";

/// Starts a sweep, and returns once the runs before seed 4 are due to have been stored.
fn stalled(sandbox: &Sandbox) -> Child {
    let mut command = sandbox.command(&["run", "spec.yaml", "-j1"]);
    let sweep = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("seed 4 starts", || sandbox.path("grandchild").exists());
    std::thread::sleep(Duration::from_secs(2));
    sweep
}

fn send(signal: &str, to: &Child) {
    Command::new("sh").args(["-c", &format!("kill -{signal} {}", to.id())]).status().unwrap();
}

fn singly() -> Sandbox {
    bot(&format!("s=$1; echo $s >> started; {STALL}; {RESULT}"), SEED, STEERING, 8, "show: mean(x)")
}

/// The stored runs are played again to verify them. The rest run, the one in flight included, and
/// each counts once.
fn assert_resumes_at_seed_4(sandbox: &Sandbox) {
    wait_for_end_of(sandbox, "grandchild");
    assert_eq!(sorted_lines(sandbox, "started"), ["1", "2", "3", "4"]);
    let report = sandbox.write("go", "").write("started", "").sweep(0);
    assert_eq!(sorted_lines(sandbox, "started"), ["1", "2", "3", "4", "5", "6", "7", "8"]);
    assert_eq!((sandbox.played(), stat(&report, "default", "mean(x)")), (5, 4.5));
    assert_eq!(report["cells"][0]["pooled"]["runs"], 8);
}

#[test]
fn ctrl_c_ends_a_sleeping_grandchild_and_keeps_finished_runs() {
    let sandbox = singly();
    let mut sweep = stalled(&sandbox);
    send("INT", &sweep);
    assert_eq!(sweep.wait().unwrap().code(), Some(130));
    assert_resumes_at_seed_4(&sandbox);
}

#[test]
fn sigkill_ends_a_sleeping_grandchild_and_keeps_finished_runs() {
    let sandbox = singly();
    let mut sweep = stalled(&sandbox);
    sweep.kill().unwrap();
    sweep.wait().unwrap();
    assert_resumes_at_seed_4(&sandbox);
}

#[test]
fn sigkill_keeps_the_rows_of_a_batch_that_is_still_running() {
    let row = r#"echo "{\"seed\": $s, \"x\": $s}""#;
    let script = format!("for s in $(seq $1 $2); do echo $s >> started; {STALL}; {row}; done");
    let sandbox = bot(
        &script,
        "'{seed}', '{last_seed}'",
        &format!("batch: 8, {STEERING}"),
        8,
        "show: mean(x)",
    );
    let mut sweep = stalled(&sandbox);
    sweep.kill().unwrap();
    sweep.wait().unwrap();
    assert_resumes_at_seed_4(&sandbox);
}

const COIN: &str = "model: coin\nseeds: {A: {from: 1, count: 20000}}\n";

/// Starts `sweepgate` with `arguments` from a shell that first runs `script`, as the same process.
fn start_after(sandbox: &Sandbox, script: &str, arguments: &str) -> Child {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{script}; exec \"$0\" {arguments}"), BINARY]);
    shell.current_dir(sandbox.path("")).stdout(Stdio::null()).stderr(Stdio::null());
    shell.spawn().unwrap()
}

fn files_of_results(sandbox: &Sandbox) -> Vec<String> {
    let entries = std::fs::read_dir(sandbox.path("results/spec")).unwrap().flatten();
    let files = entries.filter(|entry| !entry.path().is_dir());
    let mut names: Vec<_> = files.map(|it| it.file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn ctrl_c_ends_the_analysis_leaves_no_outdated_report_and_keeps_the_runs() {
    let stats: Vec<_> = (0..3_000).map(|at| format!("median(value + {at})")).collect();
    let (quick, slow) = (format!("{COIN}show: rate(win)"), format!("{COIN}show: {stats:?}"));
    let sandbox = Sandbox::with_spec(&quick);
    sandbox.sweep(0);
    for command in ["run", "report"] {
        sandbox.write("spec.yaml", &slow);
        let mut analysis = start_after(&sandbox, ":", &format!("{command} spec.yaml"));
        wait_until("the analysis starts", || !sandbox.path("results/spec/report.md").exists());
        send("INT", &analysis);
        assert_eq!(analysis.wait().unwrap().code(), Some(130));
        assert_eq!(
            files_of_results(&sandbox),
            [".gdignore", ".lock", "manifest.json", "runs.sqlite"]
        );
        sandbox.write("spec.yaml", &quick).sweep(0);
        assert_eq!(sandbox.played(), 0);
    }
}

#[test]
fn ctrl_c_waits_for_reports_that_are_being_written() {
    let sandbox = Sandbox::with_spec(&format!("{COIN}show: rate(win)"));
    sandbox.sweep(0);
    let whole = files_of_results(&sandbox);
    // The sweep stalls in writing this file, until it is read.
    let fifo = "rm -r results/spec/*; mkfifo results/spec/.junit.xml.$$.part";
    let mut sweep = start_after(&sandbox, &format!("{fifo}; touch started"), "run spec.yaml");
    let page = sandbox.path("results/spec/report.html");
    wait_until("writing starts", || sandbox.path("started").exists() && page.exists());
    send("INT", &sweep);
    std::thread::sleep(Duration::from_secs(1));
    assert!(sweep.try_wait().unwrap().is_none());
    let junit = sandbox.read(&format!("results/spec/.junit.xml.{}.part", sweep.id()));
    assert!(junit.trim_end().ends_with("</testsuites>"));
    assert_eq!(sweep.wait().unwrap().code(), Some(130));
    assert_eq!(files_of_results(&sandbox), whole);
}

#[test]
fn a_sweep_under_nohup_goes_on_after_a_hangup() {
    let script = format!("touch started; until [ -e go ]; do sleep 0.1; done; {RESULT}");
    let sandbox = bot(&script, SEED, STEERING, 2, "show: mean(x)");
    let mut sweep = start_after(&sandbox, "trap '' HUP", "run spec.yaml");
    wait_until("a run starts", || sandbox.path("started").exists());
    send("HUP", &sweep);
    sandbox.write("go", "");
    assert_eq!(sweep.wait().unwrap().code(), Some(0));
}
