use serde_json::Value;

use crate::common::{Sandbox, cell};

/// Runs `game` under `judging`, then judges its runs.parquet alone under the same.
fn round_trip(sandbox: &Sandbox, game: &str, judging: &str) -> Value {
    sandbox.write("spec.yaml", format!("{game}\n{judging}"));
    sandbox.write("back.yaml", format!("data: {{file: results/spec/runs.parquet}}\n{judging}"));
    let [played, read] =
        ["spec.yaml", "back.yaml"].map(|spec| sandbox.run(&["run", spec, "--json"]));
    assert_eq!(played.code, read.code, "{played:?}\n{read:?}");
    let (played, read) = (played.json(), read.json());
    let judged = |report: &Value| -> Vec<Value> {
        let cells = report["cells"].as_array().unwrap().iter();
        let keys = ["name", "arm", "knobs", "verdict", "blocks", "pooled"];
        cells.flat_map(|cell| keys.map(|key| cell[key].clone())).collect()
    };
    assert_eq!(judged(&played), judged(&read));
    for key in ["outcome", "comparisons", "knobs"] {
        assert_eq!(played[key], read[key]);
    }
    played
}

#[test]
fn an_export_brings_back_caps_derived_metrics_grids_and_finalists() {
    let game = "
model: survival
set: {cap_s: 40}
seeds: {late: {from: 100, count: 8}, early: {from: 0, count: 8, run: finalists}}
arms:
  hard: {set: {difficulty: hard}}
  short: {grid: {cap_s: [10, 20, 30]}}
metrics: {minutes: {expr: survival_s / 60}}";
    let judging = "
baseline: hard
show: [median(survival_s), mean(minutes), rate(survival_s >= cap_s)]
gates: [{check: median(minutes) > 0.25, where: cap_s > 15}]";
    let report = round_trip(&Sandbox::new(), game, judging);
    assert_eq!(
        cell(&report, "short[cap_s=20]")["pooled"]["stats"]["mean(minutes)"]["at_least"],
        true
    );
}

#[cfg(unix)]
#[test]
fn an_export_brings_back_failures_labels_clashing_names_and_lack_of_seeding() {
    let sandbox = Sandbox::new();
    let bot = r#"[ "$1" = 3 ] && exit 1
[ "$1" = 4 ] && boss='"never"' || boss=$1
echo "{\"speed\": $(($1 + $2)), \"status\": \"0$(($1 % 2))\", \"boss_s\": $boss, \"block\": -1}""#;
    sandbox.write("bot.sh", bot);
    let game = r#"
command: {run: [sh, bot.sh, "{seed}", "{knob.speed}"], seeded: false}
seeds: {A: {from: 0, count: 12}}
arms: {slow: {set: {speed: 1}}, fast: {set: {speed: 9}}}
metrics: {block: {missing: -1}}"#;
    let judging = r#"
baseline: slow
max_failed: 10%
show: [mean(speed - knob.speed), mean(boss_s), rate(boss_s == "never"), rate(status == "01"), mean(block)]
gates: [{check: median(speed) > 1}]"#;
    let report = round_trip(&sandbox, game, judging);
    assert_eq!(
        (&report["failed"], &report["comparisons"][0]["paired"]),
        (&2.into(), &false.into())
    );
}

#[test]
fn exports_do_not_depend_on_what_else_the_store_holds() {
    let spec = |count: u32| {
        format!(
            "model: coin\ngrid: {{p: [0.2, 0.4]}}\nseeds: {{A: {{from: 0, count: {count}}}}}\nshow: [rate(win)]"
        )
    };
    // Enough runs for a second row group.
    let (fresh, used) = (Sandbox::with_spec(&spec(33_000)), Sandbox::with_spec(&spec(33_100)));
    used.sweep(0);
    used.write("spec.yaml", spec(33_000)).sweep(0);
    fresh.run(&["run", "spec.yaml", "--jobs", "1"]).exits(0);
    for file in ["runs.parquet", "stats.parquet", "summary.csv"] {
        let file = &format!("results/spec/{file}");
        assert!(
            std::fs::read(fresh.path(file)).unwrap() == std::fs::read(used.path(file)).unwrap()
        );
    }
    fresh.run(&["diff", "results/spec", "results/spec/runs.parquet"]).exits(0).says("66,000 runs");
}

#[test]
fn the_summary_has_a_row_for_each_block_and_stat_and_no_live_formula() {
    let sandbox = Sandbox::with_spec("data: {file: runs.csv}\nshow: ['max(-x)']");
    sandbox.write("runs.csv", "arm,block,x\n\"=SUM(1,2)\",@A,2\n\"=SUM(1,2)\",pooled,3\n").sweep(0);
    let expected = r#"cell,arm,block,stat,value,ci_low,ci_high,at_least,at_most,runs,failed,verdict
"'=SUM(1,2)","'=SUM(1,2)",'@A,max(-x),-2.0,,,false,false,1,0,
"'=SUM(1,2)","'=SUM(1,2)",block pooled,max(-x),-3.0,,,false,false,1,0,
"'=SUM(1,2)","'=SUM(1,2)",pooled,max(-x),-2.0,,,false,false,2,0,
"#;
    assert_eq!(sandbox.read("results/spec/summary.csv"), expected);
}

#[cfg(unix)]
#[test]
fn stats_parquet_holds_each_block_s_value_beside_the_cell_s_knobs() {
    let spec = r#"
command: {run: [sh, -c, 'printf "{{\"x\": %s}}" $(($0 * $1))', "{seed}", "{knob.group}"]}
seeds: {A: {from: 2, count: 1}, B: {from: 4, count: 1}}
grid: {group: [1, 7]}
show: [max(x)]"#;
    let sandbox = Sandbox::with_spec(spec);
    sandbox.sweep(0);
    assert!(sandbox.read("results/spec/summary.csv").contains(",verdict,group\n"));

    // Read as a table of runs, its rows are the blocks A, B and pooled of each cell.
    let data = "data: {file: results/spec/stats.parquet, arm_column: cell}";
    sandbox.write("back.yaml", format!("{data}\nshow: [max(value), max(runs), max(knob.group)]"));
    let report = sandbox.run(&["run", "back.yaml", "--json"]).exits(0).json();
    let value = |name, block: &str, stat: &str| {
        cell(&report, name)["blocks"][block]["stats"][stat]["value"].as_f64()
    };
    assert_eq!(value("group=1", "A", "max(value)"), Some(2.0));
    assert_eq!(value("group=1", "pooled", "max(value)"), Some(4.0));
    assert_eq!(value("group=1", "pooled", "max(runs)"), Some(2.0));
    assert_eq!(value("group=7", "pooled", "max(knob.group)"), Some(7.0));
}

#[test]
fn judging_a_part_of_a_folder_s_own_export_leaves_the_export_whole() {
    let sandbox = Sandbox::with_spec("model: coin\nseeds: {A: {from: 0, count: 20}}");
    sandbox.sweep(0);
    let data = "data: {file: results/spec/runs.parquet}";
    let part = format!("{data}\nseeds: {{A: {{from: 0, count: 5}}}}");
    assert_eq!(sandbox.write("spec.yaml", part).sweep(0)["runs"], 5);
    assert_eq!(sandbox.write("spec.yaml", data).sweep(0)["runs"], 20);
}

#[test]
fn an_export_of_early_stops_is_judged_by_the_same_looks_or_warned_of() {
    let sandbox = Sandbox::new();
    let gates = "gates: [rate(win) > 50%]\naccept: any";
    let seeds = "seeds: {A: {from: 0, count: 10}, B: {from: 10, count: 70}}";
    let game = "model: coin\ngrid: {p: [0.1, 0.55, 1]}";
    let report = round_trip(&sandbox, game, &format!("{gates}\n{seeds}\nstop_early: true"));
    assert_eq!(cell(&report, "p=1")["verdict"], "pass");
    assert!(!sandbox.run(&["plan", "back.yaml"]).stderr.contains("too sure"));

    sandbox.write("back.yaml", format!("data: {{file: results/spec/runs.parquet}}\n{gates}"));
    sandbox.run(&["run", "back.yaml"]).says("played under `stop_early`");
}
