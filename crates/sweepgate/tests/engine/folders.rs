//! Folders that are in use, full, read-only or damaged.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::common::{BINARY, Ran, Sandbox};
use crate::support::*;

const STORE: &str = "results/spec/runs.sqlite";

#[test]
fn a_live_sweep_holds_its_folder_and_a_dead_one_does_not() {
    let sandbox = with_bot("", "");
    let running = Running::held_after_three_runs(&sandbox);
    sandbox.run(&["run", "spec.yaml"]).exits(4).says("in use by another sweep");
    running.signal("KILL");
    remove(&sandbox, "hold-4");
    sandbox.sweep(0);
}

#[test]
fn a_full_disk_stops_the_sweep_and_leaves_the_store_whole() {
    let spec = |count| format!("model: coin\nseeds: {{A: {{from: 1, count: {count}}}}}");
    let sandbox = Sandbox::with_spec(&spec(100));
    sandbox.sweep(0);
    sandbox.write("spec.yaml", spec(100_000));
    // Blocks are of 512 bytes or of 1024, by the shell.
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"ulimit -f 200; exec "$0" run spec.yaml"#, BINARY]);
    let ran = Ran::from(limited.current_dir(sandbox.path("")).output().unwrap());
    ran.exits(4).says("cannot write results/spec/runs.sqlite");
    let kept = stored(&sandbox, OUT) as u64;
    assert!((100..100_000).contains(&kept));
    sandbox.write("spec.yaml", spec(101)).sweep(0);
    assert_eq!(sandbox.played(), u64::from(kept == 100));
}

#[test]
fn a_read_only_folder_refuses_a_sweep_but_can_be_read() {
    let sandbox = Sandbox::with_spec(COIN);
    sandbox.sweep(0);
    let set_mode =
        |path, mode| fs::set_permissions(sandbox.path(path), Permissions::from_mode(mode)).unwrap();
    // Root may write anywhere, and another user may be unable to reach the build folder.
    let binary = sandbox.path("sweepgate");
    let is_copied =
        is_root() && Command::new("cp").arg(BINARY).arg(&binary).status().unwrap().success();
    let run = |args: &[&str]| {
        let mut command = Command::new(if is_copied { binary.as_path() } else { BINARY.as_ref() });
        if is_copied {
            command.uid(65534).gid(65534);
        }
        Ran::from(command.args(args).current_dir(sandbox.path("")).output().unwrap())
    };
    for (path, mode) in [("", 0o755), (OUT, 0o555), (STORE, 0o444), ("results/spec/.lock", 0o444)] {
        set_mode(path, mode);
    }
    let swept = run(&["run", "spec.yaml", "--fresh"]);
    let replayed = run(&["replay", "spec.yaml", "fair", "7", "--json"]);
    set_mode(OUT, 0o755);
    swept.exits(4).says("cannot write results/spec");
    assert_eq!(replayed.exits(0).json()["identical"], true);
}

#[test]
fn a_store_that_cannot_be_used_is_named_and_left_as_it_is() {
    let sandbox = Sandbox::with_spec(COIN);
    sandbox.sweep(0);
    let good = fs::read(sandbox.path(STORE)).unwrap();
    let with_byte = |at: usize, byte: u8| [&good[..at], &[byte], &good[at + 1..]].concat();
    let in_a_chunk = good.windows(6).rposition(|bytes| bytes == b"\x05value").unwrap() + 20;
    let cases = [
        (b"cell,seed\nfair,1\n".repeat(50), "is not a sweepgate store"),
        // SQLite's header has the application's id at 68, and its version at 60.
        (with_byte(71, 0), "is not a sweepgate store"),
        (with_byte(63, 9), "newer sweepgate (format 9"),
        (good[..good.len() / 2].to_vec(), "is damaged"),
        (with_byte(in_a_chunk, !good[in_a_chunk]), "its checksum is wrong"),
    ];
    for (bytes, message) in cases {
        sandbox.write(STORE, &bytes);
        sandbox.run(&["report", "spec.yaml"]).exits(2).says(STORE).says(message);
        assert!(fs::read(sandbox.path(STORE)).unwrap() == bytes);
        sandbox.run(&["run", "spec.yaml"]).exits(2).says(STORE).says(message);
    }
}

#[test]
fn the_store_alone_is_enough_to_make_the_reports_again() {
    let sandbox = Sandbox::with_spec(COIN);
    sandbox.sweep(0);
    sandbox.write("copy/runs.sqlite", fs::read(sandbox.path(STORE)).unwrap());
    sandbox.run(&["report", "spec.yaml", "--out", "copy"]).exits(0);
    assert_same_reports(&sandbox, "copy", OUT);
}
