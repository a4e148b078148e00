//! Knobs and seeds that lie in a game's own files.

mod apply;
mod check;
mod copies;
mod engines;
mod mistakes;
mod pasted;

use std::collections::BTreeMap;
use std::process::Command;

use walkdir::WalkDir;

use crate::common::{Ran, Sandbox};
use crate::stat;

const BALANCE: &str = "# Balance\r\nboss = 100\r\nbat = 7\r\n";
/// Takes no arguments, and saves beside itself.
const BOT: &str = r#"SEED=0
number() { sed -n "s/^$1 = \([0-9.]*\).*/\1/p" balance.ini; }
echo "$SEED" > save.txt
echo "{\"boss\": $(number boss), \"bat\": $(number bat), \"roll\": $SEED, \"words\": $#}"
"#;
const KNOBS: &str = "knobs: {hp: {file: balance.ini, at: boss}, \
                     all: {file: balance.ini, at: '*', scale: true}}";

/// The game is in `game/`, and temporary files go to `tmp/`. `section` holds further keys of
/// `command:`, and `rest` those of the spec.
fn project(section: &str, rest: &str) -> Sandbox {
    let run = if section.contains("run:") { "" } else { "run: [sh, bot.sh], " };
    let knobs = if section.contains("knobs:") { "" } else { KNOBS };
    let sandbox = Sandbox::with_spec(&format!(
        "command: {{{run}dir: game, seed: {{file: bot.sh, pattern: '^SEED=(.*)'}}, {section}{}{knobs}}}\n\
         seeds: {{A: {{from: 1, count: 4}}}}\nshow: [mean(boss), mean(bat), mean(roll)]\n{rest}",
        if section.is_empty() { "" } else { ", " },
    ));
    sandbox.write("game/balance.ini", BALANCE).write("game/bot.sh", BOT);
    std::fs::create_dir(sandbox.path("tmp")).unwrap();
    sandbox
}

/// `line` is split at spaces. Scripts find the sandbox in `$TOP`.
fn command(sandbox: &Sandbox, line: &str) -> Command {
    let mut command = sandbox.command(&line.split(' ').collect::<Vec<_>>());
    command.env("TMPDIR", sandbox.path("tmp")).env("TOP", sandbox.path(""));
    command
}

fn run(sandbox: &Sandbox, line: &str) -> Ran {
    command(sandbox, line).output().unwrap().into()
}

/// Every file's bytes and time.
fn files_in(sandbox: &Sandbox, dir: &str) -> BTreeMap<String, (Vec<u8>, std::time::SystemTime)> {
    let entries = WalkDir::new(sandbox.path(dir)).min_depth(1).into_iter().flatten();
    let state = |entry: walkdir::DirEntry| {
        let bytes = std::fs::read(entry.path()).unwrap_or_default();
        Some((entry.path().display().to_string(), (bytes, entry.metadata().ok()?.modified().ok()?)))
    };
    entries.filter_map(state).collect()
}

#[test]
fn values_and_seeds_reach_the_game_and_its_folder_is_untouched() {
    let rest = "arms: {own: {}, set: {set: {hp: 80}}, both: {set: {hp: 80, all: 1.5}}}";
    let sandbox = project("run: [sh, bot.sh, '{knobs}']", rest);
    let before = files_in(&sandbox, "game");

    let report = run(&sandbox, "run spec.yaml -j3 --json").exits(0).json();

    let values = |cell| ["boss", "bat", "roll"].map(|x| stat(&report, cell, &format!("mean({x})")));
    assert_eq!(values("own"), [100.0, 7.0, 2.5]);
    assert_eq!(values("set"), [80.0, 7.0, 2.5]);
    assert_eq!(values("both"), [120.0, 11.0, 2.5]);
    assert_eq!(report["cells"][0]["knobs"], serde_json::json!({"all": 1, "hp": 100}));
    let replayed = run(&sandbox, "replay spec.yaml both 3 --json").exits(0).json();
    assert_eq!((&replayed["identical"], &replayed["metrics"]["words"]), (&true.into(), &0.into()));
    assert_eq!(files_in(&sandbox, "game"), before);
    assert!(files_in(&sandbox, "tmp").is_empty());
}

#[test]
fn runs_are_reused_until_a_knobs_file_changes_even_outside_inputs() {
    let sandbox = project("inputs: [bot.sh]", "grid: {hp: [1, 2]}");
    run(&sandbox, "run spec.yaml").exits(0);
    run(&sandbox, "run spec.yaml").exits(0);
    assert_eq!(sandbox.played(), 0);

    sandbox.write("game/balance.ini", BALANCE.replace('7', "8"));

    let report = run(&sandbox, "run spec.yaml --json").exits(0).json();
    assert_eq!((sandbox.played(), stat(&report, "hp=1", "mean(bat)")), (8, 8.0));
}

#[test]
fn shards_merge_to_the_report_of_one_sweep() {
    let sandbox = project("", "grid: {hp: [1, 2]}");
    let whole = run(&sandbox, "run spec.yaml --out whole --json").exits(0).json();
    for shard in 1..=2 {
        run(&sandbox, &format!("run spec.yaml --shard {shard}/2 --out s{shard}")).exits(0);
    }
    sandbox.write("game/balance.ini", format!("{BALANCE}# edited\n"));

    let merged = run(&sandbox, "merge spec.yaml s1 s2 --json").exits(0).json();

    assert_eq!(merged["cells"], whole["cells"]);
    run(&sandbox, "apply spec.yaml hp=2").exits(2).says("`balance.ini` changed since the sweep");
}

#[test]
fn a_search_keeps_a_count_whole() {
    let sandbox = project("", "");
    let arguments = ["solve", "spec.yaml", "--knob=hp", "--between", "10", "200", "--target"];
    let solved = sandbox.run(&[&arguments[..], &["mean(boss) = 63", "--json"]].concat());
    assert_eq!(solved.json()["value"], 63.0);
}

#[test]
fn a_served_process_starts_again_only_when_a_file_changes() {
    let sandbox = project("", "");
    sandbox.write(
        "spec.yaml",
        "command: {run: [sh, bot.sh], dir: game, serve: true, \
         knobs: {hp: {file: balance.ini, at: boss}, luck: 0}}\n\
         seeds: {A: {from: 1, count: 3}}\ngrid: {hp: [1, 2], luck: [0, 1]}\nshow: [mean(boss)]",
    );
    let bot = r#"boss=$(sed -n 's/^boss = \([0-9]*\).*/\1/p' balance.ini)
echo "$boss" >> "$TOP/starts"
while read -r request; do echo "{\"boss\": $boss}"; done"#;
    sandbox.write("game/bot.sh", bot);

    let report = run(&sandbox, "run spec.yaml -j1 --json").exits(0).json();

    let cells = report["cells"].as_array().unwrap();
    let is_own = |cell: &serde_json::Value| {
        cell["pooled"]["stats"]["mean(boss)"]["value"].as_f64() == cell["knobs"]["hp"].as_f64()
    };
    assert!(cells.len() == 4 && cells.iter().all(is_own));
    assert_eq!(sandbox.read("starts"), "1\n2\n");
}

#[test]
fn listed_knobs_can_be_pasted_into_a_spec() {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", "{\"boss\": {\"maxHp\": 5},\n\"x y\": [{\"a.b\": 0.5}]}");
    sandbox.write("b.py", "\nBOSS = {'max_hp': 6}");

    let listed = sandbox.run(&["knobs", "a.json", "b.py", "--json"]).exits(0).json();
    let text = sandbox.run(&["knobs", "a.json", "b.py"]).exits(0).stdout;

    let last = serde_json::json!(
        {"name": "boss_max_hp_2", "file": "b.py", "at": "BOSS.max_hp", "value": 6, "line": 2}
    );
    assert_eq!(listed["knobs"][2], last);
    let spec =
        format!("command:\n  run: [echo, '{{seed}}']\n{text}seeds: {{A: {{from: 1, count: 1}}}}");
    sandbox.write("spec.yaml", spec + "\nset: {x_y_0_a_b: 2}").run(&["plan", "spec.yaml"]).exits(0);
    sandbox.run(&["knobs", "c.json"]).exits(2).says("c.json: cannot read it");
}
