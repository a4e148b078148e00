use sweepgate_core::KnobValues;

use crate::{HEAD, errors, plan};

const GRID: &str = "grid: {waves: [1, 2, 3], mode: [on, off], speed: [1, 2]}\n";

#[test]
fn a_candidate_is_the_cells_that_differ_only_in_situations() {
    let candidates = |more: &str| {
        let plan = plan(&format!("{GRID}accept: any\n{more}"));
        plan.accept.candidates.iter().map(|cells| plan.name_of(cells)).collect::<Vec<_>>()
    };
    assert_eq!(candidates("gates: [rate(won) > 50%]").len(), 12);
    assert_eq!(
        candidates("across: [waves, mode]\ngates: [rate(won) > 50%]"),
        ["speed=1", "speed=2"]
    );
    assert_eq!(
        candidates("gates: [{check: rate(won) falls, along: waves, over: mode}]"),
        ["speed=1", "speed=2"]
    );
    assert_eq!(
        candidates(
            "across: waves\nshow: [{stat: rate(won), over: mode}]\ngates: [rate(won) > 50%]"
        )
        .len(),
        4
    );
}

#[test]
fn a_target_follows_straight_lines_between_numbers_and_lists_labels() {
    let plan = plan(
        "targets: {goal: {map: {woods: {waves: {1: 90%, 10: 72%, 30: 40%}}, cave: 0.1 * waves}}}",
    );
    let at = |map: &str, waves: f64| {
        plan.targets[0]
            .value(&KnobValues::from([("map".into(), map.into()), ("waves".into(), waves.into())]))
    };
    assert_eq!(
        [at("woods", 1.0), at("woods", 4.0), at("woods", 20.0), at("cave", 3.0)],
        [0.9, 0.84, 0.56, 0.3].map(Ok)
    );
    assert!(at("woods", 31.0).unwrap_err().contains("lists only `1`, `10`, `30`"));
    assert!(at("sea", 1.0).is_err());
}

#[test]
fn a_percentage_is_points_for_a_share_and_otherwise_relative() {
    let bound = |check: &str| {
        let plan = plan(&format!(
            "{GRID}versus: {{sides: [mode, cause], score: won}}\ngates: [{{check: {check}, along: waves}}]"
        ));
        let target = plan.gates[0].check.bounds()[0].target_given(200.0);
        (target.scale, target.shift)
    };
    assert_eq!(bound("rate(won) never falls by 20%"), (1.0, -0.2));
    assert_eq!(bound("mean(score) never rises by 20%"), (1.0, 0.2));
    assert_eq!(bound("mean(gold) never falls by 20%"), (0.8, 0.0));
    assert_eq!(bound("mean(gold) never rises by 20"), (1.0, 20.0));
}

#[test]
fn a_mistake_in_a_question_is_named_at_its_line() {
    for (spec, message) in [
        ("gates: [rate(won) rises]", "has no `along`"),
        ("gates: [{check: rate(won) > 50%, along: waves}]", "write `rises`"),
        ("gates: [{check: rate(won) never falls, along: waves}]", "give a size"),
        ("gates: [{check: rate(won) rises, along: wavs}]", "did you mean `waves`?"),
        ("gates: [{check: rate(won) rises, along: waves, where: waves == 1}]", "needs neighbours"),
        ("gates: [{check: rate(won) > 50%, over: cause}]", "split runs by it with `by`"),
        ("gates: [{check: rate(won) > 50%, by: caus}]", "did you mean `cause`?"),
        ("gates: [{check: rate(won) > 50%, where: won}]", "STAT(x where CONDITION)"),
        ("gates: [mean(score) > 50%]", "comes from a `versus` section"),
        ("show: [rate(item in picked)]", "list under `by`"),
        ("show: [mean(picked)]", "use `picked.*`"),
        ("show: [rate(picked == 'a')]", "in picked`"),
        ("show: [mean(size(gold))]", "not a list"),
        ("show: [mean(gold.*)]", "unknown metric"),
        ("show: [mean(gold where cause)]", "not a condition"),
        ("metrics: {x: {expr: picked.* + 1}}", "only a stat can use it"),
        ("across: [health]", "not a knob of the grid"),
        ("versus: {sides: [mode], score: won}", "two knobs or metrics"),
        ("items: {cards: {taken: picked}}", "`outcome` is missing"),
        ("items: {cards: {taken: picked, outcome: won, ban: mapp}}", "did you mean `map`?"),
        ("gates: [rate(won) > goal]\ntargets: {goal: {waves: {1: 90%, 2: 80%}}}", "`waves` is `3`"),
        (
            "gates: [rate(won) > goal]\ntargets: {goal: {waves: {1: 90, 3: 80}}}",
            "did you mean `90%`?",
        ),
        ("gates: [rate(won) > goal]\ntargets: {goal: 1 / wavs}", "unknown knob `wavs`"),
        (
            "tune: {knobs: {waves: {from: 1, to: 3}}}\nacross: [waves, mode, speed]\ngates: [rate(won) > 5%]",
            "is a situation",
        ),
    ] {
        let shown = errors(&format!("{HEAD}{GRID}{spec}"));
        assert!(shown.contains(message) && shown.contains("test.yaml:4:"), "{spec}\n{shown}");
    }
}

#[test]
fn a_group_for_each_of_many_seeds_is_refused_before_any_run() {
    let shown = errors(
        "model: game\nseeds: {A: {from: 0, count: 10001}}\nshow: [{stat: rate(won), by: seed}]",
    );
    assert!(shown.contains("`by: seed` makes 10,001 groups"), "{shown}");
}
