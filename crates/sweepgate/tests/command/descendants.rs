//! Children that leave the program's process group.
#![cfg(target_os = "linux")]

use std::process::{Command, Stdio};

use crate::common::Sandbox;
use crate::{RESULT, SEED, bot, wait_for_end_of, wait_until};

/// Each child notes its id in the file of its name. An orphan's parent exits at once.
const CHILDREN: [&str; 4] = ["timed", "session", "orphan", "bare"];
const START: &str = r#"
    child='echo $$ > $0.part; mv $0.part $0; exec sleep 600'
    timeout 600 sh -c "$child" timed &
    setsid sh -c "$child" session &
    (setsid sh -c "$child" orphan > /dev/null 2>&1 &)
    setsid env -i PATH="$PATH" sh -c "$child" bare &
    wait"#;

fn wait_for_all(sandbox: &Sandbox) {
    CHILDREN.iter().for_each(|child| wait_for_end_of(sandbox, child));
}

#[test]
fn a_timeout_ends_them_while_the_sweep_goes_on() {
    let alive = r#"for c in timed session orphan bare; do
        for _ in $(seq 100); do grep -qs '^State:.[^Z]' /proc/$(cat $c)/status || continue 2; sleep 0.02; done
        echo $c >> alive; done"#;
    let script = format!("if [ $1 = 1 ]; then {START}; fi; {alive}; {RESULT}");
    let sandbox = bot(&script, SEED, "timeout: 4s", 2, "");
    let ran = sandbox.run(&["run", "spec.yaml", "-j1", "--json"]).exits(4).says("timed out");
    assert_eq!(crate::failed_runs(&ran.json()), 1);
    assert!(!sandbox.path("alive").exists());
    wait_for_all(&sandbox);
}

#[test]
fn ctrl_c_and_sigkill_end_them() {
    for signal in ["INT", "KILL"] {
        let sandbox = bot(START, SEED, "", 1, "");
        let mut sweep =
            sandbox.command(&["run", "spec.yaml"]).stderr(Stdio::null()).spawn().unwrap();
        wait_until("all have started", || {
            CHILDREN.iter().all(|child| sandbox.path(child).exists())
        });
        Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", sweep.id())])
            .status()
            .unwrap();
        sweep.wait().unwrap();
        wait_for_all(&sandbox);
    }
}

#[test]
fn a_server_lives_as_long_as_the_sweep() {
    let script = format!(
        "[ -e server ] || (setsid sh -c 'echo $$ > server; exec sleep 600' > /dev/null 2>&1 &)
        until [ -s server ]; do sleep 0.02; done; grep -q '^State:.[^Z]' /proc/$(cat server)/status && {RESULT}"
    );
    let sandbox = bot(&script, SEED, "max_jobs: 1", 3, "");
    sandbox.sweep(0);
    wait_for_end_of(&sandbox, "server");
}
