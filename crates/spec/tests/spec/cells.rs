use sweepgate_spec::{Options, Plan};

use crate::{HEAD, cell_names, plan, read};

fn values(plan: &Plan, knob: &str) -> Vec<String> {
    plan.cells.iter().map(|cell| plan.setting(cell)[knob].to_string()).collect()
}

#[test]
fn steps_are_decimal_exact() {
    let grid = |range: &str| values(&plan(&format!("grid: {{speed: {range}}}")), "speed");
    assert_eq!(grid("{from: 0.1, to: 0.7, step: 0.2}"), ["0.1", "0.3", "0.5", "0.7"]);
    assert_eq!(grid("{from: 1.2, to: 1, step: -0.1}"), ["1.2", "1.1", "1"]);
    assert_eq!(grid("{from: 0.1, to: 0.7, count: 4}"), ["0.1", "0.3", "0.5", "0.7"]);
    assert_eq!(grid("{from: 1, to: 1000, count: 4, scale: log}"), ["1", "10", "100", "1000"]);
    assert_eq!(grid("{from: 0, to: 1, count: 4}"), ["0", "0.333333", "0.666667", "1"]);
}

#[test]
fn a_step_that_misses_the_end_warns() {
    let plan = plan("grid: {speed: {from: 0, to: 1, step: 0.3}}");
    assert_eq!(plan.cells.len(), 4);
    assert!(plan.warnings.to_string().contains("stop at 0.9, short of 1"));
}

#[test]
fn cells_are_named_by_arm_and_point() {
    assert_eq!(cell_names(&plan("")), ["default"]);
    assert_eq!(
        cell_names(&plan("grid: {speed: [1, 2], god: [true]}")),
        ["speed=1,god=true", "speed=2,god=true"]
    );
    let arms = plan(
        "grid: {speed: [1, 2]}\narms: {a: , b: {grid: {}}, c: {grid: {waves: [5]}}, d: {extends: c}}",
    );
    assert_eq!(
        cell_names(&arms),
        ["a[speed=1]", "a[speed=2]", "b", "c[waves=5]", "d[speed=1]", "d[speed=2]"]
    );
}

#[test]
fn arms_that_look_like_booleans_or_numbers_keep_their_names() {
    let plan = plan(
        "arms: {on: {set: {mode: on}}, off: {set: {mode: off}}, no: {}, 1: {set: {mode: 1}}, null: {}}\nbaseline: no\naccept: [1]\ngates: [{check: rate(won) > off, arms: [1, on]}]",
    );
    assert_eq!(cell_names(&plan), ["on", "off", "no", "1", "null"]);
    assert_eq!(values(&plan, "mode"), ["on", "off", "on", "1", "on"]);
    assert_eq!(
        (plan.cells[0].baseline, plan.cells[3].targets().collect::<Vec<_>>()),
        (Some(2), vec![1])
    );
}

#[test]
fn later_layers_win_and_set_replaces_only_the_top_one() {
    let spec = format!(
        "{HEAD}set: {{speed: 2}}\narms:\n  top: {{}}\n  base: {{set: {{speed: 3}}}}\n  child: {{extends: base}}\n  own: {{extends: base, set: {{speed: 4}}}}\n  point: {{extends: own, grid: {{speed: [5]}}}}"
    );
    let options = Options { set: vec![("speed".into(), "9".into())], ..Options::default() };
    assert_eq!(
        values(&read(spec.as_bytes(), &Options::default()).unwrap(), "speed"),
        ["2", "3", "3", "4", "5"]
    );
    assert_eq!(
        values(&read(spec.as_bytes(), &options).unwrap(), "speed"),
        ["9", "3", "3", "4", "5"]
    );
}

#[test]
fn a_merge_key_may_be_overridden() {
    let plan = plan(
        "arms:\n  a: {set: &base {speed: 2, health: 3}}\n  b:\n    set: {<<: *base, speed: 5}",
    );
    assert_eq!(
        (values(&plan, "speed"), values(&plan, "health")),
        (vec!["2".into(), "5".into()], vec!["3".to_owned(); 2])
    );
}

#[test]
fn where_thins_a_grid_and_a_gate() {
    let plan = plan(
        "grid: {speed: [1, 2, 3], health: [1, 2]}\nwhere: speed > health\ngates: [{check: rate(won) > 50%, where: speed == 3}]",
    );
    assert_eq!(cell_names(&plan), ["speed=2,health=1", "speed=3,health=1", "speed=3,health=2"]);
    assert_eq!(plan.cells.iter().map(|cell| cell.gates.len()).collect::<Vec<_>>(), [0, 1, 1]);
}

#[test]
fn a_linked_knob_drives_others_and_never_reaches_the_game() {
    let plan = plan(
        "set: {health: 10}\nlinked: {hardness: {speed: 0.1 + hardness, health: health * (1 + hardness), waves: 10 * hardness}}\ngrid: {hardness: [0.2, 0.55]}",
    );
    assert_eq!(
        [values(&plan, "speed"), values(&plan, "health"), values(&plan, "waves")],
        [["0.3", "0.65"], ["12", "15.5"], ["2", "6"]]
    );
    assert!(!plan.setting(&plan.cells[0]).contains_key("hardness"));
    let refusal =
        plan.vary(&plan.cells[0], &[("speed".to_owned(), 2.0.into())].into()).unwrap_err();
    assert_eq!(refusal, "`speed` is driven by the linked knob `hardness`");
}

#[test]
fn a_target_arm_is_met_at_the_same_grid_point() {
    let plan =
        plan("grid: {speed: [1, 2]}\narms: {easy: {}, hard: {}}\ngates: [median(gold) >= hard]");
    let targets: Vec<Vec<usize>> = plan.cells.iter().map(|cell| cell.targets().collect()).collect();
    assert_eq!(targets, [vec![2], vec![3], vec![], vec![]]);
}

#[test]
fn an_arm_option_brings_in_what_the_arm_refers_to() {
    let spec = format!(
        "{HEAD}arms: {{a: , b: , c: , d: }}\nbaseline: b\ngates: [{{check: mean(gold) > c, arms: a}}]"
    );
    let plan =
        read(spec.as_bytes(), &Options { arms: vec!["a".into()], ..Options::default() }).unwrap();
    assert_eq!(
        plan.cells.iter().map(|cell| cell.selected).collect::<Vec<_>>(),
        [true, true, true, false]
    );
}

#[test]
fn show_defaults_to_the_gates_stats_and_then_to_every_metric() {
    let shown = |rest| plan(rest).show.iter().map(ToString::to_string).collect::<Vec<_>>();
    assert_eq!(shown("gates: [mean(gold) > 1, mean( gold ) < 9]"), ["mean(gold)"]);
    assert_eq!(
        shown(""),
        ["median(survival_s)", "median(gold)", "rate(won)", "median(size(picked))"]
    );
}

#[test]
fn a_spec_may_have_a_bom_crlf_or_utf16() {
    let text = format!("\u{feff}{HEAD}arms:\n  é: {{}}\n").replace('\n', "\r\n");
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        assert_eq!(cell_names(&read(bytes, &Options::default()).unwrap()), ["é"]);
    }
}

#[test]
fn huge_seeds_are_exact_and_warned_of() {
    let plan =
        read(b"model: game\nseeds: {A: {from: 9007199254740993, count: 2}}", &Options::default())
            .unwrap();
    assert_eq!(plan.blocks[0].declared().unwrap().last(), 9_007_199_254_740_994);
    assert!(plan.warnings.to_string().contains("JSON may round them"));
}

#[test]
fn a_gate_between_cells_that_share_their_runs_is_warned_of() {
    let warnings = |set| {
        plan(&format!("arms: {{a: , b: {{set: {set}}}}}\ngates: [identical to a]"))
            .warnings
            .to_string()
    };
    assert!(warnings("{speed: 1}").contains("share their runs"));
    assert_eq!(warnings("{speed: 2}"), "");
}

#[test]
fn an_override_that_every_cell_overrides_in_turn_is_warned_of() {
    let options = Options { set: vec![("speed".into(), "2".into())], ..Options::default() };
    let warnings = |rest: &str| {
        read(format!("{}{rest}", crate::HEAD).as_bytes(), &options).unwrap().warnings.to_string()
    };
    for rest in ["grid: {speed: [1, 2]}", "arms: {a: {set: {speed: 3}}}"] {
        assert!(warnings(rest).contains("--set speed=2 changes no cell"));
    }
    assert_eq!(warnings("arms: {a: {set: {speed: 3}}, b: {}}"), "");
}

#[test]
fn where_does_its_sums_in_decimals() {
    let grid =
        "grid: {speed: {from: 0.1, to: 0.5, step: 0.1}, health: {from: 0.1, to: 0.5, step: 0.1}}";
    assert_eq!(plan(&format!("{grid}\nwhere: speed + health == 0.6")).cells.len(), 5);
    let kept = plan("grid: {speed: [0.6, 0.7]}\nwhere: 1 - speed <= 0.3");
    assert_eq!(cell_names(&kept), ["speed=0.7"]);
}
