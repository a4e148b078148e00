//! Sweeps that are ended by a signal.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::common::Sandbox;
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
    Command::new("sh").args(["-c", &format!("kill -INT {}", sweep.id())]).status().unwrap();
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
