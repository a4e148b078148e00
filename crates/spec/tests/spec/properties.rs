use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use sweepgate_spec::{Expr, Options};

use crate::{HEAD, read};

const SPEC: &str = "name: é
model: game
set: &shared {speed: 2, mode: off}
linked: {h: {health: 1 + h}}
seeds:
  A: {from: 5000, count: 40}
  B: {from: 5040, count: 40, step: 2, run: finalists}
arms:
  hard: {set: {<<: *shared, god: true}}
  ramp: {extends: hard, grid: {h: {from: 0.1, to: 0.7, step: 0.2}, waves: {from: 1, to: 9, count: 3}}, where: h < 0.6}
metrics:
  late: {expr: survival_s >= 180, missing: -1}
  gold: {cap: health, censored_when: not won}
baseline: hard
show:
  - ratio(gold, survival_s where won)
  - {stat: share(cause), over: waves, arms: ramp}
  - dropoff(gold, not won)
across: [waves]
targets: {goal: {waves: {1: 90%, 9: 0.4 + 0 * speed}}}
versus: {sides: [cause, mode], score: won}
items: {loot: {taken: cause, outcome: won, ban: map}}
gates:
  - {check: rate(won) within 10% of goal, by: cause, min_runs: 5}
  - {check: mean(score) never falls by 20%, along: waves, arms: [ramp]}
  - {name: x, check: median(survival_s) within 10% of 3 * hard - 1, except: [hard]}
  - rate(late and cause == 'boss') between 5% and 0.5
accept: {all: [hard], any: [ramp]}
max_failed: 2%
tune: {arm: hard, knobs: {speed: {from: 1, to: 2}}}
";

const PIECES: &[&str] = &[
    "",
    " ",
    "\n",
    "\t",
    ":",
    ": ",
    ",",
    "-",
    "- ",
    "[",
    "]",
    "{",
    "}",
    "(",
    ")",
    "`",
    "'",
    "\"",
    "#",
    "&a ",
    "*a",
    "!",
    "? ",
    "|",
    ">",
    "<",
    "=",
    "%",
    "é",
    "\u{0}",
    "\u{2028}",
    "0",
    "9",
    "-1",
    "1e308",
    "1e-320",
    ".",
    "99999999999999999999",
    "~",
    "gold",
    "hard",
    "knob.",
    "not ",
    " and ",
    " or ",
    "least(",
    " + ",
    " * ",
    " / ",
    "won",
    "true",
    " where ",
    " in ",
    ".*",
    "size(",
    "never ",
    "rises",
    "item",
];

fn words() -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES), 0..12).prop_map(|pieces| pieces.concat())
}

fn expression() -> impl Strategy<Value = String> {
    let leaf = select(
        &[
            "a",
            "hp.*",
            "`b c`",
            "`not`",
            "knob.x",
            "knob.`y z`",
            "1.5",
            "20%",
            "'it'",
            "'\"'",
            "true",
        ][..],
    )
    .prop_map(String::from);
    leaf.prop_recursive(5, 30, 2, |inner| {
        let operator =
            select(&["+", "-", "*", "/", "<", ">=", "==", "and", "or", "in", "not in"][..]);
        prop_oneof![
            (inner.clone(), operator, inner.clone())
                .prop_map(|(a, op, b)| format!("({a}) {op} ({b})")),
            (select(&["-", "not ", "size", "last"][..]), inner.clone())
                .prop_map(|(op, a)| format!("{op}({a})")),
            (inner.clone(), inner).prop_map(|(a, b)| format!("least({a}, {b})")),
        ]
    })
}

/// A spec is either planned, or refused with at least one error that can be shown.
fn is_handled(spec: &str) -> bool {
    // Text with a NUL near its start is taken for UTF-16, and may not decode.
    match read(format!("# spec\n{spec}").as_bytes(), &Options::default()) {
        Ok(plan) => {
            !plan.cells.is_empty()
                && !plan.blocks.is_empty()
                && !plan.warnings.to_string().contains("error:")
        }
        Err(errors) => errors.to_string().contains("error"),
    }
}

#[test]
fn the_spec_that_is_mutated_is_valid() {
    assert_eq!(read(SPEC.as_bytes(), &Options::default()).unwrap().cells.len(), 10);
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_spec_never_panics(edits in prop::collection::vec((any::<Index>(), 0..6_usize, select(PIECES)), 1..4)) {
        let mut spec = SPEC.to_owned();
        for (at, cut, piece) in edits {
            let start = spec.floor_char_boundary(at.index(spec.len()));
            spec.replace_range(start..spec.floor_char_boundary(start + cut), piece);
        }
        prop_assert!(is_handled(&spec));
    }

    #[test]
    fn any_text_as_a_spec_or_a_check_never_panics(text in words(), other in words()) {
        prop_assert!(is_handled(&text));
        let spec = format!("{HEAD}gates:\n  - check: |\n      mean({text}) > {other}");
        prop_assert!(is_handled(&spec));
    }

    #[test]
    fn an_expression_reads_back_from_its_canonical_text(text in prop_oneof![expression(), words()]) {
        if let Ok(expr) = Expr::parse(&text) {
            prop_assert_eq!(Expr::parse(&expr.to_string()), Ok(expr));
        }
    }
}
