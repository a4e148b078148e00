//! Stored runs are reused only for the same game.

use crate::common::Sandbox;
use crate::{RESULT, SEED, bot};

fn played_by_a_sweep(sandbox: &Sandbox) -> u64 {
    sandbox.sweep(0);
    sandbox.played()
}

#[test]
fn a_change_to_the_command_or_to_any_file_of_the_game_plays_afresh() {
    let arguments = "'{seed}', --loadout=loadout.json, '{knobs}'";
    let sandbox = bot(RESULT, arguments, "inputs: ['sim/**/*.gd']", 3, "set: {map: map.txt}");
    sandbox.write("loadout.json", "1").write("map.txt", "1").write("sim/deep/a.gd", "1");
    assert_eq!(played_by_a_sweep(&sandbox), 3);
    let edited = |from: &str, to: &str| sandbox.read("spec.yaml").replace(from, to);
    for (file, content, played) in [
        ("sim/deep/a.gd", "1".to_owned(), 0),
        ("sim/notes.txt", "1".to_owned(), 0),
        ("spec.yaml", edited("inputs", "timeout: 5m, max_jobs: 1, inputs"), 0),
        ("sim/deep/a.gd", "2".to_owned(), 3),
        ("sim/new.gd", "1".to_owned(), 3),
        ("loadout.json", "2".to_owned(), 3),
        ("map.txt", "2".to_owned(), 3),
        ("bot.sh", format!("{RESULT}\n"), 3),
        ("spec.yaml", edited("bot.sh,", "bot.sh, '{seed}', --hard,"), 3),
    ] {
        assert_eq!(played_by_a_sweep(sandbox.write(file, &content)), played, "{file}: {content}");
    }
}

#[test]
fn without_inputs_a_finished_sweep_is_reused() {
    let sandbox = bot(RESULT, SEED, "", 3, "");
    assert_eq!([played_by_a_sweep(&sandbox), played_by_a_sweep(&sandbox)], [3, 0]);
}

#[test]
fn files_that_the_program_writes_are_not_inputs() {
    let script = format!(
        "mkdir -p .cache; for f in .cache/a game.log trace.txt slot.sav; do echo $$ >> $f; done; {RESULT}"
    );
    let arguments = "'{seed}', -logFile, trace.txt, --save=slot.sav";
    let sandbox = bot(&script, arguments, "inputs: ['**/*', '!*.sav', '!trace.txt']", 3, "");
    assert_eq!([played_by_a_sweep(&sandbox), played_by_a_sweep(&sandbox)], [3, 0]);
    let sandbox = bot(&script, "'{seed}', -logFile, trace.txt", "inputs: [bot.sh]", 3, "");
    assert_eq!([played_by_a_sweep(&sandbox), played_by_a_sweep(&sandbox)], [3, 0]);
}

#[test]
fn an_input_that_changes_during_the_sweep_exits_4() {
    let sandbox = bot(&format!("echo $1 >> rules.txt; {RESULT}"), SEED, "inputs: rules.txt", 3, "");
    sandbox.write("rules.txt", "").run(&["run", "spec.yaml"]).exits(4).says("rules.txt changed");
}

#[test]
fn an_input_counts_behind_a_link_beside_an_output_path_or_after_a_switch() {
    let script = format!("{RESULT} > $1.json");
    let section = "inputs: [game, '*.json'], output: {from: '{seed}.json'}";
    let sandbox = bot(&script, "'{seed}', --no-log, level.txt", section, 3, "");
    let files = ["units.json", "game/units.json", "common/map.txt", "level.txt"];
    files.iter().for_each(|file| _ = sandbox.write(file, "1"));
    for (target, link) in
        [("../common", "game/maps"), ("../game", "common/back"), ("..", "game/up")]
    {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    assert_eq!([played_by_a_sweep(&sandbox), played_by_a_sweep(&sandbox)], [3, 0]);
    for file in files {
        assert_eq!(played_by_a_sweep(sandbox.write(file, "2")), 3, "{file}");
    }
}
