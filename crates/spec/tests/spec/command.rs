use std::time::Duration;

use sweepgate_spec::command::CommandSpec;
use sweepgate_spec::{Options, RunSource};

use crate::{errors, read};

fn spec(section: &str, rest: &str) -> String {
    format!("command: {{{section}}}\nseeds: {{A: {{from: 0, count: 10}}}}\n{rest}")
}

fn command(section: &str) -> CommandSpec {
    let plan = read(spec(section, "").as_bytes(), &Options::default());
    match plan.unwrap_or_else(|errors| panic!("{errors}")).player {
        RunSource::Command(command) => *command,
        other => panic!("{other:?}"),
    }
}

#[test]
fn each_fault_of_the_command_line_names_its_cause() {
    for (run, expected) in [
        (r#"[bot, "--seed={sed}"]"#, "did you mean `{seed}`?"),
        (r#"[bot, "{seed}", "${HOME}"]"#, "`{env.HOME}`"),
        (r#"[bot, "{seed"]"#, "write `{{` for a brace"),
        (r#"[bot, "{seed}", '{"a": 1}']"#, "write `{{` and `}}`"),
        ("[bot, {seed}]", r#"quote it: "{seed}""#),
        (r#"[bot, "{seed}", --weapons=a,b]"#, r#"quote it: "--weapons=a,b""#),
        (r#"[bot, "{seed}", --weapons, a,b,c]"#, r#"quote it: "a,b,c""#),
        (r#""bot --seed {seed}""#, r#"write `run: [bot, --seed, "{seed}"]`"#),
        ("[]", "names no program"),
        (r#"["{seed}"]"#, "must name the program"),
        ("[bot]", "`seeded: false`"),
        (r#"[bot, "{seed}", "--set={knobs}"]"#, "`knob_separator"),
        (r#"[bot, "{seed}", "{knob.map}"]"#, "has no value in cell `default`"),
    ] {
        let found = errors(&spec(&format!("run: {run}"), ""));
        assert!(found.contains(expected) && found.contains("test.yaml:1:"), "{run}:\n{found}");
        assert_eq!(found.matches("error:").count(), 1, "{found}");
    }
}

#[test]
fn each_fault_of_the_other_keys_names_its_cause() {
    for (keys, rest, expected) in [
        ("batch: 10", "", "how many seeds a batch has"),
        ("timeout: soon", "", "`90s`"),
        ("timeout: 0", "", "`90s`"),
        ("ok_exit_codes: []", "", "every run would fail"),
        ("knob_format: '--{name}'", "", "leaves out the knob's value"),
        ("output: {from: '{out}'}", "", "not told it"),
        ("output: {format: regex}", "", "`pattern` is missing"),
        ("output: {pattern: '(?<a>'}", "", "unclosed group"),
        ("output: {pattern: '(a)'}", "", "no named group"),
        ("output: {format: csv, rows: a}", "", "belongs to `format: json`"),
        ("output: {per_seed: last, stop_after_result: true}", "", "`prefix` instead"),
        ("knobs: {a: {default: 5, max: 1}}", "", "`a`"),
        ("knobs: {a: {flag: --a, min: 1}}", "", "two types"),
        ("knobs: {a: {name: b}, b: 1}", "", "both reach the program as `b`"),
        ("knobs: {speed: 1}", "set: {sped: 1}", "did you mean `speed`?"),
        ("", "grid: {hp: [1, 2]}", "sets `hp`, which the program is never given"),
        ("", "linked: {d: {hp: 2 * d}}\nset: {d: 1}", "sets `hp`, which"),
        ("env: {F: '{knobs_file}'}", "set: {a: 1, a.b: 2}", "both `a` and `a.b`"),
    ] {
        let found = errors(&spec(&format!("run: [bot, '{{seed}}'], {keys}"), rest));
        assert!(found.contains(expected), "{keys}:\n{found}");
    }
}

#[test]
fn a_list_written_without_spaces_is_not_taken_for_a_split_argument() {
    assert_eq!(command("run: [python3,bot.py,--a=1,--b=2,'{seed}']").run.len(), 5);
}

#[test]
fn the_identity_ignores_layout_and_limits_but_nothing_else() {
    let plain = command("run: [bot, '{seed}'], env: {A: 1}");
    let limited = command("env: {A: '1'}, max_jobs: 2, timeout: 1.5m, run: ['bot', \"{seed}\"]");
    assert_eq!((&limited.identity, limited.timeout), (&plain.identity, Duration::from_secs(90)));
    for spelling in ["90", "90.0", "90 s", "90sec", "90000ms", "1.5min", "1.5M", "0.025h", "1m 30s"]
    {
        let timeout = command(&format!("timeout: {spelling}, run: [bot, '{{seed}}']")).timeout;
        assert_eq!(timeout, Duration::from_secs(90), "{spelling}");
    }
    assert_ne!(command("run: [bot, '{seed}'], env: {A: 2}").identity, plain.identity);
}
