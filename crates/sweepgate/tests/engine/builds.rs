//! A verdict rests on the runs of one build of one game.

use std::fs;
use std::process::Command;
use std::time::Duration;

use crate::common::{BINARY, Ran, Sandbox};
use crate::support::*;

const RESULT: &str = r#"echo "{\"score\": $1}""#;

fn spec(arguments: &str, section: &str, rest: &str) -> String {
    format!(
        "command: {{run: [sh, bot.sh, '{{seed}}', {arguments}], {section}}}\n\
         seeds: {{A: {{from: 1, count: 8}}}}\nshow: [mean(score)]\n{rest}\n"
    )
}

fn game(script: &str, arguments: &str, section: &str) -> Sandbox {
    let sandbox = Sandbox::with_spec(&spec(arguments, section, ""));
    sandbox.write("bot.sh", script);
    sandbox
}

fn played(sandbox: &Sandbox) -> u64 {
    sandbox.sweep(0);
    sandbox.played()
}

fn mean_score(ran: Ran) -> f64 {
    ran.exits(0).json()["cells"][0]["pooled"]["stats"]["mean(score)"]["value"].as_f64().unwrap()
}

fn sweep_with_luck(sandbox: &Sandbox, luck: &str) -> Ran {
    sandbox.command(&["run", "spec.yaml", "--json"]).env("LUCK", luck).output().unwrap().into()
}

fn shell(sandbox: &Sandbox, script: &str) -> Ran {
    let mut shell = Command::new("sh");
    shell.args(["-c", script, BINARY]).current_dir(sandbox.path("")).output().unwrap().into()
}

#[test]
fn every_file_of_the_folder_counts_but_specs_results_and_the_state_of_tools() {
    let sandbox = game(RESULT, "", "");
    assert_eq!(played(&sandbox), 8);
    sandbox.run(&["run", "spec.yaml", "--out", "elsewhere"]).exits(0);
    sandbox.write("spec.yaml", spec("", "", "gates: [median(score) > -1]"));
    sandbox.write("other.yaml", spec("--hard", "", ""));
    for file in [".git/index", "a/__pycache__/a.pyc", ".godot/uid_cache.bin", "node_modules/a.js"] {
        sandbox.write(file, "1");
    }
    assert_eq!(played(&sandbox), 0);
    for file in ["data/units.json", ".env", "opening.log", "rules.yaml"] {
        assert_eq!(played(sandbox.write(file, "1")), 8, "{file}");
        assert_eq!(played(sandbox.write(file, "2")), 8, "{file}");
    }
    fs::remove_file(sandbox.path("data/units.json")).unwrap();
    assert_eq!(played(&sandbox), 8);
}

#[test]
fn hidden_files_and_logs_under_inputs_and_named_folders_count() {
    let sandbox = game(RESULT, "--levels=levels, '{knobs}'", "inputs: [sim]");
    sandbox.write("spec.yaml", sandbox.read("spec.yaml") + "set: {deck: decks/a}");
    let files = ["sim/.env", "sim/opening.log", "levels/deep/1.txt", "decks/a/cards.txt"];
    files.iter().for_each(|file| _ = sandbox.write(file, "1"));
    assert_eq!([played(&sandbox), played(sandbox.write("notes.txt", "1"))], [8, 0]);
    for file in files {
        assert_eq!(played(sandbox.write(file, "2")), 8, "{file}");
    }
}

#[test]
fn the_folder_of_a_script_outside_the_specs_counts() {
    let sandbox = Sandbox::new();
    sandbox.write("specs/spec.yaml", spec("", "", "").replace("bot.sh", "../game/bot.sh"));
    sandbox.write("game/bot.sh", RESULT);
    for (rules, played) in [("1", 8), ("1", 0), ("2", 8)] {
        sandbox.write("game/rules.txt", rules).run(&["run", "specs/spec.yaml"]).exits(0);
        assert_eq!(sandbox.played(), played);
    }
}

#[test]
fn an_edit_that_keeps_the_size_and_the_date_is_seen() {
    let sandbox = game(RESULT, "", "");
    let edit = |text| shell(&sandbox, &format!("echo {text} > a.txt; touch -t 202001010000 a.txt"));
    edit(1).exits(0);
    // Only the hash of a file that has stood for a while is remembered.
    std::thread::sleep(Duration::from_millis(2100));
    assert_eq!([played(&sandbox), played(&sandbox)], [8, 0]);
    edit(2).exits(0);
    assert_eq!(played(&sandbox), 8);
}

/// Writes a save, a log, a file for each seed and for each process, and source code.
const UNTIDY: &str = r#"mkdir -p replays
for f in state.json game.log replays/$1.json run-$$.txt params.py; do echo $$ >> $f; done
echo "{\"score\": $1}""#;

#[test]
fn what_the_game_writes_neither_stops_a_sweep_nor_makes_it_stale() {
    for was_played_before in [false, true] {
        let sandbox = game(UNTIDY, "--state=state.json", "");
        if was_played_before {
            shell(&sandbox, "sh bot.sh 1").exits(0);
        }
        assert_eq!([played(&sandbox), played(&sandbox), played(&sandbox)], [8, 0, 0]);
        assert_eq!(played(sandbox.write("rules.txt", "new")), 8);
    }
}

#[test]
fn shards_in_one_folder_merge_whatever_the_game_and_the_shell_wrote_there() {
    let logging = format!("echo $$ >> game.log; {RESULT}");
    for sandbox in [game(UNTIDY, "", ""), game(&logging, "", "inputs: ['**/*', '!*.txt']")] {
        let script = r#"for i in 1 2 3; do "$0" run spec.yaml --shard $i/3 --out s/$i > said-$i.txt; done
            "$0" merge spec.yaml s/* --json"#;
        assert_eq!(mean_score(shell(&sandbox, script)), 4.5);
    }
}

#[test]
fn without_inputs_shards_of_two_builds_are_refused() {
    let sandbox = game(UNTIDY, "", "");
    for (rules, shard) in [("1", "1/2"), ("2", "2/2")] {
        sandbox.write("rules.txt", rules);
        sandbox.run(&["run", "spec.yaml", "--shard", shard, "--out", rules]).exits(0);
    }
    sandbox.run(&["merge", "spec.yaml", "1", "2"]).exits(2).says("they differ in rules.txt");
}

#[test]
fn an_edit_during_a_sweep_never_mixes_two_builds() {
    let sandbox = with_bot("", "");
    sandbox.write("spec.yaml", sandbox.read("spec.yaml").replace("median", "mean"));
    let script = sandbox.read("bot.sh").replace("$1 * 7 % 11", "$(cat bonus.txt)");
    let running =
        Running::held_after_three_runs(sandbox.write("bot.sh", script).write("bonus.txt", "1"));
    sandbox.write("bonus.txt", "5");
    remove(&sandbox, "hold-4");
    running
        .wait()
        .exits(0)
        .says("bonus.txt changed while the game was being played; starting again");
    assert_eq!(mean_score(sandbox.run(&["report", "spec.yaml", "--json"])), 5.0);

    let sandbox = with_bot("", "");
    let running = Running::held_after_three_runs(sandbox.write("rules.py", "1"));
    sandbox.write("rules.py", "2");
    remove(&sandbox, "hold-4");
    running.wait().exits(4).says("rules.py changed");
    assert_eq!(stored(&sandbox, OUT), 3);
}

#[test]
fn a_change_outside_the_files_is_found_by_playing_stored_runs_again() {
    let script = r#"echo "{\"score\": $(( $1 + LUCK )), \"wall_ms\": $$}""#;
    for section in ["", "inputs: [bot.sh]", "seeded: false"] {
        for rest in ["", "metrics: {wall_ms: {ignore: true}}"] {
            let sandbox = game(script, "", "");
            sandbox.write("spec.yaml", spec("", section, rest));
            for (luck, mean, played) in
                [("0", 4.5, 8), ("0", 4.5, 0), ("10", 14.5, 8), ("10", 14.5, 0)]
            {
                assert_eq!(mean_score(sweep_with_luck(&sandbox, luck)), mean);
                assert_eq!(sandbox.played(), played, "{section} {rest}");
            }
        }
    }
}

#[test]
fn a_variable_that_the_game_ignores_costs_only_a_few_runs() {
    let sandbox = game(r#"echo "{\"score\": $1, \"wall_ms\": $$}""#, "", "");
    sandbox.write("spec.yaml", spec("", "", "metrics: {wall_ms: {ignore: true}}"));
    sweep_with_luck(&sandbox, "0").exits(0);
    sweep_with_luck(&sandbox, "1").exits(0);
    assert_eq!(sandbox.played(), 0);
}

fn two_games() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, score) in [("a", 1), ("b", 2)] {
        sandbox.write(&format!("{name}/sweep.yaml"), spec("", "", ""));
        sandbox.write(&format!("{name}/bot.sh"), format!("echo '{{\"score\": {score}}}'"));
    }
    sandbox
}

#[test]
fn two_specs_of_one_name_get_a_folder_each() {
    let sandbox = two_games();
    for command in ["run", "report"] {
        assert_eq!(mean_score(sandbox.run(&[command, "a/sweep.yaml", "--json"])), 1.0);
        assert_eq!(mean_score(sandbox.run(&[command, "./b/sweep.yaml", "--json"])), 2.0);
    }
    assert!(sandbox.path("results/sweep-b/report.md").exists());
}

#[test]
fn report_refuses_another_game_or_command_but_needs_no_game() {
    let sandbox = two_games();
    let report = |spec: &str| sandbox.run(&["report", spec, "--out", "out", "--json"]);
    sandbox.run(&["run", "a/sweep.yaml", "--out", "out"]).exits(0);
    report("b/sweep.yaml").exits(2).says("another game");
    sandbox.write("a/hard.yaml", spec("--hard", "", ""));
    report("a/hard.yaml").exits(2).says("another command");
    sandbox.run(&["merge", "a/hard.yaml", "out"]).exits(2).says("another command");

    sandbox.write("a/bot.sh", RESULT);
    assert_eq!(mean_score(report("a/sweep.yaml").says("earlier build")), 1.0);
    sandbox.write("archive/sweep.yaml", spec("", "timeout: 5s, inputs: [bot.sh]", ""));
    assert_eq!(mean_score(report("archive/sweep.yaml")), 1.0);
    remove(&sandbox, "a/bot.sh");
    assert_eq!(mean_score(report("a/sweep.yaml")), 1.0);
}

#[test]
fn more_shards_than_open_files_can_be_merged() {
    let sandbox = Sandbox::with_spec(COIN);
    let script = r#"for i in $(seq 40); do "$0" run spec.yaml --shard $i/40 --out s/$i || exit; done
        ulimit -n 24; "$0" merge spec.yaml s/* --out merged"#;
    shell(&sandbox, script).exits(0);
    sandbox.sweep(0);
    assert_same_reports(&sandbox, "merged", OUT);
}

#[test]
fn a_missing_shard_is_no_loss_if_another_folder_has_its_runs() {
    let sandbox = game(RESULT, "", "");
    for (shard, dir) in [("1/2", "half"), ("3/4", "third"), ("4/4", "fourth")] {
        sandbox.run(&["run", "spec.yaml", "--shard", shard, "--out", dir]).exits(0);
    }
    assert_eq!(
        mean_score(sandbox.run(&["merge", "spec.yaml", "half", "third", "fourth", "--json"])),
        4.5
    );
}
