use serde_json::Value;

use super::{GATE, game, set_rules};
use crate::common::{Ran, Sandbox};

fn regressions(sandbox: &Sandbox, more: &[&str]) -> Ran {
    sandbox.run(&[&["run", "spec.yaml", "--against", "last", "--regressions-only"], more].concat())
}

/// Sweeps `before`, and expects `code` of `after`. Returns the gates' changes.
#[track_caller]
fn change(rest: &str, [before, after]: [&str; 2], more: &[&str], code: i32) -> Value {
    let sandbox = game(rest);
    set_rules(&sandbox, before);
    regressions(&sandbox, &[]).exits(0).says("no runs of another build or spec");
    set_rules(&sandbox, after);
    regressions(&sandbox, &[more, &["--json"]].concat()).exits(code).json()["against"]["gates"]
        .clone()
}

#[test]
fn a_nerf_is_a_regression_however_often_it_is_run() {
    let sandbox = game(GATE);
    sandbox.sweep(0);
    set_rules(&sandbox, "chance=45");
    for _ in 0..2 {
        regressions(&sandbox, &[])
            .exits(1)
            .says("1 regression since sweep 1")
            .says("70% 45% -25 pts");
    }
    assert!(sandbox.read("results/spec/report.md").contains("What changed"));
    assert_eq!(sandbox.json("results/spec/report.json")["against"]["outcome"], "changed");
    assert!(sandbox.sweep(1).get("against").is_none());
}

#[test]
fn a_gate_that_failed_before_is_no_regression_until_it_gets_worse() {
    let gates = change(GATE, ["chance=45", "chance=44 shuffle=53"], &[], 0);
    assert_eq!(
        (&gates[0]["change"], &gates[0]["verdict"]),
        (&"within_noise".into(), &"fail".into())
    );
    assert_eq!(change(GATE, ["chance=30", "chance=45"], &[], 0)[0]["change"], "better");
    change(GATE, ["chance=45", "chance=30"], &[], 1);
}

#[test]
fn a_passing_gate_fails_only_beyond_a_tolerance() {
    let rules = ["chance=90", "chance=70"];
    assert_eq!(change(GATE, rules, &[], 0)[0]["change"], "worse");
    change(GATE, rules, &["--tolerance", "10%"], 1);
    change(GATE, rules, &["--tolerance", "18%"], 0);
    change(GATE, ["chance=70", "chance=90"], &["--tolerance", "0"], 0);
}

#[test]
fn a_band_regresses_away_from_its_centre() {
    let band = "gates: ['rate(won) between 45% and 55%']";
    change(band, ["chance=50", "chance=70"], &[], 1);
    change(band, ["chance=50", "chance=30"], &[], 1);
    assert_eq!(change(band, ["chance=20", "chance=56"], &[], 0)[0]["change"], "better");
}

#[test]
fn a_grouped_gate_names_the_group_that_regressed() {
    let gate = "gates: [{check: 'rate(won) > 50%', by: side}]";
    let gates = change(gate, ["chance=80", "chance=80 handicap=40"], &[], 1);
    assert_eq!((&gates[0]["group"], &gates[1]["change"]), (&"side=1".into(), &"identical".into()));
}

#[test]
fn an_extreme_regresses_by_its_share_of_breaking_runs() {
    let gates = change("gates: ['min(won) > 0']", ["chance=100", "chance=90"], &[], 1);
    assert_eq!((&gates[0]["before"], &gates[0]["after"]), (&0.0.into(), &0.1.into()));
}

#[test]
fn stop_early_does_not_cut_the_comparison_short() {
    let gates = change(&format!("{GATE}\nstop_early: true"), ["chance=95", "chance=10"], &[], 1);
    assert_eq!((&gates[0]["before"], &gates[0]["after"]), (&0.95.into(), &0.1.into()));
}

#[test]
fn a_gate_between_cells_regresses_by_its_contrast() {
    let sandbox = Sandbox::new();
    let sweep = |check: &str, [a, b]: [f64; 2]| {
        let spec = format!(
            "model: coin\nseeds: {{A: {{from: 0, count: 300}}}}\n\
             arms: {{a: {{set: {{p: {a}}}}}, b: {{set: {{p: {b}}}}}}}\n\
             gates: [{{check: '{check}', arms: [a]}}]"
        );
        regressions(sandbox.write("spec.yaml", spec), &[])
    };
    sweep("rate(win) > b", [0.7, 0.8]).exits(0);
    sweep("rate(win) > b", [0.3, 0.4]).exits(0).says("No regression");
    sweep("rate(win) > b", [0.3, 0.8]).exits(1).says("rate(win) − b");
    sweep("identical to b", [0.5, 0.5]).exits(0);
    sweep("identical to b", [0.5, 0.52]).exits(1);
    sweep("identical to b", [0.5, 0.6]).exits(0);
}

#[test]
fn a_step_along_a_knob_regresses_only_if_the_step_grows() {
    let rest =
        "grid: {level: [1, 2, 3]}\ngates: [{check: rate(won) never falls by 20%, along: level}]";
    let script = format!("level=$3\n{}", super::BOT);
    let sandbox =
        crate::bot(&script, "'{seed}', '{last_seed}', '{knob.level}'", "batch: 100", 100, rest);
    let sweep = |chance: &str| {
        set_rules(&sandbox, &format!("chance=$(({chance}))"));
        regressions(&sandbox, &["--json"])
    };
    sweep("90 - level / 3 * 30").exits(0);
    sweep("70 - level / 3 * 30").exits(0);
    let worst = sweep("70 - level / 3 * 60").exits(1).json()["against"]["gates"][0].clone();
    assert_eq!(
        (&worst["cell"], &worst["quantity"]),
        (&"level=3".into(), &"rate(won) − level=2".into())
    );
}

#[test]
fn a_candidate_that_regresses_decides_nothing_while_another_passes() {
    let sandbox = Sandbox::new();
    let sweep = |[a, b]: [f64; 2]| {
        let spec = format!(
            "model: coin\nseeds: {{A: {{from: 0, count: 200}}}}\naccept: any\n\
             arms: {{a: {{set: {{p: {a}}}}}, b: {{set: {{p: {b}}}}}}}\ngates: ['rate(win) > 50%']"
        );
        regressions(sandbox.write("spec.yaml", spec), &[])
    };
    sweep([0.8, 0.9]).exits(0);
    sweep([0.3, 0.9]).exits(0).says("worse");
    sweep([0.3, 0.4]).exits(1);
}

#[test]
fn a_broken_build_is_incomplete_and_is_not_what_the_next_is_compared_with() {
    let sandbox = game(GATE);
    sandbox.sweep(0);
    set_rules(&sandbox, "chance=70; exit 1");
    regressions(&sandbox, &[]).exits(4);
    set_rules(&sandbox, "chance=40");
    regressions(&sandbox, &[]).exits(1).says("since sweep 1");
}

#[test]
fn another_folder_can_be_the_earlier_build_and_the_own_folder_cannot() {
    let sandbox = game(GATE);
    sandbox.run(&["run", "spec.yaml", "--out", "results/main"]).exits(0);
    set_rules(&sandbox, "chance=40");
    let against = |what| sandbox.run(&["run", "spec.yaml", "--against", what]);
    against("results/main").exits(1).says("1 regression since results/main");
    against("results/spec").exits(2).says("--against last");
    against("results/mian").exits(2).says("is not `last`, a results folder or a git revision");
    sandbox.run(&["run", "spec.yaml", "--regressions-only"]).exits(2);
}
