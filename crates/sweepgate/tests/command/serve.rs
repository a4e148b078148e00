//! `serve: true`.

use serde_json::Value;

use crate::common::Sandbox;
use crate::{failed_runs, sorted_lines, stat, wait_for_end_of};

/// Prints the seed and, as `x`, the seed plus the knob `hp`.
const ROW: &str = r#"echo "{\"seed\": $s, \"x\": $((s + ${hp:-0}))}""#;
const UNNAMED_ROW: &str = r#"echo "{\"x\": $((s + ${hp:-0}))}""#;

/// A bot that notes its start, runs `start`, and then `body` for each request, with `$s` and `$hp`.
fn served(start: &str, body: &str, section: &str, rest: &str) -> Sandbox {
    let script = format!(
        r#"echo $$ >> starts.log; {start}
        while read -r line; do
          s=${{line#*: }}; s=${{s%%,*}}; hp=
          case $line in *'"hp":'*) hp=${{line#*'"hp":'}}; hp=${{hp%%[,\}}]*}};; esac
          {body}
        done"#
    );
    let sandbox = Sandbox::with_spec(&format!(
        "command: {{run: [sh, bot.sh], serve: true, {section}}}\n\
         seeds: {{A: {{from: 1, count: 12}}}}\nshow: [mean(x)]\n{rest}"
    ));
    sandbox.write("bot.sh", script);
    sandbox
}

fn sweep(sandbox: &Sandbox, jobs: &str, code: i32) -> Value {
    sandbox.run(&["run", "spec.yaml", "--json", jobs]).exits(code).json()
}

fn starts(sandbox: &Sandbox) -> usize {
    sorted_lines(sandbox, "starts.log").len()
}

#[test]
fn one_process_plays_every_cell_and_ends_with_its_input() {
    for row in [ROW, UNNAMED_ROW] {
        let sandbox = served("", row, "", "grid: {hp: [0, 10, 20]}");
        sandbox.write("bot.sh", sandbox.read("bot.sh") + "; echo saved > end.log");
        let report = sweep(&sandbox, "-j1", 0);
        let means = ["hp=0", "hp=10", "hp=20"].map(|cell| stat(&report, cell, "mean(x)"));
        assert_eq!((means, starts(&sandbox)), ([6.5, 16.5, 26.5], 1));
        assert_eq!(sandbox.read("end.log"), "saved\n");
        sweep(&sandbox, "-j2", 0);
        assert_eq!(sandbox.played(), 0);
    }
}

#[test]
fn a_knob_on_the_command_line_starts_one_process_a_cell() {
    let sandbox =
        served("", &format!("hp=$1; sleep 0.02; {ROW}"), "", "grid: {hp: [0, 10, 20, 30]}");
    sandbox.write("spec.yaml", sandbox.read("spec.yaml").replace("bot.sh", "bot.sh, '{knob.hp}'"));
    assert_eq!(stat(&sweep(&sandbox, "-j2", 0), "hp=20", "mean(x)"), 26.5);
    // The job that ends first may help with the last cell.
    assert!((4..=5).contains(&starts(&sandbox)), "{}", starts(&sandbox));
}

#[test]
fn searches_shards_and_replay_are_served_too() {
    let sandbox = served("", ROW, "knobs: {hp: {default: 0, integer: true}}", "");
    let solve = ["solve", "spec.yaml", "--knob", "hp", "--between", "0", "90", "--target"];
    sandbox.run(&[&solve[..], &["mean(x) = 46.5", "-j1", "--out", "solved"]].concat()).says("40");
    assert_eq!(starts(&sandbox), 1);
    for (shard, dir) in [("1/2", "a"), ("2/2", "b")] {
        sandbox.run(&["run", "spec.yaml", "--shard", shard, "--out", dir]).exits(0);
    }
    let merged = sandbox.run(&["merge", "spec.yaml", "a", "b", "--json"]).exits(0).json();
    assert_eq!(stat(&merged, "default", "mean(x)"), 6.5);
    let replayed = sandbox.run(&["replay", "spec.yaml", "default", "7"]).exits(0);
    replayed.says(r#"printf '%s\n' '{"seed": 7, "knobs": {}}' | (cd"#).says(r#""x": 7"#);
}

#[test]
fn a_run_that_crashes_hangs_or_errs_costs_only_itself() {
    for (fault, cause) in [
        ("echo 'Error: no map' >&2; exit 3", "exit code 3: Error: no map"),
        ("sleep 600 & echo $! > child.log; wait", "timed out at the limit of 2 s: the served"),
        ("echo 'SCRIPT ERROR: no map' >&2", "the game logged an error: SCRIPT ERROR: no map"),
        ("s=9", "asked for seed 5, and answered for seed `9`"),
    ] {
        let sandbox =
            served("", &format!("if [ $s = 5 ]; then {fault}; fi; {ROW}"), "timeout: 2s", "");
        let ran = sandbox.run(&["run", "spec.yaml", "--json", "-j1"]).exits(4);
        let report = ran.says("seed 5").says(cause).json();
        assert_eq!((failed_runs(&report), starts(&sandbox)), (1, 2), "{fault}");
        assert_eq!(stat(&report, "default", "mean(x)"), 73.0 / 11.0);
        if sandbox.path("child.log").exists() {
            wait_for_end_of(&sandbox, "child.log");
        }
    }
}

#[test]
fn a_process_that_ends_between_runs_fails_none() {
    let sandbox = served("", &format!("{ROW}; [ $((s % 4)) = 0 ] && exit 0"), "", "");
    assert_eq!(stat(&sweep(&sandbox, "-j1", 0), "default", "mean(x)"), 6.5);
    assert_eq!(starts(&sandbox), 3);
}

#[test]
fn start_up_does_not_count_against_a_runs_time_but_has_a_limit() {
    assert_eq!(failed_runs(&sweep(&served("sleep 2", ROW, "timeout: 1s", ""), "-j1", 0)), 0);
    let deaf = served("sleep 600", ROW, "timeout: 100ms", "");
    deaf.run(&["check", "spec.yaml"]).exits(4).says("never read its standard input");
}

#[test]
fn a_row_that_is_no_answer_never_shifts_the_runs() {
    let banner = r#"echo '{"ready": 1}'; sleep 0.1"#;
    let sandbox = served(banner, &format!("{banner}; {ROW}").replace("0.1", "0.01"), "", "");
    assert_eq!(stat(&sweep(&sandbox, "-j2", 0), "default", "mean(x)"), 6.5);

    let sandbox = served(banner, UNNAMED_ROW, "", "");
    sandbox.run(&["run", "spec.yaml"]).exits(4).says("several rows came for one request");

    let sandbox = served("", &format!("if [ $s = 5 ]; then {banner}; fi; {UNNAMED_ROW}"), "", "");
    let report = sweep(&sandbox, "-j1", 4);
    assert_eq!((failed_runs(&report), stat(&report, "default", "mean(x)")), (1, 73.0 / 11.0));
}

#[test]
fn every_format_is_read_run_by_run() {
    for (start, body, output) in [
        ("echo up; echo seed,x", "echo $s,$s", "format: csv"),
        ("", "echo \"12:00 R seed=$s x=$s\" >&2", "format: key_value, prefix: 'R ', from: stderr"),
        ("", r#"echo "{\"r\": [{\"x\": $s},"; echo "{\"x\": 0}]}""#, "rows: r, per_seed: sum"),
        ("n=0", r#"n=$((n + 1)); echo "{\"x\": $s, \"wall_ms\": $n}""#, ""),
    ] {
        let sandbox = served(start, body, &format!("output: {{{output}}}"), "");
        assert_eq!(stat(&sweep(&sandbox, "-j1", 0), "default", "mean(x)"), 6.5, "{output}");
    }
}

#[test]
fn check_finds_state_that_one_run_leaves_for_the_next() {
    let check = |sandbox: Sandbox| sandbox.run(&["check", "spec.yaml"]);
    let arms = "arms: {plain: {}, tough: {set: {hp: 5}}}";
    check(served("", ROW, "", arms)).exits(0).says("the same after other runs as alone");
    let leaks = ["t=$((t + 1)); hp=$t", "last=${hp:-$last}; hp=$last", "hp=${first=$hp}"];
    for (leak, row) in leaks.into_iter().flat_map(|leak| [(leak, ROW), (leak, UNNAMED_ROW)]) {
        let ran = check(served("", &format!("{leak}; {row}"), "", arms));
        ran.exits(1).says("depends on the runs before it");
    }
}

#[test]
fn an_edit_during_the_sweep_reaches_the_served_process() {
    let edit =
        "[ $s = 5 ] && [ $bonus = 1 ] && [ ! -e done.log ] && touch done.log && echo 5 > bonus.txt";
    let sandbox = served("bonus=$(cat bonus.txt)", &format!("{edit}; hp=$bonus; {ROW}"), "", "");
    assert_eq!(stat(&sweep(sandbox.write("bonus.txt", "1"), "-j1", 0), "default", "mean(x)"), 11.5);
}

#[test]
fn what_cannot_be_served_is_a_located_error() {
    for (section, message) in [
        ("env: {SEED: '{seed}'}", "started without a seed"),
        ("batch: 5", "remove `batch`"),
        ("output: {from: rows.json}", "must print its rows"),
        ("output: {per_seed: last}", "name its array in `output.rows`"),
    ] {
        let ran = served("", ROW, section, "").run(&["run", "spec.yaml"]).exits(2);
        ran.says(message).says("--> spec.yaml:1:");
    }
}
