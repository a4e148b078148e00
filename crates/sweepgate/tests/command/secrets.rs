//! The values of `{env.NAME}`.

use std::path::Path;

use crate::common::{Ran, Sandbox};
use crate::{bot, stat};

/// Each spelling of it has `Zq7` or `Xw9`, at its two ends.
const TOKEN: &str = "Zq7/\"é 'secret&Xw9";

fn run(sandbox: &Sandbox, value: &str, args: &[&str]) -> Ran {
    sandbox.command(args).env("GIVEN", value).output().unwrap().into()
}

#[track_caller]
fn assert_clean(what: &str, text: &str) {
    assert!(
        !text.contains("Zq7/") && !text.contains("Zq7\\") && !text.contains("&Xw9"),
        "{what}: {text:.3000}"
    );
}

fn assert_folder_is_clean(folder: &Path) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        match std::fs::read(&path) {
            Ok(bytes) => assert_clean(&path.to_string_lossy(), &String::from_utf8_lossy(&bytes)),
            Err(_) => assert_folder_is_clean(&path),
        }
    }
}

#[test]
fn a_value_that_the_game_echoes_reaches_no_file_and_no_console() {
    // Seed 2 has it where the log is cut, seed 3 where the cause is, and seed 4 as a row's seed.
    let script = r#"
        json=$(printf %s "$KEY" | sed 's,[/"],\\&,g; s,é,\\u00e9,')
        echo "connecting with $2"
        case $1 in
          2) printf "%04090d%s%09000d%s%08185d" 0 "$KEY" 0 "$KEY" 0 >&2; exit 1;;
          3) printf 'error: %0228d%s\n' 0 "$KEY" >&2; exit 1;;
          4) echo "{\"seed\": \"$json\", \"x\": 1}" > "$3";;
          5) printf Zq7/ >&2; sleep 0.1; echo "${KEY#Zq7/}" >&2; exit 1;;
          *) echo "{\"x\": $1, \"user\": \"as $json\", \"$json\": 1}" > "$3";;
        esac"#;
    let section = "env: {KEY: '{env.GIVEN}'}, output: {from: '{out}', seed_field: seed}";
    let sandbox = bot(script, "'{seed}', '--key={env.GIVEN}', '{out}'", section, 7, "");
    for command in [
        &["run", "spec.yaml"][..],
        &["report", "spec.yaml"],
        &["check", "spec.yaml"],
        &["replay", "spec.yaml", "default", "1"],
        &["replay", "spec.yaml", "default", "5"],
    ] {
        for format in [&[][..], &["--json"]] {
            let ran = run(&sandbox, TOKEN, &[command, format].concat());
            assert!(matches!(ran.code, Some(0 | 4)), "{ran:?}");
            assert_clean(command[0], &format!("{}{}", ran.stdout, ran.stderr));
        }
    }
    assert_folder_is_clean(&sandbox.path("results"));
    run(&sandbox, TOKEN, &["replay", "spec.yaml", "default", "1"])
        .exits(0)
        .says(r#"KEY="$GIVEN" sh bot.sh 1 --key="$GIVEN""#)
        .says("connecting with --key={env.GIVEN}")
        .says("as {env.GIVEN}");
}

#[test]
fn json_that_a_value_breaks_is_quoted_without_it() {
    let sandbox = bot(r#"echo "{\"key\": $2}""#, "'{seed}', '{env.GIVEN}'", "", 1, "");
    // Without quotes it is a word of a printed dictionary, unless it holds a quote itself.
    let replay = ["replay", "spec.yaml", "default", "1", "--json"];
    let read = run(&sandbox, "Zq7/0123456789abcdefghijklmnopqrstuvwxyz", &replay).exits(0);
    assert_eq!(read.json()["metrics"]["key"], "{env.GIVEN}");
    let ran = run(&sandbox, "Zq7/0123456789\"abcdefghijklmnopqrstuvwxyz", &["run", "spec.yaml"]);
    let ran = ran.exits(4).says("the JSON is not valid at");
    assert!(!format!("{ran:?}").contains("0123456"), "{ran:?}");
}

#[test]
fn a_program_that_is_missing_is_named_by_its_placeholder() {
    let spec = "command: {run: ['{env.GIVEN}', '{seed}']}\nseeds: {A: {from: 1, count: 1}}";
    let ran = run(&Sandbox::with_spec(spec), TOKEN, &["run", "spec.yaml"]).exits(2);
    assert_clean("run", &ran.says("no program `{env.GIVEN}`").stderr);
}

#[test]
fn ordinary_values_change_no_result() {
    let script = r#"echo "{\"x\": 1000$1, \"given\": $2, \"mode\": \"$3\"}""#;
    for value in ["1", "1000", "10001"] {
        let show = "show: [mean(x), mean(given)]";
        let sandbox = bot(script, "'{seed}', '{env.GIVEN}', a", "", 3, show);
        let report = run(&sandbox, value, &["run", "spec.yaml", "--json"]).exits(0).json();
        assert_eq!(stat(&report, "default", "mean(x)"), 10002.0);
        assert_eq!(stat(&report, "default", "mean(given)"), value.parse::<f64>().unwrap());
    }
}

#[test]
fn a_label_that_a_later_gate_names_is_not_read_from_masked_runs() {
    let script = r#"echo "{\"x\": $1, \"mode\": \"$2\"}""#;
    let sandbox = bot(script, "'{seed}', '{env.GIVEN}'", "inputs: [bot.sh]", 3, "");
    run(&sandbox, "nightmare", &["run", "spec.yaml"]).exits(0);
    sandbox.write("spec.yaml", sandbox.read("spec.yaml") + "show: rate(mode == \"nightmare\")");
    let report = run(&sandbox, "nightmare", &["run", "spec.yaml", "--json"]).exits(0).json();
    assert_eq!(stat(&report, "default", "rate(mode == \"nightmare\")"), 1.0);
}
