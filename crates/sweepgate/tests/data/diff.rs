use serde_json::json;

use crate::common::{Ran, Sandbox};

fn sweep(sandbox: &Sandbox, folder: &str, spec: &str) {
    let ran = sandbox.write("spec.yaml", spec).run(&["run", "spec.yaml", "--out", folder]);
    assert!(matches!(ran.code, Some(0 | 4)), "{ran:?}");
}

fn diff(sandbox: &Sandbox) -> Ran {
    sandbox.run(&["diff", "old", "new"])
}

fn coin(p: f64) -> String {
    format!("model: coin\nset: {{p: {p}}}\nseeds: {{A: {{from: 0, count: 60}}}}")
}

#[test]
fn exit_codes_tell_identical_from_noise_from_change() {
    let sandbox = Sandbox::new();
    sweep(&sandbox, "old", &coin(0.5));
    sweep(&sandbox, "new", &coin(0.5));
    diff(&sandbox).exits(0).says("IDENTICAL").says("60 runs in 1 cell");
    sweep(&sandbox, "new", &coin(0.52));
    diff(&sandbox).exits(3).says("WITHIN NOISE").says("Knobs: p 0.5 → 0.52");
    sweep(&sandbox, "new", &coin(0.9));
    let ran = diff(&sandbox).exits(1).says("CHANGED").says("win false → true");
    assert!(ran.stdout.lines().all(|line| line.chars().count() <= 100));
}

#[cfg_attr(windows, ignore = "needs sh")]
#[test]
fn a_commit_s_effect_is_traced_to_seeds_and_metrics() {
    let sandbox = Sandbox::new();
    let spec = r#"
command: {run: [sh, bot.sh, "{seed}"], output: {format: key_value}}
seeds: {A: {from: 0, count: 12}}
metrics: {pid: {ignore: true}, boss_s: {missing: -1}}"#;
    let build = |folder, script: &str| {
        sandbox.write(
            "bot.sh",
            format!("gold=$(($1 * 10)) boss=-1\n{script}\necho gold=$gold boss_s=$boss pid=$$"),
        );
        sweep(&sandbox, folder, spec);
    };
    build("old", "");
    build("new", "# a refactoring");
    diff(&sandbox).exits(0).says("Ignored metrics: `pid`");

    build("new", "case $1 in 2|7) gold=1;; 5) exit 1;; esac");
    let found = sandbox.run(&["diff", "old", "new", "--json"]).exits(3).json();
    let cell = &found["cells"][0];
    assert_eq!(
        (&cell["differing_seeds"], &cell["differing_metrics"]),
        (&json!([2, 7]), &json!(["gold"]))
    );
    assert_eq!(cell["failed_seeds"], json!({"before": [], "after": [5]}));

    build("new", "boss=30");
    diff(&sandbox).exits(1).says("missing(boss_s) 100% 0%");
}

#[test]
fn cells_and_seeds_on_one_side_are_named_and_are_not_identical() {
    let sandbox = Sandbox::new();
    sweep(&sandbox, "old", "model: coin\nseeds: {A: {from: 0, count: 10}}\narms: {a: {}, b: {}}");
    sweep(&sandbox, "new", "model: coin\nseeds: {A: {from: 0, count: 12}}\narms: {a: {}, c: {}}");
    let ran = diff(&sandbox).exits(3).says("Cells only before: `b`").says("Cells only after: `c`");
    ran.says("Played only after: 2 seeds (10, 11)");
}

#[test]
fn sweeps_over_tables_are_compared_through_their_exports() {
    let sandbox = Sandbox::new();
    for (folder, first) in [("old", 0), ("new", 100)] {
        let rows: String = (first..first + 10).map(|time| format!("{time}\n")).collect();
        sweep(sandbox.write("runs.csv", format!("time\n{rows}")), folder, "data: {file: runs.csv}");
    }
    diff(&sandbox).exits(1).says("mean(time) 4.5 104.5").says("unpaired");
}

#[test]
fn folders_that_cannot_be_compared_are_bad_usage() {
    let sandbox = Sandbox::new();
    sweep(&sandbox, "old", &coin(0.5));
    diff(&sandbox).exits(2).says("new");
    assert!(!sandbox.path("new").exists());
    sweep(&sandbox, "new", &format!("{}\narms: {{fair: {{}}}}", coin(0.5)));
    diff(&sandbox).exits(2).says("no cell in common");
}

#[test]
fn a_table_judged_in_a_game_s_folder_is_what_that_folder_then_stands_for() {
    let sandbox = Sandbox::new();
    sweep(&sandbox, "old", &coin(0.5));
    sweep(&sandbox, "new", &coin(0.5));
    let rows: String = (0..60).map(|seed| format!("{seed},yes,7\n")).collect();
    sweep(
        sandbox.write("runs.csv", format!("seed,win,value\n{rows}")),
        "new",
        "data: {file: runs.csv}",
    );
    diff(&sandbox).exits(1);
    sweep(&sandbox, "new", &coin(0.5));
    diff(&sandbox).exits(0);
}
