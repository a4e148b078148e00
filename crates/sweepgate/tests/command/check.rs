//! `check`.

use crate::common::{Ran, Sandbox};
use crate::shapes::PILOT;
use crate::{RESULT, SEED, bot};

fn check(sandbox: &Sandbox) -> Ran {
    sandbox.run(&["check", "spec.yaml"])
}

#[test]
fn a_sound_bot_is_shown_with_its_fields_and_a_misspelt_knob_is_doubted() {
    let section = "output: {format: key_value, prefix: 'RESULT '}";
    let grid = "grid: {pilot: [rookie, ace], pilto: [1, 2]}";
    let sandbox = bot(PILOT, "'--seed={seed}', '{knobs}'", section, 9, grid);
    (check(&sandbox).exits(0))
        .says("sh bot.sh --seed=1 --pilot=rookie --pilto=1")
        .says("TRACE time=1s")
        .says("`pilot`, rookie to ace, changes `time`")
        .says("`pilto`, 1 to 2, changed nothing");
    let fields = &sandbox.run(&["check", "spec.yaml", "--json"]).json()["fields"];
    assert_eq!(*fields, serde_json::json!({"accuracy": 0.45, "time": 1.5, "won": true}));
    assert!(!sandbox.path("results").exists());
}

#[test]
fn a_game_that_does_not_repeat_exits_1_unless_the_field_is_ignored() {
    let script = r#"echo "{\"x\": $1, \"wall_ms\": $$}""#;
    check(&bot(script, SEED, "", 9, "")).exits(1).says("not repeatable").says("`wall_ms`");
    check(&bot(script, SEED, "", 9, "metrics: {wall_ms: {ignore: true}}")).exits(0);
}

#[test]
fn state_that_leaks_between_the_seeds_of_a_batch_exits_1() {
    let script = r#"t=0; for s in $(seq $1 $2); do t=$((t + s)); echo "{\"x\": $t}"; done"#;
    check(&bot(script, "'{seed}', '{last_seed}'", "batch: 5", 9, "")).exits(1).says("in a batch");
}

#[test]
fn a_game_that_ignores_its_seed_exits_1_but_a_rare_loss_is_waited_for() {
    let script = r#"echo "{\"seed\": $1, \"x\": 5}""#;
    check(&bot(script, SEED, "", 9, "")).exits(1).says("ignores its seed");
    check(&bot(r#"echo "{\"won\": $(($1 != 30))}""#, SEED, "", 9, "")).exits(0);
}

#[test]
fn no_result_exits_4_and_shows_the_output() {
    let ran = check(&bot("echo 'You scored 12'", SEED, "", 9, "")).exits(4);
    ran.says("You scored 12").says("no JSON object");
}

#[test]
fn names_that_the_output_lacks_are_found_before_the_sweep() {
    check(&bot(RESULT, SEED, "", 9, "gates: [mean(y) > 1]")).exits(2).says("`y`");
    check(&bot(RESULT, SEED, "output: {failed_when: xx < 0}", 9, ""))
        .exits(0)
        .says("did you mean `x`?");
}

#[test]
fn a_model_can_be_checked_too() {
    let spec = "model: coin\nseeds: {A: {from: 0, count: 9}}\ngrid: {p: [0, 1]}";
    check(&Sandbox::with_spec(spec)).exits(0).says("`p`, 0 to 1, changes `win`");
}

#[test]
fn printing_the_seed_back_is_no_use_of_it() {
    let script = r#"echo "{\"config\": {\"seed\": $1}, \"score\": 42}""#;
    check(&bot(script, SEED, "", 9, "")).exits(1).says("ignores its seed");
}
