use serde_json::json;

use crate::common::{Sandbox, cell, flags};
use crate::{BLOCKS, coin, group, rows, wins};

const RUN: &[&str] = &["run", "spec.yaml"];

/// `percent(hp, level)` of seeds are won, for three of each.
fn levels(percent: fn(u64, u64) -> u64, rest: &str) -> Sandbox {
    let cells = (1..=3).flat_map(|hp| (1..=3).map(move |level| (hp, level)));
    let row = |seed| {
        cells.clone().map(|(hp, level)| json!({"hp": hp, "level": level, "won": wins(percent(hp, level), seed)})).collect()
    };
    rows("knob_columns: [hp, level]", row, rest)
}

#[test]
fn a_candidate_passes_only_if_all_of_its_situations_do() {
    let spec = "accept: any\ngates: [rate(won) > 50%]\n";
    let one_bad_level = |hp, level| if hp == level { 20 } else { 90 };
    levels(one_bad_level, spec).run(RUN).exits(0).says("add `across: [level]`");
    let sandbox = levels(one_bad_level, &format!("{spec}across: level"));
    sandbox.run(RUN).exits(1).says("No candidate passes, out of 3");
    assert!(flags(cell(&sandbox.sweep(1), "hp=1,level=1")).contains(&"order_flips"));

    let sandbox = levels(|hp, level| 110 - 10 * hp * level, &format!("{spec}across: level"));
    sandbox.run(RUN).exits(0).says("Of 3 candidates, `hp=1` passes in every situation");
    assert!(!sandbox.read("results/spec/report.json").contains("order_flips"));
}

#[test]
fn one_passing_cell_is_advised_only_among_choices() {
    let shown = levels(|_, level| 110 - 30 * level, "gates: [rate(won) > 50%]").run(RUN).exits(1);
    shown.says("write `across: [level]` and `accept: any`");
    coin("grid: {p: [0.1, 0.9]}\ngates: [rate(win) > 50%]")
        .run(RUN)
        .exits(1)
        .says("such as `p=0.9`, write `accept: any`");
}

#[test]
fn an_arm_that_is_the_answer_is_given_with_its_knobs() {
    let sandbox = coin(
        "arms: {low: {set: {p: 0.1}}, high: {set: {p: 0.9}}}\naccept: any\ngates: [rate(win) > 50%]",
    );
    sandbox.run(RUN).exits(0).says("`high` sets `p=0.9`");
}

#[test]
fn steps_along_a_knob_are_paired_and_a_flat_one_leaves_rises_open() {
    let gate =
        |check: &str| format!("gates: [{{check: rate(won) {check}, along: level, over: hp}}]");
    let spike = |_, level| [70, 25, 70][level as usize - 1];
    let report = levels(spike, &gate("never falls by 20%")).sweep(1);
    let step = group(&report, "rate(won)", json!({"level": 2}));
    assert_eq!((&step["from"], &step["verdict"]), (&json!(1), &json!("fail")));
    assert!((step["value"].as_f64().unwrap() + 0.45).abs() < 1e-9);
    levels(|_, level| 25 * level, &gate("rises")).sweep(0);
    levels(|_, level| 25 * level, &gate("falls")).sweep(1);
    levels(|_, level| 25 * level.min(2), &gate("rises"))
        .run(RUN)
        .exits(3)
        .says("write `never falls by`");
}

#[test]
fn a_target_from_a_file_is_read_as_people_save_it() {
    let spec = "targets: {goal: {file: goals.csv}}\ngates: [rate(won) within 15% of goal]";
    let sandbox = levels(|_, level| 100 - 20 * level, spec);
    for table in [
        "level,goal\n1,0.8\n3,0.4\n",
        "Win rates\r\n\r\nLevel;Goal (%)\r\n3;40\r\n1;80\r\n",
        "level\tgoal\tnote\n1\t80%\teasy\n3\t40%\thard\n",
    ] {
        sandbox.write("goals.csv", table).sweep(0);
    }
    sandbox
        .write("goals.csv", "level,goal\n1,0.8\n3,0.8\n")
        .run(RUN)
        .exits(1)
        .says("`goal` sets the limit at 65% to 95%");
    sandbox
        .write("goals.csv", "level,goal\n1,0.8\n1,0.4\n")
        .run(RUN)
        .exits(2)
        .says("rows 1 and 2 have the same knobs");
}

#[test]
fn one_level_that_stands_out_among_thirty_is_what_non_monotone_cites() {
    let percent = |level: u64| match level {
        17 => 26,
        4..=6 => 60,
        _ => 72,
    };
    let row = |seed| {
        (1..=30).map(|level| json!({"level": level, "won": wins(percent(level), seed)})).collect()
    };
    let report = rows("knob_columns: [level]", row, "show: rate(won)").sweep(0);
    let flags = report["knobs"][0]["flags"].as_array().unwrap();
    let detail = &flags.iter().find(|flag| flag["kind"] == "non_monotone").unwrap()["detail"];
    assert_eq!(
        detail,
        "`rate(won)` is 27.5% at `level` 17, between neighbours at 72.5% and 72.5%."
    );
}

#[test]
fn solve_gives_each_level_the_value_that_meets_its_target() {
    let spec = "command: {run: [sh, game.sh, '{seed} {last_seed}', '{knob.moves}', '{knob.level}', '{knob.bot}'], batch: 100, knobs: {moves: {integer: true, default: 1}, level: 1, bot: 0}}
grid: {level: [1, 2, 3], bot: [0, 50]}
across: [level, bot]
targets: {par: 10 * level}
gates: [{check: mean(x) within 2 of par, where: bot == 0}]\n";
    let sandbox = Sandbox::with_spec(&format!("{BLOCKS}{spec}"));
    sandbox.write("game.sh", r#"for s in $(seq $1); do echo "{\"seed\": $s, \"x\": $(($2 + $3 + $4 + s % 3 - 1))}"; done"#);
    let solve = ["solve", "spec.yaml", "--json", "--knob", "moves", "--between", "1", "40"];
    let table = sandbox.run(&[&solve[..], &["--each", "level"]].concat()).exits(0).json();
    let values: Vec<_> = table["solutions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| (&row["at"], &row["value"]))
        .collect();
    assert_eq!(json!(values), json!([[1, 9], [2, 18], [3, 27]]));
    let pooled = sandbox.run(&[&solve[..], &["--target", "mean(x) = 40"]].concat()).exits(0).json();
    assert_eq!((&pooled["value"], &pooled["over"]), (&json!(13), &json!(["level", "bot"])));
}
