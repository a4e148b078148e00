//! Imitations of the ways in which public bots take arguments and print results.

use crate::common::Sandbox;
use crate::{bot, failed_runs, stat};

pub const OVERLAY: &str = include_str!("bots/overlay.sh");
pub const BALANCE: &str = include_str!("bots/balance.sh");
pub const PILOT: &str = include_str!("bots/pilot.sh");
pub const TABLE: &str = include_str!("bots/table.sh");
pub const EDITOR: &str = include_str!("bots/editor.sh");
pub const ENDLESS: &str = include_str!("bots/endless.sh");

#[test]
fn a_document_of_runs_whose_errors_exit_0() {
    let overlay = |seeds| {
        bot(
            OVERLAY,
            "'--seed0={seed}', '--runs={count}', '--mobs={knobs_file}', '--out={out}'",
            r#"batch: 4, output: {from: '{out}', rows: runs, failed_when: outcome == "error"}"#,
            seeds,
            "grid: {slime.hp: [10, 20]}\nshow: mean(turns)",
        )
    };
    let report = overlay(9).sweep(0);
    assert_eq!(stat(&report, "slime.hp=10", "mean(turns)"), 15.0);
    assert_eq!(stat(&report, "slime.hp=20", "mean(turns)"), 25.0);
    assert_eq!(failed_runs(&overlay(14).sweep(4)), 1);
}

#[test]
fn nested_json_after_a_prefix_with_a_sentinel() {
    let sandbox = bot(
        BALANCE,
        "'--seed={seed}', '--weapons=bow,axe', '{knobs}'",
        "output: {prefix: 'BALANCE '}",
        5,
        "set: {rounds: 10}\nmetrics: {player.first_kill_s: {missing: -1}}\nshow:\n\
         - mean(waves.0.dps)\n- min(player.first_kill_s)\n- rate(weapons == \"bow,axe\")",
    );
    let report = sandbox.sweep(0);
    assert_eq!(stat(&report, "default", "mean(waves.0.dps)"), 30.0);
    assert_eq!(stat(&report, "default", "min(player.first_kill_s)"), 2.0);
    assert_eq!(stat(&report, "default", "rate(weapons == \"bow,axe\")"), 1.0);
}

#[test]
fn pairs_after_trace_lines_with_the_same_keys() {
    let pilot = |output: &str| {
        let section = format!("output: {{format: key_value, {output}}}");
        let rest = "grid: {pilot: [rookie, ace]}\nshow: [median(time), mean(won), max(accuracy)]";
        bot(PILOT, "'--seed={seed}', '{knobs}'", &section, 3, rest)
    };
    pilot("").run(&["run", "spec.yaml"]).exits(4).says("`output.prefix`").says("`output.per_seed");
    for fix in ["prefix: 'RESULT '", "per_seed: last"] {
        let report = pilot(fix).sweep(0);
        assert_eq!(stat(&report, "pilot=rookie", "median(time)"), 2.5);
        assert_eq!(stat(&report, "pilot=ace", "median(time)"), 20.5);
        assert_eq!(stat(&report, "pilot=ace", "mean(won)"), 1.0);
        assert_eq!(stat(&report, "pilot=ace", "max(accuracy)"), 0.45);
    }
    assert_eq!(stat(&pilot("per_seed: sum").sweep(0), "pilot=ace", "median(time)"), 23.5);
    assert_eq!(stat(&pilot("per_seed: mean").sweep(0), "pilot=ace", "median(time)"), 23.5 / 3.0);
}

#[test]
fn rows_in_a_file_whose_default_path_would_collide() {
    let table = |arguments: &str, from: &str| {
        let arguments = format!("'--seed0={{seed}}', '--runs={{count}}', {arguments}");
        let section = format!("batch: 2, inputs: ['*'], output: {{from: '{from}'}}");
        bot(TABLE, &arguments, &section, 21, "show: mean(depth)")
    };
    let sweep = |sandbox: &Sandbox| sandbox.run(&["run", "spec.yaml", "--json", "-j4"]).exits(0);
    let own = sweep(&table("'--out={out}'", "{out}")).json();
    assert_eq!(stat(&own, "default", "mean(depth)"), 33.0);
    let shared = table("", "rows.jsonl");
    assert_eq!(sweep(&shared).says("only one runs at a time").json()["cells"], own["cells"]);
    sweep(&shared);
    assert_eq!(shared.played(), 0, "neither the rows nor the results are inputs");
}

#[test]
fn prose_from_an_editor_that_locks_its_project() {
    let sandbox = bot(
        EDITOR,
        "-simSeed, '{seed}', -simSet, '{knobs}', -logFile, '-'",
        r"max_jobs: 1, knob_format: '{name}={value}', knob_separator: ',',
          output: {format: regex, pattern: 'lasted (?<days>\d+) days'}",
        5,
        "set: {a: 2, b: 5}\nshow: mean(days)",
    );
    let report = sandbox.run(&["run", "spec.yaml", "--json", "-j4"]).exits(0).json();
    assert_eq!(stat(&report, "default", "mean(days)"), 13.0);
}

#[test]
fn csv_among_log_lines_from_a_program_that_never_quits() {
    let section = "batch: 4, output: {format: csv, stop_after_result: true}";
    let sandbox = bot(ENDLESS, "-seed, '{seed}:{last_seed}'", section, 9, "show: mean(score)");
    assert_eq!(stat(&sandbox.sweep(0), "default", "mean(score)"), 50.0);
}

#[test]
fn a_program_that_never_quits_is_stopped_at_a_json_file_without_a_line_end() {
    let script = r#"printf '{"x": %s}' $1 > "$2"; sleep 600"#;
    let section = "timeout: 60s, output: {from: '{out}', stop_after_result: true}";
    let sandbox = bot(script, "'{seed}', '{out}'", section, 1, "");
    assert_eq!(stat(&sandbox.sweep(0), "default", "median(x)"), 1.0);
}

#[test]
fn a_label_in_two_spellings_is_not_counted_in_just_one() {
    let script = r#"[ $1 = 1 ] && echo end=win || echo end=WIN"#;
    let spec = |rest| bot(script, crate::SEED, "output: {format: key_value}", 4, rest);
    let ran = spec("show: rate(end == 'win')").run(&["run", "spec.yaml"]);
    ran.exits(2).says("`win`, and runs have `WIN`");
    let report = spec("show: rate(end == 'win')\nmetrics: {end: {labels: [win, WIN]}}").sweep(0);
    assert_eq!(stat(&report, "default", "rate(end == \"win\")"), 0.25);
}

#[test]
fn a_field_of_percentages_is_not_compared_with_a_bare_number() {
    let gate = |rest| bot(r#"echo "{\"hit%\": 4$1}""#, crate::SEED, "", 9, rest);
    gate("gates: ['min(`hit%`) > 80%']").sweep(1);
    gate("gates: ['max(`hit%`) < 40']").run(&["run", "spec.yaml"]).exits(2).says("write `40%`");
}
