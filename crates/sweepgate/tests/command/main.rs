//! Users' own programs, swept by the real binary. The programs here are POSIX shell scripts.
#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;

mod arguments;
mod batches;
mod budget;
mod check;
mod daily;
mod descendants;
mod engines;
mod examples;
mod failures;
mod file_knobs;
mod id_keys;
mod init;
mod init_projects;
mod interruptions;
mod resources;
mod results_file;
mod reuse;
mod rows_and_lists;
mod script_errors;
mod searches;
mod secrets;
mod serve;
mod shapes;

use std::time::{Duration, Instant};

use common::Sandbox;
use serde_json::Value;

/// A folder whose spec plays `script` as `sh bot.sh ARGUMENTS` on seeds 1 to `seeds`. `section`
/// holds further keys of `command:`, and `rest` those of the spec.
fn bot(script: &str, arguments: &str, section: &str, seeds: u64, rest: &str) -> Sandbox {
    let sandbox = Sandbox::with_spec(&format!(
        "command: {{run: [sh, bot.sh, {arguments}], {section}}}\n\
         seeds: {{A: {{from: 1, count: {seeds}}}}}\n{rest}"
    ));
    sandbox.write("bot.sh", script);
    sandbox
}

const SEED: &str = "'{seed}'";
/// Prints the seed as the metric `x`.
const RESULT: &str = r#"echo "{\"x\": $1}""#;

/// A pooled stat of the cell called `name`.
#[track_caller]
fn stat(report: &Value, name: &str, stat: &str) -> f64 {
    let stats = &common::cell(report, name)["pooled"]["stats"];
    stats[stat]["value"].as_f64().unwrap_or_else(|| panic!("no `{stat}` in {stats}"))
}

fn failed_runs(report: &Value) -> u64 {
    report["cells"][0]["pooled"]["failed"].as_u64().unwrap()
}

/// The lines of a file that several processes appended to.
fn sorted_lines(sandbox: &Sandbox, path: &str) -> Vec<String> {
    let mut lines: Vec<_> = sandbox.read(path).lines().map(str::to_owned).collect();
    lines.sort();
    lines
}

/// Waits for what another process does. The limit only keeps a failing test from hanging.
#[track_caller]
fn wait_until(what: &str, mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Waits for the end of the process whose id a script wrote to `file`. A zombie has ended.
#[track_caller]
fn wait_for_end_of(sandbox: &Sandbox, file: &str) {
    let pid = sandbox.read(file).trim().to_owned();
    wait_until("the process ends", || {
        let state = match std::fs::read_to_string(format!("/proc/{pid}/stat")) {
            Ok(stat) => stat.rsplit(") ").next().unwrap().to_owned(),
            Err(_) if cfg!(target_os = "linux") => String::new(),
            Err(_) => {
                let ps =
                    std::process::Command::new("ps").args(["-o", "stat=", "-p", &pid]).output();
                String::from_utf8(ps.unwrap().stdout).unwrap()
            }
        };
        state.is_empty() || state.starts_with('Z')
    });
}
