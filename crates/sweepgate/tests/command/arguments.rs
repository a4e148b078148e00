//! What reaches the program.

use crate::{RESULT, SEED, bot, sorted_lines};

/// Notes its arguments after the seed, each in brackets.
fn recorder() -> String {
    format!("{RESULT}; shift; echo \"$(printf '[%s]' \"$@\")\" >> given")
}

#[test]
fn grid_values_arrive_exactly_as_decimals() {
    let grid = "grid: {p: {from: 0.1, to: 0.7, step: 0.2}}";
    let sandbox = bot(&recorder(), "'{seed}', '{knobs}'", "", 1, grid);
    sandbox.run(&["run", "spec.yaml"]).exits(0).says("p=0.3").says("p=0.7");
    assert_eq!(
        sorted_lines(&sandbox, "given"),
        ["[--p=0.1]", "[--p=0.3]", "[--p=0.5]", "[--p=0.7]"]
    );
}

#[test]
fn odd_values_stay_one_argument_a_safe_file_name_and_plain_text() {
    let script = format!("{}; [ $# = 1 ] && [ $SEED = 1 ]", recorder());
    let grid = "grid: {map: ['maps/a b,c', '$(touch x); <b>']}";
    let sandbox = bot(&script, "'{seed}', '{knob.map}'", "env: {SEED: '{seed}'}", 2, grid);
    sandbox.sweep(4);
    let mut given = sorted_lines(&sandbox, "given");
    given.dedup();
    assert_eq!(given, ["[$(touch x); <b>]", "[maps/a b,c]"]);
    assert!(!sandbox.path("x").exists());
    let logs: Vec<_> = std::fs::read_dir(sandbox.path("results/spec/logs")).unwrap().collect();
    assert_eq!(logs.len(), 2);
    for name in logs.into_iter().map(|log| log.unwrap().file_name().into_string().unwrap()) {
        assert!(name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c)), "{name}");
    }
    let html = sandbox.read("results/spec/report.html");
    assert!(html.contains("&lt;b&gt;") && !html.contains("; <b>"));
}

#[test]
fn the_registry_renames_knobs_and_turns_them_into_flags() {
    let section = "knob_format: [--tun, '{name}={value}'], knobs: {
        hp: {default: 5, name: Ogre.HP}, speed: 2, map: woods, god: {flag: --god}}";
    let arms = "arms: {plain: {}, loud: {set: {hp: 9, god: true, map: cave}}}";
    let sandbox = bot(&recorder(), "'{seed}', '{{{knob.map}}}', '{knobs}'", section, 1, arms);
    sandbox.sweep(0);
    assert_eq!(sorted_lines(&sandbox, "given"), ["[{cave}][--tun][Ogre.HP=9][--god]", "[{woods}]"]);
}

#[test]
fn each_process_has_a_fresh_folder_that_is_removed_and_a_slot_of_its_own() {
    let script = format!(
        "mkdir \"$2/mine\" slot$3 || exit 1; echo \"$2\" >> folders; sleep 0.02; rmdir slot$3; {RESULT}"
    );
    let sandbox = bot(&script, "'{seed}', '{tmp}', '{slot}'", "", 9, "");
    sandbox.run(&["run", "spec.yaml", "-j3"]).exits(0);
    let folders = sorted_lines(&sandbox, "folders");
    assert_eq!(folders.len(), 9);
    assert!(folders.iter().all(|folder| !std::path::Path::new(folder).exists()));
}

#[test]
fn the_working_folder_is_relative_to_the_spec() {
    let sandbox = bot("exit 1", SEED, "dir: ../game", 2, "");
    sandbox.write("specs/deep.yaml", sandbox.read("spec.yaml")).write("game/bot.sh", RESULT);
    sandbox.run(&["run", "specs/deep.yaml"]).exits(0);
}

#[test]
fn what_is_missing_is_named_before_anything_runs() {
    for (command, expected) in [
        ("run: [no-such-program, '{seed}']", "no program `no-such-program` on the PATH"),
        ("run: [bot.sh, '{seed}']", "write `./bot.sh`"),
        ("run: [./bot.sh, '{seed}']", "is not executable"),
        ("run: [sh, '{seed}'], dir: nowhere", "there is no folder"),
        (
            "run: [sh, '{seed}'], inputs: ['sim/*.gd']",
            "`sim/*.gd` in `command.inputs` matches no file",
        ),
        ("run: [sh, '{seed}', '{env.NO_SUCH_VARIABLE}']", "{env.NO_SUCH_VARIABLE}"),
    ] {
        let sandbox = bot(RESULT, SEED, "", 1, "");
        sandbox.write(
            "spec.yaml",
            format!("command: {{{command}}}\nseeds: {{A: {{from: 0, count: 1}}}}"),
        );
        sandbox.run(&["run", "spec.yaml"]).exits(2).says(expected);
        assert!(!sandbox.path("results").exists());
    }
}

#[test]
fn a_seed_above_2_to_the_53_is_warned_of_and_still_matched() {
    let script = r#"for s in $1 $2; do echo "{\"seed\": $s, \"x\": 1}"; done"#;
    let sandbox = bot(script, "'{seed}', '{last_seed}'", "batch: 2", 2, "");
    sandbox
        .write("spec.yaml", sandbox.read("spec.yaml").replace("from: 1", "from: 9007199254740993"));
    sandbox.run(&["run", "spec.yaml"]).exits(0).says("JSON may round");
}
